//! Operands, once their types are known: the bits that an instruction reads and writes.

use anyhow::{Result, bail};

use crate::number::{Class, Type, U32, U64, ones};
use crate::text::{Operand, Term};
use crate::wave::Wave;

#[derive(Clone, Copy, Debug)]
pub enum Place {
    Scalar(usize),
    Vector(usize),
    Constant(u64),
    /// Each lane's own bit of a scalar register.
    Mask(usize),
    LaneNumber,
}

#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub place: Place,
    pub kind: Type,
    /// Where the value starts in its register, and how it is stored there.
    shift: u32,
    field: Type,
    /// The sign bit, if it is to be cleared or flipped.
    cleared: u64,
    flipped: u64,
}

impl Source {
    pub fn of(place: Place, kind: Type) -> Self {
        Self { place, kind, shift: 0, field: kind, cleared: 0, flipped: 0 }
    }

    pub fn new(operand: Operand, kind: Type) -> Self {
        let place = match operand.term {
            Term::Scalar(number) => Place::Scalar(number),
            Term::Vector(number) => Place::Vector(number),
            Term::Integer(value) if kind.bits <= 32 => Place::Constant((value as u32).into()),
            Term::Integer(value) => Place::Constant(value as u64),
            Term::Float(value) => {
                let bits = if kind.bits == 64 || kind.is_float() { kind.bits } else { 32 };
                Place::Constant(Type::new(Class::Float, bits).encode(value) as u64)
            }
            Term::Literal(value) => Place::Constant(match (kind.class, u32::try_from(value)) {
                (Class::Float, Ok(high)) if kind.bits == 64 => u64::from(high) << 32,
                (Class::Signed, Ok(low)) => low as i32 as u64,
                _ => value as u64,
            }),
        };
        let sign = |is_wanted| u64::from(is_wanted) << (kind.bits - 1);
        let (cleared, flipped) = (sign(operand.is_absolute), sign(operand.is_negated));
        Self { shift: operand.half.unwrap_or(0), cleared, flipped, ..Self::of(place, kind) }
    }

    /// All the registers that an operand names, as an unsigned number.
    pub fn whole(operand: Operand) -> Self {
        Self::new(operand, if operand.words == 1 { U32 } else { U64 })
    }

    /// Takes the value from `shift` bits up, where it is stored as a `field`.
    pub fn within(self, shift: u32, field: Type) -> Self {
        Self { shift, field, ..self }
    }

    /// `index` is added to the number of a vector register.
    #[inline]
    pub fn read(&self, wave: &Wave, lane: usize, index: usize) -> u64 {
        let raw = match self.place {
            Place::Vector(number) if self.shift + self.field.bits > 32 => {
                let [low, high] = [0, 1].map(|it| u64::from(wave.vectors[number + it][lane]));
                low | high << 32
            }
            Place::Vector(number) => wave.vectors[number + index][lane].into(),
            Place::Scalar(number) => wave.pair(number),
            Place::Constant(bits) => bits,
            Place::Mask(number) => wave.pair(number) >> lane & 1,
            Place::LaneNumber => lane as u64,
        };
        (self.field.integer(raw >> self.shift) as u64 & !self.cleared) ^ self.flipped
    }
}

/// What becomes of the part of a register that a narrow result does not fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rest {
    Kept,
    Zeroed,
    SignExtended,
}

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub place: Place,
    pub shift: u32,
    pub bits: u32,
    pub rest: Rest,
}

impl Target {
    pub fn of(place: Place, bits: u32) -> Self {
        Self { place, shift: 0, bits, rest: Rest::Zeroed }
    }

    pub fn new(operand: Operand, bits: u32) -> Result<Self> {
        let place = match operand.term {
            Term::Scalar(number) => Place::Scalar(number),
            Term::Vector(number) => Place::Vector(number),
            _ => bail!("a constant cannot be written"),
        };
        let whole = Self::of(place, bits);
        Ok(operand.half.map_or(whole, |shift| Self { shift, rest: Rest::Kept, ..whole }))
    }

    /// Sets a lane's vector register, or a scalar one. A mask is set whole.
    #[inline]
    pub fn write(&self, wave: &mut Wave, lane: usize, index: usize, value: u64) {
        let field = ones(self.bits) << self.shift;
        match self.place {
            Place::Vector(number) if self.bits > 32 => {
                wave.vectors[number][lane] = value as u32;
                wave.vectors[number + 1][lane] = (value >> 32) as u32;
            }
            Place::Vector(number) => {
                let register = &mut wave.vectors[number + index][lane];
                *register = match self.rest {
                    Rest::Kept => u64::from(*register) & !field | value << self.shift & field,
                    Rest::Zeroed => value << self.shift & field,
                    Rest::SignExtended => {
                        (Type::new(Class::Signed, self.bits).integer(value) << self.shift) as u64
                    }
                } as u32;
            }
            Place::Scalar(number) => wave.set_scalar(number, self.bits, value & field),
            Place::Mask(number) => wave.set_scalar(number, wave.width, value),
            Place::Constant(_) | Place::LaneNumber => unreachable!("no target is made of one"),
        }
    }
}

/// The lanes' bits in the scalar registers that an operand names.
pub fn mask(operand: Operand) -> Result<Place> {
    match operand.term {
        Term::Scalar(number) => Ok(Place::Mask(number)),
        Term::Integer(all @ (0 | -1)) => Ok(Place::Constant(all as u64 & 1)),
        _ => bail!("{operand:?} is not a mask"),
    }
}
