//! Which of a GPU's two platforms a SYCL program is shown.
//!
//! Such a program takes the first GPU, or all of them. So it sees each once: on the native platform
//! if it has code for that, and else on the portable one. A selector that names a backend gets it.

use std::fs::File;
use std::path::Path;
use std::sync::Once;

use c_api::Library;
use object::{Object, ObjectSection, ReadCache};
use ur_sys::*;

use super::{Adapter, Handle, Platform, PlatformDevice};
use crate::UrAdapter;
use crate::diagnostics::sycl;

const SELECTOR: &str = "ONEAPI_DEVICE_SELECTOR";

/// The platforms that the caller is to see.
pub fn visible<A: UrAdapter>(
    all: &[&'static Handle<Platform<A>>],
) -> Vec<&'static Handle<Platform<A>>> {
    if !sycl::is_client() {
        return all.to_vec();
    }
    if all.iter().any(|it| it.is_portable) {
        load_libsycls_opencl();
    }
    let &[native, portable] = all else { return all.to_vec() };
    let selector = c_api::env::text(SELECTOR).unwrap_or_default();
    let shown = choose(&selector, word_for(native.backend()), has_code_for(native.devices()[0]));
    [native, portable].into_iter().zip(shown).filter_map(|(it, is)| is.then_some(it)).collect()
}

impl<A: UrAdapter> Adapter<A> {
    /// libsycl makes an object of an OpenCL handle only if some adapter is of that backend. It takes
    /// the first, which is Intel's if that has a device.
    pub fn backend(&self) -> ur_backend_t {
        let is_portable = || matches!(self.visible_platforms(), [only] if only.is_portable);
        if sycl::is_client() && is_portable() { UR_BACKEND_OPENCL } else { A::IDENTITY.backend }
    }
}

/// libsycl and dpctl pass a portable platform's handles to one of these, and fail unless it is
/// loaded already. None is, if Intel's OpenCL adapter has been left out.
fn load_libsycls_opencl() {
    // Intel's libOpenCL has no search path to the compiler's libraries, so they come first.
    let needed = ["libintlc.so.5", "libsvml.so", "libirng.so", "libimf.so"];
    for libsycl in c_api::loaded_files().iter().filter(|file| file.contains("/libsycl")) {
        for name in needed.into_iter().chain(["libOpenCL.so.1", "libur_adapter_opencl.so.0"]) {
            _ = Library::open([Path::new(libsycl).with_file_name(name)]);
        }
    }
}

/// Whether to show the native platform, whose backend is `native`, and the portable one.
fn choose(selector: &str, native: &str, has_native_code: bool) -> [bool; 2] {
    let selector = selector.to_ascii_lowercase().replace(char::is_whitespace, "");
    // The terms that name a backend, and may mean its GPUs.
    let devices_of = |backend: String| {
        let terms =
            selector.split(';').filter_map(move |it| it.strip_prefix(&backend)?.strip_prefix(':'));
        terms.filter(|devices| *devices != "cpu")
    };
    let backends = [native, "opencl"];
    let is_named = backends.map(|it| devices_of(it.into()).next().is_some());
    let is_discarded =
        backends.map(|it| devices_of(format!("!{it}")).any(|it| ["*", "gpu"].contains(&it)));
    let prefers_native = is_discarded[1] || has_native_code && !is_discarded[0];
    [is_named[0] || prefers_native, is_named[1] || !prefers_native]
}

fn word_for(backend: ur_backend_t) -> &'static str {
    if backend == UR_BACKEND_CUDA { "cuda" } else { "hip" }
}

/// Whether the program or a library of its has kernels that this platform's device can run. DPC++
/// names the section that holds them after their target.
fn has_code_for<A: UrAdapter>(device: &PlatformDevice<A>) -> bool {
    let target = match device.properties.binary_target {
        Some(native) if !device.platform.offers_spirv() => native,
        _ => UR_DEVICE_BINARY_TARGET_SPIRV64,
    };
    let target = target.to_string_lossy();
    let has_section = |path: &str| {
        let data =
            ReadCache::new(File::open(if path.is_empty() { "/proc/self/exe" } else { path }).ok()?);
        let file = object::File::parse(&data).ok()?;
        Some(file.sections().any(|it| it.name().is_ok_and(|name| name.contains(&*target))))
    };
    c_api::loaded_files().iter().any(|path| has_section(path) == Some(true))
}

/// Says once why a SYCL program is about to find no kernel for a GPU, if a selector is the cause.
pub fn explain_lack_of_code<A: UrAdapter>(device: &PlatformDevice<A>) {
    static ONCE: Once = Once::new();
    let has_two = A::IDENTITY.native_platform.and(A::IDENTITY.portable_platform).is_some();
    ONCE.call_once(|| {
        if !has_two || !sycl::is_client() || has_code_for(device) {
            return;
        }
        let (name, native) = (device.platform.name, word_for(A::IDENTITY.backend));
        let cure = match (device.platform.is_portable, device.properties.features.spirv) {
            (true, _) => format!("it has no SPIR-V; set {SELECTOR}={native}:gpu"),
            (false, true) => format!("it was not built for {native}; set {SELECTOR}=opencl:gpu"),
            (false, false) => "there is no compiler for its SPIR-V; `urus doctor` says why".into(),
        };
        tracing::warn!("this program cannot run on the platform \"{name}\", since {cure}");
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_is_shown_once_unless_a_selector_names_its_other_platform() {
        const NATIVE: [bool; 2] = [true, false];
        const PORTABLE: [bool; 2] = [false, true];
        for (selector, with_spirv_only, with_native_code) in [
            ("", PORTABLE, NATIVE),
            ("*:gpu", PORTABLE, NATIVE),
            ("opencl:cpu;*:gpu", PORTABLE, NATIVE),
            ("!opencl:cpu", PORTABLE, NATIVE),
            ("hip:*;*:0", PORTABLE, NATIVE),
            ("!cuda:*", PORTABLE, PORTABLE),
            ("!OpenCL:GPU", NATIVE, NATIVE),
            (" CUDA : 0 ;", [true, true], NATIVE),
            ("opencl:gpu", PORTABLE, [true, true]),
        ] {
            let shown = [false, true].map(|has| choose(selector, "cuda", has));
            assert_eq!(shown, [with_spirv_only, with_native_code], "{selector:?}");
        }
    }
}
