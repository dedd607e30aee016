//! What a UR handle points to: a header that loaders and we can check, then the object.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use ur_sys::*;

use crate::{Error, Result, require};

/// The table that each of our handles starts with. The C edge fills it before any other call.
pub static DISPATCH_TABLE: OnceLock<ur_dditable_t> = OnceLock::new();

#[inline]
fn dispatch_table() -> &'static ur_dditable_t {
    DISPATCH_TABLE.get().expect("entry points are reached only through the table")
}

/// A kind of UR object.
pub trait Object: Send + Sync + Sized + 'static {
    /// What the C type of its handles points to.
    type Opaque;
    /// Its name in messages.
    const NAME: &'static str;
    /// The result for a handle that is not of this kind.
    const INVALID: ur_result_t;
    /// Tells the kinds apart.
    const TAG: u32;
    /// False promises that no `Weak` of one is made, which spares its last release an atomic.
    const MAY_BE_WEAK: bool = true;
}

/// Implements [`Object`]: `object!(Queue, ur_queue_handle_t_, "queue", result, b"QUEU")`.
macro_rules! object {
    ($object:ident, $opaque:ty, $name:literal, $invalid:expr, $tag:literal $(, $more:item)?) => {
        impl<A: UrAdapter> $crate::objects::Object for $object<A> {
            type Opaque = $opaque;
            const NAME: &'static str = $name;
            const INVALID: ur_result_t = $invalid;
            const TAG: u32 = u32::from_ne_bytes(*$tag);
            $($more)?
        }
    };
}
pub(super) use object;

/// Keeps an object alive. Children hold their parents by it, without showing in the user's count.
pub type Shared<T> = Arc<Handle<T>>;

#[repr(C)]
struct Header {
    /// Loaders dispatch through a handle's first word.
    dispatch: &'static ur_dditable_t,
    tag: u32,
    /// The user's references. Each also owns a count of the `Arc`.
    references: AtomicU32,
}

/// An object behind its header. It always lives in an `Arc`.
#[repr(C)]
pub struct Handle<T> {
    header: Header,
    this: Origin<Self>,
    object: T,
}

/// What `Arc::into_raw` gave for an object. Every other `Arc` and raw handle is made from this: a
/// pointer that comes from a reference may not reach the counts in front of the object.
struct Origin<T>(*const T);

// SAFETY: it stands for an `Arc` of the object, and objects are `Send` and `Sync`.
unsafe impl<T> Send for Origin<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Origin<T> {}

impl<T: Object> Handle<T> {
    pub fn new(object: T) -> Shared<T> {
        // SAFETY: the one count is ours.
        unsafe { Arc::from_raw(Self::allocate(object, 0)) }
    }

    /// A new object that only the user has.
    #[inline]
    pub fn for_user(object: T) -> *mut T::Opaque {
        Self::allocate(object, 1).cast_mut().cast()
    }

    #[inline]
    fn allocate(object: T, references: u32) -> *const Self {
        let (dispatch, references) = (dispatch_table(), references.into());
        let header = Header { dispatch, tag: T::TAG, references };
        let raw = Arc::into_raw(Arc::new(Self { header, this: Origin(std::ptr::null()), object }));
        // SAFETY: nothing else has the new object yet.
        unsafe { (*raw.cast_mut()).this = Origin(raw) };
        raw
    }

    /// An object that lasts as long as the process.
    pub fn leak(object: T) -> &'static Self {
        Box::leak(Box::new(Self::new(object)))
    }

    /// Borrows the object behind the user's handle, the argument `name`.
    ///
    /// # Safety
    /// `raw` must be null, or a live handle of any kind and adapter that outlives `'a`.
    #[inline(always)]
    pub unsafe fn borrow<'a>(raw: *mut T::Opaque, name: &str) -> Result<&'a Self> {
        require!(!raw.is_null(), UR_RESULT_ERROR_INVALID_NULL_HANDLE, "{name} is null");
        // SAFETY: every adapter's handles start with a pointer.
        let dispatch = unsafe { raw.cast::<*const ur_dditable_t>().read() };
        let is_ours = std::ptr::eq(dispatch, dispatch_table());
        require!(is_ours, T::INVALID, "{name} is not a handle of this adapter");
        // SAFETY: all of our handles start with a `Header`.
        let tag = unsafe { (*raw.cast::<Header>()).tag };
        require!(tag == T::TAG, T::INVALID, "{name} is not a handle of a {}", T::NAME);
        // SAFETY: the tag shows the type, and the caller vouches for the lifetime.
        Ok(unsafe { &*raw.cast::<Self>() })
    }

    pub fn raw(&self) -> *mut T::Opaque {
        self.this.0.cast_mut().cast()
    }

    #[inline]
    pub fn share(&self) -> Shared<T> {
        // SAFETY: the pointer is the `Arc`'s own, and the borrow shows that it is alive.
        unsafe {
            Arc::increment_strong_count(self.this.0);
            Arc::from_raw(self.this.0)
        }
    }

    pub fn downgrade(&self) -> Weak<Self> {
        Arc::downgrade(&self.share())
    }

    /// Gives the user one more reference.
    pub fn retain(&self) {
        Self::hand_over(self.share());
    }

    /// Turns a count of the `Arc` into one more reference of the user's.
    #[inline]
    pub fn hand_over(this: Shared<T>) -> *mut T::Opaque {
        this.header.references.fetch_add(1, Ordering::Relaxed);
        Arc::into_raw(this).cast_mut().cast()
    }

    /// Takes one of the user's references back, and says whether it was the last.
    #[inline]
    pub fn release(&self) -> Result<(Shared<T>, bool)> {
        // SAFETY: the pointer is the `Arc`'s own. It is dropped only with a reference taken back,
        // to which `hand_over` left one count.
        let this = ManuallyDrop::new(unsafe { Arc::from_raw(self.this.0) });
        let references = &self.header.references;
        debug_assert!(T::MAY_BE_WEAK || Arc::weak_count(&this) == 0);
        if !T::MAY_BE_WEAK && Arc::strong_count(&this) == 1 && self.references() == 1 {
            references.store(0, Ordering::Relaxed);
            return Ok((ManuallyDrop::into_inner(this), true));
        }
        match references.fetch_update(Ordering::AcqRel, Ordering::Acquire, |n| n.checked_sub(1)) {
            Ok(before) => Ok((ManuallyDrop::into_inner(this), before == 1)),
            Err(_) => Err(Error::new(
                T::INVALID,
                format_args!("the {} was released more often than it was retained", T::NAME),
            )),
        }
    }

    pub fn references(&self) -> u32 {
        self.header.references.load(Ordering::Relaxed)
    }

    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl<T> Deref for Handle<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.object
    }
}
