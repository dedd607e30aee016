//! The types that values have, in a module and in the intermediate form alike.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Scalar {
    Bool,
    U8,
    U16,
    U32,
    U64,
    F16,
    BF16,
    F32,
    F64,
    Pointer,
    /// An integer of this many bits, which no target has. It is never loaded or stored, and
    /// [`widths`](crate::passes::widths) replaces it as soon as a function has been lowered.
    Odd(u8),
}

impl Scalar {
    /// The types that every target has.
    pub const NATIVE: [Self; 10] = {
        use Scalar::*;
        [Bool, U8, U16, U32, U64, F16, BF16, F32, F64, Pointer]
    };

    /// The integer of 1 to 64 bits.
    pub fn of_bits(bits: u32) -> Self {
        if bits >= 8 && bits.is_power_of_two() {
            Self::integer(u64::from(bits / 8))
        } else {
            Self::Odd(bits as u8)
        }
    }

    /// The widest native integer of at most `bytes`.
    pub fn integer(bytes: u64) -> Self {
        match bytes {
            0..2 => Self::U8,
            2..4 => Self::U16,
            4..8 => Self::U32,
            _ => Self::U64,
        }
    }

    /// The bits of its value.
    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::U8 => 8,
            Self::U16 | Self::F16 | Self::BF16 => 16,
            Self::U32 | Self::F32 => 32,
            Self::U64 | Self::F64 | Self::Pointer => 64,
            Self::Odd(bits) => bits.into(),
        }
    }

    /// The room that it takes in an array.
    pub fn bytes(self) -> u64 {
        self.bits().div_ceil(8).next_power_of_two().into()
    }

    /// The native type that holds it.
    pub fn container(self) -> Self {
        if self.is_odd() { Self::integer(self.bytes()) } else { self }
    }

    /// A mask of all its bits.
    pub fn ones(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// The value of `bits` when the top one is a sign.
    pub fn signed(self, bits: u64) -> i64 {
        let unused = 64 - self.bits();
        (bits << unused) as i64 >> unused
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64 | Self::Odd(_))
    }

    pub fn is_odd(self) -> bool {
        matches!(self, Self::Odd(_))
    }

    pub fn is_float(self) -> bool {
        self.is_half() || matches!(self, Self::F32 | Self::F64)
    }

    /// A 16-bit float: stored as bits, and computed with as `F32`.
    pub fn is_half(self) -> bool {
        matches!(self, Self::F16 | Self::BF16)
    }
}

/// Its name in the preludes and in printed IR.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("flag"),
            Self::Pointer => f.write_str("ptr"),
            Self::BF16 => f.write_str("bf16"),
            _ => write!(f, "{}{}", if self.is_float() { 'f' } else { 'u' }, self.bits()),
        }
    }
}
