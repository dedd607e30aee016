//! A stream is an immediate command list, with the events that its commands still refer to.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;
use std::{mem, ptr};

use parking_lot::Mutex;
use ur_core::sys::UR_RESULT_ERROR_DEVICE_LOST;
use ur_core::{Address, Command, OrderedCopies, Priority, Result, Transfer, call_in_order};
use ze_sys::*;

use crate::LevelZero;
use crate::api::{owned, poll, ze_call};
use crate::command_list::CommandList;
use crate::context::Context;
use crate::event::Point;
use crate::memory::Pinned;

/// How many points a stream holds before it finds out which it can let go of.
const BACKLOG: usize = 64;
/// How long a wait for the stream may keep other threads from adding to it.
const BRIEFLY: Duration = Duration::from_micros(200);
const BOUNCE_BYTES: usize = 4 << 20;

pub struct Stream {
    state: Arc<Mutex<State>>,
    bounce: OnceLock<Pinned>,
    context: Context,
}

/// The stream that a point was marked in, for as long as that lasts.
#[derive(Default)]
pub struct Origin(Weak<Mutex<State>>);

/// Something that unfinished commands use: a point that they wait for, or a detour's resources.
type Kept = Arc<dyn Send + Sync>;

struct State {
    list: CommandList,
    /// Whether the driver keeps the commands in order. If not, barriers do.
    in_order: bool,
    /// The points of this stream that are not known to be reached, oldest first.
    marks: VecDeque<Mark>,
    /// What the commands since its last mark use.
    kept: Vec<Kept>,
    /// Whether anything was added since the driver last said that the list was idle.
    busy: bool,
    /// Whether it may hold a detour's memory, which should not sit in a backlog.
    laden: bool,
    /// Whether nothing was added since its last mark.
    ends_at_mark: bool,
    /// Whether the user has the list, and so may have added to it.
    exposed: bool,
}

struct Mark {
    point: Arc<Point>,
    /// Reaching the point proves that these are no longer used.
    _kept: Vec<Kept>,
}

impl Stream {
    pub fn new(context: &Context, priority: Priority) -> Result<Self> {
        let in_order = context.device.driver.keeps_lists_in_order();
        let description = ze_command_queue_desc_t {
            ordinal: context.device.queue_group,
            flags: if in_order { ZE_COMMAND_QUEUE_FLAG_IN_ORDER } else { 0 },
            mode: ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
            priority: match priority {
                Priority::Low => ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_LOW,
                Priority::Normal => ZE_COMMAND_QUEUE_PRIORITY_NORMAL,
                Priority::High => ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH,
            },
            ..Tagged::tagged()
        };
        let (native, device) = (context.handle(), context.device_handle());
        let mut list = ptr::null_mut();
        // SAFETY: the context and device are live, and the new list is ours.
        let list = unsafe {
            ze_call!(zeCommandListCreateImmediate(native, device, &description, &mut list))?;
            owned!(list, zeCommandListDestroy)
        };
        Ok(Self::of(State { in_order, ..State::new(CommandList::new(list, context)) }))
    }

    /// Wraps a list that may or may not be in order.
    ///
    /// # Safety
    /// `handle` must be an immediate command list of this context, and outlive the result.
    pub unsafe fn adopt(context: &Context, handle: ze_command_list_handle_t, owned: bool) -> Self {
        // SAFETY: the caller vouches for the handle, and says whether it is ours.
        let list = unsafe { owned!(handle, zeCommandListDestroy) }.only_if(owned);
        Self::of(State { exposed: true, ..State::new(CommandList::new(list, context)) })
    }

    fn of(state: State) -> Self {
        let context = state.list.context().clone();
        Self { state: Arc::new(Mutex::new(state)), bounce: OnceLock::new(), context }
    }

    /// The native list, ready for the caller to add a command that runs after all of ours.
    pub fn handle(&self) -> Result<ze_command_list_handle_t> {
        let mut state = self.state.lock();
        state.exposed = true;
        Ok(state.next()?.handle())
    }

