//! Removes results that nothing needs, so that later passes see what a kernel really asks for.

use std::mem;

use crate::ir::{Function, Instruction, Value};

pub(super) fn remove(function: &mut Function) {
    let mut assignments: Vec<Vec<&Instruction>> = vec![Vec::new(); function.registers];
    let mut pending: Vec<Value> = function.blocks.iter().filter_map(|it| it.exit.value).collect();
    for instruction in function.instructions() {
        match instruction.result {
            Some(result) if instruction.op.is_removable() => {
                assignments[result.index].push(instruction)
            }
            _ => pending.extend(&instruction.operands),
        }
    }
    let mut needed = vec![false; function.registers];
    while let Some(value) = pending.pop() {
        if let Some(register) = value.register()
            && !mem::replace(&mut needed[register.index], true)
        {
            pending.extend(assignments[register.index].iter().flat_map(|it| &it.operands));
        }
    }
    for block in &mut function.blocks {
        block.instructions.retain(|it| {
            !it.op.is_removable() || it.result.is_some_and(|result| needed[result.index])
        });
    }
}
