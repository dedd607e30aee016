//! What the command prints. `anstream` drops the colours unless the output is a terminal.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use anyhow::Context;

pub const NAME: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// Like `println!`, but a full disk is an error and not a panic.
macro_rules! say {
    ($($format:tt)*) => {
        $crate::command::output::write((format!($($format)*) + "\n").as_bytes())
    };
}
pub(crate) use say;

/// Writes text to stdout. A reader such as `head` may leave early, which is no failure.
pub fn write(text: &[u8]) -> anyhow::Result<()> {
    match anstream::stdout().write_all(text) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write the output"))
        }
        _ => Ok(()),
    }
}

/// Opens the file for a report. One that cannot be written is better known before a long run.
pub fn create(file: &Path) -> anyhow::Result<File> {
    File::create(file).with_context(|| format!("cannot write {file:?}"))
}
