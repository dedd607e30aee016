//! The baseline: plain calls to the CUDA driver, on its first GPU.

use std::ffi::{CStr, c_int};
use std::path::Path;
use std::ptr::null_mut;

use anyhow::{Result, bail, ensure};
use c_api::Library;
use cuda_sys::*;

use crate::kernels::Image;
use crate::runtime::{Handle, Launch, Object, Runtime};

pub struct Driver {
    api: Cuda,
    device: CUdevice,
    context: Handle,
}

macro_rules! cuda_call {
    ($api:expr, $function:ident($($argument:expr),*)) => {{
        // SAFETY: outputs go to locals. For handles and addresses, see `Runtime`.
        let CUresult(code) = unsafe { ($api.$function)($($argument),*) };
        ensure!(code == 0, "{} gave {code}; see `urus explain cuda {code}`", stringify!($function));
    }};
}

/// The same for a function whose first parameter is its output.
macro_rules! get {
    ($api:expr, $function:ident($($argument:expr),*)) => {{
        let mut output = Default::default();
        cuda_call!($api, $function(&mut output $(, $argument)*));
        output
    }};
}

impl Driver {
    pub fn open() -> Result<Self> {
        let api = Cuda::load(&Library::open(["libcuda.so.1"])?)?;
        cuda_call!(api, cuInit(0));
        let device = get!(api, cuDeviceGet(0));
        let context = get!(api, cuDevicePrimaryCtxRetain(device)) as Handle;
        let this = Self { api, device, context };
        this.enter().map(|()| this)
    }

    /// The GPU's compute capability as one number.
    pub fn architecture(&self) -> Result<u32> {
        let digit = |which| Ok(get!(self.api, cuDeviceGetAttribute(which, self.device)) as u32);
        Ok(10 * digit(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
            + digit(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?)
    }

    /// The GPU and the driver's version.
    pub fn describe(&self) -> Result<String> {
        let mut name = [0u8; 256];
        cuda_call!(self.api, cuDeviceGetName(name.as_mut_ptr().cast(), 255, self.device));
        let name = CStr::from_bytes_until_nul(&name)?.to_string_lossy();
        let version: c_int = get!(self.api, cuDriverGetVersion());
        Ok(format!("{name}, CUDA {}.{}", version / 1000, version % 1000 / 10))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // SAFETY: `open` retained it. A failure now would change no result.
        unsafe {
            (self.api.cuCtxSetCurrent)(null_mut());
            (self.api.cuDevicePrimaryCtxRelease_v2)(self.device);
        }
    }
}

impl Runtime for Driver {
    fn loader(&self) -> Option<&Path> {
        None
    }

    fn enter(&self) -> Result<()> {
        cuda_call!(self.api, cuCtxSetCurrent(self.context as _));
        Ok(())
    }

    fn create_queue(&self, _: bool) -> Result<Handle> {
        Ok(get!(self.api, cuStreamCreateWithPriority(CU_STREAM_NON_BLOCKING, 0)) as Handle)
    }

    fn allocate(&self, on_host: bool, size: usize) -> Result<Handle> {
        Ok(match on_host {
            true => get!(self.api, cuMemHostAlloc(size, 0)) as Handle,
            false => get!(self.api, cuMemAlloc_v2(size)) as Handle,
        })
    }

    fn build(&self, image: Image<'_>) -> Result<Handle> {
        let Image::Native(image) = image else { bail!("the driver takes no SPIR-V") };
        Ok(get!(self.api, cuModuleLoadDataEx(image.as_ptr().cast(), 0, null_mut(), null_mut()))
            as _)
    }

    fn find_kernel(&self, program: Handle, name: &CStr) -> Result<Handle> {
        Ok(get!(self.api, cuModuleGetFunction(program as _, name.as_ptr())) as Handle)
    }

    fn record(&self, _: &Launch, _: usize) -> Result<Option<Handle>> {
        Ok(None)
    }

    fn release(&self, object: Object) -> Result<()> {
        match object {
            Object::Queue(stream) => cuda_call!(self.api, cuStreamDestroy_v2(stream as _)),
            Object::Memory { at, on_host: true } => cuda_call!(self.api, cuMemFreeHost(at as _)),
            Object::Memory { at, on_host: false } => cuda_call!(self.api, cuMemFree_v2(at as _)),
            Object::Program(module) => cuda_call!(self.api, cuModuleUnload(module as _)),
            Object::Kernel(_) | Object::Recording(_) | Object::Event(_) => {}
        }
        Ok(())
    }

    fn copy(&self, queue: Handle, to: usize, from: usize, size: usize) -> Result<()> {
        cuda_call!(self.api, cuMemcpyAsync(to as _, from as _, size, queue as _));
        Ok(())
    }

    fn launch(
        &self,
        queue: Handle,
        launch: &Launch,
        _: Option<Handle>,
        _: bool,
    ) -> Result<Option<Handle>> {
        let [[gx, gy], [x, y]] = [launch.groups, launch.local].map(|it| it.map(|n| n as u32));
        let (kernel, values) = (launch.kernel as _, launch.for_driver.as_ptr().cast_mut());
        cuda_call!(
            self.api,
            cuLaunchKernel(kernel, gx, gy, 1, x, y, 1, 0, queue as _, values, null_mut())
        );
        Ok(None)
    }

    fn replay(&self, _: Handle, _: Handle) -> Result<()> {
        bail!("the driver's column records nothing")
    }

    fn finish(&self, queue: Handle) -> Result<()> {
        cuda_call!(self.api, cuStreamSynchronize(queue as _));
        Ok(())
    }
}
