//! Device memory must be resident on each device that uses it: its own, and the peers that have
//! been granted access.

use std::collections::BTreeMap;
use std::{iter, ptr};

use ur_core::{Address, Error, Purpose, Result};

use crate::api::ze_call;
use crate::context::Context;
use crate::device::Device;

/// The device memory of one native context.
#[derive(Default)]
pub struct Residency {
    /// The owner and the size of each allocation.
    allocations: BTreeMap<Address, (&'static Device, usize)>,
    grants: Vec<Grant>,
}

struct Grant {
    guest: &'static Device,
    owner: &'static Device,
}

impl Residency {
    /// Takes a new allocation. Drivers overcommit, so this is also where a full device shows.
    pub fn add(&mut self, owner: &Context, at: Address, size: usize) -> Result {
        let grants = self.grants.iter().filter(|grant| ptr::eq(grant.owner, owner.device));
        for device in iter::once(owner.device).chain(grants.map(|grant| grant.guest)) {
            make_resident(owner, device, at, size)?;
        }
        self.allocations.insert(at, (owner.device, size));
        Ok(())
    }

    /// For memory that is about to be freed, which ends its residency everywhere.
    pub fn forget(&mut self, at: Address) {
        self.allocations.remove(&at);
    }

    pub fn grant(&mut self, guest: &Context, owner: &'static Device) -> Result {
        // The core forgets the grants of a device that it has closed, so this one may still stand.
        if self.position(guest, owner).is_some() {
            return Ok(());
        }
        for (done, (at, size)) in self.allocations_of(owner).enumerate() {
            make_resident(guest, guest.device, at, size)
                .inspect_err(|_| evict(guest, self.allocations_of(owner).take(done)))?;
        }
        self.grants.push(Grant { guest: guest.device, owner });
        Ok(())
    }

    pub fn revoke(&mut self, guest: &Context, owner: &Device) {
        if let Some(position) = self.position(guest, owner) {
            self.grants.swap_remove(position);
            evict(guest, self.allocations_of(owner));
        }
    }

    fn position(&self, guest: &Context, owner: &Device) -> Option<usize> {
        self.grants
            .iter()
            .position(|it| ptr::eq(it.guest, guest.device) && ptr::eq(it.owner, owner))
    }

    fn allocations_of(&self, owner: &Device) -> impl Iterator<Item = (Address, usize)> {
        let all = self.allocations.iter();
        all.filter_map(move |(&at, &(device, size))| ptr::eq(device, owner).then_some((at, size)))
    }
}

pub fn make_resident(context: &Context, device: &Device, at: Address, size: usize) -> Result {
    // SAFETY: the context and device are live, and the driver checks the range.
    unsafe {
        ze_call!(
            zeContextMakeMemoryResident(context.handle(), device.handle.0, at as _, size),
            Purpose::DeviceMemory
        )
    }
}

/// Memory that stays resident does no harm, so a failure is only reported.
fn evict(guest: &Context, allocations: impl Iterator<Item = (Address, usize)>) {
    for (at, size) in allocations {
        // SAFETY: the context and device are live, and the driver checks the range.
        unsafe {
            ze_call!(zeContextEvictMemory(guest.handle(), guest.device_handle(), at as _, size))
        }
        .unwrap_or_else(Error::report);
    }
}
