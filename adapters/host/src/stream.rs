//! A stream: a thread that runs jobs in order, and the points between them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::{Condvar, Mutex, MutexGuard};
use ur_core::sys::UR_RESULT_ERROR_OUT_OF_RESOURCES;
use ur_core::{Error, Result};

use crate::job::Job;

/// A submitter that is this far ahead waits, as it would for a GPU, so that memory stays bounded.
const MAX_PENDING_JOBS: usize = 4096;

/// Its thread ends when it is dropped.
pub struct Stream {
    jobs: SyncSender<Job>,
    pushed: AtomicU64,
    progress: Arc<Progress>,
}

#[derive(Default)]
struct Progress {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    finished: u64,
    /// The first failure that nobody has been told of, with the number of jobs before it.
    failure: Option<(u64, Error)>,
}

impl Stream {
    pub fn start() -> Result<Self> {
        let (jobs, incoming) = sync_channel(MAX_PENDING_JOBS);
        let progress = Arc::<Progress>::default();
        let stream = Self { jobs, pushed: AtomicU64::new(0), progress: progress.clone() };
        let work = move || incoming.into_iter().for_each(|job| progress.run(job));
        match std::thread::Builder::new().name("urus-stream".into()).spawn(work) {
            Ok(_) => Ok(stream),
            Err(error) => Err(Error::new(
                UR_RESULT_ERROR_OUT_OF_RESOURCES,
                format!("cannot start a thread: {error}"),
            )),
        }
    }

    pub fn push(&self, job: Job) {
        self.jobs.send(job).expect("the thread lives as long as the stream");
        self.pushed.fetch_add(1, Ordering::Release);
    }

    /// The point after the jobs so far.
    pub fn end(&self, timed: bool) -> Point {
        let time = timed.then(Arc::<OnceLock<_>>::default);
        if let Some(time) = time.clone() {
            self.push(Job::of(move || _ = time.set(Instant::now())));
        }
        Point {
            jobs: self.pushed.load(Ordering::Acquire),
            progress: Some(self.progress.clone()),
            time,
        }
    }
}

impl Progress {
    fn run(&self, job: Job) {
        let outcome = catch_unwind(AssertUnwindSafe(|| job.run()));
        let mut state = self.state.lock();
        if let Err(error) = outcome.unwrap_or_else(|panic| Err(Error::from_panic(&*panic))) {
            let before = state.finished;
            state.failure.get_or_insert((before, error));
        }
        state.finished += 1;
        drop(state);
        self.changed.notify_all();
    }
}

/// The point after some number of a stream's jobs.
#[derive(Clone)]
pub struct Point {
    jobs: u64,
    /// `None` before it is recorded.
    progress: Option<Arc<Progress>>,
    time: Option<Arc<OnceLock<Instant>>>,
}

impl Point {
    pub fn unrecorded(timed: bool) -> Self {
        Self { jobs: 0, progress: None, time: timed.then(Arc::default) }
    }

    pub fn is_timed(&self) -> bool {
        self.time.is_some()
    }

    /// Waits, and leaves any failure for the stream's own waiters.
    pub fn pass(&self) {
        drop(self.reach());
    }

    /// Waits, and gives a failure of the jobs before it, once.
    pub fn wait(&self) -> Result {
        let failure = self
            .reach()
            .and_then(|mut state| state.failure.take_if(|(before, _)| *before < self.jobs));
        failure.map_or(Ok(()), |(_, error)| Err(error))
    }

    pub fn is_reached(&self) -> Result<bool> {
        let is_pending = self
            .progress
            .as_ref()
            .is_some_and(|progress| progress.state.lock().finished < self.jobs);
        if is_pending { Ok(false) } else { self.wait().map(|()| true) }
    }

    pub fn nanoseconds_since(&self, earlier: &Self) -> i64 {
        let time = |point: &Self| {
            *point.time.as_ref().and_then(|time| time.get()).expect("a reached, timed point")
        };
        let (from, to) = (time(earlier), time(self));
        (to - from).as_nanos() as i64 - (from - to).as_nanos() as i64
    }

    fn reach(&self) -> Option<MutexGuard<'_, State>> {
        let progress = self.progress.as_ref()?;
        let mut state = progress.state.lock();
        progress.changed.wait_while(&mut state, |state| state.finished < self.jobs);
        Some(state)
    }
}
