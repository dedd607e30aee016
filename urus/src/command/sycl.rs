//! Finds the SYCL runtime that a program will use, and tells its release.

use std::env::split_paths;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use c_api::env;
use object::{Object, ObjectSection, ObjectSymbol, ReadCache};

pub const ALLOWLIST: &str = "SYCL_DEVICE_ALLOWLIST";

/// How far into a command its program is looked for.
const MAX_WORDS: usize = 64;

pub struct Runtime {
    pub file: PathBuf,
    pub release: &'static str,
    pub loader: Loader,
}

/// How a runtime reaches its adapters.
#[derive(Clone, Copy, PartialEq)]
pub enum Loader {
    /// Through a loader inside it, which takes our adapters.
    BuiltIn,
    /// Through a `libur_loader.so.0` of an older ABI, in whose place ours works.
    Replaceable,
    TooOld,
}

/// Every release calls its ABI 0.12, so each is known by an entry point that it was the first to
/// import, newest first. A runtime that imports none has the loader built in.
const RELEASES: [(&str, &str, Loader); 4] = [
    ("urEnqueueGraphExp", "2026.1", Loader::Replaceable),
    ("urEnqueueKernelLaunchWithArgsExp", "2026.0", Loader::Replaceable),
    ("urMemoryExportAllocExportableMemoryExp", "2025.3", Loader::Replaceable),
    ("urLoaderInit", "2025.2 or older", Loader::TooOld),
];

impl Runtime {
    /// The runtime that one of the command's programs links. If none does, as with Python or a
    /// script, it is the one beside a program, in the active environment, or on the library path.
    pub fn of(command: &[OsString]) -> Option<Self> {
        let programs = programs_in(command);
        let file = programs.iter().find_map(|it| linked(it)).or_else(|| nearby(&programs))?;
        let data = ReadCache::new(File::open(&file).ok()?);
        let library = object::File::parse(&data).ok()?;
        let imports = library.dynamic_symbols().filter(ObjectSymbol::is_undefined);
        let imports: Vec<_> = imports.filter_map(|symbol| symbol.name().ok()).collect();
        let known = RELEASES.into_iter().find(|(mark, ..)| imports.contains(mark));
        let (_, release, loader) = known.unwrap_or(("", "2026.2 or later", Loader::BuiltIn));
        Some(Self { file, release, loader })
    }

    /// The list of allowed devices in its `sycl.conf`, unless the variable overrides that. oneAPI's
    /// compiler installs one that allows only Intel's OpenCL devices, and so no portable platform.
    pub fn allowlist(&self) -> Option<String> {
        let file = env::trusted("SYCL_CONFIG_FILE_NAME").map(PathBuf::from);
        let settings =
            fs::read_to_string(file.unwrap_or(self.file.with_file_name("sycl.conf"))).ok()?;
        let list =
            settings.lines().find_map(|line| line.strip_prefix(ALLOWLIST)?.strip_prefix('='))?;
        // libsycl takes a `#` after a space for a comment.
        let list = list.split_once(" #").map_or(list, |(list, _)| list);
        Some(list.trim().to_owned()).filter(|list| !list.is_empty() && !env::is_set(ALLOWLIST))
    }
}

/// The command's program whose kernels were built with `-fsanitize=address`, if there is one.
pub fn sanitized(command: &[OsString]) -> Option<PathBuf> {
    let is_sanitized = |program: &Path| {
        let data = ReadCache::new(File::open(program).ok()?);
        let program = object::File::parse(&data).ok()?;
        let holds_kernels = |name: &str| name.starts_with("__CLANG_OFFLOAD_BUNDLE__sycl");
        let images = program.sections().find(|it| it.name().is_ok_and(holds_kernels))?;
        memchr::memmem::find(images.data().ok()?, b"__AsanKernelMetadata")
    };
    programs_in(command).into_iter().find(|program| is_sanitized(program).is_some())
}

/// The words of a command that name programs. The first may be only a launcher, such as `env`, `gdb`
/// or `mpirun`, or a shell that is given the rest as one text.
fn programs_in(command: &[OsString]) -> Vec<PathBuf> {
    let is_shell = |word: &OsString| {
        ["sh", "bash", "dash", "zsh"].iter().any(|it| Path::new(word).ends_with(it))
    };
    let scripts = command
        .array_windows()
        .filter(|[shell, flag, _]| is_shell(shell) && flag.as_encoded_bytes().ends_with(b"c"));
    let in_scripts = scripts.filter_map(|[.., script]| shlex::split(script.to_str()?)).flatten();
    let words = command.iter().cloned().chain(in_scripts.map(OsString::from));
    words.take(MAX_WORDS).filter_map(|word| which::which(word).ok()).collect()
}

/// `ldd` prints lines like `libsycl.so.8 => /opt/lib/libsycl.so.8 (0x7f00)`.
fn linked(program: &Path) -> Option<PathBuf> {
    let listing = Command::new("ldd").arg(program).output().ok()?.stdout;
    let listing = String::from_utf8_lossy(&listing);
    let line = listing.lines().find(|line| line.trim_start().starts_with("libsycl"))?;
    Some(line.split_once(" => ")?.1.rsplit_once(" (")?.0.into())
}

fn nearby(programs: &[PathBuf]) -> Option<PathBuf> {
    let own_prefixes = programs.iter().map(|program| Some(program.parent()?.parent()?.to_owned()));
    let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].map(|name| env::trusted(name).map(PathBuf::from));
    let prefixes = own_prefixes.chain(active).flatten();
    let library_path = env::trusted("LD_LIBRARY_PATH");
    let folders = prefixes.map(|prefix| prefix.join("lib"));
    folders
        .chain(library_path.iter().flat_map(split_paths))
        .flat_map(|folder| ["libsycl.so.9", "libsycl.so.8"].map(|name| folder.join(name)))
        .find(|file| file.exists())
}
