//! `URUS_DUMP=FOLDER` keeps each image's inputs and outputs in `FOLDER/KEY/`.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cache::{leading_key, write_atomically};
use crate::{Assumptions, Module, Recipe, Target};

/// The variable that names the dump folder.
pub const VARIABLE: &str = "URUS_DUMP";
/// Every image has a symbol whose name is this, followed by its key.
pub(crate) const KEY_SYMBOL: &str = "urus_build_";

/// The key of `image`, or `None` if it was not built from SPIR-V by us.
pub fn key_of(image: &[u8]) -> Option<&str> {
    (0..image.len()).find_map(|at| leading_key(image[at..].strip_prefix(KEY_SYMBOL.as_bytes())?))
}

/// Reads what the image `key` was built from, so that it can be built again for another target:
/// its program, and the name of its kernel unless it has them all.
pub fn read(dump: &Path, key: &str) -> io::Result<(Recipe, Option<String>)> {
    let folder = dump.join(key);
    let paths = (0..).map(|number| folder.join(format!("{number}.spv")));
    let module = |path| Ok(Arc::new(Module::read(&fs::read(path)?).map_err(io::Error::other)?));
    let constant = |line: &str| {
        let (id, value) = line.split_once(' ')?;
        Some((id.parse().ok()?, hex::decode(value).ok()?))
    };
    let constants = fs::read_to_string(folder.join("constants"))?;
    let constants: Option<_> = constants.lines().map(constant).collect();
    let recipe = Recipe {
        modules: paths.take_while(|path| path.exists()).map(module).collect::<io::Result<_>>()?,
        constants: constants.ok_or_else(|| io::Error::other("a constant is not `ID HEX`"))?,
        options: fs::read_to_string(folder.join("options"))?,
    };
    Ok((recipe, fs::read_to_string(folder.join("kernel")).ok()))
}

/// What the image `key` takes for granted of its launches.
pub fn assumptions(dump: &Path, key: &str) -> Assumptions {
    let text = fs::read_to_string(dump.join(key).join("assumptions")).unwrap_or_default();
    Assumptions::parse(&text).unwrap_or(Assumptions::NONE)
}

/// The folder of one image, if the variable asks for one. A dump is a debugging aid, so failing to
/// write it does not fail the build.
pub(crate) struct Dump(Option<PathBuf>);

impl Dump {
    pub fn new(key: &str) -> Self {
        Self(c_api::env::trusted(VARIABLE).map(|it| Path::new(&it).join(key)))
    }

    /// Different programs may have the same kernel, so the files appear together and are never
    /// mixed with those of another.
    pub fn inputs(
        &self,
        recipe: &Recipe,
        kernel: Option<&str>,
        assumptions: &Assumptions,
        target: Target,
        source: &str,
    ) {
        self.write(|folder| {
            let Some(dump) = folder.parent().filter(|_| !folder.exists()) else { return Ok(()) };
            DirBuilder::new().recursive(true).mode(0o700).create(dump)?;
            let private = fs::Permissions::from_mode(0o700);
            let draft = tempfile::Builder::new().permissions(private).tempdir_in(dump)?;
            let file = |name: &str, contents: &[u8]| fs::write(draft.path().join(name), contents);
            for (number, module) in recipe.modules.iter().enumerate() {
                file(&format!("{number}.spv"), module.bytes())?;
            }
            let line = |(id, value): &(u32, Vec<u8>)| format!("{id} {}\n", hex::encode(value));
            file("constants", recipe.constants.iter().map(line).collect::<String>().as_bytes())?;
            file("options", recipe.options.as_bytes())?;
            file(&format!("source.{}", target.extension()), source.as_bytes())?;
            if *assumptions != Assumptions::NONE {
                file("assumptions", format!("{assumptions}\n").as_bytes())?;
            }
            kernel.map_or(Ok(()), |name| file("kernel", name.as_bytes()))?;
            match fs::rename(draft.path(), folder) {
                Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => Ok(()),
                other => other,
            }
        });
    }

    pub fn image(&self, image: &[u8]) {
        self.write(|folder| write_atomically(folder, "image", &[image]));
    }

    fn write(&self, write: impl FnOnce(&Path) -> io::Result<()>) {
        if let Some(folder) = &self.0
            && let Err(error) = write(folder)
        {
            tracing::warn!("cannot write to {}: {error}", folder.display());
        }
    }
}
