//! How long a toolchain may take over one kernel.

use std::time::Duration;

use c_api::env;
use thiserror::Error;

const DEFAULT_SECONDS: u64 = 300;

/// The limit that `URUS_COMPILE_SECONDS` sets. As an error, it says that it was reached.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[error(
    "the compiler was stopped after {seconds} s; make the kernel smaller, or raise \
     URUS_COMPILE_SECONDS (0 is no limit)"
)]
pub struct TimeLimit {
    seconds: u64,
}

impl TimeLimit {
    /// The limit that holds now.
    pub fn from_environment() -> Self {
        Self { seconds: env::number("URUS_COMPILE_SECONDS", DEFAULT_SECONDS) }
    }

    /// `None` if there is no limit.
    pub fn duration(self) -> Option<Duration> {
        (self.seconds > 0).then(|| Duration::from_secs(self.seconds))
    }
}
