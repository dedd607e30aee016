//! `urus conform`: it passes a sound adapter, fails a faulty one, and survives a broken one.

use std::process::Command;

use serde_json::Value;
use urus::libraries;

use crate::support::{ROOT, URUS, built, exits, urus};

/// A finished run.
struct Run {
    succeeded: bool,
    stdout: String,
    stderr: String,
    json: Value,
}

impl Run {
    fn of(mut command: Command) -> Self {
        let json = tempfile::NamedTempFile::new().unwrap();
        let output = command.arg("--json").arg(json.path()).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        print!("{stdout}{stderr}");
        let json = serde_json::from_reader(json).unwrap_or_default();
        Self { succeeded: output.status.success(), stdout, stderr, json }
    }

    fn cases(&self, verdict: &str) -> Vec<&Value> {
        let devices = self.json["devices"].as_array().unwrap();
        let cases = devices.iter().flat_map(|device| device["cases"].as_array().unwrap());
        cases.filter(|case| case["verdict"] == verdict).collect()
    }

    fn failures(&self) -> Vec<&str> {
        self.cases("failed").iter().map(|case| case["name"].as_str().unwrap()).collect()
    }
}

fn conform(arguments: &[&str]) -> Command {
    let mut command = Command::new(URUS);
    command.arg("conform").args(arguments);
    command
}

/// Judges the host adapter with a fault in it, or with none for an empty name.
fn with_fault(fault: &str, arguments: &[&str]) -> Run {
    let mut command = conform(arguments);
    command.arg("--adapter").arg(built("libfaulty_adapter.so")).env("URUS_FAULT", fault);
    command.env("URUS_FAULTY_ADAPTER", libraries::adapter(libraries::folder(), "native_cpu"));
    Run::of(command)
}

#[test]
fn the_host_adapter_passes_quietly() {
    let mut command = conform(&["--adapter", " Host"]);
    // The cases provoke errors, so this must not reach the workers.
    command.env("UR_ABORT", "1");
    let run = Run::of(command);
    assert!(run.succeeded);
    assert_eq!(run.stderr, "");
    let (passed, skipped) = (run.cases("passed").len(), run.cases("skipped").len());
    assert!(run.stdout.ends_with(&format!("\n{passed} passed, 0 failed, {skipped} skipped\n")));
    assert!(passed > 8 * skipped, "the host adapter has stopped advertising features");
}

#[test]
#[ignore = "takes minutes"]
fn the_host_adapter_passes_the_long_cases() {
    let run = Run::of(conform(&["--adapter", "host", "--long", "million"]));
    assert!(run.succeeded && run.cases("skipped").is_empty());
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn intels_loader_and_cpu_device_pass_but_for_their_known_failures() {
    let intel = c_api::packages::folder("sycl").join("lib");
    let run_with = |arguments: &[&str]| {
        let mut command = conform(arguments);
        command.env("OCL_ICD_FILENAMES", intel.join("libintelocl.so")).args(["--timeout", "60"]);
        command.arg("--loader").arg(intel.join("libur_loader.so.0"));
        command
            .arg("--known-failures")
            .arg(format!("{ROOT}/conformance/known-failures/intel-cpu.txt"));
        Run::of(command)
    };
    // These two depend on luck there, as the list explains.
    let run = run_with(&["--skip", "threads_share_queues", "--skip", "forked_child"]);
    assert!(run.cases("passed").len() > 150);
    // Intel's runtime also hangs now and then on a busy machine. A wrong case would fail again.
    let failures = run.failures();
    assert!(run.succeeded || (1..=2).contains(&failures.len()) && run_with(&failures).succeeded);
}

/// Each fault, and where the suite is to catch it. A race needs only one of many cases to see it.
const FAULTS: [(&str, &[&str]); 12] = [
    ("dropped_wait", &["wait_list.usm_copy", "queue.out_of_order", "model.usm"]),
    ("early_finish", &["queue.", "transfer.large", "model.usm"]),
    ("short_fill", &["transfer.fills_with_patterns"]),
    ("lost_reference", &["buffer.counts_references"]),
    ("leaked_reference", &["context.counts_references"]),
    ("swapped_pitches", &["transfer.copies_rows"]),
    ("ignored_origin", &["buffer.part_outlives"]),
    ("ignored_offset", &["launch.tells_each_item"]),
    ("ignored_constant", &["program.constants"]),
    ("stale_update", &["update.changes_several"]),
    ("lossy_result", &["diagnostics.wrong_kernel_name"]),
    ("unterminated_log", &["program.failed_build"]),
];

#[test]
fn every_seeded_fault_is_caught() {
    let sound = with_fault("", &FAULTS.map(|(_, cases)| cases).concat());
    assert!(sound.succeeded, "the wrapper has a fault of its own");
    for (fault, cases) in FAULTS {
        let run = with_fault(fault, cases);
        let is_caught = run.failures().iter().any(|name| cases.iter().any(|c| name.contains(c)));
        assert!(is_caught && !run.succeeded, "{fault} goes unnoticed");
    }
}

#[test]
fn a_crash_fails_one_case_and_shows_its_output() {
    let run = with_fault("crash", &["adapter."]);
    assert_eq!(run.failures(), ["adapter.platform_describes_itself"]);
    assert!(run.stdout.contains("SIGABRT") && run.stdout.contains("last words"));
    assert!(run.cases("passed").iter().any(|case| case["name"] == "adapter.platform_mistakes"));
}

#[test]
fn the_failures_come_just_before_the_totals() {
    let case = "adapter.platform_describes_itself";
    let run = with_fault("crash", &[case, "ptx.compiles", "--adapter", "host"]);
    let lines = Vec::from_iter(run.stdout.lines());
    let [.., skip, "", failure, totals] = lines[..] else { panic!("{lines:?}") };
    assert!(skip.ends_with("skipped 1: the device lacks PTX images"));
    assert!(failure.starts_with(&format!("failed: faulty_adapter:0 {case}: the worker crashed")));
    assert_eq!(totals, "3 passed, 1 failed, 2 skipped");
}

#[test]
fn a_hang_fails_one_case() {
    let run = with_fault("hang", &["adapter.", "--timeout", "10"]);
    assert_eq!(run.failures(), ["adapter.platform_describes_itself"]);
    assert_eq!(run.cases("failed")[0]["message"], "the worker hung for 10 s");
    assert!(run.cases("passed").iter().any(|case| case["name"] == "adapter.platform_mistakes"));
}

#[test]
fn what_a_worker_says_at_its_exit_is_not_lost() {
    let run = with_fault("complaint_at_exit", &["queue.counts"]);
    assert_eq!(run.failures(), ["worker.exits_cleanly"]);
    assert!(
        run.stdout.contains("exit status: 86") && run.stdout.contains("1 stream is still live")
    );
}

#[test]
fn a_known_failure_is_accepted_until_it_passes() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "buffer.counts_references: it forgets retains\n").unwrap();
    let arguments = ["buffer.counts", "--known-failures", file.path().to_str().unwrap()];
    let failing = with_fault("lost_reference", &arguments);
    assert!(failing.succeeded && failing.cases("known_failure").len() == 1);
    let passing = with_fault("", &arguments);
    assert!(!passing.succeeded && passing.stdout.contains("it passes, but is listed as failing"));
}

