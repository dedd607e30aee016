//! Programs: building, linking, binaries, constants and globals.

use super::prelude::*;
use crate::kernels::{BASICS, CALLEE, CALLER, STATE};

cases! {
    [SPIRV, USM];
    describes_itself,
    counts_references,
    lists_its_kernels,
    keeps_its_own_copy_of_the_code,
    build_changes_its_state_and_leaves_a_clean_log,
    builds_without_optimisation,
    builds_with_exact_division,
    failed_build_leaves_a_log,
    binary_loads_again,
    modules_link[LINKER],
    failed_link_gives_null_or_a_log[LINKER],
    builds_and_links_for_chosen_devices[DEVICE_BUILDS, LINKER],
    links_dynamically[DYNAMIC_LINK],
    constants_have_defaults_and_can_be_set[CONSTANTS],
    globals_are_read_written_and_kept_apart[GLOBALS],
    creation_mistakes,
    build_mistakes,
    constant_mistakes[CONSTANTS],
    global_mistakes[GLOBALS],
}

fn build_info<T: Answer>(rig: &Rig, program: &Program, name: ur_program_build_info_t) -> T {
    info!(T, urProgramGetBuildInfo(program, rig.device, name))
}

/// Runs the kernel of [`CALLER`].
#[track_caller]
fn check_triples(rig: &Rig, program: &Program) {
    let (kernel, data) = (create!(urKernelCreate(program, c"triple_all")), rig.upload(&[1u32, 5]));
    Launch::new(&kernel, &[2], args![&data]).on(&rig.queue);
    assert_eq!(rig.read::<u32>(&data), [3, 15]);
}

/// The constants that a built [`STATE`] has.
fn constants(rig: &Rig, program: &Program) -> Vec<u64> {
    let (kernel, out) = (create!(urKernelCreate(program, c"echo_constants")), rig.zeros(4));
    Launch::new(&kernel, &[1], args![&out]).on(&rig.queue);
    rig.read(&out)
}

fn describes_itself(rig: &Rig) {
    let program = rig.program(CALLEE);
    assert_eq!(rig.context.raw, program.info(UR_PROGRAM_INFO_CONTEXT));
    assert_eq!(program.info::<u32>(UR_PROGRAM_INFO_NUM_DEVICES), 1);
    assert_eq!([rig.device.raw], program.info::<[_; 1]>(UR_PROGRAM_INFO_DEVICES));
    assert_eq!(program.info::<Vec<u8>>(UR_PROGRAM_INFO_IL), CALLEE);
}

fn counts_references(rig: &Rig) {
    rig.program(CALLEE).check_counting();
}

fn lists_its_kernels(rig: &Rig) {
    let program = rig.program_with(c"add");
    let names: String = program.info(UR_PROGRAM_INFO_KERNEL_NAMES);
    let mut found: Vec<_> = names.split(';').collect();
    let mut expected: Vec<_> = BASICS.kernels.iter().map(|name| name.to_str().unwrap()).collect();
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
    assert_eq!(program.info::<usize>(UR_PROGRAM_INFO_NUM_KERNELS), expected.len());
}

fn keeps_its_own_copy_of_the_code(rig: &Rig) {
    // At an odd address, as an image inside an executable may be.
    let mut code = [&[0], STATE.spirv].concat();
    let program = rig.program(&code[1..]);
    std::hint::black_box(&mut code).fill(0xff);
    assert_eq!(constants(rig, &rig.build(program)), [11, 77]);
}

fn build_changes_its_state_and_leaves_a_clean_log(rig: &Rig) {
    let (program, status) = (rig.program(STATE.spirv), UR_PROGRAM_BUILD_INFO_STATUS);
    assert_eq!(UR_PROGRAM_BUILD_STATUS_NONE, build_info(rig, &program, status));
    let program = rig.build(program);
    assert_eq!(UR_PROGRAM_BUILD_STATUS_SUCCESS, build_info(rig, &program, status));
    let kind = build_info(rig, &program, UR_PROGRAM_BUILD_INFO_BINARY_TYPE);
    assert_eq!(UR_PROGRAM_BINARY_TYPE_EXECUTABLE, kind);
    let log = rig.log(&program);
    assert!(log.chars().all(|c| c.is_whitespace() || !c.is_control()), "the log is {log:?}");
}

fn builds_without_optimisation(rig: &Rig) {
    builds_with(rig, c"-O0");
}

fn builds_with_exact_division(rig: &Rig) {
    builds_with(rig, c"-foffload-fp32-prec-div");
}

/// Passes one of the SYCL compiler's options on as libsycl does.
fn builds_with(rig: &Rig, given: &std::ffi::CStr) {
    let program = rig.program(STATE.spirv);
    let option: *const _ = get!(urPlatformGetBackendOption(rig.client.platform, given));
    ok!(urProgramBuild(&rig.context, &program, option));
    let kept: String = build_info(rig, &program, UR_PROGRAM_BUILD_INFO_OPTIONS);
    assert_eq!(kept.trim(), text_at(option).trim());
    assert_eq!(constants(rig, &program), [11, 77]);
}

