//! What the HIP and HSA adapters share: the compiler, code objects, and who serves the GPUs.

pub mod advice;
mod architecture;
mod bundle;
pub mod claim;
mod codes;
pub mod compiler;
pub mod exit;
pub mod image;
pub mod kernel;

use std::path::Path;

pub use codes::COMGR;
use ur_core::Findings;

const DEVICE_NODE: &str = "/dev/kfd";

/// Whether the kernel has a driver for an AMD GPU running.
pub fn has_amd_gpu() -> bool {
    Path::new(DEVICE_NODE).exists()
}

/// Says whether the kernel's driver and the compiler can be used.
pub fn investigate(findings: &mut Findings) {
    ur_gpu::node_findings(
        findings,
        DEVICE_NODE,
        "load the amdgpu driver; in a container, pass /dev/kfd and /dev/dri in",
        "join the groups render and video, and log in again",
    );
    compiler::investigate(findings);
}
