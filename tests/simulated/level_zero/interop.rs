//! What oneMKL does on an Intel GPU: it makes objects with the driver, and hands them to the adapter.

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

use ur_sys::*;
use ze_sys::*;

use super::rig::{Argument, launch, make, ze};
use crate::simulated::client::{Client, Gpu, KERNELS};
use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::LEVEL_ZERO;

fn native_handles(gpu: &Gpu) -> (ze_context_handle_t, ze_device_handle_t) {
    let (mut context, mut device) = (0, 0);
    ok!(urContextGetNativeHandle(gpu.context, &mut context));
    ok!(urDeviceGetNativeHandle(gpu.device, &mut device));
    (context as _, device as _)
}

/// Makes a UR call again if the test driver was told to fail `call` once.
fn after_a_failure<T>(
    client: &Client,
    call: &str,
    create: impl Fn(&mut *mut T) -> ur_result_t,
) -> *mut T {
    let mut made = null_mut();
    LEVEL_ZERO.control(&format!("fail {call} {}", ZE_RESULT_ERROR_UNKNOWN.0));
    assert_ne!(create(&mut made), UR_RESULT_SUCCESS);
    mentions(&client.last_error().0, &[call]);
    assert_eq!(create(&mut made), UR_RESULT_SUCCESS);
    made
}

/// The test driver fails the process if an object is destroyed twice, or never.
#[test]
#[ignore = "needs scripts/install-packages"]
fn a_native_kernel_runs_and_is_destroyed_by_its_owner() {
    let machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let gpu = client.open(0);
        let (context, device) = native_handles(&gpu);
        for owned in [false, true] {
            let code = ze_module_desc_t {
                inputSize: KERNELS.len(),
                pInputModule: KERNELS.as_ptr(),
                ..Tagged::tagged()
            };
            let mut module = null_mut();
            assert_eq!(
                ze!(zeModuleCreate(context, device, &code, &mut module, null_mut())),
                ZE_RESULT_SUCCESS
            );
            let name = ze_kernel_desc_t { pKernelName: c"add".as_ptr(), ..Tagged::tagged() };
            let native = make!(zeKernelCreate(module, &name));

            let (stype, next) = (UR_STRUCTURE_TYPE_PROGRAM_NATIVE_PROPERTIES, null_mut());
            let terms =
                ur_program_native_properties_t { stype, pNext: next, isNativeHandleOwned: owned };
            let program =
                create!(urProgramCreateWithNativeHandle(module as _, gpu.context, &terms));
            let stype = UR_STRUCTURE_TYPE_KERNEL_NATIVE_PROPERTIES;
            let terms =
                ur_kernel_native_properties_t { stype, pNext: next, isNativeHandleOwned: owned };
            let call = if owned { "zeKernelGetProperties" } else { "zeKernelGetName" };
            let kernel = after_a_failure(&client, call, |out| {
                ur!(urKernelCreateWithNativeHandle(native as _, gpu.context, program, &terms, out))
            });

            let (mut name, query) = ([1_u8; 4], UR_KERNEL_INFO_FUNCTION_NAME);
            ok!(urKernelGetInfo(kernel, query, 4, name.as_mut_ptr().cast(), null_mut()));
            assert_eq!(&name, b"add\0");
            let memory = gpu.zeros(1);
            // The parameter has 32 bits. oneMKL passes 64, and the driver takes what fits.
            let arguments = [Argument::Pointer(memory), Argument::Value(&5_u64.to_le_bytes())];
            launch(&gpu, kernel, &arguments, null_mut());
            assert_eq!(gpu.take(memory, 1), [5]);
            ok!(urKernelRelease(kernel));
            ok!(urProgramRelease(program));
            if !owned {
                assert_eq!(ze!(zeKernelDestroy(native)), ZE_RESULT_SUCCESS);
                assert_eq!(ze!(zeModuleDestroy(module)), ZE_RESULT_SUCCESS);
            }
        }
    });
    machine.run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_buffer_takes_over_native_memory() {
    let machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let gpu = client.open(0);
        let (context, device) = native_handles(&gpu);
        let at: *mut c_void = make!(zeMemAllocDevice(context, &Tagged::tagged(), 192, 64, device));
        gpu.copy(at, std::ptr::from_ref(&9_u32).cast(), 1);
        let stype = UR_STRUCTURE_TYPE_MEM_NATIVE_PROPERTIES;
        let terms =
            ur_mem_native_properties_t { stype, pNext: null_mut(), isNativeHandleOwned: true };
        let adopt =
            |at, out: &mut _| ur!(urMemBufferCreateWithNativeHandle(at, gpu.context, &terms, out));
        for wrong in [at as usize + 64, &raw const terms as usize] {
            assert_eq!(adopt(wrong, &mut null_mut()), UR_RESULT_ERROR_INVALID_VALUE);
        }
        let buffer =
            after_a_failure(&client, "zeMemGetAddressRange", |out| adopt(at as usize, out));
        let (mut size, mut word) = (0_usize, 0_u32);
        ok!(urMemGetInfo(buffer, UR_MEM_INFO_SIZE, 8, (&raw mut size).cast(), null_mut()));
        let to = (&raw mut word).cast();
        ok!(urEnqueueMemBufferRead(gpu.queue, buffer, true, 0, 4, to, 0, null(), null_mut()));
        assert_eq!((size, word), (192, 9));
        ok!(urMemRelease(buffer));
    });
    machine.run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn an_intel_gpu_has_esimd_and_intels_sub_groups() {
    let machine = Machine::with_child(&LEVEL_ZERO, || {
        let client = Client::start();
        let ask = |name| {
            let mut answer = [0_u8; 1024];
            let (device, out) = (client.devices[0], answer.as_mut_ptr().cast());
            ok!(urDeviceGetInfo(device, name, answer.len(), out, null_mut()));
            answer
        };
        assert_eq!(ask(UR_DEVICE_INFO_ESIMD_SUPPORT)[0], 1);
        let extensions = ask(UR_DEVICE_INFO_EXTENSIONS);
        let extensions = CStr::from_bytes_until_nul(&extensions).unwrap().to_str().unwrap();
        mentions(extensions, &["cl_intel_subgroups ", "cl_intel_required_subgroup_size"]);
    });
    machine.run_child().well();
}
