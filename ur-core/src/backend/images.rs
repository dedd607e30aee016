//! What a backend supplies if its images are the driver's.

use urus_compiler::images::{Form, Layout, Sampling};

use super::{Address, NativeObject, UrAdapter};
use crate::{Error, Result};

/// The largest images of a device, in texels, and what else they may be.
#[derive(Clone, Copy, Debug)]
pub struct ImageLimits {
    /// The width of one with one dimension.
    pub line: usize,
    /// The width and height of one with two.
    pub plane: [usize; 2],
    /// The sides of one with three.
    pub volume: [usize; 3],
    /// The layers of an array.
    pub layers: usize,
    /// Whether kernels can take images by handles in memory.
    pub bindless: bool,
    /// Whether those can be mipmaps.
    pub mipmaps: bool,
    /// The most anisotropy that a filter makes up for, or 1.
    pub anisotropy: u32,
    /// If a sampled image can lie in USM, what its address and its row pitch are multiples of.
    pub usm_alignment: Option<(usize, usize)>,
    /// Whether such an image can be filtered even if it has only one dimension.
    pub filters_usm_lines: bool,
    /// Whether the hardware filters volumes and layers. If not, only kernels from SPIR-V make up for it.
    pub filters_depth: bool,
}

impl ImageLimits {
    /// For images in plain memory.
    pub const IN_SOFTWARE: Self = Self {
        line: 1 << 22,
        plane: [1 << 16; 2],
        volume: [1 << 14; 3],
        layers: 2048,
        bindless: true,
        mipmaps: true,
        anisotropy: 1,
        usm_alignment: Some((4, 4)),
        filters_usm_lines: true,
        filters_depth: true,
    };

    /// The largest size of an image of this form.
    pub fn of(&self, form: Form) -> [usize; 3] {
        let [width, height] = self.plane;
        match form {
            Form::Line => [self.line, 1, 1],
            Form::Lines => [self.line, 1, self.layers],
            Form::Plane => [width, height, 1],
            Form::Planes => [width, height, self.layers],
            Form::Volume => self.volume,
        }
    }
}

/// Where an image's texels are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Texels {
    /// In an image of the driver's, with this handle.
    Native(usize),
    /// In plain memory. Each slice comes right after the one before.
    #[allow(missing_docs)]
    Plain { at: Address, row_pitch: usize },
}

/// A copy of a box of texels. At least one side is an image.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct ImageCopy {
    pub to: ImageSide,
    pub from: ImageSide,
    /// In texels. Layers are the third dimension.
    pub extent: [usize; 3],
    pub texel_bytes: usize,
}

/// One side of an [`ImageCopy`].
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum ImageSide {
    Image {
        handle: usize,
        form: Form,
        origin: [usize; 3],
    },
    /// USM that the device can reach, with no gaps between the rows.
    Packed(Address),
}

/// A driver's images. The core has checked every size against the [`ImageLimits`], and drops an
/// object only after all that were made from it, once no work can use it.
pub trait NativeImages<A: UrAdapter>: Sync {
    /// Whether the driver compiles the kernels' use of images. If so, they take its images and
    /// [samplers](Self::create_sampler) as arguments. If not, they take surfaces and textures, as
    /// [`urus_compiler::images`] describes.
    fn compiles_kernels(&self) -> bool;

    /// Whether an image in USM can have an unsampled handle too.
    fn writes_usm(&self) -> bool {
        false
    }

    /// Whether it has images of this format.
    fn has_format(&self, layout: &Layout) -> bool;

    /// Allocates an image.
    fn allocate(
        &self,
        context: &A::Context,
        layout: &Layout,
        is_bindless: bool,
    ) -> Result<NativeObject>;

    /// The handle of one level of a mipmap, which lasts as long as that.
    fn level(&self, context: &A::Context, mipmap: usize, level: u32) -> Result<usize> {
        let _ = (context, mipmap, level);
        Err(Error::unsupported("mipmaps"))
    }

    /// A handle through which kernels sample an image, or with no sampling read and write it.
    fn create_handle(
        &self,
        context: &A::Context,
        texels: Texels,
        layout: &Layout,
        sampling: Option<&Sampling>,
    ) -> Result<NativeObject>;

    /// A sampler as a kernel's argument, if the driver [compiles kernels](Self::compiles_kernels).
    fn create_sampler(&self, context: &A::Context, sampling: &Sampling) -> Result<NativeObject> {
        let _ = (context, sampling);
        Err(Error::unsupported("samplers as objects"))
    }

    /// Adds a copy to a stream.
    ///
    /// # Safety
    /// As for [`UrAdapter::submit`].
    unsafe fn copy(&self, stream: &A::Stream, copy: &ImageCopy) -> Result;
}
