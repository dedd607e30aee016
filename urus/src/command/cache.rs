//! `urus cache`.

use std::process::ExitCode;

use anyhow::{Context, Result};
use urus_compiler::cache::Cache;

use super::output::say;

#[derive(clap::Args)]
pub struct Args {
    /// What to do with it
    #[arg(default_value = "show", ignore_case = true)]
    action: Action,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Action {
    /// Print its folder and its size
    Show,
    /// Remove every compiled kernel; running programs are not hurt
    Clear,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let Some(cache) = Cache::from_environment() else {
        say!("the kernel cache is off: URUS_CACHE_MIB is 0, or there is no home folder")?;
        return Ok(ExitCode::SUCCESS);
    };
    let folder = cache.folder.display();
    let usage = cache.usage().with_context(|| format!("cannot read {folder}"))?;
    let [used, limit] = [usage.bytes, cache.limit].map(|bytes| bytes as f64 / f64::from(1 << 20));
    if args.action == Action::Clear {
        cache.clear().with_context(|| format!("cannot clear {folder}"))?;
        say!("removed {} programs, {used:.1} MiB, from {folder}", usage.entries)?;
    } else {
        say!("{folder}: {} programs, {used:.1} of {limit} MiB", usage.entries)?;
    }
    Ok(ExitCode::SUCCESS)
}
