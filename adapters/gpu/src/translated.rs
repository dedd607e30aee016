//! A program that was SPIR-V: a block of global variables, and a native module for each kernel.
//!
//! Loading a module may wait for all work on the device. So a kernel is compiled and loaded when it
//! is created, and a launch, which may be behind work that waits for its caller, never loads.

use std::ffi::{CStr, CString};
use std::marker::PhantomData;
use std::sync::OnceLock;

use ur_core::sys::*;
use ur_core::{Address, Build, Error, KernelProperties, MemoryKind, Purpose, Result};
use urus_compiler::{BuildError, Kernel, LazyProgram, Recipe, Toolchain};

use crate::handle::{Owned, clean_up};
use crate::kernel::Function;
use crate::variants::Variants;
use crate::{ContextHandle, Device, Driver, FunctionHandle, ModuleHandle, Pattern};

pub struct Translated<D: Driver> {
    kernels: LazyProgram<D::Compiler, Owned<D, ModuleHandle>>,
    /// All the kernels as one module, once the user has asked for its handle.
    whole: OnceLock<Owned<D, ModuleHandle>>,
    _globals: Option<Block<D>>,
    device: &'static Device<D>,
    context: ContextHandle,
}

impl<D: Driver> Translated<D> {
    /// `context` must be current.
    pub fn link(
        device: &'static Device<D>,
        context: ContextHandle,
        recipe: Recipe,
        build: &Build<'_>,
        log: &mut String,
    ) -> Result<Self> {
        let kernels = LazyProgram::link(recipe, D::compiler(&device.architecture)?);
        let mut kernels = kernels.map_err(|error| build.untranslatable(&error, log))?;
        let mut globals = None;
        if let room @ 1.. = kernels.globals_room() {
            let block = globals.insert(Block::new(context, room)?);
            let (address, contents) = kernels.place_globals(block.start);
            block.initialise(address, &contents)?;
        }
        Ok(Self { kernels, whole: OnceLock::new(), _globals: globals, device, context })
    }

    pub fn kernel_names(&self) -> Vec<String> {
        self.kernels.kernel_names().map(String::from).collect()
    }

    pub fn find_kernel(&self, name: &CStr) -> Result<(Function<D>, KernelProperties)> {
        let index = self.kernels.find_kernel(name.to_bytes());
        let index =
            index.ok_or_else(|| missing(UR_RESULT_ERROR_INVALID_KERNEL_NAME, "kernel", name))?;
        let kernel =
            self.kernels.describe(index).map_err(|it| ur_core::untranslatable_kernel(&it))?;
        let loaded = self.kernels.load(index, |_, image| load(self.context, image));
        let function = find_function(loaded.map_err(build_failure::<D>)??, kernel)?;
        let hot = self.kernels.variants(index).map_err(|it| ur_core::untranslatable_kernel(&it))?;
        let may_shrink = kernel.interface.required_group_size.is_none();
        Function::translated(self.device, self.context, function, kernel, |original| {
            Variants::new(self.context, hot, original, may_shrink)
        })
    }

    pub fn find_global(&self, name: &CStr) -> Result<(Address, usize)> {
        let found = self.kernels.find_global(name.to_bytes());
        found.ok_or_else(|| missing(UR_RESULT_ERROR_INVALID_VALUE, "device global", name))
    }

    pub fn native_handle(&self) -> Result<ModuleHandle> {
        if let Some(whole) = self.whole.get() {
            return whole.enter();
        }
        let module = load(self.context, &self.kernels.compile_all().map_err(build_failure::<D>)?)?;
        self.whole.get_or_init(|| module).enter()
    }
}

pub fn load<D: Driver>(context: ContextHandle, image: &[u8]) -> Result<Owned<D, ModuleHandle>> {
    D::make_current(context)?;
    let mut log = String::new();
    let module = D::load_compiled(image, &mut log).map_err(|error| with_log(error, &log))?;
    Ok(Owned::new(context, module))
}

pub fn find_function<D: Driver>(
    module: &Owned<D, ModuleHandle>,
    kernel: &Kernel,
) -> Result<FunctionHandle> {
    let symbol = CString::new(&*kernel.symbol).expect("our symbols are C identifiers");
    D::find_function(module.enter()?, &symbol)
}

pub fn build_failure<D: Driver>(error: BuildError<<D::Compiler as Toolchain>::Error>) -> Error {
    let (purpose, mut log) = (Purpose::Build(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE), String::new());
    match error {
        BuildError::Translate(error) => ur_core::untranslatable_kernel(&error),
        BuildError::Toolchain(error) => with_log(D::compiler_error(error, purpose, &mut log), &log),
    }
}

fn with_log(error: Error, log: &str) -> Error {
    if log.trim().is_empty() { error } else { error.with("Build Log", log.trim()) }
}

/// The device memory of a program's globals.
struct Block<D: Driver> {
    start: Address,
    size: usize,
    context: ContextHandle,
    driver: PhantomData<D>,
}

impl<D: Driver> Block<D> {
    fn new(context: ContextHandle, size: usize) -> Result<Self> {
        let start = D::allocate(MemoryKind::Device, size)?;
        Ok(Self { start, size, context, driver: PhantomData })
    }

    /// Zeroes it and writes `contents` at `address`, in a stream that waits for no other.
    fn initialise(&self, address: Address, contents: &[u8]) -> Result {
        let stream = Owned::<D, _>::new(self.context, D::create_stream(0)?);
        // SAFETY: both lie within the block, and the contents outlive the wait below.
        let written = unsafe {
            D::fill(stream.handle, self.start, Pattern::U8(0), self.size).and_then(|()| {
                match contents.len() {
                    0 => Ok(()),
                    size => D::copy(stream.handle, address, contents.as_ptr() as Address, size),
                }
            })
        };
        // After a failure the block is freed, so the writes must have ended even then.
        let wait = || D::synchronize_stream(stream.handle);
        written.and(wait().inspect_err(|_| wait().unwrap_or_else(Error::report)))
    }
}

impl<D: Driver> Drop for Block<D> {
    fn drop(&mut self) {
        // SAFETY: it is our allocation, and a module is dropped only once no work can use it.
        let free = || unsafe { D::free(MemoryKind::Device, self.start) };
        if let Err(error) = clean_up::<D>(self.context, free) {
            error.report();
        }
    }
}

/// The failure to find a kernel or a device global, where no driver was asked.
#[track_caller]
pub fn missing(result: ur_result_t, what: &str, name: &CStr) -> Error {
    Error::new(result, format_args!("the program has no {what} named {name:?}"))
}
