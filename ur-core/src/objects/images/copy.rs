//! Copies to, from and between images.

use ur_sys::*;
use urus_compiler::images::Layout;

use super::ImageMemory;
use crate::backend::Command as Step;
use crate::objects::command::Work;
use crate::objects::kept_memory::addresses_in_transfer;
use crate::objects::{Buffer, Command, ContextDevice, Handle, Place, Rectangle};
use crate::runtime::{Memory, StreamGuard};
use crate::{
    Address, ImageCopy, ImageSide, MemoryKind, Pitched, Result, Texels, Transfer, UrAdapter,
    require,
};

const INVALID_SIZE: ur_result_t = UR_RESULT_ERROR_INVALID_SIZE;

/// One side of a copy.
pub enum ImagePlace<'a, A: UrAdapter> {
    /// An image, and the copy's first texel in it.
    Image(ImagePart<'a, A>, [usize; 3]),
    /// USM or the user's own memory.
    Plain(Rectangle<'a, A>),
}

pub enum ImagePart<'a, A: UrAdapter> {
    Object(&'a Handle<Buffer<A>>),
    Bindless(&'a ImageMemory<A>),
}

/// A copy that the driver makes, with a transfer before or after it if it cannot reach the plain side.
pub struct ImageSteps<A: UrAdapter> {
    before: Option<Transfer<'static>>,
    copy: ImageCopy,
    after: Option<Transfer<'static>>,
    _staging: Option<Memory<A>>,
}

impl<A: UrAdapter> ImageSteps<A> {
    pub fn add_to(&self, stream: &mut StreamGuard<'_, A>) -> Result {
        self.before.map_or(Ok(()), |it| stream.submit(&Step::Transfer(it), None))?;
        stream.submit_image_copy(&self.copy)?;
        self.after.map_or(Ok(()), |it| stream.submit(&Step::Transfer(it), None))
    }

    /// The plain memory that it reads or writes.
    pub fn addresses(&self) -> impl Iterator<Item = Address> {
        let packed = [self.copy.to, self.copy.from].map(|side| match side {
            ImageSide::Packed(at) => Some(at),
            ImageSide::Image { .. } => None,
        });
        let staged =
            [self.before, self.after].into_iter().flatten().flat_map(addresses_in_transfer);
        packed.into_iter().flatten().chain(staged)
    }
}

/// A side that has been checked.
#[derive(Clone, Copy)]
enum Located {
    Native(ImageSide),
    Plain(Pitched),
}

impl<A: UrAdapter> ImageMemory<A> {
    fn locate(&self, origin: [usize; 3]) -> Located {
        let Layout { form, size, .. } = self.layout;
        match self.texels {
            Texels::Native(handle) => Located::Native(ImageSide::Image { handle, form, origin }),
            Texels::Plain { at, row_pitch } => {
                let ([x, y, z], slice_pitch) = (origin, row_pitch * size[1]);
                let at = at + x * self.layout.texel_bytes() + y * row_pitch + z * slice_pitch;
                Located::Plain(Pitched { at, row_pitch, slice_pitch })
            }
        }
    }

    /// Copies all of it to packed memory that its device can reach, or else from there.
    pub fn copy_whole(&self, stream: &mut StreamGuard<'_, A>, at: usize, is_out: bool) -> Result {
        let (extent, texel_bytes) = (self.layout.size, self.layout.texel_bytes());
        match self.locate([0; 3]) {
            Located::Native(image) => {
                let (to, from) = ordered(ImageSide::Packed(at), image, is_out);
                stream.submit_image_copy(&ImageCopy { to, from, extent, texel_bytes })
            }
            Located::Plain(ours) => {
                let ((to, from), size) = (ordered(at, ours.at, is_out), self.layout.bytes());
                stream.submit(&Step::Transfer(Transfer::Copy { to, from, size }), None)
            }
        }
    }
}

fn ordered<T>(first: T, second: T, stays: bool) -> (T, T) {
    if stays { (first, second) } else { (second, first) }
}

impl<A: UrAdapter> Command<'static, A> {
    /// Copies `extent` texels of `texel_bytes` each. Layers are the third dimension.
    pub fn copy_texels(
        device: &ContextDevice<A>,
        [to, from]: [ImagePlace<'_, A>; 2],
        extent: [usize; 3],
        texel_bytes: usize,
    ) -> Result<Self> {
        require!(!extent.contains(&0), INVALID_SIZE, "the region {extent:?} is empty");
        let bytes = [extent[0].saturating_mul(texel_bytes), extent[1], extent[2]];
        let mut this = Self::nothing();
        let mut locate = |place, is_written| match place {
            ImagePlace::Plain(side) => {
                this.locate_box(device, side, bytes, is_written).map(Located::Plain)
            }
            ImagePlace::Image(part, origin) => {
                let image = match part {
                    ImagePart::Bindless(image) => image,
                    ImagePart::Object(object) => {
                        this.uses.push(object.part(0, object.size, is_written));
                        object.image_at(device)?
                    }
                };
                check_region(&image.layout, origin, extent, texel_bytes)?;
                Ok(image.locate(origin))
            }
        };
        let (to, from) = (locate(to, true)?, locate(from, false)?);

        let (mut before, mut after, mut staging) = (None, None, None);
        let mut side = |located, is_written| {
            let given = match located {
                Located::Native(image) => return Ok(image),
                Located::Plain(given) => given,
            };
            let packed = |at| Pitched { at, row_pitch: bytes[0], slice_pitch: bytes[0] * bytes[1] };
            let is_in_reach = (device.context.find(given.at))
                .is_some_and(|it| it.kind != MemoryKind::Device || it.index == device.index);
            if is_in_reach && given == packed(given.at) {
                return Ok(ImageSide::Packed(given.at));
            }
            let memory = device.allocate(MemoryKind::Device, bytes.iter().product())?;
            let at = staging.insert(memory).address;
            let (to, from) = ordered(given, packed(at), is_written);
            let slot = if is_written { &mut after } else { &mut before };
            *slot = Some(Transfer::CopyBox { to, from, extent: bytes });
            Result::Ok(ImageSide::Packed(at))
        };
        this.work = match (to, from) {
            (Located::Plain(to), Located::Plain(from)) => {
                Work::Transfer(Transfer::CopyBox { to, from, extent: bytes })
            }
            _ => {
                let (to, from) = (side(to, true)?, side(from, false)?);
                let copy = ImageCopy { to, from, extent, texel_bytes };
                Work::Images(Box::new(ImageSteps { before, copy, after, _staging: staging }))
            }
        };
        Ok(this)
    }
}

impl<A: UrAdapter> ImagePlace<'_, A> {
    /// The start of the user's memory. A pitch of 0 means "packed".
    pub fn at(address: usize, row_pitch: usize, slice_pitch: usize) -> Self {
        let origin = ur_rect_offset_t::default();
        Self::Plain(Rectangle { place: Place::At(address), origin, row_pitch, slice_pitch })
    }
}

fn check_region(layout: &Layout, origin: [usize; 3], extent: [usize; 3], texel: usize) -> Result {
    let (size, ours) = (layout.size, layout.texel_bytes());
    require!(
        layout.levels == 1,
        UR_RESULT_ERROR_INVALID_VALUE,
        "a mipmap is copied by its levels, each of which has a handle"
    );
    require!(
        ours == texel,
        UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
        "texels of {texel} bytes cannot be copied to or from an image whose texels have {ours}"
    );
    require!(
        (0..3).all(|axis| origin[axis].saturating_add(extent[axis]) <= size[axis]),
        INVALID_SIZE,
        "{extent:?} texels from {origin:?} reach past the image's {size:?}"
    );
    Ok(())
}
