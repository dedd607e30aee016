//! The texels of an image on one device.

use std::sync::Arc;

use urus_compiler::images::Layout;

use crate::objects::Context;
use crate::runtime::{Disposal, DriverContext, Memory, Retiring};
use crate::{ALLOCATION_ALIGNMENT, Address, MemoryKind, NativeObject, Result, Texels, UrAdapter};

pub struct ImageMemory<A: UrAdapter> {
    pub layout: Layout,
    pub texels: Texels,
    /// The position of its device in the context.
    pub index: usize,
    pub(super) owner: Owner<A>,
}

pub(super) enum Owner<A: UrAdapter> {
    Memory(Memory<A>),
    Native(Kept<A>),
    /// The user, or the mipmap that it is a level of.
    Other,
}

/// An object of the driver's, with what it must not outlive.
pub(super) struct Native<A: UrAdapter> {
    pub object: NativeObject,
    _made_from: Option<Arc<Self>>,
    _driver: Arc<DriverContext<A>>,
}

/// One that stays until submitted work has ended.
pub(super) type Kept<A> = Retiring<A, Arc<Native<A>>>;

impl<A: UrAdapter> Context<A> {
    /// Makes an object on the device at `index`, from the image `source` if any.
    pub(super) fn keep_native(
        &self,
        index: usize,
        source: Option<&ImageMemory<A>>,
        mut make: impl FnMut(&A::Context) -> Result<NativeObject>,
    ) -> Result<Kept<A>> {
        let opened = &self.opened[index];
        let object = opened.with_room(|| opened.driver.call(&mut make))?;
        let _made_from = source.and_then(ImageMemory::native);
        let native = Native { object, _made_from, _driver: opened.driver.clone() };
        Ok(self.opened.guard(index, Disposal::WhenDeviceIsIdle, Arc::new(native)))
    }
}

impl<A: UrAdapter> ImageMemory<A> {
    /// The layout must have been [checked](crate::objects::PlatformDevice::check_image).
    pub fn allocate(
        context: &Context<A>,
        index: usize,
        layout: Layout,
        is_bindless: bool,
    ) -> Result<Self> {
        let (texels, owner) = match A::native_images() {
            Some(driver) => {
                let allocate = |native: &_| driver.allocate(native, &layout, is_bindless);
                let image = context.keep_native(index, None, allocate)?;
                (Texels::Native(image.object.handle), Owner::Native(image))
            }
            None => {
                // The gap gives a mipmap another handle than its first level.
                let gap = if layout.levels > 1 { ALLOCATION_ALIGNMENT } else { 0 };
                let size = gap + layout.bytes();
                let memory = context.opened.allocate(index, MemoryKind::Device, size)?;
                let (at, row_pitch) = (memory.address + gap, layout.row_bytes());
                (Texels::Plain { at, row_pitch }, Owner::Memory(memory))
            }
        };
        Ok(Self { layout, texels, index, owner })
    }

    /// An image of the driver's that stays the user's.
    pub fn borrowed(handle: usize, index: usize, layout: Layout) -> Self {
        Self { layout, texels: Texels::Native(handle), index, owner: Owner::Other }
    }

    /// An image over the user's memory.
    pub(super) fn over(at: Address, row_pitch: usize, index: usize, layout: Layout) -> Self {
        Self { layout, texels: Texels::Plain { at, row_pitch }, index, owner: Owner::Other }
    }

    /// One of a mipmap's levels.
    pub(super) fn level(&self, context: &Context<A>, level: u32) -> Result<Self> {
        let (layout, index) = (self.layout.level(level), self.index);
        let Texels::Native(mipmap) = self.texels else {
            let at = self.first_texel() + self.layout.level_offset(level);
            return Ok(Self::over(at, layout.row_bytes(), index, layout));
        };
        let driver = A::native_images().expect("it has made the mipmap");
        // It needs no destroying, but what is made from it must keep the mipmap.
        let find = |native: &_| Ok(NativeObject::new(driver.level(native, mipmap, level)?, ()));
        let found = context.keep_native(index, Some(self), find)?;
        let texels = Texels::Native(found.object.handle);
        Ok(Self { layout, texels, index, owner: Owner::Native(found) })
    }

    /// The number by which the user knows it: the driver's, if it is the driver's.
    pub fn handle(&self) -> usize {
        match &self.owner {
            Owner::Memory(memory) => memory.address,
            _ => self.first_texel(),
        }
    }

    fn first_texel(&self) -> usize {
        let (Texels::Native(at) | Texels::Plain { at, .. }) = self.texels;
        at
    }

    fn native(&self) -> Option<Arc<Native<A>>> {
        if let Owner::Native(kept) = &self.owner { Some(Arc::clone(kept)) } else { None }
    }
}
