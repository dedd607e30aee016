//! Which adapters to load, and from where.

use std::ffi::{OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use c_api::{LoadError, env};
use ur_sys::*;

use crate::adapter::{Adapter, Refusal, file_of};
use crate::outcomes::Outcome;
use crate::selector::Selector;

/// The adapters that are looked for by name, with the backends that their platforms may report and
/// the one type of their devices, if they have only one. Our portable platforms report OpenCL.
const KNOWN: [(&str, &[ur_backend_t], Option<ur_device_type_t>); 8] = [
    ("cuda", &[UR_BACKEND_CUDA, UR_BACKEND_OPENCL], Some(UR_DEVICE_TYPE_GPU)),
    ("hip", &[UR_BACKEND_HIP, UR_BACKEND_OPENCL], Some(UR_DEVICE_TYPE_GPU)),
    ("hsa", &[UR_BACKEND_HIP, UR_BACKEND_OPENCL], Some(UR_DEVICE_TYPE_GPU)),
    ("level_zero", &[UR_BACKEND_LEVEL_ZERO], None),
    ("level_zero_v2", &[UR_BACKEND_LEVEL_ZERO], None),
    ("native_cpu", &[UR_BACKEND_NATIVE_CPU, UR_BACKEND_OPENCL], Some(UR_DEVICE_TYPE_CPU)),
    ("offload", &[UR_BACKEND_OFFLOAD], None),
    ("opencl", &[UR_BACKEND_OPENCL], None),
];

/// Loads the files in `UR_ADAPTERS_FORCE_LOAD`, or else each known adapter.
pub fn discover() -> Vec<Outcome> {
    let forced = paths_in("UR_ADAPTERS_FORCE_LOAD");
    let outcomes = if forced.is_empty() { search() } else { force(&forced) };
    for Outcome { name, adapter } in &outcomes {
        match adapter {
            Ok(adapter) => tracing::info!("adapter {name} is {}", adapter.path.display()),
            Err(why) if forced.is_empty() && why.is_ordinary() => {
                tracing::info!("adapter {name} is skipped: {why}");
            }
            Err(why) => tracing::warn!("adapter {name} is skipped: {why}"),
        }
    }
    outcomes
}

fn force(files: &[PathBuf]) -> Vec<Outcome> {
    let mut outcomes: Vec<Outcome> = Vec::new();
    for file in files {
        // A bare name here is a file in the current folder, and is not searched for.
        let adapter = Adapter::open(&Path::new(".").join(file)).map(Arc::new);
        add(&mut outcomes, name_of(file), adapter);
    }
    outcomes
}

fn search() -> Vec<Outcome> {
    let mut folders = paths_in("UR_ADAPTERS_SEARCH_PATH");
    for missing in folders.iter().filter(|folder| !folder.is_dir()) {
        tracing::warn!("UR_ADAPTERS_SEARCH_PATH names {missing:?}, which is not a folder");
    }
    folders.extend(own_folders());
    // An empty folder leaves the bare name, which the dynamic linker searches for.
    folders.push(PathBuf::new());

    let filters = !env::is_set(PRELOAD_FILTER) || env::switch(PRELOAD_FILTER);
    // A mistake in the selector is reported where it is applied, and hides nothing here.
    let selector = Selector::from_environment().ok().filter(|_| filters).unwrap_or_default();
    let mut outcomes = Vec::new();
    for (name, backends, device_type) in KNOWN {
        let results = match selector.may_select(backends, device_type) {
            true => first_usable(name, &folders),
            false => vec![Err(Refusal::Deselected(selector.to_string()))],
        };
        results.into_iter().for_each(|adapter| add(&mut outcomes, name.into(), adapter));
    }
    outcomes
}

/// One library may go by several names, and counts only under the first.
fn add(outcomes: &mut Vec<Outcome>, name: String, adapter: Result<Arc<Adapter>, Refusal>) {
    let adapter = adapter.and_then(|adapter| {
        let mut earlier = outcomes.iter().flat_map(|outcome| &outcome.adapter);
        match earlier.any(|earlier| earlier.is(&adapter)) {
            true => Err(Refusal::Repeated(adapter.path.clone())),
            false => Ok(adapter),
        }
    });
    outcomes.push(Outcome { name, adapter });
}

const PRELOAD_FILTER: &str = "UR_LOADER_PRELOAD_FILTER";

/// Each faulty file of this name, up to the first that works.
fn first_usable(name: &str, folders: &[PathBuf]) -> Vec<Result<Arc<Adapter>, Refusal>> {
    let (mut results, mut tried) = (Vec::new(), Vec::new());
    for path in folders.iter().map(|folder| folder.join(format!("libur_adapter_{name}.so.0"))) {
        match Adapter::open(&path) {
            found @ (Ok(_) | Err(Refusal::Idle(_))) => {
                results.push(found.map(Arc::new));
                break;
            }
            Err(Refusal::Load(LoadError::NotInstalled { .. })) => tried.push(path),
            // The system's search may lead back to a file that was tried by its path.
            Err(fault) if results.iter().any(|seen| seen.as_ref().err() == Some(&fault)) => {}
            Err(fault) => results.push(Err(fault)),
        }
    }
    if results.is_empty() {
        results.push(Err(LoadError::NotInstalled { tried }.into()));
    }
    results
}

/// The folder that the loader was loaded from, and the one that it is really in if that is a link.
fn own_folders() -> Vec<PathBuf> {
    let Some(file) = file_of(discover as *const c_void) else { return Vec::new() };
    let files = [std::path::absolute(&file), file.canonicalize()].into_iter().flatten();
    let mut folders: Vec<_> = files.filter_map(|file| Some(file.parent()?.to_owned())).collect();
    folders.dedup();
    folders
}

/// The paths in a comma-separated variable. One in double quotes may hold commas.
fn paths_in(variable: &str) -> Vec<PathBuf> {
    let text = env::trusted(variable).unwrap_or_default();
    let mut is_quoted = false;
    let entries = text.as_bytes().split(|&byte| {
        is_quoted ^= byte == b'"';
        byte == b',' && !is_quoted
    });
    let unquoted = entries.map(|entry| match entry.trim_ascii() {
        [b'"', inside @ .., b'"'] => inside,
        plain => plain,
    });
    unquoted.filter(|path| !path.is_empty()).map(|path| OsStr::from_bytes(path).into()).collect()
}

fn name_of(file: &Path) -> String {
    let name = file.file_name().unwrap_or(file.as_os_str()).to_string_lossy();
    let short = name.strip_prefix("libur_adapter_").and_then(|rest| rest.split('.').next());
    short.unwrap_or(&name).to_owned()
}
