//! What few devices have, and what comes with it.

use std::any::Any;

use super::ImageLimits;

/// What a device can do beyond its [`Features`](super::Features). Later releases add fields, so
/// finish one with `..Extras::default()`.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// It has images. Unless there are [`native_images`](super::UrAdapter::native_images), they
    /// are in plain memory, and only kernels that Urus has translated can use them.
    pub images: Option<ImageLimits>,
    /// It shares events with other processes. That takes native handles.
    pub shared_events: bool,
    /// It shares physical memory with other processes.
    pub shared_physical_memory: bool,
    /// It runs work-groups in clusters.
    pub clusters: bool,
    /// Its driver has a default stream, which other libraries' work may be on.
    pub default_stream: bool,
    /// Its driver compiles Intel's explicit SIMD kernels.
    pub esimd: bool,
    /// OpenCL's names for what else its driver's compiler takes.
    pub extensions: &'static [&'static str],
}

/// An object of the driver's, which is destroyed when this is dropped.
pub struct NativeObject {
    /// The number by which kernels, or the backend's other methods, know it.
    pub handle: usize,
    _owner: Box<dyn Any + Send + Sync>,
}

impl NativeObject {
    /// One that lasts as long as `owner`.
    pub fn new(handle: usize, owner: impl Any + Send + Sync) -> Self {
        Self { handle, _owner: Box::new(owner) }
    }
}

/// How a queue is tied to the driver's default stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefaultStream {
    /// Its work is on that stream.
    Itself,
    /// It has a stream of its own, and each of the two waits for the other's earlier work.
    InStep,
}
