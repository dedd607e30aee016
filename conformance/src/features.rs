//! What a device may lack. A case is skipped for these reasons and no others.

use ur_sys::*;

use crate::rig::Rig;
use crate::ur::*;

/// Something that a device says it has, or says it lacks.
pub struct Feature {
    /// Completes "the device lacks".
    pub name: &'static str,
    pub is_offered: fn(&Rig) -> bool,
}

/// Declares features. Those before `other` are the rows of the feature matrix.
macro_rules! features {
    (
        $($row:ident $row_name:literal $row_test:expr;)*
        @other $($other:ident $name:literal $test:expr;)*
    ) => {
        $(pub const $row: Feature = Feature { name: $row_name, is_offered: $row_test };)*
        $(pub const $other: Feature = Feature { name: $name, is_offered: $test };)*
        pub const MATRIX: &[Feature] = &[$($row),*];
    };
}

features! {
    SPIRV "SPIR-V" |rig| says(rig, UR_DEVICE_INFO_COMPILER_AVAILABLE)
        && (lists(rig, UR_DEVICE_INFO_IL_VERSION, "SPIR-V") || has(rig, "cl_khr_il_program"));
    PTX "PTX images" |rig| backend(rig) == UR_BACKEND_CUDA;
    LINKER "linking" |rig| says(rig, UR_DEVICE_INFO_LINKER_AVAILABLE);
    DYNAMIC_LINK "dynamic linking" |rig| says(rig, UR_DEVICE_INFO_DYNAMIC_LINK_SUPPORT_EXP);
    DEVICE_BUILDS "builds for chosen devices" |rig|
        says(rig, UR_DEVICE_INFO_MULTI_DEVICE_COMPILE_SUPPORT_EXP);
    CONSTANTS "specialisation constants" |rig|
        says(rig, UR_DEVICE_INFO_PROGRAM_SET_SPECIALIZATION_CONSTANTS);
    GLOBALS "device globals" |rig| says(rig, UR_DEVICE_INFO_GLOBAL_VARIABLE_SUPPORT);
    FP16 "half precision" |rig| has(rig, "cl_khr_fp16");
    FP64 "double precision" |rig| has(rig, "cl_khr_fp64");
    ATOMIC64 "64-bit atomics" |rig| says(rig, UR_DEVICE_INFO_ATOMIC_64);
    SUB_GROUPS "sub-groups" |rig| bits(rig, UR_DEVICE_INFO_MAX_NUM_SUB_GROUPS) > 0;
    COOPERATIVE "cooperative launch" |rig| bits(rig, UR_DEVICE_INFO_KERNEL_LAUNCH_CAPABILITIES)
        & UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE != 0;
    CLUSTERS "launches in clusters" |rig| bits(rig, UR_DEVICE_INFO_KERNEL_LAUNCH_CAPABILITIES)
        & UR_KERNEL_LAUNCH_PROPERTIES_FLAG_CLUSTER_DIMENSION != 0;
    HOST_USM "host USM" |rig| bits(rig, UR_DEVICE_INFO_USM_HOST_SUPPORT) != 0;
    USM "device USM" |rig| bits(rig, UR_DEVICE_INFO_USM_DEVICE_SUPPORT) != 0;
    SHARED_USM "shared USM" |rig| bits(rig, UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT) != 0;
    SYSTEM_USM "access to all host memory" |rig|
        bits(rig, UR_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT) != 0;
    COPY_2D "2D copies" |rig| rig.context.info(UR_CONTEXT_INFO_USM_MEMCPY2D_SUPPORT);
    FILL_2D "2D fills" |rig| rig.context.info(UR_CONTEXT_INFO_USM_FILL2D_SUPPORT);
    CONTEXT_COPY "copies without a queue" |rig|
        says(rig, UR_DEVICE_INFO_USM_CONTEXT_MEMCPY_SUPPORT_EXP);
    POOLS "USM pools" |rig| says(rig, UR_DEVICE_INFO_USM_POOL_SUPPORT);
    ASYNC_USM "asynchronous allocation" |rig|
        says(rig, UR_DEVICE_INFO_ASYNC_USM_ALLOCATIONS_SUPPORT_EXP);
    REGISTRATION "host memory registration" |rig|
        says(rig, UR_DEVICE_INFO_USM_HOST_ALLOC_REGISTER_SUPPORT_EXP);
    VIRTUAL_MEMORY "virtual memory" |rig| says(rig, UR_DEVICE_INFO_VIRTUAL_MEMORY_SUPPORT);
    IPC "IPC memory handles" |rig| says(rig, UR_DEVICE_INFO_IPC_MEMORY_SUPPORT_EXP);
    IPC_EVENTS "IPC events" |rig| says(rig, UR_DEVICE_INFO_IPC_EVENT_SUPPORT_EXP);
    IPC_PHYSICAL "IPC physical memory" |rig|
        says(rig, UR_DEVICE_INFO_IPC_PHYSICAL_MEMORY_SUPPORT_EXP);
    IMAGES "images" |rig| says(rig, UR_DEVICE_INFO_IMAGE_SUPPORT);
    BINDLESS "bindless images" |rig| says(rig, UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP);
    MIPMAPS "mipmaps" |rig| says(rig, UR_DEVICE_INFO_MIPMAP_SUPPORT_EXP)
        && says(rig, UR_DEVICE_INFO_MIPMAP_LEVEL_REFERENCE_SUPPORT_EXP);
    PEERS "peer access" |rig| says(rig, UR_DEVICE_INFO_USM_P2P_SUPPORT_EXP);
    OUT_OF_ORDER "out-of-order queues" |rig| bits(rig, UR_DEVICE_INFO_QUEUE_PROPERTIES)
        & UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0;
    PROFILING "profiling" |rig|
        bits(rig, UR_DEVICE_INFO_QUEUE_PROPERTIES) & UR_QUEUE_FLAG_PROFILING_ENABLE != 0;
    TIMESTAMPS "timestamp recording" |rig|
        says(rig, UR_DEVICE_INFO_TIMESTAMP_RECORDING_SUPPORT_EXP);
    HOST_TASKS "host tasks" |rig| says(rig, UR_DEVICE_INFO_ENQUEUE_HOST_TASK_SUPPORT_EXP);
    DEVICE_WAIT "waiting for a device" |rig| says(rig, UR_DEVICE_INFO_DEVICE_WAIT_SUPPORT_EXP);
    COMMAND_BUFFERS "command buffers" |rig| says(rig, UR_DEVICE_INFO_COMMAND_BUFFER_SUPPORT_EXP);
    UPDATE "command buffer update" |rig|
        updates(rig, UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_KERNEL_ARGUMENTS);
    RECORDED_EVENTS "events in command buffers" |rig|
        says(rig, UR_DEVICE_INFO_COMMAND_BUFFER_EVENT_SUPPORT_EXP);
    CAPTURE "graph capture" |rig| says(rig, UR_DEVICE_INFO_GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP);
    REUSABLE_EVENTS "reusable events" |rig| says(rig, UR_DEVICE_INFO_REUSABLE_EVENTS_SUPPORT_EXP);
    NATIVE_HANDLES "native handles" |rig|
        is_supported(result!(urQueueGetNativeHandle(&rig.new_queue(0), Null, Unread)));
    OPENCL_HANDLES "OpenCL handles" |rig| platform_backend(rig) == UR_BACKEND_OPENCL
        && is_supported(result!(urDeviceGetNativeHandle(rig.device, Unread)));
    NATIVE_COMMANDS "native commands" |rig|
        says(rig, UR_DEVICE_INFO_ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP);
    LAST_RESULT "the last-result extension" |_| last_result().is_some();
    @other
    UPDATE_RANGE "update of a launch's range" |rig|
        updates(rig, UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_SIZE)
            && updates(rig, UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_OFFSET)
            && updates(rig, UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_LOCAL_WORK_SIZE);
    UPDATE_KERNEL "update of a launch's kernel" |rig|
        updates(rig, UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_KERNEL_HANDLE);
    UPDATE_EVENTS "update of a command's events" |rig|
        updates(rig, UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_EVENTS);
    EVENT_PROFILING "profiling of single events" |rig|
        says(rig, UR_DEVICE_INFO_PER_EVENT_PROFILING_SUPPORT_EXP);
    // No query tells of it, and the flags that ask for it are hints elsewhere. Our HSA adapter
    // reports HIP, but has no runtime beneath it to own such a stream.
    DEFAULT_STREAM "a default stream" |rig|
        [UR_BACKEND_CUDA, UR_BACKEND_HIP].contains(&backend(rig))
            && !rig.client.platform.info::<String>(UR_PLATFORM_INFO_NAME).contains("HSA");
    // On a vendor's own platform, such a handle is made for the vendor's own kernels.
    SPIRV_SURFACES "unsampled handles for SPIR-V kernels" |rig| (SPIRV.is_offered)(rig)
        && ![UR_BACKEND_CUDA, UR_BACKEND_HIP].contains(&platform_backend(rig));
    // No query tells of this limit of one processor's texture units.
    DEEP_FILTERS "filters for bindless volumes and arrays" |rig| platform_backend(rig) != UR_BACKEND_HIP
        || !rig.device.info::<String>(UR_DEVICE_INFO_VERSION).contains("gfx90a");
    USM_IMAGES "sampled images in USM" |rig|
        says(rig, UR_DEVICE_INFO_BINDLESS_SAMPLE_2D_USM_SUPPORT_EXP);
    IMAGE_ARRAYS "bindless arrays of images" |rig| says(rig, UR_DEVICE_INFO_IMAGE_ARRAY_SUPPORT_EXP);
    FETCH "fetches from sampled images" |rig|
        says(rig, UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_2D_SUPPORT_EXP);
    AXIS_ADDRESSING "an addressing mode for each dimension" |rig|
        says(rig, UR_DEVICE_INFO_BINDLESS_UNIQUE_ADDRESSING_PER_DIM_SUPPORT_EXP);
    CLOCK "global timestamps" |rig|
        is_supported(result!(urDeviceGetGlobalTimestamps(rig.device, Unread, Unread)));
    FREE_MEMORY "a count of its free memory" |rig| free_memory(rig).is_some();
    LARGE_MEMORY "room for 4 GiB, twice" |rig|
        rig.device.info::<u64>(UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE) > 5 << 30
            && free_memory(rig).is_some_and(|free| free > 9 << 30);
    SECOND_DEVICE "a second device on its platform" |rig| rig.client.other_device().is_some();
    CPU "the host's own threads and memory" |rig|
        rig.device.info::<ur_device_type_t>(UR_DEVICE_INFO_TYPE) == UR_DEVICE_TYPE_CPU;
    // On a CPU, a kernel's fault is the end of the process.
    GPU "the memory protection of a GPU" |rig|
        rig.device.info::<ur_device_type_t>(UR_DEVICE_INFO_TYPE) == UR_DEVICE_TYPE_GPU;
    // The translator cuts a warp up, though a GPU's native platform lists only its own width.
    NARROW_SUB_GROUPS "sub-groups of 8" |rig| (TRANSLATOR.is_offered)(rig) || rig.device
        .optional_info::<Vec<u32>>(UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL)
        .is_some_and(|sizes| sizes.contains(&8));
    // Level Zero gives SPIR-V to its driver as it is.
    TRANSLATOR "the SPIR-V translator of Urus" |rig|
        last_result().is_some() && backend(rig) != UR_BACKEND_LEVEL_ZERO;
    OWN_MEMORY "memory of its own" |rig| !says(rig, UR_DEVICE_INFO_HOST_UNIFIED_MEMORY);
}

