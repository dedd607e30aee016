//! In-order queues of work, each on a thread of its own.
//!
//! With a delay set, most work is held back until something waits for it or the delay has passed.
//! Work that should have waited and did not then overtakes it, and a correct program loses no time.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::{Device, Fault, Signal, as_device, as_host, trap};

/// Like a real launch queue, a full stream blocks its caller.
const CAPACITY: usize = 4096;

static DELAY_MILLISECONDS: AtomicU64 = AtomicU64::new(0);
/// The streams that are in the middle of device work.
static WORKING: Mutex<Vec<Arc<Queue>>> = Mutex::new(Vec::new());
static ALL: Mutex<Vec<Weak<Queue>>> = Mutex::new(Vec::new());

/// Blocks until the work so far of every stream has finished.
pub(crate) fn synchronize_all() {
    let all: Vec<_> = ALL.lock().iter().filter_map(Weak::upgrade).collect();
    all.iter().for_each(|queue| queue.synchronize());
}

pub(crate) fn set_delay(delay: Duration) {
    DELAY_MILLISECONDS.store(delay.as_millis() as u64, Relaxed);
}

/// An in-order queue. Dropping it does not wait: its work still runs.
pub struct Stream(Arc<Queue>);

struct Queue {
    device: &'static Device,
    state: Mutex<State>,
    wake_worker: Condvar,
    wake_host: Condvar,
}

#[derive(Default)]
struct State {
    jobs: VecDeque<(Instant, Job)>,
    /// These three count jobs from the stream's start.
    submitted: u64,
    awaited: u64,
    finished: u64,
    /// Whether the present run of jobs is spared the delay.
    eager: bool,
    closed: bool,
    /// Goes up when the worker is given up for lost.
    worker: u32,
}

enum Job {
    Device(Box<dyn FnOnce() + Send>),
    Host(Box<dyn FnOnce() + Send>),
}

/// A job's place in its stream.
#[derive(Clone)]
pub(crate) struct Place(Arc<Queue>, u64);

impl Place {
    /// Stops holding back the jobs up to this one.
    pub fn hurry(&self) {
        self.0.hurry(&mut self.0.state.lock(), self.1);
    }
}

impl Stream {
    /// Starts a stream on `device`.
    pub fn new(device: &'static Device) -> Self {
        let (wake_worker, wake_host) = Default::default();
        let queue = Arc::new(Queue { device, state: Mutex::default(), wake_worker, wake_host });
        queue.clone().start_worker(0);
        let mut all = ALL.lock();
        all.retain(|other| other.strong_count() > 0);
        all.push(Arc::downgrade(&queue));
        Self(queue)
    }

    /// The device that it runs on.
    pub fn device(&self) -> &'static Device {
        self.0.device
    }

    /// Queues work that may touch device memory. A wild access kills the device, and a dead device
    /// skips the work. It must not wait for other streams.
    pub fn run(&self, work: impl FnOnce() + Send + 'static) {
        self.submit(Job::Device(Box::new(work)));
    }

    /// Queues host code, which may block. It runs even if the device is dead.
    pub fn call(&self, function: impl FnOnce() + Send + 'static) {
        self.submit(Job::Host(Box::new(function)));
    }

    /// Sets `signal` when the work so far has finished.
    pub fn signal(&self, signal: &Signal) {
        let to_set = signal.clone();
        signal.expect_from(self.submit(Job::Host(Box::new(move || to_set.set()))));
    }

    /// A new signal that is set when the work so far has finished.
    pub fn mark(&self) -> Signal {
        let signal = Signal::default();
        self.signal(&signal);
        signal
    }

    /// Holds later work until `signal` is set.
    pub fn wait(&self, signal: &Signal) {
        let signal = signal.clone();
        self.call(move || signal.wait());
    }

    /// Whether all work has finished. Like [`Signal::poll`], it ends the delay of what has not.
    pub fn poll(&self) -> bool {
        let mut state = self.0.state.lock();
        let submitted = state.submitted;
        self.0.hurry(&mut state, submitted);
        state.finished == submitted
    }

    /// Blocks until the work so far has finished.
    pub fn synchronize(&self) {
        self.0.synchronize();
    }

    fn submit(&self, job: Job) -> Place {
        let mut state = self.0.state.lock();
        if state.jobs.len() >= CAPACITY {
            let half = state.finished + CAPACITY as u64 / 2;
            self.0.finish(&mut state, half);
        }
        if state.finished == state.submitted {
            state.eager = fastrand::u8(..4) == 0;
            self.0.wake_worker.notify_one();
        }
        let delay = if state.eager { 0 } else { DELAY_MILLISECONDS.load(Relaxed) };
        state.jobs.push_back((Instant::now() + Duration::from_millis(delay), job));
        state.submitted += 1;
        Place(self.0.clone(), state.submitted)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.0.state.lock().closed = true;
        self.0.wake_worker.notify_one();
    }
}

impl Queue {
    fn hurry(&self, state: &mut State, jobs: u64) {
        if state.awaited < jobs {
            state.awaited = jobs;
            self.wake_worker.notify_one();
        }
    }

    fn finish(&self, state: &mut MutexGuard<'_, State>, jobs: u64) {
        self.hurry(state, jobs);
        self.wake_host.wait_while(state, |state| state.finished < jobs);
    }

    fn synchronize(&self) {
        let mut state = self.state.lock();
        let submitted = state.submitted;
        self.finish(&mut state, submitted);
    }

    fn start_worker(self: Arc<Self>, worker: u32) {
        let thread = thread::Builder::new().name("sim-stream".into()).stack_size(8 << 20);
        thread.spawn(move || self.work(worker)).expect("a stream needs a thread");
    }

    fn work(self: Arc<Self>, worker: u32) {
        let mut state = self.state.lock();
        while let Some(job) = self.next_job(&mut state) {
            MutexGuard::unlocked(&mut state, || self.perform(job));
            if state.worker != worker {
                return;
            }
            state.finished += 1;
            self.wake_host.notify_all();
        }
    }

    fn next_job(&self, state: &mut MutexGuard<'_, State>) -> Option<Job> {
        loop {
            match state.jobs.front() {
                None if state.closed => return None,
                None => self.wake_worker.wait(state),
                Some(&(due, _)) if state.awaited <= state.finished && Instant::now() < due => {
                    self.wake_worker.wait_until(state, due);
                }
                Some(_) => return state.jobs.pop_front().map(|(_, job)| job),
            }
        }
    }

    fn perform(self: &Arc<Self>, job: Job) {
        match job {
            Job::Host(function) => as_host(function),
            Job::Device(_) if self.device.fault().is_some() => {}
            Job::Device(work) => {
                WORKING.lock().push(self.clone());
                trap::catching(|| as_device(work));
                WORKING.lock().retain(|queue| !Arc::ptr_eq(queue, self));
            }
        }
    }
}

/// Device work has touched `address` and will never return. Kernels share threads, so there is no
/// telling whose it was: every device at work dies, and its streams go on with new workers.
pub(crate) fn abandon_work(address: usize) {
    for queue in WORKING.lock().drain(..) {
        queue.device.kill(Fault::IllegalAddress(address));
        let mut state = queue.state.lock();
        state.worker += 1;
        state.finished += 1;
        queue.wake_host.notify_all();
        queue.clone().start_worker(state.worker);
    }
}
