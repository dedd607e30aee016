//! `urus check`, on a SYCL program with a bug of each kind, and on right ones.

use std::fs;

use serde_json::Value;

use super::programs::{BUGS, build, prepare};
use crate::simulated::machine::{Ended, Machine, mentions};
use crate::simulated::vendors::{CUDA, HIP};
use crate::support::*;

const SOURCE: &str = include_str!("../clients/sycl_bugs.cpp");

/// A kernel, its problem, the count, and a part of the description.
type Bug = (&'static str, &'static str, u64, &'static str);

const MEMORY_BUGS: [Bug; 10] = [
    ("overrun", "out-of-bounds", 6, "bytes past the end of 256 bytes of device USM"),
    ("underrun", "out-of-bounds", 1, "a read of 4 bytes, 4 bytes before 256 bytes"),
    ("neighbour", "out-of-bounds", 1, "; that is 0 bytes into 256 bytes of device USM"),
    ("misaligned", "misaligned", 1, "1 bytes into 256 bytes"),
    ("null", "null-pointer", 1, "a write of 4 bytes at 0x61a80"),
    ("indirect", "out-of-bounds", 1, "0 bytes past the end of 256 bytes of device USM"),
    ("stale", "use-after-free", 1, "12 bytes into 256 bytes of device USM, which has been freed"),
    ("past_buffer", "out-of-bounds", 1, "0 bytes past the end of 256 bytes of a buffer"),
    ("past_private", "out-of-bounds", 8, "0 bytes past the end of 32 bytes of private memory"),
    ("past_local", "out-of-bounds", 1, "0 bytes past the end of 256 bytes of local memory"),
];
const BARRIER_BUG: Bug = ("half_barrier", "divergent-barrier", 32, "only part of the work-group");
const LOCAL_BUGS: [Bug; 2] = [
    ("race", "local-race", 63, "which work-item 0 of the group has used"),
    ("unwritten", "unwritten-local", 2, "at offset 4 of local memory"),
];
const GPU_BUG: Bug = ("pageable", "host-memory", 1, "which is in no USM or buffer");

fn check(machine: &Machine, options: &[&str], parts: &[&str]) -> (Ended, Vec<Value>) {
    let program = ["--json", "found.json", "--", BUGS.to_str().unwrap()];
    let ended = machine.urus(&[&["check"], options, &program, parts].concat());
    let found: Value =
        serde_json::from_slice(&fs::read(machine.path("found.json")).unwrap()).unwrap();
    (ended, found["findings"].as_array().unwrap().clone())
}

fn finds(machine: &Machine, parts: &[&str], bugs: &[Bug]) -> Ended {
    let (ended, found) = check(machine, &[], &[&["memory", "barrier", "none"], parts].concat());
    assert_eq!((ended.status.code(), &*ended.complaints), (Some(1), ""), "{ended:#?}");
    assert_eq!(ended.stdout, "the neighbour has 7\nthe sum is 224\n", "{}", ended.stderr);
    let bugs = Vec::from_iter(MEMORY_BUGS.iter().chain([&BARRIER_BUG]).chain(bugs));
    for &&(kernel, problem, count, description) in &bugs {
        let text = |it: &Value, key: &str| it[key].as_str().unwrap_or_default().to_owned();
        let finding = found.iter().find(|it| text(it, "kernel").ends_with(&format!("::{kernel}")));
        let finding = finding.unwrap_or_else(|| panic!("no {kernel} in {}", ended.stderr));
        assert!(finding["problem"] == problem && finding["count"] == count, "{finding:#}");
        mentions(&text(finding, "description"), &[description]);
        if let Some(line) = SOURCE.lines().position(|it| it.ends_with(&format!("// {kernel}"))) {
            mentions(&text(finding, "source"), &[&format!("sycl_bugs.cpp:{}", line + 1)]);
        }
    }
    let reports = ended.stderr.matches("URUS CHECK").count();
    assert_eq!([found.len(), reports], [bugs.len(); 2], "{}", ended.stderr);
    ended
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn each_bug_is_found_once_on_the_host() {
    let ended = finds(&prepare(Machine::host(), "cpu"), &["local"], &LOCAL_BUGS);
    mentions(&ended.stderr, &["Allocated:   make_array", "Freed:       memory_bugs", "13 places"]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn and_through_the_cuda_adapter() {
    let mut machine = prepare(Machine::new(&CUDA), "gpu");
    finds(machine.steer("allow-leaks; delay 2"), &[], &[]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn and_in_amds_machine_code() {
    let mut machine = prepare(Machine::new(&HIP), "gpu");
    machine.preload_rocms_cxx_library().steer("allow-leaks; interpret gfx1100");
    finds(&machine, &["gpu"], &[GPU_BUG]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn what_is_suppressed_is_no_failure_and_the_variable_alone_reports() {
    let mut machine = prepare(Machine::host(), "cpu");
    fs::write(machine.path("known"), "Local-Race ::race\r\n* sycl_bugs.cpp\r\n").unwrap();
    let (ended, found) = check(&machine, &["--suppressions", "known"], &["local"]);
    assert_eq!((ended.well().stderr, found), ("urus check: nothing found\n".into(), Vec::new()));

    let program = BUGS.to_str().unwrap();
    fs::write(machine.path("known"), "overrun\n").unwrap();
    let ended = machine.urus(&["check", "--suppressions", "known", "--", program]);
    assert_eq!(ended.status.code(), Some(2));
    mentions(&ended.stderr, &["known: line 1", "out-of-bounds"]);

    let ended = machine.set("URUS_CHECK", "1").urus(&["run", "--", program, "local"]);
    mentions(&ended.well().stderr, &["URUS CHECK: local-race", "URUS CHECK: unwritten-local"]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn the_suites_kernels_get_no_report() {
    let cases =
        "launch. repetition. group. collective. divergence. pointer. language. buffer. update.";
    let ended =
        Machine::host().shell(&format!("urus check -- \"$0\" conform --adapter host {cases}"));
    assert_eq!(ended.well().stderr, "urus check: nothing found\n");
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn dpnps_read_past_its_local_memory_is_found_and_nothing_else() {
    let mut machine = Machine::host();
    machine.activate("sycl").set("PYTHONPATH", format!("{ROOT}/tests/clients"));
    let script = "import dpnp.tensor as t; x = t.arange(10.0); print(t.sum(x[x > 5]))";
    let ended = machine.urus(&["check", "--adapter", "host", "--", "python", "-c", script]);
    assert_eq!((ended.status.code(), &*ended.stdout), (Some(1), "30.\n"), "{}", ended.stderr);
    mentions(&ended.stderr, &["1 place", "a read of local memory in", "masked_extract"]);

    fs::write(machine.path("known"), "out-of-bounds masked_extract").unwrap();
    let tests =
        "pytest -q -n 2 -p no:cacheprovider -p spread --spread 40 --pyargs dpnp.tests.tensor";
    let command = format!("urus check --suppressions known --adapter host -- python -B -m {tests}");
    let ended = machine.shell(&command).well();
    mentions(&ended.stdout, &[" passed"]);
    assert_eq!(ended.stderr, "urus check: nothing found\n");
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_program_with_sanitized_kernels_is_sent_here_in_one_line() {
    let program = build("sycl_lines", &["-Xarch_device", "-fsanitize=address"]);
    let ended = prepare(Machine::host(), "cpu").urus(&["run", "--", program.to_str().unwrap()]);
    assert_eq!((ended.status.code(), ended.stderr.lines().count()), (Some(2), 1), "{ended:?}");
    mentions(&ended.stderr, &["-fsanitize=address", "urus check"]);
}
