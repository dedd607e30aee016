//! The benchmark's device code.

use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use urus_nvrtc::Nvrtc;

/// Code to build.
#[derive(Clone, Copy)]
pub enum Image<'a> {
    /// A cubin, or PTX with its NUL.
    Native(&'a [u8]),
    Spirv(&'a [u8]),
}

/// `scale(data, factor)` multiplies a word and adds [`SCALE_BIAS`]. With 1, it counts launches.
pub const SCALE: Image<'_> =
    Image::Native(concat!(include_str!("../../conformance/kernels/native.ptx"), "\0").as_bytes());
pub const SCALE_BIAS: u32 = 5;

pub const COMPUTE: Image<'_> = Image::Spirv(include_bytes!("../kernels/compute.spv"));
pub const GROUP: usize = 256;
pub const TILE: usize = 16;

/// The kernels of [`COMPUTE`], and `spin`, as NVRTC builds them from CUDA C++ by default.
pub fn baseline(architecture: u32) -> Result<Image<'static>> {
    static CUBIN: OnceLock<Result<Vec<u8>>> = OnceLock::new();
    let compile = || {
        let (nvrtc, source) = (Nvrtc::find(None)?, include_str!("../kernels/baseline.cu"));
        Ok(nvrtc.for_architecture(architecture).compile_with(source, &[])?.image)
    };
    match CUBIN.get_or_init(compile) {
        Ok(cubin) => Ok(Image::Native(cubin)),
        Err(error) => Err(anyhow!("NVRTC: {error:#}")),
    }
}
