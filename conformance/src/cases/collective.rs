//! Reductions, scans, shuffles and ballots, in whole and in partial sub-groups.

use super::prelude::*;
use crate::rows::Columns;

cases! {
    [SPIRV, USM, SUB_GROUPS];
    whole_work_groups_combine,
    whole_sub_groups_combine_shuffle_and_vote,
    other_operations_combine_and_vote,
    only_the_present_lanes_take_part,
    sub_group_barriers_order_local_memory,
    sub_groups_may_take_different_paths,
    kernels_may_require_narrow_sub_groups[NARROW_SUB_GROUPS],
    intel_shuffles_and_block_accesses_work,
}

/// A kernel that depends on its sub-group's width writes that first.
type Row = Vec<(&'static str, u64)>;

/// Takes the group's values, the work-item's linear id and the first result that it wrote.
type Reference = fn(&[u64], usize, usize) -> Row;

fn check(rig: &Rig, name: &str, reference: Reference) {
    check_kernel(rig, rig.kernel_of(language_module!("sub_groups"), name), reference);
}

/// Runs two groups of several shapes.
fn check_kernel(rig: &Rig, kernel: Kernel, reference: Reference) {
    const RESULTS: usize = 32;
    let largest = rig.largest_group(&kernel).min(1024);
    // How a group of several rows is cut into sub-groups is the device's choice unless rows are long.
    for [x, y] in [[1, 1], [7, 1], [33, 1], [100, 1], [64, 2], [largest, 1]] {
        let (out, mut columns) = (rig.zeros(2 * 2 * x * y * RESULTS), Columns::default());
        Launch::new(&kernel, &[2 * x, y], args![&out, RESULTS as u32])
            .group(&[x, y])
            .on(&rig.queue);
        for (group, rows) in (0_u32..).zip(rig.read::<u64>(&out).chunks(x * y * RESULTS)) {
            let value =
                |id| u64::from((group * 1024 + id as u32).wrapping_mul(2_654_435_761) >> 12);
            let values = Vec::from_iter((0..x * y).map(value));
            for (id, row) in rows.chunks(RESULTS).enumerate() {
                let place = format_args!("work-item {id} in a group of {x} by {y}");
                columns.compare(place, row, &reference(&values, id, row[0] as usize));
            }
        }
    }
}

fn sum(values: &[u64]) -> u64 {
    values.iter().sum()
}

fn max(values: &[u64]) -> u64 {
    values.iter().copied().max().unwrap_or(0)
}

fn min(values: &[u64]) -> u64 {
    values.iter().copied().min().unwrap_or(u32::MAX.into())
}

fn odd_lanes(values: &[u64]) -> u64 {
    values.iter().rfold(0, |mask, value| mask << 1 | value & 1)
}

/// The stretch of `width` values that `id` is in, and its place there.
fn stretch(values: &[u64], id: usize, width: usize) -> (&[u64], usize) {
    (values.chunks(width).nth(id / width).unwrap(), id % width)
}

fn whole_work_groups_combine(rig: &Rig) {
    check(rig, "whole_work_group", |all, id, _| {
        let any = all.iter().any(|value| value % 64 == 0);
        vec![
            ("the sum", sum(all) << 20),
            ("the signed minimum", min(all)),
            ("the float maximum", max(all)),
            ("the exclusive sum", sum(&all[..id])),
            ("the inclusive maximum", max(&all[..=id])),
            ("the exclusive minimum", min(&all[..id])),
            ("the broadcast", all[all.len() - 1]),
            ("any", any.into()),
            ("all", (!any).into()),
        ]
    });
}

fn whole_sub_groups_combine_shuffle_and_vote(rig: &Rig) {
    check(rig, "whole_sub_group", whole_sub_group);
}

fn whole_sub_group(all: &[u64], id: usize, width: usize) -> Row {
    let (own, lane) = stretch(all, id, width);
    let (last, odd) = (own.len() - 1, odd_lanes(own));
    vec![
        ("the width", width.next_power_of_two() as u64),
        ("the lane", lane as u64),
        ("the size", own.len() as u64),
        ("the sub-group's id", (id / width) as u64),
        ("the number of sub-groups", all.len().div_ceil(width) as u64),
        ("the sum", sum(own) << 20),
        ("the float maximum", max(own)),
        ("the inclusive sum of bytes", sum(&own[..=lane]) % 256),
        ("the exclusive maximum", max(&own[..lane])),
        ("the broadcast", own[last]),
        ("the shuffle", own[last - lane] << 20),
        ("the shuffle down", *own.get(lane + 1).unwrap_or(&0)),
        ("the shuffle up", *own[..lane].last().unwrap_or(&0)),
        ("the cluster's sum", sum(stretch(own, lane, 4).0)),
        ("the ballot", odd),
        ("the ballot's count", odd.count_ones().into()),
        ("the ballot's scan", odd_lanes(&own[..lane]).count_ones().into()),
        ("the inverse ballot", own[lane] & 1),
        ("the mask of lanes so far", u64::MAX >> (63 - lane)),
    ]
}

fn other_operations_combine_and_vote(rig: &Rig) {
    check(rig, "other_operations", |all, id, width| {
        let (own, lane) = stretch(all, id, width);
        let (before, through) = (&own[..lane], &own[..=lane]);
        let (present, chosen) =
            (u64::MAX >> (64 - own.len()), odd_lanes(own) | 1 << (own.len() / 2));
        let least = before.iter().fold(f32::INFINITY, |least, &value| least.min(value as f32));
        let negated = before.iter().fold(i32::MIN, |most, &value| most.max(-(value as i32)));
        let product =
            own.iter().fold(1u32, |product, &value| product.wrapping_mul(value as u32 | 1));
        let has_multiple = |values: &[u64], of| values.iter().any(|value| value % of == 0);
        vec![
            ("the width", width as u64),
            ("the product", product.into()),
            ("the exclusive float product", (1 << odd_lanes(before).count_ones()) / 2),
            ("the exclusive and", before.iter().fold(u32::MAX.into(), |all, value| all & value)),
            ("the inclusive or", through.iter().fold(0, |all, value| all | value)),
            ("the exclusive signed maximum", (negated as u32).into()),
            ("the exclusive float minimum", least.to_bits().into()),
            ("the exclusive logical and", (!has_multiple(before, 8)).into()),
            ("the inclusive logical or", has_multiple(through, 8).into()),
            ("the logical exclusive or", sum(own) % 2),
            ("any", has_multiple(own, 32).into()),
            ("all", (!has_multiple(own, 32)).into()),
            ("the broadcast of a vector", own[0]),
            ("the shuffle by exclusive or", *own.get(lane ^ 2).unwrap_or(&0)),
            ("the ballot's lowest bit", chosen.trailing_zeros().into()),
            ("the ballot's highest bit", chosen.ilog2().into()),
            ("a bit of the ballot", chosen >> (own.len() - 1 - lane) & 1),
            ("the ballot's inclusive scan", (chosen << (63 - lane)).count_ones().into()),
            ("the mask of this lane", 1 << lane),
            ("the mask of earlier lanes", (1 << lane) - 1),
            ("the mask of lanes from this", present >> lane << lane),
            ("the mask of later lanes", (present >> lane & !1) << lane),
        ]
    });
}

fn only_the_present_lanes_take_part(rig: &Rig) {
    check(rig, "part_of_sub_group", part_of_sub_group);
}

fn part_of_sub_group(all: &[u64], id: usize, width: usize) -> Row {
    let (own, lane) = stretch(all, id, width);
    let odd = |values: &[u64]| Vec::from_iter(values.iter().copied().filter(|it| it & 1 == 1));
    let (present, before) = (odd(own), odd(&own[..lane]));
    let results = [
        ("the ballot", odd_lanes(own)),
        ("the election", before.is_empty().into()),
        ("the first value", *present.first().unwrap_or(&0)),
        ("the exclusive or", present.iter().fold(0, |all, value| all ^ value)),
        ("the exclusive sum", sum(&before)),
        ("all equal", 1),
    ];
    let written = results.map(|(name, value)| (name, value * (own[lane] & 1)));
    [("the width", width as u64)].into_iter().chain(written).collect()
}

fn sub_group_barriers_order_local_memory(rig: &Rig) {
    check(rig, "pass_along", |all, id, width| {
        let (own, lane) = stretch(all, id, width);
        let after_mirror = |step| own[(own.len() - 1 - lane + step) % own.len()];
        let passed = after_mirror(1) + 2 * after_mirror(2) + own[0];
        vec![("the width", width as u64), ("the value passed along", passed)]
    });
}

fn sub_groups_may_take_different_paths(rig: &Rig) {
    check(rig, "sub_groups_apart", |all, id, width| {
        let other = all.len().div_ceil(width) - 1 - id / width;
        let values = stretch(all, other * width, width).0;
        let again = |total, round| (total + round) * values.len() as u64 % 1000;
        vec![
            ("the width", width as u64),
            ("the total", (1..=other as u64).fold(sum(values) % 1000, again)),
        ]
    });
}

fn kernels_may_require_narrow_sub_groups(rig: &Rig) {
    let kernel = |name| rig.kernel_of(language_module!("sub_groups_narrow"), name);
    check_kernel(rig, kernel("whole_sub_group"), |all, id, _| whole_sub_group(all, id, 8));
    check_kernel(rig, kernel("part_of_sub_group"), |all, id, _| part_of_sub_group(all, id, 8));
}

fn intel_shuffles_and_block_accesses_work(rig: &Rig) {
    let kernel = rig.kernel_of(language_module!("extensions"), "intel_sub_groups");
    let (out, blocks) = (rig.zeros(5 * 128), rig.upload(&words(2 * 128)));
    Launch::new(&kernel, &[128], args![&out, &blocks]).group(&[128]).on(&rig.queue);
    let (rows, mut expected) = (rig.read::<[u32; 5]>(&out), words(2 * 128));
    let width = rows[0][0];
    let row = |id: u32| {
        let (lane, start) = (id % width, id - id % width);
        let down = if lane + 3 < width { id + 3 } else { id + 3 - width + 1000 };
        let up = if lane >= 3 { id - 3 } else { id + width - 3 + 1000 };
        [width, down, up, id ^ 1, expected[(2 * start + width + lane) as usize]]
    };
    assert_same("the results", &rows, &Vec::from_iter((0..128).map(row)));
    expected.chunks_mut(2 * width as usize).for_each(|block| block.rotate_left(width as usize));
    assert_same("the blocks", &rig.read(&blocks), &expected);
}
