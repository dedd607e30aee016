//! Large copies of pageable memory, staged through pinned buffers on several threads.
//!
//! A device can only copy pinned memory, so the driver stages too, but on one thread, whose
//! `memcpy` is several times slower than the bus. Here each thread has a [`Pair`] of buffers:
//! the CPU works on one while the device works on the other. All of the device's copies go into
//! the user's own stream. Like the driver's, the call returns when the pageable memory is done with.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use parking_lot::Mutex;
use ur_core::sys::UR_RESULT_ERROR_OUT_OF_HOST_MEMORY;
use ur_core::{Address, Result};

use crate::handle::Owned;
use crate::pinned::{Pinned, copy_on_host};
use crate::{ContextHandle, Driver, EventHandle, StreamHandle};

const MIB: usize = 1 << 20;
/// Below this many chunks, starting the threads costs more than it gains.
const MIN_CHUNKS: usize = 4;

/// Which side of a copy is the device's.
#[derive(Clone, Copy)]
pub enum Direction {
    ToDevice,
    ToHost,
}

/// A context's staging buffers. They are made on first use, and one copy has them at a time.
pub struct Staging<D: Driver> {
    context: ContextHandle,
    threads: usize,
    chunk: usize,
    pairs: Mutex<Vec<Pair<D>>>,
}

type Pair<D> = [Slot<D>; 2];

struct Slot<D: Driver> {
    buffer: Pinned<D>,
    /// Marks the end of the device's last copy to or from the buffer.
    copied: Owned<D, EventHandle>,
}

impl<D: Driver> Staging<D> {
    pub fn new(context: ContextHandle) -> Self {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        Self {
            context,
            threads: setting("URUS_STAGING_THREADS", 0..=64).unwrap_or(cores.min(12)),
            chunk: setting("URUS_STAGING_CHUNK_MIB", 1..=256).unwrap_or(2) * MIB,
            pairs: Mutex::default(),
        }
    }

    /// Whether a copy of this size is worth staging.
    pub fn pays_for(&self, size: usize) -> bool {
        size >= MIN_CHUNKS * self.chunk && self.threads > 0
    }

    /// Copies between pageable and device memory, after the stream's earlier work.
    ///
    /// # Safety
    /// Both ranges must be valid. The context must be current.
    pub unsafe fn copy(
        &self,
        stream: StreamHandle,
        direction: Direction,
        to: Address,
        from: Address,
        size: usize,
    ) -> Result {
        // Waiting comes first, so that one stream's long kernel keeps the buffers from no other.
        D::synchronize_stream(stream)?;
        let mut pairs = self.pairs.lock();
        let wanted = self.threads.min(size / self.chunk / 2);
        while pairs.len() < wanted {
            match self.new_pair() {
                Ok(pair) => pairs.push(pair),
                Err(error) if error.result() == UR_RESULT_ERROR_OUT_OF_HOST_MEMORY => break,
                Err(error) => return Err(error),
            }
        }
        let pairs = &pairs[..wanted.min(pairs.len())];
        if pairs.is_empty() {
            // SAFETY: the caller vouches for the ranges.
            return unsafe { D::copy(stream, to, from, size) };
        }

        let job = Job { stream, to, from, size, chunk: self.chunk, taken: AtomicUsize::new(0) };
        let work = |pair: &Pair<D>| {
            D::make_current(self.context)?;
            match direction {
                Direction::ToDevice => job.upload(pair),
                Direction::ToHost => job.download(pair),
            }
        };
        let copied = on_a_thread_each(pairs, &work);
        // After a failure too, the device must be done with the buffers before they are reused.
        copied.and(D::synchronize_stream(stream))
    }

    fn new_pair(&self) -> Result<Pair<D>> {
        let slot = || {
            let buffer = Pinned::new(self.context, self.chunk)?;
            Result::Ok(Slot { buffer, copied: Owned::new(self.context, D::create_event(false)?) })
        };
        Ok([slot()?, slot()?])
    }
}

/// Works on the first pair here, and on each other on a thread of its own. Each thread starts two
/// more, so that none spends long on starting them. Where one cannot start, its pairs go unused.
fn on_a_thread_each<L: Sync>(pairs: &[L], work: &(impl Fn(&L) -> Result + Sync)) -> Result {
    let Some((own, others)) = pairs.split_first() else { return Ok(()) };
    let halves = <[_; 2]>::from(others.split_at(others.len() / 2));
    thread::scope(|scope| {
        let start = |half| {
            let builder = thread::Builder::new().name("urus-staging".into());
            c_api::thread::spawn_scoped_from(builder, scope, move || on_a_thread_each(half, work))
                .ok()
        };
        let helpers = halves.map(|half| (!half.is_empty()).then(|| start(half)).flatten());
        helpers.into_iter().flatten().fold(work(own), |outcome, helper| {
            outcome.and(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })
}

/// One copy, whose chunks go to whichever thread is free. Its ranges are valid while it exists.
struct Job {
    stream: StreamHandle,
    to: Address,
    from: Address,
    size: usize,
    chunk: usize,
    taken: AtomicUsize,
}

impl Job {
    /// The offset and size of each chunk that this thread gets.
    fn chunks(&self) -> impl Iterator<Item = (usize, usize)> {
        std::iter::from_fn(|| {
            let offset = self.taken.fetch_add(self.chunk, Relaxed);
            (offset < self.size).then(|| (offset, self.chunk.min(self.size - offset)))
        })
    }

    fn upload<D: Driver>(&self, pair: &Pair<D>) -> Result {
        for (turn, (offset, size)) in self.chunks().enumerate() {
            let Slot { buffer, copied } = &pair[turn % 2];
            if turn >= 2 {
                D::synchronize_event(copied.handle)?;
            }
            // SAFETY: the chunk is this thread's alone, and the device is done with the buffer.
            unsafe {
                copy_on_host(buffer.at, self.from + offset, size);
                D::copy(self.stream, self.to + offset, buffer.at, size)?;
            }
            D::record_event(self.stream, copied.handle)?;
        }
        Ok(())
    }

    fn download<D: Driver>(&self, pair: &Pair<D>) -> Result {
        let collect = |(slot, offset, size): (&Slot<D>, usize, usize)| {
            D::synchronize_event(slot.copied.handle)?;
            // SAFETY: the chunk is this thread's alone, and the device is done with the buffer.
            unsafe { copy_on_host(self.to + offset, slot.buffer.at, size) };
            Ok(())
        };
        let mut arriving = None;
        for (slot, (offset, size)) in pair.iter().cycle().zip(self.chunks()) {
            // SAFETY: the buffer's last chunk was collected in the turn before this one.
            unsafe { D::copy(self.stream, slot.buffer.at, self.from + offset, size)? };
            D::record_event(self.stream, slot.copied.handle)?;
            arriving.replace((slot, offset, size)).map_or(Ok(()), collect)?;
        }
        arriving.map_or(Ok(()), collect)
    }
}

fn setting(name: &str, range: std::ops::RangeInclusive<usize>) -> Option<usize> {
    let text = c_api::env::text(name)?;
    let value = text.parse().ok().filter(|value| range.contains(value));
    if value.is_none() {
        let (least, most) = range.into_inner();
        tracing::warn!("{name}={text:?} is ignored: it must be a number from {least} to {most}");
    }
    value
}
