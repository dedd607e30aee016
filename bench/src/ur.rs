//! A UR loader, through its C ABI alone, on the first device of one backend.

use std::ffi::CStr;
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};

use anyhow::{Context, Result, ensure};
use c_api::Library;
use ur_sys::*;

use crate::kernels::Image;
use crate::runtime::{Handle, Launch, Object, Runtime};

/// Which of a loader's devices to take.
#[derive(Clone, Copy)]
pub struct Wanted {
    name: &'static str,
    backend: ur_backend_t,
    kind: ur_device_type_t,
}

pub const CUDA_GPU: Wanted =
    Wanted { name: "CUDA", backend: UR_BACKEND_CUDA, kind: UR_DEVICE_TYPE_GPU };
pub const HOST_CPU: Wanted =
    Wanted { name: "native CPU", backend: UR_BACKEND_NATIVE_CPU, kind: UR_DEVICE_TYPE_CPU };
pub const OPENCL_CPU: Wanted =
    Wanted { name: "OpenCL CPU", backend: UR_BACKEND_OPENCL, kind: UR_DEVICE_TYPE_CPU };

pub struct Ur {
    api: Functions,
    loader: PathBuf,
    adapters: Vec<Handle>,
    device: Handle,
    context: Handle,
}

macro_rules! ur_call {
    ($api:expr, $function:ident($($argument:expr),* $(,)?)) => {{
        // SAFETY: outputs go to locals. For handles and addresses, see `Runtime`.
        let result = unsafe { ($api.$function)($($argument),*) };
        ensure!(result == UR_RESULT_SUCCESS, "{} gave {result:?}", stringify!($function));
    }};
}

/// The same for a function whose last parameter is a new handle.
macro_rules! create {
    ($api:expr, $function:ident($($argument:expr),*)) => {{
        let mut handle = null_mut();
        ur_call!($api, $function($($argument,)* &mut handle));
        handle as Handle
    }};
}

/// The same for a function whose last parameters are a capacity, a list of handles and a count.
macro_rules! list {
    ($api:expr, $function:ident($($argument:expr),*)) => {{
        let mut count = 0;
        ur_call!($api, $function($($argument,)* 0, null_mut(), &mut count));
        let mut handles: Vec<Handle> = vec![0; count as usize];
        if count > 0 {
            ur_call!($api, $function($($argument,)* count, handles.as_mut_ptr().cast(), null_mut()));
        }
        handles
    }};
}

impl Ur {
    pub fn open(loader: &Path, wanted: Wanted) -> Result<Self> {
        let api = Functions::load(&Library::open([loader])?)?;
        ur_call!(api, urLoaderInit(0, null_mut()));
        let adapters = list!(api, urAdapterGet());
        let device = first_device(&api, &adapters, wanted)?;
        let device = device.with_context(|| format!("it has no {} device", wanted.name))?;
        let context = create!(api, urContextCreate(1, &(device as _), null()));
        Ok(Self { api, loader: loader.to_owned(), adapters, device, context })
    }

    /// The device and its driver's version.
    pub fn describe(&self) -> Result<String> {
        let text = |query| {
            let mut text = [0u8; 256];
            let (size, output) = (text.len(), text.as_mut_ptr().cast());
            ur_call!(self.api, urDeviceGetInfo(self.device as _, query, size, output, null_mut()));
            Ok(CStr::from_bytes_until_nul(&text)?.to_string_lossy().trim().to_owned())
        };
        Ok(format!(
            "{}, driver {}",
            text(UR_DEVICE_INFO_NAME)?,
            text(UR_DEVICE_INFO_DRIVER_VERSION)?
        ))
    }

    fn close(&self) -> Result<()> {
        ur_call!(self.api, urContextRelease(self.context as _));
        for &adapter in &self.adapters {
            ur_call!(self.api, urAdapterRelease(adapter as _));
        }
        ur_call!(self.api, urLoaderTearDown());
        Ok(())
    }
}

fn first_device(api: &Functions, adapters: &[Handle], wanted: Wanted) -> Result<Option<Handle>> {
    let is_wanted = |adapter: Handle| {
        let mut backend = UR_BACKEND_UNKNOWN;
        let (size, output) = (size_of_val(&backend), (&raw mut backend).cast());
        ur_call!(
            api,
            urAdapterGetInfo(adapter as _, UR_ADAPTER_INFO_BACKEND, size, output, null_mut())
        );
        Ok(backend == wanted.backend)
    };
    for &adapter in adapters {
        if !is_wanted(adapter)? {
            continue;
        }
        // Our native platform comes before our portable one.
        for platform in list!(api, urPlatformGet(adapter as _)) {
            if let Some(&device) = list!(api, urDeviceGet(platform as _, wanted.kind)).first() {
                return Ok(Some(device));
            }
        }
    }
    Ok(None)
}

impl Drop for Ur {
    fn drop(&mut self) {
        if let Err(error) = self.close() {
            eprintln!("closing {}: {error}", self.loader.display());
        }
    }
}

impl Runtime for Ur {
    fn loader(&self) -> Option<&Path> {
        Some(&self.loader)
    }

