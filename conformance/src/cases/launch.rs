//! Launches: their ranges and their arguments.

use std::os::fd::{AsFd, AsRawFd, BorrowedFd};

use super::prelude::*;

cases! {
    [SPIRV, USM];
    computes_saxpy,
    tells_each_item_its_place,
    runs_each_item_of_an_awkward_range_once,
    runs_nothing_of_an_empty_range,
    runs_more_groups_than_a_grid_has_rows,
    runs_the_largest_group,
    runs_or_refuses_a_group_that_needs_many_registers,
    uses_the_required_group,
    passes_scalars_of_every_width,
    passes_a_large_struct,
    passes_null_pointers,
    takes_arguments_in_any_order,
    is_done_with_its_arguments_on_return,
    atomics_lose_no_update,
    computes_in_double_precision[FP16, FP64, ATOMIC64],
    computes_in_half_precision[FP16, FP64, ATOMIC64],
    has_64_bit_atomics[FP16, FP64, ATOMIC64],
    prints,
    prints_with_formats,
    range_mistakes,
    argument_mistakes,
}

fn computes_saxpy(rig: &Rig) {
    let x: Vec<f32> = (0..100_003).map(|i| i as f32).collect();
    let (on_device, y) = (rig.upload(&x), rig.upload(&vec![1f32; x.len() + 1]));
    rig.launch(c"saxpy", &[x.len()], args![&y, &on_device, 2f32]).on(&rig.queue);
    let expected: Vec<f32> = x.iter().map(|x| 2.0 * x + 1.0).chain([1.0]).collect();
    assert_same("y", &rig.read(&y), &expected);
}

fn tells_each_item_its_place(rig: &Rig) {
    for dimensions in 1..=3 {
        let cut = |all: [usize; 3], unused| {
            std::array::from_fn(|d| if d < dimensions { all[d] } else { unused })
        };
        let [range, group, offset]: [[usize; 3]; 3] =
            [cut([12, 6, 4], 1), cut([4, 3, 2], 1), cut([100, 20, 3], 0)];
        let items: usize = range.iter().product();
        let places = rig.zeros(18 * items);
        let launch = rig.launch(c"report_place", &range[..dimensions], args![&places]);
        launch.group(&group).offset(&offset).on(&rig.queue);

        let place = |i: usize| {
            let id = [i % range[0], i / range[0] % range[1], i / range[0] / range[1]];
            (0..3).flat_map(move |d| {
                let (id, all, one) = (id[d], range[d], group[d]);
                [id + offset[d], id % one, id / one, all, one, all / one].map(|n| n as u32)
            })
        };
        let expected: Vec<u32> = (0..items).flat_map(place).collect();
        assert_same(&format!("{dimensions}D places"), &rig.read(&places), &expected);
    }
}

#[track_caller]
fn check_visits(rig: &Rig, range: &[usize], group: &[usize]) {
    let items: usize = range.iter().product();
    // The spare words show items that ran past the end of the range.
    let visits = rig.zeros(items + 1024);
    rig.launch(c"count_visits", range, args![&visits]).group(group).on(&rig.queue);
    let expected = [vec![1u32; items], vec![0; 1024]].concat();
    assert_same(&format!("visits in {range:?}"), &rig.read(&visits), &expected);
}

fn runs_each_item_of_an_awkward_range_once(rig: &Rig) {
    for range in [&[1][..], &[10_007], &[1, 1031], &[33, 65], &[7, 1021, 67], &[1, 1, 257]] {
        check_visits(rig, range, &[]);
    }
}

/// The spec has such a launch refused. SYCL allows it, so doing nothing is right as well.
fn runs_nothing_of_an_empty_range(rig: &Rig) {
    let visits = rig.zeros(64);
    for range in [[0, 8, 8], [8, 8, 0]] {
        let result = rig.launch(c"count_visits", &range, args![&visits]).call(&rig.queue).result();
        assert!(matches!(result, UR_RESULT_SUCCESS | UR_RESULT_ERROR_INVALID_WORK_DIMENSION));
    }
    assert_eq!(rig.read::<u32>(&visits), [0; 64]);
}

fn runs_more_groups_than_a_grid_has_rows(rig: &Rig) {
    let most: [usize; 3] = rig.device.info(UR_DEVICE_INFO_MAX_WORK_GROUPS_3D);
    check_visits(rig, &[2, most[1].min(70_000)], &[2, 1]);
    check_visits(rig, &[1, 1, most[2].min(70_000)], &[1, 1, 1]);
}

fn runs_the_largest_group(rig: &Rig) {
    let largest = rig.largest_group(&rig.kernel(c"count_visits"));
    check_visits(rig, &[2 * largest], &[largest]);
}

