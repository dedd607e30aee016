//! The system's C compiler as a [`Toolchain`].

use std::process::{Command, Output};
use std::sync::OnceLock;
use std::{fs, io};

use thiserror::Error;
use urus_compiler::{Compiled, Options, Target, Toolchain};

/// Kernels are built where they run, so they may use every instruction of this processor.
const ARCHITECTURE: &str =
    if cfg!(target_arch = "x86_64") { "-march=native" } else { "-mcpu=native" };

/// Two mappings a library rather than five: a process may have 65,530, and some load thousands.
const LINK_FLAGS: &str = "-Wl,-Bsymbolic,-z,noseparate-code,-z,norelro";

/// Why `cc` gave no library, or the library did not load.
#[derive(Debug, Error)]
pub enum CcError {
    /// There is no working compiler.
    #[error("cannot run the C compiler `cc`: {0}; install gcc or clang")]
    Missing(String),
    /// The compiler failed, with this log.
    #[error("the C compiler failed:\n{0}")]
    Failed(String),
    /// A temporary file could not be written or read.
    #[error("cannot use a temporary file: {0}")]
    File(#[from] io::Error),
    /// The dynamic loader refused the library.
    #[error("cannot load the compiled kernels: {0}")]
    Load(#[from] libloading::Error),
}

/// The `cc` on the search path: gcc or clang.
#[derive(Clone, Copy, Debug)]
pub struct Cc {
    sub_group: u32,
    /// The compiler's predefined macros, which name its version and the processor's features.
    macros: &'static str,
}

impl Cc {
    /// Checks that `cc` works, once a process. Its kernels get sub-groups of `sub_group`.
    pub fn find(sub_group: u32) -> Result<Self, CcError> {
        static MACROS: OnceLock<Result<String, String>> = OnceLock::new();
        let macros = MACROS.get_or_init(|| {
            let output = cc().args(["-dM", "-E", "-xc", "/dev/null"]).output();
            let Output { status, stdout, stderr } = output.map_err(|error| error.to_string())?;
            if status.success() { Ok(text(&stdout)) } else { Err(text(&stderr)) }
        });
        Ok(Self {
            sub_group,
            macros: macros.as_ref().map_err(|why| CcError::Missing(why.clone()))?,
        })
    }
}

impl Toolchain for Cc {
    type Error = CcError;

    fn target(&self) -> Target {
        Target::Host { sub_group: self.sub_group }
    }

    fn identity(&self) -> String {
        self.macros.into()
    }

    fn compile(&self, source: &str, options: &Options) -> Result<Compiled, CcError> {
        let folder = tempfile::Builder::new().prefix("urus-").tempdir()?;
        let (input, library) = (folder.path().join("kernels.c"), folder.path().join("kernels.so"));
        fs::write(&input, source)?;
        let output = cc()
            .args(options.flags(self.target()))
            .args(["-pipe", "-fPIC", "-shared", "-nostartfiles", LINK_FLAGS, "-o"])
            .args([&library, &input])
            .arg("-lm")
            .output()
            .map_err(|error| CcError::Missing(error.to_string()))?;
        let log = text(&output.stderr);
        if !output.status.success() {
            return Err(CcError::Failed(format!("{log}({})", output.status)));
        }
        Ok(Compiled { image: fs::read(library)?, log })
    }
}

fn cc() -> Command {
    let mut command = Command::new("cc");
    if c_api::env::is_privileged() {
        // The caller's `PATH` and `GCC_EXEC_PREFIX` would choose what runs with our privileges.
        command.env_clear().env("PATH", "/usr/bin:/bin");
    }
    command.arg(ARCHITECTURE);
    command
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim().into()
}
