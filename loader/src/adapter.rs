//! Opens one adapter file, and makes sure that it speaks our ABI before anything relies on it.

use std::ffi::{CStr, OsStr, c_char, c_void};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::{self, null_mut};
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use c_api::{Library, LoadError};
use object::read::elf::{FileHeader, ProgramHeader};
use object::{Endianness, ReadCache, elf};
use ur_sys::*;

use crate::handle::tables_of;

/// Why a file is not used.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error("{} is cut short: install it again", .0.display())]
    Truncated(PathBuf),
    #[error("{} is not a UR adapter: it offers no urAdapterGet", .0.display())]
    NotAnAdapter(PathBuf),
    #[error("{} is built for {release}, and this loader takes adapters of oneAPI 2026.2", .path.display())]
    OtherAbi { path: PathBuf, release: &'static str },
    #[error("{} does not start: {function} gives {result:?}", .path.display())]
    Failed { path: PathBuf, function: &'static str, result: ur_result_t },
    #[error("{} finds no device of its kind", .0.display())]
    Idle(PathBuf),
    #[error("{} is loaded already", .0.display())]
    Repeated(PathBuf),
    #[error("ONEAPI_DEVICE_SELECTOR={0} hides every device that it could have")]
    Deselected(String),
}

impl Refusal {
    /// Whether the adapter is just not there or not wanted, as opposed to faulty.
    pub fn is_absence(&self) -> bool {
        use Refusal::*;
        match self {
            Load(LoadError::NotInstalled { .. }) | Deselected(_) | Idle(_) | Repeated(_) => true,
            // An older runtime comes with adapters of its release, which nobody has asked for.
            OtherAbi { path, .. } => {
                ["libsycl.so.8", "libsycl.so.9"].iter().any(|it| path.with_file_name(it).exists())
            }
            _ => false,
        }
    }

    /// A machine that lacks a vendor is no news, and upstream's adapters link their vendor's library.
    pub fn is_ordinary(&self) -> bool {
        match self {
            Self::Load(LoadError::Broken { reason, .. }) => reason.contains("No such file"),
            _ => self.is_absence(),
        }
    }
}

pub type Reader = unsafe extern "C" fn(ur_platform_handle_t, *mut *const c_char) -> ur_result_t;

/// An adapter's `urGetLastResult` and `urTakeLastResult`.
#[derive(Clone, Copy)]
pub struct Readers {
    pub get: Reader,
    pub take: Reader,
}

impl Readers {
    pub fn of(adapter: &Library) -> Option<Self> {
        let ours = urus::LastResult::load(adapter).ok()?;
        Some(Self { get: ours.urGetLastResult, take: ours.urTakeLastResult })
    }
}

/// An adapter that is loaded, for good.
pub struct Adapter {
    pub path: PathBuf,
    /// Only our adapters have these.
    pub last_result: Option<Readers>,
    get: unsafe extern "C" fn(u32, *mut ur_adapter_handle_t, *mut u32) -> ur_result_t,
    /// What its handles start with, known once it has made one.
    tables: AtomicPtr<ur_dditable_t>,
}

impl Adapter {
    /// Opens `path`. The dynamic linker searches for a bare file name.
    pub fn open(path: &Path) -> Result<Self, Refusal> {
        if path.components().count() > 1 && is_truncated(path) {
            return Err(Refusal::Truncated(path.into()));
        }
        let library = Library::open([path])?;
        let getters = TableGetters::load(&library)?;
        let first = getters.urGetAdapterProcAddrTable;
        let path = first.and_then(|first| file_of(first as *const c_void)).unwrap_or(path.into());
        if first.is_some() && getters.urGetEventExpProcAddrTable.is_none() {
            return Err(Refusal::OtherAbi { path, release: "oneAPI 2026.1 or older" });
        }
        let Some(get) = read_tables(&getters, &path)?.Adapter.pfnGet else {
            return Err(Refusal::NotAnAdapter(path));
        };
        let mut count = 0;
        // SAFETY: this is the spec's way to ask for the count alone.
        match unsafe { get(0, null_mut(), &mut count) } {
            UR_RESULT_SUCCESS if count > 0 => {}
            // The second is how Intel's two Level Zero adapters say so, and one of them always does.
            UR_RESULT_SUCCESS | UR_RESULT_ERROR_UNSUPPORTED_VERSION => {
                return Err(Refusal::Idle(path));
            }
            result => return Err(Refusal::Failed { path, function: "urAdapterGet", result }),
        }
        Ok(Self { path, last_result: Readers::of(&library), get, tables: AtomicPtr::default() })
    }

    /// A new reference to the adapter's handle.
    pub fn handle(&self) -> Result<ur_adapter_handle_t, Refusal> {
        let mut handle = null_mut();
        // SAFETY: there is room for one handle, and then that is null or live.
        let (result, tables) =
            unsafe { ((self.get)(1, &mut handle, &mut 0), tables_of(handle, "phAdapters")) };
        match (result, tables) {
            (UR_RESULT_SUCCESS, Ok(tables)) => {
                self.tables.store(ptr::from_ref(tables).cast_mut(), Relaxed);
                Ok(handle)
            }
            _ => Err(Refusal::Failed { path: self.path.clone(), function: "urAdapterGet", result }),
        }
    }

    /// Whether these are the tables that its handles start with.
    pub fn has(&self, tables: &ur_dditable_t) -> bool {
        ptr::eq(self.tables.load(Relaxed), tables)
    }

    /// Whether both are one library, perhaps under two names.
    pub fn is(&self, other: &Self) -> bool {
        ptr::fn_addr_eq(self.get, other.get)
    }
}

macro_rules! read_tables {
    (loader $own:tt $(table $table:ident: $table_ty:ident from $getter:ident $slots:tt)*) => {
        fn read_tables(getters: &TableGetters, path: &Path) -> Result<ur_dditable_t, Refusal> {
            Ok(ur_dditable_t { $($table: read_table(getters.$getter, stringify!($getter), path)?),* })
        }
    };
}

ur_sys::entry_points!(read_tables);

/// Every release calls its ABI 0.12, so the version proves nothing. A getter of another release
/// gives itself away by writing past our table, into room left for that.
fn read_table<T: Default>(
    getter: Option<unsafe extern "C" fn(ur_api_version_t, *mut T) -> ur_result_t>,
    function: &'static str,
    path: &Path,
) -> Result<T, Refusal> {
    #[repr(C)]
    struct Padded<T>(T, [usize; 256]);

    let mut padded = Padded(T::default(), [0; _]);
    // SAFETY: the pointer is to a table, and may be written well past its end.
    let result = getter.map(|get| unsafe { get(UR_API_VERSION_CURRENT, (&raw mut padded).cast()) });
    let is_longer = padded.1.iter().any(|&word| word != 0);
    if is_longer || result == Some(UR_RESULT_ERROR_UNSUPPORTED_VERSION) {
        return Err(Refusal::OtherAbi { path: path.into(), release: "another oneAPI release" });
    }
    match result {
        None | Some(UR_RESULT_SUCCESS) => Ok(padded.0),
        Some(result) => Err(Refusal::Failed { path: path.into(), function, result }),
    }
}

/// The dynamic linker maps a half-copied file without a word, and the process dies of `SIGBUS`.
fn is_truncated(path: &Path) -> bool {
    let check = || {
        let file = File::open(path).ok()?;
        let length = file.metadata().ok()?.len();
        let data = &ReadCache::new(file);
        let header = elf::FileHeader64::<Endianness>::parse(data).ok()?;
        let endian = header.endian().ok()?;
        let segments = header.program_headers(endian, data).ok()?.iter();
        let mut ranges = segments.map(|segment| segment.file_range(endian));
        Some(ranges.any(|(start, size)| start.saturating_add(size) > length))
    };
    check().unwrap_or(false)
}

/// The file that `address` was loaded from, as the dynamic linker found it.
pub fn file_of(address: *const c_void) -> Option<PathBuf> {
    // SAFETY: `dladdr` takes any address, and on success names a file that stays loaded.
    unsafe {
        let mut info = std::mem::zeroed();
        (libc::dladdr(address, &mut info) != 0)
            .then(|| OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()).into())
    }
}
