//! What Level Zero gained after 1.12, the newest version whose headers are packaged for CI.

use std::ffi::{CStr, c_void};

use crate::*;

c_api::declare! {
    aliases {
        ze_host_function_callback_t = Option<unsafe extern "C" fn(*mut c_void)>;
    }
    structs {
        ze_external_memmap_sysmem_ext_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            pSystemMemory: *mut c_void,
            size: u64,
        }
        ze_custom_pitch_exp_desc_t {
            stype: ze_structure_type_t,
            pNext: *const c_void,
            rowPitch: usize,
            slicePitch: usize,
        }
        ze_device_usablemem_size_ext_properties_t {
            stype: ze_structure_type_t,
            pNext: *mut c_void,
            currUsableMemSize: u64,
        }
    }
}

c_api::functions! {
    /// Functions that only a recent loader exports.
    pub struct Recent {} optional {
        fn zeCommandListAppendHostFunction(
            hCommandList: ze_command_list_handle_t, pfnHostFunction: ze_host_function_callback_t,
            pUserData: *mut c_void, pNext: *const c_void, hSignalEvent: ze_event_handle_t,
            numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t,
        ) -> ze_result_t;
    }
}

pub const ZE_API_VERSION_1_17: ze_api_version_t = ze_api_version_t(0x1_0011);
pub const ZE_STRUCTURE_TYPE_EXTERNAL_MEMMAP_SYSMEM_EXT_DESC: ze_structure_type_t =
    ze_structure_type_t(0x2_0037);
pub const ZE_STRUCTURE_TYPE_DEVICE_USABLEMEM_SIZE_EXT_PROPERTIES: ze_structure_type_t =
    ze_structure_type_t(0x2_0041);
pub const ZE_STRUCTURE_TYPE_CUSTOM_PITCH_EXP_DESC: ze_structure_type_t =
    ze_structure_type_t(0x2_0042);

pub const ZE_DEVICE_USABLEMEM_SIZE_PROPERTIES_EXT_NAME: &CStr =
    c"ZE_extension_device_usablemem_size_properties";
pub const ZE_EXTERNAL_MEMORY_MAPPING_EXT_NAME: &CStr = c"ZE_extension_external_memmap_sysmem";
