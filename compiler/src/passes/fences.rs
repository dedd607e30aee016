//! Keeps a fence from holding up a lane that another may be spinning for.
//!
//! Lowering puts a barrier of the present lanes after a fence, because SYCL's barrier for part of a
//! sub-group is nothing else. But the same fence may be inside a lock. The lane that holds the
//! lock would then wait for one that never stops trying to take it.

use super::loops::Loops;
use crate::ir::{Detail, Effect, Function, Instruction, Members, Op, Program, Reach, Value};

/// Removes the barriers after fences that are wider than a sub-group, if anything may spin.
pub(super) fn release_if_spinning(program: &mut Program) {
    let has = |function: &Function, test: fn(Op) -> bool| function.ops().any(test);
    if !program.bodies().any(|it| has(it, |op| op == Op::MemoryFence)) {
        return;
    }
    let calls_may_poll = program.functions.iter().any(|it| has(it, polls));
    let may_spin = |function: &Function| {
        let loops = Loops::find(&function.blocks);
        let repeated = function.blocks.iter_enumerated().filter(|it| loops.repeats(it.0));
        let mut instructions = repeated.flat_map(|it| &it.1.instructions);
        instructions.any(|it| polls(it.op) || calls_may_poll && it.callee().is_some())
    };
    if !program.bodies().any(may_spin) {
        return;
    }
    let is_wide_fence = |it: &Instruction| {
        it.op == Op::MemoryFence && it.operands[0] != Value::u32(Reach::SubGroup as u32)
    };
    for block in program.bodies_mut().flat_map(|body| &mut body.blocks) {
        block
            .instructions
            .dedup_by(|it, before| it.op == Op::Barrier(Members::PRESENT) && is_wide_fence(before));
    }
}

/// Whether `op` may read what another work-item writes meanwhile: an atomic, or a volatile load.
fn polls(op: Op) -> bool {
    let Some(Detail::Access(access)) = op.detail() else { return false };
    op.row().result.is_some() && (access.volatile || op.effect() == Effect::Writes)
}

#[test]
fn only_a_loop_that_polls_makes_a_wide_fence_let_go() {
    let text = |read| {
        format!(
            "function0(v0: ptr) {{
             block0:
               goto block1
             block1:
               v1: u32 = {read}
               switch v1, 0 block2, else block1
             block2:
               memory_fence 0:u32, 1:u32
               barrier.present
               memory_fence 2:u32, 1:u32
               barrier.present
             }}"
        )
    };
    let barriers_left = |read| {
        let mut program = crate::ir::parse(&text(read));
        release_if_spinning(&mut program);
        program.functions[0].collectives().count()
    };
    assert_eq!(barriers_left("load.global.4 v0"), 2);
    assert_eq!(barriers_left("load.volatile_global.4 v0"), 1);
    assert_eq!(barriers_left("atomic_swap.global.4 v0, 2:u32, 1:u32"), 1);
}
