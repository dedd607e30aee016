//! Handles, scalar types and callbacks.

use std::ffi::{c_char, c_void};

use crate::*;

c_api::declare! {
    handles {
        ur_loader_config_handle_t => ur_loader_config_handle_t_;
        ur_adapter_handle_t => ur_adapter_handle_t_;
        ur_platform_handle_t => ur_platform_handle_t_;
        ur_device_handle_t => ur_device_handle_t_;
        ur_context_handle_t => ur_context_handle_t_;
        ur_event_handle_t => ur_event_handle_t_;
        ur_program_handle_t => ur_program_handle_t_;
        ur_kernel_handle_t => ur_kernel_handle_t_;
        ur_queue_handle_t => ur_queue_handle_t_;
        ur_sampler_handle_t => ur_sampler_handle_t_;
        ur_mem_handle_t => ur_mem_handle_t_;
        ur_physical_mem_handle_t => ur_physical_mem_handle_t_;
        ur_usm_pool_handle_t => ur_usm_pool_handle_t_;
        ur_exp_external_mem_handle_t => ur_exp_external_mem_handle_t_;
        ur_exp_external_semaphore_handle_t => ur_exp_external_semaphore_handle_t_;
        ur_exp_command_buffer_handle_t => ur_exp_command_buffer_handle_t_;
        ur_exp_command_buffer_command_handle_t => ur_exp_command_buffer_command_handle_t_;
        ur_exp_graph_handle_t => ur_exp_graph_handle_t_;
        ur_exp_executable_graph_handle_t => ur_exp_executable_graph_handle_t_;
    }
    aliases {
        ur_bool_t = u8;
        ur_native_handle_t = usize;
        ur_exp_image_native_handle_t = usize;
        ur_exp_image_mem_native_handle_t = usize;
        ur_exp_command_buffer_sync_point_t = u32;
        ur_code_location_callback_t =
            Option<unsafe extern "C" fn(*mut c_void) -> ur_code_location_t>;
        ur_logger_callback_t =
            Option<unsafe extern "C" fn(ur_logger_level_t, *const c_char, *mut c_void)>;
        ur_context_extended_deleter_t =
            Option<unsafe extern "C" fn(*mut c_void)>;
        ur_event_callback_t =
            Option<unsafe extern "C" fn(ur_event_handle_t, ur_execution_info_t, *mut c_void)>;
        ur_exp_command_buffer_native_command_function_t =
            Option<unsafe extern "C" fn(*mut c_void)>;
        ur_exp_host_task_function_t =
            Option<unsafe extern "C" fn(*mut c_void)>;
        ur_exp_enqueue_native_command_function_t =
            Option<unsafe extern "C" fn(ur_queue_handle_t, *mut c_void)>;
        ur_exp_graph_destruction_callback_t =
            Option<unsafe extern "C" fn(*mut c_void)>;
    }
}
