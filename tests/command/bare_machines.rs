//! Slim images, conda environments and batch jobs: no `cc`, another compiler, no temporary folder.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::*;

fn on_path(tool: &str) -> PathBuf {
    exits(0, clean("sh").args(["-c", "command -v $0", tool])).0.trim().into()
}

/// Builds and runs one kernel on the host.
fn launch() -> Command {
    urus(&["conform", "--adapter", "host", "launch.uses_the_required_group"])
}

/// A folder for `PATH`, in which the compiler has this name.
fn tools_with(compiler: &str, folder: &Path) {
    for (tool, name) in [("cc", compiler), ("as", "as"), ("ld", "ld"), ("env", "env")] {
        symlink(on_path(tool), folder.join(name)).unwrap();
    }
}

#[test]
fn cc_may_name_the_only_compiler() {
    let folder = tempfile::tempdir().unwrap();
    tools_with("conda cc", folder.path());
    exits(0, launch().env("PATH", folder.path()).env("CC", " env 'conda cc' "));
    let (failure, _) = exits(1, launch().env("PATH", folder.path()).env("CC", "gone-cc"));
    assert_has(&failure, "`gone-cc`: it is not on PATH");
}

#[test]
fn a_cc_that_cannot_serve_is_passed_over() {
    let chosen = |cc| urus(&["doctor"]).env("CC", cc).output().unwrap().stdout;
    for (cc, used) in [("cc -O1", "`cc -O1`"), ("false", "`cc`"), ("cc -D__NVCOMPILER", "`cc`")] {
        assert_has(&String::from_utf8_lossy(&chosen(cc)), &format!("the C compiler {used} works"));
    }
}

#[test]
fn a_cached_kernel_needs_no_compiler() {
    let cache = tempfile::tempdir().unwrap();
    let cached = |mut command: Command| {
        command.env_remove("URUS_CACHE_MIB").env("URUS_CACHE_DIR", cache.path());
        command
    };
    exits(0, &mut cached(launch()));
    exits(0, cached(launch()).env("PATH", "/nonexistent"));
    exits(0, &mut cached(urus(&["cache", "clear"])));
    assert_has(&exits(1, cached(launch()).env("PATH", "/nonexistent")).0, "COMPILER_NOT_AVAILABLE");
}

#[test]
fn a_temporary_folder_that_cannot_be_used_is_named() {
    let output = tempfile::NamedTempFile::new().unwrap();
    let mut compile = urus(&["compile", &format!("{ROOT}/conformance/kernels/basics.spv")]);
    compile.args(["--emit", "binary", "-o"]).arg(output.path()).env("TMPDIR", "/dev/null/tmp");
    assert_has(&exits(2, &mut compile).1, "set TMPDIR");
    assert_eq!(fs::read(output).unwrap(), b"");
}
