//! cuBLAS, cuSOLVER and cuFFT, and hipBLAS, hipSOLVER and hipFFT.
//!
//! AMD's functions take what NVIDIA's take, so each is declared once, and a [`Dialect`] has the
//! names and numbers that differ. `tests/headers.rs` holds all of it against both vendors' headers.

mod dialect;
mod family;
mod functions;
#[cfg(feature = "testing")]
pub mod testing;

pub use dialect::{AMD, Dialect, NVIDIA, Named};
pub use family::{Family, Signature};
pub use functions::*;