/// Whether the device answers a query with true.
pub fn says(rig: &Rig, query: ur_device_info_t) -> bool {
    rig.device.optional_info(query).unwrap_or(false)
}

pub fn bits(rig: &Rig, query: ur_device_info_t) -> u32 {
    rig.device.optional_info(query).unwrap_or(0)
}

fn backend(rig: &Rig) -> ur_backend_t {
    rig.client.adapter.info(UR_ADAPTER_INFO_BACKEND)
}

fn platform_backend(rig: &Rig) -> ur_backend_t {
    rig.client.platform.info(UR_PLATFORM_INFO_BACKEND)
}

fn updates(rig: &Rig, capability: u32) -> bool {
    bits(rig, UR_DEVICE_INFO_COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP) & capability != 0
}

fn free_memory(rig: &Rig) -> Option<u64> {
    rig.device.optional_info(UR_DEVICE_INFO_GLOBAL_MEM_FREE)
}

fn lists(rig: &Rig, query: ur_device_info_t, word: &str) -> bool {
    rig.device.optional_info::<String>(query).is_some_and(|list| list.contains(word))
}

fn has(rig: &Rig, extension: &str) -> bool {
    lists(rig, UR_DEVICE_INFO_EXTENSIONS, extension)
}

/// For a feature that no query tells of, the call's own refusal is how a device says so.
pub fn is_supported(result: ur_result_t) -> bool {
    result != UR_RESULT_ERROR_UNSUPPORTED_FEATURE
}
