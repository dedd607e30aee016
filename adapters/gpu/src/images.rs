//! Images as a driver's arrays, with its textures and surfaces over them.

use std::sync::Arc;

use ur_core::images::{Layout, Sampling};
use ur_core::{Address, ImageCopy, ImageSide, NativeImages, NativeObject, Result, Texels};

use crate::{Context, Driver, Gpu, Stream, StreamHandle};

/// The calls of a driver whose GPUs have texture units. [`Driver`]'s promises hold for them too.
pub trait TextureDriver: Driver {
    /// Whether kernels can write through a texture as they do through a surface. If so, an image in
    /// plain memory, which can have no surface, gets a texture as its unsampled handle.
    const WRITES_TEXTURES: bool = false;

    /// Allocates an image of one level, which may get a surface.
    fn create_array(layout: &Layout) -> Result<usize>;
    /// Frees it.
    fn destroy_array(array: usize) -> Result;
    /// Allocates an image of several levels.
    fn create_mipmap(layout: &Layout) -> Result<usize>;
    /// Frees it, with its levels.
    fn destroy_mipmap(mipmap: usize) -> Result;
    /// The array that is one of its levels.
    fn mipmap_level(mipmap: usize, level: u32) -> Result<usize>;
    /// A handle through which kernels read and write an array.
    fn create_surface(texels: Texels, layout: &Layout) -> Result<usize>;
    /// Ends it.
    fn destroy_surface(surface: usize) -> Result;
    /// A handle through which kernels sample an array, a mipmap or plain memory.
    fn create_texture(texels: Texels, layout: &Layout, sampling: &Sampling) -> Result<usize>;
    /// Ends it.
    fn destroy_texture(texture: usize) -> Result;
    /// Adds a copy to a stream.
    ///
    /// # Safety
    /// As for [`UrAdapter::submit`](ur_core::UrAdapter::submit).
    unsafe fn copy_texels(stream: StreamHandle, copy: &ImageCopy) -> Result;
}

/// An array's width, height, and depth or layers. Drivers tell its form by which of them are 0.
pub fn array_sides(&Layout { form, size: [width, height, depth], .. }: &Layout) -> [usize; 3] {
    [
        width,
        if form.dimensions() > 1 { height } else { 0 },
        if form.has_depth() { depth } else { 0 },
    ]
}

/// One side of a copy as drivers take it, with 0 for what it does not have.
#[derive(Clone, Copy)]
pub struct CopySide {
    /// An array's handle.
    pub array: usize,
    /// Plain memory.
    pub address: Address,
    /// The first texel. Along a row, it counts bytes.
    pub origin: [usize; 3],
}

impl CopySide {
    /// The destination of a copy, and then its source.
    pub fn both(copy: &ImageCopy) -> [Self; 2] {
        [copy.to, copy.from].map(|side| match side {
            ImageSide::Image { handle, origin: [x, y, z], .. } => {
                Self { array: handle, address: 0, origin: [x * copy.texel_bytes, y, z] }
            }
            ImageSide::Packed(address) => Self { array: 0, address, origin: [0; 3] },
        })
    }
}

/// What [`Driver::images`] gives for a [`TextureDriver`].
pub struct Textures;

impl<D: TextureDriver> NativeImages<Gpu<D>> for Textures {
    fn compiles_kernels(&self) -> bool {
        false
    }

    /// Kernels put the channels in their order, so only the number of those matters.
    fn has_format(&self, _: &Layout) -> bool {
        true
    }

    fn writes_usm(&self) -> bool {
        D::WRITES_TEXTURES
    }

    fn allocate(
        &self,
        context: &Arc<Context<D>>,
        layout: &Layout,
        _: bool,
    ) -> Result<NativeObject> {
        context.enter()?;
        Ok(match layout.levels {
            1 => context.own(D::create_array(layout)?, D::destroy_array),
            _ => context.own(D::create_mipmap(layout)?, D::destroy_mipmap),
        })
    }

    fn level(&self, context: &Arc<Context<D>>, mipmap: usize, level: u32) -> Result<usize> {
        context.enter()?;
        D::mipmap_level(mipmap, level)
    }

    fn create_handle(
        &self,
        context: &Arc<Context<D>>,
        texels: Texels,
        layout: &Layout,
        sampling: Option<&Sampling>,
    ) -> Result<NativeObject> {
        context.enter()?;
        Ok(match sampling {
            // See `WRITES_TEXTURES`. Like a surface, it must give the channels as they are stored.
            None if matches!(texels, Texels::Plain { .. }) => {
                let stored = Layout { channel: layout.channel.as_stored(), ..*layout };
                let texture = D::create_texture(texels, &stored, &Sampling::default())?;
                context.own(texture, D::destroy_texture)
            }
            None => context.own(D::create_surface(texels, layout)?, D::destroy_surface),
            Some(it) => context.own(D::create_texture(texels, layout, it)?, D::destroy_texture),
        })
    }

    unsafe fn copy(&self, stream: &Stream<D>, copy: &ImageCopy) -> Result {
        // SAFETY: the caller vouches for both sides.
        unsafe { D::copy_texels(stream.enter()?, copy) }
    }
}
