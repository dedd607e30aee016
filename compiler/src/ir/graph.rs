//! Orders, predecessors and dominators of the graphs that blocks and calls form.

use std::mem;

use index_vec::Idx;

use super::{BlockId, Blocks, IndexVec, index_vec};

/// The blocks that jump to each block, once for each edge.
pub(crate) fn predecessors(blocks: &Blocks) -> IndexVec<BlockId, Vec<BlockId>> {
    let mut found = index_vec![Vec::new(); blocks.len()];
    for (id, block) in blocks.iter_enumerated() {
        block.exit.successors().for_each(|next| found[next].push(id));
    }
    found
}

/// The nodes that `roots` reach, each after the nodes that were found through it.
pub(crate) fn post_order<N: Idx, Edges: Iterator<Item = N>>(
    nodes: usize,
    roots: impl IntoIterator<Item = N>,
    edges: impl Fn(N) -> Edges,
) -> Vec<N> {
    let mut order = Vec::new();
    search(nodes, roots, edges, |_, _| {}, |node| order.push(node));
    order
}

/// Goes depth first. `enter` gets each node with the one that it was found through.
fn search<N: Idx, Edges: Iterator<Item = N>>(
    nodes: usize,
    roots: impl IntoIterator<Item = N>,
    edges: impl Fn(N) -> Edges,
    mut enter: impl FnMut(N, N),
    mut leave: impl FnMut(N),
) {
    let mut seen = vec![false; nodes];
    for root in roots {
        if mem::replace(&mut seen[root.index()], true) {
            continue;
        }
        enter(root, root);
        let mut path = vec![(root, edges(root))];
        while let Some((node, rest)) = path.last_mut() {
            match rest.find(|next| !mem::replace(&mut seen[next.index()], true)) {
                Some(next) => {
                    enter(next, *node);
                    path.push((next, edges(next)));
                }
                None => {
                    leave(*node);
                    path.pop();
                }
            }
        }
    }
}

/// For each node, the last other one that every path from `root` to it passes. The root has
/// itself, and a node that it does not reach has none. This is Lengauer and Tarjan's algorithm.
pub(crate) fn dominators<N: Idx, Edges: Iterator<Item = N>>(
    nodes: usize,
    root: N,
    edges: impl Fn(N) -> Edges,
) -> IndexVec<N, Option<N>> {
    // From here on, a node is its place in the order of discovery.
    let (mut order, mut parents, mut places) = (Vec::new(), Vec::new(), vec![0; nodes]);
    let enter = |node: N, parent: N| {
        places[node.index()] = order.len();
        parents.push(places[parent.index()]);
        order.push(node);
    };
    search(nodes, [root], &edges, enter, |_| {});
    let mut sources = vec![Vec::new(); order.len()];
    for (place, &node) in order.iter().enumerate() {
        edges(node).for_each(|next| sources[places[next.index()]].push(place));
    }

    let all = || Vec::from_iter(0..order.len());
    let mut forest = Forest { semi: all(), best: all(), ancestors: all() };
    let (mut found, mut waiting) = (all(), vec![Vec::new(); order.len()]);
    for node in (1..order.len()).rev() {
        for &source in &sources[node] {
            let best = forest.best_above(source);
            forest.semi[node] = forest.semi[node].min(forest.semi[best]);
        }
        waiting[forest.semi[node]].push(node);
        forest.ancestors[node] = parents[node];
        for other in mem::take(&mut waiting[parents[node]]) {
            let best = forest.best_above(other);
            found[other] =
                if forest.semi[best] < forest.semi[other] { best } else { parents[node] };
        }
    }
    let mut dominators = index_vec![None; nodes];
    for (place, &node) in order.iter().enumerate() {
        if found[place] != forest.semi[place] {
            found[place] = found[found[place]];
        }
        dominators[node] = Some(order[found[place]]);
    }
    dominators
}

/// The nodes that have been handled. A root is its own ancestor.
struct Forest {
    semi: Vec<usize>,
    best: Vec<usize>,
    ancestors: Vec<usize>,
}

impl Forest {
    /// The node with the earliest semi-dominator between `node` and its root. It shortens the path.
    fn best_above(&mut self, node: usize) -> usize {
        let below_root = |&it: &usize| self.ancestors[self.ancestors[it]] != self.ancestors[it];
        let upward = std::iter::successors(Some(node), |&it| Some(self.ancestors[it]));
        for it in Vec::from_iter(upward.take_while(below_root)).into_iter().rev() {
            let above = self.ancestors[it];
            if self.semi[self.best[above]] < self.semi[self.best[it]] {
                self.best[it] = self.best[above];
            }
            self.ancestors[it] = self.ancestors[above];
        }
        self.best[node]
    }
}

/// Tells at once whether every path to one block passes another.
pub(crate) struct Dominance(IndexVec<BlockId, Option<(usize, usize)>>);

impl Dominance {
    pub fn new(blocks: &Blocks) -> Self {
        let parents = dominators(blocks.len(), BlockId::ENTRY, |it| blocks[it].exit.successors());
        let mut children: IndexVec<BlockId, _> = index_vec![Vec::new(); blocks.len()];
        for (block, &parent) in parents.iter_enumerated().skip(1) {
            parent.inspect(|&parent| children[parent].push(block));
        }
        // In post-order, a block ends the span of those that it dominates.
        let mut spans: IndexVec<BlockId, Option<(usize, usize)>> = index_vec![None; blocks.len()];
        let order = post_order(blocks.len(), [BlockId::ENTRY], |it| children[it].iter().copied());
        for (place, block) in order.into_iter().enumerate() {
            let start = children[block].first().and_then(|&child| spans[child]);
            spans[block] = Some((start.map_or(place, |span| span.0), place));
        }
        Self(spans)
    }

    pub fn is_reached(&self, block: BlockId) -> bool {
        self.0[block].is_some()
    }

    pub fn holds(&self, above: BlockId, below: BlockId) -> bool {
        let spans = self.0[above].zip(self.0[below]);
        spans.is_some_and(|((start, end), (_, place))| (start..=end).contains(&place))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dominator_is_a_node_that_cannot_be_gone_around() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let nodes = random.usize(1..12);
            let mut edges = |_| {
                Vec::from_iter((0..random.usize(..4)).map(|_| BlockId::new(random.usize(..nodes))))
            };
            let graph: IndexVec<BlockId, _> = (0..nodes).map(&mut edges).collect();
            let reached_without = |gone: BlockId| {
                let edges =
                    |it: BlockId| graph[it].iter().copied().filter(move |&next| next != gone);
                post_order(nodes, (gone != 0).then_some(BlockId::ENTRY), edges)
            };
            let found = dominators(nodes, BlockId::ENTRY, |it| graph[it].iter().copied());
            for node in reached_without(graph.next_idx()) {
                let upward = |&it: &BlockId| found[it].filter(|_| it != 0);
                let mut chain = Vec::from_iter(std::iter::successors(Some(node), upward));
                chain.sort();
                let needed = graph.indices().filter(|&gone| !reached_without(gone).contains(&node));
                assert_eq!(chain, Vec::from_iter(needed), "node {node} of {graph:?}");
            }
        }
    }
}
