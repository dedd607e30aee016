//! Pointers to data and to functions, inside constants and between a program's kernels.

use std::ffi::CStr;

use super::prelude::*;

cases! {
    [SPIRV, USM, TRANSLATOR];
    constants_hold_pointers_at_any_offset,
    constant_has_one_address_in_all_kernels,
    function_pointers_go_from_kernel_to_kernel,
    function_behind_a_pointer_may_have_a_barrier,
    call_through_a_stray_pointer_is_reported,
}

/// Kernels of one program.
fn kernels<const N: usize>(rig: &Rig, names: [&CStr; N]) -> [Kernel; N] {
    let program = rig.build(rig.program(language_module!("pointers")));
    names.map(|name| create!(urKernelCreate(&program, name)))
}

fn constants_hold_pointers_at_any_offset(rig: &Rig) {
    let ([follow], out) = (kernels(rig, [c"follow"]), rig.zeros(6));
    Launch::new(&follow, &[2], args![&out]).on(&rig.queue);
    assert_eq!(rig.read::<u32>(&out), [7, 41, 11, 3, 0, 5]);
}

fn constant_has_one_address_in_all_kernels(rig: &Rig) {
    let kept = rig.upload(&[3u64]);
    for kernel in kernels(rig, [c"point", c"measure"]) {
        Launch::new(&kernel, &[1], args![&kept]).on(&rig.queue);
    }
    assert_eq!(rig.read::<u64>(&kept), [3]);
}

fn function_pointers_go_from_kernel_to_kernel(rig: &Rig) {
    let [choose, take] = kernels(rig, [c"choose_steps", c"take_steps"]);
    let (steps, values) = (rig.zeros(6), rig.upload(&[100u32; 3]));
    Launch::new(&choose, &[3], args![&steps]).on(&rig.queue);
    Launch::new(&take, &[3], args![&values, &steps]).on(&rig.queue);
    assert_eq!(rig.read::<u32>(&values), [300, 141, 342]);
}

fn function_behind_a_pointer_may_have_a_barrier(rig: &Rig) {
    let ([call], out) = (kernels(rig, [c"call_together"]), rig.zeros(16));
    Launch::new(&call, &[8], args![&out]).group(&[4]).on(&rig.queue);
    assert_eq!(rig.read::<u32>(&out), [0, 2, 1, 2, 2, 2, 3, 2, 7, 1, 6, 1, 5, 1, 4, 1]);
}

fn call_through_a_stray_pointer_is_reported(rig: &Rig) {
    let [choose, take] = kernels(rig, [c"choose_steps", c"take_steps"]);
    let (steps, values) = (rig.upload(&[0u64, 64]), rig.upload(&[100u32; 2]));
    Launch::new(&choose, &[1], args![&steps]).on(&rig.queue);
    Launch::new(&take, &[2], args![&values, &steps]).on(&rig.queue);
    let finish = call!(urQueueFinish(&rig.queue));
    let message = expect_refusal(finish, "a stray pointer", &[UR_RESULT_ERROR_ADAPTER_SPECIFIC]);
    assert_mentions(&message, &["a call through a pointer", "[1, 0, 0]"]);
    assert_eq!(rig.read::<u32>(&values), [300, 100]);
}
