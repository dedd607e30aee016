//! `urus run`.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Result, bail, ensure};
use c_api::env;
use clap::ValueEnum;
use nix::sys::signal::{SigSet, Signal};

use super::sycl::{self, Loader};
use super::{exit, files};
use crate::libraries;

pub const EXAMPLE: &str = "Example:\n  urus run -- python -c 'import dpctl; dpctl.lsplatform()'";

#[derive(clap::Args)]
#[group(id = "program")]
pub struct Args {
    /// Give the program only these adapters of ours, and no other device: cuda, hip, hsa, level_zero, host
    #[arg(long, value_name = "NAME,...", value_parser = Adapters::parse)]
    adapter: Vec<Adapters>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Adapter {
    Cuda,
    Hip,
    Hsa,
    #[value(alias = "level-zero")]
    LevelZero,
    #[value(alias = "native_cpu")]
    Host,
}

impl Adapter {
    /// The name in its file's name.
    fn name(self) -> &'static str {
        match self {
            Self::Cuda => "cuda",
            Self::Hip => "hip",
            Self::Hsa => "hsa",
            Self::LevelZero => "level_zero",
            Self::Host => "native_cpu",
        }
    }

    /// Its name, and those of the adapters that would serve the same devices.
    fn names_for_its_devices(self) -> Vec<&'static str> {
        match self {
            Self::Hip | Self::Hsa => vec![Self::Hip.name(), Self::Hsa.name()],
            _ => vec![self.name()],
        }
    }
}

#[derive(Clone)]
struct Adapters(Vec<Adapter>);

impl Adapters {
    fn parse(text: &str) -> Result<Self, String> {
        let names = text.split(',').map(str::trim).filter(|name| !name.is_empty());
        let adapters: Option<Vec<_>> =
            names.map(|name| Adapter::from_str(name, true).ok()).collect();
        let adapters = adapters.filter(|adapters| !adapters.is_empty());
        adapters.map(Self).ok_or_else(|| "an adapter is cuda, hip, hsa, level_zero or host".into())
    }
}

const FORCE_LOAD: &str = "UR_ADAPTERS_FORCE_LOAD";

pub fn run(args: &Args) -> Result<ExitCode> {
    let mut command = prepare(args)?;
    let error = command.exec();
    Ok(cannot_start(&command, &error))
}

/// Runs a command to its end. Ctrl-C ends it alone, so that we can say what it has left behind.
/// `report` then gets its exit code, and gives ours.
pub fn watch(
    mut command: Command,
    report: impl FnOnce(ExitCode) -> Result<ExitCode>,
) -> Result<ExitCode> {
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => return Ok(cannot_start(&command, &error)),
    };
    SigSet::from_iter([Signal::SIGINT, Signal::SIGQUIT]).thread_block()?;
    let status = child.wait()?;
    // That is how a shell tells of a signal.
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    report(ExitCode::from(code.unwrap_or(1) as u8))
}

fn cannot_start(command: &Command, error: &io::Error) -> ExitCode {
    let code = if error.kind() == ErrorKind::NotFound { 127 } else { 126 };
    exit::failure(code, format_args!("cannot run {}: {error}", command.get_program().display()))
}

/// The command, with the variables that add our devices.
pub fn prepare(args: &Args) -> Result<Command> {
    let folder = files::folder()?;
    let [program, arguments @ ..] = &args.command[..] else { bail!("there is no command") };
    let mut command = Command::new(program);
    command.args(arguments);

    // Intel's loader looks beside itself before it looks here, so its own adapters stay in use,
    // and ours take the names that are left.
    command.env("LD_LIBRARY_PATH", list([folder.clone()], ":", env::trusted("LD_LIBRARY_PATH"))?);
    // It would drop our adapters by their file names for a selector such as `opencl:gpu`.
    if !env::is_set("UR_LOADER_PRELOAD_FILTER") {
        command.env("UR_LOADER_PRELOAD_FILTER", "0");
    }
    let file = |adapter: &Adapter| libraries::adapter(&folder, adapter.name());
    if !args.adapter.is_empty() {
        let wanted = || args.adapter.iter().flat_map(|it| &it.0);
        command.env(FORCE_LOAD, list(wanted().map(file), ",", None)?);
        // Each of them then says why, if it has no device.
        command.env("URUS_WANTED_ADAPTERS", Vec::from_iter(wanted().map(|it| it.name())).join(","));
    } else if let Some(theirs) = env::trusted(FORCE_LOAD) {
        // Nothing is searched for then, so ours are named too, unless their devices are taken.
        let is_named =
            |name: &&str| theirs.to_string_lossy().contains(&format!("libur_adapter_{name}.so"));
        let is_new = |ours: &&Adapter| !ours.names_for_its_devices().iter().any(is_named);
        let ours = Adapter::value_variants().iter().filter(is_new).map(file);
        command.env(FORCE_LOAD, list(ours, ",", Some(theirs.clone()))?);
    }

    if let Some(program) = sycl::sanitized(&args.command) {
        bail!(
            "{} has kernels built with -fsanitize=address; build them without, and use `urus check`",
            program.display()
        );
    }
    let runtime = sycl::Runtime::of(&args.command);
    if let Some(allowed) = runtime.as_ref().and_then(sycl::Runtime::allowlist) {
        // libsycl answers a `PlatformName` with warnings on the program's stdout.
        command.env(sycl::ALLOWLIST, allowed + "|PlatformVersion:{{.*Urus.*}}");
    }
    // The program's libraries bind to oneMKL as they load, long before any adapter does.
    let mut preloaded = vec![libraries::ONEMKL];
    match runtime {
        // The library path is not enough where the runtime's own RPATH comes before it.
        Some(sycl::Runtime { loader: Loader::Replaceable, .. }) => {
            preloaded.push(libraries::LOADER)
        }
        Some(sycl::Runtime { loader: Loader::TooOld, file, release }) => {
            bail!("{} is of oneAPI {release}, and Urus needs 2025.3 or later", file.display());
        }
        _ => {}
    }
    let preloaded = preloaded.into_iter().map(|name| preload(&folder, name));
    command.env("LD_PRELOAD", list(preloaded, ":", env::trusted("LD_PRELOAD"))?);
    Ok(command)
}

/// `LD_PRELOAD` cannot hold a space, and then the library path has to find the library.
fn preload(folder: &Path, name: &str) -> PathBuf {
    let has_space = folder.as_os_str().as_bytes().contains(&b' ');
    if has_space { name.into() } else { folder.join(name) }
}

/// A variable's value: our paths, then what it held.
fn list(
    ours: impl IntoIterator<Item = PathBuf>,
    separator: &str,
    theirs: Option<OsString>,
) -> Result<OsString> {
    let mut entries = Vec::new();
    for path in ours {
        ensure!(
            !path.to_string_lossy().contains(separator),
            "{} has a {separator:?} in it, so a list of paths cannot hold it",
            path.display()
        );
        entries.push(path.into_os_string());
    }
    entries.extend(theirs);
    Ok(entries.join(OsStr::new(separator)))
}
