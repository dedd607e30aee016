//! The entry points of oneAPI 2025.3 to 2026.1 that 2026.2 has dropped or changed.

use std::ffi::{c_char, c_int, c_void};

use ur_sys::*;

c_api::declare! {
    enums {
        ur_kernel_launch_property_id_t: u32 {
            UR_KERNEL_LAUNCH_PROPERTY_ID_IGNORE = 0,
            UR_KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE = 1,
            UR_KERNEL_LAUNCH_PROPERTY_ID_CLUSTER_DIMENSION = 2,
            UR_KERNEL_LAUNCH_PROPERTY_ID_WORK_GROUP_MEMORY = 3,
            UR_KERNEL_LAUNCH_PROPERTY_ID_OPPORTUNISTIC_QUEUE_SERIALIZE = 4,
        }
    }
    constants {
        UR_FUNCTION_KERNEL_SET_ARG_VALUE: u32 = 49;
        UR_FUNCTION_KERNEL_SET_ARG_LOCAL: u32 = 50;
        UR_FUNCTION_KERNEL_SET_ARG_POINTER: u32 = 56;
        UR_FUNCTION_KERNEL_SET_ARG_SAMPLER: u32 = 58;
        UR_FUNCTION_KERNEL_SET_ARG_MEM_OBJ: u32 = 59;
    }
    structs {
        ur_kernel_launch_property_t {
            id: ur_kernel_launch_property_id_t, value: ur_kernel_launch_property_value_t,
        }
    }
    unions {
        ur_kernel_launch_property_value_t {
            clusterDim: [u32; 3], cooperative: c_int, workgroup_mem_size: usize,
            opportunistic_queue_serialize: c_int,
        }
    }
}

/// Hands the functions that set a kernel's arguments, which all three releases have, to the macro
/// `$with`, each as `#[id = ID] fn name(parameters);` with the parameters' roles.
#[macro_export]
macro_rules! argument_setters {
    ($with:ident) => {
        $with! {
            #[id = UR_FUNCTION_KERNEL_SET_ARG_VALUE]
            fn urKernelSetArgValue(
                hKernel: ur_kernel_handle_t, argIndex: u32, argSize: usize,
                pProperties: *const ur_kernel_arg_value_properties_t [optional],
                pArgValue: *const c_void
            );
            #[id = UR_FUNCTION_KERNEL_SET_ARG_LOCAL]
            fn urKernelSetArgLocal(
                hKernel: ur_kernel_handle_t, argIndex: u32, argSize: usize,
                pProperties: *const ur_kernel_arg_local_properties_t [optional]
            );
            #[id = UR_FUNCTION_KERNEL_SET_ARG_POINTER]
            fn urKernelSetArgPointer(
                hKernel: ur_kernel_handle_t, argIndex: u32,
                pProperties: *const ur_kernel_arg_pointer_properties_t [optional],
                pArgValue: *const c_void [optional]
            );
            #[id = UR_FUNCTION_KERNEL_SET_ARG_SAMPLER]
            fn urKernelSetArgSampler(
                hKernel: ur_kernel_handle_t, argIndex: u32,
                pProperties: *const ur_kernel_arg_sampler_properties_t [optional],
                hArgValue: ur_sampler_handle_t
            );
            #[id = UR_FUNCTION_KERNEL_SET_ARG_MEM_OBJ]
            fn urKernelSetArgMemObj(
                hKernel: ur_kernel_handle_t, argIndex: u32,
                pProperties: *const ur_kernel_arg_mem_obj_properties_t [optional],
                hArgValue: ur_mem_handle_t [optional]
            );
        }
    };
}

macro_rules! table {
    ($(#[id = $id:ident] fn $name:ident($($arg:ident: $ty:ty $([$($role:tt)*])?),*);)*) => {
        c_api::functions! {
            /// The functions that set a kernel's arguments.
            pub struct ArgumentSetters { $(fn $name($($arg: $ty),*) -> ur_result_t;)* }
        }

        /// The setters' signatures, under their names.
        pub mod signatures {
            use super::*;

            $(signature!(ur_function_t($id), $name($($arg: $ty $([$($role)*])?),*));)*
        }
    };
}

argument_setters!(table);

c_api::functions! {
    /// The signatures of 2025.3 that changed in 2026.0.
    pub struct Release2025_3 {
        fn urEnqueueKernelLaunch(
            hQueue: ur_queue_handle_t, hKernel: ur_kernel_handle_t, workDim: u32,
            pGlobalWorkOffset: *const usize, pGlobalWorkSize: *const usize,
            pLocalWorkSize: *const usize, numPropsInLaunchPropList: u32,
            launchPropList: *const ur_kernel_launch_property_t, numEventsInWaitList: u32,
            phEventWaitList: *const ur_event_handle_t, phEvent: *mut ur_event_handle_t,
        ) -> ur_result_t;
        fn urProgramBuildExp(
            hProgram: ur_program_handle_t, numDevices: u32, phDevices: *mut ur_device_handle_t,
            pOptions: *const c_char,
        ) -> ur_result_t;
        fn urProgramCompileExp(
            hProgram: ur_program_handle_t, numDevices: u32, phDevices: *mut ur_device_handle_t,
            pOptions: *const c_char,
        ) -> ur_result_t;
        fn urProgramLinkExp(
            hContext: ur_context_handle_t, numDevices: u32, phDevices: *mut ur_device_handle_t,
            count: u32, phPrograms: *const ur_program_handle_t, pOptions: *const c_char,
            phProgram: *mut ur_program_handle_t,
        ) -> ur_result_t;
        fn urBindlessImagesImageCopyExp(
            hQueue: ur_queue_handle_t, pSrc: *const c_void, pDst: *mut c_void,
            pSrcImageDesc: *const ur_image_desc_t, pDstImageDesc: *const ur_image_desc_t,
            pSrcImageFormat: *const ur_image_format_t, pDstImageFormat: *const ur_image_format_t,
            pCopyRegion: *mut ur_exp_image_copy_region_t,
            imageCopyFlags: ur_exp_image_copy_flags_t, numEventsInWaitList: u32,
            phEventWaitList: *const ur_event_handle_t, phEvent: *mut ur_event_handle_t,
        ) -> ur_result_t;
    }
}

c_api::functions! {
    /// The launch of 2026.0 and 2026.1.
    pub struct Release2026_0 {
        fn urEnqueueKernelLaunch(
            hQueue: ur_queue_handle_t, hKernel: ur_kernel_handle_t, workDim: u32,
            pGlobalWorkOffset: *const usize, pGlobalWorkSize: *const usize,
            pLocalWorkSize: *const usize, launchPropList: *const ur_kernel_launch_ext_properties_t,
            numEventsInWaitList: u32, phEventWaitList: *const ur_event_handle_t,
            phEvent: *mut ur_event_handle_t,
        ) -> ur_result_t;
    }
}
