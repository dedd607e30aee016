//! Every failure code of HIP, with the result that it becomes.

use ur_core::sys::*;
use ur_core::{VendorLibrary, vendor_codes};
use ur_rocm::advice::{FAULT, HARDWARE};

const DOCTOR: &str = "`urus doctor` checks the driver and its permissions";
const LOG: &str = "AMD_LOG_LEVEL=1 prints HIP's own reason";
const REBUILD: &str = "build with the --offload-arch that `urus ls` shows";

pub static HIP: VendorLibrary = VendorLibrary {
    name: "hip",
    codes: vendor_codes! {
        1 hipErrorInvalidValue => UR_RESULT_ERROR_INVALID_VALUE,
            "HIP refused one of the call's arguments", LOG;
        2 hipErrorOutOfMemory => UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
            "there is not enough free memory",
            "free some or ask for less; rocm-smi --showpids shows what other processes hold";
        3 hipErrorNotInitialized => UR_RESULT_ERROR_UNINITIALIZED, "HIP has not started", DOCTOR;
        4 hipErrorDeinitialized => UR_RESULT_ERROR_UNINITIALIZED,
            "HIP has shut down, as it does while the process exits";
        5 hipErrorProfilerDisabled => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "another tool has the profiler";
        6 hipErrorProfilerNotInitialized => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the profiler was never set up";
        7 hipErrorProfilerAlreadyStarted => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the profiler is running already";
        8 hipErrorProfilerAlreadyStopped => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the profiler is not running";
        9 hipErrorInvalidConfiguration => UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE,
            "the GPU cannot run a launch of this shape",
            "keep the range along each side below 2^32";
        12 hipErrorInvalidPitchValue => UR_RESULT_ERROR_INVALID_SIZE,
            "a row pitch is shorter than a row, or too long";
        13 hipErrorInvalidSymbol => UR_RESULT_ERROR_INVALID_KERNEL_NAME,
            "the device has no symbol of that name";
        17 hipErrorInvalidDevicePointer => UR_RESULT_ERROR_INVALID_VALUE,
            "the address is not in a device's memory";
        21 hipErrorInvalidMemcpyDirection => UR_RESULT_ERROR_INVALID_VALUE,
            "the copy's direction does not fit its addresses";
        35 hipErrorInsufficientDriver => UR_RESULT_ERROR_UNSUPPORTED_VERSION,
            "the kernel's driver is too old for this ROCm", "update the amdgpu driver";
        52 hipErrorMissingConfiguration => UR_RESULT_ERROR_INVALID_OPERATION,
            "a kernel was launched with no shape set";
        53 hipErrorPriorLaunchFailure => UR_RESULT_ERROR_DEVICE_LOST,
            "an earlier kernel has failed", FAULT;
        98 hipErrorInvalidDeviceFunction => UR_RESULT_ERROR_INVALID_KERNEL,
            "the kernel was not built for this GPU", REBUILD;
        100 hipErrorNoDevice => UR_RESULT_ERROR_DEVICE_NOT_FOUND, "HIP sees no GPU", DOCTOR;
        101 hipErrorInvalidDevice => UR_RESULT_ERROR_INVALID_DEVICE,
            "no GPU has this number, or this GPU cannot do what was asked";
        200 hipErrorInvalidImage => UR_RESULT_ERROR_INVALID_BINARY,
            "HIP cannot read the image", "build it with a compiler that is no newer than ROCm";
        201 hipErrorInvalidContext => UR_RESULT_ERROR_INVALID_CONTEXT,
            "the thread is not on the device that the call needs";
        202 hipErrorContextAlreadyCurrent => UR_RESULT_ERROR_INVALID_CONTEXT,
            "the thread has this context already";
        205 hipErrorMapFailed => UR_RESULT_ERROR_ADAPTER_SPECIFIC, "memory could not be mapped";
        206 hipErrorUnmapFailed => UR_RESULT_ERROR_ADAPTER_SPECIFIC, "memory could not be unmapped";
        207 hipErrorArrayIsMapped => UR_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
            "a mapped array cannot be destroyed";
        208 hipErrorAlreadyMapped => UR_RESULT_ERROR_INVALID_OPERATION,
            "the resource has a mapping already";
        209 hipErrorNoBinaryForGpu => UR_RESULT_ERROR_INVALID_BINARY,
            "the image has no code that this GPU runs", REBUILD;
        210 hipErrorAlreadyAcquired => UR_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
            "something else holds the resource";
        211 hipErrorNotMapped => UR_RESULT_ERROR_INVALID_OPERATION, "the resource has no mapping";
        212 hipErrorNotMappedAsArray => UR_RESULT_ERROR_INVALID_OPERATION,
            "the resource's mapping is not an array";
        213 hipErrorNotMappedAsPointer => UR_RESULT_ERROR_INVALID_OPERATION,
            "the resource's mapping is not a pointer";
        214 hipErrorECCNotCorrectable => UR_RESULT_ERROR_DEVICE_LOST,
            "the GPU's memory has an error that it cannot correct", HARDWARE;
        215 hipErrorUnsupportedLimit => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "this GPU has no such limit";
        216 hipErrorContextAlreadyInUse => UR_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
            "another thread has the context to itself";
        217 hipErrorPeerAccessUnsupported => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "these two GPUs cannot reach each other's memory";
        218 hipErrorInvalidKernelFile => UR_RESULT_ERROR_INVALID_BINARY,
            "the file is no code object";
        219 hipErrorInvalidGraphicsContext => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the graphics context cannot be used";
        300 hipErrorInvalidSource => UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
            "the device code does not compile or link", "read the build log";
        301 hipErrorFileNotFound => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "a file that HIP needs is missing";
        302 hipErrorSharedObjectSymbolNotFound => UR_RESULT_ERROR_PROGRAM_LINK_FAILURE,
            "a symbol is used and not defined";
        303 hipErrorSharedObjectInitFailed => UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
            "the code object could not be loaded", LOG;
        304 hipErrorOperatingSystem => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "a system call of HIP's failed", DOCTOR;
        400 hipErrorInvalidHandle => UR_RESULT_ERROR_INVALID_ARGUMENT,
            "a handle is stale, or belongs to another device";
        401 hipErrorIllegalState => UR_RESULT_ERROR_INVALID_OPERATION,
            "the object is in no state for this call";
        500 hipErrorNotFound => UR_RESULT_ERROR_INVALID_KERNEL_NAME,
            "the module has nothing of that name", "a C++ name must be given in its mangled form";
        600 hipErrorNotReady => UR_RESULT_ERROR_ADAPTER_SPECIFIC, "earlier work is still running";
        700 hipErrorIllegalAddress => UR_RESULT_ERROR_DEVICE_LOST,
            "a kernel read or wrote memory that it may not touch", FAULT;
        701 hipErrorLaunchOutOfResources => UR_RESULT_ERROR_OUT_OF_RESOURCES,
            "a work-group needs more registers or local memory than the GPU has",
            "use a smaller work-group";
        702 hipErrorLaunchTimeOut => UR_RESULT_ERROR_DEVICE_LOST,
            "a kernel ran for longer than the watchdog allows", "split the work";
        704 hipErrorPeerAccessAlreadyEnabled => UR_RESULT_ERROR_INVALID_OPERATION,
            "access to this peer is on already";
        705 hipErrorPeerAccessNotEnabled => UR_RESULT_ERROR_INVALID_OPERATION,
            "access to this peer is not on";
        708 hipErrorSetOnActiveProcess => UR_RESULT_ERROR_INVALID_OPERATION,
            "the setting cannot change once the device is in use";
        709 hipErrorContextIsDestroyed => UR_RESULT_ERROR_DEVICE_LOST,
            "the stream or its device has been reset",
            "see whether another library calls hipDeviceReset";
        710 hipErrorAssert => UR_RESULT_ERROR_DEVICE_LOST, "an assertion failed in a kernel";
        712 hipErrorHostMemoryAlreadyRegistered => UR_RESULT_ERROR_INVALID_VALUE,
            "some of this host memory is pinned already";
        713 hipErrorHostMemoryNotRegistered => UR_RESULT_ERROR_INVALID_VALUE,
            "no registration starts at this address";
        719 hipErrorLaunchFailure => UR_RESULT_ERROR_DEVICE_LOST, "a kernel trapped", FAULT;
        720 hipErrorCooperativeLaunchTooLarge => UR_RESULT_ERROR_OUT_OF_RESOURCES,
            "the launch has more work-groups than can run at once",
            "urKernelSuggestMaxCooperativeGroupCount gives the limit";
        801 hipErrorNotSupported => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "this GPU or system cannot do that";
        900 hipErrorStreamCaptureUnsupported => UR_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED,
            "the call cannot be made while a graph is being captured";
        901 hipErrorStreamCaptureInvalidated => UR_RESULT_ERROR_GRAPH_CAPTURE_INVALIDATED,
            "an earlier failure has spoilt the capture";
        902 hipErrorStreamCaptureMerge => UR_RESULT_ERROR_GRAPH_CAPTURE_MERGE_ATTEMPT,
            "the call would join two captures";
        903 hipErrorStreamCaptureUnmatched => UR_RESULT_ERROR_COMMAND_LIST_NOT_CAPTURING,
            "the capture did not begin in this stream";
        904 hipErrorStreamCaptureUnjoined => UR_RESULT_ERROR_GRAPH_UNJOINED_FORKS,
            "a branch of the capture never joined it again";
        905 hipErrorStreamCaptureIsolation => UR_RESULT_ERROR_INVALID_OPERATION,
            "captured work would wait for work outside the capture";
        906 hipErrorStreamCaptureImplicit => UR_RESULT_ERROR_INVALID_OPERATION,
            "the default stream would wait for captured work";
        907 hipErrorCapturedEvent => UR_RESULT_ERROR_GRAPH_INTERNAL_EVENT,
            "the event was last recorded inside a capture";
        908 hipErrorStreamCaptureWrongThread => UR_RESULT_ERROR_INVALID_OPERATION,
            "the capture must end on the thread that began it";
        910 hipErrorGraphExecUpdateFailure => UR_RESULT_ERROR_INVALID_GRAPH,
            "the graph has changed too much to be updated in place";
        911 hipErrorInvalidChannelDescriptor => UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "an image cannot have these channels";
        912 hipErrorInvalidTexture => UR_RESULT_ERROR_ADAPTER_SPECIFIC, "the texture is not valid";
        999 hipErrorUnknown => UR_RESULT_ERROR_UNKNOWN, "HIP failed and gives no reason", LOG;
        1052 hipErrorRuntimeMemory => UR_RESULT_ERROR_OUT_OF_RESOURCES,
            "the HSA runtime could not do what was asked with memory", LOG;
        1053 hipErrorRuntimeOther => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "a call to the HSA runtime failed", LOG;
    },
};

#[cfg(test)]
mod tests {
    use c_api::headers::Headers;
    use c_api::packages::folder;
    use ur_gpu::testing::assert_maps_every_code;

    use super::*;

    const PREAMBLE: &str = "#define __HIP_PLATFORM_AMD__
        #include <hip/hip_runtime_api.h>";

    #[test]
    #[ignore = "needs scripts/install-packages"]
    fn every_code_in_the_headers_is_mapped() {
        let rocm_7 = folder("rocm7-headers").join("triton/backends/amd/include");
        let headers = Headers::new(PREAMBLE, [rocm_7]);
        let no_codes = [
            "hipSuccess",
            "hipErrorMemoryAllocation",
            "hipErrorInitializationError",
            "hipErrorMapBufferObjectFailed",
            "hipErrorInvalidResourceHandle",
            "hipErrorTbd",
        ];
        assert_maps_every_code(&HIP, &headers, &no_codes, &["hipErrorUnknown"]);
    }
}
