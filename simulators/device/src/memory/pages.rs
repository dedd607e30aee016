//! Address ranges, and the physical memory that is mapped into them.

use std::ffi::c_int;
use std::fs::{File, OpenOptions};
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::{process, ptr};

use libc::{MAP_ANONYMOUS, MAP_FAILED, MAP_FIXED, MAP_NORESERVE, MAP_PRIVATE, MAP_SHARED};

use super::Kind;
use crate::{Device, trap};

/// The size of a page.
pub const PAGE: usize = 4096;
/// The most host or shared memory in one allocation.
const HOST_LIMIT: usize = 64 << 30;
const UNBACKED: c_int = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

/// All physical memory is one sparse file, so that any of it can be mapped twice or shared.
static STORE: LazyLock<File> = LazyLock::new(|| {
    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"simulated-device".as_ptr(), libc::MFD_CLOEXEC) };
    assert!(descriptor >= 0, "the simulated device needs a memory file");
    // SAFETY: the descriptor is new, and nothing else owns it.
    let file = unsafe { File::from_raw_fd(descriptor) };
    file.set_len(1 << 60).expect("a memory file can be sparse");
    file
});
static STORE_END: AtomicUsize = AtomicUsize::new(0);

/// Whole pages of memory, with no address.
#[derive(Debug)]
pub struct Physical {
    kind: Kind,
    device: &'static Device,
    offset: usize,
    size: usize,
    /// The store of the process that owns the pages, if that is another.
    foreign: Option<File>,
    keeps_contents: AtomicBool,
}

/// What another process needs to map a [`Physical`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C)]
pub(super) struct Ticket {
    pub process: u32,
    descriptor: c_int,
    offset: usize,
}

impl Physical {
    /// At least `size` bytes, or `None` if there is not that much.
    pub fn new(kind: Kind, device: &'static Device, size: usize) -> Option<Self> {
        let size = size.checked_next_multiple_of(PAGE)?;
        let granted = if kind == Kind::Device { device.charge(size) } else { size <= HOST_LIMIT };
        let offset = granted.then(|| STORE_END.fetch_add(size, Relaxed))?;
        Some(Self { kind, device, offset, size, foreign: None, keeps_contents: false.into() })
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The device that it was made for.
    pub fn device(&self) -> &'static Device {
        self.device
    }

    pub(super) fn keep_contents(&self) {
        self.keeps_contents.store(true, Relaxed);
    }

    pub(super) fn ticket(&self) -> Ticket {
        Ticket { process: process::id(), descriptor: STORE.as_raw_fd(), offset: self.offset }
    }

    pub(super) fn redeem(ticket: Ticket, size: usize, device: &'static Device) -> Option<Self> {
        let Ticket { process, descriptor, offset } = ticket;
        let path = format!("/proc/{process}/fd/{descriptor}");
        let store = OpenOptions::new().read(true).write(true).open(path).ok()?;
        Some(Self {
            kind: Kind::Device,
            device,
            offset,
            size,
            foreign: Some(store),
            keeps_contents: true.into(),
        })
    }
}

impl Drop for Physical {
    fn drop(&mut self) {
        if self.foreign.is_some() {
            return;
        }
        if !self.keeps_contents.load(Relaxed) {
            let mode = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
            // SAFETY: it only discards this object's part of the store.
            unsafe {
                libc::fallocate(STORE.as_raw_fd(), mode, self.offset as i64, self.size as i64)
            };
        }
        if self.kind == Kind::Device {
            self.device.refund(self.size);
        }
    }
}

/// What may be done to mapped pages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Access {
    None,
    Read,
    ReadWrite,
}

/// Reserved addresses, with an unmapped page on each side.
#[derive(Debug)]
pub struct Reservation {
    outer: (usize, usize),
    address: usize,
    size: usize,
}

impl Reservation {
    /// `alignment` is a power of two.
    pub fn new(size: usize, alignment: usize) -> Option<Self> {
        let alignment = alignment.max(PAGE);
        let length = size.checked_add(alignment)?.checked_add(PAGE)?;
        // SAFETY: with no address given, the mapping replaces nothing.
        let start = unsafe { libc::mmap(ptr::null_mut(), length, 0, UNBACKED, -1, 0) };
        let start = (start != MAP_FAILED).then(|| start.expose_provenance())?;
        let address = (start + PAGE).next_multiple_of(alignment);
        Some(Self { outer: (start, length), address, size })
    }

    /// Its first address.
    pub fn address(&self) -> usize {
        self.address
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Whether it holds all of these addresses.
    pub fn holds(&self, address: usize, size: usize) -> bool {
        address >= self.address && address.saturating_add(size) <= self.address + self.size
    }

    /// Maps `size` bytes of `physical`, from `offset`, at `address`. Mapping the same pages again
    /// changes their access and keeps their contents.
    ///
    /// # Panics
    /// Unless they are whole pages, inside both objects.
    pub fn map(&self, address: usize, size: usize, from: (&Physical, usize), access: Access) {
        let (physical, offset) = from;
        assert!(offset + size <= physical.size);
        let protection = match access {
            Access::None => libc::PROT_NONE,
            Access::Read => libc::PROT_READ,
            Access::ReadWrite => libc::PROT_READ | libc::PROT_WRITE,
        };
        let store = physical.foreign.as_ref().unwrap_or(&STORE).as_raw_fd();
        self.replace(address, size, protection, MAP_SHARED, (store, physical.offset + offset));
        if physical.kind == Kind::Device {
            trap::hide_from_host(address, size, protection);
        }
    }

    /// Unmaps pages, and keeps their addresses.
    pub fn unmap(&self, address: usize, size: usize) {
        self.replace(address, size, libc::PROT_NONE, UNBACKED, (-1, 0));
    }

    fn replace(&self, at: usize, size: usize, access: c_int, flags: c_int, file: (c_int, usize)) {
        assert!(self.holds(at, size));
        let (flags, (descriptor, offset)) = (flags | MAP_FIXED, file);
        // SAFETY: these addresses are ours, and no reference points into them.
        let mapped = unsafe { libc::mmap(at as _, size, access, flags, descriptor, offset as i64) };
        assert_ne!(mapped, MAP_FAILED, "cannot map {size} bytes at {at:#x}");
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and no reference points into it.
        unsafe { libc::munmap(self.outer.0 as _, self.outer.1) };
    }
}
