//! The one comgr of an adapter, and its failures.

use std::sync::{LazyLock, OnceLock};

use c_api::LoadError;
use comgr_sys::amd_comgr_status_t;
use ur_core::sys::UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE;
use ur_core::{Error, Findings, Purpose, Result};
use ur_gpu::{Driver, Gpu};
use urus_comgr::Comgr;

use crate::advice::INSTALL_ROCM;

static HIP_VERSION: OnceLock<(u32, u32)> = OnceLock::new();
static FOUND: LazyLock<std::result::Result<Comgr, LoadError>> =
    LazyLock::new(|| Comgr::find(HIP_VERSION.get().copied()));

/// A driver that can report comgr's failures as its own.
pub trait AmdDriver: Driver<Status: From<amd_comgr_status_t>> {}

impl<D: Driver<Status: From<amd_comgr_status_t>>> AmdDriver for D {}

/// Has the comgr that came with this version of HIP looked for first.
pub fn match_hip(version: (u32, u32)) {
    HIP_VERSION.get_or_init(|| version);
}

/// Whether there is a comgr that we can use.
pub fn is_installed() -> bool {
    FOUND.is_ok()
}

/// comgr, or an error that says what to install.
pub fn comgr<D: AmdDriver>() -> Result<&'static Comgr> {
    let failed = |error: &LoadError| {
        comgr_error::<D>(error.clone().into(), Purpose::General, &mut String::new())
    };
    FOUND.as_ref().map_err(failed)
}

/// Turns comgr's failure into ours, and adds its output to `log`.
#[track_caller]
pub fn comgr_error<D: AmdDriver>(
    error: urus_comgr::Error,
    purpose: Purpose,
    log: &mut String,
) -> Error {
    match error {
        urus_comgr::Error::Load(_) => {
            Error::new(UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE, error).advise(INSTALL_ROCM)
        }
        urus_comgr::Error::Call { function, status, log: output } => {
            log.push_str(&output);
            Error::native::<Gpu<D>>(status.into(), function, purpose)
        }
    }
}

pub(crate) fn investigate(findings: &mut Findings) {
    let what = "comgr, which builds SPIR-V,";
    match &*FOUND {
        Ok(comgr) => {
            let (path, (major, minor)) = (comgr.path().display(), comgr.version());
            findings.good(format!("{what} is {path}, version {major}.{minor}"));
        }
        Err(error) => findings.unusable(what, error, INSTALL_ROCM),
    }
}
