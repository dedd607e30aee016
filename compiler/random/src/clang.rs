//! Builds kernels with DPC++: as SPIR-V, and as a plain program that gives their answers.

use std::fs::{self, File};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::{NamedTempFile, TempPath};

use crate::case::{self, Case};
use crate::inputs::inputs;

const ARITHMETIC: &str = include_str!("language/arithmetic.h");

/// The module that `icpx -fsycl -O2` makes of `kernels`.
pub fn build_spirv(kernels: &str) -> Result<TempPath> {
    let (folder, module) = (tempfile::tempdir()?, NamedTempFile::new()?.into_temp_path());
    let source = folder.path().join("device.cpp");
    fs::write(&source, [ARITHMETIC, include_str!("language/device.h"), kernels].concat())?;
    let mut icpx = tool("bin/icpx");
    icpx.args(["-fsycl", "-O2", "-w", "-fsycl-device-only", "-fsycl-device-obj=spirv"]);
    // Every kernel keeps both of its arguments.
    icpx.arg("-fno-sycl-dead-args-optimization");
    run(icpx.arg(source).arg("-o").arg(&module)).map(|_| module)
}

/// Runs `kernels` unoptimised on this processor. Undefined behaviour in one is a failure.
pub fn run_natively(kernels: &str) -> Result<Vec<Case>> {
    let folder = tempfile::tempdir()?;
    let [source, program, input] = ["native.cpp", "native", "in"].map(|it| folder.path().join(it));
    fs::write(&source, [ARITHMETIC, include_str!("language/native.h"), kernels].concat())?;
    fs::write(&input, Vec::from_iter(inputs().into_iter().flat_map(u64::to_ne_bytes)))?;
    let mut clang = tool("bin/compiler/clang++");
    clang.args(["-std=c++20", "-O0", "-w", "-fsanitize-trap=all"]);
    clang
        .arg("-fsanitize=signed-integer-overflow,shift,integer-divide-by-zero,array-bounds,return");
    run(clang.arg(source).arg("-o").arg(&program))?;
    case::parse(&run(Command::new(program).stdin(File::open(input)?))?)
}

fn tool(path: &str) -> Command {
    Command::new(c_api::packages::folder("icpx").join(path))
}

fn run(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {name}"))?;
    let log = String::from_utf8_lossy(&output.stderr);
    let start: Vec<_> = log.lines().take(3).collect();
    ensure!(output.status.success(), "{name} failed ({}): {}", output.status, start.join("\n"));
    Ok(String::from_utf8(output.stdout)?)
}
