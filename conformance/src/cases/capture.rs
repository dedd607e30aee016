//! Graph capture: a queue records what it is given, to be run later and often.

use std::ffi::CString;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use super::prelude::*;

cases! {
    [SPIRV, USM, CAPTURE];
    runs_nothing_until_it_is_replayed,
    takes_copies_fills_and_buffers,
    takes_host_tasks[HOST_TASKS],
    keeps_the_barriers_of_an_out_of_order_queue[OUT_OF_ORDER],
    forks_and_joins_by_events,
    leaves_other_queues_running,
    replay_waits_for_its_events,
    describes_itself,
    calls_back_once_when_destroyed,
    keeps_memory_that_is_freed[TRANSLATOR],
    mistakes,
    unjoined_fork_is_refused,
}

struct Graph(ur_exp_graph_handle_t);
struct Executable(ur_exp_executable_graph_handle_t);

impl Graph {
    /// What `body` puts on a queue.
    #[track_caller]
    fn capture(queue: &Queue, body: impl FnOnce()) -> Self {
        ok!(urQueueBeginGraphCaptureExp(queue));
        body();
        Self(get!(urQueueEndGraphCaptureExp(queue)))
    }

    #[track_caller]
    fn instantiate(&self) -> Executable {
        Executable(get!(urGraphInstantiateGraphExp(self.0)))
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        call!(urGraphDestroyExp(self.0)).release();
    }
}

impl Executable {
    #[track_caller]
    fn run(&self, queue: &Queue) {
        enqueue!(urEnqueueGraphExp(queue, self.0)).wait();
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        call!(urGraphExecutableGraphDestroyExp(self.0)).release();
    }
}

#[track_caller]
fn is_capturing(queue: &Queue) -> bool {
    get!(urQueueIsGraphCaptureEnabledExp(queue))
}

unsafe extern "C" fn count(counter: *mut c_void) {
    // SAFETY: it is a counter that outlives the graph.
    unsafe { &*counter.cast::<AtomicU32>() }.fetch_add(1, SeqCst);
}

fn runs_nothing_until_it_is_replayed(rig: &Rig) {
    let (data, queue) = (rig.zeros(4), rig.new_queue(0));
    // The launches and the graph are all gone before the first run.
    let executable = Graph::capture(&queue, || {
        for value in [1u32, 2] {
            rig.launch(c"mix_in", &[4], args![&data, value]).call(&queue).succeed();
        }
    })
    .instantiate();
    queue.finish();
    assert_eq!(rig.read::<u32>(&data), [0; 4]);
    executable.run(&queue);
    assert_eq!(rig.read::<u32>(&data), [33; 4]);
    ok!(urEnqueueGraphExp(&rig.queue, executable.0));
    assert_eq!(rig.read::<u32>(&data), [33 * 31 * 31 + 33; 4]);
}

fn takes_copies_fills_and_buffers(rig: &Rig) {
    let (data, buffer, queue) = (rig.zeros(4), rig.buffer(&[0u32; 4]), &rig.new_queue(0));
    let (mut input, mut output) = ([0u32; 2], [0u32; 4]);
    let (from, to): (*mut c_void, *mut c_void) = ((&mut input).convert(), (&mut output).convert());
    let graph = Graph::capture(queue, || {
        ok!(urEnqueueUSMFill(queue, &data, 4, &std::hint::black_box(7u32), 16));
        ok!(urEnqueueUSMMemcpy(queue, false, &data, from, 8));
        ok!(urEnqueueMemBufferFill(queue, &buffer, &1u32, 4, 0, 16));
        rig.launch(c"combine", &[4], args![&buffer, &data]).call(queue).succeed();
        ok!(urEnqueueMemBufferRead(queue, &buffer, false, 0, 16, to));
    });
    let executable = graph.instantiate();
    // Host memory is read at each run, but a pattern is read at once.
    for value in [100u32, 200] {
        poke(from, &[value, value + 1]);
        executable.run(queue);
        assert_eq!(peek::<u32>(to, 4), [31 + value, 32 + value, 38, 38]);
    }
}

fn takes_host_tasks(rig: &Rig) {
    let (calls, queue) = (AtomicU32::new(0), &rig.new_queue(0));
    let task =
        call!(urEnqueueHostTaskExp(queue, Some(count as _), calls.as_ptr().cast::<c_void>()));
    let executable = Graph::capture(queue, || task.succeed()).instantiate();
    for runs in 0..3 {
        assert_eq!(calls.load(SeqCst), runs);
        executable.run(queue);
    }
}

