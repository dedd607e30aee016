//! Keeps a GPU from being listed by both adapters: the first that finds any serves them all.
//!
//! Loaders come to HIP first. Each adapter is a library with its own copy of this module, and asks
//! the others through a symbol.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use c_api::Library;
use ur_core::Findings;

static IS_OURS: AtomicBool = AtomicBool::new(false);

#[unsafe(no_mangle)]
extern "C" fn urusServesAmdGpus() -> bool {
    IS_OURS.load(SeqCst)
}

/// Says that this adapter has listed the GPUs.
pub fn take() {
    IS_OURS.store(true, SeqCst);
}

/// Whether another adapter has. If so, a finding names it.
pub fn is_taken(findings: &mut Findings) -> bool {
    let serves = |library: &Library| {
        // SAFETY: wherever there is such a symbol, it is the function above.
        let ask = unsafe { library.function::<extern "C" fn() -> bool>("urusServesAmdGpus") };
        ask.is_ok_and(|ask| ask())
    };
    let rival = Library::all_loaded("ur_adapter_").into_iter().find(serves);
    let Some(rival) = rival.filter(|_| !IS_OURS.load(SeqCst)) else { return false };
    findings.good(format!("{} serves the AMD GPUs already", rival.path().display()));
    true
}
