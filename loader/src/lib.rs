//! `libur_loader.so.0`: finds adapters, and passes each call to the one that owns its handle.
//!
//! A call comes in at `exports`, passes through `layers` if any is on, and takes its `route`:
//! to the loader's own answer, or by `dispatch` to an adapter.
//!
//! The only locks that nest are the session's: its count of users, then its list of adapters.
//! No other lock is held while an adapter runs.

#![allow(non_snake_case, reason = "entry points and their parameters keep the spec's names")]
#![allow(clippy::too_many_arguments, reason = "the spec's signatures")]
#![allow(clippy::missing_safety_doc, reason = "an entry point's contract is the spec's")]

mod adapter;
mod config;
mod discovery;
mod dispatch;
mod exports;
mod last_result;
mod layers;
mod query;
mod selector;
mod session;

/// The function that serves each entry point. A name listed here hides the one in `dispatch`.
mod route {
    pub use crate::config::entry_points::*;
    pub use crate::dispatch::*;
    pub use crate::selector::urDeviceGetSelected;
    pub use crate::session::{urAdapterGet, urLoaderInit, urLoaderTearDown};
}
