//! Copies and fills. A copy engine reaches only pinned memory, so the rest goes through chunks.

use std::ptr::null;
use std::sync::Arc;

use hsa_sys::*;
use ur_core::{Address, Result};
use ur_gpu::{Pattern, driver_call};

use crate::agent::{Gpu, system};
use crate::api::{check, status};
use crate::memory::{Allocation, allocation_at};
use crate::stream::Stream;

const SMALLEST_CHUNK: usize = 4 << 10;
const LARGEST_CHUNK: usize = 1 << 20;
/// How much of a fill the CPU writes. Copies double that until it is done.
const FILL_SEED: usize = 64 << 10;

/// Pinned memory on loan from a GPU's spares.
pub struct Chunk {
    memory: Option<Allocation>,
    gpu: &'static Gpu,
}

impl Chunk {
    fn new(gpu: &'static Gpu, size: usize) -> Result<(Arc<Self>, Side)> {
        let size = size.next_power_of_two().max(SMALLEST_CHUNK);
        let spare = gpu.spare_chunks.lock().extract_if(.., |it| it.size == size).next();
        let memory = spare.map_or_else(|| Allocation::on_host(system().host_pool, size), Ok)?;
        let side = Side { at: memory.at, owner: Some(system().cpu) };
        Ok((Arc::new(Self { memory: Some(memory), gpu }), side))
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        self.gpu.spare_chunks.lock().extend(self.memory.take());
    }
}

/// One end of a copy. Pageable memory has no owner.
#[derive(Clone, Copy)]
struct Side {
    at: Address,
    owner: Option<hsa_agent_t>,
}

impl Side {
    fn at(at: Address) -> Result<Self> {
        Ok(Self { at, owner: allocation_at(at)?.map(|info| info.agentOwner) })
    }

    fn plus(self, offset: usize) -> Self {
        Self { at: self.at + offset, ..self }
    }

    fn gpu(self) -> Option<&'static Gpu> {
        Gpu::with_agent(self.owner?)
    }
}

/// Pageable memory is read at once, and written only after a wait for the stream.
///
/// # Safety
/// Both ranges must be valid until the copy has run.
pub unsafe fn copy(stream: &Stream, to: Address, from: Address, size: usize) -> Result {
    let (to, from) = (Side::at(to)?, Side::at(from)?);
    // It is the source's GPU that copies.
    let are_strangers = from.gpu().zip(to.gpu()).is_some_and(|(from, to)| !from.reaches(to));
    if to.owner.is_some() && from.owner.is_some() && !are_strangers {
        return start(stream, to, from, size, None);
    }
    for done in (0..size).step_by(LARGEST_CHUNK) {
        if done > 0 {
            // That frees the last chunk, so a large copy pins no more than a small one.
            stream.synchronize()?;
        }
        let (to, from, size) = (to.plus(done), from.plus(done), LARGEST_CHUNK.min(size - done));
        let (chunk, between) = Chunk::new(stream.gpu, size)?;
        // SAFETY: one side is the caller's pageable memory, and the other an idle chunk.
        let on_host =
            |to: Side, from: Side| unsafe { (from.at as *const u8).copy_to(to.at as _, size) };
        match from.owner {
            Some(_) => start(stream, between, from, size, Some(chunk.clone()))?,
            None => on_host(between, from),
        }
        match to.owner {
            Some(_) => start(stream, to, between, size, Some(chunk))?,
            None => stream.synchronize().map(|()| on_host(to, between))?,
        }
    }
    Ok(())
}

/// HSA's own fill blocks its caller, and takes only words.
///
/// # Safety
/// The range must be HSA's memory, and valid until the fill has run.
pub unsafe fn fill(stream: &Stream, to: Address, pattern: Pattern, size: usize) -> Result {
    let word = match pattern {
        Pattern::U8(byte) => u32::from(byte) * 0x0101_0101,
        Pattern::U16(half) => u32::from(half) * 0x0001_0001,
        Pattern::U32(word) => word,
    };
    let (to, mut done) = (Side::at(to)?, size.min(FILL_SEED));
    let (chunk, seed) = Chunk::new(stream.gpu, done)?;
    // SAFETY: the chunk is idle, and whole pages long.
    unsafe { std::slice::from_raw_parts_mut(seed.at as *mut u32, done.div_ceil(4)) }.fill(word);
    start(stream, to, seed, done, Some(chunk))?;
    while done < size {
        start(stream, to.plus(done), to, done.min(size - done), None)?;
        done *= 2;
    }
    Ok(())
}

fn start(stream: &Stream, to: Side, from: Side, size: usize, chunk: Option<Arc<Chunk>>) -> Result {
    // HSA would never finish the signal of an empty copy.
    if size == 0 {
        return Ok(());
    }
    // For each copy between CPUs, HSA would start a thread.
    let agent = |side: Side| side.owner.filter(|_| to.gpu().or(from.gpu()).is_some());
    let [to_agent, from_agent] = [to, from].map(|side| agent(side).unwrap_or(stream.gpu.agent));
    stream.add_copy(chunk, |after, done| {
        let (to, from, count) = (to.at as _, from.at as _, after.len() as u32);
        let after = if after.is_empty() { null() } else { after.as_ptr() };
        driver_call!(hsa_amd_memory_async_copy(
            to, to_agent, from, from_agent, size, count, after, done
        ))
    })
}
