//! Stock dpnp, on Intel's unmodified SYCL runtime, computes on the host adapter.

use std::path::PathBuf;
use std::process::Command;

use crate::support::*;

fn python() -> PathBuf {
    c_api::packages::folder("sycl").join("bin/python")
}

/// Adds the script that compares dpnp's answers with NumPy's, and checks its report.
fn gives_numpys_answers(python: &mut Command, processes: usize) {
    let script = format!("{ROOT}/tests/clients/dpnp_answers.py");
    let cache = tempfile::tempdir().unwrap();
    // With `UR_ABORT`, any failure that libsycl would swallow ends the run.
    python.arg(script).arg("cpu").env("UR_ABORT", "1").env("XDG_CACHE_HOME", cache.path());
    let (stdout, stderr) = exits(0, python);
    for line in ["(Urus host CPU)", "24 passed, 0 failed"] {
        assert_eq!(stdout.matches(line).count(), processes, "{stdout}");
    }
    assert_eq!(stderr, "");
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn under_urus_run() {
    gives_numpys_answers(Command::new(URUS).args(["run", "--"]).arg(python()), 1);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn with_the_installed_adapter_forced() {
    let prefix = tempfile::tempdir().unwrap();
    exits(0, urus(&["install", "--prefix"]).arg(prefix.path()));
    let adapter = prefix.path().join("lib/libur_adapter_native_cpu.so.0");
    gives_numpys_answers(Command::new(python()).env("UR_ADAPTERS_FORCE_LOAD", adapter), 1);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn four_mpi_ranks_share_an_empty_cache() {
    let mut ranks = Command::new(c_api::packages::folder("mpi").join("bin/mpiexec"));
    ranks.args(["-launcher", "fork", "-hosts", "127.0.0.1", "-n", "4", URUS, "run", "--"]);
    gives_numpys_answers(ranks.arg(python()), 4);
}
