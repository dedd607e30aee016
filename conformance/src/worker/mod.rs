//! The processes that load a loader, seen from outside, and what is said to them.

mod process;
mod protocol;

pub use process::{Worker, run_child};
pub use protocol::*;
