//! The numbers that every kernel reads, and how what it writes becomes one answer.
//!
//! `language/native.h` has the same sizes and the same hash.

use fastrand::Rng;

/// The groups of a launch, side by side in x.
pub const GROUPS: usize = 2;
/// The inputs start with this many different numbers.
pub const VARIED: usize = 256;
/// Then one number is repeated this often.
pub const EQUAL: usize = 64;
/// The words that each work-item writes.
pub const OUTPUTS: usize = 2;

pub fn inputs() -> Vec<u64> {
    let mut random = Rng::with_seed(0);
    let varied: Vec<_> = (0..VARIED).map(|_| number(&mut random)).collect();
    [varied, vec![random.u64(..); EQUAL]].concat()
}

/// A number that is often small, or next to a power of two.
pub fn number(random: &mut Rng) -> u64 {
    let near = |random: &mut Rng, center: u64| center.wrapping_add_signed(random.i64(-2..3));
    match random.u32(..8) {
        0 => near(random, 0),
        1 => random.u64(..100),
        2 => {
            let edge = 1 << [7, 8, 15, 16, 31, 32, 63][random.usize(..7)];
            near(random, edge)
        }
        3 => (random.i64(..) >> random.u32(..64)) as u64,
        _ => random.u64(..),
    }
}

pub fn answer(outputs: &[u64]) -> String {
    let mix = |hash: u64, &value| {
        (hash ^ hash >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(value)
    };
    format!("{:016x}", outputs.iter().fold(0, mix))
}
