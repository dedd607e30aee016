//! AQL queues: rings of packets that the GPU reads, each with a ring for its kernels' arguments.
//!
//! A stream has a queue to itself for as long as it has packets there. Streams share only once
//! [`MAX_QUEUES`] are busy.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Release};
use std::time::Duration;
use std::{ptr, thread};

use hsa_sys::*;
use parking_lot::Mutex;
use ur_core::{Address, Error, Result};
use ur_gpu::driver_call;

use crate::agent::{Gpu, system};
use crate::api::{api, check, get, status};
use crate::fault::on_queue_error;
use crate::memory::Allocation;
use crate::signal::Signal;

/// Of each kind. A GPU has slots for about 24, and takes turns with any more.
const MAX_QUEUES: usize = 16;
const PACKETS: u32 = 4096;
const ARGUMENT_BYTES: usize = 2 << 20;
/// That of the widest vector.
const ARGUMENT_ALIGNMENT: usize = 128;
/// A packet starts when all before it have ended, and sees and publishes all writes in the system.
const IN_ORDER: u16 = 1 << HSA_PACKET_HEADER_BARRIER
    | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE
    | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Plain(hsa_amd_queue_priority_t),
    /// A GPU has one, so that two launches never wait for each other's compute units.
    Cooperative,
}

pub struct Queue {
    native: Native,
    kind: Kind,
    gpu: &'static Gpu,
    arguments: Allocation,
    /// The last packet of each unfinished command, and the argument bytes that it holds: a range
    /// of the ring, counted without wrapping. Writers hold the lock.
    unfinished: Mutex<VecDeque<(Arc<Signal>, Range<usize>)>>,
}

/// The address of an `hsa_queue_t`, whose fields never change.
struct Native(Address);

impl Drop for Native {
    fn drop(&mut self) {
        driver_call!(hsa_queue_destroy(self.0 as _)).unwrap_or_else(Error::report);
    }
}

/// A kernel's packet, but for its header, arguments and signal, and what writes those arguments.
pub struct Dispatch<'a> {
    pub packet: hsa_kernel_dispatch_packet_t,
    pub argument_bytes: usize,
    pub write_arguments: &'a dyn Fn(&mut [u8]),
}

impl Queue {
    /// The queue for a stream's next packet, and its number. `last` has the signal of the stream's
    /// last packet, and the number of that one's queue.
    pub fn choose(
        gpu: &'static Gpu,
        kind: Kind,
        last: Option<(&Arc<Signal>, usize)>,
    ) -> Result<(usize, Arc<Self>)> {
        let mut queues = gpu.queues.lock();
        let alike = || queues.iter().cloned().enumerate().filter(|(_, queue)| queue.kind == kind);
        if let Some((signal, index)) = last
            && queues[index].kind == kind
            && !signal.is_done()?
        {
            return Ok((index, queues[index].clone()));
        }
        for (index, queue) in alike() {
            // Any third owner is about to write to it.
            if Arc::strong_count(&queue) == 2 && queue.backlog()? == Some(0) {
                return Ok((index, queue));
            }
        }
        if alike().count() == if kind == Kind::Cooperative { 1 } else { MAX_QUEUES } {
            let load =
                |(_, queue): &(_, Arc<Self>)| queue.backlog().ok().flatten().unwrap_or(usize::MAX);
            return Ok(alike().min_by_key(load).expect("there are some"));
        }
        let queue = Arc::new(Self::new(gpu, kind)?);
        queues.push(queue.clone());
        Ok((queues.len() - 1, queue))
    }

    fn new(gpu: &'static Gpu, kind: Kind) -> Result<Self> {
        let arguments = Allocation::on_host(system().argument_pool, ARGUMENT_BYTES)?;
        let (size, data) = (PACKETS.min(gpu.max_packets), ptr::from_ref(gpu).cast_mut().cast());
        let number = match kind {
            Kind::Plain(_) => HSA_QUEUE_TYPE_MULTI,
            Kind::Cooperative => HSA_QUEUE_TYPE_COOPERATIVE,
        };
        let unknown = u32::MAX;
        let native = Native(get!(
            Address,
            hsa_queue_create(gpu.agent, size, number, on_queue_error, data, unknown, unknown)
        )?);
        driver_call!(hsa_amd_profiling_set_profiler_enabled(native.0 as _, 1))?;
        if let Kind::Plain(priority) = kind {
            driver_call!(hsa_amd_queue_set_priority(native.0 as _, priority))?;
        }
        Ok(Self { native, kind, gpu, arguments, unfinished: Mutex::default() })
    }