fn runs_or_refuses_a_group_that_needs_many_registers(rig: &Rig) {
    let data = rig.zeros(16 * 1024);
    let launch = rig.launch(c"many_registers", &[32, 32], args![&data, 3u32]).group(&[32, 32]);
    if rig.largest_group(&launch.kernel) < 1024 {
        let refusal = [UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE, UR_RESULT_ERROR_OUT_OF_RESOURCES];
        expect_refusal(launch.call(&rig.queue), "a group of 32 by 32", &refusal);
        launch.group(&[]).on(&rig.queue);
    } else {
        launch.on(&rig.queue);
    }
    let lane = |i: u32| {
        let mut values = [0, 16, 32, 48, 64, 80].map(|start| start + i % 16 + i / 16);
        for at in (0..6).cycle().take(3 * 6) {
            values[at] = values[at].wrapping_mul(values[(at + 1) % 6]).wrapping_add(1);
        }
        values.into_iter().fold(0, |all, value| all ^ value)
    };
    assert_same("the data", &rig.read(&data), &Vec::from_iter((0..16 * 1024).map(lane)));
}

fn uses_the_required_group(rig: &Rig) {
    for group in [&[8, 4, 2][..], &[]] {
        let out = rig.zeros(16 * 4 * 4);
        rig.launch(c"fixed_group", &[16, 4, 4], args![&out]).group(group).on(&rig.queue);
        assert_eq!(rig.read::<u32>(&out), [842; 256]);
    }
}

fn passes_scalars_of_every_width(rig: &Rig) {
    let (out, vector) = (rig.zeros(14), Argument::value([5u32, 6, 7, 8]));
    let arguments = args![0xa1u8, u64::MAX - 1, 0xc3c4u16, &out, 0xd5u8, 1.5f32, vector];
    rig.launch(c"echo_scalars", &[1], arguments).on(&rig.queue);
    assert_eq!(rig.read::<u64>(&out), [0xa1, u64::MAX - 1, 0xc3c4, 0xd5, 0x3fc0_0000, 5, 8]);
}

fn passes_a_large_struct(rig: &Rig) {
    let (out, block) = (rig.zeros(100), std::array::from_fn::<u32, 100, _>(|i| 1000 * i as u32));
    rig.launch(c"echo_block", &[100], args![1u8, Argument::value(block), 2u8, &out]).on(&rig.queue);
    assert_same("the words", &rig.read(&out), &block.map(|word| word + 3));
}

fn passes_null_pointers(rig: &Rig) {
    let out = rig.zeros(1);
    let (null, no_buffer) = (Argument::Pointer(Null.convert()), Argument::Buffer(Null.convert()));
    for (pointer, expected) in [(null, 1), (Argument::from(&out), 0), (no_buffer, 1)] {
        rig.launch(c"is_null", &[1], args![&out, pointer]).on(&rig.queue);
        assert_eq!(rig.read::<u32>(&out), [expected]);
    }
}

fn takes_arguments_in_any_order(rig: &Rig) {
    let data = rig.upload(&[1u32]);
    let mut launch = rig.launch(c"add", &[1], args![&data, 2u32]);
    launch.arguments.reverse();
    launch.on(&rig.queue);
    assert_eq!(rig.read::<u32>(&data), [3]);
}

fn is_done_with_its_arguments_on_return(rig: &Rig) {
    let (data, kernel) = (rig.zeros(4), rig.kernel(c"mix_in"));
    rig.late_fill(&data, 4, 1).on(&rig.queue);
    for value in 2..6u32 {
        Launch::new(&kernel, &[4], args![&data, value]).on(&rig.queue);
    }
    assert_eq!(rig.read::<u32>(&data), [(2..6).fold(1, |all, value| all * 31 + value); 4]);
}

fn atomics_lose_no_update(rig: &Rig) {
    let bins = rig.zeros(5);
    rig.launch(c"histogram", &[500_000], args![&bins, 5u32]).on(&rig.queue);
    assert_eq!(rig.read::<u32>(&bins), [200_000; 5]);
}

fn computes_in_double_precision(rig: &Rig) {
    let data = rig.upload(&[1f64, 1e300]);
    rig.launch(c"divide_doubles", &[2], args![&data, 3f64]).on(&rig.queue);
    assert_eq!(rig.read::<f64>(&data), [1.0 / 3.0, 1e300 / 3.0]);
}

