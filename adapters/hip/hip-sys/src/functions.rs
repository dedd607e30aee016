//! HIP's functions.

use std::ffi::{c_char, c_int, c_uchar, c_uint, c_ulonglong, c_ushort, c_void};

use crate::types::*;

c_api::functions! {
    /// What every release of `libamdhip64.so` has, so that an old one can be named.
    pub struct AnyHip {
        fn hipDriverGetVersion(version: *mut c_int) -> hipError_t;
    }
}

c_api::functions! {
    /// The functions of `libamdhip64.so.6` and `libamdhip64.so.7`.
    pub struct Hip {
        fn hipGetErrorName(error: hipError_t) -> *const c_char;
        fn hipGetErrorString(error: hipError_t) -> *const c_char;
        fn hipGetLastError() -> hipError_t;

        fn hipGetDeviceCount(count: *mut c_int) -> hipError_t;
        // The name without a suffix keeps the layout of ROCm 5.
        fn hipGetDevicePropertiesR0600(
            properties: *mut hipDeviceProp_tR0600,
            device: c_int,
        ) -> hipError_t;
        fn hipDeviceGetAttribute(
            value: *mut c_int,
            attribute: hipDeviceAttribute_t,
            device: c_int,
        ) -> hipError_t;
        fn hipDeviceGetPCIBusId(address: *mut c_char, capacity: c_int, device: c_int) -> hipError_t;
        fn hipDeviceGetP2PAttribute(
            value: *mut c_int,
            attribute: hipDeviceP2PAttr,
            device: c_int,
            peer: c_int,
        ) -> hipError_t;
        fn hipGetDevice(device: *mut c_int) -> hipError_t;
        fn hipSetDevice(device: c_int) -> hipError_t;
        fn hipDeviceGetStreamPriorityRange(least: *mut c_int, greatest: *mut c_int) -> hipError_t;
        fn hipDeviceEnablePeerAccess(peer: c_int, flags: c_uint) -> hipError_t;
        fn hipDeviceDisablePeerAccess(peer: c_int) -> hipError_t;

        fn hipMemGetInfo(free: *mut usize, total: *mut usize) -> hipError_t;
        fn hipMalloc(at: *mut *mut c_void, size: usize) -> hipError_t;
        fn hipMallocManaged(at: *mut *mut c_void, size: usize, flags: c_uint) -> hipError_t;
        fn hipFree(at: *mut c_void) -> hipError_t;
        fn hipHostMalloc(at: *mut *mut c_void, size: usize, flags: c_uint) -> hipError_t;
        fn hipHostFree(at: *mut c_void) -> hipError_t;
        fn hipHostRegister(at: *mut c_void, size: usize, flags: c_uint) -> hipError_t;
        fn hipHostUnregister(at: *mut c_void) -> hipError_t;
        fn hipPointerGetAttributes(
            attributes: *mut hipPointerAttribute_t,
            at: *const c_void,
        ) -> hipError_t;
        fn hipMemAdvise(
            at: *const c_void,
            size: usize,
            advice: hipMemoryAdvise,
            device: c_int,
        ) -> hipError_t;
        fn hipIpcGetMemHandle(handle: *mut hipIpcMemHandle_t, at: *mut c_void) -> hipError_t;
        fn hipIpcOpenMemHandle(
            at: *mut *mut c_void,
            handle: hipIpcMemHandle_t,
            flags: c_uint,
        ) -> hipError_t;
        fn hipIpcCloseMemHandle(at: *mut c_void) -> hipError_t;

        fn hipMemGetAllocationGranularity(
            granularity: *mut usize,
            properties: *const hipMemAllocationProp,
            which: hipMemAllocationGranularity_flags,
        ) -> hipError_t;
        fn hipMemAddressReserve(
            at: *mut *mut c_void,
            size: usize,
            alignment: usize,
            near: *mut c_void,
            flags: c_ulonglong,
        ) -> hipError_t;
        fn hipMemAddressFree(at: *mut c_void, size: usize) -> hipError_t;
        fn hipMemCreate(
            handle: *mut hipMemGenericAllocationHandle_t,
            size: usize,
            properties: *const hipMemAllocationProp,
            flags: c_ulonglong,
        ) -> hipError_t;
        fn hipMemRelease(handle: hipMemGenericAllocationHandle_t) -> hipError_t;
        fn hipMemMap(
            at: *mut c_void,
            size: usize,
            offset: usize,
            handle: hipMemGenericAllocationHandle_t,
            flags: c_ulonglong,
        ) -> hipError_t;
        fn hipMemUnmap(at: *mut c_void, size: usize) -> hipError_t;
        fn hipMemSetAccess(
            at: *mut c_void,
            size: usize,
            access: *const hipMemAccessDesc,
            count: usize,
        ) -> hipError_t;

        fn hipMemGetAddressRange(
            start: *mut *mut c_void,
            size: *mut usize,
            at: *mut c_void,
        ) -> hipError_t;
        fn hipStreamCreateWithPriority(
            stream: *mut hipStream_t,
            flags: c_uint,
            priority: c_int,
        ) -> hipError_t;
        fn hipStreamDestroy(stream: hipStream_t) -> hipError_t;
        fn hipStreamSynchronize(stream: hipStream_t) -> hipError_t;
        fn hipStreamWaitEvent(stream: hipStream_t, event: hipEvent_t, flags: c_uint) -> hipError_t;
        fn hipMemcpyAsync(
            to: *mut c_void,
            from: *const c_void,
            size: usize,
            kind: hipMemcpyKind,
            stream: hipStream_t,
        ) -> hipError_t;
        fn hipMemcpy2DAsync(
            to: *mut c_void,
            to_pitch: usize,
            from: *const c_void,
            from_pitch: usize,
            width: usize,
            rows: usize,
            kind: hipMemcpyKind,
            stream: hipStream_t,
        ) -> hipError_t;
        fn hipMemsetD8Async(
            to: hipDeviceptr_t,
            value: c_uchar,
            count: usize,
            stream: hipStream_t,
        ) -> hipError_t;
        fn hipMemsetD16Async(
            to: hipDeviceptr_t,
            value: c_ushort,
            count: usize,
            stream: hipStream_t,
        ) -> hipError_t;
        fn hipMemsetD32Async(
            to: hipDeviceptr_t,
            value: c_int,
            count: usize,
            stream: hipStream_t,
        ) -> hipError_t;
        fn hipMemPrefetchAsync(
            at: *const c_void,
            size: usize,
            device: c_int,
            stream: hipStream_t,
        ) -> hipError_t;
        fn hipLaunchHostFunc(
            stream: hipStream_t,
            function: hipHostFn_t,
            data: *mut c_void,
        ) -> hipError_t;

        fn hipMalloc3DArray(
            array: *mut hipArray_t,
            format: *const hipChannelFormatDesc,
            sides: hipExtent,
            flags: c_uint,
        ) -> hipError_t;
        fn hipFreeArray(array: hipArray_t) -> hipError_t;
        fn hipGetChannelDesc(
            format: *mut hipChannelFormatDesc,
            array: hipArray_const_t,
        ) -> hipError_t;
        fn hipDrvMemcpy3DAsync(copy: *const HIP_MEMCPY3D, stream: hipStream_t) -> hipError_t;
        fn hipCreateSurfaceObject(
            surface: *mut hipSurfaceObject_t,
            resource: *const hipResourceDesc,
        ) -> hipError_t;
        fn hipDestroySurfaceObject(surface: hipSurfaceObject_t) -> hipError_t;
        fn hipCreateTextureObject(
            texture: *mut hipTextureObject_t,
            resource: *const hipResourceDesc,
            sampler: *const hipTextureDesc,
            view: hipResourceView,
        ) -> hipError_t;
        fn hipDestroyTextureObject(texture: hipTextureObject_t) -> hipError_t;

        fn hipEventCreateWithFlags(event: *mut hipEvent_t, flags: c_uint) -> hipError_t;
        fn hipEventDestroy(event: hipEvent_t) -> hipError_t;
        fn hipEventRecord(event: hipEvent_t, stream: hipStream_t) -> hipError_t;
        fn hipEventQuery(event: hipEvent_t) -> hipError_t;
        fn hipEventElapsedTime(
            milliseconds: *mut f32,
            from: hipEvent_t,
            to: hipEvent_t,
        ) -> hipError_t;

        fn hipModuleLoadData(module: *mut hipModule_t, image: *const c_void) -> hipError_t;
        fn hipModuleUnload(module: hipModule_t) -> hipError_t;
        fn hipKernelNameRef(function: hipFunction_t) -> *const c_char;
        fn hipModuleGetFunction(
            function: *mut hipFunction_t,
            module: hipModule_t,
            name: *const c_char,
        ) -> hipError_t;
        fn hipModuleGetGlobal(
            at: *mut hipDeviceptr_t,
            size: *mut usize,
            module: hipModule_t,
            name: *const c_char,
        ) -> hipError_t;
        fn hipFuncGetAttribute(
            value: *mut c_int,
            attribute: hipFunction_attribute,
            function: hipFunction_t,
        ) -> hipError_t;
        fn hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
            groups: *mut c_int,
            function: hipFunction_t,
            group_size: c_int,
            shared_bytes: usize,
        ) -> hipError_t;
        fn hipModuleLaunchKernel(
            function: hipFunction_t,
            groups_x: c_uint,
            groups_y: c_uint,
            groups_z: c_uint,
            threads_x: c_uint,
            threads_y: c_uint,
            threads_z: c_uint,
            shared_bytes: c_uint,
            stream: hipStream_t,
            parameters: *mut *mut c_void,
            extra: *mut *mut c_void,
        ) -> hipError_t;
        fn hipModuleLaunchCooperativeKernel(
            function: hipFunction_t,
            groups_x: c_uint,
            groups_y: c_uint,
            groups_z: c_uint,
            threads_x: c_uint,
            threads_y: c_uint,
            threads_z: c_uint,
            shared_bytes: c_uint,
            stream: hipStream_t,
            parameters: *mut *mut c_void,
        ) -> hipError_t;

        fn hipStreamBeginCapture(stream: hipStream_t, mode: hipStreamCaptureMode) -> hipError_t;
        fn hipStreamEndCapture(stream: hipStream_t, graph: *mut hipGraph_t) -> hipError_t;
        fn hipGraphInstantiateWithFlags(
            executable: *mut hipGraphExec_t,
            graph: hipGraph_t,
            flags: c_ulonglong,
        ) -> hipError_t;
        fn hipGraphLaunch(executable: hipGraphExec_t, stream: hipStream_t) -> hipError_t;
        fn hipGraphExecDestroy(executable: hipGraphExec_t) -> hipError_t;
        fn hipGraphDestroy(graph: hipGraph_t) -> hipError_t;
    }
}
