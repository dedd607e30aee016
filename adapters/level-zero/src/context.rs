//! An open device, and the native context that all open devices share.

use std::ptr;
use std::sync::Arc;

use parking_lot::Mutex;
use ur_core::Result;
use ze_sys::*;

use crate::api::{Owned, call, owned};
use crate::device::Device;
use crate::driver::Driver;
use crate::event_pool::EventPool;

/// Memory and events work only within one native context, so there is one for all devices.
pub struct DriverContext {
    /// Comes first, to be dropped before the handle.
    pub events: Mutex<EventPool>,
    handle: Owned<_ze_context_handle_t>,
}

impl DriverContext {
    pub fn new(driver: &Driver) -> Result<Self> {
        let mut handle = ptr::null_mut();
        // SAFETY: the driver is live, and the new handle is ours.
        let handle = unsafe {
            call!(zeContextCreate(driver.handle.0, &Tagged::tagged(), &mut handle))?;
            owned!(handle, zeContextDestroy)
        };
        Ok(Self { events: Mutex::new(EventPool::new(handle.get())), handle })
    }
}

/// A device that is open for work.
#[derive(Clone)]
pub struct Context {
    pub device: &'static Device,
    pub shared: Arc<DriverContext>,
}

impl Context {
    pub fn open(device: &'static Device) -> Result<Self> {
        Ok(Self { device, shared: device.driver.open()? })
    }

    pub fn handle(&self) -> ze_context_handle_t {
        self.shared.handle.get()
    }

    pub fn device_handle(&self) -> ze_device_handle_t {
        self.device.handle.0
    }
}
