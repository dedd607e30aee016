//! The strict simulated GPU behind the test drivers. A *face* gives it a vendor's C API.
//!
//! A face starts each entry point with [`Codes::call`], keeps its objects in [`Handles`], takes
//! memory from [`memory`], runs work on [`Stream`]s and kernels as [`Twin`]s, and reports each
//! breach of the vendor's rules with [`complain!`]. Tests steer it through [`control`].

pub mod audit;
pub mod calls;
mod codes;
pub mod control;
mod device;
pub mod front;
mod handles;
pub mod memory;
mod out;
mod signal;
mod stream;
mod sweep;
mod trap;
mod twin;
mod variables;

pub use codes::Codes;
pub use device::{Device, Fault};
pub use handles::Handles;
pub use out::{Out, padded};
pub use signal::{Signal, now};
pub use stream::Stream;
pub use trap::{as_device, as_host};
pub use twin::{Layout, Twin, TwinKernel};
pub use variables::Variables;
