//! "Not installed" is told apart from "installed but broken".

use c_api::{Library, LoadError};

#[test]
fn an_absent_library_lists_where_it_was_looked_for() {
    let error = Library::open(["libno-such.so.1", "/no/such/libx.so"]).err().unwrap();
    assert_eq!(
        error.to_string(),
        "not installed: looked for libno-such.so.1 on the system's library path, /no/such/libx.so"
    );
}

#[test]
fn a_broken_library_is_reported_unless_a_later_one_loads() {
    let broken = tempfile::NamedTempFile::new().unwrap();
    let error = Library::open([broken.path(), "libno-such.so.1".as_ref()]).err().unwrap();
    assert!(matches!(error, LoadError::Broken { path, .. } if path == broken.path()));
    let library = Library::open([broken.path(), "libm.so.6".as_ref()]).unwrap();
    assert_eq!(library.path().to_str(), Some("libm.so.6"));
}

#[test]
fn a_missing_symbol_is_named() {
    let library = Library::open(["libm.so.6"]).unwrap();
    // SAFETY: the function is never called.
    let error = unsafe { library.function::<extern "C" fn()>("no_such") }.unwrap_err();
    assert_eq!(error.to_string(), "libm.so.6 lacks the symbol no_such");
}
