//! What a run prints. Results go to standard output, and what workers print to standard error.

use std::collections::BTreeMap;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressStyle};

use super::results::{CaseResult, Counts, Results, Verdict};

/// How many lines of its output a failing case shows. It may have provoked dozens of errors first.
const TAIL: usize = 40;

pub struct Terminal {
    /// It draws itself only on a terminal.
    progress: ProgressBar,
    is_verbose: bool,
    /// False if the JSON goes there.
    has_stdout: bool,
}

impl Terminal {
    pub fn new(is_verbose: bool, has_stdout: bool) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}");
        let progress = ProgressBar::hidden().with_style(style.expect("the template is valid"));
        Self { progress, is_verbose, has_stdout }
    }

    /// Starts the progress bar.
    pub fn expect(&self, cases: usize) {
        self.progress.set_length(cases as u64);
        self.progress.set_draw_target(indicatif::ProgressDrawTarget::stderr());
    }

    pub fn begin(&self, label: &str, case: &str) {
        self.progress.set_message(format!("{label} {case}"));
        self.progress.inc(1);
    }

    pub fn say(&self, line: &str) {
        let out: &mut dyn Write =
            if self.has_stdout { &mut io::stdout() } else { &mut io::stderr() };
        // A reader that has gone, such as `head`, is no reason to stop.
        let _ = self.progress.suspend(|| writeln!(out, "{line}"));
    }

    /// Prints what a worker printed.
    pub fn pass_on(&self, output: &str) {
        if !output.trim().is_empty() {
            let _ = self.progress.suspend(|| writeln!(io::stderr(), "{}", output.trim_end()));
        }
    }

    /// The same for a case that passed, without the diagnostics of errors that it `provoked`.
    pub fn pass_on_from_case(&self, case: &str, output: &str, provoked: bool) {
        let output = if provoked { without_diagnostics(output) } else { output.to_owned() };
        if !self.is_verbose && !output.trim().is_empty() {
            self.pass_on(&format!("during {case}:\n{output}"));
        }
    }

    /// The same for the survey of a device's features. It asks for things that the device may lack,
    /// such as native handles, and an adapter may well warn whoever does that.
    pub fn pass_on_from_probes(&self, output: &str) {
        let is_shown = |line: &&str| self.is_verbose || !line.contains(">[WARNING]: ");
        self.pass_on(&output.split_inclusive('\n').filter(is_shown).collect::<String>());
    }

    /// Prints a verdict, if it is a failure or all are wanted.
    pub fn show(&self, label: &str, case: &CaseResult) {
        let word = match case.verdict {
            Verdict::Failed => "FAILED",
            _ if !self.is_verbose => return,
            Verdict::Passed => "passed",
            Verdict::Skipped => "skipped",
            Verdict::KnownFailure => "known failure",
        };
        let hidden =
            if self.is_verbose { 0 } else { case.output.lines().count().saturating_sub(TAIL) };
        let note = (hidden > 0).then(|| format!("({hidden} earlier lines: see --messages)"));
        let details =
            case.message.lines().chain(note.as_deref()).chain(case.output.lines().skip(hidden));
        let details: String = details.map(|line| format!("\n    {line}")).collect();
        self.say(&format!("{word} {label} {}{details}", case.name));
    }

    /// Prints the totals. The failures come last, so that the tail of a log shows them.
    pub fn conclude(&self, results: &Results, with_matrix: bool) {
        self.progress.finish_and_clear();
        self.say("");
        if with_matrix {
            self.say(&results.matrix());
        }
        for device in &results.devices {
            let counts = Counts::of(std::slice::from_ref(device));
            let known = match counts.known_failures {
                0 => String::new(),
                count => format!(", and {count} known to fail"),
            };
            self.say(&format!("{:14}{counts}{known}", device.label));
            let mut skips = BTreeMap::<_, usize>::new();
            for case in device.with_verdict(Verdict::Skipped) {
                *skips.entry(&case.message).or_default() += 1;
            }
            for (reason, count) in skips {
                self.say(&format!("{:14}skipped {count}: {reason}", ""));
            }
        }
        self.say("");
        for device in &results.devices {
            for case in device.with_verdict(Verdict::Failed) {
                self.say(&format!("failed: {} {}: {}", device.label, case.name, case.headline()));
            }
        }
        self.say(&results.counts.to_string());
    }
}

/// Removes each `UR NAME ERROR:` line, with the indented lines under it.
fn without_diagnostics(output: &str) -> String {
    let mut is_inside = false;
    let keep = |line: &&str| {
        let starts_one = line.starts_with("UR ") && line.trim_end().ends_with(" ERROR:");
        is_inside = starts_one || is_inside && (line.starts_with('\t') || line.trim().is_empty());
        !is_inside
    };
    output.split_inclusive('\n').filter(keep).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_diagnostics_are_dropped() {
        let output = "before\nUR HIP ERROR:\n\tValue: 1\n\n\tName: x\nleak: 1 event\n\tat 0x10\n";
        assert_eq!(super::without_diagnostics(output), "before\nleak: 1 event\n\tat 0x10\n");
    }
}
