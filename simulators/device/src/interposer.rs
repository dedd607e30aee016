//! Stands between an adapter and a vendor's real library. It passes each call on, counts the
//! objects that are made and ended, and fails the calls that a test asks it to.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;
use std::sync::OnceLock;

use c_api::Library;
use parking_lot::Mutex;

use crate::audit::Live;
use crate::calls::{self, Refusal};
use crate::{Device, Fault, complain};

/// Lists the folders that hold the real libraries, like `PATH`.
const REAL_VARIABLE: &str = "URUS_SIM_REAL";

/// A call with one of these in its name may wait for work, and so learns of that work's fault.
const WAITS: [&str; 3] = ["Synchronize", "Query", "Memcpy"];

/// The words that a call may have on the stack, beyond its six in registers.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Stack([usize; 10]);

/// On x86-64, this type can pass on any call that has no floating-point arguments. What the caller
/// did not pass is copied and never read.
type AnyFunction = unsafe extern "C" fn(usize, usize, usize, usize, usize, usize, Stack) -> usize;

/// Which argument has an object's handle.
#[derive(Clone, Copy)]
pub enum Handle {
    /// It is this argument.
    Is(usize),
    /// This argument points at it.
    At(usize),
}

/// A kind of object, a function that makes one, and the function that ends it.
pub type Lifetime = (&'static str, (&'static str, Handle), (&'static str, Handle));

/// One real library.
pub struct Interposer {
    files: &'static [&'static str],
    lifetimes: &'static [Lifetime],
    /// For a library that drives devices: its codes for having shut down, and for a wild access.
    driver_codes: Option<(usize, usize)>,
    library: OnceLock<Library>,
    live: Mutex<BTreeMap<(&'static str, usize), Vec<Live>>>,
}

/// One function of a real library.
pub struct Entry {
    name: &'static str,
    returns_status: bool,
    real: OnceLock<AnyFunction>,
}

impl Entry {
    /// Only a function that returns a status can be failed.
    pub const fn new(name: &'static str, returns_status: bool) -> Self {
        Self { name, returns_status, real: OnceLock::new() }
    }
}

impl Interposer {
    /// An interposer for the first of these `files` that is there, in which a status of 0 is success.
    pub const fn new(
        files: &'static [&'static str],
        lifetimes: &'static [Lifetime],
        driver_codes: Option<(usize, usize)>,
    ) -> Self {
        let live = Mutex::new(BTreeMap::new());
        Self { files, lifetimes, driver_codes, library: OnceLock::new(), live }
    }

    /// Passes one call on.
    ///
    /// # Safety
    /// The arguments must be right for the real function.
    pub unsafe fn forward(&self, entry: &Entry, words: [usize; 6], stack: Stack) -> usize {
        let [a, b, c, d, e, f] = words;
        let real = entry.real.get_or_init(|| self.look_up(entry.name));
        // SAFETY: the caller vouches for the arguments.
        let real = || unsafe { real(a, b, c, d, e, f, stack) };
        if !entry.returns_status {
            return real();
        }
        let handle = |place| match place {
            Handle::Is(index) => words[index],
            // SAFETY: the real function reads or has written a handle there.
            Handle::At(index) => unsafe { *(words[index] as *const usize) },
        };
        let call = calls::enter(entry.name);
        let refusal = match (&call, self.driver_codes) {
            (Err(Refusal::Injected(code)), _) => Some(*code as usize),
            (Err(_), Some((shut_down, _))) => return shut_down,
            _ => self.fault(),
        };

        // An object ends even if the call fails, since its caller can do no more about it.
        if let Some(&(kind, _, (_, at))) = self.lifetimes.iter().find(|l| l.2.0 == entry.name) {
            self.end(kind, handle(at));
            let status = real();
            return refusal.unwrap_or(status);
        }
        let status = refusal.unwrap_or_else(real);
        if let Some(number) = calls::answer() {
            // SAFETY: tests ask this only of functions whose first argument is an `int*`.
            unsafe { *(a as *mut i32) = number };
        }
        match self.lifetimes.iter().find(|lifetime| lifetime.1.0 == entry.name) {
            Some(&(kind, (_, at), _)) if status as u32 == 0 => {
                self.live.lock().entry((kind, handle(at))).or_default().push(Live::new(kind));
                status
            }
            _ if WAITS.iter().any(|word| entry.name.contains(word)) => {
                self.fault().unwrap_or(status)
            }
            _ => status,
        }
    }

    /// The real library.
    pub fn library(&self) -> &Library {
        self.library.get_or_init(|| {
            let folders = c_api::env::trusted(REAL_VARIABLE).expect("URUS_SIM_REAL is not set");
            let within = |folder: PathBuf| self.files.iter().map(move |file| folder.join(file));
            let candidates = env::split_paths(&folders).flat_map(within);
            Library::open(candidates).unwrap_or_else(|error| panic!("{error}"))
        })
    }

    /// Whether anything has been passed on.
    pub fn is_in_use(&self) -> bool {
        self.library.get().is_some()
    }

    fn look_up(&self, name: &str) -> AnyFunction {
        // SAFETY: see `AnyFunction`.
        unsafe { self.library().function(name) }.unwrap_or_else(|error| panic!("{error}"))
    }

    fn end(&self, kind: &'static str, handle: usize) {
        let mut live = self.live.lock();
        match live.get_mut(&(kind, handle)) {
            None => complain!("{handle:#x} is not a live {kind}"),
            Some(opened) if opened.len() > 1 => drop(opened.pop()),
            Some(_) => drop(live.remove(&(kind, handle))),
        }
    }

    /// Once any device is dead, so is the driver.
    fn fault(&self) -> Option<usize> {
        let (_, illegal_address) = self.driver_codes?;
        Some(match Device::all().iter().find_map(Device::fault)? {
            Fault::IllegalAddress(_) => illegal_address,
            Fault::Injected(code) => code as usize,
        })
    }
}

/// Exports one function that goes through an [`Interposer`].
#[macro_export]
macro_rules! forward {
    ($interposer:ident, $name:ident, $returns_status:literal) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            a: usize,
            b: usize,
            c: usize,
            d: usize,
            e: usize,
            f: usize,
            stack: $crate::interposer::Stack,
        ) -> usize {
            static ENTRY: $crate::interposer::Entry =
                $crate::interposer::Entry::new(stringify!($name), $returns_status);
            // SAFETY: the caller takes this for the real function.
            unsafe { $interposer.forward(&ENTRY, [a, b, c, d, e, f], stack) }
        }
    };
}
