//! Fails each path from an adapter into the driver once, across all the processes of a run.

use std::cell::Cell;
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
const VARIABLE: &str = "URUS_SIM_SWEEP";

/// Each failure of a compiler costs a build, so its paths are told apart by their last frames only.
const COMPILERS: [&str; 2] = ["nvrtc", "amd_comgr"];
const COMPILER_FRAMES: usize = 2;

static SWEEP: OnceLock<(PathBuf, i64)> = OnceLock::new();
/// The stacks that this process has looked at already.
static SEEN: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());

thread_local! {
    static LAST: Cell<Option<Failure>> = const { Cell::new(None) };
}

/// Hashes of where a failure was injected: the whole stack, and the part outside the adapter.
#[derive(Clone, Copy)]
struct Failure {
    stack: u64,
    caller: u64,
}

pub fn start(code: i64) -> Result<()> {
    let folder = c_api::env::trusted(VARIABLE).context("URUS_SIM_SWEEP is not set")?;
    SWEEP.set((folder.into(), code)).map_err(|_| anyhow!("a sweep has begun already"))
}

/// The code to fail the present call with, if no process has come this way before.
pub fn failure(call: &str) -> Option<i64> {
    let (folder, code) = SWEEP.get()?;
    // A kernel that is compiled ahead has no caller to tell, so the path is left for one that has.
    if std::fs::read("/proc/thread-self/comm").is_ok_and(|name| name == b"urus-compile\n") {
        return None;
    }
    let mut frames = [ptr::null_mut(); 128];
    // SAFETY: there is room for this many frames.
    let depth = unsafe { libc::backtrace(frames.as_mut_ptr(), frames.len() as i32) };
    let frames = &frames[..depth as usize];
    let stack = hash((call, frames));
    let caller = || {
        let outside = frames.iter().rev().take_while(|&&it| offset_in_adapter(it).is_none());
        hash(Vec::from_iter(outside))
    };
    // One failure at a time: the adapter's recovery is spared, until the UR call has returned.
    let recovering = LAST.take().filter(|last| last.stack != stack && last.caller == caller());
    LAST.set(recovering);
    if recovering.is_some() || !SEEN.lock().insert(stack) {
        return None;
    }

    let is_compiler = COMPILERS.iter().any(|prefix| call.starts_with(prefix));
    let path = frames.iter().filter_map(|&frame| offset_in_adapter(frame));
    let path: Vec<_> = path.take(if is_compiler { COMPILER_FRAMES } else { usize::MAX }).collect();
    if path.is_empty() {
        return None;
    }
    File::create_new(folder.join(format!("{call}-{:016x}", hash(&path)))).ok()?;
    LAST.set(Some(Failure { stack, caller: caller() }));
    Some(*code)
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
