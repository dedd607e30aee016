//! Handles, enums and flags.

c_api::declare! {
    handles {
        ze_driver_handle_t => _ze_driver_handle_t;
        ze_device_handle_t => _ze_device_handle_t;
        ze_context_handle_t => _ze_context_handle_t;
        ze_command_list_handle_t => _ze_command_list_handle_t;
        ze_event_pool_handle_t => _ze_event_pool_handle_t;
        ze_event_handle_t => _ze_event_handle_t;
        ze_module_handle_t => _ze_module_handle_t;
        ze_module_build_log_handle_t => _ze_module_build_log_handle_t;
        ze_kernel_handle_t => _ze_kernel_handle_t;
        ze_physical_mem_handle_t => _ze_physical_mem_handle_t;
        ze_image_handle_t => _ze_image_handle_t;
        ze_sampler_handle_t => _ze_sampler_handle_t;
    }
    aliases {
        ze_bool_t = u8;
        ze_command_list_flags_t = u32;
        ze_command_queue_flags_t = u32;
        ze_command_queue_group_property_flags_t = u32;
        ze_context_flags_t = u32;
        ze_device_cache_property_flags_t = u32;
        ze_device_fp_flags_t = u32;
        ze_device_mem_alloc_flags_t = u32;
        ze_device_memory_property_flags_t = u32;
        ze_device_module_flags_t = u32;
        ze_device_p2p_property_flags_t = u32;
        ze_device_property_flags_t = u32;
        ze_event_pool_flags_t = u32;
        ze_event_scope_flags_t = u32;
        ze_host_mem_alloc_flags_t = u32;
        ze_image_bindless_exp_flags_t = u32;
        ze_image_flags_t = u32;
        ze_init_flags_t = u32;
        ze_ipc_memory_flags_t = u32;
        ze_ipc_property_flags_t = u32;
        ze_kernel_flags_t = u32;
        ze_kernel_indirect_access_flags_t = u32;
        ze_memory_access_cap_flags_t = u32;
        ze_module_property_flags_t = u32;
        ze_physical_mem_flags_t = u32;
        ze_relaxed_allocation_limits_exp_flags_t = u32;
    }
    enums {
        ze_api_version_t: u32 {
            ZE_API_VERSION_1_6 = 0x1_0006,
            ZE_API_VERSION_1_7 = 0x1_0007,
        }
        ze_result_t: u32 {
            ZE_RESULT_SUCCESS = 0,
            ZE_RESULT_NOT_READY = 1,
            ZE_RESULT_ERROR_DEVICE_LOST = 0x70000001,
            ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY = 0x70000002,
            ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY = 0x70000003,
            ZE_RESULT_ERROR_MODULE_BUILD_FAILURE = 0x70000004,
            ZE_RESULT_ERROR_MODULE_LINK_FAILURE = 0x70000005,
            ZE_RESULT_ERROR_UNINITIALIZED = 0x78000001,
            ZE_RESULT_ERROR_UNSUPPORTED_VERSION = 0x78000002,
            ZE_RESULT_ERROR_UNSUPPORTED_FEATURE = 0x78000003,
            ZE_RESULT_ERROR_INVALID_ARGUMENT = 0x78000004,
            ZE_RESULT_ERROR_INVALID_NULL_HANDLE = 0x78000005,
            ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE = 0x78000006,
            ZE_RESULT_ERROR_UNSUPPORTED_SIZE = 0x78000009,
            ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT = 0x7800000a,
            ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT = 0x7800000b,
            ZE_RESULT_ERROR_INVALID_NATIVE_BINARY = 0x7800000f,
            ZE_RESULT_ERROR_INVALID_GLOBAL_NAME = 0x78000010,
            ZE_RESULT_ERROR_INVALID_KERNEL_NAME = 0x78000011,
            ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION = 0x78000013,
            ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX = 0x78000015,
            ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE = 0x78000016,
            ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED = 0x78000018,
            ZE_RESULT_ERROR_UNKNOWN = 0x7ffffffe,
        }
        ze_structure_type_t: u32 {
            ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES = 0x1,
            ZE_STRUCTURE_TYPE_DRIVER_IPC_PROPERTIES = 0x2,
            ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES = 0x4,
            ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES = 0x5,
            ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES = 0x6,
            ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES = 0x7,
            ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES = 0x8,
            ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES = 0x9,
            ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES = 0xa,
            ZE_STRUCTURE_TYPE_DEVICE_P2P_PROPERTIES = 0xb,
            ZE_STRUCTURE_TYPE_CONTEXT_DESC = 0xd,
            ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC = 0xe,
            ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC = 0xf,
            ZE_STRUCTURE_TYPE_EVENT_POOL_DESC = 0x10,
            ZE_STRUCTURE_TYPE_EVENT_DESC = 0x11,
            ZE_STRUCTURE_TYPE_IMAGE_DESC = 0x13,
            ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC = 0x15,
            ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC = 0x16,
            ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES = 0x17,
            ZE_STRUCTURE_TYPE_MODULE_DESC = 0x1b,
            ZE_STRUCTURE_TYPE_MODULE_PROPERTIES = 0x1c,
            ZE_STRUCTURE_TYPE_KERNEL_DESC = 0x1d,
            ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES = 0x1e,
            ZE_STRUCTURE_TYPE_SAMPLER_DESC = 0x1f,
            ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC = 0x20,
            ZE_STRUCTURE_TYPE_EU_COUNT_EXT = 0x10005,
            ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES = 0x10008,
            ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT = 0x1000f,
            ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC = 0x00020001,
            ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC = 0x00020002,
            ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 = 0x00020006,
            ZE_STRUCTURE_TYPE_BINDLESS_IMAGE_EXP_DESC = 0x0002001e,
            ZE_STRUCTURE_TYPE_PITCHED_IMAGE_EXP_DESC = 0x0002001f,
        }
        ze_device_type_t: u32 {
            ZE_DEVICE_TYPE_GPU = 1,
        }
        ze_command_queue_mode_t: u32 {
            ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS = 2,
        }
        ze_command_queue_priority_t: u32 {
            ZE_COMMAND_QUEUE_PRIORITY_NORMAL = 0,
            ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_LOW = 1,
            ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH = 2,
        }
        ze_memory_advice_t: u32 {
            ZE_MEMORY_ADVICE_SET_READ_MOSTLY = 0,
            ZE_MEMORY_ADVICE_CLEAR_READ_MOSTLY = 1,
            ZE_MEMORY_ADVICE_SET_PREFERRED_LOCATION = 2,
            ZE_MEMORY_ADVICE_CLEAR_PREFERRED_LOCATION = 3,
            ZE_MEMORY_ADVICE_SET_NON_ATOMIC_MOSTLY = 4,
            ZE_MEMORY_ADVICE_CLEAR_NON_ATOMIC_MOSTLY = 5,
            ZE_MEMORY_ADVICE_BIAS_CACHED = 6,
            ZE_MEMORY_ADVICE_BIAS_UNCACHED = 7,
            ZE_MEMORY_ADVICE_SET_SYSTEM_MEMORY_PREFERRED_LOCATION = 8,
            ZE_MEMORY_ADVICE_CLEAR_SYSTEM_MEMORY_PREFERRED_LOCATION = 9,
        }
        ze_memory_access_attribute_t: u32 {
            ZE_MEMORY_ACCESS_ATTRIBUTE_NONE = 0,
            ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE = 1,
            ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY = 2,
        }
        ze_memory_type_t: u32 {
            ZE_MEMORY_TYPE_UNKNOWN = 0,
            ZE_MEMORY_TYPE_HOST = 1,
            ZE_MEMORY_TYPE_DEVICE = 2,
            ZE_MEMORY_TYPE_SHARED = 3,
        }
        ze_image_type_t: u32 {
            ZE_IMAGE_TYPE_1D = 0,
            ZE_IMAGE_TYPE_1DARRAY = 1,
            ZE_IMAGE_TYPE_2D = 2,
            ZE_IMAGE_TYPE_2DARRAY = 3,
            ZE_IMAGE_TYPE_3D = 4,
        }
        ze_image_format_layout_t: u32 {
            ZE_IMAGE_FORMAT_LAYOUT_8 = 0,
            ZE_IMAGE_FORMAT_LAYOUT_16 = 1,
            ZE_IMAGE_FORMAT_LAYOUT_32 = 2,
            ZE_IMAGE_FORMAT_LAYOUT_8_8 = 3,
            ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8 = 4,
            ZE_IMAGE_FORMAT_LAYOUT_16_16 = 5,
            ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16 = 6,
            ZE_IMAGE_FORMAT_LAYOUT_32_32 = 7,
            ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32 = 8,
        }
        ze_image_format_type_t: u32 {
            ZE_IMAGE_FORMAT_TYPE_UINT = 0,
            ZE_IMAGE_FORMAT_TYPE_SINT = 1,
            ZE_IMAGE_FORMAT_TYPE_UNORM = 2,
            ZE_IMAGE_FORMAT_TYPE_SNORM = 3,
            ZE_IMAGE_FORMAT_TYPE_FLOAT = 4,
        }
        ze_image_format_swizzle_t: u32 {
            ZE_IMAGE_FORMAT_SWIZZLE_R = 0,
            ZE_IMAGE_FORMAT_SWIZZLE_G = 1,
            ZE_IMAGE_FORMAT_SWIZZLE_B = 2,
            ZE_IMAGE_FORMAT_SWIZZLE_A = 3,
            ZE_IMAGE_FORMAT_SWIZZLE_0 = 4,
            ZE_IMAGE_FORMAT_SWIZZLE_1 = 5,
        }
        ze_sampler_address_mode_t: u32 {
            ZE_SAMPLER_ADDRESS_MODE_NONE = 0,
            ZE_SAMPLER_ADDRESS_MODE_REPEAT = 1,
            ZE_SAMPLER_ADDRESS_MODE_CLAMP = 2,
            ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER = 3,
            ZE_SAMPLER_ADDRESS_MODE_MIRROR = 4,
        }
        ze_sampler_filter_mode_t: u32 {
            ZE_SAMPLER_FILTER_MODE_NEAREST = 0,
            ZE_SAMPLER_FILTER_MODE_LINEAR = 1,
        }
        zel_handle_type_t: u32 {
            ZEL_HANDLE_COMMAND_LIST = 4,
        }
        ze_module_format_t: u32 {
            ZE_MODULE_FORMAT_IL_SPIRV = 0,
            ZE_MODULE_FORMAT_NATIVE = 1,
        }
    }
    constants {
        ZE_INIT_FLAG_GPU_ONLY: ze_init_flags_t = 1 << 0;
        ZE_IPC_PROPERTY_FLAG_MEMORY: ze_ipc_property_flags_t = 1 << 0;
        ZE_DEVICE_PROPERTY_FLAG_INTEGRATED: ze_device_property_flags_t = 1 << 0;
        ZE_DEVICE_PROPERTY_FLAG_ECC: ze_device_property_flags_t = 1 << 2;
        ZE_DEVICE_MODULE_FLAG_FP16: ze_device_module_flags_t = 1 << 0;
        ZE_DEVICE_MODULE_FLAG_FP64: ze_device_module_flags_t = 1 << 1;
        ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS: ze_device_module_flags_t = 1 << 2;
        ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE: ze_command_queue_group_property_flags_t = 1 << 0;
        ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY: ze_command_queue_group_property_flags_t = 1 << 1;
        ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS: ze_command_queue_group_property_flags_t = 1 << 2;
        ZE_MEMORY_ACCESS_CAP_FLAG_RW: ze_memory_access_cap_flags_t = 1 << 0;
        ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC: ze_memory_access_cap_flags_t = 1 << 1;
        ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT: ze_memory_access_cap_flags_t = 1 << 2;
        ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC: ze_memory_access_cap_flags_t = 1 << 3;
        ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS: ze_device_p2p_property_flags_t = 1 << 0;
        ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS: ze_device_p2p_property_flags_t = 1 << 1;
        ZE_COMMAND_QUEUE_FLAG_IN_ORDER: ze_command_queue_flags_t = 1 << 1;
        ZE_EVENT_POOL_FLAG_HOST_VISIBLE: ze_event_pool_flags_t = 1 << 0;
        ZE_EVENT_SCOPE_FLAG_HOST: ze_event_scope_flags_t = 1 << 2;
        ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE: ze_relaxed_allocation_limits_exp_flags_t = 1 << 0;
        ZE_IMAGE_FLAG_KERNEL_WRITE: ze_image_flags_t = 1 << 0;
        ZE_IMAGE_BINDLESS_EXP_FLAG_BINDLESS: ze_image_bindless_exp_flags_t = 1 << 0;
        ZE_IMAGE_BINDLESS_EXP_FLAG_SAMPLED_IMAGE: ze_image_bindless_exp_flags_t = 1 << 1;
        ZE_MODULE_PROPERTY_FLAG_IMPORTS: ze_module_property_flags_t = 1 << 0;
        ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST: ze_kernel_indirect_access_flags_t = 1 << 0;
        ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE: ze_kernel_indirect_access_flags_t = 1 << 1;
        ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED: ze_kernel_indirect_access_flags_t = 1 << 2;
        ZE_MAX_DEVICE_NAME: usize = 256;
        ZE_MAX_DEVICE_UUID_SIZE: usize = 16;
        ZE_MAX_DRIVER_UUID_SIZE: usize = 16;
        ZE_MAX_EXTENSION_NAME: usize = 256;
        ZE_MAX_IPC_HANDLE_SIZE: usize = 64;
        ZE_MAX_KERNEL_UUID_SIZE: usize = 16;
        ZE_MAX_MODULE_UUID_SIZE: usize = 16;
        ZE_MAX_NATIVE_KERNEL_UUID_SIZE: usize = 16;
        ZE_SUBGROUPSIZE_COUNT: usize = 8;
    }
}
