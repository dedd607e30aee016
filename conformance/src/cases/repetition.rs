//! A kernel that is launched many times, which an adapter may batch or specialise unasked.

use std::time::Duration;

use super::prelude::*;
use crate::kernels::BASICS;

cases! {
    [SPIRV, USM];
    a_long_chain_keeps_its_order,
    other_commands_keep_their_places_in_a_chain,
    the_end_of_a_chain_runs_with_no_further_call[HOST_USM],
    a_hot_kernel_follows_its_launches,
    a_hot_kernel_may_be_given_one_array_twice,
}

/// Enough for a launch to count towards a variant.
const ITEMS: usize = 4096;

/// What the kernel `mix_in` does, whose launches do not commute.
fn mix_in(words: &mut [u32], value: u32) {
    words.iter_mut().for_each(|word| *word = word.wrapping_mul(31).wrapping_add(value));
}

/// Makes the launches in quick succession, without events.
fn burst(rig: &Rig, launches: &[Launch]) {
    launches.iter().for_each(|launch| launch.call(&rig.queue).succeed());
}

fn a_long_chain_keeps_its_order(rig: &Rig) {
    let mut expected = words(64);
    let data = rig.upload(&expected);
    let [mix, add] = [c"mix_in", c"add"].map(|name| rig.kernel(name));
    let launch = |step: u32| {
        let items = 64 - step as usize % 5;
        if step.is_multiple_of(3) {
            expected[..items].iter_mut().for_each(|word| *word = word.wrapping_add(step));
            return Launch::new(&add, &[items], args![&data, step]);
        }
        mix_in(&mut expected[..items], step);
        Launch::new(&mix, &[items], args![&data, step])
    };
    burst(rig, &(0..500).map(launch).collect::<Vec<_>>());
    assert_same("words", &rig.read(&data), &expected);
}

fn other_commands_keep_their_places_in_a_chain(rig: &Rig) {
    let mut state = words(16);
    let (data, copies) = (rig.upload(&state), rig.zeros(8 * 16));
    let (kernel, mut expected) = (rig.kernel(c"mix_in"), Vec::<u32>::new());
    for round in 0..8 {
        let values = 0..50 + round as u32;
        let launch = |value| Launch::new(&kernel, &[16], args![&data, value]);
        burst(rig, &values.clone().map(launch).collect::<Vec<_>>());
        ok!(urEnqueueUSMMemcpy(&rig.queue, false, copies.at(round * data.size), &data, data.size));
        values.for_each(|value| mix_in(&mut state, value));
        expected.extend(&state);
    }
    assert_same("copies", &rig.read(&copies), &expected);
}

fn the_end_of_a_chain_runs_with_no_further_call(rig: &Rig) {
    let count = rig.upload_to(UR_USM_TYPE_HOST, &[0u32]);
    let launch = rig.launch(c"add", &[1], args![&count, 1u32]);
    let mut expected = 0;
    for length in 100..108 {
        (0..length).for_each(|_| launch.call(&rig.queue).succeed());
        expected += length;
        while count.peek::<u32>() != [expected] {
            std::thread::sleep(Duration::from_micros(200));
        }
    }
    rig.queue.finish();
}

fn a_hot_kernel_follows_its_launches(rig: &Rig) {
    // First word, offset, group size and value. Each breaks something that held until then.
    let phases: [(usize, usize, usize, u32); 6] = [
        (0, 0, 64, 7),
        (0, 0, 64, u32::MAX),
        (1, 0, 64, 7),
        (0, 3, 64, 7),
        (0, 0, 128, 7),
        (0, 0, 64, 7),
    ];
    let mut expected = words(ITEMS + 4);
    let (data, kernel) = (rig.upload(&expected), rig.kernel_of(BASICS.spirv, "mix_in"));
    for (first, offset, group, value) in phases {
        let launch = Launch::new(&kernel, &[ITEMS], args![data.at(4 * first), value]);
        let launch = launch.group(&[group]).offset(&[offset]);
        for _ in 0..12 {
            launch.on(&rig.queue).wait();
            mix_in(&mut expected[first + offset..][..ITEMS], value);
        }
        assert_same("words", &rig.read(&data), &expected);
    }
}

fn a_hot_kernel_may_be_given_one_array_twice(rig: &Rig) {
    let (mut expected, added) = (words(ITEMS), vec![5u32; ITEMS]);
    let (to, from, kernel) =
        (rig.upload(&expected), rig.upload(&added), rig.kernel_of(BASICS.spirv, "combine"));
    for _ in 0..12 {
        Launch::new(&kernel, &[ITEMS], args![&to, &from]).on(&rig.queue).wait();
        mix_in(&mut expected, 5);
    }
    for _ in 0..3 {
        Launch::new(&kernel, &[ITEMS], args![&to, &to]).on(&rig.queue);
        expected.iter_mut().for_each(|word| *word = word.wrapping_mul(32));
    }
    assert_same("words", &rig.read(&to), &expected);
}
