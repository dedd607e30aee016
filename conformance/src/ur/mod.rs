//! A thin layer over the C calls, so that a case reads like the API that it judges.
//!
//! The cases hand raw pointers to the adapter, wrong ones included, so the process is the safety
//! boundary here and not the type system: only a worker loads a loader, and it ends at its first
//! failure without unwinding.

#[macro_use]
mod call;
#[macro_use]
mod info;
#[macro_use]
mod check;
#[macro_use]
mod launch;

mod client;
mod convert;
mod event;
mod gate;
mod memory;
mod object;

pub use call::*;
pub use check::*;
pub use client::*;
pub use convert::*;
pub use event::*;
pub use gate::Gate;
pub use info::*;
pub use launch::*;
pub use memory::*;
pub use object::*;
