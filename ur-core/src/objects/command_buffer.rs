//! A command buffer: commands that are recorded once, and run as a native graph where there is one.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;

use parking_lot::Mutex;
use ur_sys::*;

use super::handle::object;
use super::{
    Arguments, Buffer, ContextDevice, Event, Handle, LaunchUpdate, Order, Queue, RecordedLaunch,
    Shared, Transfers,
};
use crate::runtime::{Fence, Retiring, StreamGuard};
use crate::{Command, Error, Native, Node, Result, UrAdapter, require};

const INVALID_OPERATION: ur_result_t = UR_RESULT_ERROR_INVALID_OPERATION;
const INVALID_COMMAND: ur_result_t = UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_COMMAND_HANDLE_EXP;

pub struct CommandBuffer<A: UrAdapter> {
    recording: Mutex<Recording<A>>,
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
    /// A command's position is its sync point.
    commands: Vec<Recorded<A>>,
    /// Made when it is finalised, and again after an update.
    plan: Option<Plan<A>>,
    /// The graph whose native handle the user took before it was finalised, in order to fill it.
    draft: Option<A::Graph>,
    is_finalized: bool,
    /// Runs never overlap.
    last_run: Option<Arc<Fence<A>>>,
}

struct Recorded<A: UrAdapter> {
    work: Work<A>,
    after: Vec<usize>,
    handle: Option<Shared<CommandHandle<A>>>,
}

enum Work<A: UrAdapter> {
    Transfers(Transfers<A>),
    Launch(RecordedLaunch<A>),
    Graph(Retiring<A, A::Graph>),
}

/// What a run needs, gathered once so that its cost does not grow with the commands.
struct Plan<A: UrAdapter> {
    graph: Option<Retiring<A, A::Graph>>,
    buffers: Vec<Shared<Buffer<A>>>,
    /// Stands for the graph's kernels after a fault.
    name: Arc<str>,
}

/// Names a recorded command for updates. Its command buffer owns it.
pub struct CommandHandle<A: UrAdapter> {
    position: usize,
    adapter: PhantomData<A>,
}
object!(
    CommandHandle,
    ur_exp_command_buffer_command_handle_t_,
    "command",
    INVALID_COMMAND,
    b"CMND"
);

impl<A: UrAdapter> CommandBuffer<A> {
    pub fn create(
        device: ContextDevice<A>,
        description: &ur_exp_command_buffer_desc_t,
    ) -> Shared<Self> {
        Handle::new(Self {
            recording: Mutex::new(Recording {
                commands: Vec::new(),
                plan: None,
                draft: None,
                is_finalized: false,
                last_run: None,
            }),
            is_updatable: description.isUpdatable != 0,
            is_in_order: description.isInOrder != 0,
            is_profiled: description.enableProfiling != 0,
            device,
        })
    }

    /// Records transfers that wait for some sync points, and gives their own.
    pub fn append_transfers(&self, transfers: Transfers<A>, after: &[u32]) -> Result<u32> {
        self.append(Work::Transfers(transfers), after)
    }

    pub fn append_launch(&self, launch: RecordedLaunch<A>, after: &[u32]) -> Result<u32> {
        launch.check(&self.device)?;
        self.append(Work::Launch(launch), after)
    }

    /// Records what the user has put in the native graph of `child`, and takes it from there.
    pub fn append_draft_of(&self, child: &Self, after: &[u32]) -> Result<u32> {
        let draft = child.recording.lock().draft.take();
        let draft = draft.map_or_else(|| self.device.opened().driver.call(A::draft_graph), Ok)?;
        self.append(self.finish(draft)?, after)
    }

    fn finish(&self, mut draft: A::Graph) -> Result<Work<A>> {
        self.device.opened().driver.call(|native| A::finish_graph(native, &mut draft))?;
        Ok(Work::Graph(self.device.guard(draft)))
    }

