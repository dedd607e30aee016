//! The loader, and the adapters that it found.

use std::ffi::{CStr, OsStr, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::sync::Arc;

use c_api::Library;
use ur_loader_sys::{Discovery, urus_adapter_t};
use ur_sys::urus::{LastResult, URUS_VERDICT_ABSENT, URUS_VERDICT_GOOD, urus_verdict_t};
use ur_sys::*;

use crate::{Device, Error, Result, libraries};

/// Makes a UR call through a [`Runtime`], and gives its failure as an [`Error`]. It is unsafe.
macro_rules! call {
    ($runtime:expr, $function:ident($($argument:expr),* $(,)?)) => {{
        let runtime: &$crate::Runtime = &$runtime;
        runtime.check(stringify!($function), (runtime.functions().$function)($($argument),*))
    }};
}
pub(crate) use call;

/// The initialised loader. Everything made through it keeps it so.
#[derive(Clone)]
pub struct Runtime(Arc<Loader>);

struct Loader {
    functions: Functions,
    last_result: LastResult,
    discovery: Discovery,
}

impl Runtime {
    /// Opens the loader that cargo built with this crate, or else the one on the library path.
    pub fn new() -> Result<Self> {
        Self::start(Library::open([
            libraries::folder().join(libraries::LOADER),
            libraries::LOADER.into(),
        ])?)
    }

    /// Opens the loader in `folder`, such as the `lib` that `urus install` fills.
    pub fn in_folder(folder: &Path) -> Result<Self> {
        Self::start(Library::open([Path::new(".").join(folder).join(libraries::LOADER)])?)
    }

    fn start(library: Library) -> Result<Self> {
        let (functions, last_result) = (Functions::load(&library)?, LastResult::load(&library)?);
        let discovery = Discovery::load(&library)?;
        // SAFETY: the config is optional.
        check(&last_result, "urLoaderInit", unsafe { (functions.urLoaderInit)(0, null_mut()) })?;
        Ok(Self(Arc::new(Loader { functions, last_result, discovery })))
    }

    /// What became of each adapter that the loader looked for.
    pub fn adapters(&self) -> Result<Vec<Adapter>> {
        unsafe extern "C" fn add(found: *const urus_adapter_t, data: *mut c_void) {
            // SAFETY: `data` is the pair below, and the loader fills in all of `found`.
            unsafe {
                let (runtime, adapters) = &mut *data.cast::<(&Runtime, Vec<Adapter>)>();
                let found = &*found;
                let is_held = !found.handle.is_null()
                    && call!(runtime, urAdapterRetain(found.handle)).is_ok();
                adapters.push(Adapter {
                    name: text(found.name),
                    path: OsStr::from_bytes(CStr::from_ptr(found.path).to_bytes()).into(),
                    verdict: found.verdict.into(),
                    reason: text(found.reason),
                    handle: is_held
                        .then(|| Owned::new(runtime, found.handle, |ur| ur.urAdapterRelease, ())),
                });
            }
        }
        let mut data = (self, Vec::new());
        // SAFETY: `add` takes this data.
        let result = unsafe { (self.0.discovery.urusListAdapters)(add, (&raw mut data).cast()) };
        self.check("urusListAdapters", result).map(|()| data.1)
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

    pub(crate) fn functions(&self) -> &Functions {
        &self.0.functions
    }

    pub(crate) fn check(&self, function: &str, result: ur_result_t) -> Result {
        check(&self.0.last_result, function, result)
    }
}

fn check(last_result: &LastResult, function: &str, result: ur_result_t) -> Result {
    if result == UR_RESULT_SUCCESS {
        return Ok(());
    }
    let mut message = null();
    // SAFETY: the platform is optional, and the message is terminated.
    let (last, message) =
        unsafe { ((last_result.urTakeLastResult)(null_mut(), &mut message), text(message)) };
    // An answer such as "unsupported" leaves no message.
    let diagnostic = if last == result { message } else { format!("{function} gave {result:?}") };
    Err(Error::Call { result, diagnostic })
}

impl Drop for Loader {
    fn drop(&mut self) {
        // SAFETY: it matches the `urLoaderInit` in `start`.
        unsafe { (self.functions.urLoaderTearDown)() };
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
pub struct Adapter {
    /// `cuda`, `hip`, `level_zero`, `native_cpu` or another.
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

type Release<T> = unsafe extern "C" fn(*mut T) -> ur_result_t;

/// A reference to a UR object, which is released before its parent is.
pub(crate) struct Owned<T> {
    pub handle: *mut T,
    release: Release<T>,
    _parent: Box<dyn Send + Sync>,
    pub runtime: Runtime,
}

// SAFETY: the spec lets any thread use any handle.
unsafe impl<T> Send for Owned<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Owned<T> {}

impl<T> Owned<T> {
    /// # Safety
    /// `handle` is a reference that `release` ends, and that nothing else will end.
    pub unsafe fn new(
        runtime: &Runtime,
        handle: *mut T,
        release: fn(&Functions) -> Release<T>,
        parent: impl Send + Sync + 'static,
    ) -> Arc<Self> {
        let release = release(runtime.functions());
        Arc::new(Self { handle, release, _parent: Box::new(parent), runtime: runtime.clone() })
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: this is the one release of the reference. The runtime logs a failure.
        unsafe { (self.release)(self.handle) };
    }
}

/// # Safety
/// `text` is terminated.
unsafe fn text(text: *const c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}
