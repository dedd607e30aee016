//! What a texture unit knows of an image, and how it converts that image's channels.

use std::array;

use anyhow::{Context, Result};

use crate::number::{Class, F32, Type};

/// What a channel's bits mean. The compiler has a like type, which is not shared: the interpreter
/// judges that compiler's output, and so uses none of its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "graphics APIs have the same names")]
pub enum Encoding {
    Float,
    Unorm,
    Snorm,
    Unsigned,
    Signed,
}

/// An image. Its rows and slices follow each other in memory, and are not tiled.
#[derive(Clone, Copy, Debug)]
pub struct Resource {
    /// A multiple of 256.
    pub address: usize,
    /// The bytes from one row to the next.
    pub row_pitch: usize,
    /// Width, height, and depth or layers.
    pub size: [usize; 3],
    /// How many of those are filtered.
    pub dimensions: usize,
    /// How each channel is stored.
    pub encoding: Encoding,
    /// The size of a channel.
    pub bytes: usize,
    /// 1, 2 or 4.
    pub channels: usize,
}

impl Resource {
    /// Its descriptor, and the four words that ROCm puts after that. The sizes are where AMD's
    /// device library looks for them. The other fields are in places of our own.
    pub fn words(&self) -> [u32; 12] {
        let [width, height, depth] = self.size.map(|it| it as u32 - 1);
        let format = [self.encoding as usize, self.bytes, self.channels, self.dimensions];
        let format = u32::from_le_bytes(format.map(|it| it as u8));
        let [low, high] = [8, 40].map(|shift| (self.address >> shift) as u32);
        let pitch = self.row_pitch as u32;
        [low, high, width | height << 14, format, depth, pitch, 0, 0, 0, 0, width + 1, 0]
    }

    /// Takes apart the descriptor that [`words`](Self::words) made.
    pub(crate) fn read(words: [u32; 8]) -> Result<Self> {
        use Encoding::*;
        let [encoding, bytes, channels, dimensions] = words[3].to_le_bytes().map(usize::from);
        let is_known = [bytes, channels].iter().all(|it| [1, 2, 4].contains(it));
        let encoding = [Float, Unorm, Snorm, Unsigned, Signed].get(encoding).filter(|_| is_known);
        Ok(Self {
            address: (words[0] as usize) << 8 | (words[1] as usize) << 40,
            row_pitch: words[5] as usize,
            size: [words[2] & 0x3FFF, words[2] >> 14, words[4]].map(|it| it as usize + 1),
            dimensions,
            encoding: *encoding.with_context(|| format!("{words:x?} describes no image"))?,
            bytes,
            channels,
        })
    }

    /// What registers of this width hold a channel as.
    pub(crate) fn register(&self, bits: u32) -> Type {
        match self.encoding {
            Encoding::Unsigned => Type::new(Class::Unsigned, bits),
            Encoding::Signed => Type::new(Class::Signed, bits),
            _ => Type { bits, ..F32 },
        }
    }

    /// How a channel is stored, and the number there that stands for 1.
    fn stored(&self) -> (Type, f64) {
        let bits = 8 * self.bytes as u32;
        match self.encoding {
            Encoding::Unorm => (Type::new(Class::Unsigned, bits), f64::from((1 << bits) - 1)),
            Encoding::Snorm => (Type::new(Class::Signed, bits), f64::from((1 << (bits - 1)) - 1)),
            _ => (self.register(bits), 1.0),
        }
    }

    /// `None` outside the image.
    fn locate(&self, place: [i64; 3], channel: usize) -> Option<*mut u8> {
        let within =
            |axis: usize| usize::try_from(place[axis]).ok().filter(|&it| it < self.size[axis]);
        let row = (within(2)? * self.size[1] + within(1)?) * self.row_pitch;
        Some((self.address + row + (within(0)? * self.channels + channel) * self.bytes) as *mut u8)
    }

    /// A texel's channels as a register of this type has them. Outside the image they are zero.
    ///
    /// # Safety
    /// The image's memory is the process's own.
    pub(crate) unsafe fn load(&self, place: [i64; 3], register: Type) -> [u64; 4] {
        let (stored, one) = self.stored();
        array::from_fn(|channel| {
            if channel >= self.channels {
                return register.encode(f64::from(channel == 3)) as u64;
            }
            // SAFETY: the caller's promise.
            let read = |at| unsafe { crate::access::read(at, stored.bits) };
            let raw = self.locate(place, channel).map_or(0, read).into();
            match self.encoding {
                _ if stored == register => raw,
                Encoding::Float => register.encode(stored.float(raw)) as u64,
                Encoding::Unsigned | Encoding::Signed => stored.integer(raw) as u64,
                _ => register.encode((stored.integer(raw) as f64 / one).max(-1.0)) as u64,
            }
        })
    }

    /// Outside the image it does nothing.
    ///
    /// # Safety
    /// As for [`load`](Self::load).
    pub(crate) unsafe fn store(&self, place: [i64; 3], register: Type, texel: [u64; 4]) {
        let (stored, one) = self.stored();
        for (channel, &raw) in texel.iter().enumerate().take(self.channels) {
            let Some(at) = self.locate(place, channel) else { return };
            let bits = match self.encoding {
                _ if stored == register => raw.into(),
                Encoding::Float => stored.encode(register.float(raw)),
                Encoding::Unsigned | Encoding::Signed => stored.saturate(register.integer(raw)),
                _ => stored.encode((register.float(raw).max(-1.0) * one).round_ties_even()),
            };
            // SAFETY: the caller's promise.
            unsafe { crate::access::write(at, stored.bits, bits as u32) };
        }
    }
}
