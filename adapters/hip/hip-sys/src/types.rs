//! HIP's types and values.

use std::ffi::{c_char, c_int, c_uchar, c_uint, c_ushort, c_void};

c_api::declare! {
    handles {
        hipStream_t => ihipStream_t;
        hipEvent_t => ihipEvent_t;
        hipModule_t => ihipModule_t;
        hipFunction_t => ihipModuleSymbol_t;
        hipGraph_t => ihipGraph;
        hipGraphExec_t => hipGraphExec;
        hipArray_t => hipArray;
        hipResourceView => hipResourceViewDesc;
        hipTextureObject_t => __hip_texture;
        hipSurfaceObject_t => __hip_surface;
        hipMemGenericAllocationHandle_t => ihipMemGenericAllocationHandle;
    }
    aliases {
        hipDeviceptr_t = *mut c_void;
        hipArray_const_t = *const hipArray;
        hipHostFn_t = Option<unsafe extern "C" fn(*mut c_void)>;
    }
    enums {
        hipError_t: u32 {
            hipSuccess = 0,
            hipErrorInvalidValue = 1,
            hipErrorDeinitialized = 4,
            hipErrorNoDevice = 100,
            hipErrorInvalidDevice = 101,
            hipErrorNotReady = 600,
            hipErrorPeerAccessAlreadyEnabled = 704,
            hipErrorPeerAccessNotEnabled = 705,
            hipErrorAssert = 710,
            hipErrorNotSupported = 801,
            hipErrorUnknown = 999,
        }
        hipDeviceAttribute_t: u32 {
            hipDeviceAttributeVirtualMemoryManagementSupported = 89,
            hipDeviceAttributeImageSupport = 10014,
        }
        hipDeviceP2PAttr: u32 {
            hipDevP2PAttrAccessSupported = 1,
            hipDevP2PAttrNativeAtomicSupported = 2,
        }
        hipFunction_attribute: u32 {
            HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
            HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
            HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3,
            HIP_FUNC_ATTRIBUTE_NUM_REGS = 4,
        }
        hipMemoryType: u32 {
            hipMemoryTypeUnregistered = 0,
            hipMemoryTypeHost = 1,
            hipMemoryTypeArray = 10,
            hipMemoryTypeUnified = 11,
        }
        hipMemcpyKind: u32 {
            hipMemcpyDefault = 4,
        }
        hipMemoryAdvise: u32 {
            hipMemAdviseSetReadMostly = 1,
            hipMemAdviseUnsetReadMostly = 2,
            hipMemAdviseSetPreferredLocation = 3,
            hipMemAdviseUnsetPreferredLocation = 4,
            hipMemAdviseSetAccessedBy = 5,
            hipMemAdviseUnsetAccessedBy = 6,
        }
        hipMemLocationType: u32 {
            hipMemLocationTypeDevice = 1,
        }
        hipMemAllocationType: u32 {
            hipMemAllocationTypePinned = 1,
        }
        hipMemAllocationHandleType: u32 {
            hipMemHandleTypeNone = 0,
        }
        hipMemAllocationGranularity_flags: u32 {
            hipMemAllocationGranularityMinimum = 0,
            hipMemAllocationGranularityRecommended = 1,
        }
        hipMemAccessFlags: u32 {
            hipMemAccessFlagsProtNone = 0,
            hipMemAccessFlagsProtRead = 1,
            hipMemAccessFlagsProtReadWrite = 3,
        }
        hipStreamCaptureMode: u32 {
            hipStreamCaptureModeRelaxed = 2,
        }
        hipChannelFormatKind: u32 {
            hipChannelFormatKindSigned = 0,
            hipChannelFormatKindUnsigned = 1,
            hipChannelFormatKindFloat = 2,
        }
        hipResourceType: u32 {
            hipResourceTypeArray = 0,
            hipResourceTypePitch2D = 3,
        }
        hipTextureAddressMode: u32 {
            hipAddressModeWrap = 0,
            hipAddressModeClamp = 1,
            hipAddressModeMirror = 2,
            hipAddressModeBorder = 3,
        }
        hipTextureFilterMode: u32 {
            hipFilterModePoint = 0,
            hipFilterModeLinear = 1,
        }
        hipTextureReadMode: u32 {
            hipReadModeElementType = 0,
            hipReadModeNormalizedFloat = 1,
        }
        // One word of bit fields.
        hipDeviceArch_t: u32 {}
    }
    constants {
        hipStreamDefault: c_uint = 0;
        hipStreamNonBlocking: c_uint = 1;
        hipEventDefault: c_uint = 0;
        hipEventDisableTiming: c_uint = 2;
        hipHostMallocPortable: c_uint = 1;
        hipHostMallocMapped: c_uint = 2;
        hipHostMallocCoherent: c_uint = 0x40000000;
        hipHostRegisterPortable: c_uint = 1;
        hipHostRegisterMapped: c_uint = 2;
        hipMemAttachGlobal: c_uint = 1;
        hipIpcMemLazyEnablePeerAccess: c_uint = 1;
        hipCpuDeviceId: c_int = -1;
        hipArrayLayered: c_uint = 1;
        hipArraySurfaceLoadStore: c_uint = 2;
        HIP_IMAGE_OBJECT_SIZE_DWORD: usize = 12;
        HIP_TEXTURE_OBJECT_SIZE_DWORD: usize = 20;
    }
    structs {
        hipUUID { bytes: [c_char; 16] }
        hipIpcMemHandle_t { reserved: [c_char; 64] }
        hipMemLocation { r#type: hipMemLocationType, id: c_int }
        hipMemAccessDesc { location: hipMemLocation, flags: hipMemAccessFlags }
        // The header leaves this one without a name.
        hipMemAllocationFlags {
            compressionType: c_uchar,
            gpuDirectRDMACapable: c_uchar,
            usage: c_ushort,
        }
        hipMemAllocationProp {
            r#type: hipMemAllocationType,
            requestedHandleType: hipMemAllocationHandleType,
            location: hipMemLocation,
            win32HandleMetaData: *mut c_void,
            allocFlags: hipMemAllocationFlags,
        }
        hipPointerAttribute_t {
            r#type: hipMemoryType,
            device: c_int,
            devicePointer: *mut c_void,
            hostPointer: *mut c_void,
            isManaged: c_int,
            allocationFlags: c_uint,
        }
        hipExtent { width: usize, height: usize, depth: usize }
        hipChannelFormatDesc { x: c_int, y: c_int, z: c_int, w: c_int, f: hipChannelFormatKind }
        hipResourceDesc { resType: hipResourceType, res: hipResource }
        // The header leaves these two without names.
        hipArrayResource { array: hipArray_t }
        hipPitchedResource {
            devPtr: *mut c_void,
            desc: hipChannelFormatDesc,
            width: usize,
            height: usize,
            pitchInBytes: usize,
        }
        hipTextureDesc {
            addressMode: [hipTextureAddressMode; 3],
            filterMode: hipTextureFilterMode,
            readMode: hipTextureReadMode,
            sRGB: c_int,
            borderColor: [f32; 4],
            normalizedCoords: c_int,
            maxAnisotropy: c_uint,
            mipmapFilterMode: hipTextureFilterMode,
            mipmapLevelBias: f32,
            minMipmapLevelClamp: f32,
            maxMipmapLevelClamp: f32,
        }
        HIP_MEMCPY3D {
            srcXInBytes: usize,
            srcY: usize,
            srcZ: usize,
            srcLOD: usize,
            srcMemoryType: hipMemoryType,
            srcHost: *const c_void,
            srcDevice: hipDeviceptr_t,
            srcArray: hipArray_t,
            srcPitch: usize,
            srcHeight: usize,
            dstXInBytes: usize,
            dstY: usize,
            dstZ: usize,
            dstLOD: usize,
            dstMemoryType: hipMemoryType,
            dstHost: *mut c_void,
            dstDevice: hipDeviceptr_t,
            dstArray: hipArray_t,
            dstPitch: usize,
            dstHeight: usize,
            WidthInBytes: usize,
            Height: usize,
            Depth: usize,
        }
        hipDeviceProp_tR0600 {
            name: [c_char; 256],
            uuid: hipUUID,
            luid: [c_char; 8],
            luidDeviceNodeMask: c_uint,
            totalGlobalMem: usize,
            sharedMemPerBlock: usize,
            regsPerBlock: c_int,
            warpSize: c_int,
            memPitch: usize,
            maxThreadsPerBlock: c_int,
            maxThreadsDim: [c_int; 3],
            maxGridSize: [c_int; 3],
            clockRate: c_int,
            totalConstMem: usize,
            major: c_int,
            minor: c_int,
            textureAlignment: usize,
            texturePitchAlignment: usize,
            deviceOverlap: c_int,
            multiProcessorCount: c_int,
            kernelExecTimeoutEnabled: c_int,
            integrated: c_int,
            canMapHostMemory: c_int,
            computeMode: c_int,
            maxTexture1D: c_int,
            maxTexture1DMipmap: c_int,
            maxTexture1DLinear: c_int,
            maxTexture2D: [c_int; 2],
            maxTexture2DMipmap: [c_int; 2],
            maxTexture2DLinear: [c_int; 3],
            maxTexture2DGather: [c_int; 2],
            maxTexture3D: [c_int; 3],
            maxTexture3DAlt: [c_int; 3],
            maxTextureCubemap: c_int,
            maxTexture1DLayered: [c_int; 2],
            maxTexture2DLayered: [c_int; 3],
            maxTextureCubemapLayered: [c_int; 2],
            maxSurface1D: c_int,
            maxSurface2D: [c_int; 2],
            maxSurface3D: [c_int; 3],
            maxSurface1DLayered: [c_int; 2],
            maxSurface2DLayered: [c_int; 3],
            maxSurfaceCubemap: c_int,
            maxSurfaceCubemapLayered: [c_int; 2],
            surfaceAlignment: usize,
            concurrentKernels: c_int,
            ECCEnabled: c_int,
            pciBusID: c_int,
            pciDeviceID: c_int,
            pciDomainID: c_int,
            tccDriver: c_int,
            asyncEngineCount: c_int,
            unifiedAddressing: c_int,
            memoryClockRate: c_int,
            memoryBusWidth: c_int,
            l2CacheSize: c_int,
            persistingL2CacheMaxSize: c_int,
            maxThreadsPerMultiProcessor: c_int,
            streamPrioritiesSupported: c_int,
            globalL1CacheSupported: c_int,
            localL1CacheSupported: c_int,
            sharedMemPerMultiprocessor: usize,
            regsPerMultiprocessor: c_int,
            managedMemory: c_int,
            isMultiGpuBoard: c_int,
            multiGpuBoardGroupID: c_int,
            hostNativeAtomicSupported: c_int,
            singleToDoublePrecisionPerfRatio: c_int,
            pageableMemoryAccess: c_int,
            concurrentManagedAccess: c_int,
            computePreemptionSupported: c_int,
            canUseHostPointerForRegisteredMem: c_int,
            cooperativeLaunch: c_int,
            cooperativeMultiDeviceLaunch: c_int,
            sharedMemPerBlockOptin: usize,
            pageableMemoryAccessUsesHostPageTables: c_int,
            directManagedMemAccessFromHost: c_int,
            maxBlocksPerMultiProcessor: c_int,
            accessPolicyMaxWindowSize: c_int,
            reservedSharedMemPerBlock: usize,
            hostRegisterSupported: c_int,
            sparseHipArraySupported: c_int,
            hostRegisterReadOnlySupported: c_int,
            timelineSemaphoreInteropSupported: c_int,
            memoryPoolsSupported: c_int,
            gpuDirectRDMASupported: c_int,
            gpuDirectRDMAFlushWritesOptions: c_uint,
            gpuDirectRDMAWritesOrdering: c_int,
            memoryPoolSupportedHandleTypes: c_uint,
            deferredMappingHipArraySupported: c_int,
            ipcEventSupported: c_int,
            clusterLaunch: c_int,
            unifiedFunctionPointers: c_int,
            reserved: [c_int; 63],
            hipReserved: [c_int; 32],
            gcnArchName: [c_char; 256],
            maxSharedMemoryPerMultiProcessor: usize,
            clockInstructionRate: c_int,
            arch: hipDeviceArch_t,
            hdpMemFlushCntl: *mut c_uint,
            hdpRegFlushCntl: *mut c_uint,
            cooperativeMultiDeviceUnmatchedFunc: c_int,
            cooperativeMultiDeviceUnmatchedGridDim: c_int,
            cooperativeMultiDeviceUnmatchedBlockDim: c_int,
            cooperativeMultiDeviceUnmatchedSharedMem: c_int,
            isLargeBar: c_int,
            asicRevision: c_int,
        }
    }
    unions {
        hipResource { array: hipArrayResource, pitch2D: hipPitchedResource }
    }
}