    pub fn as_origin(&self) -> Origin {
        Origin(Arc::downgrade(&self.state))
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// # Safety
    /// Every address in the command must be valid for it until it has run, and in the device's reach.
    pub unsafe fn append(&self, command: &Command<'_, LevelZero>) -> Result {
        // SAFETY: the caller vouches for the addresses.
        unsafe {
            match *command {
                Command::Transfer(Transfer::Copy { to, from, size }) => self.copy(to, from, size),
                Command::Transfer(Transfer::CopyBox { to, from, extent: [size, 1, 1] }) => {
                    self.copy(to.at, from.at, size)
                }
                _ => self.state.lock().next()?.append(command),
            }
        }
    }

    /// Between pageable memory and USM, Intel's driver may read the source at once, or block until
    /// the list is idle. So it is given such a copy only when nothing is ahead of it.
    unsafe fn copy(&self, to: Address, from: Address, size: usize) -> Result {
        let is_pageable =
            |at| self.context.locate(at).map(|(kind, _)| kind == ZE_MEMORY_TYPE_UNKNOWN);
        if is_pageable(to)? != is_pageable(from)? && !self.state.lock().drain(Duration::ZERO)? {
            if self.context.device.driver.has_host_functions() {
                // SAFETY: as for `append`.
                return unsafe { self.copy_in_order(to, from, size) };
            }
            self.synchronize()?;
        }
        // SAFETY: as for `append`.
        unsafe { self.copy_on_device(to, from, size) }
    }

    /// Has `append` add one command to the native list, which is locked meanwhile.
    pub fn add(&self, append: impl FnOnce(ze_command_list_handle_t) -> Result) -> Result {
        append(self.state.lock().next()?.handle())
    }

    /// Drops `value` once all that was added so far has run.
    pub fn keep(&self, value: impl Send + Sync + 'static) {
        let mut state = self.state.lock();
        state.kept.push(Arc::new(value));
        (state.busy, state.laden) = (true, true);
    }

    /// A point at the present end of the stream.
    pub fn mark(&self, timed: bool) -> Result<Arc<Point>> {
        self.state.lock().mark(timed)
    }

    pub fn wait_for(&self, point: &Arc<Point>) -> Result {
        if point.was_seen() {
            return Ok(());
        }
        let mut state = self.state.lock();
        if state.kept.len() >= BACKLOG {
            state.mark(false)?;
        }
        let list = state.next()?.handle();
        // SAFETY: the list is locked, and the point is kept until the wait is over.
        unsafe { ze_call!(zeCommandListAppendWaitOnEvents(list, 1, &mut point.handle())) }?;
        state.kept.push(point.clone());
        Ok(())
    }

    /// Intel's driver changes a list as it waits for it, so nothing may be added meanwhile. A long
    /// wait is therefore for an event, with the stream unlocked.
    pub fn synchronize(&self) -> Result {
        let mut state = self.state.lock();
        if state.drain(BRIEFLY)? {
            return Ok(());
        }
        let end = state.mark(false)?;
        drop(state);
        end.wait()?;
        self.state.lock().settle(&end)
    }
}

impl Drop for Stream {
    /// The core may know from an event that the list is idle, but the driver has yet to flush it.
    fn drop(&mut self) {
        let mut state = self.state.lock();
        if mem::take(&mut state.busy)
            && let Err(error) = state.drain(Duration::MAX)
            && error.result() != UR_RESULT_ERROR_DEVICE_LOST
        {
            error.report();
        }
    }
}

impl Origin {
    /// Once the core has seen a stream's last point, it takes the stream for finished.
    pub fn settle(&self, reached: &Arc<Point>) -> Result {
        let state = self.0.upgrade();
        // Whoever has the lock is adding to the stream, or waiting for it.
        let state = state.as_deref().and_then(Mutex::try_lock);
        state.map_or(Ok(()), |mut state| state.settle(reached))
    }
}

impl OrderedCopies for Stream {
    fn is_on_host(&self, at: Address) -> Result<bool> {
        Ok(matches!(self.context.locate(at)?.0, ZE_MEMORY_TYPE_UNKNOWN | ZE_MEMORY_TYPE_HOST))
    }

