//! Why an adapter has the devices that it has, for `urus ls` and `urus doctor`.

use std::fmt::Display;

use c_api::LoadError;
use ur_sys::urus::*;

/// One thing that was looked at.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Whether it is there and works.
    pub verdict: urus_verdict_t,
    /// What was found.
    pub text: String,
    /// What to do about it, or nothing.
    pub advice: String,
}

/// What an adapter found, in the order that it looked.
#[derive(Clone, Debug, Default)]
pub struct Findings(pub Vec<Finding>);

impl Findings {
    /// Something that the adapter needs is there and works.
    pub fn good(&mut self, text: impl Display) {
        self.add(URUS_VERDICT_GOOD, text, "");
    }

    /// The machine lacks something, which is no fault. An ordinary run stays quiet about it.
    pub fn absent(&mut self, text: impl Display, advice: &str) {
        self.add(URUS_VERDICT_ABSENT, text, advice);
    }

    /// Something is there and does not work. An ordinary run logs it as a warning.
    pub fn problem(&mut self, text: impl Display, advice: &str) {
        self.add(URUS_VERDICT_PROBLEM, text, advice);
    }

    /// The library that provides `what` cannot be used: absent, or a problem if it is installed.
    pub fn unusable(&mut self, what: &str, error: &LoadError, advice: &str) {
        match error {
            LoadError::NotInstalled { .. } => self.absent(format!("{what} is {error}"), advice),
            _ => self.problem(format!("{what} is unusable: {error}"), advice),
        }
    }

    fn add(&mut self, verdict: urus_verdict_t, text: impl Display, advice: &str) {
        self.0.push(Finding { verdict, text: text.to_string(), advice: advice.to_owned() });
    }
}
