//! The door that every driver call goes through, where calls are counted, slowed and failed.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

use crate::{audit, control, sweep};

static RULES: Mutex<BTreeMap<String, Rule>> = Mutex::new(BTreeMap::new());
static COUNTS: Mutex<BTreeMap<&'static str, usize>> = Mutex::new(BTreeMap::new());
static SHUT_DOWN: AtomicBool = AtomicBool::new(false);
static FORKED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static CURRENT: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// Why a call must fail without doing anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// A test asked for this code of the vendor's.
    Injected(i64),
    /// The driver has shut down.
    ShutDown,
    /// The driver was started before a `fork`, and its threads are in the parent.
    Forked,
}

/// What a test has asked of one function.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rule {
    FailOnce { code: i64, after: usize },
    FailAlways { code: i64 },
    Slow(Duration),
    Answer(i32),
}

/// A driver call in progress. Complaints name it.
#[must_use]
pub struct Call {
    outer: Option<&'static str>,
}

impl Drop for Call {
    fn drop(&mut self) {
        CURRENT.set(self.outer);
    }
}

/// Starts the driver call `name`.
pub fn enter(name: &'static str) -> Result<Call, Refusal> {
    if is_forked() {
        return Err(Refusal::Forked);
    }
    start();
    if SHUT_DOWN.load(Relaxed) {
        return Err(Refusal::ShutDown);
    }
    *COUNTS.lock().entry(name).or_default() += 1;
    match take_rule(name) {
        Some(Rule::FailOnce { code, .. } | Rule::FailAlways { code }) => {
            return Err(Refusal::Injected(code));
        }
        Some(Rule::Slow(time)) => thread::sleep(time),
        Some(Rule::Answer(_)) | None => {}
    }
    // A call inside another is the vendor's library's, not the adapter's.
    if let Some(code) = current().is_none().then(|| sweep::failure(name)).flatten() {
        return Err(Refusal::Injected(code));
    }
    Ok(Call { outer: CURRENT.replace(Some(name)) })
}

/// The number that a test wants the present call to give through its first argument.
pub fn answer() -> Option<i32> {
    match RULES.lock().get(current()?)? {
        Rule::Answer(number) => Some(*number),
        _ => None,
    }
}

/// Whether calls are still taken: the driver has not shut down, and this is no forked child.
pub(crate) fn is_open() -> bool {
    !is_forked() && !SHUT_DOWN.load(Relaxed)
}

/// The name of the function in which the closure `F` is written.
pub fn name_around<F>() -> &'static str {
    let path = std::any::type_name::<F>().trim_end_matches("::{{closure}}");
    path.rsplit_once("::").map_or(path, |(_, name)| name)
}

/// Reads the settings, once.
pub(crate) fn start() {
    extern "C" fn note_fork() {
        FORKED.store(true, Relaxed);
    }
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        control::obey_variable();
        // SAFETY: the handler only stores to an atomic.
        unsafe { libc::pthread_atfork(None, None, Some(note_fork)) };
    });
}

fn take_rule(name: &str) -> Option<Rule> {
    let mut rules = RULES.lock();
    match rules.get_mut(name)? {
        Rule::FailOnce { after: 0, .. } => rules.remove(name),
        Rule::FailOnce { after, .. } => {
            *after -= 1;
            None
        }
        rule => Some(*rule),
    }
}

pub(crate) fn set_rule(name: &str, rule: Rule) {
    RULES.lock().insert(name.to_owned(), rule);
}

/// Drops every rule, and says how many there were.
pub(crate) fn clear_rules() -> usize {
    std::mem::take(&mut *RULES.lock()).len()
}

pub(crate) fn count(name: &str) -> usize {
    COUNTS.lock().get(name).copied().unwrap_or(0)
}

pub(crate) fn shut_down() {
    crate::stream::synchronize_all();
    audit::allow_leaks();
    SHUT_DOWN.store(true, Relaxed);
}

pub(crate) fn current() -> Option<&'static str> {
    CURRENT.get()
}

/// Whether this process is a child that was forked after the driver started.
pub fn is_forked() -> bool {
    FORKED.load(Relaxed)
}
