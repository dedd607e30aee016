//! Holds a burst of launches back for a moment, to send them as one graph.
//!
//! A graph's nodes cost the host and the GPU a third of what launches do, even if all their
//! arguments are set anew before each run. The stream must [flush](Batcher::flush) before it does
//! anything else, and a thread does so if nobody else has in time.

mod chains;

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::*};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use c_api::env::{self, When};
use parking_lot::Mutex;
use ur_core::Failures;
use urus_compiler::{Grid, Readable};

use self::chains::{Chains, HeldLaunch};
use crate::kernel::Entry;
use crate::{ContextHandle, Driver, StreamHandle};

/// The launches in a row that go out at once, before any is held.
const LEAD: u32 = 24;
/// The launches of one graph. A SYCL runtime must be able to submit them well within [`HOLD`].
const WINDOW: usize = 12;
/// A launch that comes this long after the one before stands alone.
const GAP: Duration = Duration::from_micros(20);
/// How long a launch may be held. The rest of the promised 100 µs is for the thread to wake, and
/// to make the launches before it.
const HOLD: Duration = Duration::from_micros(40);
/// The thread ends after so long with nothing to look after.
const LINGER: Duration = Duration::from_millis(20);

/// With `Always`, every launch is held, and goes out in a graph however few there are.
static POLICY: LazyLock<When> = LazyLock::new(|| env::when("URUS_BATCHING"));

/// The held launches of one stream.
pub struct Batcher<D: Driver> {
    /// The launches since the stream last did anything else.
    in_a_row: AtomicU32,
    /// How many of them must have been before one is held.
    lead: AtomicU32,
    /// When the held launches are due, in nanoseconds since `born`. It is 0 if there are none, and
    /// becomes that only once the driver has them all.
    due: AtomicU64,
    /// The thread was given something to look after since it last looked.
    is_in_use: AtomicBool,
    born: Instant,
    state: Mutex<State<D>>,
    stream: StreamHandle,
    context: ContextHandle,
    failures: Failures,
}

struct State<D: Driver> {
    /// The first `count` are held. The rest are kept for their buffers.
    launches: Vec<HeldLaunch>,
    count: usize,
    /// The number of the first one's command. The others' follow it.
    first_command: u64,
    latest: Instant,
    thread: Thread,
    chains: Chains<D>,
}

#[derive(PartialEq)]
enum Thread {
    None,
    Starting,
    Watching,
}

impl<D: Driver> Batcher<D> {
    /// `None` if launches are not to be held.
    pub fn new(
        context: ContextHandle,
        stream: StreamHandle,
        failures: Failures,
    ) -> Option<Arc<Self>> {
        let lead = match *POLICY {
            _ if !D::UPDATES_GRAPHS => return None,
            When::Never => return None,
            When::Worthwhile => LEAD,
            When::Always => 0,
        };
        let born = Instant::now();
        let state = State {
            launches: Vec::new(),
            count: 0,
            first_command: 0,
            latest: born,
            thread: Thread::None,
            chains: Chains::new(context),
        };
        Some(Arc::new(Self {
            in_a_row: AtomicU32::new(0),
            lead: AtomicU32::new(lead),
            due: AtomicU64::new(0),
            is_in_use: AtomicBool::new(false),
            born,
            state: Mutex::new(state),
            stream,
            context,
            failures,
        }))
    }

    /// Counts a launch, and says whether to [offer](Self::hold) it. If not, none is held.
    #[inline(always)]
    pub fn count_launch(&self) -> bool {
        let before = self.in_a_row.load(Relaxed);
        self.in_a_row.store(before.saturating_add(1), Relaxed);
        before >= self.lead.load(Relaxed) || self.due.load(Acquire) != 0
    }

