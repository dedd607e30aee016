//! The header check passes what matches and names what does not.

use c_api::headers::Headers;

#[allow(dead_code, non_camel_case_types)]
mod ours {
    use std::ffi::{c_char, c_void};

    c_api::declare! {
        aliases { callback_t = Option<unsafe extern "C" fn(*mut c_void)>; }
        enums { status_t: i32 { OK = 0, BAD = -1 } }
        structs { pair_t { r#type: u32, names: [*const c_char; 2] } }
    }
    c_api::functions! {
        pub struct Functions {
            fn swap(pair: *mut pair_t, done: callback_t) -> status_t;
        }
    }
}

const THEIRS: &str = "
    typedef void (*callback_t)(void *);
    typedef enum { OK = 0, BAD = -1, NEWER } status_t;
    typedef struct { uint32_t type; const char *names[2]; } pair_t;
    status_t swap(pair_t *pair, callback_t done);";

fn check(header: &str) -> Result<(), String> {
    Headers::new(header, []).check(ours::DECLARATIONS.iter().chain(ours::Functions::DECLARATIONS))
}

#[test]
fn matching_declarations_pass() {
    check(THEIRS).unwrap();
}

#[test]
fn each_kind_of_mismatch_is_named() {
    for (right, wrong, named) in [
        ("BAD = -1", "BAD = -2", "(BAD)"),
        ("uint32_t type;", "uint32_t added, type;", "offsetof(pair_t, type)"),
        ("uint32_t type", "float type", "->type"),
        ("names[2]", "names[3]", "sizeof(pair_t)"),
        ("pair_t *pair", "const pair_t *pair", "&swap"),
        ("(void *)", "(int)", "callback_t"),
    ] {
        let report = check(&THEIRS.replace(right, wrong)).unwrap_err();
        assert!(report.contains(named), "{wrong}: {report}");
    }
}

#[test]
fn enumerators_are_listed() {
    let names = Headers::new(THEIRS, []).enumerators_beside("BAD");
    assert_eq!(Vec::from_iter(names), ["BAD", "NEWER", "OK"]);
}
