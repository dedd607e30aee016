//! Which lanes are together after they have parted, sub-groups of each size, and the root barrier.

use super::prelude::*;

cases! {
    [SPIRV, USM, SUB_GROUPS, TRANSLATOR];
    lanes_meet_again_after_each_trip_and_each_loop,
    intel_shuffles_need_only_the_lanes_that_reach_them,
    sub_group_fence_holds_the_present_lanes_in_step,
    sub_groups_of_8_16_32_and_each_listed_size_work,
    root_barrier_holds_all_groups[COOPERATIVE],
}

const DIVERGENCE: &[u8] = language_module!("divergence");

/// What one work-group of a kernel makes of `data`.
fn run(rig: &Rig, kernel: &str, data: &[u32]) -> Vec<u32> {
    let (kernel, memory) = (rig.kernel_of(DIVERGENCE, kernel), rig.upload(data));
    Launch::new(&kernel, &[data.len()], args![&memory]).group(&[data.len()]).on(&rig.queue);
    rig.read(&memory)
}

fn lanes_meet_again_after_each_trip_and_each_loop(rig: &Rig) {
    let trips = Vec::from_iter(words(64).into_iter().map(|word| word >> 29));
    let mut seen = vec![0_u32; 64];
    let mut meet = |is_there: &dyn Fn(u32) -> bool| {
        for id in (0..64).filter(|&id| is_there(id)) {
            let ballot =
                (0..16).rfold(0, |mask, lane| mask << 1 | u32::from(is_there(id / 16 * 16 + lane)));
            seen[id as usize] = seen[id as usize].wrapping_mul(31).wrapping_add(ballot);
        }
    };
    for trip in 0..8 {
        let goes_round = |id: u32| trip < trips[id as usize];
        let goes_on = |id: u32| goes_round(id) && !(id + trip).is_multiple_of(3);
        meet(&goes_round);
        (0..4).for_each(|inner| meet(&|id| goes_on(id) && inner < (id + trip) % 4));
        meet(&goes_on);
    }
    meet(&|_| true);
    assert_same("the ballots, folded", &run(rig, "skip_and_leave", &trips), &seen);
}

fn intel_shuffles_need_only_the_lanes_that_reach_them(rig: &Rig) {
    let shuffled = |id: u32| if id % 32 < 16 { (id ^ 1) + (id + 1).min(id | 15) } else { id };
    let most = |id: u32| (id / 32 * 32..=id | 31).map(shuffled).max().unwrap();
    let expected = Vec::from_iter((0..64).map(|id| shuffled(id) + 1000 * most(id)));
    assert_same("the sums", &run(rig, "shuffle_half", &Vec::from_iter(0..64)), &expected);
}

fn sub_group_fence_holds_the_present_lanes_in_step(rig: &Rig) {
    let data = words(64);
    let expected = Vec::from_iter((0..64).map(|id| data[if id % 2 == 1 { id ^ 6 } else { id }]));
    assert_same("the values", &run(rig, "fence_some", &data), &expected);
}

fn sub_groups_of_8_16_32_and_each_listed_size_work(rig: &Rig) {
    let listed: Vec<u32> = rig.device.info(UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL);
    let backend: ur_backend_t = rig.client.platform.info(UR_PLATFORM_INFO_BACKEND);
    if backend == UR_BACKEND_OPENCL {
        assert!([8, 16, 32].iter().all(|size| listed.contains(size)), "it lists {listed:?}");
    } else {
        assert_eq!(listed.len(), 1, "the vendor's own code has only the warp");
    }
    let data = Vec::from_iter(0..200);
    for size in [8, 16, 32, 64].into_iter().filter(|size| *size < 64 || listed.contains(size)) {
        let sums =
            data.chunks(size as usize).flat_map(|lanes| vec![lanes.iter().sum(); lanes.len()]);
        let found = run(rig, &format!("sums_{size}"), &data);
        assert_same(&format!("sums of {size}"), &found, &Vec::from_iter(sums));
    }
}

fn root_barrier_holds_all_groups(rig: &Rig) {
    const ROUNDS: u32 = 25;
    let kernel = rig.kernel_of(DIVERGENCE, "pass_round");
    let groups: u32 =
        get!(urKernelSuggestMaxCooperativeGroupCount(&kernel, rig.device, 1, &[48], 0));
    let items = 48 * groups;
    let data = rig.upload(&Vec::from_iter(0..items));
    let launch = Launch::new(&kernel, &[items as usize], args![&data, ROUNDS]).group(&[48]);
    let properties = launch_properties(UR_KERNEL_LAUNCH_FLAG_COOPERATIVE);
    let mut call = launch.call(&rig.queue);
    call.launchPropList = &properties;
    call.succeed();
    // The barrier holds even if the launch does not ask for that.
    launch.on(&rig.queue);
    let expected = (0..items).map(|id| (id + 2 * 48 * ROUNDS) % items + 2 * ROUNDS);
    assert_same("the values", &rig.read(&data), &Vec::from_iter(expected));
}
