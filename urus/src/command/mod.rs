//! The `urus` command. It is no part of the API: it is in the library so that the whole-system
//! tests can build an executable of their own.

mod cache;
mod check;
mod compile;
mod doctor;
mod exit;
mod explain;
mod files;
mod install;
mod introspection;
mod ls;
mod output;
mod profile;
mod run;
mod survey;
mod sycl;

use std::process::ExitCode;

use clap::Parser;

use crate::libraries;

/// Unified Runtime for NVIDIA, AMD and Intel GPUs and the host CPU.
#[derive(Parser)]
#[command(name = "urus", version, after_help = exit::HELP)]
enum Command {
    /// List each adapter with its devices, or the reason for none
    Ls(ls::Args),
    /// Say what each adapter looked for and found, and what to do about it
    Doctor(doctor::Args),
    /// Run a SYCL program with our devices added to those that it sees
    #[command(after_help = run::EXAMPLE)]
    Run(run::Args),
    /// Run a SYCL program with kernels that check their accesses and barriers
    Check(check::Args),
    /// Run a SYCL program, and say where its time went
    Profile(profile::Args),
    /// Run the conformance suite on each device
    Conform(urus_conformance::Args),
    /// Time launches, allocations, copies and kernels beside plain calls to the CUDA driver
    Bench(urus_bench::Args),
    /// Say what a vendor's error code means, and which UR result it becomes
    Explain(explain::Args),
    /// Translate SPIR-V or OpenCL C to source or to a native binary, with no GPU present
    Compile(compile::Args),
    /// Show or clear the cache of compiled kernels
    Cache(cache::Args),
    /// Put the libraries, the C header and the pkg-config and CMake files under a prefix
    Install(install::Args),
}

/// Does what the command line says.
pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Ls(args) => ls::run(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Run(args) => run::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Profile(args) => profile::run(&args),
        Command::Conform(args) => conform(args),
        Command::Bench(args) => bench(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Compile(args) => compile::run(&args),
        Command::Cache(args) => cache::run(&args),
        Command::Install(args) => install::run(&args),
    };
    outcome.unwrap_or_else(|error| exit::failure(2, error))
}

fn conform(args: urus_conformance::Args) -> anyhow::Result<ExitCode> {
    let folder = files::folder()?;
    let adapters = libraries::ADAPTERS.map(|name| libraries::adapter(&folder, name)).into();
    let loader = folder.join(libraries::LOADER);
    urus_conformance::run(args, &urus_conformance::Installation { loader, adapters })
}

fn bench(args: &urus_bench::Args) -> anyhow::Result<ExitCode> {
    urus_bench::run(args, &files::folder()?.join(libraries::LOADER))
}
