//! With `-g`, each target's code names the user's file and line.

use std::process::Command;

use c_api::packages;
use spirv::Op;
use urus_compiler::{Options, Toolchain};

use crate::assemble::*;
use crate::translate_for;

const FILE: &str = "/my files/é */ \"??/\\\n#error.cpp";

/// The line table of a kernel that stores on line 1,234 of [`FILE`], and then on lines that C lacks.
fn line_table(toolchain: &impl Toolchain<Error: std::fmt::Debug>) -> String {
    let mut it = Assembler::new("k");
    let file = it.declare(Op::String, &string(FILE));
    let module = it.kernel(|it, out| {
        for line in [1234, 0, u32::MAX] {
            it.op(Op::Line, &[file, line, 1]);
            it.op(Op::Store, &[out, ONE, spirv::MemoryAccess::VOLATILE.bits()]);
        }
    });
    let source = translate_for(toolchain.target(), &[&module]).unwrap().source;
    let compiled = toolchain.compile(&source, &Options::parse("-g -O0").unwrap()).unwrap();
    let image = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&image, compiled.image).unwrap();
    let table =
        Command::new("readelf").args(["-W", "--debug-dump=decodedline"]).arg(image.path()).output();
    String::from_utf8_lossy(&table.unwrap().stdout).into_owned()
}

#[track_caller]
fn has_the_store(table: &str) {
    let is_the_store = |row: &str| row.contains("__#error.cpp") && row.contains(" 1234 ");
    assert!(table.lines().any(is_the_store), "{table}");
}

#[test]
fn on_the_host() {
    has_the_store(&line_table(&urus_cpu::Cc::find(32).unwrap()));
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn on_nvidia() {
    let folder = packages::folder("cuda").join("nvidia/cu13/lib");
    let nvrtc = urus_nvrtc::Nvrtc::at(folder.join("libnvrtc.so.13"));
    has_the_store(&line_table(&nvrtc.for_architecture(90)));
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn on_amd() {
    let library = packages::folder("rocm").join("lib/libamd_comgr.so.2");
    let comgr = urus_comgr::Comgr::open([library]).unwrap();
    has_the_store(&line_table(&comgr.for_architecture("gfx942")));
}
