//! From C arguments to the parameter types of our entry points, with the spec's checks.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::NonNull;

use ur_sys::*;

use crate::objects::{Handle, Object, Shared};
use crate::{Address, Error, Result, require};

/// A parameter that is made from the C argument, or arguments, `C`.
pub trait FromC<C>: Sized {
    /// `name` is the argument's name in the spec, for messages.
    ///
    /// # Safety
    /// A pointer must be null or valid for what the spec says of it, until the entry point returns.
    unsafe fn from_c(raw: C, name: &'static str) -> Result<Self>;
}

/// Numbers, enums and structs by value, and pointers that the entry point deals with itself.
impl<C: Copy> FromC<C> for C {
    unsafe fn from_c(raw: C, _: &'static str) -> Result<Self> {
        Ok(raw)
    }
}

/// An argument that makes no difference.
pub struct Ignored;

impl<C> FromC<C> for Ignored {
    unsafe fn from_c(_: C, _: &'static str) -> Result<Self> {
        Ok(Self)
    }
}

#[inline]
#[track_caller]
pub fn not_null<T>(pointer: *const T, name: &str) -> Result<NonNull<T>> {
    required(NonNull::new(pointer.cast_mut()), name)
}

/// A pointer or callback that must be given.
#[track_caller]
pub fn required<P>(pointer: Option<P>, name: &str) -> Result<P> {
    match pointer {
        Some(pointer) => Ok(pointer),
        None => {
            Err(Error::new(UR_RESULT_ERROR_INVALID_NULL_POINTER, format_args!("{name} is null")))
        }
    }
}

/// Fails if `flags` has any bit of the spec's `mask` of invalid ones.
#[track_caller]
pub fn check_flags(flags: u32, mask: u32) -> Result<u32> {
    require!(
        flags & mask == 0,
        UR_RESULT_ERROR_INVALID_ENUMERATION,
        "{:#x} in {flags:#x} is no flag",
        flags & mask
    );
    Ok(flags)
}

impl<T: Object> FromC<*mut T::Opaque> for &Handle<T> {
    #[inline(always)]
    unsafe fn from_c(raw: *mut T::Opaque, name: &'static str) -> Result<Self> {
        // SAFETY: the trait's contract.
        unsafe { Handle::borrow(raw, name) }
    }
}

impl<T: Object> FromC<*mut T::Opaque> for Option<&Handle<T>> {
    unsafe fn from_c(raw: *mut T::Opaque, name: &'static str) -> Result<Self> {
        // SAFETY: the trait's contract.
        (!raw.is_null()).then(|| unsafe { Handle::borrow(raw, name) }).transpose()
    }
}

/// One more reference for the user.
pub struct Retain<T>(std::marker::PhantomData<T>);

impl<T: Object> FromC<*mut T::Opaque> for Retain<T> {
    unsafe fn from_c(raw: *mut T::Opaque, name: &'static str) -> Result<Self> {
        // SAFETY: the trait's contract.
        unsafe { Handle::<T>::borrow(raw, name) }?.retain();
        Ok(Self(std::marker::PhantomData))
    }
}

/// A reference that the user gives back. Dropping it may destroy the object.
pub struct Release<T> {
    pub object: Shared<T>,
    pub is_last: bool,
}

impl<T: Object> FromC<*mut T::Opaque> for Release<T> {
    unsafe fn from_c(raw: *mut T::Opaque, name: &'static str) -> Result<Self> {
        // SAFETY: the trait's contract.
        let (object, is_last) = unsafe { Handle::<T>::borrow(raw, name) }?.release()?;
        Ok(Self { object, is_last })
    }
}

/// On a release path, a driver that has shut down has released everything already.
pub fn unless_shut_down(outcome: Result) -> Result {
    outcome.or_else(|error| if error.is_shutdown() { Ok(()) } else { Err(error) })
}

impl<T> FromC<*const T> for &T {
    unsafe fn from_c(raw: *const T, name: &'static str) -> Result<Self> {
        // SAFETY: the trait's contract.
        Ok(unsafe { not_null(raw, name)?.as_ref() })
    }
}

impl<T> FromC<*const T> for Option<&T> {
    unsafe fn from_c(raw: *const T, _: &'static str) -> Result<Self> {
        // SAFETY: the trait's contract.
        Ok(unsafe { raw.as_ref() })
    }
}

impl FromC<*const c_char> for &CStr {
    unsafe fn from_c(raw: *const c_char, name: &'static str) -> Result<Self> {
        // SAFETY: the trait's contract.
        Ok(unsafe { CStr::from_ptr(not_null(raw, name)?.as_ptr()) })
    }
}

/// Optional text, such as build options.
impl FromC<*const c_char> for String {
    unsafe fn from_c(raw: *const c_char, _: &'static str) -> Result<Self> {
        // SAFETY: the trait's contract.
        let text = (!raw.is_null()).then(|| unsafe { CStr::from_ptr(raw) });
        Ok(text.unwrap_or_default().to_string_lossy().into_owned())
    }
}

/// An address that is not null, and that only the backend will follow.
pub struct At(pub Address);

impl FromC<*const c_void> for At {
    #[inline]
    unsafe fn from_c(raw: *const c_void, name: &'static str) -> Result<Self> {
        Ok(Self(not_null(raw, name)?.as_ptr() as Address))
    }
}

impl FromC<*mut c_void> for At {
    #[inline]
    unsafe fn from_c(raw: *mut c_void, name: &'static str) -> Result<Self> {
        Ok(Self(not_null(raw, name)?.as_ptr() as Address))
    }
}

impl<T> FromC<(usize, *const T)> for &[T] {
    #[inline]
    unsafe fn from_c((count, raw): (usize, *const T), name: &'static str) -> Result<Self> {
        if count == 0 {
            return Ok(&[]);
        }
        let fits = count <= isize::MAX as usize / size_of::<T>();
        require!(fits, UR_RESULT_ERROR_INVALID_SIZE, "{name} cannot have {count} elements");
        // SAFETY: the trait's contract.
        Ok(unsafe { std::slice::from_raw_parts(not_null(raw, name)?.as_ptr(), count) })
    }
}

impl FromC<(usize, *const c_void)> for &[u8] {
    #[inline]
    unsafe fn from_c((size, raw): (usize, *const c_void), name: &'static str) -> Result<Self> {
        // SAFETY: the trait's contract.
        unsafe {
            Self::from_c((size, not_null(raw.cast::<u8>(), name)?.as_ptr().cast_const()), name)
        }
    }
}

/// An array of handles.
pub type Handles<'a, T> = &'a [&'a Handle<T>];

impl<T: Object> FromC<(usize, *const *mut T::Opaque)> for Handles<'_, T> {
    #[inline]
    unsafe fn from_c(raw: (usize, *const *mut T::Opaque), name: &'static str) -> Result<Self> {
        // SAFETY: the trait's contract covers the array and the handles in it. A handle that passes
        // `borrow` is the very reference that `borrow` gives.
        unsafe {
            let handles = <&[*mut T::Opaque]>::from_c(raw, name)?;
            handles.iter().try_for_each(|&raw| Handle::<T>::borrow(raw, name).map(drop))?;
            Ok(std::slice::from_raw_parts(handles.as_ptr().cast(), handles.len()))
        }
    }
}

impl<T: Object> FromC<(usize, *mut *mut T::Opaque)> for Handles<'_, T> {
    unsafe fn from_c(
        (count, raw): (usize, *mut *mut T::Opaque),
        name: &'static str,
    ) -> Result<Self> {
        // SAFETY: the trait's contract.
        unsafe { Self::from_c((count, raw.cast_const()), name) }
    }
}

