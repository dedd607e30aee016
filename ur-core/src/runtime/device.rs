//! A device that was found, and that may be open.

use std::fmt;
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use ur_sys::*;

use super::Session;
use crate::{DeviceProperties, Error, Features, PeerSupport, Result, UrAdapter, require};

pub struct Device<A: UrAdapter> {
    pub index: usize,
    pub native: A::Device,
    pub properties: DeviceProperties,
    /// The fault that killed its context. Drivers do not recover from one within a process.
    pub lost: OnceLock<Error>,
    /// Opening a GPU is slow, so it stays open between contexts, until the adapter is released.
    session: Mutex<Option<Arc<Session<A>>>>,
    /// A session that has been let go of, and that a context may still hold.
    closing: Mutex<Weak<Session<A>>>,
    /// The devices that it has been given access to.
    peers: Mutex<Vec<usize>>,
}

impl<A: UrAdapter> Device<A> {
    pub fn leak(index: usize, native: A::Device, properties: DeviceProperties) -> &'static Self {
        Box::leak(Box::new(Self {
            index,
            native,
            properties,
            lost: OnceLock::new(),
            session: Mutex::default(),
            closing: Mutex::default(),
            peers: Mutex::default(),
        }))
    }

    /// Opens it, if it is not open.
    pub fn session(&'static self) -> Result<Arc<Session<A>>> {
        let mut slot = self.session.lock();
        let session = match slot.take().or_else(|| self.closing.lock().upgrade()) {
            Some(session) => session,
            None => {
                self.peers.lock().clear();
                Session::open(self)?
            }
        };
        Ok(slot.insert(session).clone())
    }

    pub fn session_if_open(&self) -> Option<Arc<Session<A>>> {
        self.session.lock().clone()
    }

    pub fn close(&self) {
        let mut slot = self.session.lock();
        if let Some(session) = slot.take() {
            *self.closing.lock() = Arc::downgrade(&session);
        }
    }

    /// Fails with `UNSUPPORTED_FEATURE` unless the device has a feature.
    #[track_caller]
    pub fn require(&self, has: fn(&Features) -> bool, feature: &str) -> Result {
        match has(&self.properties.features) {
            true => Ok(()),
            false => Err(Error::unsupported(format_args!("{feature} on {self}"))),
        }
    }

    pub fn peer_support(&self, peer: &Self) -> Result<PeerSupport> {
        match self.properties.features.peer_access && self.index != peer.index {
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
        let (ours, theirs) = (self.session()?, peer.session()?);
        let mut peers = self.peers.lock();
        let state = if enabled { "enabled" } else { "disabled" };
        let changes = peers.contains(&peer.index) != enabled;
        require!(changes, INVALID, "access from {self} to {peer} is {state} already");
        ours.connection
            .call(|ours| A::set_peer_access(ours, &theirs.connection.native, enabled))?;
        peers.retain(|&index| index != peer.index);
        peers.extend(enabled.then_some(peer.index));
        Ok(())
    }
}

impl<A: UrAdapter> fmt::Display for Device<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (device {})", self.properties.name, self.index)
    }
}
