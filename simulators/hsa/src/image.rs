//! The image extension. An image's or a sampler's handle is the address of its descriptor.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use simulated_amdgcn::{Encoding, Resource};
use simulated_device::audit::Live;
use simulated_device::{Out, breach, interpreted, memory};
use urus_compiler::images::{self, Channel, Form, Layout, Order, Sampling, Texture};

use crate::agent::{gpu, model};
use crate::call::*;

const IMAGE: &str = "image";
const SAMPLER: &str = "sampler";

/// What an image's address is a multiple of, as is its row pitch if the caller chooses that.
const ALIGNMENT: usize = 256;
const LARGEST_SIDE: u32 = 16384;
const MOST_SLICES: u32 = 8192;

/// Where an image's texels are. Its rows and slices follow each other.
#[derive(Clone, Copy)]
pub struct Texels {
    address: usize,
    row_pitch: usize,
    pub layout: Layout,
}

/// A descriptor, as kernels read it.
#[repr(C, align(16))]
struct Words([u32; 12]);

type Object = (Box<Words>, Option<Texels>, Live);
static OBJECTS: Mutex<BTreeMap<(&str, usize), Object>> = Mutex::new(BTreeMap::new());

fn add(kind: &'static str, words: [u32; 12], texels: Option<Texels>) -> usize {
    let words = Box::new(Words(words));
    let handle = (&raw const *words).expose_provenance();
    OBJECTS.lock().insert((kind, handle), (words, texels, Live::new(kind)));
    handle
}

fn destroy(kind: &'static str, handle: usize) -> Outcome {
    let gone = OBJECTS.lock().remove(&(kind, handle));
    gone.map(drop).ok_or_else(|| breach!(INVALID_ARGUMENT, "{handle:#x} is not a live {kind}"))
}

impl Texels {
    pub fn of(image: usize) -> Outcome<Self> {
        let texels = OBJECTS.lock().get(&(IMAGE, image)).and_then(|object| object.1);
        texels.ok_or_else(|| breach!(INVALID_ARGUMENT, "{image:#x} is not a live image"))
    }

    /// A layer is the third coordinate.
    pub fn address_of(&self, [x, y, z]: [usize; 3]) -> usize {
        let row = z * self.layout.size[1] + y;
        self.address + row * self.row_pitch + x * self.layout.texel_bytes()
    }

    /// What the interpreter's texture units read, or else the host's build of a kernel.
    fn descriptor(&self) -> [u32; 12] {
        let &Self { address, row_pitch, ref layout } = self;
        if interpreted().is_none() {
            return Texture::new(address, row_pitch, layout, &Sampling::default()).surface.words();
        }
        let (encoding, bytes) = layout.channel.parts();
        let encoding = match encoding {
            images::Encoding::Float => Encoding::Float,
            images::Encoding::Unorm => Encoding::Unorm,
            images::Encoding::Snorm => Encoding::Snorm,
            images::Encoding::Unsigned => Encoding::Unsigned,
            images::Encoding::Signed => Encoding::Signed,
        };
        let (dimensions, channels) = (layout.form.dimensions(), layout.order.channels());
        let size = layout.size;
        Resource { address, row_pitch, size, dimensions, encoding, bytes, channels }.words()
    }
}

/// Answers the extension's questions about an agent.
pub fn describe(attribute: u32, answer: Answer) -> Outcome {
    match attribute {
        // The widths of a line and of a layered one, of a buffer, and the sides of planes.
        0x3000 | 0x3001 => answer.is(LARGEST_SIDE),
        0x3002 => answer.is(u32::MAX),
        0x3003..=0x3006 => answer.is([LARGEST_SIDE; 2]),
        // The sides of a volume, and the layers of an array.
        0x3007 => answer.is([LARGEST_SIDE, LARGEST_SIDE, MOST_SLICES]),
        0x3008 => answer.is(MOST_SLICES),
        // How many images can be read and written at once, and how many samplers used.
        0x3009..=0x300B => answer.is(64_u32),
        _ => unknown(attribute),
    }
}

/// An `hsa_ext_image_descriptor_t`.
#[derive(Debug)]
#[repr(C)]
struct Description {
    geometry: u32,
    sides: [usize; 3],
    layers: usize,
    channel: u32,
    order: u32,
}

