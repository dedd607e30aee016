//! The adapter copes with what Intel's driver does, in its old releases and its new ones.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use ur_sys::*;

use super::rig::{Argument, build_kernel, driver_1_6, launch, two_gpus};
use crate::simulated::client::{Client, Gpu, device_info};
use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::LEVEL_ZERO;

static IS_OPEN: AtomicBool = AtomicBool::new(false);

/// Holds up the queue until `IS_OPEN` is set, and then writes 7 to a word.
fn hold(gpu: &Gpu, word: *mut u32) {
    unsafe extern "C" fn wait(word: *mut c_void) {
        let start = Instant::now();
        while !IS_OPEN.load(SeqCst) {
            assert!(start.elapsed() < Duration::from_secs(20), "a call waits for the host task");
            std::thread::sleep(Duration::from_millis(1));
        }
        // SAFETY: the test keeps the word until the queue has finished.
        unsafe { word.cast::<u32>().write(7) };
    }
    ok!(urEnqueueHostTaskExp(gpu.queue, Some(wait), word.cast(), null(), 0, null(), null_mut()));
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_command_buffer_is_enqueued_while_its_last_run_is_unfinished() {
    let machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let gpu = client.open(0);
        let (add, counter, copy) = (gpu.try_build().unwrap(), gpu.zeros(1), gpu.zeros(1));
        let stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC;
        let description = ur_exp_command_buffer_desc_t { stype, ..Default::default() };
        let buffer = create!(urCommandBufferCreateExp(gpu.context, gpu.device, &description));
        ok!(urCommandBufferAppendUSMMemcpyExp(
            buffer,
            copy,
            counter,
            4,
            0,
            null(),
            0,
            null(),
            null_mut(),
            null_mut(),
            null_mut()
        ));
        ok!(urCommandBufferFinalizeExp(buffer));
        let mut word = 0;
        hold(&gpu, &raw mut word);
        for _ in 0..3 {
            add.launch(&gpu, counter as usize);
            ok!(urEnqueueCommandBufferExp(gpu.queue, buffer, 0, null(), null_mut()));
        }
        IS_OPEN.store(true, SeqCst);
        assert_eq!([copy, counter].map(|at| gpu.take(at, 1)[0]), [3; 2]);
        assert_eq!(LEVEL_ZERO.count("calls zeCommandListImmediateAppendCommandListsExp"), 1);
        ok!(urCommandBufferReleaseExp(buffer));
    });
    machine.run_child().well();
}

