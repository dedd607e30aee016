//! The system's C compiler as a [`Toolchain`].

use std::ffi::OsStr;
use std::fmt::Display;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};
use std::{fs, io};

use c_api::child::{self, Ending};
use c_api::{Library, env};
use tempfile::TempDir;
use thiserror::Error;
use urus_compiler::cache::Cache;
use urus_compiler::{Compiled, Options, Target, TimeLimit, Toolchain};

/// Kernels are built where they run, so they may use every instruction of this processor. Valgrind
/// emulates a lesser one, which the compiler does not see.
static ARCHITECTURE: LazyLock<&str> = LazyLock::new(|| {
    if Library::all_loaded("vgpreload_core").is_empty() { "-march=native" } else { "-march=x86-64" }
});

/// Two mappings a library rather than five: a process may have 65,530, and some load thousands.
const LINK_FLAGS: &str = "-Wl,-Bsymbolic,-z,noseparate-code,-z,norelro";

/// gcc 12 can split a loop that tests at its end, and then get it wrong. And a call that it sinks
/// into a branch keeps its loop from being vectorised.
const GCC_FLAGS: [&str; 2] = ["-fno-split-loops", "-fno-tree-sink"];

/// Macros of compilers that pose as gcc or clang, but have other flags, arithmetic or libraries.
const LOOKALIKES: [&str; 4] =
    ["__INTEL_COMPILER", "__INTEL_LLVM_COMPILER", "__NVCOMPILER", "_CRAYC"];

/// Why `cc` gave no library, or the library did not load.
#[derive(Debug, Error)]
pub enum CcError {
    /// There is no working compiler.
    #[error("cannot run the C compiler {0}; install gcc or clang as `cc`, or name one in CC")]
    Missing(String),
    /// The compiler failed, with this log.
    #[error("the C compiler failed:\n{0}")]
    Failed(String),
    /// The compiler was stopped.
    #[error(transparent)]
    TooSlow(TimeLimit),
    /// A temporary file could not be written or read.
    #[error("cannot use a temporary file: {0}; set TMPDIR to a folder that can be written")]
    File(#[from] io::Error),
    /// The dynamic loader refused the library.
    #[error(
        "cannot load the compiled kernel: {0}; if its folder is mounted noexec, set TMPDIR to another"
    )]
    Load(#[from] libloading::Error),
    /// The program's global variables need this many bytes.
    #[error("there is no room for {0} bytes of global variables")]
    Globals(usize),
}

/// The compiler that `CC` names, or else `cc`: gcc or clang.
#[derive(Clone, Copy, Debug)]
pub struct Cc {
    sub_group: u32,
    found: &'static Found,
}

#[derive(Debug)]
struct Found {
    command: Vec<String>,
    /// Its predefined macros, which name its version and the processor's features.
    macros: String,
}

impl Cc {
    /// Checks that a compiler works, unless one once has. Its kernels get sub-groups of `sub_group`.
    pub fn find(sub_group: u32) -> Result<Self, CcError> {
        static FOUND: OnceLock<Found> = OnceLock::new();
        if let Some(found) = FOUND.get() {
            return Ok(Self { sub_group, found });
        }
        let found = Found::search()?;
        if let Some(cache) = Cache::from_environment() {
            cache.remember(&subject_in_cache(), &found.macros);
        }
        Ok(Self { sub_group, found: FOUND.get_or_init(|| found) })
    }

    /// The same, or else the compiler that last served this processor: its kernels may be cached.
    pub(crate) fn find_or_recall(sub_group: u32) -> Result<Self, CcError> {
        static RECALLED: OnceLock<Found> = OnceLock::new();
        Self::find(sub_group).or_else(|error| {
            let cache = Cache::from_environment();
            let macros = cache.and_then(|it| it.recall(&subject_in_cache())).ok_or(error)?;
            Ok(Self {
                sub_group,
                found: RECALLED.get_or_init(|| Found { command: Vec::new(), macros }),
            })
        })
    }

    /// The words that start it. One that was only recalled from the cache has none.
    pub fn command(&self) -> &[String] {
        &self.found.command
    }
}

