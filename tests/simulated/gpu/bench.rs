//! `urus bench` does and checks its work. No time is judged here.

use serde_json::Value;

use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::CUDA;

/// The outcomes of the baseline and of our column, by row.
fn outcomes(json: &str) -> Vec<[String; 3]> {
    let report: Value = serde_json::from_str(json).unwrap();
    let outcome = |row: &Value| {
        let fields = [&row["name"], &row["cells"][0]["outcome"], &row["cells"][1]["outcome"]];
        fields.map(|field| field.as_str().unwrap().to_owned())
    };
    report["rows"].as_array().unwrap().iter().map(outcome).collect()
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_failing_cell_leaves_the_others_running() {
    let ended = Machine::new(&CUDA).urus(&["bench", "--small", "--rounds", "2", "--json"]);
    let rows = outcomes(&ended.stdout);
    assert_eq!(rows.len(), 27);
    // The test driver cannot run the kernels that were CUDA C++.
    let outcome = |is_cuda_cpp| if is_cuda_cpp { "failed" } else { "measured" };
    for [name, baseline, ours] in &rows {
        let is_spin = name == "launch-independent";
        assert_eq!(baseline, outcome(is_spin || name.starts_with("spirv-")), "{name}: {ended:?}");
        assert_eq!(ours, outcome(is_spin), "{name}: {ended:?}");
    }
    assert!(ended.complaints.lines().all(|line| line.contains("cannot be emulated")), "{ended:?}");
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_failure_shows_in_the_table_and_the_exit_code() {
    let (mut machine, arguments) = (Machine::new(&CUDA), ["bench", "--small", "ALLOCATE-1M"]);
    mentions(&machine.urus(&arguments).well().stdout, &["allocate-1m", "±"]);
    let ended = machine.steer("fail cuMemAlloc_v2 2 always").urus(&arguments);
    mentions(&ended.stdout, &["FAILED", "cuMemAlloc_v2 gave 2", "OUT_OF_DEVICE_MEMORY"]);
    assert_eq!(ended.status.code(), Some(1));
}
