//! The cases that are expected to fail.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::results::EXIT;
use super::tidy;
use crate::cases;

/// Reasons, by the name of the case.
#[derive(Debug, Default)]
pub struct KnownFailures(HashMap<String, String>);

impl KnownFailures {
    pub fn read(file: Option<&Path>) -> Result<Self> {
        let Some(file) = file else { return Ok(Self::default()) };
        let known = std::fs::read_to_string(file).map_err(Into::into).and_then(|t| Self::parse(&t));
        known.with_context(|| format!("cannot use the known failures in {}", file.display()))
    }

    fn parse(text: &str) -> Result<Self> {
        let mut reasons = HashMap::new();
        for (line, number) in text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let entry = line.split_once(':').filter(|(_, reason)| !reason.is_empty());
            let (name, reason) = entry.with_context(|| format!("line {number} gives no reason"))?;
            let name = tidy(name);
            let exists = name == EXIT || cases::all().any(|case| case.name() == name);
            ensure!(exists, "line {number}: there is no case `{name}`");
            reasons.insert(name, reason.trim().to_owned());
        }
        Ok(Self(reasons))
    }

    pub fn reason(&self, case: &str) -> Option<&str> {
        self.0.get(case).map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let text = "\u{feff}# Theirs.\r\n\r\n Worker.Exits_Cleanly : it hangs: often \r\n";
        assert_eq!(KnownFailures::parse(text).unwrap().reason(EXIT), Some("it hangs: often"));
    }

    #[test]
    fn an_entry_needs_a_real_case_and_a_reason() {
        let error = |text| KnownFailures::parse(text).unwrap_err().to_string();
        assert_eq!(error("\nusm.typo: why"), "line 2: there is no case `usm.typo`");
        assert_eq!(error("worker.exits_cleanly: "), "line 1 gives no reason");
    }
}
