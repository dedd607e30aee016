//! The types that values have, in a module and in the intermediate form alike.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

impl Scalar {
    pub const ALL: [Self; 10] = {
        use Scalar::*;
        [Bool, U8, U16, U32, U64, F16, BF16, F32, F64, Pointer]
    };

    /// The type's name in the preludes.
    pub fn name(self) -> &'static str {
        ["flag", "u8", "u16", "u32", "u64", "f16", "bf16", "f32", "f64", "ptr"][self as usize]
    }

    /// Its size in memory.
    pub fn bytes(self) -> u64 {
        match self {
            Self::Bool | Self::U8 => 1,
            Self::U16 | Self::F16 | Self::BF16 => 2,
            Self::U32 | Self::F32 => 4,
            Self::U64 | Self::F64 | Self::Pointer => 8,
        }
    }

    /// The widest integer of at most `bytes`.
    pub fn integer(bytes: u64) -> Self {
        match bytes {
            0..2 => Self::U8,
            2..4 => Self::U16,
            4..8 => Self::U32,
            _ => Self::U64,
        }
    }

    /// A mask of all its bits.
    pub fn ones(self) -> u64 {
        u64::MAX >> (64 - 8 * self.bytes())
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    pub fn is_float(self) -> bool {
        self.is_half() || matches!(self, Self::F32 | Self::F64)
    }

    /// A 16-bit float: stored as bits, and computed with as `F32`.
    pub fn is_half(self) -> bool {
        matches!(self, Self::F16 | Self::BF16)
    }
}
