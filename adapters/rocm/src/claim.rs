//! Keeps a GPU from being listed by both adapters: the first that finds any serves them all.
//!
//! Loaders come to HIP first. Each adapter is a library with its own copy of this module, and asks
//! the others through a symbol.

use std::ffi::{CStr, c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use c_api::Library;
use ur_core::Findings;

static IS_OURS: AtomicBool = AtomicBool::new(false);

#[unsafe(no_mangle)]
extern "C" fn urusServesAmdGpus() -> bool {
    IS_OURS.load(SeqCst)
}

/// Says that this adapter has listed the GPUs.
pub fn take() {
    IS_OURS.store(true, SeqCst);
}

/// Whether another adapter has. If so, a finding names it.
pub fn is_taken(findings: &mut Findings) -> bool {
    let serves = |file: &String| {
        // SAFETY: wherever there is such a symbol, it is the function above.
        let ask = |library: Library| unsafe { library.function("urusServesAmdGpus").ok() };
        Library::loaded(file).and_then(ask).is_some_and(|ask: extern "C" fn() -> bool| ask())
    };
    let rival = loaded_adapters().into_iter().find(serves).filter(|_| !IS_OURS.load(SeqCst));
    rival.inspect(|file| findings.good(format!("{file} serves the AMD GPUs already"))).is_some()
}

fn loaded_adapters() -> Vec<String> {
    unsafe extern "C" fn add(info: *mut libc::dl_phdr_info, _: usize, files: *mut c_void) -> c_int {
        // SAFETY: the dynamic linker passes a library's name, and the list from below.
        let (file, files) =
            unsafe { (CStr::from_ptr((*info).dlpi_name), &mut *files.cast::<Vec<_>>()) };
        files.extend(file.to_str().ok().filter(|it| it.contains("ur_adapter_")).map(String::from));
        0
    }
    let mut files = Vec::<String>::new();
    // SAFETY: `add` takes this list.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut files).cast()) };
    files
}
