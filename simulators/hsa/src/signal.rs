//! Signals: numbers that packets count down, and that the host waits on.

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use simulated_device::{Handles, Out, Stream, as_host, calls, now};

use crate::call::*;
use crate::faults;
use crate::queue::Queue;

static SIGNALS: Handles<Signal> = Handles::new("signal");

/// As in the real runtime, one thread calls every handler.
static DUE_HANDLERS: LazyLock<Sender<(Arc<Signal>, Handler)>> = LazyLock::new(|| {
    let (sender, due) = mpsc::channel::<(Arc<Signal>, Handler)>();
    thread::spawn(move || {
        for (signal, handler) in due {
            let value = signal.state.lock().value;
            if as_host(|| (handler.function)(value, handler.data)) {
                signal.change(|state| state.handlers.push(handler));
            }
            *DUE_COUNT.lock() -= 1;
            HANDLED.notify_all();
        }
    });
    sender
});
static DUE_COUNT: Mutex<usize> = Mutex::new(0);
static HANDLED: Condvar = Condvar::new();

/// The real runtime calls a handler within microseconds. On a busy machine ours could still be
/// waiting for a core when HIP's exit handlers destroy what it uses.
pub extern "C" fn finish_due_handlers() {
    if !calls::is_forked() {
        HANDLED.wait_while_for(&mut DUE_COUNT.lock(), |due| *due > 0, Duration::from_secs(1));
    }
}

#[derive(Default)]
pub struct Signal {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    value: i64,
    /// When the last packet that it completed started and ended.
    times: [u64; 2],
    /// Set once the work that counts it down has run. Polling this ends that work's delay.
    work: Option<simulated_device::Signal>,
    handlers: Vec<Handler>,
}

struct Handler {
    condition: Condition,
    function: extern "C" fn(value: i64, data: usize) -> bool,
    data: usize,
}

/// Whether `value & mask` compares with `operand` in a given way.
#[derive(Clone, Copy)]
pub struct Condition {
    pub comparison: u32,
    pub operand: i64,
    pub mask: i64,
}

impl Condition {
    pub const ZERO: Self = Self::new(0, 0);

    const fn new(comparison: u32, operand: i64) -> Self {
        Self { comparison, operand, mask: -1 }
    }

    fn holds(self, value: i64) -> bool {
        let order = (value & self.mask).cmp(&self.operand);
        [order.is_eq(), order.is_ne(), order.is_lt(), order.is_ge()][self.comparison as usize % 4]
    }
}

impl Signal {
    pub fn get(handle: usize) -> Outcome<Arc<Self>> {
        SIGNALS.get(handle).ok_or(INVALID_SIGNAL)
    }

    /// In a packet, a handle of 0 means no signal.
    pub fn optional(handle: usize) -> Option<Arc<Self>> {
        (handle != 0).then(|| SIGNALS.get(handle))?
    }

    fn change(self: &Arc<Self>, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
        change(&mut state);
        let value = state.value;
        for handler in state.handlers.extract_if(.., |handler| handler.condition.holds(value)) {
            *DUE_COUNT.lock() += 1;
            DUE_HANDLERS.send((self.clone(), handler)).expect("the handlers' thread never ends");
        }
        self.changed.notify_all();
    }

    /// Returns the value, once it meets `condition` or the time is up.
    pub fn wait(&self, condition: Condition, timeout: Duration) -> i64 {
        let work = self.state.lock().work.clone();
        work.map(|work| work.poll());
        let mut state = self.state.lock();
        self.changed.wait_while_for(&mut state, |state| !condition.holds(state.value), timeout);
        state.value
    }
}

/// Queues `work` to run once `waits` are met, and then counts `completion` down.
pub fn submit(
    stream: &Stream,
    waits: Vec<(Arc<Signal>, Condition)>,
    work: Option<impl FnOnce() + Send + 'static>,
    completion: Option<Arc<Signal>>,
) {
    if !waits.is_empty() || completion.is_some() {
        let completion = completion.clone();
        stream.call(move || {
            waits.iter().for_each(|(signal, until)| _ = signal.wait(*until, Duration::MAX));
            completion.inspect(|signal| signal.state.lock().times[0] = now());
        });
    }
    work.into_iter().for_each(|work| stream.run(work));
    if let Some(completion) = completion {
        let (signal, device) = (completion.clone(), stream.device());
        stream.call(move || {
            faults::announce(device);
            signal.change(|state| {
                state.times[1] = now();
                state.value -= 1;
            });
        });
        let work = stream.mark();
        completion.state.lock().work = Some(work);
    }
}

fn change(signal: usize, change: impl FnOnce(&mut State)) {
    SIGNALS.get(signal).inspect(|signal| signal.change(change));
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_create(
    value: i64,
    _: u32,
    _consumers: usize,
    signal: Out<usize>,
) -> Status {
    call(|| {
        let state = Mutex::new(State { value, ..State::default() });
        signal.set(SIGNALS.insert(Signal { state, changed: Condvar::new() }));
        Ok(())
    })
}

/// Its attributes only say that a signal can do with less.
#[unsafe(no_mangle)]
extern "C" fn hsa_amd_signal_create(
    value: i64,
    count: u32,
    consumers: usize,
    _attributes: u64,
    signal: Out<usize>,
) -> Status {
    hsa_signal_create(value, count, consumers, signal)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_destroy(signal: usize) -> Status {
    release(|| SIGNALS.remove(signal).map(drop).ok_or(INVALID_SIGNAL))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_load_relaxed(signal: usize) -> i64 {
    hsa_signal_wait_scacquire(signal, 0, 0, 0, 0)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_load_scacquire(signal: usize) -> i64 {
    hsa_signal_load_relaxed(signal)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_wait_scacquire(
    signal: usize,
    comparison: u32,
    operand: i64,
    nanoseconds: u64,
    _wait_state: u32,
) -> i64 {
    // In a forked child no thread is left to set a signal, and HIP's exit handlers would hang.
    if calls::is_forked() {
        return 0;
    }
    let (condition, timeout) =
        (Condition::new(comparison, operand), Duration::from_nanos(nanoseconds));
    SIGNALS.get(signal).map_or(0, |signal| signal.wait(condition, timeout))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_store_screlease(signal: usize, value: i64) {
    match Queue::with_doorbell(signal) {
        Some(queue) => queue.take_packets(),
        None => hsa_signal_store_relaxed(signal, value),
    }
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_store_relaxed(signal: usize, value: i64) {
    change(signal, |state| state.value = value);
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_silent_store_relaxed(signal: usize, value: i64) {
    hsa_signal_store_relaxed(signal, value);
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_add_relaxed(signal: usize, amount: i64) {
    change(signal, |state| state.value += amount);
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_subtract_relaxed(signal: usize, amount: i64) {
    change(signal, |state| state.value -= amount);
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_signal_async_handler(
    signal: usize,
    comparison: u32,
    operand: i64,
    function: extern "C" fn(i64, usize) -> bool,
    data: usize,
) -> Status {
    let handler = Handler { condition: Condition::new(comparison, operand), function, data };
    call(|| Signal::get(signal).map(|signal| signal.change(|state| state.handlers.push(handler))))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_profiling_get_dispatch_time(
    _: usize,
    of: usize,
    to: Out<[u64; 2]>,
) -> Status {
    call(|| Signal::get(of).map(|signal| to.set(signal.state.lock().times)))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_profiling_get_async_copy_time(signal: usize, times: Out<[u64; 2]>) -> Status {
    call(|| Signal::get(signal).map(|signal| times.set(signal.state.lock().times)))
}
