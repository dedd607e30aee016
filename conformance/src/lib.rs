//! A conformance suite that judges any Unified Runtime adapter, through the C ABI alone.
//!
//! The `runner` never loads an adapter. It starts a `worker` process for each device and asks it
//! for one case at a time, so that a crash or a hang costs one case. Inside it, `serve` gives
//! each of the `cases` a `Rig`, and they make their calls through `ur`.

#[macro_use]
mod ur;
#[macro_use]
mod case;
#[macro_use]
mod kernels;

mod args;
mod cases;
mod features;
mod floats;
mod integers;
mod pictures;
mod rig;
mod rows;
mod runner;
mod serve;
mod worker;

use std::path::PathBuf;
use std::process::ExitCode;

pub use args::Args;

/// What is judged when the command line names nothing else.
#[derive(Clone, Debug)]
pub struct Installation {
    /// The loader library.
    pub loader: PathBuf,
    /// The adapter libraries, each named `libur_adapter_NAME.so.0`.
    pub adapters: Vec<PathBuf>,
}

/// Runs the suite, and gives a failure code unless every case that ran has passed.
///
/// Workers are this same program, started as `PROGRAM conform --worker`, which must lead here.
pub fn run(args: Args, installation: &Installation) -> anyhow::Result<ExitCode> {
    if args.worker { serve::serve() } else { runner::run(&args, installation) }
}
