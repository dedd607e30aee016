//! Where a program starts: the loader, its adapters, and the choice of a device.

use std::ffi::{CStr, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use c_api::Library;
use ur_loader_sys::urus_adapter_t;
use ur_sys::ur_adapter_handle_t_;
use ur_sys::urus::{URUS_VERDICT_ABSENT, URUS_VERDICT_GOOD, urus_verdict_t};

use crate::loader::{Loader, loader_call, text};
use crate::owned::Owned;
use crate::{Device, DeviceType, Error, Result, libraries};

/// The initialised loader. Everything made through it keeps it so.
#[derive(Clone)]
pub struct Runtime(Arc<Loader>);

impl Runtime {
    /// Opens the loader that cargo built with this crate, or else the one on the library path.
    pub fn new() -> Result<Self> {
        let built = libraries::folder().join(libraries::LOADER);
        Loader::start(&Library::open([built, libraries::LOADER.into()])?).map(Self)
    }

    /// Opens the loader in `folder`, such as the `lib` that `urus install` fills.
    pub fn in_folder(folder: &Path) -> Result<Self> {
        let file = Path::new(".").join(folder).join(libraries::LOADER);
        Loader::start(&Library::open([file])?).map(Self)
    }

    /// What became of each adapter that the loader looked for.
    pub fn adapters(&self) -> Result<Vec<Adapter>> {
        unsafe extern "C" fn add(found: *const urus_adapter_t, data: *mut c_void) {
            // SAFETY: `data` is the pair below, and the loader fills in all of `found`.
            unsafe {
                let (loader, adapters) = &mut *data.cast::<(&Arc<Loader>, Vec<Adapter>)>();
                let found = &*found;
                let is_held = !found.handle.is_null()
                    && loader_call!(loader, urAdapterRetain(found.handle)).is_ok();
                adapters.push(Adapter {
                    name: text(found.name),
                    path: OsStr::from_bytes(CStr::from_ptr(found.path).to_bytes()).into(),
                    verdict: found.verdict.into(),
                    reason: text(found.reason),
                    handle: is_held
                        .then(|| Owned::new(loader, found.handle, |ur| ur.urAdapterRelease, ())),
                });
            }
        }
        let mut data = (&self.0, Vec::new());
        // SAFETY: `add` takes this data.
        let result = unsafe { (self.0.discovery.urusListAdapters)(add, (&raw mut data).cast()) };
        self.0.check("urusListAdapters", result).map(|()| data.1)
    }

    /// The devices that `ONEAPI_DEVICE_SELECTOR` lets through. An adapter that fails is passed
    /// over, so that it cannot hide the others.
    pub fn devices(&self) -> Result<Vec<Device>> {
        let mut selected = Vec::new();
        for device in self.adapters()?.iter().flat_map(Adapter::devices).flatten() {
            if device.is_selected()? {
                selected.push(device);
            }
        }
        Ok(selected)
    }
}

impl Device {
    /// The best device for SPIR-V that `ONEAPI_DEVICE_SELECTOR` lets through: a GPU before a CPU.
    pub fn preferred() -> Result<Self> {
        let devices = Runtime::new()?.devices()?.into_iter();
        let portable = devices.filter(|it| it.takes_spirv().unwrap_or(false));
        let is_gpu = |device: &Self| matches!(device.device_type(), Ok(DeviceType::Gpu));
        portable.min_by_key(|device| !is_gpu(device)).ok_or(Error::NoDevice)
    }
}

/// Whether something that was looked for is there and works.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It is there and works.
    Good,
    /// The machine lacks it, which is no fault.
    Absent,
    /// It is there and does not work.
    Problem,
}

impl From<urus_verdict_t> for Verdict {
    fn from(verdict: urus_verdict_t) -> Self {
        match verdict {
            URUS_VERDICT_GOOD => Self::Good,
            URUS_VERDICT_ABSENT => Self::Absent,
            _ => Self::Problem,
        }
    }
}

/// An adapter that the loader looked for.
#[derive(Debug)]
pub struct Adapter {
    /// `cuda`, `hip`, `hsa`, `level_zero`, `native_cpu` or another.
    pub name: String,
    /// Its file, if it is in use.
    pub path: PathBuf,
    /// Whether it is in use.
    pub verdict: Verdict,
    /// Why it is not in use.
    pub reason: String,
    handle: Option<Arc<Owned<ur_adapter_handle_t_>>>,
}

impl Adapter {
    /// All its devices, whatever the selector says.
    pub fn devices(&self) -> Result<Vec<Device>> {
        self.handle.as_ref().map_or(Ok(Vec::new()), Device::all_of)
    }
}
