//! Every status of Level Zero 1.17, and the UR result that it becomes.

use ur_core::sys::*;
use ur_core::{NativeError, Purpose, VendorLibrary};
use ze_sys::*;

use crate::doctor::UPDATE;

/// A status other than success.
#[derive(Clone, Copy, Debug)]
pub struct Status(pub ze_result_t);

impl NativeError for Status {
    fn library(self) -> &'static VendorLibrary {
        &LEVEL_ZERO
    }

    fn value(self) -> i64 {
        self.0.0.into()
    }

    /// Once it has started, the loader says this only after its own exit handler has run.
    fn is_shutdown(self) -> bool {
        self.0 == ZE_RESULT_ERROR_UNINITIALIZED
    }
}

impl Status {
    /// What it becomes when a call made for `purpose` returns it.
    pub fn result(self, purpose: Purpose) -> ur_result_t {
        match (self.0, purpose) {
            (
                ZE_RESULT_ERROR_MODULE_BUILD_FAILURE
                | ZE_RESULT_ERROR_MODULE_LINK_FAILURE
                | ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED,
                Purpose::Build(failure),
            ) => failure,
            // Intel's driver calls an image that it cannot decode a failed build.
            (ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, Purpose::LoadImage) => {
                UR_RESULT_ERROR_INVALID_BINARY
            }
            (ZE_RESULT_ERROR_UNSUPPORTED_SIZE, Purpose::HostMemory | Purpose::DeviceMemory) => {
                UR_RESULT_ERROR_INVALID_USM_SIZE
            }
            _ => self.table_result(purpose),
        }
    }
}

const READ_LOG: &str = "read the log in UR_PROGRAM_BUILD_INFO_LOG";
const VALIDATE: &str = "set ZE_ENABLE_VALIDATION_LAYER=1 and ZE_ENABLE_PARAMETER_VALIDATION=1 to have Intel's layer check each call";

