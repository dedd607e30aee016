//! The driver API's types and values.

use std::ffi::{c_char, c_int, c_uchar, c_uint, c_ulonglong, c_ushort, c_void};

c_api::declare! {
    handles {
        CUcontext => CUctx_st;
        CUstream => CUstream_st;
        CUevent => CUevent_st;
        CUmodule => CUmod_st;
        CUfunction => CUfunc_st;
        CUlinkState => CUlinkState_st;
        CUgraph => CUgraph_st;
        CUgraphExec => CUgraphExec_st;
        CUgraphNode => CUgraphNode_st;
        CUkernel => CUkern_st;
        // The header has no name for this pointer.
        CUresourceView => CUDA_RESOURCE_VIEW_DESC_st;
        CUarray => CUarray_st;
        CUmipmappedArray => CUmipmappedArray_st;
    }
    aliases {
        CUdevice = c_int;
        CUdeviceptr = c_ulonglong;
        CUmemGenericAllocationHandle = c_ulonglong;
        CUtexObject = c_ulonglong;
        CUsurfObject = c_ulonglong;
        CUhostFn = Option<unsafe extern "C" fn(*mut c_void)>;
    }
    enums {
        CUresult: u32 {
            CUDA_SUCCESS = 0,
            CUDA_ERROR_INVALID_VALUE = 1,
            CUDA_ERROR_OUT_OF_MEMORY = 2,
            CUDA_ERROR_DEINITIALIZED = 4,
            CUDA_ERROR_STUB_LIBRARY = 34,
            CUDA_ERROR_NO_DEVICE = 100,
            CUDA_ERROR_NOT_FOUND = 500,
            CUDA_ERROR_NOT_READY = 600,
            CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED = 704,
            CUDA_ERROR_PEER_ACCESS_NOT_ENABLED = 705,
            CUDA_ERROR_ASSERT = 710,
        }
        CUdevice_attribute: u32 {
            CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X = 2,
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y = 3,
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z = 4,
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = 5,
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y = 6,
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z = 7,
            CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY = 9,
            CU_DEVICE_ATTRIBUTE_WARP_SIZE = 10,
            CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK = 12,
            CU_DEVICE_ATTRIBUTE_CLOCK_RATE = 13,
            CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT = 14,
            CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
            CU_DEVICE_ATTRIBUTE_INTEGRATED = 18,
            CU_DEVICE_ATTRIBUTE_ECC_ENABLED = 32,
            CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE = 36,
            CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH = 37,
            CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = 38,
            CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT = 51,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH = 58,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT = 59,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH = 60,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH = 61,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH = 63,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT = 64,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS = 65,
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
            CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY = 83,
            CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED = 86,
            CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS = 89,
            CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH = 95,
            CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
            CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED = 99,
            CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED = 102,
            CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED = 103,
            CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH = 120,
            CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED = 125,
            CU_DEVICE_ATTRIBUTE_GPU_PCI_DEVICE_ID = 139,
        }
        CUdevice_P2PAttribute: u32 {
            CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED = 0x02,
            CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED = 0x03,
        }
        CUfunction_attribute: u32 {
            CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
            CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
            CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3,
            CU_FUNC_ATTRIBUTE_NUM_REGS = 4,
            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
            CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED = 14,
        }
        CUpointer_attribute: u32 {
            CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
            CU_POINTER_ATTRIBUTE_IS_MANAGED = 8,
        }
        CUmemorytype: u32 {
            CU_MEMORYTYPE_HOST = 0x01,
            CU_MEMORYTYPE_DEVICE = 0x02,
            CU_MEMORYTYPE_ARRAY = 0x03,
            CU_MEMORYTYPE_UNIFIED = 0x04,
        }
        CUarray_format: u32 {
            CU_AD_FORMAT_UNSIGNED_INT8 = 0x01,
            CU_AD_FORMAT_UNSIGNED_INT16 = 0x02,
            CU_AD_FORMAT_UNSIGNED_INT32 = 0x03,
            CU_AD_FORMAT_SIGNED_INT8 = 0x08,
            CU_AD_FORMAT_SIGNED_INT16 = 0x09,
            CU_AD_FORMAT_SIGNED_INT32 = 0x0a,
            CU_AD_FORMAT_HALF = 0x10,
            CU_AD_FORMAT_FLOAT = 0x20,
        }
        CUresourcetype: u32 {
            CU_RESOURCE_TYPE_ARRAY = 0,
            CU_RESOURCE_TYPE_MIPMAPPED_ARRAY = 1,
            CU_RESOURCE_TYPE_LINEAR = 2,
            CU_RESOURCE_TYPE_PITCH2D = 3,
        }
        CUaddress_mode: u32 {
            CU_TR_ADDRESS_MODE_WRAP = 0,
            CU_TR_ADDRESS_MODE_CLAMP = 1,
            CU_TR_ADDRESS_MODE_MIRROR = 2,
            CU_TR_ADDRESS_MODE_BORDER = 3,
        }
        CUfilter_mode: u32 {
            CU_TR_FILTER_MODE_POINT = 0,
            CU_TR_FILTER_MODE_LINEAR = 1,
        }
        CUlaunchAttributeID: u32 {
            CU_LAUNCH_ATTRIBUTE_COOPERATIVE = 2,
            CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION = 4,
        }
        CUmem_advise: u32 {
            CU_MEM_ADVISE_SET_READ_MOSTLY = 1,
            CU_MEM_ADVISE_UNSET_READ_MOSTLY = 2,
            CU_MEM_ADVISE_SET_PREFERRED_LOCATION = 3,
            CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION = 4,
            CU_MEM_ADVISE_SET_ACCESSED_BY = 5,
            CU_MEM_ADVISE_UNSET_ACCESSED_BY = 6,
        }
        CUmemLocationType: u32 {
            CU_MEM_LOCATION_TYPE_DEVICE = 0x1,
            CU_MEM_LOCATION_TYPE_HOST = 0x2,
        }
        CUmemAllocationType: u32 {
            CU_MEM_ALLOCATION_TYPE_PINNED = 0x1,
        }
        CUmemAllocationHandleType: u32 {
            CU_MEM_HANDLE_TYPE_NONE = 0x0,
            CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR = 0x1,
        }
        CUmemAllocationGranularity_flags: u32 {
            CU_MEM_ALLOC_GRANULARITY_MINIMUM = 0x0,
            CU_MEM_ALLOC_GRANULARITY_RECOMMENDED = 0x1,
        }
        CUmemAccess_flags: u32 {
            CU_MEM_ACCESS_FLAGS_PROT_NONE = 0x0,
            CU_MEM_ACCESS_FLAGS_PROT_READ = 0x1,
            CU_MEM_ACCESS_FLAGS_PROT_READWRITE = 0x3,
        }
        CUjit_option: u32 {
            CU_JIT_MAX_REGISTERS = 0,
            CU_JIT_INFO_LOG_BUFFER = 3,
            CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES = 4,
            CU_JIT_ERROR_LOG_BUFFER = 5,
            CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6,
        }
        CUjitInputType: u32 {
            CU_JIT_INPUT_CUBIN = 0,
            CU_JIT_INPUT_PTX = 1,
            CU_JIT_INPUT_FATBINARY = 2,
        }
        CUstreamCaptureStatus: u32 {
            CU_STREAM_CAPTURE_STATUS_ACTIVE = 1,
        }
        CUstreamCaptureMode: u32 {
            CU_STREAM_CAPTURE_MODE_RELAXED = 2,
        }
    }
    constants {
        CU_STREAM_DEFAULT: c_uint = 0;
        CU_STREAM_NON_BLOCKING: c_uint = 1;
        CU_EVENT_DEFAULT: c_uint = 0;
        CU_EVENT_DISABLE_TIMING: c_uint = 2;
        CU_EVENT_INTERPROCESS: c_uint = 4;
        CUDA_ARRAY3D_LAYERED: c_uint = 0x01;
        CUDA_ARRAY3D_SURFACE_LDST: c_uint = 0x02;
        CU_TRSF_READ_AS_INTEGER: c_uint = 0x01;
        CU_TRSF_NORMALIZED_COORDINATES: c_uint = 0x02;
        CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION: c_uint = 0x20;
        CU_MEMHOSTALLOC_PORTABLE: c_uint = 1;
        CU_MEMHOSTALLOC_DEVICEMAP: c_uint = 2;
        CU_MEMHOSTREGISTER_PORTABLE: c_uint = 1;
        CU_MEMHOSTREGISTER_DEVICEMAP: c_uint = 2;
        CU_MEM_ATTACH_GLOBAL: c_uint = 1;
        CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS: c_uint = 1;
    }
    structs {
        CUuuid { bytes: [c_char; 16] }
        CUipcMemHandle { reserved: [c_char; 64] }
        CUipcEventHandle { reserved: [c_char; 64] }
        CUmemLocation { r#type: CUmemLocationType, id: c_int }
        CUmemAccessDesc { location: CUmemLocation, flags: CUmemAccess_flags }
        // The header leaves this one without a name.
        CUmemAllocationFlags {
            compressionType: c_uchar,
            gpuDirectRDMACapable: c_uchar,
            usage: c_ushort,
            reserved: [c_uchar; 4],
        }
        CUmemAllocationProp {
            r#type: CUmemAllocationType,
            requestedHandleTypes: CUmemAllocationHandleType,
            location: CUmemLocation,
            win32HandleMetaData: *mut c_void,
            allocFlags: CUmemAllocationFlags,
        }
        CUlaunchConfig {
            gridDimX: c_uint,
            gridDimY: c_uint,
            gridDimZ: c_uint,
            blockDimX: c_uint,
            blockDimY: c_uint,
            blockDimZ: c_uint,
            sharedMemBytes: c_uint,
            hStream: CUstream,
            attrs: *mut CUlaunchAttribute,
            numAttrs: c_uint,
        }
        CUgraphEdgeData {
            from_port: c_uchar,
            to_port: c_uchar,
            r#type: c_uchar,
            reserved: [c_uchar; 5],
        }
        CUDA_KERNEL_NODE_PARAMS_v2 {
            func: CUfunction,
            gridDimX: c_uint,
            gridDimY: c_uint,
            gridDimZ: c_uint,
            blockDimX: c_uint,
            blockDimY: c_uint,
            blockDimZ: c_uint,
            sharedMemBytes: c_uint,
            kernelParams: *mut *mut c_void,
            extra: *mut *mut c_void,
            kern: CUkernel,
            ctx: CUcontext,
        }
        CUDA_MEMCPY2D {
            srcXInBytes: usize,
            srcY: usize,
            srcMemoryType: CUmemorytype,
            srcHost: *const c_void,
            srcDevice: CUdeviceptr,
            srcArray: CUarray,
            srcPitch: usize,
            dstXInBytes: usize,
            dstY: usize,
            dstMemoryType: CUmemorytype,
            dstHost: *mut c_void,
            dstDevice: CUdeviceptr,
            dstArray: CUarray,
            dstPitch: usize,
            WidthInBytes: usize,
            Height: usize,
        }
        CUDA_MEMCPY3D {
            srcXInBytes: usize,
            srcY: usize,
            srcZ: usize,
            srcLOD: usize,
            srcMemoryType: CUmemorytype,
            srcHost: *const c_void,
            srcDevice: CUdeviceptr,
            srcArray: CUarray,
            reserved0: *mut c_void,
            srcPitch: usize,
            srcHeight: usize,
            dstXInBytes: usize,
            dstY: usize,
            dstZ: usize,
            dstLOD: usize,
            dstMemoryType: CUmemorytype,
            dstHost: *mut c_void,
            dstDevice: CUdeviceptr,
            dstArray: CUarray,
            reserved1: *mut c_void,
            dstPitch: usize,
            dstHeight: usize,
            WidthInBytes: usize,
            Height: usize,
            Depth: usize,
        }
        CUDA_ARRAY3D_DESCRIPTOR {
            Width: usize,
            Height: usize,
            Depth: usize,
            Format: CUarray_format,
            NumChannels: c_uint,
            Flags: c_uint,
        }
        CUDA_RESOURCE_DESC { resType: CUresourcetype, res: CUresource, flags: c_uint }
        CUDA_TEXTURE_DESC {
            addressMode: [CUaddress_mode; 3],
            filterMode: CUfilter_mode,
            flags: c_uint,
            maxAnisotropy: c_uint,
            mipmapFilterMode: CUfilter_mode,
            mipmapLevelBias: f32,
            minMipmapLevelClamp: f32,
            maxMipmapLevelClamp: f32,
            borderColor: [f32; 4],
            reserved: [c_int; 12],
        }
        CUlaunchAttribute {
            id: CUlaunchAttributeID,
            pad: [c_char; 4],
            value: CUlaunchAttributeValue,
        }
        // The header leaves these without names.
        CUclusterSize { x: c_uint, y: c_uint, z: c_uint }
        CUcompletionEvent { event: CUevent, flags: c_int }
        CUarrayResource { hArray: CUarray }
        CUmipmapResource { hMipmappedArray: CUmipmappedArray }
        CUlinearResource {
            devPtr: CUdeviceptr,
            format: CUarray_format,
            numChannels: c_uint,
            sizeInBytes: usize,
        }
        CUpitchedResource {
            devPtr: CUdeviceptr,
            format: CUarray_format,
            numChannels: c_uint,
            width: usize,
            height: usize,
            pitchInBytes: usize,
        }
        CUreservedResource { reserved: [c_int; 32] }
    }
    unions {
        CUresource {
            array: CUarrayResource,
            mipmap: CUmipmapResource,
            linear: CUlinearResource,
            pitch2D: CUpitchedResource,
            reserved: CUreservedResource,
        }
        CUlaunchAttributeValue {
            pad: [c_char; 64],
            cooperative: c_int,
            clusterDim: CUclusterSize,
            launchCompletionEvent: CUcompletionEvent,
        }
    }
}
