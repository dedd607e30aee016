//! A buffer or a sub-buffer.

use std::sync::Arc;

use ur_sys::*;

use super::handle::object;
use super::mapping::Mapping;
use super::storage::{Effect, Storage};
use super::{BufferUse, Command, Context, ContextDevice, Handle, Place, Shared};
use crate::runtime::Fences;
use crate::runtime::sync::Mutex;
use crate::{Address, Bytes, Result, UrAdapter, require};

/// That of the widest vector type.
pub const SUB_BUFFER_ALIGNMENT: usize = 128;

const ACCESS: ur_mem_flags_t =
    UR_MEM_FLAG_READ_WRITE | UR_MEM_FLAG_WRITE_ONLY | UR_MEM_FLAG_READ_ONLY;

/// All of a [`Storage`], or for a sub-buffer a part of it.
pub struct Buffer<A: UrAdapter> {
    pub(super) mappings: Mutex<Vec<Mapping<A>>>,
    pub(super) storage: Arc<Storage<A>>,
    /// `None` for a buffer that is not a sub-buffer.
    origin: Option<usize>,
    flags: ur_mem_flags_t,
    pub size: usize,
}
object!(Buffer, ur_mem_handle_t_, "buffer", UR_RESULT_ERROR_INVALID_MEM_OBJECT, b"BUFF");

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
            Command::copy(&device, Place::Buffer(&buffer, 0), Place::At(host), size)?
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
        buffer.storage.adopt(index, address);
        buffer
    }

    fn whole(
        context: &Handle<Context<A>>,
        flags: ur_mem_flags_t,
        size: usize,
        host: Option<Address>,
    ) -> Shared<Self> {
        let storage = Storage::new(context.share(), size, host);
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
        let flags = if asked == 0 { flags | ours } else { flags };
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

    /// Where it starts in its storage.
    pub(super) fn origin(&self) -> usize {
        self.origin.unwrap_or(0)
    }

    /// Where it is on a device. The contents get there with the commands that [use](Self::part) them.
    pub fn address_at(&self, device: &ContextDevice<A>) -> Result<Address> {
        Ok(self.storage.address(self.storage.index_of(device)?)? + self.origin())
    }

    /// A command's use of some bytes, which are in range and more than none.
    pub(super) fn part(&self, offset: usize, size: usize, is_written: bool) -> BufferUse<A> {
        let start = self.origin() + offset;
        let effect = if is_written { Effect::Changes } else { Effect::Reads };
        BufferUse { storage: self.storage.clone(), bytes: start..start + size, effect }
    }

    /// A kernel's use of all of it, with the access that the launch has declared.
    pub(super) fn as_argument(&self, access: ur_mem_flags_t) -> BufferUse<A> {
        let is_read_only = |flags| flags & ACCESS == UR_MEM_FLAG_READ_ONLY;
        self.part(0, self.size, !is_read_only(access) && !is_read_only(self.flags))
    }

    /// Brings it to a device for the user's native work, and gives what that must wait for.
    pub fn expose(&self, device: &ContextDevice<A>) -> Result<Fences<A>> {
        self.storage.expose(&(self.origin()..self.origin() + self.size), device)
    }
}
