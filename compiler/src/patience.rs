//! Tells someone who is watching that a long silence is a compiler at work.

use std::fmt::Display;
use std::io::{IsTerminal, stderr};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(2);

/// Runs `work`, which builds `what`. On a terminal, a warning says so if it takes long.
pub fn announce_if_slow<T>(what: impl Display + Sync, work: impl FnOnce() -> T) -> T {
    if !stderr().is_terminal() {
        return work();
    }
    let seconds = PATIENCE.as_secs();
    watch(PATIENCE, || tracing::warn!("still compiling {what}, after {seconds} s"), work)
}

fn watch<T>(patience: Duration, if_slow: impl FnOnce() + Send, work: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        let (_until_done, done) = mpsc::channel::<()>();
        // Without a thread there is only no notice.
        _ = c_api::thread::spawn_scoped(scope, "urus-patience", move || {
            if done.recv_timeout(patience) == Err(RecvTimeoutError::Timeout) {
                if_slow();
            }
        });
        work()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_notice_comes_during_slow_work_and_never_after_quick_work() {
        let (notice, noticed) = mpsc::channel();
        watch(Duration::from_secs(3600), || notice.send("quick").unwrap(), || ());
        let heard = watch(Duration::ZERO, || notice.send("slow").unwrap(), || noticed.recv());
        assert_eq!(heard, Ok("slow"));
    }
}
