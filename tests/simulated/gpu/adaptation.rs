//! What an adapter does unasked with launches that repeat: it batches them, and builds variants.

use std::ptr::null_mut;
use std::time::Duration;

use ur_sys::*;

use crate::simulated::client::{Client, Gpu};
use crate::simulated::machine::{Machine, be_child, mentions};
use crate::simulated::vendors::{CUDA, Vendor};

for_cuda_hip_and_hsa!(a_hot_kernel_gets_a_variant_that_the_next_process_finds);

fn calls(name: &str) -> usize {
    CUDA.count(&format!("calls {name}"))
}

/// Adds 1 to a word `count` times, and gives the sum.
fn count_up(gpu: &Gpu, count: u32) -> u32 {
    let (add, word) = (gpu.try_build().unwrap(), gpu.zeros(1));
    (0..count).for_each(|_| add.launch(gpu, word as usize));
    gpu.take(word, 1)[0]
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_chain_goes_out_as_graphs_unless_that_is_turned_off() {
    let mut machine = Machine::with_child(&CUDA, || {
        let client = Client::start();
        assert_eq!(count_up(&client.open(0), 600), 600);
        let [launches, graphs, built] =
            ["cuLaunchKernelEx", "cuGraphLaunch", "cuGraphCreate"].map(calls);
        if std::env::var("URUS_BATCHING").unwrap() == "0" {
            return assert_eq!([launches, graphs], [600, 0]);
        }
        // A slow machine makes windows of any length, each of which is built once.
        assert!(launches == 0 && graphs >= 50 && built <= 12, "{launches} {graphs} {built}");
    });
    for policy in ["always", "0"] {
        machine.set("URUS_BATCHING", policy).run_child().well();
    }
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn launches_that_stand_alone_are_made_within_the_call() {
    let machine = Machine::with_child(&CUDA, || {
        let client = Client::start();
        let gpu = client.open(0);
        let (add, word) = (gpu.try_build().unwrap(), gpu.zeros(1));
        for made in 1..=100 {
            std::thread::sleep(Duration::from_micros(100));
            add.launch(&gpu, word as usize);
            assert_eq!(calls("cuLaunchKernelEx"), made);
        }
        assert_eq!(gpu.take(word, 1), [100]);
    });
    machine.run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_chain_that_cannot_be_a_graph_is_launched_one_by_one() {
    let mut machine = Machine::with_child(&CUDA, || {
        let client = Client::start();
        assert_eq!(count_up(&client.open(0), 100), 100);
        assert_eq!(calls("cuLaunchKernelEx"), 100);
    });
    machine.set("URUS_BATCHING", "always");
    let steps = ["Create", "AddKernelNode_v2", "InstantiateWithFlags", "Launch"];
    for step in steps {
        machine.steer(&format!("fail cuGraph{step} 2 always")).run_child().well();
    }
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_held_launch_that_fails_names_its_kernel() {
    let mut machine = Machine::with_child(&CUDA, || {
        let client = Client::start();
        let gpu = client.open(0);
        let (add, word) = (gpu.try_build().unwrap(), gpu.zeros(1));
        CUDA.control("fail cuGraphLaunch 701 always");
        CUDA.control("fail cuLaunchKernelEx 701");
        add.launch(&gpu, word as usize);
        assert_eq!(ur!(urQueueFinish(gpu.queue)), UR_RESULT_ERROR_OUT_OF_RESOURCES);
        mentions(&client.last_result().1, &["LAUNCH_OUT_OF_RESOURCES", "add"]);
        assert_eq!(gpu.take(word, 1), [0]);
    });
    machine.set("URUS_BATCHING", "always").run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn an_update_changes_the_graph_that_a_command_buffer_has() {
    let mut machine = Machine::new(&CUDA);
    machine.steer("fail cuGraphInstantiateWithFlags 1 2");
    let case = "update.changes_a_value_and_keeps_the_rest";
    let ended = machine.urus(&["conform", "--adapter", "cuda", "--device", "cuda:0", case]);
    mentions(&ended.well().stdout, &["2 passed, 0 failed"]);
}

fn a_hot_kernel_gets_a_variant_that_the_next_process_finds(vendor: &'static Vendor) {
    be_child(|| {
        let client = Client::start();
        let gpu = client.open(0);
        let (add, words) = (gpu.try_build().unwrap(), gpu.zeros(2048));
        let launches = std::env::var("LAUNCHES").unwrap().parse().unwrap();
        for _ in 0..launches {
            let result = add.try_range(&gpu, words as usize, [2048, 64], null_mut());
            assert_eq!(result, UR_RESULT_SUCCESS);
        }
        assert_eq!(gpu.take(words, 2048), [launches; 2048]);
    });
    let mut machine = Machine::new(vendor);
    machine.without_cache().set(&vendor.log_variable(), "level:debug");
    let mut log = |policy: &str, launches: &str| {
        machine.set("URUS_VARIANTS", policy).set("LAUNCHES", launches).run_child().well().stderr
    };
    let built = "kernel add has a variant";
    assert!(!log("0", "20").contains(built) && !log("", "7").contains(built));
    mentions(&log("always", "1"), &[built]);
    assert!(!log("always", "20").contains(built));
}
