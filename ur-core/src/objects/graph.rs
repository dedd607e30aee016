//! Graph capture: queues record their commands into a graph, which then runs as a command buffer.
//!
//! The core does the recording, so whatever a queue can be given can be captured on any adapter.

use std::fmt::Write;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use ur_sys::*;

use super::event::State;
use super::handle::object;
use super::kept_memory::KeptMemory;
use super::{Command, CommandBuffer, Context, ContextDevice, Event, Handle, Order, Queue, Shared};
use crate::runtime::sync::{Mutex, rank};
use crate::{Error, Result, UrAdapter, require};

const INVALID: ur_result_t = UR_RESULT_ERROR_INVALID_ARGUMENT;
const UNSUPPORTED: ur_result_t = UR_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED;

/// How many queues are capturing. While none is, a command need look no further.
static CAPTURING: AtomicUsize = AtomicUsize::new(0);

#[inline(always)]
pub(super) fn any_queue_captures() -> bool {
    CAPTURING.load(Relaxed) > 0
}

pub struct Graph<A: UrAdapter> {
    recording: Mutex<Recording<A>, { rank::OBJECT }>,
    pub id: u64,
    farewells: Arc<Farewells>,
    context: Shared<Context<A>>,
}
object!(Graph, ur_exp_graph_handle_t_, "graph", UR_RESULT_ERROR_INVALID_GRAPH, b"GRPH");

struct Recording<A: UrAdapter> {
    nodes: Vec<Node<A>>,
    /// The queue that began the capture, and those that have joined it. Empty once it has ended.
    members: Vec<Member<A>>,
    /// The position of its device in the context.
    index: usize,
    /// The events from outside the capture that its commands wait for. Each run waits for them.
    outside: Vec<Shared<Event<A>>>,
    memory: Vec<Arc<KeptMemory<A>>>,
}

struct Node<A: UrAdapter> {
    kind: ur_command_t,
    command: Arc<Command<'static, A>>,
    after: Vec<u32>,
}

struct Member<A: UrAdapter> {
    queue: Weak<Handle<Queue<A>>>,
    /// The node that all of its later ones come after, and its nodes since then.
    barrier: Option<u32>,
    since: Vec<u32>,
}

/// A queue's part in a capture.
pub(super) struct Capture<A: UrAdapter>(Shared<Graph<A>>);

impl<A: UrAdapter> Drop for Capture<A> {
    fn drop(&mut self) {
        CAPTURING.fetch_sub(1, Relaxed);
    }
}

/// What the event of a captured command stands for.
pub(super) struct CapturedNode<A: UrAdapter> {
    graph: Weak<Handle<Graph<A>>>,
    position: u32,
}

/// The user's callbacks, for when a graph and all its executable graphs have gone.
#[derive(Default)]
struct Farewells(Mutex<Vec<Box<dyn FnOnce() + Send>>>);

impl Drop for Farewells {
    fn drop(&mut self) {
        let callbacks = std::mem::take(&mut *self.0.lock());
        callbacks.into_iter().for_each(|callback| callback());
    }
}

