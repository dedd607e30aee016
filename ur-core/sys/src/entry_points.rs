//! The one list of entry points, with each parameter's [`Role`](crate::role::Role).

/// Hands the list of all entry points to the macro `$with`, after `$first` if that is given:
///
/// ```text
/// loader { $(#[id = $lid:ident] fn $lname:ident $lparameters:tt;)* }
/// $(table $table:ident: $table_ty:ident from $getter:ident {
///     $(#[id = $id:ident] $slot:ident: fn $name:ident(
///         $($arg:ident: $ty:ty $([$($role:tt)*])?),* $(,)?
///     );)*
/// })*
/// ```
///
/// `loader` has the functions that no adapter implements. Tables and slots are in ABI order, and
/// every function returns `ur_result_t`. The types are resolved where the macro is used, which
/// needs `ur_sys::*` and the `std::ffi` types in scope.
///
/// Each word in brackets is a method of [`Role`](crate::role::Role). The one that ties a parameter to its
/// neighbours comes first, where a macro can match it.
#[macro_export]
macro_rules! entry_points_with_roles { ($with:path $(, $first:tt)?) => { $with! { $($first)?
    loader {
        #[id = UR_FUNCTION_LOADER_CONFIG_CREATE]
        fn urLoaderConfigCreate(phLoaderConfig: *mut ur_loader_config_handle_t [out, alloc]);
        #[id = UR_FUNCTION_LOADER_CONFIG_RETAIN]
        fn urLoaderConfigRetain(hLoaderConfig: ur_loader_config_handle_t [retain]);
        #[id = UR_FUNCTION_LOADER_CONFIG_RELEASE]
        fn urLoaderConfigRelease(hLoaderConfig: ur_loader_config_handle_t [release]);
        #[id = UR_FUNCTION_LOADER_CONFIG_GET_INFO]
        fn urLoaderConfigGetInfo(
            hLoaderConfig: ur_loader_config_handle_t, propName: ur_loader_config_info_t [query],
            propSize: usize, pPropValue: *mut c_void [answer(propSize, pPropSizeRet)],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_LOADER_CONFIG_ENABLE_LAYER]
        fn urLoaderConfigEnableLayer(
            hLoaderConfig: ur_loader_config_handle_t, pLayerName: *const c_char,
        );
        #[id = UR_FUNCTION_LOADER_CONFIG_SET_CODE_LOCATION_CALLBACK]
        fn urLoaderConfigSetCodeLocationCallback(
            hLoaderConfig: ur_loader_config_handle_t, pfnCodeloc: ur_code_location_callback_t,
            pUserData: *mut c_void [inout, optional],
        );
        #[id = UR_FUNCTION_LOADER_CONFIG_SET_MOCKING_ENABLED]
        fn urLoaderConfigSetMockingEnabled(
            hLoaderConfig: ur_loader_config_handle_t, enable: ur_bool_t,
        );
        #[id = UR_FUNCTION_LOADER_INIT]
        fn urLoaderInit(
            device_flags: ur_device_init_flags_t [flags(UR_DEVICE_INIT_FLAGS_MASK)],
            hLoaderConfig: ur_loader_config_handle_t [optional],
        );
        #[id = UR_FUNCTION_LOADER_TEAR_DOWN]
        fn urLoaderTearDown();
        #[id = UR_FUNCTION_DEVICE_GET_SELECTED]
        fn urDeviceGetSelected(
            hPlatform: ur_platform_handle_t, DeviceType: ur_device_type_t, NumEntries: u32 [count],
            phDevices: *mut ur_device_handle_t
                [room(NumEntries), if_null(UR_RESULT_ERROR_INVALID_NULL_POINTER)],
            pNumDevices: *mut u32 [out, optional],
        );
    }
    table Adapter: ur_adapter_dditable_t from urGetAdapterProcAddrTable {
        #[id = UR_FUNCTION_ADAPTER_GET]
        pfnGet: fn urAdapterGet(
            NumEntries: u32 [count],
            phAdapters: *mut ur_adapter_handle_t [room(NumEntries), alloc, or_retain],
            pNumAdapters: *mut u32 [out, optional],
        );
        #[id = UR_FUNCTION_ADAPTER_RELEASE]
        pfnRelease: fn urAdapterRelease(hAdapter: ur_adapter_handle_t [release]);
        #[id = UR_FUNCTION_ADAPTER_RETAIN]
        pfnRetain: fn urAdapterRetain(hAdapter: ur_adapter_handle_t [retain]);
        #[id = UR_FUNCTION_ADAPTER_GET_LAST_ERROR]
        pfnGetLastError: fn urAdapterGetLastError(
            hAdapter: ur_adapter_handle_t, ppMessage: *mut *const c_char [out],
            pError: *mut i32 [out],
        );
        #[id = UR_FUNCTION_ADAPTER_GET_INFO]
        pfnGetInfo: fn urAdapterGetInfo(
            hAdapter: ur_adapter_handle_t, propName: ur_adapter_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet)],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_ADAPTER_SET_LOGGER_CALLBACK]
        pfnSetLoggerCallback: fn urAdapterSetLoggerCallback(
            hAdapter: ur_adapter_handle_t, pfnLoggerCallback: ur_logger_callback_t,
            pUserData: *mut c_void [inout, optional], level: ur_logger_level_t,
        );
        #[id = UR_FUNCTION_ADAPTER_SET_LOGGER_CALLBACK_LEVEL]
        pfnSetLoggerCallbackLevel: fn urAdapterSetLoggerCallbackLevel(
            hAdapter: ur_adapter_handle_t, level: ur_logger_level_t,
        );
    }
    table Platform: ur_platform_dditable_t from urGetPlatformProcAddrTable {
        #[id = UR_FUNCTION_PLATFORM_GET]
        pfnGet: fn urPlatformGet(
            hAdapter: ur_adapter_handle_t, NumEntries: u32 [count],
            phPlatforms: *mut ur_platform_handle_t [room(NumEntries)],
            pNumPlatforms: *mut u32 [out, optional],
        );
        #[id = UR_FUNCTION_PLATFORM_GET_INFO]
        pfnGetInfo: fn urPlatformGetInfo(
            hPlatform: ur_platform_handle_t, propName: ur_platform_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet)],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_PLATFORM_GET_NATIVE_HANDLE]
        pfnGetNativeHandle: fn urPlatformGetNativeHandle(
            hPlatform: ur_platform_handle_t, phNativePlatform: *mut ur_native_handle_t [out],
        );
        #[id = UR_FUNCTION_PLATFORM_CREATE_WITH_NATIVE_HANDLE]
        pfnCreateWithNativeHandle: fn urPlatformCreateWithNativeHandle(
            hNativePlatform: ur_native_handle_t [native], hAdapter: ur_adapter_handle_t,
            pProperties: *const ur_platform_native_properties_t [optional],
            phPlatform: *mut ur_platform_handle_t [out, alloc, or_retain],
        );
        #[id = UR_FUNCTION_PLATFORM_GET_API_VERSION]
        pfnGetApiVersion: fn urPlatformGetApiVersion(
            hPlatform: ur_platform_handle_t, pVersion: *mut ur_api_version_t [out],
        );
        #[id = UR_FUNCTION_PLATFORM_GET_BACKEND_OPTION]
        pfnGetBackendOption: fn urPlatformGetBackendOption(
            hPlatform: ur_platform_handle_t, pFrontendOption: *const c_char,
            ppPlatformOption: *mut *const c_char [out],
        );
    }
    table Context: ur_context_dditable_t from urGetContextProcAddrTable {
        #[id = UR_FUNCTION_CONTEXT_CREATE]
        pfnCreate: fn urContextCreate(
            DeviceCount: u32 [count],
            phDevices: *const ur_device_handle_t [range(DeviceCount), nonempty],
            pProperties: *const ur_context_properties_t [optional],
            phContext: *mut ur_context_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_CONTEXT_RETAIN]
        pfnRetain: fn urContextRetain(hContext: ur_context_handle_t [retain]);
        #[id = UR_FUNCTION_CONTEXT_RELEASE]
        pfnRelease: fn urContextRelease(hContext: ur_context_handle_t [release]);
        #[id = UR_FUNCTION_CONTEXT_GET_INFO]
        pfnGetInfo: fn urContextGetInfo(
            hContext: ur_context_handle_t, propName: ur_context_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet)],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_CONTEXT_GET_NATIVE_HANDLE]
        pfnGetNativeHandle: fn urContextGetNativeHandle(
            hContext: ur_context_handle_t, phNativeContext: *mut ur_native_handle_t [out],
        );
        #[id = UR_FUNCTION_CONTEXT_CREATE_WITH_NATIVE_HANDLE]
        pfnCreateWithNativeHandle: fn urContextCreateWithNativeHandle(
            hNativeContext: ur_native_handle_t [native], hAdapter: ur_adapter_handle_t,
            numDevices: u32 [count],
            phDevices: *const ur_device_handle_t [range(numDevices), optional],
            pProperties: *const ur_context_native_properties_t [optional],
            phContext: *mut ur_context_handle_t [out, alloc, or_retain],
        );
        #[id = UR_FUNCTION_CONTEXT_SET_EXTENDED_DELETER]
        pfnSetExtendedDeleter: fn urContextSetExtendedDeleter(
            hContext: ur_context_handle_t, pfnDeleter: ur_context_extended_deleter_t,
            pUserData: *mut c_void [inout, optional],
        );
    }
    table Event: ur_event_dditable_t from urGetEventProcAddrTable {
        #[id = UR_FUNCTION_EVENT_GET_INFO]
        pfnGetInfo: fn urEventGetInfo(
            hEvent: ur_event_handle_t, propName: ur_event_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet)],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_EVENT_GET_PROFILING_INFO]
        pfnGetProfilingInfo: fn urEventGetProfilingInfo(
            hEvent: ur_event_handle_t, propName: ur_profiling_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet)],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_EVENT_WAIT]
        pfnWait: fn urEventWait(
            numEvents: u32 [count],
            phEventWaitList: *const ur_event_handle_t
                [range(numEvents), if_null_entry(UR_RESULT_ERROR_INVALID_EVENT)],
        );
        #[id = UR_FUNCTION_EVENT_RETAIN]
        pfnRetain: fn urEventRetain(hEvent: ur_event_handle_t [retain]);
        #[id = UR_FUNCTION_EVENT_RELEASE]
        pfnRelease: fn urEventRelease(hEvent: ur_event_handle_t [release]);
        #[id = UR_FUNCTION_EVENT_GET_NATIVE_HANDLE]
        pfnGetNativeHandle: fn urEventGetNativeHandle(
            hEvent: ur_event_handle_t, phNativeEvent: *mut ur_native_handle_t [out],
        );
        #[id = UR_FUNCTION_EVENT_CREATE_WITH_NATIVE_HANDLE]
        pfnCreateWithNativeHandle: fn urEventCreateWithNativeHandle(
            hNativeEvent: ur_native_handle_t [native], hContext: ur_context_handle_t,
            pProperties: *const ur_event_native_properties_t [optional],
            phEvent: *mut ur_event_handle_t [out, alloc, or_retain],
        );
        #[id = UR_FUNCTION_EVENT_SET_CALLBACK]
        pfnSetCallback: fn urEventSetCallback(
            hEvent: ur_event_handle_t, execStatus: ur_execution_info_t,
            pfnNotify: ur_event_callback_t, pUserData: *mut c_void [inout, optional],
        );
    }
    table EventExp: ur_event_exp_dditable_t from urGetEventExpProcAddrTable {
        #[id = UR_FUNCTION_EVENT_CREATE_EXP]
        pfnCreateExp: fn urEventCreateExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            pEventDesc: *const ur_exp_event_desc_t, phEvent: *mut ur_event_handle_t [out, alloc],
        );
    }
    table Program: ur_program_dditable_t from urGetProgramProcAddrTable {
        #[id = UR_FUNCTION_PROGRAM_CREATE_WITH_IL]
        pfnCreateWithIL: fn urProgramCreateWithIL(
            hContext: ur_context_handle_t, pIL: *const c_void [range(length)],
            length: usize [count], pProperties: *const ur_program_properties_t [optional],
            phProgram: *mut ur_program_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_PROGRAM_CREATE_WITH_BINARY]
        pfnCreateWithBinary: fn urProgramCreateWithBinary(
            hContext: ur_context_handle_t, numDevices: u32 [count],
            phDevices: *mut ur_device_handle_t [range(numDevices), nonempty],
            pLengths: *mut usize [range(numDevices)],
            ppBinaries: *mut *const u8 [range(numDevices)],
            pProperties: *const ur_program_properties_t [optional],
            phProgram: *mut ur_program_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_PROGRAM_BUILD]
        pfnBuild: fn urProgramBuild(
            hContext: ur_context_handle_t, hProgram: ur_program_handle_t,
            pOptions: *const c_char [optional],
        );
        #[id = UR_FUNCTION_PROGRAM_COMPILE]
        pfnCompile: fn urProgramCompile(
            hContext: ur_context_handle_t, hProgram: ur_program_handle_t [inout],
            pOptions: *const c_char [optional],
        );
        #[id = UR_FUNCTION_PROGRAM_LINK]
        pfnLink: fn urProgramLink(
            hContext: ur_context_handle_t, count: u32 [count],
            phPrograms: *const ur_program_handle_t [range(count), nonempty],
            pOptions: *const c_char [optional],
            phProgram: *mut ur_program_handle_t [out, alloc, even_on_failure],
        );
        #[id = UR_FUNCTION_PROGRAM_RETAIN]
        pfnRetain: fn urProgramRetain(hProgram: ur_program_handle_t [retain]);
        #[id = UR_FUNCTION_PROGRAM_RELEASE]
        pfnRelease: fn urProgramRelease(hProgram: ur_program_handle_t [release]);
        #[id = UR_FUNCTION_PROGRAM_GET_FUNCTION_POINTER]
        pfnGetFunctionPointer: fn urProgramGetFunctionPointer(
            hDevice: ur_device_handle_t, hProgram: ur_program_handle_t,
            pFunctionName: *const c_char, ppFunctionPointer: *mut *mut c_void [out],
        );
        #[id = UR_FUNCTION_PROGRAM_GET_GLOBAL_VARIABLE_POINTER]
        pfnGetGlobalVariablePointer: fn urProgramGetGlobalVariablePointer(
            hDevice: ur_device_handle_t, hProgram: ur_program_handle_t,
            pGlobalVariableName: *const c_char, pGlobalVariableSizeRet: *mut usize [out, optional],
            ppGlobalVariablePointerRet: *mut *mut c_void [out],
        );
        #[id = UR_FUNCTION_PROGRAM_GET_INFO]
        pfnGetInfo: fn urProgramGetInfo(
            hProgram: ur_program_handle_t, propName: ur_program_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet), inout],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_PROGRAM_GET_BUILD_INFO]
        pfnGetBuildInfo: fn urProgramGetBuildInfo(
            hProgram: ur_program_handle_t, hDevice: ur_device_handle_t,
            propName: ur_program_build_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet), inout],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_PROGRAM_SET_SPECIALIZATION_CONSTANTS]
        pfnSetSpecializationConstants: fn urProgramSetSpecializationConstants(
            hProgram: ur_program_handle_t, count: u32 [count],
            pSpecConstants: *const ur_specialization_constant_info_t [range(count), nonempty],
        );
        #[id = UR_FUNCTION_PROGRAM_GET_NATIVE_HANDLE]
        pfnGetNativeHandle: fn urProgramGetNativeHandle(
            hProgram: ur_program_handle_t, phNativeProgram: *mut ur_native_handle_t [out],
        );
        #[id = UR_FUNCTION_PROGRAM_CREATE_WITH_NATIVE_HANDLE]
        pfnCreateWithNativeHandle: fn urProgramCreateWithNativeHandle(
            hNativeProgram: ur_native_handle_t [native], hContext: ur_context_handle_t,
            pProperties: *const ur_program_native_properties_t [optional],
            phProgram: *mut ur_program_handle_t [out, alloc, or_retain],
        );
    }
    table ProgramExp: ur_program_exp_dditable_t from urGetProgramExpProcAddrTable {
        #[id = UR_FUNCTION_PROGRAM_DYNAMIC_LINK_EXP]
        pfnDynamicLinkExp: fn urProgramDynamicLinkExp(
            hContext: ur_context_handle_t, count: u32 [count],
            phPrograms: *const ur_program_handle_t [range(count), nonempty],
        );
        #[id = UR_FUNCTION_PROGRAM_BUILD_EXP]
        pfnBuildExp: fn urProgramBuildExp(
            hProgram: ur_program_handle_t, numDevices: u32 [count],
            phDevices: *mut ur_device_handle_t [range(numDevices), nonempty],
            flags: ur_exp_program_flags_t [flags(UR_EXP_PROGRAM_FLAGS_MASK)],
            pOptions: *const c_char [optional],
        );
        #[id = UR_FUNCTION_PROGRAM_COMPILE_EXP]
        pfnCompileExp: fn urProgramCompileExp(
            hProgram: ur_program_handle_t [inout], numDevices: u32 [count],
            phDevices: *mut ur_device_handle_t [range(numDevices), nonempty],
            flags: ur_exp_program_flags_t [flags(UR_EXP_PROGRAM_FLAGS_MASK)],
            pOptions: *const c_char [optional],
        );
        #[id = UR_FUNCTION_PROGRAM_LINK_EXP]
        pfnLinkExp: fn urProgramLinkExp(
            hContext: ur_context_handle_t, numDevices: u32 [count],
            phDevices: *mut ur_device_handle_t [range(numDevices), nonempty],
            flags: ur_exp_program_flags_t [flags(UR_EXP_PROGRAM_FLAGS_MASK)], count: u32 [count],
            phPrograms: *const ur_program_handle_t [range(count), nonempty],
            pOptions: *const c_char [optional],
            phProgram: *mut ur_program_handle_t [out, alloc, even_on_failure],
        );
    }
    table Kernel: ur_kernel_dditable_t from urGetKernelProcAddrTable {
        #[id = UR_FUNCTION_KERNEL_CREATE]
        pfnCreate: fn urKernelCreate(
            hProgram: ur_program_handle_t, pKernelName: *const c_char [label],
            phKernel: *mut ur_kernel_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_KERNEL_GET_INFO]
        pfnGetInfo: fn urKernelGetInfo(
            hKernel: ur_kernel_handle_t, propName: ur_kernel_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet), inout],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_KERNEL_GET_GROUP_INFO]
        pfnGetGroupInfo: fn urKernelGetGroupInfo(
            hKernel: ur_kernel_handle_t, hDevice: ur_device_handle_t,
            propName: ur_kernel_group_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet), inout],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_KERNEL_GET_SUB_GROUP_INFO]
        pfnGetSubGroupInfo: fn urKernelGetSubGroupInfo(
            hKernel: ur_kernel_handle_t, hDevice: ur_device_handle_t,
            propName: ur_kernel_sub_group_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet), inout],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_KERNEL_RETAIN]
        pfnRetain: fn urKernelRetain(hKernel: ur_kernel_handle_t [retain]);
        #[id = UR_FUNCTION_KERNEL_RELEASE]
        pfnRelease: fn urKernelRelease(hKernel: ur_kernel_handle_t [release]);
        #[id = UR_FUNCTION_KERNEL_GET_NATIVE_HANDLE]
        pfnGetNativeHandle: fn urKernelGetNativeHandle(
            hKernel: ur_kernel_handle_t, phNativeKernel: *mut ur_native_handle_t [out],
        );
        #[id = UR_FUNCTION_KERNEL_CREATE_WITH_NATIVE_HANDLE]
        pfnCreateWithNativeHandle: fn urKernelCreateWithNativeHandle(
            hNativeKernel: ur_native_handle_t [native], hContext: ur_context_handle_t,
            hProgram: ur_program_handle_t [optional],
            pProperties: *const ur_kernel_native_properties_t [optional],
            phKernel: *mut ur_kernel_handle_t [out, alloc, or_retain],
        );
        #[id = UR_FUNCTION_KERNEL_GET_SUGGESTED_LOCAL_WORK_SIZE]
        pfnGetSuggestedLocalWorkSize: fn urKernelGetSuggestedLocalWorkSize(
            hKernel: ur_kernel_handle_t, hQueue: ur_queue_handle_t, numWorkDim: u32 [count],
            pGlobalWorkOffset: *const usize [dimensions(numWorkDim)],
            pGlobalWorkSize: *const usize [dimensions(numWorkDim)],
            pSuggestedLocalWorkSize: *mut usize [out],
        );
        #[id = UR_FUNCTION_KERNEL_GET_SUGGESTED_LOCAL_WORK_SIZE_WITH_ARGS]
        pfnGetSuggestedLocalWorkSizeWithArgs: fn urKernelGetSuggestedLocalWorkSizeWithArgs(
            hKernel: ur_kernel_handle_t, hQueue: ur_queue_handle_t, numWorkDim: u32 [count],
            pGlobalWorkOffset: *const usize [dimensions(numWorkDim)],
            pGlobalWorkSize: *const usize [dimensions(numWorkDim)], numArgs: u32 [count],
            pArgs: *const ur_exp_kernel_arg_properties_t [range(numArgs), optional],
            pSuggestedLocalWorkSize: *mut usize [out],
        );
        #[id = UR_FUNCTION_KERNEL_SET_EXEC_INFO]
        pfnSetExecInfo: fn urKernelSetExecInfo(
            hKernel: ur_kernel_handle_t, propName: ur_kernel_exec_info_t [query], propSize: usize,
            pProperties: *const ur_kernel_exec_info_properties_t [optional],
            pPropValue: *const c_void,
        );
        #[id = UR_FUNCTION_KERNEL_SET_SPECIALIZATION_CONSTANTS]
        pfnSetSpecializationConstants: fn urKernelSetSpecializationConstants(
            hKernel: ur_kernel_handle_t, count: u32 [count],
            pSpecConstants: *const ur_specialization_constant_info_t [range(count), nonempty],
        );
        #[id = UR_FUNCTION_KERNEL_SUGGEST_MAX_COOPERATIVE_GROUP_COUNT]
        pfnSuggestMaxCooperativeGroupCount: fn urKernelSuggestMaxCooperativeGroupCount(
            hKernel: ur_kernel_handle_t, hDevice: ur_device_handle_t, workDim: u32 [count],
            pLocalWorkSize: *const usize [dimensions(workDim)], dynamicSharedMemorySize: usize,
            pGroupCountRet: *mut u32 [out],
        );
    }
    table Queue: ur_queue_dditable_t from urGetQueueProcAddrTable {
        #[id = UR_FUNCTION_QUEUE_GET_INFO]
        pfnGetInfo: fn urQueueGetInfo(
            hQueue: ur_queue_handle_t, propName: ur_queue_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet)],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_QUEUE_CREATE]
        pfnCreate: fn urQueueCreate(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            pProperties: *const ur_queue_properties_t [optional],
            phQueue: *mut ur_queue_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_QUEUE_RETAIN]
        pfnRetain: fn urQueueRetain(hQueue: ur_queue_handle_t [retain]);
        #[id = UR_FUNCTION_QUEUE_RELEASE]
        pfnRelease: fn urQueueRelease(hQueue: ur_queue_handle_t [release]);
        #[id = UR_FUNCTION_QUEUE_GET_NATIVE_HANDLE]
        pfnGetNativeHandle: fn urQueueGetNativeHandle(
            hQueue: ur_queue_handle_t, pDesc: *mut ur_queue_native_desc_t [optional],
            phNativeQueue: *mut ur_native_handle_t [out],
        );
        #[id = UR_FUNCTION_QUEUE_CREATE_WITH_NATIVE_HANDLE]
        pfnCreateWithNativeHandle: fn urQueueCreateWithNativeHandle(
            hNativeQueue: ur_native_handle_t [native], hContext: ur_context_handle_t,
            hDevice: ur_device_handle_t [optional],
            pProperties: *const ur_queue_native_properties_t [optional],
            phQueue: *mut ur_queue_handle_t [out, alloc, or_retain],
        );
        #[id = UR_FUNCTION_QUEUE_FINISH]
        pfnFinish: fn urQueueFinish(hQueue: ur_queue_handle_t);
        #[id = UR_FUNCTION_QUEUE_FLUSH]
        pfnFlush: fn urQueueFlush(hQueue: ur_queue_handle_t);
    }
    table QueueExp: ur_queue_exp_dditable_t from urGetQueueExpProcAddrTable {
        #[id = UR_FUNCTION_QUEUE_BEGIN_GRAPH_CAPTURE_EXP]
        pfnBeginGraphCaptureExp: fn urQueueBeginGraphCaptureExp(hQueue: ur_queue_handle_t);
        #[id = UR_FUNCTION_QUEUE_BEGIN_CAPTURE_INTO_GRAPH_EXP]
        pfnBeginCaptureIntoGraphExp: fn urQueueBeginCaptureIntoGraphExp(
            hQueue: ur_queue_handle_t, hGraph: ur_exp_graph_handle_t,
        );
        #[id = UR_FUNCTION_QUEUE_END_GRAPH_CAPTURE_EXP]
        pfnEndGraphCaptureExp: fn urQueueEndGraphCaptureExp(
            hQueue: ur_queue_handle_t, phGraph: *mut ur_exp_graph_handle_t [out, alloc, or_reuse],
        );
        #[id = UR_FUNCTION_QUEUE_IS_GRAPH_CAPTURE_ENABLED_EXP]
        pfnIsGraphCaptureEnabledExp: fn urQueueIsGraphCaptureEnabledExp(
            hQueue: ur_queue_handle_t, pResult: *mut bool [out],
        );
        #[id = UR_FUNCTION_QUEUE_GET_GRAPH_EXP]
        pfnGetGraphExp: fn urQueueGetGraphExp(
            hQueue: ur_queue_handle_t, phGraph: *mut ur_exp_graph_handle_t [out],
        );
    }
    table Sampler: ur_sampler_dditable_t from urGetSamplerProcAddrTable {
        #[id = UR_FUNCTION_SAMPLER_CREATE]
        pfnCreate: fn urSamplerCreate(
            hContext: ur_context_handle_t, pDesc: *const ur_sampler_desc_t,
            phSampler: *mut ur_sampler_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_SAMPLER_RETAIN]
        pfnRetain: fn urSamplerRetain(hSampler: ur_sampler_handle_t [retain]);
        #[id = UR_FUNCTION_SAMPLER_RELEASE]
        pfnRelease: fn urSamplerRelease(hSampler: ur_sampler_handle_t [release]);
        #[id = UR_FUNCTION_SAMPLER_GET_INFO]
        pfnGetInfo: fn urSamplerGetInfo(
            hSampler: ur_sampler_handle_t, propName: ur_sampler_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet)],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_SAMPLER_GET_NATIVE_HANDLE]
        pfnGetNativeHandle: fn urSamplerGetNativeHandle(
            hSampler: ur_sampler_handle_t, phNativeSampler: *mut ur_native_handle_t [out],
        );
        #[id = UR_FUNCTION_SAMPLER_CREATE_WITH_NATIVE_HANDLE]
        pfnCreateWithNativeHandle: fn urSamplerCreateWithNativeHandle(
            hNativeSampler: ur_native_handle_t [native], hContext: ur_context_handle_t,
            pProperties: *const ur_sampler_native_properties_t [optional],
            phSampler: *mut ur_sampler_handle_t [out, alloc, or_retain],
        );
    }
    table Mem: ur_mem_dditable_t from urGetMemProcAddrTable {
        #[id = UR_FUNCTION_MEM_IMAGE_CREATE]
        pfnImageCreate: fn urMemImageCreate(
            hContext: ur_context_handle_t, flags: ur_mem_flags_t [flags(UR_MEM_FLAGS_MASK)],
            pImageFormat: *const ur_image_format_t, pImageDesc: *const ur_image_desc_t,
            pHost: *mut c_void [optional], phMem: *mut ur_mem_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_MEM_BUFFER_CREATE]
        pfnBufferCreate: fn urMemBufferCreate(
            hContext: ur_context_handle_t, flags: ur_mem_flags_t [flags(UR_MEM_FLAGS_MASK)],
            size: usize [label], pProperties: *const ur_buffer_properties_t [optional],
            phBuffer: *mut ur_mem_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_MEM_RETAIN]
        pfnRetain: fn urMemRetain(hMem: ur_mem_handle_t [retain]);
        #[id = UR_FUNCTION_MEM_RELEASE]
        pfnRelease: fn urMemRelease(hMem: ur_mem_handle_t [release]);
        #[id = UR_FUNCTION_MEM_BUFFER_PARTITION]
        pfnBufferPartition: fn urMemBufferPartition(
            hBuffer: ur_mem_handle_t, flags: ur_mem_flags_t [flags(UR_MEM_FLAGS_MASK)],
            bufferCreateType: ur_buffer_create_type_t, pRegion: *const ur_buffer_region_t,
            phMem: *mut ur_mem_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_MEM_GET_NATIVE_HANDLE]
        pfnGetNativeHandle: fn urMemGetNativeHandle(
            hMem: ur_mem_handle_t, hDevice: ur_device_handle_t [optional],
            phNativeMem: *mut ur_native_handle_t [out],
        );
        #[id = UR_FUNCTION_MEM_BUFFER_CREATE_WITH_NATIVE_HANDLE]
        pfnBufferCreateWithNativeHandle: fn urMemBufferCreateWithNativeHandle(
            hNativeMem: ur_native_handle_t [native], hContext: ur_context_handle_t,
            pProperties: *const ur_mem_native_properties_t [optional],
            phMem: *mut ur_mem_handle_t [out, alloc, or_retain],
        );
        #[id = UR_FUNCTION_MEM_IMAGE_CREATE_WITH_NATIVE_HANDLE]
        pfnImageCreateWithNativeHandle: fn urMemImageCreateWithNativeHandle(
            hNativeMem: ur_native_handle_t [native], hContext: ur_context_handle_t,
            pImageFormat: *const ur_image_format_t, pImageDesc: *const ur_image_desc_t,
            pProperties: *const ur_mem_native_properties_t [optional],
            phMem: *mut ur_mem_handle_t [out, alloc, or_retain],
        );
        #[id = UR_FUNCTION_MEM_GET_INFO]
        pfnGetInfo: fn urMemGetInfo(
            hMemory: ur_mem_handle_t, propName: ur_mem_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet)],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_MEM_IMAGE_GET_INFO]
        pfnImageGetInfo: fn urMemImageGetInfo(
            hMemory: ur_mem_handle_t, propName: ur_image_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet)],
            pPropSizeRet: *mut usize [out, optional],
        );
    }
    table PhysicalMem: ur_physical_mem_dditable_t from urGetPhysicalMemProcAddrTable {
        #[id = UR_FUNCTION_PHYSICAL_MEM_CREATE]
        pfnCreate: fn urPhysicalMemCreate(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t, size: usize [label],
            pProperties: *const ur_physical_mem_properties_t [optional],
            phPhysicalMem: *mut ur_physical_mem_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_PHYSICAL_MEM_RETAIN]
        pfnRetain: fn urPhysicalMemRetain(hPhysicalMem: ur_physical_mem_handle_t [retain]);
        #[id = UR_FUNCTION_PHYSICAL_MEM_RELEASE]
        pfnRelease: fn urPhysicalMemRelease(hPhysicalMem: ur_physical_mem_handle_t [release]);
        #[id = UR_FUNCTION_PHYSICAL_MEM_GET_INFO]
        pfnGetInfo: fn urPhysicalMemGetInfo(
            hPhysicalMem: ur_physical_mem_handle_t, propName: ur_physical_mem_info_t [query],
            propSize: usize, pPropValue: *mut c_void [answer(propSize, pPropSizeRet)],
            pPropSizeRet: *mut usize [out, optional],
        );
    }
    table Enqueue: ur_enqueue_dditable_t from urGetEnqueueProcAddrTable {
        #[id = UR_FUNCTION_ENQUEUE_EVENTS_WAIT]
        pfnEventsWait: fn urEnqueueEventsWait(
            hQueue: ur_queue_handle_t, numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_EVENTS_WAIT_WITH_BARRIER]
        pfnEventsWaitWithBarrier: fn urEnqueueEventsWaitWithBarrier(
            hQueue: ur_queue_handle_t, numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_MEM_BUFFER_READ]
        pfnMemBufferRead: fn urEnqueueMemBufferRead(
            hQueue: ur_queue_handle_t, hBuffer: ur_mem_handle_t [bounds(offset, size)],
            blockingRead: bool, offset: usize, size: usize, pDst: *mut c_void [bytes(size)],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_MEM_BUFFER_WRITE]
        pfnMemBufferWrite: fn urEnqueueMemBufferWrite(
            hQueue: ur_queue_handle_t, hBuffer: ur_mem_handle_t [bounds(offset, size)],
            blockingWrite: bool, offset: usize, size: usize, pSrc: *const c_void [bytes(size)],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_MEM_BUFFER_READ_RECT]
        pfnMemBufferReadRect: fn urEnqueueMemBufferReadRect(
            hQueue: ur_queue_handle_t,
            hBuffer: ur_mem_handle_t [rect(bufferOrigin, region, bufferRowPitch, bufferSlicePitch)],
            blockingRead: bool, bufferOrigin: ur_rect_offset_t [origin],
            hostOrigin: ur_rect_offset_t [origin], region: ur_rect_region_t [nonempty],
            bufferRowPitch: usize, bufferSlicePitch: usize, hostRowPitch: usize,
            hostSlicePitch: usize, pDst: *mut c_void, numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_MEM_BUFFER_WRITE_RECT]
        pfnMemBufferWriteRect: fn urEnqueueMemBufferWriteRect(
            hQueue: ur_queue_handle_t,
            hBuffer: ur_mem_handle_t [rect(bufferOrigin, region, bufferRowPitch, bufferSlicePitch)],
            blockingWrite: bool, bufferOrigin: ur_rect_offset_t [origin],
            hostOrigin: ur_rect_offset_t [origin], region: ur_rect_region_t [nonempty],
            bufferRowPitch: usize, bufferSlicePitch: usize, hostRowPitch: usize,
            hostSlicePitch: usize, pSrc: *mut c_void, numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_MEM_BUFFER_COPY]
        pfnMemBufferCopy: fn urEnqueueMemBufferCopy(
            hQueue: ur_queue_handle_t, hBufferSrc: ur_mem_handle_t [bounds(srcOffset, size)],
            hBufferDst: ur_mem_handle_t [bounds(dstOffset, size)], srcOffset: usize,
            dstOffset: usize, size: usize, numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_MEM_BUFFER_COPY_RECT]
        pfnMemBufferCopyRect: fn urEnqueueMemBufferCopyRect(
            hQueue: ur_queue_handle_t,
            hBufferSrc: ur_mem_handle_t [rect(srcOrigin, region, srcRowPitch, srcSlicePitch)],
            hBufferDst: ur_mem_handle_t [rect(dstOrigin, region, dstRowPitch, dstSlicePitch)],
            srcOrigin: ur_rect_offset_t [origin], dstOrigin: ur_rect_offset_t [origin],
            region: ur_rect_region_t [nonempty], srcRowPitch: usize, srcSlicePitch: usize,
            dstRowPitch: usize, dstSlicePitch: usize, numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_MEM_BUFFER_FILL]
        pfnMemBufferFill: fn urEnqueueMemBufferFill(
            hQueue: ur_queue_handle_t, hBuffer: ur_mem_handle_t [bounds(offset, size)],
            pPattern: *const c_void [range(patternSize)], patternSize: usize [count], offset: usize,
            size: usize, numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_MEM_IMAGE_READ]
        pfnMemImageRead: fn urEnqueueMemImageRead(
            hQueue: ur_queue_handle_t, hImage: ur_mem_handle_t, blockingRead: bool,
            origin: ur_rect_offset_t, region: ur_rect_region_t [nonempty], rowPitch: usize,
            slicePitch: usize, pDst: *mut c_void, numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_MEM_IMAGE_WRITE]
        pfnMemImageWrite: fn urEnqueueMemImageWrite(
            hQueue: ur_queue_handle_t, hImage: ur_mem_handle_t, blockingWrite: bool,
            origin: ur_rect_offset_t, region: ur_rect_region_t [nonempty], rowPitch: usize,
            slicePitch: usize, pSrc: *mut c_void, numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_MEM_IMAGE_COPY]
        pfnMemImageCopy: fn urEnqueueMemImageCopy(
            hQueue: ur_queue_handle_t, hImageSrc: ur_mem_handle_t, hImageDst: ur_mem_handle_t,
            srcOrigin: ur_rect_offset_t, dstOrigin: ur_rect_offset_t,
            region: ur_rect_region_t [nonempty], numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_MEM_BUFFER_MAP]
        pfnMemBufferMap: fn urEnqueueMemBufferMap(
            hQueue: ur_queue_handle_t, hBuffer: ur_mem_handle_t [bounds(offset, size)],
            blockingMap: bool, mapFlags: ur_map_flags_t [flags(UR_MAP_FLAGS_MASK)], offset: usize,
            size: usize, numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional], ppRetMap: *mut *mut c_void [out],
        );
        #[id = UR_FUNCTION_ENQUEUE_MEM_UNMAP]
        pfnMemUnmap: fn urEnqueueMemUnmap(
            hQueue: ur_queue_handle_t, hMem: ur_mem_handle_t, pMappedPtr: *mut c_void,
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_USM_FILL]
        pfnUSMFill: fn urEnqueueUSMFill(
            hQueue: ur_queue_handle_t, pMem: *mut c_void [bytes(size)], patternSize: usize [count],
            pPattern: *const c_void [range(patternSize)], size: usize,
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_USM_MEMCPY]
        pfnUSMMemcpy: fn urEnqueueUSMMemcpy(
            hQueue: ur_queue_handle_t, blocking: bool, pDst: *mut c_void [bytes(size)],
            pSrc: *const c_void [bytes(size)], size: usize, numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_USM_PREFETCH]
        pfnUSMPrefetch: fn urEnqueueUSMPrefetch(
            hQueue: ur_queue_handle_t, pMem: *const c_void [bytes(size)], size: usize [nonempty],
            flags: ur_usm_migration_flags_t [flags(UR_USM_MIGRATION_FLAGS_MASK)],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_USM_ADVISE]
        pfnUSMAdvise: fn urEnqueueUSMAdvise(
            hQueue: ur_queue_handle_t, pMem: *const c_void [bytes(size)], size: usize [nonempty],
            advice: ur_usm_advice_flags_t [flags(UR_USM_ADVICE_FLAGS_MASK)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_USM_FILL_2D]
        pfnUSMFill2D: fn urEnqueueUSMFill2D(
            hQueue: ur_queue_handle_t, pMem: *mut c_void [rows(pitch, height)], pitch: usize,
            patternSize: usize [count], pPattern: *const c_void [range(patternSize)], width: usize,
            height: usize, numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_USM_MEMCPY_2D]
        pfnUSMMemcpy2D: fn urEnqueueUSMMemcpy2D(
            hQueue: ur_queue_handle_t, blocking: bool, pDst: *mut c_void [rows(dstPitch, height)],
            dstPitch: usize, pSrc: *const c_void [rows(srcPitch, height)], srcPitch: usize,
            width: usize, height: usize, numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_DEVICE_GLOBAL_VARIABLE_WRITE]
        pfnDeviceGlobalVariableWrite: fn urEnqueueDeviceGlobalVariableWrite(
            hQueue: ur_queue_handle_t, hProgram: ur_program_handle_t, name: *const c_char,
            blockingWrite: bool, count: usize, offset: usize, pSrc: *const c_void,
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_DEVICE_GLOBAL_VARIABLE_READ]
        pfnDeviceGlobalVariableRead: fn urEnqueueDeviceGlobalVariableRead(
            hQueue: ur_queue_handle_t, hProgram: ur_program_handle_t, name: *const c_char,
            blockingRead: bool, count: usize, offset: usize, pDst: *mut c_void,
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_READ_HOST_PIPE]
        pfnReadHostPipe: fn urEnqueueReadHostPipe(
            hQueue: ur_queue_handle_t, hProgram: ur_program_handle_t, pipe_symbol: *const c_char,
            blocking: bool, pDst: *mut c_void [bytes(size)], size: usize,
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_WRITE_HOST_PIPE]
        pfnWriteHostPipe: fn urEnqueueWriteHostPipe(
            hQueue: ur_queue_handle_t, hProgram: ur_program_handle_t, pipe_symbol: *const c_char,
            blocking: bool, pSrc: *mut c_void [bytes(size)], size: usize,
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_EVENTS_WAIT_WITH_BARRIER_EXT]
        pfnEventsWaitWithBarrierExt: fn urEnqueueEventsWaitWithBarrierExt(
            hQueue: ur_queue_handle_t,
            pProperties: *const ur_exp_enqueue_ext_properties_t [optional],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, inout, optional, or_reuse],
        );
    }
    table EnqueueExp: ur_enqueue_exp_dditable_t from urGetEnqueueExpProcAddrTable {
        #[id = UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH_WITH_ARGS_EXP]
        pfnKernelLaunchWithArgsExp: fn urEnqueueKernelLaunchWithArgsExp(
            hQueue: ur_queue_handle_t, hKernel: ur_kernel_handle_t, workDim: u32 [count],
            pGlobalWorkOffset: *const usize [dimensions(workDim), optional],
            pGlobalWorkSize: *const usize [dimensions(workDim)],
            pLocalWorkSize: *const usize [dimensions(workDim), optional], numArgs: u32 [count],
            pArgs: *const ur_exp_kernel_arg_properties_t [range(numArgs), optional],
            launchPropList: *const ur_kernel_launch_ext_properties_t [optional],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_USM_DEVICE_ALLOC_EXP]
        pfnUSMDeviceAllocExp: fn urEnqueueUSMDeviceAllocExp(
            hQueue: ur_queue_handle_t, pPool: ur_usm_pool_handle_t [optional], size: usize [label],
            pProperties: *const ur_exp_async_usm_alloc_properties_t [optional],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            ppMem: *mut *mut c_void [out, alloc], phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_USM_SHARED_ALLOC_EXP]
        pfnUSMSharedAllocExp: fn urEnqueueUSMSharedAllocExp(
            hQueue: ur_queue_handle_t, pPool: ur_usm_pool_handle_t [optional], size: usize [label],
            pProperties: *const ur_exp_async_usm_alloc_properties_t [optional],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            ppMem: *mut *mut c_void [out, alloc], phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_USM_HOST_ALLOC_EXP]
        pfnUSMHostAllocExp: fn urEnqueueUSMHostAllocExp(
            hQueue: ur_queue_handle_t, pPool: ur_usm_pool_handle_t [optional], size: usize [label],
            pProperties: *const ur_exp_async_usm_alloc_properties_t [optional],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            ppMem: *mut *mut c_void [out, alloc], phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_USM_FREE_EXP]
        pfnUSMFreeExp: fn urEnqueueUSMFreeExp(
            hQueue: ur_queue_handle_t, pPool: ur_usm_pool_handle_t [optional],
            pMem: *mut c_void [release], numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_TIMESTAMP_RECORDING_EXP]
        pfnTimestampRecordingExp: fn urEnqueueTimestampRecordingExp(
            hQueue: ur_queue_handle_t, blocking: bool, numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, inout, or_reuse],
        );
        #[id = UR_FUNCTION_ENQUEUE_COMMAND_BUFFER_EXP]
        pfnCommandBufferExp: fn urEnqueueCommandBufferExp(
            hQueue: ur_queue_handle_t, hCommandBuffer: ur_exp_command_buffer_handle_t,
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_HOST_TASK_EXP]
        pfnHostTaskExp: fn urEnqueueHostTaskExp(
            hQueue: ur_queue_handle_t, pfnHostTask: ur_exp_host_task_function_t,
            data: *mut c_void [optional],
            pProperties: *const ur_exp_host_task_properties_t [optional],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_NATIVE_COMMAND_EXP]
        pfnNativeCommandExp: fn urEnqueueNativeCommandExp(
            hQueue: ur_queue_handle_t, pfnNativeEnqueue: ur_exp_enqueue_native_command_function_t,
            data: *mut c_void [optional], numMemsInMemList: u32 [count],
            phMemList: *const ur_mem_handle_t [range(numMemsInMemList), optional],
            pProperties: *const ur_exp_enqueue_native_command_properties_t [optional],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_ENQUEUE_GRAPH_EXP]
        pfnGraphExp: fn urEnqueueGraphExp(
            hQueue: ur_queue_handle_t, hGraph: ur_exp_executable_graph_handle_t,
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
    }
    table USM: ur_usm_dditable_t from urGetUSMProcAddrTable {
        #[id = UR_FUNCTION_USM_HOST_ALLOC]
        pfnHostAlloc: fn urUSMHostAlloc(
            hContext: ur_context_handle_t, pUSMDesc: *const ur_usm_desc_t [optional],
            pool: ur_usm_pool_handle_t [optional], size: usize [label],
            ppMem: *mut *mut c_void [out, alloc],
        );
        #[id = UR_FUNCTION_USM_DEVICE_ALLOC]
        pfnDeviceAlloc: fn urUSMDeviceAlloc(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            pUSMDesc: *const ur_usm_desc_t [optional], pool: ur_usm_pool_handle_t [optional],
            size: usize [label], ppMem: *mut *mut c_void [out, alloc],
        );
        #[id = UR_FUNCTION_USM_SHARED_ALLOC]
        pfnSharedAlloc: fn urUSMSharedAlloc(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            pUSMDesc: *const ur_usm_desc_t [optional], pool: ur_usm_pool_handle_t [optional],
            size: usize [label], ppMem: *mut *mut c_void [out, alloc],
        );
        #[id = UR_FUNCTION_USM_FREE]
        pfnFree: fn urUSMFree(hContext: ur_context_handle_t, pMem: *mut c_void [release]);
        #[id = UR_FUNCTION_USM_GET_MEM_ALLOC_INFO]
        pfnGetMemAllocInfo: fn urUSMGetMemAllocInfo(
            hContext: ur_context_handle_t, pMem: *const c_void,
            propName: ur_usm_alloc_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet)],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_USM_POOL_CREATE]
        pfnPoolCreate: fn urUSMPoolCreate(
            hContext: ur_context_handle_t, pPoolDesc: *mut ur_usm_pool_desc_t,
            ppPool: *mut ur_usm_pool_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_USM_POOL_RETAIN]
        pfnPoolRetain: fn urUSMPoolRetain(pPool: ur_usm_pool_handle_t [retain]);
        #[id = UR_FUNCTION_USM_POOL_RELEASE]
        pfnPoolRelease: fn urUSMPoolRelease(pPool: ur_usm_pool_handle_t [release]);
        #[id = UR_FUNCTION_USM_POOL_GET_INFO]
        pfnPoolGetInfo: fn urUSMPoolGetInfo(
            hPool: ur_usm_pool_handle_t, propName: ur_usm_pool_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet)],
            pPropSizeRet: *mut usize [out, optional],
        );
    }
    table USMExp: ur_usm_exp_dditable_t from urGetUSMExpProcAddrTable {
        #[id = UR_FUNCTION_USM_POOL_CREATE_EXP]
        pfnPoolCreateExp: fn urUSMPoolCreateExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            pPoolDesc: *mut ur_usm_pool_desc_t, pPool: *mut ur_usm_pool_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_USM_POOL_DESTROY_EXP]
        pfnPoolDestroyExp: fn urUSMPoolDestroyExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            hPool: ur_usm_pool_handle_t [release],
        );
        #[id = UR_FUNCTION_USM_POOL_GET_DEFAULT_DEVICE_POOL_EXP]
        pfnPoolGetDefaultDevicePoolExp: fn urUSMPoolGetDefaultDevicePoolExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            pPool: *mut ur_usm_pool_handle_t [out],
        );
        #[id = UR_FUNCTION_USM_POOL_GET_INFO_EXP]
        pfnPoolGetInfoExp: fn urUSMPoolGetInfoExp(
            hPool: ur_usm_pool_handle_t, propName: ur_usm_pool_info_t [query],
            pPropValue: *mut c_void [out, optional], pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_USM_POOL_SET_INFO_EXP]
        pfnPoolSetInfoExp: fn urUSMPoolSetInfoExp(
            hPool: ur_usm_pool_handle_t, propName: ur_usm_pool_info_t [query],
            pPropValue: *mut c_void, propSize: usize,
        );
        #[id = UR_FUNCTION_USM_POOL_SET_DEVICE_POOL_EXP]
        pfnPoolSetDevicePoolExp: fn urUSMPoolSetDevicePoolExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t, hPool: ur_usm_pool_handle_t,
        );
        #[id = UR_FUNCTION_USM_POOL_GET_DEVICE_POOL_EXP]
        pfnPoolGetDevicePoolExp: fn urUSMPoolGetDevicePoolExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            pPool: *mut ur_usm_pool_handle_t [out],
        );
        #[id = UR_FUNCTION_USM_POOL_TRIM_TO_EXP]
        pfnPoolTrimToExp: fn urUSMPoolTrimToExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t, hPool: ur_usm_pool_handle_t,
            minBytesToKeep: usize,
        );
        #[id = UR_FUNCTION_USM_PITCHED_ALLOC_EXP]
        pfnPitchedAllocExp: fn urUSMPitchedAllocExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            pUSMDesc: *const ur_usm_desc_t [optional], pool: ur_usm_pool_handle_t [optional],
            widthInBytes: usize, height: usize, elementSizeBytes: usize,
            ppMem: *mut *mut c_void [out, alloc], pResultPitch: *mut usize [out],
        );
        #[id = UR_FUNCTION_USM_CONTEXT_MEMCPY_EXP]
        pfnContextMemcpyExp: fn urUSMContextMemcpyExp(
            hContext: ur_context_handle_t, pDst: *mut c_void, pSrc: *const c_void, size: usize,
        );
        #[id = UR_FUNCTION_USM_HOST_ALLOC_UNREGISTER_EXP]
        pfnHostAllocUnregisterExp: fn urUSMHostAllocUnregisterExp(
            hContext: ur_context_handle_t, pHostMem: *mut c_void [release],
        );
        #[id = UR_FUNCTION_USM_HOST_ALLOC_REGISTER_EXP]
        pfnHostAllocRegisterExp: fn urUSMHostAllocRegisterExp(
            hContext: ur_context_handle_t, pHostMem: *mut c_void, size: usize,
            pProperties: *const ur_exp_usm_host_alloc_register_properties_t [optional],
        );
        #[id = UR_FUNCTION_USM_IMPORT_EXP]
        pfnImportExp: fn urUSMImportExp(
            hContext: ur_context_handle_t, pMem: *mut c_void, size: usize,
        );
        #[id = UR_FUNCTION_USM_RELEASE_EXP]
        pfnReleaseExp: fn urUSMReleaseExp(
            hContext: ur_context_handle_t, pMem: *mut c_void [detach],
        );
    }
    table BindlessImagesExp: ur_bindless_images_exp_dditable_t from urGetBindlessImagesExpProcAddrTable {
        #[id = UR_FUNCTION_BINDLESS_IMAGES_UNSAMPLED_IMAGE_HANDLE_DESTROY_EXP]
        pfnUnsampledImageHandleDestroyExp: fn urBindlessImagesUnsampledImageHandleDestroyExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            hImage: ur_exp_image_native_handle_t [native, release],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_SAMPLED_IMAGE_HANDLE_DESTROY_EXP]
        pfnSampledImageHandleDestroyExp: fn urBindlessImagesSampledImageHandleDestroyExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            hImage: ur_exp_image_native_handle_t [native, release],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_IMAGE_ALLOCATE_EXP]
        pfnImageAllocateExp: fn urBindlessImagesImageAllocateExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            pImageFormat: *const ur_image_format_t, pImageDesc: *const ur_image_desc_t,
            phImageMem: *mut ur_exp_image_mem_native_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_IMAGE_FREE_EXP]
        pfnImageFreeExp: fn urBindlessImagesImageFreeExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            hImageMem: ur_exp_image_mem_native_handle_t [native, release],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_UNSAMPLED_IMAGE_CREATE_EXP]
        pfnUnsampledImageCreateExp: fn urBindlessImagesUnsampledImageCreateExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            hImageMem: ur_exp_image_mem_native_handle_t [native],
            pImageFormat: *const ur_image_format_t, pImageDesc: *const ur_image_desc_t,
            phImage: *mut ur_exp_image_native_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_SAMPLED_IMAGE_CREATE_EXP]
        pfnSampledImageCreateExp: fn urBindlessImagesSampledImageCreateExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            hImageMem: ur_exp_image_mem_native_handle_t [native],
            pImageFormat: *const ur_image_format_t, pImageDesc: *const ur_image_desc_t,
            pSamplerDesc: *const ur_sampler_desc_t,
            phImage: *mut ur_exp_image_native_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_IMAGE_COPY_EXP]
        pfnImageCopyExp: fn urBindlessImagesImageCopyExp(
            hQueue: ur_queue_handle_t, pSrc: *const c_void, pDst: *mut c_void,
            pSrcImageDesc: *const ur_image_desc_t, pDstImageDesc: *const ur_image_desc_t,
            pSrcImageFormat: *const ur_image_format_t, pDstImageFormat: *const ur_image_format_t,
            pCopyRegion: *mut ur_exp_image_copy_region_t,
            imageCopyFlags: ur_exp_image_copy_flags_t [flags(UR_EXP_IMAGE_COPY_FLAGS_MASK)],
            imageCopyInputTypes: ur_exp_image_copy_input_types_t, numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_IMAGE_GET_INFO_EXP]
        pfnImageGetInfoExp: fn urBindlessImagesImageGetInfoExp(
            hContext: ur_context_handle_t, hImageMem: ur_exp_image_mem_native_handle_t [native],
            propName: ur_image_info_t [query], pPropValue: *mut c_void [out, optional],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_GET_IMAGE_MEMORY_HANDLE_TYPE_SUPPORT_EXP]
        pfnGetImageMemoryHandleTypeSupportExp: fn urBindlessImagesGetImageMemoryHandleTypeSupportExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            pImageDesc: *const ur_image_desc_t, pImageFormat: *const ur_image_format_t,
            imageMemHandleType: ur_exp_image_mem_type_t, pSupportedRet: *mut ur_bool_t [out],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_GET_IMAGE_UNSAMPLED_HANDLE_SUPPORT_EXP]
        pfnGetImageUnsampledHandleSupportExp: fn urBindlessImagesGetImageUnsampledHandleSupportExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            pImageDesc: *const ur_image_desc_t, pImageFormat: *const ur_image_format_t,
            imageMemHandleType: ur_exp_image_mem_type_t, pSupportedRet: *mut ur_bool_t [out],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_GET_IMAGE_SAMPLED_HANDLE_SUPPORT_EXP]
        pfnGetImageSampledHandleSupportExp: fn urBindlessImagesGetImageSampledHandleSupportExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            pImageDesc: *const ur_image_desc_t, pImageFormat: *const ur_image_format_t,
            imageMemHandleType: ur_exp_image_mem_type_t, pSupportedRet: *mut ur_bool_t [out],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_MIPMAP_GET_LEVEL_EXP]
        pfnMipmapGetLevelExp: fn urBindlessImagesMipmapGetLevelExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            hImageMem: ur_exp_image_mem_native_handle_t [native], mipmapLevel: u32,
            phImageMem: *mut ur_exp_image_mem_native_handle_t [out],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_MIPMAP_FREE_EXP]
        pfnMipmapFreeExp: fn urBindlessImagesMipmapFreeExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            hMem: ur_exp_image_mem_native_handle_t [native, release],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_IMPORT_EXTERNAL_MEMORY_EXP]
        pfnImportExternalMemoryExp: fn urBindlessImagesImportExternalMemoryExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t, size: usize,
            memHandleType: ur_exp_external_mem_type_t,
            pExternalMemDesc: *mut ur_exp_external_mem_desc_t,
            phExternalMem: *mut ur_exp_external_mem_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_MAP_EXTERNAL_ARRAY_EXP]
        pfnMapExternalArrayExp: fn urBindlessImagesMapExternalArrayExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            pImageFormat: *const ur_image_format_t, pImageDesc: *const ur_image_desc_t,
            hExternalMem: ur_exp_external_mem_handle_t,
            phImageMem: *mut ur_exp_image_mem_native_handle_t [out],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_MAP_EXTERNAL_LINEAR_MEMORY_EXP]
        pfnMapExternalLinearMemoryExp: fn urBindlessImagesMapExternalLinearMemoryExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t, offset: u64, size: u64,
            hExternalMem: ur_exp_external_mem_handle_t, ppRetMem: *mut *mut c_void [out],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_RELEASE_EXTERNAL_MEMORY_EXP]
        pfnReleaseExternalMemoryExp: fn urBindlessImagesReleaseExternalMemoryExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            hExternalMem: ur_exp_external_mem_handle_t [release],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_FREE_MAPPED_LINEAR_MEMORY_EXP]
        pfnFreeMappedLinearMemoryExp: fn urBindlessImagesFreeMappedLinearMemoryExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t, pMem: *mut c_void [release],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_SUPPORTS_IMPORTING_HANDLE_TYPE_EXP]
        pfnSupportsImportingHandleTypeExp: fn urBindlessImagesSupportsImportingHandleTypeExp(
            hDevice: ur_device_handle_t, memHandleType: ur_exp_external_mem_type_t,
            pSupportedRet: *mut ur_bool_t [out],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_IMPORT_EXTERNAL_SEMAPHORE_EXP]
        pfnImportExternalSemaphoreExp: fn urBindlessImagesImportExternalSemaphoreExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            semHandleType: ur_exp_external_semaphore_type_t,
            pExternalSemaphoreDesc: *mut ur_exp_external_semaphore_desc_t,
            phExternalSemaphore: *mut ur_exp_external_semaphore_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_RELEASE_EXTERNAL_SEMAPHORE_EXP]
        pfnReleaseExternalSemaphoreExp: fn urBindlessImagesReleaseExternalSemaphoreExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            hExternalSemaphore: ur_exp_external_semaphore_handle_t [release],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_WAIT_EXTERNAL_SEMAPHORE_EXP]
        pfnWaitExternalSemaphoreExp: fn urBindlessImagesWaitExternalSemaphoreExp(
            hQueue: ur_queue_handle_t, hSemaphore: ur_exp_external_semaphore_handle_t,
            hasWaitValue: bool, waitValue: u64, numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
        #[id = UR_FUNCTION_BINDLESS_IMAGES_SIGNAL_EXTERNAL_SEMAPHORE_EXP]
        pfnSignalExternalSemaphoreExp: fn urBindlessImagesSignalExternalSemaphoreExp(
            hQueue: ur_queue_handle_t, hSemaphore: ur_exp_external_semaphore_handle_t,
            hasSignalValue: bool, signalValue: u64, numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            phEvent: *mut ur_event_handle_t [event, optional],
        );
    }
    table CommandBufferExp: ur_command_buffer_exp_dditable_t from urGetCommandBufferExpProcAddrTable {
        #[id = UR_FUNCTION_COMMAND_BUFFER_CREATE_EXP]
        pfnCreateExp: fn urCommandBufferCreateExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            pCommandBufferDesc: *const ur_exp_command_buffer_desc_t,
            phCommandBuffer: *mut ur_exp_command_buffer_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_RETAIN_EXP]
        pfnRetainExp: fn urCommandBufferRetainExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t [retain],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_RELEASE_EXP]
        pfnReleaseExp: fn urCommandBufferReleaseExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t [release],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_FINALIZE_EXP]
        pfnFinalizeExp: fn urCommandBufferFinalizeExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t,
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_APPEND_KERNEL_LAUNCH_EXP]
        pfnAppendKernelLaunchExp: fn urCommandBufferAppendKernelLaunchExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t, hKernel: ur_kernel_handle_t,
            workDim: u32 [count], pGlobalWorkOffset: *const usize [dimensions(workDim), optional],
            pGlobalWorkSize: *const usize [dimensions(workDim)],
            pLocalWorkSize: *const usize [dimensions(workDim), optional],
            numKernelAlternatives: u32 [count],
            phKernelAlternatives: *mut ur_kernel_handle_t
                [range(numKernelAlternatives), optional, strict(UR_RESULT_ERROR_INVALID_VALUE)],
            numSyncPointsInWaitList: u32 [count],
            pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t
                [sync_points(numSyncPointsInWaitList)],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            pSyncPoint: *mut ur_exp_command_buffer_sync_point_t [out, optional],
            phEvent: *mut ur_event_handle_t [event, optional],
            phCommand: *mut ur_exp_command_buffer_command_handle_t [out, optional, alloc],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_APPEND_KERNEL_LAUNCH_WITH_ARGS_EXP]
        pfnAppendKernelLaunchWithArgsExp: fn urCommandBufferAppendKernelLaunchWithArgsExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t, hKernel: ur_kernel_handle_t,
            workDim: u32 [count], pGlobalWorkOffset: *const usize [dimensions(workDim), optional],
            pGlobalWorkSize: *const usize [dimensions(workDim)],
            pLocalWorkSize: *const usize [dimensions(workDim), optional], numArgs: u32 [count],
            pArgs: *const ur_exp_kernel_arg_properties_t [range(numArgs), optional],
            numKernelAlternatives: u32 [count],
            phKernelAlternatives: *mut ur_kernel_handle_t
                [range(numKernelAlternatives), optional, strict(UR_RESULT_ERROR_INVALID_VALUE)],
            numSyncPointsInWaitList: u32 [count],
            pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t
                [sync_points(numSyncPointsInWaitList)],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            pSyncPoint: *mut ur_exp_command_buffer_sync_point_t [out, optional],
            phEvent: *mut ur_event_handle_t [event, optional],
            phCommand: *mut ur_exp_command_buffer_command_handle_t [out, optional, alloc],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_APPEND_USM_MEMCPY_EXP]
        pfnAppendUSMMemcpyExp: fn urCommandBufferAppendUSMMemcpyExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t, pDst: *mut c_void, pSrc: *const c_void,
            size: usize [label], numSyncPointsInWaitList: u32 [count],
            pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t
                [sync_points(numSyncPointsInWaitList)],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            pSyncPoint: *mut ur_exp_command_buffer_sync_point_t [out, optional],
            phEvent: *mut ur_event_handle_t [event, optional],
            phCommand: *mut ur_exp_command_buffer_command_handle_t [out, optional, alloc],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_APPEND_USM_FILL_EXP]
        pfnAppendUSMFillExp: fn urCommandBufferAppendUSMFillExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t, pMemory: *mut c_void,
            pPattern: *const c_void [range(patternSize)], patternSize: usize [count],
            size: usize [label], numSyncPointsInWaitList: u32 [count],
            pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t
                [sync_points(numSyncPointsInWaitList)],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            pSyncPoint: *mut ur_exp_command_buffer_sync_point_t [out, optional],
            phEvent: *mut ur_event_handle_t [event, optional],
            phCommand: *mut ur_exp_command_buffer_command_handle_t [out, optional, alloc],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_APPEND_MEM_BUFFER_COPY_EXP]
        pfnAppendMemBufferCopyExp: fn urCommandBufferAppendMemBufferCopyExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t,
            hSrcMem: ur_mem_handle_t [bounds(srcOffset, size)],
            hDstMem: ur_mem_handle_t [bounds(dstOffset, size)], srcOffset: usize, dstOffset: usize,
            size: usize [label], numSyncPointsInWaitList: u32 [count],
            pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t
                [sync_points(numSyncPointsInWaitList)],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            pSyncPoint: *mut ur_exp_command_buffer_sync_point_t [out, optional],
            phEvent: *mut ur_event_handle_t [event, optional],
            phCommand: *mut ur_exp_command_buffer_command_handle_t [out, optional, alloc],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_APPEND_MEM_BUFFER_WRITE_EXP]
        pfnAppendMemBufferWriteExp: fn urCommandBufferAppendMemBufferWriteExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t,
            hBuffer: ur_mem_handle_t [bounds(offset, size)], offset: usize, size: usize [label],
            pSrc: *const c_void, numSyncPointsInWaitList: u32 [count],
            pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t
                [sync_points(numSyncPointsInWaitList)],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            pSyncPoint: *mut ur_exp_command_buffer_sync_point_t [out, optional],
            phEvent: *mut ur_event_handle_t [event, optional],
            phCommand: *mut ur_exp_command_buffer_command_handle_t [out, optional, alloc],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_APPEND_MEM_BUFFER_READ_EXP]
        pfnAppendMemBufferReadExp: fn urCommandBufferAppendMemBufferReadExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t,
            hBuffer: ur_mem_handle_t [bounds(offset, size)], offset: usize, size: usize [label],
            pDst: *mut c_void, numSyncPointsInWaitList: u32 [count],
            pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t
                [sync_points(numSyncPointsInWaitList)],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            pSyncPoint: *mut ur_exp_command_buffer_sync_point_t [out, optional],
            phEvent: *mut ur_event_handle_t [event, optional],
            phCommand: *mut ur_exp_command_buffer_command_handle_t [out, optional, alloc],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_APPEND_MEM_BUFFER_COPY_RECT_EXP]
        pfnAppendMemBufferCopyRectExp: fn urCommandBufferAppendMemBufferCopyRectExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t,
            hSrcMem: ur_mem_handle_t [rect(srcOrigin, region, srcRowPitch, srcSlicePitch)],
            hDstMem: ur_mem_handle_t [rect(dstOrigin, region, dstRowPitch, dstSlicePitch)],
            srcOrigin: ur_rect_offset_t [origin], dstOrigin: ur_rect_offset_t [origin],
            region: ur_rect_region_t [nonempty], srcRowPitch: usize, srcSlicePitch: usize,
            dstRowPitch: usize, dstSlicePitch: usize, numSyncPointsInWaitList: u32 [count],
            pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t
                [sync_points(numSyncPointsInWaitList)],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            pSyncPoint: *mut ur_exp_command_buffer_sync_point_t [out, optional],
            phEvent: *mut ur_event_handle_t [event, optional],
            phCommand: *mut ur_exp_command_buffer_command_handle_t [out, optional, alloc],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_APPEND_MEM_BUFFER_WRITE_RECT_EXP]
        pfnAppendMemBufferWriteRectExp: fn urCommandBufferAppendMemBufferWriteRectExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t,
            hBuffer: ur_mem_handle_t [rect(bufferOffset, region, bufferRowPitch, bufferSlicePitch)],
            bufferOffset: ur_rect_offset_t [origin], hostOffset: ur_rect_offset_t [origin],
            region: ur_rect_region_t [nonempty], bufferRowPitch: usize, bufferSlicePitch: usize,
            hostRowPitch: usize, hostSlicePitch: usize, pSrc: *mut c_void,
            numSyncPointsInWaitList: u32 [count],
            pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t
                [sync_points(numSyncPointsInWaitList)],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            pSyncPoint: *mut ur_exp_command_buffer_sync_point_t [out, optional],
            phEvent: *mut ur_event_handle_t [event, optional],
            phCommand: *mut ur_exp_command_buffer_command_handle_t [out, optional, alloc],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_APPEND_MEM_BUFFER_READ_RECT_EXP]
        pfnAppendMemBufferReadRectExp: fn urCommandBufferAppendMemBufferReadRectExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t,
            hBuffer: ur_mem_handle_t [rect(bufferOffset, region, bufferRowPitch, bufferSlicePitch)],
            bufferOffset: ur_rect_offset_t [origin], hostOffset: ur_rect_offset_t [origin],
            region: ur_rect_region_t [nonempty], bufferRowPitch: usize, bufferSlicePitch: usize,
            hostRowPitch: usize, hostSlicePitch: usize, pDst: *mut c_void,
            numSyncPointsInWaitList: u32 [count],
            pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t
                [sync_points(numSyncPointsInWaitList)],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            pSyncPoint: *mut ur_exp_command_buffer_sync_point_t [out, optional],
            phEvent: *mut ur_event_handle_t [event, optional],
            phCommand: *mut ur_exp_command_buffer_command_handle_t [out, optional],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_APPEND_MEM_BUFFER_FILL_EXP]
        pfnAppendMemBufferFillExp: fn urCommandBufferAppendMemBufferFillExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t,
            hBuffer: ur_mem_handle_t [bounds(offset, size)],
            pPattern: *const c_void [range(patternSize)], patternSize: usize [count], offset: usize,
            size: usize [label], numSyncPointsInWaitList: u32 [count],
            pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t
                [sync_points(numSyncPointsInWaitList)],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            pSyncPoint: *mut ur_exp_command_buffer_sync_point_t [out, optional],
            phEvent: *mut ur_event_handle_t [event, optional],
            phCommand: *mut ur_exp_command_buffer_command_handle_t [out, optional, alloc],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_APPEND_USM_PREFETCH_EXP]
        pfnAppendUSMPrefetchExp: fn urCommandBufferAppendUSMPrefetchExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t, pMemory: *const c_void,
            size: usize [nonempty, label],
            flags: ur_usm_migration_flags_t [flags(UR_USM_MIGRATION_FLAGS_MASK)],
            numSyncPointsInWaitList: u32 [count],
            pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t
                [sync_points(numSyncPointsInWaitList)],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            pSyncPoint: *mut ur_exp_command_buffer_sync_point_t [out, optional],
            phEvent: *mut ur_event_handle_t [event, optional],
            phCommand: *mut ur_exp_command_buffer_command_handle_t [out, optional, alloc],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_APPEND_USM_ADVISE_EXP]
        pfnAppendUSMAdviseExp: fn urCommandBufferAppendUSMAdviseExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t, pMemory: *const c_void,
            size: usize [nonempty, label],
            advice: ur_usm_advice_flags_t [flags(UR_USM_ADVICE_FLAGS_MASK)],
            numSyncPointsInWaitList: u32 [count],
            pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t
                [sync_points(numSyncPointsInWaitList)],
            numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
            pSyncPoint: *mut ur_exp_command_buffer_sync_point_t [out, optional],
            phEvent: *mut ur_event_handle_t [event, optional],
            phCommand: *mut ur_exp_command_buffer_command_handle_t [out, optional, alloc],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_APPEND_NATIVE_COMMAND_EXP]
        pfnAppendNativeCommandExp: fn urCommandBufferAppendNativeCommandExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t,
            pfnNativeCommand: ur_exp_command_buffer_native_command_function_t,
            pData: *mut c_void [optional],
            hChildCommandBuffer: ur_exp_command_buffer_handle_t [optional],
            numSyncPointsInWaitList: u32 [count],
            pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t
                [sync_points(numSyncPointsInWaitList)],
            pSyncPoint: *mut ur_exp_command_buffer_sync_point_t [out, optional],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_UPDATE_KERNEL_LAUNCH_EXP]
        pfnUpdateKernelLaunchExp: fn urCommandBufferUpdateKernelLaunchExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t, numKernelUpdates: u32 [count],
            pUpdateKernelLaunch: *const ur_exp_command_buffer_update_kernel_launch_desc_t
                [range(numKernelUpdates), nonempty],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_UPDATE_SIGNAL_EVENT_EXP]
        pfnUpdateSignalEventExp: fn urCommandBufferUpdateSignalEventExp(
            hCommand: ur_exp_command_buffer_command_handle_t,
            phSignalEvent: *mut ur_event_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_UPDATE_WAIT_EVENTS_EXP]
        pfnUpdateWaitEventsExp: fn urCommandBufferUpdateWaitEventsExp(
            hCommand: ur_exp_command_buffer_command_handle_t, numEventsInWaitList: u32 [count],
            phEventWaitList: *const ur_event_handle_t [waits(numEventsInWaitList)],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_GET_INFO_EXP]
        pfnGetInfoExp: fn urCommandBufferGetInfoExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t,
            propName: ur_exp_command_buffer_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet)],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_COMMAND_BUFFER_GET_NATIVE_HANDLE_EXP]
        pfnGetNativeHandleExp: fn urCommandBufferGetNativeHandleExp(
            hCommandBuffer: ur_exp_command_buffer_handle_t,
            phNativeCommandBuffer: *mut ur_native_handle_t [out],
        );
    }
    table GraphExp: ur_graph_exp_dditable_t from urGetGraphExpProcAddrTable {
        #[id = UR_FUNCTION_GRAPH_CREATE_EXP]
        pfnCreateExp: fn urGraphCreateExp(
            hContext: ur_context_handle_t, phGraph: *mut ur_exp_graph_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_GRAPH_INSTANTIATE_GRAPH_EXP]
        pfnInstantiateGraphExp: fn urGraphInstantiateGraphExp(
            hGraph: ur_exp_graph_handle_t,
            phExecGraph: *mut ur_exp_executable_graph_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_GRAPH_DESTROY_EXP]
        pfnDestroyExp: fn urGraphDestroyExp(hGraph: ur_exp_graph_handle_t [release]);
        #[id = UR_FUNCTION_GRAPH_EXECUTABLE_GRAPH_DESTROY_EXP]
        pfnExecutableGraphDestroyExp: fn urGraphExecutableGraphDestroyExp(
            hExecutableGraph: ur_exp_executable_graph_handle_t [release],
        );
        #[id = UR_FUNCTION_GRAPH_IS_EMPTY_EXP]
        pfnIsEmptyExp: fn urGraphIsEmptyExp(
            hGraph: ur_exp_graph_handle_t, pResult: *mut bool [out],
        );
        #[id = UR_FUNCTION_GRAPH_GET_ID_EXP]
        pfnGetIdExp: fn urGraphGetIdExp(hGraph: ur_exp_graph_handle_t, pGraphId: *mut u64 [out]);
        #[id = UR_FUNCTION_GRAPH_SET_DESTRUCTION_CALLBACK_EXP]
        pfnSetDestructionCallbackExp: fn urGraphSetDestructionCallbackExp(
            hGraph: ur_exp_graph_handle_t, pfnCallback: ur_exp_graph_destruction_callback_t,
            pUserData: *mut c_void [optional],
        );
        #[id = UR_FUNCTION_GRAPH_DUMP_CONTENTS_EXP]
        pfnDumpContentsExp: fn urGraphDumpContentsExp(
            hGraph: ur_exp_graph_handle_t, filePath: *const c_char,
        );
        #[id = UR_FUNCTION_GRAPH_GET_NATIVE_HANDLE_EXP]
        pfnGetNativeHandleExp: fn urGraphGetNativeHandleExp(
            hGraph: ur_exp_graph_handle_t, phNativeGraph: *mut ur_native_handle_t [out],
        );
        #[id = UR_FUNCTION_GRAPH_EXECUTABLE_GRAPH_GET_NATIVE_HANDLE_EXP]
        pfnExecutableGraphGetNativeHandleExp: fn urGraphExecutableGraphGetNativeHandleExp(
            hExecutableGraph: ur_exp_executable_graph_handle_t,
            phNativeExecutableGraph: *mut ur_native_handle_t [out],
        );
    }
    table IPCExp: ur_ipc_exp_dditable_t from urGetIPCExpProcAddrTable {
        #[id = UR_FUNCTION_IPC_GET_MEM_HANDLE_EXP]
        pfnGetMemHandleExp: fn urIPCGetMemHandleExp(
            hContext: ur_context_handle_t, pMem: *mut c_void,
            ppIPCMemHandleData: *mut *mut c_void [out, optional],
            pIPCMemHandleDataSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_IPC_PUT_MEM_HANDLE_EXP]
        pfnPutMemHandleExp: fn urIPCPutMemHandleExp(
            hContext: ur_context_handle_t, pIPCMemHandleData: *mut c_void,
        );
        #[id = UR_FUNCTION_IPC_OPEN_MEM_HANDLE_EXP]
        pfnOpenMemHandleExp: fn urIPCOpenMemHandleExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            pIPCMemHandleData: *mut c_void, ipcMemHandleDataSize: usize,
            ppMem: *mut *mut c_void [out],
        );
        #[id = UR_FUNCTION_IPC_CLOSE_MEM_HANDLE_EXP]
        pfnCloseMemHandleExp: fn urIPCCloseMemHandleExp(
            hContext: ur_context_handle_t, pMem: *mut c_void [detach],
        );
        #[id = UR_FUNCTION_IPC_GET_PHYS_MEM_HANDLE_EXP]
        pfnGetPhysMemHandleExp: fn urIPCGetPhysMemHandleExp(
            hContext: ur_context_handle_t, hPhysMem: ur_physical_mem_handle_t,
            ppIPCPhysMemHandleData: *mut *mut c_void [out],
            pIPCPhysMemHandleDataSizeRet: *mut usize [out],
        );
        #[id = UR_FUNCTION_IPC_PUT_PHYS_MEM_HANDLE_EXP]
        pfnPutPhysMemHandleExp: fn urIPCPutPhysMemHandleExp(
            hContext: ur_context_handle_t, pIPCPhysMemHandleData: *const c_void,
        );
        #[id = UR_FUNCTION_IPC_OPEN_PHYS_MEM_HANDLE_EXP]
        pfnOpenPhysMemHandleExp: fn urIPCOpenPhysMemHandleExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            pIPCPhysMemHandleData: *const c_void, ipcPhysMemHandleDataSize: usize,
            phPhysMem: *mut ur_physical_mem_handle_t [out, alloc],
        );
        #[id = UR_FUNCTION_IPC_CLOSE_PHYS_MEM_HANDLE_EXP]
        pfnClosePhysMemHandleExp: fn urIPCClosePhysMemHandleExp(
            hContext: ur_context_handle_t, hPhysMem: ur_physical_mem_handle_t [release],
        );
        #[id = UR_FUNCTION_IPC_GET_EVENT_HANDLE_EXP]
        pfnGetEventHandleExp: fn urIPCGetEventHandleExp(
            hEvent: ur_event_handle_t, ppIPCEventHandleData: *mut *mut c_void [out],
            pIPCEventHandleDataSizeRet: *mut usize [out],
        );
        #[id = UR_FUNCTION_IPC_PUT_EVENT_HANDLE_EXP]
        pfnPutEventHandleExp: fn urIPCPutEventHandleExp(
            hContext: ur_context_handle_t, pIPCEventHandleData: *mut c_void,
        );
        #[id = UR_FUNCTION_IPC_OPEN_EVENT_HANDLE_EXP]
        pfnOpenEventHandleExp: fn urIPCOpenEventHandleExp(
            hContext: ur_context_handle_t, pIPCEventHandleData: *const c_void,
            ipcEventHandleDataSize: usize, phEvent: *mut ur_event_handle_t [out, alloc],
        );
    }
    table MemoryExportExp: ur_memory_export_exp_dditable_t from urGetMemoryExportExpProcAddrTable {
        #[id = UR_FUNCTION_MEMORY_EXPORT_ALLOC_EXPORTABLE_MEMORY_EXP]
        pfnAllocExportableMemoryExp: fn urMemoryExportAllocExportableMemoryExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t, alignment: usize,
            size: usize [label], handleTypeToExport: ur_exp_external_mem_type_t,
            ppMem: *mut *mut c_void [out, alloc],
        );
        #[id = UR_FUNCTION_MEMORY_EXPORT_FREE_EXPORTABLE_MEMORY_EXP]
        pfnFreeExportableMemoryExp: fn urMemoryExportFreeExportableMemoryExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t, pMem: *mut c_void [release],
        );
        #[id = UR_FUNCTION_MEMORY_EXPORT_EXPORT_MEMORY_HANDLE_EXP]
        pfnExportMemoryHandleExp: fn urMemoryExportExportMemoryHandleExp(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t,
            handleTypeToExport: ur_exp_external_mem_type_t, pMem: *mut c_void,
            pMemHandleRet: *mut c_void [out],
        );
    }
    table UsmP2PExp: ur_usm_p2p_exp_dditable_t from urGetUsmP2PExpProcAddrTable {
        #[id = UR_FUNCTION_USM_P2P_ENABLE_PEER_ACCESS_EXP]
        pfnEnablePeerAccessExp: fn urUsmP2PEnablePeerAccessExp(
            commandDevice: ur_device_handle_t, peerDevice: ur_device_handle_t,
        );
        #[id = UR_FUNCTION_USM_P2P_DISABLE_PEER_ACCESS_EXP]
        pfnDisablePeerAccessExp: fn urUsmP2PDisablePeerAccessExp(
            commandDevice: ur_device_handle_t, peerDevice: ur_device_handle_t,
        );
        #[id = UR_FUNCTION_USM_P2P_PEER_ACCESS_GET_INFO_EXP]
        pfnPeerAccessGetInfoExp: fn urUsmP2PPeerAccessGetInfoExp(
            commandDevice: ur_device_handle_t, peerDevice: ur_device_handle_t,
            propName: ur_exp_peer_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet)],
            pPropSizeRet: *mut usize [out, optional],
        );
    }
    table VirtualMem: ur_virtual_mem_dditable_t from urGetVirtualMemProcAddrTable {
        #[id = UR_FUNCTION_VIRTUAL_MEM_GRANULARITY_GET_INFO]
        pfnGranularityGetInfo: fn urVirtualMemGranularityGetInfo(
            hContext: ur_context_handle_t, hDevice: ur_device_handle_t [optional],
            allocationSize: usize, propName: ur_virtual_mem_granularity_info_t [query],
            propSize: usize, pPropValue: *mut c_void [answer(propSize, pPropSizeRet)],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_VIRTUAL_MEM_RESERVE]
        pfnReserve: fn urVirtualMemReserve(
            hContext: ur_context_handle_t, pStart: *const c_void [optional], size: usize,
            ppStart: *mut *mut c_void [out],
        );
        #[id = UR_FUNCTION_VIRTUAL_MEM_FREE]
        pfnFree: fn urVirtualMemFree(
            hContext: ur_context_handle_t, pStart: *const c_void [detach], size: usize,
        );
        #[id = UR_FUNCTION_VIRTUAL_MEM_MAP]
        pfnMap: fn urVirtualMemMap(
            hContext: ur_context_handle_t, pStart: *const c_void, size: usize,
            hPhysicalMem: ur_physical_mem_handle_t, offset: usize,
            flags: ur_virtual_mem_access_flags_t [flags(UR_VIRTUAL_MEM_ACCESS_FLAGS_MASK)],
        );
        #[id = UR_FUNCTION_VIRTUAL_MEM_UNMAP]
        pfnUnmap: fn urVirtualMemUnmap(
            hContext: ur_context_handle_t, pStart: *const c_void [detach], size: usize,
        );
        #[id = UR_FUNCTION_VIRTUAL_MEM_SET_ACCESS]
        pfnSetAccess: fn urVirtualMemSetAccess(
            hContext: ur_context_handle_t, pStart: *const c_void, size: usize,
            flags: ur_virtual_mem_access_flags_t [flags(UR_VIRTUAL_MEM_ACCESS_FLAGS_MASK)],
        );
        #[id = UR_FUNCTION_VIRTUAL_MEM_GET_INFO]
        pfnGetInfo: fn urVirtualMemGetInfo(
            hContext: ur_context_handle_t, pStart: *const c_void, size: usize,
            propName: ur_virtual_mem_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet)],
            pPropSizeRet: *mut usize [out, optional],
        );
    }
    table Device: ur_device_dditable_t from urGetDeviceProcAddrTable {
        #[id = UR_FUNCTION_DEVICE_GET]
        pfnGet: fn urDeviceGet(
            hPlatform: ur_platform_handle_t, DeviceType: ur_device_type_t, NumEntries: u32 [count],
            phDevices: *mut ur_device_handle_t
                [room(NumEntries), alloc, if_null(UR_RESULT_ERROR_INVALID_NULL_POINTER)],
            pNumDevices: *mut u32 [out, optional],
        );
        #[id = UR_FUNCTION_DEVICE_GET_INFO]
        pfnGetInfo: fn urDeviceGetInfo(
            hDevice: ur_device_handle_t, propName: ur_device_info_t [query], propSize: usize,
            pPropValue: *mut c_void [answer(propSize, pPropSizeRet)],
            pPropSizeRet: *mut usize [out, optional],
        );
        #[id = UR_FUNCTION_DEVICE_RETAIN]
        pfnRetain: fn urDeviceRetain(hDevice: ur_device_handle_t [retain]);
        #[id = UR_FUNCTION_DEVICE_RELEASE]
        pfnRelease: fn urDeviceRelease(hDevice: ur_device_handle_t [release]);
        #[id = UR_FUNCTION_DEVICE_PARTITION]
        pfnPartition: fn urDevicePartition(
            hDevice: ur_device_handle_t, pProperties: *const ur_device_partition_properties_t,
            NumDevices: u32 [count],
            phSubDevices: *mut ur_device_handle_t [range(NumDevices), out, optional],
            pNumDevicesRet: *mut u32 [out, optional],
        );
        #[id = UR_FUNCTION_DEVICE_SELECT_BINARY]
        pfnSelectBinary: fn urDeviceSelectBinary(
            hDevice: ur_device_handle_t, pBinaries: *const ur_device_binary_t [range(NumBinaries)],
            NumBinaries: u32 [count], pSelectedBinary: *mut u32 [out],
        );
        #[id = UR_FUNCTION_DEVICE_GET_NATIVE_HANDLE]
        pfnGetNativeHandle: fn urDeviceGetNativeHandle(
            hDevice: ur_device_handle_t, phNativeDevice: *mut ur_native_handle_t [out],
        );
        #[id = UR_FUNCTION_DEVICE_CREATE_WITH_NATIVE_HANDLE]
        pfnCreateWithNativeHandle: fn urDeviceCreateWithNativeHandle(
            hNativeDevice: ur_native_handle_t [native], hAdapter: ur_adapter_handle_t,
            pProperties: *const ur_device_native_properties_t [optional],
            phDevice: *mut ur_device_handle_t [out, alloc, or_retain],
        );
        #[id = UR_FUNCTION_DEVICE_GET_GLOBAL_TIMESTAMPS]
        pfnGetGlobalTimestamps: fn urDeviceGetGlobalTimestamps(
            hDevice: ur_device_handle_t, pDeviceTimestamp: *mut u64 [out, optional],
            pHostTimestamp: *mut u64 [out, optional],
        );
    }
    table DeviceExp: ur_device_exp_dditable_t from urGetDeviceExpProcAddrTable {
        #[id = UR_FUNCTION_DEVICE_WAIT_EXP]
        pfnWaitExp: fn urDeviceWaitExp(hDevice: ur_device_handle_t);
    }
} } }

/// The list of [`entry_points_with_roles!`], with each parameter as a plain `name: type`.
#[macro_export]
macro_rules! entry_points {
    ($with:ident) => {
        $crate::entry_points_with_roles! { $crate::entry_points, $with }
    };
    (
        $with:ident
        loader {
            $(#[id = $lid:ident] fn $lname:ident(
                $($larg:ident: $lty:ty $([$($lrole:tt)*])?),* $(,)?
            );)*
        }
        $(table $table:ident: $table_ty:ident from $getter:ident {
            $(#[id = $id:ident] $slot:ident: fn $name:ident(
                $($arg:ident: $ty:ty $([$($role:tt)*])?),* $(,)?
            );)*
        })*
    ) => {
        $with! {
            loader { $(#[id = $lid] fn $lname($($larg: $lty),*);)* }
            $(table $table: $table_ty from $getter {
                $(#[id = $id] $slot: fn $name($($arg: $ty),*);)*
            })*
        }
    };
}
