//! What the latest search for adapters found. It outlives the teardown, as handles and last results may.

use std::sync::Arc;

use parking_lot::RwLock;
use ur_sys::ur_dditable_t;

use crate::adapter::{Adapter, Refusal};

/// What became of one adapter.
pub struct Outcome {
    /// `cuda` for `libur_adapter_cuda.so.0`; for a file of another name, that name.
    pub name: String,
    pub adapter: Result<Arc<Adapter>, Refusal>,
}

static LATEST: RwLock<Option<Arc<[Outcome]>>> = RwLock::new(None);

pub fn replace(outcomes: Vec<Outcome>) {
    *LATEST.write() = Some(outcomes.into());
}

pub fn all() -> Arc<[Outcome]> {
    LATEST.read().clone().unwrap_or_default()
}

/// The adapters in use, in the order that `urAdapterGet` gives them.
pub fn adapters() -> Vec<Arc<Adapter>> {
    all().iter().flat_map(|outcome| &outcome.adapter).cloned().collect()
}

/// The adapter whose handles start with these tables.
pub fn adapter_with(tables: &ur_dditable_t) -> Option<Arc<Adapter>> {
    adapters().into_iter().find(|adapter| adapter.has(tables))
}