impl<A: UrAdapter> Graph<A> {
    pub fn create(context: &Handle<Context<A>>) -> Shared<Self> {
        static IDS: AtomicU64 = AtomicU64::new(1);
        let (nodes, members, index, outside, memory) = Default::default();
        Handle::new(Self {
            recording: Mutex::new(Recording { nodes, members, index, outside, memory }),
            id: IDS.fetch_add(1, Relaxed),
            farewells: Arc::default(),
            context: context.share(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.recording.lock().nodes.is_empty()
    }

    pub fn on_destruction(&self, callback: impl FnOnce() + Send + 'static) {
        self.farewells.0.lock().push(Box::new(callback));
    }

    fn was_begun_on(&self, queue: &Handle<Queue<A>>) -> bool {
        let recording = self.recording.lock();
        recording.members.first().is_some_and(|it| std::ptr::eq(it.queue.as_ptr(), queue))
    }

    /// Ends its capture, if it has one. Says whether all work on other queues has led back to the first.
    pub fn end_capture(&self) -> bool {
        let mut recording = self.recording.lock();
        let members = std::mem::take(&mut recording.members);
        let mut is_awaited = vec![false; recording.nodes.len()];
        members.iter().take(1).flat_map(Member::ends).for_each(|it| is_awaited[it as usize] = true);
        for (position, node) in recording.nodes.iter().enumerate().rev() {
            if is_awaited[position] {
                node.after.iter().for_each(|&it| is_awaited[it as usize] = true);
            }
        }
        drop(recording);
        for queue in members.iter().filter_map(|member| member.queue.upgrade()) {
            let _ended = queue.capture.lock().take();
        }
        !is_awaited.contains(&false)
    }

    pub fn instantiate(&self) -> Result<ExecutableGraph<A>> {
        let recording = self.recording.lock();
        require!(!recording.nodes.is_empty(), INVALID, "the graph is empty");
        require!(recording.members.is_empty(), INVALID, "the graph's capture has not ended");
        let nodes =
            Vec::from_iter(recording.nodes.iter().map(|it| (it.command.clone(), it.after.clone())));
        let (index, outside) = (recording.index, recording.outside.clone());
        let _memory = recording.memory.clone();
        drop(recording);
        let commands = CommandBuffer::of(ContextDevice::at(&self.context, index), nodes)?;
        Ok(ExecutableGraph { commands, outside, _memory, _farewells: self.farewells.clone() })
    }

    /// The graph in Graphviz's language.
    pub fn to_dot(&self) -> String {
        let mut text = format!("digraph graph{} {{\n", self.id);
        for (position, node) in self.recording.lock().nodes.iter().enumerate() {
            let kernel = node.command.function().map(|it| urus_compiler::Readable(&it.name));
            let label = kernel.map_or_else(|| format!("{:?}", node.kind), |it| it.to_string());
            let label = label.replace('\\', "\\\\").replace('"', "\\\"");
            _ = writeln!(text, "  {position} [label=\"{label}\"];");
            node.after.iter().for_each(|earlier| _ = writeln!(text, "  {earlier} -> {position};"));
        }
        text + "}\n"
    }
}

impl<A: UrAdapter> Member<A> {
    fn ends(&self) -> impl Iterator<Item = u32> {
        self.barrier.into_iter().chain(self.since.iter().copied())
    }
}

impl<A: UrAdapter> Handle<Graph<A>> {
    /// The position among the members of a queue, which joins them if it is new.
    fn admit(&self, recording: &mut Recording<A>, queue: &Handle<Queue<A>>) -> Result<usize> {
        let is_it = |member: &Member<A>| std::ptr::eq(member.queue.as_ptr(), queue);
        if let Some(position) = recording.members.iter().position(is_it) {
            return Ok(position);
        }
        queue.device.require_context(&self.context, "graph")?;
        let is_at_home = recording.members.is_empty() || recording.index == queue.device.index;
        require!(is_at_home, UNSUPPORTED, "a graph's queues must all be on one device");
        let mut capture = queue.capture.lock();
        require!(capture.is_none(), INVALID, "the queue is capturing already");
        CAPTURING.fetch_add(1, Relaxed);
        *capture = Some(Capture(self.share()));
        recording.index = queue.device.index;
        recording.members.push(Member {
            queue: queue.downgrade(),
            barrier: None,
            since: Vec::new(),
        });
        Ok(recording.members.len() - 1)
    }

    /// Records a command in place of submitting it.
    pub(super) fn record(
        &self,
        queue: &Handle<Queue<A>>,
        kind: ur_command_t,
        command: Command<'_, A>,
        order: &Order<'_, A>,
    ) -> Result<Option<Event<A>>> {
        let must_end = order.blocking && !queue.blocks_on_launch;
        require!(!must_end, UNSUPPORTED, "a blocking command cannot be recorded into a graph");
        require!(
            !ACT_AT_ONCE.contains(&kind),
            UNSUPPORTED,
            "{kind:?} cannot be recorded into a graph"
        );
        let (mut after, mut outside) = (Vec::new(), Vec::new());
        for event in order.events {
            match &event.state {
                State::Captured(node) if std::ptr::eq(node.graph.as_ptr(), self) => {
                    after.push(node.position);
                }
                State::Captured(_) => {
                    let result = UR_RESULT_ERROR_GRAPH_CAPTURE_MERGE_ATTEMPT;
                    return Err(Error::new(result, "an event is of another graph's capture"));
                }
                _ => outside.push(event.share()),
            }
        }
        let command = Arc::new(command.into_owned());
        let mut memory = self.context.keep_memory_of(&command);
        let recording = &mut *self.recording.lock();
        if recording.members.is_empty() {
            let result = UR_RESULT_ERROR_GRAPH_INTERNAL_EVENT;
            return Err(Error::new(result, "an event is of a capture that has ended"));
        }
        let member = self.admit(recording, queue)?;
        let (member, position) = (&mut recording.members[member], recording.nodes.len() as u32);
        let is_barrier = queue.is_in_order() || kind == UR_COMMAND_EVENTS_WAIT_WITH_BARRIER;
        let waits_for_all =
            order.events.is_empty() && (is_barrier || kind == UR_COMMAND_EVENTS_WAIT);
        after.extend(member.barrier);
        if waits_for_all {
            after.append(&mut member.since);
        }
        match is_barrier {
            true => member.barrier = Some(position),
            false => member.since.push(position),
        }
        after.sort_unstable();
        after.dedup();
        recording.nodes.push(Node { kind, command, after });
        recording.outside.append(&mut outside);
        recording.memory.append(&mut memory);
        let state =
            || State::Captured(Box::new(CapturedNode { graph: self.downgrade(), position }));
        Ok(order.wants_event.then(|| Event::on_queue(queue.share(), kind, state())))
    }
}

/// Commands that give their caller something, or take it away, when they are submitted.
const ACT_AT_ONCE: [ur_command_t; 7] = [
    UR_COMMAND_MEM_BUFFER_MAP,
    UR_COMMAND_MEM_UNMAP,
    UR_COMMAND_ENQUEUE_USM_DEVICE_ALLOC_EXP,
    UR_COMMAND_ENQUEUE_USM_SHARED_ALLOC_EXP,
    UR_COMMAND_ENQUEUE_USM_HOST_ALLOC_EXP,
    UR_COMMAND_ENQUEUE_USM_FREE_EXP,
    UR_COMMAND_TIMESTAMP_RECORDING_EXP,
];

impl<A: UrAdapter> Handle<Queue<A>> {
    pub fn begin_capture(&self, graph: &Handle<Graph<A>>) -> Result {
        let mut recording = graph.recording.lock();
        let is_unused = recording.nodes.is_empty() && recording.members.is_empty();
        require!(is_unused, INVALID, "the graph has commands, or is being captured into");
        graph.admit(&mut recording, self).map(drop)
    }

    pub fn end_capture(&self) -> Result<Shared<Graph<A>>> {
        let graph = self.captured_graph().ok_or_else(|| {
            Error::new(UR_RESULT_ERROR_COMMAND_LIST_NOT_CAPTURING, "the queue is not capturing")
        })?;
        require!(
            graph.was_begun_on(self),
            UR_RESULT_ERROR_INVALID_OPERATION,
            "a capture is ended on the queue that began it"
        );
        require!(
            graph.end_capture(),
            UR_RESULT_ERROR_GRAPH_UNJOINED_FORKS,
            "another queue has joined the capture, and this one has not waited for all its commands"
        );
        Ok(graph)
    }

    /// For the queue's last release. The graph may hold events that hold the queue, so a capture
    /// that was never ended would keep all three for good.
    pub fn abandon_capture(&self) {
        let capture = self.capture.lock().take();
        let Some(Capture(graph)) = &capture else { return };
        if graph.was_begun_on(self) {
            graph.end_capture();
        }
    }

    pub fn captured_graph(&self) -> Option<Shared<Graph<A>>> {
        self.capture.lock().as_ref().map(|capture| capture.0.clone())
    }

    /// The graph that a command goes into: the queue's, or that of an event which it waits for.
    #[inline(always)]
    pub(super) fn graph_for(&self, order: &Order<'_, A>) -> Option<Shared<Graph<A>>> {
        let of_event = |event: &&Handle<Event<A>>| match &event.state {
            State::Captured(node) => node.graph.upgrade(),
            _ => None,
        };
        let find = || self.captured_graph().or_else(|| order.events.iter().find_map(of_event));
        any_queue_captures().then(find).flatten()
    }

    /// Fails if `what` would have to be recorded into a graph.
    #[track_caller]
    pub fn refuse_in_capture(&self, order: &Order<'_, A>, what: &str) -> Result {
        let is_live = self.graph_for(order).is_none();
        require!(is_live, UNSUPPORTED, "{what} cannot be recorded into a graph");
        Ok(())
    }
}

/// A graph that is ready to run.
pub struct ExecutableGraph<A: UrAdapter> {
    commands: Shared<CommandBuffer<A>>,
    outside: Vec<Shared<Event<A>>>,
    _memory: Vec<Arc<KeptMemory<A>>>,
    _farewells: Arc<Farewells>,
}
object!(
    ExecutableGraph,
    ur_exp_executable_graph_handle_t_,
    "executable graph",
    UR_RESULT_ERROR_INVALID_GRAPH,
    b"XGRF"
);

impl<A: UrAdapter> ExecutableGraph<A> {
    pub fn submit(
        &self,
        queue: &Handle<Queue<A>>,
        order: Order<'_, A>,
    ) -> Result<Option<Event<A>>> {
        let outside = self.outside.iter().map(|event| &**event);
        let events = &Vec::from_iter(order.events.iter().copied().chain(outside));
        self.commands.submit(queue, UR_COMMAND_ENQUEUE_GRAPH_EXP, Order { events, ..order })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::objects::testing::context;

    #[test]
    fn a_capture_is_abandoned_with_the_queue_that_began_it_and_no_other() {
        let context = context();
        let graph = Graph::create(&context);
        let queues =
            [0; 3].map(|flags| Queue::create(ContextDevice::at(&context, 0), flags).unwrap());
        for queue in &queues {
            graph.admit(&mut graph.recording.lock(), queue).unwrap();
        }
        let capturing = || queues.each_ref().map(|queue| queue.captured_graph().is_some());
        queues[1].abandon_capture();
        assert_eq!(capturing(), [true, false, true]);
        queues[0].abandon_capture();
        assert_eq!(capturing(), [false; 3]);
    }
}
