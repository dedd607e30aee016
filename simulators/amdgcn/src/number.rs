//! The types that mnemonics name, such as `f16`, `u24` and `b64`.

use half::f16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub class: Class,
    pub bits: u32,
}

pub const U32: Type = Type::new(Class::Unsigned, 32);
pub const U64: Type = Type::new(Class::Unsigned, 64);
pub const F16: Type = Type::new(Class::Float, 16);
pub const F32: Type = Type::new(Class::Float, 32);

/// A number whose lowest `bits` are set.
pub fn ones(bits: u32) -> u64 {
    ((1u128 << bits) - 1) as u64
}

impl Type {
    pub const fn new(class: Class, bits: u32) -> Self {
        Self { class, bits }
    }

    pub fn named(name: &str) -> Option<Self> {
        let (class, bits) = match name.split_at_checked(1)? {
            ("b" | "u", bits) => (Class::Unsigned, bits),
            ("i", bits) => (Class::Signed, bits),
            ("f", bits) => (Class::Float, bits),
            _ => return None,
        };
        bits.parse().ok().map(|bits| Self { class, bits })
    }

    pub fn is_float(self) -> bool {
        self.class == Class::Float
    }

    /// The integer in the low end of `raw`. A float's bits count as unsigned.
    pub fn integer(self, raw: u64) -> i128 {
        let spare = 64 - self.bits;
        match self.class {
            Class::Signed => ((raw << spare) as i64 >> spare).into(),
            _ => (raw << spare >> spare).into(),
        }
    }

    /// The number in the low end of `raw`.
    pub fn float(self, raw: u64) -> f64 {
        match (self.class, self.bits) {
            (Class::Float, 16) => f16::from_bits(raw as u16).to_f64(),
            (Class::Float, 32) => f32::from_bits(raw as u32).into(),
            (Class::Float, _) => f64::from_bits(raw),
            _ => self.integer(raw) as i64 as f64,
        }
    }

    pub fn saturate(self, value: i128) -> i128 {
        let most = i128::from(ones(self.bits));
        match self.class {
            Class::Signed => value.clamp(!(most >> 1), most >> 1),
            _ => value.clamp(0, most),
        }
    }

    /// The bits of the nearest float, or the integer that is next towards zero.
    pub fn encode(self, value: f64) -> i128 {
        match (self.class, self.bits) {
            (Class::Float, 16) => {
                // `half` goes by way of fewer bits, and would round twice.
                let step = libm::ldexp(1.0, libm::ilogb(value).clamp(-14, 16) - 10);
                f16::from_f64((value / step).round_ties_even() * step).to_bits().into()
            }
            (Class::Float, 32) => (value as f32).to_bits().into(),
            (Class::Float, _) => value.to_bits().into(),
            _ => self.saturate((value as i64).into()),
        }
    }

    /// How many bits a float of this size stores of its significand.
    pub fn fraction_bits(self) -> u32 {
        match self.bits {
            16 => 10,
            32 => 23,
            _ => 52,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_half_is_rounded_once() {
        let tie = 1.0 + 2f64.powi(-11);
        assert_eq!([tie, tie + 2f64.powi(-40)].map(|it| F16.encode(it)), [0x3C00, 0x3C01]);
        assert_eq!([65520.0, -0.0, 3e-8].map(|it| F16.encode(it)), [0x7C00, 0x8000, 1]);
    }

    #[test]
    fn a_conversion_to_an_integer_saturates() {
        let signed = Type::named("i16").unwrap();
        let results = [-1e9, -1.9, f64::NAN, f64::INFINITY].map(|it| signed.encode(it));
        assert_eq!(results, [-32768, -1, 0, 32767]);
    }
}
