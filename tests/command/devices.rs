//! `ls`, `doctor` and `explain`.

use std::process::Command;

use serde_json::Value;

use crate::support::*;

fn json(code: i32, command: &mut Command) -> Value {
    serde_json::from_str(&exits(code, command.arg("--json")).0).unwrap()
}

#[test]
fn ls_gives_each_adapter_a_device_or_a_reason() {
    let (text, stderr) = exits(0, &mut urus(&["ls"]));
    assert_has(&text, "Urus host CPU");
    assert!(!text.contains('\x1b') && stderr.is_empty(), "{text}{stderr}");

    let listing = json(0, &mut urus(&["ls"]));
    let adapters = listing["adapters"].as_array().unwrap();
    for name in urus::libraries::ADAPTERS {
        let adapter = adapters.iter().find(|adapter| adapter["name"] == name).unwrap();
        let mut findings = adapter["findings"].as_array().unwrap().iter();
        let has_device = adapter["devices"][0]["selected"] == true;
        assert!(has_device || findings.any(|it| it["verdict"] != "good"), "{adapter}");
    }
}

#[test]
fn ls_says_when_a_gpu_takes_no_spirv() {
    let driver = simulated_nvidia_driver();
    let (text, _) = exits(0, urus(&["ls"]).env("LD_LIBRARY_PATH", driver.path()));
    assert_has(&text, "Simulated NVIDIA GPU");
    // This machine may have a CUDA toolkit.
    assert_ne!(text.contains("Urus SPIR-V on CUDA"), text.contains("no SPIR-V"), "{text}");
}

#[test]
fn doctor_blames_a_selector_that_hides_everything_or_is_malformed() {
    let selected = |command, selector| {
        let mut command = urus(&[command]);
        command.env("ONEAPI_DEVICE_SELECTOR", selector);
        command
    };
    assert_has(&exits(1, &mut selected("ls", "offload:*")).0, "(hidden by ONEAPI_DEVICE_SELECTOR)");
    let report = json(1, &mut selected("doctor", "offload:*"));
    assert_eq!(report["healthy"], false);
    assert_eq!(
        report["environment"][0]["text"],
        "ONEAPI_DEVICE_SELECTOR=offload:* hides every device"
    );
    assert_has(&exits(2, &mut selected("ls", "gpu")).1, "\"gpu\" is not backend:device");
    assert_has(&exits(1, &mut selected("doctor", "gpu")).0, "\"gpu\" is not backend:device");
}

#[test]
fn doctor_is_content_until_an_adapter_is_broken() {
    let host = urus::libraries::adapter(urus::libraries::folder(), "native_cpu");
    let doctor = |files: String| {
        let mut command = urus(&["doctor"]);
        command.env("UR_ADAPTERS_FORCE_LOAD", files);
        command
    };
    assert_has(
        &exits(0, &mut doctor(host.display().to_string())).0,
        "usable devices: 1, problems: 0",
    );
    let (text, _) = exits(1, &mut doctor(format!("{ROOT}/LICENSE,{}", host.display())));
    assert_has(&text, "LICENSE is installed but does not load");
    assert_has(&text, "usable devices: 1, problems: 1");
}

#[test]
fn what_stops_the_command_itself_is_exit_code_2() {
    assert_has(&exits(2, &mut urus(&["doctor", "./mistyped"])).1, "there is no program ./mistyped");
    let full_disk = std::fs::File::options().write(true).open("/dev/full").unwrap();
    assert_has(&exits(2, urus(&["ls"]).stdout(full_disk)).1, "cannot write the output");
}

#[test]
fn a_reader_may_leave_early() {
    let (_, closed) = std::io::pipe().unwrap();
    assert_eq!(exits(0, urus(&["explain", "cuda"]).stdout(closed)).1, "");
}

#[test]
fn explain_lists_a_library_once_though_two_adapters_use_it() {
    let (codes, _) = exits(0, &mut urus(&["explain", "comgr"]));
    assert_eq!(codes.matches("AMD_COMGR_STATUS_ERROR_INVALID_ARGUMENT").count(), 1, "{codes}");
    let (_, libraries) = exits(2, &mut urus(&["explain", "metal"]));
    assert_eq!(libraries.matches("comgr").count(), 1, "{libraries}");
}

#[test]
fn explain_takes_a_number_or_a_name_as_typed() {
    let (text, _) = exits(0, &mut urus(&["explain", "cuda", "700"]));
    assert_has(&text, "CUDA_ERROR_ILLEGAL_ADDRESS (700)");
    assert_has(&text, "UR_RESULT_ERROR_DEVICE_LOST");
    for code in ["0X2BC", " cuda_error_illegal_address "] {
        assert_eq!(exits(0, &mut urus(&["explain", "CUDA", code])).0, text);
    }
    assert_eq!(exits(0, &mut urus(&["explain", "cudaErrorIllegalAddress"])).0, text);
    let (lost, _) = exits(0, &mut urus(&["explain", "UR_RESULT_ERROR_DEVICE_LOST"]));
    assert_has(&lost, "Stands for: CUDA_ERROR_ILLEGAL_ADDRESS");
    assert_eq!(exits(0, &mut urus(&["explain", "UR", "20"])).0, lost);
    for (library, code, name) in [
        ("cuda", "cudaErrorMemoryAllocation", "CUDA_ERROR_OUT_OF_MEMORY"),
        ("cublas", "3", "CUBLAS_STATUS_ALLOC_FAILED"),
        ("hipfft", "2", "HIPFFT_ALLOC_FAILED"),
        ("nvrtc", "6", "NVRTC_ERROR_COMPILATION"),
        ("hip", "2", "hipErrorOutOfMemory"),
        ("comgr", "2", "AMD_COMGR_STATUS_ERROR_INVALID_ARGUMENT"),
        ("hsa", "0x1008", "HSA_STATUS_ERROR_OUT_OF_RESOURCES"),
        ("level_zero", "0x70000001", "ZE_RESULT_ERROR_DEVICE_LOST"),
    ] {
        assert_has(&exits(0, &mut urus(&["explain", library, code])).0, name);
        assert_has(&exits(0, &mut urus(&["explain", library])).0, name);
    }
    assert_has(&exits(1, &mut urus(&["explain", "cuda", "-5"])).1, "UR_RESULT_ERROR_UNKNOWN");
    assert_has(
        &exits(1, &mut urus(&["explain", "cuda", "illegal"])).1,
        "perhaps CUDA_ERROR_ILLEGAL_",
    );
    assert_has(&exits(2, &mut urus(&["explain", "metal", "1"])).1, "level_zero");
}
