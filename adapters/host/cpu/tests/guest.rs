//! Builds inside a process that makes running `cc` hard. Each step changes the whole process, so
//! this program has a single test.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use urus_compiler::{BuildError, Module};
use urus_cpu::{CcError, Program};

fn build() -> Result<Program, BuildError<CcError>> {
    let module = Module::read(include_bytes!("../../../../conformance/kernels/state.spv"));
    Program::build(&[Arc::new(module.unwrap())], &[], "", 32)
}

fn set(name: &str, value: impl AsRef<std::ffi::OsStr>) {
    // SAFETY: no other thread is running.
    unsafe { std::env::set_var(name, value) };
}

/// Runs `work` while `cc` is this script.
fn with_cc<T>(script: &str, work: impl FnOnce() -> T) -> T {
    let (folder, path) = (tempfile::tempdir().unwrap(), std::env::var("PATH").unwrap());
    fs::write(folder.path().join("cc"), format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(folder.path().join("cc"), fs::Permissions::from_mode(0o700)).unwrap();
    set("PATH", format!("{}:{path}", folder.path().display()));
    let outcome = work();
    set("PATH", path);
    outcome
}

#[test]
fn builds_work_in_any_process() {
    let scratch = tempfile::Builder::new().prefix("a 'folder' $").tempdir().unwrap();
    set("TMPDIR", scratch.path());
    set("URUS_CACHE_MIB", "0");
    a_missing_or_broken_cc_does_not_stick();
    a_failed_compilation_does_not_stick();
    a_compiler_past_the_limit_is_stopped();
    sigchld_may_be_anything_and_stays_so();
    nothing_is_left_behind(scratch.path());
}

fn a_missing_or_broken_cc_does_not_stick() {
    let path = std::env::var("PATH").unwrap();
    set("PATH", "/nonexistent");
    assert!(matches!(build(), Err(BuildError::Toolchain(CcError::Missing(_)))));
    set("PATH", path);
    let broken = with_cc("echo no licence; exit 1", build).err().unwrap();
    assert!(broken.to_string().contains("no licence"), "{broken}");
    build().unwrap().load(0).unwrap();
}

fn a_failed_compilation_does_not_stick() {
    let program = build().unwrap();
    let killed = with_cc("kill -KILL $$", || program.load(0)).unwrap_err();
    assert!(killed.to_string().contains("exit status 137"), "{killed}");
    program.load(0).unwrap();
}

fn a_compiler_past_the_limit_is_stopped() {
    let program = build().unwrap();
    set("URUS_COMPILE_SECONDS", " 1 ");
    let stopped = with_cc("sleep 100000", || program.load(0)).unwrap_err().to_string();
    assert!(stopped.contains("after 1 s") && stopped.contains("URUS_COMPILE_SECONDS"), "{stopped}");
    set("URUS_COMPILE_SECONDS", "0");
    program.load(0).unwrap();
}

fn sigchld_may_be_anything_and_stays_so() {
    static SIGNALS: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn reap_all(_: std::ffi::c_int) {
        SIGNALS.fetch_add(1, Ordering::Relaxed);
        while waitpid(None, Some(WaitPidFlag::WNOHANG)).is_ok_and(|it| it != WaitStatus::StillAlive)
        {
        }
    }
    let install = |handler, flags| {
        // SAFETY: the one handler is safe in a signal.
        unsafe { sigaction(Signal::SIGCHLD, &SigAction::new(handler, flags, SigSet::empty())) }
    };
    for (handler, flags) in [
        (SigHandler::SigIgn, SaFlags::empty()),
        (SigHandler::SigDfl, SaFlags::SA_NOCLDWAIT),
        (SigHandler::Handler(reap_all), SaFlags::empty()),
    ] {
        install(handler, flags).unwrap();
        let program = build().unwrap();
        program.load(0).unwrap();
        let failed = with_cc("exit 3", || program.load(1)).unwrap_err();
        assert!(failed.to_string().contains("exit status 3"), "{failed}");
        let after = install(SigHandler::SigDfl, SaFlags::empty()).unwrap();
        assert_eq!((after.handler(), after.flags()), (handler, flags));
    }
    assert!(SIGNALS.load(Ordering::Relaxed) > 0);
}

fn nothing_is_left_behind(scratch: &Path) {
    build().unwrap().load(0).unwrap();
    assert_eq!(fs::read_dir(scratch).unwrap().count(), 0);
    assert!(waitpid(None, Some(WaitPidFlag::WNOHANG)).is_err(), "the process still has a child");
}
