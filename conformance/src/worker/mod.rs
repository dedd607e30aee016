//! The processes that load a loader, and both ends of the talk with them.

mod process;
mod protocol;
mod serve;
mod survey;

pub use process::{Worker, run_child};
pub use protocol::*;
pub use serve::serve;
