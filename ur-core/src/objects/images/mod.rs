//! Images: their memory, the handles by which kernels reach it, copies, and samplers.
//!
//! An image of the older kind is a [`Buffer`](super::Buffer) whose storage has a layout, so it moves
//! between devices as buffers do. A bindless one is an entry in its context's [`Bindless`] table.

mod access;
mod bindless;
mod copy;
mod memory;
mod sampler;

pub(super) use access::ArgumentHandles;
pub(super) use bindless::Bindless;
pub(super) use copy::ImageSteps;
pub use copy::{ImagePart, ImagePlace};
pub use memory::ImageMemory;
pub(super) use sampler::NativeSamplers;
pub use sampler::Sampler;
use ur_sys::*;
use urus_compiler::images::{Form, Layout};

use super::PlatformDevice;
use crate::{Error, ImageLimits, Result, UrAdapter, require};

impl<A: UrAdapter> PlatformDevice<A> {
    /// Its images. The vendor's own kernels cannot use those in plain memory.
    pub fn images(&self) -> Option<&ImageLimits> {
        let are_usable = A::native_images().is_some() || self.platform.offers_spirv();
        self.extras.images.as_ref().filter(|_| are_usable)
    }

    #[track_caller]
    pub fn require_images(&self, is_bindless: bool) -> Result<&ImageLimits> {
        let kind = if is_bindless { "bindless images" } else { "images" };
        match self.images().filter(|limits| limits.bindless || !is_bindless) {
            Some(limits) => Ok(limits),
            None => Err(Error::unsupported(format_args!("{kind} on {}", self.platform.name))),
        }
    }

    /// Fails unless it can have such an image.
    pub fn check_image(&self, layout: &Layout, is_bindless: bool) -> Result {
        let limits = self.require_images(is_bindless)?;
        let (size, most) = (layout.size, limits.of(layout.form));
        require!(
            (0..3).all(|axis| (1..=most[axis]).contains(&size[axis])),
            UR_RESULT_ERROR_INVALID_IMAGE_SIZE,
            "an image of {size:?} texels is empty, or larger than {most:?}"
        );
        if layout.levels > 1 && !limits.mipmaps {
            return Err(Error::unsupported(format_args!("mipmaps on {}", self.device)));
        }
        let most_levels = size[..layout.form.dimensions()].iter().fold(1, |all, it| all | it);
        require!(
            layout.levels <= most_levels.ilog2() + 1,
            UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "an image of {size:?} texels cannot have {} mipmap levels",
            layout.levels
        );
        require!(
            A::native_images().is_none_or(|driver| driver.has_format(layout)),
            UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
            "{} has no images of {:?} in {:?}",
            self.device,
            layout.order,
            layout.channel
        );
        Ok(())
    }

    /// Fails unless a bindless handle can be made for such an image, in USM or not.
    pub fn check_handle(&self, layout: &Layout, is_sampled: bool, is_in_usm: bool) -> Result {
        self.check_image(layout, true)?;
        // Such a handle leads straight to a texture or surface, which does not reorder channels.
        require!(
            layout.order.is_plain(),
            UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
            "a bindless image's channels are R, RG or RGBA, not {:?}",
            layout.order
        );
        if !is_sampled && layout.levels > 1 {
            return Err(Error::unsupported("an unsampled handle for a whole mipmap"));
        }
        let fits_usm = self.require_images(true)?.usm_alignment.is_some()
            && matches!(layout.form, Form::Line | Form::Plane)
            && layout.levels == 1
            && (is_sampled || A::native_images().is_none_or(|it| it.writes_usm()));
        match is_in_usm && !fits_usm {
            true => {
                Err(Error::unsupported(format_args!("such an image in USM on {}", self.device)))
            }
            false => Ok(()),
        }
    }
}
