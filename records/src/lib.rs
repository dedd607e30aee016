//! What adapters write down for `urus check` and `urus profile`, and those commands read.
//!
//! Each adapter of each process keeps a [`Journal`] of its own, in a folder that a variable names.

pub mod check;
mod journal;
pub mod profile;

pub use journal::{Journal, files, read};
