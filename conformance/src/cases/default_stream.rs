//! Queues that keep in order with the driver's default stream, where other libraries' work is.

use super::prelude::*;

cases! {
    [SPIRV, USM, DEFAULT_STREAM];
    queues_on_it_share_one_order,
    queue_in_step_waits_for_it_and_is_awaited,
    outlives_its_queues,
}

const ON_IT: ur_queue_flags_t = UR_QUEUE_FLAG_USE_DEFAULT_STREAM;
const IN_STEP: ur_queue_flags_t = UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM;

/// Checks that a launch on a queue with the second flags follows one on a queue with the first.
#[track_caller]
fn check_order(rig: &Rig, flags: [ur_queue_flags_t; 2]) {
    let (data, [first, second]) = (rig.zeros(4), flags.map(|it| rig.new_queue(it)));
    let add = rig.launch(c"add", &[4], args![&data, 2u32]);
    rig.late_fill(&data, 4, 1).call(&first).succeed();
    add.call(&second).succeed();
    [second, first].iter().for_each(Queue::finish);
    assert_eq!(rig.read::<u32>(&data), [3; 4]);
}

fn queues_on_it_share_one_order(rig: &Rig) {
    check_order(rig, [ON_IT, ON_IT]);
}

fn queue_in_step_waits_for_it_and_is_awaited(rig: &Rig) {
    check_order(rig, [ON_IT, IN_STEP]);
    check_order(rig, [IN_STEP, ON_IT]);
}

fn outlives_its_queues(rig: &Rig) {
    let data = rig.zeros(1);
    for _ in 0..3 {
        let queue = rig.new_queue(ON_IT);
        assert_eq!(ON_IT, queue.info::<u32>(UR_QUEUE_INFO_FLAGS));
        rig.launch(c"add", &[1], args![&data, 1u32]).on(&queue).wait();
    }
    assert_eq!(rig.read::<u32>(&data), [3]);
}
