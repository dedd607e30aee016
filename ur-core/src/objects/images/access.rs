//! The handles by which kernels reach an image. [`urus_compiler::images`] has their kinds.

use once_cell::sync::OnceCell;
use ur_sys::UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT;
use urus_compiler::images::{Channel, Layout, Order, Sampling, Texture, View};

use super::ImageMemory;
use super::memory::Kept;
use crate::backend::Command as Step;
use crate::objects::Context;
use crate::runtime::Memory;
use crate::{Address, MemoryKind, Result, Texels, Transfer, UrAdapter, require};

/// A handle, with all that stands behind it.
pub(super) struct Access<A: UrAdapter> {
    pub handle: usize,
    _parts: Parts<A>,
}

struct Parts<A: UrAdapter> {
    objects: Vec<Kept<A>>,
    descriptions: Vec<Memory<A>>,
}

impl<A: UrAdapter> Access<A> {
    /// A texture, or with no sampling a surface.
    pub fn direct(
        context: &Context<A>,
        image: &ImageMemory<A>,
        sampling: Option<Sampling>,
    ) -> Result<Self> {
        let mut parts = Parts { objects: Vec::new(), descriptions: Vec::new() };
        Ok(Self { handle: parts.add_handles(context, image, &[sampling])?[0], _parts: parts })
    }

    /// A view, for translated kernels. Those that take it as an argument may bring any sampler.
    pub fn view(context: &Context<A>, image: &ImageMemory<A>, is_argument: bool) -> Result<Self> {
        let mut wanted = vec![None];
        let places: [_; Sampling::SLOTS] = std::array::from_fn(|slot| {
            let sampling = is_argument.then(|| Sampling::of_slot(slot).on(&image.layout));
            wanted.iter().position(|it| *it == sampling).unwrap_or_else(|| {
                wanted.push(sampling);
                wanted.len() - 1
            })
        });
        let mut parts = Parts { objects: Vec::new(), descriptions: Vec::new() };
        let handles = parts.add_handles(context, image, &wanted)?;
        let view = View::new(&image.layout, handles[0], places.map(|place| handles[place]));
        let handle = parts.upload(context, image.index, bytemuck::bytes_of(&view))?;
        Ok(Self { handle, _parts: parts })
    }
}

impl<A: UrAdapter> Parts<A> {
    fn add_handles(
        &mut self,
        context: &Context<A>,
        image: &ImageMemory<A>,
        wanted: &[Option<Sampling>],
    ) -> Result<Vec<usize>> {
        let &ImageMemory { ref layout, texels, index, .. } = image;
        if let (None, Texels::Plain { at, row_pitch }) = (A::native_images(), texels) {
            let unsampled = Sampling::default();
            let describe =
                |it: &Option<_>| Texture::new(at, row_pitch, layout, &it.unwrap_or(unsampled));
            let all = Vec::from_iter(wanted.iter().map(describe));
            let first = self.upload(context, index, bytemuck::cast_slice(&all))?;
            return Ok((first..).step_by(size_of::<Texture>()).take(all.len()).collect());
        }
        let driver = A::native_images().expect("the texels are its own");
        let mut add = |sampling: &Option<Sampling>| {
            let create = |it: &_| driver.create_handle(it, texels, layout, sampling.as_ref());
            let kept = context.keep_native(index, Some(image), create)?;
            Ok(self.objects.push_mut(kept).object.handle)
        };
        wanted.iter().map(&mut add).collect()
    }

    fn upload(&mut self, context: &Context<A>, index: usize, bytes: &[u8]) -> Result<Address> {
        let memory = context.opened.allocate(index, MemoryKind::Device, bytes.len())?;
        let (to, from) = (memory.address, bytes.as_ptr() as Address);
        let copy = Step::Transfer(Transfer::Copy { to, from, size: bytes.len() });
        context.opened[index].run_now(|stream| stream.submit(&copy, None))?;
        self.descriptions.push(memory);
        Ok(to)
    }
}

/// What kernels get for an image that is their argument. Each is made when it is first needed.
pub struct ArgumentHandles<A: UrAdapter> {
    view: OnceCell<Access<A>>,
    surface: OnceCell<Access<A>>,
}

impl<A: UrAdapter> ArgumentHandles<A> {
    pub fn new() -> Self {
        Self { view: OnceCell::new(), surface: OnceCell::new() }
    }

    pub fn get(
        &self,
        context: &Context<A>,
        image: &ImageMemory<A>,
        is_spirv: bool,
    ) -> Result<usize> {
        let access = match A::native_images() {
            Some(driver) if driver.compiles_kernels() => return Ok(image.handle()),
            _ if is_spirv => self.view.get_or_try_init(|| Access::view(context, image, true)),
            _ => self.surface.get_or_try_init(|| {
                check_for_native_kernel(&image.layout)?;
                Access::direct(context, image, None)
            }),
        };
        access.map(|it| it.handle)
    }
}

/// DPC++'s code for NVIDIA reads a surface's bytes as the type that the kernel asks for.
fn check_for_native_kernel(&Layout { order, channel, .. }: &Layout) -> Result {
    use Channel::*;
    require!(
        order == Order::Rgba && matches!(channel, I32 | U32 | F16 | F32),
        UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
        "a kernel that was built for the GPU takes RGBA images of half, float or 32-bit integers, \
         not {order:?} in {channel:?}; one that was built as SPIR-V takes any"
    );
    Ok(())
}
