//! Removes the sub-group barriers that order nothing. SYCL puts two around each group load and
//! store, and on the host every one ends a loop.

use std::mem;

use crate::ir::{Effect, Function, Instruction, Op, Scope};

/// The most that some instructions do to memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Touch {
    Nothing,
    Reads,
    Writes,
}

fn is_barrier(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Barrier(_))
}

fn touch(instruction: &Instruction) -> Touch {
    match instruction.op.effect() {
        Effect::Reads if instruction.op.is_removable() => Touch::Reads,
        Effect::Reads | Effect::Writes => Touch::Writes,
        _ => Touch::Nothing,
    }
}

pub(super) fn remove_idle(function: &mut Function) {
    for block in &mut function.blocks {
        let stretches = block.instructions.split(is_barrier);
        let most =
            |stretch: &[Instruction]| stretch.iter().map(touch).fold(Touch::Nothing, Ord::max);
        // What follows each barrier up to the next. Other blocks may do anything.
        let mut after = Vec::from_iter(stretches.skip(1).map(most));
        after.pop();
        let (mut after, mut before) = (after.into_iter(), Touch::Writes);
        block.instructions.retain(|instruction| {
            if !is_barrier(instruction) {
                return true;
            }
            let next = after.next().unwrap_or(Touch::Writes);
            let earlier = mem::replace(&mut before, next);
            let conflicts =
                earlier.min(next) > Touch::Nothing && earlier.max(next) == Touch::Writes;
            let is_kept = conflicts
                || instruction.op.members().is_some_and(|it| it.scope == Scope::WorkGroup);
            if !is_kept {
                before = earlier.max(next);
            }
            is_kept
        });
    }
}

#[test]
fn a_barrier_between_reads_goes_and_one_before_a_write_stays() {
    let text = "
        function0(v0: ptr) {
        block0:
          barrier.sub_group
          v1: u32 = load.global.4 v0
          barrier.present
          v2: u32 = load.global.4 v0
          barrier.sub_group
          store.global.4 v0, v1
          return
        }";
    crate::passes::assert_turns(remove_idle, text, &text.replace("barrier.present\n", ""));
}
