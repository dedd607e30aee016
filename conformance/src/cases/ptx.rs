//! Native images for NVIDIA GPUs.

use super::prelude::*;
use crate::kernels::PTX;

cases! {
    [USM, PTX];
    runs_and_has_its_global,
    needs_no_nul_and_is_copied,
    compiles_and_links[LINKER],
    syntax_error_leaves_a_log,
    argument_mistakes,
}

/// Runs the kernel, given the value that its global has.
#[track_caller]
fn check_scales(rig: &Rig, program: &Program, bias: u32) {
    let values: Vec<u32> = (0..1000).collect();
    let (kernel, data) = (create!(urKernelCreate(program, c"scale")), rig.upload(&values));
    Launch::new(&kernel, &[999], args![&data, 3u32]).on(&rig.queue);
    let expected: Vec<u32> = (0..999).map(|i| 3 * i + bias).chain([999]).collect();
    assert_same("the data", &rig.read(&data), &expected);
}

fn runs_and_has_its_global(rig: &Rig) {
    let program = rig.build(rig.native_program(format!("{PTX}\0").as_bytes()));
    check_scales(rig, &program, 5);
    ok!(urEnqueueDeviceGlobalVariableWrite(&rig.queue, &program, c"bias", true, 4, 0, &70u32));
    check_scales(rig, &program, 70);
}

fn needs_no_nul_and_is_copied(rig: &Rig) {
    let mut text = format!("{PTX} and no NUL").into_bytes();
    let program = rig.native_program(&text[..PTX.len()]);
    std::hint::black_box(&mut text).fill(b'?');
    let program = rig.build(program);
    check_scales(rig, &program, 5);
    assert_same("the binary", &rig.binary_of(&program), PTX.as_bytes());
}

fn compiles_and_links(rig: &Rig) {
    let part = rig.native_program(PTX.as_bytes());
    ok!(urProgramCompile(&rig.context, &part));
    check_scales(rig, &create!(urProgramLink(&rig.context, 1, &[part.raw], Null)), 5);
}

fn syntax_error_leaves_a_log(rig: &Rig) {
    let program = rig.native_program(PTX.replace("ret;", "retire;").as_bytes());
    let build = call!(urProgramBuild(&rig.context, &program));
    expect_refusal(build, "a syntax error", &[UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE]);
    let line = 1 + PTX.lines().position(|line| line.contains("ret;")).unwrap();
    assert_mentions(&rig.log(&program), &[&format!("line {line}")]);
}

fn argument_mistakes(rig: &Rig) {
    let (program, data) = (rig.build(rig.native_program(PTX.as_bytes())), rig.zeros(1));
    let kernel = create!(urKernelCreate(&program, c"scale"));
    for (arguments, mistake, result) in [
        (args![&data], "a missing argument", UR_RESULT_ERROR_INVALID_KERNEL_ARGS),
        (args![&data, 1u64], "a wide argument", UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE),
    ] {
        expect_refusal(Launch::new(&kernel, &[1], arguments).call(&rig.queue), mistake, &[result]);
    }
}
