//! Finds the devices to judge, and lists them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::results::{CaseResult, DeviceResults, NO_DEVICE, Verdict};
use super::terminal::Terminal;
use super::tidy;
use crate::ur::{Libraries, Subject};
use crate::worker::{FoundAdapter, FoundDevice, Reply, Request, Worker};
use crate::{Args, Installation};

/// A device to judge, with its results, which are still empty.
pub struct Target {
    pub subject: Subject,
    pub results: DeviceResults,
    /// Its number among the devices of OpenCL platforms, which `urus ls` counts across adapters.
    opencl: Option<usize>,
}

impl Target {
    fn is_named(&self, wanted: &str) -> bool {
        let opencl = self.opencl.map(|number| format!("opencl:{number}"));
        let names = [&self.results.label, &self.results.name].into_iter().chain(&opencl);
        names.map(|name| tidy(name)).any(|name| name == tidy(wanted))
    }
}

/// Gives the devices, and a failure for each adapter that ought to have had one.
pub fn find(
    args: &Args,
    installation: &Installation,
    limit: Duration,
    terminal: &Terminal,
) -> Result<(Vec<Target>, Vec<DeviceResults>)> {
    let (mut targets, mut failures) = (Vec::new(), Vec::new());
    let mut opencl_numbers = 0..;
    let mut fail = |label: &str, message: String, output: String| {
        let name = NO_DEVICE.to_owned();
        let result = CaseResult { name, verdict: Verdict::Failed, message, output, seconds: 0.0 };
        terminal.show(label, &result);
        failures.push(DeviceResults { label: label.into(), cases: vec![result], ..<_>::default() });
    };

    for libraries in choose_libraries(args, installation)? {
        let file_name = libraries.adapter.as_deref().map(adapter_name);
        let mut worker = Worker::start(&libraries, &[]).context("cannot start a worker")?;
        let survey = match worker.ask(&Request::Survey(libraries.clone()), limit) {
            Reply::Adapters(adapters) => worker.end(limit).map(|()| adapters),
            Reply::Failed(failure) => Err(failure),
            other => bail!("a worker replied {other:?}"),
        };
        let Ok(adapters) = survey.map_err(|failure| {
            fail(file_name.as_deref().unwrap_or("loader"), failure, worker.take_output());
        }) else {
            continue;
        };
        terminal.pass_on(&worker.take_output());

        for FoundAdapter { name, devices, reasons } in adapters {
            let name = file_name.clone().unwrap_or(name);
            if devices.is_empty() {
                let text = [vec!["no device".to_owned()], reasons].concat().join(": ");
                terminal.say(&format!("{name:14}{text}"));
                if !args.adapters.is_empty() {
                    fail(&name, text, String::new());
                }
            }
            for (number, device) in devices.into_iter().enumerate() {
                let label = format!("{name}:{number}");
                terminal.say(&format!("{label:14}{} ({})", device.name, device.platform));
                let FoundDevice { name, platform, version, driver, .. } = device;
                let libraries = libraries.clone();
                targets.push(Target {
                    subject: Subject { libraries, device: device.index, seed: args.seed },
                    results: DeviceResults {
                        label,
                        name,
                        platform,
                        version,
                        driver,
                        ..<_>::default()
                    },
                    opencl: device.is_opencl.then(|| opencl_numbers.next()).flatten(),
                });
            }
        }
    }

    ensure!(!targets.is_empty() || !failures.is_empty(), "there is no device to judge");
    // An adapter that failed to start may be why a device is missing, and is reported as it is.
    for label in args.devices.iter().filter(|_| failures.is_empty()) {
        ensure!(targets.iter().any(|target| target.is_named(label)), "no device is `{label}`");
    }
    if !args.devices.is_empty() {
        targets.retain(|target| args.devices.iter().any(|label| target.is_named(label)));
    }
    Ok((targets, failures))
}

/// Each adapter file gets workers of its own, so that a broken one cannot harm the others.
fn choose_libraries(args: &Args, installation: &Installation) -> Result<Vec<Libraries>> {
    let loader = args.loader.as_deref().map_or(Ok(installation.loader.clone()), existing_file)?;
    let adapters = match (&args.adapters[..], &args.loader) {
        ([], Some(_)) => vec![None],
        ([], None) => installation.adapters.iter().cloned().map(Some).collect(),
        (names, _) => {
            let file = |name| adapter_file(name, installation).map(Some);
            names.iter().flat_map(|list| split(list)).map(file).collect::<Result<_>>()?
        }
    };
    Ok(adapters.into_iter().map(|adapter| Libraries { loader: loader.clone(), adapter }).collect())
}

/// The names in a list, unless the whole is the path of a file or has none.
fn split(list: &str) -> Vec<&str> {
    let names: Vec<_> = list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    if names.is_empty() || Path::new(list).is_file() { vec![list] } else { names }
}

fn adapter_file(name: &str, installation: &Installation) -> Result<PathBuf> {
    let wanted = tidy(name).replace("native_cpu", "host");
    if let Some(file) = installation.adapters.iter().find(|file| adapter_name(file) == wanted) {
        return Ok(file.clone());
    }
    let names: Vec<_> = installation.adapters.iter().map(|file| adapter_name(file)).collect();
    let file = existing_file(name.as_ref());
    let file = file.with_context(|| format!("an adapter is {} or a file", names.join(", ")))?;
    let has_comma = file.to_string_lossy().contains(',');
    ensure!(!has_comma, "loaders cannot be told of a path with a comma: {}", file.display());
    Ok(file)
}

/// The path is made absolute, since the dynamic linker would search for a bare name.
fn existing_file(path: &Path) -> Result<PathBuf> {
    ensure!(path.is_file(), "there is no file {}", path.display());
    Ok(std::path::absolute(path)?)
}

/// `cuda` for `libur_adapter_cuda.so.0`.
fn adapter_name(file: &Path) -> String {
    let name = file.file_prefix().unwrap_or_default().to_string_lossy();
    name.trim_start_matches("lib").trim_start_matches("ur_adapter_").replace("native_cpu", "host")
}
