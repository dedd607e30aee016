//! The driver API's functions.

use std::ffi::{c_char, c_int, c_uchar, c_uint, c_ulonglong, c_ushort, c_void};

use crate::types::*;

c_api::functions! {
    /// The functions of `libcuda.so.1`.
    pub struct Cuda {
        fn cuInit(flags: c_uint) -> CUresult;
        fn cuDriverGetVersion(version: *mut c_int) -> CUresult;
        fn cuGetErrorName(error: CUresult, name: *mut *const c_char) -> CUresult;
        fn cuGetErrorString(error: CUresult, text: *mut *const c_char) -> CUresult;

        fn cuDeviceGetCount(count: *mut c_int) -> CUresult;
        fn cuDeviceGet(device: *mut CUdevice, ordinal: c_int) -> CUresult;
        fn cuDeviceGetName(name: *mut c_char, capacity: c_int, device: CUdevice) -> CUresult;
        fn cuDeviceGetUuid_v2(uuid: *mut CUuuid, device: CUdevice) -> CUresult;
        fn cuDeviceGetPCIBusId(address: *mut c_char, capacity: c_int, device: CUdevice) -> CUresult;
        fn cuDeviceTotalMem_v2(bytes: *mut usize, device: CUdevice) -> CUresult;
        fn cuDeviceGetAttribute(
            value: *mut c_int,
            attribute: CUdevice_attribute,
            device: CUdevice,
        ) -> CUresult;
        fn cuDeviceGetP2PAttribute(
            value: *mut c_int,
            attribute: CUdevice_P2PAttribute,
            device: CUdevice,
            peer: CUdevice,
        ) -> CUresult;

        fn cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice) -> CUresult;
        fn cuDevicePrimaryCtxRelease_v2(device: CUdevice) -> CUresult;
        fn cuCtxGetCurrent(context: *mut CUcontext) -> CUresult;
        fn cuCtxSetCurrent(context: CUcontext) -> CUresult;
        fn cuCtxGetStreamPriorityRange(least: *mut c_int, greatest: *mut c_int) -> CUresult;
        fn cuCtxEnablePeerAccess(peer: CUcontext, flags: c_uint) -> CUresult;
        fn cuCtxDisablePeerAccess(peer: CUcontext) -> CUresult;

        fn cuMemGetInfo_v2(free: *mut usize, total: *mut usize) -> CUresult;
        fn cuMemAlloc_v2(at: *mut CUdeviceptr, size: usize) -> CUresult;
        fn cuMemAllocManaged(at: *mut CUdeviceptr, size: usize, flags: c_uint) -> CUresult;
        fn cuMemFree_v2(at: CUdeviceptr) -> CUresult;
        fn cuMemHostAlloc(at: *mut *mut c_void, size: usize, flags: c_uint) -> CUresult;
        fn cuMemFreeHost(at: *mut c_void) -> CUresult;
        fn cuMemHostRegister_v2(at: *mut c_void, size: usize, flags: c_uint) -> CUresult;
        fn cuMemHostUnregister(at: *mut c_void) -> CUresult;
        fn cuPointerGetAttributes(
            count: c_uint,
            attributes: *mut CUpointer_attribute,
            values: *mut *mut c_void,
            at: CUdeviceptr,
        ) -> CUresult;
        fn cuMemGetAddressRange_v2(
            start: *mut CUdeviceptr,
            size: *mut usize,
            at: CUdeviceptr,
        ) -> CUresult;
        fn cuIpcGetMemHandle(handle: *mut CUipcMemHandle, at: CUdeviceptr) -> CUresult;
        fn cuIpcOpenMemHandle_v2(
            at: *mut CUdeviceptr,
            handle: CUipcMemHandle,
            flags: c_uint,
        ) -> CUresult;
        fn cuIpcCloseMemHandle(at: CUdeviceptr) -> CUresult;

        fn cuMemGetAllocationGranularity(
            granularity: *mut usize,
            properties: *const CUmemAllocationProp,
            which: CUmemAllocationGranularity_flags,
        ) -> CUresult;
        fn cuMemAddressReserve(
            at: *mut CUdeviceptr,
            size: usize,
            alignment: usize,
            near: CUdeviceptr,
            flags: c_ulonglong,
        ) -> CUresult;
        fn cuMemAddressFree(at: CUdeviceptr, size: usize) -> CUresult;
        fn cuMemCreate(
            handle: *mut CUmemGenericAllocationHandle,
            size: usize,
            properties: *const CUmemAllocationProp,
            flags: c_ulonglong,
        ) -> CUresult;
        fn cuMemRelease(handle: CUmemGenericAllocationHandle) -> CUresult;
        fn cuMemExportToShareableHandle(
            shared: *mut c_void,
            handle: CUmemGenericAllocationHandle,
            kind: CUmemAllocationHandleType,
            flags: c_ulonglong,
        ) -> CUresult;
        fn cuMemImportFromShareableHandle(
            handle: *mut CUmemGenericAllocationHandle,
            shared: *mut c_void,
            kind: CUmemAllocationHandleType,
        ) -> CUresult;
        fn cuMemMap(
            at: CUdeviceptr,
            size: usize,
            offset: usize,
            handle: CUmemGenericAllocationHandle,
            flags: c_ulonglong,
        ) -> CUresult;
        fn cuMemUnmap(at: CUdeviceptr, size: usize) -> CUresult;
        fn cuMemSetAccess(
            at: CUdeviceptr,
            size: usize,
            access: *const CUmemAccessDesc,
            count: usize,
        ) -> CUresult;

        fn cuArray3DCreate_v2(array: *mut CUarray, shape: *const CUDA_ARRAY3D_DESCRIPTOR) -> CUresult;
        fn cuArrayDestroy(array: CUarray) -> CUresult;
        fn cuMipmappedArrayCreate(
            mipmap: *mut CUmipmappedArray,
            shape: *const CUDA_ARRAY3D_DESCRIPTOR,
            levels: c_uint,
        ) -> CUresult;
        fn cuMipmappedArrayGetLevel(
            array: *mut CUarray,
            mipmap: CUmipmappedArray,
            level: c_uint,
        ) -> CUresult;
        fn cuMipmappedArrayDestroy(mipmap: CUmipmappedArray) -> CUresult;
        fn cuTexObjectCreate(
            texture: *mut CUtexObject,
            resource: *const CUDA_RESOURCE_DESC,
            sampler: *const CUDA_TEXTURE_DESC,
            view: CUresourceView,
        ) -> CUresult;
        fn cuTexObjectDestroy(texture: CUtexObject) -> CUresult;
        fn cuSurfObjectCreate(
            surface: *mut CUsurfObject,
            resource: *const CUDA_RESOURCE_DESC,
        ) -> CUresult;
        fn cuSurfObjectDestroy(surface: CUsurfObject) -> CUresult;
        fn cuMemcpy3DAsync_v2(copy: *const CUDA_MEMCPY3D, stream: CUstream) -> CUresult;

        fn cuStreamCreateWithPriority(
            stream: *mut CUstream,
            flags: c_uint,
            priority: c_int,
        ) -> CUresult;
        fn cuStreamDestroy_v2(stream: CUstream) -> CUresult;
        fn cuStreamSynchronize(stream: CUstream) -> CUresult;
        fn cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: c_uint) -> CUresult;
        fn cuMemcpyAsync(
            to: CUdeviceptr,
            from: CUdeviceptr,
            size: usize,
            stream: CUstream,
        ) -> CUresult;
        fn cuMemcpy2DAsync_v2(copy: *const CUDA_MEMCPY2D, stream: CUstream) -> CUresult;
        fn cuMemsetD8Async(
            to: CUdeviceptr,
            value: c_uchar,
            count: usize,
            stream: CUstream,
        ) -> CUresult;
        fn cuMemsetD16Async(
            to: CUdeviceptr,
            value: c_ushort,
            count: usize,
            stream: CUstream,
        ) -> CUresult;
        fn cuMemsetD32Async(
            to: CUdeviceptr,
            value: c_uint,
            count: usize,
            stream: CUstream,
        ) -> CUresult;
        fn cuLaunchHostFunc(stream: CUstream, function: CUhostFn, data: *mut c_void) -> CUresult;

        fn cuEventCreate(event: *mut CUevent, flags: c_uint) -> CUresult;
        fn cuIpcGetEventHandle(handle: *mut CUipcEventHandle, event: CUevent) -> CUresult;
        fn cuIpcOpenEventHandle(event: *mut CUevent, handle: CUipcEventHandle) -> CUresult;
        fn cuEventDestroy_v2(event: CUevent) -> CUresult;
        fn cuEventRecord(event: CUevent, stream: CUstream) -> CUresult;
        fn cuEventQuery(event: CUevent) -> CUresult;
        fn cuEventSynchronize(event: CUevent) -> CUresult;
        fn cuEventElapsedTime(milliseconds: *mut f32, from: CUevent, to: CUevent) -> CUresult;

        fn cuLinkCreate_v2(
            count: c_uint,
            options: *mut CUjit_option,
            values: *mut *mut c_void,
            link: *mut CUlinkState,
        ) -> CUresult;
        fn cuLinkAddData_v2(
            link: CUlinkState,
            kind: CUjitInputType,
            image: *mut c_void,
            size: usize,
            name: *const c_char,
            count: c_uint,
            options: *mut CUjit_option,
            values: *mut *mut c_void,
        ) -> CUresult;
        fn cuLinkComplete(link: CUlinkState, cubin: *mut *mut c_void, size: *mut usize) -> CUresult;
        fn cuLinkDestroy(link: CUlinkState) -> CUresult;
        fn cuModuleLoadDataEx(
            module: *mut CUmodule,
            image: *const c_void,
            count: c_uint,
            options: *mut CUjit_option,
            values: *mut *mut c_void,
        ) -> CUresult;
        fn cuModuleUnload(module: CUmodule) -> CUresult;
        fn cuModuleGetFunction(
            function: *mut CUfunction,
            module: CUmodule,
            name: *const c_char,
        ) -> CUresult;
        fn cuModuleGetGlobal_v2(
            at: *mut CUdeviceptr,
            size: *mut usize,
            module: CUmodule,
            name: *const c_char,
        ) -> CUresult;
        fn cuFuncGetAttribute(
            value: *mut c_int,
            attribute: CUfunction_attribute,
            function: CUfunction,
        ) -> CUresult;
        fn cuFuncSetAttribute(
            function: CUfunction,
            attribute: CUfunction_attribute,
            value: c_int,
        ) -> CUresult;
        fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
            groups: *mut c_int,
            function: CUfunction,
            group_size: c_int,
            shared_bytes: usize,
        ) -> CUresult;
        fn cuLaunchKernel(
            function: CUfunction,
            groups_x: c_uint,
            groups_y: c_uint,
            groups_z: c_uint,
            threads_x: c_uint,
            threads_y: c_uint,
            threads_z: c_uint,
            shared_bytes: c_uint,
            stream: CUstream,
            parameters: *mut *mut c_void,
            extra: *mut *mut c_void,
        ) -> CUresult;
        fn cuLaunchKernelEx(
            config: *const CUlaunchConfig,
            function: CUfunction,
            parameters: *mut *mut c_void,
            extra: *mut *mut c_void,
        ) -> CUresult;
        fn cuLaunchCooperativeKernel(
            function: CUfunction,
            groups_x: c_uint,
            groups_y: c_uint,
            groups_z: c_uint,
            threads_x: c_uint,
            threads_y: c_uint,
            threads_z: c_uint,
            shared_bytes: c_uint,
            stream: CUstream,
            parameters: *mut *mut c_void,
        ) -> CUresult;

        fn cuStreamBeginCapture_v2(stream: CUstream, mode: CUstreamCaptureMode) -> CUresult;
        fn cuStreamEndCapture(stream: CUstream, graph: *mut CUgraph) -> CUresult;
        fn cuGraphCreate(graph: *mut CUgraph, flags: c_uint) -> CUresult;
        fn cuGraphAddKernelNode_v2(
            node: *mut CUgraphNode,
            graph: CUgraph,
            after: *const CUgraphNode,
            count: usize,
            launch: *const CUDA_KERNEL_NODE_PARAMS_v2,
        ) -> CUresult;
        fn cuGraphExecKernelNodeSetParams_v2(
            executable: CUgraphExec,
            node: CUgraphNode,
            launch: *const CUDA_KERNEL_NODE_PARAMS_v2,
        ) -> CUresult;
        fn cuGraphInstantiateWithFlags(
            executable: *mut CUgraphExec,
            graph: CUgraph,
            flags: c_ulonglong,
        ) -> CUresult;
        fn cuGraphLaunch(executable: CUgraphExec, stream: CUstream) -> CUresult;
        fn cuGraphExecDestroy(executable: CUgraphExec) -> CUresult;
        fn cuGraphDestroy(graph: CUgraph) -> CUresult;
    } optional {
        // Since CUDA 12.2.
        fn cuMemPrefetchAsync_v2(
            at: CUdeviceptr,
            size: usize,
            to: CUmemLocation,
            flags: c_uint,
            stream: CUstream,
        ) -> CUresult;
        fn cuMemAdvise_v2(
            at: CUdeviceptr,
            size: usize,
            advice: CUmem_advise,
            location: CUmemLocation,
        ) -> CUresult;
        // Since CUDA 12.3.
        fn cuStreamGetCaptureInfo_v3(
            stream: CUstream,
            status: *mut CUstreamCaptureStatus,
            id: *mut u64,
            graph: *mut CUgraph,
            last_nodes: *mut *const CUgraphNode,
            edges: *mut *const CUgraphEdgeData,
            count: *mut usize,
        ) -> CUresult;
        // Since CUDA 12.4.
        fn cuModuleGetFunctionCount(count: *mut c_uint, module: CUmodule) -> CUresult;
        fn cuModuleEnumerateFunctions(
            functions: *mut CUfunction,
            count: c_uint,
            module: CUmodule,
        ) -> CUresult;
        fn cuFuncGetName(name: *mut *const c_char, function: CUfunction) -> CUresult;
        fn cuFuncGetParamInfo(
            function: CUfunction,
            index: usize,
            offset: *mut usize,
            size: *mut usize,
        ) -> CUresult;
    }
}
