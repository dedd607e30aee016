//! A buffer: device memory that follows the work from one device of its context to another.

use std::ops::Deref;
use std::sync::Arc;

use parking_lot::Mutex;
use ur_sys::*;

use super::handle::object;
use super::{Context, ContextDevice, Event, Handle, Order, Place, Queue, Shared, Transfers};
use crate::runtime::{Fence, Fences, Memory};
use crate::{Address, Bytes, Error, MemoryKind, Result, Transfer, UrAdapter, require};

/// That of the widest vector type.
pub const SUB_BUFFER_ALIGNMENT: usize = 128;

const ACCESS: ur_mem_flags_t =
    UR_MEM_FLAG_READ_WRITE | UR_MEM_FLAG_WRITE_ONLY | UR_MEM_FLAG_READ_ONLY;

/// All of a [`Storage`], or for a sub-buffer a part of it.
pub struct Buffer<A: UrAdapter> {
    mappings: Mutex<Vec<Mapping<A>>>,
    storage: Arc<Storage<A>>,
    /// `None` for a buffer that is not a sub-buffer.
    origin: Option<usize>,
    flags: ur_mem_flags_t,
    pub size: usize,
}
object!(Buffer, ur_mem_handle_t_, "buffer", UR_RESULT_ERROR_INVALID_MEM_OBJECT, b"BUFF");

struct Storage<A: UrAdapter> {
    residence: Mutex<Residence<A>>,
    size: usize,
    /// The user's memory, in which mappings must appear.
    host: Option<Address>,
    context: Shared<Context<A>>,
}

struct Residence<A: UrAdapter> {
    /// By device. A copy keeps its address for good, so recorded commands can hold it.
    copies: Vec<Option<DeviceCopy<A>>>,
    /// The device whose copy is current, once there are any contents.
    home: Option<usize>,
    /// The end of the move to `home`.
    arrival: Option<Arc<Fence<A>>>,
}

struct DeviceCopy<A: UrAdapter> {
    address: Address,
    /// `None` for the user's own memory.
    _memory: Option<Memory<A>>,
}

struct Mapping<A: UrAdapter> {
    at: Address,
    offset: usize,
    size: usize,
    writes: bool,
    _staging: Option<Memory<A>>,
}

impl<A: UrAdapter> Buffer<A> {
    /// `host` is the user's memory, which the flags may ask to use or to copy.
    pub fn create(
        context: &Handle<Context<A>>,
        flags: ur_mem_flags_t,
        size: usize,
        host: Option<Address>,
    ) -> Result<Shared<Self>> {
        let limit = context.devices.iter().map(|device| device.properties.max_allocation).min();
        let limit = limit.unwrap_or_default();
        require!(
            (1..=limit).contains(&(size as u64)),
            UR_RESULT_ERROR_INVALID_BUFFER_SIZE,
            "a buffer of {} is empty or larger than the largest allocation, {}",
            Bytes(size as u64),
            Bytes(limit)
        );
        let needs_host =
            flags & (UR_MEM_FLAG_USE_HOST_POINTER | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER) != 0;
        require!(
            needs_host == host.is_some(),
            UR_RESULT_ERROR_INVALID_HOST_PTR,
            "a host pointer goes with USE_HOST_POINTER or ALLOC_COPY_HOST_POINTER, and only with them"
        );
        let used = host.filter(|_| flags & UR_MEM_FLAG_USE_HOST_POINTER != 0);
        let buffer = Self::whole(context, flags, size, used);
        if let (Some(host), None) = (host, used) {
            let device = ContextDevice::at(context, 0);
            Transfers::copy(&device, Place::Buffer(&buffer, 0), Place::At(host), size)?
                .run_now(&device)?;
        }
        Ok(buffer)
    }

