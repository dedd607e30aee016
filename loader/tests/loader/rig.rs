//! Fake adapters, and a process of its own for each test, since a loader is one to a process.

use std::ffi::{CStr, c_char, c_void};
use std::fmt::Write;
use std::mem::offset_of;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use c_api::{Declaration, Library};
use ur_loader_sys::{Discovery, urus_adapter_t};
use ur_sys::urus::{LastResult, urus_verdict_t};
use ur_sys::*;

pub fn loader_file() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("libur_loader.so")
}

pub static LOADER: LazyLock<Library> = LazyLock::new(|| Library::open([loader_file()]).unwrap());
pub static UR: LazyLock<Functions> = LazyLock::new(|| Functions::load(&LOADER).unwrap());
pub static LAST: LazyLock<LastResult> = LazyLock::new(|| LastResult::load(&LOADER).unwrap());

/// Calls the loader, and checks the result if one is given.
macro_rules! ur {
    ($function:ident($($argument:expr),*)) => {
        ur!($function($($argument),*) => UR_RESULT_SUCCESS)
    };
    ($function:ident($($argument:expr),*) => $result:expr) => {
        assert_eq!(unsafe { ($crate::rig::UR.$function)($($argument),*) }, $result)
    };
}

/// Calls a function whose last argument receives a handle, and gives that.
macro_rules! make {
    ($function:ident($($argument:expr),*)) => {{
        let mut made = std::ptr::null_mut();
        ur!($function($($argument,)* &mut made));
        made
    }};
}

/// Runs `body` in a child, in an empty folder, and gives what the child wrote to stderr. The child
/// ends with the body, so whatever follows this call happens only in the parent.
pub fn isolated(body: impl FnOnce()) -> String {
    if std::env::var_os("IS_ISOLATED").is_some() {
        body();
        println!("the body ran");
        std::process::exit(0);
    }
    const KEPT: [&str; 4] = ["PATH", "HOME", "XDG_CACHE_HOME", "URUS_PACKAGES"];
    let folder = tempfile::tempdir().unwrap();
    let output = Command::new(std::env::current_exe().unwrap())
        .args([
            std::thread::current().name().unwrap(),
            "--exact",
            "--nocapture",
            "--include-ignored",
        ])
        .current_dir(&folder)
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| KEPT.iter().any(|kept| name == kept)))
        .env("IS_ISOLATED", "")
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{}\n{stderr}", output.status);
    assert!(String::from_utf8_lossy(&output.stdout).contains("the body ran"));
    stderr
}

pub fn set(variable: &str, value: &str) {
    unsafe { std::env::set_var(variable, value) };
}

/// Builds `fake.c` as `file`, with these macros.
pub fn fake(file: &str, macros: &[&str]) {
    std::fs::write("layout.h", layout()).unwrap();
    std::fs::create_dir_all(Path::new(file).parent().unwrap()).unwrap();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/loader/fake.c");
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-w", "-I.", source, "-o", file]);
    assert!(cc.args(macros.iter().map(|it| format!("-D{it}"))).status().unwrap().success());
}

macro_rules! layout {
    (
        loader $own:tt
        $(table $table:ident: $table_ty:ident from $getter:ident {
            $(#[id = $id:ident] $slot:ident: fn $name:ident $parameters:tt;)*
        })*
    ) => {
        /// Each function's place among all slots.
        pub const SLOTS: &[(&str, usize)] =
            &[$($((stringify!($name), offset_of!(ur_dditable_t, $table.$slot) / 8),)*)*];
        const GETTERS: &[(&str, usize, usize)] =
            &[$((stringify!($getter), offset_of!(ur_dditable_t, $table) / 8, size_of::<$table_ty>() / 8)),*];
    };
}

ur_sys::entry_points!(layout);

fn layout() -> String {
    let mut text = format!("#define SLOTS {}\n", SLOTS.len());
    for declaration in DECLARATIONS.iter().copied().flatten() {
        if let Declaration::Value { name, value } = declaration {
            writeln!(text, "#define {name} {value}").unwrap();
        }
    }
    text.extend(SLOTS.iter().map(|(name, slot)| format!("#define {name} {slot}\n")));
    text += "#define EACH_SLOT(X)";
    text.extend(SLOTS.iter().map(|(_, slot)| format!(" X({slot})")));
    text += "\n#define GETTERS";
    text.extend(GETTERS.iter().map(|getter| format!(" GETTER{getter:?}").replace('"', "")));
    text + "\n"
}

/// Builds and force-loads a fake for each list of macros, and initialises the loader.
pub fn start(fakes: &[&[&str]]) -> Vec<ur_adapter_handle_t> {
    let files: Vec<_> = (0..fakes.len()).map(|index| format!("./fake{index}.so")).collect();
    files.iter().zip(fakes).for_each(|(file, macros)| fake(file, macros));
    set("UR_ADAPTERS_FORCE_LOAD", &files.join(","));
    ur!(urLoaderInit(0, null_mut()));
    adapters()
}

pub fn adapters() -> Vec<ur_adapter_handle_t> {
    let (mut adapters, mut count) = (vec![null_mut(); 16], 0);
    ur!(urAdapterGet(16, adapters.as_mut_ptr(), &mut count));
    adapters.truncate(count as usize);
    adapters
}

pub fn platform(adapter: ur_adapter_handle_t) -> ur_platform_handle_t {
    let mut platform = null_mut();
    ur!(urPlatformGet(adapter, 1, &mut platform, null_mut()));
    platform
}

pub fn device(adapter: ur_adapter_handle_t) -> ur_device_handle_t {
    let mut device = null_mut();
    ur!(urDeviceGet(platform(adapter), UR_DEVICE_TYPE_ALL, 1, &mut device, null_mut()));
    device
}

/// Each adapter's name, verdict, and path or reason.
pub fn outcomes() -> Vec<(String, urus_verdict_t, String)> {
    unsafe extern "C" fn add(adapter: *const urus_adapter_t, list: *mut c_void) {
        let urus_adapter_t { name, path, verdict, reason, .. } = unsafe { *adapter };
        let outcome = (text(name), verdict, text(path) + &text(reason));
        unsafe { &mut *list.cast::<Vec<_>>() }.push(outcome);
    }
    let mut list = Vec::new();
    let discovery = Discovery::load(&LOADER).unwrap();
    let result = unsafe { (discovery.urusListAdapters)(add, (&raw mut list).cast()) };
    assert_eq!(result, UR_RESULT_SUCCESS);
    list
}

pub fn last_result(platform: ur_platform_handle_t) -> (ur_result_t, String) {
    let mut message = null();
    (unsafe { (LAST.urGetLastResult)(platform, &mut message) }, text(message))
}

/// The address of one of the first fake's variables.
pub fn variable<T>(name: &str) -> *const T {
    unsafe { Library::open(["./fake0.so"]).unwrap().function(name) }.unwrap()
}

pub fn text(text: *const c_char) -> String {
    unsafe { CStr::from_ptr(text) }.to_str().unwrap().to_owned()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