fn failed_build_leaves_a_log(rig: &Rig) {
    let program = rig.program(CALLER);
    let result = result!(urProgramBuild(&rig.context, &program));
    assert_eq!(result, UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE);
    assert_mentions(&rig.log(&program), &["triple"]);
    let status = build_info(rig, &program, UR_PROGRAM_BUILD_INFO_STATUS);
    assert_eq!(UR_PROGRAM_BUILD_STATUS_ERROR, status);
    assert_ne!(result!(urKernelCreate(&program, c"triple_all", Unread)), UR_RESULT_SUCCESS);
}

fn binary_loads_again(rig: &Rig) {
    let binary = rig.binary_of(rig.program_with(c"echo_constants"));
    let reloaded = rig.build(rig.native_program(&binary));
    assert_eq!(constants(rig, &reloaded), [11, 77]);
}

fn modules_link(rig: &Rig) {
    let part = rig.compile(CALLEE);
    let kind = build_info(rig, &part, UR_PROGRAM_BUILD_INFO_BINARY_TYPE);
    assert_eq!(UR_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, kind);
    check_triples(rig, &rig.linked_program());
    // The order of the parts does not matter.
    let caller = rig.compile(CALLER);
    check_triples(rig, &create!(urProgramLink(&rig.context, 2, &[part.raw, caller.raw], Null)));
}

fn failed_link_gives_null_or_a_log(rig: &Rig) {
    let caller = rig.compile(CALLER);
    let junk = std::ptr::without_provenance_mut(0xbad0);
    let mut output = junk;
    let result = result!(urProgramLink(&rig.context, 1, &[caller.raw], Null, Out(&mut output)));
    assert_eq!(result, UR_RESULT_ERROR_PROGRAM_LINK_FAILURE);
    assert_ne!(output, junk, "the output was left as it was");
    if !output.is_null() {
        assert_mentions(&rig.log(&Program::new(output)), &["triple"]);
    }
}

fn builds_and_links_for_chosen_devices(rig: &Rig) {
    let (program, mut devices) = (rig.program(STATE.spirv), [rig.device.raw]);
    ok!(urProgramBuildExp(&program, 1, &mut devices));
    assert_eq!(constants(rig, &program), [11, 77]);

    let parts = [CALLER, CALLEE].map(|spirv| rig.program(spirv));
    for part in &parts {
        ok!(urProgramCompileExp(part, 1, &mut devices));
    }
    let parts = [parts[0].raw, parts[1].raw];
    let linked = create!(urProgramLinkExp(&rig.context, 1, &mut devices, 0, 2, &parts, Null));
    check_triples(rig, &linked);
}

fn links_dynamically(rig: &Rig) {
    let parts = [CALLER, CALLEE].map(|spirv| rig.program(spirv));
    for part in &parts {
        let flags = UR_EXP_PROGRAM_FLAG_ALLOW_UNRESOLVED_SYMBOLS;
        ok!(urProgramBuildExp(part, 1, &mut [rig.device.raw], flags));
    }
    ok!(urProgramDynamicLinkExp(&rig.context, 2, &[parts[0].raw, parts[1].raw]));
    check_triples(rig, &parts[0]);
}

fn constant<T: Plain>(id: u32, value: &T) -> ur_specialization_constant_info_t {
    ur_specialization_constant_info_t { id, size: size_of::<T>(), pValue: value.convert() }
}

fn constants_have_defaults_and_can_be_set(rig: &Rig) {
    let (program, mut value) = (rig.program(STATE.spirv), 1u64 << 40);
    ok!(urProgramSetSpecializationConstants(&program, 1, &constant(7, &value)));
    *std::hint::black_box(&mut value) = 0;
    assert_eq!(constants(rig, &rig.build(program)), [11, 1 << 40]);

    // The last setting counts, and another program from the same code has its own.
    let program = rig.program(STATE.spirv);
    ok!(urProgramSetSpecializationConstants(
        &program,
        2,
        &[constant(1, &2u32), constant(7, &3u64)]
    ));
    ok!(urProgramSetSpecializationConstants(&program, 1, &constant(1, &4u32)));
    assert_eq!(constants(rig, &rig.build(program)), [4, 3]);
}

fn globals_are_read_written_and_kept_apart(rig: &Rig) {
    let [program, other] = [(); 2].map(|()| rig.build(rig.program(STATE.spirv)));
    let (queue, name) = (&rig.queue, c"counters");
    let read = |program: &Program| {
        let mut found = [0u32; 4];
        ok!(urEnqueueDeviceGlobalVariableRead(queue, program, name, true, 16, 0, &mut found));
        found
    };
    ok!(urEnqueueDeviceGlobalVariableWrite(queue, &program, name, false, 8, 4, &[1u32, 2]));
    let (kernel, out) = (create!(urKernelCreate(&program, c"bump_counters")), rig.zeros(4));
    Launch::new(&kernel, &[4], args![&out]).on(queue);
    assert_eq!(rig.read::<u32>(&out), [11, 2, 3, 41]);
    assert_eq!(read(&program), [11, 2, 3, 41]);
    assert_eq!(read(&other), [10, 20, 30, 40]);

    let mut size = 0;
    let at = get!(urProgramGetGlobalVariablePointer(rig.device, &program, name, Out(&mut size)));
    assert_eq!((size, rig.read_at::<u32>(at, 4)), (16, vec![11, 2, 3, 41]));
}

