//! A few random kernels, and every kernel that was once wrong, on the host adapter and as AMD's
//! machine code.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

fn random_kernels(command: &str) -> Command {
    let mut program = Command::new(env!("CARGO_BIN_EXE_random-kernels"));
    program.arg(command).env("ONEAPI_DEVICE_SELECTOR", "opencl:cpu");
    program
}

fn output(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    (
        output.status.success(),
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
    )
}

fn findings() -> Vec<PathBuf> {
    let findings = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/findings")).unwrap();
    findings.map(|file| file.unwrap().path()).collect()
}

#[track_caller]
fn prints(command: &mut Command, parts: &[&str]) {
    let (succeeded, text) = output(command);
    assert!(succeeded && parts.iter().all(|part| text.contains(part)), "{parts:?}:\n{text}");
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn random_kernels_give_their_native_answers() {
    let batch = tempfile::tempdir().unwrap();
    prints(random_kernels("make").arg(batch.path()).args(["--count", "300"]), &[" 0 left out"]);
    prints(random_kernels("check").arg(batch.path()), &["300 kernels are right, 0 wrong"]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn their_variants_give_the_same_and_so_do_their_checked_builds() {
    let batch = tempfile::tempdir().unwrap();
    prints(random_kernels("make").arg(batch.path()).args(["--count", "40"]), &[" 0 left out"]);
    let mut check = random_kernels("check");
    check.env("URUS_VARIANTS", "always").arg(batch.path());
    prints(&mut check, &["40 kernels are right, 0 wrong"]);
    let (succeeded, text) = output(check.env("URUS_CHECK", "1"));
    assert!(
        succeeded && text.contains("40 kernels are right") && !text.contains("URUS CHECK"),
        "{text}"
    );
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn amds_machine_code_gives_them_too() {
    let [batch, lib] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let driver = std::env::current_exe().unwrap().with_file_name("libsimulated_hsa.so");
    for name in ["libhsa-runtime64.so.1", "libamd_comgr.so.3"] {
        std::os::unix::fs::symlink(&driver, lib.path().join(name)).unwrap();
    }
    let (mut make, files) = (random_kernels("make"), findings());
    prints(make.arg(batch.path()).args(["--count", "60", "--with"]).args(&files), &[" 0 left out"]);
    let summary = format!("{} kernels are right, 0 wrong", 60 + files.len());
    for processor in ["gfx942", "gfx1100", "gfx1201"] {
        let mut check = random_kernels("check");
        check.env("ONEAPI_DEVICE_SELECTOR", "opencl:gpu").env("LD_LIBRARY_PATH", lib.path());
        check.env("URUS_SIM_REAL", c_api::packages::folder("rocm").join("lib"));
        check.env("URUS_SIM", format!("interpret {processor}; allow-leaks"));
        prints(check.arg(batch.path()), &[&summary]);
    }
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn intels_device_agrees_on_kernels_with_collectives() {
    let batch = tempfile::tempdir().unwrap();
    prints(random_kernels("make").arg(batch.path()).args(["--count", "24", "--intel"]), &[]);
    prints(random_kernels("check").arg(batch.path()), &["agrees on 8 of the 8"]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn kernels_that_were_once_wrong_are_right() {
    let batch = tempfile::tempdir().unwrap();
    let files = findings();
    let mut make = random_kernels("make");
    prints(make.arg(batch.path()).args(["--count", "0", "--with"]).args(&files), &[" 0 left out"]);
    let summary = format!("{} kernels are right, 0 wrong", files.len());
    prints(random_kernels("check").arg(batch.path()), &[&summary]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_wrong_answer_or_a_missing_kernel_is_noticed() {
    let batch = tempfile::tempdir().unwrap();
    prints(random_kernels("make").arg(batch.path()).args(["--count", "3"]), &[]);
    let list = batch.path().join("k0.cases");
    let cases = fs::read_to_string(&list).unwrap();
    fs::write(list, cases.replacen('\n', "0\n", 1).replace("k1 ", "absent ")).unwrap();
    let (succeeded, text) = output(random_kernels("check").arg(batch.path()));
    assert!(!succeeded && text.contains("1 kernels are right, 2 wrong"), "{text}");
    assert!(text.contains("WRONG k0 ") && text.contains("WRONG absent "), "{text}");
}
