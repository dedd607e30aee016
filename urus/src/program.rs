//! Programs and their kernels.

use std::ffi::CString;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use ur_sys::*;

use crate::device::Context;
use crate::loader::loader_call;
use crate::owned::Owned;
use crate::{Device, Error, Result};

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

impl Program {
    /// Builds a SPIR-V module.
    pub fn from_spirv(device: &Device, module: &[u8]) -> Result<Self> {
        let (context, mut handle) = (device.context()?, null_mut());
        let (start, size) = (module.as_ptr().cast(), module.len());
        // SAFETY: the context is live, and the module has the size given.
        unsafe {
            loader_call!(
                context.loader,
                urProgramCreateWithIL(context.handle, start, size, null(), &mut handle)
            )?;
            Self::build(context, handle)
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
            Self::build(context, handle)
        }
    }

    /// # Safety
    /// `handle` is a new program of this context.
    unsafe fn build(context: Context, handle: ur_program_handle_t) -> Result<Self> {
        // SAFETY: the caller's promise, and the options are optional.
        unsafe {
            let program =
                Owned::new(&context.loader, handle, |ur| ur.urProgramRelease, context.clone());
            loader_call!(context.loader, urProgramBuild(context.handle, handle, null()))?;
            Ok(Self { program, context })
        }
    }

    /// The kernel of this name.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let name =
            CString::new(name).map_err(|_| Error::Misuse(format!("{name:?} holds a NUL")))?;
        let (loader, mut handle) = (&self.program.loader, null_mut());
        // SAFETY: the program is live, and the new reference is ours.
        let kernel = unsafe {
            loader_call!(loader, urKernelCreate(self.program.handle, name.as_ptr(), &mut handle))?;
            Owned::new(loader, handle, |ur| ur.urKernelRelease, self.program.clone())
        };
        Ok(Kernel { kernel, context: self.context.clone() })
    }
}
