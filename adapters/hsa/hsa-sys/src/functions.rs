//! The HSA runtime's functions.

use std::ffi::{c_char, c_int, c_void};

use crate::*;

c_api::functions! {
    /// The functions of `libhsa-runtime64.so.1`.
    pub struct Hsa {
        fn hsa_init() -> hsa_status_t;
        fn hsa_shut_down() -> hsa_status_t;
        fn hsa_system_get_info(attribute: hsa_system_info_t, value: *mut c_void) -> hsa_status_t;
        fn hsa_amd_register_system_event_handler(
            handler: unsafe extern "C" fn(*const hsa_amd_event_t, *mut c_void) -> hsa_status_t,
            data: *mut c_void,
        ) -> hsa_status_t;

        fn hsa_iterate_agents(
            visit: unsafe extern "C" fn(hsa_agent_t, *mut c_void) -> hsa_status_t,
            data: *mut c_void,
        ) -> hsa_status_t;
        fn hsa_agent_get_info(
            agent: hsa_agent_t,
            attribute: hsa_agent_info_t,
            value: *mut c_void,
        ) -> hsa_status_t;
        fn hsa_agent_iterate_isas(
            agent: hsa_agent_t,
            visit: unsafe extern "C" fn(hsa_isa_t, *mut c_void) -> hsa_status_t,
            data: *mut c_void,
        ) -> hsa_status_t;
        fn hsa_isa_get_info_alt(
            isa: hsa_isa_t,
            attribute: hsa_isa_info_t,
            value: *mut c_void,
        ) -> hsa_status_t;

        fn hsa_amd_agent_iterate_memory_pools(
            agent: hsa_agent_t,
            visit: unsafe extern "C" fn(hsa_amd_memory_pool_t, *mut c_void) -> hsa_status_t,
            data: *mut c_void,
        ) -> hsa_status_t;
        fn hsa_amd_memory_pool_get_info(
            pool: hsa_amd_memory_pool_t,
            attribute: hsa_amd_memory_pool_info_t,
            value: *mut c_void,
        ) -> hsa_status_t;
        fn hsa_amd_agent_memory_pool_get_info(
            agent: hsa_agent_t,
            pool: hsa_amd_memory_pool_t,
            attribute: hsa_amd_agent_memory_pool_info_t,
            value: *mut c_void,
        ) -> hsa_status_t;
        fn hsa_amd_memory_pool_allocate(
            pool: hsa_amd_memory_pool_t,
            size: usize,
            flags: u32,
            at: *mut *mut c_void,
        ) -> hsa_status_t;
        fn hsa_amd_memory_pool_free(at: *mut c_void) -> hsa_status_t;
        fn hsa_amd_agents_allow_access(
            count: u32,
            agents: *const hsa_agent_t,
            flags: *const u32,
            at: *const c_void,
        ) -> hsa_status_t;
        fn hsa_amd_pointer_info(
            at: *const c_void,
            info: *mut hsa_amd_pointer_info_t,
            allocate: Option<unsafe extern "C" fn(usize) -> *mut c_void>,
            count: *mut u32,
            agents: *mut *mut hsa_agent_t,
        ) -> hsa_status_t;
        fn hsa_amd_memory_async_copy(
            to: *mut c_void,
            to_agent: hsa_agent_t,
            from: *const c_void,
            from_agent: hsa_agent_t,
            size: usize,
            count: u32,
            after: *const hsa_signal_t,
            completion: hsa_signal_t,
        ) -> hsa_status_t;
        fn hsa_amd_ipc_memory_create(
            at: *mut c_void,
            size: usize,
            handle: *mut hsa_amd_ipc_memory_t,
        ) -> hsa_status_t;
        fn hsa_amd_ipc_memory_attach(
            handle: *const hsa_amd_ipc_memory_t,
            size: usize,
            count: u32,
            agents: *const hsa_agent_t,
            at: *mut *mut c_void,
        ) -> hsa_status_t;
        fn hsa_amd_ipc_memory_detach(at: *mut c_void) -> hsa_status_t;

        fn hsa_signal_create(
            value: i64,
            count: u32,
            consumers: *const hsa_agent_t,
            signal: *mut hsa_signal_t,
        ) -> hsa_status_t;
        fn hsa_signal_destroy(signal: hsa_signal_t) -> hsa_status_t;
        fn hsa_signal_load_scacquire(signal: hsa_signal_t) -> i64;
        fn hsa_signal_store_screlease(signal: hsa_signal_t, value: i64);
        fn hsa_signal_silent_store_relaxed(signal: hsa_signal_t, value: i64);
        fn hsa_signal_wait_scacquire(
            signal: hsa_signal_t,
            condition: hsa_signal_condition_t,
            operand: i64,
            ticks: u64,
            state: hsa_wait_state_t,
        ) -> i64;

        fn hsa_queue_create(
            agent: hsa_agent_t,
            size: u32,
            kind: u32,
            on_error: unsafe extern "C" fn(hsa_status_t, *mut hsa_queue_t, *mut c_void),
            data: *mut c_void,
            private_bytes: u32,
            group_bytes: u32,
            queue: *mut *mut hsa_queue_t,
        ) -> hsa_status_t;
        fn hsa_queue_destroy(queue: *mut hsa_queue_t) -> hsa_status_t;
        fn hsa_queue_add_write_index_screlease(queue: *const hsa_queue_t, count: u64) -> u64;
        fn hsa_queue_load_read_index_scacquire(queue: *const hsa_queue_t) -> u64;
        fn hsa_amd_queue_set_priority(
            queue: *mut hsa_queue_t,
            priority: hsa_amd_queue_priority_t,
        ) -> hsa_status_t;
        fn hsa_amd_profiling_set_profiler_enabled(
            queue: *mut hsa_queue_t,
            is_on: c_int,
        ) -> hsa_status_t;
        fn hsa_amd_profiling_get_dispatch_time(
            agent: hsa_agent_t,
            signal: hsa_signal_t,
            time: *mut hsa_amd_profiling_dispatch_time_t,
        ) -> hsa_status_t;

        fn hsa_code_object_reader_create_from_memory(
            image: *const c_void,
            size: usize,
            reader: *mut hsa_code_object_reader_t,
        ) -> hsa_status_t;
        fn hsa_code_object_reader_destroy(reader: hsa_code_object_reader_t) -> hsa_status_t;
        fn hsa_executable_create_alt(
            profile: hsa_profile_t,
            rounding: hsa_default_float_rounding_mode_t,
            options: *const c_char,
            executable: *mut hsa_executable_t,
        ) -> hsa_status_t;
        fn hsa_executable_destroy(executable: hsa_executable_t) -> hsa_status_t;
        fn hsa_executable_load_agent_code_object(
            executable: hsa_executable_t,
            agent: hsa_agent_t,
            reader: hsa_code_object_reader_t,
            options: *const c_char,
            loaded: *mut hsa_loaded_code_object_t,
        ) -> hsa_status_t;
        fn hsa_executable_freeze(
            executable: hsa_executable_t,
            options: *const c_char,
        ) -> hsa_status_t;
        fn hsa_executable_get_symbol_by_name(
            executable: hsa_executable_t,
            name: *const c_char,
            agent: *const hsa_agent_t,
            symbol: *mut hsa_executable_symbol_t,
        ) -> hsa_status_t;
        fn hsa_executable_symbol_get_info(
            symbol: hsa_executable_symbol_t,
            attribute: hsa_executable_symbol_info_t,
            value: *mut c_void,
        ) -> hsa_status_t;
    }
}
