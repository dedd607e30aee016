//! The command line.

use std::path::PathBuf;

/// The file name that stands for standard output.
const STDOUT: &str = "-";

/// The arguments of `urus conform`.
#[derive(Clone, Debug, clap::Args)]
pub struct Args {
    /// Run only the cases whose names contain one of these
    #[arg(value_name = "FILTER")]
    pub(crate) filters: Vec<String>,
    /// Leave out the cases whose names contain this
    #[arg(long, value_name = "FILTER")]
    pub(crate) skip: Vec<String>,
    /// Judge these adapters: host, cuda, hip, hsa, level_zero or a path, with commas between. Each must have a device
    #[arg(long = "adapter", value_name = "ADAPTER")]
    pub(crate) adapters: Vec<String>,
    /// Use this loader and, unless --adapter is given, the adapters that it finds
    #[arg(long, value_name = "PATH")]
    pub(crate) loader: Option<PathBuf>,
    /// Judge only this device: a label of the listing or of `urus ls`, such as cuda:1, or its name
    #[arg(long = "device", value_name = "LABEL")]
    pub(crate) devices: Vec<String>,
    /// Also run the cases that take minutes
    #[arg(long)]
    pub(crate) long: bool,
    /// Fail a case that takes longer than this; a long one gets twenty times as much
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) timeout: u32,
    /// Seed the cases that make random choices
    #[arg(long, default_value_t = 1)]
    pub(crate) seed: u64,
    /// Read lines of `CASE: REASON`, and expect those cases to fail
    #[arg(long, value_name = "FILE")]
    pub(crate) known_failures: Option<PathBuf>,
    /// Name every case, and print the diagnostics of the errors that it provokes
    #[arg(long)]
    pub(crate) messages: bool,
    /// Print which device has which feature, as a Markdown table
    #[arg(long)]
    pub(crate) matrix: bool,
    /// Write the results as JSON: to this file, or else to stdout and all else to stderr
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = STDOUT)]
    pub(crate) json: Option<PathBuf>,
    /// Write the results to this file as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub(crate) junit: Option<PathBuf>,
    /// Print the names of the selected cases, and run none
    #[arg(long)]
    pub(crate) list: bool,
    /// Serve a runner on standard input
    #[arg(long, hide = true)]
    pub(crate) worker: bool,
}

impl Args {
    pub(crate) fn has_json_on_stdout(&self) -> bool {
        self.json.as_ref().is_some_and(|file| file.as_os_str() == STDOUT)
    }
}
