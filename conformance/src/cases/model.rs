//! Random graphs of commands, over several queues and threads, against a sequential model.
//!
//! Each command waits only for those that it must: the last writer of what it uses, and the
//! readers since then of what it writes. Any order that respects those gives the model's answer.
//!
//! Among them go temporaries that are freed at once, commands that fail, and a blocked queue.

use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use fastrand::Rng;

use super::prelude::*;

cases! {
    [SPIRV, USM, OUT_OF_ORDER];
    usm_graphs_agree,
    buffer_graphs_agree,
    graphs_agree_beside_failures_and_a_blocked_queue[HOST_TASKS, TRANSLATOR],
    buffer_graphs_agree_on_two_devices[SECOND_DEVICE],
}

const GRAPHS: u64 = 4;
const STEPS: usize = 150;
const THREADS: usize = 4;
const QUEUES: usize = 4;
const ARRAYS: usize = 6;
const WORDS: usize = 1024;

#[derive(Clone, Copy)]
enum Operation {
    Fill(u32),
    SlowFill(u32),
    MixIn(u32),
    Copy {
        from: usize,
    },
    Combine {
        from: usize,
    },
    /// A copy by way of a new array, which is freed while both halves are still queued.
    CopyThroughTemporary {
        from: usize,
    },
    /// A failed assertion, which changes nothing.
    Fail,
}

/// An operation on the first `count` words of the array `to`.
struct Step {
    operation: Operation,
    to: usize,
    count: usize,
    after: Vec<usize>,
    queue: usize,
    thread: usize,
}

fn random_graph(random: &mut Rng, has_failures: bool) -> Vec<Step> {
    let mut writer: [Option<usize>; ARRAYS] = Default::default();
    let mut readers: [Vec<usize>; ARRAYS] = Default::default();
    let step = |number| {
        let (to, value) = (random.usize(..ARRAYS), random.u32(..));
        let from = (to + random.usize(1..ARRAYS)) % ARRAYS;
        let operation = match random.u8(..50) {
            0 => Operation::SlowFill(value),
            1..5 => Operation::Fill(value),
            5..20 => Operation::MixIn(value),
            20..26 => Operation::Copy { from },
            26..36 => Operation::CopyThroughTemporary { from },
            36..38 if has_failures => Operation::Fail,
            _ => Operation::Combine { from },
        };
        let mut after: Vec<_> = readers[to].drain(..).chain(writer[to].replace(number)).collect();
        if let Operation::Copy { .. }
        | Operation::Combine { .. }
        | Operation::CopyThroughTemporary { .. } = operation
        {
            after.extend(writer[from]);
            readers[from].push(number);
        }
        let (queue, thread) = (random.usize(..QUEUES), random.usize(..THREADS));
        Step { operation, to, count: random.usize(1..=WORDS), after, queue, thread }
    };
    (0..STEPS).map(step).collect()
}

fn model(graph: &[Step]) -> [Vec<u32>; ARRAYS] {
    let mut arrays = [(); ARRAYS].map(|()| words(WORDS));
    for &Step { operation, to, count, .. } in graph {
        let before = arrays.clone();
        for (i, word) in arrays[to][..count].iter_mut().enumerate() {
            *word = match operation {
                Operation::Fill(value) | Operation::SlowFill(value) => value,
                Operation::MixIn(value) => word.wrapping_mul(31).wrapping_add(value),
                Operation::Copy { from } | Operation::CopyThroughTemporary { from } => {
                    before[from][i]
                }
                Operation::Fail => *word,
                Operation::Combine { from } => word.wrapping_mul(31).wrapping_add(before[from][i]),
            };
        }
    }
    arrays
}

/// USM or a buffer.
trait Array: Sync {
    fn new(rig: &Rig, number: usize) -> Self;
    fn temporary(rig: &Rig) -> Self;
    fn argument(&self) -> Argument;
    fn fill(&self, queue: &Queue, value: u32, size: usize, after: &[&Event]) -> Event;
    fn copy(&self, queue: &Queue, from: &Self, size: usize, after: &[&Event]) -> Event;
    fn read(&self, rig: &Rig) -> Vec<u32>;
}

impl Array for Usm {
    fn new(rig: &Rig, number: usize) -> Self {
        let kinds = rig.usm_kinds();
        rig.upload_to(kinds[number % kinds.len()], &words(WORDS))
    }
    fn temporary(rig: &Rig) -> Self {
        rig.allocate(UR_USM_TYPE_DEVICE, 4 * WORDS)
    }
    fn argument(&self) -> Argument {
        self.into()
    }
    fn fill(&self, queue: &Queue, value: u32, size: usize, after: &[&Event]) -> Event {
        enqueue!(urEnqueueUSMFill(queue, self, 4, &value, size), *after)
    }
    fn copy(&self, queue: &Queue, from: &Self, size: usize, after: &[&Event]) -> Event {
        enqueue!(urEnqueueUSMMemcpy(queue, false, self, from, size), *after)
    }
    fn read(&self, rig: &Rig) -> Vec<u32> {
        rig.read(self)
    }
}

