//! The rows that need a new process for each batch.

use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::driver::Driver;
use crate::kernels::COMPUTE;
use crate::runtime::Runtime;
use crate::ur::{CUDA_GPU, Ur};
use crate::workspace::{Batch, NotOffered, Plan, Workspace, time};

/// What a child process times. It prints the seconds.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Probe {
    /// From opening the library to the end of the first kernel.
    Start,
    /// From SPIR-V to a kernel that can be launched.
    Build,
}

impl Probe {
    /// The child's side, with a loader or else with the driver.
    pub fn serve(self, loader: Option<&Path>) -> Result<ExitCode> {
        let start = Instant::now();
        let runtime: Box<dyn Runtime> = match loader {
            Some(loader) => Box::new(Ur::open(loader, CUDA_GPU)?),
            None => Box::new(Driver::open()?),
        };
        let space = Workspace::new(&*runtime, Plan::default());
        let seconds = match self {
            Self::Build => time(1, || space.kernel(COMPUTE.spirv, c"matmul").map(drop))?,
            Self::Start => {
                let counter = space.counter(true)?;
                runtime.launch(counter.queue, &counter.launch, None, false)?;
                runtime.finish(counter.queue)?;
                let seconds = start.elapsed().as_secs_f64();
                space.expect_launches(&counter, 1).map(|()| seconds)?
            }
        };
        println!("{seconds}");
        Ok(ExitCode::SUCCESS)
    }

    fn command(self, loader: Option<&Path>) -> Result<Command> {
        let name = self.to_possible_value().context("a probe has no name")?;
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["bench", "--probe", name.get_name()]);
        if let Some(loader) = loader {
            command.arg("--loader").arg(loader);
        }
        Ok(command)
    }
}

fn seconds(command: &mut Command) -> Result<f64> {
    let output = command.output()?;
    ensure!(
        output.status.success(),
        "{}: {}",
        output.status,
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(str::from_utf8(&output.stdout)?.trim().parse()?)
}

pub fn start<'a>(space: &'a Workspace<'_>) -> Result<Batch<'a>> {
    let mut command = Probe::Start.command(space.runtime.loader())?;
    Ok(Box::new(move || seconds(&mut command)))
}

/// The driver builds no SPIR-V, so the baseline here is our own loader with an empty cache.
pub fn build<'a>(space: &'a Workspace<'_>) -> Result<Batch<'a>> {
    ensure!(!space.is_extra(), NotOffered);
    let mut command = Probe::Build.command(space.plan.loader)?;
    let mut cache = tempfile::tempdir()?;
    Ok(Box::new(move || {
        if space.is_driver() {
            cache = tempfile::tempdir()?;
        }
        seconds(command.env("URUS_CACHE_DIR", cache.path()).env_remove("URUS_CACHE_MIB"))
    }))
}
