//! Work that stands still until a case lets it go.

use std::ffi::c_void;
use std::sync::OnceLock;

use super::{Enqueue, Queue};

/// Host tasks that do not return until this is dropped.
pub struct Gate(&'static OnceLock<()>);

impl Gate {
    pub fn shut() -> Self {
        // Leaked, since a task may still be on its way out when the case ends.
        Self(Box::leak(Box::default()))
    }

    /// A gate that holds a queue up.
    pub fn on(queue: &Queue) -> Self {
        let gate = Self::shut();
        super::Call::succeed(gate.task(queue));
        ok!(urQueueFlush(queue));
        gate
    }

    pub fn task(&self, queue: &Queue) -> impl Enqueue + use<> {
        unsafe extern "C" fn wait_until_open(gate: *mut c_void) {
            // SAFETY: it is the leaked `OnceLock` of a `Gate`.
            unsafe { &*gate.cast::<OnceLock<()>>() }.wait();
        }
        let gate = std::ptr::from_ref(self.0).cast_mut().cast::<c_void>();
        call!(urEnqueueHostTaskExp(queue, Some(wait_until_open as _), gate))
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.0.get_or_init(|| ());
    }
}
