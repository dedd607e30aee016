//! Native events, made in blocks and used many times.

use std::ptr;

use ur_core::{Address, Error, Purpose, Result};
use ze_sys::*;

use crate::api::{Handle, Owned, owned, ze_call};

const EVENTS_PER_BLOCK: u32 = 256;

/// A native event, and host memory for the time at which it is signalled.
pub struct Slot {
    pub event: Owned<_ze_event_handle_t>,
    pub timestamp: Address,
}

/// Every slot must be given back before the pool is dropped.
pub struct EventPool {
    /// Comes first, to be dropped before the blocks.
    free: Vec<Slot>,
    blocks: Vec<Block>,
    context: Handle<_ze_context_handle_t>,
}

struct Block {
    pool: Owned<_ze_event_pool_handle_t>,
    context: Handle<_ze_context_handle_t>,
    timestamps: Address,
    made: u32,
}

impl EventPool {
    /// The context must outlive the pool.
    pub fn new(context: ze_context_handle_t) -> Self {
        Self { free: Vec::new(), blocks: Vec::new(), context: Handle(context) }
    }

    /// An event that is not signalled.
    pub fn take(&mut self) -> Result<Slot> {
        if let Some(slot) = self.free.pop() {
            // SAFETY: no command refers to an event that was given back.
            unsafe { ze_call!(zeEventHostReset(slot.event.get())) }?;
            return Ok(slot);
        }
        match self.blocks.last_mut() {
            Some(block) if block.made < EVENTS_PER_BLOCK => block.make(),
            _ => self.blocks.push_mut(Block::new(self.context.0)?).make(),
        }
    }

    /// Takes back an event that no unfinished command signals or waits for.
    pub fn give_back(&mut self, slot: Slot) {
        self.free.push(slot);
    }
}

impl Block {
    fn new(context: ze_context_handle_t) -> Result<Self> {
        let description = ze_event_pool_desc_t {
            flags: ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
            count: EVENTS_PER_BLOCK,
            ..Tagged::tagged()
        };
        let (mut pool, mut timestamps) = (ptr::null_mut(), ptr::null_mut());
        let (size, align) = (size_of::<[u64; EVENTS_PER_BLOCK as usize]>(), align_of::<u64>());
        // SAFETY: the context is live and the new pool is ours. With no devices named, all see it.
        let pool = unsafe {
            ze_call!(zeEventPoolCreate(context, &description, 0, ptr::null_mut(), &mut pool))?;
            let pool = owned!(pool, zeEventPoolDestroy);
            ze_call!(
                zeMemAllocHost(context, &Tagged::tagged(), size, align, &mut timestamps),
                Purpose::HostMemory
            )?;
            pool
        };
        Ok(Self { pool, context: Handle(context), timestamps: timestamps as Address, made: 0 })
    }

    fn make(&mut self) -> Result<Slot> {
        // The host's scope includes every device's: all of them see what came before the signal.
        let description = ze_event_desc_t {
            index: self.made,
            signal: ZE_EVENT_SCOPE_FLAG_HOST,
            wait: ZE_EVENT_SCOPE_FLAG_HOST,
            ..Tagged::tagged()
        };
        let mut event = ptr::null_mut();
        // SAFETY: the index is inside the pool and unused, and the new event is ours.
        let event = unsafe {
            ze_call!(zeEventCreate(self.pool.get(), &description, &mut event))?;
            owned!(event, zeEventDestroy)
        };
        let timestamp = self.timestamps + self.made as usize * size_of::<u64>();
        self.made += 1;
        Ok(Slot { event, timestamp })
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the memory is this block's, and no slot that points into it is left.
        let freed = unsafe { ze_call!(zeMemFree(self.context.0, self.timestamps as _)) };
        freed.unwrap_or_else(Error::report);
    }
}
