//! A device that was found, and that may be open.

use std::fmt;
use std::sync::{Arc, OnceLock, Weak};

use ur_sys::*;

use super::sync::{Mutex, rank};
use super::{OpenDevice, fork};
use crate::{DeviceProperties, Error, Extras, Features, PeerSupport, Result, UrAdapter, require};

pub struct Device<A: UrAdapter> {
    /// Its position among the adapter's devices.
    pub ordinal: usize,
    pub native: A::Device,
    pub properties: DeviceProperties,
    pub extras: Extras,
    /// The fault that killed its context. Drivers do not recover from one within a process.
    pub lost: OnceLock<Error>,
    /// Opening a GPU is slow, so it stays open between contexts, until the adapter is released.
    opened: Mutex<Option<Arc<OpenDevice<A>>>, { rank::OBJECT }>,
    /// An open device that has been let go of, and that a context may still hold.
    closing: Mutex<Weak<OpenDevice<A>>>,
    /// The devices that it has been given access to.
    peers: Mutex<Vec<usize>, { rank::DEVICE }>,
}

impl<A: UrAdapter> Device<A> {
    pub fn leak(ordinal: usize, native: A::Device, properties: DeviceProperties) -> &'static Self {
        Box::leak(Box::new(Self {
            ordinal,
            extras: A::extras(&native),
            native,
            properties,
            lost: OnceLock::new(),
            opened: Mutex::default(),
            closing: Mutex::default(),
            peers: Mutex::default(),
        }))
    }

    /// Opens it, if it is not open.
    pub fn opened(&'static self) -> Result<Arc<OpenDevice<A>>> {
        fork::check()?;
        let mut slot = self.opened.lock();
        let closing = self.closing.lock().upgrade();
        let opened = match slot.take().or(closing) {
            Some(opened) => opened,
            None => {
                self.peers.lock().clear();
                OpenDevice::open(self)?
            }
        };
        Ok(slot.insert(opened).clone())
    }

    pub fn if_open(&self) -> Option<Arc<OpenDevice<A>>> {
        self.opened.lock().clone()
    }

    pub fn close(&self) {
        let mut slot = self.opened.lock();
        if let Some(opened) = slot.take() {
            *self.closing.lock() = Arc::downgrade(&opened);
        }
    }

    /// Fails with `UNSUPPORTED_FEATURE` unless the device has a feature.
    #[track_caller]
    pub fn require(&self, has: fn(&Features) -> bool, feature: &str) -> Result {
        self.require_that(has(&self.properties.features), feature)
    }

    /// The same for one of its extras.
    #[track_caller]
    pub fn require_extra(&self, has: fn(&Extras) -> bool, feature: &str) -> Result {
        self.require_that(has(&self.extras), feature)
    }

    #[track_caller]
    fn require_that(&self, has_it: bool, feature: &str) -> Result {
        if has_it { Ok(()) } else { Err(Error::unsupported(format_args!("{feature} on {self}"))) }
    }

    pub fn peer_support(&self, peer: &Self) -> Result<PeerSupport> {
        match self.properties.features.peer_access && self.ordinal != peer.ordinal {
            true => A::peer_support(&self.native, &peer.native),
            false => Ok(PeerSupport::default()),
        }
    }

    pub fn set_peer_access(&'static self, peer: &'static Self, enabled: bool) -> Result {
        const INVALID: ur_result_t = UR_RESULT_ERROR_INVALID_OPERATION;
        self.require(|has| has.peer_access, "peer access")?;
        require!(
            self.peer_support(peer)?.access,
            INVALID,
            "{self} cannot reach the memory of {peer}"
        );
        let (ours, theirs) = (self.opened()?, peer.opened()?);
        let mut peers = self.peers.lock();
        let state = if enabled { "enabled" } else { "disabled" };
        let changes = peers.contains(&peer.ordinal) != enabled;
        require!(changes, INVALID, "access from {self} to {peer} is {state} already");
        ours.driver.call(|ours| A::set_peer_access(ours, &theirs.driver.native, enabled))?;
        peers.retain(|&ordinal| ordinal != peer.ordinal);
        peers.extend(enabled.then_some(peer.ordinal));
        Ok(())
    }
}

impl<A: UrAdapter> fmt::Display for Device<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (device {})", self.properties.name, self.ordinal)
    }
}