fn keeps_the_barriers_of_an_out_of_order_queue(rig: &Rig) {
    let (left, right, queue) = (rig.zeros(4), rig.zeros(4), &rig.out_of_order_queue());
    let graph = Graph::capture(queue, || {
        rig.late_fill(&left, 4, 1).call(queue).succeed();
        rig.late_fill(&right, 4, 2).call(queue).succeed();
        ok!(urEnqueueEventsWaitWithBarrier(queue));
        rig.launch(c"combine", &[4], args![&left, &right]).call(queue).succeed();
    });
    graph.instantiate().run(queue);
    assert_eq!(rig.read::<u32>(&left), [33; 4]);
}

fn forks_and_joins_by_events(rig: &Rig) {
    let ([left, right], [first, second]) =
        ([4; 2].map(|it| rig.zeros(it)), [0; 2].map(|it| rig.new_queue(it)));
    let graph = Graph::capture(&first, || {
        let fork = rig.late_fill(&right, 4, 2).on(&first);
        rig.launch(c"add", &[4], args![&right, 1u32]).call(&second).after(&[&fork]);
        assert!(is_capturing(&second), "a queue that waits for a captured event joins the capture");
        let join = rig.late_fill(&left, 4, 1).on(&second);
        rig.launch(c"combine", &[4], args![&left, &right]).call(&first).after(&[&join]);
    });
    assert!(!is_capturing(&second));
    second.finish();
    assert_eq!(rig.read::<u32>(&left), [0; 4]);
    graph.instantiate().run(&first);
    assert_eq!(rig.read::<u32>(&left), [34; 4]);
}

fn leaves_other_queues_running(rig: &Rig) {
    let (data, queue) = (rig.zeros(1), rig.new_queue(0));
    let graph = Graph::capture(&queue, || {
        rig.launch(c"add", &[1], args![&data, 10u32]).on(&queue);
        rig.launch(c"add", &[1], args![&data, 1u32]).on(&rig.queue);
        assert_eq!(rig.read::<u32>(&data), [1]);
    });
    graph.instantiate().run(&queue);
    assert_eq!(rig.read::<u32>(&data), [11]);
}

fn replay_waits_for_its_events(rig: &Rig) {
    let (data, queue) = (rig.zeros(4), rig.new_queue(0));
    let add = rig.launch(c"add", &[4], args![&data, 2u32]);
    let executable = Graph::capture(&queue, || add.call(&queue).succeed()).instantiate();
    let slow = rig.late_fill(&data, 4, 1).on(&rig.queue);
    let run = enqueue!(urEnqueueGraphExp(&queue, executable.0), [&slow]);
    run.wait();
    assert_eq!(UR_COMMAND_ENQUEUE_GRAPH_EXP, run.info(UR_EVENT_INFO_COMMAND_TYPE));
    assert_eq!(rig.read::<u32>(&data), [3; 4]);
}

fn describes_itself(rig: &Rig) {
    let (queue, [graph, other]) =
        (&rig.new_queue(0), [(); 2].map(|()| Graph(get!(urGraphCreateExp(&rig.context)))));
    let ids: [u64; 2] = [&graph, &other].map(|it| get!(urGraphGetIdExp(it.0)));
    assert_ne!(ids[0], ids[1]);
    let is_empty = || -> bool { get!(urGraphIsEmptyExp(graph.0)) };
    assert!(is_empty() && !is_capturing(queue));

    ok!(urQueueBeginCaptureIntoGraphExp(queue, graph.0));
    assert!(is_capturing(queue));
    assert_eq!(graph.0, get!(urQueueGetGraphExp(queue)));
    rig.launch(c"nothing", &[1], args![]).on(queue);
    assert_eq!(graph.0, get!(urQueueEndGraphCaptureExp(queue)));
    assert!(!is_empty() && !is_capturing(queue));

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("graph.dot");
    let name = CString::new(file.as_os_str().as_encoded_bytes()).unwrap();
    ok!(urGraphDumpContentsExp(graph.0, name.as_c_str()));
    assert_mentions(&std::fs::read_to_string(file).unwrap(), &["digraph", "nothing"]);
}

