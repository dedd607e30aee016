//! Bindless images: memory and handles that the user knows by number, and kernels find in memory.

use std::collections::HashMap;
use std::sync::Arc;

use ur_sys::*;
use urus_compiler::images::{Form, Layout, Sampling};

use super::ImageMemory;
use super::access::Access;
use crate::objects::{Context, ContextDevice};
use crate::runtime::sync::Mutex;
use crate::{Address, Error, Result, UrAdapter, require};

const INVALID: ur_result_t = UR_RESULT_ERROR_INVALID_VALUE;

pub struct Bindless<A: UrAdapter> {
    memories: Mutex<HashMap<usize, Entry<A>>>,
    /// A driver numbers each device's surfaces and textures by themselves.
    handles: Mutex<HashMap<(usize, bool, usize), Access<A>>>,
}

struct Entry<A: UrAdapter> {
    memory: Arc<ImageMemory<A>>,
    /// The mipmap that it is a level of, and goes with.
    mipmap: Option<usize>,
}

impl<A: UrAdapter> Bindless<A> {
    pub fn new() -> Self {
        Self { memories: Mutex::default(), handles: Mutex::default() }
    }

    fn add(&self, memory: ImageMemory<A>, mipmap: Option<usize>) -> usize {
        let (handle, entry) = (memory.handle(), Entry { memory: Arc::new(memory), mipmap });
        let _same_level = self.memories.lock().insert(handle, entry);
        handle
    }
}

impl<A: UrAdapter> Context<A> {
    /// The image memory with this handle. Any other number is taken for an address.
    pub fn find_image_memory(&self, handle: usize) -> Option<Arc<ImageMemory<A>>> {
        self.bindless.memories.lock().get(&handle).map(|entry| entry.memory.clone())
    }

    #[track_caller]
    pub fn image_memory(&self, handle: usize) -> Result<Arc<ImageMemory<A>>> {
        match self.find_image_memory(handle) {
            Some(memory) => Ok(memory),
            None => Err(Error::new(
                INVALID,
                format!("{handle:#x} is not image memory of this context, or has been freed"),
            )),
        }
    }

    pub fn mipmap_level(&self, handle: usize, level: u32) -> Result<usize> {
        let mipmap = self.image_memory(handle)?;
        let levels = mipmap.layout.levels;
        require!(level < levels, INVALID, "the image has {levels} levels, and no level {level}");
        match levels {
            1 => Ok(handle),
            _ => Ok(self.bindless.add(mipmap.level(self, level)?, Some(handle))),
        }
    }

    /// Frees image memory. It is reused only after the work submitted so far.
    pub fn free_image_memory(&self, handle: usize) -> Result {
        let _last = self.image_memory(handle)?;
        let mut memories = self.bindless.memories.lock();
        let is_level = memories.get(&handle).is_some_and(|it| it.mipmap.is_some());
        require!(!is_level, INVALID, "{handle:#x} is a mipmap's level, and is freed with that");
        let goes = |key: &usize, it: &mut Entry<A>| *key == handle || it.mipmap == Some(handle);
        let _gone = Vec::from_iter(memories.extract_if(goes));
        drop(memories);
        Ok(())
    }
}

impl<A: UrAdapter> ContextDevice<A> {
    pub fn allocate_image_memory(&self, layout: Layout) -> Result<usize> {
        self.handle().check_image(&layout, true)?;
        let memory = ImageMemory::allocate(&self.context, self.index, layout, true)?;
        Ok(self.context.bindless.add(memory, None))
    }

    /// A handle for image memory, or for USM whose rows are `row_pitch` apart.
    pub fn create_image_handle(
        &self,
        memory: usize,
        (layout, row_pitch): (Layout, usize),
        sampling: Option<Sampling>,
    ) -> Result<usize> {
        let known = self.context.find_image_memory(memory);
        let is_in_usm = known.is_none();
        self.handle().check_handle(&layout, sampling.is_some(), is_in_usm)?;
        let over_usm = || self.image_over(memory, row_pitch, layout).map(Arc::new);
        let image = known.map_or_else(over_usm, Ok)?;
        require!(
            image.layout == layout,
            UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "the memory is for {:?}, not {layout:?}",
            image.layout
        );
        require!(
            image.index == self.index,
            UR_RESULT_ERROR_INVALID_DEVICE,
            "the image memory is on another device than {self}"
        );
        if let Some(sampling) = &sampling {
            self.check_sampling(sampling, &layout, is_in_usm)?;
        }
        // DPC++'s own code for a GPU takes a bare surface, and no formats but the kernel's.
        let is_translated = self.context.platform().offers_spirv()
            && A::native_images().is_none_or(|driver| !driver.compiles_kernels());
        let access = match sampling {
            None if is_translated => Access::view(&self.context, &image, false)?,
            _ => Access::direct(&self.context, &image, sampling.map(|it| it.on(&layout)))?,
        };
        let handle = access.handle;
        let key = (self.index, sampling.is_some(), handle);
        let _none = self.context.bindless.handles.lock().insert(key, access);
        Ok(handle)
    }

    pub fn destroy_image_handle(&self, handle: usize, is_sampled: bool) -> Result {
        self.handle().require_images(true)?;
        let gone = self.context.bindless.handles.lock().remove(&(self.index, is_sampled, handle));
        let kind = if is_sampled { "a sampled" } else { "an unsampled" };
        require!(
            gone.is_some(),
            INVALID,
            "{handle:#x} is not {kind} image of {self}, or no longer"
        );
        Ok(())
    }

    fn check_sampling(&self, sampling: &Sampling, layout: &Layout, is_in_usm: bool) -> Result {
        require!(
            !sampling.is_linear || !layout.channel.is_integer(),
            INVALID,
            "integers cannot be filtered, and the image has {:?}; use a normalised type",
            layout.channel
        );
        require!(
            sampling.is_normalised || layout.levels == 1,
            INVALID,
            "a mipmap is sampled with normalised coordinates"
        );
        let (limits, form) = (self.handle().require_images(true)?, layout.form);
        let unfiltered = if is_in_usm && form == Form::Line && !limits.filters_usm_lines {
            "a 1D image in USM"
        } else if form.has_depth()
            && !limits.filters_depth
            && !self.context.platform().offers_spirv()
        {
            "a volume or an array in a native kernel"
        } else {
            return Ok(());
        };
        require!(
            !sampling.is_linear,
            UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "{self} has no linear filter for {unfiltered}; sample the nearest texel"
        );
        Ok(())
    }

    fn image_over(&self, at: Address, row_pitch: usize, layout: Layout) -> Result<ImageMemory<A>> {
        require!(
            self.context.find(at).is_some(),
            INVALID,
            "{at:#x} is neither image memory nor USM of this context"
        );
        let (row, rows) = (layout.row_bytes(), layout.size[1]);
        let row_pitch = if row_pitch == 0 { row } else { row_pitch };
        let (start, pitch) = self.handle().require_images(true)?.usm_alignment.unwrap_or((1, 1));
        let is_aligned = layout.form == Form::Line || row_pitch.is_multiple_of(pitch);
        require!(
            at.is_multiple_of(start) && is_aligned && row_pitch >= row,
            INVALID,
            "an image in USM starts at a multiple of {start}, and its pitch is a multiple of \
             {pitch} that holds its rows of {row} bytes; these are {at:#x} and {row_pitch}"
        );
        self.context.check_use([at], row_pitch.saturating_mul(rows - 1).saturating_add(row))?;
        Ok(ImageMemory::over(at, row_pitch, self.index, layout))
    }
}
