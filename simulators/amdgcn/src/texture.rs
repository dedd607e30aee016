//! The instructions of the texture units: loads, stores, and samples of an image's first level.

use std::array;

use anyhow::{Context, Result, bail, ensure};

use crate::number::{F32, Type, U32, ones};
use crate::operand::{Place, Source};
use crate::resource::Resource;
use crate::text::{Line, Term};
use crate::wave::Wave;

/// A unit knows a coordinate to this fraction of a texel.
const STEPS: f64 = 256.0;

pub struct TextureAccess {
    action: Action,
    /// The first register of the texel, and the channels that it and the next ones hold.
    data: usize,
    channels: Vec<usize>,
    /// 32, or 16 if a register holds two channels.
    bits: u32,
    /// x, y, and z or the layer.
    coordinates: [Source; 3],
    /// The first scalar register of the image's descriptor.
    resource: usize,
}

#[derive(Clone, Copy)]
enum Action {
    Load,
    Store,
    /// With the first scalar register of the sampler.
    Sample(usize),
}

impl TextureAccess {
    /// `None` if it is another kind of instruction.
    pub fn decode(line: &Line) -> Result<Option<Self>> {
        let Some(verb) = line.mnemonic.strip_prefix("image_") else { return Ok(None) };
        let (mut vectors, mut scalars) = (Vec::new(), Vec::new());
        for operand in &line.operands {
            match operand.term {
                Term::Vector(first) => vectors.push(first..first + operand.words),
                Term::Scalar(first) => scalars.push(first),
                _ => bail!("{operand:?} is not a register"),
            }
        }
        let (action, resource) = match (verb, &scalars[..]) {
            ("load", &[resource]) => (Action::Load, resource),
            ("store", &[resource]) => (Action::Store, resource),
            ("sample_lz", &[resource, sampler]) => (Action::Sample(sampler), resource),
            _ => bail!("it is not simulated"),
        };
        let is_sample = matches!(action, Action::Sample(_));
        line.allow(&["dmask", "dim", "d16", "a16", if is_sample { "" } else { "unorm" }])?;
        let is_given = match line.modifier("dim").and_then(|it| it.strip_prefix("SQ_RSRC_IMG_")) {
            Some("1D") => [true, false, false],
            Some("2D") => [true, true, false],
            Some("1D_ARRAY") => [true, false, true],
            Some("3D" | "2D_ARRAY") => [true; 3],
            _ => bail!("its dimensions are not simulated"),
        };
        let mut vectors = vectors.into_iter();
        let data = vectors.next().context("it has no data")?.start;
        let bits_if = |modifier| if line.modifier(modifier).is_some() { 16 } else { 32 };
        let kind = Type { bits: bits_if("a16"), ..if is_sample { F32 } else { U32 } };
        let mut address = vectors.flatten().flat_map(|number| {
            let whole = Source::of(Place::Vector(number), kind);
            (0..32).step_by(kind.bits as usize).map(move |shift| whole.within(shift, kind))
        });
        let mut coordinates = [Source::of(Place::Constant(0), kind); 3];
        for axis in (0..3).filter(|&axis| is_given[axis]) {
            coordinates[axis] = address.next().context("it has too few coordinates")?;
        }
        let mask = line.number("dmask")?;
        Ok(Some(Self {
            action,
            data,
            channels: (0..4).filter(|channel| mask >> channel & 1 == 1).collect(),
            bits: bits_if("d16"),
            coordinates,
            resource,
        }))
    }

