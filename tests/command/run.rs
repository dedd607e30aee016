//! `run`.

use c_api::packages;

use crate::support::*;

#[test]
fn the_program_keeps_its_arguments_its_paths_and_its_exit_code() {
    let script = r#"echo "$1|$LD_LIBRARY_PATH|$UR_ADAPTERS_FORCE_LOAD"; exit 7"#;
    let folder = urus::libraries::folder().display();
    let mut plain = urus(&["run", "sh", "-c", script, "sh", "--help $HOME"]);
    let (text, _) = exits(7, plain.env("LD_LIBRARY_PATH", "/theirs"));
    assert_eq!(text, format!("--help $HOME|{folder}:/theirs|\n"));

    let (text, _) = exits(7, &mut urus(&["run", "--adapter", "host", "--", "sh", "-c", script]));
    assert_eq!(text, format!("|{folder}|{folder}/libur_adapter_native_cpu.so.0\n"));

    let (text, _) = exits(7, &mut urus(&["run", "--adapter", "CUDA, host,", "sh", "-c", script]));
    assert!(
        text.ends_with(&format!("_cuda.so.0,{folder}/libur_adapter_native_cpu.so.0\n")),
        "{text}"
    );

    let theirs = "/theirs/libur_adapter_cuda.so.0";
    let (text, _) = exits(7, plain.env("UR_ADAPTERS_FORCE_LOAD", theirs));
    assert!(text.ends_with(&format!("native_cpu.so.0,{theirs}\n")), "{text}");
    assert_eq!(text.matches("libur_adapter_cuda").count(), 1);

    // Whichever of AMD's two came first would take the GPUs from the one that was asked for.
    for (named, other) in [("hip", "adapter_hsa"), ("hsa", "adapter_hip")] {
        let theirs = format!("/theirs/libur_adapter_{named}.so.0");
        let (text, _) = exits(7, plain.env("UR_ADAPTERS_FORCE_LOAD", &theirs));
        assert!(text.contains(&theirs) && !text.contains(other), "{text}");
    }
}

#[test]
fn a_program_that_cannot_start_gets_the_shells_codes() {
    assert_has(&exits(127, &mut urus(&["run", "no-such-program"])).1, "cannot run no-such-program");
    exits(126, &mut urus(&["run", &format!("{ROOT}/LICENSE")]));
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn the_runtime_is_found_behind_a_launcher() {
    let python = packages::folder("sycl-2026.1").join("bin/python").display().to_string();
    let job = "import os; print(os.environ['LD_PRELOAD'])";
    let script = format!("exec '{python}' -c \"{job}\"");
    for command in [&["env", "A=1", &python, "-c", job][..], &["sh", "-ec", &script]] {
        assert_has(&exits(0, urus(&["run", "--"]).args(command)).0, "libur_loader.so.0");
    }
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_comment_in_sycl_conf_is_no_part_of_the_list() {
    let settings = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&settings, "SYCL_DEVICE_ALLOWLIST=BackendName:cuda  # ours\r\n").unwrap();
    let mut run = urus(&["run", "printenv", "SYCL_DEVICE_ALLOWLIST"]);
    run.env("VIRTUAL_ENV", packages::folder("sycl")).env("SYCL_CONFIG_FILE_NAME", settings.path());
    assert!(exits(0, &mut run).0.starts_with("BackendName:cuda|Platform"));
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn our_device_is_added_to_intels() {
    let sycl = packages::folder("sycl");
    let vendors = "import dpctl; print([d.sycl_platform.vendor for d in dpctl.get_devices(device_type='cpu')])";
    let mut run = urus(&["run"]);
    run.arg(sycl.join("bin/python")).args(["-c", vendors]);
    run.env("OCL_ICD_FILENAMES", sycl.join("lib/libintelocl.so"));
    for selector in ["*:*", "opencl:cpu"] {
        let output = exits(0, run.env("ONEAPI_DEVICE_SELECTOR", selector));
        assert_eq!(output, ("['Intel(R) Corporation', 'Urus']\n".into(), String::new()));
    }
}
