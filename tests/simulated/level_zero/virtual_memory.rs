//! Virtual memory, on drivers before and after they learnt to map from an offset.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use ur_sys::*;

use crate::simulated::client::{Client, Gpu};
use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::LEVEL_ZERO;

const PAGE: usize = 64 << 10;
const READ_WRITE: u32 = UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE;
const READ_ONLY: u32 = UR_VIRTUAL_MEM_ACCESS_FLAG_READ_ONLY;

/// A reservation, and physical memory of the same size.
struct Range<'a> {
    gpu: &'a Gpu,
    start: *mut c_void,
    size: usize,
    physical: ur_physical_mem_handle_t,
}

impl<'a> Range<'a> {
    fn new(gpu: &'a Gpu, size: usize) -> Self {
        let physical = create!(urPhysicalMemCreate(gpu.context, gpu.device, size, null()));
        Self { gpu, start: create!(urVirtualMemReserve(gpu.context, null(), size)), size, physical }
    }

    fn at(&self, place: usize) -> *mut c_void {
        self.start.wrapping_byte_add(place)
    }

    fn try_map(&self, place: usize, size: usize, offset: usize) -> ur_result_t {
        let (context, at) = (self.gpu.context, self.at(place));
        ur!(urVirtualMemMap(context, at, size, self.physical, offset, READ_WRITE))
    }

    /// Runs `body` while the memory from `offset` is mapped at the start.
    fn with_mapping(&self, size: usize, offset: usize, body: impl FnOnce()) {
        assert_eq!(self.try_map(0, size, offset), UR_RESULT_SUCCESS);
        body();
        ok!(urVirtualMemUnmap(self.gpu.context, self.start, size));
    }

    fn write(&self, place: usize, word: u32) {
        self.gpu.copy(self.at(place), (&raw const word).cast(), 1);
        ok!(urQueueFinish(self.gpu.queue));
    }

    fn read(&self, place: usize) -> u32 {
        let mut word = 0_u32;
        self.gpu.copy((&raw mut word).cast(), self.at(place), 1);
        ok!(urQueueFinish(self.gpu.queue));
        word
    }
}

impl Drop for Range<'_> {
    fn drop(&mut self) {
        ok!(urVirtualMemFree(self.gpu.context, self.start, self.size));
        ok!(urPhysicalMemRelease(self.physical));
    }
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_mapping_keeps_its_offset_whatever_its_access() {
    let machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let gpu = client.open(0);
        let range = Range::new(&gpu, 2 * PAGE);
        range.with_mapping(2 * PAGE, 0, || {
            range.write(0, 1);
            range.write(PAGE, 2);
        });
        range.with_mapping(PAGE, PAGE, || {
            assert_eq!(range.read(0), 2);
            for access in [READ_ONLY, READ_WRITE] {
                ok!(urVirtualMemSetAccess(gpu.context, range.start, PAGE, access));
                assert_eq!(range.read(0), 2);
            }
            range.write(0, 3);
        });
        range.with_mapping(2 * PAGE, 0, || assert_eq!([0, PAGE].map(|it| range.read(it)), [1, 3]));
    });
    machine.run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn each_mapping_of_a_reservation_has_its_own_access() {
    let machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let gpu = client.open(0);
        let (range, other) = (Range::new(&gpu, 2 * PAGE), Range::new(&gpu, PAGE));
        range.with_mapping(PAGE, 0, || {
            let second = range.at(PAGE);
            ok!(urVirtualMemMap(gpu.context, second, PAGE, other.physical, 0, READ_ONLY));
            ok!(urVirtualMemSetAccess(gpu.context, range.start, PAGE, READ_ONLY));
            ok!(urVirtualMemSetAccess(gpu.context, range.start, 2 * PAGE, READ_WRITE));
            range.write(PAGE, 7);
            assert_eq!(range.read(PAGE), 7);
            ok!(urVirtualMemUnmap(gpu.context, second, PAGE));
        });
    });
    machine.run_child().well();
}

/// SYCL asks for the granularity of one byte, and from 2 MiB on the driver wants larger pages.
#[test]
#[ignore = "needs scripts/install-packages"]
fn any_multiple_of_the_recommended_granularity_is_mapped() {
    let machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let (gpu, mut unit) = (client.open(0), 0_usize);
        let (name, out) = (UR_VIRTUAL_MEM_GRANULARITY_INFO_RECOMMENDED, (&raw mut unit).cast());
        ok!(urVirtualMemGranularityGetInfo(gpu.context, gpu.device, 1, name, 8, out, null_mut()));
        let range = Range::new(&gpu, 35 * unit);
        range.with_mapping(unit, 33 * unit, || range.write(0, 7));
        range.with_mapping(35 * unit, 0, || assert_eq!(range.read(33 * unit), 7));
    });
    machine.run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn an_offset_that_the_driver_would_ignore_is_refused() {
    let mut machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let gpu = client.open(0);
        let range = Range::new(&gpu, 2 * PAGE);
        assert_eq!(range.try_map(0, PAGE, PAGE), UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
        mentions(&client.last_error().0, &["offset", "26.27"]);
    });
    machine.steer("answer zeDriverGetProperties 38646").run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn the_drivers_refusals_are_explained() {
    let machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let gpu = client.open(0);
        let range = Range::new(&gpu, 64 * PAGE);
        range.with_mapping(PAGE, 0, || {
            assert_ne!(range.try_map(PAGE, PAGE, PAGE), UR_RESULT_SUCCESS);
            mentions(&client.last_error().0, &["zeVirtualMemMap", "one address at a time"]);
        });
        assert_eq!(range.try_map(0, PAGE, 33 * PAGE), UR_RESULT_ERROR_UNSUPPORTED_ALIGNMENT);
        mentions(&client.last_error().0, &["zeVirtualMemMap", "recommended granularity"]);
    });
    machine.run_child().well();
}
