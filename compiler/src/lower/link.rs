//! Resolves imports to exports across modules.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use spirv::{AddressingModel, Capability, LinkageType, Op as Spv};

use super::Result;
use super::dispatch::Pointers;
use crate::ir::{FileId, Function, FunctionId, GlobalId, Object, Program};
use crate::limits::Budget;
use crate::module::{Id, Index, Instruction, Types};
use crate::{Module, TranslateError};

/// A module, specialised.
pub(super) struct Unit<'m> {
    pub index: &'m Index,
    pub types: Types,
    pub constants: &'m [(u32, Vec<u8>)],
    pub is_esimd: bool,
    /// Its constants, variables and debug information.
    pub declarations: HashMap<Id, Instruction<'m>>,
}

impl<'m> Unit<'m> {
    pub fn new(module: &'m Module, constants: &'m [(u32, Vec<u8>)]) -> Result<Self> {
        let index = &module.index;
        if index.instruction(index.memory_model).word(0)? != AddressingModel::Physical64 as u32 {
            return Err(TranslateError::Unsupported("addressing other than Physical64".into()));
        }
        for declared in module.spec_constants() {
            let given = constants.iter().rfind(|(id, _)| *id == declared.id);
            if let Some((id, value)) = given.filter(|(_, value)| value.len() != declared.size) {
                let (expected, given) = (declared.size, value.len());
                return Err(TranslateError::ConstantSize { id: *id, expected, given });
            }
        }
        let (mut declarations, mut is_esimd) = (HashMap::new(), false);
        for it in index.declarations() {
            match it.op() {
                Some(Spv::Capability) if it.word(0)? == Capability::VectorComputeINTEL as u32 => {
                    is_esimd = true;
                }
                Some(Spv::ConstantCompositeContinuedINTEL)
                | Some(Spv::SpecConstantCompositeContinuedINTEL) => {}
                Some(op)
                    if op.is_constant()
                        || matches!(op, Spv::Variable | Spv::UntypedVariableKHR | Spv::Undef)
                        || matches!(op, Spv::ConstantFunctionPointerINTEL | Spv::ExtInst) =>
                {
                    declarations.insert(it.word(1)?, it);
                }
                _ => {}
            }
        }
        Ok(Self { index, types: Types::new(index, constants)?, constants, is_esimd, declarations })
    }
}

/// A function or variable of one unit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Symbol {
    pub unit: usize,
    pub id: Id,
}

/// Where a definition goes once it has been lowered.
pub(super) enum Pending {
    Function(FunctionId),
    Global(GlobalId),
}

/// What the lowerings of all functions share.
pub(super) struct Linker<'m> {
    pub units: &'m [Unit<'m>],
    pub program: Program,
    pub budget: &'m mut Budget,
    exports: HashMap<&'m str, (Symbol, LinkageType)>,
    functions: HashMap<Symbol, FunctionId>,
    /// What is used and not yet lowered.
    pub pending: Vec<(Symbol, Pending)>,
    pub pointers: Pointers,
    pub files: HashMap<Symbol, Option<FileId>>,
    pub variables: HashMap<Symbol, Object>,
    /// How many constants are being lowered, one inside another.
    pub nesting: u32,
}

impl<'m> Linker<'m> {
    pub fn new(units: &'m [Unit<'m>], budget: &'m mut Budget) -> Result<Self> {
        let mut exports = HashMap::new();
        for (number, unit) in units.iter().enumerate() {
            for (&id, (name, kind)) in &unit.index.linkage {
                let export = (Symbol { unit: number, id }, *kind);
                match (*kind, exports.entry(name.as_str())) {
                    (LinkageType::Import, _) => {}
                    (_, Entry::Vacant(vacant)) => _ = vacant.insert(export),
                    (LinkageType::Export, Entry::Occupied(mut first)) => {
                        if first.get().1 != LinkageType::Export {
                            first.insert(export);
                        } else if !name.starts_with("__") && !super::intrinsic::is_helper(name) {
                            // Helpers are weak, which SPIR-V writes as a plain export.
                            return Err(TranslateError::Duplicate(name.clone()));
                        }
                    }
                    _ => {}
                }
            }
        }
        Ok(Self {
            units,
            program: Program::default(),
            budget,
            exports,
            functions: HashMap::new(),
            pending: Vec::new(),
            pointers: Pointers::default(),
            files: HashMap::new(),
            variables: HashMap::new(),
            nesting: 0,
        })
    }

    /// The definition that `symbol` stands for, or the name that no module exports.
    pub fn resolve(&self, symbol: Symbol) -> Result<Symbol, &'m str> {
        match self.units[symbol.unit].index.linkage.get(&symbol.id) {
            Some((name, _)) => self.exports.get(name.as_str()).map(|found| found.0).ok_or(name),
            None => Ok(symbol),
        }
    }

    /// Sets apart what is only unsupported, which is not the link's error.
    pub fn failure<T>(&mut self, outcome: Result<T>) -> Result<Result<T>> {
        match outcome {
            Err(TranslateError::Unsupported(_)) if !self.budget.is_spent() => {
                self.nesting = 0;
                Ok(outcome)
            }
            _ => outcome.map(Ok),
        }
    }

    pub fn function_or_failure(&mut self, outcome: Result<Function>) -> Result<Function> {
        let failed = |error| Function { failure: Some(error), ..Function::default() };
        Ok(self.failure(outcome)?.unwrap_or_else(failed))
    }

    /// The place of a function in the program. Its body is lowered later.
    pub fn function(&mut self, symbol: Symbol) -> FunctionId {
        *self.functions.entry(symbol).or_insert_with(|| {
            let slot = self.program.functions.push(Function::default());
            self.pending.push((symbol, Pending::Function(slot)));
            slot
        })
    }
}
