//! Joins straight runs of blocks, drops those that nothing reaches, and orders the rest.

use std::mem;

use crate::ir::{Block, Exit, Function};

/// Leaves the blocks in reverse post-order: each comes after the blocks that dominate it.
pub(super) fn simplify(function: &mut Function) {
    let blocks = &mut function.blocks;
    for exit in blocks.iter_mut().map(|block| &mut block.exit).filter(|it| !it.cases.is_empty()) {
        if let Some(known) = exit.value.and_then(|value| value.constant()) {
            *exit = Exit { default: exit.taken(known), ..Exit::default() };
        }
    }
    order(blocks);
    let edges_in = edges_in(blocks);
    for first in 0..blocks.len() {
        while let Some(next) = blocks[first].exit.only_successor()
            && edges_in[next] == 1
        {
            let Block { instructions, exit } = mem::take(&mut blocks[next]);
            blocks[first].instructions.extend(instructions);
            blocks[first].exit = exit;
        }
    }
    order(blocks);
}

/// How many edges lead to each block.
pub(super) fn edges_in(blocks: &[Block]) -> Vec<usize> {
    let mut counts = vec![0; blocks.len()];
    blocks.iter().flat_map(|block| block.exit.successors()).for_each(|next| counts[next] += 1);
    counts
}

fn order(blocks: &mut Vec<Block>) {
    // Taking the first case last puts it right after its branch.
    let mut order = post_order(blocks.len(), 0, |block| blocks[block].exit.successors().rev());
    order.reverse();
    let mut places = vec![0; blocks.len()];
    order.iter().enumerate().for_each(|(place, &block)| places[block] = place);
    *blocks = order.iter().map(|&block| mem::take(&mut blocks[block])).collect();
    let edges = blocks.iter_mut().flat_map(|block| block.exit.successors_mut());
    edges.for_each(|next| *next = places[*next]);
}

/// The nodes that `root` reaches, each after the nodes that were found through it.
pub(super) fn post_order<Edges: Iterator<Item = usize>>(
    nodes: usize,
    root: usize,
    edges: impl Fn(usize) -> Edges,
) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::new(), vec![false; nodes]);
    let mut path = vec![(root, edges(root))];
    seen[root] = true;
    while let Some((node, rest)) = path.last_mut() {
        match rest.find(|&next| !mem::replace(&mut seen[next], true)) {
            Some(next) => path.push((next, edges(next))),
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order
}
