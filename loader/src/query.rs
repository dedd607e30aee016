//! The spec's patterns for getting values out of a call, from both sides.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use ur_sys::*;

/// Asks an info query for a value of fixed size. `ask` gets the size and the place for it.
pub fn value<T: Default>(ask: impl FnOnce(usize, *mut c_void) -> ur_result_t) -> Option<T> {
    let mut value = T::default();
    (ask(size_of::<T>(), (&raw mut value).cast()) == UR_RESULT_SUCCESS).then_some(value)
}

/// Asks for a count and then for that many handles. `ask` gets the capacity, the list and the count.
pub fn handles<T>(ask: impl Fn(u32, *mut *mut T, *mut u32) -> ur_result_t) -> Option<Vec<*mut T>> {
    let mut count = 0;
    (ask(0, null_mut(), &mut count) == UR_RESULT_SUCCESS).then_some(())?;
    let mut list = vec![null_mut(); count as usize];
    (count == 0 || ask(count, list.as_mut_ptr(), null_mut()) == UR_RESULT_SUCCESS).then_some(list)
}

/// Writes an optional output.
///
/// # Safety
/// `place` is null or can be written.
pub unsafe fn put<T>(place: *mut T, value: T) {
    if !place.is_null() {
        // SAFETY: the caller's promise.
        unsafe { place.write(value) };
    }
}

/// An optional output list.
///
/// # Safety
/// `list` is null, or has room for `capacity` entries that nothing else uses meanwhile.
pub unsafe fn room<'a, T>(list: *mut T, capacity: u32) -> &'a mut [MaybeUninit<T>] {
    if list.is_null() {
        return &mut [];
    }
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts_mut(list.cast(), capacity as usize) }
}
