//! Fails each path from an adapter into the driver once, across all the processes of a run.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_void};
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::{mem, ptr};

use anyhow::{Context, Result, anyhow};
use parking_lot::Mutex;

/// Names the folder that gets an empty file, `CALL-PATH`, for each failure.
pub const VARIABLE: &str = "URUS_SIM_SWEEP";

static SWEEP: OnceLock<(PathBuf, i64)> = OnceLock::new();
/// The stacks that this process has looked at already.
static SEEN: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());

pub fn start(code: i64) -> Result<()> {
    let folder = c_api::env::trusted(VARIABLE).context("URUS_SIM_SWEEP is not set")?;
    SWEEP.set((folder.into(), code)).map_err(|_| anyhow!("a sweep has begun already"))
}

/// The code to fail the present call with, if no process has come this way before.
pub fn failure(call: &str) -> Option<i64> {
    let (folder, code) = SWEEP.get()?;
    let mut frames = [ptr::null_mut(); 128];
    // SAFETY: there is room for this many frames.
    let depth = unsafe { libc::backtrace(frames.as_mut_ptr(), frames.len() as i32) };
    let frames = &frames[..depth as usize];
    if !SEEN.lock().insert(hash((call, frames))) {
        return None;
    }
    let path: Vec<_> = frames.iter().filter_map(|&frame| offset_in_adapter(frame)).collect();
    let file = folder.join(format!("{call}-{:016x}", hash(&path)));
    (!path.is_empty() && File::create_new(file).is_ok()).then_some(*code)
}

fn offset_in_adapter(address: *mut c_void) -> Option<usize> {
    // SAFETY: `dladdr` takes any address. If it succeeds, it has filled in the file's name.
    let (file, base) = unsafe {
        let mut info: libc::Dl_info = mem::zeroed();
        (libc::dladdr(address, &mut info) != 0).then_some(())?;
        (CStr::from_ptr(info.dli_fname), info.dli_fbase)
    };
    file.to_string_lossy().contains("libur_adapter").then(|| address.addr() - base.addr())
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
