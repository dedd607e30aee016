//! A command buffer: commands that are recorded once, and run as a native graph where there is one.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use ur_sys::*;

use super::command::{NamedGraph, Work};
use super::handle::object;
use super::recorded_events::{CommandHandle, Events, INVALID_COMMAND, Placement};
use super::{
    BufferUse, Command, ContextDevice, Event, Handle, LaunchUpdate, Order, Queue, RecordedLaunch,
    Shared,
};
use crate::backend::Command as Step;
use crate::runtime::sync::{Mutex, rank};
use crate::runtime::{Disposal, Fence};
use crate::{Error, Native, Node, Result, UrAdapter, require};

const INVALID_OPERATION: ur_result_t = UR_RESULT_ERROR_INVALID_OPERATION;

pub struct CommandBuffer<A: UrAdapter> {
    recording: Mutex<Recording<A>, { rank::OBJECT }>,
    pub is_updatable: bool,
    pub is_in_order: bool,
    pub is_profiled: bool,
    pub device: ContextDevice<A>,
}
object!(
    CommandBuffer,
    ur_exp_command_buffer_handle_t_,
    "command buffer",
    UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_EXP,
    b"CBUF"
);

struct Recording<A: UrAdapter> {
    /// All commands as one, so that the cost of a run does not grow with their number. It is made
    /// when they are finalised, and again after an update that its graph cannot follow.
    /// It is dropped first, since its graph uses their kernels.
    whole: Option<Whole<A>>,
    /// A command's position is its sync point.
    commands: Vec<Recorded<A>>,
    /// The context's count of frees when the commands were last found to name no freed memory.
    checked_at: Option<u64>,
    /// The graph whose native handle the user took before it was finalised, in order to fill it.
    draft: Option<A::Graph>,
    is_finalized: bool,
    /// Whether any command has events. If so, each run submits the commands one by one.
    has_events: bool,
    /// Runs never overlap.
    last_run: Option<Arc<Fence<A>>>,
}

struct Whole<A: UrAdapter> {
    command: Command<'static, A>,
    /// For each command, its first node in the graph and the one after its last.
    nodes: Vec<Range<usize>>,
    /// Its runs have updates that the graph behind its native handle lacks.
    is_updated: bool,
}

struct Recorded<A: UrAdapter> {
    command: Arc<Command<'static, A>>,
    /// What an update starts from, if it is a launch.
    launch: Option<RecordedLaunch<A>>,
    after: Vec<usize>,
    events: Events<A>,
    handle: Option<Shared<CommandHandle<A>>>,
}

type Appended<A> = (u32, Option<Shared<Event<A>>>);

impl<A: UrAdapter> CommandBuffer<A> {
    pub fn create(
        device: ContextDevice<A>,
        description: &ur_exp_command_buffer_desc_t,
    ) -> Shared<Self> {
        Handle::new(Self {
            recording: Mutex::new(Recording {
                commands: Vec::new(),
                whole: None,
                checked_at: None,
                draft: None,
                is_finalized: false,
                has_events: false,
                last_run: None,
            }),
            is_updatable: description.isUpdatable != 0,
            is_in_order: description.isInOrder != 0,
            is_profiled: description.enableProfiling != 0,
            device,
        })
    }

