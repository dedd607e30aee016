//! What runs an open device, beneath the UR objects: streams and the points in them, cached
//! memory, and the rule that nothing is freed while submitted work may use it.
//!
//! # Lock order
//!
//! A thread that holds one of these takes only those further down:
//!
//! 1. a command buffer's recording, a program's builds, or a device's session or peers
//! 2. a buffer's residence, or a context's virtual ranges
//! 3. a queue's lanes, or the clock's anchor
//! 4. one lane, never two
//! 5. a pending fence, of any lane, while it is being recorded
//! 6. any other lock; nothing is called or dropped under these that takes a lock
//!
//! Dropping a [`Retiring`] value locks lanes, so it never happens under 3 to 6.

mod clock;
mod connection;
mod device;
mod fence;
pub mod fork;
mod heap;
mod lane;
mod recorder;
mod retiring;
mod session;
mod timeline;
mod watch;

pub use clock::host_time;
pub use connection::Connection;
pub use device::Device;
pub use fence::{Fence, Fences};
pub use lane::Lane;
pub use recorder::Recorder;
pub use retiring::{Memory, Retiring, Sessions};
pub use session::Session;
pub use watch::watch;
