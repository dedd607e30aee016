//! The copy engines.

use std::slice;
use std::sync::Arc;

use parking_lot::Mutex;
use simulated_device::memory::{self, Rows, Transfer};
use simulated_device::{Device, Out, Stream, as_device, breach};

use crate::agent::gpu;
use crate::call::*;
use crate::interposers::HIP;
use crate::signal::{self, Condition, Signal};

/// There are as many engines as there are chains of copies, so none waits behind a stranger's.
static ENGINES: Mutex<Vec<Engine>> = Mutex::new(Vec::new());

struct Engine {
    /// Each queued copy holds a clone.
    stream: Arc<Stream>,
    last_completion: usize,
}

/// The signals that a copy waits for, and the one that it counts down.
struct Order<'a> {
    after: &'a [usize],
    completion: usize,
}

impl Order<'_> {
    /// # Safety
    /// `after` must point at `count` signals.
    unsafe fn new(count: u32, after: *const usize, completion: usize) -> Self {
        // SAFETY: the caller vouches for them. With none, the pointer may be null.
        let after = (count > 0).then(|| unsafe { slice::from_raw_parts(after, count as usize) });
        Self { after: after.unwrap_or_default(), completion }
    }

    fn engine(&self, device: &'static Device) -> Arc<Stream> {
        let mut engines = ENGINES.lock();
        let suits = |Engine { stream, last_completion }: &Engine| {
            let follows =
                *last_completion == self.completion || self.after.contains(last_completion);
            stream.device() == device && (follows || Arc::strong_count(stream) == 1)
        };
        let index = engines.iter().position(suits).unwrap_or_else(|| {
            engines.push(Engine { stream: Arc::new(Stream::new(device)), last_completion: 0 });
            engines.len() - 1
        });
        engines[index].last_completion = self.completion;
        engines[index].stream.clone()
    }

    fn submit(&self, device: &'static Device, transfer: Option<Transfer>) -> Outcome {
        let transfer = transfer.ok_or(INVALID_ARGUMENT)?;
        let waits = self.after.iter().map(|&signal| Ok((Signal::get(signal)?, Condition::ZERO)));
        let (waits, engine) = (waits.collect::<Outcome<_>>()?, self.engine(device));
        let busy = engine.clone();
        let work = move || {
            // SAFETY: HIP passes memory of the runtime's, or host memory that it has locked.
            unsafe { transfer.run() };
            drop(busy);
        };
        signal::submit(&engine, waits, Some(work), Some(Signal::get(self.completion)?));
        Ok(())
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_memory_copy(to: usize, from: usize, size: usize) -> Status {
    call(|| {
        let transfer = Transfer::linear(to, from, size).ok_or(INVALID_ARGUMENT)?;
        // SAFETY: the caller vouches for its host memory.
        as_device(|| unsafe { transfer.run() });
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_memory_async_copy(
    to: usize,
    to_agent: usize,
    from: usize,
    from_agent: usize,
    size: usize,
    count: u32,
    after: *const usize,
    completion: usize,
) -> Status {
    call(|| {
        if (count == 0) != after.is_null() {
            return Err(breach!(INVALID_ARGUMENT, "it has {count} signals at {after:?}"));
        }
        // HIP locks memory first, which leaves no trace here.
        if !HIP.is_in_use() && [to, from].iter().any(|&at| memory::find(at).is_none()) {
            return Err(breach!(INVALID_ARGUMENT, "a copy engine cannot reach pageable memory"));
        }
        let device = gpu(to_agent).or(gpu(from_agent)).unwrap_or(&Device::all()[0]);
        // SAFETY: the caller passes `count` signals.
        unsafe { Order::new(count, after, completion) }
            .submit(device, Transfer::linear(to, from, size))
    })
}

/// The arguments that choose an engine come last, and are not read.
#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_memory_async_copy_on_engine(
    to: usize,
    to_agent: usize,
    from: usize,
    from_agent: usize,
    size: usize,
    count: u32,
    after: *const usize,
    done: usize,
) -> Status {
    // SAFETY: both functions ask the same of their caller.
    unsafe { hsa_amd_memory_async_copy(to, to_agent, from, from_agent, size, count, after, done) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_memory_async_copy_rect(
    to: &[usize; 3],
    to_offset: &[u32; 3],
    from: &[usize; 3],
    from_offset: &[u32; 3],
    extent: &[u32; 3],
    agent: usize,
    _direction: u32,
    count: u32,
    after: *const usize,
    completion: usize,
) -> Status {
    let rows = |&[base, pitch, slice_pitch]: &[usize; 3], offset: &[u32; 3]| {
        Rows::within(base, offset.map(|offset| offset as usize), pitch, slice_pitch)
    };
    call(|| {
        let extent = extent.map(|size| size as usize);
        let transfer = Transfer::copy(rows(to, to_offset), rows(from, from_offset), extent);
        // SAFETY: the caller passes `count` signals.
        unsafe { Order::new(count, after, completion) }.submit(gpu(agent)?, transfer)
    })
}

/// Managed memory is the host's, and never moves.
#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_svm_prefetch_async(
    at: usize,
    _size: usize,
    agent: usize,
    count: u32,
    after: *const usize,
    completion: usize,
) -> Status {
    call(|| {
        // SAFETY: the caller passes `count` signals.
        unsafe { Order::new(count, after, completion) }
            .submit(gpu(agent).unwrap_or(&Device::all()[0]), Transfer::linear(at, at, 0))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_copy_engine_status(
    _to: usize,
    _from: usize,
    free: Out<u32>,
) -> Status {
    free.set(0b11);
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_get_preferred_copy_engine(
    to: usize,
    from: usize,
    engines: Out<u32>,
) -> Status {
    hsa_amd_memory_copy_engine_status(to, from, engines)
}
