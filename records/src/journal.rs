//! A file with one JSON record on each line.
//!
//! It is written through a mapping. So a record costs no system call, and is not lost in a crash.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use memmap2::{MmapMut, MmapOptions};
use serde::Serialize;
use serde::de::DeserializeOwned;

const EXTENSION: &str = "jsonl";
/// So much is mapped at a time.
const CHUNK: usize = 256 << 10;

/// The writing end.
pub struct Journal {
    file: File,
    chunk: MmapMut,
    /// The bytes written, in all chunks.
    length: usize,
}

impl Journal {
    /// Starts a new file in `folder`, and makes that if need be.
    pub fn create(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let (prefix, suffix) = (format!("{}-", std::process::id()), format!(".{EXTENSION}"));
        let file = tempfile::Builder::new().prefix(&prefix).suffix(&suffix).tempfile_in(folder)?;
        let file = file.keep()?.0;
        Ok(Self { chunk: map_chunk(&file, 0)?, file, length: 0 })
    }

    /// Adds a record.
    pub fn write(&mut self, record: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(record)?;
        line.push(b'\n');
        let mut rest = &line[..];
        while !rest.is_empty() {
            let room = &mut self.chunk[self.length % CHUNK..];
            let part = rest.split_off(..room.len().min(rest.len())).unwrap_or_default();
            room[..part.len()].copy_from_slice(part);
            self.length += part.len();
            if self.length.is_multiple_of(CHUNK) {
                self.chunk = map_chunk(&self.file, self.length)?;
            }
        }
        Ok(())
    }
}

fn map_chunk(file: &File, offset: usize) -> io::Result<MmapMut> {
    // A full disk fails this write, where it would be a signal at the mapping.
    file.write_all_at(&vec![0; CHUNK], offset as u64)?;
    // SAFETY: the file is this journal's alone, and only grows.
    unsafe { MmapOptions::new().offset(offset as u64).len(CHUNK).populate().map_mut(file) }
}

/// The journals in a folder, in the order of their names.
pub fn files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|it| it == EXTENSION));
    paths.sort();
    Ok(paths)
}

/// Gives `take` each record of a journal. One that its writer did not finish is left out.
pub fn read<R: DeserializeOwned>(
    path: &Path,
    mut take: impl FnMut(R) -> io::Result<()>,
) -> io::Result<()> {
    let (mut file, mut line) = (BufReader::new(File::open(path)?), Vec::new());
    while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") && !line.contains(&0) {
        take(serde_json::from_slice(&line)?)?;
        line.clear();
    }
    Ok(())
}

#[test]
fn records_are_read_while_the_journal_is_open_and_across_its_chunks() {
    let folder = tempfile::tempdir().unwrap();
    let mut journal = Journal::create(&folder.path().join("new")).unwrap();
    let written = ["two\nlines".to_owned(), "x".repeat(2 * CHUNK + 5), String::new()];
    written.iter().for_each(|record| journal.write(record).unwrap());
    journal.chunk[journal.length % CHUNK..][..4].copy_from_slice(b"\"cut");

    let mut found = Vec::<String>::new();
    let [path] = &files(&folder.path().join("new")).unwrap()[..] else { panic!("not one file") };
    let keep = |record| {
        found.push(record);
        Ok(())
    };
    read(path, keep).unwrap();
    assert_eq!(found, written);
}
