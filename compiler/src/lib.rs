//! Translates SPIR-V kernels to source for the host, CUDA and HIP compilers.
//!
//! ```text
//! module/   checks and indexes the words       Module::read
//! lower/    links, specialises, scalarises     \
//! passes/   inlines; plans the host's loops     > translate
//! emit/     writes source, with prelude/       /
//! cache.rs  keeps what a Toolchain made        build
//! ```

pub mod cache;
pub mod dump;
mod emit;
mod error;
mod globals;
pub mod host;
mod ir;
mod kernel;
pub mod limits;
mod linked;
mod lower;
mod module;
mod options;
mod passes;
pub mod report;
mod scalar;
mod target;

use std::sync::Arc;

use sha2::{Digest, Sha256};

pub use error::{BuildError, Malformed, TranslateError};
pub use globals::Globals;
pub use kernel::{Argument, Global, Grid, Kernel, PackError, Shape};
pub use linked::Linked;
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
    modules: &[Arc<Module>],
    constants: &[(u32, Vec<u8>)],
    target: Target,
) -> Result<Translation, TranslateError> {
    let mut budget = limits::Budget::new(modules.iter().map(|it| it.bytes().len() / 4).sum());
    let mut program = lower::lower(modules, constants, &mut budget)?;
    let bodies = program.entries.iter().map(|entry| &entry.body);
    if let Some(failure) = bodies.chain(&program.functions).find_map(|it| it.failure.clone()) {
        return Err(failure);
    }
    let called = passes::run(&mut program, &mut budget)?;
    emit::emit(program, &called, target)
}

/// [Translates](translate) and compiles, unless the [`cache`] has the image.
pub fn build<T: Toolchain>(
    modules: &[Arc<Module>],
    constants: &[(u32, Vec<u8>)],
    options: &str,
    toolchain: &T,
) -> Result<Built, BuildError<T::Error>> {
    let (target, parsed) = (toolchain.target(), Options::parse(options)?);
    let Translation { mut source, kernels, globals } = translate(modules, constants, target)?;

    // The source stands for the modules, the constants and our own version, and costs a hundredth
    // of a compilation to make again.
    let inputs = [
        env!("CARGO_PKG_VERSION"),
        &toolchain.identity(),
        &parsed.flags(target).join(" "),
        &source,
    ];
    let key = hex::encode(Sha256::digest(inputs.join("\0")));
    source += &format!("\nEXPORTED(char {}{key} = 1)\n", dump::KEY_SYMBOL);

    let dump = dump::Dump::new(&key);
    dump.inputs(modules, constants, options);
    dump.file(&format!("source.{}", target.extension()), source.as_bytes());
    let compile = || toolchain.compile(&source, &parsed).map_err(BuildError::Toolchain);
    let Compiled { image, log } = match cache::Cache::from_environment() {
        Some(cache) => cache.get_or_compile(&key, compile),
        None => compile(),
    }?;
    dump.file("image", &image);
    Ok(Built { image, log, kernels, globals })
}
