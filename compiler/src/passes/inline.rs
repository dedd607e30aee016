//! Inlines every function that depends on the launch, so that only kernels do.
//!
//! The functions that remain need no hidden arguments, and on the host no barrier is ever
//! inside a call.

use std::mem;

use super::blocks::post_order;
use crate::TranslateError;
use crate::ir::{Block, Exit, Function, Instruction, Next, Object, Op, Program, Register, Value};
use crate::limits::{self, Budget};

/// More private memory than this does not go on the host's stack, so it must be a kernel's own.
const STACK_BYTES: u64 = 4096;

/// Returns the functions that are still called, each after those that it calls.
pub(super) fn into_kernels(
    program: &mut Program,
    budget: &mut Budget,
) -> Result<Vec<usize>, TranslateError> {
    let mut inlined = vec![false; program.functions.len()];
    let mut depths = vec![None; program.functions.len()];
    for entry in &program.entries {
        entry.body.callees().for_each(|callee| inlined[callee] = true);
    }
    let mut bound = vec![false; program.functions.len()];
    for number in callees_first(program) {
        let function = &program.functions[number];
        let deepest =
            function.callees().try_fold(0, |most, callee| Some(most.max(depths[callee]?)));
        depths[number] = match deepest {
            None => return Err(TranslateError::Unsupported("recursion".into())),
            Some(limits::NESTING) => {
                let what = format!("nesting calls over {} deep", limits::NESTING);
                return Err(TranslateError::Unsupported(what));
            }
            Some(depth) => Some(depth + 1),
        };
        bound[number] =
            depends_on_launch(function) || function.callees().any(|callee| bound[callee]);
        inlined[number] |= bound[number];
    }
    for entry in &mut program.entries {
        let kernel = &mut entry.body;
        let mut block = 0;
        while block < kernel.blocks.len() {
            // From the last call back, so that no instruction moves twice.
            for at in (0..kernel.blocks[block].instructions.len()).rev() {
                if let Op::Call(callee) = kernel.blocks[block].instructions[at].op
                    && inlined[callee]
                {
                    budget.spend(program.functions[callee].size())?;
                    inline(kernel, block, at, &program.functions[callee]);
                }
            }
            block += 1;
        }
    }
    Ok(callees_first(program))
}

fn callees_first(program: &Program) -> Vec<usize> {
    let kernels = program.functions.len();
    let mut order = post_order(kernels + 1, kernels, |node| {
        let callees: Vec<_> = match program.functions.get(node) {
            Some(function) => function.callees().collect(),
            None => program.entries.iter().flat_map(|entry| entry.body.callees()).collect(),
        };
        callees.into_iter()
    });
    order.pop();
    order
}

fn depends_on_launch(function: &Function) -> bool {
    function.queries().next().is_some()
        || function.collectives().next().is_some()
        || function
            .operands()
            .any(|value| matches!(value, Value::Address(Object::Local(_) | Object::Shared, _)))
        || function.blocks.iter().any(|block| block.exit.default == Next::Halt)
        || !fits_on_stack(function)
}

pub(super) fn fits_on_stack(function: &Function) -> bool {
    function.used_variables().values().fold(0, |sum: u64, it| sum.saturating_add(it.size))
        <= STACK_BYTES
}

/// Replaces the call at instruction `at` of `block` with a copy of `callee`.
fn inline(caller: &mut Function, block: usize, at: usize, callee: &Function) {
    let mut after = caller.blocks[block].instructions.split_off(at);
    let call = after.remove(0);
    let (registers, variables) = (caller.registers, caller.variables.len());
    caller.registers += callee.registers;
    caller.variables.extend(&callee.variables);

    let returned = call.result.map(|result| caller.new_register(result.scalar));
    if let Some(returned) = returned {
        let operands = vec![Value::Register(returned)];
        after.insert(0, Instruction { result: call.result, op: Op::Phi, operands });
    }
    let (continuation, first) = (caller.blocks.len(), caller.blocks.len() + 1);
    let exit = mem::replace(&mut caller.blocks[block].exit, Exit::jump(first));
    caller.blocks.push(Block { instructions: after, exit });

    let moved = |register: Register| Register { index: register.index + registers, ..register };
    for mut block in callee.blocks.iter().cloned() {
        for value in block.operands_mut() {
            *value = match *value {
                Value::Register(register) => match callee.parameter(register) {
                    Some(parameter) => call.operands[parameter],
                    None => Value::Register(moved(register)),
                },
                Value::Address(Object::Private(variable), offset) => {
                    Value::Address(Object::Private(variable + variables), offset)
                }
                other => other,
            };
        }
        block.instructions.iter_mut().for_each(|it| it.result = it.result.map(moved));
        block.exit.successors_mut().for_each(|next| *next += first);
        if block.exit.default == Next::Return {
            let copy =
                returned.zip(block.exit.value).map(|(to, value)| Instruction::copy(to, value));
            block.instructions.extend(copy);
            block.exit = Exit::jump(continuation);
        }
        caller.blocks.push(block);
    }
}
