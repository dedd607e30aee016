//! What every entry point goes through, and the codes that it can return.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cuda_sys::{CUDA_SUCCESS, CUresult};
use simulated_device::{Codes, Device, Out, calls};
pub use simulated_device::{breach, demand};

pub type Outcome<T = ()> = Result<T, CUresult>;

macro_rules! codes {
    ($($name:ident = $number:literal,)*) => {
        $(pub const $name: CUresult = CUresult($number);)*
        const NAMES: &[(CUresult, &str)] =
            &[$(($name, concat!("CUDA_ERROR_", stringify!($name), "\0")),)*];
    };
}

codes! {
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NOT_INITIALIZED = 3,
    DEINITIALIZED = 4,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    INVALID_IMAGE = 200,
    INVALID_CONTEXT = 201,
    NO_BINARY_FOR_GPU = 209,
    INVALID_PTX = 218,
    JIT_COMPILER_NOT_FOUND = 221,
    UNSUPPORTED_PTX_VERSION = 222,
    INVALID_HANDLE = 400,
    ILLEGAL_STATE = 401,
    NOT_FOUND = 500,
    NOT_READY = 600,
    ILLEGAL_ADDRESS = 700,
    LAUNCH_OUT_OF_RESOURCES = 701,
    PEER_ACCESS_ALREADY_ENABLED = 704,
    PEER_ACCESS_NOT_ENABLED = 705,
    CONTEXT_IS_DESTROYED = 709,
    HOST_MEMORY_ALREADY_REGISTERED = 712,
    HOST_MEMORY_NOT_REGISTERED = 713,
    COOPERATIVE_LAUNCH_TOO_LARGE = 720,
    NOT_PERMITTED = 800,
    NOT_SUPPORTED = 801,
    STREAM_CAPTURE_UNSUPPORTED = 900,
    STREAM_CAPTURE_MERGE = 902,
    STREAM_CAPTURE_UNMATCHED = 903,
    STREAM_CAPTURE_UNJOINED = 904,
    STREAM_CAPTURE_ISOLATION = 905,
    CAPTURED_EVENT = 907,
    INVALID_CLUSTER_SIZE = 912,
    UNKNOWN = 999,
}

const CODES: Codes<CUresult> = Codes {
    success: CUDA_SUCCESS,
    shut_down: DEINITIALIZED,
    forked: NOT_INITIALIZED,
    illegal_address: ILLEGAL_ADDRESS,
    numbered: CUresult,
};

static INITIALIZED: AtomicBool = AtomicBool::new(false);

thread_local! {
    pub static IN_HOST_FUNCTION: Cell<bool> = const { Cell::new(false) };
}

/// Runs the body of an entry point that needs `cuInit`.
pub fn call<F: FnOnce() -> Outcome>(body: F) -> CUresult {
    CODES.call(calls::name_around::<F>(), || {
        demand!(INITIALIZED.load(Relaxed), NOT_INITIALIZED, "cuInit has not succeeded");
        outside_host_function(body)
    })
}

/// Like [`call`], for an entry point that ends an object: see [`Codes::release`].
pub fn release<F: Fn() -> Outcome>(body: F) -> CUresult {
    CODES.release(calls::name_around::<F>(), || outside_host_function(&body))
}

fn outside_host_function(body: impl FnOnce() -> Outcome) -> Outcome {
    demand!(!IN_HOST_FUNCTION.get(), NOT_PERMITTED, "a host function must not call CUDA");
    body()
}

/// Fails if the device is dead.
pub fn health(device: &Device) -> Outcome {
    CODES.health(device)
}

/// The text of a caller's C string.
///
/// # Safety
/// `text` is null or a C string.
pub unsafe fn text(text: *const c_char) -> Outcome<String> {
    demand!(!text.is_null(), INVALID_VALUE, "a string is null");
    // SAFETY: the caller vouches for it.
    Ok(unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

#[unsafe(no_mangle)]
extern "C" fn cuInit(flags: u32) -> CUresult {
    CODES.call("cuInit", || {
        demand!(flags == 0, INVALID_VALUE, "the flags must be 0");
        Device::all().first().ok_or(NO_DEVICE)?;
        INITIALIZED.store(true, Relaxed);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuDriverGetVersion(version: Out<i32>) -> CUresult {
    CODES.call("cuDriverGetVersion", || {
        version.set(calls::answer().unwrap_or(13_000));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGetErrorName(code: CUresult, name: Out<*const u8>) -> CUresult {
    let known = NAMES.iter().find(|(known, _)| *known == code);
    describe(known.map(|(_, name)| *name), name)
}

#[unsafe(no_mangle)]
extern "C" fn cuGetErrorString(code: CUresult, text: Out<*const u8>) -> CUresult {
    describe((code.0 <= UNKNOWN.0).then_some("an error of the simulated driver\0"), text)
}

fn describe(text: Option<&'static str>, to: Out<*const u8>) -> CUresult {
    to.set(text.map_or(std::ptr::null(), str::as_ptr));
    text.map_or(INVALID_VALUE, |_| CUDA_SUCCESS)
}
