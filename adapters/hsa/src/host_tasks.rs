//! A stream's host tasks. They have a thread while there are any.
//!
//! HSA could call them, but its one thread also reports faults and grants kernels their scratch
//! memory, so a task that blocked there could stop the GPU.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use ur_core::{Error, HostTask, Result};

use crate::signal::Signal;

/// The first is the one that the thread is at.
#[derive(Default)]
pub struct HostTasks(Mutex<VecDeque<Task>>);

#[derive(Clone)]
struct Task {
    after: Vec<Arc<Signal>>,
    call: HostTask,
    done: Arc<Signal>,
}

impl HostTasks {
    pub fn add(
        self: &Arc<Self>,
        after: Vec<Arc<Signal>>,
        call: HostTask,
        done: Arc<Signal>,
    ) -> Result {
        let mut tasks = self.0.lock();
        if tasks.is_empty() {
            let ours = self.clone();
            c_api::thread::spawn("urus-hsa-tasks", move || ours.work())
                .map_err(Error::no_thread)?;
        }
        tasks.push_back(Task { after, call, done });
        Ok(())
    }

    fn work(&self) {
        let mut tasks = self.0.lock();
        while let Some(Task { after, call, done }) = tasks.front().cloned() {
            drop(tasks);
            // After a fault it never runs, and whoever waits for it learns why.
            if after.into_iter().try_for_each(|signal| signal.wait()).is_ok() {
                // SAFETY: whoever added the task vouched for it.
                unsafe { (call.function)(call.data as _) };
            }
            tasks = self.0.lock();
            tasks.pop_front();
            done.finish();
        }
    }

    /// Waits until the thread has let go of the signals of the tasks that have finished.
    pub fn settle(&self) {
        drop(self.0.lock());
    }
}
