//! What every `-sys` crate needs: a way to declare a C API once ([`declare!`], [`functions!`]),
//! to find and open its library at run time ([`Library`], [`mod@env`]), and to hold the declarations
//! against the real headers in a test (`headers`, with the `testing` feature).
//!
//! A library that lives in a C program also starts its threads and processes here ([`thread`],
//! [`child`]).

pub mod child;
mod declare;
pub mod env;
#[cfg(feature = "testing")]
pub mod headers;
mod library;
#[cfg(feature = "testing")]
pub mod packages;
mod python;
pub mod thread;

pub use declare::{Declaration, Field};
pub use library::{Library, LoadError, loaded_files};
pub use python::site_packages;