/// A copy of the array, for an entry point that writes an output first: that may be in the array.
impl<T: Object> FromC<(usize, *const *mut T::Opaque)> for Vec<&Handle<T>> {
    unsafe fn from_c(raw: (usize, *const *mut T::Opaque), name: &'static str) -> Result<Self> {
        // SAFETY: the trait's contract.
        unsafe { Handles::from_c(raw, name) }.map(<[_]>::to_vec)
    }
}

/// Where a result goes.
pub struct Out<T>(NonNull<T>);

impl<T> Out<T> {
    pub fn set(&self, value: T) -> Result {
        // SAFETY: it came from `from_c`, and does not outlive the entry point.
        unsafe { self.0.write(value) };
        Ok(())
    }
}

impl<Opaque> Out<*mut Opaque> {
    /// Hands the user a reference to an object.
    pub fn give<T: Object<Opaque = Opaque>>(&self, object: Shared<T>) -> Result {
        self.set(Handle::hand_over(object))
    }

    /// Hands the user a new object.
    #[inline]
    pub fn give_new<T: Object<Opaque = Opaque>>(&self, object: T) -> Result {
        self.set(Handle::for_user(object))
    }

    /// What is there now, which may be anything.
    pub fn peek(&self) -> *mut Opaque {
        // SAFETY: it came from `from_c`. The read is volatile since C may never have written there.
        unsafe { self.0.read_volatile() }
    }

