//! The one thread that compiles variants. It lives only while it has work.
//!
//! A compiler must not be running while the process's exit handlers take its library apart. Those
//! may have been registered at any time, so ours is a destructor of the main thread, which `exit`
//! runs before them all. An exit from another thread has to make do with a handler.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process;
use std::sync::Once;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use parking_lot::{Condvar, Mutex};

/// More jobs than this are turned away.
const MOST_WAITING: usize = 256;

struct Queue {
    jobs: VecDeque<Box<dyn FnOnce() + Send>>,
    has_thread: bool,
    is_closed: bool,
}

static QUEUE: Mutex<Queue> =
    Mutex::new(Queue { jobs: VecDeque::new(), has_thread: false, is_closed: false });
static THREAD_HAS_ENDED: Condvar = Condvar::new();
/// The process that has had the thread. A forked child has a copy of its queue, but not the thread.
static OWNER: AtomicU32 = AtomicU32::new(0);

/// A job that cannot be taken is dropped.
pub(super) fn run(job: impl FnOnce() + Send + 'static) {
    if OWNER.compare_exchange(0, process::id(), Relaxed, Relaxed).is_ok() {
        close_in_a_handler();
    }
    if OWNER.load(Relaxed) != process::id() {
        return;
    }
    close_before_exit();
    let mut queue = QUEUE.lock();
    if queue.is_closed || queue.jobs.len() >= MOST_WAITING {
        return;
    }
    queue.has_thread = queue.has_thread || c_api::thread::spawn("urus-variants", serve).is_ok();
    if queue.has_thread {
        queue.jobs.push_back(Box::new(job));
    }
}

/// Makes the main thread wait for the job in progress before it exits. On any other thread this
/// does nothing.
pub(crate) fn close_before_exit() {
    struct Closer;
    impl Drop for Closer {
        fn drop(&mut self) {
            close();
        }
    }
    thread_local!(static CLOSER: Closer = const { Closer });
    if c_api::thread::id() == process::id() {
        _ = CLOSER.try_with(|_| ());
    }
}

fn close_in_a_handler() {
    // SAFETY: an adapter is never unloaded, so `close` is still there at the exit.
    unsafe { libc::atexit(close) };
}

fn serve() {
    static AFTER_THE_FIRST: Once = Once::new();
    let next = || {
        let mut queue = QUEUE.lock();
        let job = queue.jobs.pop_front();
        queue.has_thread = job.is_some();
        job
    };
    while let Some(job) = next() {
        // The panic hook has printed it, and the kernel goes on without this variant.
        _ = catch_unwind(AssertUnwindSafe(job));
        // Handlers run in reverse order, and the compiler has registered its own by now.
        AFTER_THE_FIRST.call_once(close_in_a_handler);
    }
    THREAD_HAS_ENDED.notify_all();
}

/// Waits for the job in progress, whose result the next run will find in the cache.
extern "C" fn close() {
    if OWNER.load(Relaxed) == process::id() {
        let mut queue = QUEUE.lock();
        queue.is_closed = true;
        let _dropped = std::mem::take(&mut queue.jobs);
        THREAD_HAS_ENDED.wait_while(&mut queue, |queue| queue.has_thread);
    }
}
