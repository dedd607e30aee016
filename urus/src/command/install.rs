//! `urus install`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use object::Object;

use super::files;
use super::output::say;
use crate::libraries;

#[derive(clap::Args)]
pub struct Args {
    /// The libraries go into DIR/lib, and the header into DIR/include
    #[arg(long, value_name = "DIR")]
    prefix: PathBuf,
    /// Replace a loader or adapter that is not ours
    #[arg(long)]
    force: bool,
}

const TEXTS: [(&str, &str); 3] = [
    ("include/urus.h", include_str!("../../../include/urus.h")),
    ("lib/pkgconfig/urus.pc", include_str!("../../../packaging/urus.pc")),
    ("lib/cmake/urus/urus-config.cmake", include_str!("../../../packaging/urus-config.cmake")),
];

pub fn run(args: &Args) -> Result<ExitCode> {
    let (from, lib) = (files::folder()?, args.prefix.join("lib"));
    let files_in = |folder: &Path| {
        let adapters = libraries::ADAPTERS.map(|name| libraries::adapter(folder, name));
        [&[libraries::LOADER, libraries::ONEMKL].map(|it| folder.join(it))[..], &adapters].concat()
    };
    for file in files_in(&lib) {
        ensure!(
            args.force || !is_foreign(&file),
            "{} is not from Urus, so nothing was installed: choose another prefix, or add --force",
            file.display()
        );
    }
    for (source, file) in files_in(&from).iter().zip(files_in(&lib)) {
        let bytes =
            fs::read(source).with_context(|| format!("cannot read {}", source.display()))?;
        files::write(&file, &bytes, 0o755)?;
        say!("{}", file.display())?;
    }
    for (name, text) in TEXTS {
        let file = args.prefix.join(name);
        files::write(
            &file,
            text.replace("@VERSION@", env!("CARGO_PKG_VERSION")).as_bytes(),
            0o644,
        )?;
        say!("{}", file.display())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Intel's files have the same names as ours, and lack our extensions.
fn is_foreign(file: &Path) -> bool {
    let is_ours = |bytes: &[u8]| {
        let exports = object::File::parse(bytes).and_then(|library| library.exports());
        let ours = [&b"urTakeLastResult"[..], b"urusTakeMathsOffer"];
        exports.is_ok_and(|exports| exports.iter().any(|it| ours.contains(&it.name())))
    };
    fs::read(file).is_ok_and(|bytes| !is_ours(&bytes))
}
