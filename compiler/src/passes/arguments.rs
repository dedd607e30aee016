//! Reads struct arguments from the parameter block, instead of from each work-item's own copy.

use crate::ir::{Entry, Object, Op, Value};

pub(super) fn read_in_place(entry: &mut Entry) {
    let Entry { body, arguments, .. } = entry;
    // The ways in which each variable is used, other than being read.
    let mut other_uses = vec![0; body.variables.len()];
    let mut count = |value: &Value| {
        if let Value::Address(Object::Private(variable), _) = *value {
            other_uses[variable] += 1;
        }
    };
    for block in &body.blocks {
        for instruction in &block.instructions {
            match instruction.op {
                Op::Load(_) => {}
                Op::CopyMemory => count(&instruction.operands[0]),
                _ => instruction.operands.iter().for_each(&mut count),
            }
        }
    }

    // The copy comes before the reads in block order, so one sweep also follows copies of copies.
    let mut originals: Vec<Option<(usize, u64)>> = vec![None; body.variables.len()];
    for block in &mut body.blocks {
        block.instructions.retain_mut(|instruction| {
            for value in &mut instruction.operands {
                if let Value::Address(Object::Private(variable), offset) = *value
                    && let Some((argument, start)) = originals[variable]
                {
                    *value = Value::Address(Object::Argument(argument), start.wrapping_add(offset));
                }
            }
            if instruction.op == Op::CopyMemory
                && let Value::Address(Object::Private(variable), 0) = instruction.operands[0]
                && let Value::Address(Object::Argument(argument), start) = instruction.operands[1]
                && let copy = body.variables[variable]
                && other_uses[variable] == 1
                && instruction.operands[2].constant() == Some(copy.size)
                && copy.align <= arguments[argument].layout.align
                && start.is_multiple_of(copy.align)
            {
                originals[variable] = Some((argument, start));
                return false;
            }
            true
        });
    }
}
