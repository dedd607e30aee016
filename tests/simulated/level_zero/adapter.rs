//! The adapter's own paths that the suite cannot reach.

use std::fs;
use std::process::Command;
use std::ptr::{null, null_mut};

use ur_sys::*;

use super::rig::two_gpus;
use crate::simulated::client::{Add, Client, Gpu};
use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::LEVEL_ZERO;

/// An ELF file for Intel's GPUs that has the suite's SPIR-V in this section, and no machine code.
fn image(section: &str) -> Vec<u8> {
    const EM_INTELGT: u16 = 205;
    let spirv = concat!(env!("CARGO_MANIFEST_DIR"), "/../conformance/kernels/basics.spv");
    let mut objcopy = Command::new("objcopy");
    objcopy.args(["-Ibinary", "-Oelf64-little", &format!("--rename-section=.data={section}")]);
    assert!(objcopy.args([spirv, "image"]).status().unwrap().success());
    let mut image = fs::read("image").unwrap();
    image[18..20].copy_from_slice(&EM_INTELGT.to_le_bytes());
    image
}

fn load(gpu: &Gpu, image: &[u8]) -> Result<Add, ur_result_t> {
    gpu.build_add(gpu.try_load(image)?)
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_native_image_runs_and_a_wrong_one_is_invalid() {
    let machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let gpu = client.open(0);
        let good = image(".spv");
        let (add, memory) = (load(&gpu, &good).unwrap(), gpu.zeros(1));
        add.launch(&gpu, memory as usize);
        assert_eq!(gpu.take(memory, 1), [1]);

        for (bad, cause) in [
            (&good[..good.len() - 8], "not an image for an Intel GPU"),
            (&image(".text.other_gpu"), "ZE_RESULT_ERROR_INVALID_NATIVE_BINARY"),
        ] {
            assert_eq!(load(&gpu, bad).err(), Some(UR_RESULT_ERROR_INVALID_BINARY));
            mentions(&client.last_error().0, &[cause]);
        }
    });
    machine.run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn rows_may_be_more_than_32_bits_apart() {
    const PITCH: usize = (1 << 32) + 64;
    let mut machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let gpu = client.open(0);
        let (sparse, mut rows) =
            (gpu.try_allocate(3 * PITCH).unwrap(), [[1_u32, 2], [3, 4], [5, 6]]);
        let (queue, from) = (gpu.queue, rows.as_mut_ptr().cast());
        ok!(urEnqueueUSMMemcpy2D(queue, true, sparse, PITCH, from, 8, 8, 3, 0, null(), null_mut()));
        for (index, expected) in rows.into_iter().enumerate() {
            let (mut row, from) = ([0_u32; 2], sparse.wrapping_byte_add(index * PITCH));
            let to = row.as_mut_ptr().cast();
            ok!(urEnqueueUSMMemcpy(queue, true, to, from, 8, 0, null(), null_mut()));
            assert_eq!(row, expected);
        }
        ok!(urUSMFree(gpu.context, sparse));
    });
    machine.steer("memory 16384").run_child().well();
}

/// Each event is released, and so recorded again, while the other queue still waits for it.
#[test]
#[ignore = "needs scripts/install-packages"]
fn native_events_are_reused_but_never_too_soon() {
    const ROUNDS: u32 = 10_000;
    let mut machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let gpu = client.open(0);
        let other = create!(urQueueCreate(gpu.context, gpu.device, null()));
        let (add, memory) = (gpu.try_build().unwrap(), gpu.zeros(1));
        for _ in 0..ROUNDS {
            let event = add.launch_with_event(&gpu, memory as usize);
            ok!(urEnqueueEventsWait(other, 1, &event, null_mut()));
            ok!(urEventRelease(event));
        }
        ok!(urQueueFinish(other));
        ok!(urQueueRelease(other));
        assert_eq!(gpu.take(memory, 1), [ROUNDS]);
        // The host can run ahead only as far as the test driver's two queues are long.
        let made = LEVEL_ZERO.count("made event");
        assert!(made < ROUNDS as usize / 2, "{made} events were made");
    });
    machine.steer("delay 20").run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_copy_between_strangers_keeps_its_place_in_the_queue() {
    let mut machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let [near, far] = two_gpus(&client);
        let (here, there, back) = (near.zeros(1), far.zeros(1), near.zeros(1));
        let seven = std::ptr::from_ref(&7_u32).cast();
        ok!(urEnqueueUSMFill(near.queue, here, 4, seven, 4, 0, null(), null_mut()));
        near.copy(there, here, 1);
        near.copy(back, there, 1);
        assert_eq!([back, there, here].map(|at| near.take(at, 1)[0]), [7; 3]);
    });
    machine.steer("devices 2; delay 20; answer zeDeviceCanAccessPeer 0").run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn the_sycl_compilers_options_become_those_of_intels() {
    let machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        for (given, expected) in [
            (c"-O0", c"-ze-opt-disable"),
            (c"-O3", c"-ze-opt-level=2"),
            (c"-ftarget-compile-fast", c"-igc_opts 'PartitionUnit=1,SubroutineThreshold=50000'"),
            (c"-foffload-fp32-prec-div", c"-ze-fp32-correctly-rounded-divide-sqrt"),
            (c"-foffload-fp32-prec-sqrt", c"-ze-fp32-correctly-rounded-divide-sqrt"),
        ] {
            let mut text = null();
            ok!(urPlatformGetBackendOption(client.platform, given.as_ptr(), &mut text));
            // SAFETY: the adapter gives a static C string.
            assert_eq!(unsafe { std::ffi::CStr::from_ptr(text) }, expected);
        }
    });
    machine.run_child().well();
}
