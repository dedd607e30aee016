//! What a SYCL program expects of a failure, where other clients expect something else.

use std::io::Write;

use c_api::Library;

use super::Error;

/// Whether our caller is a SYCL runtime.
pub(crate) fn is_client() -> bool {
    let names = ["libsycl.so.9", "libsycl.so.8", "libsycl-preview.so.9", "libsycl-preview.so.8"];
    names.into_iter().any(|name| Library::loaded(name).is_some())
}

/// SYCL's assert extension ends the program. An error would not: libsycl drops those that it gets
/// in a destructor, such as a buffer's.
pub(crate) fn abort_for_assertion(assertion: &Error) {
    if is_client() {
        let _ = writeln!(std::io::stderr(), "{}", super::report::as_text(&assertion.to_string()));
        std::process::abort();
    }
}
