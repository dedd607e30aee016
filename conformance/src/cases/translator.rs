//! What our SPIR-V translator promises, and no query of the API tells of.

use super::prelude::*;
use crate::floats::{HALF, Rounding};

cases! {
    [SPIRV, USM, TRANSLATOR];
    fault_in_a_function_is_named_with_its_word,
    every_version_of_spirv_runs,
    untyped_pointers_and_bfloat16_work,
    half_atomics_lose_no_update,
    sub_groups_rotate,
}

const ASSERTION: &[u8] = language_module!("assertion");
const NEWEST: &[u8] = language_module!("newest");

fn fault_in_a_function_is_named_with_its_word(rig: &Rig) {
    const OP_STORE: u32 = 62;
    const HEADER_WORDS: usize = 5;
    let mut words = values_of::<u32>(ASSERTION);
    let mut starts =
        std::iter::successors(Some(HEADER_WORDS), |&at| Some(at + (words[at] >> 16) as usize));
    let store = starts.find(|&at| words[at] & 0xffff == OP_STORE).unwrap();
    // It now stores through its value, which is no pointer.
    words[store + 1] = words[store + 2];
    let program = rig.program(bytes_of(&words));
    let build = call!(urProgramBuild(&rig.context, &program));
    let message = expect_refusal(build, "a mistyped store", &[UR_RESULT_ERROR_INVALID_BINARY]);
    assert_mentions(&message, &[&format!("word {store}"), "OpStore"]);
}

fn every_version_of_spirv_runs(rig: &Rig) {
    let (data, mut words) = (rig.upload(&[3u32 << 7]), values_of::<u32>(ASSERTION));
    for minor in 0..=6 {
        words[1] = 1 << 16 | minor << 8;
        Launch::new(&rig.kernel_of(bytes_of(&words), "halve"), &[1], args![&data]).on(&rig.queue);
    }
    assert_eq!(rig.read::<u32>(&data), [3]);
}

fn untyped_pointers_and_bfloat16_work(rig: &Rig) {
    let (exact, rounded) = (0x3f81_8001u32, 0x3f82_0000);
    let records = rig.upload(&[[exact, 5, 6, 7], [0; 4]]);
    Launch::new(&rig.kernel_of(NEWEST, "untyped"), &[1], args![&records]).on(&rig.queue);
    assert_eq!(rig.read::<[u32; 4]>(&records), [[exact, 5, 6, 7], [rounded, 5, 6, 1]]);
}

fn half_atomics_lose_no_update(rig: &Rig) {
    let halves =
        |values: [f64; 4]| values.map(|value| HALF.encode(value, Rounding::Nearest) as u16);
    let data = rig.upload(&halves([-500.0, 0.0, 0.0, 7.0]));
    Launch::new(&rig.kernel_of(NEWEST, "half_atomics"), &[2000], args![&data]).on(&rig.queue);
    assert_eq!(rig.read::<u16>(&data), halves([1500.0, -500.0, 1499.0, 7.0]));
}

fn sub_groups_rotate(rig: &Rig) {
    let data = rig.upload(&[1u32, 2, 3, 4, 5, 6, 7, 8]);
    Launch::new(&rig.kernel_of(NEWEST, "rotate"), &[8], args![&data]).on(&rig.queue);
    assert_eq!(rig.read::<u32>(&data), [2, 3, 4, 1, 6, 7, 8, 5]);
}
