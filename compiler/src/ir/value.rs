//! What an operand can be.

use super::{ArgumentId, GlobalId, LocalId, RegisterId, Scalar, VariableId};

/// Assigned once, except that the input of an [`Op::Phi`](super::Op::Phi) is assigned by a copy in
/// each predecessor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Register {
    pub id: RegisterId,
    pub scalar: Scalar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    Register(Register),
    /// The bits beyond the type's are zero.
    Constant(Scalar, u64),
    /// A fixed number of bytes into an object.
    Address(Object, u64),
}

impl Value {
    pub const fn u32(value: u32) -> Self {
        Self::Constant(Scalar::U32, value as u64)
    }

    pub const fn u64(value: u64) -> Self {
        Self::Constant(Scalar::U64, value)
    }

    pub const fn flag(value: bool) -> Self {
        Self::Constant(Scalar::Bool, value as u64)
    }

    pub fn scalar(self) -> Scalar {
        match self {
            Self::Register(Register { scalar, .. }) | Self::Constant(scalar, _) => scalar,
            Self::Address(..) => Scalar::Pointer,
        }
    }

    pub fn register(self) -> Option<Register> {
        if let Self::Register(register) = self { Some(register) } else { None }
    }

    pub fn constant(self) -> Option<u64> {
        if let Self::Constant(_, bits) = self { Some(bits) } else { None }
    }

    pub fn object(self) -> Option<Object> {
        if let Self::Address(object, _) = self { Some(object) } else { None }
    }
}

impl From<Register> for Value {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Object {
    Global(GlobalId),
    /// The block of [`Globals`](crate::Globals), which the globals that lie in it become.
    Shared,
    Local(LocalId),
    Private(VariableId),
    /// It is never written.
    Argument(ArgumentId),
    /// Exists only during lowering, which turns loads from it into questions about the launch.
    BuiltIn(spirv::BuiltIn),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub size: u64,
    pub align: u64,
}

impl Layout {
    /// Puts the object at or after `end`, moves `end` past it, and returns its offset.
    pub fn place(self, end: &mut u64) -> u64 {
        let offset = end.checked_next_multiple_of(self.align).unwrap_or(u64::MAX);
        *end = offset.saturating_add(self.size);
        offset
    }
}
