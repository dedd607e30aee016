//! `URUS_DUMP=FOLDER` keeps each build's inputs and outputs in `FOLDER/KEY/`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use crate::Module;
use crate::cache::{leading_key, write_atomically};

/// The variable that names the dump folder.
pub const VARIABLE: &str = "URUS_DUMP";
/// Every image has a symbol whose name is this, followed by the build's key.
pub(crate) const KEY_SYMBOL: &str = "urus_build_";

/// The inputs of a dumped build, from which it can be built again for another target.
#[derive(Debug)]
pub struct Recipe {
    /// The linked modules.
    pub modules: Vec<Arc<Module>>,
    /// The specialisation constants.
    pub constants: Vec<(u32, Vec<u8>)>,
    /// The build options.
    pub options: String,
}

/// The key of the build that made `image`, or `None` if it was not built from SPIR-V by us.
pub fn key_of(image: &[u8]) -> Option<&str> {
    (0..image.len()).find_map(|at| leading_key(image[at..].strip_prefix(KEY_SYMBOL.as_bytes())?))
}

/// Keeps files of the build `key`, if the variable asks. A dump is a debugging aid, so failing to
/// write it does not fail the build.
pub(crate) struct Dump(Option<PathBuf>);

impl Dump {
    pub fn new(key: &str) -> Self {
        Self(c_api::env::trusted(VARIABLE).map(|it| Path::new(&it).join(key)))
    }

    pub fn inputs(&self, modules: &[Arc<Module>], constants: &[(u32, Vec<u8>)], options: &str) {
        for (number, module) in modules.iter().enumerate() {
            self.file(&format!("{number}.spv"), module.bytes());
        }
        let line = |(id, value): &(u32, Vec<u8>)| format!("{id} {}\n", hex::encode(value));
        self.file("constants", constants.iter().map(line).collect::<String>().as_bytes());
        self.file("options", options.as_bytes());
    }

    pub fn file(&self, name: &str, contents: &[u8]) {
        if let Some(folder) = &self.0
            && let Err(error) = write_atomically(folder, name, &[contents])
        {
            tracing::warn!("cannot write {name} to {}: {error}", folder.display());
        }
    }
}

impl Recipe {
    /// Reads the build `key` from the dump folder `folder`.
    pub fn read(folder: &Path, key: &str) -> io::Result<Self> {
        let folder = folder.join(key);
        let paths = (0..).map(|number| folder.join(format!("{number}.spv")));
        let module = |path| Ok(Arc::new(Module::read(&fs::read(path)?).map_err(io::Error::other)?));
        let constant = |line: &str| {
            let (id, value) = line.split_once(' ')?;
            Some((id.parse().ok()?, hex::decode(value).ok()?))
        };
        let constants = fs::read_to_string(folder.join("constants"))?;
        let constants: Option<_> = constants.lines().map(constant).collect();
        Ok(Self {
            modules: paths
                .take_while(|path| path.exists())
                .map(module)
                .collect::<io::Result<_>>()?,
            constants: constants.ok_or_else(|| io::Error::other("a constant is not `ID HEX`"))?,
            options: fs::read_to_string(folder.join("options"))?,
        })
    }
}
