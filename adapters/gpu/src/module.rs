//! Loaded programs, from native images or from SPIR-V.

use std::ffi::{CStr, CString};

use ur_core::sys::*;
use ur_core::{Address, Build, Code, Error, KernelProperties, Purpose, Result};
use urus_compiler::{BuildError, Global, Kernel};

use crate::context::Context;
use crate::handle::Owned;
use crate::kernel::{Function, OFFSET_TWIN_SUFFIX};
use crate::{Device, Driver, ModuleHandle};

/// Code that is loaded on a device.
pub struct Module<D: Driver> {
    pub(crate) native: Owned<D, ModuleHandle>,
    device: &'static Device<D>,
    context: crate::ContextHandle,
    symbols: Symbols<D>,
}

enum Symbols<D: Driver> {
    Native(D::Metadata),
    Spirv { kernels: Vec<Kernel>, globals: Vec<Global> },
}

impl<D: Driver> Module<D> {
    pub(crate) fn build(context: &Context<D>, build: &Build<'_>, log: &mut String) -> Result<Self> {
        let (device, purpose) = (context.device, Purpose::Build(build.failure));
        let context = context.enter()?;
        let (module, symbols) = match build.code {
            Code::Native(images) => {
                let (module, metadata) =
                    D::load_native(&device.architecture, images, build.options, purpose, log)?;
                (module, Symbols::Native(metadata))
            }
            Code::Spirv { modules, constants } => {
                let compiler = D::compiler(&device.architecture)?;
                let built = urus_compiler::build(modules, constants, build.options, &compiler);
                let built = built.map_err(|error| match error {
                    BuildError::Toolchain(error) => D::compiler_error(error, purpose, log),
                    BuildError::Translate(error) => build.untranslatable(&error, log),
                })?;
                log.push_str(&built.log);
                let module = D::load_compiled(&built.image, log)?;
                (module, Symbols::Spirv { kernels: built.kernels, globals: built.globals })
            }
        };
        Ok(Self { native: Owned::new(context, module), device, context, symbols })
    }

    pub(crate) fn kernel_names(&self) -> Result<Vec<String>> {
        match &self.symbols {
            Symbols::Spirv { kernels, .. } => {
                Ok(kernels.iter().map(|kernel| kernel.interface.name.clone()).collect())
            }
            Symbols::Native(metadata) => {
                let mut names = D::kernel_names(self.native.enter()?, metadata)?;
                names.retain(|name| !name.ends_with(OFFSET_TWIN_SUFFIX));
                Ok(names)
            }
        }
    }

    pub(crate) fn find_kernel(&self, name: &CStr) -> Result<(Function<D>, KernelProperties)> {
        let module = self.native.enter()?;
        match &self.symbols {
            Symbols::Native(metadata) => {
                Function::native(self.device, self.context, module, name, metadata)
            }
            Symbols::Spirv { kernels, .. } => {
                let is_it = |kernel: &&Kernel| kernel.interface.name.as_bytes() == name.to_bytes();
                let kernel = kernels.iter().find(is_it);
                let kernel = kernel
                    .ok_or_else(|| missing(UR_RESULT_ERROR_INVALID_KERNEL_NAME, "kernel", name))?;
                let function = D::find_function(module, &identifier(&kernel.symbol))?;
                Function::translated(self.device, self.context, function, kernel)
            }
        }
    }

    pub(crate) fn find_global(&self, name: &CStr) -> Result<(Address, usize)> {
        let module = self.native.enter()?;
        let Symbols::Spirv { globals, .. } = &self.symbols else {
            return D::find_global(module, name);
        };
        let global = globals.iter().find(|global| global.name.as_bytes() == name.to_bytes());
        let global =
            global.ok_or_else(|| missing(UR_RESULT_ERROR_INVALID_VALUE, "device global", name))?;
        Ok((D::find_global(module, &identifier(&global.symbol))?.0, global.size))
    }
}

fn identifier(symbol: &str) -> CString {
    CString::new(symbol).expect("the compiler's symbols are C identifiers")
}

#[track_caller]
fn missing(result: ur_result_t, what: &str, name: &CStr) -> Error {
    Error::new(result, format_args!("the program has no {what} named {name:?}"))
}
