//! Turns linked modules into one [`Program`], starting from the kernels.
//!
//! What no kernel reaches is never looked at, so a library may hold things that we do not support.

mod arithmetic;
mod atomic;
mod builder;
mod built_in;
mod call;
mod composite;
mod constant;
mod convert;
mod function;
mod group;
mod group_memory;
mod kernel;
mod link;
mod memory;
mod opencl;
mod operand;
mod report;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use spirv::{Op, StorageClass};

use crate::ir::{Entry, Function, Program, Scalar, Value};
use crate::limits::Budget;
use crate::module::{self, Id, Instruction};
use crate::{Module, TranslateError};
use link::{Linker, Symbol, Unit};

type Result<T, E = TranslateError> = std::result::Result<T, E>;

/// The scalars of one SPIR-V value, in memory order.
type Values = Vec<Value>;

/// A set of types that an operand may have.
type Class = fn(Scalar) -> bool;

pub(crate) fn lower(
    modules: &[Arc<Module>],
    constants: &[(u32, Vec<u8>)],
    budget: &mut Budget,
) -> Result<Program> {
    let units = modules.iter().map(|module| Unit::new(module, constants));
    let units = units.collect::<Result<Vec<_>>>()?;
    let mut linker = Linker::new(&units, budget)?;
    let mut names = HashSet::new();
    for (number, unit) in units.iter().enumerate() {
        for interface in module::kernels(unit.index, &unit.types)? {
            if !names.insert(interface.name.clone()) {
                return Err(TranslateError::Duplicate(interface.name));
            }
            let entry = Lower::new(&mut linker, number).kernel(interface.clone());
            let entry = entry.or_else(|error| {
                let (number, body) = (linker.program.entries.len(), linker.failed(error)?);
                Ok::<_, TranslateError>(Entry { number, interface, arguments: Vec::new(), body })
            })?;
            linker.program.entries.push(entry);
        }
        Lower::new(&mut linker, number).named_globals()?;
    }
    while let Some((Symbol { unit, id }, slot)) = linker.pending.pop() {
        let function = Lower::new(&mut linker, unit).function(id);
        linker.program.functions[slot] = function.or_else(|error| linker.failed(error))?;
    }
    Ok(linker.program)
}

/// The lowering of one function. Its methods are spread over this folder by subject.
struct Lower<'l, 'm> {
    linker: &'l mut Linker<'m>,
    unit: &'m Unit<'m>,
    unit_number: usize,
    function: Function,
    /// The block being written.
    block: usize,
    /// The type and scalars of each id seen so far.
    values: HashMap<Id, (Id, Values)>,
    /// Where the pointers in registers point, when it is known.
    spaces: HashMap<usize, StorageClass>,
    site: Site<'m>,
}

/// The instruction being lowered.
#[derive(Clone, Copy)]
struct Site<'m> {
    /// Its operands start after the result's type and id.
    instruction: Instruction<'m>,
    result_type: Id,
    result: Id,
}

impl<'l, 'm> Lower<'l, 'm> {
    fn new(linker: &'l mut Linker<'m>, unit_number: usize) -> Self {
        let unit = &linker.units[unit_number];
        let instruction = unit.index.instruction(unit.index.memory_model);
        let mut function = Function::default();
        Self {
            linker,
            unit,
            unit_number,
            block: function.new_block(),
            function,
            values: HashMap::new(),
            spaces: HashMap::new(),
            site: Site { instruction, result_type: 0, result: 0 },
        }
    }

    /// An id of this module, as the linker knows it.
    fn symbol(&self, id: Id) -> Symbol {
        Symbol { unit: self.unit_number, id }
    }

    /// Makes `instruction`, which has no result, the current one.
    fn enter(&mut self, instruction: Instruction<'m>) {
        self.site = Site { instruction, result_type: 0, result: 0 };
    }

    /// Moves past the current instruction's result type and id.
    fn enter_result(&mut self) {
        let instruction = self.site.instruction;
        let [result_type, result] = [0, 1].map(|index| instruction.word(index).unwrap_or(0));
        self.site = Site { instruction: instruction.skip(2), result_type, result };
    }

    /// Lowers the current instruction, if it is one that has no result.
    fn statement(&mut self, op: Op) -> Result<bool> {
        match op {
            // Hints and debug information.
            Op::Nop | Op::Line | Op::NoLine | Op::LoopMerge | Op::SelectionMerge => {}
            Op::LifetimeStart | Op::LifetimeStop | Op::AssumeTrueKHR | Op::LoopControlINTEL => {}
            Op::UntypedPrefetchKHR | Op::SubgroupBlockPrefetchINTEL => {}
            Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => {}
            Op::Store => self.store_instruction()?,
            Op::CopyMemory | Op::CopyMemorySized => self.copy_memory(op)?,
            Op::AtomicStore | Op::AtomicFlagClear => self.atomic_store(op)?,
            Op::MemoryBarrier => self.memory_barrier()?,
            // Waiting for everyone to wait is a correct way to wait for everyone to arrive.
            Op::ControlBarrierArriveINTEL => {}
            Op::ControlBarrier | Op::ControlBarrierWaitINTEL => self.control_barrier()?,
            Op::GroupWaitEvents => self.barrier()?,
            Op::SubgroupBlockWriteINTEL => self.block_write()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Lowers the current instruction, which has a result.
    fn expression(&mut self, op: Op) -> Result<Values> {
        let subjects = [
            Self::memory,
            Self::arithmetic,
            Self::conversion,
            Self::composite,
            Self::atomic,
            Self::group,
        ];
        for subject in subjects {
            if let Some(values) = subject(self, op)? {
                return Ok(values);
            }
        }
        match op {
            Op::FunctionCall => self.call_instruction(),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => self.extended(),
            _ => Err(self.unsupported_instruction()),
        }
    }

    fn unsupported_instruction(&self) -> TranslateError {
        TranslateError::Unsupported(self.site.instruction.name())
    }

    fn malformed(&self, complaint: impl std::fmt::Display) -> TranslateError {
        self.site.instruction.malformed(complaint).into()
    }
}
