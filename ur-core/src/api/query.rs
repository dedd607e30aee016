//! Answers to info queries.

use std::ffi::c_void;
use std::fmt::Debug;

use ur_sys::*;

use super::convert::{FromC, MaybeOut, not_null};
use crate::{Error, Result, require};

/// Where the answer to a query goes. Answering uses it up.
pub struct Query {
    room: usize,
    value: *mut c_void,
    size: MaybeOut<usize>,
}

impl FromC<(usize, *mut c_void, *mut usize)> for Query {
    unsafe fn from_c(
        (room, value, size): (usize, *mut c_void, *mut usize),
        name: &'static str,
    ) -> Result<Self> {
        if room > 0 || size.is_null() {
            not_null(value, name)?;
        }
        require!(
            room > 0 || value.is_null(),
            UR_RESULT_ERROR_INVALID_SIZE,
            "propSize is 0, yet {name} is not null"
        );
        // SAFETY: the trait's contract.
        Ok(unsafe { Self::unchecked(room, value, size) })
    }
}

impl Query {
    /// # Safety
    /// `value` must be null or have `room` bytes, and `size` null or writable.
    pub unsafe fn unchecked(room: usize, value: *mut c_void, size: *mut usize) -> Self {
        // SAFETY: our caller's promise.
        Self { room, value, size: unsafe { MaybeOut::new(size) } }
    }

    pub fn value<T: Copy>(self, value: T) -> Result {
        self.list(&[value])
    }

    pub fn flag(self, value: bool) -> Result {
        self.value(ur_bool_t::from(value))
    }

    pub fn text(self, text: &str) -> Result {
        self.list(&[text.replace('\0', " ").as_bytes(), &[0]].concat())
    }

    pub fn list<T: Copy>(self, values: &[T]) -> Result {
        let size = size_of_val(values);
        if let Some(to) = self.room_for(size)? {
            // SAFETY: `room_for` has checked the size. Bytes need no alignment.
            unsafe { std::ptr::copy_nonoverlapping(values.as_ptr().cast::<u8>(), to.cast(), size) };
        }
        Ok(())
    }

    /// Answers the one query whose value is an array of the user's buffers, which the answer fills.
    pub fn buffers(self, contents: &[Vec<u8>]) -> Result {
        let Some(array) = self.room_for(contents.len() * size_of::<*mut u8>())? else {
            return Ok(());
        };
        for (index, bytes) in contents.iter().enumerate() {
            // SAFETY: `room_for` has checked the array's size.
            let to = unsafe { array.cast::<*mut u8>().add(index).read_unaligned() };
            if !to.is_null() {
                // SAFETY: the spec has the user size each buffer by an earlier query.
                unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), to, bytes.len()) };
            }
        }
        Ok(())
    }

    fn room_for(self, size: usize) -> Result<Option<*mut c_void>> {
        self.size.set(size)?;
        let fits = self.value.is_null() || size <= self.room;
        require!(
            fits,
            UR_RESULT_ERROR_INVALID_SIZE,
            "the answer has {size} bytes, and propSize is {}",
            self.room
        );
        Ok(Some(self.value).filter(|value| !value.is_null()))
    }
}

/// The answer to a query that we cannot answer, be it for this device or because it is newer than
/// we are. Only the padding value that ends each of the spec's enums can never be a query.
#[track_caller]
pub fn unanswered(name: impl Debug, number: u32) -> Result {
    require!(number < i32::MAX as u32, UR_RESULT_ERROR_INVALID_ENUMERATION, "{name:?} is no query");
    Err(Error::unsupported(format_args!("{name:?}"))
        .into_result(UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION))
}
