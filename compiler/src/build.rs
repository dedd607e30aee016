//! From source to an image, by way of the cache and the dump.

use std::sync::Arc;

use sha2::{Digest, Sha256};
use urus_records::profile::{self, Kind};

use crate::cache::Cache;
use crate::dump::{self, Dump};
use crate::{
    Assumptions, BuildError, Compiled, Linked, Module, Options, Toolchain, TranslateError,
};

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
    Sources::link(Recipe::new(modules, constants, options), toolchain)?.compile_all()
}

/// Generated source, with the key under which the cache keeps its image.
#[derive(Default)]
pub(crate) struct Keyed {
    pub text: String,
    pub key: String,
}

/// A linked program, with all else that its images are made from.
pub(crate) struct Sources<T> {
    recipe: Recipe,
    pub options: Options,
    pub toolchain: T,
    pub linked: Linked,
}

impl<T: Toolchain> Sources<T> {
    pub fn link(recipe: Recipe, toolchain: T) -> Result<Self, TranslateError> {
        let options = Options::parse(&recipe.options)?;
        let linked = Linked::new(&recipe.modules, &recipe.constants)?.with(options);
        Ok(Self { recipe, options, toolchain, linked })
    }

    pub fn compile_all(&self) -> Result<Compiled, BuildError<T::Error>> {
        let source = self.keyed(self.linked.translate_all(self.toolchain.target())?.source);
        let compile = |source: &str| self.toolchain.compile(source, &self.options);
        self.image(None, &Assumptions::NONE, &source, compile).map_err(BuildError::Toolchain)
    }

    /// The key is a hash of the source and not of the modules. The source reflects them, their
    /// constants and our translator, and costs a hundredth of a compilation to make again.
    pub fn keyed(&self, text: String) -> Keyed {
        let flags = self.options.flags(self.toolchain.target()).join(" ");
        let key = hash(&[env!("CARGO_PKG_VERSION"), &self.toolchain.identity(), &flags, &text]);
        Keyed { text, key }
    }

    /// Takes the image of a source from the cache, or else has it compiled. `kernel` names the
    /// source's one kernel, and is `None` if it has all of the program's.
    pub fn image<E>(
        &self,
        kernel: Option<&str>,
        assumptions: &Assumptions,
        Keyed { text, key }: &Keyed,
        compile: impl FnOnce(&str) -> Result<Compiled, E>,
    ) -> Result<Compiled, E> {
        let source = format!("{text}\nEXPORTED(char {}{key} = 1)\n", dump::KEY_SYMBOL);
        let dump = Dump::new(key);
        dump.inputs(&self.recipe, kernel, assumptions, self.toolchain.target(), &source);
        let (start, mut kind) = (profile::now(), Kind::CacheHit);
        let compile = || {
            kind = Kind::Compile;
            compile(&source)
        };
        let compiled = match Cache::from_environment() {
            Some(cache) => cache.get_or_compile(key, compile),
            None => compile(),
        }?;
        profile::note_activity(kind, kernel.unwrap_or("a whole program"), start);
        dump.image(&compiled.image);
        Ok(compiled)
    }
}

/// A key of the cache.
pub(crate) fn hash(inputs: &[&str]) -> String {
    hex::encode(Sha256::digest(inputs.join("\0")))
}
