//! The intermediate form.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    pub fn bytes(self) -> u64 {
        match self {
            Self::Bool | Self::U8 => 1,
            Self::U16 | Self::F16 | Self::BF16 => 2,
            Self::U32 | Self::F32 => 4,
            Self::U64 | Self::F64 | Self::Pointer => 8,
        }
    }
}
