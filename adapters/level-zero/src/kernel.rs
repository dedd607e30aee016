//! Kernels. A native one remembers its arguments and shape, so setting them and launching it
//! happen under one lock.

use std::ffi::{CStr, CString};
use std::ptr::{self, null_mut};

use parking_lot::Mutex;
use ur_core::sys::*;
use ur_core::{Argument, Detail, Error, KernelProperties, Launch, Parameter, Purpose, Result};
use ze_sys::*;

use crate::LevelZero;
use crate::api::{NO_EVENT, Owned, owned, ze_call};
use crate::device::Device;
use crate::module::Module;

pub struct Kernel {
    native: Mutex<Native>,
    device: &'static Device,
    own_local_memory: usize,
}

struct Native {
    handle: Owned<_ze_kernel_handle_t>,
    offset: [usize; 3],
}

impl Kernel {
    pub fn find(module: &Module, name: &CStr) -> Result<(Self, KernelProperties)> {
        let description = ze_kernel_desc_t { pKernelName: name.as_ptr(), ..Tagged::tagged() };
        // SAFETY: the module is live, the name is a C string, and the new kernel is ours.
        let handle = module.search(UR_RESULT_ERROR_INVALID_KERNEL_NAME, |part| unsafe {
            let mut kernel = null_mut();
            ze_call!(zeKernelCreate(part, &description, &mut kernel), Purpose::FindKernel)?;
            Ok(owned!(kernel, zeKernelDestroy))
        })?;
        // SAFETY: the kernel is live, and no other thread has seen it.
        let properties = unsafe { prepare(handle.get(), module.device) }?;
        Ok((Self::of(handle, module, &properties), properties))
    }

    /// Wraps the caller's kernel, and gives its name. After a failure it is still the caller's.
    ///
    /// # Safety
    /// `handle` must be a kernel of this module, and outlive the result.
    pub unsafe fn adopt(
        module: &Module,
        handle: ze_kernel_handle_t,
        owned: bool,
    ) -> Result<(CString, Self, KernelProperties)> {
        // SAFETY: the caller vouches for the handle, and says whether it is ours. The buffer has
        // room for the name, and a NUL beyond that.
        unsafe {
            let mut size = 0;
            ze_call!(zeKernelGetName(handle, &mut size, null_mut()))?;
            let mut characters = vec![0; size + 1];
            ze_call!(zeKernelGetName(handle, &mut size, characters.as_mut_ptr()))?;
            let name = CStr::from_ptr(characters.as_ptr()).to_owned();
            let properties = prepare(handle, module.device)?;
            let handle = owned!(handle, zeKernelDestroy).only_if(owned);
            Ok((name, Self::of(handle, module, &properties), properties))
        }
    }

    fn of(
        handle: Owned<_ze_kernel_handle_t>,
        module: &Module,
        properties: &KernelProperties,
    ) -> Self {
        Self {
            native: Mutex::new(Native { handle, offset: [0; 3] }),
            device: module.device,
            own_local_memory: properties.local_memory,
        }
    }

    pub fn handle(&self) -> ze_kernel_handle_t {
        self.native.lock().handle.get()
    }

    /// # Safety
    /// No other thread may use `list`, and every address in the arguments must be valid until the
    /// kernel has run.
    pub unsafe fn launch(
        &self,
        list: ze_command_list_handle_t,
        launch: &Launch<'_, LevelZero>,
    ) -> Result {
        let shape = &launch.shape;
        // The core has checked these against the device's limits, which have 32 bits.
        let [x, y, z] = [0, 1, 2].map(|axis| (shape.global[axis] / shape.local[axis]) as u32);
        let groups = ze_group_count_t { groupCountX: x, groupCountY: y, groupCountZ: z };

        let mut native = self.native.lock();
        for (index, argument) in (0..).zip(launch.arguments) {
            native.set_argument(index, argument).detail("Argument", || index)?;
        }
        native.set_group_size(shape.local)?;
        native.set_offset(shape.offset, self.device)?;
        let kernel = native.handle.get();
        // SAFETY: the kernel is locked, and the caller vouches for the list and the arguments.
        unsafe {
            match launch.cooperative {
                false => ze_call!(
                    zeCommandListAppendLaunchKernel(list, kernel, &groups, NO_EVENT, 0, null_mut()),
                    Purpose::Launch
                ),
                true => ze_call!(
                    zeCommandListAppendLaunchCooperativeKernel(
                        list,
                        kernel,
                        &groups,
                        NO_EVENT,
                        0,
                        null_mut()
                    ),
                    Purpose::Launch
                ),
            }
        }
    }

