//! A small, safe library over the Urus loader.

mod device;
mod error;
pub mod libraries;
mod runtime;

pub use device::{Device, DeviceType};
pub use error::{Error, Result};
pub use runtime::{Adapter, Runtime, Verdict};
