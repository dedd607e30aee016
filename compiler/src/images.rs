//! Images as translated kernels see them. `prelude/image.h` and `prelude/texture.h` read these layouts.
//!
//! A *surface* gives the bytes of a texel. A *texture* is an image with one sampler. On CUDA both are
//! the driver's objects; elsewhere each is the address of a [`Texture`], which may be HIP's. A kernel's
//! image is the address of a [`View`], but a bindless sampled image is just its texture.

use bytemuck::NoUninit;

/// What one channel of a texel holds. The numbers are those of SPIR-V and of UR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Channel {
    Snorm8 = 0,
    Snorm16 = 1,
    Unorm8 = 2,
    Unorm16 = 3,
    I8 = 7,
    I16 = 8,
    I32 = 9,
    U8 = 10,
    U16 = 11,
    U32 = 12,
    F16 = 13,
    F32 = 14,
}

/// What a channel's bits mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Encoding {
    Float,
    /// From 0 to 1.
    Unorm,
    /// From -1 to 1.
    Snorm,
    Unsigned,
    Signed,
}

impl Channel {
    /// Every one.
    pub const ALL: [Self; 12] = {
        use Channel::*;
        [Snorm8, Snorm16, Unorm8, Unorm16, I8, I16, I32, U8, U16, U32, F16, F32]
    };

    /// Its encoding, and its size in bytes.
    pub fn parts(self) -> (Encoding, usize) {
        match self {
            Self::Snorm8 => (Encoding::Snorm, 1),
            Self::Snorm16 => (Encoding::Snorm, 2),
            Self::Unorm8 => (Encoding::Unorm, 1),
            Self::Unorm16 => (Encoding::Unorm, 2),
            Self::I8 => (Encoding::Signed, 1),
            Self::I16 => (Encoding::Signed, 2),
            Self::I32 => (Encoding::Signed, 4),
            Self::U8 => (Encoding::Unsigned, 1),
            Self::U16 => (Encoding::Unsigned, 2),
            Self::U32 => (Encoding::Unsigned, 4),
            Self::F16 => (Encoding::Float, 2),
            Self::F32 => (Encoding::Float, 4),
        }
    }

    /// What a driver's surface takes it for, which knows nothing of normalised integers.
    pub fn as_stored(self) -> Self {
        match self {
            Self::Snorm8 => Self::I8,
            Self::Snorm16 => Self::I16,
            Self::Unorm8 => Self::U8,
            Self::Unorm16 => Self::U16,
            other => other,
        }
    }

    /// Whether kernels read it as an integer, which cannot be filtered.
    pub fn is_integer(self) -> bool {
        matches!(self.parts().0, Encoding::Signed | Encoding::Unsigned)
    }
}

/// Which colours a texel's channels are. The numbers are SPIR-V's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Order {
    R = 0,
    A = 1,
    Rg = 2,
    Ra = 3,
    Rgba = 5,
    Bgra = 6,
    Argb = 7,
    Intensity = 8,
    Luminance = 9,
    Abgr = 19,
}

/// In a swizzle, a colour that no channel holds.
pub const ZERO: u8 = 4;
/// The same for one that reads as 1.
pub const ONE: u8 = 5;

impl Order {
    /// Every one.
    pub const ALL: [Self; 10] = {
        use Order::*;
        [R, A, Rg, Ra, Rgba, Bgra, Argb, Intensity, Luminance, Abgr]
    };

    /// The channel that holds each of red, green, blue and alpha.
    pub fn swizzle(self) -> [u8; 4] {
        match self {
            Self::R => [0, ZERO, ZERO, ONE],
            Self::A => [ZERO, ZERO, ZERO, 0],
            Self::Rg => [0, 1, ZERO, ONE],
            Self::Ra => [0, ZERO, ZERO, 1],
            Self::Rgba => [0, 1, 2, 3],
            Self::Bgra => [2, 1, 0, 3],
            Self::Argb => [1, 2, 3, 0],
            Self::Abgr => [3, 2, 1, 0],
            Self::Intensity => [0; 4],
            Self::Luminance => [0, 0, 0, ONE],
        }
    }

    /// The colour that each channel stores.
    fn colours(self) -> [u8; 4] {
        let colour = |channel| self.swizzle().iter().position(|&it| it == channel);
        [0, 1, 2, 3].map(|channel| colour(channel).map_or(ZERO, |it| it as u8))
    }

    /// How many channels a texel has: 1, 2 or 4.
    pub fn channels(self) -> usize {
        self.colours().iter().filter(|&&it| it != ZERO).count()
    }

    /// Whether the channels are red, green, blue and alpha, as far as they go.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::R | Self::Rg | Self::Rgba)
    }
}

/// An image's dimensions. The low two bits of its number count those that are sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Form {
    Line = 1,
    Plane = 2,
    Volume = 3,
    Lines = 5,
    Planes = 6,
}

