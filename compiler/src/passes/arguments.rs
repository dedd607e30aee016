//! Reads arguments in the way that tells a compiler most about them.

use std::collections::HashMap;
use std::mem;

use crate::ir::{
    Entry, Function, IndexVec, Instruction, Object, Op, Register, Scalar, Space, Transfer, Value,
    VariableId, index_vec,
};

/// LLVM loads the pointers of a lambda's captures as integers. They come from the host, so they
/// point to global memory.
pub(super) fn read_pointers_as_such(kernel: &mut Function) {
    let Function { blocks, registers, .. } = kernel;
    let mut words = HashMap::new();
    for block in blocks {
        for mut instruction in mem::take(&mut block.instructions) {
            match (instruction.op, instruction.result, &instruction.operands[..]) {
                (Op::Load(_), Some(word), [Value::Address(Object::Argument(_), _)]) => {
                    words.insert(Value::from(word), instruction.clone());
                }
                (Op::Copy, Some(Register { scalar: Scalar::Pointer, .. }), [word])
                    if word.scalar() == Scalar::U64 =>
                {
                    if let Some(load) = words.get(word) {
                        let scalar = Scalar::Pointer;
                        let pointer = Register { id: registers.push(scalar), scalar };
                        block
                            .instructions
                            .push(Instruction { result: Some(pointer), ..load.clone() });
                        (instruction.op, instruction.operands) =
                            (Op::AssumeGlobal, vec![pointer.into()]);
                    }
                }
                _ => {}
            }
            block.instructions.push(instruction);
        }
    }
}

/// Reads a struct from the parameter block, instead of from each work-item's own copy.
pub(super) fn read_in_place(entry: &mut Entry) {
    let Entry { body, arguments, .. } = entry;
    // The ways in which each variable is used, other than being read.
    let mut other_uses: IndexVec<VariableId, _> = index_vec![0; body.variables.len()];
    let mut count = |value: &Value| {
        if let Value::Address(Object::Private(variable), _) = *value {
            other_uses[variable] += 1;
        }
    };
    for block in &body.blocks {
        for instruction in &block.instructions {
            match instruction.op {
                Op::Load(_) => {}
                Op::CopyMemory(_) => count(&instruction.operands[0]),
                _ => instruction.operands.iter().for_each(&mut count),
            }
        }
    }

    // The copy comes before the reads in block order, so one sweep also follows copies of copies.
    let mut originals: IndexVec<VariableId, Option<(_, u64)>> =
        index_vec![None; body.variables.len()];
    for block in &mut body.blocks {
        block.instructions.retain_mut(|instruction| {
            for value in &mut instruction.operands {
                if let Value::Address(Object::Private(variable), offset) = *value
                    && let Some((argument, start)) = originals[variable]
                {
                    *value = Value::Address(Object::Argument(argument), start.wrapping_add(offset));
                    if let Op::Load(from) | Op::CopyMemory(Transfer { from, .. }) =
                        &mut instruction.op
                    {
                        from.space = Space::Constant;
                    }
                }
            }
            if let Op::CopyMemory(_) = instruction.op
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

#[test]
fn a_copy_that_is_written_again_stays() {
    let kernel = |lines| {
        let head = "argument0: 16 align 8\nprivate0: 8 align 4\nprivate1: 8 align 4\nblock0:";
        format!("kernel \"k\" {{\n{head}\n{lines}\nreturn\n}}")
    };
    let mut program = crate::ir::parse(&kernel(
        "copy_memory.private.4.generic.4 private0, argument0+8, 8:u64
         copy_memory.private.4.generic.4 private1, private0, 8:u64
         v0: u32 = load.private.4 private0+4
         store.private.4 private1, v0",
    ));
    read_in_place(&mut program.entries[0]);
    let expected = kernel(
        "copy_memory.private.4.constant.4 private1, argument0+8, 8:u64
         v0: u32 = load.constant.4 argument0+12
         store.private.4 private1, v0",
    );
    crate::ir::assert_prints(&program, &expected);
}

#[test]
fn only_an_arguments_word_becomes_a_global_pointer() {
    let kernel = |third| {
        format!(
            "kernel \"k\" {{
             argument0: 16 align 8
             block0:
               v0: u64 = load.constant.8 argument0+8
               {third}
               v2: u64 = load.generic.8 v1
               v3: ptr = copy v2
               return
             }}"
        )
    };
    let after = "v4: ptr = load.constant.8 argument0+8\nv1: ptr = assume_global v4";
    super::assert_turns(read_pointers_as_such, &kernel("v1: ptr = copy v0"), &kernel(after));
}
