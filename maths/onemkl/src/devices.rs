//! Which devices are ours, and whether a call on one is ours to run.

use std::cell::Cell;
use std::ffi::CStr;
use std::sync::LazyLock;

use parking_lot::RwLock;
use urus_maths::Routine;
use urus_maths::request::{Offer, PROTOCOL, TakeOffer};

use crate::exceptions::{Cause, Title, throw};
use crate::linker::Symbol;
use crate::sycl::{Device, Queue};

/// Says whether an adapter's libraries take a routine.
pub type Accepts = extern "C" fn(&Routine) -> bool;

static OFFERS: RwLock<Vec<(&CStr, Accepts)>> = RwLock::new(Vec::new());

#[unsafe(export_name = "urusTakeMathsOffer")]
unsafe extern "C" fn take_offer(protocol: u32, offer: *const Offer) -> bool {
    const _: TakeOffer = take_offer;
    if protocol == PROTOCOL {
        // SAFETY: an offer of this protocol names an extension that lasts as long as the process.
        OFFERS.write().push(unsafe { (CStr::from_ptr((*offer).extension), (*offer).accepts) });
    }
    protocol == PROTOCOL
}

/// The adapter of a device, if it is one of our GPUs.
pub fn adapter_of(device: &Device) -> Option<Accepts> {
    static KNOWN: RwLock<Vec<(usize, Option<Accepts>)>> = RwLock::new(Vec::new());
    if OFFERS.read().is_empty() {
        return None;
    }
    if let Some(&(_, adapter)) = KNOWN.read().iter().find(|(it, _)| *it == device.identity()) {
        return adapter;
    }
    let offers = OFFERS.read().clone();
    let adapter = offers.into_iter().find(|(name, _)| device.has_extension(name)).map(|it| it.1);
    KNOWN.write().push((device.identity(), adapter));
    adapter
}

/// The releases whose types we know, by the number in their files' names.
#[derive(Clone, Copy, PartialEq)]
pub enum Release {
    Of2025,
    Of2026,
}

impl Release {
    pub fn of(library: &str) -> Option<Self> {
        match library.strip_prefix("libmkl_sycl_")?.split_once(".so.")?.1 {
            "5" => Some(Self::Of2025),
            "6" => Some(Self::Of2026),
            _ => None,
        }
    }
}

/// Why no routine of one of oneMKL's libraries can run on our GPUs, if that is so.
pub fn obstacle(library: &str) -> Option<String> {
    static IS_OFF: LazyLock<bool> = LazyLock::new(|| c_api::env::switch("URUS_NO_ONEMKL"));
    if *IS_OFF {
        return Some("URUS_NO_ONEMKL keeps Urus from running oneMKL on this GPU".into());
    }
    let other = || format!("Urus runs oneMKL 2025 and 2026 on this GPU, and {library} is neither");
    Release::of(library).is_none().then(other)
}

/// The adapter that is to run a call of `real` on `queue`. Without one, the call is forwarded.
pub fn adapter_for(queue: &Queue, real: &Symbol, title: Title<'_>) -> Option<Accepts> {
    if OFFERS.read().is_empty() || poses_as_cpu() {
        return None;
    }
    let adapter = queue.with_device(adapter_of)?;
    obstacle(real.library()).map_or(Some(adapter), |it| throw(title, Cause::Unimplemented(it)))
}

thread_local!(static POSES: Cell<bool> = const { Cell::new(false) });

pub fn poses_as_cpu() -> bool {
    POSES.get()
}

/// Runs `work` while our GPUs tell this thread that they are CPUs. oneMKL then uses its CPU code.
pub fn posing_as_cpu<R>(work: impl FnOnce() -> R) -> R {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            POSES.set(self.0);
        }
    }
    let _restore = Restore(POSES.replace(true));
    work()
}