    /// A buffer over the user's memory on the device at `index`.
    pub fn adopt(
        context: &Handle<Context<A>>,
        index: usize,
        address: Address,
        size: usize,
    ) -> Shared<Self> {
        let buffer = Self::whole(context, UR_MEM_FLAG_READ_WRITE, size, None);
        let mut residence = buffer.storage.residence.lock();
        residence.copies[index] = Some(DeviceCopy { address, _memory: None });
        residence.home = Some(index);
        drop(residence);
        buffer
    }

    fn whole(
        context: &Handle<Context<A>>,
        flags: ur_mem_flags_t,
        size: usize,
        host: Option<Address>,
    ) -> Shared<Self> {
        let copies = context.devices.iter().map(|_| None).collect();
        let residence = Mutex::new(Residence { copies, home: None, arrival: None });
        let storage = Arc::new(Storage { residence, size, host, context: context.share() });
        Handle::new(Self { mappings: Mutex::default(), storage, origin: None, flags, size })
    }

    pub fn partition(
        &self,
        flags: ur_mem_flags_t,
        origin: usize,
        size: usize,
    ) -> Result<Shared<Self>> {
        require!(
            self.origin.is_none(),
            UR_RESULT_ERROR_INVALID_MEM_OBJECT,
            "a sub-buffer cannot be partitioned"
        );
        require!(size > 0, UR_RESULT_ERROR_INVALID_BUFFER_SIZE, "the region is empty");
        self.check_range(origin, size)
            .map_err(|error| error.into_result(UR_RESULT_ERROR_INVALID_BUFFER_SIZE))?;
        let (ours, asked) = (self.flags & ACCESS, flags & ACCESS);
        require!(
            asked == 0 || asked == ours || ours == 0 || ours == UR_MEM_FLAG_READ_WRITE,
            UR_RESULT_ERROR_INVALID_VALUE,
            "a sub-buffer cannot have access that its buffer lacks"
        );
        require!(
            origin.is_multiple_of(SUB_BUFFER_ALIGNMENT),
            UR_RESULT_ERROR_MISALIGNED_SUB_BUFFER_OFFSET,
            "the origin {origin} is not a multiple of {SUB_BUFFER_ALIGNMENT}"
        );
        let storage = self.storage.clone();
        Ok(Handle::new(Self {
            mappings: Mutex::default(),
            storage,
            origin: Some(origin),
            flags,
            size,
        }))
    }

    pub fn context(&self) -> &Handle<Context<A>> {
        &self.storage.context
    }

    #[track_caller]
    pub fn check_range(&self, offset: usize, size: usize) -> Result {
        require!(
            offset.checked_add(size).is_some_and(|end| end <= self.size),
            UR_RESULT_ERROR_INVALID_SIZE,
            "{size} bytes from offset {offset} reach past the buffer's {}",
            self.size
        );
        Ok(())
    }

    /// The same device in the buffer's context. All contexts of a device share its memory, so a
    /// buffer may be used in any of them.
    fn own_device(&self, device: &ContextDevice<A>) -> Result<ContextDevice<A>> {
        let device = device;
        let index = self.context().devices.iter().position(|ours| ours.ordinal == device.ordinal);
        index.map(|index| ContextDevice::at(self.context(), index)).ok_or_else(|| {
            Error::new(
                UR_RESULT_ERROR_INVALID_CONTEXT,
                format!("the buffer's context does not have {device}"),
            )
        })
    }

    /// Where it is on a device. The contents get there through [`bring_all`](Self::bring_all).
    pub fn address_at(&self, device: &ContextDevice<A>) -> Result<Address> {
        let device = &self.own_device(device)?;
        Ok(self.storage.residence.lock().address(device, self.storage.size)?
            + self.origin.unwrap_or(0))
    }

    /// Makes a device's copies the current ones, and gives what work there must wait for.
    pub fn bring_all(
        buffers: &[impl Deref<Target = Handle<Self>>],
        to: &ContextDevice<A>,
    ) -> Result<Fences<A>> {
        buffers.iter().filter_map(|buffer| buffer.bring_to(to).transpose()).collect()
    }

