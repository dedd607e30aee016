//! Output parameters.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use crate::complain;

/// A C caller's `T*` that a call writes through.
#[repr(transparent)]
pub struct Out<'a, T>(Option<&'a mut MaybeUninit<T>>);

impl<T> Out<'_, T> {
    /// Writes a result that the caller must ask for, and complains if the pointer is null.
    pub fn set(self, value: T) {
        if self.0.is_none() {
            complain!("an output pointer is null");
        }
        self.offer(value);
    }

    /// Writes a result, unless the caller declined it with a null pointer.
    pub fn offer(self, value: T) {
        if let Some(place) = self.0 {
            place.write(value);
        }
    }
}

/// Text in a character array, padded with NULs.
pub fn padded<const N: usize>(text: &[u8]) -> [c_char; N] {
    std::array::from_fn(|index| text.get(index).map_or(0, |&byte| byte as c_char))
}
