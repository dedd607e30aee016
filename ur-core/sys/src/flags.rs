//! Bit flags. Each `_MASK` has the bits that are *not* flags.

c_api::declare! {
    aliases {
        ur_device_init_flags_t = u32;
        ur_device_affinity_domain_flags_t = u32;
        ur_device_fp_capability_flags_t = u32;
        ur_device_exec_capability_flags_t = u32;
        ur_memory_order_capability_flags_t = u32;
        ur_memory_scope_capability_flags_t = u32;
        ur_device_usm_access_capability_flags_t = u32;
        ur_device_throttle_reasons_flags_t = u32;
        ur_kernel_launch_properties_flags_t = u32;
        ur_context_flags_t = u32;
        ur_mem_flags_t = u32;
        ur_usm_host_mem_flags_t = u32;
        ur_usm_device_mem_flags_t = u32;
        ur_usm_pool_flags_t = u32;
        ur_usm_advice_flags_t = u32;
        ur_virtual_mem_access_flags_t = u32;
        ur_physical_mem_flags_t = u32;
        ur_queue_flags_t = u32;
        ur_kernel_launch_flags_t = u32;
        ur_map_flags_t = u32;
        ur_usm_migration_flags_t = u32;
        ur_exp_device_2d_block_array_capability_flags_t = u32;
        ur_exp_async_usm_alloc_flags_t = u32;
        ur_exp_image_copy_flags_t = u32;
        ur_exp_program_flags_t = u32;
        ur_exp_usm_host_alloc_register_flags_t = u32;
        ur_device_command_buffer_update_capability_flags_t = u32;
        ur_exp_host_task_flags_t = u32;
        ur_exp_enqueue_ext_flags_t = u32;
        ur_exp_enqueue_native_command_flags_t = u32;
        ur_exp_event_flags_t = u32;
    }
    constants {
        UR_DEVICE_INIT_FLAG_GPU: ur_device_init_flags_t = 1 << 0;
        UR_DEVICE_INIT_FLAG_CPU: ur_device_init_flags_t = 1 << 1;
        UR_DEVICE_INIT_FLAG_FPGA: ur_device_init_flags_t = 1 << 2;
        UR_DEVICE_INIT_FLAG_MCA: ur_device_init_flags_t = 1 << 3;
        UR_DEVICE_INIT_FLAG_VPU: ur_device_init_flags_t = 1 << 4;
        UR_DEVICE_INIT_FLAGS_MASK: ur_device_init_flags_t = 0xffffffe0;

        UR_DEVICE_AFFINITY_DOMAIN_FLAG_NUMA: ur_device_affinity_domain_flags_t = 1 << 0;
        UR_DEVICE_AFFINITY_DOMAIN_FLAG_L4_CACHE: ur_device_affinity_domain_flags_t = 1 << 1;
        UR_DEVICE_AFFINITY_DOMAIN_FLAG_L3_CACHE: ur_device_affinity_domain_flags_t = 1 << 2;
        UR_DEVICE_AFFINITY_DOMAIN_FLAG_L2_CACHE: ur_device_affinity_domain_flags_t = 1 << 3;
        UR_DEVICE_AFFINITY_DOMAIN_FLAG_L1_CACHE: ur_device_affinity_domain_flags_t = 1 << 4;
        UR_DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE: ur_device_affinity_domain_flags_t = 1 << 5;
        UR_DEVICE_AFFINITY_DOMAIN_FLAGS_MASK: ur_device_affinity_domain_flags_t = 0xffffffc0;

        UR_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT: ur_device_fp_capability_flags_t = 1 << 0;
        UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST: ur_device_fp_capability_flags_t = 1 << 1;
        UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO: ur_device_fp_capability_flags_t = 1 << 2;
        UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF: ur_device_fp_capability_flags_t = 1 << 3;
        UR_DEVICE_FP_CAPABILITY_FLAG_INF_NAN: ur_device_fp_capability_flags_t = 1 << 4;
        UR_DEVICE_FP_CAPABILITY_FLAG_DENORM: ur_device_fp_capability_flags_t = 1 << 5;
        UR_DEVICE_FP_CAPABILITY_FLAG_FMA: ur_device_fp_capability_flags_t = 1 << 6;
        UR_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT: ur_device_fp_capability_flags_t = 1 << 7;
        UR_DEVICE_FP_CAPABILITY_FLAGS_MASK: ur_device_fp_capability_flags_t = 0xffffff00;

        UR_DEVICE_EXEC_CAPABILITY_FLAG_KERNEL: ur_device_exec_capability_flags_t = 1 << 0;
        UR_DEVICE_EXEC_CAPABILITY_FLAG_NATIVE_KERNEL: ur_device_exec_capability_flags_t = 1 << 1;
        UR_DEVICE_EXEC_CAPABILITY_FLAGS_MASK: ur_device_exec_capability_flags_t = 0xfffffffc;

        UR_MEMORY_ORDER_CAPABILITY_FLAG_RELAXED: ur_memory_order_capability_flags_t = 1 << 0;
        UR_MEMORY_ORDER_CAPABILITY_FLAG_ACQUIRE: ur_memory_order_capability_flags_t = 1 << 1;
        UR_MEMORY_ORDER_CAPABILITY_FLAG_RELEASE: ur_memory_order_capability_flags_t = 1 << 2;
        UR_MEMORY_ORDER_CAPABILITY_FLAG_ACQ_REL: ur_memory_order_capability_flags_t = 1 << 3;
        UR_MEMORY_ORDER_CAPABILITY_FLAG_SEQ_CST: ur_memory_order_capability_flags_t = 1 << 4;
        UR_MEMORY_ORDER_CAPABILITY_FLAGS_MASK: ur_memory_order_capability_flags_t = 0xffffffe0;

        UR_MEMORY_SCOPE_CAPABILITY_FLAG_WORK_ITEM: ur_memory_scope_capability_flags_t = 1 << 0;
        UR_MEMORY_SCOPE_CAPABILITY_FLAG_SUB_GROUP: ur_memory_scope_capability_flags_t = 1 << 1;
        UR_MEMORY_SCOPE_CAPABILITY_FLAG_WORK_GROUP: ur_memory_scope_capability_flags_t = 1 << 2;
        UR_MEMORY_SCOPE_CAPABILITY_FLAG_DEVICE: ur_memory_scope_capability_flags_t = 1 << 3;
        UR_MEMORY_SCOPE_CAPABILITY_FLAG_SYSTEM: ur_memory_scope_capability_flags_t = 1 << 4;
        UR_MEMORY_SCOPE_CAPABILITY_FLAGS_MASK: ur_memory_scope_capability_flags_t = 0xffffffe0;

        UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS: ur_device_usm_access_capability_flags_t = 1 << 0;
        UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_ACCESS: ur_device_usm_access_capability_flags_t = 1 << 1;
        UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_CONCURRENT_ACCESS: ur_device_usm_access_capability_flags_t = 1 << 2;
        UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_CONCURRENT_ACCESS: ur_device_usm_access_capability_flags_t = 1 << 3;
        UR_DEVICE_USM_ACCESS_CAPABILITY_FLAGS_MASK: ur_device_usm_access_capability_flags_t = 0xfffffff0;

        UR_DEVICE_THROTTLE_REASONS_FLAG_POWER_CAP: ur_device_throttle_reasons_flags_t = 1 << 0;
        UR_DEVICE_THROTTLE_REASONS_FLAG_CURRENT_LIMIT: ur_device_throttle_reasons_flags_t = 1 << 1;
        UR_DEVICE_THROTTLE_REASONS_FLAG_THERMAL_LIMIT: ur_device_throttle_reasons_flags_t = 1 << 2;
        UR_DEVICE_THROTTLE_REASONS_FLAG_PSU_ALERT: ur_device_throttle_reasons_flags_t = 1 << 3;
        UR_DEVICE_THROTTLE_REASONS_FLAG_SW_RANGE: ur_device_throttle_reasons_flags_t = 1 << 4;
        UR_DEVICE_THROTTLE_REASONS_FLAG_HW_RANGE: ur_device_throttle_reasons_flags_t = 1 << 5;
        UR_DEVICE_THROTTLE_REASONS_FLAG_OTHER: ur_device_throttle_reasons_flags_t = 1 << 6;
        UR_DEVICE_THROTTLE_REASONS_FLAGS_MASK: ur_device_throttle_reasons_flags_t = 0xffffff80;

        UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE: ur_kernel_launch_properties_flags_t = 1 << 0;
        UR_KERNEL_LAUNCH_PROPERTIES_FLAG_CLUSTER_DIMENSION: ur_kernel_launch_properties_flags_t = 1 << 1;
        UR_KERNEL_LAUNCH_PROPERTIES_FLAG_WORK_GROUP_MEMORY: ur_kernel_launch_properties_flags_t = 1 << 2;
        UR_KERNEL_LAUNCH_PROPERTIES_FLAG_OPPORTUNISTIC_QUEUE_SERIALIZE: ur_kernel_launch_properties_flags_t = 1 << 3;
        UR_KERNEL_LAUNCH_PROPERTIES_FLAGS_MASK: ur_kernel_launch_properties_flags_t = 0xffffff80;

        UR_CONTEXT_FLAG_TBD: ur_context_flags_t = 1 << 0;
        UR_CONTEXT_FLAGS_MASK: ur_context_flags_t = 0xfffffffe;

        UR_MEM_FLAG_READ_WRITE: ur_mem_flags_t = 1 << 0;
        UR_MEM_FLAG_WRITE_ONLY: ur_mem_flags_t = 1 << 1;
        UR_MEM_FLAG_READ_ONLY: ur_mem_flags_t = 1 << 2;
        UR_MEM_FLAG_USE_HOST_POINTER: ur_mem_flags_t = 1 << 3;
        UR_MEM_FLAG_ALLOC_HOST_POINTER: ur_mem_flags_t = 1 << 4;
        UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER: ur_mem_flags_t = 1 << 5;
        UR_MEM_FLAGS_MASK: ur_mem_flags_t = 0xffffffc0;

        UR_USM_HOST_MEM_FLAG_INITIAL_PLACEMENT: ur_usm_host_mem_flags_t = 1 << 0;
        UR_USM_HOST_MEM_FLAGS_MASK: ur_usm_host_mem_flags_t = 0xfffffffe;

        UR_USM_DEVICE_MEM_FLAG_WRITE_COMBINED: ur_usm_device_mem_flags_t = 1 << 0;
        UR_USM_DEVICE_MEM_FLAG_INITIAL_PLACEMENT: ur_usm_device_mem_flags_t = 1 << 1;
        UR_USM_DEVICE_MEM_FLAG_DEVICE_READ_ONLY: ur_usm_device_mem_flags_t = 1 << 2;
        UR_USM_DEVICE_MEM_FLAGS_MASK: ur_usm_device_mem_flags_t = 0xfffffff8;

        UR_USM_POOL_FLAG_ZERO_INITIALIZE_BLOCK: ur_usm_pool_flags_t = 1 << 0;
        UR_USM_POOL_FLAG_USE_NATIVE_MEMORY_POOL_EXP: ur_usm_pool_flags_t = 1 << 1;
        UR_USM_POOL_FLAG_READ_ONLY_EXP: ur_usm_pool_flags_t = 1 << 2;
        UR_USM_POOL_FLAGS_MASK: ur_usm_pool_flags_t = 0xfffffff8;

        UR_USM_ADVICE_FLAG_DEFAULT: ur_usm_advice_flags_t = 1 << 0;
        UR_USM_ADVICE_FLAG_SET_READ_MOSTLY: ur_usm_advice_flags_t = 1 << 1;
        UR_USM_ADVICE_FLAG_CLEAR_READ_MOSTLY: ur_usm_advice_flags_t = 1 << 2;
        UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION: ur_usm_advice_flags_t = 1 << 3;
        UR_USM_ADVICE_FLAG_CLEAR_PREFERRED_LOCATION: ur_usm_advice_flags_t = 1 << 4;
        UR_USM_ADVICE_FLAG_SET_NON_ATOMIC_MOSTLY: ur_usm_advice_flags_t = 1 << 5;
        UR_USM_ADVICE_FLAG_CLEAR_NON_ATOMIC_MOSTLY: ur_usm_advice_flags_t = 1 << 6;
        UR_USM_ADVICE_FLAG_BIAS_CACHED: ur_usm_advice_flags_t = 1 << 7;
        UR_USM_ADVICE_FLAG_BIAS_UNCACHED: ur_usm_advice_flags_t = 1 << 8;
        UR_USM_ADVICE_FLAG_SET_ACCESSED_BY_DEVICE: ur_usm_advice_flags_t = 1 << 9;
        UR_USM_ADVICE_FLAG_CLEAR_ACCESSED_BY_DEVICE: ur_usm_advice_flags_t = 1 << 10;
        UR_USM_ADVICE_FLAG_SET_ACCESSED_BY_HOST: ur_usm_advice_flags_t = 1 << 11;
        UR_USM_ADVICE_FLAG_CLEAR_ACCESSED_BY_HOST: ur_usm_advice_flags_t = 1 << 12;
        UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION_HOST: ur_usm_advice_flags_t = 1 << 13;
        UR_USM_ADVICE_FLAG_CLEAR_PREFERRED_LOCATION_HOST: ur_usm_advice_flags_t = 1 << 14;
        UR_USM_ADVICE_FLAG_SET_NON_COHERENT_MEMORY: ur_usm_advice_flags_t = 1 << 15;
        UR_USM_ADVICE_FLAG_CLEAR_NON_COHERENT_MEMORY: ur_usm_advice_flags_t = 65536;
        UR_USM_ADVICE_FLAGS_MASK: ur_usm_advice_flags_t = 0xfffe0000;

        UR_VIRTUAL_MEM_ACCESS_FLAG_NONE: ur_virtual_mem_access_flags_t = 1 << 0;
        UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE: ur_virtual_mem_access_flags_t = 1 << 1;
        UR_VIRTUAL_MEM_ACCESS_FLAG_READ_ONLY: ur_virtual_mem_access_flags_t = 1 << 2;
        UR_VIRTUAL_MEM_ACCESS_FLAGS_MASK: ur_virtual_mem_access_flags_t = 0xfffffff8;

        UR_PHYSICAL_MEM_FLAG_ENABLE_IPC: ur_physical_mem_flags_t = 1 << 1;
        UR_PHYSICAL_MEM_FLAGS_MASK: ur_physical_mem_flags_t = 0xfffffffd;

        UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE: ur_queue_flags_t = 1 << 0;
        UR_QUEUE_FLAG_PROFILING_ENABLE: ur_queue_flags_t = 1 << 1;
        UR_QUEUE_FLAG_ON_DEVICE: ur_queue_flags_t = 1 << 2;
        UR_QUEUE_FLAG_ON_DEVICE_DEFAULT: ur_queue_flags_t = 1 << 3;
        UR_QUEUE_FLAG_DISCARD_EVENTS: ur_queue_flags_t = 1 << 4;
        UR_QUEUE_FLAG_PRIORITY_LOW: ur_queue_flags_t = 1 << 5;
        UR_QUEUE_FLAG_PRIORITY_HIGH: ur_queue_flags_t = 1 << 6;
        UR_QUEUE_FLAG_SUBMISSION_BATCHED: ur_queue_flags_t = 1 << 7;
        UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE: ur_queue_flags_t = 1 << 8;
        UR_QUEUE_FLAG_USE_DEFAULT_STREAM: ur_queue_flags_t = 1 << 9;
        UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM: ur_queue_flags_t = 1 << 10;
        UR_QUEUE_FLAG_LOW_POWER_EVENTS_SUPPORT_EXP: ur_queue_flags_t = 1 << 11;
        UR_QUEUE_FLAGS_MASK: ur_queue_flags_t = 0xfffff000;

        UR_KERNEL_LAUNCH_FLAG_COOPERATIVE: ur_kernel_launch_flags_t = 1 << 0;
        UR_KERNEL_LAUNCH_FLAG_OPPORTUNISTIC_QUEUE_SERIALIZE: ur_kernel_launch_flags_t = 1 << 1;
        UR_KERNEL_LAUNCH_FLAGS_MASK: ur_kernel_launch_flags_t = 0xfffffffc;

        UR_MAP_FLAG_READ: ur_map_flags_t = 1 << 0;
        UR_MAP_FLAG_WRITE: ur_map_flags_t = 1 << 1;
        UR_MAP_FLAG_WRITE_INVALIDATE_REGION: ur_map_flags_t = 1 << 2;
        UR_MAP_FLAGS_MASK: ur_map_flags_t = 0xfffffff8;

        UR_USM_MIGRATION_FLAG_HOST_TO_DEVICE: ur_usm_migration_flags_t = 1 << 0;
        UR_USM_MIGRATION_FLAG_DEVICE_TO_HOST: ur_usm_migration_flags_t = 1 << 1;
        UR_USM_MIGRATION_FLAGS_MASK: ur_usm_migration_flags_t = 0xfffffffc;

        UR_EXP_DEVICE_2D_BLOCK_ARRAY_CAPABILITY_FLAG_LOAD: ur_exp_device_2d_block_array_capability_flags_t = 1 << 0;
        UR_EXP_DEVICE_2D_BLOCK_ARRAY_CAPABILITY_FLAG_STORE: ur_exp_device_2d_block_array_capability_flags_t = 1 << 1;
        UR_EXP_DEVICE_2D_BLOCK_ARRAY_CAPABILITY_FLAGS_MASK: ur_exp_device_2d_block_array_capability_flags_t = 0xfffffffc;

        UR_EXP_ASYNC_USM_ALLOC_FLAG_TBD: ur_exp_async_usm_alloc_flags_t = 1 << 0;
        UR_EXP_ASYNC_USM_ALLOC_FLAGS_MASK: ur_exp_async_usm_alloc_flags_t = 0xfffffffe;

        UR_EXP_IMAGE_COPY_FLAG_HOST_TO_DEVICE: ur_exp_image_copy_flags_t = 1 << 0;
        UR_EXP_IMAGE_COPY_FLAG_DEVICE_TO_HOST: ur_exp_image_copy_flags_t = 1 << 1;
        UR_EXP_IMAGE_COPY_FLAG_DEVICE_TO_DEVICE: ur_exp_image_copy_flags_t = 1 << 2;
        UR_EXP_IMAGE_COPY_FLAG_HOST_TO_HOST: ur_exp_image_copy_flags_t = 1 << 3;
        UR_EXP_IMAGE_COPY_FLAGS_MASK: ur_exp_image_copy_flags_t = 0xfffffff0;

        UR_EXP_PROGRAM_FLAG_ALLOW_UNRESOLVED_SYMBOLS: ur_exp_program_flags_t = 1 << 0;
        UR_EXP_PROGRAM_FLAGS_MASK: ur_exp_program_flags_t = 0xfffffffe;

        UR_EXP_USM_HOST_ALLOC_REGISTER_FLAG_READ_ONLY: ur_exp_usm_host_alloc_register_flags_t = 1 << 0;
        UR_EXP_USM_HOST_ALLOC_REGISTER_FLAGS_MASK: ur_exp_usm_host_alloc_register_flags_t = 0xfffffffe;

        UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_KERNEL_ARGUMENTS: ur_device_command_buffer_update_capability_flags_t = 1 << 0;
        UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_LOCAL_WORK_SIZE: ur_device_command_buffer_update_capability_flags_t = 1 << 1;
        UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_SIZE: ur_device_command_buffer_update_capability_flags_t = 1 << 2;
        UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_OFFSET: ur_device_command_buffer_update_capability_flags_t = 1 << 3;
        UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_KERNEL_HANDLE: ur_device_command_buffer_update_capability_flags_t = 1 << 4;
        UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_EVENTS: ur_device_command_buffer_update_capability_flags_t = 1 << 5;
        UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAGS_MASK: ur_device_command_buffer_update_capability_flags_t = 0xffffffc0;

        UR_EXP_HOST_TASK_FLAG_TBD: ur_exp_host_task_flags_t = 1 << 0;
        UR_EXP_HOST_TASK_FLAGS_MASK: ur_exp_host_task_flags_t = 0xfffffffe;

        UR_EXP_ENQUEUE_EXT_FLAG_LOW_POWER_EVENTS_SUPPORT: ur_exp_enqueue_ext_flags_t = 1 << 11;
        UR_EXP_ENQUEUE_EXT_FLAGS_MASK: ur_exp_enqueue_ext_flags_t = 0xfffff7ff;

        UR_EXP_ENQUEUE_NATIVE_COMMAND_FLAG_TBD: ur_exp_enqueue_native_command_flags_t = 1 << 0;
        UR_EXP_ENQUEUE_NATIVE_COMMAND_FLAGS_MASK: ur_exp_enqueue_native_command_flags_t = 0xfffffffe;

        UR_EXP_EVENT_FLAG_ENABLE_PROFILING: ur_exp_event_flags_t = 1 << 0;
        UR_EXP_EVENT_FLAG_IPC_EXP: ur_exp_event_flags_t = 1 << 1;
        UR_EXP_EVENT_FLAGS_MASK: ur_exp_event_flags_t = 0xfffffffc;
    }
}
