//! The habits of HIP's releases, and the places where ROCm is installed.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use ur_sys::*;

use crate::simulated::client::Client;
use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::HIP;

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_dimension_past_32_bits_never_reaches_hip() {
    let machine = Machine::with_child(&HIP, || {
        let client = Client::start();
        let gpu = client.open(0);
        let (add, at) = (gpu.try_build().unwrap(), gpu.zeros(1));
        let result = add.try_range(&gpu, at as usize, [(1 << 32) + 256, 256], null_mut());
        assert_eq!(result, UR_RESULT_ERROR_INVALID_VALUE);
        mentions(&client.last_result().1, &["dimension 0 has 4294967552"]);
        assert_eq!((HIP.count("calls hipModuleLaunchKernel"), gpu.take(at, 1)), (0, vec![0]));
    });
    machine.run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_release_passes_a_blocked_stream_on_the_same_hardware_queue() {
    let mut machine = Machine::new(&HIP);
    machine.set("GPU_MAX_HW_QUEUES", "1");
    let run = machine.urus(&["conform", "--adapter", "hip", "--device", "hip:1", "independence."]);
    mentions(&run.well().stdout, &[" 0 failed"]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn rocm_6_0_copies_a_box_row_by_row() {
    let mut machine = Machine::new(&HIP);
    machine.steer("answer hipDriverGetVersion 60032831; fail hipMemcpy2DAsync 1 always");
    let run = machine.urus(&["conform", "--adapter", "hip", "--device", "hip:1", "rectangle."]);
    mentions(&run.well().stdout, &[" 0 failed"]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn freed_addresses_serve_again_and_go_back_to_hip_only_when_old() {
    let machine = Machine::with_child(&HIP, || {
        let client = Client::start();
        let gpu = client.open(0);
        let reserve_and_free = |mebibytes: usize| {
            let at = create!(urVirtualMemReserve(gpu.context, null(), mebibytes << 20));
            ok!(urVirtualMemFree(gpu.context, at, mebibytes << 20));
            at
        };
        let calls = || ["Reserve", "Free"].map(|it| HIP.count(&format!("calls hipMemAddress{it}")));
        assert_eq!(reserve_and_free(1), reserve_and_free(1));
        assert_eq!(calls(), [1, 0]);
        (2..=70).for_each(|size| _ = reserve_and_free(size));
        assert_eq!(calls(), [70, 6]);
    });
    machine.run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn work_that_is_running_at_exit_ends_before_hips_handlers_run() {
    static WORDS: OnceLock<usize> = OnceLock::new();
    const LAUNCHES: usize = 8;
    extern "C" fn after_our_handler() {
        // SAFETY: it is pinned memory that is never freed.
        let words = unsafe { (*WORDS.get().unwrap() as *const [u32; LAUNCHES]).read_volatile() };
        eprintln!("unwritten: {}", words.iter().filter(|&&word| word == 0).count());
    }
    let mut machine = Machine::with_child(&HIP, || {
        let client = Box::leak(Box::new(Client::start()));
        // SAFETY: the handler is a plain function.
        unsafe { libc::atexit(after_our_handler) };
        let gpu = Box::leak(Box::new(client.open(0)));
        let add = Box::leak(Box::new(gpu.try_build().unwrap()));
        let words = create!(urUSMHostAlloc(gpu.context, null(), null_mut(), 4 * LAUNCHES));
        // SAFETY: that is their size.
        unsafe { words.write_bytes(0, 4 * LAUNCHES) };
        let words = *WORDS.get_or_init(|| words as usize);
        // The device holds most work back, so one of several launches is sure to be waiting.
        gpu.go_out_of_order();
        HIP.control("delay 60000");
        (0..LAUNCHES).for_each(|index| add.launch(gpu, words + 4 * index));
    });
    assert_eq!(machine.steer("allow-leaks").run_child().well().stderr, "unwritten: 0\n");
}

/// Puts a HIP into `folder`, and gives its file.
fn install(folder: &Path) -> PathBuf {
    fs::create_dir_all(folder).unwrap();
    symlink(HIP.driver_file(), folder.join(HIP.driver)).unwrap();
    folder.join(HIP.driver)
}

fn is_chosen(machine: &Machine, file: &Path) {
    let report = machine.urus(&["doctor"]);
    mentions(&report.stdout, &[&format!("{} is HIP 6.3", file.display()), "Simulated"]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn rocm_path_comes_before_the_systems_hip() {
    let mut machine = Machine::new(&HIP);
    let (root, file) = (machine.path("rocm"), install(&machine.path("rocm/lib")));
    is_chosen(machine.set("ROCM_PATH", root), &file);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn the_search_goes_past_a_hip_that_is_refused_and_into_wheels() {
    let mut machine = Machine::new(&HIP);
    // It loads, and is no HIP.
    let impostor = machine.path("lib").join(HIP.driver);
    fs::remove_file(&impostor).unwrap();
    symlink(HIP.adapter_file(), impostor).unwrap();

    let file = install(&machine.path("env/lib/python3.12/site-packages/_rocm_sdk_core/lib"));
    let environment = machine.path("env");
    is_chosen(machine.set("VIRTUAL_ENV", environment), &file);
}
