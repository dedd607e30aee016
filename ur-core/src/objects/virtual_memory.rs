//! Reserved addresses, physical memory, and the mappings between them.

use std::collections::BTreeMap;
use std::os::fd::AsFd;
use std::sync::Arc;

use ur_sys::*;

use super::handle::object;
use super::tools::Tracked;
use super::{Context, ContextDevice, Handle, Shared};
use crate::runtime::sync::{MutexGuard, rank};
use crate::runtime::{DescriptorOffer, DriverContext, Ticket};
use crate::{Address, Error, Result, UrAdapter, VirtualMemory as Step, require};

const INVALID: ur_result_t = UR_RESULT_ERROR_INVALID_VALUE;

/// Every step passes here, after the checks that the backend counts on.
fn step<A: UrAdapter>(driver: &DriverContext<A>, step: Step) -> Result<usize> {
    driver.device.require(|has| has.virtual_memory, "virtual memory")?;
    // SAFETY: the callers below pass only ranges and handles that they have on record, and wait
    // for the devices before they take anything away.
    driver.call(|native| unsafe { A::virtual_memory(native, step) })
}

pub struct PhysicalMemory<A: UrAdapter> {
    pages: Arc<Pages<A>>,
    pub size: usize,
    pub flags: ur_physical_mem_flags_t,
    /// How other processes get it, if its flags allow that.
    offer: Option<DescriptorOffer>,
    pub device: ContextDevice<A>,
}
object!(PhysicalMemory, ur_physical_mem_handle_t_, "physical memory", INVALID, b"PHYS");

/// The driver's allocation, which its mappings keep alive too.
struct Pages<A: UrAdapter> {
    handle: usize,
    driver: Arc<DriverContext<A>>,
}

impl<A: UrAdapter> PhysicalMemory<A> {
    pub fn create(
        device: ContextDevice<A>,
        size: usize,
        flags: ur_physical_mem_flags_t,
    ) -> Result<Shared<Self>> {
        device.context.require_granular(device.index, UR_RESULT_ERROR_INVALID_SIZE, 0, size)?;
        let opened = device.opened();
        // Where no memory can be shared, the flag only fails the request for a handle.
        if flags & UR_PHYSICAL_MEM_FLAG_ENABLE_IPC == 0 || !device.extras.shared_physical_memory {
            let handle =
                opened.with_room(|| step(&opened.driver, Step::CreatePhysical { size }))?;
            return Ok(Handle::new(Self::over(device, handle, size, flags)));
        }
        let create = || opened.driver.call(|native| A::create_shared_physical(native, size));
        let (handle, descriptor) = opened.with_room(create)?;
        let unshared = Self::over(device, handle, size, flags);
        let offer = DescriptorOffer::new(descriptor).map_err(|error| {
            Error::new(UR_RESULT_ERROR_OUT_OF_RESOURCES, format!("cannot offer it: {error}"))
        })?;
        Ok(Handle::new(Self { offer: Some(offer), ..unshared }))
    }

    fn over(device: ContextDevice<A>, handle: usize, size: usize, flags: u32) -> Self {
        let pages = Arc::new(Pages { handle, driver: device.opened().driver.clone() });
        Self { pages, size, flags, offer: None, device }
    }

    /// The bytes by which another process opens it, for as long as it lasts: a ticket and its size.
    pub fn ipc_handle(&self) -> Result<Vec<u8>> {
        self.device.require_extra(|has| has.shared_physical_memory, "IPC for physical memory")?;
        let offer = self.offer.as_ref().ok_or_else(|| {
            let cause = "the memory was not created here with UR_PHYSICAL_MEM_FLAG_ENABLE_IPC";
            Error::new(UR_RESULT_ERROR_INVALID_ARGUMENT, cause)
        })?;
        Ok([&offer.ticket[..], &self.size.to_ne_bytes()].concat())
    }

