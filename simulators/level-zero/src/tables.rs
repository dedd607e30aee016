//! The only symbols that a driver exports: one for each table of functions, which it fills in.

use ze_sys::recent::ZE_API_VERSION_1_17;
use ze_sys::*;

use crate::{
    bindless, commands, context, device, driver, event, image, image_copy, kernel, list, memory,
    module, virtual_memory,
};

/// Takes each getter with its table's type, and each function with its slot in the table.
macro_rules! tables {
    ($($getter:ident($table:ident) { $($slot:literal => $file:ident::$function:ident,)* })*) => {
        $(#[unsafe(no_mangle)]
        unsafe extern "C" fn $getter(version: ze_api_version_t, table: *mut *const ()) -> ze_result_t {
            // An older loader's tables are shorter.
            if version.0 < ZE_API_VERSION_1_17.0 {
                return ZE_RESULT_ERROR_UNSUPPORTED_VERSION;
            }
            // SAFETY: in this version, the table has all of these slots.
            unsafe { $(table.add($slot).write($file::$function as *const ());)* }
            ZE_RESULT_SUCCESS
        })*

        #[cfg(test)]
        const SLOTS: &[(&str, usize, &str)] =
            &[$($((stringify!($table), $slot, stringify!($function)),)*)*];
    };
}

