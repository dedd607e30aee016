//! Translates SPIR-V kernels to source for the host, CUDA and HIP compilers.
//!
//! A *toolchain* is the target's own compiler, and an *image* is the loadable code that it makes.
//! The module `images` is about the other kind, pictures.
//!
//! ```text
//! module/   checks and indexes the words         Module::read
//! lower/    links, specialises, scalarises       Linked::new
//! ir/       what the passes work on, and its rules
//! passes/   inlines; plans the host's loops      \ Linked::translate
//! emit/     writes source, with prelude/         /
//! kernel.rs packs the parameters of a launch     Kernel::pack
//! build.rs  runs a Toolchain, or asks the cache  build
//! lazy.rs   does those for each kernel in need   LazyProgram
//! variants/ does them again for a hot kernel     Variants
//! checks.rs serves a checked kernel's launches   Checks
//! images.rs lays out what kernels read of images View
//! ```

mod build;
pub mod cache;
pub mod checks;
pub mod dump;
mod emit;
mod error;
mod globals;
pub mod host;
pub mod images;
mod ir;
mod kernel;
mod lazy;
pub mod limits;
mod linked;
mod lower;
mod module;
mod options;
mod passes;
mod patience;
mod readable;
pub mod report;
mod scalar;
mod target;
mod time_limit;
mod variants;

pub use build::{Recipe, build};
pub use error::{BuildError, Malformed, TranslateError};
pub use globals::Globals;
pub use kernel::{Argument, Global, Grid, Kernel, PackError, Shape};
pub use lazy::{LazyProgram, is_eager};
pub use linked::Linked;
pub use module::{KernelInterface, Module, Parameter, ParameterKind, SpecConstant};
pub use options::Options;
pub use patience::announce_if_slow;
pub use readable::Readable;
pub use target::{Compiled, Target, Toolchain};
pub use time_limit::TimeLimit;
pub use variants::{Assumptions, Built, Packed, Variants};

/// Linked modules as source.
#[derive(Clone, Debug)]
pub struct Translation {
    /// One file, which includes nothing.
    pub source: String,
    /// Its kernels.
    pub kernels: Vec<Kernel>,
}
