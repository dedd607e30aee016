//! A `libhsa-runtime64.so.1` over the simulated device, for AMD's real `libamdhip64` and our HSA
//! adapter to run on.
//!
//! Device 0 is a gfx90a, with wavefronts of 64, and device 1 a gfx1100, with 32, unless both are
//! to interpret some processor's code. Handles are plain numbers here, and each exported function
//! asks of its pointers what `hsa.h` does.

mod agent;
mod blit;
mod call;
mod code_object;
mod copy;
mod executable;
mod faults;
mod image;
mod interposers;
mod kernel;
mod maths;
mod memory;
mod queue;
mod signal;
mod unused;
