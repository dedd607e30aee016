//! Native graphs, made by capturing the very calls that would submit their commands.

use std::sync::Arc;

use ur_core::{Command, Launch, Node, Result, Transfer};

use crate::context::Context;
use crate::handle::Owned;
use crate::kernel::is_plain;
use crate::stream::{Event, Stream};
use crate::{Driver, ExecutableHandle, Gpu, GraphHandle, NodeHandle, transfer};

/// The most branches of a graph that run side by side.
const MAX_BRANCHES: usize = 4;

/// Captured commands.
pub struct Graph<D: Driver> {
    /// A draft has none yet.
    executable: Option<Owned<D, ExecutableHandle>>,
    pub(crate) definition: Owned<D, GraphHandle>,
    /// For each of its commands, the node of a launch that can be updated.
    launches: Vec<Option<NodeHandle>>,
}

impl<D: Driver> Graph<D> {
    /// `None` if a command needs the CPU, or cannot be captured.
    ///
    /// # Safety
    /// See [`UrAdapter::create_graph`](ur_core::UrAdapter::create_graph).
    pub(crate) unsafe fn capture(
        context: &Arc<Context<D>>,
        nodes: &[Node<'_, Gpu<D>>],
    ) -> Result<Option<Self>> {
        if !D::HAS_NATIVE_OBJECTS {
            return Ok(None);
        }
        context.enter()?;
        for node in nodes {
            if !can_capture(&node.command)? {
                return Ok(None);
            }
        }
        // SAFETY: the caller vouches for the commands.
        let mut graph = unsafe { Self::of(context, nodes) }?;
        graph.finish(context).map(|()| Some(graph))
    }

    /// An empty graph for the user to fill.
    pub(crate) fn draft(context: &Arc<Context<D>>) -> Result<Self> {
        // SAFETY: there are no commands.
        unsafe { Self::of(context, &[]) }
    }

    pub(crate) fn finish(&mut self, context: &Context<D>) -> Result {
        self.executable =
            Some(Owned::new(context.enter()?, D::instantiate(self.definition.handle)?));
        Ok(())
    }

    /// # Safety
    /// See [`UrAdapter::update_graph`](ur_core::UrAdapter::update_graph).
    pub(crate) unsafe fn update(&self, node: usize, launch: &Launch<'_, Gpu<D>>) -> Result<bool> {
        let Some(node) = self.launches[node].filter(|_| is_plain(launch)) else { return Ok(false) };
        self.definition.enter()?;
        // SAFETY: the caller vouches for the launch.
        unsafe { launch.function.update_node(self.executable(), node, launch) }.map(|()| true)
    }

    pub(crate) fn executable(&self) -> ExecutableHandle {
        self.executable.as_ref().expect("the core finishes a draft before it runs it").handle
    }

    /// A draft of these nodes: it is captured, but not yet ready to launch.
    ///
    /// # Safety
    /// As for [`capture`](Self::capture).
    unsafe fn of(context: &Arc<Context<D>>, nodes: &[Node<'_, Gpu<D>>]) -> Result<Self> {
        let branch_of = assign_branches(nodes.iter().map(|node| &node.after[..]));
        let last_branch = branch_of.iter().copied().max().unwrap_or(0);
        let streams = (0..=last_branch).map(|_| Stream::for_capture(context));
        let streams = streams.collect::<Result<Vec<_>>>()?;

        let (origin, mut marks) = (streams[0].native.handle, Vec::new());
        D::begin_capture(origin)?;
        // SAFETY: the caller vouches for the commands.
        let recorded = unsafe { record(&streams, &branch_of, nodes, &mut marks) };
        // The capture must end after a failure too, or the streams could not be destroyed.
        let ended = D::end_capture(origin).map(|graph| Owned::new(context.handle(), graph));
        Ok(Self { executable: None, launches: recorded?, definition: ended? })
    }
}

fn can_capture<D: Driver>(command: &Command<'_, Gpu<D>>) -> Result<bool> {
    Ok(match command {
        Command::Launch(launch) => is_plain(launch),
        Command::Transfer(Transfer::Copy { to, from, .. }) => {
            transfer::is_asynchronous::<D>(*to, *from)?
        }
        Command::Transfer(Transfer::CopyBox { to, from, .. }) => {
            transfer::is_asynchronous::<D>(to.at, from.at)?
        }
        Command::Transfer(Transfer::Fill { .. }) => true,
        _ => false,
    })
}

/// Gives each node a branch: that of a node which it follows directly, or else the next in turn.
fn assign_branches<'a>(dependencies: impl Iterator<Item = &'a [usize]>) -> Vec<usize> {
    let mut tails = [None; MAX_BRANCHES];
    let mut turns = (0..MAX_BRANCHES).cycle();
    let assign = |(node, after): (usize, &[usize])| {
        let continued = tails.iter().position(|tail| tail.is_some_and(|it| after.contains(&it)));
        let branch = continued.or_else(|| turns.next()).unwrap_or_default();
        tails[branch] = Some(node);
        branch
    };
    dependencies.enumerate().map(assign).collect()
}

/// Submits the nodes to capturing streams, which fork from the first and join it again. `marks`
/// keeps the events between them, which must outlive the capture. Gives [`Graph::launches`].
///
/// # Safety
/// As for [`Graph::capture`].
unsafe fn record<D: Driver>(
    streams: &[Stream<D>],
    branch_of: &[usize],
    nodes: &[Node<'_, Gpu<D>>],
    marks: &mut Vec<Event<D>>,
) -> Result<Vec<Option<NodeHandle>>> {
    let mark = |stream: &Stream<D>, marks: &mut Vec<Event<D>>| {
        let mut event = Event::new(&stream.context, false)?;
        stream.record(&mut event)?;
        marks.push(event);
        Result::Ok(marks.len() - 1)
    };
    let crossing = |node: usize| {
        nodes[node].after.iter().filter(move |&&earlier| branch_of[earlier] != branch_of[node])
    };
    let mut is_awaited = vec![false; nodes.len()];
    (0..nodes.len()).flat_map(crossing).for_each(|&earlier| is_awaited[earlier] = true);

    let (origin, forks) = (&streams[0], &streams[1..]);
    for fork in forks {
        let start = mark(origin, marks)?;
        fork.wait(&marks[start])?;
    }
    let (mut mark_of, mut launches) = (vec![0; nodes.len()], vec![None; nodes.len()]);
    for (index, node) in nodes.iter().enumerate() {
        let stream = &streams[branch_of[index]];
        crossing(index).try_for_each(|&earlier| stream.wait(&marks[mark_of[earlier]]))?;
        // SAFETY: the caller vouches for the command.
        unsafe { stream.submit(&node.command)? };
        if let Command::Launch(_) = node.command {
            launches[index] = D::last_captured(stream.native.handle)?;
        }
        if is_awaited[index] {
            mark_of[index] = mark(stream, marks)?;
        }
    }
    for fork in forks {
        let end = mark(fork, marks)?;
        origin.wait(&marks[end])?;
    }
    Ok(launches)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn branches(nodes: &[&[usize]]) -> Vec<usize> {
        assign_branches(nodes.iter().copied())
    }

    #[test]
    fn a_chain_stays_on_one_branch_and_independent_nodes_spread() {
        assert_eq!(branches(&[&[], &[0], &[1], &[0, 2]]), [0, 0, 0, 0]);
        assert_eq!(branches(&[&[], &[0], &[0], &[1, 2]]), [0, 0, 1, 0]);
        assert_eq!(branches(&[&[], &[], &[], &[], &[], &[2]]), [0, 1, 2, 3, 0, 2]);
    }
}
