//! Threads that are good guests in someone else's process.
//!
//! A new thread inherits its creator's signal mask and floating-point mode. Ours must take no
//! signal that the program means for its own threads, and must compute alike whoever started them.

use std::io;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{Builder, JoinHandle, Scope, ScopedJoinHandle};

/// What `ulimit -s` usually is, and so what code is tested with.
const USUAL_STACK: usize = 8 << 20;
/// A thread raises these itself. Blocking them would bypass the program's crash handlers.
const FAULTS: [libc::c_int; 7] = {
    use libc::*;
    [SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT]
};

static HAS_SPAWNED: AtomicBool = AtomicBool::new(false);

/// Starts a thread that may run the user's code, with as much stack as the user's own threads.
/// A panic ends only the thread.
pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    HAS_SPAWNED.store(true, Ordering::Relaxed);
    with_signals_blocked(|| {
        builder(name).spawn(|| {
            reset_float_mode();
            // The panic hook has printed it.
            let _ = catch_unwind(AssertUnwindSafe(work));
        })
    })
}

/// Starts a helper for a short job of our own. Its panic goes to whoever joins it.
pub fn spawn_scoped<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    name: &str,
    work: impl FnOnce() -> T + Send + 'scope,
) -> io::Result<ScopedJoinHandle<'scope, T>> {
    spawn_scoped_from(builder(name), scope, work)
}

/// The same with the caller's choice of stack. The C library reuses small ones, which start faster.
pub fn spawn_scoped_from<'scope, T: Send + 'scope>(
    builder: Builder,
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> io::Result<ScopedJoinHandle<'scope, T>> {
    with_signals_blocked(|| {
        builder.spawn_scoped(scope, || {
            reset_float_mode();
            work()
        })
    })
}

/// Whether this library has ever [spawned](spawn) a thread, which a forked child would lack.
pub fn has_spawned() -> bool {
    HAS_SPAWNED.load(Ordering::Relaxed)
}

/// Rounds to nearest, keeps denormals and masks all traps, on this thread.
pub fn reset_float_mode() {
    #[link(name = "m")]
    unsafe extern "C" {
        fn fesetenv(environment: isize) -> libc::c_int;
    }
    const FE_DFL_ENV: isize = -1;
    // SAFETY: this is the mode that Rust code assumes.
    unsafe { fesetenv(FE_DFL_ENV) };
}

/// Makes this thread's sleeps end on time. By default they may last 50 µs longer.
pub fn wake_punctually() {
    // SAFETY: it sets only this thread's timer slack, in nanoseconds.
    unsafe { libc::prctl(libc::PR_SET_TIMERSLACK, 1 as libc::c_ulong) };
}

fn builder(name: &str) -> Builder {
    Builder::new().name(name.into()).stack_size(default_stack().max(USUAL_STACK))
}

fn default_stack() -> usize {
    let (mut attributes, mut size) = (MaybeUninit::uninit(), 0);
    // SAFETY: the attributes are initialised first, and both outputs are locals.
    unsafe {
        libc::pthread_attr_init(attributes.as_mut_ptr());
        libc::pthread_attr_getstacksize(attributes.as_ptr(), &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    size
}

/// The mask is set before the thread exists, so that no signal can reach it as it starts.
fn with_signals_blocked<T>(start: impl FnOnce() -> T) -> T {
    struct Restore(libc::sigset_t);
    impl Drop for Restore {
        fn drop(&mut self) {
            // SAFETY: the mask is the one that this thread had.
            unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, std::ptr::null_mut()) };
        }
    }
    let (mut blocked, mut before) = (MaybeUninit::zeroed(), MaybeUninit::zeroed());
    // SAFETY: both sets are locals, and zeros are a valid set.
    let _restore = unsafe {
        libc::sigfillset(blocked.as_mut_ptr());
        FAULTS.into_iter().for_each(|fault| _ = libc::sigdelset(blocked.as_mut_ptr(), fault));
        libc::pthread_sigmask(libc::SIG_SETMASK, blocked.as_ptr(), before.as_mut_ptr());
        Restore(before.assume_init())
    };
    start()
}

/// The calling thread's id, as the system's tools show it.
pub fn id() -> u32 {
    // SAFETY: the call has no arguments, and cannot fail.
    unsafe { libc::gettid() as u32 }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    fn blocks(signal: libc::c_int) -> bool {
        let status = std::fs::read_to_string("/proc/thread-self/status").unwrap();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigBlk:")).unwrap();
        u64::from_str_radix(mask.trim(), 16).unwrap() >> (signal - 1) & 1 == 1
    }

    #[test]
    fn a_thread_blocks_all_but_faults_and_its_creator_is_unchanged() {
        let (sender, receiver) = mpsc::channel();
        let signals = [libc::SIGINT, libc::SIGALRM, libc::SIGSEGV];
        spawn("test", move || sender.send(signals.map(blocks)).unwrap()).unwrap();
        assert_eq!(receiver.recv().unwrap(), [true, true, false]);
        assert_eq!(signals.map(blocks), [false; 3]);
    }

    #[test]
    fn a_panic_ends_only_its_thread() {
        assert!(spawn("test", || panic!("on purpose")).unwrap().join().is_ok());
    }
}
