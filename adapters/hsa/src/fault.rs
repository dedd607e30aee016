//! Faults and queue errors. HSA reports them on a thread of its own, and by default aborts.

use std::ffi::c_void;

use hsa_sys::*;
use ur_core::sys::UR_RESULT_ERROR_DEVICE_LOST;
use ur_core::{Error, Purpose, Result};

use crate::Adapter;
use crate::agent::Gpu;
use crate::api::Status;

/// What each bit of a memory fault's reason means.
const REASONS: [&str; 7] = [
    "the page is not mapped",
    "the page is read-only",
    "the page is not executable",
    "the page is the host's alone",
    "the memory has an ECC error",
    "the address may be inexact",
    "a cache has an ECC error",
];

/// What has killed a GPU. Its queues never move again.
pub struct Fault {
    status: hsa_status_t,
    /// The address of a memory fault, and its reasons.
    access: Option<(u64, u32)>,
}

impl Gpu {
    /// Fails if waiting for the GPU's work would never end.
    #[inline]
    pub fn check(&self) -> Result {
        match self.fault.get() {
            _ if ur_rocm::exit::has_begun() => Err(error(HSA_STATUS_ERROR_NOT_INITIALIZED)),
            None => Ok(()),
            Some(fault) => Err(fault.error()),
        }
    }

    pub fn lose(&self, status: hsa_status_t) {
        self.fault.get_or_init(|| Fault { status, access: None });
    }
}

fn error(status: hsa_status_t) -> Error {
    Error::native::<Adapter>(Status::Hsa(status), "(the GPU's work)", Purpose::General)
}

impl Fault {
    #[cold]
    fn error(&self) -> Error {
        let error = error(self.status).into_result(UR_RESULT_ERROR_DEVICE_LOST);
        let Some((address, reasons)) = self.access else { return error };
        let reasons = REASONS.iter().zip(0..).filter(|(_, bit)| reasons >> bit & 1 == 1);
        let text = reasons.fold(format!("{address:#x}"), |text, (it, _)| format!("{text}; {it}"));
        error.with("Address", text)
    }
}

/// # Safety
/// `gpu` must be the [`Gpu`] that the queue was created with.
pub unsafe extern "C" fn on_queue_error(
    status: hsa_status_t,
    _: *mut hsa_queue_t,
    gpu: *mut c_void,
) {
    // SAFETY: each queue is made with its GPU, which lasts as long as the process.
    unsafe { &*gpu.cast::<Gpu>() }.lose(status);
}

/// An event that we cannot place is left to the runtime.
///
/// # Safety
/// `event` must point to one of the runtime's events.
pub unsafe extern "C" fn on_system_event(
    event: *const hsa_amd_event_t,
    _: *mut c_void,
) -> hsa_status_t {
    // SAFETY: the runtime passes an event, and every kind starts with its agent.
    let (kind, agent) = unsafe { ((*event).event_type, (*event).memory_fault.agent) };
    match (kind, Gpu::with_agent(agent)) {
        (HSA_AMD_GPU_MEMORY_FAULT_EVENT, Some(gpu)) => {
            // SAFETY: it is of this kind.
            let fault = unsafe { (*event).memory_fault };
            let access = Some((fault.virtual_address, fault.fault_reason_mask));
            gpu.fault.get_or_init(|| Fault { status: HSA_STATUS_ERROR_MEMORY_FAULT, access });
        }
        (HSA_AMD_GPU_HW_EXCEPTION_EVENT, Some(gpu)) => gpu.lose(HSA_STATUS_ERROR_FATAL),
        _ => return HSA_STATUS_ERROR_FATAL,
    }
    HSA_STATUS_SUCCESS
}