    /// Whether it is of this context and device.
    pub fn is_at(&self, device: &ContextDevice<A>) -> bool {
        device.context.is(&self.device.context) && device.index == self.device.index
    }

    fn append(&self, work: Work<A>, after: &[u32]) -> Result<u32> {
        let mut recording = self.recording.lock();
        require!(
            !recording.is_finalized,
            INVALID_OPERATION,
            "the command buffer has been finalised"
        );
        let position = recording.commands.len();
        let after = match self.is_in_order {
            true => Vec::from_iter(position.checked_sub(1)),
            false => after.iter().map(|&point| point as usize).collect(),
        };
        if let Some(point) = after.iter().find(|&&point| point >= position) {
            let result = UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_SYNC_POINT_EXP;
            return Err(Error::new(
                result,
                format!("{point} is not a sync point of this command buffer"),
            ));
        }
        recording.commands.push(Recorded { work, after, handle: None });
        Ok(position as u32)
    }

    /// The handle by which to update the command at a sync point.
    pub fn command_handle(&self, sync_point: u32) -> Shared<CommandHandle<A>> {
        let position = sync_point as usize;
        let handle = &mut self.recording.lock().commands[position].handle;
        handle
            .get_or_insert_with(|| Handle::new(CommandHandle { position, adapter: PhantomData }))
            .clone()
    }

    pub fn finalize(&self) -> Result {
        let mut recording = self.recording.lock();
        require!(
            !recording.is_finalized,
            INVALID_OPERATION,
            "the command buffer has been finalised already"
        );
        if let Some(draft) = recording.draft.take() {
            let work = self.finish(draft)?;
            recording.commands.push(Recorded { work, after: Vec::new(), handle: None });
        }
        recording.plan = Some(self.plan(&recording.commands)?);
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
        require!(
            recording.is_finalized,
            INVALID_OPERATION,
            "the command buffer has not been finalised"
        );
        let mut updated = BTreeMap::new();
        for update in updates {
            let position = update.command.position;
            let is_it = |recorded: &&Recorded<A>| {
                recorded.handle.as_ref().is_some_and(|handle| handle.is(update.command))
            };
            let Some(Recorded { work: Work::Launch(launch), .. }) =
                recording.commands.get(position).filter(is_it)
            else {
                return Err(Error::new(
                    INVALID_COMMAND,
                    "the command is not a launch of this command buffer",
                ));
            };
            let launch = updated.get(&position).unwrap_or(launch).updated(update)?;
            launch.check(&self.device)?;
            updated.insert(position, launch);
        }
        for (position, launch) in updated {
            recording.commands[position].work = Work::Launch(launch);
        }
        recording.plan = None;
        Ok(())
    }

    pub fn enqueue(
        &self,
        queue: &Handle<Queue<A>>,
        order: Order<'_, A>,
    ) -> Result<Option<Shared<Event<A>>>> {
        require!(
            self.is_at(&queue.device),
            UR_RESULT_ERROR_INVALID_QUEUE,
            "the queue is not of the command buffer's context and device"
        );
        let mut recording = self.recording.lock();
        let Recording { commands, plan, is_finalized, last_run, .. } = &mut *recording;
        require!(*is_finalized, INVALID_OPERATION, "the command buffer has not been finalised");
        let plan = match plan {
            Some(plan) => plan,
            None => plan.insert(self.plan(commands)?),
        };
        let mut fences = Buffer::bring_all(&plan.buffers, &self.device)?;
        fences.extend(last_run.clone());
        let order = Order { fences: &fences, blocking: queue.blocks_on_launch, ..order };
        // Finding a buffer's address takes its lock, which comes before the queue's.
        let arguments = if plan.graph.is_some() { Vec::new() } else { self.arguments(commands)? };
        queue.enqueue(UR_COMMAND_ENQUEUE_COMMAND_BUFFER_EXP, order, |guard| {
            match &plan.graph {
                Some(graph) => {
                    guard.note_kernel(&plan.name);
                    guard.submit(&Command::Graph(&**graph))?;
                }
                None => self.replay(commands, &arguments, guard)?,
            }
            *last_run = Some(guard.fence()?);
            Ok(())
        })
    }

