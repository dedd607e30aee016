//! The memory that devices can reach, in one address space with the host's.
//!
//! An allocation ends just before an unmapped page, starts out as junk, and stays unmapped for a
//! while after it is freed.

mod pages;
pub mod ranges;
mod transfer;

use std::collections::{BTreeMap, VecDeque};
use std::{fmt, ptr};

use pages::Ticket;
pub use pages::{Access, PAGE, Physical, Reservation};
use parking_lot::Mutex;
pub use transfer::{Rows, Transfer};

use crate::audit::Live;
use crate::{Device, as_device, complain};

/// How much of a new allocation is filled with junk. The rest stays sparse.
const JUNK_BYTES: usize = 64 << 10;
/// How many freed allocations keep their addresses.
const QUARANTINE: usize = 512;

static REGIONS: Mutex<BTreeMap<usize, Entry>> = Mutex::new(BTreeMap::new());
static FREED: Mutex<VecDeque<Reservation>> = Mutex::new(VecDeque::new());

/// Where memory lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// On a device. The host must not touch it.
    Device,
    /// Pinned on the host.
    Host,
    /// Wherever it is used.
    Shared,
}

/// How memory came to be known, which decides the one right way to give it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// From [`allocate`].
    Allocated,
    /// From [`import`].
    Imported,
    /// The caller's own memory, pinned.
    Registered,
    /// Physical memory, mapped into a [`Reservation`].
    Mapped,
    /// A module's global variable.
    Global,
}

/// A range that devices can reach.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the names and types say it")]
pub struct Region {
    pub address: usize,
    pub size: usize,
    pub kind: Kind,
    pub origin: Origin,
    pub device: &'static Device,
}

struct Entry {
    region: Region,
    pages: Option<(Reservation, Physical)>,
    _live: Option<Live>,
}

impl Region {
    /// The address just past it.
    pub fn end(&self) -> usize {
        self.address + self.size
    }

    fn insert(self, pages: Option<(Reservation, Physical)>) -> bool {
        let mut regions = REGIONS.lock();
        let before_end = regions.range(..self.end()).next_back();
        if before_end.is_some_and(|(_, entry)| entry.region.end() > self.address) {
            return false;
        }
        let counted_as = match (self.origin, self.kind) {
            (Origin::Allocated, Kind::Device) => Some("device-memory"),
            (Origin::Allocated, Kind::Host) => Some("host-memory"),
            (Origin::Allocated, Kind::Shared) => Some("shared-memory"),
            (Origin::Imported, _) => Some("imported-memory"),
            (Origin::Registered, _) => Some("registered-memory"),
            (Origin::Mapped, _) => Some("mapping"),
            (Origin::Global, _) => None,
        };
        let _live = counted_as.map(Live::new);
        regions.insert(self.address, Entry { region: self, pages, _live });
        true
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { address, size, kind, origin, device } = self;
        write!(
            f,
            "the {size} bytes at {address:#x} ({kind:?}, {origin:?}, device {})",
            device.index()
        )
    }
}

/// Allocates `size` bytes, which must not be 0, aligned to a power of two and often to no more.
/// `None` means out of memory.
pub fn allocate(kind: Kind, device: &'static Device, size: usize, align: usize) -> Option<usize> {
    let physical = Physical::new(kind, device, size)?;
    let offset = (physical.size() - size) / align * align;
    let region = Region { address: offset, size, kind, origin: Origin::Allocated, device };
    let address = place(region, physical, align)?;
    // SAFETY: the allocation is new, writable and at least this long.
    as_device(|| unsafe { ptr::write_bytes(address as *mut u8, 0xCD, size.min(JUNK_BYTES)) });
    Some(address)
}

/// Maps `physical`, in which `region` has its address as an offset.
fn place(mut region: Region, physical: Physical, align: usize) -> Option<usize> {
    let addresses = Reservation::new(physical.size(), align)?;
    addresses.map(addresses.address(), physical.size(), (&physical, 0), Access::ReadWrite);
    region.address += addresses.address();
    if !region.insert(Some((addresses, physical))) {
        complain!("{:#x} was unmapped while it was still registered", region.address);
        return None;
    }
    Some(region.address)
}

