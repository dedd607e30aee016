//! Opens a shared library at run time, and says precisely why when it cannot.

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::mem::ManuallyDrop;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libloading::os::unix::{self, RTLD_LAZY, RTLD_LOCAL, RTLD_NOW};

/// Why a library cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum LoadError {
    /// None of the candidates exists.
    #[error("not installed: looked for {}", list(.tried))]
    NotInstalled { tried: Vec<PathBuf> },
    /// A candidate exists, but the dynamic linker refuses it.
    #[error("{} is installed but does not load: {reason}", .path.display())]
    Broken { path: PathBuf, reason: String },
    /// The library loads, but lacks a function that we need.
    #[error("{} lacks the symbol {symbol}", .path.display())]
    MissingSymbol { path: PathBuf, symbol: String },
}

fn list(candidates: &[PathBuf]) -> String {
    let describe = |path: &PathBuf| match path.components().count() {
        1 => format!("{} on the system's library path", path.display()),
        _ => path.display().to_string(),
    };
    candidates.iter().map(describe).collect::<Vec<_>>().join(", ")
}

/// An open shared library. It is never closed: drivers leave threads and exit handlers behind.
pub struct Library {
    handle: ManuallyDrop<unix::Library>,
    path: PathBuf,
}

/// The paths of the libraries that the process has. The program's own is empty.
pub fn loaded_files() -> Vec<String> {
    unsafe extern "C" fn add(info: *mut libc::dl_phdr_info, _: usize, to: *mut c_void) -> c_int {
        // SAFETY: the dynamic linker passes a library's name, and the list from below.
        let (file, files) =
            unsafe { (CStr::from_ptr((*info).dlpi_name), &mut *to.cast::<Vec<String>>()) };
        files.extend(file.to_str().map(String::from));
        0
    }
    let mut files = Vec::<String>::new();
    // SAFETY: `add` takes this list.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut files).cast()) };
    files
}

impl Library {
    /// Opens the first candidate that loads. A bare file name is searched for by the dynamic linker.
    pub fn open(candidates: impl IntoIterator<Item: Into<PathBuf>>) -> Result<Self, LoadError> {
        let mut tried = Vec::new();
        let mut broken = None;
        for path in candidates.into_iter().map(Into::into) {
            // SAFETY: loading runs the library's initialisers, which the caller trusts by naming it.
            match unsafe { unix::Library::open(Some(&path), RTLD_NOW | RTLD_LOCAL) } {
                Ok(handle) => return Ok(Self { handle: ManuallyDrop::new(handle), path }),
                Err(error) if is_absent(&path, &error.to_string()) => tried.push(path),
                Err(error) => {
                    broken.get_or_insert(LoadError::Broken { path, reason: error.to_string() });
                }
            }
        }
        Err(broken.unwrap_or(LoadError::NotInstalled { tried }))
    }

    /// The library of this name, if the process has it already.
    pub fn loaded(name: &str) -> Option<Self> {
        // SAFETY: nothing new is loaded, so no initialiser runs.
        let handle = unsafe { unix::Library::open(Some(name), RTLD_LAZY | libc::RTLD_NOLOAD) };
        Some(Self { handle: ManuallyDrop::new(handle.ok()?), path: name.into() })
    }

    /// The libraries that the process has, whose paths have `part` in them.
    pub fn all_loaded(part: &str) -> Vec<Self> {
        let files = loaded_files();
        files.iter().filter(|file| file.contains(part)).filter_map(|it| Self::loaded(it)).collect()
    }

    /// The program, with the libraries that it links and those that were opened as global.
    pub fn global_scope() -> Self {
        Self { handle: ManuallyDrop::new(unix::Library::this()), path: "the process".into() }
    }

    /// Whether it, or a library that it depends on, defines the symbol.
    pub fn has(&self, symbol: &str) -> bool {
        // SAFETY: any symbol has an address, and this one is not used.
        unsafe { self.function::<*const ()>(symbol) }.is_ok()
    }

    /// The candidate that was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file that defines the symbol, wherever the dynamic linker found it.
    pub fn file_of(&self, symbol: &str) -> Option<PathBuf> {
        // SAFETY: any symbol has an address. `dladdr` fills the local in when it succeeds, with the
        // name of a library that stays loaded.
        let name = unsafe {
            let (address, mut place) = (self.function(symbol).ok()?, std::mem::zeroed());
            (libc::dladdr(address, &mut place) != 0).then(|| CStr::from_ptr(place.dli_fname))?
        };
        Some(OsStr::from_bytes(name.to_bytes()).into())
    }

    /// Looks a function up.
    ///
    /// # Safety
    /// `F` must be the function pointer type that the library gives this symbol.
    pub unsafe fn function<F: Copy>(&self, symbol: &str) -> Result<F, LoadError> {
        // SAFETY: the caller vouches for the type, and the library stays loaded for good.
        unsafe { self.handle.get::<F>(symbol.as_bytes()) }.map(|function| *function).map_err(|_| {
            LoadError::MissingSymbol { path: self.path.clone(), symbol: symbol.to_owned() }
        })
    }
}

/// `dlopen` reports only text. It starts with the file at fault, which for a missing dependency is
/// not the one that was asked for.
fn is_absent(path: &Path, reason: &str) -> bool {
    if path.components().count() > 1 {
        return !path.exists();
    }
    reason.starts_with(&format!("{}: cannot open shared object file", path.display()))
}
