//! What both adapters tell users to try.

/// After a kernel's fault.
pub const FAULT: &str = "UR_LAUNCH_BLOCKING=1 pins it to one launch, and rocgdb to one line";
/// After a failure that the GPU or its driver is behind.
pub const HARDWARE: &str = "look for amdgpu lines in dmesg";
/// When a library is missing.
pub const INSTALL_ROCM: &str = "on a machine with an AMD GPU, install ROCm 6 or 7; if it is not \
    in /opt/rocm, set ROCM_PATH";
