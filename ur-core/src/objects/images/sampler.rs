//! A sampler, which a kernel takes beside an image.

use std::collections::HashMap;

use ur_sys::*;
use urus_compiler::images::Sampling;

use super::memory::Kept;
use crate::objects::handle::object;
use crate::objects::{Context, ContextDevice, Handle, Shared};
use crate::runtime::sync::Mutex;
use crate::{Argument, Result, UrAdapter};

pub struct Sampler<A: UrAdapter> {
    pub sampling: Sampling,
    /// As a translated kernel takes it.
    bits: [u8; 8],
    /// As DPC++'s code for NVIDIA takes it, which reads all the higher bits as one addressing mode.
    native_bits: [u8; 4],
    pub context: Shared<Context<A>>,
}
object!(Sampler, ur_sampler_handle_t_, "sampler", UR_RESULT_ERROR_INVALID_SAMPLER, b"SMPL");

/// The driver's samplers, by device and bits. They are few, so a context keeps them to its end.
pub struct NativeSamplers<A: UrAdapter>(Mutex<HashMap<(usize, u32), Kept<A>>>);

impl<A: UrAdapter> NativeSamplers<A> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }
}

impl<A: UrAdapter> Sampler<A> {
    pub fn create(context: &Handle<Context<A>>, sampling: Sampling) -> Result<Self> {
        context.devices[0].require_images(false)?;
        let bits = u64::from(sampling.bits()).to_le_bytes();
        let native_bits = (sampling.bits() & 0b1_1111).to_le_bytes();
        Ok(Self { sampling, bits, native_bits, context: context.share() })
    }

    pub(in crate::objects) fn as_argument(
        &self,
        device: &ContextDevice<A>,
        is_spirv: bool,
    ) -> Result<Argument<'_>> {
        let Some(driver) = A::native_images().filter(|driver| driver.compiles_kernels()) else {
            return Ok(Argument::Value(if is_spirv { &self.bits } else { &self.native_bits }));
        };
        let (known, key) = (&device.context.samplers.0, (device.index, self.sampling.bits()));
        if let Some(kept) = known.lock().get(&key) {
            return Ok(Argument::Address(kept.object.handle));
        }
        let create = |native: &_| driver.create_sampler(native, &self.sampling);
        // If another thread has made one meanwhile, this one goes, after the lock.
        let mut made = Some(device.context.keep_native(device.index, None, create)?);
        let mut known = known.lock();
        let kept = known.entry(key).or_insert_with(|| made.take().expect("it was just made"));
        Ok(Argument::Address(kept.object.handle))
    }
}
