//! `compile` and `cache`.

use std::ffi::OsStr;
use std::fs;
use std::process::Command;

use c_api::packages;
use object::{Architecture, Object};

use crate::support::*;

fn compile(module: &str, arguments: &[&str]) -> Command {
    let mut command = urus(&["compile", &format!("{ROOT}/conformance/kernels/{module}")]);
    command.args(arguments);
    command
}

fn binary_for(target: &str, variable: (&str, impl AsRef<OsStr>)) -> Architecture {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut command = compile("basics.spv", &["--target", target, "--emit", "binary", "-o"]);
    exits(0, command.arg(file.path()).env(variable.0, variable.1));
    let bytes = fs::read(file).unwrap();
    let image = object::File::parse(&*bytes).unwrap();
    assert!(image.symbol_by_name("kernel_saxpy").is_some());
    image.architecture()
}

#[test]
fn source_needs_no_vendor_and_differs_by_target() {
    let sources = ["host", "SM_90", "gfx942", "gfx1100"]
        .map(|target| exits(0, &mut compile("basics.spv", &["--target", target])).0);
    sources.iter().for_each(|source| assert_has(source, "saxpy"));
    assert_eq!(exits(0, &mut compile("basics.spv", &["--target", "sm_90a"])).0, sources[1]);
    assert!(sources.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn a_mistake_is_named() {
    for (module, arguments, named) in [
        ("build", &[][..], "build: malformed SPIR-V at word"),
        ("absent.spv", &[], "absent.spv: No such file"),
        ("caller.spv", &[], "undefined symbol"),
        ("basics.spv", &["--target", "sm_x"], "not host, sm_NUMBER or gfxMODEL"),
        ("basics.spv", &["--emit", "Binary"], "--output"),
        ("basics.spv", &["--emit", "SPIRV"], "--output"),
    ] {
        assert_has(&exits(2, &mut compile(module, arguments)).1, named);
    }
}

#[test]
fn the_cache_shows_a_build_and_clears_it() {
    let folder = tempfile::tempdir().unwrap();
    let cached = |mut command: Command| {
        exits(0, command.env_remove("URUS_CACHE_MIB").env("URUS_CACHE_DIR", folder.path())).0
    };
    let callee = format!("{ROOT}/conformance/kernels/callee.spv");
    let output = folder.path().join("linked.so").display().to_string();
    cached(compile("caller.spv", &[&callee, "--emit", "binary", "-o", &output]));
    assert_has(&cached(urus(&["cache"])), ": 1 programs");
    assert_has(&cached(urus(&["cache", "Clear"])), "removed 1 programs");
    assert_has(&cached(urus(&["cache", "show"])), ": 0 programs");
    assert!(fs::read(output).unwrap().starts_with(b"\x7fELF"));
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn the_vendors_compilers_make_binaries_with_no_gpu() {
    let cuda = packages::folder("cuda").join("nvidia/cu13");
    assert_ne!(binary_for("sm_90", ("CUDA_HOME", cuda)), Architecture::X86_64);
    assert_ne!(binary_for("gfx942", ("ROCM_PATH", packages::folder("rocm"))), Architecture::X86_64);
}