    /// How many commands are unfinished, unless one is being written.
    fn backlog(&self) -> Result<Option<usize>> {
        let Some(mut unfinished) = self.unfinished.try_lock() else { return Ok(None) };
        forget_finished(&mut unfinished).map(|()| Some(unfinished.len()))
    }

    /// Adds one command, which waits for `after` and then finishes `done`. Without a dispatch it is
    /// just a barrier.
    pub fn submit(
        &self,
        after: &[hsa_signal_t],
        dispatch: Option<Dispatch>,
        done: &Arc<Signal>,
    ) -> Result {
        let mut unfinished = self.unfinished.lock();
        forget_finished(&mut unfinished)?;
        let size = dispatch.as_ref().map_or(0, |it| it.argument_bytes);
        let range = next_range(unfinished.back().map_or(0, |last| last.1.end), size);
        while let Some((oldest, held)) = unfinished.front()
            && range.end - held.start > ARGUMENT_BYTES
        {
            oldest.wait()?;
            unfinished.pop_front();
        }

        let mut barrier = hsa_barrier_and_packet_t {
            header: HSA_PACKET_TYPE_BARRIER_AND | IN_ORDER,
            ..Default::default()
        };
        for signals in after.chunks(barrier.dep_signal.len()) {
            let mut waiting = barrier;
            waiting.dep_signal[..signals.len()].copy_from_slice(signals);
            self.write(waiting)?;
        }
        if let Some(Dispatch { mut packet, write_arguments, .. }) = dispatch {
            let at = (self.arguments.at + range.start % ARGUMENT_BYTES) as *mut u8;
            // SAFETY: the range lies within the ring, and no unfinished command holds any of it.
            write_arguments(unsafe { std::slice::from_raw_parts_mut(at, size) });
            packet.header = HSA_PACKET_TYPE_KERNEL_DISPATCH | IN_ORDER;
            (packet.kernarg_address, packet.completion_signal) = (at.cast(), done.handle);
            self.write(packet)?;
        } else {
            barrier.completion_signal = done.handle;
            self.write(barrier)?;
        }
        unfinished.push_back((done.clone(), range));
        Ok(())
    }

    fn write<Packet>(&self, packet: Packet) -> Result {
        const { assert!(size_of::<Packet>() == 64) };
        let (api, queue) = (api(), self.native.0 as *const hsa_queue_t);
        // SAFETY: the queue is live. The slot is ours once the GPU has read past its last use, and
        // until its first word is stored. Packets are numbers, with no padding.
        unsafe {
            let hsa_queue_t { base_address, size, doorbell_signal, .. } = *queue;
            let index = (api.hsa_queue_add_write_index_screlease)(queue, 1);
            while index - (api.hsa_queue_load_read_index_scacquire)(queue) >= size.into() {
                self.gpu.check()?;
                thread::sleep(Duration::from_micros(20));
            }
            let slot =
                base_address.cast::<Packet>().add((index % u64::from(size)) as usize).cast::<u32>();
            let words = (&raw const packet).cast::<u32>();
            words.add(1).copy_to_nonoverlapping(slot.add(1), 15);
            AtomicU32::from_ptr(slot).store(*words, Release);
            (api.hsa_signal_store_screlease)(doorbell_signal, index as i64);
        }
        Ok(())
    }
}

/// Drops the oldest commands, as far as they have finished.
pub fn forget_finished<T>(unfinished: &mut VecDeque<(Arc<Signal>, T)>) -> Result {
    while unfinished.front().map_or(Ok(false), |(oldest, _)| oldest.is_done())? {
        unfinished.pop_front();
    }
    Ok(())
}

/// The first aligned `size` bytes from `end` on that do not straddle the end of the ring.
fn next_range(end: usize, size: usize) -> Range<usize> {
    let start = end.next_multiple_of(ARGUMENT_ALIGNMENT);
    let fits = start % ARGUMENT_BYTES + size <= ARGUMENT_BYTES;
    let start = if fits { start } else { start.next_multiple_of(ARGUMENT_BYTES) };
    start..start + size
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_aligned_and_in_one_piece() {
        assert_eq!(next_range(1, 300), 128..428);
        let lap = ARGUMENT_BYTES;
        assert_eq!(next_range(lap - 300, 256), lap - 256..lap);
        assert_eq!(next_range(lap - 300, 257), lap..lap + 257);
    }
}
