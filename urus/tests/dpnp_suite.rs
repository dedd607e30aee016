//! dpnp's own tests, and several dpnp processes on one kernel cache, on the host adapter.

use std::path::Path;
use std::process::{Command, Output, Stdio};

const CLIENTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../conformance/clients");

/// Python with dpnp, which sees only the host adapter and starts with the kernels in `cache`.
fn python(cache: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_urus"));
    command.args(["run", "--adapter", "host", "--"]);
    command.arg(c_api::packages::folder("sycl").join("bin/python")).arg("-B");
    command.env("URUS_CACHE_DIR", cache).env("PYTHONPATH", CLIENTS).env_remove("OCL_ICD_FILENAMES");
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn stdout_of(Output { status, stdout, stderr }: Output) -> String {
    let [stdout, stderr] = [stdout, stderr].map(|text| String::from_utf8_lossy(&text).into_owned());
    assert!(status.success(), "{status}\n{stdout}{stderr}");
    stdout
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_spread_of_the_tensor_tests_passes() {
    let cache = tempfile::tempdir().unwrap();
    let mut pytest = python(cache.path());
    pytest.args([
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "-p",
        "spread",
        "--spread",
        "500",
    ]);
    pytest.args(["-n", "2", "--pyargs", "dpnp.tests.tensor"]).current_dir(cache.path());
    let report = stdout_of(pytest.output().unwrap());
    let passed = report.lines().last().and_then(|line| line.split_once(" passed")?.0.parse().ok());
    assert!(passed >= Some(490), "{report}");
    // Only our adapter fills this cache, so the tests ran on it.
    let cache = urus_compiler::cache::Cache { folder: cache.path().into(), limit: 0 };
    assert!(cache.usage().unwrap().entries > 300);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn four_processes_share_an_empty_cache() {
    let (cache, script) = (tempfile::tempdir().unwrap(), format!("{CLIENTS}/dpnp_answers.py"));
    let ranks = [(); 4].map(|()| python(cache.path()).args([&script, "cpu"]).spawn().unwrap());
    for rank in ranks {
        let report = stdout_of(rank.wait_with_output().unwrap());
        assert!(report.ends_with("24 passed, 0 failed\n"), "{report}");
    }
}