#[test]
fn a_named_adapter_without_a_device_fails_and_says_why() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "no library").unwrap();
    let run = Run::of(conform(&["--adapter", file.path().to_str().unwrap()]));
    assert_eq!(run.failures(), ["adapter.has_a_device"]);
    assert!(!run.succeeded && run.stdout.contains("does not load"));
}

#[test]
fn a_choice_of_nothing_is_an_error_and_not_a_pass() {
    for (arguments, cause) in [
        (&["no_such_case"][..], "no case has `no_such_case`"),
        (&["--skip", "."], "leaves no case"),
        (&["--adapter", "metal"], "an adapter is"),
        (&["--adapter", "host", "--device", "host:9"], "no device is `host:9`"),
        (&["--loader", "nowhere.so"], "there is no file nowhere.so"),
    ] {
        let run = Run::of(conform(arguments));
        assert!(!run.succeeded && run.stderr.contains(cause), "{arguments:?}");
    }
}

#[test]
fn it_takes_lists_and_the_names_that_ls_prints_and_gives_json_on_stdout() {
    let json_of = |arguments: &[&str]| -> Value {
        serde_json::from_str(&exits(0, urus(arguments).arg("--json")).0).unwrap()
    };
    let listing = json_of(&["ls"]);
    let host = &listing["adapters"].as_array().unwrap().last().unwrap()["devices"][0];
    for device in [&host["id"], &host["name"]].map(|it| it.as_str().unwrap()) {
        let report = json_of(&["conform", "usm.a", "--adapter", "host, ", "--device", device]);
        assert_eq!(report["devices"][0]["label"], "host:0");
        assert_eq!(report["devices"][0]["driver"], host["driver"]);
    }
}

#[test]
fn messages_and_reports_are_there_on_request() {
    let junit = tempfile::NamedTempFile::new().unwrap();
    let mut command = conform(&["--adapter", "host", "wrong_kernel_name", "ptx.compiles"]);
    command.args(["--messages", "--matrix", "--junit"]).arg(junit.path());
    let run = Run::of(command);
    assert!(run.stdout.contains("UR NATIVE_CPU ERROR:") && run.stdout.contains("saxpi"));
    assert!(run.stdout.lines().any(|line| line.starts_with("| SPIR-V") && line.contains("yes")));
    let junit = std::fs::read_to_string(junit).unwrap();
    assert!(junit.contains(r#"tests="3" failures="0" skipped="1""#), "{junit}");
    assert!(junit.contains(r#"<skipped message="the device lacks PTX images">"#), "{junit}");
}
