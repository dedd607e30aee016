//! A memory object: a buffer, a sub-buffer, or an image that kernels take as an argument.

use std::sync::Arc;

use ur_sys::*;
use urus_compiler::images::Layout;

use super::handle::object;
use super::images::{ImageMemory, ImagePart, ImagePlace};
use super::mapping::Mapping;
use super::storage::{Backing, Effect, Storage, not_a};
use super::{BufferUse, Command, Context, ContextDevice, Handle, OpenClFace, Place, Shared};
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
    pub(super) opencl: OpenClFace,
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
        check_host_pointer(flags, host)?;
        let used = host.filter(|_| flags & UR_MEM_FLAG_USE_HOST_POINTER != 0);
        let buffer = Self::whole(flags, Storage::new(context.share(), size, used, None), size);
        if let (Some(host), None) = (host, used) {
            let device = ContextDevice::at(context, 0);
            Command::copy(&device, Place::Buffer(&buffer, 0), Place::At(host), size)?
                .run_now(&device)?;
        }
        Ok(buffer)
    }

    /// An image, with the texels at `host` if there are any. They are read now, and never written.
    pub fn create_image(
        context: &Handle<Context<A>>,
        flags: ur_mem_flags_t,
        layout: Layout,
        host: Option<Address>,
        [row_pitch, slice_pitch]: [usize; 2],
    ) -> Result<Shared<Self>> {
        context.devices.iter().try_for_each(|device| device.check_image(&layout, false))?;
        check_host_pointer(flags, host)?;
        let size = layout.bytes();
        let image =
            Self::whole(flags, Storage::new(context.share(), size, None, Some(layout)), size);
        if let Some(host) = host {
            let device = ContextDevice::at(context, 0);
            let to = ImagePlace::Image(ImagePart::Object(&image), [0; 3]);
            let sides = [to, ImagePlace::at(host, row_pitch, slice_pitch)];
            Command::copy_texels(&device, sides, layout.size, layout.texel_bytes())?
                .run_now(&device)?;
        }
        Ok(image)
    }

    /// A buffer over memory that the user has from us or from the driver. If that is `owned`, it is
    /// freed with the buffer.
    pub fn adopt(context: &Handle<Context<A>>, at: Address, owned: bool) -> Result<Shared<Self>> {
        let (index, size, backing) = match context.find(at) {
            Some(usm) if owned => {
                (usm.index, usm.size, Backing::Given { _owner: Box::new(context.take(at)?) })
            }
            Some(usm) => (usm.index, usm.size - (at - usm.base), Backing::Borrowed),
            None => {
                let (index, size) = context.find_native_allocation(at)?;
                let given = || Backing::Given { _owner: Box::new(context.own(index, at, size)) };
                (index, size, if owned { given() } else { Backing::Borrowed })
            }
        };
        let storage = Storage::new(context.share(), size, None, None);
        storage.adopt(index, at, backing);
        Ok(Self::whole(UR_MEM_FLAG_READ_WRITE, storage, size))
    }

    /// An image over one of the driver's, on the context's first device. That stays the user's.
    pub fn adopt_image(
        context: &Handle<Context<A>>,
        handle: usize,
        layout: Layout,
    ) -> Result<Shared<Self>> {
        context.devices.iter().try_for_each(|device| device.check_image(&layout, false))?;
        let storage = Storage::new(context.share(), layout.bytes(), None, Some(layout));
        storage.adopt_image(ImageMemory::borrowed(handle, 0, layout));
        Ok(Self::whole(UR_MEM_FLAG_READ_WRITE, storage, layout.bytes()))
    }

    fn whole(flags: ur_mem_flags_t, storage: Arc<Storage<A>>, size: usize) -> Shared<Self> {
        Handle::new(Self {
            opencl: OpenClFace::default(),
            mappings: Mutex::default(),
            storage,
            origin: None,
            flags,
            size,
        })
    }

    /// That of an image.
    #[track_caller]
    pub fn layout(&self) -> Result<&Layout> {
        self.storage.layout.as_ref().ok_or_else(|| not_a("image"))
    }

    pub(super) fn image_at(&self, device: &ContextDevice<A>) -> Result<&ImageMemory<A>> {
        Ok(self.storage.image(self.storage.index_of(device)?)?.0)
    }

    /// What a kernel gets for it: a buffer's address, or a handle of an image.
    pub(super) fn for_kernel(&self, device: &ContextDevice<A>, is_spirv: bool) -> Result<usize> {
        if self.storage.layout.is_none() {
            return self.address_at(device);
        }
        let (memory, handles) = self.storage.image(self.storage.index_of(device)?)?;
        handles.get(self.context(), memory, is_spirv)
    }

    /// The vendor's handle: a buffer's address, or the driver's image.
    pub fn native_handle(&self, device: &ContextDevice<A>) -> Result<usize> {
        match self.storage.layout {
            None => self.address_at(device),
            Some(_) => self.image_at(device).map(ImageMemory::handle),
        }
    }

    pub fn partition(
        &self,
        flags: ur_mem_flags_t,
        origin: usize,
        size: usize,
    ) -> Result<Shared<Self>> {
        require!(
            self.origin.is_none() && self.storage.layout.is_none(),
            UR_RESULT_ERROR_INVALID_MEM_OBJECT,
            "a sub-buffer or an image cannot be partitioned"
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
            opencl: OpenClFace::default(),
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

fn check_host_pointer(flags: ur_mem_flags_t, host: Option<Address>) -> Result {
    let needs_host =
        flags & (UR_MEM_FLAG_USE_HOST_POINTER | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER) != 0;
    require!(
        needs_host == host.is_some(),
        UR_RESULT_ERROR_INVALID_HOST_PTR,
        "a host pointer goes with USE_HOST_POINTER or ALLOC_COPY_HOST_POINTER, and only with them"
    );
    Ok(())
}
