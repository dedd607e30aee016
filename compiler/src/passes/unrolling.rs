//! Hands a module's wishes to unroll its loops on to a GPU's compiler.
//!
//! Those take such a wish only for a `for` statement. So the loop's blocks are put together, between
//! an `Unroll` that opens one and an `EndUnrolled` that closes it.

use super::loops::Loops;
use crate::ir::{Block, Exit, Function, IndexVec, Instruction, Op, index_vec};

pub(super) fn drop_wishes(function: &mut Function) {
    for block in &mut function.blocks {
        block.instructions.retain(|it| it.op != Op::Unroll);
    }
}

pub(super) fn enclose_loops(function: &mut Function) {
    if !function.ops().any(|op| op == Op::Unroll) {
        return;
    }
    let blocks = &mut function.blocks;
    let mut loops = Loops::find(blocks);
    let mut wishes: IndexVec<_, _> = index_vec![None; blocks.len()];
    for (id, block) in blocks.iter_mut_enumerated() {
        let header = if loops.latches[id].is_empty() { loops.outer[id] } else { Some(id) };
        let wish = block.instructions.extract_if(.., |it| it.op == Op::Unroll).last();
        if let Some((header, wish)) = header.zip(wish) {
            wishes[header] = Some(wish);
        }
    }
    for (header, wish) in wishes.into_iter_enumerated() {
        let Some(wish) = wish else { continue };
        blocks[header].instructions.insert(0, wish);
        let instructions = vec![Instruction::new(None, Op::EndUnrolled, &[])];
        loops.end_trips_at(header, Block { instructions, exit: Exit::jump(header) }, blocks);
    }
    loops.nest(blocks);
}

#[test]
fn loops_are_enclosed_one_within_the_other_and_a_stray_wish_goes() {
    super::assert_turns(
        enclose_loops,
        "function0(v0: flag) {
         block0:
           unroll 2:u32
           goto block1
         block1:
           unroll 1:u32
           switch v0, 1 block2, else block3
         block2:
           return
         block3:
           switch v0, 1 block1, else block4
         block4:
           unroll 0:u32
           goto block3
         }",
        "function0(v0: flag) {
         block0:
           goto block1
         block1:
           unroll 1:u32
           switch v0, 1 block6, else block2
         block2:
           unroll 0:u32
           switch v0, 1 block5, else block3
         block3:
           goto block4
         block4:
           end_unrolled
           goto block2
         block5:
           end_unrolled
           goto block1
         block6:
           return
         }",
    );
}
