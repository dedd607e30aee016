//! The benchmark's device code.

use std::ffi::CStr;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use urus_nvrtc::Nvrtc;

/// Code to build.
#[derive(Clone, Copy)]
pub enum Image<'a> {
    /// A cubin, or PTX with its NUL.
    Native(&'a [u8]),
    /// With its build options.
    Spirv(&'a [u8], &'a CStr),
}

/// `scale(data, factor)` multiplies a word and adds [`SCALE_BIAS`]. With 1, it counts launches.
pub const SCALE: Image<'_> =
    Image::Native(concat!(include_str!("../../conformance/kernels/native.ptx"), "\0").as_bytes());
pub const SCALE_BIAS: u32 = 5;

pub const GROUP: usize = 256;
pub const TILE: usize = 16;

/// The same kernels as SPIR-V and in CUDA C++, with the same liberties.
pub struct Pair {
    pub spirv: Image<'static>,
    cuda: &'static str,
    cuda_flags: &'static [&'static str],
    cubin: OnceLock<Result<Vec<u8>>>,
}

/// Its CUDA C++ also has `spin`.
pub static COMPUTE: Pair = Pair {
    spirv: Image::Spirv(include_bytes!("../kernels/compute.spv"), c""),
    cuda: include_str!("../kernels/baseline.cu"),
    cuda_flags: &[],
    cubin: OnceLock::new(),
};

pub static TWINS: Pair = Pair {
    spirv: Image::Spirv(include_bytes!("../kernels/twins.spv"), c"-cl-fast-relaxed-math"),
    cuda: include_str!("../kernels/twins.cu"),
    cuda_flags: &["--use_fast_math"],
    cubin: OnceLock::new(),
};

impl Pair {
    /// What NVRTC makes of the CUDA C++.
    pub fn baseline(&self, architecture: u32) -> Result<Image<'_>> {
        let compile = || {
            let nvrtc = Nvrtc::find(None)?;
            Ok(nvrtc.for_architecture(architecture).compile_with(self.cuda, self.cuda_flags)?.image)
        };
        match self.cubin.get_or_init(compile) {
            Ok(cubin) => Ok(Image::Native(cubin)),
            Err(error) => Err(anyhow!("NVRTC: {error:#}")),
        }
    }
}
