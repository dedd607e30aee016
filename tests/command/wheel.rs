//! The wheel, in an environment that has dpnp.

use std::collections::BTreeSet;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use c_api::packages;

use crate::simulated::vendors::CUDA;
use crate::support::*;

/// Python with Intel's CPU device turned on, and no variable of ours.
fn python(venv: &Path, arguments: &[&str]) -> Command {
    let mut python = clean(venv.join("bin/python"));
    python.arg("-B").args(arguments).env("OCL_ICD_FILENAMES", venv.join("lib/libintelocl.so"));
    python
}

/// The default device's platform, and whether the host adapter's is there.
fn platforms(venv: &Path) -> Command {
    let script = "import dpctl; print(dpctl.SyclDevice().sycl_platform.name, \
                  'Urus host CPU' in [it.name for it in dpctl.get_platforms()])";
    python(venv, &["-c", script])
}

/// Each file with its inode, which a replaced one would not keep.
fn files(venv: &Path) -> BTreeSet<String> {
    let only_files = ["-not", "-type", "d", "-printf", "%i %p\n"];
    exits(0, clean("find").arg(venv).args(only_files)).0.lines().map(String::from).collect()
}

/// Builds the wheel and installs it. Gives what pip says.
fn install(venv: &Path, requirement: &str) -> String {
    let wheels = tempfile::tempdir().unwrap();
    let mut build = clean(format!("{ROOT}/packaging/build-wheel"));
    build.env("PYTHON", packages::folder("build-tools").join("bin/python"));
    // In pip's odd spelling: use the build backend that is installed, and download none.
    exits(0, build.arg(wheels.path()).arg(URUS).env("PIP_NO_BUILD_ISOLATION", "false"));
    let pip = ["-m", "pip", "install", "--no-index", requirement, "--find-links"];
    exits(0, python(venv, &pip).arg(wheels.path())).0
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn it_adds_our_devices_with_no_variable_and_leaves_no_trace() {
    let copy = linked_copy(&packages::folder("sycl"));
    let venv = copy.path();
    // NVIDIA's wheels are there already, so that the extra downloads nothing.
    let site =
        exits(0, &mut python(venv, &["-c", "import site; print(site.getsitepackages()[0])"])).0;
    for group in ["cuda", "cuda-maths"] {
        let wheels = packages::folder(group).join(".");
        exits(0, clean("cp").arg("-alf").arg(wheels).arg(site.trim_end()));
    }
    let before = files(venv);

    assert_has(&install(venv, "urus[cuda13]"), "already satisfied: nvidia-cuda-nvrtc");
    assert!(files(venv).is_superset(&before), "a file of Intel's was replaced");
    let has_gpu = exits(0, &mut python(venv, &["-m", "urus", "ls"])).0.contains(" gpu ");
    let default = if has_gpu { "" } else { "Intel(R) OpenCL" };
    assert_has(&exits(0, &mut platforms(venv)).0, &format!("{default} True"));

    let driver = simulated_nvidia_driver();
    let mut with_gpu = platforms(venv);
    with_gpu.env("LD_LIBRARY_PATH", driver.path()).env("URUS_SIM", "allow-leaks");
    assert_eq!(exits(0, &mut with_gpu).0, "Urus SPIR-V on CUDA True\n");

    // The wheels' real libraries are found, and this one is the simulated GPU's.
    let mut doctor = clean(venv.join("bin/urus"));
    let findings = doctor.arg("doctor").env("LD_LIBRARY_PATH", driver.path()).output().unwrap();
    let findings = String::from_utf8(findings.stdout).unwrap();
    for file in CUDA.maths {
        assert_has(&findings, &format!(", is {}/nvidia/cu13/lib/{file}", site.trim_end()));
    }
    symlink(built(CUDA.built_as), driver.path().join(CUDA.maths[0])).unwrap();
    let product =
        "import dpnp; a = dpnp.asarray([[1.0, 2], [3, 4]]); print((a @ a).asnumpy().sum())";
    let mut multiply = python(venv, &["-c", product]);
    multiply.env("LD_LIBRARY_PATH", driver.path()).env("URUS_SIM", "allow-leaks");
    multiply.env("URUS_SIM_REAL", packages::folder("cpu-maths").join("lib"));
    assert_eq!(exits(0, &mut multiply), ("54.0\n".into(), String::new()));

    exits(0, &mut python(venv, &["-m", "pip", "uninstall", "--yes", "urus"]));
    assert_eq!(files(venv).symmetric_difference(&before).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(exits(0, &mut platforms(venv)).0, "Intel(R) OpenCL False\n");
}
