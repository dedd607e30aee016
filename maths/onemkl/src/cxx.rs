//! How libstdc++ lays out the few objects that we pass, and how C++ returns one.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicI32, Ordering};

use crate::linker::foreign;

/// Where a C++ function is to construct its result: a hidden first parameter.
#[repr(transparent)]
pub struct Slot<'a, T>(&'a mut MaybeUninit<T>);

/// What such a function returns: the same address, which shows that the [`Slot`] is filled.
#[repr(transparent)]
pub struct Filled<'a>(*mut u8, PhantomData<fn(&'a ()) -> &'a ()>);

impl<'a, T> Slot<'a, T> {
    pub fn fill(self, value: T) -> Filled<'a> {
        Filled(std::ptr::from_mut(self.0.write(value)).cast(), PhantomData)
    }
}

/// The object that a C++ function returns. The bytes that it does not write are zeros.
pub fn returned<T>(function: impl for<'a> FnOnce(Slot<'a, T>) -> Filled<'a>) -> T {
    let mut result = MaybeUninit::zeroed();
    function(Slot(&mut result));
    // SAFETY: only filling the slot gives a `Filled` with its lifetime.
    unsafe { result.assume_init() }
}

/// A `std::shared_ptr`. With no counts, it is a plain pointer.
#[repr(C)]
pub struct SharedPointer {
    pub object: usize,
    counts: *const Counts,
}

#[repr(C)]
struct Counts {
    /// Two destructors, then what destroys the object, and what destroys the counts.
    methods: &'static [unsafe extern "C" fn(*const Counts); 4],
    strong: AtomicI32,
    weak: AtomicI32,
}

// SAFETY: the counts are atomic, and SYCL's objects may be used from any thread.
unsafe impl Send for SharedPointer {}
// SAFETY: as above.
unsafe impl Sync for SharedPointer {}

impl Clone for SharedPointer {
    fn clone(&self) -> Self {
        // SAFETY: our reference keeps the counts alive.
        unsafe { self.counts.as_ref() }.map(|it| it.strong.fetch_add(1, Ordering::Relaxed));
        Self { ..*self }
    }
}

impl Drop for SharedPointer {
    fn drop(&mut self) {
        // SAFETY: the last strong reference destroys the object, and holds one weak one for all.
        unsafe {
            let Some(counts) = self.counts.as_ref() else { return };
            let [.., destroy_object, destroy_counts] = *counts.methods;
            if counts.strong.fetch_sub(1, Ordering::AcqRel) == 1 {
                destroy_object(self.counts);
                if counts.weak.fetch_sub(1, Ordering::AcqRel) == 1 {
                    destroy_counts(self.counts);
                }
            }
        }
    }
}

/// A `std::vector`: its start, its end, and the end of its room. It frees nothing.
#[repr(C)]
pub struct Vector<T>([*mut T; 3]);

impl<T> Vector<T> {
    pub const NONE: Self = Self([std::ptr::null_mut(); 3]);

    /// Lends elements as a vector that is not to be resized.
    pub fn lend<R>(elements: &mut [T], to: impl FnOnce(&mut Self) -> R) -> R {
        let range = elements.as_mut_ptr_range();
        to(&mut Self([range.start, range.end, range.end]))
    }

    /// One for C++ to own and free.
    pub fn give(elements: &[T]) -> Self
    where
        T: Copy,
    {
        let start = foreign!("_Znwm" => fn(usize) -> *mut u8)(size_of_val(elements)).cast::<T>();
        // SAFETY: `operator new` has given this many bytes, aligned for anything.
        let end = unsafe {
            start.copy_from_nonoverlapping(elements.as_ptr(), elements.len());
            start.add(elements.len())
        };
        Self([start, end, end])
    }
}

/// A `std::string` for C++ to own and free: its text, its length, and its room.
#[repr(C)]
pub struct Text(*mut u8, usize, [usize; 2]);

impl Text {
    pub fn give(text: &str) -> Self {
        let Vector([start, ..]) = Vector::give(&[text.as_bytes(), &[0]].concat());
        Self(start, text.len(), [text.len(), 0])
    }
}
