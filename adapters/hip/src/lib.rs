//! The adapter for AMD GPUs: `libamdhip64` as a [`ur_gpu::Driver`].

mod api;
mod codes;
mod discovery;
mod driver;
mod image;
mod maths;
mod seams;
mod texel_copy;
mod textures;
mod virtual_memory;

type Adapter = ur_gpu::Gpu<driver::Hip>;

ur_core::export_adapter!(Adapter);
