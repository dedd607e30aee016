//! Images on the host, and what OpenCL's rules say that sampling them gives.

use std::ffi::CString;

use ur_sys::*;

use crate::features::GPU;
use crate::rig::Rig;
use crate::ur::*;

pub type Colour = [f32; 4];

pub const FLOATS: ur_image_format_t =
    format(UR_IMAGE_CHANNEL_ORDER_RGBA, UR_IMAGE_CHANNEL_TYPE_FLOAT);

pub const fn format(
    order: ur_image_channel_order_t,
    channel: ur_image_channel_type_t,
) -> ur_image_format_t {
    ur_image_format_t { channelOrder: order, channelType: channel }
}

/// An image's type and size. Layers are the third dimension.
#[derive(Clone, Copy)]
pub struct Form {
    /// How the names of its kernels end.
    pub name: &'static str,
    pub kind: ur_mem_type_t,
    /// How many dimensions are sampled.
    pub dimensions: usize,
    pub size: [usize; 3],
}

// No two sides are equal, so that a mix-up shows.
pub const LINE: Form = Form::new("line", UR_MEM_TYPE_IMAGE1D, 1, [7, 1, 1]);
pub const PLANE: Form = Form::new("plane", UR_MEM_TYPE_IMAGE2D, 2, [7, 5, 1]);
pub const VOLUME: Form = Form::new("volume", UR_MEM_TYPE_IMAGE3D, 3, [7, 5, 3]);
pub const LINES: Form = Form::new("lines", UR_MEM_TYPE_IMAGE1D_ARRAY, 1, [7, 1, 3]);
pub const PLANES: Form = Form::new("planes", UR_MEM_TYPE_IMAGE2D_ARRAY, 2, [7, 5, 3]);
pub const FORMS: [Form; 5] = [LINE, PLANE, VOLUME, LINES, PLANES];

impl Form {
    const fn new(
        name: &'static str,
        kind: ur_mem_type_t,
        dimensions: usize,
        size: [usize; 3],
    ) -> Self {
        Self { name, kind, dimensions, size }
    }

    pub fn count(&self) -> usize {
        self.size.iter().product()
    }

    pub fn is_layered(&self) -> bool {
        [LINES.kind, PLANES.kind].contains(&self.kind)
    }

    /// Where a texel comes in packed memory.
    pub fn index(&self, [x, y, z]: [usize; 3]) -> usize {
        (z * self.size[1] + y) * self.size[0] + x
    }

    /// The places of all its texels, in that order.
    pub fn places(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        let [width, height, _] = self.size;
        (0..self.count()).map(move |i| [i % width, i / width % height, i / width / height])
    }

    /// A box that is clear of each near side that it can be, and its origin.
    pub fn inner_box(&self) -> (Self, [usize; 3]) {
        let origin = [0, 1, 2].map(|axis| [2, 1, 1][axis].min(self.size[axis] - 1));
        let size = [0, 1, 2].map(|axis| [4, 3, 2][axis].min(self.size[axis] - origin[axis]));
        (Self { size, ..*self }, origin)
    }

    pub fn description(&self) -> ur_image_desc_t {
        let [width, height, depth] = self.size;
        ur_image_desc_t {
            stype: UR_STRUCTURE_TYPE_IMAGE_DESC,
            r#type: self.kind,
            width,
            height: if self.dimensions > 1 { height } else { 0 },
            depth: if self.dimensions > 2 { depth } else { 0 },
            arraySize: if self.is_layered() { depth } else { 0 },
            ..Default::default()
        }
    }

    /// An image of the older kind that starts with these texels.
    #[track_caller]
    pub fn image<T: Plain>(&self, rig: &Rig, format: ur_image_format_t, texels: &[T]) -> Buffer {
        let flags = UR_MEM_FLAG_READ_WRITE | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER;
        let texels = &mut texels.to_vec()[..];
        create!(urMemImageCreate(&rig.context, flags, &format, &self.description(), texels))
    }

    /// As the calls for such images take a place or a size, with a 1D array's layers second.
    fn layers_second(&self, [x, y, z]: [usize; 3]) -> [usize; 3] {
        if self.kind == LINES.kind { [x, z, y] } else { [x, y, z] }
    }

    pub fn origin(&self, place: [usize; 3]) -> ur_rect_offset_t {
        offset_of(self.layers_second(place))
    }

    pub fn region(&self) -> ur_rect_region_t {
        extent_of(self.layers_second(self.size))
    }