/// Makes known memory that something else owns. Says no if it overlaps known memory.
pub fn adopt(region: Region) -> bool {
    region.insert(None)
}

/// Frees or forgets the region that starts at `address`. Complains unless it has this origin.
pub fn release(address: usize, origin: Origin) -> Option<Region> {
    let mut regions = REGIONS.lock();
    if regions.get(&address).is_none_or(|entry| entry.region.origin != origin) {
        drop(regions);
        match find(address) {
            _ if was_freed(address) => complain!("{address:#x} is freed twice"),
            Some(region) => complain!("{address:#x} is not {origin:?}, but in {region}"),
            None => complain!("{address:#x} is not memory that the driver knows"),
        }
        return None;
    }
    let Entry { region, pages, .. } = regions.remove(&address)?;
    drop(regions);
    if let Some((addresses, _)) = pages {
        addresses.unmap(addresses.address(), addresses.size());
        let mut freed = FREED.lock();
        if freed.len() == QUARANTINE {
            freed.pop_front();
        }
        freed.push_back(addresses);
    }
    Some(region)
}

/// The region that holds `address`. `None` means pageable host memory, or a wild pointer.
pub fn find(address: usize) -> Option<Region> {
    let region = REGIONS.lock().range(..=address).next_back()?.1.region;
    (address < region.end()).then_some(region)
}

/// Every known region.
pub fn regions() -> Vec<Region> {
    REGIONS.lock().values().map(|entry| entry.region).collect()
}

/// Whether a device may use `size` bytes at `address`. Complains if they overrun their region or
/// have been freed. Memory that is not known passes, as pageable host memory.
pub fn check(address: usize, size: usize) -> bool {
    let end = address.saturating_add(size);
    match find(address) {
        // Mappings that touch each other are one range.
        Some(region) if end > region.end() => {
            let next = find(region.end()).filter(|next| next.origin == Origin::Mapped);
            if let (Origin::Mapped, Some(next)) = (region.origin, next) {
                return check(next.address, end - next.address);
            }
            complain!("{size} bytes at {address:#x} overrun {region}");
        }
        None if address < PAGE => complain!("{address:#x} is not an address"),
        None if was_freed(address) => complain!("{address:#x} has been freed"),
        _ => return true,
    }
    false
}

pub(crate) fn was_freed(address: usize) -> bool {
    FREED.lock().iter().any(|addresses| addresses.holds(address, 1))
}

/// What another process needs to open an allocation: 32 bytes of plain data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C)]
pub struct Export {
    ticket: Ticket,
    offset: usize,
    size: usize,
}

impl Export {
    /// Whether this process made it.
    pub fn is_ours(&self) -> bool {
        self.ticket.process == std::process::id()
    }

    /// Its pages, as memory of `device`.
    pub fn open(self, device: &'static Device) -> Option<Physical> {
        let whole_pages = self.offset.checked_add(self.size)?.checked_next_multiple_of(PAGE)?;
        Physical::redeem(self.ticket, whole_pages, device)
    }
}

impl Physical {
    /// Exports all of it. Its contents then outlive it, as they do while another process has them.
    pub fn export(&self) -> Export {
        self.keep_contents();
        Export { ticket: self.ticket(), offset: 0, size: self.size() }
    }
}

/// Exports the allocation that starts at `address`.
pub fn export(address: usize) -> Option<Export> {
    let regions = REGIONS.lock();
    let Entry { region, pages, .. } = regions.get(&address)?;
    let (addresses, physical) = pages.as_ref()?;
    let offset = address - addresses.address();
    Some(Export { ticket: physical.ticket(), offset, size: region.size })
}

/// Maps an exported allocation as memory of `device`.
pub fn import(export: Export, device: &'static Device) -> Option<usize> {
    let (kind, origin) = (Kind::Device, Origin::Imported);
    let region = Region { address: export.offset, size: export.size, kind, origin, device };
    place(region, export.open(device)?, PAGE)
}
