//! Every failure code of the CUDA driver and of NVRTC, with the result that it becomes.
//!
//! A fault after which the driver refuses all work in the context is `DEVICE_LOST`.

use ur_core::sys::*;
use ur_core::{VendorLibrary, vendor_codes};

const FAULT: &str = "UR_LAUNCH_BLOCKING=1 pins it to one launch, and `urus check` to one access";
const HARDWARE: &str = "look for Xid lines in dmesg; the GPU may need a reset";
const UPDATE: &str = "update NVIDIA's driver";

pub static CUDA: VendorLibrary = VendorLibrary {
    name: "cuda",
    codes: vendor_codes! {
        1 CUDA_ERROR_INVALID_VALUE => UR_RESULT_ERROR_INVALID_VALUE,
            "the driver refused one of the call's arguments";
        2 CUDA_ERROR_OUT_OF_MEMORY => UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
            "there is not enough free memory",
            "free some or ask for less; nvidia-smi shows what other processes hold";
        3 CUDA_ERROR_NOT_INITIALIZED => UR_RESULT_ERROR_UNINITIALIZED,
            "the driver has not started, or this process is a fork of one that used it",
            "start child processes with exec or spawn, not with fork alone";
        4 CUDA_ERROR_DEINITIALIZED => UR_RESULT_ERROR_UNINITIALIZED,
            "the driver has shut down, as it does while the process exits",
            "finish GPU work before main returns, and not in a static destructor";
        5 CUDA_ERROR_PROFILER_DISABLED => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "another tool has the profiler";
        6 CUDA_ERROR_PROFILER_NOT_INITIALIZED => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the profiler was never set up";
        7 CUDA_ERROR_PROFILER_ALREADY_STARTED => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the profiler is running already";
        8 CUDA_ERROR_PROFILER_ALREADY_STOPPED => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the profiler is not running";
        34 CUDA_ERROR_STUB_LIBRARY => UR_RESULT_ERROR_UNINITIALIZED,
            "the libcuda that was loaded is the toolkit's stub for linking",
            "take the toolkit's stubs folder off LD_LIBRARY_PATH";
        36 CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER => UR_RESULT_ERROR_UNSUPPORTED_VERSION,
            "the installed driver is too old for this call", UPDATE;
        46 CUDA_ERROR_DEVICE_UNAVAILABLE => UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE,
            "the GPU takes no new process now",
            "nvidia-smi shows its compute mode, and who is using it";
        100 CUDA_ERROR_NO_DEVICE => UR_RESULT_ERROR_DEVICE_NOT_FOUND,
            "the driver sees no GPU", "check nvidia-smi and CUDA_VISIBLE_DEVICES";
        101 CUDA_ERROR_INVALID_DEVICE => UR_RESULT_ERROR_INVALID_DEVICE,
            "no GPU has this number, or this GPU cannot do what was asked";
        102 CUDA_ERROR_DEVICE_NOT_LICENSED => UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE,
            "the virtual GPU has no licence";
        200 CUDA_ERROR_INVALID_IMAGE => UR_RESULT_ERROR_INVALID_BINARY,
            "the driver cannot read the image",
            "build it with a toolkit that is no newer than the driver";
        201 CUDA_ERROR_INVALID_CONTEXT => UR_RESULT_ERROR_INVALID_CONTEXT,
            "the thread has no context, or not the one that the call needs";
        202 CUDA_ERROR_CONTEXT_ALREADY_CURRENT => UR_RESULT_ERROR_INVALID_CONTEXT,
            "the thread has this context already";
        205 CUDA_ERROR_MAP_FAILED => UR_RESULT_ERROR_ADAPTER_SPECIFIC, "memory could not be mapped";
        206 CUDA_ERROR_UNMAP_FAILED => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "memory could not be unmapped";
        207 CUDA_ERROR_ARRAY_IS_MAPPED => UR_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
            "a mapped array cannot be destroyed";
        208 CUDA_ERROR_ALREADY_MAPPED => UR_RESULT_ERROR_INVALID_OPERATION,
            "the resource has a mapping already";
        209 CUDA_ERROR_NO_BINARY_FOR_GPU => UR_RESULT_ERROR_INVALID_BINARY,
            "the image has no code that this GPU runs",
            "build for this GPU's architecture, or include PTX";
        210 CUDA_ERROR_ALREADY_ACQUIRED => UR_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
            "something else holds the resource";
        211 CUDA_ERROR_NOT_MAPPED => UR_RESULT_ERROR_INVALID_OPERATION,
            "the resource has no mapping";
        212 CUDA_ERROR_NOT_MAPPED_AS_ARRAY => UR_RESULT_ERROR_INVALID_OPERATION,
            "the resource's mapping is not an array";
        213 CUDA_ERROR_NOT_MAPPED_AS_POINTER => UR_RESULT_ERROR_INVALID_OPERATION,
            "the resource's mapping is not a pointer";
        214 CUDA_ERROR_ECC_UNCORRECTABLE => UR_RESULT_ERROR_DEVICE_LOST,
            "the GPU's memory has an error that it cannot correct", HARDWARE;
        215 CUDA_ERROR_UNSUPPORTED_LIMIT => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "this GPU has no such limit";
        216 CUDA_ERROR_CONTEXT_ALREADY_IN_USE => UR_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
            "another thread has the context to itself";
        217 CUDA_ERROR_PEER_ACCESS_UNSUPPORTED => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "these two GPUs cannot reach each other's memory";
        218 CUDA_ERROR_INVALID_PTX => UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
            "the driver could not compile the PTX", "read the build log";
        219 CUDA_ERROR_INVALID_GRAPHICS_CONTEXT => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the graphics context cannot be used";
        220 CUDA_ERROR_NVLINK_UNCORRECTABLE => UR_RESULT_ERROR_DEVICE_LOST,
            "an NVLink has an error that it cannot correct", HARDWARE;
        221 CUDA_ERROR_JIT_COMPILER_NOT_FOUND => UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE,
            "the driver's PTX compiler is missing",
            "install libnvidia-ptxjitcompiler, of the driver's own version";
        222 CUDA_ERROR_UNSUPPORTED_PTX_VERSION => UR_RESULT_ERROR_INVALID_BINARY,
            "the PTX is from a toolkit that is newer than the driver", UPDATE;
        223 CUDA_ERROR_JIT_COMPILATION_DISABLED => UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE,
            "compiling PTX is switched off", "unset CUDA_DISABLE_PTX_JIT";
        224 CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "this GPU cannot be shared out in that way";
        225 CUDA_ERROR_UNSUPPORTED_DEVSIDE_SYNC => UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
            "a kernel waits for the whole device, which this GPU cannot do";
        226 CUDA_ERROR_CONTAINED => UR_RESULT_ERROR_DEVICE_LOST,
            "the GPU stopped a bad access to a peer, or a hardware fault", HARDWARE;
        300 CUDA_ERROR_INVALID_SOURCE => UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
            "the device code does not compile or link", "read the build log";
        301 CUDA_ERROR_FILE_NOT_FOUND => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "a file that the driver needs is missing";
        302 CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND => UR_RESULT_ERROR_PROGRAM_LINK_FAILURE,
            "a symbol is used and not defined";
        303 CUDA_ERROR_SHARED_OBJECT_INIT_FAILED => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "a shared object failed to start";
        304 CUDA_ERROR_OPERATING_SYSTEM => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "a system call of the driver's failed",
            "check the sandbox's rules, ulimit, and access to /dev/nvidia*";
        400 CUDA_ERROR_INVALID_HANDLE => UR_RESULT_ERROR_INVALID_ARGUMENT,
            "a handle is stale, or belongs to another context";
        401 CUDA_ERROR_ILLEGAL_STATE => UR_RESULT_ERROR_INVALID_OPERATION,
            "the object is in no state for this call";
        402 CUDA_ERROR_LOSSY_QUERY => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the answer would leave out something that matters";
        500 CUDA_ERROR_NOT_FOUND => UR_RESULT_ERROR_INVALID_KERNEL_NAME,
            "the module has nothing of that name", "a C++ name must be given in its mangled form";
        600 CUDA_ERROR_NOT_READY => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "earlier work is still running";
        700 CUDA_ERROR_ILLEGAL_ADDRESS => UR_RESULT_ERROR_DEVICE_LOST,
            "a kernel read or wrote memory that it may not touch", FAULT;
        701 CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES => UR_RESULT_ERROR_OUT_OF_RESOURCES,
            "a work-group needs more registers than the GPU has, or its arguments do not fit",
            "use a smaller work-group";
        702 CUDA_ERROR_LAUNCH_TIMEOUT => UR_RESULT_ERROR_DEVICE_LOST,
            "a kernel ran for longer than the display's watchdog allows",
            "split the work, or use a GPU that drives no display";
        703 CUDA_ERROR_LAUNCH_INCOMPATIBLE_TEXTURING => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the launch mixes ways of using textures";
        704 CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED => UR_RESULT_ERROR_INVALID_OPERATION,
            "access to this peer is on already";
        705 CUDA_ERROR_PEER_ACCESS_NOT_ENABLED => UR_RESULT_ERROR_INVALID_OPERATION,
            "access to this peer is not on";
        708 CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE => UR_RESULT_ERROR_INVALID_OPERATION,
            "the device's shared context is in use already";
        709 CUDA_ERROR_CONTEXT_IS_DESTROYED => UR_RESULT_ERROR_DEVICE_LOST,
            "the context has been destroyed", "see whether another library calls cudaDeviceReset";
        710 CUDA_ERROR_ASSERT => UR_RESULT_ERROR_DEVICE_LOST,
            "an assertion failed in a kernel", "the driver has printed its file and line";
        711 CUDA_ERROR_TOO_MANY_PEERS => UR_RESULT_ERROR_OUT_OF_RESOURCES,
            "the GPU has as many peers as it can have";
        712 CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED => UR_RESULT_ERROR_INVALID_VALUE,
            "some of this host memory is pinned already";
        713 CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED => UR_RESULT_ERROR_INVALID_VALUE,
            "no registration starts at this address";
        714 CUDA_ERROR_HARDWARE_STACK_ERROR => UR_RESULT_ERROR_DEVICE_LOST,
            "a kernel overflowed or damaged its stack", FAULT;
        715 CUDA_ERROR_ILLEGAL_INSTRUCTION => UR_RESULT_ERROR_DEVICE_LOST,
            "a kernel reached an instruction that is not valid", FAULT;
        716 CUDA_ERROR_MISALIGNED_ADDRESS => UR_RESULT_ERROR_DEVICE_LOST,
            "a kernel used an address that is not aligned for its type", FAULT;
        717 CUDA_ERROR_INVALID_ADDRESS_SPACE => UR_RESULT_ERROR_DEVICE_LOST,
            "a kernel used an instruction on the wrong kind of memory", FAULT;
        718 CUDA_ERROR_INVALID_PC => UR_RESULT_ERROR_DEVICE_LOST,
            "a kernel jumped to where there is no code", FAULT;
        719 CUDA_ERROR_LAUNCH_FAILED => UR_RESULT_ERROR_DEVICE_LOST,
            "a kernel trapped, often by running past its local memory", FAULT;
        720 CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE => UR_RESULT_ERROR_OUT_OF_RESOURCES,
            "the launch has more work-groups than can run at once",
            "urKernelSuggestMaxCooperativeGroupCount gives the limit";
        721 CUDA_ERROR_TENSOR_MEMORY_LEAK => UR_RESULT_ERROR_DEVICE_LOST,
            "a kernel ended without freeing its tensor memory";
        800 CUDA_ERROR_NOT_PERMITTED => UR_RESULT_ERROR_INVALID_OPERATION,
            "the call is forbidden here, as any is inside a host task";
        801 CUDA_ERROR_NOT_SUPPORTED => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "this GPU or system cannot do that";
        802 CUDA_ERROR_SYSTEM_NOT_READY => UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE,
            "a service that the GPUs need is not running",
            "on a machine with NVSwitch, start nvidia-fabricmanager";
        803 CUDA_ERROR_SYSTEM_DRIVER_MISMATCH => UR_RESULT_ERROR_UNSUPPORTED_VERSION,
            "libcuda and the kernel's module are of different versions",
            "reboot after a driver update; in a container, use the host's libcuda";
        804 CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE => UR_RESULT_ERROR_UNSUPPORTED_VERSION,
            "this GPU cannot use the forward-compatible libcuda",
            "take the cuda-compat folder off the library path";
        805 CUDA_ERROR_MPS_CONNECTION_FAILED => UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE,
            "the MPS daemon cannot be reached";
        806 CUDA_ERROR_MPS_RPC_FAILURE => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "a request to the MPS server failed";
        807 CUDA_ERROR_MPS_SERVER_NOT_READY => UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE,
            "the MPS server takes no clients yet";
        808 CUDA_ERROR_MPS_MAX_CLIENTS_REACHED => UR_RESULT_ERROR_OUT_OF_RESOURCES,
            "the MPS server has all the clients that it can take";
        809 CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED => UR_RESULT_ERROR_OUT_OF_RESOURCES,
            "the MPS server has no connection to spare";
        810 CUDA_ERROR_MPS_CLIENT_TERMINATED => UR_RESULT_ERROR_DEVICE_LOST,
            "the MPS server has ended this process's work";
        811 CUDA_ERROR_CDP_NOT_SUPPORTED => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "kernels cannot launch kernels in this set-up";
        812 CUDA_ERROR_CDP_VERSION_MISMATCH => UR_RESULT_ERROR_UNSUPPORTED_VERSION,
            "the modules mix two versions of launching from kernels";
        900 CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED => UR_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED,
            "the call cannot be made while a graph is being captured";
        901 CUDA_ERROR_STREAM_CAPTURE_INVALIDATED => UR_RESULT_ERROR_GRAPH_CAPTURE_INVALIDATED,
            "an earlier failure has spoilt the capture";
        902 CUDA_ERROR_STREAM_CAPTURE_MERGE => UR_RESULT_ERROR_GRAPH_CAPTURE_MERGE_ATTEMPT,
            "the call would join two captures";
        903 CUDA_ERROR_STREAM_CAPTURE_UNMATCHED => UR_RESULT_ERROR_COMMAND_LIST_NOT_CAPTURING,
            "the capture did not begin in this stream";
        904 CUDA_ERROR_STREAM_CAPTURE_UNJOINED => UR_RESULT_ERROR_GRAPH_UNJOINED_FORKS,
            "a branch of the capture never joined it again";
        905 CUDA_ERROR_STREAM_CAPTURE_ISOLATION => UR_RESULT_ERROR_INVALID_OPERATION,
            "captured work would wait for work outside the capture";
        906 CUDA_ERROR_STREAM_CAPTURE_IMPLICIT => UR_RESULT_ERROR_INVALID_OPERATION,
            "the default stream would wait for captured work";
        907 CUDA_ERROR_CAPTURED_EVENT => UR_RESULT_ERROR_GRAPH_INTERNAL_EVENT,
            "the event was last recorded inside a capture";
        908 CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD => UR_RESULT_ERROR_INVALID_OPERATION,
            "the capture must end on the thread that began it";
        909 CUDA_ERROR_TIMEOUT => UR_RESULT_ERROR_ADAPTER_SPECIFIC, "a wait ran out of time";
        910 CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE => UR_RESULT_ERROR_INVALID_GRAPH,
            "the graph has changed too much to be updated in place";
        911 CUDA_ERROR_EXTERNAL_DEVICE => UR_RESULT_ERROR_DEVICE_LOST,
            "a device that the GPU was waiting for has failed";
        912 CUDA_ERROR_INVALID_CLUSTER_SIZE => UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE,
            "the clusters do not fit the launch or the GPU";
        913 CUDA_ERROR_FUNCTION_NOT_LOADED => UR_RESULT_ERROR_INVALID_KERNEL,
            "the kernel has not been loaded yet";
        914 CUDA_ERROR_INVALID_RESOURCE_TYPE => UR_RESULT_ERROR_INVALID_VALUE,
            "a resource is of the wrong kind for this call";
        915 CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION => UR_RESULT_ERROR_INVALID_VALUE,
            "the resources given do not suffice, or do not go together";
        916 CUDA_ERROR_KEY_ROTATION => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "confidential computing could not change its keys";
        999 CUDA_ERROR_UNKNOWN => UR_RESULT_ERROR_UNKNOWN,
            "the driver failed and gives no reason", "look for NVRM and Xid lines in dmesg";
    },
};

