//! Ordinary mistakes. Each gets the same result on every adapter of ours, and a message that names
//! its cause. `--messages` prints them.

use super::prelude::*;
use crate::kernels::{BASICS, PTX};

cases! {
    [USM, LAST_RESULT];
    garbage_binary[SPIRV],
    truncated_binary[SPIRV],
    binary_for_another_architecture[SPIRV],
    malformed_spirv[SPIRV],
    wrong_kernel_name[SPIRV],
    missing_argument[SPIRV],
    argument_of_the_wrong_size[SPIRV],
    oversized_group[SPIRV],
    group_that_does_not_divide_the_range[SPIRV],
    too_much_local_memory[SPIRV],
    freeing_a_malloc_pointer,
    freeing_twice,
    allocation_past_the_limit,
    device_out_of_memory[OWN_MEMORY],
    null_read[SPIRV, GPU].child(read_null),
    null_read_with_blocking_launches[SPIRV, GPU].child(read_null),
}

#[track_caller]
fn check(call: impl Call, result: ur_result_t, phrases: &[&str]) {
    assert_mentions(&expect_refusal(call, "this mistake", &[result]), phrases);
}

#[track_caller]
fn check_image(rig: &Rig, image: &[u8]) {
    let (devices, sizes, images) =
        (&mut [rig.device.raw], &mut [image.len()], &mut [image.as_ptr()]);
    let create =
        call!(urProgramCreateWithBinary(&rig.context, 1, devices, sizes, images, Null, Unread));
    check(create, UR_RESULT_ERROR_INVALID_BINARY, &["urProgramCreateWithBinary"]);
}

fn garbage_binary(rig: &Rig) {
    check_image(rig, &noise(4096, 1));
    check_image(rig, &[0; 4][..0]);
}

fn truncated_binary(rig: &Rig) {
    let binary = rig.binary_of(rig.program_with(c"add"));
    for length in [3, binary.len() / 2, binary.len() - 1] {
        check_image(rig, &binary[..length]);
    }
}

fn binary_for_another_architecture(rig: &Rig) {
    // The header of a 64-bit ELF shared object for a processor that is no GPU.
    let mut elf = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03\0\x2b\0\x01".to_vec();
    elf.resize(64, 0);
    elf[52] = 64;
    check_image(rig, &elf);
    if !(crate::features::PTX.is_offered)(rig) {
        check_image(rig, PTX.as_bytes());
    }
}

fn malformed_spirv(rig: &Rig) {
    let half = BASICS.spirv.len() / 8 * 4;
    for code in [&noise(4096, 1)[..], &BASICS.spirv[..half], &BASICS.spirv[..half + 1]] {
        let create = call!(urProgramCreateWithIL(&rig.context, code, code.len(), Null, Unread));
        check(create, UR_RESULT_ERROR_INVALID_BINARY, &["SPIR-V", "at word"]);
    }
}

fn wrong_kernel_name(rig: &Rig) {
    let create = call!(urKernelCreate(rig.program_with(c"saxpy"), c"saxpi", Unread));
    check(create, UR_RESULT_ERROR_INVALID_KERNEL_NAME, &["saxpi"]);
}

fn missing_argument(rig: &Rig) {
    let data = rig.zeros(1);
    let launch = rig.launch(c"saxpy", &[1], args![&data, &data]);
    check(launch.call(&rig.queue), UR_RESULT_ERROR_INVALID_KERNEL_ARGS, &["saxpy", "argument"]);
}

fn argument_of_the_wrong_size(rig: &Rig) {
    let data = rig.zeros(1);
    let launch = rig.launch(c"saxpy", &[1], args![&data, &data, Argument::value([0u8; 123])]);
    let result = UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
    check(launch.call(&rig.queue), result, &["saxpy", "argument 2", "123"]);
}

fn oversized_group(rig: &Rig) {
    let kernel = rig.kernel(c"nothing");
    let (limit, size) = (rig.largest_group(&kernel), 3 * rig.largest_group(&kernel));
    let launch = Launch::new(&kernel, &[size], args![]).group(&[size]);
    let phrases = ["nothing", &size.to_string(), &limit.to_string()];
    check(launch.call(&rig.queue), UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE, &phrases);
}

