//! Stands in for oneMKL's SYCL libraries: it is loaded before them, and exports their symbols.
//!
//! On a queue of our GPUs, a call becomes [routines](urus_maths::Routine) for the adapter. If that
//! refuses them, the real oneMKL computes them on the CPU. Any other call is forwarded untouched.
//!
//! `blas.rs` and `lapack.rs` are the table of routines. C++ exceptions unwind through all of it.
//!
//! `progress.rs` has a second job, which also needs this place in front of libsycl: it grants
//! forward-progress guarantees on our GPUs.

#[rustfmt::skip]
mod blas;
mod call;
mod cxx;
mod devices;
mod dft;
mod exceptions;
mod guard;
#[rustfmt::skip]
mod lapack;
mod linker;
mod numbers;
mod parameters;
mod progress;
mod request;
mod staging;
mod sycl;

/// What the table and its exports use.
mod table {
    pub use urus_maths::{Blas, Lapack, Matrices, Operation, Precision, Side, Triangle};

    pub use crate::call::{Call, Layout, scratchpad_size};
    pub use crate::cxx::{Filled, Slot, returned};
    pub use crate::linker::Symbol;
    pub use crate::numbers::*;
    pub use crate::parameters::*;
    pub use crate::sycl::{Event, Events, Queue};
}
