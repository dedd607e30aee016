//! Inlines the functions that depend on the launch, so that kernels can be analysed whole.
//!
//! A collective must be inlined: on the host, no barrier can be inside a call. The rest stay
//! apart where a kernel would grow too large, and [`launch`](super::launch) serves them.

use std::collections::HashMap;
use std::mem;

use super::calls::callees_first;
use crate::TranslateError;
use crate::ir::{
    Block, BlockId, Exit, Function, FunctionId, IndexVec, Instruction, Next, Object, Op, Program,
    Register, Value, index_vec,
};
use crate::limits::Budget;

/// More private memory than this does not go on the host's stack, so it must be a kernel's own.
const STACK_BYTES: u64 = 4096;
/// The [weight](Block::weight) that the further copies of one function may add up to.
const COPIED_WEIGHT: usize = 4000;
/// A function of this weight is hardly larger than a call to it.
const SMALL_WEIGHT: usize = 12;

type PerFunction<T> = IndexVec<FunctionId, T>;

pub(super) fn into_kernels(
    program: &mut Program,
    budget: &mut Budget,
) -> Result<(), TranslateError> {
    let inlined = choose(program)?;
    for entry in &mut program.entries {
        let (kernel, mut block) = (&mut entry.body, BlockId::ENTRY);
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
    Ok(())
}

/// Says which functions to inline, and marks those that are kept apart for their size.
fn choose(program: &mut Program) -> Result<PerFunction<bool>, TranslateError> {
    let (order, count) = (callees_first(program), program.functions.len());
    let mut callers: PerFunction<Vec<FunctionId>> = index_vec![Vec::new(); count];
    // Every cycle has a function that is called before its own turn in the order.
    let (mut done, mut closes_cycle): (PerFunction<_>, PerFunction<_>) =
        (index_vec![false; count], index_vec![false; count]);
    for &id in &order {
        for callee in program.functions[id].callees() {
            callers[callee].push(id);
            closes_cycle[callee] |= !done[callee];
        }
        done[id] = true;
    }
    let with_callers = |test: fn(&Function) -> bool| {
        let mut found: PerFunction<_> = index_vec![false; count];
        let mut pending = Vec::from_iter(order.iter().filter(|&&id| test(&program.functions[id])));
        while let Some(&id) = pending.pop() {
            if !mem::replace(&mut found[id], true) {
                pending.extend(&callers[id]);
            }
        }
        found
    };
    let (required, mut inlined) = (with_callers(needs_kernel), with_callers(depends_on_launch));
    let mut calls: PerFunction<_> = callers.iter().map(Vec::len).collect();
    for callee in program.entries.iter().flat_map(|entry| entry.body.callees()) {
        (inlined[callee], calls[callee]) = (true, calls[callee] + 1);
    }
    for id in order.iter().copied().filter(|&id| closes_cycle[id]) {
        if required[id] {
            let what = "a collective, or over 4 KiB of private memory, in a function that a \
                        pointer may call from within itself";
            return Err(TranslateError::Unsupported(what.into()));
        }
        inlined[id] = false;
    }

    // What each adds to a caller, if the target's compiler inlines all that it may.
    let mut weights: PerFunction<usize> = index_vec![0; count];
    for id in order {
        let function = &mut program.functions[id];
        let weight =
            function.callees().map(|it| weights[it]).fold(function.weight(), usize::saturating_add);
        function.stays_apart = !required[id]
            && weight > SMALL_WEIGHT
            && weight.saturating_mul(calls[id] - 1) > COPIED_WEIGHT;
        if function.stays_apart {
            inlined[id] = false;
        } else {
            weights[id] = weight;
        }
    }
    Ok(inlined)
}

fn needs_kernel(function: &Function) -> bool {
    function.ops().any(Op::belongs_in_kernel) || !fits_on_stack(function)
}

fn depends_on_launch(function: &Function) -> bool {
    let is_local = |it: Value| matches!(it.object(), Some(Object::Local(_)));
    needs_kernel(function)
        || function.ops().any(Op::asks)
        || function.operands().any(is_local)
        || function.halts()
}

pub(super) fn fits_on_stack(function: &Function) -> bool {
    function.used_variables().values().fold(0, |sum: u64, it| sum.saturating_add(it.size))
        <= STACK_BYTES
}

/// Replaces the call at instruction `at` of `block` with a copy of `callee`.
fn inline(caller: &mut Function, block: BlockId, at: usize, callee: &Function) {
    let mut after = caller.blocks[block].instructions.split_off(at);
    let call = after.remove(0);
    let (registers, variables) = (caller.registers.len(), caller.variables.len());
    caller.registers.extend(&callee.registers);
    caller.variables.extend(&callee.variables);

    let returned = call.result.map(|result| caller.new_register(result.scalar));
    if let Some(returned) = returned {
        after.insert(0, Instruction::new(call.result, Op::Phi, &[returned.into()]));
    }
    let first = caller.blocks.next_idx() + 1;
    let exit = mem::replace(&mut caller.blocks[block].exit, Exit::jump(first));
    let continuation = caller.blocks.push(Block { instructions: after, exit });

    let arguments: HashMap<_, _> = callee.parameters.iter().zip(call.operands).collect();
    let moved = |register: Register| Register { id: register.id + registers, ..register };
    for mut block in callee.blocks.iter().cloned() {
        for value in block.operands_mut() {
            *value = match *value {
                Value::Register(it) => arguments.get(&it).copied().unwrap_or(moved(it).into()),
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{assert_prints, parse};

    #[test]
    fn what_asks_about_the_launch_is_inlined_and_what_only_computes_is_not() {
        let functions = "
            function0(v0: u64) -> u64 {
            block0:
              return v0
            }
            function1(v0: u32) -> u64 {
            block0:
              v1: u64 = global_id 0:u32
              v2: u64 = call.function0 v1
              return v2
            }";
        let mut program = parse(&format!(
            "{functions}\nkernel \"k\" {{\nblock0:\nv0: u64 = call.function1 5:u32\n}}"
        ));
        into_kernels(&mut program, &mut Budget::new(0)).unwrap();
        let kernel = r#"
            kernel "k" {
            block0:
              goto block2
            block1:
              v0: u64 = phi v4
              return
            block2:
              v2: u64 = global_id 0:u32
              v3: u64 = call.function0 v2
              v4: u64 = copy v3
              goto block1
            }"#;
        assert_prints(&program, &format!("{functions}{kernel}"));
    }

    #[test]
    fn a_function_that_would_swell_its_kernel_stays_apart_unless_it_has_a_barrier() {
        let calls_left = |calls, last_line| {
            let asks: String = (0..20).map(|it| format!("v{it}: u32 = lane_id\n")).collect();
            let calls = "call.function0\n".repeat(calls);
            let mut program = parse(&format!(
                "function0() {{\nblock0:\n{asks}{last_line}\n}}\nkernel \"k\" {{\nblock0:\n{calls}}}"
            ));
            into_kernels(&mut program, &mut Budget::new(0)).unwrap();
            program.entries[0].body.callees().count()
        };
        assert_eq!(calls_left(10, ""), 0);
        assert_eq!(calls_left(1000, ""), 1000);
        assert_eq!(calls_left(1000, "barrier.work_group"), 0);
    }
}
