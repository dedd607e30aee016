//! An index type for each kind of thing, so that none can stand for another.

use std::collections::HashMap;
use std::fmt;
use std::hash::Hash;

use index_vec::Idx;

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)+) => {$(
        index_vec::define_index_type! {
            $(#[$doc])*
            pub(crate) struct $name = u32;
            DEFAULT = $name::from_raw_unchecked(0);
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, concat!($prefix, "{}"), self.index())
            }
        }
    )+};
}

// Each is written with its prefix, in printed IR and in generated source alike.
indices! {
    /// In [`Function::registers`](super::Function::registers).
    RegisterId "v";
    /// In [`Function::blocks`](super::Function::blocks).
    BlockId "block";
    /// In [`Function::variables`](super::Function::variables).
    VariableId "private";
    /// In [`Entry::arguments`](super::Entry::arguments).
    ArgumentId "argument";
    /// In [`Program::functions`](super::Program::functions).
    FunctionId "function";
    /// In [`Program::globals`](super::Program::globals).
    GlobalId "global";
    /// In [`Program::locals`](super::Program::locals).
    LocalId "local";
    /// In [`Program::files`](super::Program::files).
    FileId "file";
}

impl BlockId {
    pub const ENTRY: Self = Self::from_raw_unchecked(0);
}

/// Numbers things in the order in which they are first named.
#[derive(Default)]
pub(crate) struct Numbering<Id> {
    /// What each number stands for.
    pub old: Vec<Id>,
    numbers: HashMap<Id, Id>,
}

impl<Id: Idx + Hash> Numbering<Id> {
    pub fn number(&mut self, id: Id) -> Id {
        *self.numbers.entry(id).or_insert_with(|| {
            self.old.push(id);
            Id::from_usize(self.old.len() - 1)
        })
    }
}
