//! Turns linked modules into one [`Program`], starting from the kernels.
//!
//! What no kernel reaches is never looked at, so a library may hold things that we do not support.

mod access;
mod annotation;
mod arithmetic;
mod atomic;
mod builder;
mod built_in;
mod call;
mod composite;
mod constant;
mod convert;
mod dispatch;
mod dot;
mod function;
mod global;
mod group;
mod group_memory;
mod image;
mod intrinsic;
mod kernel;
mod link;
mod memory;
mod opencl;
mod operand;
mod report;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use spirv::Op as Spv;

use crate::ir::{BlockId, Function, Line, Program, RegisterId, Space, Value, verify};
use crate::limits::Budget;
use crate::module::{self, Id, Instruction};
use crate::{Module, TranslateError};
use link::{Linker, Pending, Symbol, Unit};

type Result<T, E = TranslateError> = std::result::Result<T, E>;

/// The scalars of one SPIR-V value, in memory order.
type Values = Vec<Value>;

/// What is valid but not supported is noted in the function or global that has it. Every other
/// fault is the link's.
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
            Lower::new(&mut linker, number).kernel(interface)?;
        }
        Lower::new(&mut linker, number).named_globals()?;
    }
    lower_pending(&mut linker)?;
    if !linker.pointers.dispatchers.is_empty() {
        for number in 0..units.len() {
            Lower::new(&mut linker, number).functions_pointed_to_elsewhere()?;
        }
        lower_pending(&mut linker)?;
        linker.pointers.write_dispatchers(&mut linker.program);
    }
    verify::after("lowering", &linker.program);
    Ok(linker.program)
}

fn lower_pending(linker: &mut Linker<'_>) -> Result<()> {
    while let Some((Symbol { unit, id }, pending)) = linker.pending.pop() {
        match pending {
            Pending::Function(slot) => {
                let function = Lower::new(linker, unit).function(id);
                linker.program.functions[slot] = linker.function_or_failure(function)?;
            }
            Pending::Global(slot) => {
                let outcome = Lower::new(linker, unit).initialise(id, slot);
                linker.program.globals[slot].failure = linker.failure(outcome)?.err();
            }
        }
    }
    Ok(())
}

/// The lowering of one function. Its methods are spread over this folder by subject.
struct Lower<'l, 'm> {
    linker: &'l mut Linker<'m>,
    unit: &'m Unit<'m>,
    unit_number: usize,
    function: Function,
    /// The block being written.
    block: BlockId,
    /// The type and scalars of each id seen so far.
    values: HashMap<Id, (Id, Values)>,
    /// Where the pointers in registers point, when it is known.
    spaces: HashMap<RegisterId, Space>,
    site: Site<'m>,
    line: Option<Line>,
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
            line: None,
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
    fn statement(&mut self, op: Spv) -> Result<bool> {
        match op {
            // Hints and debug information.
            Spv::Nop | Spv::Line | Spv::NoLine | Spv::SelectionMerge => {}
            Spv::LifetimeStart | Spv::LifetimeStop | Spv::AssumeTrueKHR => {}
            Spv::LoopMerge => self.loop_control(2),
            Spv::LoopControlINTEL => self.loop_control(0),
            Spv::UntypedPrefetchKHR | Spv::SubgroupBlockPrefetchINTEL => {}
            Spv::AliasDomainDeclINTEL | Spv::AliasScopeDeclINTEL | Spv::AliasScopeListDeclINTEL => {
            }
            Spv::Store => self.store_instruction()?,
            Spv::CopyMemory | Spv::CopyMemorySized => self.copy_memory(op)?,
            Spv::AtomicStore | Spv::AtomicFlagClear => self.atomic_store(op)?,
            Spv::MemoryBarrier => self.memory_barrier()?,
            // Waiting for everyone to wait is a correct way to wait for everyone to arrive.
            Spv::ControlBarrierArriveINTEL => {}
            Spv::ControlBarrier | Spv::ControlBarrierWaitINTEL => self.control_barrier()?,
            Spv::GroupWaitEvents => self.barrier()?,
            Spv::ImageWrite => self.write_image()?,
            Spv::SubgroupBlockWriteINTEL => self.block_write()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Lowers the current instruction, which has a result.
    fn expression(&mut self, op: Spv) -> Result<Values> {
        let subjects = [
            Self::memory,
            Self::arithmetic,
            Self::conversion,
            Self::composite,
            Self::atomic,
            Self::group,
            Self::integer_dot,
            Self::image,
        ];
        for subject in subjects {
            if let Some(values) = subject(self, op)? {
                return Ok(values);
            }
        }
        match op {
            Spv::FunctionCall => self.call_instruction(),
            Spv::FunctionPointerCallINTEL => self.call_through_pointer(),
            Spv::ExtInst | Spv::ExtInstWithForwardRefsKHR => self.extended(),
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
