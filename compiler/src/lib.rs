//! Translates SPIR-V kernels to source for the host, CUDA and HIP compilers.
#![allow(dead_code)]

pub mod dump;
mod error;
mod ir;
mod kernel;
pub mod limits;
mod module;
mod options;
pub mod report;
mod target;

use std::sync::Arc;

pub use error::{BuildError, Malformed, TranslateError};
pub use kernel::{Argument, Global, Grid, Kernel, PackError, Shape};
pub use module::{KernelInterface, Module, Parameter, ParameterKind, SpecConstant};
pub use options::Options;
pub use target::{Compiled, Target, Toolchain};

/// Linked modules as source.
#[derive(Clone, Debug)]
pub struct Translation {
    /// One file, which includes nothing.
    pub source: String,
    /// Its kernels.
    pub kernels: Vec<Kernel>,
    /// Its named global variables.
    pub globals: Vec<Global>,
}

/// Linked modules as a loadable image.
#[derive(Clone, Debug)]
pub struct Built {
    /// What the toolchain made.
    pub image: Vec<u8>,
    /// The toolchain's warnings.
    pub log: String,
    /// Its kernels.
    pub kernels: Vec<Kernel>,
    /// Its named global variables.
    pub globals: Vec<Global>,
}

/// Links and specialises `modules`, and writes them as source for `target`.
pub fn translate(
    _modules: &[Arc<Module>],
    _constants: &[(u32, Vec<u8>)],
    _target: Target,
) -> Result<Translation, TranslateError> {
    Err(TranslateError::Unsupported("translation".into()))
}

/// [Translates](translate) and compiles, unless the disk cache has the image.
pub fn build<T: Toolchain>(
    modules: &[Arc<Module>],
    constants: &[(u32, Vec<u8>)],
    options: &str,
    toolchain: &T,
) -> Result<Built, BuildError<T::Error>> {
    let options = Options::parse(options)?;
    let Translation { source, kernels, globals } =
        translate(modules, constants, toolchain.target())?;
    let Compiled { image, log } =
        toolchain.compile(&source, &options).map_err(BuildError::Toolchain)?;
    Ok(Built { image, log, kernels, globals })
}
