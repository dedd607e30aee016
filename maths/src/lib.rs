//! Calls of BLAS, LAPACK and FFT routines, as the stand-in for oneMKL hands them to an adapter.
//!
//! A [`Routine`] is plain data in no library's terms: its matrices are column-major, and carry
//! their own sizes and types. It crosses from one shared library to another, so everything here is
//! `repr(C)`, and a change to any layout must raise [`request::PROTOCOL`].

mod array;
mod fft;
mod operands;
pub mod request;
mod routine;

pub use array::{Array, Axis, Rows};
pub use fft::{Fft, FftKind, FftSide};
pub use operands::{Element, Matrices, Scalar, Vector};
pub use routine::{Access, Blas, Lapack, Operation, Precision, Routine, Side, Triangle};

/// A place in the address space that the host and all devices share.
pub type Address = usize;
