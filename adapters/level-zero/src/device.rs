//! A GPU that was found.

use std::ptr;

use ur_core::{Extras, ImageLimits, PeerSupport, Result};
use ze_sys::recent::*;
use ze_sys::*;

use crate::api::{Handle, ze_call};
use crate::clock::Clock;
use crate::driver::Driver;

/// Intel's PCI vendor id.
pub const INTEL: u32 = 0x8086;

/// What Intel's compiler takes on all of its GPUs.
const INTELS_EXTENSIONS: &[&str] =
    &["cl_intel_subgroups", "cl_intel_subgroups_short", "cl_intel_required_subgroup_size"];

/// What the adapter itself needs to know of a GPU.
pub struct Device {
    pub driver: &'static Driver,
    pub handle: Handle<_ze_device_handle_t>,
    pub is_intels: bool,
    pub images: Option<ImageLimits>,
    /// The ordinal of the queue group that runs both kernels and copies.
    pub queue_group: u32,
    pub clock: Clock,
    /// The largest allocation that needs no relaxed limit.
    pub ordinary_allocation: u64,
    /// The largest allocation of all.
    pub max_allocation: u64,
    pub max_group_size: u32,
    /// How many pools of local memory it has, and the size of each.
    pub local_memory: (u32, u32),
}

impl Device {
    pub fn extras(&self) -> Extras {
        let extensions = if self.is_intels { INTELS_EXTENSIONS } else { &[] };
        Extras { images: self.images, esimd: self.is_intels, extensions, ..Extras::default() }
    }

    pub fn free_memory(&self) -> Result<Option<u64>> {
        if !self.driver.has(ZE_DEVICE_USABLEMEM_SIZE_PROPERTIES_EXT_NAME) {
            return Ok(None);
        }
        let mut usable = ze_device_usablemem_size_ext_properties_t::tagged();
        let mut basic =
            ze_device_properties_t { pNext: ptr::from_mut(&mut usable).cast(), ..Tagged::tagged() };
        // SAFETY: the driver has the extension that is chained to the query.
        unsafe { ze_call!(zeDeviceGetProperties(self.handle.0, &mut basic)) }?;
        Ok(Some(usable.currUsableMemSize))
    }

    pub fn peer_support(&self, peer: &Self) -> Result<PeerSupport> {
        let mut connected = 0;
        let mut link = ze_device_p2p_properties_t::tagged();
        // SAFETY: both devices belong to the one driver in use.
        unsafe {
            ze_call!(zeDeviceCanAccessPeer(self.handle.0, peer.handle.0, &mut connected))?;
            ze_call!(zeDeviceGetP2PProperties(self.handle.0, peer.handle.0, &mut link))?;
        }
        let has = |flag| connected != 0 && link.flags & flag != 0;
        Ok(PeerSupport {
            access: has(ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS),
            atomics: has(ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS),
        })
    }
}
