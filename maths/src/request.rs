//! How the stand-in and an adapter reach each other.
//!
//! An adapter that has maths libraries makes the stand-in an [`Offer`] when it finds its devices.
//! The stand-in then sends each call as a SYCL `memcpy` of a [`Request`] to the [`MAILBOX`]. So the
//! SYCL runtime orders it, records it into graphs and makes its event, as for any command.

use std::ffi::{CStr, c_char};

use crate::{Address, Routine};

/// The version of every layout in this crate. Libraries that differ in it ignore each other.
pub const PROTOCOL: u32 = 1;

/// The destination of a copy that is a request. No process has memory there.
pub const MAILBOX: Address = 0xFFFF_5552_5553_0000;

/// What our CPU devices list among their extensions, since oneMKL can ask them nothing by OpenCL.
pub const HOST_EXTENSION: &CStr = c"urus_host";

/// The name under which the stand-in exports its [`TakeOffer`].
pub const TAKE_OFFER: &str = "urusTakeMathsOffer";

/// Says whether the stand-in will send requests. It reads `offer` only if it knows the protocol.
pub type TakeOffer = unsafe extern "C" fn(protocol: u32, offer: *const Offer) -> bool;

/// An adapter's maths libraries. What it points to lasts as long as the process.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Offer {
    /// The extension that the adapter's devices list, and no others.
    pub extension: *const c_char,
    /// Whether the libraries are there and take a routine, as far as can be told with no device.
    pub accepts: extern "C" fn(&Routine) -> bool,
}

/// Routines to run one after another.
#[repr(C)]
pub struct Request {
    /// The first of them.
    pub routines: *const Routine,
    /// How many they are, which may be 0.
    pub count: usize,
    /// The adapter calls it once each time that it gets the request, and must not read the request
    /// afterwards. After a refusal, which has changed no memory, it returns whether the sender is
    /// still there to compute the routines in another way.
    pub answer: unsafe extern "C" fn(*const Request, is_refused: bool) -> bool,
}
