//! Says which kernel made a wild access, before the process ends as it would have.
//!
//! The handler only looks on. Every signal goes on to whatever would have had it.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::marker::PhantomData;
use std::sync::{Once, OnceLock};
use std::{mem, ptr, thread};

use libc::{SIG_DFL, SIG_IGN, SIGBUS, SIGSEGV, sigaction, siginfo_t};
use urus_compiler::Kernel;

const SIGNALS: [c_int; 2] = [SIGSEGV, SIGBUS];
/// The `si_code` of an access that a page's protection forbids.
const SEGV_ACCERR: c_int = 2;

/// A kernel's wild access.
#[derive(Clone, Copy, Debug)]
pub struct Crash<'a> {
    /// The kernel that made it.
    pub kernel: &'a Kernel,
    /// The address, unless it was so far out that the processor does not say.
    pub address: Option<usize>,
    /// The id of the work-group.
    pub group: [u32; 3],
    /// The work-group's size.
    pub group_size: [u32; 3],
}

struct Watch {
    report: fn(Crash<'_>),
    /// Each thread's [`Running`]. A Rust thread-local may allocate when a handler first reads it.
    key: libc::pthread_key_t,
    outer: [sigaction; SIGNALS.len()],
}

static WATCH: OnceLock<Watch> = OnceLock::new();

/// Has `report` called for the first crash of a kernel. Only the first call counts, and the
/// library must never be unloaded after it.
pub fn watch_for_crashes(report: fn(Crash<'_>)) {
    static INSTALL: Once = Once::new();
    // SAFETY: all zeros is a valid `sigaction`, and `on_fault` suits `SA_SIGINFO`.
    INSTALL.call_once(|| unsafe {
        let mut watch = Watch { report, key: 0, outer: mem::zeroed() };
        if libc::pthread_key_create(&mut watch.key, None) != 0 {
            return;
        }
        for (signal, outer) in SIGNALS.into_iter().zip(&mut watch.outer) {
            sigaction(signal, ptr::null(), outer);
        }
        for (signal, outer) in SIGNALS.into_iter().zip(WATCH.get_or_init(|| watch).outer) {
            // With the outer handler's stack and mask, it runs as if it had been called directly.
            let sa_flags = outer.sa_flags & !libc::SA_RESETHAND | libc::SA_SIGINFO;
            let ours =
                sigaction { sa_sigaction: on_fault as *const () as usize, sa_flags, ..outer };
            sigaction(signal, &ours, ptr::null_mut());
        }
    });
}

/// The work-group that a thread is running.
pub(crate) struct Running<'a> {
    pub kernel: &'a Kernel,
    pub group_size: [u32; 3],
    pub group: Cell<[u32; 3]>,
}

/// While this lives, a fault on its thread is a kernel's.
pub(crate) struct Blame<'a>(PhantomData<&'a Running<'a>>);

impl Running<'_> {
    pub fn take_blame(&self) -> Blame<'_> {
        blame(ptr::from_ref(self).cast());
        Blame(PhantomData)
    }
}

impl Drop for Blame<'_> {
    fn drop(&mut self) {
        blame(ptr::null());
    }
}

fn blame(running: *const c_void) {
    if let Some(watch) = WATCH.get() {
        // SAFETY: the key is never deleted.
        unsafe { libc::pthread_setspecific(watch.key, running) };
    }
}

unsafe extern "C" fn on_fault(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    let Some(watch) = WATCH.get() else { return };
    let outer = &watch.outer[usize::from(signal == SIGBUS)];
    // SAFETY: Linux passes a valid `siginfo_t`, and a `Blame` keeps its `Running` alive.
    let (cause, address, running) = unsafe {
        let running = libc::pthread_getspecific(watch.key).cast::<Running<'_>>().as_ref();
        ((*info).si_code, (*info).si_addr().addr(), running)
    };
    let (was_sent, has_handler) = (cause <= 0, ![SIG_DFL, SIG_IGN].contains(&outer.sa_sigaction));
    // A collector or a pager protects pages on purpose, and its handler lets the access through.
    let may_be_meant = has_handler && (signal, cause) == (SIGSEGV, SEGV_ACCERR);
    if let Some(running) = running.filter(|_| !was_sent && !may_be_meant) {
        let address = (cause != libc::SI_KERNEL).then_some(address);
        let (kernel, group, group_size) = (running.kernel, running.group.get(), running.group_size);
        report_once(watch.report, Crash { kernel, address, group, group_size });
    }
    if has_handler {
        // SAFETY: these are the arguments of this very signal.
        unsafe { call(outer, signal, info, context) };
    } else if !was_sent {
        // The fault comes again as its access is retried.
        restore_default(signal);
    } else if outer.sa_sigaction == SIG_DFL {
        restore_default(signal);
        // SAFETY: it only raises the signal that was sent.
        unsafe { libc::raise(signal) };
    }
}

/// A kernel holds no lock, so its fault may do more than a signal handler usually can. Other
/// threads that fault wait here, or they would end the process first.
fn report_once(report: fn(Crash<'_>), crash: Crash<'_>) {
    static ONCE: Once = Once::new();
    // A handler's stack may be tiny.
    ONCE.call_once(|| {
        thread::scope(|scope| {
            let reporter = c_api::thread::spawn_scoped(scope, "urus-crash", || report(crash));
            _ = reporter.map(|it| it.join());
        });
    });
}

/// # Safety
/// `action` must have a handler, and the rest be what Linux gave for `signal`.
unsafe fn call(action: &sigaction, signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);
    if action.sa_flags & libc::SA_RESETHAND != 0 {
        restore_default(signal);
    }
    // SAFETY: Linux too passes all three arguments to a handler that takes only the first.
    let handler = unsafe { mem::transmute::<usize, Handler>(action.sa_sigaction) };
    handler(signal, info, context);
}

fn restore_default(signal: c_int) {
    // SAFETY: the default action runs no code.
    unsafe { libc::signal(signal, SIG_DFL) };
}
