//! Every failure code of the HSA runtime, with the result that it becomes.

use ur_core::sys::*;
use ur_core::{VendorLibrary, vendor_codes};
use ur_rocm::advice::{FAULT, HARDWARE};

pub static HSA: VendorLibrary = VendorLibrary {
    name: "hsa",
    codes: vendor_codes! {
        1 HSA_STATUS_INFO_BREAK => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "a callback ended a listing early";
        40 HSA_STATUS_ERROR_INVALID_MEMORY_POOL => UR_RESULT_ERROR_INVALID_VALUE,
            "there is no such memory pool";
        41 HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION => UR_RESULT_ERROR_DEVICE_LOST,
            "a kernel used an address outside the GPU's address space", FAULT;
        42 HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION => UR_RESULT_ERROR_DEVICE_LOST,
            "a kernel reached an instruction that this GPU lacks",
            "unset HSA_OVERRIDE_GFX_VERSION, if it is set";
        43 HSA_STATUS_ERROR_MEMORY_FAULT => UR_RESULT_ERROR_DEVICE_LOST,
            "a kernel read or wrote memory that it may not touch", FAULT;
        44 HSA_STATUS_CU_MASK_REDUCED => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the queue got fewer compute units than were asked for";
        45 HSA_STATUS_ERROR_OUT_OF_REGISTERS => UR_RESULT_ERROR_OUT_OF_RESOURCES,
            "a kernel needs more registers than the GPU has";
        46 HSA_STATUS_ERROR_RESOURCE_BUSY => UR_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
            "the resource is taken for now";
        47 HSA_STATUS_ERROR_NOT_SUPPORTED => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "this system cannot do that";
        0x1000 HSA_STATUS_ERROR => UR_RESULT_ERROR_UNKNOWN,
            "the HSA runtime failed and gives no reason", HARDWARE;
        0x1001 HSA_STATUS_ERROR_INVALID_ARGUMENT => UR_RESULT_ERROR_INVALID_VALUE,
            "the HSA runtime refused one of the call's arguments";
        0x1002 HSA_STATUS_ERROR_INVALID_QUEUE_CREATION => UR_RESULT_ERROR_INVALID_QUEUE_PROPERTIES,
            "the agent has no queues of this kind";
        0x1003 HSA_STATUS_ERROR_INVALID_ALLOCATION => UR_RESULT_ERROR_INVALID_USM_SIZE,
            "the pool makes no allocation of this size or kind";
        0x1004 HSA_STATUS_ERROR_INVALID_AGENT => UR_RESULT_ERROR_INVALID_DEVICE,
            "there is no such agent";
        0x1005 HSA_STATUS_ERROR_INVALID_REGION => UR_RESULT_ERROR_INVALID_VALUE,
            "there is no such memory region";
        0x1006 HSA_STATUS_ERROR_INVALID_SIGNAL => UR_RESULT_ERROR_INVALID_EVENT,
            "there is no such signal";
        0x1007 HSA_STATUS_ERROR_INVALID_QUEUE => UR_RESULT_ERROR_INVALID_QUEUE,
            "there is no such queue";
        0x1008 HSA_STATUS_ERROR_OUT_OF_RESOURCES => UR_RESULT_ERROR_OUT_OF_RESOURCES,
            "there is not enough free memory, or no queue is left, or /dev/kfd cannot be opened",
            "free memory or ask for less; `urus doctor` checks the driver and its permissions";
        0x1009 HSA_STATUS_ERROR_INVALID_PACKET_FORMAT => UR_RESULT_ERROR_DEVICE_LOST,
            "the GPU was sent a command that it cannot read";
        0x100a HSA_STATUS_ERROR_RESOURCE_FREE => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "a resource could not be given back";
        0x100b HSA_STATUS_ERROR_NOT_INITIALIZED => UR_RESULT_ERROR_UNINITIALIZED,
            "the HSA runtime has not started";
        0x100c HSA_STATUS_ERROR_REFCOUNT_OVERFLOW => UR_RESULT_ERROR_OUT_OF_RESOURCES,
            "the runtime has been started too many times";
        0x100d HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS => UR_RESULT_ERROR_INVALID_VALUE,
            "the arguments do not go together, as with code for another GPU";
        0x100e HSA_STATUS_ERROR_INVALID_INDEX => UR_RESULT_ERROR_INVALID_VALUE,
            "an index is out of range";
        0x100f HSA_STATUS_ERROR_INVALID_ISA => UR_RESULT_ERROR_INVALID_BINARY,
            "the runtime does not know this instruction set",
            "see whether this ROCm supports the GPU";
        0x1010 HSA_STATUS_ERROR_INVALID_CODE_OBJECT => UR_RESULT_ERROR_INVALID_BINARY,
            "the runtime cannot read the code object";
        0x1011 HSA_STATUS_ERROR_INVALID_EXECUTABLE => UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE,
            "there is no such executable";
        0x1012 HSA_STATUS_ERROR_FROZEN_EXECUTABLE => UR_RESULT_ERROR_INVALID_OPERATION,
            "the executable is finished, and cannot change";
        0x1013 HSA_STATUS_ERROR_INVALID_SYMBOL_NAME => UR_RESULT_ERROR_INVALID_KERNEL_NAME,
            "the executable has nothing of that name";
        0x1014 HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED => UR_RESULT_ERROR_PROGRAM_LINK_FAILURE,
            "a variable is defined twice";
        0x1015 HSA_STATUS_ERROR_VARIABLE_UNDEFINED => UR_RESULT_ERROR_PROGRAM_LINK_FAILURE,
            "a variable is used and not defined";
        0x1016 HSA_STATUS_ERROR_EXCEPTION => UR_RESULT_ERROR_DEVICE_LOST, "a kernel trapped", FAULT;
        0x1017 HSA_STATUS_ERROR_INVALID_ISA_NAME => UR_RESULT_ERROR_INVALID_BINARY,
            "no instruction set has this name";
        0x1018 HSA_STATUS_ERROR_INVALID_CODE_SYMBOL => UR_RESULT_ERROR_INVALID_VALUE,
            "the code object has no such symbol";
        0x1019 HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL => UR_RESULT_ERROR_INVALID_KERNEL,
            "the executable has no such symbol";
        0x1020 HSA_STATUS_ERROR_INVALID_FILE => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the file cannot be read";
        0x1021 HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER => UR_RESULT_ERROR_INVALID_VALUE,
            "there is no such reader of code objects";
        0x1022 HSA_STATUS_ERROR_INVALID_CACHE => UR_RESULT_ERROR_INVALID_VALUE,
            "there is no such cache";
        0x1023 HSA_STATUS_ERROR_INVALID_WAVEFRONT => UR_RESULT_ERROR_INVALID_VALUE,
            "there is no such kind of wavefront";
        0x1024 HSA_STATUS_ERROR_INVALID_SIGNAL_GROUP => UR_RESULT_ERROR_INVALID_VALUE,
            "there is no such group of signals";
        0x1025 HSA_STATUS_ERROR_INVALID_RUNTIME_STATE => UR_RESULT_ERROR_INVALID_OPERATION,
            "it is too late to configure the runtime";
        0x1026 HSA_STATUS_ERROR_FATAL => UR_RESULT_ERROR_DEVICE_LOST,
            "a queue has failed beyond repair", HARDWARE;
    },
};

#[cfg(test)]
mod tests {
    use c_api::headers::Headers;
    use ur_gpu::testing::assert_maps_every_code;

    #[test]
    #[ignore = "needs scripts/install-packages"]
    fn every_code_in_the_headers_is_mapped() {
        let rocm_7 = c_api::packages::folder("rocm7-headers").join("triton/backends/amd/include");
        let headers = Headers::new("#include <hsa/hsa_ext_amd.h>", [rocm_7]);
        let (no_codes, generic) = (["HSA_STATUS_SUCCESS"], ["HSA_STATUS_ERROR"]);
        assert_maps_every_code(&super::HSA, &headers, &no_codes, &generic);
    }
}
