//! A launch in the forms that the driver takes.

use std::ffi::c_void;
use std::ptr;

use cuda_sys::*;
use ur_core::{Purpose, Result};
use ur_gpu::{FunctionHandle, StreamHandle, driver_call};
use urus_compiler::Grid;

use crate::api::{check, status};

/// The most groups in a cluster, unless a kernel asks for more.
const PORTABLE_CLUSTER: u64 = 8;

#[inline(always)]
pub fn config(stream: StreamHandle, grid: &Grid) -> CUlaunchConfig {
    let &Grid { groups: [gx, gy, gz], group_size: [x, y, z], local_bytes } = grid;
    CUlaunchConfig {
        gridDimX: gx,
        gridDimY: gy,
        gridDimZ: gz,
        blockDimX: x,
        blockDimY: y,
        blockDimZ: z,
        sharedMemBytes: local_bytes as _,
        hStream: stream.get(),
        attrs: ptr::null_mut(),
        numAttrs: 0,
    }
}

pub fn node_of(
    function: FunctionHandle,
    grid: &Grid,
    values: *mut *mut c_void,
) -> CUDA_KERNEL_NODE_PARAMS_v2 {
    let &Grid { groups: [gx, gy, gz], group_size: [x, y, z], local_bytes } = grid;
    CUDA_KERNEL_NODE_PARAMS_v2 {
        func: function.get(),
        gridDimX: gx,
        gridDimY: gy,
        gridDimZ: gz,
        blockDimX: x,
        blockDimY: y,
        blockDimZ: z,
        sharedMemBytes: local_bytes as _,
        kernelParams: values,
        ..Default::default()
    }
}

/// # Safety
/// As for [`ur_gpu::Driver::launch`].
pub unsafe fn in_clusters(
    config: CUlaunchConfig,
    function: FunctionHandle,
    values: *mut *mut c_void,
    cooperative: bool,
    cluster @ [x, y, z]: [u32; 3],
) -> Result {
    if cluster.into_iter().map(u64::from).product::<u64>() > PORTABLE_CLUSTER {
        let large = CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED;
        driver_call!(cuFuncSetAttribute(function.get(), large, 1))?;
    }
    let mut attributes = [CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, CU_LAUNCH_ATTRIBUTE_COOPERATIVE]
        .map(|id| CUlaunchAttribute { id, ..Default::default() });
    attributes[0].value.clusterDim = CUclusterSize { x, y, z };
    attributes[1].value.cooperative = cooperative.into();
    let config = CUlaunchConfig { attrs: attributes.as_mut_ptr(), numAttrs: 2, ..config };
    driver_call!(
        cuLaunchKernelEx(&config, function.get(), values, ptr::null_mut()),
        Purpose::Launch
    )
}
