//! What runs an open device, beneath the UR objects: streams and the points in them, the failures
//! of commands, cached memory, and the rule that nothing is freed while submitted work may use it.
//!
//! [`sync`] has the lock order.

mod activity;
mod clock;
mod descriptor_offer;
mod device;
mod driver;
pub mod exit;
mod failures;
mod fence;
pub mod fork;
mod heap;
mod housekeeper;
mod marks;
mod open_device;
mod reclaimer;
mod retiring;
mod stream;
mod stream_guard;
mod stream_set;
pub mod sync;
mod timeline;
mod watch;

#[cfg(test)]
pub mod mock;
#[cfg(all(test, feature = "loom"))]
mod models;

pub use clock::host_time;
pub use descriptor_offer::{DescriptorOffer, Ticket};
pub use device::Device;
pub use driver::DriverContext;
pub use failures::Unreported;
pub use fence::{Fence, Fences};
pub use open_device::OpenDevice;
pub use retiring::{Disposal, Memory, OpenDevices, Retiring};
pub use stream::{Probe, Stream};
pub use stream_guard::StreamGuard;
pub use stream_set::StreamSet;
pub use watch::watch;
