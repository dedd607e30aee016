//! Lists adapters with their devices, or with the reasons that they have none.

use std::ffi::c_void;
use std::path::Path;

use c_api::Library;
use ur_sys::urus::{Introspection, URUS_VERDICT_GOOD, urus_finding_t};
use ur_sys::*;

use crate::ur::*;
use crate::worker::{FoundAdapter, FoundDevice};

/// With an adapter file, the list has exactly one entry.
pub fn survey(libraries: &Libraries) -> Vec<FoundAdapter> {
    let loader = Loader::start(libraries);
    let empty = |name| FoundAdapter { name, devices: Vec::new(), reasons: Vec::new() };
    let mut adapters: Vec<_> = loader.adapters.iter().map(backend_name).map(empty).collect();
    for (index, (adapter, platform, device)) in loader.devices().into_iter().enumerate() {
        let name = device.info::<String>(UR_DEVICE_INFO_NAME).trim().to_owned();
        let is_opencl =
            platform.info::<ur_backend_t>(UR_PLATFORM_INFO_BACKEND) == UR_BACKEND_OPENCL;
        let platform = platform.info(UR_PLATFORM_INFO_NAME);
        let [version, driver] =
            [UR_DEVICE_INFO_VERSION, UR_DEVICE_INFO_DRIVER_VERSION].map(|it| device.info(it));
        adapters[adapter].devices.push(FoundDevice {
            index,
            name,
            platform,
            version,
            driver,
            is_opencl,
        });
    }
    let Some(file) = &libraries.adapter else { return adapters };
    // A loader may have an adapter built in, and lists the one that it was told to load after it.
    let mut adapter = adapters.pop().unwrap_or_else(|| empty(String::new()));
    if adapter.devices.is_empty() {
        adapter.reasons = reasons_for_no_device(file, !loader.adapters.is_empty());
    }
    vec![adapter]
}

fn backend_name(adapter: &Adapter) -> String {
    let backend: ur_backend_t = adapter.info(UR_ADAPTER_INFO_BACKEND);
    format!("{backend:?}").trim_start_matches("UR_BACKEND_").to_lowercase()
}

fn reasons_for_no_device(file: &Path, is_loaded: bool) -> Vec<String> {
    unsafe extern "C" fn note(finding: *const urus_finding_t, reasons: *mut c_void) {
        // SAFETY: the finding lasts for this call, and `reasons` is the vector below.
        let (finding, reasons) = unsafe { (&*finding, &mut *reasons.cast::<Vec<String>>()) };
        if finding.verdict != URUS_VERDICT_GOOD {
            reasons.push(text_at(finding.text));
        }
    }

    let mut reasons = Vec::new();
    match Library::open([file]).map(|library| Introspection::load(&library)) {
        Err(error) => reasons.push(error.to_string()),
        Ok(Ok(adapter)) => {
            // SAFETY: `note` takes this vector, and is called only during the call.
            unsafe { (adapter.urusListFindings)(false, note, (&raw mut reasons).cast()) };
        }
        Ok(Err(_)) if !is_loaded => reasons.push("the loader does not accept it".into()),
        Ok(Err(_)) => {}
    }
    reasons
}
