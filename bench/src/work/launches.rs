//! The cost of launching.

use std::sync::Barrier;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::kernels::{COMPUTE, SCALE, SCALE_BIAS};
use crate::runtime::{Launch, Object, Runtime};
use crate::workspace::{Batch, Counter, Workspace, time};

const THREADS: usize = 4;

/// Times `launch_all`, which launches a counter so many times, and the wait for its queue.
fn counted<'a>(
    space: &'a Workspace<'_>,
    counter: Counter,
    count: usize,
    launch_all: impl Fn(&dyn Runtime, &Counter, usize) -> Result<()> + 'a,
) -> Result<Batch<'a>> {
    Ok(Box::new(move || {
        let seconds = time(count, || {
            launch_all(space.runtime, &counter, count)?;
            space.runtime.finish(counter.queue)
        })?;
        space.expect_launches(&counter, count).map(|()| seconds)
    }))
}

fn one_by_one(runtime: &dyn Runtime, counter: &Counter, count: usize) -> Result<()> {
    (0..count)
        .try_for_each(|_| runtime.launch(counter.queue, &counter.launch, None, false).map(drop))
}

fn release(runtime: &dyn Runtime, event: Option<usize>) -> Result<()> {
    event.map_or(Ok(()), |event| runtime.release(Object::Event(event)))
}

fn batch_size(space: &Workspace<'_>) -> usize {
    space.size(2000, 20)
}

pub fn plain<'a>(space: &'a Workspace<'_>) -> Result<Batch<'a>> {
    counted(space, space.counter(true)?, batch_size(space), one_by_one)
}

/// Two kernels in turn, each launch with another argument than the one before.
pub fn chain<'a>(space: &'a Workspace<'_>) -> Result<Batch<'a>> {
    const WORDS: usize = 125;
    let (runtime, count) = (space.runtime, space.size(1000, WORDS));
    let kernels = [space.kernel(SCALE, c"scale")?, space.kernel(SCALE, c"scale")?];
    let (queue, words) = (space.queue(true)?, space.memory(false, 4 * WORDS)?);
    let launch =
        |it: usize| Launch::new(kernels[it % 2], [[1; 2]; 2], &[words + it % WORDS * 4], 1);
    let launches = Vec::from_iter((0..count).map(launch));
    Ok(Box::new(move || {
        let mut counts = [0; WORDS];
        space.write(queue, words, &counts)?;
        let seconds = time(count, || {
            launches.iter().try_for_each(|it| runtime.launch(queue, it, None, false).map(drop))?;
            runtime.finish(queue)
        })?;
        space.read(queue, words, &mut counts)?;
        let expected = (count / WORDS) as u32 * SCALE_BIAS;
        ensure!(counts == [expected; WORDS], "the launches left {counts:?}, not all {expected}");
        Ok(seconds)
    }))
}

pub fn with_events<'a>(space: &'a Workspace<'_>) -> Result<Batch<'a>> {
    counted(space, space.counter(true)?, batch_size(space), |runtime, counter, count| {
        (0..count).try_for_each(|_| {
            release(runtime, runtime.launch(counter.queue, &counter.launch, None, true)?)
        })
    })
}

pub fn dependent<'a>(space: &'a Workspace<'_>) -> Result<Batch<'a>> {
    counted(space, space.counter(false)?, batch_size(space), |runtime, counter, count| {
        let last = (0..count).try_fold(None, |previous, _| {
            let event = runtime.launch(counter.queue, &counter.launch, previous, true)?;
            release(runtime, previous).map(|()| event)
        })?;
        release(runtime, last)
    })
}

pub fn waiting<'a>(space: &'a Workspace<'_>) -> Result<Batch<'a>> {
    counted(space, space.counter(true)?, batch_size(space) / 2, |runtime, counter, count| {
        (0..count).try_for_each(|_| {
            one_by_one(runtime, counter, 1)?;
            runtime.finish(counter.queue)
        })
    })
}

pub fn recorded<'a>(space: &'a Workspace<'_>) -> Result<Batch<'a>> {
    let (counter, count) = (space.counter(true)?, space.size(1000, 20));
    let Some(recording) = space.runtime.record(&counter.launch, count)? else {
        return counted(space, counter, count, one_by_one);
    };
    space.keep(recording, Object::Recording);
    counted(space, counter, count, move |runtime, counter, _| {
        runtime.replay(counter.queue, recording)
    })
}

pub fn from_threads<'a>(space: &'a Workspace<'_>) -> Result<Batch<'a>> {
    let counters = (0..THREADS).map(|_| space.counter(true)).collect::<Result<Vec<_>>>()?;
    let (runtime, count) = (space.runtime, batch_size(space));
    Ok(Box::new(move || {
        let ready = Barrier::new(THREADS);
        let work = |counter: &Counter| {
            // A thread's first launch sets up the driver's state for it, and is not timed.
            let warm = runtime.enter().and_then(|()| one_by_one(runtime, counter, 1));
            ready.wait();
            let start = Instant::now();
            warm.and_then(|()| one_by_one(runtime, counter, count))?;
            runtime.finish(counter.queue).map(|()| start.elapsed())
        };
        let times: Result<Vec<_>> = std::thread::scope(|scope| {
            let threads: Vec<_> = counters.iter().map(|it| scope.spawn(|| work(it))).collect();
            threads.into_iter().map(|thread| thread.join().expect("a thread panicked")).collect()
        });
        let slowest = times?.into_iter().max().unwrap_or_default();
        counters.iter().try_for_each(|counter| space.expect_launches(counter, count + 1))?;
        Ok(slowest.as_secs_f64() / (THREADS * count) as f64)
    }))
}

/// Long kernels of one work-item, which take as long together as alone if they overlap.
pub fn independent<'a>(space: &'a Workspace<'_>) -> Result<Batch<'a>> {
    const KERNELS: usize = 4;
    let (runtime, turns) = (space.runtime, space.size(300_000, 100) as u32);
    let kernel = space.kernel(COMPUTE.baseline(space.plan.architecture)?, c"spin")?;
    let queues = (0..if space.is_driver() { KERNELS } else { 1 }).map(|_| space.queue(false));
    let (queues, states) = (queues.collect::<Result<Vec<_>>>()?, space.memory(false, 4 * KERNELS)?);
    let launches =
        (0..KERNELS).map(|it| Launch::new(kernel, [[1; 2]; 2], &[states + 4 * it], turns));
    let launches: Vec<_> = launches.collect();
    let turn = |value: u32, _| (value ^ value >> 15).wrapping_mul(2_654_435_761).wrapping_add(1);
    let expected = (0..turns).fold(0, turn);
    Ok(Box::new(move || {
        let mut results = [0; KERNELS];
        space.write(queues[0], states, &results)?;
        let seconds = time(1, || {
            for (launch, &queue) in launches.iter().zip(queues.iter().cycle()) {
                runtime.launch(queue, launch, None, false)?;
            }
            queues.iter().try_for_each(|&queue| runtime.finish(queue))
        })?;
        space.read(queues[0], states, &mut results)?;
        ensure!(results == [expected; KERNELS], "the kernels gave {results:?}, not {expected}");
        Ok(seconds)
    }))
}