impl Description {
    fn layout(&self, agent: usize) -> Outcome<Layout> {
        use Channel::*;
        let forms = [Form::Line, Form::Plane, Form::Volume, Form::Lines, Form::Planes];
        let channel = match self.channel as usize {
            number @ 0..4 => Some([Snorm8, Snorm16, Unorm8, Unorm16][number]),
            number @ 8..16 => Some([I8, I16, I32, U8, U16, U32, F16, F32][number - 8]),
            _ => None,
        };
        let orders = [(1, Order::R), (3, Order::Rg), (8, Order::Rgba)];
        let order = orders.into_iter().find(|it| it.0 == self.order).map(|it| it.1);
        let form = forms
            .get(self.geometry as usize)
            .filter(|_| gpu(agent).is_ok_and(|it| model(it).has_images));
        let (Some(&form), Some(channel), Some(order)) = (form, channel, order) else {
            return Err(breach!(INVALID_ARGUMENT, "{self:?} is not simulated on this agent"));
        };
        let [width, height, depth] = self.sides;
        let size = [width, height, depth.max(self.layers)].map(|it| it.max(1));
        Ok(Layout { form, size, levels: 1, channel, order })
    }
}

#[unsafe(no_mangle)]
extern "C" fn hsa_ext_image_data_get_info(
    agent: usize,
    description: &Description,
    _permission: u32,
    size_and_alignment: Out<[usize; 2]>,
) -> Status {
    call(|| description.layout(agent).map(|it| size_and_alignment.set([it.bytes(), ALIGNMENT])))
}

fn create(layout: Layout, address: usize, row_pitch: Option<usize>) -> Outcome<usize> {
    let is_aligned = |it: usize| it.is_multiple_of(ALIGNMENT);
    if !is_aligned(address) || !row_pitch.is_none_or(is_aligned) {
        return Err(breach!(INVALID_ARGUMENT, "an image at {address:#x}, pitched {row_pitch:?}"));
    }
    let texels = Texels { address, row_pitch: row_pitch.unwrap_or(layout.row_bytes()), layout };
    let end = texels.address_of(layout.size.map(|it| it - 1)) + layout.texel_bytes();
    if !memory::check(address, end - address) {
        return Err(INVALID_ARGUMENT);
    }
    Ok(add(IMAGE, texels.descriptor(), Some(texels)))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_ext_image_create(
    agent: usize,
    description: &Description,
    address: usize,
    _permission: u32,
    image: Out<usize>,
) -> Status {
    call(|| create(description.layout(agent)?, address, None).map(|it| image.set(it)))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_ext_image_create_with_layout(
    agent: usize,
    description: &Description,
    address: usize,
    _permission: u32,
    _linear: u32,
    row_pitch: usize,
    _slice_pitch: usize,
    image: Out<usize>,
) -> Status {
    call(|| create(description.layout(agent)?, address, Some(row_pitch)).map(|it| image.set(it)))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_ext_image_destroy(_agent: usize, image: usize) -> Status {
    release(|| destroy(IMAGE, image))
}

/// The descriptor is the hardware's, as ROCm's runtime fills it.
fn create_sampler(is_normalised: u32, is_linear: u32, modes: [u32; 3]) -> Outcome<usize> {
    // The hardware's numbers for HSA's modes: none, the edge, the border, repeating and mirroring.
    let [x, y, z] = modes.map(|mode| [0, 2, 6, 0, 1].get(mode as usize).ok_or(INVALID_ARGUMENT));
    let mut words = [0; 12];
    words[0] = x? | y? << 3 | z? << 6 | (is_normalised ^ 1) << 15;
    words[2] = is_linear << 20 | is_linear << 22;
    Ok(add(SAMPLER, words, None))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_ext_sampler_create(
    _agent: usize,
    &[is_normalised, is_linear, mode]: &[u32; 3],
    sampler: Out<usize>,
) -> Status {
    call(|| create_sampler(is_normalised, is_linear, [mode; 3]).map(|it| sampler.set(it)))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_ext_sampler_create_v2(
    _agent: usize,
    &[is_normalised, is_linear, x, y, z]: &[u32; 5],
    sampler: Out<usize>,
) -> Status {
    call(|| create_sampler(is_normalised, is_linear, [x, y, z]).map(|it| sampler.set(it)))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_ext_sampler_destroy(_agent: usize, sampler: usize) -> Status {
    release(|| destroy(SAMPLER, sampler))
}