fn calls_back_once_when_destroyed(rig: &Rig) {
    let (calls, queue) = (AtomicU32::new(0), rig.new_queue(0));
    let graph = Graph::capture(&queue, || _ = rig.launch(c"nothing", &[1], args![]).on(&queue));
    ok!(urGraphSetDestructionCallbackExp(
        graph.0,
        Some(count as _),
        calls.as_ptr().cast::<c_void>()
    ));
    graph.instantiate().run(&queue);
    assert_eq!(calls.load(SeqCst), 0);
    drop(graph);
    assert_eq!(calls.load(SeqCst), 1);
}

fn keeps_memory_that_is_freed(rig: &Rig) {
    let (out, queue) = (rig.zeros(4), rig.new_queue(0));
    let source = get!(urUSMDeviceAlloc(&rig.context, rig.device, Null, Null, 16));
    enqueue!(urEnqueueUSMFill(&queue, source, 4, &5u32, 16)).wait();
    let copy = || ok!(urEnqueueUSMMemcpy(&queue, false, &out, source, 16));
    let executable = Graph::capture(&queue, copy).instantiate();
    ok!(urUSMFree(&rig.context, source));
    assert_eq!(result!(urUSMFree(&rig.context, source)), UR_RESULT_ERROR_INVALID_VALUE);
    let _in_its_place = rig.upload(&[9u32; 4]);
    executable.run(&queue);
    assert_eq!(rig.read::<u32>(&out), [5; 4]);
    drop(executable);
    let late = result!(urEnqueueUSMFill(&queue, source, 4, &5u32, 16));
    assert_eq!(late, UR_RESULT_ERROR_INVALID_VALUE);
}

fn mistakes(rig: &Rig) {
    let (data, queue) = (rig.zeros(1), &rig.new_queue(0));
    let end = call!(urQueueEndGraphCaptureExp(queue, Unread));
    expect_refusal(end, "no capture", &[UR_RESULT_ERROR_COMMAND_LIST_NOT_CAPTURING]);
    let graph = Graph::capture(queue, || {
        let again = call!(urQueueBeginGraphCaptureExp(queue));
        expect_refusal(again, "a capture under way", &[UR_RESULT_ERROR_INVALID_ARGUMENT]);
        let read = call!(urEnqueueUSMMemcpy(queue, true, Unread, &data, 4));
        expect_refusal(read, "a wait in a capture", &[UR_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED]);
        let event = rig.launch(c"add", &[1], args![&data, 1u32]).on(queue);
        let waited = result!(urEventWait(1, &[event.raw]));
        assert_eq!(waited, UR_RESULT_ERROR_GRAPH_INTERNAL_EVENT);
    });
    refuses! { call!(urGraphInstantiateGraphExp(graph.0, Unread));
        UR_RESULT_ERROR_INVALID_NULL_HANDLE: hGraph;
        UR_RESULT_ERROR_INVALID_NULL_POINTER: phExecGraph;
    }
    let into = call!(urQueueBeginCaptureIntoGraphExp(queue, graph.0));
    expect_refusal(into, "a graph that has commands", &[UR_RESULT_ERROR_INVALID_ARGUMENT]);
    let executable = graph.instantiate();
    let run = call!(urEnqueueGraphExp(queue, executable.0));
    refuses! { run; UR_RESULT_ERROR_INVALID_NULL_HANDLE: hQueue, hGraph; }
    check_wait_list(run, &rig.past_event());
    executable.run(queue);
    assert_eq!(rig.read::<u32>(&data), [1], "a refused call is not recorded");
}

fn unjoined_fork_is_refused(rig: &Rig) {
    let (data, [first, second]) = (rig.zeros(1), [0; 2].map(|flags| rig.new_queue(flags)));
    let add = rig.launch(c"add", &[1], args![&data, 1u32]);
    ok!(urQueueBeginGraphCaptureExp(&first));
    add.call(&second).after(&[&add.on(&first)]);
    let end = call!(urQueueEndGraphCaptureExp(&first, Unread));
    expect_refusal(end, "a fork that never joins", &[UR_RESULT_ERROR_GRAPH_UNJOINED_FORKS]);
    [first, second].iter().for_each(|queue| add.on(queue).wait());
    assert_eq!(rig.read::<u32>(&data), [2], "both queues run their commands again");
}
