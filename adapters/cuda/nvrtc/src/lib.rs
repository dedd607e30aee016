//! Finds NVRTC and compiles CUDA C++ with it. It needs no GPU and no driver.
//!
//! ```no_run
//! let nvrtc = urus_nvrtc::Nvrtc::find(None)?;
//! let cubin = nvrtc.for_architecture(90).compile_with("__global__ void nothing() {}", &[])?.image;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::OnceLock;
use std::time::Instant;

use c_api::{Library, LoadError};
use cuda_sys::nvrtc::{self as sys, NVRTC_SUCCESS, nvrtcProgram, nvrtcResult};
use cuda_sys::toolkit;
use urus_compiler::{Compiled, Options, Target, TimeLimit, Toolchain};

/// Why NVRTC made no image.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The library does not load.
    #[error("NVRTC is unusable: {0}")]
    Load(#[from] LoadError),
    /// One of its functions failed.
    #[error("{function} gave {name} ({})\n{log}", .status.0)]
    Call {
        /// The function.
        function: &'static str,
        /// What it returned.
        status: nvrtcResult,
        /// NVRTC's name for that.
        name: String,
        /// The compiler's output.
        log: String,
    },
    /// It was stopped.
    #[error(transparent)]
    TooSlow(TimeLimit),
    /// Source or a flag has a NUL in it.
    #[error("the source or a flag holds a NUL")]
    Nul(#[from] std::ffi::NulError),
}

/// An installed NVRTC. It is loaded when it is first needed.
pub struct Nvrtc {
    path: PathBuf,
    loaded: OnceLock<Loaded>,
}

struct Loaded {
    api: sys::Nvrtc,
    version: (c_int, c_int),
    architectures: Vec<c_int>,
}

/// Calls NVRTC. Its arguments are locals, or a live program.
macro_rules! nvrtc_call {
    ($api:expr, $function:ident($($argument:expr),*)) => {
        // SAFETY: each use passes buffers of the size that NVRTC asked for, and C strings.
        check($api, stringify!($function), unsafe { ($api.$function)($($argument),*) })
    };
}

fn check(api: &sys::Nvrtc, function: &'static str, status: nvrtcResult) -> Result<(), Error> {
    if status == NVRTC_SUCCESS {
        return Ok(());
    }
    // SAFETY: it gives a static string for any number.
    let name = unsafe { CStr::from_ptr((api.nvrtcGetErrorString)(status)) };
    Err(Error::Call { function, status, name: name.to_string_lossy().into(), log: String::new() })
}

/// The newest major version of NVRTC that can serve a GPU under a driver. 13 starts at `sm_75`.
pub fn newest_for(architecture: u32, driver_major: Option<u32>) -> u32 {
    let newest = driver_major.unwrap_or(toolkit::NEWEST);
    if architecture < 75 { newest.min(12) } else { newest }
}

impl Nvrtc {
    /// Finds an NVRTC whose images a driver of this major version loads, or with `None` any.
    pub fn find(driver_major: Option<u32>) -> Result<Self, LoadError> {
        let majors = toolkit::OLDEST..=driver_major.unwrap_or(toolkit::NEWEST);
        let names: Vec<_> = majors.rev().map(|major| format!("libnvrtc.so.{major}")).collect();
        toolkit::locate(&names, "cuda_nvrtc").map(Self::at)
    }

    /// The same, for one that also knows a GPU of this compute capability.
    pub fn find_for(architecture: u32, driver_major: Option<u32>) -> Result<Self, LoadError> {
        Self::find(Some(newest_for(architecture, driver_major)))
    }

    /// The NVRTC in this file.
    pub fn at(path: PathBuf) -> Self {
        Self { path, loaded: OnceLock::new() }
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its major and minor version.
    pub fn version(&self) -> Result<(i32, i32), Error> {
        Ok(self.load()?.version)
    }

    /// The compiler for a compute capability, written as one number: 90 for `sm_90`.
    pub fn for_architecture(&self, architecture: u32) -> Compiler<'_> {
        Compiler { nvrtc: self, architecture }
    }

    fn load(&self) -> Result<&Loaded, Error> {
        let load = || {
            let api = sys::Nvrtc::load(&Library::open([&self.path])?)?;
            let (mut major, mut minor, mut count) = (0, 0, 0);
            nvrtc_call!(&api, nvrtcVersion(&mut major, &mut minor))?;
            nvrtc_call!(&api, nvrtcGetNumSupportedArchs(&mut count))?;
            let mut architectures = vec![0; count as usize];
            nvrtc_call!(&api, nvrtcGetSupportedArchs(architectures.as_mut_ptr()))?;
            // NVRTC opens this by name, which finds it outside the library path only if it is
            // loaded already.
            let builtins = format!("libnvrtc-builtins.so.{major}.{minor}");
            Library::open([self.path.with_file_name(&builtins), builtins.into()])?;
            Ok(Loaded { api, version: (major, minor), architectures })
        };
        match self.loaded.get() {
            Some(loaded) => Ok(loaded),
            None => load().map(|loaded| self.loaded.get_or_init(|| loaded)),
        }
    }
}

/// NVRTC, set to one architecture.
pub struct Compiler<'a> {
    nvrtc: &'a Nvrtc,
    architecture: u32,
}

