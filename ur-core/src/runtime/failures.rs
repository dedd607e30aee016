//! The commands of a stream that failed as they ran, and who has been told.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::sync::Mutex;
use super::sync::atomic::{AtomicBool, Ordering};
use crate::Error;

/// A stream keeps the messages of this many failures. Of earlier ones it keeps the position.
const KEPT_MESSAGES: usize = 256;

/// Which failures a wait for a whole stream reports.
#[derive(Clone, Copy, PartialEq)]
pub enum Unreported {
    /// Those since the last finish of its queue. This is that finish.
    ByFinish,
    /// Those that nobody has been told of. The next finish still reports them.
    ToAnyone,
}

#[derive(Default)]
pub(super) struct FailedCommands {
    /// Spares every good wait the lock.
    has_any: AtomicBool,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    /// In the stream's order.
    entries: Vec<Entry>,
    /// How many of them a finish has reported.
    finished: usize,
    /// What the driver said while nobody was waiting. It is of no known command, so the next wait
    /// of any kind takes it.
    stray: Option<Error>,
    /// What stands for the messages that were dropped.
    summary: Option<Arc<Error>>,
}

struct Entry {
    position: u64,
    error: Arc<Error>,
    is_told: bool,
}

impl FailedCommands {
    pub fn add(&self, position: u64, error: Error) {
        let Log { entries, finished, summary, .. } = &mut *self.log.lock();
        entries.push(Entry { position, error: Arc::new(error), is_told: false });
        // The next finish starts with its first failure, so that one keeps its message.
        if let Some(old) =
            entries.len().checked_sub(KEPT_MESSAGES + 1).filter(|old| old != finished)
        {
            let text = "the command failed, and so have too many since to keep its message";
            let result = entries[old].error.result();
            entries[old].error =
                summary.get_or_insert_with(|| Error::new(result, text).into()).clone();
        }
        self.has_any.store(true, Ordering::Release);
    }

    pub fn keep_stray(&self, error: Error) {
        self.log.lock().stray.get_or_insert(error);
        self.has_any.store(true, Ordering::Release);
    }

    /// Adds the failures of one command, which has ended. It has them for good.
    #[inline]
    pub fn of_command(&self, positions: RangeInclusive<u64>, errors: &mut Vec<Error>) {
        if self.has_any.load(Ordering::Acquire) {
            let log = &mut *self.log.lock();
            let first = log.count_before(*positions.start());
            let end = log.count_before(positions.end() + 1).max(first);
            errors.extend(
                log.entries[first..end].iter_mut().map(Entry::tell).chain(log.stray.take()),
            );
        }
    }

    /// Adds the failures up to a position that has been reached.
    #[inline]
    pub fn up_to(&self, position: u64, which: Unreported, errors: &mut Vec<Error>) {
        if self.has_any.load(Ordering::Acquire) {
            let log = &mut *self.log.lock();
            let end = log.count_before(position.saturating_add(1)).max(log.finished);
            let entries = log.entries[log.finished..end].iter_mut();
            let due = entries.filter(|entry| which == Unreported::ByFinish || !entry.is_told);
            errors.extend(due.map(Entry::tell).chain(log.stray.take()));
            if which == Unreported::ByFinish {
                log.finished = end;
            }
        }
    }
}

impl Log {
    fn count_before(&self, position: u64) -> usize {
        self.entries.partition_point(|entry| entry.position < position)
    }
}

impl Entry {
    fn tell(&mut self) -> Error {
        self.is_told = true;
        Error::clone(&self.error)
    }
}

#[cfg(test)]
mod tests {
    use ur_sys::UR_RESULT_ERROR_ADAPTER_SPECIFIC;

    use super::Unreported::*;
    use super::*;

    fn failed_at(positions: impl IntoIterator<Item = u64>) -> FailedCommands {
        let failures = FailedCommands::default();
        for position in positions {
            failures.add(position, Error::new(UR_RESULT_ERROR_ADAPTER_SPECIFIC, position));
        }
        failures
    }

    fn texts(gather: impl FnOnce(&mut Vec<Error>)) -> Vec<String> {
        let mut errors = Vec::new();
        gather(&mut errors);
        errors.iter().map(Error::to_string).collect()
    }

    #[test]
    fn a_command_has_its_own_failure_for_good_and_no_other() {
        let failures = failed_at([2, 5]);
        assert_eq!(texts(|it| failures.up_to(9, ByFinish, it)), ["2", "5"]);
        for _ in 0..2 {
            assert_eq!(texts(|it| failures.of_command(5..=6, it)), ["5"]);
        }
        assert!(texts(|it| failures.of_command(3..=4, it)).is_empty());
        // A command that added nothing ends where the one before it does.
        assert!(texts(|it| failures.of_command(RangeInclusive::new(3, 2), it)).is_empty());
    }

    #[test]
    fn only_a_finish_takes_failures_and_only_those_that_it_waited_for() {
        let failures = failed_at([2, 5, 8]);
        texts(|it| failures.of_command(2..=2, it));
        assert_eq!(texts(|it| failures.up_to(6, ToAnyone, it)), ["5"]);
        assert_eq!(texts(|it| failures.up_to(6, ByFinish, it)), ["2", "5"]);
        assert_eq!(texts(|it| failures.up_to(9, ByFinish, it)), ["8"]);
        assert!(texts(|it| failures.up_to(9, ByFinish, it)).is_empty());
    }

    #[test]
    fn a_flood_of_failures_loses_only_old_messages() {
        let failures = failed_at(1..=1000);
        let all = texts(|it| failures.up_to(1000, ByFinish, it));
        assert_eq!((all.len(), &*all[0], &*all[999]), (1000, "1", "1000"));
        assert!(texts(|it| failures.of_command(2..=2, it))[0].contains("too many"));
    }
}
