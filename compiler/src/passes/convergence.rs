//! Says which lanes do a "non-uniform" collective together.
//!
//! They are those that have come the same way. Lanes that part meet again at the first block that
//! both can reach, and at the end of each trip round a loop.

use super::loops::Loops;
use super::uniformity::Uniformity;
use crate::ir::{Block, BlockId, Exit, Function, IndexVec, Instruction, Members, Op, Scope};

/// Marks the collectives that the whole sub-group is certain to reach together. A GPU then names
/// the lanes that take part, rather than asking which ones have arrived.
pub(super) fn prove(kernel: &mut Function) {
    if kernel.collectives().all(|members| members.converged) {
        return;
    }
    let uniformity = Uniformity::analyse(kernel, Scope::SubGroup);
    for (block, &divergent) in kernel.blocks.iter_mut().zip(&uniformity.divergent) {
        for instruction in block.instructions.iter_mut().filter(|_| !divergent) {
            if let Some(members) = instruction.op.members() {
                instruction.op = instruction.op.among(Members { converged: true, ..members });
            }
        }
    }
}

/// For a GPU, whose lanes meet where paths join: gives a loop with several back edges one place
/// where they do, so that no compiler takes it for two loops.
pub(super) fn join_back_edges(kernel: &mut Function) {
    end_trips_with_barriers(kernel, 2);
}

/// For the host, which always goes on with the lanes that wait at the earliest block: makes them
/// wait at the end of each trip, and orders the blocks as they are to be served.
pub(super) fn order_meetings(kernel: &mut Function) {
    end_trips_with_barriers(kernel, 1);
}

fn end_trips_with_barriers(kernel: &mut Function, fewest_back_edges: usize) {
    let is_partial = |it: &Instruction| it.op.members() == Some(Members::PRESENT);
    let blocks = &mut kernel.blocks;
    let mut holds_one: IndexVec<BlockId, _> =
        blocks.iter().map(|block| block.instructions.iter().any(is_partial)).collect();
    if !holds_one.contains(&true) {
        return;
    }
    let mut loops = Loops::find(blocks);
    for header in blocks.indices().rev() {
        if let Some(outer) = loops.outer[header] {
            holds_one[outer] |= holds_one[header];
        }
        if holds_one[header] && loops.latches[header].len() >= fewest_back_edges {
            let instructions = vec![Instruction::new(None, Op::Barrier(Members::PRESENT), &[])];
            loops.end_trips_at(header, Block { instructions, exit: Exit::jump(header) }, blocks);
        }
    }
    loops.nest(blocks);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::passes::assert_turns;

    #[test]
    fn a_collective_is_converged_again_where_the_paths_have_joined() {
        let text = r#"
            kernel "k" {
            block0:
              v0: u32 = lane_id
              switch v0, 0 block1, else block2
            block1:
              v1: u32 = shuffle.present v0, v0
              goto block2
            block2:
              v2: u32 = reduce.present.add v0, 0:u32, 0:u32
              return
            }"#;
        assert_turns(prove, text, &text.replace("reduce.present", "reduce.sub_group"));
    }

    #[test]
    fn lanes_that_continue_wait_for_the_rest_of_the_trip() {
        let before = r#"
            kernel "k" {
            block0:
              v0: u32 = lane_id
              goto block1
            block1:
              switch v0, 0 block1, 1 block2, else block3
            block2:
              return
            block3:
              v1: u64 = ballot.present 1:flag
              goto block1
            }"#;
        let after = r#"
            kernel "k" {
            block0:
              v0: u32 = lane_id
              goto block1
            block1:
              switch v0, 0 block3, 1 block4, else block2
            block2:
              v1: u64 = ballot.present 1:flag
              goto block3
            block3:
              barrier.present
              goto block1
            block4:
              return
            }"#;
        assert_turns(order_meetings, before, after);
        assert_turns(join_back_edges, before, after);
    }
}
