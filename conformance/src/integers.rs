//! The integer types, modelled in 128 bits, for the references that kernels are held to.

/// An integer type of OpenCL C.
#[derive(Clone, Copy)]
pub struct Integer {
    pub name: &'static str,
    pub bits: u32,
}

pub const INTEGERS: [Integer; 8] = {
    const fn of(name: &'static str, bits: u32) -> Integer {
        Integer { name, bits }
    }
    [
        of("char", 8),
        of("uchar", 8),
        of("short", 16),
        of("ushort", 16),
        of("int", 32),
        of("uint", 32),
        of("long", 64),
        of("ulong", 64),
    ]
};

impl Integer {
    pub fn least(self) -> i128 {
        if self.name.starts_with('u') { 0 } else { -1 << (self.bits - 1) }
    }

    pub fn most(self) -> i128 {
        self.least() + (1 << self.bits) - 1
    }

    pub fn wrap(self, value: i128) -> i128 {
        value.wrapping_sub(self.least()).rem_euclid(1 << self.bits) + self.least()
    }

    pub fn saturate(self, value: i128) -> i128 {
        value.clamp(self.least(), self.most())
    }

    /// The ends of its range, the numbers around zero, and some of every size.
    pub fn samples(self, count: usize) -> Vec<i128> {
        let mut random = fastrand::Rng::with_seed(self.bits.into());
        let edges = [self.least(), self.least() + 1, -1, 0, 1, 2, self.most() - 1, self.most()];
        let others = std::iter::repeat_with(|| random.i128(..) >> random.u32(127 - self.bits..128));
        edges.into_iter().chain(others).take(count).map(|value| self.wrap(value)).collect()
    }
}
