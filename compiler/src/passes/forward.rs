//! Hands what a block stores in a private variable straight to the loads after it, and drops
//! the variables that are then never read.
//!
//! A C compiler does the same, but cannot once a barrier has put the two into different loops.

use std::collections::BTreeMap;

use crate::ir::{Function, Instruction, Object, Op, Value};

/// The variable and offset that an operand points at.
fn place(operand: Value) -> Option<(usize, u64)> {
    if let Value::Address(Object::Private(variable), at) = operand {
        Some((variable, at))
    } else {
        None
    }
}

pub(super) fn private_stores(function: &mut Function) {
    let mut escapes = vec![false; function.variables.len()];
    for instruction in function.instructions() {
        let is_access = matches!(instruction.op, Op::Load(_) | Op::Store(_));
        let others = instruction.operands.iter().skip(is_access.into());
        others.filter_map(|&it| place(it)).for_each(|(variable, _)| escapes[variable] = true);
    }

    let mut is_read = escapes.clone();
    for block in &mut function.blocks {
        let mut stored: BTreeMap<(usize, u64), Value> = BTreeMap::new();
        for instruction in &mut block.instructions {
            let Some(key @ (variable, at)) = instruction.operands.first().and_then(|&it| place(it))
            else {
                continue;
            };
            match (instruction.op, instruction.result) {
                _ if escapes[variable] => {}
                (_, Some(result)) => {
                    match stored.get(&key).filter(|it| it.scalar() == result.scalar) {
                        Some(&value) => *instruction = Instruction::copy(result, value),
                        None => is_read[variable] = true,
                    }
                }
                (_, None) => {
                    let value = instruction.operands[1];
                    let near = (variable, at.saturating_sub(7))
                        ..(variable, at.saturating_add(value.scalar().bytes()));
                    let overlaps = |&(_, start): &_, old: &mut Value| {
                        old.scalar().bytes() > at.saturating_sub(start)
                    };
                    stored.extract_if(near, overlaps).for_each(drop);
                    stored.insert(key, value);
                }
            }
        }
    }
    let is_wasted = |it: &Instruction| {
        matches!(it.op, Op::Store(_))
            && place(it.operands[0]).is_some_and(|(variable, _)| !is_read[variable])
    };
    function.blocks.iter_mut().for_each(|block| block.instructions.retain(|it| !is_wasted(it)));
}
