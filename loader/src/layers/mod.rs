//! Optional checks and tracing around each call. With none on, a call pays one load and a branch.
//!
//! A layer sees any entry point as a [`Call`]: its values, and their roles from the one list.

mod bounds;
mod call;
mod kinds;
mod objects;
mod parameters;
mod trace;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub use call::Call;
pub use trace::CodeLocation;
use ur_core::diagnostics::Log;
use ur_core::{Error, Result};
use ur_sys::*;

use crate::last_result::answer;

const PARAMETERS: u8 = 1 << 0;
const BOUNDS: u8 = 1 << 1;
const LEAKS: u8 = 1 << 2;
const LIFETIMES: u8 = 1 << 3;
const TRACING: u8 = 1 << 4;

const NAMES: [(&str, u8); 6] = [
    ("UR_LAYER_PARAMETER_VALIDATION", PARAMETERS),
    ("UR_LAYER_BOUNDS_CHECKING", PARAMETERS | BOUNDS),
    ("UR_LAYER_LEAK_CHECKING", LEAKS),
    ("UR_LAYER_LIFETIME_VALIDATION", LIFETIMES),
    ("UR_LAYER_FULL_VALIDATION", PARAMETERS | BOUNDS | LEAKS | LIFETIMES),
    ("UR_LAYER_TRACING", TRACING),
];

static ENABLED: AtomicU8 = AtomicU8::new(0);

type Check = fn(&Call) -> Result;

/// A choice of layers.
#[derive(Clone, Copy, Default)]
pub struct Settings {
    layers: u8,
    pub code_location: Option<CodeLocation>,
}

impl Settings {
    /// The layers in `UR_ENABLE_LAYERS`. An unknown one is a warning.
    pub fn from_environment() -> Self {
        let mut settings = Self::default();
        let text = c_api::env::text("UR_ENABLE_LAYERS").unwrap_or_default();
        for name in text.split([',', ';']).map(str::trim).filter(|name| !name.is_empty()) {
            if let Err(error) = settings.add(name) {
                tracing::warn!("UR_ENABLE_LAYERS: {error}");
            }
        }
        settings
    }

    pub fn add(&mut self, name: &str) -> Result {
        let known = NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let (_, layers) = known.ok_or_else(|| {
            let absent = format!("there is no layer {name:?}; the layers are {}", names(", "));
            let error = Error::new(UR_RESULT_ERROR_LAYER_NOT_PRESENT, absent);
            match name.ends_with("SAN") {
                true => error.advise("build the kernels without -fsanitize, and use `urus check`"),
                false => error,
            }
        })?;
        self.layers |= layers;
        Ok(())
    }
}

/// The names of all layers.
pub fn names(separator: &str) -> String {
    NAMES.map(|(name, _)| name).join(separator)
}

/// Turns layers on, until [`finish`].
pub fn enable(settings: Settings) {
    if settings.code_location.is_some() {
        trace::locate_with(settings.code_location);
    }
    ENABLED.fetch_or(settings.layers, Relaxed);
}

/// Turns all layers off, and reports what has leaked.
pub fn finish() {
    static LOG: LazyLock<Log> = LazyLock::new(|| Log::from_environment("VALIDATION"));
    let were_on = ENABLED.swap(0, Relaxed);
    trace::locate_with(None);
    let leaks = objects::take_leaks();
    if were_on & LEAKS != 0 {
        leaks.iter().for_each(|leak| LOG.write(tracing::Level::ERROR, leak));
    }
}

#[inline(always)]
pub fn are_on() -> bool {
    ENABLED.load(Relaxed) != 0
}

/// Makes the call by `proceed`, unless a layer refuses it.
pub fn around(call: &Call, proceed: &dyn Fn() -> ur_result_t) -> ur_result_t {
    let enabled = ENABLED.load(Relaxed);
    let is_on = |layers: u8| enabled & layers != 0;
    let checked = || {
        // In this order, each check can rely on what the ones before it have found.
        let checks: [(u8, Check); 3] =
            [(PARAMETERS, parameters::check), (LIFETIMES, objects::check), (BOUNDS, bounds::check)];
        let mut checks = checks.into_iter().filter(|(layer, _)| is_on(*layer));
        match answer(call.name(), || checks.try_for_each(|(_, check)| check(call))) {
            UR_RESULT_SUCCESS if is_on(LEAKS | LIFETIMES) => objects::track(call, proceed),
            UR_RESULT_SUCCESS => proceed(),
            refusal => refusal,
        }
    };
    if is_on(TRACING) { trace::around(call, checked) } else { checked() }
}
