//! `urus cache`.

use std::process::ExitCode;

use anstream::println;
use anyhow::{Context, Result};
use urus_compiler::cache::Cache;

#[derive(clap::Args)]
pub struct Args {
    /// `clear` removes every compiled kernel; running programs are not hurt
    #[arg(default_value = "show", value_parser = ["show", "clear"])]
    action: String,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let Some(cache) = Cache::from_environment() else {
        println!("the kernel cache is off: URUS_CACHE_MIB is 0, or there is no home folder");
        return Ok(ExitCode::SUCCESS);
    };
    let folder = cache.folder.display();
    let usage = cache.usage().with_context(|| format!("cannot read {folder}"))?;
    let [used, limit] = [usage.bytes, cache.limit].map(|bytes| bytes as f64 / f64::from(1 << 20));
    if args.action == "clear" {
        cache.clear().with_context(|| format!("cannot clear {folder}"))?;
        println!("removed {} programs, {used:.1} MiB, from {folder}", usage.entries);
    } else {
        println!("{folder}: {} programs, {used:.1} of {limit} MiB", usage.entries);
    }
    Ok(ExitCode::SUCCESS)
}