    /// All that such an image holds, in texels of `texel_bytes`.
    #[track_caller]
    pub fn download<T: Plain>(&self, rig: &Rig, image: &Buffer, texel_bytes: usize) -> Vec<T> {
        let (mut bytes, start) = (vec![0xeeu8; self.count() * texel_bytes], self.origin([0; 3]));
        ok!(urEnqueueMemImageRead(
            &rig.queue,
            image,
            true,
            start,
            self.region(),
            0,
            0,
            &mut bytes[..]
        ));
        values_of(&bytes)
    }
}

pub fn offset_of(place: [usize; 3]) -> ur_rect_offset_t {
    let [x, y, z] = place.map(|it| it as u64);
    ur_rect_offset_t { x, y, z }
}

pub fn extent_of(size: [usize; 3]) -> ur_rect_region_t {
    let [width, height, depth] = size.map(|it| it as u64);
    ur_rect_region_t { width, height, depth }
}

pub const NO_ADDRESSING: ur_sampler_addressing_mode_t = UR_SAMPLER_ADDRESSING_MODE_NONE;
pub const EDGE: ur_sampler_addressing_mode_t = UR_SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE;
pub const BORDER: ur_sampler_addressing_mode_t = UR_SAMPLER_ADDRESSING_MODE_CLAMP;
pub const REPEAT: ur_sampler_addressing_mode_t = UR_SAMPLER_ADDRESSING_MODE_REPEAT;
pub const MIRROR: ur_sampler_addressing_mode_t = UR_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT;

/// What a sampler does.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub is_normalised: bool,
    pub is_linear: bool,
    pub addressing: [ur_sampler_addressing_mode_t; 3],
}

impl Rule {
    pub fn nearest(mode: ur_sampler_addressing_mode_t) -> Self {
        Self { is_normalised: false, is_linear: false, addressing: [mode; 3] }
    }

    pub fn smooth(mode: ur_sampler_addressing_mode_t) -> Self {
        Self { is_normalised: true, is_linear: true, addressing: [mode; 3] }
    }

    /// The sixteen that OpenCL defines: only normalised coordinates can wrap.
    pub fn all() -> impl Iterator<Item = Self> {
        let with = |mode| {
            (0..4).map(move |i| Self {
                is_normalised: i & 1 != 0,
                is_linear: i & 2 != 0,
                addressing: [mode; 3],
            })
        };
        let all = [NO_ADDRESSING, EDGE, BORDER, REPEAT, MIRROR].into_iter().flat_map(with);
        all.filter(|it| it.is_normalised || ![REPEAT, MIRROR].contains(&it.addressing[0]))
    }

    pub fn description(&self) -> ur_sampler_desc_t {
        ur_sampler_desc_t {
            stype: UR_STRUCTURE_TYPE_SAMPLER_DESC,
            pNext: Null.convert(),
            normalizedCoords: self.is_normalised,
            addressingMode: self.addressing[0],
            filterMode: filter(self.is_linear),
        }
    }

    #[track_caller]
    pub fn sampler(&self, rig: &Rig) -> Sampler {
        create!(urSamplerCreate(&rig.context, &self.description()))
    }

    /// Coordinates in and around an image. None is so near a texel's side that rounding decides.
    pub fn probes(&self, form: Form) -> Vec<Colour> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut coordinate = |probe: usize, axis: usize| {
            let (size, fraction) = (form.size[axis] as i32, 0.05 + 0.9 * random.f32());
            if axis >= form.dimensions {
                // A layer is rounded and then clamped, whatever the rule.
                let is_layer = axis == 2 && form.is_layered();
                return if is_layer {
                    random.i32(-1..=size) as f32 + 0.9 * (fraction - 0.5)
                } else {
                    0.0
                };
            }
            let at = match self.addressing[axis] {
                NO_ADDRESSING => random.i32(0..size - 1) as f32 + 0.55 + 0.4 * fraction,
                _ if probe.is_multiple_of(4) => random.i32(-2 * size..3 * size) as f32 + fraction,
                _ => random.i32(-1..=size) as f32 + fraction,
            };
            if self.is_normalised { at / size as f32 } else { at }
        };
        (0..128).map(|i| [coordinate(i, 0), coordinate(i, 1), coordinate(i, 2), 0.0]).collect()
    }

    /// How far a sample of colours from 0 to 1 may be off. A GPU's weights have 8 bits.
    pub fn tolerance(&self, rig: &Rig, dimensions: usize) -> f32 {
        match self.is_linear {
            true if (GPU.is_offered)(rig) => dimensions as f32 / 256.0,
            true => 2e-5,
            false => 0.0,
        }
    }

    /// The texels along one axis that a coordinate reaches, with their weights. None is the border.
    fn taps(&self, axis: usize, size: usize, at: f32) -> Vec<(Option<usize>, f64)> {
        let at = f64::from(at) * if self.is_normalised { size as f64 } else { 1.0 };
        let size = size as i64;
        let texel = |at: f64| {
            let index = at.floor() as i64;
            let index = match self.addressing[axis] {
                BORDER => index,
                REPEAT => index.rem_euclid(size),
                MIRROR => index.rem_euclid(2 * size).min((-1 - index).rem_euclid(2 * size)),
                _ => index.clamp(0, size - 1),
            };
            (0..size).contains(&index).then_some(index as usize)
        };
        let share = (at - 0.5).rem_euclid(1.0);
        match self.is_linear {
            true => vec![(texel(at - 0.5), 1.0 - share), (texel(at + 0.5), share)],
            false => vec![(texel(at), 1.0)],
        }
    }
}

