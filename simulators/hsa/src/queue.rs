//! Queues: rings of 64-byte packets that a caller writes, and a stream that runs them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use parking_lot::Mutex;
use simulated_amdgcn::Packet;
use simulated_device::audit::Live;
use simulated_device::{Out, Stream, breach, calls, complain};

use crate::agent::gpu;
use crate::call::*;
use crate::signal::{self, Condition, Signal};
use crate::{executable, faults};

/// The live queues by address, which is also the handle of a queue's doorbell.
static QUEUES: Mutex<BTreeMap<usize, Arc<Queue>>> = Mutex::new(BTreeMap::new());

/// The kind of queue on which all of a kernel's work-groups run at once.
const COOPERATIVE: u32 = 2;

const VENDOR: u8 = 0;
const EMPTY: u8 = 1;
const DISPATCH: u8 = 2;
const BARRIER_AND: u8 = 3;
/// The format of a vendor packet that waits for one signal to meet a condition.
const BARRIER_VALUE: u8 = 2;

#[repr(align(64))]
struct Slot([AtomicUsize; 8]);

/// It starts as an `hsa_queue_t`.
#[repr(C)]
pub struct Queue {
    kind: u32,
    features: u32,
    base_address: usize,
    doorbell: usize,
    size: u32,
    reserved: u32,
    id: usize,
    ring: Vec<Slot>,
    written: AtomicU64,
    taken: Mutex<u64>,
    /// How many packets have been reached. Only their slots may be written again.
    read: Arc<AtomicU64>,
    stream: Stream,
    _live: Live,
}

impl Queue {
    pub fn with_doorbell(signal: usize) -> Option<Arc<Self>> {
        QUEUES.lock().get(&signal).cloned()
    }

    /// Moves every packet that is ready from the ring to the stream.
    pub fn take_packets(&self) {
        if calls::is_forked() {
            return;
        }
        let mut taken = self.taken.lock();
        loop {
            let Slot(words) = &self.ring[*taken as usize % self.ring.len()];
            if words[0].load(Acquire) as u8 == EMPTY {
                return;
            }
            if *taken - self.read.load(Acquire) >= self.size.into() {
                complain!("packet {taken} has overwritten one that has not been reached");
            }
            let packet = words.each_ref().map(|word| word.load(Relaxed));
            words[0].store(EMPTY.into(), Release);
            *taken += 1;
            let read = self.read.clone();
            self.stream.call(move || _ = read.fetch_add(1, Release));
            self.submit(packet);
        }
    }

    fn submit(&self, packet: [usize; 8]) {
        let [kind, _, format, ..] = packet[0].to_le_bytes();
        let (mut waits, mut work) = (Vec::new(), None);
        let mut wait = |signal, until| waits.extend(Signal::optional(signal).zip(Some(until)));
        match (kind, format) {
            (DISPATCH, _) => work = self.dispatch(packet),
            (BARRIER_AND, _) => packet[1..6].iter().for_each(|&on| wait(on, Condition::ZERO)),
            (VENDOR, BARRIER_VALUE) => {
                let [_, signal, operand, mask, comparison, ..] = packet;
                let (operand, mask) = (operand as i64, mask as i64);
                wait(signal, Condition { comparison: comparison as u32, operand, mask });
            }
            _ => complain!("packets of type {kind} and format {format} are not simulated"),
        }
        signal::submit(&self.stream, waits, work, Signal::optional(packet[7]));
    }

    fn dispatch(&self, packet: [usize; 8]) -> Option<impl FnOnce() + Send + use<>> {
        // SAFETY: a packet is 64 bytes of plain numbers.
        let packet: Packet = unsafe { std::mem::transmute(packet) };
        let (device, is_cooperative) = (self.stream.device(), self.kind == COOPERATIVE);
        // The kernel is looked up as it runs, so that one unloaded too early shows.
        Some(move || {
            if let Some(kernel) = executable::kernel(packet.kernel, device) {
                // SAFETY: HIP keeps the arguments until the packet completes, and its caller
                // vouches for what the kernel touches.
                unsafe { kernel.run(packet, is_cooperative) }
            }
        })
    }
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_create(
    agent: usize,
    size: u32,
    kind: u32,
    on_error: Option<faults::OnQueueError>,
    data: usize,
    _private_bytes: u32,
    _group_bytes: u32,
    queue: Out<usize>,
) -> Status {
    call(|| {
        if !size.is_power_of_two() || size > simulated_device::queue_packets() {
            return Err(breach!(INVALID_QUEUE_CREATION, "a queue cannot have {size} packets"));
        }
        let stream = Stream::new(gpu(agent)?);
        faults::watch_queue(stream.device(), on_error, data);
        // HIP has no contexts. A device is open from its first queue on.
        drop(Live::new(stream.device().context_kind()));
        let empty = |_| Slot([EMPTY; 8].map(|word| AtomicUsize::new(word.into())));
        let ring: Vec<_> = (0..size).map(empty).collect();
        let made = Arc::new_cyclic(|own| Queue {
            kind,
            features: 1,
            base_address: ring.as_ptr() as usize,
            doorbell: own.as_ptr() as usize,
            size,
            reserved: 0,
            id: own.as_ptr() as usize,
            ring,
            written: AtomicU64::new(0),
            taken: Mutex::new(0),
            read: Arc::default(),
            stream,
            _live: Live::new("queue"),
        });
        queue.set(made.doorbell);
        QUEUES.lock().insert(made.doorbell, made);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_destroy(queue: usize) -> Status {
    release(|| QUEUES.lock().remove(&queue).map(drop).ok_or(INVALID_QUEUE))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_add_write_index_screlease(queue: &Queue, count: u64) -> u64 {
    queue.written.fetch_add(count, AcqRel)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_load_write_index_relaxed(queue: &Queue) -> u64 {
    queue.written.load(Relaxed)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_load_read_index_relaxed(queue: &Queue) -> u64 {
    queue.read.load(Acquire)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_load_read_index_scacquire(queue: &Queue) -> u64 {
    queue.read.load(Acquire)
}
