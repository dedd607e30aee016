//! The test driver catches the mistakes that an adapter could make. These programs make them.

use std::ptr::null_mut;

use c_api::Library;
use ze_sys::*;

use super::rig::{make, ze};
use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::LEVEL_ZERO;

struct Rig {
    context: ze_context_handle_t,
    lists: [ze_command_list_handle_t; 2],
    event: ze_event_handle_t,
}

impl Rig {
    fn new(flags: ze_command_queue_flags_t) -> Self {
        assert_eq!(ze!(zeInit(ZE_INIT_FLAG_GPU_ONLY)), ZE_RESULT_SUCCESS);
        let driver = make!(zeDriverGet(&mut 1));
        let device = make!(zeDeviceGet(driver, &mut 1));
        let context = make!(zeContextCreate(driver, &Tagged::tagged()));
        let mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
        let queue = ze_command_queue_desc_t { ordinal: 1, flags, mode, ..Tagged::tagged() };
        let lists = [(); 2].map(|()| make!(zeCommandListCreateImmediate(context, device, &queue)));
        let pool = ze_event_pool_desc_t { count: 1, ..Tagged::tagged() };
        let pool = make!(zeEventPoolCreate(context, &pool, 0, null_mut()));
        Self { context, lists, event: make!(zeEventCreate(pool, &Tagged::tagged())) }
    }

    /// Holds a list up for good.
    fn block(&self, list: usize) {
        unsafe extern "C" fn never_return(_: *mut std::ffi::c_void) {
            loop {
                std::thread::park();
            }
        }
        let recent = recent::Recent::load(&Library::open([LEVEL_ZERO.driver]).unwrap()).unwrap();
        let (append, list) = (recent.zeCommandListAppendHostFunction.unwrap(), self.lists[list]);
        // SAFETY: the list is live, and the function reads no data.
        let status = unsafe {
            append(list, Some(never_return), null_mut(), null_mut(), null_mut(), 0, null_mut())
        };
        assert_eq!(status, ZE_RESULT_SUCCESS);
    }
}

#[track_caller]
fn draws(complaint: &str, mistake: impl FnOnce()) {
    let ended = Machine::with_child(&LEVEL_ZERO, mistake).steer("allow-leaks").run_child();
    assert!(!ended.status.success());
    mentions(&ended.complaints, &[complaint]);
}

pub fn signal_twice() {
    let Rig { lists, event, .. } = Rig::new(ZE_COMMAND_QUEUE_FLAG_IN_ORDER);
    for list in lists {
        ze!(zeCommandListAppendSignalEvent(list, event));
    }
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn an_event_is_signalled_twice() {
    draws("signalled twice", signal_twice);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn an_event_is_reset_before_its_signal() {
    draws("has yet to signal", || {
        let rig = Rig::new(ZE_COMMAND_QUEUE_FLAG_IN_ORDER);
        rig.block(0);
        ze!(zeCommandListAppendSignalEvent(rig.lists[0], rig.event));
        ze!(zeEventHostReset(rig.event));
    });
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_signalled_event_is_destroyed_under_a_wait() {
    draws("still waits", || {
        let mut rig = Rig::new(ZE_COMMAND_QUEUE_FLAG_IN_ORDER);
        ze!(zeCommandListAppendSignalEvent(rig.lists[0], rig.event));
        rig.block(1);
        ze!(zeCommandListAppendWaitOnEvents(rig.lists[1], 1, &mut rig.event));
        ze!(zeCommandListHostSynchronize(rig.lists[0], u64::MAX));
        ze!(zeEventDestroy(rig.event));
    });
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_barrier_is_missing() {
    draws("may overtake", || {
        let rig = Rig::new(0);
        rig.block(0);
        ze!(zeCommandListAppendSignalEvent(rig.lists[0], rig.event));
    });
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_context_is_destroyed_before_its_objects() {
    draws("still uses it", || {
        let rig = Rig::new(0);
        ze!(zeContextDestroy(rig.context));
    });
}
