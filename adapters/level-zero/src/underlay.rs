//! USM that images lie in.
//!
//! To destroy such an image, Intel's driver reads its record of the memory. The core retires images
//! and memory each in its own time, so it falls to the adapter to free the memory last.

use std::collections::BTreeMap;

use ur_core::sys::UR_RESULT_ERROR_INVALID_DEVICE;
use ur_core::{Address, Error, Result, require};
use ze_sys::*;

use crate::context::Context;
use crate::residency::make_resident;

/// The allocations of one native context that have images in them, by address.
pub type Underlays = BTreeMap<Address, Cover>;

#[derive(Default)]
pub struct Cover {
    images: usize,
    is_to_be_freed: bool,
}

/// One image's hold on the allocation beneath it.
pub struct Underlay {
    allocation: Address,
    context: Context,
}

impl Underlay {
    /// Readies the allocation around `at` for an image on the context's device.
    pub fn hold(context: &Context, at: Address) -> Result<Self> {
        let (kind, owner) = context.locate(at)?;
        require!(
            owner.is_null() || owner == context.device_handle(),
            UR_RESULT_ERROR_INVALID_DEVICE,
            "an image cannot lie at {at:#x}, which is another device's memory"
        );
        let (allocation, size) = context.allocation_around(at)?;
        // No argument leads the driver to it. Device memory is resident already, and shared memory
        // that is resident moves to the device for each launch.
        if kind != ZE_MEMORY_TYPE_DEVICE {
            make_resident(context, context.device, allocation, size)?;
        }
        context.shared.underlays.lock().entry(allocation).or_default().images += 1;
        Ok(Self { allocation, context: context.clone() })
    }

    /// Leaves an allocation for the last image in it to free. Says whether there is any.
    pub fn put_off_freeing(context: &Context, allocation: Address) -> bool {
        let mut underlays = context.shared.underlays.lock();
        underlays.get_mut(&allocation).map(|cover| cover.is_to_be_freed = true).is_some()
    }
}

impl Drop for Underlay {
    fn drop(&mut self) {
        let mut underlays = self.context.shared.underlays.lock();
        let cover = underlays.get_mut(&self.allocation).expect("it counts this image");
        cover.images -= 1;
        if cover.images == 0
            && underlays.remove(&self.allocation).is_some_and(|it| it.is_to_be_freed)
        {
            drop(underlays);
            // SAFETY: whoever asked for the memory to be freed has vouched that no work uses it.
            unsafe { self.context.free(self.allocation) }.unwrap_or_else(Error::report);
        }
    }
}
