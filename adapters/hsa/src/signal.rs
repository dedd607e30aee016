//! Pooled signals. Each stands at 1 until its one command has finished.

use std::ptr::null;
use std::sync::Arc;

use hsa_sys::*;
use ur_core::{Error, Result};
use ur_gpu::driver_call;

use crate::agent::{Gpu, system};
use crate::api::{api, check, get, status};

/// How often a wait looks whether the GPU is still alive.
const LOOKS_PER_SECOND: u64 = 20;

/// Whoever hands it to the GPU keeps it until the GPU is done with it.
pub struct Signal {
    pub handle: hsa_signal_t,
    pub gpu: &'static Gpu,
}

impl Signal {
    pub fn new(gpu: &'static Gpu) -> Result<Arc<Self>> {
        gpu.check()?;
        let spare = gpu.spare_signals.lock().as_mut().and_then(Vec::pop);
        let handle =
            spare.map_or_else(|| get!(hsa_signal_t, hsa_signal_create(1, 0, null())), Ok)?;
        // SAFETY: the signal is live, and nothing waits for it.
        unsafe { (api().hsa_signal_silent_store_relaxed)(handle, 1) };
        Ok(Arc::new(Self { handle, gpu }))
    }

    /// For a command that the host has carried out.
    pub fn finish(&self) {
        if !ur_rocm::exit::has_begun() {
            // SAFETY: the signal is live.
            unsafe { (api().hsa_signal_store_screlease)(self.handle, 0) };
        }
    }

    pub fn is_done(&self) -> Result<bool> {
        self.gpu.check()?;
        // SAFETY: the signal is live.
        self.judge(unsafe { (api().hsa_signal_load_scacquire)(self.handle) })
    }

    pub fn wait(&self) -> Result {
        let (wait, ticks) =
            (api().hsa_signal_wait_scacquire, system().ticks_per_second / LOOKS_PER_SECOND);
        self.gpu.check()?;
        // SAFETY: the signal is live.
        while !self.judge(unsafe {
            wait(self.handle, HSA_SIGNAL_CONDITION_LT, 1, ticks, HSA_WAIT_STATE_BLOCKED)
        })? {}
        Ok(())
    }

    fn judge(&self, value: i64) -> Result<bool> {
        // A copy that fails goes below zero, which no packet that waits for it would accept.
        if value < 0 {
            self.gpu.lose(HSA_STATUS_ERROR_FATAL);
        }
        self.gpu.check().map(|()| value == 0)
    }
}

impl Drop for Signal {
    fn drop(&mut self) {
        match &mut *self.gpu.spare_signals.lock() {
            Some(spares) => spares.push(self.handle),
            None => destroy(self.handle),
        }
    }
}

pub fn destroy(signal: hsa_signal_t) {
    driver_call!(hsa_signal_destroy(signal)).unwrap_or_else(Error::report);
}
