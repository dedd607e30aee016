//! Kernels loaded into this process.

use std::io::Write;
use std::sync::Arc;

use libloading::Library;
use urus_compiler::host::KernelFunction;
use urus_compiler::{BuildError, Built, Grid, Module};

use crate::launch::{self, Threads};
use crate::{Cc, CcError, Fault};

/// A built and loaded program. Each has global variables of its own.
#[derive(Debug)]
pub struct Program {
    built: Built,
    functions: Vec<KernelFunction>,
    globals: Vec<usize>,
    _library: Library,
}

impl Program {
    /// Builds `modules` with sub-groups of `sub_group` work-items, and loads the result.
    pub fn build(
        modules: &[Arc<Module>],
        constants: &[(u32, Vec<u8>)],
        options: &str,
        sub_group: u32,
    ) -> Result<Self, BuildError<CcError>> {
        let cc = Cc::find(sub_group).map_err(BuildError::Toolchain)?;
        Self::load(urus_compiler::build(modules, constants, options, &cc)?)
            .map_err(BuildError::Toolchain)
    }

    fn load(built: Built) -> Result<Self, CcError> {
        // The loader shares a file that it has seen before, global variables and all.
        let mut file =
            tempfile::Builder::new().prefix("urus-").suffix(".so").rand_bytes(12).tempfile()?;
        file.write_all(&built.image)?;
        // SAFETY: the library was compiled from our own source, which has no initialisers.
        let library = unsafe { Library::new(file.path()) }?;
        // SAFETY: the emitter defines each kernel's symbol as a `KernelFunction`.
        let function = |symbol: &String| unsafe { library.get(symbol.as_bytes()) }.map(|it| *it);
        let address = |symbol: &String| {
            // SAFETY: any symbol can be taken as an address.
            unsafe { library.get::<*mut u8>(symbol.as_bytes()) }.map(|it| *it as usize)
        };
        let functions = built.kernels.iter().map(|it| function(&it.symbol));
        let functions = functions.collect::<Result<_, _>>()?;
        let globals = built.globals.iter().map(|it| address(&it.symbol));
        let globals = globals.collect::<Result<_, _>>()?;
        Ok(Self { built, functions, globals, _library: library })
    }

    /// The image, the log, and the lists of kernels and globals.
    pub fn built(&self) -> &Built {
        &self.built
    }

    /// The address of `built().globals[global]`, valid while the program lives.
    pub fn global_address(&self, global: usize) -> usize {
        self.globals[global]
    }

    /// Runs `built().kernels[kernel]` on all cores, and returns when it has finished. Many
    /// threads may call it at once.
    ///
    /// # Safety
    ///
    /// The kernel is native code. `grid` and `block` must come from its
    /// [`pack`](urus_compiler::Kernel::pack), and all that it touches must be valid memory.
    pub unsafe fn run(&self, kernel: usize, grid: &Grid, block: &[u8]) -> Result<(), Fault> {
        let (function, kernel) = (self.functions[kernel], &self.built.kernels[kernel]);
        // SAFETY: the function is this kernel's, and the caller vouches for the rest.
        unsafe { launch::run(function, kernel, grid, block, Threads::Pool) }
    }

    /// [`run`](Self::run) with a new thread for each work-group, so that groups may wait for each
    /// other. It is for simulating a cooperative launch of a few groups.
    ///
    /// # Safety
    ///
    /// As for [`run`](Self::run).
    pub unsafe fn run_together(
        &self,
        kernel: usize,
        grid: &Grid,
        block: &[u8],
    ) -> Result<(), Fault> {
        let (function, kernel) = (self.functions[kernel], &self.built.kernels[kernel]);
        // SAFETY: as in `run`.
        unsafe { launch::run(function, kernel, grid, block, Threads::OneForEachGroup) }
    }
}
