//! How Rust values become the arguments of C calls, and bytes.

use std::ffi::{CStr, c_char, c_void};

use ur_sys::*;

/// A value that can stand for a parameter of type `T`.
pub trait Arg<T> {
    fn convert(self) -> T;
}

/// A nested list of [`Arg`]s, for a list of parameters that may be longer.
pub trait Args<Parameters> {
    fn convert(self) -> Parameters;
}

impl<Parameters: Default> Args<Parameters> for () {
    fn convert(self) -> Parameters {
        Parameters::default()
    }
}

impl<T, Rest, A: Arg<T>, B: Args<Rest>> Args<(T, Rest)> for (A, B) {
    fn convert(self) -> (T, Rest) {
        (self.0.convert(), self.1.convert())
    }
}

/// A null pointer or handle, or zero.
pub struct Null;
/// An output that nobody reads.
pub struct Unread;
/// An output whose type is the parameter's to decide.
pub struct Out<'a, T>(pub &'a mut T);

macro_rules! conversions {
    ($([$($generics:tt)*] $from:ty => $to:ty: |$value:pat_param| $body:expr;)*) => {$(
        impl<$($generics)*> Arg<$to> for $from {
            fn convert(self) -> $to {
                let $value = self;
                $body
            }
        }
    )*};
}
pub(super) use conversions;

conversions! {
    [T] T => T: |value| value;
    [T: Default] Null => T: |_| T::default();
    [T] Unread => *mut T: |_| Box::leak(Box::new([0u64; 32])).as_mut_ptr().cast();
    [T] Out<'_, T> => *mut T: |out| out.0;
    [T] &T => *const T: |value| value;
    [T] &mut T => *mut T: |value| value;
    [T] *mut T => *const T: |pointer| pointer;
    [T, const N: usize] &[T; N] => *const T: |list| list.as_ptr();
    [T, const N: usize] &mut [T; N] => *mut T: |list| list.as_mut_ptr();
    [] &CStr => *const c_char: |text| text.as_ptr();
    [T: Plain] &T => *const c_void: |value| std::ptr::from_ref(value).cast();
    [T: Plain] &mut T => *mut c_void: |value| std::ptr::from_mut(value).cast();
    [T: Plain] &[T] => *const c_void: |list| list.as_ptr().cast();
    [T: Plain] &mut [T] => *mut c_void: |list| list.as_mut_ptr().cast();
}

/// A type that is nothing but its bytes.
///
/// # Safety
/// It must have no padding, and any bytes must make a value of it.
pub unsafe trait Plain: Copy {}

// SAFETY: an array has no padding between its elements.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}
// SAFETY: a thin pointer is an address.
unsafe impl<T> Plain for *mut T {}

macro_rules! plain {
    ($($ty:ty)*) => {$(
        // SAFETY: it is a number, or a newtype of one.
        unsafe impl Plain for $ty {}
    )*};
}
plain!(u8 u16 u32 u64 usize i32 f32 f64);
plain!(ur_backend_t ur_command_t ur_device_partition_t ur_device_type_t ur_event_status_t);
plain!(ur_program_binary_type_t ur_program_build_status_t ur_usm_type_t);

pub fn bytes_of<T: Plain>(values: &[T]) -> &[u8] {
    // SAFETY: `Plain` has no padding, so every byte is initialised.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

/// The values in `bytes`, which must hold a whole number of them.
#[track_caller]
pub fn values_of<T: Plain>(bytes: &[u8]) -> Vec<T> {
    let size = size_of::<T>();
    assert!(bytes.len().is_multiple_of(size), "{} bytes are not values of {size}", bytes.len());
    // SAFETY: each chunk is as long as a `T`, and any bytes make one.
    let read = |chunk: &[u8]| unsafe { chunk.as_ptr().cast::<T>().read_unaligned() };
    bytes.chunks(size).map(read).collect()
}

/// A copy of a string that the adapter handed out.
#[track_caller]
pub fn text_at(pointer: *const c_char) -> String {
    assert!(!pointer.is_null(), "a string is null");
    // SAFETY: the API terminates its strings.
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned()
}