impl Compiler<'_> {
    /// Compiles to a cubin. For a GPU that is newer than NVRTC it gives PTX, which the driver
    /// finishes.
    pub fn compile_with(&self, source: &str, flags: &[&str]) -> Result<Compiled, Error> {
        let Loaded { api, version, architectures } = self.nvrtc.load()?;
        let wanted = self.architecture as c_int;
        let nearest = architectures.iter().copied().filter(|&known| known <= wanted).max();
        let stand_in = nearest.filter(|&nearest| nearest != wanted);
        let target = match stand_in {
            Some(older) => format!("--gpu-architecture=compute_{older}"),
            None => format!("--gpu-architecture=sm_{wanted}"),
        };
        // NVRTC would start the driver for a disk cache of its own, and we have one.
        let no_cache = (*version >= (12, 9)).then_some("--no-cache");
        let flags = flags.iter().copied().chain([&*target]).chain(no_cache).map(CString::new);
        let flags = flags.collect::<Result<Vec<_>, _>>()?;
        let flags: Vec<_> = flags.iter().map(|flag| flag.as_ptr()).collect();

        let limit = TimeLimit::from_environment();
        let deadline = limit.duration().and_then(|it| Instant::now().checked_add(it));
        let program = Program::new(api, &CString::new(source)?, deadline.as_ref())?;
        let mut compiled = nvrtc_call!(
            api,
            nvrtcCompileProgram(program.handle, flags.len() as c_int, flags.as_ptr())
        );
        if compiled.is_err() && deadline.is_some_and(|it| it <= Instant::now()) {
            return Err(Error::TooSlow(limit));
        }
        let text = program.read(
            ["nvrtcGetProgramLogSize", "nvrtcGetProgramLog"],
            api.nvrtcGetProgramLogSize,
            api.nvrtcGetProgramLog,
        )?;
        let text = String::from_utf8_lossy(&text).trim_end_matches('\0').to_owned();
        if let Err(Error::Call { log, .. }) = &mut compiled {
            log.clone_from(&text);
        }
        compiled?;
        let image = match stand_in {
            Some(_) => program.read(
                ["nvrtcGetPTXSize", "nvrtcGetPTX"],
                api.nvrtcGetPTXSize,
                api.nvrtcGetPTX,
            )?,
            None => program.read(
                ["nvrtcGetCUBINSize", "nvrtcGetCUBIN"],
                api.nvrtcGetCUBINSize,
                api.nvrtcGetCUBIN,
            )?,
        };
        Ok(Compiled { image, log: text })
    }
}

impl Toolchain for Compiler<'_> {
    type Error = Error;

    fn target(&self) -> Target {
        Target::Cuda
    }

    /// The file's size and date stand for its version, so that a cached build does not load it.
    fn identity(&self) -> String {
        let path = self.nvrtc.path();
        let build = match path.metadata() {
            Ok(file) if path.is_absolute() => format!("{} {:?}", file.len(), file.modified().ok()),
            _ => format!("{:?}", self.nvrtc.version().ok()),
        };
        format!("nvrtc {} {build} sm_{}", path.display(), self.architecture)
    }

    fn compile(&self, source: &str, options: &Options) -> Result<Compiled, Error> {
        self.compile_with(source, &options.flags(Target::Cuda))
    }
}

struct Program<'a> {
    api: &'a sys::Nvrtc,
    handle: nvrtcProgram,
}

impl<'a> Program<'a> {
    /// An NVRTC that can be interrupted gives up at its first chance after `deadline`.
    fn new(
        api: &'a sys::Nvrtc,
        source: &CStr,
        deadline: Option<&'a Instant>,
    ) -> Result<Self, Error> {
        unsafe extern "C" fn is_past(deadline: *mut c_void, _: *mut c_void) -> c_int {
            // SAFETY: it is the deadline below, which outlives the program.
            (unsafe { *deadline.cast::<Instant>() } <= Instant::now()).into()
        }
        let (mut handle, name, none) = (ptr::null_mut(), c"kernels.cu".as_ptr(), ptr::null());
        nvrtc_call!(api, nvrtcCreateProgram(&mut handle, source.as_ptr(), name, 0, none, none))?;
        let program = Self { api, handle };
        if let (Some(watch), Some(deadline)) = (api.nvrtcSetFlowCallback, deadline) {
            let payload = ptr::from_ref(deadline).cast_mut().cast();
            // SAFETY: the program is live, and the callback only reads its payload.
            check(api, "nvrtcSetFlowCallback", unsafe { watch(handle, is_past, payload) })?;
        }
        Ok(program)
    }

    /// One of the program's outputs, each of which has a function for its size.
    fn read(
        &self,
        [size_function, function]: [&'static str; 2],
        get_size: unsafe extern "C" fn(nvrtcProgram, *mut usize) -> nvrtcResult,
        get: unsafe extern "C" fn(nvrtcProgram, *mut c_char) -> nvrtcResult,
    ) -> Result<Vec<u8>, Error> {
        let mut size = 0;
        // SAFETY: the program is live.
        check(self.api, size_function, unsafe { get_size(self.handle, &mut size) })?;
        let mut bytes = vec![0u8; size.max(1)];
        // SAFETY: the buffer has the size that was asked for.
        check(self.api, function, unsafe { get(self.handle, bytes.as_mut_ptr().cast()) })?;
        Ok(bytes)
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // SAFETY: the program is live, which is also the only thing that could make this fail.
        unsafe { (self.api.nvrtcDestroyProgram)(&mut self.handle) };
    }
}
