//! Devices.

use std::ffi::{CStr, c_void};
use std::fmt;
use std::ptr::{null, null_mut};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use ur_sys::*;

use crate::Result;
use crate::loader::{Loader, loader_call};
use crate::owned::Owned;

/// A device, as one platform offers it. A GPU of NVIDIA's or AMD's is on two: a native platform
/// for its vendor's binaries, and a portable one for SPIR-V, whose backend is `opencl`.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    handle: ur_device_handle_t,
    platform: ur_platform_handle_t,
    adapter: Arc<Owned<ur_adapter_handle_t_>>,
    /// Made on first use, and kept for as long as a queue, program or memory has it.
    context: Mutex<Weak<Owned<ur_context_handle_t_>>>,
}

pub(crate) type Context = Arc<Owned<ur_context_handle_t_>>;

// SAFETY: the spec lets any thread use any handle.
unsafe impl Send for Shared {}
// SAFETY: as above.
unsafe impl Sync for Shared {}

/// What kind of processor a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum DeviceType {
    Gpu,
    Cpu,
    Other,
}

/// What a device can take.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The multiprocessors of a GPU, or the cores of a CPU.
    pub compute_units: usize,
    /// The most work-items in a work-group. A kernel that needs many registers may allow fewer.
    pub group_size: usize,
    /// The most in each of its dimensions.
    pub group_extent: [usize; 3],
    /// The sizes that a sub-group can have.
    pub sub_group_sizes: Vec<usize>,
    /// The bytes of local memory that a work-group can have.
    pub local_memory: usize,
    /// The bytes of the largest array.
    pub allocation: usize,
}

impl Device {
    pub(crate) fn all_of(adapter: &Arc<Owned<ur_adapter_handle_t_>>) -> Result<Vec<Self>> {
        let loader = &adapter.loader;
        let mut devices = Vec::new();
        // SAFETY: the adapter is live, and `list` gives the room that it says.
        for platform in list(|capacity, room, count| unsafe {
            loader_call!(loader, urPlatformGet(adapter.handle, capacity, room, count))
        })? {
            // SAFETY: the adapter keeps its platforms alive, and `list` gives the room.
            let handles = list(|capacity, room, count| unsafe {
                loader_call!(
                    loader,
                    urDeviceGet(platform, UR_DEVICE_TYPE_ALL, capacity, room, count)
                )
            })?;
            let device = |handle| Shared {
                handle,
                platform,
                adapter: adapter.clone(),
                context: Mutex::default(),
            };
            devices.extend(handles.into_iter().map(|handle| Self(Arc::new(device(handle)))));
        }
        Ok(devices)
    }

    /// Its name.
    pub fn name(&self) -> Result<String> {
        self.info(UR_DEVICE_INFO_NAME).map(text)
    }

    /// Its driver's version.
    pub fn driver_version(&self) -> Result<String> {
        self.info(UR_DEVICE_INFO_DRIVER_VERSION).map(text)
    }

    /// The size of its memory in bytes.
    pub fn memory_size(&self) -> Result<u64> {
        self.info(UR_DEVICE_INFO_GLOBAL_MEM_SIZE).map(number)
    }

    /// What it can take.
    pub fn limits(&self) -> Result<Limits> {
        let one = |name| self.info(name).map(|answer| number(answer) as usize);
        let several = |name, width| -> Result<Vec<_>> {
            Ok(self.info(name)?.chunks(width).map(|it| number(it.into()) as usize).collect())
        };
        let extent = several(UR_DEVICE_INFO_MAX_WORK_ITEM_SIZES, size_of::<usize>())?;
        Ok(Limits {
            compute_units: one(UR_DEVICE_INFO_MAX_COMPUTE_UNITS)?,
            group_size: one(UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE)?,
            group_extent: [0, 1, 2].map(|axis| extent.get(axis).copied().unwrap_or(1)),
            sub_group_sizes: several(UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL, size_of::<u32>())?,
            local_memory: one(UR_DEVICE_INFO_LOCAL_MEM_SIZE)?,
            allocation: one(UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE)?,
        })
    }

    /// What kind of processor it is.
    pub fn device_type(&self) -> Result<DeviceType> {
        Ok(match ur_device_type_t(number(self.info(UR_DEVICE_INFO_TYPE)?) as u32) {
            UR_DEVICE_TYPE_GPU => DeviceType::Gpu,
            UR_DEVICE_TYPE_CPU => DeviceType::Cpu,
            _ => DeviceType::Other,
        })
    }

