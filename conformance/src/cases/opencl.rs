//! The handles of a platform that reports OpenCL. Libraries pass them to OpenCL's loader, which
//! calls through the table that each starts with, as these cases do.

use std::ffi::{CStr, c_char};

use super::prelude::*;
use crate::kernels::{BASICS, CALLER};

cases! {
    [SPIRV, USM, OPENCL_HANDLES];
    program_built_through_opencl_runs,
    failed_build_leaves_a_log,
    context_is_counted_with_its_handle,
    what_is_missing_is_refused_with_advice[LAST_RESULT].child(call_what_is_missing),
    handle_of_another_kind_is_refused[LAST_RESULT],
}

/// Declares OpenCL's functions by their places in `cl_icd_dispatch`.
macro_rules! opencl {
    ($($slot:literal $name:ident($($parameter:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        fn $name(handle: usize, $($parameter: $ty),*) -> $result {
            type Function = unsafe extern "C" fn(usize, $($ty),*) -> $result;
            // SAFETY: a handle starts with its table, and the function there has this type.
            unsafe { (*(handle as *const *const Function)).add($slot).read()(handle, $($parameter),*) }
        }
    )*};
}

opencl! {
    3 device_info(name: u32, room: usize, value: *mut u8, size: *mut usize) -> i32;
    6 retain_context() -> i32;
    7 release_context() -> i32;
    14 create_buffer(flags: u64, size: usize, host: usize, error: &mut i32) -> usize;
    29 release_program() -> i32;
    30 build(count: u32, devices: &usize, options: *const c_char, notify: usize, data: usize) -> i32;
    33 build_info(device: usize, name: u32, room: usize, value: *mut u8, size: *mut usize) -> i32;
    34 create_kernel(name: *const c_char, error: &mut i32) -> usize;
    37 release_kernel() -> i32;
    138 create_program(il: *const u8, size: usize, error: &mut i32) -> usize;
}

const BUILD_PROGRAM_FAILURE: i32 = -11;
const INVALID_KERNEL_NAME: i32 = -46;
const INVALID_OPERATION: i32 = -59;
const DEVICE_NAME: u32 = 0x102b;
const PROGRAM_BUILD_LOG: u32 = 0x1183;

/// OpenCL's context and device.
fn handles(rig: &Rig) -> (usize, usize) {
    (get!(urContextGetNativeHandle(&rig.context)), get!(urDeviceGetNativeHandle(rig.device)))
}

/// A program of OpenCL's, and the status of its build.
fn built(rig: &Rig, spirv: &[u8]) -> (usize, i32) {
    let ((context, device), mut error) = (handles(rig), 1);
    let program = create_program(context, spirv.as_ptr(), spirv.len(), &mut error);
    assert_eq!(error, 0);
    (program, build(program, 1, &device, c"".as_ptr(), 0, 0))
}

fn program_built_through_opencl_runs(rig: &Rig) {
    let (context, (native, status), mut error) = (&rig.context, built(rig, BASICS.spirv), 1);
    assert_eq!(status, 0);
    assert_eq!(
        (create_kernel(native, c"absent".as_ptr(), &mut error), error),
        (0, INVALID_KERNEL_NAME)
    );
    let native_kernel = create_kernel(native, c"add".as_ptr(), &mut error);
    assert_eq!(error, 0);

    let program = create!(urProgramCreateWithNativeHandle(native, context, Null));
    let kernel = create!(urKernelCreateWithNativeHandle(native_kernel, context, &program, Null));
    assert_eq!(native, get!(urProgramGetNativeHandle(&program)));
    assert_eq!(native_kernel, get!(urKernelGetNativeHandle(&kernel)));
    let data = rig.zeros(4);
    for kernel in [kernel, create!(urKernelCreate(&program, c"add"))] {
        Launch::new(&kernel, &[4], args![&data, 2u32]).on(&rig.queue).wait();
    }
    assert_eq!(rig.read::<u32>(&data), [4; 4]);
    drop(program);
    // The wrappers did not own them.
    assert_eq!([release_kernel(native_kernel), release_program(native)], [0, 0]);
}

fn failed_build_leaves_a_log(rig: &Rig) {
    let ((program, status), (_, device), mut log) =
        (built(rig, CALLER), handles(rig), vec![0; 1 << 16]);
    note_that_a_call_failed();
    assert_eq!(status, BUILD_PROGRAM_FAILURE);
    assert_eq!(
        build_info(program, device, PROGRAM_BUILD_LOG, log.len(), log.as_mut_ptr(), Null.convert()),
        0
    );
    assert_mentions(&CStr::from_bytes_until_nul(&log).unwrap().to_string_lossy(), &["triple"]);
    assert_eq!(release_program(program), 0);
}

fn context_is_counted_with_its_handle(rig: &Rig) {
    let own = Rig::new(rig.client);
    let (native, _) = handles(&own);
    assert_eq!(retain_context(native), 0);
    drop(own);
    let mut error = 1;
    let program = create_program(native, CALLER.as_ptr(), CALLER.len(), &mut error);
    assert_eq!([error, release_program(program), release_context(native)], [0; 3]);
}

/// The advice is given once in a process.
fn what_is_missing_is_refused_with_advice(rig: &Rig) {
    let log = tempfile::NamedTempFile::new().unwrap();
    let setting = format!("level:warning;output:file,{}", log.path().display());
    let logs = ["UR_LOG_NATIVE_CPU", "UR_LOG_CUDA", "UR_LOG_HIP", "UR_LOG_HSA"];
    rig.run_child(&logs.map(|name| (name, &*setting)), &[]);
    assert_mentions(&std::fs::read_to_string(log).unwrap(), &["OpenCL", "urus run"]);
}

fn call_what_is_missing(client: &Client, _: &[u8]) {
    let rig = Rig::new(client);
    let ((context, device), mut error) = (handles(&rig), 0);
    assert_eq!((create_buffer(context, 1, 64, 0, &mut error), error), (0, INVALID_OPERATION));
    assert_eq!(
        device_info(device, DEVICE_NAME, 0, Null.convert(), Unread.convert()),
        INVALID_OPERATION
    );
}

fn handle_of_another_kind_is_refused(rig: &Rig) {
    let (context, _) = handles(rig);
    refuses! { call!(urProgramCreateWithNativeHandle(0, &rig.context, Null, Unread));
        UR_RESULT_ERROR_INVALID_PROGRAM: hNativeProgram, (hNativeProgram = context);
    }
}
