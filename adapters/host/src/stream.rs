//! A stream: jobs that run in order, and the points between them.

use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::{Condvar, Mutex};
use ur_core::{Error, Failures, Result};

use crate::job::Job;
use crate::workers::{self, Task, Workers};

/// A submitter that is this far ahead waits, as it would for a GPU, so that memory stays bounded.
const MAX_PENDING_JOBS: usize = 4096;

#[derive(Default)]
pub struct Stream {
    queue: Arc<Queue>,
    pub failures: Option<Failures>,
}

#[derive(Default)]
struct Queue {
    state: Mutex<State>,
    progressed: Condvar,
}

#[derive(Default)]
struct State {
    steps: VecDeque<Step>,
    pushed: u64,
    finished: u64,
    /// Whether it is with a worker, or with another stream that will hand it to one.
    is_active: bool,
    /// The streams that wait for it, by the count of its steps that they wait for.
    dependents: BTreeMap<u64, Vec<Arc<Queue>>>,
}

enum Step {
    Run(&'static Workers, Box<dyn FnOnce() + Send>),
    /// Waits, without holding a thread, until another stream has finished so many steps.
    Wait(Arc<Queue>, u64),
}

impl Stream {
    pub fn submit(&self, job: Job) -> Result {
        let workers = if job.is_host_task { &workers::HOST_TASKS } else { &workers::DEVICE };
        let fail = self.failures.as_ref().expect("the core has set them").of_this_command();
        let run = move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| job.run()));
            outcome.unwrap_or_else(|panic| Err(Error::from_panic(&*panic))).unwrap_or_else(fail);
        };
        let is_full = |state: &mut State| state.steps.len() >= MAX_PENDING_JOBS;
        self.queue.progressed.wait_while(&mut self.queue.state.lock(), is_full);
        self.push(Step::Run(workers, Box::new(run)))
    }

    pub fn wait_for(&self, point: &Point) -> Result {
        let pending = point.queue.clone().filter(|_| !point.is_reached());
        pending.map_or(Ok(()), |queue| self.push(Step::Wait(queue, point.steps)))
    }

    /// The point after the jobs so far. It never blocks.
    pub fn end(&self, timed: bool) -> Result<Point> {
        let time = timed.then(Arc::<OnceLock<_>>::default);
        if let Some(time) = time.clone() {
            self.push(Step::Run(&workers::DEVICE, Box::new(move || _ = time.set(Instant::now()))))?;
        }
        Ok(Point { steps: self.queue.state.lock().pushed, queue: Some(self.queue.clone()), time })
    }

    fn push(&self, step: Step) -> Result {
        let workers = match step {
            Step::Run(workers, _) => workers,
            Step::Wait(..) => &workers::DEVICE,
        };
        workers.start()?;
        let mut state = self.queue.state.lock();
        state.steps.push_back(step);
        state.pushed += 1;
        if !std::mem::replace(&mut state.is_active, true) {
            drop(state);
            workers.post(self.queue.clone());
        }
        Ok(())
    }
}

impl Task for Queue {
    fn run(self: Arc<Self>, workers: &'static Workers) {
        loop {
            let mut state = self.state.lock();
            match state.steps.front() {
                None => return state.is_active = false,
                Some(&Step::Run(others, _)) if !std::ptr::eq(others, workers) => {
                    drop(state);
                    return others.post(self);
                }
                Some(Step::Run(..)) => {
                    let Some(Step::Run(_, run)) = state.steps.pop_front() else { unreachable!() };
                    drop(state);
                    run();
                }
                Some(&Step::Wait(ref awaited, steps)) => {
                    let awaited = awaited.clone();
                    drop(state);
                    let mut theirs = awaited.state.lock();
                    if theirs.finished < steps {
                        return theirs.dependents.entry(steps).or_default().push(self);
                    }
                    drop(theirs);
                    self.state.lock().steps.pop_front();
                }
            }
            self.finish_step();
            if workers.has_backlog() {
                return workers.post(self);
            }
        }
    }
}

impl Queue {
    fn finish_step(&self) {
        let mut state = self.state.lock();
        state.finished += 1;
        let finished = state.finished;
        let dependents = state.dependents.remove(&finished);
        drop(state);
        self.progressed.notify_all();
        dependents.into_iter().flatten().for_each(|queue| workers::DEVICE.post(queue));
    }
}

/// The point after some number of a stream's steps.
pub struct Point {
    steps: u64,
    /// `None` before it is recorded.
    queue: Option<Arc<Queue>>,
    time: Option<Arc<OnceLock<Instant>>>,
}

impl Point {
    pub fn unrecorded(timed: bool) -> Self {
        Self { steps: 0, queue: None, time: timed.then(Arc::default) }
    }

    pub fn is_timed(&self) -> bool {
        self.time.is_some()
    }

    pub fn wait(&self) {
        if let Some(Queue { state, progressed }) = self.queue.as_deref() {
            progressed.wait_while(&mut state.lock(), |state| state.finished < self.steps);
        }
    }

    pub fn is_reached(&self) -> bool {
        self.queue.as_ref().is_none_or(|queue| queue.state.lock().finished >= self.steps)
    }

    pub fn nanoseconds_since(&self, earlier: &Self) -> i64 {
        let time = |point: &Self| {
            *point.time.as_ref().and_then(|time| time.get()).expect("a reached, timed point")
        };
        let (from, to) = (time(earlier), time(self));
        (to - from).as_nanos() as i64 - (from - to).as_nanos() as i64
    }
}