    /// Its platform's name.
    pub fn platform_name(&self) -> Result<String> {
        self.platform_info(UR_PLATFORM_INFO_NAME).map(text)
    }

    /// Its platform's backend, as `ONEAPI_DEVICE_SELECTOR` spells it.
    pub fn backend(&self) -> Result<&'static str> {
        Ok(match ur_backend_t(number(self.platform_info(UR_PLATFORM_INFO_BACKEND)?) as u32) {
            UR_BACKEND_CUDA => "cuda",
            UR_BACKEND_HIP => "hip",
            UR_BACKEND_LEVEL_ZERO => "level_zero",
            UR_BACKEND_NATIVE_CPU => "native_cpu",
            UR_BACKEND_OFFLOAD => "offload",
            UR_BACKEND_OPENCL => "opencl",
            _ => "unknown",
        })
    }

    /// Whether its platform is one for SPIR-V, as libsycl judges that: by its backend.
    pub fn takes_spirv(&self) -> Result<bool> {
        Ok(matches!(self.backend()?, "opencl" | "level_zero"))
    }

    /// Whether `ONEAPI_DEVICE_SELECTOR` lets it through. A malformed selector is an error.
    pub fn is_selected(&self) -> Result<bool> {
        let Shared { handle, platform, .. } = *self.0;
        // SAFETY: the platform is live, and `list` gives the room that it says.
        let selected = list(|capacity, room, count| unsafe {
            let all = UR_DEVICE_TYPE_ALL;
            loader_call!(self.loader(), urDeviceGetSelected(platform, all, capacity, room, count))
        })?;
        Ok(selected.contains(&handle))
    }

    pub(crate) fn handle(&self) -> ur_device_handle_t {
        self.0.handle
    }

    pub(crate) fn context(&self) -> Result<Context> {
        let mut shared = self.0.context.lock();
        if let Some(context) = shared.upgrade() {
            return Ok(context);
        }
        let mut handle = null_mut();
        // SAFETY: the list is one live device, and the new reference is ours.
        let context = unsafe {
            loader_call!(self.loader(), urContextCreate(1, &self.0.handle, null(), &mut handle))?;
            Owned::new(self.loader(), handle, |ur| ur.urContextRelease, self.clone())
        };
        *shared = Arc::downgrade(&context);
        Ok(context)
    }

    fn loader(&self) -> &Arc<Loader> {
        &self.0.adapter.loader
    }

    fn info(&self, name: ur_device_info_t) -> Result<Vec<u8>> {
        // SAFETY: the device is live, and `bytes` gives the room that it says.
        bytes(|size, room, needed| unsafe {
            loader_call!(self.loader(), urDeviceGetInfo(self.0.handle, name, size, room, needed))
        })
    }

    fn platform_info(&self, name: ur_platform_info_t) -> Result<Vec<u8>> {
        // SAFETY: the platform is live, and `bytes` gives the room that it says.
        bytes(|size, room, needed| unsafe {
            loader_call!(
                self.loader(),
                urPlatformGetInfo(self.0.platform, name, size, room, needed)
            )
        })
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.name().unwrap_or_default()).finish()
    }
}

/// Asks for a count, and then for that many handles.
fn list<T>(ask: impl Fn(u32, *mut *mut T, *mut u32) -> Result) -> Result<Vec<*mut T>> {
    let mut count = 0;
    ask(0, null_mut(), &mut count)?;
    let mut handles = vec![null_mut(); count as usize];
    if count > 0 {
        ask(count, handles.as_mut_ptr(), null_mut())?;
    }
    Ok(handles)
}

/// Asks an info query for its size, and then for its answer.
fn bytes(ask: impl Fn(usize, *mut c_void, *mut usize) -> Result) -> Result<Vec<u8>> {
    let mut size = 0;
    ask(0, null_mut(), &mut size)?;
    let mut answer = vec![0u8; size];
    if size > 0 {
        ask(size, answer.as_mut_ptr().cast(), null_mut())?;
    }
    Ok(answer)
}

fn text(answer: Vec<u8>) -> String {
    CStr::from_bytes_until_nul(&answer).unwrap_or_default().to_string_lossy().trim().to_owned()
}

fn number(answer: Vec<u8>) -> u64 {
    answer.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