    /// A finalised one, from commands with the positions of those that they come after.
    pub(super) fn of(
        device: ContextDevice<A>,
        commands: Vec<(Arc<Command<'static, A>>, Vec<u32>)>,
    ) -> Result<Shared<Self>> {
        let this = Self::create(device, &ur_exp_command_buffer_desc_t::default());
        for (command, after) in commands {
            this.record(command, None, &Placement::after(&after))?;
        }
        this.finalize().map(|()| this)
    }

    /// Records a command, and gives its sync point, and its event if that is wanted.
    pub fn append(&self, command: Command<'_, A>, place: &Placement<'_, A>) -> Result<Appended<A>> {
        self.record(Arc::new(command.into_owned()), None, place)
    }

    pub fn append_launch(
        &self,
        launch: RecordedLaunch<A>,
        place: &Placement<'_, A>,
    ) -> Result<Appended<A>> {
        self.record(Arc::new(launch.command(&self.device)?), Some(launch), place)
    }

    /// Records what the user has put in the native graph of `child`, and takes it from there.
    pub fn append_draft_of(&self, child: &Self, after: &[u32]) -> Result<u32> {
        let draft = child.recording.lock().draft.take();
        let draft = draft.map_or_else(|| self.call_driver(A::draft_graph), Ok)?;
        Ok(self.append(self.finish(draft)?, &Placement::after(after))?.0)
    }

    fn finish(&self, mut draft: A::Graph) -> Result<Command<'static, A>> {
        self.call_driver(|native| A::finish_graph(native, &mut draft))?;
        Ok(Command::of(self.run_of(draft, "a native command".into())))
    }