    pub fn set_address(&self, at: Address) -> Result {
        self.set(at as *mut Opaque)
    }
}

impl<T> FromC<*mut T> for Out<T> {
    unsafe fn from_c(raw: *mut T, name: &'static str) -> Result<Self> {
        not_null(raw, name).map(Self)
    }
}

/// Where a result goes, if the user wants it.
pub struct MaybeOut<T>(pub Option<Out<T>>);

impl<T> MaybeOut<T> {
    /// # Safety
    /// `raw` must be null, or writable for as long as the result lives.
    pub unsafe fn new(raw: *mut T) -> Self {
        Self(NonNull::new(raw).map(Out))
    }

    pub fn set(&self, value: T) -> Result {
        self.0.as_ref().map_or(Ok(()), |out| out.set(value))
    }
}

impl<T> FromC<*mut T> for MaybeOut<T> {
    unsafe fn from_c(raw: *mut T, _: &'static str) -> Result<Self> {
        // SAFETY: the trait's contract.
        Ok(unsafe { Self::new(raw) })
    }
}

/// Where a list of handles goes, and its length.
pub struct OutList<Opaque> {
    room: usize,
    handles: *mut *mut Opaque,
    count: MaybeOut<u32>,
}

impl<Opaque> OutList<Opaque> {
    pub fn wants_nothing(&self) -> bool {
        self.room == 0 && self.count.0.is_none()
    }

    /// Writes the count and as many handles as fit, and gives those.
    pub fn set<'a, 'h, T: Object<Opaque = Opaque>>(
        self,
        all: &'a [&'h Handle<T>],
    ) -> Result<&'a [&'h Handle<T>]> {
        self.count.set(all.len() as u32)?;
        let written = &all[..all.len().min(self.room)];
        for (index, handle) in written.iter().enumerate() {
            // SAFETY: `from_c` was promised `room` entries.
            unsafe { self.handles.add(index).write(handle.raw()) };
        }
        Ok(written)
    }
}

impl<Opaque> FromC<(u32, *mut *mut Opaque, *mut u32)> for OutList<Opaque> {
    unsafe fn from_c(
        (room, handles, count): (u32, *mut *mut Opaque, *mut u32),
        name: &'static str,
    ) -> Result<Self> {
        require!(
            room > 0 || handles.is_null(),
            UR_RESULT_ERROR_INVALID_SIZE,
            "{name} has room for 0 entries"
        );
        if room > 0 {
            not_null(handles, name)?;
        }
        // SAFETY: the trait's contract.
        Ok(Self { room: room as usize, handles, count: unsafe { MaybeOut::new(count) } })
    }
}

/// Finds the struct of type `stype` in a chain of `pNext`s.
///
/// # Safety
/// `next` must be null or such a chain, valid for `'a`, and `T` the struct that `stype` names.
pub unsafe fn find_extension<'a, T>(
    mut next: *const c_void,
    stype: ur_structure_type_t,
) -> Option<&'a T> {
    // SAFETY: every struct in a chain starts with a type and a `pNext`.
    while let Some(base) = unsafe { next.cast::<ur_base_desc_t>().as_ref() } {
        if base.stype == stype {
            // SAFETY: the caller vouches that this type goes with `stype`.
            return Some(unsafe { &*next.cast() });
        }
        next = base.pNext;
    }
    None
}
