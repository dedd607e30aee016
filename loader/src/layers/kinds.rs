//! The types of handle.

use std::any::TypeId;

use ur_sys::*;

/// A type of handle.
#[derive(PartialEq)]
pub struct Kind {
    handle: TypeId,
    pointers: [TypeId; 2],
    pub noun: &'static str,
    /// For a kind that the caller has to release, the result for one that is gone.
    pub invalid: Option<ur_result_t>,
}

impl Kind {
    /// The kind of handle that a `ty` is.
    pub fn of(ty: TypeId) -> Option<&'static Self> {
        KINDS.iter().find(|kind| kind.handle == ty)
    }

    /// The kind of handle that a `ty` points to.
    pub fn behind(ty: TypeId) -> Option<&'static Self> {
        KINDS.iter().find(|kind| kind.pointers.contains(&ty))
    }
}

macro_rules! kinds {
    ($($ty:ident $noun:literal $($invalid:ident)?;)*) => {
        &[$(Kind {
            handle: TypeId::of::<$ty>(),
            pointers: [TypeId::of::<*const $ty>(), TypeId::of::<*mut $ty>()],
            noun: $noun,
            invalid: [$(Some($invalid),)? None][0],
        }),*]
    };
}

const KINDS: &[Kind] = kinds! {
    ur_loader_config_handle_t "loader config";
    ur_adapter_handle_t "adapter" UR_RESULT_ERROR_INVALID_ARGUMENT;
    ur_platform_handle_t "platform";
    ur_device_handle_t "device";
    ur_context_handle_t "context" UR_RESULT_ERROR_INVALID_CONTEXT;
    ur_event_handle_t "event" UR_RESULT_ERROR_INVALID_EVENT;
    ur_program_handle_t "program" UR_RESULT_ERROR_INVALID_PROGRAM;
    ur_kernel_handle_t "kernel" UR_RESULT_ERROR_INVALID_KERNEL;
    ur_queue_handle_t "queue" UR_RESULT_ERROR_INVALID_QUEUE;
    ur_sampler_handle_t "sampler" UR_RESULT_ERROR_INVALID_SAMPLER;
    ur_mem_handle_t "memory object" UR_RESULT_ERROR_INVALID_MEM_OBJECT;
    ur_physical_mem_handle_t "physical memory" UR_RESULT_ERROR_INVALID_MEM_OBJECT;
    ur_usm_pool_handle_t "pool" UR_RESULT_ERROR_INVALID_ARGUMENT;
    ur_exp_external_mem_handle_t "external memory" UR_RESULT_ERROR_INVALID_MEM_OBJECT;
    ur_exp_external_semaphore_handle_t "semaphore" UR_RESULT_ERROR_INVALID_ARGUMENT;
    ur_exp_command_buffer_handle_t "command buffer" UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_EXP;
    ur_exp_command_buffer_command_handle_t "command";
    ur_exp_graph_handle_t "graph" UR_RESULT_ERROR_INVALID_GRAPH;
    ur_exp_executable_graph_handle_t "executable graph" UR_RESULT_ERROR_INVALID_GRAPH;
};
