//! `urus profile`, on a SYCL program.

use std::fs;

use serde_json::Value;

use super::programs::{BUGS, prepare};
use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::CUDA;

/// The cells of the row that ends so.
fn row<'a>(summary: &'a str, end: &str) -> Vec<&'a str> {
    let row = summary.lines().find(|line| line.ends_with(end));
    row.unwrap_or_else(|| panic!("no {end} in {summary}")).split_whitespace().collect()
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn child_processes_are_added_up_and_each_command_has_an_arrow_from_its_call() {
    let mut machine = prepare(Machine::new(&CUDA), "gpu");
    machine.steer("allow-leaks").without_cache().set("PROGRAM", &*BUGS);
    let twice = r#"urus profile --trace trace.json -- sh -c "$PROGRAM none none; $PROGRAM none""#;
    let ended = machine.shell(twice).well();
    assert_eq!(ended.stdout, "the sum is 224\n".repeat(3));
    mentions(
        &ended.stderr,
        &["2 processes", "compiled", "3 kernels", "for a queue", "device memory of"],
    );
    let (kernel, copy) = (row(&ended.stderr, "::tree"), row(&ended.stderr, "device to pageable"));
    assert!(kernel[2] == "3" && kernel[5].parse::<u32>().unwrap() > 0, "{kernel:?}");
    assert_eq!((copy[2], copy[5]), ("3", "12"));

    let trace = fs::read(machine.path("trace.json")).unwrap();
    let events: Vec<Value> = serde_json::from_slice(&trace).unwrap();
    let of_phase = |phase: &'static str| events.iter().filter(move |it| it["ph"] == phase);
    assert_eq!([of_phase("s").count(), of_phase("f").count()], [3 * 4 + 2; 2]);
    for (call, run) in of_phase("s").zip(of_phase("f")) {
        assert!(call["id"] == run["id"] && call["ts"].as_f64() <= run["ts"].as_f64());
        let track = of_phase("M").find(|it| it["tid"] == run["tid"]).unwrap();
        mentions(track["args"]["name"].as_str().unwrap(), &["queue ", "Simulated"]);
    }
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_crash_leaves_what_came_before_it_and_the_variable_alone_records() {
    let mut machine = prepare(Machine::host(), "cpu");
    // The program throws at a part that it does not have.
    let run = ["--", BUGS.to_str().unwrap(), "none", "absent"];
    let ended = machine.urus(&[&["profile"][..], &run].concat());
    assert_eq!((ended.status.code(), row(&ended.stderr, "::tree")[2]), (Some(134), "1"));

    machine.set("URUS_PROFILE", "records").urus(&[&["run"][..], &run].concat());
    let ended = machine.unset("URUS_PROFILE").urus(&["profile", "--from", "records"]).well();
    assert_eq!(row(&ended.stdout, "::lanes")[2], "1");
}