/// The copy is longer than the bounce buffer, and what the host task writes is at its end.
fn copy_behind_a_host_task() {
    const WORDS: usize = (3 << 19) + 1;
    let client = Client::start();
    let gpu = client.open(0);
    let (mut from, mut to) = (Vec::from_iter(0..WORDS as u32), vec![0_u32; WORDS]);
    let (memory, source) = (gpu.zeros(WORDS), from.as_mut_ptr());
    hold(&gpu, source.wrapping_add(WORDS - 1));
    gpu.copy(memory, source.cast(), WORDS);
    gpu.copy(to.as_mut_ptr().cast(), memory, WORDS);
    IS_OPEN.store(true, SeqCst);
    assert_eq!(gpu.take(memory, WORDS)[WORDS - 1], 7);
    assert!(to == from);
    assert_eq!(LEVEL_ZERO.count("calls zeCommandListAppendBarrier"), 0);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_pageable_copy_behind_a_host_task_neither_blocks_nor_runs_early() {
    Machine::with_child(&LEVEL_ZERO, copy_behind_a_host_task).run_child().well();
}

/// With two drivers installed, the loader's handles are not the driver's own.
#[test]
#[ignore = "needs scripts/install-packages"]
fn host_tasks_and_in_order_lists_come_before_their_api_versions() {
    let mut machine = Machine::with_child(&LEVEL_ZERO, copy_behind_a_host_task);
    machine.steer(&driver_1_6(36300)).run_child().well();
    machine.set("ZE_ENABLE_LOADER_INTERCEPT", "1").run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn without_host_functions_a_pageable_copy_still_follows_earlier_work() {
    let mut machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let gpu = client.open(0);
        // The test driver spares some work its delay.
        for value in 1..=8_u32 {
            let (memory, mut word) = (gpu.zeros(1), 0_u32);
            let (between, from) = ((&raw mut word).cast(), (&raw const value).cast());
            gpu.copy(between, from, 1);
            gpu.copy(memory, between, 1);
            assert_eq!(gpu.take(memory, 1), [value]);
        }
    });
    machine.steer(&format!("delay 200; {}", driver_1_6(32149))).run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_peers_memory_is_resident_while_access_is_enabled() {
    // This is more than the core takes from memory that it has already.
    const WORDS: usize = 8 << 20;
    let mut machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let [near, far] = two_gpus(&client);
        let (add, earlier) = (near.try_build().unwrap(), far.zeros(WORDS));
        ok!(urUsmP2PEnablePeerAccessExp(near.device, far.device));
        let later = far.zeros(WORDS);
        add.launch(&near, earlier as usize);
        add.launch(&near, later as usize);
        ok!(urQueueFinish(near.queue));
        ok!(urUsmP2PDisablePeerAccessExp(near.device, far.device));
        assert_eq!(LEVEL_ZERO.count("calls zeContextEvictMemory"), 2);
        assert_eq!([earlier, later].map(|at| far.take(at, 1)[0]), [1; 2]);
    });
    machine.steer("devices 2").run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn images_are_offered_only_by_a_device_that_has_them() {
    let mut machine = Machine::new(&LEVEL_ZERO);
    let arguments = ["conform", "--adapter", "level_zero", "sampling.whole_coordinates"];
    // With two drivers installed, the loader must unwrap the handles in a kernel's arguments.
    machine.set("ZE_ENABLE_LOADER_INTERCEPT", "1");
    mentions(&machine.urus(&arguments).well().stdout, &["0 failed, 0 skipped"]);
    machine.steer("answer zeDeviceGetImageProperties 0");
    mentions(&machine.urus(&arguments).well().stdout, &["lacks images"]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn what_kernels_print_is_out_when_their_queue_has_finished() {
    const KERNELS: &[u8] = include_bytes!("../../../conformance/kernels/state.spv");
    let mut machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let gpu = client.open(0);
        let greet = build_kernel(&gpu, KERNELS, c"greet");
        for round in 0..6_u32 {
            let mut event = null_mut();
            launch(&gpu, greet, &[Argument::Value(&round.to_le_bytes())], &mut event);
            if round % 2 == 1 {
                ok!(urEventWait(1, &event));
            }
            ok!(urQueueFinish(gpu.queue));
            println!("finished {round}");
            ok!(urEventRelease(event));
        }
        ok!(urKernelRelease(greet));
    });
    let expected = String::from_iter((0..6).map(|it| format!("item 0 of {it}\nfinished {it}\n")));
    mentions(&machine.steer("delay 20").run_child().well().stdout, &[&expected]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn execution_units_that_are_fused_off_are_not_counted() {
    let machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let names = [UR_DEVICE_INFO_GPU_EU_COUNT, UR_DEVICE_INFO_MAX_COMPUTE_UNITS];
        assert_eq!(names.map(|name| device_info::<u32>(client.devices[0], name)), [24; 2]);
    });
    machine.run_child().well();
}

/// The driver holds host memory to the first device's limit, and the second's is higher.
#[test]
#[ignore = "needs scripts/install-packages"]
fn host_memory_may_be_larger_than_the_first_devices_limit() {
    const SIZE: usize = (4 << 30) - 4096;
    let mut machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let gpu = client.open(1);
        let allocated = create!(urUSMHostAlloc(gpu.context, null(), null_mut(), SIZE));
        ok!(urUSMFree(gpu.context, allocated));

        let mut own = vec![0_u8; SIZE + 4096];
        let pages = own.as_mut_ptr().map_addr(|it| it.next_multiple_of(4096)).cast();
        ok!(urUSMHostAllocRegisterExp(gpu.context, pages, SIZE, null()));
        ok!(urUSMHostAllocUnregisterExp(gpu.context, pages));
    });
    machine.steer("devices 2").run_child().well();
}
