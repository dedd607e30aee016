//! Everything that the CUDA, HIP and HSA adapters share.
//!
//! [`Gpu`] implements [`UrAdapter`](ur_core::UrAdapter) for any [`Driver`], and a driver is little
//! more than a list of the vendor's calls. All that takes a decision is here, so that the lines
//! which run on one vendor's hardware are the lines which run on the other's.
//!
//! Lock order: a stream's held launches, its maths handles, an FFT plan, the staging buffers, the
//! scratch pool, the host tickets. A callback on the driver's thread takes only the last, and the
//! core's log of failures. Nothing else is locked while the spare streams are.

mod adapter;
mod batching;
mod blocks;
mod call;
mod context;
mod device;
mod driver;
pub mod elf;
mod graph;
mod handle;
mod host_work;
mod images;
mod kernel;
pub mod maths;
mod module;
mod parameters;
mod pinned;
mod reports;
mod results;
mod spare_streams;
mod staging;
mod stream;
#[cfg(feature = "testing")]
pub mod testing;
mod transfer;
mod translated;
mod variants;

pub use adapter::Gpu;
pub use context::Context;
pub use device::{Device, Facts, no_device_findings, node_findings, text_of};
pub use driver::*;
pub use elf::invalid_image;
pub use handle::{
    ContextHandle, EventHandle, ExecutableHandle, FunctionHandle, GraphHandle, ModuleHandle,
    NodeHandle, Object, StreamHandle,
};
pub use images::{CopySide, TextureDriver, Textures, array_sides};
pub use stream::Stream;
pub use translated::missing;