tables! {
    zeGetGlobalProcAddrTable(ze_global_dditable_t) {
        0 => driver::zeInit,
    }
    zeGetDriverProcAddrTable(ze_driver_dditable_t) {
        0 => driver::zeDriverGet,
        1 => driver::zeDriverGetApiVersion,
        2 => driver::zeDriverGetProperties,
        3 => driver::zeDriverGetIpcProperties,
        4 => driver::zeDriverGetExtensionProperties,
        5 => driver::zeDriverGetExtensionFunctionAddress,
    }
    zeGetDeviceProcAddrTable(ze_device_dditable_t) {
        0 => device::zeDeviceGet,
        2 => device::zeDeviceGetProperties,
        3 => device::zeDeviceGetComputeProperties,
        4 => device::zeDeviceGetModuleProperties,
        5 => device::zeDeviceGetCommandQueueGroupProperties,
        6 => device::zeDeviceGetMemoryProperties,
        7 => device::zeDeviceGetMemoryAccessProperties,
        8 => device::zeDeviceGetCacheProperties,
        9 => image::zeDeviceGetImageProperties,
        11 => device::zeDeviceGetP2PProperties,
        12 => device::zeDeviceCanAccessPeer,
        17 => device::zeDevicePciGetPropertiesExt,
    }
    zeGetContextProcAddrTable(ze_context_dditable_t) {
        0 => context::zeContextCreate,
        1 => context::zeContextDestroy,
        4 => memory::zeContextMakeMemoryResident,
        5 => memory::zeContextEvictMemory,
        6 => bindless::zeContextMakeImageResident,
    }
    zeGetCommandListProcAddrTable(ze_command_list_dditable_t) {
        0 => list::zeCommandListCreate,
        1 => list::zeCommandListCreateImmediate,
        2 => list::zeCommandListDestroy,
        3 => list::zeCommandListClose,
        5 => commands::zeCommandListAppendWriteGlobalTimestamp,
        6 => commands::zeCommandListAppendBarrier,
        8 => commands::zeCommandListAppendMemoryCopy,
        9 => commands::zeCommandListAppendMemoryFill,
        10 => commands::zeCommandListAppendMemoryCopyRegion,
        13 => image_copy::zeCommandListAppendImageCopyRegion,
        14 => image_copy::zeCommandListAppendImageCopyToMemory,
        15 => image_copy::zeCommandListAppendImageCopyFromMemory,
        16 => commands::zeCommandListAppendMemoryPrefetch,
        17 => commands::zeCommandListAppendMemAdvise,
        18 => commands::zeCommandListAppendSignalEvent,
        19 => commands::zeCommandListAppendWaitOnEvents,
        22 => kernel::zeCommandListAppendLaunchKernel,
        23 => kernel::zeCommandListAppendLaunchCooperativeKernel,
        28 => list::zeCommandListHostSynchronize,
        51 => commands::zeCommandListAppendHostFunction,
    }
    zeGetCommandListExpProcAddrTable(ze_command_list_exp_dditable_t) {
        1 => list::zeCommandListImmediateAppendCommandListsExp,
    }
    zeGetMemProcAddrTable(ze_mem_dditable_t) {
        0 => memory::zeMemAllocShared,
        1 => memory::zeMemAllocDevice,
        2 => memory::zeMemAllocHost,
        3 => memory::zeMemFree,
        4 => memory::zeMemGetAllocProperties,
        5 => memory::zeMemGetAddressRange,
        6 => memory::zeMemGetIpcHandle,
        7 => memory::zeMemOpenIpcHandle,
        8 => memory::zeMemCloseIpcHandle,
    }
    zeGetEventPoolProcAddrTable(ze_event_pool_dditable_t) {
        0 => event::zeEventPoolCreate,
        1 => event::zeEventPoolDestroy,
    }
    zeGetEventProcAddrTable(ze_event_dditable_t) {
        0 => event::zeEventCreate,
        1 => event::zeEventDestroy,
        3 => event::zeEventHostSynchronize,
        4 => event::zeEventQueryStatus,
        5 => event::zeEventHostReset,
    }
    zeGetImageProcAddrTable(ze_image_dditable_t) {
        1 => image::zeImageCreate,
        2 => image::zeImageDestroy,
        4 => image::zeImageViewCreateExt,
    }
    zeGetImageExpProcAddrTable(ze_image_exp_dditable_t) {
        2 => bindless::zeImageGetDeviceOffsetExp,
    }
    zeGetSamplerProcAddrTable(ze_sampler_dditable_t) {
        0 => image::zeSamplerCreate,
        1 => image::zeSamplerDestroy,
    }
    zeGetModuleProcAddrTable(ze_module_dditable_t) {
        0 => module::zeModuleCreate,
        1 => module::zeModuleDestroy,
        2 => module::zeModuleDynamicLink,
        4 => module::zeModuleGetGlobalPointer,
        5 => module::zeModuleGetKernelNames,
        6 => module::zeModuleGetProperties,
    }
    zeGetModuleBuildLogProcAddrTable(ze_module_build_log_dditable_t) {
        0 => module::zeModuleBuildLogDestroy,
        1 => module::zeModuleBuildLogGetString,
    }
    zeGetKernelProcAddrTable(ze_kernel_dditable_t) {
        0 => kernel::zeKernelCreate,
        1 => kernel::zeKernelDestroy,
        3 => kernel::zeKernelSetGroupSize,
        5 => kernel::zeKernelSuggestMaxCooperativeGroupCount,
        6 => kernel::zeKernelSetArgumentValue,
        7 => kernel::zeKernelSetIndirectAccess,
        10 => kernel::zeKernelGetProperties,
        11 => kernel::zeKernelGetName,
    }
    zeGetKernelExpProcAddrTable(ze_kernel_exp_dditable_t) {
        0 => kernel::zeKernelSetGlobalOffsetExp,
    }
    zeGetPhysicalMemProcAddrTable(ze_physical_mem_dditable_t) {
        0 => virtual_memory::zePhysicalMemCreate,
        1 => virtual_memory::zePhysicalMemDestroy,
    }
    zeGetVirtualMemProcAddrTable(ze_virtual_mem_dditable_t) {
        0 => virtual_memory::zeVirtualMemReserve,
        1 => virtual_memory::zeVirtualMemFree,
        2 => virtual_memory::zeVirtualMemQueryPageSize,
        3 => virtual_memory::zeVirtualMemMap,
        4 => virtual_memory::zeVirtualMemUnmap,
        5 => virtual_memory::zeVirtualMemSetAccessAttribute,
    }
}

#[cfg(test)]
mod tests {
    use c_api::headers::Headers;

    #[test]
    #[ignore = "needs scripts/install-packages"]
    fn each_function_is_in_the_slot_that_has_its_type() {
        let include = c_api::packages::folder("level-zero-headers").join("usr/include");
        let tokens = Headers::new("#include <level_zero/ze_ddi.h>", [include]).tokens();
        // This one is newer than the headers. A host task that runs shows that its slot is right.
        let in_headers =
            super::SLOTS.iter().filter(|slot| slot.2 != "zeCommandListAppendHostFunction");
        for (table, slot, function) in in_headers {
            let tag = tokens.iter().position(|token| *token == format!("_{table}")).unwrap();
            // After the brace, each member is three tokens: its type, its name and a semicolon.
            assert_eq!(tokens[tag + 2 + 3 * slot], format!("ze_pfn{}_t", &function[2..]));
        }
    }
}