    pub fn native_handle(&self) -> Result<usize> {
        let Recording { plan, draft, is_finalized, .. } = &mut *self.recording.lock();
        if !*is_finalized && draft.is_none() && self.device.properties.features.draft_graphs {
            *draft = Some(self.device.opened().driver.call(A::draft_graph)?);
        }
        match draft.as_ref().or(plan.as_ref().and_then(|plan| plan.graph.as_deref())) {
            Some(graph) => A::native_handle(Native::Graph(graph)),
            None => {
                Err(Error::unsupported("the native handle of a command buffer that has no graph"))
            }
        }
    }

    /// The arguments of each command; only launches have any.
    fn arguments<'a>(&self, commands: &'a [Recorded<A>]) -> Result<Vec<Arguments<'a, A>>> {
        let arguments = |recorded: &'a Recorded<A>| match &recorded.work {
            Work::Transfers(_) | Work::Graph(_) => Ok(Arguments::new()),
            Work::Launch(launch) => launch.arguments(&self.device),
        };
        commands.iter().map(arguments).collect()
    }

    /// The order of recording is one that every sync point allows.
    fn replay(
        &self,
        commands: &[Recorded<A>],
        arguments: &[Arguments<'_, A>],
        guard: &mut StreamGuard<'_, A>,
    ) -> Result {
        commands.iter().zip(arguments).try_for_each(|(recorded, arguments)| match &recorded.work {
            Work::Transfers(transfers) => transfers.record(guard),
            Work::Graph(graph) => guard.submit(&Command::Graph(&**graph)),
            Work::Launch(recorded) => match recorded.launch(&self.device, arguments)? {
                Some(launch) => {
                    guard.launch(&recorded.kernel().function_at(&self.device)?.name, launch)
                }
                None => Ok(()),
            },
        })
    }

    fn plan(&self, commands: &[Recorded<A>]) -> Result<Plan<A>> {
        let arguments = self.arguments(commands)?;
        let (mut nodes, mut buffers) = (Vec::new(), Vec::new());
        // For each command, the nodes that stand for its end: it may have none of its own, or many.
        let mut ends: Vec<Vec<usize>> = Vec::new();
        for (recorded, arguments) in commands.iter().zip(&arguments) {
            let mut after: Vec<_> =
                recorded.after.iter().flat_map(|&point| ends[point].iter().copied()).collect();
            after.sort_unstable();
            after.dedup();
            let mut add = |command| {
                nodes.push(Node {
                    command,
                    after: std::mem::replace(&mut after, vec![nodes.len()]),
                });
            };
            match &recorded.work {
                Work::Transfers(transfers) => {
                    transfers.iter().map(Command::Transfer).for_each(add);
                    buffers.extend(transfers.buffers.iter().cloned());
                }
                Work::Graph(graph) => add(Command::Graph(&**graph)),
                Work::Launch(launch) => {
                    launch
                        .launch(&self.device, arguments)?
                        .into_iter()
                        .for_each(|launch| add(Command::Launch(launch)));
                    buffers.extend(arguments.buffers.iter().map(|buffer| buffer.share()));
                }
            }
            ends.push(after);
        }
        buffers.sort_by_key(Arc::as_ptr);
        buffers.dedup_by_key(|buffer| Arc::as_ptr(buffer));
        // SAFETY: as in `StreamGuard::submit`; the recording keeps our own memory alive.
        let create = |native: &A::Context| unsafe { A::create_graph(native, &nodes) };
        let graph =
            if nodes.is_empty() { None } else { self.device.opened().driver.call(create)? };
        let name = format!("a command buffer of {} commands", commands.len()).into();
        Ok(Plan { graph: graph.map(|graph| self.device.guard(graph)), buffers, name })
    }
}
