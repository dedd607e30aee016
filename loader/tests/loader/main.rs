//! Tests of the built `libur_loader.so.0`, over adapters that `cc` makes from `fake.c`.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each is a call to the library under test")]
#![allow(unused_unsafe, reason = "`ur!` has its own, and may stand inside another")]

#[macro_use]
mod rig;

mod discovery;
mod dispatch;
mod headers;
mod init;
mod last_result;
mod layers;
mod older;
mod selector;
