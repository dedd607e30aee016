//! The vendors' maths libraries for the simulated GPU, over OpenBLAS and FFTW.
//!
//! A test driver exports them too, and is installed under their names. Work runs in its stream's
//! order, and only on memory that the device can reach. Whatever the vendors' manuals allow a
//! routine to overwrite is overwritten.

mod arguments;
mod blas;
mod cpu;
mod fft;
mod lapack;

use std::sync::Arc;

use arguments::Arguments;
pub use arguments::note_managed;
use maths_sys::Dialect;
use parking_lot::Mutex;
use simulated_device::calls::{self, Refusal};
use simulated_device::{Handles, complain};

/// Work for the device.
pub type Work = Arc<dyn Fn() + Send + Sync>;

/// What a test driver supplies.
pub struct Vendor {
    /// Its names and numbers.
    pub dialect: Dialect,
    /// By [`Library`], the status for a bad argument.
    pub invalid_value: [u32; 3],
    /// The status of BLAS for a case that it does not take.
    pub not_supported: u32,
    /// Adds work to a stream, and says whether that went well.
    pub submit: fn(stream: usize, Work) -> bool,
}

#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Library {
    Blas,
    Solver,
    Fft,
}

enum Failure {
    /// The caller's mistake, which draws a complaint.
    Mistake(String),
    NotSupported,
}

type Outcome<T = ()> = Result<T, Failure>;

fn demand(rule: bool, mistake: &str) -> Outcome {
    if rule { Ok(()) } else { Err(Failure::Mistake(mistake.into())) }
}

/// What a handle or a plan has been told.
#[derive(Clone, Default)]
struct State {
    stream: usize,
    reads_scalars_on_device: bool,
    plan: fft::Plan,
}

static HANDLES: [Handles<Mutex<State>>; 3] =
    [Handles::new("blas-handle"), Handles::new("solver-handle"), Handles::new("fft-plan")];

/// Exports one function. All of their parameters are passed as words.
#[macro_export]
macro_rules! export {
    ($vendor:ident, $name:ident, $library:ident, $family:literal, $member:literal) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            a: usize,
            b: usize,
            c: usize,
            d: usize,
            e: usize,
            f: usize,
            stack: $crate::Stack,
        ) -> u32 {
            let function = ($crate::Library::$library, stringify!($name), $family, $member);
            // SAFETY: the caller takes this for the vendor's function.
            unsafe { $vendor.call(function, [&[a, b, c, d, e, f][..], &stack.0].concat()) }
        }
    };
}

/// The most words that a call has on the stack. Those that it lacks are copied and never used.
#[repr(C)]
pub struct Stack(pub [usize; 17]);

impl Vendor {
    /// Runs a function: its library, its name, the first name of its family, and its place there.
    ///
    /// # Safety
    /// The words must be right for it.
    pub unsafe fn call(
        &'static self,
        (library, name, family, member): (Library, &'static str, &str, usize),
        words: Vec<usize>,
    ) -> u32 {
        let _call = match calls::enter(name) {
            Ok(call) => call,
            Err(Refusal::Injected(code)) => return code as u32,
            // It is "not initialised" in BLAS and LAPACK, and a bad plan in FFT.
            Err(_) => return 1,
        };
        // SAFETY: the caller vouches for the words.
        let arguments = unsafe { Arguments::new(&self.dialect, name, member, words) };
        match self.run(library, family, arguments) {
            Ok(()) => 0,
            Err(Failure::NotSupported) => self.not_supported,
            Err(Failure::Mistake(mistake)) => {
                complain!("{mistake}");
                self.invalid_value[library as usize]
            }
        }
    }

    fn run(&self, library: Library, family: &str, mut arguments: Arguments) -> Outcome {
        let handles = &HANDLES[library as usize];
        if family == "Create" {
            return arguments.write(handles.insert(Mutex::default()));
        }
        let handle = arguments.word();
        let found = if family == "Destroy" { handles.remove(handle) } else { handles.get(handle) };
        let found = found.ok_or(Failure::Mistake("the handle is not live".into()))?;
        let mut state = found.lock();
        arguments.reads_scalars_on_device = state.reads_scalars_on_device;
        let work = match (library, family) {
            (_, "Destroy") => None,
            (_, "SetStream") => {
                state.stream = arguments.word();
                None
            }
            (_, "SetPointerMode") => {
                state.reads_scalars_on_device = arguments.choice(&self.dialect.pointer_modes)? == 1;
                None
            }
            (Library::Fft, _) => state.plan.call(family, &mut arguments)?,
            (Library::Solver, _) => lapack::solver(family, &mut arguments)?,
            (Library::Blas, _) => Some(blas::call(family, &mut arguments)?),
        };
        let Some(work) = work else { return Ok(()) };
        demand(state.stream != 0, "no stream is set, and the default one is not simulated")?;
        demand((self.submit)(state.stream, work), "the stream does not take the work")
    }
}
