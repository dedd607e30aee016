//! A Level Zero driver over the simulated device. Intel's real loader takes it from
//! `ZE_ENABLE_ALT_DRIVERS`.
//!
//! Intel's validation layer checks for null pointers, bad flags and bad tags, so here pointers
//! are references and handles are plain numbers. This driver checks what the layer cannot see:
//! lifetimes, the state of events, and calls that overlap. A mistake that a real driver reports as
//! a matter of course (a bad image, an unknown name) is only an error; any other is a complaint.

#![allow(non_snake_case, reason = "the entry points have Level Zero's names")]

mod bindless;
mod call;
mod commands;
mod context;
mod device;
mod driver;
mod event;
mod image;
mod image_copy;
mod kernel;
mod list;
mod memory;
mod module;
mod printing;
mod tables;
mod virtual_memory;
