//! What runs an open device, beneath the UR objects: streams and the points in them, cached
//! memory, and the rule that nothing is freed while submitted work may use it.
//!
//! # Lock order
//!
//! A thread that holds one of these takes only those further down:
//!
//! 1. a command buffer's recording, a program's builds, or a device's opening or peers
//! 2. a buffer's residence, or a context's virtual ranges
//! 3. a queue's streams, or the clock's anchor
//! 4. one stream, never two
//! 5. a pending fence, of any stream, while it is being recorded
//! 6. any other lock; nothing is called or dropped under these that takes a lock
//!
//! Dropping a [`Retiring`] value locks streams, so it never happens under 3 to 6.

mod clock;
mod device;
mod driver;
mod fence;
pub mod fork;
mod heap;
mod open_device;
mod retiring;
mod stream;
mod stream_guard;
mod timeline;
mod watch;

pub use clock::host_time;
pub use device::Device;
pub use driver::DriverContext;
pub use fence::{Fence, Fences};
pub use open_device::OpenDevice;
pub use retiring::{Memory, OpenDevices, Retiring};
pub use stream::Stream;
pub use stream_guard::StreamGuard;
pub use watch::watch;