    pub fn open(device: ContextDevice<A>, ipc_handle: &[u8]) -> Result<Shared<Self>> {
        device.require_extra(|has| has.shared_physical_memory, "IPC for physical memory")?;
        let parts = ipc_handle.split_first_chunk::<{ size_of::<Ticket>() }>();
        let Some((ticket, Ok(size))) = parts.map(|(ticket, size)| (ticket, size.try_into())) else {
            let cause = format!("{} bytes are no IPC handle of physical memory", ipc_handle.len());
            return Err(Error::new(INVALID, cause));
        };
        let descriptor = DescriptorOffer::fetch(ticket).map_err(|error| {
            Error::new(INVALID, format!("the memory's owner does not answer: {error}"))
                .advise("it must still have the memory, and be of this user and network namespace")
        })?;
        let open = |native: &_| A::open_shared_physical(native, descriptor.as_fd());
        let handle = device.opened().driver.call(open)?;
        Ok(Handle::new(Self::over(device, handle, usize::from_ne_bytes(size), 0)))
    }
}

impl<A: UrAdapter> Drop for Pages<A> {
    fn drop(&mut self) {
        let released = step(&self.driver, Step::ReleasePhysical { handle: self.handle });
        self.driver.report_cleanup(released.map(drop));
    }
}

pub(super) struct VirtualRanges<A: UrAdapter> {
    /// Each with its size.
    reserved: BTreeMap<Address, (usize, Tracked)>,
    mapped: BTreeMap<Address, Mapping<A>>,
}

struct Mapping<A: UrAdapter> {
    size: usize,
    access: ur_virtual_mem_access_flags_t,
    pages: Arc<Pages<A>>,
}

impl<A: UrAdapter> Default for VirtualRanges<A> {
    fn default() -> Self {
        Self { reserved: BTreeMap::new(), mapped: BTreeMap::new() }
    }
}

impl<A: UrAdapter> VirtualRanges<A> {
    /// Where the mappings start that make up exactly this range.
    fn mappings_of(&self, at: Address, size: usize) -> Result<Vec<Address>> {
        let (mut starts, mut next) = (Vec::new(), at);
        while next - at < size
            && let Some(mapping) = self.mapped.get(&next)
        {
            starts.push(next);
            next += mapping.size;
        }
        require!(
            size > 0 && next - at == size,
            INVALID,
            "{size} bytes at {at:#x} are not whole mappings"
        );
        Ok(starts)
    }

    fn is_unmapped(&self, at: Address, size: usize) -> bool {
        self.mapped
            .range(..at + size)
            .next_back()
            .is_none_or(|(start, last)| start + last.size <= at)
    }
}

impl<A: UrAdapter> Context<A> {
    pub fn granularity(&self, index: usize, recommended: bool, size: usize) -> Result<usize> {
        step(&self.opened[index].driver, Step::Granularity { recommended, size })
    }

    fn require_granular(
        &self,
        index: usize,
        result: ur_result_t,
        at: Address,
        size: usize,
    ) -> Result {
        let unit = self.granularity(index, false, size)?;
        require!(
            size > 0 && size.is_multiple_of(unit),
            result,
            "{size} bytes are not whole units of {unit}"
        );
        require!(
            at.is_multiple_of(unit),
            result,
            "{at:#x} is not a multiple of the unit, {unit:#x}"
        );
        Ok(())
    }

    pub fn reserve(&self, near: Address, size: usize) -> Result<Address> {
        self.require_granular(0, UR_RESULT_ERROR_INVALID_SIZE, 0, size)?;
        let near = near - near % self.granularity(0, false, size)?;
        let at = step(&self.opened[0].driver, Step::Reserve { near, size })?;
        self.virtual_ranges.lock().reserved.insert(at, (size, Tracked::reservation(at, size)));
        Ok(at)
    }

    pub fn unreserve(&self, at: Address, size: usize) -> Result {
        let mut ranges = self.virtual_ranges.lock();
        require!(
            ranges.reserved.get(&at).is_some_and(|it| it.0 == size),
            INVALID,
            "{size} bytes at {at:#x} are no reservation"
        );
        require!(
            ranges.is_unmapped(at, size),
            INVALID,
            "the reservation at {at:#x} is still mapped"
        );
        step(&self.opened[0].driver, Step::Unreserve { at, size })?;
        ranges.reserved.remove(&at);
        Ok(())
    }

