//! The kernel language: layouts, vectors, address spaces, atomics and control flow.

use std::ops::Range;

use super::prelude::*;

cases! {
    [SPIRV, USM];
    structs_have_opencl_layouts,
    vectors_shuffle_and_reinterpret,
    halves_load_and_store_as_vectors,
    generic_pointers_know_their_space,
    atomics_lose_no_update,
    atomics_on_shared_memory_lose_no_update[SHARED_USM],
    long_atomics_lose_no_update[ATOMIC64],
    float_atomics_lose_no_update[FP64],
    atomics_publish_plain_writes,
    an_atomic_flag_has_one_winner,
    groups_copy_with_strides,
    indices_wrap_within_a_group,
    values_survive_barriers,
}

/// The kernel optimised, and unoptimised with debug information.
fn builds(rig: &Rig, name: &str) -> [Kernel; 2] {
    let modules: [&[u8]; 2] = [language_module!("memory"), language_module!("memory_debug")];
    modules.map(|spirv| rig.kernel_of(spirv, name))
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

fn halves_load_and_store_as_vectors(rig: &Rig) {
    // The halves from 1 up, which are 1/1024 apart. The kernel adds 0.7 or 0.1 of that.
    const ONE: u16 = 0x3c00;
    for kernel in builds(rig, "stored_halves") {
        let (out, halves) = (rig.zeros(7), rig.upload(&Vec::from_iter(ONE..ONE + 16)));
        launch(rig, &kernel, [1, 1], args![&out, &halves, 1_u32]);
        let loaded = [3, 4, 5, 4, 5, 6, 1].map(|steps| 1.0 + steps as f32 / 1024.0);
        assert_eq!(rig.read::<f32>(&out), loaded);
        let stored = [4, 5, 4, 5, 4, 5, 6, 7, 8, 4, 5, 6, 4, 5, 6].map(|steps| ONE + steps);
        assert_eq!(rig.read_at::<u16>(halves.at(0), stored.len()), stored);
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

/// Runs the kernel of `atomics.h`, on integers that have this many words of 32 bits.
fn check_atomics(rig: &Rig, spirv: &[u8], words_in_each: usize, kind: ur_usm_type_t) {
    const ITEMS: u32 = 50 * 96;
    let widen = |word: u32| [0, word][2 - words_in_each..].to_vec();
    let top_words = |memory: &Usm| {
        Vec::from_iter(
            rig.read::<u32>(memory).chunks(words_in_each).map(|it| it[words_in_each - 1]),
        )
    };
    let words =
        rig.upload_to(kind, &[0, 0, 0, 0, 0, 0, 0, 0, u32::MAX, u32::MAX].map(widen).concat());
    let signed = rig.zeros(2 * words_in_each);
    launch(rig, &rig.kernel_of(spirv, "atomics"), [ITEMS as usize, 96], args![&words, &signed]);
    let (found, sum) = (top_words(&words), (0..ITEMS).sum::<u32>());
    let squares = (0..ITEMS).fold(0, |all, id| all ^ (id * id));
    assert_eq!(found[..5], [ITEMS, sum.wrapping_neg(), (1 << 20) - 1, squares, u32::MAX]);
    assert_eq!([found[5] + found[6], found[7]], [sum, 3 * ITEMS], "exchanged, and compared");
    assert_eq!(found[8..], [u32::MAX << 20, 1], "masked, and the least");
    assert_eq!(top_words(&signed), [-100i32 as u32, ITEMS - 101]);
}

fn atomics_lose_no_update(rig: &Rig) {
    check_atomics(rig, language_module!("atomics"), 1, UR_USM_TYPE_DEVICE);
}

/// It may lie across PCIe, which carries only some atomics.
fn atomics_on_shared_memory_lose_no_update(rig: &Rig) {
    check_atomics(rig, language_module!("atomics"), 1, UR_USM_TYPE_SHARED);
}

fn long_atomics_lose_no_update(rig: &Rig) {
    check_atomics(rig, language_module!("atomics_long"), 2, UR_USM_TYPE_DEVICE);
}

fn float_atomics_lose_no_update(rig: &Rig) {
    let run = |name, words| {
        let out = rig.zeros(words);
        let kernel = rig.kernel_of(language_module!("atomics_float"), name);
        Launch::new(&kernel, &[4000], args![&out]).on(&rig.queue);
        out
    };
    // Every partial sum is a small whole number, so the order does not matter.
    assert_eq!(rig.read::<f32>(&run("atomics_float", 3)), [2000.0, -100.0, 3899.0]);
    assert_eq!(rig.read::<f64>(&run("atomics_double", 6)), [2000.0, -100.0, 3899.0]);
}

fn atomics_publish_plain_writes(rig: &Rig) {
    const GROUPS: usize = 1000;
    let (values, arrived, sums) = (rig.zeros(2 * GROUPS), rig.zeros(2), rig.zeros(2));
    let kernel = rig.kernel_of(language_module!("atomics"), "last_group_sums");
    launch(rig, &kernel, [2 * GROUPS, 2], args![&values, &arrived, &sums]);
    assert_eq!(rig.read::<u32>(&sums), [(1..=GROUPS as u32).sum::<u32>(); 2]);
}

fn an_atomic_flag_has_one_winner(rig: &Rig) {
    let (flags, counts) = (rig.upload(&[0u32, 1]), rig.upload(&[0u32, 5000]));
    let kernel = rig.kernel_of(language_module!("atomics"), "take_flags");
    launch(rig, &kernel, [4096, 64], args![&flags, &counts]);
    assert_eq!(rig.read::<u32>(&counts), [1, 5000 - 4096]);
    assert_eq!(rig.read_at::<u32>(flags.at(4), 1), [0], "the flag that was cleared");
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