    fn bring_to(&self, device: &ContextDevice<A>) -> Result<Option<Arc<Fence<A>>>> {
        let device = &self.own_device(device)?;
        let Storage { residence, size, context, host } = &*self.storage;
        let mut residence = residence.lock();
        // Until its first use, the user's memory is all that the buffer is.
        if let (None, Some(host)) = (residence.home, *host) {
            let to = Place::At(residence.address(device, *size)?);
            Transfers::copy(device, to, Place::At(host), *size)?.run_now(device)?;
        }
        if let Some(home) = residence.home.filter(|&home| home != device.index) {
            let from = residence.address(&ContextDevice::at(context, home), *size)?;
            let to = residence.address(device, *size)?;
            let earlier_work = context.opened[home].unfinished()?;
            let stream = device.opened().migration_stream()?;
            let mut guard = stream.lock();
            earlier_work.iter().try_for_each(|fence| guard.wait_for(fence))?;
            guard.transfer(Transfer::Copy { to, from, size: *size })?;
            residence.arrival = Some(guard.fence()?);
        }
        residence.home = Some(device.index);
        Ok(residence.arrival.clone())
    }
}

impl<A: UrAdapter> Residence<A> {
    fn address(&mut self, device: &ContextDevice<A>, size: usize) -> Result<Address> {
        if let Some(copy) = &self.copies[device.index] {
            return Ok(copy.address);
        }
        let memory = device.allocate(MemoryKind::Device, size)?;
        Ok(self.copies[device.index]
            .insert(DeviceCopy { address: memory.address, _memory: Some(memory) })
            .address)
    }
}

impl<A: UrAdapter> Handle<Buffer<A>> {
    /// Shows a part of the buffer in host memory, once the command has run.
    pub fn map(
        &self,
        queue: &Handle<Queue<A>>,
        flags: ur_map_flags_t,
        (offset, size): (usize, usize),
        order: Order<'_, A>,
    ) -> Result<(Address, Option<Shared<Event<A>>>)> {
        self.check_range(offset, size)?;
        let (at, staging) = match self.storage.host {
            Some(host) => (host + self.origin.unwrap_or(0) + offset, None),
            None => {
                let staging = queue.device.allocate(MemoryKind::Host, size.max(1))?;
                (staging.address, Some(staging))
            }
        };
        let overwrites = flags & UR_MAP_FLAG_WRITE_INVALIDATE_REGION != 0;
        let read = if overwrites && flags & UR_MAP_FLAG_READ == 0 { 0 } else { size };
        let event =
            Transfers::copy(&queue.device, Place::At(at), Place::Buffer(self, offset), read)?
                .enqueue(queue, UR_COMMAND_MEM_BUFFER_MAP, order)?;
        let writes = flags != UR_MAP_FLAG_READ;
        self.mappings.lock().push(Mapping { at, offset, size, writes, _staging: staging });
        Ok((at, event))
    }

    pub fn unmap(
        &self,
        queue: &Handle<Queue<A>>,
        at: Address,
        order: Order<'_, A>,
    ) -> Result<Option<Shared<Event<A>>>> {
        let mut mappings = self.mappings.lock();
        let index = mappings.iter().rposition(|mapping| mapping.at == at).ok_or_else(|| {
            Error::new(
                UR_RESULT_ERROR_INVALID_VALUE,
                format!("{at:#x} is not a mapping of the buffer"),
            )
        })?;
        let mapping = mappings.remove(index);
        drop(mappings);
        let written = if mapping.writes { mapping.size } else { 0 };
        let event = Transfers::copy(
            &queue.device,
            Place::Buffer(self, mapping.offset),
            Place::At(at),
            written,
        )
        .and_then(|copy| copy.enqueue(queue, UR_COMMAND_MEM_UNMAP, order));
        if event.is_err() {
            self.mappings.lock().push(mapping);
        }
        event
    }
}
