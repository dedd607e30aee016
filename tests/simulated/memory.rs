//! The cache of freed memory, seen from the driver's side.

use std::ptr::{null, null_mut};
use std::time::Duration;

use ur_sys::*;

use crate::simulated::client::Client;
use crate::simulated::machine::Machine;
use crate::simulated::vendors::{CUDA, Vendor};

for_each_vendor!(
    freed_memory_is_reused,
    the_cache_can_be_turned_off,
    the_cache_is_given_back,
    an_idle_process_gives_it_back;
    physical_memory_can_have_it,
    an_advised_block_is_not_reused
);

const MIB: usize = 1 << 20;

/// Allocates and frees each size in turn, and counts the calls that reach the driver.
fn driver_allocations(vendor: &'static Vendor, sizes: &[usize]) -> usize {
    let client = Client::start();
    let gpu = client.open(0);
    let cycle = |&size| ok!(urUSMFree(gpu.context, gpu.try_allocate(size).unwrap()));
    driver_calls_for(vendor, || sizes.iter().for_each(cycle))
}

fn driver_calls_for<T>(vendor: &Vendor, allocations: impl FnOnce() -> T) -> usize {
    let calls = || vendor.count(&format!("calls {}", vendor.allocate));
    let before = calls();
    allocations();
    calls() - before
}

fn freed_memory_is_reused(vendor: &'static Vendor) {
    let child = || assert_eq!(driver_allocations(vendor, &[MIB, MIB - 1, MIB]), 1);
    Machine::with_child(vendor, child).run_child().well();
}

fn the_cache_can_be_turned_off(vendor: &'static Vendor) {
    let child = || assert_eq!(driver_allocations(vendor, &[MIB; 3]), 3);
    Machine::with_child(vendor, child).set("URUS_MEMORY_CACHE_MIB", " 0 ").run_child().well();
}

/// The second size fits only once the first has left the cache, so it takes two tries.
fn the_cache_is_given_back(vendor: &'static Vendor) {
    let child = || assert_eq!(driver_allocations(vendor, &[640 * MIB, 512 * MIB]), 3);
    let mut machine = Machine::with_child(vendor, child);
    let ended =
        machine.steer("memory 1024").set("URUS_MEMORY_CACHE_MIB", "1024").run_child().well();
    assert_eq!(ended.stderr, "", "a failure that was mended is not reported");
}

fn an_idle_process_gives_it_back(vendor: &'static Vendor) {
    let machine = Machine::with_child(vendor, || {
        let client = Client::start();
        let gpu = client.open(0);
        assert_eq!(gpu.take(gpu.zeros(MIB), 1), [0]);
        let (live, free) = (vendor.control("live"), client.free_memory(0));
        while vendor.control("live") == live {
            std::thread::sleep(Duration::from_millis(20));
        }
        assert!(client.free_memory(0).unwrap() >= free.unwrap() - MIB as u64);
        assert_eq!(driver_calls_for(vendor, || gpu.take(gpu.zeros(MIB), 1)), 1);
    });
    machine.run_child().well();
}

fn physical_memory_can_have_it(vendor: &'static Vendor) {
    let mut machine = Machine::with_child(vendor, || {
        let client = Client::start();
        let gpu = client.open(0);
        let free = client.free_memory(0).unwrap();
        ok!(urUSMFree(gpu.context, gpu.try_allocate(640 * MIB).unwrap()));
        assert_eq!(client.free_memory(0), Ok(free));
        let physical = create!(urPhysicalMemCreate(gpu.context, gpu.device, 640 * MIB, null()));
        ok!(urPhysicalMemRelease(physical));
    });
    machine.steer("memory 1024").set("URUS_MEMORY_CACHE_MIB", "1024").run_child().well();
}

fn an_advised_block_is_not_reused(vendor: &'static Vendor) {
    let machine = Machine::with_child(vendor, || {
        let client = Client::start();
        let gpu = client.open(0);
        let blocks = [0, UR_USM_ADVICE_FLAG_SET_READ_MOSTLY, 0].map(|advice| {
            let at = create!(urUSMSharedAlloc(gpu.context, gpu.device, null(), null_mut(), MIB));
            if advice != 0 {
                ok!(urEnqueueUSMAdvise(gpu.queue, at, MIB, advice, null_mut()));
                ok!(urQueueFinish(gpu.queue));
            }
            ok!(urUSMFree(gpu.context, at));
            at
        });
        // The simulated device never gives an address out twice so soon.
        assert!(blocks[0] == blocks[1] && blocks[1] != blocks[2], "{blocks:?}");
    });
    machine.run_child().well();
}

/// The simulated driver charges nothing for these, so it is told that memory has run out.
#[test]
#[ignore = "needs scripts/install-packages"]
fn modules_graphs_and_launches_can_have_it() {
    let machine = Machine::with_child(&CUDA, || {
        let client = Client::start();
        let gpu = client.open(0);
        let run_out_at = |call: &str| {
            ok!(urUSMFree(gpu.context, gpu.try_allocate(MIB).unwrap()));
            CUDA.control(&format!("fail {call} {}", CUDA.out_of_memory));
        };
        let word = gpu.zeros(1);
        run_out_at("cuModuleLoadDataEx");
        let add = gpu.try_build().unwrap();
        run_out_at("cuLaunchKernelEx");
        add.launch(&gpu, word as usize);

        let stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC;
        let description = ur_exp_command_buffer_desc_t { stype, ..Default::default() };
        let commands = create!(urCommandBufferCreateExp(gpu.context, gpu.device, &description));
        let zero = c"".as_ptr().cast();
        ok!(urCommandBufferAppendUSMFillExp(
            commands,
            word,
            zero,
            1,
            4,
            0,
            null(),
            0,
            null(),
            null_mut(),
            null_mut(),
            null_mut()
        ));
        run_out_at("cuGraphInstantiateWithFlags");
        ok!(urCommandBufferFinalizeExp(commands));
        ok!(urCommandBufferReleaseExp(commands));
        assert_eq!((CUDA.count("heal"), gpu.take(word, 1)), (0, vec![1]));
    });
    assert_eq!(machine.run_child().well().stderr, "");
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_mapping_whose_access_is_refused_is_undone() {
    let mut machine = Machine::with_child(&CUDA, || {
        let client = Client::start();
        let (gpu, size) = (client.open(0), 2 * MIB);
        let physical = create!(urPhysicalMemCreate(gpu.context, gpu.device, size, null()));
        let at = create!(urVirtualMemReserve(gpu.context, null(), size));
        let access = UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE;
        let map = || ur!(urVirtualMemMap(gpu.context, at, size, physical, 0, access));
        assert_eq!([map(), map()], [UR_RESULT_ERROR_INVALID_VALUE, UR_RESULT_SUCCESS]);
        ok!(urVirtualMemUnmap(gpu.context, at, size));
        ok!(urVirtualMemFree(gpu.context, at, size));
        ok!(urPhysicalMemRelease(physical));
    });
    machine.steer("fail cuMemSetAccess 1").run_child().well();
}