    fn enter(&self) -> Result<()> {
        Ok(())
    }

    fn create_queue(&self, in_order: bool) -> Result<Handle> {
        let flags = if in_order { 0 } else { UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE };
        let stype = UR_STRUCTURE_TYPE_QUEUE_PROPERTIES;
        let properties = ur_queue_properties_t { stype, pNext: null_mut(), flags };
        Ok(create!(self.api, urQueueCreate(self.context as _, self.device as _, &properties)))
    }

    fn allocate(&self, on_host: bool, size: usize) -> Result<Handle> {
        let (context, device) = (self.context as _, self.device as _);
        Ok(match on_host {
            true => create!(self.api, urUSMHostAlloc(context, null(), null_mut(), size)),
            false => create!(self.api, urUSMDeviceAlloc(context, device, null(), null_mut(), size)),
        })
    }

    fn build(&self, image: Image<'_>) -> Result<Handle> {
        let (context, mut device) = (self.context as _, self.device as _);
        let program = match image {
            Image::Native(bytes) => {
                let (mut size, mut bytes) = (bytes.len(), bytes.as_ptr());
                create!(
                    self.api,
                    urProgramCreateWithBinary(
                        context,
                        1,
                        &mut device,
                        &mut size,
                        &mut bytes,
                        null()
                    )
                )
            }
            Image::Spirv(bytes, _) => {
                create!(
                    self.api,
                    urProgramCreateWithIL(context, bytes.as_ptr().cast(), bytes.len(), null())
                )
            }
        };
        let options = if let Image::Spirv(_, options) = image { options } else { c"" };
        ur_call!(self.api, urProgramBuild(context, program as _, options.as_ptr()));
        Ok(program)
    }

    fn find_kernel(&self, program: Handle, name: &CStr) -> Result<Handle> {
        Ok(create!(self.api, urKernelCreate(program as _, name.as_ptr())))
    }

    fn record(&self, launch: &Launch, count: usize) -> Result<Option<Handle>> {
        let (api, stype) = (&self.api, UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC);
        let in_order =
            ur_exp_command_buffer_desc_t { stype, isInOrder: true.into(), ..Default::default() };
        let buffer =
            create!(api, urCommandBufferCreateExp(self.context as _, self.device as _, &in_order));
        for _ in 0..count {
            ur_call!(
                api,
                urCommandBufferAppendKernelLaunchWithArgsExp(
                    buffer as _,
                    launch.kernel as _,
                    2,
                    [0; 2].as_ptr(),
                    launch.global.as_ptr(),
                    launch.local.as_ptr(),
                    launch.for_ur.len() as u32,
                    launch.for_ur.as_ptr(),
                    0,
                    null_mut(),
                    0,
                    null(),
                    0,
                    null(),
                    null_mut(),
                    null_mut(),
                    null_mut()
                )
            );
        }
        ur_call!(api, urCommandBufferFinalizeExp(buffer as _));
        Ok(Some(buffer))
    }

    fn release(&self, object: Object) -> Result<()> {
        match object {
            Object::Queue(queue) => ur_call!(self.api, urQueueRelease(queue as _)),
            Object::Memory { at, .. } => ur_call!(self.api, urUSMFree(self.context as _, at as _)),
            Object::Program(program) => ur_call!(self.api, urProgramRelease(program as _)),
            Object::Kernel(kernel) => ur_call!(self.api, urKernelRelease(kernel as _)),
            Object::Recording(buffer) => ur_call!(self.api, urCommandBufferReleaseExp(buffer as _)),
            Object::Event(event) => ur_call!(self.api, urEventRelease(event as _)),
        }
        Ok(())
    }

    fn copy(&self, queue: Handle, to: usize, from: usize, size: usize) -> Result<()> {
        ur_call!(
            self.api,
            urEnqueueUSMMemcpy(queue as _, false, to as _, from as _, size, 0, null(), null_mut())
        );
        Ok(())
    }

    fn launch(
        &self,
        queue: Handle,
        launch: &Launch,
        after: Option<Handle>,
        wants_event: bool,
    ) -> Result<Option<Handle>> {
        let (waits, mut event) =
            (after.as_ref().map_or(null(), |it| (&raw const *it).cast()), null_mut());
        let output = if wants_event { &raw mut event } else { null_mut() };
        ur_call!(
            self.api,
            urEnqueueKernelLaunchWithArgsExp(
                queue as _,
                launch.kernel as _,
                2,
                null(),
                launch.global.as_ptr(),
                launch.local.as_ptr(),
                launch.for_ur.len() as u32,
                launch.for_ur.as_ptr(),
                null(),
                after.is_some().into(),
                waits,
                output
            )
        );
        Ok(wants_event.then_some(event as Handle))
    }

    fn replay(&self, queue: Handle, recording: Handle) -> Result<()> {
        ur_call!(
            self.api,
            urEnqueueCommandBufferExp(queue as _, recording as _, 0, null(), null_mut())
        );
        Ok(())
    }

    fn finish(&self, queue: Handle) -> Result<()> {
        ur_call!(self.api, urQueueFinish(queue as _));
        Ok(())
    }
}