impl Form {
    /// How many dimensions are sampled.
    pub fn dimensions(self) -> usize {
        self as usize & 3
    }

    /// Whether it is an array of layers.
    pub fn is_layered(self) -> bool {
        self as usize > 3
    }

    /// Whether its third side counts, as a depth or as layers.
    pub fn has_depth(self) -> bool {
        self == Self::Volume || self.is_layered()
    }
}

/// All that says how an image's texels lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Layout {
    pub form: Form,
    /// Width, height, and depth or layers. Each is at least 1.
    pub size: [usize; 3],
    /// At least 1. In plain memory each mipmap level comes right after the one before.
    pub levels: u32,
    pub channel: Channel,
    pub order: Order,
}

impl Layout {
    /// The size of a texel.
    pub fn texel_bytes(&self) -> usize {
        self.channel.parts().1 * self.order.channels()
    }

    /// The size of a row of the first level.
    pub fn row_bytes(&self) -> usize {
        self.size[0] * self.texel_bytes()
    }

    /// One mipmap level, as an image of its own.
    pub fn level(&self, level: u32) -> Self {
        let shrink = |axis: usize| match axis < self.form.dimensions() {
            true => (self.size[axis] >> level).max(1),
            false => self.size[axis],
        };
        Self { size: [0, 1, 2].map(shrink), levels: 1, ..*self }
    }

    /// The size of all levels before this one.
    pub fn level_offset(&self, level: u32) -> usize {
        let bytes = |it: Self| it.row_bytes() * it.size[1] * it.size[2];
        (0..level).map(|level| bytes(self.level(level))).sum()
    }

    /// The size of all of it.
    pub fn bytes(&self) -> usize {
        self.level_offset(self.levels)
    }
}

/// What a coordinate outside an image reads. The numbers are those of SPIR-V and of UR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Addressing {
    /// The kernel promises that there is none.
    #[default]
    None,
    Edge,
    Border,
    Repeat,
    Mirror,
}

impl Addressing {
    /// Every one, in the order of their numbers.
    pub const ALL: [Self; 5] = [Self::None, Self::Edge, Self::Border, Self::Repeat, Self::Mirror];
}

/// How an image is sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sampling {
    /// Whether coordinates go from 0 to 1, rather than count texels.
    pub is_normalised: bool,
    /// Whether neighbouring texels are blended.
    pub is_linear: bool,
    /// For each dimension.
    pub addressing: [Addressing; 3],
    /// Whether neighbouring mipmap levels are blended.
    pub blends_levels: bool,
    /// The least and the most level of detail.
    pub level_range: [f32; 2],
    /// The most anisotropy that the filter makes up for.
    pub anisotropy: f32,
}

impl Sampling {
    /// How many samplers an OpenCL kernel can tell apart. A [`View`] has a texture for each.
    pub const SLOTS: usize = 16;

    /// The sampler of one of a view's textures.
    pub fn of_slot(slot: usize) -> Self {
        Self {
            is_normalised: slot & 1 != 0,
            is_linear: slot & 2 != 0,
            addressing: [Addressing::ALL[1 + slot / 4]; 3],
            ..Self::default()
        }
    }

    /// As a kernel takes it, be that translated or built for NVIDIA by DPC++.
    pub fn bits(&self) -> u32 {
        let [x, y, z] = self.addressing.map(|it| it as u32);
        let flags = u32::from(self.is_normalised) | u32::from(self.is_linear) << 1;
        flags | x << 2 | y << 5 | z << 8 | u32::from(self.blends_levels) << 11
    }

    /// What it comes to on an image, where OpenCL leaves the result undefined.
    pub fn on(mut self, layout: &Layout) -> Self {
        self.is_linear &= !layout.channel.is_integer();
        self.blends_levels &= !layout.channel.is_integer();
        for (axis, addressing) in self.addressing.iter_mut().enumerate() {
            let wraps = matches!(addressing, Addressing::Repeat | Addressing::Mirror);
            let is_moot = axis >= layout.form.dimensions() || *addressing == Addressing::None;
            if is_moot || wraps && !self.is_normalised {
                *addressing = Addressing::Edge;
            }
        }
        self
    }
}

/// Stands for the sampler that a bindless image has of its own.
pub(crate) const OWN_SAMPLER: u64 = 1 << 31;

/// A texture in plain memory. It has the shape of HIP's texture object, so that one kernel takes
/// either: twelve words for the image and eight for the sampler, of which AMD leaves some unused.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Texture {
    /// All that HIP's surface object has.
    pub surface: Surface,
    /// As AMD's texture units take it.
    sampler: [u32; 4],
    /// The texture of the next level, if the levels are images of their own.
    coarser: usize,
    level_range: [f32; 2],
}

