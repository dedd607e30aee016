//! Builds SPIR-V with the system's C compiler and runs it on the CPU's cores.

mod cc;
mod crash;
mod launch;
mod meeting;
mod pool;
mod program;
mod workspace;

pub use cc::{Cc, CcError};
pub use crash::{Crash, watch_for_crashes};
pub use launch::Fault;
pub use pool::threads;
pub use program::{HostVariants, Loaded, Program};
pub use urus_compiler::host::MAX_GROUP_SIZE;

/// The local memory to advertise. A launch may have some more, for the spare bytes that
/// [`Kernel::pack`](urus_compiler::Kernel::pack) adds.
pub const LOCAL_MEMORY_BYTES: usize = 256 << 10;
/// The sub-group sizes that a kernel may require.
pub const SUB_GROUP_SIZES: [u32; 5] = [4, 8, 16, 32, 64];
/// The host device's sub-group size, for kernels that require none.
pub const SUB_GROUP_SIZE: u32 = 32;
