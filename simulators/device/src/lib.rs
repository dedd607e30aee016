//! The strict simulated GPU behind the test drivers. Each gives it a vendor's C API.
//!
//! A driver starts each entry point with [`Codes::call`], keeps its objects in [`Handles`], takes
//! memory from [`memory`], runs work on [`Stream`]s and kernels in [`EmulatedModule`]s, and
//! reports each breach of the vendor's rules with [`complain!`].
//! Tests steer it through [`control`].

pub mod audit;
pub mod calls;
mod codes;
pub mod control;
mod device;
mod emulation;
mod handles;
pub mod interposer;
pub mod memory;
mod out;
mod signal;
mod stream;
mod sweep;
mod trap;
mod variables;

pub use codes::Codes;
pub use device::{Device, Fault, compute_capability, compute_units, interpreted, queue_packets};
pub use emulation::{EmulatedKernel, EmulatedModule, Layout};
pub use handles::Handles;
pub use out::{Out, padded};
pub use signal::{Signal, now};
pub use stream::Stream;
pub use trap::{as_device, as_host};
pub use variables::Variables;
