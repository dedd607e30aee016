//! What has gone wrong in other runtimes, and can be provoked only from beneath the adapter.

use std::ptr::{null, null_mut};
use std::sync::Barrier;
use std::{env, thread};

use ur_sys::*;

use crate::simulated::client::{Client, KERNELS};
use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::Vendor;

for_each_vendor!(
    two_threads_keep_their_own_last_errors,
    libsycl_never_gets_a_failure_under_the_code_for_success,
    releases_succeed_after_the_driver_has_shut_down,
    sixteen_threads_meet_slow_stream_creation,
    a_new_thread_can_ask_for_free_memory,
    an_unused_device_is_never_opened,
    a_kernel_keeps_to_the_largest_group_that_it_declares;
    live_events_stay_bounded,
);

fn two_threads_keep_their_own_last_errors(vendor: &'static Vendor) {
    let machine = Machine::with_child(vendor, || {
        let (client, turn) = (Client::start(), Barrier::new(2));
        let fail_in_turn = |me: usize| {
            let code = vendor.adapter_specific[me];
            let mut result = Ok(0);
            for whose in 0..2 {
                if whose == me {
                    vendor.control(&format!("fail {} {code}", vendor.query_free_memory));
                    result = client.free_memory(0);
                }
                turn.wait();
            }
            assert_eq!(result, Err(UR_RESULT_ERROR_ADAPTER_SPECIFIC));
            let (message, native) = client.last_error();
            assert_eq!(native, code);
            mentions(&message, &[&format!(" {code}")]);
        };
        thread::scope(|scope| {
            scope.spawn(|| fail_in_turn(0));
            scope.spawn(|| fail_in_turn(1));
        });
        assert_eq!(client.last_result(), (UR_RESULT_SUCCESS, String::new()));
    });
    machine.run_child().well();
}

/// After `ADAPTER_SPECIFIC`, libsycl takes what `urAdapterGetLastError` returns for the result.
fn libsycl_never_gets_a_failure_under_the_code_for_success(vendor: &'static Vendor) {
    let mut machine = Machine::with_child(vendor, || {
        let client = Client::start();
        vendor
            .control(&format!("fail {} {}", vendor.query_free_memory, vendor.adapter_specific[0]));
        assert_eq!(client.free_memory(0), Err(UR_RESULT_ERROR_ADAPTER_SPECIFIC));
        let ask = || ur!(urAdapterGetLastError(client.adapter, &mut null(), &mut 0));
        assert_eq!(ask(), UR_RESULT_SUCCESS);
        c_api::Library::open([env::var_os("LIBSYCL").unwrap()]).unwrap();
        assert_eq!([ask(), ask()], [UR_RESULT_ERROR_ADAPTER_SPECIFIC; 2]);
    });
    let libsycl = c_api::packages::folder("sycl").join("lib/libsycl.so.9");
    machine.set("LIBSYCL", libsycl).run_child().well();
}

fn releases_succeed_after_the_driver_has_shut_down(vendor: &'static Vendor) {
    let mut machine = Machine::with_child(vendor, || {
        let client = Client::start();
        let gpu = client.open(0);
        let (add, memory) = (gpu.try_build().unwrap(), gpu.zeros(1));
        let pinned = create!(urUSMHostAlloc(gpu.context, null(), null_mut(), 1 << 20));
        let event = add.launch_with_event(&gpu, memory as usize);
        vendor.control("shut-down");
        ok!(urUSMFree(gpu.context, memory));
        ok!(urUSMFree(gpu.context, pinned));
        ok!(urEventRelease(event));
    });
    // Any failure in the releases above, or in those of the queue and context, would abort.
    assert_eq!(machine.set("UR_ABORT", "1").run_child().well().stderr, "");
}

fn sixteen_threads_meet_slow_stream_creation(vendor: &'static Vendor) {
    const THREADS: usize = 16;
    let machine = Machine::with_child(vendor, || {
        let client = Client::start();
        let mut gpu = client.open(0);
        let (add, memory) = (gpu.try_build().unwrap(), gpu.zeros(THREADS));
        vendor.control(&format!("slow {} 30", vendor.create_stream));
        gpu.go_out_of_order();
        let start = Barrier::new(THREADS);
        thread::scope(|scope| {
            for word in (0..THREADS).map(|index| memory as usize + 4 * index) {
                let (start, add, gpu) = (&start, &add, &gpu);
                scope.spawn(move || {
                    start.wait();
                    add.launch(gpu, word);
                });
            }
        });
        assert_eq!(gpu.take(memory, THREADS), [1; THREADS]);
    });
    machine.run_child().well();
}

