//! What the statuses mean that several maths libraries have.

#![allow(missing_docs, reason = "each is its own description")]

pub const NOT_STARTED: &str = "the library could not start on this device";
pub const NO_MEMORY: &str = "the library could not get device memory for itself";
pub const BAD_ARGUMENT: &str = "the library refused one of the call's arguments";
pub const BAD_HANDLE: &str = "the library does not know the handle or plan";
pub const OTHER_GPU: &str = "the library has no code for this routine on this GPU";
pub const NO_ACCESS: &str = "the library could not reach an array";
pub const NOT_RUN: &str = "the library could not run its kernels";
pub const OWN_FAULT: &str = "the library has met a fault of its own";
pub const REFUSED: &str = "the library does not take these types, sizes or layouts";
pub const SINGULAR: &str = "the matrix is singular";
pub const NO_WORKSPACE: &str = "the library's workspace is missing or too small";
pub const MISALIGNED: &str = "an array is not aligned as the library needs";
pub const OTHER_DEVICE: &str = "the plan was made for another device";
pub const NO_REASON: &str = "the library gives no reason";

pub const EARLIER_FAULT: &str = "an earlier kernel may have faulted: try UR_LAUNCH_BLOCKING=1";
pub const MATCH_DRIVER: &str = "use a release of the library that suits the driver and the GPU";