pub fn filter(is_linear: bool) -> ur_sampler_filter_mode_t {
    if is_linear { UR_SAMPLER_FILTER_MODE_LINEAR } else { UR_SAMPLER_FILTER_MODE_NEAREST }
}

#[derive(Clone)]
pub struct Picture {
    pub form: Form,
    pub texels: Vec<Colour>,
    pub border: Colour,
}

impl Picture {
    /// One of random colours from 0 to 1.
    pub fn new(form: Form, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let texels = (0..form.count()).map(|_| [(); 4].map(|()| random.f32())).collect();
        Self { form, texels, border: [0.0; 4] }
    }

    #[track_caller]
    pub fn image(&self, rig: &Rig) -> Buffer {
        self.form.image(rig, FLOATS, &self.texels)
    }

    /// Copies a box of another picture into this one.
    pub fn paste(&mut self, to: [usize; 3], source: &Self, from: [usize; 3], part: Form) {
        for place in part.places() {
            let moved = |by: [usize; 3]| [0, 1, 2].map(|axis| place[axis] + by[axis]);
            self.texels[self.form.index(moved(to))] = source.texels[source.form.index(moved(from))];
        }
    }

    pub fn sample(&self, rule: Rule, at: Colour) -> Colour {
        let Form { dimensions, size, .. } = self.form;
        let [columns, rows, slices] = [0, 1, 2].map(|axis| match axis < dimensions {
            true => rule.taps(axis, size[axis], at[axis]),
            false => vec![(Some((at[axis].round_ties_even() as usize).min(size[axis] - 1)), 1.0)],
        });
        let mut sum = [0.0; 4];
        for (x, a) in columns {
            for &(y, b) in &rows {
                for &(z, c) in &slices {
                    let place = x.zip(y).zip(z).map(|((x, y), z)| self.form.index([x, y, z]));
                    let colour = place.map_or(self.border, |index| self.texels[index]);
                    (0..4).for_each(|i| sum[i] += a * b * c * f64::from(colour[i]));
                }
            }
        }
        sum.map(|it| it as f32)
    }

    /// Checks what `sample` makes of the rule's probes.
    #[track_caller]
    pub fn check(&self, rig: &Rig, rule: Rule, sample: impl FnOnce(&[Colour]) -> Vec<Colour>) {
        let (probes, what) = (rule.probes(self.form), format!("{} by {rule:?}", self.form.name));
        let tolerance = rule.tolerance(rig, self.form.dimensions);
        check_colours(&what, &probes, &sample(&probes), tolerance, |at| self.sample(rule, at));
    }
}

/// Complains of the first colour that is not what its probe should give.
#[track_caller]
pub fn check_colours(
    what: &str,
    probes: &[Colour],
    found: &[Colour],
    tolerance: f32,
    expected: impl Fn(Colour) -> Colour,
) {
    assert_eq!(probes.len(), found.len());
    for (&at, found) in probes.iter().zip(found) {
        let expected = expected(at);
        if !(0..4).all(|i| (found[i] - expected[i]).abs() <= tolerance) {
            return complain(format!("{what} at {at:?} is {found:?}, not {expected:?}"));
        }
    }
}

/// Runs a kernel whose last argument is `data`, and gives what it leaves there.
#[track_caller]
pub fn transform<T: Plain>(
    rig: &Rig,
    (program, name): (&Program, &str),
    range: &[usize],
    mut arguments: Vec<Argument>,
    data: &[T],
) -> Vec<T> {
    let (name, data) = (CString::new(name).unwrap(), rig.upload(data));
    arguments.push((&data).into());
    Launch::new(&create!(urKernelCreate(program, name.as_c_str())), range, arguments)
        .on(&rig.queue);
    rig.read(&data)
}
