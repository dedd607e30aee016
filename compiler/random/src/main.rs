//! Finds the compiler's mistakes with random kernels. `docs/random-kernels.md` is its manual.

mod batch;
mod case;
mod clang;
mod device;
mod generate;
mod inputs;
mod intel;
mod reduce;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;

/// Finds the compiler's mistakes with random kernels
#[derive(Parser)]
enum Command {
    /// Build kernels into a batch, with their right answers
    Make {
        folder: PathBuf,
        /// The seed of the first kernel; the others follow it
        #[arg(long, default_value_t = 0)]
        seed: u64,
        /// How many kernels to generate
        #[arg(long, default_value_t = 1000)]
        count: u64,
        /// Files of one kernel each, to add to those
        #[arg(long, num_args = 1.., value_name = "FILE")]
        with: Vec<PathBuf>,
        /// Also run those with collectives on Intel's CPU device, which takes a second each
        #[arg(long)]
        intel: bool,
    },
    /// Run a batch on the device that ONEAPI_DEVICE_SELECTOR chooses
    Check { folder: PathBuf },
    /// Print the source of a kernel
    Show { seed: u64 },
    /// Print the least of a kernel's source that is still wrong
    Reduce {
        file: PathBuf,
        /// Whose mistake it is
        #[arg(long, default_value = "urus", ignore_case = true)]
        on: device::Runtime,
    },
    #[command(hide = true)]
    Answer { runtime: device::Runtime, module: PathBuf },
}

fn main() -> Result<()> {
    let read = |file: &Path| fs::read_to_string(file).with_context(|| file.display().to_string());
    match Command::parse() {
        Command::Make { folder, seed, count, with, intel } => {
            let generated = (seed..).take(count as usize).map(generate::kernel).map(Ok);
            let kernels = generated.chain(with.iter().map(|file| read(file)));
            batch::make(&kernels.collect::<Result<Vec<_>>>()?, intel, &folder)?;
        }
        Command::Check { folder } => batch::check(&folder)?,
        Command::Show { seed } => print!("{}", generate::kernel(seed)),
        Command::Reduce { file, on } => print!("{}", reduce::reduce(&read(&file)?, on)?),
        Command::Answer { runtime, module } => device::answer(runtime, &module)?,
    }
    Ok(())
}