fn a_new_thread_can_ask_for_free_memory(vendor: &'static Vendor) {
    const SIZE: usize = 1 << 30;
    let mut machine = Machine::with_child(vendor, || {
        let client = Client::start();
        let ask_twice = |device| [(); 2].map(|()| client.free_memory(device).unwrap());
        let idle = thread::scope(|scope| scope.spawn(|| ask_twice(0)).join().unwrap());
        assert_eq!(idle[0], idle[1]);

        // This leaves device 1 current, and fuller than device 0.
        let other = client.open(1);
        let memory = other.try_allocate(SIZE).unwrap();
        assert!(ask_twice(0).iter().all(|&free| free > idle[0] - SIZE as u64 / 2));
        assert!(ask_twice(1).iter().all(|&free| free <= idle[0] - SIZE as u64));
        assert_eq!(other.take(other.zeros(1), 1), [0]);
        ok!(urUSMFree(other.context, memory));
    });
    machine.steer("devices 2").run_child().well();
}

fn an_unused_device_is_never_opened(vendor: &'static Vendor) {
    let mut machine = Machine::with_child(vendor, || {
        let opened = || [0, 1].map(|device| vendor.count(&format!("made context-{device}")));
        let (client, mut size) = (Client::start(), 0);
        ok!(urDeviceGetInfo(client.devices[0], UR_DEVICE_INFO_NAME, 0, null_mut(), &mut size));
        assert_eq!(opened(), [0, 0]);

        let gpu = client.open(1);
        let (add, memory) = (gpu.try_build().unwrap(), gpu.zeros(1));
        add.launch(&gpu, memory as usize);
        assert_eq!(gpu.take(memory, 1), [1]);
        assert_eq!(opened().map(|count| count > 0), [false, true]);
    });
    machine.steer("devices 2").run_child().well();
}

fn live_events_stay_bounded(vendor: &'static Vendor) {
    const LAUNCHES: u32 = 20_000;
    let machine = Machine::with_child(vendor, || {
        let client = Client::start();
        let gpu = client.open(0);
        let (add, memory) = (gpu.try_build().unwrap(), gpu.zeros(1));
        for _ in 0..LAUNCHES {
            add.launch(&gpu, memory as usize);
        }
        assert_eq!(gpu.take(memory, 1), [LAUNCHES]);
        let peak = vendor.count("peak event");
        assert!(peak <= 512, "{peak} events were live at once");
    });
    machine.run_child().well();
}

/// The suite's kernels, with `MaxWorkgroupSizeINTEL` on `add`.
fn with_largest_group([x, y, z]: [u32; 3]) -> Vec<u32> {
    const ENTRY_POINT: u32 = 15;
    let mut words: Vec<_> =
        KERNELS.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)).collect();
    let (mut at, mut add, mut end) = (5, 0, 0);
    while let [first, rest @ ..] = &words[at..] {
        at += (first >> 16) as usize;
        if first & 0xffff == ENTRY_POINT {
            end = at;
            add = if rest[2].to_le_bytes() == *b"add\0" { rest[1] } else { add };
        }
    }
    words.splice(end..end, [6 << 16 | 16, add, 5893, x, y, z]);
    words
}

fn a_kernel_keeps_to_the_largest_group_that_it_declares(vendor: &'static Vendor) {
    let machine = Machine::with_child(vendor, || {
        let (client, words) = (Client::start(), with_largest_group([8, 1, 1]));
        let gpu = client.open(0);
        let (spirv, size) = (words.as_ptr().cast(), size_of_val(&words[..]));
        let add = gpu.build_add(create!(urProgramCreateWithIL(gpu.context, spirv, size, null())));
        let (add, at) = (add.unwrap(), gpu.zeros(16));
        let launch = |local| add.try_range(&gpu, at as usize, [16, local], null_mut());
        assert_eq!(
            [16, 8].map(launch),
            [UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE, UR_RESULT_SUCCESS]
        );
        assert_eq!(gpu.take(at, 16), [1; 16]);
    });
    machine.run_child().well();
}
