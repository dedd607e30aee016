//! The device info query, answered from the backend's [`DeviceProperties`].

use urus_maths::request::HOST_EXTENSION;

use super::image_info;
use super::platform::OPENCL_VERSION;
use super::prelude::*;
use crate::DeviceProperties;
use crate::objects::maths_extension;

/// We read SPIR-V 1.0 to 1.6.
const NEWEST_SPIRV_MINOR: u32 = 6;

impl<A: UrAdapter> Api<A> {
    pub(super) fn urDeviceGetInfo(
        device: &Handle<PlatformDevice<A>>,
        name: ur_device_info_t,
        query: Query,
    ) -> Result {
        let is_portable = device.platform.is_portable;
        let query = match image_info::answer(device, name, query) {
            Ok(answered) => return answered,
            Err(query) => query,
        };
        let (has, extras) = (&device.properties.features, &device.extras);
        match name {
            UR_DEVICE_INFO_EXTENSIONS => query.text(&extensions(device).join(" ")),
            UR_DEVICE_INFO_KERNEL_LAUNCH_CAPABILITIES => query.value(
                only_if(has.cooperative_launch, UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE)
                    | only_if(extras.clusters, UR_KERNEL_LAUNCH_PROPERTIES_FLAG_CLUSTER_DIMENSION)
                    | only_if(
                        has.work_group_memory,
                        UR_KERNEL_LAUNCH_PROPERTIES_FLAG_WORK_GROUP_MEMORY,
                    ),
            ),
            UR_DEVICE_INFO_IPC_EVENT_SUPPORT_EXP => query.flag(extras.shared_events),
            UR_DEVICE_INFO_IPC_PHYSICAL_MEMORY_SUPPORT_EXP => {
                query.flag(extras.shared_physical_memory)
            }
            UR_DEVICE_INFO_ESIMD_SUPPORT => query.flag(extras.esimd),
            UR_DEVICE_INFO_PLATFORM => query.value(device.platform.raw()),
            UR_DEVICE_INFO_AVAILABLE => query.flag(device.lost.get().is_none()),
            UR_DEVICE_INFO_VERSION if is_portable => query.text(OPENCL_VERSION),
            UR_DEVICE_INFO_ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP => {
                query.flag(device.platform.has_native_handles())
            }
            UR_DEVICE_INFO_COMMAND_BUFFER_SUBGRAPH_SUPPORT_EXP => {
                query.flag(device.platform.has_native_handles() && has.draft_graphs)
            }
            UR_DEVICE_INFO_PROGRAM_SET_SPECIALIZATION_CONSTANTS => {
                query.flag(has.spirv && device.platform.offers_spirv())
            }
            UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL => query.list(&sub_group_sizes(device)),
            UR_DEVICE_INFO_MAX_NUM_SUB_GROUPS => {
                let smallest = sub_group_sizes(device).into_iter().min().unwrap_or(1);
                query.value(device.properties.max_group_size as u32 / smallest.max(1))
            }
            UR_DEVICE_INFO_GLOBAL_MEM_FREE => match device.device.opened()?.free_memory()? {
                Some(free) => query.value(free),
                None => unanswered(name, name.0),
            },
            _ => describe(&device.properties, name, query),
        }
    }
}

/// A platform that libsycl gives no SPIR-V runs the vendor's own code, which has only the warp.
fn sub_group_sizes<A: UrAdapter>(device: &PlatformDevice<A>) -> Vec<u32> {
    let all = &device.properties.sub_group_sizes;
    if device.platform.offers_spirv() {
        all.clone()
    } else {
        all.iter().copied().max().into_iter().collect()
    }
}