    /// Takes a launch with the `values` of its parameters, or else says that the caller must make
    /// it. The context must be current.
    ///
    /// # Safety
    /// The addresses among the values must be valid until it has run.
    #[inline(never)]
    pub unsafe fn hold<'v>(
        self: &Arc<Self>,
        entry: &Entry,
        grid: &Grid,
        values: impl Iterator<Item = &'v [u8]>,
    ) -> bool {
        let state = &mut *self.state.lock();
        if state.count == 0 && !self.begin_window(state) {
            return false;
        }
        if state.count == state.launches.len() {
            state.launches.push(HeldLaunch::new(entry, grid));
        }
        state.launches[state.count].set(entry, grid, values);
        state.count += 1;
        if state.count == WINDOW {
            self.send(state);
            state.latest = Instant::now();
        }
        true
    }

    /// Gives the driver whatever is held, and ends the burst. The context must be current.
    #[inline(always)]
    pub fn flush(&self) {
        self.in_a_row.store(0, Relaxed);
        if self.due.load(Acquire) != 0 {
            self.flush_held();
        }
    }

    /// Flushes, and holds nothing from now on.
    pub fn stop(&self) {
        let state = &mut *self.state.lock();
        self.lead.store(u32::MAX, Relaxed);
        self.send(state);
        state.chains.close();
    }

    #[inline(never)]
    fn flush_held(&self) {
        self.send(&mut self.state.lock());
    }

    fn begin_window(self: &Arc<Self>, state: &mut State<D>) -> bool {
        let (now, is_forced) = (Instant::now(), *POLICY == When::Always);
        let stands_alone = now - std::mem::replace(&mut state.latest, now) > GAP;
        let is_wanted = if is_forced {
            state.chains.is_open()
        } else {
            !stands_alone && state.chains.are_worth_a_try()
        };
        if !is_wanted {
            return false;
        }
        if state.thread == Thread::None {
            let this = self.clone();
            match c_api::thread::spawn("urus-batching", move || this.watch()) {
                Ok(_) => state.thread = Thread::Starting,
                Err(_) => self.lead.store(u32::MAX, Relaxed),
            }
        }
        let is_watched =
            state.thread == Thread::Watching || is_forced && state.thread != Thread::None;
        if is_watched {
            state.first_command = self.failures.next_command();
            self.due.store((now - self.born + HOLD).as_nanos() as u64, Release);
            self.is_in_use.store(true, Relaxed);
        }
        is_watched
    }

    fn send(&self, state: &mut State<D>) {
        let State { launches, count, first_command, chains, .. } = state;
        let held = &mut launches[..std::mem::take(count)];
        let is_forced = *POLICY == When::Always && !held.is_empty();
        if is_forced {
            chains.build(held);
        }
        let is_whole = held.len() == WINDOW || is_forced;
        // SAFETY: the callers of `hold` vouch for the launches.
        let is_replayed = is_whole && unsafe { chains.replay(held, self.stream) };
        for (command, launch) in (*first_command..).zip(&mut *held).filter(|_| !is_replayed) {
            // SAFETY: as above.
            if let Err(error) = unsafe { launch.make::<D>(self.stream) } {
                self.failures.of_command(command, error.with("Kernel", Readable(&launch.name)));
            }
        }
        self.due.store(0, Release);
        if is_whole && !is_replayed {
            chains.note_miss(held);
        }
    }

    /// The thread never sleeps for as long as a launch may be held, so nobody has to wake it.
    fn watch(&self) {
        c_api::thread::wake_punctually();
        let mut last_use = Instant::now();
        // A thread's first call to the driver is slow. A failure here comes again with the launches.
        let mut state = self.state.lock();
        if state.chains.is_open() {
            _ = D::make_current(self.context);
        }
        state.thread = Thread::Watching;
        drop(state);
        loop {
            let now = Instant::now();
            let left = |due| Duration::from_nanos(due).saturating_sub(now - self.born);
            let due = self.due.load(Acquire);
            if self.is_in_use.swap(false, Relaxed) {
                last_use = now;
            }
            if due != 0 && left(due).is_zero() {
                let state = &mut *self.state.lock();
                if self.due.load(Acquire) == due {
                    self.send(state);
                    state.chains.note_timeout();
                }
            } else if due == 0 && now - last_use > LINGER {
                let mut state = self.state.lock();
                if state.count == 0 {
                    state.thread = Thread::None;
                    return;
                }
            } else {
                std::thread::sleep(if due == 0 { HOLD } else { left(due) });
            }
        }
    }
}
