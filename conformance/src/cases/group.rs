//! Work-items that cooperate: barriers, local memory and collectives.

use super::prelude::*;

cases! {
    [SPIRV, USM];
    barrier_orders_local_memory,
    barriers_work_in_a_loop,
    local_arrays_do_not_overlap,
    local_memory_grows_between_launches_to_nearly_all,
    collectives_span_the_group,
    collectives_span_the_sub_group[SUB_GROUPS],
    cooperative_groups_run_at_once[COOPERATIVE],
}

/// Some group sizes that suit the kernel, whole sub-groups or not, up to its largest.
fn group_sizes(rig: &Rig, kernel: &Kernel) -> Vec<usize> {
    let largest = rig.largest_group(kernel).min(1024);
    [2, 33, 64, 100].into_iter().filter(|&size| size < largest).chain([largest]).collect()
}

fn barrier_orders_local_memory(rig: &Rig) {
    let kernel = rig.kernel(c"reverse_groups");
    for size in group_sizes(rig, &kernel) {
        let mut expected = words(9 * size);
        let data = rig.upload(&expected);
        let launch = Launch::new(&kernel, &[9 * size], args![&data, Argument::Local(4 * size)]);
        launch.group(&[size]).on(&rig.queue);
        expected.chunks_mut(size).for_each(<[u32]>::reverse);
        assert_same(&format!("groups of {size}"), &rig.read(&data), &expected);
    }
}

fn barriers_work_in_a_loop(rig: &Rig) {
    let values: Vec<u32> = (0..128 * 50).collect();
    let (data, sums) = (rig.upload(&values), rig.zeros(50));
    let arguments = args![&sums, &data, Argument::Local(4 * 128)];
    rig.launch(c"sum_groups", &[values.len()], arguments).group(&[128]).on(&rig.queue);
    let expected: Vec<u32> = values.chunks(128).map(|group| group.iter().sum()).collect();
    assert_same("the sums", &rig.read(&sums), &expected);
}

fn local_arrays_do_not_overlap(rig: &Rig) {
    let out = rig.zeros(2 * 3 * 37);
    let arguments = args![&out, Argument::Local(37), 500u32, Argument::Local(8 * 37)];
    rig.launch(c"three_locals", &[3 * 37], arguments).group(&[37]).on(&rig.queue);
    let expected = (1..=3 * 37).map(|i| i % 37).map(|next| next + 500 + 1000 * next + (next << 32));
    assert_same::<u64>("the sums", &rig.read(&out), &Vec::from_iter(expected));
}

fn local_memory_grows_between_launches_to_nearly_all(rig: &Rig) {
    let all = rig.device.info::<u64>(UR_DEVICE_INFO_LOCAL_MEM_SIZE).min(1 << 18) as u32;
    let kernel = rig.kernel(c"sum_local_words");
    // An adapter may keep a little for itself.
    for words in [16, all / 4 - 1024, 100] {
        let (sum, local) = (rig.zeros(1), Argument::Local(4 * words as usize));
        Launch::new(&kernel, &[32], args![&sum, local, words]).group(&[32]).on(&rig.queue);
        assert_eq!(rig.read::<u32>(&sum), [(0..words).sum::<u32>()], "with {words} words");
    }
}

fn collectives_span_the_group(rig: &Rig) {
    let kernel = rig.kernel(c"group_collectives");
    for size in group_sizes(rig, &kernel) {
        let out = rig.zeros(3 * 2 * size);
        Launch::new(&kernel, &[2 * size], args![&out]).group(&[size]).on(&rig.queue);
        let size = size as u32;
        let item = |id: u32| {
            let first = id - id % size;
            [(first..first + size).sum(), (first..=id).sum(), first + 1]
        };
        let expected: Vec<u32> = (0..2 * size).flat_map(item).collect();
        assert_same(&format!("groups of {size}"), &rig.read(&out), &expected);
    }
}

fn collectives_span_the_sub_group(rig: &Rig) {
    let kernel = rig.kernel(c"sub_group_collectives");
    let name = UR_KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE;
    let width = info!(u32, urKernelGetSubGroupInfo(&kernel, rig.device, name));
    let widths: Vec<u32> = rig.device.info(UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL);
    assert!(widths.contains(&width), "the kernel has {width}, and the device {widths:?}");
    for size in group_sizes(rig, &kernel) {
        let out = rig.zeros(6 * 2 * size);
        Launch::new(&kernel, &[2 * size], args![&out]).group(&[size]).on(&rig.queue);
        let size = size as u32;
        let item = |id: u32| {
            let (index, lane) = (id % size / width, id % size % width);
            let (first, lanes) = (id - lane, width.min(size - index * width));
            [index, lane, lanes, (first..first + lanes).sum(), (first..id).sum(), first]
        };
        let expected: Vec<u32> = (0..2 * size).flat_map(item).collect();
        assert_same(&format!("groups of {size}"), &rig.read(&out), &expected);
    }
}

fn cooperative_groups_run_at_once(rig: &Rig) {
    let kernel = rig.kernel(c"meet");
    let suggest =
        call!(urKernelSuggestMaxCooperativeGroupCount(&kernel, rig.device, 1, &[32], 0, Unread));
    refuses! { suggest;
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hKernel, hDevice;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: pLocalWorkSize, pGroupCountRet;
        UR_RESULT_ERROR_INVALID_WORK_DIMENSION: workDim, (workDim = 4, pLocalWorkSize = &[1; 4]);
    }
    let groups: u32 =
        get!(urKernelSuggestMaxCooperativeGroupCount(&kernel, rig.device, 1, &[32], 0));
    assert!(groups > 0);
    let (arrived, seen) = (rig.zeros(1), rig.zeros(groups as usize));
    let launch = Launch::new(&kernel, &[32 * groups as usize], args![&arrived, &seen]).group(&[32]);
    let properties = launch_properties(UR_KERNEL_LAUNCH_FLAG_COOPERATIVE);
    let mut call = launch.call(&rig.queue);
    call.launchPropList = &properties;
    call.succeed();
    assert_same("what each group saw", &rig.read(&seen), &vec![groups; groups as usize]);
}