fn extensions<A: UrAdapter>(device: &PlatformDevice<A>) -> Vec<&'static str> {
    let DeviceProperties { features: has, kind, sub_group_sizes, .. } = &device.properties;
    let common = [
        (has.spirv, "cl_khr_il_program"),
        (has.fp16, "cl_khr_fp16"),
        (has.fp64, "cl_khr_fp64"),
        (has.atomic64, "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics"),
        (!sub_group_sizes.is_empty(), "cl_khr_subgroups"),
        (device.images().is_some(), "cl_khr_3d_image_writes"),
        (*kind == UR_DEVICE_TYPE_CPU, HOST_EXTENSION.to_str().unwrap_or_default()),
    ];
    let common = common.into_iter().filter_map(|(has, name)| has.then_some(name));
    common.chain(maths_extension()).chain(device.extras.extensions.iter().copied()).collect()
}

/// Bytes a second, from a memory that moves two words a tick.
fn bandwidth(device: &DeviceProperties) -> Option<u64> {
    let number = |name| device.numbers.iter().find(|it| it.0 == name).map(|it| u64::from(it.1));
    let (mhz, bits) =
        (number(UR_DEVICE_INFO_MEMORY_CLOCK_RATE)?, number(UR_DEVICE_INFO_MEMORY_BUS_WIDTH)?);
    // CUDA and HIP give a clock with two transfers a cycle. Level Zero does not say that of its own.
    Some(2 * mhz * 1_000_000 * bits / 8).filter(|&it| it > 0 && device.driver_spirv_minor.is_none())
}

