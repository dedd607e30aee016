//! Removes results that nothing needs, so that later passes see what a kernel really asks for.

use std::mem;

use crate::ir::{Function, IndexVec, Instruction, RegisterId, index_vec};

pub(super) fn remove(function: &mut Function) {
    let mut assignments: IndexVec<RegisterId, Vec<&Instruction>> =
        index_vec![Vec::new(); function.registers.len()];
    let exits = function.blocks.iter().filter_map(|it| it.exit.value?.register());
    let mut pending = Vec::from_iter(exits.map(|register| register.id));
    for instruction in function.instructions() {
        match instruction.result {
            Some(result) if instruction.op.is_removable() => {
                assignments[result.id].push(instruction)
            }
            _ => pending.extend(instruction.reads()),
        }
    }
    let mut needed: IndexVec<RegisterId, _> = index_vec![false; function.registers.len()];
    while let Some(register) = pending.pop() {
        if !mem::replace(&mut needed[register], true) {
            pending.extend(assignments[register].iter().flat_map(|it| it.reads()));
        }
    }
    for block in &mut function.blocks {
        block.instructions.retain(|it| {
            !it.op.is_removable() || it.result.is_some_and(|result| needed[result.id])
        });
    }
}

#[test]
fn a_cycle_of_unused_values_goes_and_a_volatile_load_stays() {
    super::assert_turns(
        remove,
        "function0(v0: ptr) {
         block0:
           v1: u32 = load.global.4 v0
           v2: u32 = copy v1
           goto block1
         block1:
           v3: u32 = phi v2
           v4: u32 = load.volatile_global.4 v0
           v2: u32 = copy v3
           goto block1
         }",
        "function0(v0: ptr) {
         block0:
           goto block1
         block1:
           v4: u32 = load.volatile_global.4 v0
           goto block1
         }",
    );
}
