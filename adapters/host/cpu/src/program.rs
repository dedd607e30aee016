//! Kernels loaded into this process.

use std::alloc::{self, Layout};
use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::sync::Arc;

use libloading::Library;
use urus_compiler::host::KernelFunction;
use urus_compiler::{
    BuildError, Built, Grid, Kernel, LazyProgram, Module, Packed, Recipe, TranslateError, Variants,
};

use crate::launch::{self, Threads};
use crate::{Cc, CcError, Fault};

/// A linked program, with global variables of its own.
pub struct Program {
    kernels: LazyProgram<Cc, Loaded>,
    _globals: Option<Zeroed>,
}

/// The code of one kernel.
pub struct Loaded {
    function: KernelFunction,
    _library: Library,
    /// For a debugger, which reads it long after it has been deleted. It must outlast the library.
    _file: Option<File>,
}

impl Program {
    /// Links `modules` for sub-groups of `sub_group` work-items. It fails if there is no C
    /// compiler, unless the cache remembers one.
    pub fn build(
        modules: &[Arc<Module>],
        constants: &[(u32, Vec<u8>)],
        options: &str,
        sub_group: u32,
    ) -> Result<Self, BuildError<CcError>> {
        let cc = Cc::find_or_recall(sub_group).map_err(BuildError::Toolchain)?;
        let mut kernels = LazyProgram::link(Recipe::new(modules, constants, options), cc)?;
        let room = kernels.globals_room();
        if room == 0 {
            return Ok(Self { kernels, _globals: None });
        }
        let globals = Zeroed::new(room).ok_or(BuildError::Toolchain(CcError::Globals(room)))?;
        let (address, contents) = kernels.place_globals(globals.start);
        // SAFETY: the contents lie within the room, which nothing else can reach yet.
        unsafe { contents.as_ptr().copy_to_nonoverlapping(address as *mut u8, contents.len()) };
        Ok(Self { kernels, _globals: Some(globals) })
    }

    /// Its kernels and globals. The addresses of those are valid while the program lives.
    pub fn kernels(&self) -> &LazyProgram<Cc, Loaded> {
        &self.kernels
    }

    /// Readies a kernel to run. Only the first call that succeeds does any work.
    pub fn load(&self, kernel: usize) -> Result<(), BuildError<CcError>> {
        let is_for_debugging = self.kernels.options().is_for_debugging();
        let load = |kernel: &Kernel, image: &[u8]| Loaded::new(kernel, image, is_for_debugging);
        self.kernels.load(kernel, load)?.map(drop).map_err(BuildError::Toolchain)
    }

    /// A new set of a kernel's variants, for [`run_fastest`](Self::run_fastest).
    pub fn variants(&self, kernel: usize) -> Result<HostVariants, TranslateError> {
        self.kernels.variants(kernel).map(HostVariants)
    }

    /// Runs a kernel on all cores, and returns when it has finished. Many threads may call it at
    /// once.
    ///
    /// # Safety
    ///
    /// The kernel is native code. `grid` and `block` must come from its [`pack`](Kernel::pack),
    /// and all that it touches must be valid memory.
    ///
    /// # Panics
    ///
    /// If the kernel has not been [loaded](Self::load).
    pub unsafe fn run(&self, kernel: usize, grid: &Grid, block: &[u8]) -> Result<(), Fault> {
        let (function, kernel) = self.loaded(kernel);
        // SAFETY: the function is this kernel's, and the caller vouches for the rest.
        unsafe { launch::run(function, kernel, grid, block, Threads::Pool) }
    }

    /// [`run`](Self::run), with one of the kernel's own `variants` if any suits the launch.
    ///
    /// # Safety
    ///
    /// As for [`run`](Self::run).
    pub unsafe fn run_fastest(
        &self,
        kernel: usize,
        HostVariants(variants): &HostVariants,
        grid: &Grid,
        block: &[u8],
    ) -> Result<(), Fault> {
        let load = |Built { kernel, image, .. }: &Built| {
            let loaded = Loaded::new(kernel, image, self.kernels.options().is_for_debugging());
            Some((loaded.ok()?, kernel.clone()))
        };
        if variants.can_load() {
            variants.load(load);
        }
        let variant = variants
            .choose(Packed { grid, block, apart: &|| 0 }, load)
            .map(|(code, it)| (code.function, it));
        let (function, kernel) = variant.unwrap_or_else(|| self.loaded(kernel));
        // SAFETY: as in `run`. A variant takes the same block.
        unsafe { launch::run(function, kernel, grid, block, Threads::Pool) }
    }

    /// [`run`](Self::run) with a new thread for each work-group, so that groups may wait for each
    /// other.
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
        let (function, kernel) = self.loaded(kernel);
        // SAFETY: as in `run`.
        unsafe { launch::run(function, kernel, grid, block, Threads::OneForEachGroup) }
    }

    fn loaded(&self, kernel: usize) -> (KernelFunction, &Kernel) {
        let function = self.kernels.loaded(kernel).expect("the kernel is loaded").function;
        (function, self.kernels.describe(kernel).expect("a loaded kernel has been translated"))
    }
}

/// The variants of one kernel.
pub struct HostVariants(Variants<Cc, (Loaded, Kernel)>);

impl Loaded {
    fn new(kernel: &Kernel, image: &[u8], is_for_debugging: bool) -> Result<Self, CcError> {
        // The loader takes a name that it has seen before for the same library.
        let mut file =
            tempfile::Builder::new().prefix("urus-").suffix(".so").rand_bytes(12).tempfile()?;
        file.write_all(image)?;
        // Descriptors are too few to spend one on each kernel when nobody is looking.
        let is_kept = is_for_debugging && is_traced();
        let path = match is_kept {
            true => format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd()).into(),
            false => file.path().to_owned(),
        };
        // SAFETY: the library was compiled from our own source, which has no initialisers.
        let library = unsafe { Library::new(path) }?;
        // SAFETY: the emitter defines the kernel's symbol as a `KernelFunction`.
        let function = *unsafe { library.get(kernel.symbol.as_bytes()) }?;
        Ok(Self { function, _library: library, _file: is_kept.then(|| file.into_file()) })
    }
}

fn is_traced() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().filter_map(|line| line.strip_prefix("TracerPid:")).any(|pid| pid.trim() != "0")
}

/// Memory that kernels write to behind Rust's back. Pages that they never touch cost nothing.
struct Zeroed {
    start: usize,
    layout: Layout,
}

impl Zeroed {
    fn new(bytes: usize) -> Option<Self> {
        let layout = Layout::array::<u8>(bytes.max(1)).ok()?;
        // SAFETY: the size is not zero.
        let start = unsafe { alloc::alloc_zeroed(layout) } as usize;
        (start != 0).then(|| Self { start, layout })
    }
}

impl Drop for Zeroed {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(self.start as *mut u8, self.layout) };
    }
}
