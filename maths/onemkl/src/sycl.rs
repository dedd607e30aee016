//! The few functions of libsycl that we call. They are the same in `libsycl.so.8` and `.so.9`.

use std::ffi::{CStr, c_char};

use urus_maths::Address;
use urus_onemkl_macros::symbol;

use crate::cxx::{Filled, SharedPointer, Slot, Vector, returned};
use crate::linker::{Symbol, foreign};

#[derive(Clone)]
#[repr(transparent)]
pub struct Queue(SharedPointer);

#[repr(transparent)]
pub struct Event(SharedPointer);

pub type Events = Vector<Event>;

/// Only the first word is there in `.so.9`, so one of libsycl's is used by reference alone.
#[repr(transparent)]
pub struct Device(usize);

/// A `sycl::device` that libsycl has returned.
pub fn as_device(device: &SharedPointer) -> &Device {
    // SAFETY: it starts with the word that a `Device` is.
    unsafe { &*std::ptr::from_ref(device).cast() }
}

/// A `code_location` that names no place.
type Nowhere = [usize; 4];

impl Queue {
    pub fn with_device<R>(&self, work: impl FnOnce(&Device) -> R) -> R {
        let get = foreign!(symbol!("sycl::queue::get_device() const")
            => for<'a> fn(Slot<'a, SharedPointer>, &Queue) -> Filled<'a>);
        work(as_device(&returned(|device| get(device, self))))
    }

    /// Whether its commands go into a graph.
    pub fn is_recording(&self) -> bool {
        foreign!(symbol!("sycl::queue::ext_oneapi_get_state() const") => fn(&Queue) -> i32)(self)
            == 1
    }

    pub fn is_usm(&self, at: Address) -> bool {
        const UNKNOWN: i32 = 3;
        let context = foreign!(symbol!("sycl::queue::get_context() const")
            => for<'a> fn(Slot<'a, SharedPointer>, &Queue) -> Filled<'a>);
        let kind = foreign!(
            symbol!("sycl::detail::get_pointer_type(void const*, sycl::detail::context_impl&)")
                => fn(Address, usize) -> i32
        );
        kind(at, returned(|slot| context(slot, self)).object) != UNKNOWN
    }

    /// # Safety
    /// Both ranges must be valid until the copy has run.
    pub unsafe fn copy(&self, to: Address, from: Address, size: usize, after: &Events) -> Event {
        let copy = foreign!(
            symbol!(
                "sycl::queue::memcpy(void*, void const*, size_t, std::vector<sycl::event> const&,",
                "sycl::detail::code_location const&)"
            ) => for<'a> fn(Slot<'a, Event>, &Queue, Address, Address, usize, &Events, &Nowhere) -> Filled<'a>
        );
        returned(|event| copy(event, self, to, from, size, after, &[0; 4]))
    }
}

impl Event {
    pub fn wait(&self) {
        foreign!(symbol!("sycl::event::wait()") => fn(&Event))(self);
    }
}

impl Device {
    /// What stays the same in every copy of it.
    pub fn identity(&self) -> usize {
        self.0
    }

    pub fn compute_units(&self) -> u32 {
        foreign!(symbol!(
            "sycl::detail::ABINeutralT<sycl::detail::is_device_info_desc<$0>::return_type>::type ",
            "sycl::device::get_info_impl<sycl::info::device::max_compute_units>() const"
        ) => fn(&Device) -> u32)(self)
    }

    pub fn has_extension(&self, name: &CStr) -> bool {
        static HAS: Symbol =
            Symbol::new(symbol!("sycl::device::has_extension(sycl::detail::string_view) const"));
        // `.so.8` has no length in a `string_view`, and ignores ours.
        type Has = extern "C-unwind" fn(&Device, *const c_char, usize) -> bool;
        // SAFETY: a `string_view` is passed in registers.
        HAS.is_defined()
            && unsafe { HAS.function::<Has>() }(self, name.as_ptr(), name.count_bytes())
    }
}

/// An allocation of host USM.
pub struct HostMemory<'a> {
    pub at: Address,
    queue: &'a Queue,
}

impl<'a> HostMemory<'a> {
    pub fn new(queue: &'a Queue, size: usize) -> Option<Self> {
        let allocate = foreign!(
            symbol!("sycl::malloc_host(size_t, sycl::queue const&, sycl::detail::code_location const&)")
                => fn(usize, &Queue, &Nowhere) -> Address
        );
        Some(allocate(size.max(1), queue, &[0; 4]))
            .filter(|&at| at != 0)
            .map(|at| Self { at, queue })
    }
}

impl Drop for HostMemory<'_> {
    fn drop(&mut self) {
        let free = foreign!(
            symbol!("sycl::free(void*, sycl::queue const&, sycl::detail::code_location const&)")
                => fn(Address, &Queue, &Nowhere)
        );
        free(self.at, self.queue, &[0; 4]);
    }
}
