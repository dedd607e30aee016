//! Our adapters as another loader has loaded them. The libsycl of oneAPI 2026.2 has its own, so a
//! program may link ours only to ask for the last result.

use c_api::Library;
use ur_sys::{ur_dditable_t, urus};

use crate::adapter::{Readers, file_of};

/// The adapter in which this thread failed last, if that was after `time`.
pub fn latest_to_fail_after(time: u64) -> Option<Readers> {
    let timed = |adapter: &Library| {
        let ask = urus::LastResultTime::load(adapter).ok()?.urusLastResultTime;
        // SAFETY: it takes nothing, and only reads a number.
        Some((unsafe { ask() }, Readers::of(adapter)?))
    };
    let adapters = Library::all_loaded("ur_adapter_");
    let later = adapters.iter().filter_map(timed).filter(|(failed, _)| *failed > time);
    later.max_by_key(|(failed, _)| *failed).map(|(_, readers)| readers)
}

/// The adapter whose handles start with these tables.
pub fn adapter_with(tables: &ur_dditable_t) -> Option<Readers> {
    let file = file_of(tables.Platform.pfnGetInfo? as *const _)?;
    Readers::of(&Library::loaded(file.to_str()?)?)
}
