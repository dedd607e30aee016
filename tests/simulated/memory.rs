//! The cache of freed memory, seen from the driver's side.

use ur_sys::*;

use crate::simulated::client::Session;
use crate::simulated::machine::Machine;
use crate::simulated::vendors::Vendor;

for_each_vendor!(freed_memory_is_reused, the_cache_can_be_turned_off, the_cache_is_given_back);

const MIB: usize = 1 << 20;

/// Allocates and frees each size in turn, and counts the calls that reach the driver.
fn driver_allocations(vendor: &'static Vendor, sizes: &[usize]) -> usize {
    let session = Session::start();
    let gpu = session.open(0);
    let calls = || vendor.count(&format!("calls {}", vendor.allocate));
    let before = calls();
    for &size in sizes {
        let memory = gpu.try_allocate(size).unwrap();
        ok!(urUSMFree(gpu.context, memory));
    }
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
