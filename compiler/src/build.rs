//! From source to an image, by way of the cache and the dump.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::cache::Cache;
use crate::dump::{self, Dump};
use crate::{BuildError, Compiled, Linked, Module, Options, Toolchain};

/// What a program is built from.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// The modules to link.
    pub modules: Vec<Arc<Module>>,
    /// The specialisation constants.
    pub constants: Vec<(u32, Vec<u8>)>,
    /// The build options.
    pub options: String,
}

impl Recipe {
    /// Copies its parts.
    pub fn new(modules: &[Arc<Module>], constants: &[(u32, Vec<u8>)], options: &str) -> Self {
        Self { modules: modules.into(), constants: constants.into(), options: options.into() }
    }
}

/// Builds all of a program's kernels as one image. Adapters use a
/// [`LazyProgram`](crate::LazyProgram) instead.
pub fn build<T: Toolchain>(
    modules: &[Arc<Module>],
    constants: &[(u32, Vec<u8>)],
    options: &str,
    toolchain: &T,
) -> Result<Compiled, BuildError<T::Error>> {
    let (recipe, options) = (Recipe::new(modules, constants, options), Options::parse(options)?);
    let source = Linked::new(modules, constants)?.translate_all(toolchain.target())?.source;
    let unit = Unit { recipe: &recipe, options, kernel: None, source: &source };
    unit.compile(toolchain, || ()).map_err(BuildError::Toolchain)
}

/// The source of one image.
pub(crate) struct Unit<'a> {
    pub recipe: &'a Recipe,
    pub options: Options,
    /// The one kernel that it has, or `None` if it has all.
    pub kernel: Option<&'a str>,
    pub source: &'a str,
}

impl Unit<'_> {
    /// Takes the image from the cache, or else calls `on_miss` and compiles.
    pub fn compile<T: Toolchain>(
        &self,
        toolchain: &T,
        on_miss: impl FnOnce(),
    ) -> Result<Compiled, T::Error> {
        let target = toolchain.target();
        // The source stands for the modules, the constants and our own version, and costs a
        // hundredth of a compilation to make again.
        let flags = self.options.flags(target).join(" ");
        let inputs = [env!("CARGO_PKG_VERSION"), &toolchain.identity(), &flags, self.source];
        let key = hex::encode(Sha256::digest(inputs.join("\0")));
        let source = format!("{}\nEXPORTED(char {}{key} = 1)\n", self.source, dump::KEY_SYMBOL);

        let dump = Dump::new(&key);
        dump.inputs(self.recipe, self.kernel, target, &source);
        let compile = || {
            on_miss();
            toolchain.compile(&source, &self.options)
        };
        let compiled = match Cache::from_environment() {
            Some(cache) => cache.get_or_compile(&key, compile),
            None => compile(),
        }?;
        dump.image(&compiled.image);
        Ok(compiled)
    }
}
