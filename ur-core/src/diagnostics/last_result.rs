//! The calling thread's last failure.

use std::cell::{Cell, UnsafeCell};
use std::ffi::c_char;

use ur_sys::{UR_RESULT_SUCCESS, ur_result_t};

/// The longest message, with its NUL.
const CAPACITY: usize = 4096;

// None has a destructor, so all still work inside `atexit`, where a `String` would be gone.
thread_local! {
    static MESSAGE: UnsafeCell<[u8; CAPACITY]> = const { UnsafeCell::new([0; CAPACITY]) };
    static CODES: Cell<(ur_result_t, i32)> = const { Cell::new((UR_RESULT_SUCCESS, 0)) };
    static TIME: Cell<u64> = const { Cell::new(0) };
}

/// A thread's last failure in this library. A later success never clears it.
#[derive(Clone, Copy, Debug)]
pub struct LastResult {
    /// What the failing call returned, or success if there is no failure.
    pub result: ur_result_t,
    /// The driver's own code, or 0 for a failure that we found ourselves.
    pub native_code: i32,
    /// The diagnostic, NUL-terminated. It lasts until this thread fails again or ends.
    pub message: *const c_char,
}

impl LastResult {
    /// Reads it and leaves it.
    pub fn get() -> Self {
        let (result, native_code) = CODES.get();
        let message = match result {
            UR_RESULT_SUCCESS => c"".as_ptr(),
            _ => MESSAGE.with(|message| message.get().cast_const().cast()),
        };
        Self { result, native_code, message }
    }

    /// Reads it and clears it.
    pub fn take() -> Self {
        let last = Self::get();
        CODES.set((UR_RESULT_SUCCESS, 0));
        last
    }

    /// When it was last set, by a clock that all libraries share, or else 0. Taking it changes nothing.
    pub fn time() -> u64 {
        TIME.get()
    }

    /// Replaces it. A long message is cut at a character boundary.
    pub fn set(result: ur_result_t, native_code: i32, message: &str) {
        let kept = &message.as_bytes()[..message.floor_char_boundary(CAPACITY - 1)];
        MESSAGE.with(|buffer| {
            // SAFETY: only this thread reaches the buffer, and it holds no other reference to it.
            let buffer = unsafe { &mut *buffer.get() };
            buffer[..kept.len()].copy_from_slice(kept);
            buffer[kept.len()] = 0;
        });
        CODES.set((result, native_code));
        TIME.set(nanoseconds_since_boot());
    }
}

fn nanoseconds_since_boot() -> u64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the output is a local.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now) };
    now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use ur_sys::UR_RESULT_ERROR_INVALID_VALUE;

    use super::*;

    fn text(last: LastResult) -> String {
        // SAFETY: the message is terminated, and this thread has not failed since.
        unsafe { CStr::from_ptr(last.message) }.to_str().unwrap().to_owned()
    }

    #[test]
    fn get_leaves_it_and_take_clears_it() {
        LastResult::set(UR_RESULT_ERROR_INVALID_VALUE, 7, "why");
        for last in [LastResult::get(), LastResult::take()] {
            assert_eq!((last.result, last.native_code), (UR_RESULT_ERROR_INVALID_VALUE, 7));
            assert_eq!(text(last), "why");
        }
        assert_eq!((LastResult::get().result, &*text(LastResult::get())), (UR_RESULT_SUCCESS, ""));
    }

    #[test]
    fn a_long_message_is_cut_between_characters() {
        LastResult::set(UR_RESULT_ERROR_INVALID_VALUE, 0, &"é".repeat(CAPACITY));
        assert_eq!(text(LastResult::get()), "é".repeat(CAPACITY / 2 - 1));
    }
}
