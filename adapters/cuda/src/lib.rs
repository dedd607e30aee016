//! The adapter for NVIDIA GPUs: `libcuda.so.1` as a [`ur_gpu::Driver`].

mod api;
mod codes;
mod discovery;
mod driver;
mod image;
mod jit;
mod launch;
mod maths;
mod textures;
mod virtual_memory;

type Adapter = ur_gpu::Gpu<driver::Cuda>;

ur_core::export_adapter!(Adapter);