fn creation_mistakes(rig: &Rig) {
    let (stype, entry) = (UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES, ur_program_metadata_t::default());
    let no_list = ur_program_properties_t { stype, count: 1, ..Default::default() };
    let no_count = ur_program_properties_t { stype, pMetadatas: &entry, ..Default::default() };
    refuses! { call!(urProgramCreateWithIL(&rig.context, CALLEE, CALLEE.len(), Null, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pIL, phProgram, (pProperties = &no_list);
        UR_RESULT_ERROR_INVALID_SIZE: length, (pProperties = &no_count);
    }
    let binary = rig.binary_of(rig.program_with(c"echo_constants"));
    let (devices, sizes, images) =
        (&mut [rig.device.raw], &mut [binary.len()], &mut [binary.as_ptr()]);
    refuses! { call!(urProgramCreateWithBinary(&rig.context, 1, devices, sizes, images, Null, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER:
            phDevices, pLengths, ppBinaries, phProgram, (pProperties = &no_list);
        UR_RESULT_ERROR_INVALID_SIZE: numDevices, (pProperties = &no_count);
    }
    let (program, status) = (rig.program(CALLEE), UR_PROGRAM_BUILD_INFO_STATUS);
    check_query!(urProgramGetBuildInfo(&program, rig.device, status), hProgram, hDevice);
    check_query_buffers(check_query!(
        urProgramGetInfo(&program, UR_PROGRAM_INFO_CONTEXT),
        hProgram
    ));
}

fn build_mistakes(rig: &Rig) {
    let (context, program, mut devices) = (&rig.context, rig.program(CALLEE), [rig.device.raw]);
    refuses! { call!(urProgramBuild(context, &program));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext, hProgram;
    }
    refuses! { call!(urProgramCompile(context, &program));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext, hProgram;
    }
    refuses! { call!(urProgramLink(context, 1, &[program.raw], Null, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: phPrograms, phProgram;
        UR_RESULT_ERROR_INVALID_SIZE: count;
    }
    refuses! { call!(urProgramBuildExp(&program, 1, &mut devices));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hProgram;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: phDevices;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (flags = NO_SUCH_FLAG);
    }
    refuses! { call!(urProgramCompileExp(&program, 1, &mut devices));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hProgram;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: phDevices;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (flags = NO_SUCH_FLAG);
    }
    refuses! { call!(urProgramLinkExp(context, 1, &mut devices, 0, 1, &[program.raw], Null, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hContext;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: phDevices, phPrograms, phProgram;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (flags = NO_SUCH_FLAG);
        UR_RESULT_ERROR_INVALID_SIZE: count;
    }
}

fn constant_mistakes(rig: &Rig) {
    let (program, good) = (rig.program(STATE.spirv), constant(1, &0u32));
    let no_value = ur_specialization_constant_info_t { pValue: Null.convert(), ..good };
    refuses! { call!(urProgramSetSpecializationConstants(&program, 1, &good));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hProgram;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pSpecConstants;
        UR_RESULT_ERROR_INVALID_SIZE: count;
        UR_RESULT_ERROR_INVALID_SPEC_ID: (pSpecConstants = &constant(2, &0u32));
        UR_RESULT_ERROR_INVALID_VALUE:
            (pSpecConstants = &constant(1, &0u64)), (pSpecConstants = &no_value);
    }
}

fn global_mistakes(rig: &Rig) {
    let (queue, program, name) = (&rig.queue, rig.program_with(c"bump_counters"), c"counters");
    let mut host = [0u32; 8];
    let read =
        call!(urEnqueueDeviceGlobalVariableRead(queue, program, name, true, 16, 0, &mut host));
    refuses! { read;
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hQueue, hProgram;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: name, pDst;
        UR_RESULT_ERROR_INVALID_VALUE: (name = c"nobody"), (count = 17), (offset = 1);
    }
    let write = call!(urEnqueueDeviceGlobalVariableWrite(queue, program, name, true, 16, 0, &host));
    refuses! { write;
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hQueue, hProgram;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: name, pSrc;
        UR_RESULT_ERROR_INVALID_VALUE: (name = c"nobody"), (count = 17), (offset = 1);
    }
    check_wait_list(read, &rig.past_event());
    check_wait_list(write, &rig.past_event());
    refuses! { call!(urProgramGetGlobalVariablePointer(rig.device, program, name, Unread, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hDevice, hProgram;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pGlobalVariableName, ppGlobalVariablePointerRet;
        UR_RESULT_ERROR_INVALID_VALUE: (pGlobalVariableName = c"nobody");
    }
}
