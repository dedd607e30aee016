//! The intermediate form: blocks of instructions on scalars.
//!
//! Vectors and structs have been taken apart, and pointers have no pointee. [`operation`] has the
//! table of operations, and [`verify`] the rules that every pass keeps.

mod detail;
mod fold;
mod function;
pub(crate) mod graph;
mod index;
mod operation;
#[cfg(test)]
mod parse;
mod print;
mod value;
pub(crate) mod verify;

use std::collections::HashMap;
use std::sync::Arc;

pub(crate) use detail::*;
pub(crate) use fold::fold;
pub(crate) use function::*;
pub(crate) use index::*;
pub(crate) use index_vec::{IndexVec, index_vec};
pub(crate) use operation::{Class, Effect, Op, Varies};
#[cfg(test)]
pub(crate) use parse::{assert_prints, parse, unchecked as parse_unchecked};
pub(crate) use value::*;

use crate::checks::Checks;
pub(crate) use crate::scalar::Scalar;
use crate::{KernelInterface, TranslateError};

#[derive(Default)]
pub(crate) struct Program {
    pub entries: Vec<Entry>,
    pub functions: IndexVec<FunctionId, Function>,
    pub globals: IndexVec<GlobalId, Global>,
    pub locals: IndexVec<LocalId, Layout>,
    /// The names of the user's source files. They are any text.
    pub files: IndexVec<FileId, Arc<str>>,
    /// The size of the block of [`Globals`](crate::Globals), once kernels have been extracted.
    pub shared_bytes: u64,
    /// Each kernel's, once they have been added.
    pub checks: Vec<Arc<Checks>>,
}

impl Program {
    /// The kernels' bodies, and then the functions.
    pub fn bodies(&self) -> impl Iterator<Item = &Function> {
        self.entries.iter().map(|entry| &entry.body).chain(&self.functions)
    }

    pub fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Function> {
        self.entries.iter_mut().map(|entry| &mut entry.body).chain(&mut self.functions)
    }
}

/// A kernel. Its body has no parameters: it loads from its [`Object::Argument`]s.
#[derive(Clone)]
pub(crate) struct Entry {
    /// Its place among the linked kernels.
    pub number: usize,
    pub interface: KernelInterface,
    pub arguments: IndexVec<ArgumentId, Argument>,
    /// Its multiplies and adds may be fused, whatever their own [`Licence`].
    pub contracts: bool,
    pub body: Function,
}

impl Entry {
    /// Where each argument is in the parameter block, and where the launch is after them.
    pub fn block_layout(&self) -> (Vec<usize>, usize) {
        let mut end = 0;
        let offsets = self.arguments.iter().map(|it| it.layout.place(&mut end) as usize).collect();
        (offsets, end.checked_next_multiple_of(8).unwrap_or(end) as usize)
    }
}

/// The bytes of one kernel argument.
#[derive(Clone)]
pub(crate) struct Argument {
    pub layout: Layout,
    /// Its type, unless it is a vector or a struct.
    pub scalar: Option<Scalar>,
    /// Where it holds pointers.
    pub pointers: Vec<u64>,
    /// It is a pointer to memory that nothing writes through any other.
    pub is_unaliased: bool,
}

/// A variable or constant in global memory.
#[derive(Clone)]
pub(crate) struct Global {
    pub layout: Layout,
    pub writable: bool,
    /// What the host may call it.
    pub names: Vec<String>,
    /// The bytes that it starts with. The rest is zero, but for `relocations`.
    pub bytes: Vec<u8>,
    pub relocations: Relocations,
    /// Where it is in the block of [`Globals`](crate::Globals), unless each kernel has a copy.
    pub offset: Option<u64>,
    /// Why its contents are unknown. It fails only the kernels that reach it.
    pub failure: Option<TranslateError>,
}

impl Global {
    /// A constant with no name.
    pub fn new(layout: Layout, bytes: Vec<u8>) -> Self {
        let (names, relocations) = Default::default();
        Self { layout, writable: false, names, bytes, relocations, offset: None, failure: None }
    }
}

/// The parts of a global that depend on where globals lie.
#[derive(Clone, Debug, Default)]
pub(crate) struct Relocations {
    /// Arithmetic on addresses, which [`fold`] can do once they are known.
    pub steps: Vec<Instruction>,
    /// An offset, and the address or the result of a step that goes there.
    pub places: Vec<(u64, Value)>,
}

impl Relocations {
    /// The globals whose addresses it needs.
    pub fn globals(&self) -> impl Iterator<Item = GlobalId> {
        let operands = self.steps.iter().flat_map(|step| &step.operands);
        operands.chain(self.places.iter().map(|(_, value)| value)).filter_map(|value| {
            if let Some(Object::Global(global)) = value.object() { Some(global) } else { None }
        })
    }

    /// What goes in each place, or `None` if that needs more than the addresses of globals.
    pub fn resolve(&self, address: impl Fn(GlobalId) -> u64) -> Option<Vec<(u64, Scalar, u64)>> {
        let mut results = HashMap::new();
        let known = |results: &HashMap<_, _>, value| match value {
            Value::Register(register) => results.get(&register).copied(),
            Value::Constant(..) => Some(value),
            Value::Address(Object::Global(global), offset) => {
                Some(Value::Constant(Scalar::Pointer, address(global).wrapping_add(offset)))
            }
            Value::Address(..) => None,
        };
        for step in &self.steps {
            let operands = step.operands.iter().map(|&it| known(&results, it));
            let (operands, result) = (operands.collect::<Option<Vec<_>>>()?, step.result?);
            results.extend(fold(step.op, &operands, result.scalar).map(|value| (result, value)));
        }
        let resolved = |&(offset, value): &(u64, Value)| {
            Some((offset, value.scalar(), known(&results, value)?.constant()?))
        };
        self.places.iter().map(resolved).collect()
    }
}