    pub fn max_cooperative_groups(&self, group: [usize; 3], local_bytes: usize) -> Result<u32> {
        let mut native = self.native.lock();
        native.set_group_size(group)?;
        let mut groups = 0;
        // SAFETY: the kernel is live and locked.
        unsafe {
            ze_call!(zeKernelSuggestMaxCooperativeGroupCount(native.handle.get(), &mut groups))
        }?;
        if local_bytes == 0 {
            return Ok(groups);
        }
        // The driver knows only of the local arguments that the last launch had.
        let (pools, pool_size) = self.device.local_memory;
        let per_pool = pool_size as usize / local_bytes.saturating_add(self.own_local_memory);
        Ok(groups.min(pools.saturating_mul(per_pool as u32)))
    }
}

impl Native {
    fn set_argument(&mut self, index: u32, argument: &Argument<'_>) -> Result {
        let (size, value) = match argument {
            Argument::Value(bytes) => (bytes.len(), bytes.as_ptr().cast()),
            Argument::Address(0) => (size_of::<usize>(), ptr::null()),
            Argument::Address(address) => (size_of::<usize>(), ptr::from_ref(address).cast()),
            Argument::Local(size) => (*size, ptr::null()),
        };
        // SAFETY: the kernel is locked, and `value` is null or has `size` bytes.
        unsafe {
            ze_call!(
                zeKernelSetArgumentValue(self.handle.get(), index, size, value),
                Purpose::Launch
            )
        }
    }

    fn set_group_size(&mut self, size: [usize; 3]) -> Result {
        let [x, y, z] = size.map(|side| side.try_into().unwrap_or(u32::MAX));
        // SAFETY: the kernel is live and locked.
        unsafe { ze_call!(zeKernelSetGroupSize(self.handle.get(), x, y, z), Purpose::Launch) }
    }

    fn set_offset(&mut self, offset: [usize; 3], device: &Device) -> Result {
        if offset == self.offset {
            return Ok(());
        }
        if !device.driver.has(ZE_GLOBAL_OFFSET_EXP_NAME) {
            let text = "this Level Zero driver cannot launch with a global offset";
            return Err(Error::new(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, text));
        }
        let [Ok(x), Ok(y), Ok(z)] = offset.map(u32::try_from) else {
            let text = format!("the global offset {offset:?} does not fit Level Zero's 32 bits");
            return Err(Error::new(UR_RESULT_ERROR_INVALID_VALUE, text));
        };
        // SAFETY: the kernel is live and locked.
        unsafe { ze_call!(ze.zeKernelSetGlobalOffsetExp(self.handle.get(), x, y, z)) }?;
        self.offset = offset;
        Ok(())
    }
}

/// Readies a kernel for launches, and describes it.
///
/// # Safety
/// The kernel must be live, and no other thread may use it.
unsafe fn prepare(kernel: ze_kernel_handle_t, device: &Device) -> Result<KernelProperties> {
    // A kernel may follow pointers that are in a struct or in memory, to any kind of USM.
    let anywhere = ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST
        | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE
        | ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED;
    let mut native = ze_kernel_properties_t::tagged();
    // SAFETY: the caller vouches for the kernel.
    unsafe {
        ze_call!(zeKernelSetIndirectAccess(kernel, anywhere))?;
        ze_call!(zeKernelGetProperties(kernel, &mut native))?;
    }
    Ok(properties(&native, device))
}

fn properties(native: &ze_kernel_properties_t, device: &Device) -> KernelProperties {
    let required =
        [native.requiredGroupSizeX, native.requiredGroupSizeY, native.requiredGroupSizeZ];
    let max_group_size = match native.maxNumSubgroups.saturating_mul(native.maxSubgroupSize) {
        0 => device.max_group_size,
        size => size.min(device.max_group_size),
    };
    KernelProperties {
        parameters: Some(vec![Parameter::Unknown; native.numKernelArgs as usize]),
        max_group_size: max_group_size as usize,
        required_group_size: (required != [0; 3])
            .then(|| required.map(|side| side.max(1) as usize)),
        sub_group_size: native.maxSubgroupSize,
        required_sub_group_size: Some(native.requiredSubgroupSize).filter(|&size| size != 0),
        local_memory: native.localMemSize as usize,
        private_memory: native.privateMemSize as usize,
        ..KernelProperties::default()
    }
}
