//! The C edge: the entry points, and the dispatch tables that hold them.
//!
//! Each entry point is an associated function of [`Api`] with the spec's name. `dispatch` makes
//! its C wrapper, which converts and checks the arguments as the function's parameter types ask
//! (see `convert`), and reports its error. An entry point with no such function is unsupported.

#![allow(non_snake_case, reason = "entry points have the spec's names")]
#![allow(clippy::too_many_arguments, reason = "entry points have the spec's parameters")]

mod bindless;
mod buffer;
mod command_buffer;
mod context;
mod convert;
mod device;
mod device_info;
mod dispatch;
mod enqueue;
mod event;
pub mod export;
mod graph;
mod image_descriptions;
mod image_info;
mod images;
mod ipc;
mod kernel;
mod launch;
mod opencl;
mod platform;
mod pool;
mod program;
mod query;
mod queue;
mod recorded_transfers;
mod requests;
mod transfers;
mod usm;
mod virtual_memory;
mod waits;

struct Api<A>(std::marker::PhantomData<A>);

/// What every file of entry points uses.
mod prelude {
    pub(super) use std::ffi::{CStr, c_void};

    pub(super) use ur_sys::*;

    pub(super) use super::Api;
    pub(super) use super::convert::*;
    pub(super) use super::query::*;
    pub(super) use super::waits::*;
    pub(super) use crate::objects::*;
    pub(super) use crate::{Address, Error, Native, Result, UrAdapter, require};
}
