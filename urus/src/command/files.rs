//! Finds the libraries that belong to this very command.
//!
//! Where cargo built it, they are cargo's own. A release build also carries them, since
//! `cargo install` installs nothing else, and anywhere else it unpacks them into the user's cache,
//! or failing that into a private folder under the temporary one.

use std::fs::{self, DirBuilder, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use c_api::env;
use nix::sys::statvfs::{FsFlags, statvfs};
use nix::unistd::geteuid;

use crate::libraries;

/// `include_bytes!` would fail under `cargo check`, which builds no library. The assembler reads
/// the files only in a real build, and cargo makes that again whenever one of them changes.
macro_rules! carry {
    ($($library:ident)*) => {
        $(std::arch::global_asm!(
            concat!(
                // In a section of its own, the linker drops it from a program that uses only the API.
                ".pushsection .rodata.", stringify!($library), ",\"a\"\n",
                ".balign 8\n.globl ", stringify!($library), "\n",
                stringify!($library), ": .quad 3f - 2f\n",
                "2: .incbin \"", env!("OUT_DIR"), "/lib/", stringify!($library), ".so.0\"\n",
                "3: .popsection"
            ),
            options(raw),
        );)*

        /// The carried libraries, with their names.
        fn carried() -> Vec<(&'static str, &'static [u8])> {
            unsafe extern "C" {
                $(static $library: usize;)*
            }
            // SAFETY: each symbol is a length, followed by that many bytes that never change.
            vec![$((concat!(stringify!($library), ".so.0"), unsafe {
                std::slice::from_raw_parts((&raw const $library).add(1).cast(), $library)
            })),*]
        }
    };
}

#[cfg(carries_libraries)]
carry!(
    libur_loader libur_adapter_cuda libur_adapter_hip libur_adapter_hsa libur_adapter_level_zero
    libur_adapter_native_cpu liburus_onemkl
);
#[cfg(not(carries_libraries))]
carry!();

/// The folder with the loader and the adapters, under their real names.
pub fn folder() -> Result<PathBuf> {
    let carried = carried();
    let built = libraries::folder();
    let is_where_built = std::env::current_exe()?.parent() == built.ancestors().nth(4);
    if (is_where_built || carried.is_empty()) && built.join(libraries::LOADER).exists() {
        return Ok(built.to_owned());
    }
    ensure!(!carried.is_empty(), "this is a debug build, whose libraries are gone: use --release");

    let mut hasher = DefaultHasher::new();
    carried.hash(&mut hasher);
    let name = format!("libraries/{:016x}", hasher.finish());
    let temporary = std::env::temp_dir().join(format!("urus-{}", geteuid()));
    let cached = env::cache_folder().context("there is no HOME");
    let cached = cached.and_then(|cache| unpack(&carried, cache.join("urus").join(&name)));
    cached.or_else(|first| {
        let unpacked = claim(&temporary).and_then(|()| unpack(&carried, temporary.join(&name)));
        unpacked.map_err(|second| {
            anyhow!("cannot unpack the libraries: {first:#}; {second:#}. Set XDG_CACHE_HOME to a folder that can be written and is not mounted noexec")
        })
    })
}

/// Makes a folder and its parents so that, whatever the umask, no other user can put code there.
fn create_privately(folder: &Path) -> Result<()> {
    let created = DirBuilder::new().recursive(true).mode(0o700).create(folder);
    created.with_context(|| format!("cannot create {}", folder.display()))
}

/// Makes a folder in a place where anyone may have been first.
fn claim(folder: &Path) -> Result<()> {
    create_privately(folder)?;
    let found = folder.symlink_metadata()?;
    let is_ours = found.is_dir() && found.uid() == geteuid().as_raw() && found.mode() & 0o077 == 0;
    ensure!(is_ours, "{} is not a private folder of this user's", folder.display());
    Ok(())
}

fn unpack(files: &[(&str, &[u8])], folder: PathBuf) -> Result<PathBuf> {
    create_privately(&folder)?;
    let is_noexec = statvfs(&folder)?.flags().contains(FsFlags::ST_NOEXEC);
    ensure!(!is_noexec, "{} is mounted noexec", folder.display());
    for (name, bytes) in files {
        let file = folder.join(name);
        if !fs::read(&file).is_ok_and(|unpacked| unpacked == *bytes) {
            write(&file, bytes, 0o755)?;
        }
    }
    let hsa = libraries::adapter("".as_ref(), "hsa");
    match symlink(hsa, libraries::adapter(&folder, libraries::HSA_ALIAS)) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error.into()),
        _ => Ok(folder),
    }
}

/// Replaces a file in one step, so that a program which has the old one loaded is not hurt.
pub fn write(file: &Path, bytes: &[u8], mode: u32) -> Result<()> {
    let replace = || -> Result<()> {
        let folder = file.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        let permissions = Permissions::from_mode(mode);
        let mut new = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
        new.write_all(bytes)?;
        new.persist(file).map_err(|failure| failure.error)?;
        Ok(())
    };
    replace().with_context(|| format!("cannot write {}", file.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_others_could_have_prepared_is_not_claimed() {
        let parent = tempfile::tempdir().unwrap();
        let [new, open, link] = ["new", "open", "link"].map(|name| parent.path().join(name));
        fs::create_dir(&open).unwrap();
        fs::set_permissions(&open, Permissions::from_mode(0o777)).unwrap();
        std::os::unix::fs::symlink(&new, &link).unwrap();
        assert_eq!(
            [&new, &new, &open, &link].map(|it| claim(it).is_ok()),
            [true, true, false, false]
        );
    }
}
