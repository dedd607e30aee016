//! How a kernel runs on the host: what [`item_loops`](super::item_loops) decides, and the
//! emitter writes.

use crate::ir::{Block, Exit, Instruction, Scope};

pub(crate) struct Plan {
    /// The work-items that move in step.
    pub team: Scope,
    /// The team's own control flow. The first stage is the entry.
    pub stages: Vec<Stage>,
    /// For each register.
    pub storage: Vec<Storage>,
    pub variables: Variables,
}

/// Where private variables are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Variables {
    /// C variables, which each work-item uses in its turn.
    OnStack,
    /// The same in team memory: they are large, or the kernel asks where a pointer points.
    InTurn,
    /// A copy for each work-item, since they outlive a trip through one loop.
    PerItem,
}

/// A block of the team's control flow.
pub(crate) struct Stage {
    pub steps: Vec<Step>,
    pub exit: Exit,
}

pub(crate) enum Step {
    /// A uniform instruction, or a collective of the whole team.
    Once(Instruction),
    /// Blocks for each work-item to run, from the first until it returns.
    Each(Vec<Block>),
}

/// How a register is kept.
#[derive(Clone)]
pub(crate) enum Storage {
    /// One C variable: it is uniform, or it lives within one trip through a loop.
    Variable,
    /// An array with an element for each work-item. It is named after this register, which may
    /// be another that shares it.
    Array(usize),
    /// None: this instruction is repeated wherever the result is used.
    Repeated(Instruction),
    /// Computed for the first work-item of a run only. The run is cut short where that no longer
    /// tells the value for the rest.
    PerRun(Instruction, Course),
}

impl Storage {
    pub fn array(&self) -> Option<usize> {
        if let Self::Array(name) = *self { Some(name) } else { None }
    }
}

/// How a [`Storage::PerRun`] goes on along the run.
#[derive(Clone, Copy)]
pub(crate) enum Course {
    /// A widened 32-bit index that goes up by `step` until it would pass `limit`. A C compiler
    /// will not vectorise accesses through an index that might wrap around.
    Counter { step: u64, limit: u64 },
    /// A comparison that holds until its `moving` operand, which goes up by one, meets the other.
    /// A bounds check then needs no masks, and skips idle work-items in one go.
    Steady { moving: usize },
}
