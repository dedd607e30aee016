//! A loader, from its initialisation to its teardown, and the device that is being judged.

use std::ffi::{CStr, c_char};
use std::path::PathBuf;
use std::sync::OnceLock;

use c_api::Library;
use serde::{Deserialize, Serialize};
use ur_sys::urus::LastResult;
use ur_sys::*;

use super::*;

/// The libraries to judge.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Libraries {
    pub loader: PathBuf,
    /// The only adapter to load. With none, the loader finds its own.
    pub adapter: Option<PathBuf>,
}

/// An initialised loader.
pub struct Loader {
    pub adapters: Vec<Adapter>,
    last_result: Option<LastResult>,
}

impl Loader {
    /// Loads and initialises it, once in a process.
    pub fn start(libraries: &Libraries) -> Self {
        let library = Library::open([&libraries.loader]).unwrap_or_else(|error| panic!("{error}"));
        FUNCTIONS.get_or_init(|| Functions::load(&library).unwrap_or_else(|e| panic!("{e}")));
        let adapter_explains = libraries.adapter.as_ref().is_none_or(|adapter| {
            Library::open([adapter]).is_ok_and(|adapter| LastResult::load(&adapter).is_ok())
        });
        let last_result = LastResult::load(&library).ok().filter(|_| adapter_explains);

        // An adapter may leave the checking of arguments to the loader. Ours do it themselves, in
        // order to explain them, and no layer is to hide whether they do.
        let config = create!(urLoaderConfigCreate());
        if last_result.is_none() {
            ok!(urLoaderConfigEnableLayer(&config, c"UR_LAYER_PARAMETER_VALIDATION"));
            ok!(urLoaderConfigEnableLayer(&config, c"UR_LAYER_BOUNDS_CHECKING"));
        }
        ok!(urLoaderInit(0, &config));
        Self { adapters: list!(urAdapterGet()).into_iter().map(Owned::new).collect(), last_result }
    }

    /// Every device, with the index of its adapter, in the same order in every process.
    pub fn devices(&self) -> Vec<(usize, Platform, Device)> {
        let mut devices = Vec::new();
        for (index, adapter) in self.adapters.iter().enumerate() {
            for platform in list!(urPlatformGet(adapter)) {
                for raw in list!(urDeviceGet(platform, UR_DEVICE_TYPE_ALL)) {
                    devices.push((index, Platform { raw: platform }, Device { raw }));
                }
            }
        }
        devices
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        self.adapters.clear();
        ok!(urLoaderTearDown());
    }
}

/// What a worker is to judge.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subject {
    pub libraries: Libraries,
    /// An index into [`Loader::devices`].
    pub device: usize,
    pub seed: u64,
}

/// A device that has been found, and not opened.
pub struct Client {
    pub subject: Subject,
    pub adapter: Adapter,
    pub platform: Platform,
    pub device: Device,
    _loader: Loader,
}

static LAST_RESULT: OnceLock<(LastResult, Platform)> = OnceLock::new();

impl Client {
    pub fn start(subject: Subject) -> Self {
        let mut loader = Loader::start(&subject.libraries);
        let found = loader.devices().get(subject.device).copied();
        let (adapter, platform, device) = found.expect("the device has gone since it was listed");
        if let Some(functions) = loader.last_result.take() {
            LAST_RESULT.get_or_init(|| (functions, platform));
        }
        let adapter = loader.adapters[adapter].clone();
        Self { subject, adapter, platform, device, _loader: loader }
    }

    /// The platform's devices.
    pub fn devices(&self) -> Vec<Device> {
        let handles = list!(urDeviceGet(self.platform, UR_DEVICE_TYPE_ALL));
        handles.into_iter().map(|raw| Device { raw }).collect()
    }

    pub fn other_device(&self) -> Option<Device> {
        self.devices().into_iter().find(|device| device.raw != self.device.raw)
    }
}

/// `urGetLastResult`, unless the loader or the adapter lacks that extension.
pub fn last_result() -> Option<(ur_result_t, String)> {
    read_last_result(|functions| functions.urGetLastResult)
}

/// `urTakeLastResult`, likewise.
pub fn take_last_result() -> Option<(ur_result_t, String)> {
    read_last_result(|functions| functions.urTakeLastResult)
}

type Reader = unsafe extern "C" fn(ur_platform_handle_t, *mut *const c_char) -> ur_result_t;

fn read_last_result(reader: fn(&LastResult) -> Reader) -> Option<(ur_result_t, String)> {
    let (functions, platform) = LAST_RESULT.get()?;
    let mut message = std::ptr::null();
    // SAFETY: the platform is the loader's, and `message` can be written.
    let result = unsafe { reader(functions)(platform.raw, &mut message) };
    assert!(!message.is_null(), "the last result has a null message");
    // SAFETY: the message is terminated, and lasts until this thread's next failure.
    let message = unsafe { CStr::from_ptr(message) }.to_str().expect("the message is not UTF-8");
    Some((result, message.to_owned()))
}
