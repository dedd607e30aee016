//! Finds the loops of a function whose blocks each come after those that dominate them.

use super::blocks::rearrange;
use crate::ir::graph::predecessors;
use crate::ir::{Block, BlockId, Blocks, IndexVec, index_vec};

/// A loop is named by its header, which is its first block.
pub(super) struct Loops {
    /// For each block, the innermost loop around it. For a header, that is not its own.
    pub outer: IndexVec<BlockId, Option<BlockId>>,
    /// For each block, those that jump back to it.
    pub latches: IndexVec<BlockId, Vec<BlockId>>,
}

impl Loops {
    pub fn find(blocks: &Blocks) -> Self {
        let predecessors = predecessors(blocks);
        let mut loops =
            Self { outer: index_vec![None; blocks.len()], latches: predecessors.clone() };
        // For each block, a way towards the outermost loop found around it so far.
        let mut shortcuts: IndexVec<BlockId, _> = blocks.indices().collect();
        for header in blocks.indices().rev() {
            loops.latches[header].retain(|&latch| latch >= header);
            let mut pending = loops.latches[header].clone();
            while let Some(mut block) = pending.pop() {
                while shortcuts[block] != block {
                    shortcuts[block] = shortcuts[shortcuts[block]];
                    block = shortcuts[block];
                }
                if block > header {
                    (loops.outer[block], shortcuts[block]) = (Some(header), header);
                    pending.extend(&predecessors[block]);
                }
            }
        }
        loops
    }

    /// Whether `block` may run more than once.
    pub fn repeats(&self, block: BlockId) -> bool {
        self.outer[block].is_some() || !self.latches[block].is_empty()
    }

    /// Sends all that jumps back to `header` through `end`, which becomes the loop's last block.
    pub fn end_trips_at(&mut self, header: BlockId, end: Block, blocks: &mut Blocks) {
        let end = blocks.push(end);
        self.outer.push(Some(header));
        for &latch in &self.latches[header] {
            let edges = blocks[latch].exit.successors_mut();
            edges.filter(|next| **next == header).for_each(|next| *next = end);
        }
    }

    /// Puts the blocks of each loop together, before whatever follows the loop.
    pub fn nest(self, blocks: &mut Blocks) {
        let mut members: IndexVec<BlockId, _> = index_vec![Vec::new(); blocks.len()];
        let (mut pending, mut order) = (Vec::new(), Vec::new());
        for (block, &outer) in self.outer.iter_enumerated().rev() {
            outer.map_or(&mut pending, |header| &mut members[header]).push(block);
        }
        while let Some(block) = pending.pop() {
            order.push(block);
            pending.append(&mut members[block]);
        }
        rearrange(blocks, &order);
    }
}

#[test]
fn what_follows_a_loop_comes_after_all_of_it() {
    super::assert_turns(
        |it| Loops::find(&it.blocks).nest(&mut it.blocks),
        "function0(v0: flag) {
         block0:
           goto block1
         block1:
           switch v0, 1 block2, else block3
         block2:
           halt
         block3:
           switch v0, 1 block3, else block1
         }",
        "function0(v0: flag) {
         block0:
           goto block1
         block1:
           switch v0, 1 block3, else block2
         block2:
           switch v0, 1 block2, else block1
         block3:
           halt
         }",
    );
}
