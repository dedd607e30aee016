//! The adapter's offer to our stand-in for oneMKL, if the process has loaded that.

use std::ffi::{CStr, CString};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use c_api::Library;
use urus_maths::Routine;
use urus_maths::request::{Offer, PROTOCOL, TAKE_OFFER, TakeOffer};

use crate::{Error, UrAdapter};

static EXTENSION: OnceLock<&'static CStr> = OnceLock::new();

pub(super) fn make_offer<A: UrAdapter>() {
    // SAFETY: the symbol is ours, and has this type in every release.
    let Ok(take) = (unsafe { Library::global_scope().function::<TakeOffer>(TAKE_OFFER) }) else {
        return;
    };
    let name = format!("urus_maths_{}", A::IDENTITY.name.to_lowercase());
    let name: &CStr = Box::leak(CString::new(name).unwrap_or_default().into_boxed_c_str());
    // SAFETY: the name is leaked, and an adapter is never unloaded.
    if unsafe { take(PROTOCOL, &Offer { extension: name.as_ptr(), accepts: accepts::<A> }) } {
        EXTENSION.get_or_init(|| name);
    } else {
        tracing::warn!("the stand-in for oneMKL is of another release of Urus, and is not used");
    }
}

/// The extension by which the stand-in knows our devices, if it has taken the offer.
pub fn maths_extension() -> Option<&'static str> {
    EXTENSION.get()?.to_str().ok()
}

extern "C" fn accepts<A: UrAdapter>(routine: &Routine) -> bool {
    let check = || A::check_routine(routine).inspect_err(warn_of_refusal).is_ok();
    Error::catch("(a routine of oneMKL)", check).unwrap_or(false)
}

/// Says once why the CPU computes what the GPU was asked for.
pub fn warn_of_refusal(cause: &Error) {
    static HAS_WARNED: AtomicBool = AtomicBool::new(false);
    let advice = cause.advice().map(|advice| format!("; {advice}")).unwrap_or_default();
    let text = format!("oneMKL computes a routine on the CPU, which is slow: {cause}{advice}");
    match HAS_WARNED.swap(true, Relaxed) {
        false => tracing::warn!("{text}"),
        true => tracing::debug!("{text}"),
    }
}