/// What the device is.
fn describe(device: &DeviceProperties, name: ur_device_info_t, query: Query) -> Result {
    if let Some((_, number)) = device.numbers.iter().find(|(known, _)| *known == name) {
        return query.value(*number);
    }
    let lanes = |bytes: u32| (device.vector_bytes / bytes).max(1);
    match name {
        UR_DEVICE_INFO_TYPE => query.value(device.kind),
        UR_DEVICE_INFO_NAME => query.text(&device.name),
        UR_DEVICE_INFO_VENDOR => query.text(&device.vendor),
        UR_DEVICE_INFO_VENDOR_ID => query.value(device.vendor_id),
        UR_DEVICE_INFO_VERSION | UR_DEVICE_INFO_BACKEND_RUNTIME_VERSION => {
            query.text(&device.version)
        }
        UR_DEVICE_INFO_DRIVER_VERSION => query.text(&device.driver_version),
        UR_DEVICE_INFO_IL_VERSION if device.features.spirv => {
            let minors = 0..=device.driver_spirv_minor.unwrap_or(u32::MAX).min(NEWEST_SPIRV_MINOR);
            query.text(&Vec::from_iter(minors.map(|minor| format!("SPIR-V_1.{minor}"))).join(" "))
        }
        UR_DEVICE_INFO_PROFILE => query.text("FULL_PROFILE"),
        UR_DEVICE_INFO_UUID if let Some(uuid) = device.uuid => query.value(uuid),
        UR_DEVICE_INFO_PCI_ADDRESS if let Some(address) = &device.pci_address => {
            query.text(address)
        }
        UR_DEVICE_INFO_HOST_UNIFIED_MEMORY => query.flag(device.integrated),
        UR_DEVICE_INFO_IS_INTEGRATED_GPU => {
            query.flag(device.integrated && device.kind == UR_DEVICE_TYPE_GPU)
        }
        UR_DEVICE_INFO_ERROR_CORRECTION_SUPPORT => query.flag(device.error_correction),

        UR_DEVICE_INFO_MAX_COMPUTE_UNITS | UR_DEVICE_INFO_NUM_COMPUTE_UNITS => {
            query.value(device.compute_units)
        }
        UR_DEVICE_INFO_MAX_CLOCK_FREQUENCY => query.value(device.clock_mhz),
        UR_DEVICE_INFO_MAX_WORK_ITEM_DIMENSIONS => query.value(3u32),
        UR_DEVICE_INFO_MAX_WORK_ITEM_SIZES => query.value(device.max_group_extent),
        UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE => query.value(device.max_group_size),
        UR_DEVICE_INFO_MAX_WORK_GROUPS_3D => query.value(device.max_groups),
        UR_DEVICE_INFO_MAX_WORK_GROUPS => {
            query.value(device.max_groups.into_iter().fold(1, usize::saturating_mul))
        }
        UR_DEVICE_INFO_MAX_PARAMETER_SIZE => query.value(device.max_parameter_bytes),
        UR_DEVICE_INFO_MAX_CONSTANT_ARGS => {
            query.value((device.max_parameter_bytes / size_of::<Address>()) as u32)
        }
        UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_CHAR | UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR => {
            query.value(lanes(1))
        }
        UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_SHORT | UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT => {
            query.value(lanes(2))
        }
        UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_INT
        | UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT
        | UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_FLOAT
        | UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT => query.value(lanes(4)),
        UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_LONG
        | UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG
        | UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_LONG_LONG
        | UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG_LONG => query.value(lanes(8)),
        UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_HALF | UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF => {
            query.value(only_if(device.features.fp16, lanes(2)))
        }
        UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_DOUBLE
        | UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE => {
            query.value(only_if(device.features.fp64, lanes(8)))
        }

        UR_DEVICE_INFO_MAX_MEMORY_BANDWIDTH if let Some(it) = bandwidth(device) => query.value(it),
        UR_DEVICE_INFO_ADDRESS_BITS => query.value(usize::BITS),
        UR_DEVICE_INFO_GLOBAL_MEM_SIZE => query.value(device.global_memory),
        UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE => query.value(device.max_allocation),
        UR_DEVICE_INFO_MEM_BASE_ADDR_ALIGN => query.value(SUB_BUFFER_ALIGNMENT as u32 * u8::BITS),
        UR_DEVICE_INFO_GLOBAL_MEM_CACHE_TYPE => {
            query.value(UR_DEVICE_MEM_CACHE_TYPE_READ_WRITE_CACHE)
        }
        UR_DEVICE_INFO_GLOBAL_MEM_CACHE_SIZE => query.value(device.cache_size),
        UR_DEVICE_INFO_GLOBAL_MEM_CACHELINE_SIZE => query.value(device.cache_line),
        UR_DEVICE_INFO_MAX_CONSTANT_BUFFER_SIZE => query.value(device.constant_memory),
        UR_DEVICE_INFO_LOCAL_MEM_SIZE => query.value(device.local_memory as u64),
        UR_DEVICE_INFO_LOCAL_MEM_TYPE if device.kind == UR_DEVICE_TYPE_CPU => {
            query.value(UR_DEVICE_LOCAL_MEM_TYPE_GLOBAL)
        }
        UR_DEVICE_INFO_LOCAL_MEM_TYPE => query.value(UR_DEVICE_LOCAL_MEM_TYPE_LOCAL),
        UR_DEVICE_INFO_PRINTF_BUFFER_SIZE => query.value(device.printf_buffer),
        UR_DEVICE_INFO_COMPILER_AVAILABLE
        | UR_DEVICE_INFO_LINKER_AVAILABLE
        | UR_DEVICE_INFO_GLOBAL_VARIABLE_SUPPORT
        | UR_DEVICE_INFO_MULTI_DEVICE_COMPILE_SUPPORT_EXP => {
            query.flag(device.features.spirv || device.binary_target.is_some())
        }
        _ => advertise(device, name, query),
    }
}

