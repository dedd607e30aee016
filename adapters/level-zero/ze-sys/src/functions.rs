//! The functions of `libze_loader.so.1`.

use std::ffi::{c_char, c_void};

use crate::*;

c_api::functions! {
    /// The loader's functions. It exports them whether or not the driver beneath has them.
    pub struct Ze {
        fn zeInit(flags: ze_init_flags_t) -> ze_result_t;
        fn zeDriverGet(pCount: *mut u32, phDrivers: *mut ze_driver_handle_t) -> ze_result_t;
        fn zeDriverGetApiVersion(
            hDriver: ze_driver_handle_t, version: *mut ze_api_version_t,
        ) -> ze_result_t;
        fn zeDriverGetProperties(
            hDriver: ze_driver_handle_t, pDriverProperties: *mut ze_driver_properties_t,
        ) -> ze_result_t;
        fn zeDriverGetIpcProperties(
            hDriver: ze_driver_handle_t, pIpcProperties: *mut ze_driver_ipc_properties_t,
        ) -> ze_result_t;
        fn zeDriverGetExtensionProperties(
            hDriver: ze_driver_handle_t, pCount: *mut u32,
            pExtensionProperties: *mut ze_driver_extension_properties_t,
        ) -> ze_result_t;
        fn zeDriverGetExtensionFunctionAddress(
            hDriver: ze_driver_handle_t, name: *const c_char, ppFunctionAddress: *mut *mut c_void,
        ) -> ze_result_t;
        fn zelLoaderTranslateHandle(
            handleType: zel_handle_type_t, handleIn: *mut c_void, handleOut: *mut *mut c_void,
        ) -> ze_result_t;

        fn zeDeviceGet(
            hDriver: ze_driver_handle_t, pCount: *mut u32, phDevices: *mut ze_device_handle_t,
        ) -> ze_result_t;
        fn zeDeviceGetProperties(
            hDevice: ze_device_handle_t, pDeviceProperties: *mut ze_device_properties_t,
        ) -> ze_result_t;
        fn zeDeviceGetComputeProperties(
            hDevice: ze_device_handle_t, pComputeProperties: *mut ze_device_compute_properties_t,
        ) -> ze_result_t;
        fn zeDeviceGetModuleProperties(
            hDevice: ze_device_handle_t, pModuleProperties: *mut ze_device_module_properties_t,
        ) -> ze_result_t;
        fn zeDeviceGetCommandQueueGroupProperties(
            hDevice: ze_device_handle_t, pCount: *mut u32,
            pCommandQueueGroupProperties: *mut ze_command_queue_group_properties_t,
        ) -> ze_result_t;
        fn zeDeviceGetMemoryProperties(
            hDevice: ze_device_handle_t, pCount: *mut u32,
            pMemProperties: *mut ze_device_memory_properties_t,
        ) -> ze_result_t;
        fn zeDeviceGetMemoryAccessProperties(
            hDevice: ze_device_handle_t,
            pMemAccessProperties: *mut ze_device_memory_access_properties_t,
        ) -> ze_result_t;
        fn zeDeviceGetCacheProperties(
            hDevice: ze_device_handle_t, pCount: *mut u32,
            pCacheProperties: *mut ze_device_cache_properties_t,
        ) -> ze_result_t;
        fn zeDeviceGetP2PProperties(
            hDevice: ze_device_handle_t, hPeerDevice: ze_device_handle_t,
            pP2PProperties: *mut ze_device_p2p_properties_t,
        ) -> ze_result_t;
        fn zeDeviceCanAccessPeer(
            hDevice: ze_device_handle_t, hPeerDevice: ze_device_handle_t, value: *mut ze_bool_t,
        ) -> ze_result_t;

        fn zeContextCreate(
            hDriver: ze_driver_handle_t, desc: *const ze_context_desc_t,
            phContext: *mut ze_context_handle_t,
        ) -> ze_result_t;
        fn zeContextDestroy(hContext: ze_context_handle_t) -> ze_result_t;
        fn zeContextMakeMemoryResident(
            hContext: ze_context_handle_t, hDevice: ze_device_handle_t, ptr: *mut c_void,
            size: usize,
        ) -> ze_result_t;
        fn zeContextMakeImageResident(
            hContext: ze_context_handle_t, hDevice: ze_device_handle_t, hImage: ze_image_handle_t,
        ) -> ze_result_t;
        fn zeContextEvictMemory(
            hContext: ze_context_handle_t, hDevice: ze_device_handle_t, ptr: *mut c_void,
            size: usize,
        ) -> ze_result_t;

        fn zeCommandListCreate(
            hContext: ze_context_handle_t, hDevice: ze_device_handle_t,
            desc: *const ze_command_list_desc_t, phCommandList: *mut ze_command_list_handle_t,
        ) -> ze_result_t;
        fn zeCommandListCreateImmediate(
            hContext: ze_context_handle_t, hDevice: ze_device_handle_t,
            altdesc: *const ze_command_queue_desc_t, phCommandList: *mut ze_command_list_handle_t,
        ) -> ze_result_t;
        fn zeCommandListDestroy(hCommandList: ze_command_list_handle_t) -> ze_result_t;
        fn zeCommandListClose(hCommandList: ze_command_list_handle_t) -> ze_result_t;
        fn zeCommandListHostSynchronize(
            hCommandList: ze_command_list_handle_t, timeout: u64,
        ) -> ze_result_t;
        fn zeCommandListAppendBarrier(
            hCommandList: ze_command_list_handle_t, hSignalEvent: ze_event_handle_t,
            numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t,
        ) -> ze_result_t;
        fn zeCommandListAppendSignalEvent(
            hCommandList: ze_command_list_handle_t, hEvent: ze_event_handle_t,
        ) -> ze_result_t;
        fn zeCommandListAppendWaitOnEvents(
            hCommandList: ze_command_list_handle_t, numEvents: u32,
            phEvents: *mut ze_event_handle_t,
        ) -> ze_result_t;
        fn zeCommandListAppendWriteGlobalTimestamp(
            hCommandList: ze_command_list_handle_t, dstptr: *mut u64,
            hSignalEvent: ze_event_handle_t, numWaitEvents: u32,
            phWaitEvents: *mut ze_event_handle_t,
        ) -> ze_result_t;
        fn zeCommandListAppendMemoryCopy(
            hCommandList: ze_command_list_handle_t, dstptr: *mut c_void, srcptr: *const c_void,
            size: usize, hSignalEvent: ze_event_handle_t, numWaitEvents: u32,
            phWaitEvents: *mut ze_event_handle_t,
        ) -> ze_result_t;
        fn zeCommandListAppendMemoryCopyRegion(
            hCommandList: ze_command_list_handle_t, dstptr: *mut c_void,
            dstRegion: *const ze_copy_region_t, dstPitch: u32, dstSlicePitch: u32,
            srcptr: *const c_void, srcRegion: *const ze_copy_region_t, srcPitch: u32,
            srcSlicePitch: u32, hSignalEvent: ze_event_handle_t, numWaitEvents: u32,
            phWaitEvents: *mut ze_event_handle_t,
        ) -> ze_result_t;
        fn zeCommandListAppendMemoryFill(
            hCommandList: ze_command_list_handle_t, ptr: *mut c_void, pattern: *const c_void,
            pattern_size: usize, size: usize, hSignalEvent: ze_event_handle_t, numWaitEvents: u32,
            phWaitEvents: *mut ze_event_handle_t,
        ) -> ze_result_t;
        fn zeCommandListAppendMemoryPrefetch(
            hCommandList: ze_command_list_handle_t, ptr: *const c_void, size: usize,
        ) -> ze_result_t;
        fn zeCommandListAppendMemAdvise(
            hCommandList: ze_command_list_handle_t, hDevice: ze_device_handle_t, ptr: *const c_void,
            size: usize, advice: ze_memory_advice_t,
        ) -> ze_result_t;
        fn zeCommandListAppendLaunchKernel(
            hCommandList: ze_command_list_handle_t, hKernel: ze_kernel_handle_t,
            pLaunchFuncArgs: *const ze_group_count_t, hSignalEvent: ze_event_handle_t,
            numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t,
        ) -> ze_result_t;
        fn zeCommandListAppendLaunchCooperativeKernel(
            hCommandList: ze_command_list_handle_t, hKernel: ze_kernel_handle_t,
            pLaunchFuncArgs: *const ze_group_count_t, hSignalEvent: ze_event_handle_t,
            numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t,
        ) -> ze_result_t;

        fn zeEventPoolCreate(
            hContext: ze_context_handle_t, desc: *const ze_event_pool_desc_t, numDevices: u32,
            phDevices: *mut ze_device_handle_t, phEventPool: *mut ze_event_pool_handle_t,
        ) -> ze_result_t;
        fn zeEventPoolDestroy(hEventPool: ze_event_pool_handle_t) -> ze_result_t;
        fn zeEventCreate(
            hEventPool: ze_event_pool_handle_t, desc: *const ze_event_desc_t,
            phEvent: *mut ze_event_handle_t,
        ) -> ze_result_t;
        fn zeEventDestroy(hEvent: ze_event_handle_t) -> ze_result_t;
        fn zeEventHostReset(hEvent: ze_event_handle_t) -> ze_result_t;
        fn zeEventHostSynchronize(hEvent: ze_event_handle_t, timeout: u64) -> ze_result_t;
        fn zeEventQueryStatus(hEvent: ze_event_handle_t) -> ze_result_t;

        fn zeMemAllocHost(
            hContext: ze_context_handle_t, host_desc: *const ze_host_mem_alloc_desc_t, size: usize,
            alignment: usize, pptr: *mut *mut c_void,
        ) -> ze_result_t;
        fn zeMemAllocDevice(
            hContext: ze_context_handle_t, device_desc: *const ze_device_mem_alloc_desc_t,
            size: usize, alignment: usize, hDevice: ze_device_handle_t, pptr: *mut *mut c_void,
        ) -> ze_result_t;
        fn zeMemAllocShared(
            hContext: ze_context_handle_t, device_desc: *const ze_device_mem_alloc_desc_t,
            host_desc: *const ze_host_mem_alloc_desc_t, size: usize, alignment: usize,
            hDevice: ze_device_handle_t, pptr: *mut *mut c_void,
        ) -> ze_result_t;
        fn zeMemFree(hContext: ze_context_handle_t, ptr: *mut c_void) -> ze_result_t;
        fn zeMemGetAllocProperties(
            hContext: ze_context_handle_t, ptr: *const c_void,
            pMemAllocProperties: *mut ze_memory_allocation_properties_t,
            phDevice: *mut ze_device_handle_t,
        ) -> ze_result_t;
        fn zeMemGetAddressRange(
            hContext: ze_context_handle_t, ptr: *const c_void, pBase: *mut *mut c_void,
            pSize: *mut usize,
        ) -> ze_result_t;
        fn zeMemGetIpcHandle(
            hContext: ze_context_handle_t, ptr: *const c_void, pIpcHandle: *mut ze_ipc_mem_handle_t,
        ) -> ze_result_t;
        fn zeMemOpenIpcHandle(
            hContext: ze_context_handle_t, hDevice: ze_device_handle_t, handle: ze_ipc_mem_handle_t,
            flags: ze_ipc_memory_flags_t, pptr: *mut *mut c_void,
        ) -> ze_result_t;
        fn zeMemCloseIpcHandle(hContext: ze_context_handle_t, ptr: *const c_void) -> ze_result_t;

        fn zeVirtualMemQueryPageSize(
            hContext: ze_context_handle_t, hDevice: ze_device_handle_t, size: usize,
            pagesize: *mut usize,
        ) -> ze_result_t;
        fn zeVirtualMemReserve(
            hContext: ze_context_handle_t, pStart: *const c_void, size: usize,
            pptr: *mut *mut c_void,
        ) -> ze_result_t;
        fn zeVirtualMemFree(
            hContext: ze_context_handle_t, ptr: *const c_void, size: usize,
        ) -> ze_result_t;
        fn zeVirtualMemMap(
            hContext: ze_context_handle_t, ptr: *const c_void, size: usize,
            hPhysicalMemory: ze_physical_mem_handle_t, offset: usize,
            access: ze_memory_access_attribute_t,
        ) -> ze_result_t;
        fn zeVirtualMemUnmap(
            hContext: ze_context_handle_t, ptr: *const c_void, size: usize,
        ) -> ze_result_t;
        fn zeVirtualMemSetAccessAttribute(
            hContext: ze_context_handle_t, ptr: *const c_void, size: usize,
            access: ze_memory_access_attribute_t,
        ) -> ze_result_t;
        fn zePhysicalMemCreate(
            hContext: ze_context_handle_t, hDevice: ze_device_handle_t,
            desc: *mut ze_physical_mem_desc_t, phPhysicalMemory: *mut ze_physical_mem_handle_t,
        ) -> ze_result_t;
        fn zePhysicalMemDestroy(
            hContext: ze_context_handle_t, hPhysicalMemory: ze_physical_mem_handle_t,
        ) -> ze_result_t;

        fn zeDeviceGetImageProperties(
            hDevice: ze_device_handle_t, pImageProperties: *mut ze_device_image_properties_t,
        ) -> ze_result_t;
        fn zeImageCreate(
            hContext: ze_context_handle_t, hDevice: ze_device_handle_t,
            desc: *const ze_image_desc_t, phImage: *mut ze_image_handle_t,
        ) -> ze_result_t;
        fn zeImageDestroy(hImage: ze_image_handle_t) -> ze_result_t;
        fn zeSamplerCreate(
            hContext: ze_context_handle_t, hDevice: ze_device_handle_t,
            desc: *const ze_sampler_desc_t, phSampler: *mut ze_sampler_handle_t,
        ) -> ze_result_t;
        fn zeSamplerDestroy(hSampler: ze_sampler_handle_t) -> ze_result_t;
        fn zeCommandListAppendImageCopyRegion(
            hCommandList: ze_command_list_handle_t, hDstImage: ze_image_handle_t,
            hSrcImage: ze_image_handle_t, pDstRegion: *const ze_image_region_t,
            pSrcRegion: *const ze_image_region_t, hSignalEvent: ze_event_handle_t,
            numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t,
        ) -> ze_result_t;
        fn zeCommandListAppendImageCopyToMemory(
            hCommandList: ze_command_list_handle_t, dstptr: *mut c_void,
            hSrcImage: ze_image_handle_t, pSrcRegion: *const ze_image_region_t,
            hSignalEvent: ze_event_handle_t, numWaitEvents: u32,
            phWaitEvents: *mut ze_event_handle_t,
        ) -> ze_result_t;
        fn zeCommandListAppendImageCopyFromMemory(
            hCommandList: ze_command_list_handle_t, hDstImage: ze_image_handle_t,
            srcptr: *const c_void, pDstRegion: *const ze_image_region_t,
            hSignalEvent: ze_event_handle_t, numWaitEvents: u32,
            phWaitEvents: *mut ze_event_handle_t,
        ) -> ze_result_t;

        fn zeModuleCreate(
            hContext: ze_context_handle_t, hDevice: ze_device_handle_t,
            desc: *const ze_module_desc_t, phModule: *mut ze_module_handle_t,
            phBuildLog: *mut ze_module_build_log_handle_t,
        ) -> ze_result_t;
        fn zeModuleDestroy(hModule: ze_module_handle_t) -> ze_result_t;
        fn zeModuleDynamicLink(
            numModules: u32, phModules: *mut ze_module_handle_t,
            phLinkLog: *mut ze_module_build_log_handle_t,
        ) -> ze_result_t;
        fn zeModuleGetProperties(
            hModule: ze_module_handle_t, pModuleProperties: *mut ze_module_properties_t,
        ) -> ze_result_t;
        fn zeModuleGetKernelNames(
            hModule: ze_module_handle_t, pCount: *mut u32, pNames: *mut *const c_char,
        ) -> ze_result_t;
        fn zeModuleGetGlobalPointer(
            hModule: ze_module_handle_t, pGlobalName: *const c_char, pSize: *mut usize,
            pptr: *mut *mut c_void,
        ) -> ze_result_t;
        fn zeModuleBuildLogGetString(
            hModuleBuildLog: ze_module_build_log_handle_t, pSize: *mut usize,
            pBuildLog: *mut c_char,
        ) -> ze_result_t;
        fn zeModuleBuildLogDestroy(hModuleBuildLog: ze_module_build_log_handle_t) -> ze_result_t;

        fn zeKernelCreate(
            hModule: ze_module_handle_t, desc: *const ze_kernel_desc_t,
            phKernel: *mut ze_kernel_handle_t,
        ) -> ze_result_t;
        fn zeKernelDestroy(hKernel: ze_kernel_handle_t) -> ze_result_t;
        fn zeKernelGetName(
            hKernel: ze_kernel_handle_t, pSize: *mut usize, pName: *mut c_char,
        ) -> ze_result_t;
        fn zeKernelGetProperties(
            hKernel: ze_kernel_handle_t, pKernelProperties: *mut ze_kernel_properties_t,
        ) -> ze_result_t;
        fn zeKernelSetIndirectAccess(
            hKernel: ze_kernel_handle_t, flags: ze_kernel_indirect_access_flags_t,
        ) -> ze_result_t;
        fn zeKernelSetArgumentValue(
            hKernel: ze_kernel_handle_t, argIndex: u32, argSize: usize, pArgValue: *const c_void,
        ) -> ze_result_t;
        fn zeKernelSetGroupSize(
            hKernel: ze_kernel_handle_t, groupSizeX: u32, groupSizeY: u32, groupSizeZ: u32,
        ) -> ze_result_t;
        fn zeKernelSuggestMaxCooperativeGroupCount(
            hKernel: ze_kernel_handle_t, totalGroupCount: *mut u32,
        ) -> ze_result_t;
    } optional {
        fn zeDevicePciGetPropertiesExt(
            hDevice: ze_device_handle_t, pPciProperties: *mut ze_pci_ext_properties_t,
        ) -> ze_result_t;
        fn zeImageViewCreateExt(
            hContext: ze_context_handle_t, hDevice: ze_device_handle_t,
            desc: *const ze_image_desc_t, hImage: ze_image_handle_t,
            phImageView: *mut ze_image_handle_t,
        ) -> ze_result_t;
        fn zeImageGetDeviceOffsetExp(
            hImage: ze_image_handle_t, pDeviceOffset: *mut u64,
        ) -> ze_result_t;
        fn zeKernelSetGlobalOffsetExp(
            hKernel: ze_kernel_handle_t, offsetX: u32, offsetY: u32, offsetZ: u32,
        ) -> ze_result_t;
        fn zeCommandListImmediateAppendCommandListsExp(
            hCommandListImmediate: ze_command_list_handle_t, numCommandLists: u32,
            phCommandLists: *mut ze_command_list_handle_t, hSignalEvent: ze_event_handle_t,
            numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t,
        ) -> ze_result_t;
    }
}