pub static LEVEL_ZERO: VendorLibrary = VendorLibrary {
    name: "level_zero",
    codes: ur_core::vendor_codes! {
        1 ZE_RESULT_NOT_READY => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the work that was asked about is still running";
        0x70000001 ZE_RESULT_ERROR_DEVICE_LOST => UR_RESULT_ERROR_DEVICE_LOST,
            "the device stopped responding and its work is gone, often because a kernel touched a bad address or ran past the system's time limit",
            "set UR_LAUNCH_BLOCKING=1 to find the launch, and look for a GPU hang or page fault in `dmesg`";
        0x70000002 ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY => UR_RESULT_ERROR_OUT_OF_HOST_MEMORY,
            "the driver could not get the host memory that it needed",
            "free host memory, or raise the process's memory limits";
        0x70000003 ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY => UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
            "the device has too little free memory",
            "free device memory or ask for less, and check what else is using the GPU";
        0x70000004 ZE_RESULT_ERROR_MODULE_BUILD_FAILURE => UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
            "the driver's compiler rejected the program", READ_LOG;
        0x70000005 ZE_RESULT_ERROR_MODULE_LINK_FAILURE => UR_RESULT_ERROR_PROGRAM_LINK_FAILURE,
            "the modules do not link: a symbol is missing or is defined twice", READ_LOG;
        0x70000006 ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET => UR_RESULT_ERROR_DEVICE_REQUIRES_RESET,
            "the device will take no more work until it has been reset",
            "reset the GPU or restart the machine";
        0x70000007 ZE_RESULT_ERROR_DEVICE_IN_LOW_POWER_STATE => UR_RESULT_ERROR_DEVICE_IN_LOW_POWER_STATE,
            "the device is asleep to save power", "try again, or change the GPU's power settings";
        0x70010000 ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "this user is not allowed to do that with the device",
            "run `urus doctor` to check the permissions of /dev/dri";
        0x70010001 ZE_RESULT_ERROR_NOT_AVAILABLE => UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE,
            "something else holds the resource, or it has gone away";
        0x70020000 ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the driver cannot load a library that it needs, usually its compiler",
            "install the Intel Graphics Compiler (libigc) that matches the driver";
        0x70020001 ZE_RESULT_WARNING_DROPPED_DATA => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "a profiling buffer overflowed, so some samples are missing";
        0x78000001 ZE_RESULT_ERROR_UNINITIALIZED => UR_RESULT_ERROR_UNINITIALIZED,
            "no driver is running: none has started, or it has already shut down",
            "run `urus doctor`";
        0x78000002 ZE_RESULT_ERROR_UNSUPPORTED_VERSION => UR_RESULT_ERROR_UNSUPPORTED_VERSION,
            "the loader and the driver have no version of the interface in common", UPDATE;
        0x78000003 ZE_RESULT_ERROR_UNSUPPORTED_FEATURE => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "this driver or device cannot do that", UPDATE;
        0x78000004 ZE_RESULT_ERROR_INVALID_ARGUMENT => UR_RESULT_ERROR_INVALID_ARGUMENT,
            "the driver refused one of the call's arguments", VALIDATE;
        0x78000005 ZE_RESULT_ERROR_INVALID_NULL_HANDLE => UR_RESULT_ERROR_INVALID_NULL_HANDLE,
            "the driver was given a handle that is null or is not one of its own", VALIDATE;
        0x78000006 ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE => UR_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
            "the object is needed by unfinished work or by another object",
            "wait for the work that uses it";
        0x78000007 ZE_RESULT_ERROR_INVALID_NULL_POINTER => UR_RESULT_ERROR_INVALID_NULL_POINTER,
            "the driver was given a null pointer where it needs a real one";
        0x78000008 ZE_RESULT_ERROR_INVALID_SIZE => UR_RESULT_ERROR_INVALID_SIZE,
            "a size or count makes no sense for this call";
        0x78000009 ZE_RESULT_ERROR_UNSUPPORTED_SIZE => UR_RESULT_ERROR_UNSUPPORTED_SIZE,
            "a size is outside the device's limits";
        0x7800000a ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT => UR_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
            "the device cannot work with that alignment";
        0x7800000b ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT => UR_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
            "an event or fence is in the wrong state for this use";
        0x7800000c ZE_RESULT_ERROR_INVALID_ENUMERATION => UR_RESULT_ERROR_INVALID_ENUMERATION,
            "the driver does not know a flag or enumerator that it was given", UPDATE;
        0x7800000d ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION => UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION,
            "the driver knows a flag or enumerator, but this device lacks it";
        0x7800000e ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT => UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
            "the device has no such pixel format";
        0x7800000f ZE_RESULT_ERROR_INVALID_NATIVE_BINARY => UR_RESULT_ERROR_INVALID_BINARY,
            "the native image is damaged, or was built for another GPU",
            "build it for this device, or ship SPIR-V (-fsycl-targets=spir64)";
        0x78000010 ZE_RESULT_ERROR_INVALID_GLOBAL_NAME => UR_RESULT_ERROR_INVALID_VALUE,
            "the program has no device global of that name";
        0x78000011 ZE_RESULT_ERROR_INVALID_KERNEL_NAME => UR_RESULT_ERROR_INVALID_KERNEL_NAME,
            "the program has no kernel of that name",
            "compare it with UR_PROGRAM_INFO_KERNEL_NAMES; C++ names are mangled";
        0x78000012 ZE_RESULT_ERROR_INVALID_FUNCTION_NAME => UR_RESULT_ERROR_FUNCTION_ADDRESS_NOT_AVAILABLE,
            "the program exports no function of that name";
        0x78000013 ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION => UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE,
            "the kernel cannot run in work-groups of that shape",
            "stay within UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE, or give no local size";
        0x78000014 ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION => UR_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION,
            "the kernel cannot run over a range of that shape";
        0x78000015 ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX => UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
            "the kernel has fewer parameters than that";
        0x78000016 ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE => UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
            "an argument has a different size from the kernel's parameter";
        0x78000017 ZE_RESULT_ERROR_INVALID_KERNEL_ATTRIBUTE_VALUE => UR_RESULT_ERROR_INVALID_KERNEL_ATTRIBUTE_VALUE,
            "the kernel cannot take that setting on this device";
        0x78000018 ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED => UR_RESULT_ERROR_PROGRAM_UNLINKED,
            "the program still imports symbols that nothing has supplied",
            "link it with the programs that define them";
        0x78000019 ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE => UR_RESULT_ERROR_INVALID_QUEUE,
            "the command list was made for a different kind of engine";
        0x7800001a ZE_RESULT_ERROR_OVERLAPPING_REGIONS => UR_RESULT_ERROR_OVERLAPPING_REGIONS,
            "a copy's source and destination share some bytes", "copy through a second buffer";
        0x7800001b ZE_RESULT_WARNING_ACTION_REQUIRED => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "a change of device settings waits for a further step, such as a reset";
        0x7800001c ZE_RESULT_ERROR_INVALID_KERNEL_HANDLE => UR_RESULT_ERROR_INVALID_KERNEL,
            "that kernel cannot be used in this call";
        0x7800001d ZE_RESULT_EXT_RTAS_BUILD_RETRY => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "a ray-tracing structure outgrew its buffer";
        0x7800001e ZE_RESULT_EXT_RTAS_BUILD_DEFERRED => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "a ray-tracing structure will be built once threads join the work";
        0x7800001f ZE_RESULT_EXT_ERROR_OPERANDS_INCOMPATIBLE => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "two ray-tracing formats cannot be mixed";
        0x78000020 ZE_RESULT_ERROR_SURVIVABILITY_MODE_DETECTED => UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE,
            "the device failed to boot and is running only its recovery firmware",
            "update the GPU's firmware";
        0x78000021 ZE_RESULT_ERROR_ADDRESS_NOT_FOUND => UR_RESULT_ERROR_INVALID_VALUE,
            "the address belongs to no allocation of this context";
        0x78000022 ZE_RESULT_QUERY_TRUE => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the answer to a question is yes; it is not a failure";
        0x78000023 ZE_RESULT_QUERY_FALSE => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the answer to a question is no; it is not a failure";
        0x78000024 ZE_RESULT_ERROR_INVALID_GRAPH => UR_RESULT_ERROR_INVALID_GRAPH,
            "the recorded graph cannot be used";
        0x78000025 ZE_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED => UR_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED,
            "that call cannot be made while the command list records a graph";
        0x78000026 ZE_RESULT_ERROR_GRAPH_CAPTURE_INVALIDATED => UR_RESULT_ERROR_GRAPH_CAPTURE_INVALIDATED,
            "an earlier failure spoiled the graph that is being recorded";
        0x78000027 ZE_RESULT_ERROR_GRAPH_CAPTURE_MERGE_ATTEMPT => UR_RESULT_ERROR_GRAPH_CAPTURE_MERGE_ATTEMPT,
            "a dependency would tie two separate recordings together";
        0x78000028 ZE_RESULT_ERROR_COMMAND_LIST_NOT_CAPTURING => UR_RESULT_ERROR_COMMAND_LIST_NOT_CAPTURING,
            "the command list is not recording a graph";
        0x78000029 ZE_RESULT_ERROR_GRAPH_UNJOINED_FORKS => UR_RESULT_ERROR_GRAPH_UNJOINED_FORKS,
            "a recording ended before all of its branches had come back together";
        0x7800002a ZE_RESULT_ERROR_GRAPH_INTERNAL_EVENT => UR_RESULT_ERROR_GRAPH_INTERNAL_EVENT,
            "an event that belongs to a graph was used by other work";
        0x7ff00001 ZE_RESULT_EXP_ERROR_DEVICE_IS_NOT_VERTEX => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the device has no place in the interconnect's topology";
        0x7ff00002 ZE_RESULT_EXP_ERROR_VERTEX_IS_NOT_DEVICE => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "that point of the interconnect is something other than a device, such as a switch";
        0x7ff00003 ZE_RESULT_EXP_ERROR_REMOTE_DEVICE => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "that point of the interconnect is a device in another machine";
        0x7ff00004 ZE_RESULT_EXP_ERROR_OPERANDS_INCOMPATIBLE => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "two ray-tracing formats cannot be mixed";
        0x7ff00005 ZE_RESULT_EXP_RTAS_BUILD_RETRY => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "a ray-tracing structure outgrew its buffer";
        0x7ff00006 ZE_RESULT_EXP_RTAS_BUILD_DEFERRED => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "a ray-tracing structure will be built once threads join the work";
        0x7ffffffe ZE_RESULT_ERROR_UNKNOWN => UR_RESULT_ERROR_UNKNOWN,
            "the driver failed and gives no reason",
            "set NEOReadDebugKeys=1 and PrintDebugMessages=1 to hear more from Intel's driver";
    },
};

