//! Starting programs, and judging how they end.

use std::ffi::OsStr;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
pub const URUS: &str = env!("CARGO_BIN_EXE_tested-urus");

/// A program that sees no variable of the developer's, and keeps no kernel.
pub fn clean(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("URUS_CACHE_MIB", "0");
    command
}

pub fn urus(arguments: &[&str]) -> Command {
    let mut command = clean(URUS);
    command.args(arguments);
    command
}

/// A library that cargo built for these tests.
pub fn built(file: &str) -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(file)
}

/// A folder for the library path.
pub fn simulated_nvidia_driver() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    symlink(built("libsimulated_cuda.so"), folder.path().join("libcuda.so.1")).unwrap();
    folder
}

/// A second Python environment of gigabytes at no cost: its files are hard links to the first's,
/// so they may be removed or replaced, and never written to.
pub fn linked_copy(environment: &Path) -> TempDir {
    let copy = tempfile::tempdir_in(environment.parent().unwrap()).unwrap();
    exits(0, clean("cp").arg("-al").args([&environment.join("."), copy.path()]));
    copy
}

/// Runs it, checks its exit code, and gives its stdout and stderr.
#[track_caller]
pub fn exits(code: i32, command: &mut Command) -> (String, String) {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [out, err] =
        [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    assert_eq!(output.status.code(), Some(code), "{command:?}\n{out}{err}");
    (out, err)
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
