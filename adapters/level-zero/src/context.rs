//! An open device, and the native context that all open devices share.

use std::ptr;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use ur_core::Result;
use ze_sys::*;

use crate::api::{Owned, owned, ze_call};
use crate::device::Device;
use crate::driver::Driver;
use crate::event_pool::EventPool;
use crate::residency::Residency;
use crate::underlay::Underlays;
use crate::virtual_memory::Mappings;

/// Memory and events work only within one native context, so there is one for all devices.
pub struct DriverContext {
    /// Comes first, to be dropped before the handle.
    pub events: Mutex<EventPool>,
    handle: Owned<_ze_context_handle_t>,
    /// The devices that have been opened, and so may have memory.
    members: Mutex<Vec<Member>>,
    pub residency: Mutex<Residency>,
    pub mappings: Mutex<Mappings>,
    pub underlays: Mutex<Underlays>,
}

struct Member {
    device: &'static Device,
    /// The other members whose memory it cannot reach.
    strangers: Vec<&'static Device>,
}

impl DriverContext {
    /// The one context, which is made if no device has it open. Only one driver is ever in use.
    fn shared(driver: &Driver) -> Result<Arc<Self>> {
        static OPEN: Mutex<Weak<DriverContext>> = Mutex::new(Weak::new());
        let mut open = OPEN.lock();
        let context = open.upgrade().map_or_else(|| Self::new(driver).map(Arc::new), Ok)?;
        *open = Arc::downgrade(&context);
        Ok(context)
    }

    fn new(driver: &Driver) -> Result<Self> {
        let mut handle = ptr::null_mut();
        // SAFETY: the driver is live, and the new handle is ours.
        let handle = unsafe {
            ze_call!(zeContextCreate(driver.handle.0, &Tagged::tagged(), &mut handle))?;
            owned!(handle, zeContextDestroy)
        };
        let events = Mutex::new(EventPool::new(handle.get()));
        Ok(Self {
            events,
            handle,
            members: Mutex::default(),
            residency: Mutex::default(),
            mappings: Mutex::default(),
            underlays: Mutex::default(),
        })
    }

    fn admit(&self, device: &'static Device) -> Result {
        let mut members = self.members.lock();
        if members.iter().any(|member| ptr::eq(member.device, device)) {
            return Ok(());
        }
        let mut strangers = Vec::new();
        for member in members.iter_mut() {
            if !device.peer_support(member.device)?.access {
                strangers.push(member.device);
            }
            if !member.device.peer_support(device)?.access {
                member.strangers.push(device);
            }
        }
        members.push(Member { device, strangers });
        Ok(())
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
        let shared = DriverContext::shared(device.driver)?;
        shared.admit(device)?;
        Ok(Self { device, shared })
    }

    /// The open devices whose memory this one cannot reach.
    pub fn strangers(&self) -> Vec<&'static Device> {
        let members = self.shared.members.lock();
        let this = members.iter().find(|member| ptr::eq(member.device, self.device));
        this.map_or_else(Vec::new, |member| member.strangers.clone())
    }

    pub fn handle(&self) -> ze_context_handle_t {
        self.shared.handle.get()
    }

    pub fn device_handle(&self) -> ze_device_handle_t {
        self.device.handle.0
    }
}
