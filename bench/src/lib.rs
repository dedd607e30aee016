//! `urus bench`: the same work through UR's C ABI and through plain calls to the CUDA driver,
//! or on the host adapter and on another loader's OpenCL CPU device.
//!
//! Each of the `rows` is written once, against a `Runtime`. Its columns take turns, batch by
//! batch, in one process, and every batch checks that its work happened.

mod driver;
mod kernels;
mod probe;
mod report;
mod rows;
mod runtime;
mod ur;
mod work;
mod workspace;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use crate::report::{Report, RowReport};
use crate::rows::{GPU_ROWS, HOST_ROWS, Row};
use crate::runtime::Runtime;
use crate::ur::{CUDA_GPU, HOST_CPU, OPENCL_CPU, Ur, Wanted};
use crate::workspace::{Plan, Workspace};

/// What to time.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Run only the rows whose names contain one of these
    filter: Vec<String>,
    /// Time the host adapter instead of a GPU, beside the OpenCL CPU device of this UR loader
    #[arg(long, value_name = "LOADER")]
    host_beside: Option<PathBuf>,
    /// Add another UR loader as a column (may be repeated)
    #[arg(long, value_name = "PATH")]
    loader: Vec<PathBuf>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// The batches of each column in a row; slow rows take a fraction of them
    #[arg(long, default_value_t = 31, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Shrink the work, to see that it runs; the times then mean little
    #[arg(long)]
    small: bool,
    #[arg(long, hide = true)]
    probe: Option<probe::Probe>,
}

/// Runs the benchmark with our `loader`. It fails if our column or the baseline has a failure,
/// and never for a time.
///
/// Some rows start this same program as `PROGRAM bench --probe …`, which must lead here.
pub fn run(args: &Args, loader: &Path) -> Result<ExitCode> {
    if let Some(probe) = args.probe {
        return probe.serve(args.loader.first().map(PathBuf::as_path));
    }
    let rows = select(if args.host_beside.is_some() { HOST_ROWS } else { GPU_ROWS }, &args.filter)?;
    let loader = std::path::absolute(loader)?;
    let opencl_loader = args.host_beside.as_ref().map(std::path::absolute).transpose()?;
    let mut plan = Plan {
        loader: Some(&loader),
        opencl_loader: opencl_loader.as_deref(),
        is_small: args.small,
        ..Plan::default()
    };
    let (device, baseline, wanted): (_, Box<dyn Runtime>, _) = match plan.opencl_loader {
        Some(path) => {
            let opencl = open(path, OPENCL_CPU)?;
            (opencl.describe()?, Box::new(opencl), HOST_CPU)
        }
        None => {
            let driver = driver::Driver::open().context("the benchmark needs an NVIDIA GPU")?;
            plan.architecture = driver.architecture()?;
            (driver.describe()?, Box::new(driver), CUDA_GPU)
        }
    };
    let mut report = Report::new(device);
    let mut columns = vec![baseline, Box::new(open(&loader, wanted)?)];
    for path in &args.loader {
        let path = std::path::absolute(path)?;
        columns.push(Box::new(open(&path, wanted)?));
        let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
        report.columns.push(folder.display().to_string());
    }

    let mut output = std::io::stdout();
    if !args.json {
        writeln!(output, "{}", report.heading())?;
    }
    for row in rows {
        let measured = RowReport::new(row, measure(row, &columns, plan, args.rounds));
        if !args.json {
            writeln!(output, "{}", measured.line(&report.columns))?;
        }
        report.rows.push(measured);
    }
    if args.json {
        writeln!(output, "{}", serde_json::to_string_pretty(&report)?)?;
    }
    Ok(if report.rows.iter().any(RowReport::has_failed) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

fn select(all: &'static [Row], filter: &[String]) -> Result<Vec<&'static Row>> {
    let filter: Vec<_> = filter.iter().map(|text| text.trim().to_lowercase()).collect();
    let is_wanted = |row: &&Row| filter.is_empty() || filter.iter().any(|it| row.name.contains(it));
    let rows: Vec<_> = all.iter().filter(is_wanted).collect();
    let names = || all.iter().map(|row| row.name).collect::<Vec<_>>().join(", ");
    ensure!(!rows.is_empty(), "no row matches; the rows are {}", names());
    Ok(rows)
}

fn open(loader: &Path, wanted: Wanted) -> Result<Ur> {
    Ur::open(loader, wanted).with_context(|| format!("cannot use {}", loader.display()))
}

/// Each column's seconds for each round. A column that fails drops out, and the others go on.
fn measure(
    row: &Row,
    columns: &[Box<dyn Runtime>],
    plan: Plan<'_>,
    rounds: u16,
) -> Vec<Result<Vec<f64>>> {
    let spaces: Vec<_> = columns.iter().map(|it| Workspace::new(&**it, plan)).collect();
    let start = |space| {
        let mut batch = (row.prepare)(space)?;
        // The first batch pays for caches and lazy loading.
        batch()?;
        Ok((batch, Vec::new()))
    };
    let mut cells: Vec<Result<_>> = spaces.iter().map(start).collect();
    for round in 0..usize::from(rounds).div_ceil(row.slowness) {
        // No column always goes first.
        for turn in 0..columns.len() {
            let cell = &mut cells[(round + turn) % columns.len()];
            if let Ok((batch, times)) = cell {
                match batch() {
                    Ok(seconds) => times.push(seconds),
                    Err(error) => *cell = Err(error),
                }
            }
        }
    }
    cells.into_iter().map(|cell| cell.map(|(_, times)| times)).collect()
}