    pub fn map(
        &self,
        (at, size): (Address, usize),
        physical: &PhysicalMemory<A>,
        offset: usize,
        access: ur_virtual_mem_access_flags_t,
    ) -> Result {
        self.require_granular(0, INVALID, at | offset, size)?;
        let fits = offset.checked_add(size).is_some_and(|end| end <= physical.size);
        require!(
            fits,
            INVALID,
            "{size} bytes from {offset} are past the physical memory's {}",
            physical.size
        );
        let mut ranges = self.virtual_ranges.lock();
        let reservation = ranges.reserved.range(..=at).next_back();
        let is_reserved = reservation
            .is_some_and(|(start, (length, _))| (at - start).saturating_add(size) <= *length);
        require!(is_reserved, INVALID, "{size} bytes at {at:#x} are not reserved");
        require!(ranges.is_unmapped(at, size), INVALID, "{at:#x} is mapped already");
        let pages = physical.pages.clone();
        step(&pages.driver, Step::Map { at, size, handle: pages.handle, offset })?;
        let mut mapping = Mapping { size, access: UR_VIRTUAL_MEM_ACCESS_FLAG_NONE, pages };
        if let Err(error) = self.grant(at, &mut mapping, access) {
            _ = step(&mapping.pages.driver, Step::Unmap { at, size }).map_err(Error::report);
            return Err(error);
        }
        ranges.mapped.insert(at, mapping);
        Ok(())
    }

    /// Waits for the work that may use some mappings, without holding up the calls about others.
    fn lock_when_unused(
        &self,
        at: Address,
        size: usize,
    ) -> Result<MutexGuard<'_, VirtualRanges<A>, { rank::DEVICE }>> {
        self.virtual_ranges.lock().mappings_of(at, size)?;
        self.opened.wait_for_users(true)?;
        Ok(self.virtual_ranges.lock())
    }

    pub fn unmap(&self, at: Address, size: usize) -> Result {
        let mut ranges = self.lock_when_unused(at, size)?;
        for at in ranges.mappings_of(at, size)? {
            let Mapping { size, pages, .. } = &ranges.mapped[&at];
            step(&pages.driver, Step::Unmap { at, size: *size })?;
            ranges.mapped.remove(&at);
        }
        Ok(())
    }

    pub fn set_access(
        &self,
        at: Address,
        size: usize,
        access: ur_virtual_mem_access_flags_t,
    ) -> Result {
        let mut ranges = self.lock_when_unused(at, size)?;
        ranges.mappings_of(at, size)?;
        ranges
            .mapped
            .range_mut(at..at + size)
            .try_for_each(|(at, mapping)| self.grant(*at, mapping, access))
    }

    /// Sets the access of each device that can reach the mapping's memory.
    fn grant(
        &self,
        at: Address,
        mapping: &mut Mapping<A>,
        access: ur_virtual_mem_access_flags_t,
    ) -> Result {
        let owner = mapping.pages.driver.device;
        for opened in self.opened.iter() {
            if opened.device().ordinal == owner.ordinal
                || opened.device().peer_support(owner)?.access
            {
                step(&opened.driver, Step::SetAccess { at, size: mapping.size, access })?;
            }
        }
        mapping.access = access;
        Ok(())
    }

    pub fn access_at(&self, at: Address) -> Result<ur_virtual_mem_access_flags_t> {
        let ranges = self.virtual_ranges.lock();
        let mapping =
            ranges.mapped.range(..=at).next_back().filter(|(start, last)| at - *start < last.size);
        mapping
            .map(|(_, mapping)| mapping.access)
            .ok_or_else(|| Error::new(INVALID, format!("{at:#x} is not mapped")))
    }

    pub(super) fn release_virtual_ranges(&self) {
        let ranges = self.virtual_ranges.lock();
        let mapped: Vec<_> =
            ranges.mapped.iter().map(|(at, mapping)| (*at, mapping.size)).collect();
        let reserved: Vec<_> = ranges.reserved.iter().map(|(at, it)| (*at, it.0)).collect();
        drop(ranges);
        let unmapped = mapped.into_iter().map(|(at, size)| self.unmap(at, size));
        let unreserved = reserved.into_iter().map(|(at, size)| self.unreserve(at, size));
        unmapped
            .chain(unreserved)
            .for_each(|outcome| self.opened[0].driver.report_cleanup(outcome));
    }
}
