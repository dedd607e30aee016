//! Complaints and the count of live objects. Either can fail the process when it exits.

use std::collections::BTreeMap;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::{fmt, process};

use parking_lot::Mutex;

use crate::calls;

/// The exit status of a process that drew a complaint.
pub const FAILED: i32 = 86;
/// Names a file that gets a copy of each complaint, for tests that cannot see a process's stderr.
const REPORT_VARIABLE: &str = "URUS_SIM_REPORT";

static COMPLAINTS: AtomicUsize = AtomicUsize::new(0);
static LEAKS_ALLOWED: AtomicBool = AtomicBool::new(false);
static NOTES: Mutex<BTreeMap<&'static str, String>> = Mutex::new(BTreeMap::new());
static TALLIES: Mutex<BTreeMap<&'static str, Tally>> = Mutex::new(BTreeMap::new());

/// Reports a breach of the vendor's rules, with `format!`'s arguments. The process then exits
/// with [`FAILED`](crate::audit::FAILED), whatever the caller does about the error.
#[macro_export]
macro_rules! complain {
    ($($argument:tt)*) => { $crate::audit::complain(format_args!($($argument)*)) };
}

/// What [`complain!`] calls.
pub fn complain(what: fmt::Arguments<'_>) {
    COMPLAINTS.fetch_add(1, Relaxed);
    match calls::current() {
        Some(call) => report(format_args!("complaint: {call}: {what}")),
        None => report(format_args!("complaint: {what}")),
    }
}

fn report(what: fmt::Arguments<'_>) {
    let line = format!("simulated device: {what}\n");
    // Should either write fail, the exit status still tells.
    let _ = io::stderr().write_all(line.as_bytes());
    if let Some(path) = c_api::env::trusted(REPORT_VARIABLE) {
        let file = OpenOptions::new().create(true).append(true).open(path);
        let _ = file.and_then(|mut file| file.write_all(line.as_bytes()));
    }
}

pub(crate) fn complaints() -> usize {
    COMPLAINTS.load(Relaxed)
}

/// Counts one object as live, until it is dropped.
#[derive(Debug)]
pub struct Live(&'static str);

#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub live: usize,
    pub peak: usize,
    pub made: usize,
    overlooked: bool,
}

impl Live {
    /// `kind` is one word, such as `event` or `device-memory`.
    pub fn new(kind: &'static str) -> Self {
        let mut tallies = TALLIES.lock();
        let tally = tallies.entry(kind).or_default();
        tally.made += 1;
        tally.live += 1;
        tally.peak = tally.peak.max(tally.live);
        Self(kind)
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        TALLIES.lock().entry(self.0).and_modify(|tally| tally.live -= 1);
    }
}

pub(crate) fn tally(kind: &str) -> Tally {
    TALLIES.lock().get(kind).copied().unwrap_or_default()
}

/// Such as `2 event, 1 stream`.
pub(crate) fn live() -> String {
    let tallies = TALLIES.lock();
    let live = tallies.iter().filter(|(_, tally)| tally.live > 0 && !tally.overlooked);
    live.map(|(kind, tally)| format!("{} {kind}", tally.live)).collect::<Vec<_>>().join(", ")
}

/// Keeps an account of the latest thing of its kind, for a test to ask for.
pub fn note(kind: &'static str, account: String) {
    NOTES.lock().insert(kind, account);
}

pub(crate) fn last(kind: &str) -> String {
    NOTES.lock().get(kind).cloned().unwrap_or_default()
}

/// Never reports objects of this kind as live: a vendor's library keeps some for itself.
pub fn overlook(kind: &'static str) {
    TALLIES.lock().entry(kind).or_default().overlooked = true;
}

/// Stops what is live at exit from failing the process.
pub fn allow_leaks() {
    LEAKS_ALLOWED.store(true, Relaxed);
}

/// Whether [`allow_leaks`] has been called.
pub fn leaks_are_allowed() -> bool {
    LEAKS_ALLOWED.load(Relaxed)
}

// A destructor runs after every `atexit` handler, where programs may still release things.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = pass_verdict;

extern "C" fn pass_verdict() {
    if calls::is_forked() {
        return;
    }
    let live = live();
    let leaked = !live.is_empty() && !leaks_are_allowed();
    if leaked {
        report(format_args!("leak: process {} exits with {live}", process::id()));
    }
    if leaked || complaints() > 0 {
        // SAFETY: the process is already exiting; this flushes C's streams and sets the status.
        unsafe {
            libc::fflush(std::ptr::null_mut());
            libc::_exit(FAILED);
        }
    }
}
