//! One vendor's three libraries. Each is hundreds of megabytes, so it is opened at its first use.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use c_api::{Library, LoadError};
use maths_sys::{Blas, Dialect, Fft, Solver};
use ur_core::sys::UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
use ur_core::{Error, Findings, Result, VendorLibrary};

/// One of the libraries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Part {
    Blas,
    Solver,
    Fft,
}

type Loaded<T> = OnceLock<std::result::Result<(T, PathBuf), LoadError>>;

/// A vendor's maths libraries, whose failures become the status `S`. Lists are by [`Part`].
pub struct Maths<S> {
    /// Their names and numbers.
    pub dialect: Dialect,
    /// What people call them.
    pub titles: [&'static str; 3],
    /// What their statuses mean.
    pub codes: [&'static VendorLibrary; 3],
    /// Makes the driver's status of one of theirs.
    pub status: fn(&'static VendorLibrary, u32) -> S,
    /// Finds and opens one.
    pub open: fn(Part) -> std::result::Result<Library, LoadError>,
    /// How to get them.
    pub advice: &'static str,
    /// It starts as [`Maths::UNOPENED`].
    pub opened: Opened,
}

/// The libraries that have been asked for.
pub struct Opened(Loaded<Blas>, Loaded<Solver>, Loaded<Fft>);

static IS_EXITING: AtomicBool = AtomicBool::new(false);

/// Whether the libraries may have destroyed their own state. libsycl releases us later than that.
pub(super) fn is_exiting() -> bool {
    IS_EXITING.load(Relaxed)
}

/// Handlers run newest first, so this one precedes those of whatever has been called so far.
pub(super) fn watch_for_exit() {
    extern "C" fn at_exit() {
        IS_EXITING.store(true, Relaxed);
    }
    // SAFETY: the handler only sets a flag, and an adapter is never unloaded.
    unsafe { libc::atexit(at_exit) };
}

impl<S> Maths<S> {
    /// No library has been asked for.
    #[allow(clippy::declare_interior_mutable_const, reason = "it only initialises a static")]
    pub const UNOPENED: Opened = Opened(OnceLock::new(), OnceLock::new(), OnceLock::new());

    pub(super) fn blas(&self) -> Result<&Blas> {
        self.table(Part::Blas, self.load(Part::Blas, &self.opened.0, Blas::load))
    }

    pub(super) fn solver(&self) -> Result<&Solver> {
        self.table(Part::Solver, self.load(Part::Solver, &self.opened.1, Solver::load))
    }

    pub(super) fn fft(&self) -> Result<&Fft> {
        self.table(Part::Fft, self.load(Part::Fft, &self.opened.2, Fft::load))
    }

    /// Says which of the libraries there are.
    pub fn investigate(&self, findings: &mut Findings) {
        let Opened(blas, solver, fft) = &self.opened;
        let paths = [
            self.load(Part::Blas, blas, Blas::load).map(|it| &it.1),
            self.load(Part::Solver, solver, Solver::load).map(|it| &it.1),
            self.load(Part::Fft, fft, Fft::load).map(|it| &it.1),
        ];
        for ((title, domain), path) in self.titles.iter().zip(["BLAS", "LAPACK", "FFT"]).zip(paths)
        {
            let what = format!("{title}, which runs oneMKL's {domain},");
            match path {
                Ok(path) => findings.good(format!("{what} is {}", path.display())),
                Err(error) => findings.unusable(&what, error, self.advice),
            }
        }
    }

    fn load<'a, T>(
        &self,
        part: Part,
        cell: &'a Loaded<T>,
        look_up: fn(&Library, &str) -> std::result::Result<T, LoadError>,
    ) -> std::result::Result<&'a (T, PathBuf), &'a LoadError> {
        let load = || {
            let library = (self.open)(part)?;
            watch_for_exit();
            let table = look_up(&library, self.dialect.prefixes[part as usize])?;
            Ok((table, library.path().to_owned()))
        };
        cell.get_or_init(load).as_ref()
    }

    fn table<'a, T>(
        &self,
        part: Part,
        loaded: std::result::Result<&'a (T, PathBuf), &LoadError>,
    ) -> Result<&'a T> {
        loaded.map(|(table, _)| table).map_err(|error| {
            let title = self.titles[part as usize];
            let cause = match error {
                // `urus doctor` lists the places that were tried.
                LoadError::NotInstalled { .. } => format!("{title} is not installed"),
                _ => format!("{title} is unusable: {error}"),
            };
            Error::new(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, cause).advise(self.advice)
        })
    }
}
