//! A wavefront's registers and private memory.

use std::iter;

use crate::number::ones;

// Scalar registers that have names. Those up to `EXEC` have the hardware's numbers.
pub const VCC: usize = 106;
pub const TTMP: usize = 108;
pub const M0: usize = 124;
pub const EXEC: usize = 126;
pub const SCC: usize = 128;
/// It reads as zero, and forgets what is written.
pub const NULL: usize = 130;
/// The accumulation registers follow the vector registers.
pub const ACCUMULATORS: usize = 256;

/// Where local and private memory appear among flat addresses. Each has 4 GiB.
pub const SHARED_APERTURE: u64 = 1 << 48;
pub const PRIVATE_APERTURE: u64 = 2 << 48;

/// What registers and memory hold until they are written.
pub const JUNK: u8 = 0xCD;
const JUNK_WORD: u32 = u32::from_ne_bytes([JUNK; 4]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Running,
    AtBarrier,
    Ended,
}

pub struct Wave {
    pub state: State,
    /// The address of the next instruction.
    pub next: u64,
    /// 32 or 64.
    pub width: u32,
    /// Which operands have `M0` added to their number: the first three bits are for the sources,
    /// and the fourth for the result.
    pub indexed: u8,
    scalars: [u32; NULL + 2],
    pub vectors: Vec<[u32; 64]>,
    private: Vec<u8>,
}

impl Wave {
    pub fn new(width: u32, vectors: usize, private_bytes: usize) -> Self {
        let mut scalars = [JUNK_WORD; NULL + 2];
        scalars[SCC..].fill(0);
        let vectors = vec![[JUNK_WORD; 64]; vectors];
        let private = vec![JUNK; private_bytes * width as usize];
        Self { state: State::Ended, next: 0, width, indexed: 0, scalars, vectors, private }
    }

    /// A scalar register, with its neighbour above.
    pub fn pair(&self, number: usize) -> u64 {
        u64::from(self.scalars[number]) | u64::from(self.scalars[number + 1]) << 32
    }

    pub fn scalar(&self, number: usize) -> u32 {
        self.scalars[number]
    }

    /// Sets one register, or two for over 32 `bits`.
    pub fn set_scalar(&mut self, number: usize, bits: u32, value: u64) {
        if number != NULL {
            self.scalars[number] = value as u32;
            if bits > 32 {
                self.scalars[number + 1] = (value >> 32) as u32;
            }
        }
    }

    /// The bit for each lane that starts at a scalar register.
    pub fn mask(&self, number: usize) -> u64 {
        self.pair(number) & ones(self.width)
    }

    /// The lanes that are switched on.
    pub fn active(&self) -> impl Iterator<Item = usize> + use<> {
        lanes(self.mask(EXEC))
    }

    pub fn private(&mut self, lane: usize) -> &mut [u8] {
        let size = self.private.len() / self.width as usize;
        &mut self.private[lane * size..][..size]
    }
}

pub fn lanes(mut mask: u64) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lane)
    })
}
