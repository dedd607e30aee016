//! Programs and their kernels.

use std::ffi::CString;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use ur_sys::*;

use crate::clang::Clang;
use crate::device::Context;
use crate::loader::loader_call;
use crate::owned::Owned;
use crate::{Device, Error, Pod, Result};

/// Kernels, built for one device. A failed build's error has the compiler's log.
#[derive(Clone, Debug)]
pub struct Program {
    program: Arc<Owned<ur_program_handle_t_>>,
    context: Context,
}

/// A function that a device can run.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub(crate) kernel: Arc<Owned<ur_kernel_handle_t_>>,
    pub(crate) context: Context,
}

/// How to build a program.
#[derive(Clone, Debug, Default)]
pub struct Build {
    options: String,
    constants: Vec<(u32, Vec<u8>)>,
}

impl Build {
    /// With no option, and the module's own constants.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds options as `urProgramBuild` takes them, such as `-g`, or `-DN=4` for OpenCL C.
    pub fn options(mut self, options: &str) -> Self {
        self.options += &format!(" {options}");
        self
    }

    /// Sets the specialisation constant with this id.
    pub fn constant<T: Pod>(mut self, id: u32, value: T) -> Self {
        self.constants.push((id, bytemuck::bytes_of(&value).into()));
        self
    }
}

impl Program {
    /// Builds OpenCL C, which needs clang and `llvm-spirv`.
    pub fn from_opencl_c(device: &Device, source: &str) -> Result<Self> {
        Self::from_opencl_c_with(device, source, &Build::new())
    }

    /// The same, with options.
    pub fn from_opencl_c_with(device: &Device, source: &str, build: &Build) -> Result<Self> {
        let module = Clang::find()?.compile_text(source, &build.options)?;
        Self::from_spirv_with(device, &module, build)
    }

    /// Builds a SPIR-V module.
    pub fn from_spirv(device: &Device, module: &[u8]) -> Result<Self> {
        Self::from_spirv_with(device, module, &Build::new())
    }

    /// The same, with options and specialisation constants.
    pub fn from_spirv_with(device: &Device, module: &[u8], build: &Build) -> Result<Self> {
        let (context, mut handle) = (device.context()?, null_mut());
        let (start, size) = (module.as_ptr().cast(), module.len());
        // SAFETY: the context is live, and the module has the size given.
        unsafe {
            loader_call!(
                context.loader,
                urProgramCreateWithIL(context.handle, start, size, null(), &mut handle)
            )?;
            Self::build(context, handle, build)
        }
    }

    /// Builds an image in the vendor's own format, such as PTX, a cubin or an AMD code object.
    ///
    /// # Safety
    /// Loading a native image may run code in it, so it has to be one that you trust.
    pub unsafe fn from_binary(device: &Device, image: &[u8]) -> Result<Self> {
        let (context, mut handle) = (device.context()?, null_mut());
        let (devices, sizes, images) =
            (&mut device.handle(), &mut image.len(), &mut image.as_ptr());
        // SAFETY: the handles are live, and each list has one entry.
        unsafe {
            loader_call!(
                context.loader,
                urProgramCreateWithBinary(
                    context.handle,
                    1,
                    devices,
                    sizes,
                    images,
                    null(),
                    &mut handle
                )
            )?;
            Self::build(context, handle, &Build::new())
        }
    }

    /// # Safety
    /// `handle` is a new program of this context.
    unsafe fn build(context: Context, handle: ur_program_handle_t, build: &Build) -> Result<Self> {
        let loader = &context.loader;
        // SAFETY: the caller's promise.
        let program =
            unsafe { Owned::new(loader, handle, |ur| ur.urProgramRelease, context.clone()) };
        let options = c_text(build.options.trim())?;
        // SAFETY: the handles are live, and each value has the size given.
        unsafe {
            for &(id, ref value) in &build.constants {
                let constant = ur_specialization_constant_info_t {
                    id,
                    size: value.len(),
                    pValue: value.as_ptr().cast(),
                };
                loader_call!(loader, urProgramSetSpecializationConstants(handle, 1, &constant))?;
            }
            loader_call!(loader, urProgramBuild(context.handle, handle, options.as_ptr()))?;
        }
        Ok(Self { program, context })
    }

    /// The kernel of this name.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let name = c_text(name)?;
        let (loader, mut handle) = (&self.program.loader, null_mut());
        // SAFETY: the program is live, and the new reference is ours.
        let kernel = unsafe {
            loader_call!(loader, urKernelCreate(self.program.handle, name.as_ptr(), &mut handle))?;
            Owned::new(loader, handle, |ur| ur.urKernelRelease, self.program.clone())
        };
        Ok(Kernel { kernel, context: self.context.clone() })
    }
}

fn c_text(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::Misuse(format!("{text:?} holds a NUL")))
}
