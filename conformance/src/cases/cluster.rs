//! Launches whose work-groups run in clusters.

use super::prelude::*;
use crate::features::CLUSTERS;

cases! {
    [SPIRV, USM];
    visits_each_item_once[CLUSTERS],
    has_the_shape_that_was_asked_for[CLUSTERS, PTX],
    is_refused_unless_it_can_run,
}

/// Has the kernel `report_cluster`.
const CLUSTER_PTX: &str = include_str!("../../kernels/cluster.ptx");

/// Runs `body` on the launch's call, in clusters of this shape. As in SYCL, and unlike the range,
/// that has its fastest dimension last.
fn in_clusters(
    rig: &Rig,
    launch: &Launch,
    shape: [u32; 3],
    body: impl FnOnce(calls::urEnqueueKernelLaunchWithArgsExp),
) {
    let stype = UR_STRUCTURE_TYPE_KERNEL_LAUNCH_CLUSTER_PROPERTY;
    let mut cluster =
        ur_kernel_launch_cluster_property_t { stype, pNext: Null.convert(), clusterDim: shape };
    let mut properties = launch_properties(0);
    properties.pNext = (&raw mut cluster).cast();
    let mut call = launch.call(&rig.queue);
    call.launchPropList = &properties;
    body(call);
}

fn visits_each_item_once(rig: &Rig) {
    let visits = rig.zeros(16 * 6);
    let launch = rig.launch(c"count_visits", &[16, 6], args![&visits]).group(&[4, 2]);
    in_clusters(rig, &launch, [3, 2, 1], Call::succeed);
    assert_same("the visits", &rig.read::<u32>(&visits), &[1; 16 * 6]);
}

fn has_the_shape_that_was_asked_for(rig: &Rig) {
    let (program, shape) = (rig.build(rig.native_program(CLUSTER_PTX.as_bytes())), rig.zeros(2));
    let kernel = create!(urKernelCreate(&program, c"report_cluster"));
    let launch = Launch::new(&kernel, &[16, 8], args![&shape]).group(&[2, 2]);
    in_clusters(rig, &launch, [2, 4, 1], Call::succeed);
    assert_eq!(rig.read::<u32>(&shape), [4, 2]);
}

fn is_refused_unless_it_can_run(rig: &Rig) {
    let refusal = match (CLUSTERS.is_offered)(rig) {
        true => UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE,
        false => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
    };
    let launch = rig.launch(c"nothing", &[12], args![]).group(&[4]);
    in_clusters(rig, &launch, [2, 1, 1], |call| {
        _ = expect_refusal(call, "half a cluster", &[refusal])
    });
}
