//! The suite under the checkers of Intel's validation layer, which only print what they find.

use std::mem;

use super::rig::driver_1_6;
use crate::simulated::client::Client;
use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::LEVEL_ZERO;

const LEAK_CHECKER: &str = "ZEL_ENABLE_BASIC_LEAK_CHECKER";
/// This one keeps its records without a lock, so it can watch only one thread.
const EVENTS_CHECKER: &str = "ZEL_ENABLE_EVENTS_CHECKER";
const HEADING: &str = "Check balance of create/destroy calls";

/// All that was printed but for the balanced rows of the leak checker's table, which is always there.
fn complaints(stderr: &str) -> Vec<&str> {
    assert!(stderr.contains(HEADING), "Intel's layer did not run:\n{stderr}");
    let is_table = |line: &str| {
        line == HEADING
            || line.starts_with("during ")
            || line.starts_with("-----")
            || line.contains("\\--->")
            || line.ends_with('|')
    };
    stderr.lines().filter(|line| line.contains("LEAK") || !is_table(line)).collect()
}

/// Runs the cases that `filters` choose on the second of two devices.
fn conform(machine: &mut Machine, commands: &str, filters: &[&str]) -> String {
    machine.set(LEAK_CHECKER, "1").steer(&format!("{}; {commands}", LEVEL_ZERO.strictest));
    // Some cases leak on purpose, and a forked child would print all that its parent had live.
    let common =
        "conform --adapter level_zero --device level_zero:1 --skip without_releasing --skip fork";
    let arguments: Vec<_> = common.split(' ').chain(filters.iter().copied()).collect();
    let ended = machine.urus(&arguments).well();
    assert_eq!(complaints(&ended.stderr), [""; 0]);
    println!("{}", ended.stdout);
    ended.stdout
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn the_suite_leaks_nothing() {
    conform(&mut Machine::new(&LEVEL_ZERO), "", &[]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn the_suite_misuses_no_event() {
    let one_thread = ["--skip", "stress.", "--skip", "model.", "--skip", "thread"];
    conform(Machine::new(&LEVEL_ZERO).set(EVENTS_CHECKER, "1"), "", &one_thread);
}

/// Intel's certification checker refuses each call that is newer than the driver.
#[test]
#[ignore = "needs scripts/install-packages"]
fn the_suite_passes_on_the_oldest_driver() {
    let mut machine = Machine::new(&LEVEL_ZERO);
    machine.set("ZEL_ENABLE_CERTIFICATION_CHECKER", "1");
    let report = conform(&mut machine, &driver_1_6(30872), &["--skip", "stress."]);
    mentions(&report, &["lacks host tasks", "lacks host memory registration"]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn the_suite_passes_on_devices_that_are_not_peers() {
    conform(&mut Machine::new(&LEVEL_ZERO), "answer zeDeviceCanAccessPeer 0", &["two_devices."]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_planted_leak_is_caught() {
    let mut machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let gpu = client.open(0);
        gpu.zeros(1);
        mem::forget((gpu, client));
    });
    let stderr = machine.set(LEAK_CHECKER, "1").steer("allow-leaks").run_child().well().stderr;
    mentions(
        &complaints(&stderr).concat(),
        &["zeContextDestroy", "zeCommandListDestroy", "LEAK = 1"],
    );
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_planted_misuse_of_an_event_is_caught() {
    let mut machine = Machine::with_child(&LEVEL_ZERO, super::strictness::signal_twice);
    machine.set(LEAK_CHECKER, "1").set(EVENTS_CHECKER, "1");
    mentions(&complaints(&machine.run_child().stderr).concat(), &["Warning", "previously used"]);
}
