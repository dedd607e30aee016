//! The HSA runtime's types and values.

use std::ffi::c_void;

c_api::declare! {
    enums {
        hsa_status_t: u32 {
            HSA_STATUS_SUCCESS = 0,
            HSA_STATUS_ERROR_MEMORY_FAULT = 43,
            HSA_STATUS_ERROR_OUT_OF_RESOURCES = 0x1008,
            HSA_STATUS_ERROR_NOT_INITIALIZED = 0x100B,
            HSA_STATUS_ERROR_FATAL = 0x1026,
        }
        hsa_system_info_t: u32 { HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY = 3 }
        hsa_agent_info_t: u32 {
            HSA_AGENT_INFO_WAVEFRONT_SIZE = 6,
            HSA_AGENT_INFO_WORKGROUP_MAX_DIM = 7,
            HSA_AGENT_INFO_WORKGROUP_MAX_SIZE = 8,
            HSA_AGENT_INFO_QUEUE_MAX_SIZE = 14,
            HSA_AGENT_INFO_DEVICE = 17,
            HSA_AGENT_INFO_CACHE_SIZE = 18,
            HSA_AGENT_INFO_VERSION_MAJOR = 21,
            HSA_AGENT_INFO_VERSION_MINOR = 22,
            HSA_AMD_AGENT_INFO_CHIP_ID = 0xA000,
            HSA_AMD_AGENT_INFO_CACHELINE_SIZE = 0xA001,
            HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT = 0xA002,
            HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY = 0xA003,
            HSA_AMD_AGENT_INFO_BDFID = 0xA006,
            HSA_AMD_AGENT_INFO_MEMORY_WIDTH = 0xA007,
            HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY = 0xA008,
            HSA_AMD_AGENT_INFO_PRODUCT_NAME = 0xA009,
            HSA_AMD_AGENT_INFO_DOMAIN = 0xA00F,
            HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES = 0xA010,
            HSA_AMD_AGENT_INFO_UUID = 0xA011,
            HSA_AMD_AGENT_INFO_MEMORY_AVAIL = 0xA015,
        }
        hsa_device_type_t: u32 { HSA_DEVICE_TYPE_CPU = 0, HSA_DEVICE_TYPE_GPU = 1 }
        hsa_isa_info_t: u32 { HSA_ISA_INFO_NAME_LENGTH = 0, HSA_ISA_INFO_NAME = 1 }

        hsa_amd_memory_pool_info_t: u32 {
            HSA_AMD_MEMORY_POOL_INFO_SEGMENT = 0,
            HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS = 1,
            HSA_AMD_MEMORY_POOL_INFO_SIZE = 2,
        }
        hsa_amd_segment_t: u32 { HSA_AMD_SEGMENT_GLOBAL = 0, HSA_AMD_SEGMENT_GROUP = 3 }
        hsa_amd_agent_memory_pool_info_t: u32 {
            HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS = 0,
            HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS = 1,
            HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO = 2,
        }
        hsa_amd_memory_pool_access_t: u32 { HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED = 0 }
        hsa_amd_link_info_type_t: u32 {}
        hsa_amd_pointer_type_t: u32 { HSA_EXT_POINTER_TYPE_HSA = 1, HSA_EXT_POINTER_TYPE_IPC = 4 }

        hsa_signal_condition_t: u32 { HSA_SIGNAL_CONDITION_LT = 2 }
        hsa_wait_state_t: u32 { HSA_WAIT_STATE_BLOCKED = 0 }
        hsa_amd_queue_priority_t: u32 {
            HSA_AMD_QUEUE_PRIORITY_LOW = 0,
            HSA_AMD_QUEUE_PRIORITY_NORMAL = 1,
            HSA_AMD_QUEUE_PRIORITY_HIGH = 2,
        }
        hsa_amd_event_type_t: u32 {
            HSA_AMD_GPU_MEMORY_FAULT_EVENT = 0,
            HSA_AMD_GPU_HW_EXCEPTION_EVENT = 1,
        }

        hsa_profile_t: u32 { HSA_PROFILE_FULL = 1 }
        hsa_default_float_rounding_mode_t: u32 { HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT = 0 }
        hsa_executable_symbol_info_t: u32 {
            HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE = 9,
            HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK = 15,
            HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS = 21,
            HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT = 22,
        }
    }
    constants {
        HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT: u32 = 1;
        HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED: u32 = 2;
        HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED: u32 = 4;
        HSA_QUEUE_TYPE_MULTI: u32 = 0;
        HSA_QUEUE_TYPE_COOPERATIVE: u32 = 2;
        HSA_PACKET_TYPE_KERNEL_DISPATCH: u16 = 2;
        HSA_PACKET_TYPE_BARRIER_AND: u16 = 3;
        HSA_PACKET_HEADER_BARRIER: u16 = 8;
        HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE: u16 = 9;
        HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE: u16 = 11;
        HSA_FENCE_SCOPE_SYSTEM: u16 = 2;
    }
    structs {
        hsa_agent_t { handle: u64 }
        hsa_isa_t { handle: u64 }
        hsa_signal_t { handle: u64 }
        hsa_amd_memory_pool_t { handle: u64 }
        hsa_code_object_reader_t { handle: u64 }
        hsa_loaded_code_object_t { handle: u64 }
        hsa_executable_t { handle: u64 }
        hsa_executable_symbol_t { handle: u64 }
        hsa_amd_ipc_memory_t { handle: [u32; 8] }
        hsa_amd_profiling_dispatch_time_t { start: u64, end: u64 }
        hsa_amd_memory_pool_link_info_t {
            min_latency: u32,
            max_latency: u32,
            min_bandwidth: u32,
            max_bandwidth: u32,
            atomic_support_32bit: bool,
            atomic_support_64bit: bool,
            coherent_support: bool,
            link_type: hsa_amd_link_info_type_t,
            numa_distance: u32,
        }
        hsa_amd_pointer_info_t {
            size: u32,
            r#type: hsa_amd_pointer_type_t,
            agentBaseAddress: *mut c_void,
            hostBaseAddress: *mut c_void,
            sizeInBytes: usize,
            userData: *mut c_void,
            agentOwner: hsa_agent_t,
            global_flags: u32,
        }
        hsa_amd_gpu_memory_fault_info_t {
            agent: hsa_agent_t,
            virtual_address: u64,
            fault_reason_mask: u32,
        }
        hsa_amd_event_t {
            event_type: hsa_amd_event_type_t,
            memory_fault: hsa_amd_gpu_memory_fault_info_t,
        }
        hsa_queue_t {
            r#type: u32,
            features: u32,
            base_address: *mut c_void,
            doorbell_signal: hsa_signal_t,
            size: u32,
            reserved1: u32,
            id: u64,
        }
        hsa_kernel_dispatch_packet_t {
            header: u16,
            setup: u16,
            workgroup_size_x: u16,
            workgroup_size_y: u16,
            workgroup_size_z: u16,
            reserved0: u16,
            grid_size_x: u32,
            grid_size_y: u32,
            grid_size_z: u32,
            private_segment_size: u32,
            group_segment_size: u32,
            kernel_object: u64,
            kernarg_address: *mut c_void,
            reserved2: u64,
            completion_signal: hsa_signal_t,
        }
        hsa_barrier_and_packet_t {
            header: u16,
            reserved0: u16,
            reserved1: u32,
            dep_signal: [hsa_signal_t; 5],
            reserved2: u64,
            completion_signal: hsa_signal_t,
        }
    }
}
