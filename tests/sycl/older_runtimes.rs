//! Intel's runtimes from before 2026.2, on our loader.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use c_api::packages;

use super::programs;
use crate::simulated::machine::Machine;
use crate::support::*;

fn python_2026_1() -> PathBuf {
    packages::folder("sycl-2026.1").join("bin/python")
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn sycl_cpp_built_by_2025_3_gets_its_answers() {
    let program = programs::build("sycl_features", &["-O1", "-ldl"]);
    let on_it = |command| {
        let mut command = urus(&[command]);
        command.arg(&program).env("LD_LIBRARY_PATH", packages::folder("icpx").join("lib"));
        command
    };

    let mut run = on_it("run");
    run.env("UR_ENABLE_LAYERS", "UR_LAYER_LIFETIME_VALIDATION")
        .env("ONEAPI_DEVICE_SELECTOR", "*:cpu");
    let (text, stderr) = exits(0, &mut run);
    assert_has(&text, "(Urus host CPU)");
    assert!(text.ends_with("printf gives 42, 2.5 and text\n8 passed, 0 failed\n"), "{text}");
    assert_eq!(stderr.matches(" ERROR:").count(), 1, "only the provoked one:\n{stderr}");
    // Intel's adapter of that release is on the library path, which is no news.
    assert!(!stderr.contains("is skipped"), "{stderr}");
    assert_has(&exits(0, &mut on_it("doctor")).0, "the SYCL runtime is oneAPI 2025.3");
}

/// Its header says bytes, and its libsycl passes pixels.
#[test]
#[ignore = "needs scripts/install-packages"]
fn a_part_of_a_bindless_image_is_copied_on_2025_3() {
    let program = programs::build("sycl_image_copy", &[]);
    let ended = programs::prepare(Machine::host(), "cpu").urus(&["run", program.to_str().unwrap()]);
    assert_eq!(ended.well().stdout, "0 0 0 0 0 0 1 2 0 0 5 6 0 0 0 0 \n");
}

fn dpnp_gives_numpys_answers(python: &Path, release: &str) {
    let script = format!("{ROOT}/tests/clients/dpnp_answers.py");
    let mut run = urus(&["run"]);
    let (text, stderr) = exits(0, run.arg(python).args([&script, "cpu"]).env("UR_ABORT", "1"));
    assert!(text.ends_with("24 passed, 0 failed\n") && stderr.is_empty(), "{text}{stderr}");
    let doctor = urus(&["doctor"]).arg(python).output().unwrap();
    let named = format!("the SYCL runtime is oneAPI {release}");
    assert_has(&String::from_utf8_lossy(&doctor.stdout), &named);
}

/// Only libsycl speaks to the loader, so it alone is of that release, in the dpnp of the next.
#[test]
#[ignore = "needs scripts/install-packages"]
fn dpnp_on_2026_0_gives_numpys_answers() {
    let venv = linked_copy(&packages::folder("sycl-2026.1"));
    for name in ["lib/libsycl.so", "lib/libsycl.so.9", "lib/libsycl.so.9.0.0"] {
        fs::remove_file(venv.path().join(name)).unwrap();
        symlink(packages::folder("sycl-2026.0").join(name), venv.path().join(name)).unwrap();
    }
    dpnp_gives_numpys_answers(&venv.path().join("bin/python"), "2026.0");
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn dpnp_on_2026_1_gives_numpys_answers() {
    dpnp_gives_numpys_answers(&python_2026_1(), "2026.1");
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn an_older_loader_is_refused_by_our_adapter_in_one_line() {
    let host = urus::libraries::adapter(urus::libraries::folder(), "native_cpu");
    let count =
        "import dpctl; print(sum(d.sycl_platform.vendor == 'Urus' for d in dpctl.get_devices()))";
    let mut python = clean(python_2026_1());
    let (text, stderr) = exits(0, python.args(["-c", count]).env("UR_ADAPTERS_FORCE_LOAD", host));
    assert_eq!(text, "0\n");
    assert_eq!(stderr.matches("start the program with `urus run`").count(), 1, "{stderr}");
}
