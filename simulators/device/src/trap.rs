//! Catches wild accesses: the host's in device memory, and the device's anywhere.
//!
//! Device memory carries a protection key that only device work holds. On a CPU without protection
//! keys, the host's accesses go unseen.

use std::ffi::{c_int, c_long, c_void};
use std::sync::{LazyLock, OnceLock};
use std::{mem, ptr, thread};

use crate::{audit, complain, memory, stream};

unsafe extern "C" {
    safe fn pkey_alloc(flags: u32, rights: u32) -> c_int;
    safe fn pkey_get(key: c_int) -> c_int;
    safe fn pkey_set(key: c_int, rights: u32) -> c_int;
}
const ALL_ACCESS: u32 = 0;
const NO_ACCESS: u32 = 1;
const SEGV_PKUERR: c_int = 4;

static KEY: LazyLock<Option<c_int>> = LazyLock::new(|| {
    install_handler();
    Some(pkey_alloc(0, NO_ACCESS)).filter(|&key| key >= 0)
});
static OUTER_HANDLER: OnceLock<libc::sigaction> = OnceLock::new();

/// Runs `work` with access to device memory.
pub fn as_device<T>(work: impl FnOnce() -> T) -> T {
    with_rights(ALL_ACCESS, work)
}

/// Runs `work` without access to device memory.
pub fn as_host<T>(work: impl FnOnce() -> T) -> T {
    with_rights(NO_ACCESS, work)
}

fn with_rights<T>(rights: u32, work: impl FnOnce() -> T) -> T {
    let Some(key) = *KEY else { return work() };
    let outer = pkey_get(key);
    pkey_set(key, rights);
    let result = work();
    pkey_set(key, outer as u32);
    result
}

/// Makes mapped pages the device's alone.
pub(crate) fn hide_from_host(address: usize, size: usize, protection: c_int) {
    if let Some(key) = *KEY {
        let (protection, key) = (c_long::from(protection), c_long::from(key));
        // SAFETY: the caller has just mapped these pages, and no reference points into them.
        unsafe { libc::syscall(libc::SYS_pkey_mprotect, address, size, protection, key) };
    }
}

/// Device work is marked by blocking this otherwise unused signal. Unlike a thread-local, the mark
/// passes to the threads that a kernel starts.
fn mark() -> c_int {
    libc::SIGRTMAX() - 1
}

/// Runs `work`, in which a wild access kills the device and not the process.
pub(crate) fn catching(work: impl FnOnce()) {
    // SAFETY: an all-zero set is empty, and these calls only change this thread's signal mask.
    let set_mark = |how| unsafe {
        let mut set = mem::zeroed();
        libc::sigaddset(&mut set, mark());
        libc::pthread_sigmask(how, &set, ptr::null_mut());
    };
    set_mark(libc::SIG_BLOCK);
    work();
    set_mark(libc::SIG_UNBLOCK);
}

fn install_handler() {
    // SAFETY: all zeros is a valid `sigaction`, and `on_fault` has the `SA_SIGINFO` signature.
    unsafe {
        let (mut action, mut outer): (libc::sigaction, _) = mem::zeroed();
        action.sa_sigaction = on_fault as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO;
        libc::sigaction(libc::SIGSEGV, &action, &mut outer);
        OUTER_HANDLER.get_or_init(|| outer);
    }
}

/// The faults that this acts on come from a plain load or store, with no lock of ours or of the
/// allocator's held, so it may do more than a signal handler usually can.
unsafe extern "C" fn on_fault(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t` and `ucontext_t`.
    let (address, cause, in_device_work) = unsafe {
        let mask = &(*context.cast::<libc::ucontext_t>()).uc_sigmask;
        ((*info).si_addr().addr(), (*info).si_code, libc::sigismember(mask, mark()) == 1)
    };
    if in_device_work {
        // A kernel's stack may be tiny, so the rest happens on another.
        thread::spawn(move || {
            if memory::was_freed(address) {
                complain!("device work touched {address:#x}, which has been freed");
            }
            stream::abandon_work(address);
        });
        // Kernels cannot be unwound, so the thread stays here for good.
        loop {
            // SAFETY: `pause` only blocks.
            unsafe { libc::pause() };
        }
    }
    if cause == SEGV_PKUERR {
        complain!("the host touched device memory at {address:#x}");
        // SAFETY: it ends the process, which cannot go on.
        unsafe { libc::_exit(audit::FAILED) };
    }
    // Not ours: the access is tried again, under the handler that was there before.
    if let Some(outer) = OUTER_HANDLER.get() {
        // SAFETY: `outer` came from `sigaction`.
        unsafe { libc::sigaction(signal, outer, ptr::null_mut()) };
    }
}
