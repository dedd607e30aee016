//! The rest of what `libamdhip64` imports, and must find.

use crate::call::{ERROR, SUCCESS, Status};

macro_rules! exports {
    ($answer:ident: $($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> Status {
            $answer(stringify!($name))
        }
    )*};
}

/// Settings and permissions that change nothing here: all memory is coherent and within reach,
/// every packet is timed, and no symbol is constant.
fn accept(_: &str) -> Status {
    SUCCESS
}

exports! { accept:
    hsa_amd_agent_set_async_scratch_limit hsa_amd_enable_logging
    hsa_amd_agents_allow_access hsa_amd_memory_unlock hsa_amd_profiling_async_copy_enable
    hsa_amd_profiling_set_profiler_enabled hsa_amd_queue_set_priority
    hsa_executable_iterate_symbols hsa_shut_down
}

/// Extensions that HIP does without.
fn decline(_: &str) -> Status {
    ERROR
}

exports! { decline: hsa_system_get_major_extension_table }

fn refuse(name: &str) -> Status {
    simulated_device::breach!(ERROR, "{name} is not simulated")
}

exports! { refuse:
    hsa_agent_extension_supported hsa_amd_coherency_set_type hsa_amd_image_create
    hsa_amd_interop_map_buffer hsa_amd_interop_unmap_buffer
    hsa_amd_queue_cu_set_mask hsa_amd_signal_value_pointer
    hsa_amd_svm_attributes_get hsa_amd_vmem_export_shareable_handle hsa_amd_vmem_get_access
    hsa_amd_vmem_import_shareable_handle hsa_executable_agent_global_variable_define
    hsa_ext_image_export hsa_ext_image_import hsa_memory_deregister hsa_memory_register
    hsa_system_extension_supported hsa_amd_ais_file_read hsa_amd_ais_file_write
    hsa_amd_portable_export_dmabuf hsa_amd_vmem_retain_alloc_handle
}
