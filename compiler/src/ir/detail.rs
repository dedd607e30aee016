//! What some operations and instructions carry beside their operands.

use super::{FileId, FunctionId, Op};

/// What an [`Op`] carries, whichever it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Detail {
    Access(Access),
    Transfer(Transfer),
    Members(Members),
    Combination(Combination),
    FunctionId(FunctionId),
}

/// What is known of an address that is read or written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub space: Space,
    /// The address is a multiple of two to this power, which may be more or less than the size.
    pub align_log: u8,
    pub volatile: bool,
}

impl Access {
    /// No target has a wider access than this, so no more alignment is worth knowing.
    pub const WIDEST: u64 = 16;

    pub fn new(space: Space, align: u64) -> Self {
        Self { space, align_log: align.trailing_zeros().min(31) as u8, volatile: false }
    }

    pub fn align(self) -> u64 {
        1 << self.align_log
    }

    /// As much of its alignment as a target can use.
    pub fn useful_align(self) -> u64 {
        self.align().min(Self::WIDEST)
    }

    /// The access to the address `offset` bytes on.
    pub fn at(self, offset: u64) -> Self {
        Self { align_log: self.align_log.min(offset.trailing_zeros() as u8), ..self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    /// Any of the others.
    #[default]
    Generic,
    Global,
    /// Global memory that nothing writes while the kernel runs.
    Constant,
    Local,
    Private,
}

/// Both sides of a copy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Transfer {
    pub to: Access,
    pub from: Access,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Scope {
    #[default]
    SubGroup,
    WorkGroup,
}

/// How far an atomic or a fence must be seen. The numbers are those of the preludes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    SubGroup,
    WorkGroup,
    Device,
    System,
}

/// Who takes part in a collective.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Members {
    pub scope: Scope,
    /// Every work-item of the scope does, rather than those that have come the same way.
    pub converged: bool,
}

impl Members {
    pub const WORK_GROUP: Self = Self { scope: Scope::WorkGroup, converged: true };
    /// The lanes of a sub-group that have come the same way.
    pub const PRESENT: Self = Self { scope: Scope::SubGroup, converged: false };
}

/// A reduction or a scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Combination {
    pub members: Members,
    /// A pure operation of two operands.
    pub with: &'static Op,
}

impl Default for Combination {
    fn default() -> Self {
        Self { members: Members::default(), with: &Op::Add }
    }
}

bitflags::bitflags! {
    /// The liberties that the module allows with one floating-point instruction.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Licence: u8 {
        const NO_NAN = 1;
        const NO_INFINITY = 1 << 1;
        const NO_SIGNED_ZERO = 1 << 2;
        const RECIPROCAL = 1 << 3;
        const CONTRACT = 1 << 4;
        const REASSOCIATE = 1 << 5;
        const TRANSFORM = 1 << 6;
        /// It must be rounded by itself, even in a kernel that [contracts](super::Entry::contracts).
        const ROUND_ALONE = 1 << 7;
    }
}

impl Licence {
    /// All of the liberties. Only they allow a function to be approximated.
    pub const FAST: Self = Self::all().difference(Self::ROUND_ALONE);
}

/// A place in the user's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Line {
    pub file: FileId,
    pub number: u32,
}
