//! `#line` directives, by which debuggers and profilers show the user's source and not ours.

use std::fmt::Write;

use crate::Target;
use crate::ir::{Line, Program};

/// What the code between the user's lines is said to be in.
const OUR_FILE: &str = "\"<urus>\"";

/// A macro for each of the user's files, so that a long name stands once.
pub(super) fn define_files(program: &Program, target: Target) -> String {
    // NVIDIA's assembler takes only ASCII.
    let is_safe = |letter: char| match letter {
        '"' | '\\' | '?' => false,
        ' '..='~' => true,
        _ => letter.is_alphanumeric() && target != Target::Cuda,
    };
    let define = |(id, name): (_, &std::sync::Arc<str>)| {
        let name = name.replace(|letter| !is_safe(letter), "_");
        format!("#define {id} \"{name}\"\n")
    };
    program.files.iter_enumerated().map(define).collect()
}

/// Whose code is being written.
#[derive(Default)]
pub(super) struct Attribution {
    pub line: Option<Line>,
    was_users: bool,
}

impl Attribution {
    /// Adds the directive, if any, that must come before the next line of `text`.
    pub fn precede(&mut self, text: &mut String) {
        let line = self.line.filter(|line| (1..=i32::MAX as u32).contains(&line.number));
        match line {
            Some(Line { file, number }) => _ = writeln!(text, "#line {number} {file}"),
            None if self.was_users => _ = writeln!(text, "#line 1 {OUR_FILE}"),
            None => {}
        }
        self.was_users = line.is_some();
    }
}
