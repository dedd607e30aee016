//! Built programs, from native images or from SPIR-V.

use std::ffi::{CStr, CString};

use ur_core::sys::UR_RESULT_ERROR_INVALID_KERNEL;
use ur_core::{Address, Build, Code, Error, KernelProperties, Purpose, Result, require};
use urus_compiler::Recipe;

use crate::context::Context;
use crate::handle::Owned;
use crate::kernel::{Function, OFFSET_VARIANT_SUFFIX};
use crate::translated::Translated;
use crate::{ContextHandle, Device, Driver, FunctionHandle, ModuleHandle};

/// A program that has been built for a device.
pub struct Module<D: Driver>(Kind<D>);

enum Kind<D: Driver> {
    Native {
        module: Owned<D, ModuleHandle>,
        metadata: D::Metadata,
        is_adopted: bool,
        device: &'static Device<D>,
        context: ContextHandle,
    },
    Translated(Box<Translated<D>>),
}

impl<D: Driver> Module<D> {
    pub(crate) fn build(context: &Context<D>, build: &Build<'_>, log: &mut String) -> Result<Self> {
        let (device, context) = (context.device, context.enter()?);
        Ok(Self(match build.code {
            Code::Native(images) => {
                let purpose = Purpose::Build(build.failure);
                let (module, metadata) =
                    D::load_native(&device.architecture, images, build.options, purpose, log)?;
                let module = Owned::new(context, module);
                Kind::Native { module, metadata, is_adopted: false, device, context }
            }
            Code::Spirv { modules, constants } => {
                let recipe = Recipe::new(modules, constants, build.options);
                Kind::Translated(Translated::link(device, context, recipe, build, log)?.into())
            }
        }))
    }

    pub(crate) fn adopt(context: &Context<D>, handle: ModuleHandle, owned: bool) -> Self {
        let (device, context) = (context.device, context.handle());
        let (module, metadata) = (Owned::adopt(context, handle, owned), Default::default());
        Self(Kind::Native { module, metadata, is_adopted: true, device, context })
    }

    /// Describes the user's function, which its module owns.
    pub(crate) fn adopt_kernel(
        &self,
        handle: FunctionHandle,
    ) -> Result<(CString, Function<D>, KernelProperties)> {
        self.native_handle()?;
        let name = D::function_name(handle)?;
        let (function, properties) = self.find_kernel(&name)?;
        require!(
            function.entry.handle == handle,
            UR_RESULT_ERROR_INVALID_KERNEL,
            "the native kernel {name:?} belongs to another module than this program's"
        );
        Ok((name, function, properties))
    }

    pub(crate) fn native_handle(&self) -> Result<ModuleHandle> {
        match &self.0 {
            Kind::Native { module, .. } => module.enter(),
            Kind::Translated(program) => program.native_handle(),
        }
    }

    pub(crate) fn kernel_names(&self) -> Result<Vec<String>> {
        match &self.0 {
            Kind::Native { is_adopted: true, .. } if !D::LISTS_KERNELS => {
                Err(Error::unsupported("listing the kernels of a program from a native handle"))
            }
            Kind::Native { module, metadata, .. } => {
                let mut names = D::kernel_names(module.enter()?, metadata)?;
                names.retain(|name| !name.ends_with(OFFSET_VARIANT_SUFFIX));
                Ok(names)
            }
            Kind::Translated(program) => Ok(program.kernel_names()),
        }
    }

    pub(crate) fn find_kernel(&self, name: &CStr) -> Result<(Function<D>, KernelProperties)> {
        match &self.0 {
            Kind::Native { module, metadata, device, context, .. } => {
                Function::native(device, *context, module.enter()?, name, metadata)
            }
            Kind::Translated(program) => program.find_kernel(name),
        }
    }

    pub(crate) fn find_global(&self, name: &CStr) -> Result<(Address, usize)> {
        match &self.0 {
            Kind::Native { module, .. } => D::find_global(module.enter()?, name),
            Kind::Translated(program) => program.find_global(name),
        }
    }
}
