//! Exit codes.

use std::fmt::Display;
use std::process::ExitCode;

use anstream::eprintln;

use super::output::BAD;

pub const HELP: &str = "\
Exit codes:
  0  success
  1  the answer is no: no device, a problem found, a case failed, an unknown code
  2  the command could not do its work
`run`, `check` and `profile` exit as their program does, or with 127 if there is none and 126 if it
cannot be started. If `check` has found anything, it exits with 1.";

/// The exit code for a yes or a no.
pub fn answer(is_yes: bool) -> ExitCode {
    if is_yes { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Says why the command could not do its work.
pub fn failure(code: u8, why: impl Display) -> ExitCode {
    eprintln!("{BAD}error:{BAD:#} {why:#}");
    ExitCode::from(code)
}
