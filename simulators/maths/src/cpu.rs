//! Calls OpenBLAS and FFTW, which `URUS_SIM_REAL` finds.

use std::ffi::CString;
use std::os::unix::ffi::OsStringExt;
use std::sync::LazyLock;

use parking_lot::Mutex;

/// No call has more words than this, even with Fortran's hidden lengths of strings.
const MOST_WORDS: usize = 20;

#[repr(C)]
struct Stack([usize; MOST_WORDS - 6]);

/// Calls a function whose parameters are all words.
///
/// # Safety
/// They must be right for it.
pub unsafe fn call(name: &str, given: &[usize]) -> usize {
    static LIBRARIES: LazyLock<[usize; 3]> =
        LazyLock::new(|| ["libopenblas.so.0", "libfftw3.so.3", "libfftw3f.so.3"].map(open));
    type Any = unsafe extern "C" fn(usize, usize, usize, usize, usize, usize, Stack) -> usize;
    let symbol = CString::new(name).expect("a name has no NUL");
    // The 1s are the lengths that Fortran expects after its arguments.
    let mut words = [1; MOST_WORDS];
    words[..given.len()].copy_from_slice(given);
    let [a, b, c, d, e, f, rest @ ..] = words;
    // SAFETY: the handles are open, and the caller vouches for the rest.
    unsafe {
        let mut found = LIBRARIES.iter().map(|&it| libc::dlsym(it as _, symbol.as_ptr()));
        let function = found.find(|it| !it.is_null()).unwrap_or_else(|| panic!("no {name}"));
        std::mem::transmute::<*mut libc::c_void, Any>(function)(a, b, c, d, e, f, Stack(rest))
    }
}

fn open(name: &str) -> usize {
    let folders = c_api::env::trusted("URUS_SIM_REAL").expect("URUS_SIM_REAL is not set");
    let file = std::env::split_paths(&folders).map(|it| it.join(name)).find(|it| it.exists());
    let file = file.unwrap_or_else(|| panic!("URUS_SIM_REAL has no {name}"));
    let file = CString::new(file.into_os_string().into_vec()).expect("a path has no NUL");
    // SAFETY: the test trusts the library. oneMKL has the same symbols, which must not be used.
    let handle = unsafe { libc::dlopen(file.as_ptr(), libc::RTLD_NOW | libc::RTLD_DEEPBIND) };
    assert!(!handle.is_null(), "{file:?} does not load");
    handle.addr()
}

/// Only one routine runs at a time, and on one thread, which alone may touch the device's memory.
pub fn alone<R>(work: impl FnOnce() -> R) -> R {
    static TURN: LazyLock<Mutex<()>> = LazyLock::new(|| {
        // SAFETY: it takes a number.
        unsafe { call("openblas_set_num_threads", &[1]) };
        Mutex::new(())
    });
    let _turn = TURN.lock();
    work()
}

/// A Fortran call's arguments, which are all pointers.
#[derive(Default)]
pub struct Words {
    pub pointers: Vec<usize>,
    #[allow(clippy::vec_box, reason = "the pointers must stay right as it grows")]
    values: Vec<Box<[u64; 2]>>,
}

impl Words {
    pub fn pointer(&mut self, at: usize) {
        self.pointers.push(at);
    }

    pub fn value(&mut self, value: [u64; 2]) {
        let value = self.values.push_mut(Box::new(value));
        self.pointers.push(value.as_mut_ptr().expose_provenance());
    }
}

pub trait Argument {
    fn push(&self, words: &mut Words);
}

/// An address, which is passed as it is.
pub struct At(pub usize);

impl Argument for At {
    fn push(&self, words: &mut Words) {
        words.pointer(self.0);
    }
}

macro_rules! by_reference {
    ($($ty:ty)*) => {$(
        impl Argument for $ty {
            fn push(&self, words: &mut Words) {
                words.value([*self as u64, 0]);
            }
        }
    )*};
}
by_reference!(usize i32 char);

/// Calls a routine of BLAS or LAPACK on arguments that [`Arguments`](crate::Arguments) has checked.
macro_rules! fortran {
    ($name:expr, $($argument:expr),* $(,)?) => {{
        let mut words = $crate::cpu::Words::default();
        $($crate::cpu::Argument::push(&$argument, &mut words);)*
        // SAFETY: every array has been checked against its shape.
        $crate::cpu::alone(|| unsafe { $crate::cpu::call(&$name, &words.pointers) });
    }};
}

pub(crate) use fortran;

/// Fills memory that a routine is allowed to spoil. `bytes` at `at` have been checked.
pub fn spoil(at: usize, bytes: usize) {
    // SAFETY: each caller has checked that the device can reach these bytes.
    unsafe { std::ptr::write_bytes(at as *mut u8, 0xFF, bytes) };
}
