//! Joins straight runs of blocks, drops those that nothing reaches, and orders the rest.

use std::mem;

use crate::ir::graph::post_order;
use crate::ir::{Block, BlockId, Blocks, Exit, Function, IndexVec, index_vec};

/// Leaves the blocks in reverse post-order: each comes after the blocks that dominate it.
pub(super) fn simplify(function: &mut Function) {
    let blocks = &mut function.blocks;
    for exit in blocks.iter_mut().map(|block| &mut block.exit).filter(|it| !it.cases.is_empty()) {
        if let Some(known) = exit.value.and_then(|value| value.constant()) {
            *exit = Exit { default: exit.taken(known), ..Exit::default() };
        }
    }
    rearrange(blocks, &reached(blocks));
    let edges_in = edges_in(blocks);
    for first in blocks.indices() {
        while let Some(next) = blocks[first].exit.only_successor()
            && edges_in[next] == 1
        {
            let Block { instructions, exit } = mem::take(&mut blocks[next]);
            blocks[first].instructions.extend(instructions);
            blocks[first].exit = exit;
        }
    }
    rearrange(blocks, &reached(blocks));
}

/// How many edges lead to each block.
pub(super) fn edges_in(blocks: &Blocks) -> IndexVec<BlockId, usize> {
    let mut counts = index_vec![0; blocks.len()];
    blocks.iter().flat_map(|block| block.exit.successors()).for_each(|next| counts[next] += 1);
    counts
}

/// The blocks that the entry reaches, in reverse post-order.
pub(super) fn reached(blocks: &Blocks) -> Vec<BlockId> {
    // Taking the first case last puts it right after its branch.
    let edges = |block: BlockId| blocks[block].exit.successors().rev();
    post_order(blocks.len(), [BlockId::ENTRY], edges).into_iter().rev().collect()
}

/// Keeps just the blocks of `order`, in that order.
pub(super) fn rearrange(blocks: &mut Blocks, order: &[BlockId]) {
    let mut places: IndexVec<BlockId, _> = index_vec![BlockId::ENTRY; blocks.len()];
    order.iter().enumerate().for_each(|(place, &block)| places[block] = place.into());
    *blocks = order.iter().map(|&block| mem::take(&mut blocks[block])).collect();
    let edges = blocks.iter_mut().flat_map(|block| block.exit.successors_mut());
    edges.for_each(|next| *next = places[*next]);
}

#[test]
fn known_branches_are_taken_and_straight_runs_joined() {
    super::assert_turns(
        simplify,
        "function0(v0: flag) {
         block0:
           switch 7:u32, 7 block3, else block1
         block1:
           halt
         block2:
           return
         block3:
           v1: flag = invert v0
           switch v1, 1 block4, else block2
         block4:
           goto block2
         }",
        "function0(v0: flag) {
         block0:
           v1: flag = invert v0
           switch v1, 1 block1, else block2
         block1:
           goto block2
         block2:
           return
         }",
    );
}