impl Array for Buffer {
    fn new(rig: &Rig, _: usize) -> Self {
        rig.buffer(&words(WORDS))
    }
    fn temporary(rig: &Rig) -> Self {
        create!(urMemBufferCreate(&rig.context, UR_MEM_FLAG_READ_WRITE, 4 * WORDS, Null))
    }
    fn argument(&self) -> Argument {
        self.into()
    }
    fn fill(&self, queue: &Queue, value: u32, size: usize, after: &[&Event]) -> Event {
        enqueue!(urEnqueueMemBufferFill(queue, self, &value, 4, 0, size), *after)
    }
    fn copy(&self, queue: &Queue, from: &Self, size: usize, after: &[&Event]) -> Event {
        enqueue!(urEnqueueMemBufferCopy(queue, from, self, 0, 0, size), *after)
    }
    fn read(&self, rig: &Rig) -> Vec<u32> {
        rig.read_buffer(self)
    }
}

fn submit<A: Array>(
    rig: &Rig,
    queue: &Queue,
    arrays: &[A],
    failing: Option<&(Kernel, Usm)>,
    step: &Step,
    after: &[&Event],
) -> Event {
    let (to, count) = (&arrays[step.to], step.count);
    let launch = match step.operation {
        Operation::Fill(value) => return to.fill(queue, value, 4 * count, after),
        Operation::Copy { from } => return to.copy(queue, &arrays[from], 4 * count, after),
        Operation::CopyThroughTemporary { from } => {
            let temporary = A::temporary(rig);
            let halfway = temporary.copy(queue, &arrays[from], 4 * count, after);
            return to.copy(queue, &temporary, 4 * count, &[&halfway]);
        }
        Operation::Fail => {
            let (halve, odd) = failing.unwrap();
            Launch::new(halve, &[1], args![odd])
        }
        Operation::SlowFill(value) => rig.late_fill(to.argument(), count, value),
        Operation::MixIn(value) => rig.launch(c"mix_in", &[count], args![to.argument(), value]),
        Operation::Combine { from } => {
            rig.launch(c"combine", &[count], args![to.argument(), arrays[from].argument()])
        }
    };
    launch.call(queue).after(after)
}

/// Runs graphs on the queues of `rigs`, which share a context.
fn check_graphs<A: Array>(rigs: &[&Rig], is_troubled: bool) {
    let rig = rigs[0];
    let failing =
        is_troubled.then(|| super::failure::failing(rig, 0)).map(|(it, odd)| (it.kernel, odd));
    for seed in (0..GRAPHS).map(|number| rig.client.subject.seed.wrapping_add(number)) {
        let graph = random_graph(&mut Rng::with_seed(seed), is_troubled);
        let arrays: Vec<A> = (0..ARRAYS).map(|number| A::new(rig, number)).collect();
        let queues: [_; QUEUES] = std::array::from_fn(|number| {
            let rig = rigs[number % rigs.len()];
            if number < QUEUES / 2 { rig.new_queue(0) } else { rig.out_of_order_queue() }
        });
        let events: Vec<OnceLock<Event>> = graph.iter().map(|_| OnceLock::new()).collect();
        let blocker = is_troubled.then(|| hold_up(rig));
        on_threads(THREADS, |thread| {
            for (step, event) in graph.iter().zip(&events).filter(|(step, _)| step.thread == thread)
            {
                // This waits only until another thread has submitted the earlier step.
                let after: Vec<_> =
                    step.after.iter().map(|&earlier| events[earlier].wait()).collect();
                let queue = &queues[step.queue];
                event.get_or_init(|| submit(rig, queue, &arrays, failing.as_ref(), step, &after));
                ok!(urQueueFlush(queue));
            }
        });
        let fails = |step: &Step| matches!(step.operation, Operation::Fail);
        for (number, queue) in queues.iter().enumerate() {
            let has_failed = result!(urQueueFinish(queue)) != UR_RESULT_SUCCESS;
            let should = graph.iter().any(|step| step.queue == number && fails(step));
            assert_eq!(has_failed, should, "the finish of queue {number}, with --seed {seed}");
        }
        for (number, (step, event)) in graph.iter().zip(&events).enumerate() {
            let has_failed = result!(urEventWait(1, &[event.wait().raw])) != UR_RESULT_SUCCESS;
            assert_eq!(has_failed, fails(step), "the event of step {number}, with --seed {seed}");
        }
        drop(blocker);
        for (array, expected) in arrays.iter().zip(model(&graph)) {
            assert_same(&format!("an array, with --seed {seed}"), &array.read(rig), &expected);
        }
    }
}

/// Blocks the rig's own queue until the result is dropped. A GPU's driver has few hardware queues
/// and one thread for host work, which the graph needs too, so there it is blocked only for a while.
fn hold_up(rig: &Rig) -> Option<Gate> {
    let gate = Gate::on(&rig.queue);
    if (crate::features::CPU.is_offered)(rig) {
        return Some(gate);
    }
    thread::spawn(|| (thread::sleep(Duration::from_millis(30)), drop(gate)));
    None
}

fn usm_graphs_agree(rig: &Rig) {
    check_graphs::<Usm>(&[rig], false);
}

fn buffer_graphs_agree(rig: &Rig) {
    check_graphs::<Buffer>(&[rig], false);
}

fn graphs_agree_beside_failures_and_a_blocked_queue(rig: &Rig) {
    check_graphs::<Usm>(&[rig], true);
}

fn buffer_graphs_agree_on_two_devices(rig: &Rig) {
    check_graphs::<Buffer>(&super::two_devices::pair(rig).each_ref(), false);
}
