//! Unified shared memory, parts of buffers, and memory that the host can reach.

use std::ffi::c_void;

use ur_sys::*;

use super::convert::conversions;
use super::{Arg, Buffer, Call, Context, Plain, bytes_of, values_of};

/// A USM allocation, which is freed when dropped.
pub struct Usm {
    context: Context,
    address: usize,
    pub size: usize,
}

conversions! {
    [] &Usm => *mut c_void: |usm| usm.at(0);
    [] &Usm => *const c_void: |usm| usm.at(0);
}

impl Usm {
    /// Takes over an allocation that a call has just given.
    #[track_caller]
    pub fn new(context: &Context, pointer: *mut c_void, size: usize) -> Self {
        assert!(!pointer.is_null(), "the allocation succeeded, but gave a null pointer");
        Self { context: context.clone(), address: pointer as usize, size }
    }

    /// The address of a byte.
    pub fn at(&self, offset: usize) -> *mut c_void {
        (self.address + offset) as *mut c_void
    }

    /// The contents of host or shared memory right now, without any UR call.
    pub fn peek<T: Plain>(&self) -> Vec<T> {
        peek(self.at(0), self.size / size_of::<T>())
    }
}

impl Drop for Usm {
    fn drop(&mut self) {
        call!(urUSMFree(&self.context, self.at(0))).release();
    }
}

/// Describes a part of a buffer.
pub fn region(origin: usize, size: usize) -> ur_buffer_region_t {
    ur_buffer_region_t {
        stype: UR_STRUCTURE_TYPE_BUFFER_REGION,
        origin,
        size,
        ..Default::default()
    }
}

impl Buffer {
    /// The part that is `size` bytes long and starts a page in, which any device allows.
    #[track_caller]
    pub fn second_page(&self, size: usize) -> Self {
        let (flags, kind) = (UR_MEM_FLAG_READ_WRITE, UR_BUFFER_CREATE_TYPE_REGION);
        create!(urMemBufferPartition(self, flags, kind, &region(4096, size)))
    }
}

/// Reads memory that the adapter says the host can reach.
pub fn peek<T: Plain>(at: *const c_void, count: usize) -> Vec<T> {
    // SAFETY: the case passes what the adapter gave it; see the `ur` module.
    values_of(unsafe { std::slice::from_raw_parts(at.cast(), count * size_of::<T>()) })
}

/// Writes such memory.
pub fn poke<T: Plain>(at: *mut c_void, values: &[T]) {
    let bytes = bytes_of(values);
    // SAFETY: as for `peek`.
    unsafe { at.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len()) };
}