fn computes_in_half_precision(rig: &Rig) {
    // 1.5, -2 and 256, whose squares are 2.25, 4 and too large.
    let data = rig.upload(&[0x3e00u16, 0xc000, 0x5c00]);
    rig.launch(c"square_halves", &[3], args![&data]).on(&rig.queue);
    assert_eq!(rig.read::<u16>(&data), [0x4080, 0x4400, 0x7c00]);
}

fn has_64_bit_atomics(rig: &Rig) {
    let sum = rig.zeros(2);
    rig.launch(c"add_longs", &[10_000], args![&sum, 0xffff_ffffu64]).on(&rig.queue);
    assert_eq!(rig.read::<u64>(&sum), [10_000 * 0xffff_ffff]);
}

fn prints(rig: &Rig) {
    let launch = rig.launch(c"greet", &[2], args![-3i32 as u32]);
    let output = standard_output_of(rig, &launch);
    let mut lines: Vec<_> = output.lines().collect();
    lines.sort();
    assert_eq!(lines, ["item 0 of -3", "item 1 of -3"]);
}

fn prints_with_formats(rig: &Rig) {
    let kernel = rig.kernel_of(language_module!("printing"), "print_formats");
    let output = standard_output_of(rig, &Launch::new(&kernel, &[1], args![3u32]));
    let scalars = "    3|ff  |+4.50 2.500000e+00 d      lon|%|-3298534883328";
    assert_eq!(Vec::from_iter(output.lines()), [scalars, "1,-2,3 0.5,3.0"]);
}

fn standard_output_of(rig: &Rig, launch: &Launch) -> String {
    let redirect = |to: BorrowedFd| {
        // SAFETY: null means every stream, and both descriptors are open.
        unsafe {
            libc::fflush(std::ptr::null_mut());
            libc::dup2(to.as_raw_fd(), libc::STDOUT_FILENO);
        }
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    let original = std::io::stdout().as_fd().try_clone_to_owned().unwrap();
    redirect(file.as_fd());
    launch.on(&rig.queue);
    rig.queue.finish();
    redirect(original.as_fd());
    std::fs::read_to_string(file).unwrap()
}

fn range_mistakes(rig: &Rig) {
    let visits = rig.zeros(1 << 16);
    let launch = rig.launch(c"count_visits", &[8, 8, 8], args![&visits]).group(&[2, 2, 2]);
    let too_many = 2 * rig.device.info::<usize>(UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE);
    let odd = launch_properties(NO_SUCH_FLAG);
    refuses! { launch.call(&rig.queue);
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hKernel;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pGlobalWorkSize;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (launchPropList = &odd);
        UR_RESULT_ERROR_INVALID_WORK_DIMENSION: workDim,
            (workDim = 4, pGlobalWorkSize = &[8; 4], pLocalWorkSize = Null);
        UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE:
            (pLocalWorkSize = &[2, 0, 2]),
            (pGlobalWorkSize = &[too_many / 4, 2, 2], pLocalWorkSize = &[too_many / 4, 2, 2]),
            (hKernel = &rig.kernel(c"fixed_group"));
    }
    assert_eq!(rig.read_at::<u32>(visits.at(0), 1), [0], "a refused launch ran");
}

fn argument_mistakes(rig: &Rig) {
    let data = rig.zeros(1);
    let add = |arguments| rig.launch(c"add", &[1], arguments);
    let good = add(args![&data, 1u32]);
    good.on(&rig.queue);

    let mut of_no_kind = good.arguments.clone();
    of_no_kind[0].r#type = ur_exp_kernel_arg_type_t(99);
    let limit = rig.device.info(UR_DEVICE_INFO_MAX_PARAMETER_SIZE);
    let past_the_limit = Argument::Value(vec![1; usize::saturating_add(limit, 4)].into());
    let [short, long, huge, extra] = [
        args![&data, 1u16],
        args![&data, 1u64],
        args![&data, past_the_limit],
        args![&data, 1u32, 1u32],
    ]
    .map(add);
    refuses! { good.call(&rig.queue);
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pArgs;
        UR_RESULT_ERROR_INVALID_ENUMERATION: (pArgs = &of_no_kind[0]);
        UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX: (numArgs = 3, pArgs = &extra.arguments[0]);
        UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE:
            (pArgs = &short.arguments[0]), (pArgs = &long.arguments[0]), (pArgs = &huge.arguments[0]);
    }
    let missing = add(args![&data]);
    expect_refusal(
        missing.call(&rig.queue),
        "one argument of two",
        &[UR_RESULT_ERROR_INVALID_KERNEL_ARGS],
    );
    // The refusals have neither run nor harmed the kernel.
    good.on(&rig.queue);
    assert_eq!(rig.read::<u32>(&data), [2]);
}