    fn bounce_buffer(&self) -> Result<(Address, usize)> {
        let buffer = match self.bounce.get() {
            Some(buffer) => buffer,
            None => {
                let new = Pinned::new(&self.context, BOUNCE_BYTES)?;
                self.bounce.get_or_init(|| new)
            }
        };
        Ok((buffer.at, BOUNCE_BYTES))
    }

    fn call_host(&self, work: impl FnOnce() + Send + 'static) -> Result {
        // SAFETY: the task has no addresses, and its function takes its data.
        call_in_order(work, |task| unsafe { self.append(&Command::HostTask(task)) })
    }

    unsafe fn copy_on_device(&self, to: Address, from: Address, size: usize) -> Result {
        let copy = Command::Transfer(Transfer::Copy { to, from, size });
        // SAFETY: the caller vouches for the ranges.
        unsafe { self.state.lock().next()?.append(&copy) }
    }
}

impl State {
    fn new(list: CommandList) -> Self {
        let (marks, kept, in_order, busy, laden, ends_at_mark, exposed) = Default::default();
        Self { list, in_order, marks, kept, busy, laden, ends_at_mark, exposed }
    }

    /// The list, ready for one more command.
    fn next(&mut self) -> Result<&mut CommandList> {
        (self.busy, self.ends_at_mark) = (true, false);
        if !self.in_order {
            self.list.barrier()?;
        }
        Ok(&mut self.list)
    }

    fn mark(&mut self, timed: bool) -> Result<Arc<Point>> {
        self.let_go()?;
        let point = Arc::new(Point::new(self.list.context(), timed)?);
        let (list, event) = (self.next()?.handle(), point.handle());
        // SAFETY: the list is locked, and the point is kept until it has been reached.
        unsafe {
            match point.timestamp() {
                Some(time) => ze_call!(zeCommandListAppendWriteGlobalTimestamp(
                    list,
                    time,
                    event,
                    0,
                    ptr::null_mut()
                )),
                None => ze_call!(zeCommandListAppendSignalEvent(list, event)),
            }
        }?;
        self.marks.push_back(Mark { point: point.clone(), _kept: mem::take(&mut self.kept) });
        self.ends_at_mark = true;
        Ok(point)
    }

    /// Drops the marks that have been reached. It asks the driver only when that is worth it.
    fn let_go(&mut self) -> Result {
        let ask = self.laden || self.marks.len() >= BACKLOG;
        while let Some(Mark { point, .. }) = self.marks.front()
            && (point.was_seen() || ask && point.query()?)
        {
            self.marks.pop_front();
        }
        Ok(())
    }

    /// Waits for the list if it ends at a point that has been reached. It is idle a moment later,
    /// and only a wait that sees this has the driver print what kernels have printed.
    fn settle(&mut self, reached: &Arc<Point>) -> Result {
        let is_last = self.marks.back().is_some_and(|mark| Arc::ptr_eq(&mark.point, reached));
        if self.busy && self.ends_at_mark && is_last {
            self.drain(if self.exposed { BRIEFLY } else { Duration::MAX })?;
        }
        Ok(())
    }

    /// Waits for all of the list's work, for at most `patience`. Says whether it has finished.
    fn drain(&mut self, patience: Duration) -> Result<bool> {
        let timeout = patience.as_nanos().try_into().unwrap_or(u64::MAX);
        // SAFETY: the list is live and locked.
        let idle = unsafe { poll!(zeCommandListHostSynchronize(self.list.handle(), timeout)) }?;
        if idle {
            self.marks.drain(..).for_each(|mark| mark.point.note_reached());
            self.kept.clear();
            (self.busy, self.laden) = (false, false);
        }
        Ok(idle)
    }
}
