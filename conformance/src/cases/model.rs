//! Random graphs of commands, over several queues and threads, against a sequential model.
//!
//! Each command waits only for those that it must: the last writer of what it uses, and the
//! readers since then of what it writes. Any order that respects those gives the model's answer.

use std::sync::OnceLock;

use fastrand::Rng;

use super::prelude::*;

cases! {
    [SPIRV, USM, OUT_OF_ORDER];
    usm_graphs_agree,
    buffer_graphs_agree,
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
    Copy { from: usize },
    Combine { from: usize },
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

fn random_graph(random: &mut Rng) -> Vec<Step> {
    let mut writer: [Option<usize>; ARRAYS] = Default::default();
    let mut readers: [Vec<usize>; ARRAYS] = Default::default();
    let step = |number| {
        let (to, value) = (random.usize(..ARRAYS), random.u32(..));
        let from = (to + random.usize(1..ARRAYS)) % ARRAYS;
        let operation = match random.u8(..50) {
            0 => Operation::SlowFill(value),
            1..5 => Operation::Fill(value),
            5..20 => Operation::MixIn(value),
            20..30 => Operation::Copy { from },
            _ => Operation::Combine { from },
        };
        let mut after: Vec<_> = readers[to].drain(..).chain(writer[to].replace(number)).collect();
        if let Operation::Copy { .. } | Operation::Combine { .. } = operation {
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
                Operation::Copy { from } => before[from][i],
                Operation::Combine { from } => word.wrapping_mul(31).wrapping_add(before[from][i]),
            };
        }
    }
    arrays
}

/// USM or a buffer.
trait Array: Sync {
    fn new(rig: &Rig, number: usize) -> Self;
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
    step: &Step,
    after: &[&Event],
) -> Event {
    let (to, count) = (&arrays[step.to], step.count);
    let launch = match step.operation {
        Operation::Fill(value) => return to.fill(queue, value, 4 * count, after),
        Operation::Copy { from } => return to.copy(queue, &arrays[from], 4 * count, after),
        Operation::SlowFill(value) => rig.late_fill(to.argument(), count, value),
        Operation::MixIn(value) => rig.launch(c"mix_in", &[count], args![to.argument(), value]),
        Operation::Combine { from } => {
            rig.launch(c"combine", &[count], args![to.argument(), arrays[from].argument()])
        }
    };
    launch.call(queue).after(after)
}

fn check_graphs<A: Array>(rig: &Rig) {
    for seed in (0..GRAPHS).map(|number| rig.session.subject.seed.wrapping_add(number)) {
        let graph = random_graph(&mut Rng::with_seed(seed));
        let arrays: Vec<A> = (0..ARRAYS).map(|number| A::new(rig, number)).collect();
        let queues: [_; QUEUES] = [
            rig.new_queue(0),
            rig.new_queue(0),
            rig.out_of_order_queue(),
            rig.out_of_order_queue(),
        ];
        let events: Vec<OnceLock<Event>> = graph.iter().map(|_| OnceLock::new()).collect();
        on_threads(THREADS, |thread| {
            for (step, event) in graph.iter().zip(&events).filter(|(step, _)| step.thread == thread)
            {
                // This waits only until another thread has submitted the earlier step.
                let after: Vec<_> =
                    step.after.iter().map(|&earlier| events[earlier].wait()).collect();
                event.get_or_init(|| submit(rig, &queues[step.queue], &arrays, step, &after));
                ok!(urQueueFlush(&queues[step.queue]));
            }
        });
        queues.iter().for_each(Queue::finish);
        for (array, expected) in arrays.iter().zip(model(&graph)) {
            assert_same(&format!("an array, with --seed {seed}"), &array.read(rig), &expected);
        }
    }
}

fn usm_graphs_agree(rig: &Rig) {
    check_graphs::<Usm>(rig);
}

fn buffer_graphs_agree(rig: &Rig) {
    check_graphs::<Buffer>(rig);
}
