//! Resolves imports to exports across modules.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use spirv::{AddressingModel, Capability, LinkageType, Op};

use super::Result;
use crate::ir::{Function, Object, Program};
use crate::limits::Budget;
use crate::module::{Id, Index, Instruction, Types};
use crate::{Module, TranslateError};

/// A module, specialised.
pub(super) struct Unit<'m> {
    pub index: &'m Index,
    pub types: Types,
    pub constants: &'m [(u32, Vec<u8>)],
    /// Its constants and variables.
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
        let mut declarations = HashMap::new();
        for it in index.declarations() {
            match it.op() {
                Some(Op::Capability) if it.word(0)? == Capability::VectorComputeINTEL as u32 => {
                    return Err(TranslateError::Unsupported("ESIMD (VectorComputeINTEL)".into()));
                }
                Some(Op::ConstantCompositeContinuedINTEL)
                | Some(Op::SpecConstantCompositeContinuedINTEL) => {}
                Some(op)
                    if op.is_constant()
                        || matches!(op, Op::Variable | Op::UntypedVariableKHR | Op::Undef)
                        || matches!(op, Op::ConstantFunctionPointerINTEL) =>
                {
                    declarations.insert(it.word(1)?, it);
                }
                _ => {}
            }
        }
        Ok(Self { index, types: Types::new(index, constants)?, constants, declarations })
    }
}

/// A function or variable of one unit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Symbol {
    pub unit: usize,
    pub id: Id,
}

/// What the lowerings of all functions share.
pub(super) struct Linker<'m> {
    pub units: &'m [Unit<'m>],
    pub program: Program,
    pub budget: &'m mut Budget,
    exports: HashMap<&'m str, (Symbol, LinkageType)>,
    functions: HashMap<Symbol, usize>,
    /// Functions that are called and not yet lowered, each with its place in the program.
    pub pending: Vec<(Symbol, usize)>,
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
                        } else if !name.starts_with("__") {
                            // Runtime helpers are weak, which SPIR-V writes as a plain export.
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

    /// What stands for a function that uses something unsupported. Any other error is the link's.
    pub fn failed(&mut self, error: TranslateError) -> Result<Function> {
        self.nesting = 0;
        match error {
            TranslateError::Unsupported(_) if !self.budget.is_spent() => {
                Ok(Function { failure: Some(error), ..Function::default() })
            }
            _ => Err(error),
        }
    }

    /// The place of a function in the program. Its body is lowered later.
    pub fn function(&mut self, symbol: Symbol) -> usize {
        *self.functions.entry(symbol).or_insert_with(|| {
            let slot = self.program.functions.len();
            self.program.functions.push(Function::default());
            self.pending.push((symbol, slot));
            slot
        })
    }
}