    /// # Safety
    /// An image's memory is the process's own: nothing in it is safe from the instruction.
    pub unsafe fn run(&self, wave: &mut Wave) -> Result<()> {
        if wave.active().next().is_none() {
            return Ok(());
        }
        let image = Resource::read(array::from_fn(|word| wave.scalar(self.resource + word)))?;
        let (register, mask) = (image.register(self.bits), ones(self.bits));
        // Each channel, with its register and its place in that.
        let slots = self.channels.iter().zip(0..).map(|(&channel, index): (_, u32)| {
            (channel, self.data + (index * self.bits / 32) as usize, index * self.bits % 32)
        });
        for lane in wave.active() {
            let given = self.coordinates.map(|it| it.read(wave, lane, 0));
            let place = given.map(|it| it as i64);
            // SAFETY: the caller's promise.
            let texel = unsafe {
                match self.action {
                    Action::Load => image.load(place, register),
                    Action::Sample(first) => {
                        let sampler = array::from_fn(|word| wave.scalar(first + word));
                        let at = given.map(|it| self.coordinates[0].kind.float(it));
                        sample(&image, sampler, at, register)?
                    }
                    Action::Store => {
                        let mut texel = [0; 4];
                        for (channel, number, shift) in slots.clone() {
                            texel[channel] = u64::from(wave.vectors[number][lane] >> shift) & mask;
                        }
                        image.store(place, register, texel);
                        continue;
                    }
                }
            };
            for (channel, number, shift) in slots.clone() {
                let word = &mut wave.vectors[number][lane];
                *word = *word & !(mask << shift) as u32 | ((texel[channel] & mask) << shift) as u32;
            }
        }
        Ok(())
    }
}

/// The sampler's fields are those of AMD's instruction set manuals.
///
/// # Safety
/// As for [`Resource::load`].
unsafe fn sample(
    image: &Resource,
    sampler: [u32; 4],
    at: [f64; 3],
    register: Type,
) -> Result<[u64; 4]> {
    let is_linear = sampler[2] >> 20 & 3 != 0;
    let [x, y, z] = [0, 1, 2].map(|axis| taps(image, sampler[0], is_linear, axis, at[axis]));
    let (x, y, z) = (x?, y?, z?);
    if !is_linear {
        // SAFETY: the caller vouches for the image.
        return Ok(unsafe { image.load([x[0].0, y[0].0, z[0].0], register) });
    }
    ensure!(register.is_float(), "integers cannot be filtered");
    let mut sum = [0.0; 4];
    for corner in 0..8 {
        let corner = [x[corner & 1], y[corner >> 1 & 1], z[corner >> 2]];
        let weight: f64 = corner.iter().map(|it| it.1).product();
        if weight != 0.0 {
            // SAFETY: as above.
            let texel = unsafe { image.load(corner.map(|it| it.0), F32) };
            sum = array::from_fn(|channel| sum[channel] + weight * F32.float(texel[channel]));
        }
    }
    Ok(sum.map(|it| register.encode(it) as u64))
}

/// The two texels along one axis that a coordinate reaches, with their weights.
fn taps(
    image: &Resource,
    modes: u32,
    is_linear: bool,
    axis: usize,
    at: f64,
) -> Result<[(i64, f64); 2]> {
    let size = image.size[axis] as i64;
    if axis >= image.dimensions {
        return Ok([((at.round_ties_even() as i64).clamp(0, size - 1), 1.0), (0, 0.0)]);
    }
    let is_normalised = modes >> 15 & 1 == 0;
    let at = at * if is_normalised { size as f64 } else { 1.0 } - if is_linear { 0.5 } else { 0.0 };
    let at = (at * STEPS).round() / STEPS;
    let address = |index: i64| match modes >> (3 * axis) & 7 {
        0 if is_normalised => Ok(index.rem_euclid(size)),
        1 if is_normalised => Ok(index.rem_euclid(2 * size).min((!index).rem_euclid(2 * size))),
        2 => Ok(index.clamp(0, size - 1)),
        6 => Ok(index),
        mode => bail!("addressing mode {mode} is not simulated for these coordinates"),
    };
    let (first, share) = (at.floor() as i64, at - at.floor());
    Ok([(address(first)?, 1.0 - share), (address(first.saturating_add(1))?, share)])
}
