//! The cases, a file for each part of the API.

mod adapter;
mod bindless;
mod buffer;
mod capture;
mod cluster;
mod collective;
mod command_buffer;
mod context;
mod conversion;
mod default_stream;
mod device;
mod diagnostics;
mod divergence;
mod event;
mod failure;
mod freed_memory;
mod group;
mod guest;
mod image;
mod independence;
mod integer;
mod intrinsic;
mod ipc;
mod kernel;
mod language;
mod last_result;
mod launch;
mod map;
mod math;
mod model;
mod native;
mod opencl;
mod pointer;
mod pool;
mod program;
mod progress;
mod ptx;
mod queue;
mod recorded_event;
mod rectangle;
mod repetition;
mod reusable_event;
mod sampling;
mod stress;
mod transfer;
mod translator;
mod two_devices;
mod unsupported;
mod update;
mod usm;
mod validation;
mod virtual_memory;
mod wait_list;

/// Every case, in the order that they run.
pub fn all() -> impl Iterator<Item = &'static crate::case::Case> {
    macro_rules! files {
        ($($file:ident)*) => { [$($file::CASES),*] };
    }
    // The default stream keeps one of HIP's four hardware queues for good, so its cases come after
    // those that need four streams to run apart.
    let files = files! {
        adapter device context queue event progress independence failure wait_list
        usm freed_memory transfer pool buffer map rectangle image sampling bindless
        program kernel launch repetition group cluster ptx
        command_buffer update reusable_event recorded_event capture
        virtual_memory ipc native opencl two_devices unsupported validation
        last_result diagnostics model stress guest default_stream
        language collective integer conversion math translator intrinsic pointer divergence
    };
    files.into_iter().flatten()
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

    /// Runs `body` on new threads that start together, with the number of each.
    pub fn on_threads(count: usize, body: impl Fn(usize) + Sync) {
        let (start, body) = (&std::sync::Barrier::new(count), &body);
        std::thread::scope(|scope| {
            for number in 0..count {
                scope.spawn(move || {
                    start.wait();
                    body(number);
                });
            }
        });
    }

    /// A flag that no version of the API defines.
    pub const NO_SUCH_FLAG: u32 = 1 << 30;
}