fn group_that_does_not_divide_the_range(rig: &Rig) {
    let launch = rig.launch(c"nothing", &[1009], args![]).group(&[48]);
    check(launch.call(&rig.queue), UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE, &["1009", "48"]);
}

fn too_much_local_memory(rig: &Rig) {
    let (data, limit) = (rig.zeros(1), rig.device.info::<usize>(UR_DEVICE_INFO_LOCAL_MEM_SIZE));
    let launch = rig.launch(c"reverse_groups", &[1], args![&data, Argument::Local(2 * limit)]);
    let phrases = ["reverse_groups", "local memory", &limit.to_string()];
    check(launch.call(&rig.queue), UR_RESULT_ERROR_OUT_OF_RESOURCES, &phrases);
}

fn freeing_a_malloc_pointer(rig: &Rig) {
    let mut plain = Box::new([0u8; 64]);
    let free = call!(urUSMFree(&rig.context, &mut plain[..]));
    check(free, UR_RESULT_ERROR_INVALID_VALUE, &[&format!("{:p}", plain.as_ptr())]);
}

fn freeing_twice(rig: &Rig) {
    let freed = rig.zeros(1).at(0);
    let free = call!(urUSMFree(&rig.context, freed));
    check(free, UR_RESULT_ERROR_INVALID_VALUE, &[&format!("{freed:p}")]);
}

fn allocation_past_the_limit(rig: &Rig) {
    let limit: usize = rig.device.info(UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE);
    let allocate = call!(urUSMDeviceAlloc(&rig.context, rig.device, Null, Null, 2 * limit, Unread));
    let phrases = [limit, 2 * limit].map(|size| size.to_string());
    check(allocate, UR_RESULT_ERROR_INVALID_USM_SIZE, &[&phrases[0], &phrases[1]]);
}

fn device_out_of_memory(rig: &Rig) {
    let all: usize = rig.device.info(UR_DEVICE_INFO_GLOBAL_MEM_SIZE);
    let size = (all / 3).min(rig.device.info(UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE)) & !0xf_ffff;
    let (mut held, mut pointer) = (Vec::new(), std::ptr::null_mut());
    let allocate =
        call!(urUSMDeviceAlloc(&rig.context, rig.device, Null, Null, size, &mut pointer));
    while allocate.result() == UR_RESULT_SUCCESS {
        held.push(Usm::new(&rig.context, pointer, size));
        assert!(held.len() * size <= all, "the device gives more memory than it has");
    }
    check(allocate, UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, &[&size.to_string(), "free"]);
    // What is freed can be had again, and in other sizes.
    let freed = std::mem::take(&mut held).len();
    held.extend((0..freed).map(|_| rig.allocate(UR_USM_TYPE_DEVICE, size / 4 * 3)));
}

fn null_read(rig: &Rig) {
    rig.run_child(&[], &[]);
}

fn null_read_with_blocking_launches(rig: &Rig) {
    rig.run_child(&[("UR_LAUNCH_BLOCKING", "1")], &[]);
}

fn read_null(client: &Client, _: &[u8]) {
    let rig = Rig::new(client);
    let out = rig.zeros(1);
    let launch = rig.launch(c"read_through", &[1], args![&out, Argument::Pointer(Null.convert())]);
    let lost = UR_RESULT_ERROR_DEVICE_LOST;
    allow_releases_to_find_the_device_lost();
    if c_api::env::switch("UR_LAUNCH_BLOCKING") {
        check(launch.call(&rig.queue), lost, &["read_through"]);
    } else {
        launch.call(&rig.queue).succeed();
        check(call!(urQueueFinish(&rig.queue)), lost, &["read_through", "UR_LAUNCH_BLOCKING"]);
    }
    // From now on every failure still tells of the first.
    check(call!(urEnqueueUSMMemcpy(&rig.queue, true, Unread, &out, 4)), lost, &["read_through"]);
}
