//! Virtual memory: reserved ranges, and the physical memory that a caller maps into them.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Access, Kind, Origin, Physical, Region, Reservation, adopt, release};
use crate::audit::Live;
use crate::complain;

static RANGES: Mutex<BTreeMap<usize, Range>> = Mutex::new(BTreeMap::new());

struct Range {
    addresses: Reservation,
    /// The size and memory of each mapping, by its address.
    mappings: BTreeMap<usize, (usize, Arc<Physical>)>,
    _live: Live,
}

/// Reserves addresses. `None` means that there are not that many.
pub fn reserve(size: usize, alignment: usize) -> Option<usize> {
    let addresses = Reservation::new(size, alignment)?;
    let (address, _live) = (addresses.address(), Live::new("reservation"));
    RANGES.lock().insert(address, Range { addresses, mappings: BTreeMap::new(), _live });
    Some(address)
}

/// Frees exactly what [`reserve`] gave, which must have nothing mapped. Complains otherwise.
pub fn free(address: usize, size: usize) -> Option<()> {
    let mut ranges = RANGES.lock();
    match ranges.get(&address).filter(|range| range.addresses.size() == size) {
        None => complain!("{size} bytes at {address:#x} are not a reservation"),
        Some(range) if !range.mappings.is_empty() => complain!("{address:#x} is still mapped"),
        Some(_) => return ranges.remove(&address).map(drop),
    }
    None
}

/// Maps the start of `physical` at reserved addresses that are not mapped, with no access yet.
pub fn map(address: usize, size: usize, physical: Arc<Physical>) -> Option<()> {
    within(address, size, |range| {
        let (kind, origin, device) = (Kind::Device, Origin::Mapped, physical.device());
        if size > physical.size() || !adopt(Region { address, size, kind, origin, device }) {
            complain!("{size} bytes at {address:#x} are already mapped, or more than the memory");
            return None;
        }
        range.addresses.map(address, size, (&physical, 0), Access::None);
        range.mappings.insert(address, (size, physical));
        Some(())
    })
}

/// Sets the access of whole mappings.
pub fn protect(address: usize, size: usize, access: Access) -> Option<()> {
    within(address, size, |range| {
        for start in range.whole_mappings(address, size)? {
            let (size, physical) = &range.mappings[&start];
            range.addresses.map(start, *size, (physical, 0), access);
        }
        Some(())
    })
}

/// Unmaps whole mappings.
pub fn unmap(address: usize, size: usize) -> Option<()> {
    within(address, size, |range| {
        for start in range.whole_mappings(address, size)? {
            range.addresses.unmap(start, release(start, Origin::Mapped)?.size);
            range.mappings.remove(&start);
        }
        Some(())
    })
}

fn within(address: usize, size: usize, act: impl FnOnce(&mut Range) -> Option<()>) -> Option<()> {
    let mut ranges = RANGES.lock();
    let range = ranges.values_mut().find(|range| range.addresses.holds(address, size));
    if range.is_none() {
        complain!("{size} bytes at {address:#x} are not reserved");
    }
    act(range?)
}

impl Range {
    /// The addresses of the mappings that make up exactly this span.
    fn whole_mappings(&self, address: usize, size: usize) -> Option<Vec<usize>> {
        let (mut starts, mut next) = (Vec::new(), address);
        while let Some((length, _)) = self.mappings.get(&next) {
            starts.push(next);
            next += length;
            if next == address + size {
                return Some(starts);
            }
        }
        complain!("{size} bytes at {address:#x} are not whole mappings");
        None
    }
}
