//! What any launch on an AMD GPU must keep to.

use std::ffi::CStr;

use ur_core::sys::UR_RESULT_ERROR_INVALID_VALUE;
use ur_core::{Error, Result};
use ur_gpu::Signature;
use urus_comgr::KernelMetadata;
use urus_compiler::Grid;

/// The work-items along each axis, which a dispatch packet counts in 32 bits.
#[inline(always)]
pub fn items(Grid { groups, group_size, .. }: &Grid) -> Result<[u32; 3]> {
    let along = |axis: usize| {
        let items = u64::from(groups[axis]) * u64::from(group_size[axis]);
        u32::try_from(items).map_err(|_| too_many(axis, items))
    };
    Ok([along(0)?, along(1)?, along(2)?])
}

#[cold]
fn too_many(axis: usize, items: u64) -> Error {
    let description = format!(
        "an AMD GPU runs under 2^32 work-items in a dimension, and dimension {axis} has {items}"
    );
    Error::new(UR_RESULT_ERROR_INVALID_VALUE, description)
        .advise("use a second dimension, or give each work-item several elements")
}

/// How the kernel `name` must be called.
pub fn signature(name: &CStr, kernels: &[KernelMetadata]) -> Signature {
    let kernel = kernels.iter().find(|kernel| kernel.name.as_bytes() == name.to_bytes());
    kernel.map_or_else(Signature::default, |kernel| Signature {
        parameter_sizes: Some(kernel.parameters.iter().map(|it| it.size).collect()),
        required_group_size: kernel.required_group_size,
    })
}