#[cfg(test)]
mod tests {
    use c_api::Declaration;
    use c_api::headers::Headers;

    use super::*;

    #[test]
    #[ignore = "needs scripts/install-packages"]
    fn every_code_in_the_header_is_mapped_under_its_number() {
        let include = c_api::packages::folder("level-zero-headers").join("usr/include");
        let headers = Headers::new("#include <level_zero/ze_api.h>", [include]);
        let mut names = headers.enumerators_beside("ZE_RESULT_SUCCESS");
        names.retain(|name| name != "ZE_RESULT_SUCCESS" && name != "ZE_RESULT_FORCE_UINT32");
        let declare = |name: &String| {
            let code = LEVEL_ZERO.codes.iter().find(|code| code.name == name);
            let code = code.unwrap_or_else(|| panic!("{name} is not mapped"));
            Declaration::Value { name: code.name, value: code.value.into() }
        };
        let values: Vec<_> = names.iter().map(declare).collect();
        headers.check(&values).unwrap_or_else(|report| panic!("{report}"));
    }

    #[test]
    fn only_the_drivers_own_unknown_and_newer_numbers_are_unknown() {
        let unknown = LEVEL_ZERO.codes.iter().filter(|code| code.result == UR_RESULT_ERROR_UNKNOWN);
        assert_eq!(unknown.map(|code| code.name).collect::<Vec<_>>(), ["ZE_RESULT_ERROR_UNKNOWN"]);
        let newer = Status(ze_result_t(0x7800_0fff));
        assert_eq!(newer.result(Purpose::General), UR_RESULT_ERROR_UNKNOWN);
        assert!(LEVEL_ZERO.codes.is_sorted_by(|a, b| a.value < b.value));
    }

    #[test]
    fn the_result_depends_on_the_call() {
        let build = Status(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
        let link = UR_RESULT_ERROR_PROGRAM_LINK_FAILURE;
        assert_eq!(build.result(Purpose::Build(link)), link);
        assert_eq!(build.result(Purpose::LoadImage), UR_RESULT_ERROR_INVALID_BINARY);
        let full = Status(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
        assert_eq!(full.result(Purpose::DeviceMemory), UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
        assert_eq!(full.result(Purpose::HostMemory), UR_RESULT_ERROR_OUT_OF_HOST_MEMORY);
    }
}
