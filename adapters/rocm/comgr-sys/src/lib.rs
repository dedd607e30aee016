//! The parts of comgr, AMD's compiler library, that Urus uses, under their C names.
//!
//! Nothing is linked: [`Comgr`] is looked up in a library at run time. `tests/headers.rs` holds
//! the declarations against both versions' headers. comgr 3 renumbers two enums: see [`Numbering`].

#![allow(missing_docs, non_camel_case_types, non_snake_case, reason = "AMD's own names")]

use std::ffi::c_char;

c_api::declare! {
    enums {
        amd_comgr_status_t: u32 { AMD_COMGR_STATUS_SUCCESS = 0, AMD_COMGR_STATUS_ERROR = 1 }
        amd_comgr_language_t: u32 { AMD_COMGR_LANGUAGE_HIP = 4 }
        amd_comgr_data_kind_t: u32 {
            AMD_COMGR_DATA_KIND_SOURCE = 1,
            AMD_COMGR_DATA_KIND_LOG = 5,
            AMD_COMGR_DATA_KIND_RELOCATABLE = 7,
            AMD_COMGR_DATA_KIND_EXECUTABLE = 8,
        }
        amd_comgr_action_kind_t: u32 {
            AMD_COMGR_ACTION_CODEGEN_BC_TO_RELOCATABLE = 6,
            AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE = 9,
            AMD_COMGR_ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC = 15,
        }
    }
    structs {
        amd_comgr_data_t { handle: u64 }
        amd_comgr_data_set_t { handle: u64 }
        amd_comgr_action_info_t { handle: u64 }
        amd_comgr_metadata_node_t { handle: u64 }
    }
}

/// The values that depend on comgr's major version.
#[derive(Clone, Copy, Debug)]
pub struct Numbering {
    pub language_hip: amd_comgr_language_t,
    pub compile_with_device_libraries: amd_comgr_action_kind_t,
    pub generate_code: amd_comgr_action_kind_t,
    pub link_executable: amd_comgr_action_kind_t,
}

impl Numbering {
    /// `None` for a version whose numbers we do not know.
    pub fn of(major: usize) -> Option<Self> {
        match major {
            2 => Some(Self {
                language_hip: AMD_COMGR_LANGUAGE_HIP,
                compile_with_device_libraries:
                    AMD_COMGR_ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC,
                generate_code: AMD_COMGR_ACTION_CODEGEN_BC_TO_RELOCATABLE,
                link_executable: AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE,
            }),
            3 => Some(Self {
                language_hip: amd_comgr_language_t(3),
                compile_with_device_libraries: amd_comgr_action_kind_t(12),
                generate_code: amd_comgr_action_kind_t(4),
                link_executable: amd_comgr_action_kind_t(7),
            }),
            _ => None,
        }
    }
}

c_api::functions! {
    /// The functions of `libamd_comgr.so`.
    pub struct Comgr {
        fn amd_comgr_get_version(major: *mut usize, minor: *mut usize);

        fn amd_comgr_create_data(
            kind: amd_comgr_data_kind_t,
            data: *mut amd_comgr_data_t,
        ) -> amd_comgr_status_t;
        fn amd_comgr_release_data(data: amd_comgr_data_t) -> amd_comgr_status_t;
        fn amd_comgr_set_data(
            data: amd_comgr_data_t,
            size: usize,
            bytes: *const c_char,
        ) -> amd_comgr_status_t;
        fn amd_comgr_set_data_name(
            data: amd_comgr_data_t,
            name: *const c_char,
        ) -> amd_comgr_status_t;
        fn amd_comgr_get_data(
            data: amd_comgr_data_t,
            size: *mut usize,
            bytes: *mut c_char,
        ) -> amd_comgr_status_t;
        fn amd_comgr_get_data_isa_name(
            data: amd_comgr_data_t,
            size: *mut usize,
            name: *mut c_char,
        ) -> amd_comgr_status_t;

        fn amd_comgr_create_data_set(set: *mut amd_comgr_data_set_t) -> amd_comgr_status_t;
        fn amd_comgr_destroy_data_set(set: amd_comgr_data_set_t) -> amd_comgr_status_t;
        fn amd_comgr_data_set_add(
            set: amd_comgr_data_set_t,
            data: amd_comgr_data_t,
        ) -> amd_comgr_status_t;
        fn amd_comgr_action_data_count(
            set: amd_comgr_data_set_t,
            kind: amd_comgr_data_kind_t,
            count: *mut usize,
        ) -> amd_comgr_status_t;
        fn amd_comgr_action_data_get_data(
            set: amd_comgr_data_set_t,
            kind: amd_comgr_data_kind_t,
            index: usize,
            data: *mut amd_comgr_data_t,
        ) -> amd_comgr_status_t;

        fn amd_comgr_create_action_info(info: *mut amd_comgr_action_info_t) -> amd_comgr_status_t;
        fn amd_comgr_destroy_action_info(info: amd_comgr_action_info_t) -> amd_comgr_status_t;
        fn amd_comgr_action_info_set_isa_name(
            info: amd_comgr_action_info_t,
            name: *const c_char,
        ) -> amd_comgr_status_t;
        fn amd_comgr_action_info_set_language(
            info: amd_comgr_action_info_t,
            language: amd_comgr_language_t,
        ) -> amd_comgr_status_t;
        fn amd_comgr_action_info_set_logging(
            info: amd_comgr_action_info_t,
            enabled: bool,
        ) -> amd_comgr_status_t;
        fn amd_comgr_do_action(
            action: amd_comgr_action_kind_t,
            info: amd_comgr_action_info_t,
            input: amd_comgr_data_set_t,
            output: amd_comgr_data_set_t,
        ) -> amd_comgr_status_t;

        fn amd_comgr_get_data_metadata(
            data: amd_comgr_data_t,
            node: *mut amd_comgr_metadata_node_t,
        ) -> amd_comgr_status_t;
        fn amd_comgr_destroy_metadata(node: amd_comgr_metadata_node_t) -> amd_comgr_status_t;
        fn amd_comgr_get_metadata_string(
            node: amd_comgr_metadata_node_t,
            size: *mut usize,
            text: *mut c_char,
        ) -> amd_comgr_status_t;
        fn amd_comgr_metadata_lookup(
            map: amd_comgr_metadata_node_t,
            key: *const c_char,
            value: *mut amd_comgr_metadata_node_t,
        ) -> amd_comgr_status_t;
        fn amd_comgr_get_metadata_list_size(
            list: amd_comgr_metadata_node_t,
            size: *mut usize,
        ) -> amd_comgr_status_t;
        fn amd_comgr_index_list_metadata(
            list: amd_comgr_metadata_node_t,
            index: usize,
            value: *mut amd_comgr_metadata_node_t,
        ) -> amd_comgr_status_t;
        fn amd_comgr_action_info_set_option_list(
            info: amd_comgr_action_info_t,
            options: *mut *const c_char,
            count: usize,
        ) -> amd_comgr_status_t;
    }
}