/// What the backend can do.
fn advertise(device: &DeviceProperties, name: ur_device_info_t, query: Query) -> Result {
    const IEEE: u32 = UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST
        | UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO
        | UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF
        | UR_DEVICE_FP_CAPABILITY_FLAG_INF_NAN
        | UR_DEVICE_FP_CAPABILITY_FLAG_DENORM
        | UR_DEVICE_FP_CAPABILITY_FLAG_FMA;
    const ACCESS: u32 = UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS;
    const ATOMIC: u32 = UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_ACCESS;
    const CONCURRENT: u32 = UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_CONCURRENT_ACCESS;
    let has = &device.features;
    let coherent =
        only_if(has.system_atomics, UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_CONCURRENT_ACCESS);
    let shared = ACCESS | ATOMIC | only_if(has.concurrent_shared_access, CONCURRENT | coherent);
    match name {
        UR_DEVICE_INFO_SINGLE_FP_CONFIG => {
            query.value(IEEE | UR_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT)
        }
        UR_DEVICE_INFO_HALF_FP_CONFIG => query.value(only_if(has.fp16, IEEE)),
        UR_DEVICE_INFO_DOUBLE_FP_CONFIG => query.value(only_if(has.fp64, IEEE)),
        UR_DEVICE_INFO_ATOMIC_64 => query.flag(has.atomic64),
        UR_DEVICE_INFO_USM_HOST_SUPPORT => {
            query.value(ACCESS | CONCURRENT | only_if(has.system_atomics, ATOMIC | coherent))
        }
        UR_DEVICE_INFO_USM_DEVICE_SUPPORT => query.value(ACCESS | ATOMIC),
        UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT => query.value(only_if(has.shared_memory, shared)),
        UR_DEVICE_INFO_USM_CROSS_SHARED_SUPPORT => {
            query.value(only_if(has.shared_memory && has.concurrent_shared_access, shared))
        }
        UR_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT => query.value(only_if(has.system_memory, shared)),
        UR_DEVICE_INFO_ENQUEUE_HOST_TASK_SUPPORT_EXP => query.flag(has.host_tasks),
        UR_DEVICE_INFO_USM_HOST_ALLOC_REGISTER_SUPPORT_EXP => query.flag(has.host_registration),
        UR_DEVICE_INFO_USM_P2P_SUPPORT_EXP => query.flag(has.peer_access),
        UR_DEVICE_INFO_IPC_MEMORY_SUPPORT_EXP => query.flag(has.ipc_memory),
        UR_DEVICE_INFO_VIRTUAL_MEMORY_SUPPORT => query.flag(has.virtual_memory),
        _ => advertise_core(name, query),
    }
}

