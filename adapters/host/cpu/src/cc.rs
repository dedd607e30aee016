//! The system's C compiler as a [`Toolchain`].

use std::ffi::OsStr;
use std::path::Path;
use std::sync::OnceLock;
use std::{fs, io};

use tempfile::TempDir;
use thiserror::Error;
use urus_compiler::{Compiled, Options, Target, TimeLimit, Toolchain};

use crate::child::{self, Ending};

/// Kernels are built where they run, so they may use every instruction of this processor.
const ARCHITECTURE: &str =
    if cfg!(target_arch = "x86_64") { "-march=native" } else { "-mcpu=native" };

/// Two mappings a library rather than five: a process may have 65,530, and some load thousands.
const LINK_FLAGS: &str = "-Wl,-Bsymbolic,-z,noseparate-code,-z,norelro";

/// gcc 12 can split a loop that tests at its end, and then get it wrong.
const GCC_FLAG: &str = "-fno-split-loops";

/// Why `cc` gave no library, or the library did not load.
#[derive(Debug, Error)]
pub enum CcError {
    /// There is no working compiler.
    #[error("cannot run the C compiler `cc`: {0}; install gcc or clang")]
    Missing(String),
    /// The compiler failed, with this log.
    #[error("the C compiler failed:\n{0}")]
    Failed(String),
    /// The compiler was stopped.
    #[error(transparent)]
    TooSlow(TimeLimit),
    /// A temporary file could not be written or read.
    #[error("cannot use a temporary file: {0}")]
    File(#[from] io::Error),
    /// The dynamic loader refused the library.
    #[error("cannot load the compiled kernel: {0}")]
    Load(#[from] libloading::Error),
    /// The program's global variables need this many bytes.
    #[error("there is no room for {0} bytes of global variables")]
    Globals(usize),
}

/// The `cc` on the search path: gcc or clang.
#[derive(Clone, Copy, Debug)]
pub struct Cc {
    sub_group: u32,
    /// The compiler's predefined macros, which name its version and the processor's features.
    macros: &'static str,
}

impl Cc {
    /// Checks that `cc` works, unless it once has. Its kernels get sub-groups of `sub_group`.
    pub fn find(sub_group: u32) -> Result<Self, CcError> {
        static MACROS: OnceLock<String> = OnceLock::new();
        if let Some(macros) = MACROS.get() {
            return Ok(Self { sub_group, macros });
        }
        match cc(&["-dM", "-E", "-xc", "/dev/null"], &[], &scratch()?) {
            Ok(macros) => Ok(Self { sub_group, macros: MACROS.get_or_init(|| macros) }),
            Err(CcError::Failed(log)) => Err(CcError::Missing(log)),
            Err(error) => Err(error),
        }
    }
}

impl Toolchain for Cc {
    type Error = CcError;

    fn target(&self) -> Target {
        Target::Host { sub_group: self.sub_group }
    }

    fn identity(&self) -> String {
        format!("{GCC_FLAG} {}", self.macros)
    }

    fn compile(&self, source: &str, options: &Options) -> Result<Compiled, CcError> {
        let folder = scratch()?;
        let (input, library) = (folder.path().join("kernel.c"), folder.path().join("kernel.so"));
        fs::write(&input, source)?;
        let mut flags = options.flags(self.target());
        flags.extend((!self.macros.contains("__clang__")).then_some(GCC_FLAG));
        flags.extend(["-pipe", "-fPIC", "-shared", "-nostartfiles", LINK_FLAGS, "-o"]);
        let log = cc(&flags, &[&library, &input, Path::new("-lm")], &folder)?;
        Ok(Compiled { image: fs::read(library)?, log })
    }
}

fn scratch() -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("urus-").tempdir()
}

/// Runs the compiler, and gives what it printed.
fn cc(flags: &[&str], files: &[&Path], folder: &TempDir) -> Result<String, CcError> {
    let flags = ["cc", ARCHITECTURE].iter().chain(flags).map(OsStr::new);
    let command: Vec<_> = flags.chain(files.iter().map(|file| file.as_os_str())).collect();
    let limit = TimeLimit::from_environment();
    let ending = child::run(&command, folder.path(), limit.duration());
    match ending.map_err(|error| CcError::Missing(error.to_string()))? {
        Ending::Exited { status: 0, output } => Ok(output.trim().into()),
        Ending::Exited { status: 126, .. } => Err(CcError::Missing("it is not executable".into())),
        Ending::Exited { status: 127, .. } => Err(CcError::Missing("it is not on PATH".into())),
        Ending::Exited { status, output } => {
            Err(CcError::Failed(format!("{} (exit status {status})", output.trim())))
        }
        Ending::Stopped => Err(CcError::TooSlow(limit)),
    }
}
