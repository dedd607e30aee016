//! The vendor's handles, typed, and an owner that destroys them.

use ur_core::Result;

use crate::Driver;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(pub(crate) usize);

        impl $name {
            /// Wraps what the vendor's library returned.
            pub fn new<T>(native: *mut T) -> Self {
                Self(native as usize)
            }

            /// The handle as the vendor's library takes it.
            pub fn get<T>(self) -> *mut T {
                self.0 as *mut T
            }
        }
    )*};
}

handles! {
    /// What a thread makes current to work on a device.
    ContextHandle;
    /// A stream.
    StreamHandle;
    /// An event.
    EventHandle;
    /// A loaded image.
    ModuleHandle;
    /// A kernel. Its module owns it.
    FunctionHandle;
    /// Captured work.
    GraphHandle;
    /// A launch in a graph, which owns it.
    NodeHandle;
    /// A graph that is ready to launch.
    ExecutableHandle;
}

macro_rules! objects {
    ($($variant:ident($handle:ident)),*) => {
        /// Something for [`Driver::destroy`].
        #[derive(Clone, Copy, Debug)]
        #[allow(missing_docs, reason = "each variant is named for what it holds")]
        pub enum Object {
            $($variant($handle)),*
        }

        $(impl From<$handle> for Object {
            fn from(handle: $handle) -> Self {
                Self::$variant(handle)
            }
        })*
    };
}

objects! {
    Stream(StreamHandle),
    Event(EventHandle),
    Module(ModuleHandle),
    Graph(GraphHandle),
    Executable(ExecutableHandle)
}

/// A handle with the context that it belongs to. It is destroyed on drop, unless it is borrowed.
pub struct Owned<D: Driver, H: Copy + Into<Object>> {
    pub handle: H,
    context: ContextHandle,
    is_borrowed: bool,
    driver: std::marker::PhantomData<D>,
}

impl<D: Driver, H: Copy + Into<Object>> Owned<D, H> {
    pub fn new(context: ContextHandle, handle: H) -> Self {
        Self::adopt(context, handle, true)
    }

    /// Wraps the user's handle, which stays theirs to destroy unless `owned`.
    pub fn adopt(context: ContextHandle, handle: H, owned: bool) -> Self {
        Self { handle, context, is_borrowed: !owned, driver: std::marker::PhantomData }
    }

    /// Moves the duty to destroy it to a new owner.
    pub fn take(&mut self) -> Self {
        Self::adopt(self.context, self.handle, !std::mem::replace(&mut self.is_borrowed, true))
    }

    /// Makes the context current on this thread, and gives the handle to use in it.
    #[inline(always)]
    pub fn enter(&self) -> Result<H> {
        D::make_current(self.context).map(|()| self.handle)
    }
}

impl<D: Driver, H: Copy + Into<Object>> Drop for Owned<D, H> {
    fn drop(&mut self) {
        if self.is_borrowed {
            return;
        }
        if let Err(error) = clean_up::<D>(self.context, || D::destroy(self.handle.into())) {
            error.report();
        }
    }
}

/// Frees something in `context`. It is tried even if the context cannot be made current: the
/// driver may not mind, and there is no second chance.
pub fn clean_up<D: Driver>(context: ContextHandle, free: impl FnOnce() -> Result) -> Result {
    let entered = D::make_current(context);
    entered.and(free())
}
