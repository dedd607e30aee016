//! The parts of the HSA runtime, which lies beneath HIP, that `urus doctor` asks.
//!
//! Nothing is linked: [`Hsa`] is looked up in a library at run time. `tests/headers.rs` holds
//! every declaration against the headers.

#![allow(missing_docs, non_camel_case_types, non_snake_case, reason = "AMD's own names")]

use std::ffi::c_void;

c_api::declare! {
    enums {
        hsa_status_t: u32 { HSA_STATUS_SUCCESS = 0 }
        hsa_agent_info_t: u32 { HSA_AGENT_INFO_NAME = 0, HSA_AGENT_INFO_DEVICE = 17 }
        hsa_device_type_t: u32 { HSA_DEVICE_TYPE_CPU = 0, HSA_DEVICE_TYPE_GPU = 1 }
        hsa_isa_info_t: u32 { HSA_ISA_INFO_NAME_LENGTH = 0, HSA_ISA_INFO_NAME = 1 }
    }
    structs {
        hsa_agent_t { handle: u64 }
        hsa_isa_t { handle: u64 }
    }
}

c_api::functions! {
    /// The functions of `libhsa-runtime64.so.1`.
    pub struct Hsa {
        fn hsa_init() -> hsa_status_t;
        fn hsa_shut_down() -> hsa_status_t;
        fn hsa_agent_get_info(
            agent: hsa_agent_t,
            attribute: hsa_agent_info_t,
            value: *mut c_void,
        ) -> hsa_status_t;
        fn hsa_isa_get_info_alt(
            isa: hsa_isa_t,
            attribute: hsa_isa_info_t,
            value: *mut c_void,
        ) -> hsa_status_t;
        fn hsa_iterate_agents(
            visit: unsafe extern "C" fn(hsa_agent_t, *mut c_void) -> hsa_status_t,
            data: *mut c_void,
        ) -> hsa_status_t;
        fn hsa_agent_iterate_isas(
            agent: hsa_agent_t,
            visit: unsafe extern "C" fn(hsa_isa_t, *mut c_void) -> hsa_status_t,
            data: *mut c_void,
        ) -> hsa_status_t;
    }
}
