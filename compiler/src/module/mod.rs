//! The reader: checks a module's structure and indexes it, without translating anything.
//!
//! It accepts instructions that it has never heard of, because Level Zero drivers take modules
//! that we cannot translate.

mod instruction;
mod interface;
mod read;
mod types;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::ops::Range;

use spirv::{Decoration, ExecutionMode, LinkageType, Op};

pub(crate) use instruction::{Id, Instruction};
pub(crate) use interface::kernels;
pub use interface::{KernelInterface, Parameter, ParameterKind, SpecConstant};
pub(crate) use types::{Kind, Type, Types};

use crate::Malformed;

/// A SPIR-V module whose structure has been checked.
pub struct Module {
    bytes: Box<[u8]>,
    pub(crate) index: Index,
    kernels: Vec<KernelInterface>,
    spec_constants: Vec<SpecConstant>,
}

impl Module {
    /// Copies and checks a module.
    pub fn read(bytes: &[u8]) -> Result<Self, Malformed> {
        let index = read::index(bytes)?;
        let types = Types::new(&index, &[])?;
        Ok(Self {
            kernels: interface::kernels(&index, &types)?,
            spec_constants: interface::spec_constants(&index, &types)?,
            bytes: bytes.into(),
            index,
        })
    }

    /// The bytes that were read.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The kernels, in the module's order.
    pub fn kernels(&self) -> &[KernelInterface] {
        &self.kernels
    }

    /// The specialisation constants that can be set.
    pub fn spec_constants(&self) -> &[SpecConstant] {
        &self.spec_constants
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("kernels", &self.kernels).finish_non_exhaustive()
    }
}

/// Where things are in a module. Every `usize` is the word offset of an instruction.
#[derive(Default)]
pub(crate) struct Index {
    words: Vec<u32>,
    pub memory_model: usize,
    /// Types, constants, variables and whatever else stands outside functions, in order.
    declarations: Vec<usize>,
    entry_points: Vec<usize>,
    execution_modes: HashMap<Id, Vec<usize>>,
    decorations: HashMap<(Id, Decoration), usize>,
    /// The parameters that are `restrict`.
    pub unaliased: HashSet<Id>,
    names: HashMap<Id, usize>,
    strings: HashMap<Id, usize>,
    pub instruction_sets: HashMap<Id, String>,
    pub linkage: BTreeMap<Id, (String, LinkageType)>,
    pub functions: HashMap<Id, Function>,
}

pub(crate) struct Function {
    pub offset: usize,
    pub result_type: Id,
    /// The type and id of each.
    pub parameters: Vec<(Id, Id)>,
    /// From the first label to just before `OpFunctionEnd`; empty for an import.
    pub body: Range<usize>,
}

impl Index {
    pub fn instruction(&self, offset: usize) -> Instruction<'_> {
        Instruction::at(&self.words, offset).expect("the reader has split this instruction before")
    }

    pub fn declarations(&self) -> impl Iterator<Item = Instruction<'_>> {
        self.declarations.iter().map(|&offset| self.instruction(offset))
    }

    pub fn instructions(&self, range: Range<usize>) -> impl Iterator<Item = Instruction<'_>> {
        let at = move |offset| (offset < range.end).then(|| self.instruction(offset));
        std::iter::successors(at(range.start), move |previous| at(previous.end()))
    }

    /// The instruction after `previous`, if it is the `op` that carries on its operands.
    pub fn continuation(&self, previous: Instruction<'_>, op: Op) -> Option<Instruction<'_>> {
        let next = (previous.end() < self.words.len()).then(|| self.instruction(previous.end()));
        next.filter(|next| next.op() == Some(op))
    }

    /// The name that `id` is linked by, or else its name for debuggers.
    pub fn name(&self, id: Id) -> Option<String> {
        let linked = self.linkage.get(&id).map(|(name, _)| name.clone());
        linked.or_else(|| Some(self.instruction(*self.names.get(&id)?).string(1).ok()?.0))
    }

    /// The text of an `OpString`.
    pub fn string(&self, id: Id) -> Option<String> {
        Some(self.instruction(*self.strings.get(&id)?).string(1).ok()?.0)
    }

    pub fn has_mode(&self, function: Id, mode: ExecutionMode) -> bool {
        let mut modes = self.execution_modes.get(&function).into_iter().flatten();
        modes.any(|&offset| self.instruction(offset).word(1) == Ok(mode as u32))
    }

    pub fn decoration(&self, id: Id, decoration: Decoration) -> Option<Instruction<'_>> {
        self.decorations.get(&(id, decoration)).map(|&offset| self.instruction(offset))
    }

    /// The first operand of a decoration that has one.
    pub fn decoration_value(&self, id: Id, decoration: Decoration) -> Option<u32> {
        self.decoration(id, decoration)?.word(2).ok()
    }

    /// Whether a pointer parameter stands for a copy of what it points to.
    pub fn is_by_value(&self, parameter: Id) -> bool {
        self.decoration(parameter, Decoration::FuncParamAttr).is_some()
    }

    /// The bits of a scalar constant: the caller's, if `constants` sets it, or else its own.
    pub fn constant_bits(
        &self,
        constant: Instruction<'_>,
        constants: &[(u32, Vec<u8>)],
    ) -> Result<u64, Malformed> {
        let spec_id = self.decoration_value(constant.word(1)?, Decoration::SpecId);
        if let Some((_, bytes)) = constants.iter().rfind(|(id, _)| Some(*id) == spec_id) {
            return Ok(bytes.iter().take(8).rfold(0, |bits, &byte| bits << 8 | u64::from(byte)));
        }
        match constant.op() {
            Some(Op::ConstantTrue | Op::SpecConstantTrue) => Ok(1),
            Some(Op::ConstantFalse | Op::SpecConstantFalse) => Ok(0),
            _ => constant.number(2),
        }
    }
}