/// What the core does, or does not do, for every backend.
fn advertise_core(name: ur_device_info_t, query: Query) -> Result {
    match name {
        UR_DEVICE_INFO_QUEUE_PROPERTIES | UR_DEVICE_INFO_QUEUE_ON_HOST_PROPERTIES => query.value(
            UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE
                | UR_QUEUE_FLAG_PROFILING_ENABLE
                | UR_QUEUE_FLAG_DISCARD_EVENTS
                | UR_QUEUE_FLAG_PRIORITY_LOW
                | UR_QUEUE_FLAG_PRIORITY_HIGH
                | UR_QUEUE_FLAG_SUBMISSION_BATCHED
                | UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE,
        ),
        UR_DEVICE_INFO_EXECUTION_CAPABILITIES => query.value(UR_DEVICE_EXEC_CAPABILITY_FLAG_KERNEL),
        UR_DEVICE_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES
        | UR_DEVICE_INFO_ATOMIC_FENCE_ORDER_CAPABILITIES => {
            query.value(!UR_MEMORY_ORDER_CAPABILITY_FLAGS_MASK)
        }
        UR_DEVICE_INFO_ATOMIC_MEMORY_SCOPE_CAPABILITIES
        | UR_DEVICE_INFO_ATOMIC_FENCE_SCOPE_CAPABILITIES => {
            query.value(!UR_MEMORY_SCOPE_CAPABILITY_FLAGS_MASK)
        }
        UR_DEVICE_INFO_COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP => {
            query.value(!UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAGS_MASK)
        }
        UR_DEVICE_INFO_PROFILING_TIMER_RESOLUTION => query.value(1000usize),
        UR_DEVICE_INFO_REFERENCE_COUNT | UR_DEVICE_INFO_MAX_COMPUTE_QUEUE_INDICES => {
            query.value(1u32)
        }
        UR_DEVICE_INFO_BUILT_IN_KERNELS => query.text(""),
        UR_DEVICE_INFO_PARENT_DEVICE => query.value(std::ptr::null_mut::<ur_device_handle_t_>()),
        UR_DEVICE_INFO_SUPPORTED_PARTITIONS | UR_DEVICE_INFO_PARTITION_TYPE => {
            query.list::<u8>(&[])
        }
        UR_DEVICE_INFO_ENDIAN_LITTLE
        | UR_DEVICE_INFO_PREFERRED_INTEROP_USER_SYNC
        | UR_DEVICE_INFO_USM_POOL_SUPPORT
        | UR_DEVICE_INFO_USE_NATIVE_ASSERT
        | UR_DEVICE_INFO_COMMAND_BUFFER_SUPPORT_EXP
        | UR_DEVICE_INFO_TIMESTAMP_RECORDING_SUPPORT_EXP
        | UR_DEVICE_INFO_ASYNC_USM_ALLOCATIONS_SUPPORT_EXP
        | UR_DEVICE_INFO_DEVICE_WAIT_SUPPORT_EXP
        | UR_DEVICE_INFO_COMMAND_BUFFER_EVENT_SUPPORT_EXP
        | UR_DEVICE_INFO_REUSABLE_EVENTS_SUPPORT_EXP
        | UR_DEVICE_INFO_PER_EVENT_PROFILING_SUPPORT_EXP
        | UR_DEVICE_INFO_GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP
        | UR_DEVICE_INFO_USM_CONTEXT_MEMCPY_SUPPORT_EXP => query.flag(true),
        UR_DEVICE_INFO_IMAGE_SRGB
        | UR_DEVICE_INFO_BUILD_ON_SUBDEVICE
        | UR_DEVICE_INFO_KERNEL_SET_SPECIALIZATION_CONSTANTS
        | UR_DEVICE_INFO_ASYNC_BARRIER
        | UR_DEVICE_INFO_MEM_CHANNEL_SUPPORT
        | UR_DEVICE_INFO_HOST_PIPE_READ_WRITE_SUPPORT
        | UR_DEVICE_INFO_BFLOAT16_CONVERSIONS_NATIVE
        | UR_DEVICE_INFO_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS
        | UR_DEVICE_INFO_EXTERNAL_MEMORY_IMPORT_SUPPORT_EXP
        | UR_DEVICE_INFO_EXTERNAL_SEMAPHORE_IMPORT_SUPPORT_EXP
        | UR_DEVICE_INFO_CUBEMAP_SUPPORT_EXP
        | UR_DEVICE_INFO_CUBEMAP_SEAMLESS_FILTERING_SUPPORT_EXP
        | UR_DEVICE_INFO_BINDLESS_IMAGES_GATHER_SUPPORT_EXP
        | UR_DEVICE_INFO_LOW_POWER_EVENTS_SUPPORT_EXP
        | UR_DEVICE_INFO_CLOCK_SUB_GROUP_SUPPORT_EXP
        | UR_DEVICE_INFO_CLOCK_WORK_GROUP_SUPPORT_EXP
        | UR_DEVICE_INFO_CLOCK_DEVICE_SUPPORT_EXP
        | UR_DEVICE_INFO_DYNAMIC_LINK_SUPPORT_EXP
        | UR_DEVICE_INFO_MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP => query.flag(false),
        UR_DEVICE_INFO_QUEUE_ON_DEVICE_PROPERTIES
        | UR_DEVICE_INFO_PARTITION_MAX_SUB_DEVICES
        | UR_DEVICE_INFO_PARTITION_AFFINITY_DOMAIN
        | UR_DEVICE_INFO_2D_BLOCK_ARRAY_CAPABILITIES_EXP => query.value(0u32),
        _ => unanswered(name, name.0),
    }
}

fn only_if(condition: bool, value: u32) -> u32 {
    if condition { value } else { 0 }
}
