//! The threads that run streams. A stream has one only while it has something to run.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use ur_core::{Error, Result};

/// A thread with nothing to do ends after this long, or at once if this many others are idle.
const IDLE_TIME: Duration = Duration::from_secs(1);
const MAX_IDLE: usize = 8;

/// For copies, fills and launches, which spread over the cores themselves.
pub static DEVICE: Workers = Workers::new("urus-stream", 32);
/// Host tasks may block on each other, so many can run at once, and none takes a kernel's thread.
pub static HOST_TASKS: Workers = Workers::new("urus-host-task", 256);

pub trait Task: Send + Sync {
    fn run(self: Arc<Self>, workers: &'static Workers);
}

pub struct Workers {
    name: &'static str,
    limit: usize,
    state: Mutex<State>,
    posted: Condvar,
}

struct State {
    ready: VecDeque<Arc<dyn Task>>,
    threads: usize,
    /// Those that run no task.
    idle: usize,
}

impl Workers {
    const fn new(name: &'static str, limit: usize) -> Self {
        let state = Mutex::new(State { ready: VecDeque::new(), threads: 0, idle: 0 });
        Self { name, limit, state, posted: Condvar::new() }
    }

    /// Starts the first thread. The last never ends, so from here on every task gets to run.
    pub fn start(&'static self) -> Result {
        let mut state = self.state.lock();
        if state.threads == 0 { self.add_thread(&mut state) } else { Ok(()) }
    }

    pub fn post(&'static self, task: Arc<dyn Task>) {
        let mut state = self.state.lock();
        state.ready.push_back(task);
        if state.ready.len() > state.idle && state.threads < self.limit {
            // Without it, the task waits for one of the others.
            let _ = self.add_thread(&mut state);
        }
        drop(state);
        self.posted.notify_one();
    }

    /// Whether a task is waiting for a thread to come free.
    pub fn has_backlog(&self) -> bool {
        let state = self.state.lock();
        state.ready.len() > state.idle
    }

    fn add_thread(&'static self, state: &mut State) -> Result {
        c_api::thread::spawn(self.name, || self.work()).map_err(Error::no_thread)?;
        state.threads += 1;
        state.idle += 1;
        Ok(())
    }

    fn work(&'static self) {
        let mut state = self.state.lock();
        loop {
            if let Some(task) = state.ready.pop_front() {
                state.idle -= 1;
                MutexGuard::unlocked(&mut state, || task.run(self));
                state.idle += 1;
            } else if state.threads == 1 {
                self.posted.wait(&mut state);
            } else if (state.idle > MAX_IDLE
                || self.posted.wait_for(&mut state, IDLE_TIME).timed_out())
                && state.ready.is_empty()
                && state.threads > 1
            {
                state.threads -= 1;
                state.idle -= 1;
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::RwLock;
    use std::sync::mpsc::{Sender, channel};

    use super::*;

    struct Gated(Sender<()>, Arc<RwLock<()>>);

    impl Task for Gated {
        fn run(self: Arc<Self>, _: &'static Workers) {
            self.0.send(()).unwrap();
            drop(self.1.read());
        }
    }

    #[test]
    fn blocked_tasks_get_threads_up_to_the_limit_and_the_rest_run_later() {
        static WORKERS: Workers = Workers::new("test", 3);
        let ((started, starts), gate) = (channel(), Arc::new(RwLock::new(())));
        let shut = gate.write();
        (0..10).for_each(|_| WORKERS.post(Arc::new(Gated(started.clone(), gate.clone()))));
        assert_eq!(starts.iter().take(3).count(), 3);
        assert_eq!(WORKERS.state.lock().threads, 3);
        assert!(WORKERS.has_backlog());
        drop(shut);
        assert_eq!(starts.iter().take(7).count(), 7);
    }
}
