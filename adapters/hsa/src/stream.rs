//! Streams and events.

use std::collections::VecDeque;
use std::sync::Arc;

use hsa_sys::*;
use parking_lot::Mutex;
use ur_core::{HostTask, Result};

use crate::agent::{Gpu, system};
use crate::api::{check, get, status};
use crate::copy::Chunk;
use crate::host_tasks::HostTasks;
use crate::queue::{Dispatch, Kind, Queue, forget_finished};
use crate::signal::Signal;

type Signals = Vec<Arc<Signal>>;

pub struct Stream {
    pub gpu: &'static Gpu,
    priority: hsa_amd_queue_priority_t,
    state: Mutex<State>,
    host_tasks: Arc<HostTasks>,
}

#[derive(Default)]
struct State {
    /// What the next command waits for.
    after: Signals,
    /// The signal of the last packet, and the number of its queue.
    last_packet: Option<(Arc<Signal>, usize)>,
    unfinished: VecDeque<(Arc<Signal>, Held)>,
}

/// What the GPU may use until a command has finished.
struct Held {
    _after: Signals,
    _chunk: Option<Arc<Chunk>>,
}

impl State {
    /// Makes a command that has been submitted the stream's last.
    fn append(&mut self, done: Arc<Signal>, chunk: Option<Arc<Chunk>>) {
        let after = std::mem::replace(&mut self.after, vec![done.clone()]);
        self.unfinished.push_back((done, Held { _after: after, _chunk: chunk }));
    }

    /// Leaves out what has finished, and gives a signal for a new command.
    fn begin(&mut self, gpu: &'static Gpu) -> Result<Arc<Signal>> {
        forget_finished(&mut self.unfinished)?;
        self.after.retain(|signal| !signal.is_done().unwrap_or(false));
        Signal::new(gpu)
    }
}

impl Stream {
    pub fn new(gpu: &'static Gpu, priority: hsa_amd_queue_priority_t) -> Self {
        Self { gpu, priority, state: Mutex::default(), host_tasks: Arc::default() }
    }

    /// Adds a kernel, or else a barrier.
    pub fn add_packet(
        &self,
        dispatch: Option<Dispatch>,
        is_cooperative: bool,
    ) -> Result<Arc<Signal>> {
        let mut state = self.state.lock();
        let done = state.begin(self.gpu)?;
        let kind = if is_cooperative { Kind::Cooperative } else { Kind::Plain(self.priority) };
        let last = state.last_packet.as_ref().map(|(signal, queue)| (signal, *queue));
        let (number, queue) = Queue::choose(self.gpu, kind, last)?;
        // A queue keeps its own packets in order.
        let is_implied = |it| last.is_some_and(|last| last.1 == number && Arc::ptr_eq(last.0, it));
        let after: Vec<_> =
            state.after.iter().filter(|it| !is_implied(it)).map(|it| it.handle).collect();
        queue.submit(&after, dispatch, &done)?;
        state.last_packet = Some((done.clone(), number));
        state.append(done.clone(), None);
        Ok(done)
    }

    /// Adds what `start` hands to a copy engine, given the signals to wait for and to finish.
    pub fn add_copy(
        &self,
        chunk: Option<Arc<Chunk>>,
        start: impl FnOnce(&[hsa_signal_t], hsa_signal_t) -> Result,
    ) -> Result {
        let mut state = self.state.lock();
        let done = state.begin(self.gpu)?;
        start(&Vec::from_iter(state.after.iter().map(|signal| signal.handle)), done.handle)?;
        state.append(done, chunk);
        Ok(())
    }

    pub fn add_host_task(&self, task: HostTask) -> Result {
        let mut state = self.state.lock();
        let done = state.begin(self.gpu)?;
        self.host_tasks.add(state.after.clone(), task, done.clone())?;
        state.append(done, None);
        Ok(())
    }

    pub fn wait_for(&self, event: &Event) {
        let (mut state, signals) = (self.state.lock(), event.signals.lock().clone());
        state.after.retain(|it| {
            !it.is_done().unwrap_or(false) && !signals.iter().any(|new| Arc::ptr_eq(it, new))
        });
        state.after.extend(signals);
    }

    pub fn record(&self, event: &Event) -> Result {
        let signals = match event.is_timed {
            true => vec![self.add_packet(None, false)?],
            false => self.state.lock().after.clone(),
        };
        *event.signals.lock() = signals;
        Ok(())
    }

    pub fn synchronize(&self) -> Result {
        let after = self.state.lock().after.clone();
        self.gpu.check()?;
        after.iter().try_for_each(|signal| signal.wait())?;
        self.state.try_lock().map_or(Ok(()), |mut state| forget_finished(&mut state.unfinished))
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.host_tasks.settle();
    }
}

/// What a stream waited for when it was recorded. A timed one has a barrier's signal alone.
pub struct Event {
    is_timed: bool,
    signals: Mutex<Signals>,
}

impl Event {
    pub fn new(is_timed: bool) -> Self {
        Self { is_timed, signals: Mutex::default() }
    }

    pub fn is_done(&self) -> Result<bool> {
        Gpu::current().check()?;
        self.signals.lock().iter().try_fold(true, |all, signal| Ok(all && signal.is_done()?))
    }

    pub fn wait(&self) -> Result {
        let signals = self.signals.lock().clone();
        Gpu::current().check()?;
        signals.iter().try_for_each(|signal| signal.wait())
    }

    /// The seconds from an `earlier` one. Both are timed, and have been reached.
    pub fn since(&self, earlier: &Self) -> Result<f64> {
        let ticks = |event: &Self| {
            let signal = event.signals.lock()[0].clone();
            let (agent, handle) = (signal.gpu.agent, signal.handle);
            get!(
                hsa_amd_profiling_dispatch_time_t,
                hsa_amd_profiling_get_dispatch_time(agent, handle)
            )
        };
        let between = ticks(self)?.end.wrapping_sub(ticks(earlier)?.end) as i64;
        Ok(between as f64 / system().ticks_per_second as f64)
    }
}
