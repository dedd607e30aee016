//! Kernels so large that the host splits them up: the parts stay small, and the answers right.

use std::sync::LazyLock;

use urus_cpu::Program;

use crate::run::{address, build, line, run};
use crate::{TARGETS, fixture, translate_for};

const PATH: &str = "compiler/tests/kernels/large";
static LARGE: LazyLock<Program> = LazyLock::new(|| build(PATH, &[], 32));

/// A value for each work-item, and then `last`.
fn data(last: u32) -> Vec<u32> {
    (1..=64_u32).map(|it| it.wrapping_mul(0x9e37_79b1)).chain([last]).collect()
}

#[test]
fn no_function_is_long_and_repeated_loops_are_written_once() {
    let source = translate_for(TARGETS[0], &[&fixture(PATH)]).unwrap().source;
    let longest = source.split("\n}\n").map(|function| function.lines().count()).max().unwrap();
    assert!(longest < 3000, "a function has {longest} lines");
    assert!(source.matches("EACH_RUN {").count() < 20);
}

#[test]
fn many_barriers() {
    let (mut found, mut values) = (data(0xdead_beef), data(0xdead_beef));
    run(&LARGE, "many_barriers", line(64, 64), &[address(&mut found)]).unwrap();
    for step in (0..64).filter(|step| 0xdead_beef_u32 >> (step % 32) & 1 == 1) {
        let most = *values[..64].iter().max().unwrap();
        values[..64]
            .iter_mut()
            .for_each(|it| *it = it.wrapping_mul(2 * step + 3).wrapping_add(most));
    }
    assert_eq!(found, values);
}

#[test]
fn many_calls_one_of_which_asserts() {
    let (mut found, mut values) = (data(0), data(0));
    // Its first call makes this 7.
    (found[9], values[9]) = (6, 6);
    let report = run(&LARGE, "many_calls", line(64, 64), &[address(&mut found)]).unwrap();
    assert!(report.assertion.unwrap().to_string().ends_with("work-item [9, 0, 0]"));
    for (id, value) in (0..64).zip(&mut values).filter(|it| it.0 != 9) {
        let stir =
            |value: u32| (0..value % 3).fold(value, |it, _| it.wrapping_mul(33).wrapping_add(id));
        *value = (0..256).fold(*value, |value, _| stir(value).wrapping_add(1));
    }
    assert_eq!(found, values);
}

#[test]
fn many_branches_in_one_loop() {
    let (mut found, mut values) = (data(3), data(3));
    run(&LARGE, "many_branches", line(64, 64), &[address(&mut found)]).unwrap();
    for (id, value) in values[..64].iter_mut().enumerate() {
        let mut kept = [0_u32, 1, 2, 3];
        for _ in 0..3 * 256 {
            if value.is_multiple_of(509) {
                break;
            } else if *value & 4 != 0 {
                kept[*value as usize % 4] = kept[*value as usize % 4].wrapping_add(*value);
            }
            *value = value.wrapping_mul(33).wrapping_add(kept[id % 4]);
        }
    }
    assert_eq!(found, values);
}
