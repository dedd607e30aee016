//! What these tests share.

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use c_api::Library;
use ur_sys::*;
use ze_sys::Ze;

use crate::simulated::client::{Client, Gpu};
use crate::simulated::vendors::LEVEL_ZERO;

pub static ZE: LazyLock<Ze> =
    LazyLock::new(|| Ze::load(&Library::open([LEVEL_ZERO.driver]).unwrap()).unwrap());

macro_rules! ze {
    ($function:ident($($argument:expr),*)) => {
        // SAFETY: the test driver checks handles, and pointers are to locals of the right types.
        unsafe { ($crate::simulated::level_zero::rig::ZE.$function)($($argument),*) }
    };
}

/// Makes a call with one more argument, through which it must succeed in giving a handle.
macro_rules! make {
    ($function:ident($($argument:expr),*)) => {{
        let mut handle = null_mut();
        assert_eq!(ze!($function($($argument,)* &mut handle)), ZE_RESULT_SUCCESS);
        handle
    }};
}

pub(super) use {make, ze};

/// The commands for a driver of this build that reports Level Zero 1.6.
pub fn driver_1_6(build: u32) -> String {
    let version = ze_sys::ZE_API_VERSION_1_6.0;
    format!("answer zeDriverGetApiVersion {version}; answer zeDriverGetProperties {build}")
}

/// The first two devices in one context, each with a queue.
pub fn two_gpus(client: &Client) -> [Gpu; 2] {
    let context = create!(urContextCreate(2, client.devices.as_ptr(), null()));
    // Each of them releases it.
    ok!(urContextRetain(context));
    [0, 1].map(|index| {
        let device = client.devices[index];
        Gpu { device, context, queue: create!(urQueueCreate(context, device, null())) }
    })
}

pub fn build_kernel(gpu: &Gpu, spirv: &[u8], name: &CStr) -> ur_kernel_handle_t {
    let code = spirv.as_ptr().cast();
    let program = create!(urProgramCreateWithIL(gpu.context, code, spirv.len(), null()));
    ok!(urProgramBuild(gpu.context, program, null()));
    let kernel = create!(urKernelCreate(program, name.as_ptr()));
    ok!(urProgramRelease(program));
    kernel
}

pub enum Argument<'a> {
    Pointer(*mut c_void),
    Value(&'a [u8]),
}

/// Launches one work-item.
pub fn launch(
    gpu: &Gpu,
    kernel: ur_kernel_handle_t,
    arguments: &[Argument],
    event: *mut ur_event_handle_t,
) {
    use ur_exp_kernel_arg_value_t as Value;
    let describe = |(index, argument): (u32, &Argument)| {
        let (r#type, size, value) = match *argument {
            Argument::Pointer(pointer) => (UR_EXP_KERNEL_ARG_TYPE_POINTER, 8, Value { pointer }),
            Argument::Value(bytes) => {
                (UR_EXP_KERNEL_ARG_TYPE_VALUE, bytes.len(), Value { value: bytes.as_ptr().cast() })
            }
        };
        let stype = UR_STRUCTURE_TYPE_EXP_KERNEL_ARG_PROPERTIES;
        ur_exp_kernel_arg_properties_t { stype, pNext: null_mut(), r#type, index, size, value }
    };
    let all = Vec::from_iter((0..).zip(arguments).map(describe));
    let (queue, count, all) = (gpu.queue, all.len() as u32, all.as_ptr());
    ok!(urEnqueueKernelLaunchWithArgsExp(
        queue,
        kernel,
        1,
        null(),
        &1,
        &1,
        count,
        all,
        null(),
        0,
        null(),
        event
    ));
}
