//! Environment variables, read the same way everywhere.

use std::ffi::OsString;
use std::path::PathBuf;

/// Whether the variable is set at all, even to nothing.
pub fn is_set(name: &str) -> bool {
    std::env::var_os(name).is_some()
}

/// The variable's text without surrounding white space. A blank variable counts as unset.
pub fn text(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?;
    Some(value.to_string_lossy().trim().to_owned()).filter(|text| !text.is_empty())
}

/// Whether a switch is on: set to anything but blank, `0`, `false`, `no` or `off`.
pub fn switch(name: &str) -> bool {
    text(name).is_some_and(|text| !matches!(&*text.to_lowercase(), "0" | "false" | "no" | "off"))
}

/// When something that Urus does unasked is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// The variable is a [switch] that is off.
    Never,
    /// It is unset, or on.
    Worthwhile,
    /// It is `always`, which is for tests.
    Always,
}

/// Reads a switch that is on by default.
pub fn when(name: &str) -> When {
    match text(name) {
        Some(text) if text.eq_ignore_ascii_case("always") => When::Always,
        Some(_) if !switch(name) => When::Never,
        _ => When::Worthwhile,
    }
}

/// The variable's whole number. Anything else is warned of, and counts as unset.
pub fn number(name: &str, default: u64) -> u64 {
    text(name).map_or(default, |text| {
        text.parse().unwrap_or_else(|_| {
            tracing::warn!("{name} is {text:?}, not a number; using {default}");
            default
        })
    })
}

/// A variable that names files or folders. A privileged process never sees one, since its caller
/// could otherwise make it load or overwrite anything.
pub fn trusted(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty() && !is_privileged())
}

/// The user's cache folder: `XDG_CACHE_HOME`, or else `.cache` in the home folder. A relative path
/// is ignored, as the XDG specification says.
pub fn cache_folder() -> Option<PathBuf> {
    let absolute = |name| trusted(name).map(PathBuf::from).filter(|path| path.is_absolute());
    absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")))
}

/// Whether the process runs set-user-ID, set-group-ID or with file capabilities.
pub fn is_privileged() -> bool {
    // SAFETY: `getauxval` only reads the process's auxiliary vector.
    unsafe { libc::getauxval(libc::AT_SECURE) != 0 }
}
