//! The kernel language: layouts, vectors, address spaces, atomics and control flow.

use std::ops::Range;

use super::prelude::*;
use crate::rows::{kernel_of, language_module};

cases! {
    [SPIRV, USM];
    structs_have_opencl_layouts,
    vectors_shuffle_and_reinterpret,
    generic_pointers_know_their_space,
    atomics_lose_no_update,
    float_atomics_lose_no_update,
    groups_copy_with_strides,
    indices_wrap_within_a_group,
    values_survive_barriers,
}

/// The kernel optimised, and unoptimised with debug information.
fn builds(rig: &Rig, name: &str) -> [Kernel; 2] {
    let modules: [&[u8]; 2] = [language_module!("memory"), language_module!("memory_debug")];
    modules.map(|spirv| kernel_of(rig, spirv, name))
}

fn launch(rig: &Rig, kernel: &Kernel, [items, group]: [usize; 2], arguments: Vec<Argument>) {
    Launch::new(kernel, &[items], arguments).group(&[group]).on(&rig.queue);
}

fn structs_have_opencl_layouts(rig: &Rig) {
    // A byte, a vector of three at 16 that takes the room of four, then three shorts.
    let mut padded = [0_u32; 12];
    (padded[0], padded[6], padded[8], padded[9]) = (5, 77_f32.to_bits(), 10 | 20 << 16, 30);
    let packed =
        |wide: u64| [&[0; 13][..], &[9], &3_u32.to_le_bytes(), &wide.to_le_bytes()].concat();
    for kernel in builds(rig, "layouts") {
        let (out, memory) = (rig.zeros(8), rig.upload(&packed(u32::MAX.into())));
        launch(rig, &kernel, [1, 1], args![&out, &memory, Argument::value(padded), 1_u32]);
        assert_eq!(rig.read::<u64>(&out), [65, 77, 20, 303]);
        assert_eq!(rig.read::<u8>(&memory), packed((1 << 32) + 2));
    }
}

fn vectors_shuffle_and_reinterpret(rig: &Rig) {
    for kernel in builds(rig, "vectors") {
        let (out, input) = (rig.zeros(15), rig.upload(&[0x0102_0304_u32, 10, 20, 30, 1 << 31]));
        launch(rig, &kernel, [1, 1], args![&out, &input, 1_u32]);
        let (turned, products) =
            ([(1 << 31) + 10, 10 + (1 << 31), 50, 50], [-3.0, 6.0, -3.0, 32.0]);
        let middle = [10, 7, 30, 30, 0x0403_0201, 0x000a_0102, 1];
        assert_eq!(
            rig.read::<u32>(&out),
            [&turned[..], &middle, &products.map(f32::to_bits)].concat()
        );
    }
}

fn generic_pointers_know_their_space(rig: &Rig) {
    for kernel in builds(rig, "generic_pointers") {
        let out = rig.zeros(2 * 64);
        launch(rig, &kernel, [64, 64], args![&out]);
        let expected =
            Vec::from_iter([[11, 111], [10, 221], [10, 431]].into_iter().cycle().take(64));
        assert_same::<[u32; 2]>("the values and spaces", &rig.read(&out), &expected);
    }
}

fn atomics_lose_no_update(rig: &Rig) {
    const ITEMS: u32 = 50 * 96;
    let kernel = kernel_of(rig, language_module!("atomics"), "atomics");
    let (words, signed) = (rig.zeros(8), rig.zeros(2));
    launch(rig, &kernel, [ITEMS as usize, 96], args![&words, &signed]);
    let (found, sum) = (rig.read::<u32>(&words), (0..ITEMS).sum::<u32>());
    let squares = (0..ITEMS).fold(0, |all, id| all ^ (id * id));
    assert_eq!(found[..5], [ITEMS, sum.wrapping_neg(), (1 << 20) - 1, squares, u32::MAX]);
    assert_eq!([found[5] + found[6], found[7]], [sum, 3 * ITEMS], "exchanged, and compared");
    assert_eq!(rig.read::<i32>(&signed), [-100, ITEMS as i32 - 101]);
}

fn float_atomics_lose_no_update(rig: &Rig) {
    let (out, kernel) =
        (rig.zeros(3), kernel_of(rig, language_module!("extensions"), "float_atomics"));
    Launch::new(&kernel, &[4000], args![&out]).on(&rig.queue);
    // Every partial sum is a whole number below 2^24, so the order does not matter.
    assert_eq!(rig.read::<f32>(&out), [(-100..3900).sum::<i32>() as f32, -100.0, 3899.0]);
}

fn groups_copy_with_strides(rig: &Rig) {
    for kernel in builds(rig, "group_copies") {
        let (out, input) = (rig.zeros(2 * 100), rig.upload(&words(3 * 100)));
        launch(rig, &kernel, [24, 24], args![&out, &input, Argument::Local(8 * 100), 100_u32]);
        let expected = Vec::from_iter(words(3 * 100).chunks(3).rev().flat_map(|row| [row[0], 0]));
        assert_same("the copy", &rig.read(&out), &expected);
    }
}

fn indices_wrap_within_a_group(rig: &Rig) {
    let (out, table) = (rig.zeros(4 * 128), words(64));
    let input = rig.upload(&table);
    for kernel in builds(rig, "wrapping_indices") {
        for start in [0, u32::MAX - 20, i32::MAX as u32 - 50] {
            let launch = Launch::new(&kernel, &[128], args![&out, &input, start]);
            launch.group(&[128]).offset(&[1]).on(&rig.queue);
            let row = |id: u32| {
                let index = start.wrapping_add(id + 1);
                let read = |within: Range<u32>, first: u32| {
                    if within.contains(&index) { table[(index - first) as usize] } else { 0 }
                };
                let flags = [index == 3, start + 9 >= index, index as u8 > 250];
                [
                    read(0..40, 0),
                    read(0x7fff_ffe1..1 << 31, 0x7fff_ffc0),
                    read(1 << 31..0x8000_0020, 1 << 31),
                    flags.iter().rfold(0, |bits, &flag| bits << 1 | u32::from(flag)),
                ]
            };
            assert_same(
                &format!("from {start}"),
                &rig.read(&out),
                &Vec::from_iter((0..128).map(row)),
            );
        }
    }
}

fn values_survive_barriers(rig: &Rig) {
    const ROUNDS: u32 = 12;
    for size in [1, 37, 128] {
        let (mut values, mut histories) = (Vec::from_iter(0..size as u32), vec![[0; 8]; size]);
        for round in 0..ROUNDS {
            for value in &mut values {
                *value += if round == 2 || *value % 3 == 0 { round } else { 0 };
                while *value % 7 > 1 {
                    *value = value.div_ceil(2);
                }
            }
            let shared = values.clone();
            for (id, (value, history)) in values.iter_mut().zip(&mut histories).enumerate() {
                match shared[0] + round {
                    1 | 5 | 9 => *value += shared[(id + 1) % size],
                    3 | 8 => *value ^= shared[size - 1 - id],
                    _ => history[*value as usize % 8] += *value,
                }
                *value += history[id % 8] + id as u32;
            }
        }
        for kernel in builds(rig, "across_barriers") {
            let out = rig.zeros(3 * size);
            launch(rig, &kernel, [3 * size, size], args![&out, Argument::Local(4 * size), ROUNDS]);
            assert_same(&format!("groups of {size}"), &rig.read(&out), &values.repeat(3));
        }
    }
}
