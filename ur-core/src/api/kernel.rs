//! Entry points of kernels.

use super::launch::read_extent;
use super::prelude::*;

impl<A: UrAdapter> Api<A> {
    pub(super) fn urKernelCreate(
        program: &Handle<Program<A>>,
        name: &CStr,
        kernel: Out<ur_kernel_handle_t>,
    ) -> Result {
        kernel.give(Kernel::create(program, name)?)
    }

    pub(super) fn urKernelRetain(_: Retain<Kernel<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urKernelRelease(_: Release<Kernel<A>>) -> Result {
        Ok(())
    }

    pub(super) fn urKernelGetInfo(
        kernel: &Handle<Kernel<A>>,
        name: ur_kernel_info_t,
        query: Query,
    ) -> Result {
        let properties = &kernel.first_function().properties;
        match name {
            UR_KERNEL_INFO_FUNCTION_NAME => query.list(kernel.name.as_bytes_with_nul()),
            UR_KERNEL_INFO_NUM_ARGS if let Some(parameters) = &properties.parameters => {
                query.value(parameters.len() as u32)
            }
            UR_KERNEL_INFO_REFERENCE_COUNT => query.value(kernel.references()),
            UR_KERNEL_INFO_CONTEXT => query.value(kernel.program.context.raw()),
            UR_KERNEL_INFO_PROGRAM => query.value(kernel.program.raw()),
            UR_KERNEL_INFO_ATTRIBUTES => {
                let required = properties.required_group_size;
                query.text(&required.map_or_else(String::new, |[x, y, z]| {
                    format!("reqd_work_group_size({x},{y},{z})")
                }))
            }
            UR_KERNEL_INFO_NUM_REGS if let Some(registers) = properties.registers => {
                query.value(registers)
            }
            _ => unanswered(name, name.0),
        }
    }

    pub(super) fn urKernelGetGroupInfo(
        kernel: &Handle<Kernel<A>>,
        device: &Handle<PlatformDevice<A>>,
        name: ur_kernel_group_info_t,
        query: Query,
    ) -> Result {
        let function = kernel.function(kernel.program.context.index_of(device)?)?;
        let properties = &function.properties;
        match name {
            UR_KERNEL_GROUP_INFO_GLOBAL_WORK_SIZE => query.value([0, 1, 2].map(|axis| {
                device.properties.max_groups[axis].saturating_mul(function.bounds.max_extent[axis])
            })),
            UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE => query.value(properties.max_group_size),
            UR_KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE => {
                query.value(properties.required_group_size.unwrap_or_default())
            }
            UR_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE => query.value(properties.local_memory),
            UR_KERNEL_GROUP_INFO_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => {
                query.value(properties.sub_group_size as usize)
            }
            UR_KERNEL_GROUP_INFO_PRIVATE_MEM_SIZE => query.value(properties.private_memory),
            UR_KERNEL_GROUP_INFO_COMPILE_MAX_WORK_GROUP_SIZE => {
                query.value(function.declared.max_extent.unwrap_or_default())
            }
            UR_KERNEL_GROUP_INFO_COMPILE_MAX_LINEAR_WORK_GROUP_SIZE => {
                query.value(function.declared.max_size.unwrap_or_default())
            }
            _ => unanswered(name, name.0),
        }
    }

    pub(super) fn urKernelGetSubGroupInfo(
        kernel: &Handle<Kernel<A>>,
        device: &Handle<PlatformDevice<A>>,
        name: ur_kernel_sub_group_info_t,
        query: Query,
    ) -> Result {
        let properties = &kernel.function(kernel.program.context.index_of(device)?)?.properties;
        match name {
            UR_KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE => query.value(properties.sub_group_size),
            UR_KERNEL_SUB_GROUP_INFO_MAX_NUM_SUB_GROUPS => query.value(
                (properties.max_group_size as u32).div_ceil(properties.sub_group_size.max(1)),
            ),
            // 0 is "the source did not say".
            UR_KERNEL_SUB_GROUP_INFO_COMPILE_NUM_SUB_GROUPS => query.value(0u32),
            UR_KERNEL_SUB_GROUP_INFO_SUB_GROUP_SIZE_INTEL => {
                query.value(properties.required_sub_group_size.unwrap_or(0))
            }
            _ => unanswered(name, name.0),
        }
    }

    /// Every kernel can reach all USM already, and the cache setting is only a hint.
    pub(super) fn urKernelSetExecInfo(
        _: &Handle<Kernel<A>>,
        name: ur_kernel_exec_info_t,
        _size: usize,
        _properties: Ignored,
        _value: At,
    ) -> Result {
        if name.name().is_some() { Ok(()) } else { unanswered(name, name.0) }
    }

    pub(super) fn urKernelGetNativeHandle(
        kernel: &Handle<Kernel<A>>,
        native: Out<usize>,
    ) -> Result {
        let platform = kernel.program.context.platform();
        if platform.is_portable {
            return native.set(kernel.to_opencl::<A>());
        }
        native.set(platform.native_handle(Native::Function(&kernel.first_function().native))?)
    }

    pub(super) fn urKernelCreateWithNativeHandle(
        native: usize,
        context: &Handle<Context<A>>,
        program: Option<&Handle<Program<A>>>,
        properties: Option<&ur_kernel_native_properties_t>,
        out: Out<ur_kernel_handle_t>,
    ) -> Result {
        let owned = properties.is_some_and(|properties| properties.isNativeHandleOwned);
        let platform = context.platform();
        if platform.is_portable {
            // SAFETY: the user vouches for the native handle.
            return unsafe { Handle::<Kernel<A>>::from_opencl(native, platform) }?
                .give_back(out, owned);
        }
        platform.require_native_handles()?;
        let program = program.ok_or_else(|| {
            Error::new(UR_RESULT_ERROR_INVALID_NULL_HANDLE, "hProgram must be the kernel's program")
        })?;
        // SAFETY: the user vouches for the native handle.
        out.give(unsafe { Kernel::adopt(program, native, owned) }?)
    }

    pub(super) fn urKernelGetSuggestedLocalWorkSize(
        kernel: &Handle<Kernel<A>>,
        queue: &Handle<Queue<A>>,
        range: Range,
        out: *mut usize,
    ) -> Result {
        let out = not_null(out, "pSuggestedLocalWorkSize")?;
        let bounds = &kernel.function_at(&queue.device)?.bounds;
        let local = bounds.required.unwrap_or_else(|| bounds.choose(range.global, false));
        // SAFETY: the user has room for a size in each dimension, by the spec.
        unsafe {
            std::ptr::copy_nonoverlapping(local.as_ptr(), out.as_ptr(), range.dimensions as usize)
        };
        Ok(())
    }

    pub(super) fn urKernelGetSuggestedLocalWorkSizeWithArgs(
        kernel: &Handle<Kernel<A>>,
        queue: &Handle<Queue<A>>,
        range: Range,
        _: &[ur_exp_kernel_arg_properties_t],
        out: *mut usize,
    ) -> Result {
        Self::urKernelGetSuggestedLocalWorkSize(kernel, queue, range, out)
    }

    pub(super) fn urKernelSuggestMaxCooperativeGroupCount(
        kernel: &Handle<Kernel<A>>,
        device: &Handle<PlatformDevice<A>>,
        dimensions: u32,
        group: *const usize,
        local_bytes: usize,
        count: Out<u32>,
    ) -> Result {
        // SAFETY: there is a size for each dimension, by the spec.
        let group = required(unsafe { read_extent(dimensions, group, 1) }?, "pLocalWorkSize")?;
        let device = ContextDevice::new(&kernel.program.context, device)?;
        count.set(kernel.function_at(&device)?.max_cooperative_groups(
            &device,
            group,
            local_bytes,
        )?)
    }
}
