//! `urus profile`.

mod summary;
mod trace;

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use urus_compiler::Readable;
use urus_records::profile::{self, Record};

use self::summary::Summary;
use self::trace::Trace;
use super::{output, run};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  urus profile --trace trace.json -- python script.py")]
#[command(mut_arg("command", |it| it.required(false).required_unless_present("from")))]
pub struct Args {
    /// Write a timeline that Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Run nothing, and read what programs with URUS_PROFILE set have left in this folder
    #[arg(long, value_name = "FOLDER", conflicts_with = "program")]
    from: Option<PathBuf>,
    #[command(flatten)]
    program: run::Args,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let trace = args.trace.as_deref().map(output::create).transpose()?;
    if let Some(folder) = &args.from {
        let summary = digest(folder, trace).with_context(|| format!("cannot read {folder:?}"))?;
        return output::write(summary.to_string().as_bytes()).map(|()| ExitCode::SUCCESS);
    }
    let (mut command, folder) = (run::prepare(&args.program)?, tempfile::tempdir()?);
    command.env(profile::FOLDER, folder.path());
    run::watch(command, |code| {
        // The program's own output stays as it is.
        anstream::eprint!("{}", digest(folder.path(), trace)?);
        Ok(code)
    })
}

/// What one journal has said of itself so far.
#[derive(Default)]
struct Source {
    process: u32,
    /// They are fit to be shown.
    texts: Vec<String>,
}

impl Source {
    fn text(&self, id: profile::TextId) -> &str {
        self.texts.get(id).map_or("?", String::as_str)
    }
}

/// Passes over the journals once, and keeps none of their records.
fn digest(folder: &Path, trace: Option<File>) -> io::Result<Summary> {
    let mut summary = Summary::default();
    let mut trace = trace.map(|file| Trace::start(BufWriter::new(file))).transpose()?;
    for file in urus_records::files(folder)? {
        let mut source = Source::default();
        urus_records::read(&file, |record: Record| {
            match &record {
                Record::Process { id, .. } => source.process = *id,
                Record::Text(text) => source.texts.push(Readable(text).to_string()),
                _ => {}
            }
            summary.add(&source, &record);
            trace.iter_mut().try_for_each(|trace| trace.add(&source, &record))
        })?;
    }
    trace.into_iter().try_for_each(Trace::finish)?;
    Ok(summary)
}
