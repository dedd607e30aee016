//! How a kernel runs on the host: what [`item_loops`](super::item_loops) decides, and the
//! emitter writes.

use crate::ir::{
    Block, BlockId, Blocks, Exit, IndexVec, Instruction, Register, RegisterId, Scalar, Scope, Value,
};

pub(crate) struct Plan {
    /// The work-items that move in step.
    pub team: Scope,
    /// The team's own control flow. The first stage is the entry.
    pub stages: IndexVec<BlockId, Stage>,
    pub routines: Vec<Routine>,
    pub storage: Storages,
    pub variables: Variables,
}

/// Where private variables are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// It is inside a loop.
    pub repeats: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    /// A uniform instruction, or a collective of the whole team.
    Once(Instruction),
    /// Blocks for each work-item to run, from the first until it returns.
    Each(Blocks),
    /// Calls one of [`Plan::routines`].
    Call(usize, Vec<Passed>),
}

impl Step {
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        let (once, blocks) = match self {
            Self::Once(instruction) => (Some(instruction), &[][..]),
            Self::Each(blocks) => (None, &blocks.raw[..]),
            Self::Call(..) => (None, &[][..]),
        };
        blocks.iter().flat_map(|block| &block.instructions).chain(once)
    }

    /// Whether it is written as a loop over work-items.
    pub fn is_loop(&self) -> bool {
        matches!(self, Self::Each(_)) || self.instructions().any(Instruction::is_collective)
    }

    /// Whether work-items stop at collectives inside it, and are resumed.
    pub fn is_resumable(&self) -> bool {
        matches!(self, Self::Each(_)) && self.instructions().any(Instruction::is_collective)
    }

    /// See [`Block::weight`]. A place to resume at is a way into the middle of everything.
    pub fn weight(&self) -> usize {
        const STOP_WEIGHT: usize = 48;
        let Self::Each(blocks) = self else { return 1 };
        let stops = self.instructions().filter(|it| it.is_collective()).count();
        blocks.iter().map(Block::weight).sum::<usize>() + STOP_WEIGHT * stops
    }
}

/// A step as a C function, with registers of its own. Steps that are alike share one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Routine {
    /// Each is a uniform value or an array.
    pub parameters: Vec<Register>,
    pub registers: IndexVec<RegisterId, Scalar>,
    pub storage: Storages,
    pub step: Step,
    /// It is among those that are worth the time that vectorising takes.
    pub is_hot: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Passed {
    Value(Value),
    /// All of the array that has this register's name.
    Array(RegisterId),
}

pub(crate) type Storages = IndexVec<RegisterId, Storage>;

/// How a register is kept.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Storage {
    /// One C variable: it is uniform, or it lives within one trip through a loop.
    Variable,
    /// An array with an element for each work-item. It is named after this register, which may
    /// be another that shares it.
    Array(RegisterId),
    /// None: this instruction is repeated wherever the result is used.
    Repeated(Instruction),
    /// Computed for the first work-item of a run only. The run is cut short where that no longer
    /// tells the value for the rest.
    PerRun(Instruction, Course),
}

impl Storage {
    pub fn array(&self) -> Option<RegisterId> {
        if let Self::Array(name) = *self { Some(name) } else { None }
    }

    /// Whether `instruction` is computed where it stands, rather than where it is used or never.
    pub fn is_written(all: &Storages, instruction: &Instruction) -> bool {
        match instruction.result.and_then(|result| all.get(result.id)) {
            None | Some(Self::Variable) => true,
            Some(&Self::Array(name)) => {
                instruction.as_move().is_none_or(|(_, from)| all[from].array() != Some(name))
            }
            Some(Self::Repeated(_) | Self::PerRun(..)) => false,
        }
    }
}

/// How a [`Storage::PerRun`] goes on along the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Course {
    /// A widened 32-bit index that goes up by `step` until it would pass `limit`. A C compiler
    /// will not vectorise accesses through an index that might wrap around.
    Counter { step: u64, limit: u64 },
    /// A comparison that holds until its `moving` operand, which goes up by one, meets the other.
    /// A bounds check then needs no masks, and skips idle work-items in one go.
    Steady { moving: usize },
}