pub static NVRTC: VendorLibrary = VendorLibrary {
    name: "nvrtc",
    codes: vendor_codes! {
        1 NVRTC_ERROR_OUT_OF_MEMORY => UR_RESULT_ERROR_OUT_OF_HOST_MEMORY,
            "the compiler ran out of host memory";
        2 NVRTC_ERROR_PROGRAM_CREATION_FAILURE => UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
            "the compiler could not take the source in";
        3 NVRTC_ERROR_INVALID_INPUT => UR_RESULT_ERROR_INVALID_VALUE,
            "the compiler refused one of the call's arguments";
        4 NVRTC_ERROR_INVALID_PROGRAM => UR_RESULT_ERROR_INVALID_PROGRAM,
            "the compiler does not know this program";
        5 NVRTC_ERROR_INVALID_OPTION => UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
            "the compiler does not know an option, or this GPU's architecture",
            "a GPU before sm_75 needs NVRTC 12";
        6 NVRTC_ERROR_COMPILATION => UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
            "the source does not compile", "read the build log; URUS_DUMP=FOLDER keeps the source";
        7 NVRTC_ERROR_BUILTIN_OPERATION_FAILURE => UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE,
            "the compiler could not load its built-in code",
            "put libnvrtc-builtins, of the same version, beside libnvrtc";
        8 NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION => UR_RESULT_ERROR_INVALID_OPERATION,
            "a name was added after compiling";
        9 NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION => UR_RESULT_ERROR_INVALID_OPERATION,
            "a mangled name was asked for before compiling";
        10 NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID => UR_RESULT_ERROR_INVALID_VALUE,
            "the expression names no kernel or variable";
        11 NVRTC_ERROR_INTERNAL_ERROR => UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
            "the compiler has met a fault of its own", "try another version of NVRTC";
        12 NVRTC_ERROR_TIME_FILE_WRITE_FAILED => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the compiler could not write its timings";
        13 NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "no precompiled header was asked for";
        14 NVRTC_ERROR_PCH_CREATE_HEAP_EXHAUSTED => UR_RESULT_ERROR_OUT_OF_HOST_MEMORY,
            "a precompiled header outgrew the room set aside for it";
        15 NVRTC_ERROR_PCH_CREATE => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "a precompiled header could not be made";
        16 NVRTC_ERROR_CANCELLED => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the compilation was called off";
        17 NVRTC_ERROR_TIME_TRACE_FILE_WRITE_FAILED => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the compiler could not write its trace";
    },
};

#[cfg(test)]
mod tests {
    use c_api::headers::Headers;
    use ur_gpu::testing::assert_maps_every_code;

    use super::*;

    #[test]
    #[ignore = "needs scripts/install-packages"]
    fn every_code_in_the_headers_is_mapped() {
        let include = c_api::packages::folder("cuda").join("nvidia/cu13/include");
        let headers = Headers::new("#include <cuda.h>\n#include <nvrtc.h>", [include]);
        assert_maps_every_code(&CUDA, &headers, &["CUDA_SUCCESS"], &["CUDA_ERROR_UNKNOWN"]);
        assert_maps_every_code(&NVRTC, &headers, &["NVRTC_SUCCESS"], &[]);
    }
}