impl Found {
    /// `CC` is often set for other ends, such as a cross build. Then `cc` serves.
    fn search() -> Result<Self, CcError> {
        let default = || Self::probe(vec!["cc".into()]);
        let Some(named) = env::trusted("CC") else { return default() };
        let words = shlex::split(&named.to_string_lossy()).filter(|words| !words.is_empty());
        let Some(words) = words else { return default() };
        match Self::probe(words) {
            Ok(found) if !LOOKALIKES.iter().any(|it| found.macros.contains(it)) => Ok(found),
            Ok(_) => default(),
            Err(error) => default().map_err(|_| error),
        }
    }

    fn probe(command: Vec<String>) -> Result<Self, CcError> {
        match cc(&command, &["-dM", "-E", "-xc", "/dev/null"], &[], &scratch()?) {
            Ok(macros) => Ok(Self { command, macros }),
            Err(CcError::Failed(reason)) => Err(missing(&command, reason)),
            Err(error) => Err(error),
        }
    }
}

/// What the cache remembers the compiler under. It names this processor, since machines may share
/// a cache, and `-march=native` means something else on each.
fn subject_in_cache() -> String {
    use std::arch::x86_64::__cpuid_count;
    let [model, features, more, state] =
        [(1, 0), (7, 0), (7, 1), (0xd, 0)].map(|(leaf, part)| __cpuid_count(leaf, part));
    // The rest of the first leaf differs between cores.
    format!("cc for {:?}", ([model.eax, model.ecx, model.edx], features, more, state))
}

impl Toolchain for Cc {
    type Error = CcError;

    fn target(&self) -> Target {
        Target::Host { sub_group: self.sub_group }
    }

    fn identity(&self) -> String {
        format!("{} {}", GCC_FLAGS.join(" "), self.found.macros)
    }

    fn compile(&self, source: &str, options: &Options) -> Result<Compiled, CcError> {
        // One that was only recalled may have been installed since.
        let Found { command, macros } = match self.command() {
            [] => Self::find(self.sub_group)?.found,
            _ => self.found,
        };
        let folder = scratch()?;
        let (input, library) = (folder.path().join("kernel.c"), folder.path().join("kernel.so"));
        fs::write(&input, source)?;
        let mut flags = options.flags(self.target());
        flags.extend(GCC_FLAGS.into_iter().filter(|_| !macros.contains("__clang__")));
        flags.extend(["-xc", "-pipe", "-fPIC", "-shared", "-nostartfiles", LINK_FLAGS, "-o"]);
        let log = cc(command, &flags, &[&library, &input, Path::new("-lm")], &folder)?;
        Ok(Compiled { image: fs::read(library)?, log })
    }
}

fn scratch() -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("urus-").tempdir()
}

fn missing(compiler: &[String], reason: impl Display) -> CcError {
    CcError::Missing(format!("`{}`: {reason}", compiler.join(" ").escape_debug()))
}

/// Runs the compiler, and gives what it printed.
fn cc(
    compiler: &[String],
    flags: &[&str],
    files: &[&Path],
    folder: &TempDir,
) -> Result<String, CcError> {
    let words =
        compiler.iter().map(String::as_str).chain([*ARCHITECTURE]).chain(flags.iter().copied());
    let command: Vec<_> =
        words.map(OsStr::new).chain(files.iter().map(|file| file.as_os_str())).collect();
    let limit = TimeLimit::from_environment();
    let ending = child::run(&command, folder.path(), limit.duration());
    match ending.map_err(|error| missing(compiler, error))? {
        Ending::Exited { status: 0, output } => Ok(output.trim().into()),
        Ending::Exited { status: 126, .. } => Err(missing(compiler, "it is not executable")),
        Ending::Exited { status: 127, .. } => Err(missing(compiler, "it is not on PATH")),
        Ending::Exited { status, output } => {
            Err(CcError::Failed(format!("{} (exit status {status})", output.trim())))
        }
        Ending::Stopped => Err(CcError::TooSlow(limit)),
    }
}
