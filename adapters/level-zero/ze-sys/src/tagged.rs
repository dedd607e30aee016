//! The structs that begin with their own type's tag, which a driver reads even where it writes the rest.

use crate::recent::*;
use crate::*;

/// A struct with an `stype`.
pub trait Tagged: Copy {
    /// The `stype` that says which struct this is.
    const TAG: ze_structure_type_t;

    /// All zeros, but for the tag.
    fn tagged() -> Self;
}

macro_rules! tags {
    ($($record:ident => $tag:ident,)*) => {$(
        impl Tagged for $record {
            const TAG: ze_structure_type_t = $tag;

            fn tagged() -> Self {
                Self { stype: Self::TAG, ..Self::default() }
            }
        }
    )*};
}

tags! {
    ze_driver_properties_t => ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES,
    ze_driver_ipc_properties_t => ZE_STRUCTURE_TYPE_DRIVER_IPC_PROPERTIES,
    // This tag asks for `timerResolution` in ticks a second.
    ze_device_properties_t => ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2,
    ze_device_compute_properties_t => ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES,
    ze_device_module_properties_t => ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES,
    ze_command_queue_group_properties_t => ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES,
    ze_device_memory_properties_t => ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES,
    ze_device_memory_access_properties_t => ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES,
    ze_device_cache_properties_t => ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES,
    ze_device_p2p_properties_t => ZE_STRUCTURE_TYPE_DEVICE_P2P_PROPERTIES,
    ze_device_ip_version_ext_t => ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT,
    ze_eu_count_ext_t => ZE_STRUCTURE_TYPE_EU_COUNT_EXT,
    ze_pci_ext_properties_t => ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES,
    ze_context_desc_t => ZE_STRUCTURE_TYPE_CONTEXT_DESC,
    ze_command_queue_desc_t => ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
    ze_command_list_desc_t => ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
    ze_event_pool_desc_t => ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
    ze_event_desc_t => ZE_STRUCTURE_TYPE_EVENT_DESC,
    ze_device_mem_alloc_desc_t => ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
    ze_host_mem_alloc_desc_t => ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
    ze_relaxed_allocation_limits_exp_desc_t => ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
    ze_memory_allocation_properties_t => ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES,
    ze_device_image_properties_t => ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES,
    ze_image_desc_t => ZE_STRUCTURE_TYPE_IMAGE_DESC,
    ze_image_bindless_exp_desc_t => ZE_STRUCTURE_TYPE_BINDLESS_IMAGE_EXP_DESC,
    ze_image_pitched_exp_desc_t => ZE_STRUCTURE_TYPE_PITCHED_IMAGE_EXP_DESC,
    ze_custom_pitch_exp_desc_t => ZE_STRUCTURE_TYPE_CUSTOM_PITCH_EXP_DESC,
    ze_sampler_desc_t => ZE_STRUCTURE_TYPE_SAMPLER_DESC,
    ze_physical_mem_desc_t => ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC,
    ze_module_desc_t => ZE_STRUCTURE_TYPE_MODULE_DESC,
    ze_module_program_exp_desc_t => ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC,
    ze_module_properties_t => ZE_STRUCTURE_TYPE_MODULE_PROPERTIES,
    ze_kernel_desc_t => ZE_STRUCTURE_TYPE_KERNEL_DESC,
    ze_kernel_properties_t => ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES,
    ze_external_memmap_sysmem_ext_desc_t => ZE_STRUCTURE_TYPE_EXTERNAL_MEMMAP_SYSMEM_EXT_DESC,
    ze_device_usablemem_size_ext_properties_t => ZE_STRUCTURE_TYPE_DEVICE_USABLEMEM_SIZE_EXT_PROPERTIES,
}