    fn run_of(&self, graph: A::Graph, name: String) -> Work<'static, A> {
        let ContextDevice { context, index, .. } = &self.device;
        let graph = context.opened.guard(*index, Disposal::AtOnce, graph);
        Work::Graph(Box::new(NamedGraph { graph, name: name.into() }))
    }

    /// Graphs take up the device's memory.
    fn call_driver<T>(&self, mut call: impl FnMut(&A::Context) -> Result<T>) -> Result<T> {
        let opened = self.device.opened();
        opened.with_room(|| opened.driver.call(&mut call))
    }

    /// Whether it is of this context and device.
    pub fn is_at(&self, device: &ContextDevice<A>) -> bool {
        device.context.is(&self.device.context) && device.index == self.device.index
    }

    fn record(
        &self,
        command: Arc<Command<'static, A>>,
        launch: Option<RecordedLaunch<A>>,
        place: &Placement<'_, A>,
    ) -> Result<Appended<A>> {
        let events = Events::new(self, place)?;
        let mut recording = self.recording.lock();
        require!(
            !recording.is_finalized,
            INVALID_OPERATION,
            "the command buffer has been finalised"
        );
        let position = recording.commands.len();
        let after = match self.is_in_order {
            true => Vec::from_iter(position.checked_sub(1)),
            false => place.after.iter().map(|&point| point as usize).collect(),
        };
        if let Some(point) = after.iter().find(|&&point| point >= position) {
            let result = UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_SYNC_POINT_EXP;
            return Err(Error::new(
                result,
                format!("{point} is not a sync point of this command buffer"),
            ));
        }
        let signal = events.signal.clone();
        recording.has_events |= !events.is_empty();
        recording.commands.push(Recorded { command, launch, after, events, handle: None });
        Ok((position as u32, signal))
    }

    /// Changes the events of the command at a position, for the runs from now on.
    pub(super) fn update_events<T>(
        &self,
        position: usize,
        update: impl FnOnce(&mut Events<A>) -> Result<T>,
    ) -> Result<T> {
        let mut recording = self.recording.lock();
        recording.require_finalized()?;
        update(&mut recording.commands[position].events)
    }

    pub fn finalize(&self) -> Result {
        let mut recording = self.recording.lock();
        require!(
            !recording.is_finalized,
            INVALID_OPERATION,
            "the command buffer has been finalised already"
        );
        if let Some(draft) = recording.draft.take() {
            let command = Arc::new(self.finish(draft)?);
            recording.commands.push(Recorded {
                command,
                launch: None,
                after: Vec::new(),
                events: Events::default(),
                handle: None,
            });
        }
        if !recording.has_events {
            recording.whole = Some(self.join(&recording.commands)?);
        }
        recording.is_finalized = true;
        Ok(())
    }

    /// Applies all of the updates, or none. Runs that were enqueued before do not see them.
    pub fn update(&self, updates: Vec<LaunchUpdate<'_, A>>) -> Result {
        require!(
            self.is_updatable,
            INVALID_OPERATION,
            "the command buffer was not created as updatable"
        );
        let mut recording = self.recording.lock();
        recording.require_finalized()?;
        let mut updated = BTreeMap::new();
        for update in updates {
            let position = update.command.position;
            let is_it = |recorded: &&Recorded<A>| {
                recorded.handle.as_ref().is_some_and(|handle| handle.is(update.command))
            };
            let Some(Recorded { launch: Some(launch), .. }) =
                recording.commands.get(position).filter(is_it)
            else {
                return Err(Error::new(
                    INVALID_COMMAND,
                    "the command is not a launch of this command buffer",
                ));
            };
            let launch =
                updated.get(&position).map_or(launch, |(launch, _)| launch).updated(update)?;
            let command = launch.command(&self.device)?;
            updated.insert(position, (launch, command));
        }
        let Recording { commands, whole, .. } = &mut *recording;
        for (position, (launch, command)) in updated {
            whole.take_if(|whole| !self.update_in_place(whole, position, &command));
            let recorded = &mut commands[position];
            (recorded.launch, recorded.command) = (Some(launch), Arc::new(command));
        }
        if let Some(whole) = whole {
            whole.command.uses = uses_of(commands);
        }
        Ok(())
    }

    /// Says whether the graph now has `command` at this position. A failure that matters comes
    /// again when a new graph is made.
    fn update_in_place(
        &self,
        whole: &mut Whole<A>,
        position: usize,
        command: &Command<'_, A>,
    ) -> bool {
        let (Work::Graph(named), nodes) = (&whole.command.work, &whole.nodes[position]) else {
            return false;
        };
        let mut is_updated = false;
        _ = command.steps(&command.arguments(), |step, _| {
            if let (Step::Launch(launch), 1) = (step, nodes.len()) {
                // SAFETY: as in `join`. We hold the recording's lock, under which runs are submitted.
                let update = |_: &_| unsafe { A::update_graph(&named.graph, nodes.start, &launch) };
                is_updated = self.device.opened().driver.call(update)?;
            }
            Ok(())
        });
        whole.is_updated = true;
        is_updated
    }

    /// Submits a run, as a command of this `kind`.
    pub fn submit(
        &self,
        queue: &Handle<Queue<A>>,
        kind: ur_command_t,
        order: Order<'_, A>,
    ) -> Result<Option<Event<A>>> {
        require!(
            self.is_at(&queue.device),
            UR_RESULT_ERROR_INVALID_QUEUE,
            "the queue is not of the command buffer's context and device"
        );
        let mut recording = self.recording.lock();
        recording.require_finalized()?;
        let Recording { commands, whole, checked_at, has_events, last_run, .. } = &mut *recording;
        if *has_events {
            queue.refuse_in_capture(&order, "a command buffer with events")?;
        } else if let Some(graph) = queue.graph_for(&order) {
            let sequence = sequence_of(commands);
            drop(recording);
            return graph.record(queue, kind, sequence, &order);
        }
        let context = &self.device.context;
        let frees = Some(context.count_of_frees());
        if *checked_at != frees {
            commands.iter().try_for_each(|recorded| recorded.command.check_memory(context))?;
            *checked_at = frees;
        }
        let (fences, blocking) = (&Vec::from_iter(last_run.clone()), queue.blocks_on_launch);
        let order = Order { fences, blocking, wants_fence: true, ..order };
        let span = if *has_events {
            let each = commands.iter().map(|it| (&*it.command, &it.events));
            Events::run(queue, kind, each, &order, last_run)?
        } else if !A::QUEUES_RUNS_OF_A_GRAPH && !fences.iter().all(|it| it.has_passed()) {
            queue.add(kind, &sequence_of(commands), &order)?
        } else {
            let joined = match whole {
                Some(joined) => joined,
                None => whole.insert(self.join(commands)?),
            };
            let added = queue.add(kind, &joined.command, &order);
            // The graph may be running, with no fence to tell when it can be submitted again.
            if added.is_err() && !A::QUEUES_RUNS_OF_A_GRAPH {
                *whole = None;
            }
            added?
        };
        *last_run = span.as_ref().map(|span| span.end.clone());
        drop(recording);
        queue.conclude(kind, &order, span)
    }

    pub fn native_handle(&self) -> Result<usize> {
        let Recording { commands, whole, draft, is_finalized, has_events, .. } =
            &mut *self.recording.lock();
        if *is_finalized && !*has_events && whole.as_ref().is_none_or(|whole| whole.is_updated) {
            *whole = Some(self.join(commands)?);
        }
        if !*is_finalized && draft.is_none() && self.device.properties.features.draft_graphs {
            *draft = Some(self.call_driver(A::draft_graph)?);
        }
        match (&*draft, whole.as_ref().map(|whole| &whole.command.work)) {
            (Some(graph), _) => A::native_handle(Native::Graph(graph)),
            (_, Some(Work::Graph(named))) => A::native_handle(Native::Graph(&*named.graph)),
            _ => Err(Error::unsupported("the native handle of a command buffer that has no graph")),
        }
    }

    /// One command for them all: a native graph, or else each in the order of recording, which is
    /// one that every sync point allows.
    fn join(&self, commands: &[Recorded<A>]) -> Result<Whole<A>> {
        let arguments: Vec<_> = commands.iter().map(|it| it.command.arguments()).collect();
        let (mut nodes, mut own_nodes) = (Vec::new(), Vec::new());
        // For each command, the nodes that stand for its end: it may have none of its own, or many.
        let mut ends: Vec<Vec<usize>> = Vec::new();
        for (recorded, arguments) in commands.iter().zip(&arguments) {
            let mut after: Vec<_> =
                recorded.after.iter().flat_map(|&point| ends[point].iter().copied()).collect();
            after.sort_unstable();
            after.dedup();
            let first = nodes.len();
            recorded.command.steps(arguments, |command, _| {
                let after = std::mem::replace(&mut after, vec![nodes.len()]);
                nodes.push(Node { command, after });
                Ok(())
            })?;
            ends.push(after);
            own_nodes.push(first..nodes.len());
        }
        // SAFETY: as in `StreamGuard::submit`; the recording keeps our own memory alive.
        let create = |native: &A::Context| unsafe { A::create_graph(native, &nodes) };
        let is_graph = !nodes.is_empty() && commands.iter().all(|it| it.command.has_steps());
        let command = match if is_graph { self.call_driver(create)? } else { None } {
            Some(graph) => {
                let name = format!("a command buffer of {} commands", commands.len());
                Command { work: self.run_of(graph, name), uses: uses_of(commands) }
            }
            None => sequence_of(commands),
        };
        Ok(Whole { command, nodes: own_nodes, is_updated: false })
    }
}

impl<A: UrAdapter> Handle<CommandBuffer<A>> {
    /// The handle by which to update the command at a sync point.
    pub fn command_handle(&self, sync_point: u32) -> Shared<CommandHandle<A>> {
        let position = sync_point as usize;
        let handle = &mut self.recording.lock().commands[position].handle;
        let new = || Handle::new(CommandHandle { position, buffer: self.downgrade() });
        handle.get_or_insert_with(new).clone()
    }
}

impl<A: UrAdapter> Recording<A> {
    #[track_caller]
    fn require_finalized(&self) -> Result {
        require!(self.is_finalized, INVALID_OPERATION, "the command buffer has not been finalised");
        Ok(())
    }
}

fn sequence_of<A: UrAdapter>(commands: &[Recorded<A>]) -> Command<'static, A> {
    let work = Work::Sequence(commands.iter().map(|it| it.command.clone()).collect());
    Command { work, uses: uses_of(commands) }
}

fn uses_of<A: UrAdapter>(commands: &[Recorded<A>]) -> Vec<BufferUse<A>> {
    BufferUse::merge(commands.iter().flat_map(|it| &it.command.uses))
}
