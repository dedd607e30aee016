//! Objects behind opaque handles.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::audit::Live;
use crate::complain;

/// Handles are numbers that no mapping has, and none is used twice, so a stale one always shows.
static NEXT: AtomicUsize = AtomicUsize::new(0x51AD_0000_0000_0000);

/// The live objects of one kind.
pub struct Handles<T> {
    kind: &'static str,
    objects: Mutex<BTreeMap<usize, (Arc<T>, Live)>>,
}

impl<T> Handles<T> {
    /// `kind` is one word, for complaints and counts.
    pub const fn new(kind: &'static str) -> Self {
        Self { kind, objects: Mutex::new(BTreeMap::new()) }
    }

    /// Gives `object` a handle.
    pub fn insert(&self, object: impl Into<Arc<T>>) -> usize {
        let handle = NEXT.fetch_add(16, Relaxed);
        self.objects.lock().insert(handle, (object.into(), Live::new(self.kind)));
        handle
    }

    /// The object behind `handle`. Complains if there is none.
    pub fn get(&self, handle: usize) -> Option<Arc<T>> {
        let object = self.objects.lock().get(&handle).map(|(object, _)| object.clone());
        object.or_else(|| self.miss(handle))
    }

    /// Ends `handle`. Complains if it is not live.
    pub fn remove(&self, handle: usize) -> Option<Arc<T>> {
        let entry = self.objects.lock().remove(&handle);
        entry.map(|(object, _)| object).or_else(|| self.miss(handle))
    }

    /// Every live handle, with its object.
    pub fn all(&self) -> Vec<(usize, Arc<T>)> {
        self.objects.lock().iter().map(|(&handle, (object, _))| (handle, object.clone())).collect()
    }

    fn miss(&self, handle: usize) -> Option<Arc<T>> {
        complain!("{handle:#x} is not a live {}", self.kind);
        None
    }
}
