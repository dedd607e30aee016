//! Compiled images on disk, shared by all of a user's processes.
//!
//! An entry appears by a rename, so nobody sees half of one, and it carries a checksum, so a
//! damaged one is built again. Nothing is locked, and any failure only costs a compilation.

use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use c_api::env;
use sha2::{Digest, Sha256};

use crate::Compiled;

/// A key is a SHA-256 hash, in hexadecimal.
const KEY_DIGITS: usize = 64;
const DEFAULT_MIB: u64 = 1024;
/// Entries are spread over a folder for each first digit of their keys. Each folder gets an equal
/// share of the limit, so that storing an entry has to list only one.
const SHARDS: &str = "0123456789abcdef";

/// The cache folder and its size limit.
#[derive(Clone, Debug)]
pub struct Cache {
    /// Where the entries are.
    pub folder: PathBuf,
    /// The most bytes to keep. The entries that were used longest ago go first.
    pub limit: u64,
}

/// How much a cache holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Compiled kernels.
    pub entries: usize,
    /// Their total size.
    pub bytes: u64,
}

impl Cache {
    /// The user's cache, or `None` if it is turned off or there is no folder for it.
    pub fn from_environment() -> Option<Self> {
        let chosen = env::trusted("URUS_CACHE_DIR").map(PathBuf::from);
        let folder = chosen.or_else(|| Some(env::cache_folder()?.join("urus/kernels")))?;
        let mib = env::number("URUS_CACHE_MIB", DEFAULT_MIB);
        (mib > 0).then(|| Self { folder, limit: mib.saturating_mul(1 << 20) })
    }

    /// Counts the entries.
    pub fn usage(&self) -> io::Result<Usage> {
        let entries = self.entries(SHARDS)?;
        Ok(Usage { entries: entries.len(), bytes: entries.iter().map(|it| it.1.len()).sum() })
    }

    /// Removes every entry, and nothing else that the folder may hold.
    pub fn clear(&self) -> io::Result<()> {
        self.entries(SHARDS)?.iter().try_for_each(|(path, _)| ignore_missing(fs::remove_file(path)))
    }

    /// Keeps a short text beside the entries, if it can, for a later process to [`recall`](Self::recall).
    pub fn remember(&self, subject: &str, text: &str) {
        if self.recall(subject).as_deref() != Some(text) {
            _ = write_atomically(&self.folder, &note_name(subject), &[text.as_bytes()]);
        }
    }

    /// What was last remembered of this subject.
    pub fn recall(&self, subject: &str) -> Option<String> {
        fs::read_to_string(self.folder.join(note_name(subject))).ok()
    }

    /// Keeps a text as an entry, if it can.
    pub(crate) fn store_text(&self, key: &str, text: String) {
        _ = self.store(key, &Compiled { image: Vec::new(), log: text });
    }

    pub(crate) fn load_text(&self, key: &str) -> Option<String> {
        Some(self.load(key)?.log)
    }

    pub(crate) fn get_or_compile<E>(
        &self,
        key: &str,
        compile: impl FnOnce() -> Result<Compiled, E>,
    ) -> Result<Compiled, E> {
        if let Some(found) = self.load(key) {
            return Ok(found);
        }
        let compiled = compile()?;
        if let Err(error) = self.store(key, &compiled) {
            tracing::info!("cannot cache kernels in {}: {error}", self.folder.display());
        }
        Ok(compiled)
    }

    fn load(&self, key: &str) -> Option<Compiled> {
        let mut file = File::open(self.folder.join(&key[..1]).join(key)).ok()?;
        // An entry is code that we will run, so it must be one that only this user could write.
        let metadata = file.metadata().ok()?;
        // SAFETY: `geteuid` has no preconditions.
        if metadata.uid() != unsafe { libc::geteuid() } || metadata.mode() & 0o022 != 0 {
            return None;
        }
        let mut entry = Vec::new();
        io::copy(&mut file, &mut entry).ok()?;
        let (sum, rest) = entry.split_first_chunk()?;
        let (log_bytes, rest) = rest.split_first_chunk()?;
        let (log, image) = rest.split_at_checked(usize::from_le_bytes(*log_bytes))?;
        if *sum != checksum(key, &[log_bytes, log, image]) {
            return None;
        }
        // On a read-only disk the entry just looks older than it is.
        _ = file.set_modified(SystemTime::now());
        Some(Compiled { image: image.into(), log: String::from_utf8(log.into()).ok()? })
    }

    fn store(&self, key: &str, Compiled { image, log }: &Compiled) -> io::Result<()> {
        let (shard, log_bytes) = (&key[..1], log.len().to_le_bytes());
        let sum = checksum(key, &[&log_bytes, log.as_bytes(), image]);
        let parts = [&sum, &log_bytes[..], log.as_bytes(), image];
        let share = self.limit / SHARDS.len() as u64;
        // A larger one would push most of its shard out.
        let fits = |bytes: u64| bytes <= share / 2;
        if !fits(parts.iter().map(|part| part.len() as u64).sum()) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        write_atomically(&self.folder.join(shard), key, &parts)?;

        let mut entries = self.entries(shard)?;
        entries.sort_by_key(|(_, metadata)| std::cmp::Reverse(metadata.modified().ok()));
        let mut kept = 0;
        for (path, metadata) in entries {
            // One that was stored under a higher limit goes alone.
            kept += if fits(metadata.len()) { metadata.len() } else { 0 };
            if kept > share || !fits(metadata.len()) {
                ignore_missing(fs::remove_file(path))?;
            }
        }
        Ok(())
    }

    /// The entries of some shards, with any half-written files that a crash left.
    fn entries(&self, shards: &str) -> io::Result<Vec<(PathBuf, Metadata)>> {
        let mut entries = Vec::new();
        for shard in shards.chars() {
            let listing =
                ignore_missing(fs::read_dir(self.folder.join(shard.to_string())).map(Some))?;
            for entry in listing.into_iter().flatten() {
                let entry = entry?;
                if leading_key(entry.file_name().as_encoded_bytes()).is_some()
                    && let Some(metadata) = ignore_missing(entry.metadata().map(Some))?
                {
                    entries.push((entry.path(), metadata));
                }
            }
        }
        Ok(entries)
    }
}

/// The key that `text` starts with.
pub(crate) fn leading_key(text: &[u8]) -> Option<&str> {
    let key = text.get(..KEY_DIGITS).filter(|key| key.iter().all(u8::is_ascii_hexdigit))?;
    str::from_utf8(key).ok()
}

fn note_name(subject: &str) -> String {
    format!("note-{}", hex::encode(&Sha256::digest(subject)[..8]))
}

fn checksum(key: &str, parts: &[&[u8]]) -> [u8; 32] {
    parts.iter().fold(Sha256::new_with_prefix(key), Digest::chain_update).finalize().into()
}

/// Another process may remove anything at any time.
fn ignore_missing<T: Default>(result: io::Result<T>) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(T::default()),
        other => other,
    }
}

/// Writes a file that only the user can read, and that appears whole or not at all.
pub(crate) fn write_atomically(folder: &Path, name: &str, parts: &[&[u8]]) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut file = tempfile::Builder::new().prefix(name).tempfile_in(folder)?;
    parts.iter().try_for_each(|part| file.write_all(part))?;
    file.persist(folder.join(name))?;
    Ok(())
}
