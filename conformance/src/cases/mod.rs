//! The cases, a file for each part of the API.

macro_rules! files {
    ($($file:ident)*) => {
        $(mod $file;)*

        /// Every case, in the order that they run.
        pub fn all() -> impl Iterator<Item = &'static crate::case::Case> {
            [$($file::CASES),*].into_iter().flatten()
        }
    };
}

files! {
    adapter
}

/// What every file of cases uses.
mod prelude {
    pub use std::ffi::c_void;

    pub use ur_sys::*;

    pub use crate::case::Case;
    pub use crate::features::{Feature, bits, is_supported, says};
    pub use crate::rig::Rig;
    pub use crate::ur::*;

    /// Words that all differ, so that one in the wrong place shows.
    pub fn words(count: usize) -> Vec<u32> {
        (1..=count as u32).map(|i| i.wrapping_mul(0x9e37_79b1)).collect()
    }

    /// Bytes that do not repeat at any short distance.
    pub fn noise(size: usize, seed: u64) -> Vec<u8> {
        let mut bytes = vec![0; size];
        fastrand::Rng::with_seed(seed).fill(&mut bytes);
        bytes
    }

    /// A flag that no version of the API defines.
    pub const NO_SUCH_FLAG: u32 = 1 << 30;
}