/// The start of a [`Texture`]. In HIP's objects, only the last word is as it is here.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Surface {
    data: usize,
    row_pitch: usize,
    size: [u32; 3],
    storage: [u8; 4],
    unused: [u32; 3],
    method: Method,
}

/// What a kernel does by itself. If all of it is zero, a texture unit does everything.
#[derive(Clone, Copy, Default, NoUninit)]
#[repr(C)]
struct Method {
    last_level: u8,
    blends_levels: u8,
    blends_texels: u8,
    is_plain: u8,
}

impl Surface {
    /// Readies an object that HIP has made for our kernels.
    pub fn adopt(&mut self) {
        self.method = Method::default();
    }

    /// Its bytes.
    pub fn words(self) -> [u32; 12] {
        bytemuck::cast(self)
    }
}

impl Texture {
    /// One over the image at `data`. A mipmap's rows must be packed.
    pub fn new(data: usize, row_pitch: usize, layout: &Layout, sampling: &Sampling) -> Self {
        const UNNORMALISED: u32 = 1 << 15;
        let (size, storage) = (layout.size.map(|it| it as u32), storage_of(layout));
        let (unused, method) = ([0; 3], Method::default());
        let mut this = Self {
            surface: Surface { data, row_pitch, size, storage, unused, method },
            sampler: [if sampling.is_normalised { 0 } else { UNNORMALISED }, 0, 0, 0],
            coarser: 0,
            level_range: [0.0; 2],
        };
        this.adopt(sampling, layout.levels, 0, sampling.is_linear);
        this.surface.method.is_plain = 1;
        this
    }

    /// Adds to an object that HIP has made what HIP cannot do. It is the first of this many `levels`,
    /// and `coarser` is the next or 0. With `blends_texels`, its own sampler has no filter.
    pub fn adopt(&mut self, sampling: &Sampling, levels: u32, coarser: usize, blends_texels: bool) {
        // HIP 6.3 gives every dimension the mode of the first. The numbers are the hardware's.
        let [x, y, z] = sampling.addressing.map(|addressing| match addressing {
            Addressing::Repeat => 0,
            Addressing::Mirror => 1,
            Addressing::None | Addressing::Edge => 2,
            Addressing::Border => 6,
        });
        self.sampler[0] = self.sampler[0] & !0o777 | x | y << 3 | z << 6;
        (self.coarser, self.level_range) = (coarser, sampling.level_range);
        self.surface.method = Method {
            last_level: (levels - 1) as u8,
            blends_levels: u8::from(sampling.blends_levels && levels > 1),
            blends_texels: blends_texels.into(),
            is_plain: 0,
        };
    }

    /// What it was [given](Self::adopt) as its next level.
    pub fn coarser(&self) -> usize {
        self.coarser
    }
}

/// An image as a kernel's argument, or behind an unsampled bindless handle.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct View {
    surface: usize,
    textures: [usize; Sampling::SLOTS],
    /// The answers to a kernel's queries: the size, the channel and the order.
    facts: [u32; 5],
    storage: [u8; 4],
    swizzle: [u8; 4],
    colours: [u8; 4],
}

impl View {
    /// `textures` may be null if no kernel can pair it with a sampler.
    pub fn new(layout: &Layout, surface: usize, textures: [usize; Sampling::SLOTS]) -> Self {
        let [width, height, depth] = layout.size.map(|it| it as u32);
        Self {
            surface,
            textures,
            facts: [width, height, depth, layout.channel as u32, layout.order as u32],
            storage: storage_of(layout),
            swizzle: layout.order.swizzle(),
            colours: layout.order.colours(),
        }
    }
}

fn storage_of(layout: &Layout) -> [u8; 4] {
    let (encoding, bytes) = layout.channel.parts();
    [encoding as u8, bytes as u8, layout.order.channels() as u8, layout.texel_bytes() as u8]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_undoes_the_swizzle_of_a_read() {
        assert_eq!(Order::Argb.colours(), [3, 0, 1, 2]);
        assert_eq!(Order::Ra.colours(), [0, 3, ZERO, ZERO]);
        assert_eq!(Order::ALL.map(Order::channels), [1, 1, 2, 2, 4, 4, 4, 1, 1, 4]);
    }

    #[test]
    fn a_texture_has_its_sampler_where_hip_has() {
        assert_eq!((std::mem::offset_of!(Texture, sampler), size_of::<Texture>()), (48, 80));
    }

    #[test]
    fn levels_halve_all_but_the_layers() {
        let (channel, order) = (Channel::F16, Order::Rg);
        let planes = Layout { form: Form::Planes, size: [5, 2, 3], levels: 3, channel, order };
        assert_eq!([1, 2].map(|it| planes.level(it).size), [[2, 1, 3], [1, 1, 3]]);
        assert_eq!(planes.bytes(), 4 * (30 + 6 + 3));
        assert_eq!(Layout { form: Form::Volume, ..planes }.level(1).size, [2, 1, 1]);
    }
}
