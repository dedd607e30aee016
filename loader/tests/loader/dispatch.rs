//! Every entry point, called from the one list.

use std::ffi::{c_char, c_void};
use std::ptr::null_mut;

use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSymbol};
use ur_sys::*;

use crate::rig::*;

/// An argument of any type: `handle` for a handle or a list of them, 1 for a count, else zeros.
fn argument<T>(ty: &str, handle: &*mut c_void) -> T {
    let word = match ty {
        "u32" => 1,
        _ if ty.contains("native_handle_t") || !ty.ends_with("handle_t") => 0,
        _ if ty.starts_with('*') => std::ptr::from_ref(handle) as usize,
        _ => *handle as usize,
    };
    unsafe { std::mem::transmute_copy(&[word, 0, 0]) }
}

macro_rules! call_all {
    (
        loader $own:tt
        $(table $table:ident: $table_ty:ident from $getter:ident {
            $(#[id = $id:ident] $slot:ident: fn $name:ident($($arg:ident: $ty:ty),* $(,)?);)*
        })*
    ) => {
        /// Calls each function that dispatches, and gives its name, its slot and its result.
        fn call_all(handle: *mut c_void) -> Vec<(&'static str, usize, ur_result_t)> {
            let calls: &[fn(*mut c_void) -> ur_result_t] = &[$($(
                |handle| unsafe { (UR.$name)($(argument::<$ty>(stringify!($ty), &handle)),*) },
            )*)*];
            let calls = SLOTS.iter().zip(calls).filter(|((name, _), _)| *name != "urAdapterGet");
            calls.map(|(&(name, slot), call)| (name, slot, call(handle))).collect()
        }
    };
}

ur_sys::entry_points!(call_all);

#[test]
fn each_call_reaches_its_own_slot_of_its_own_adapter() {
    isolated(|| {
        let adapters = start(&[&[], &["ECHOES"]]);
        let results = call_all(adapters[1].cast());
        assert_eq!(results.len(), 240);
        for (name, slot, result) in results {
            assert_eq!(result.0 as usize, 10000 + slot, "{name}");
        }
        ur!(urAdapterRetain(adapters[0]));
    });
}

#[test]
fn a_null_handle_is_an_error_everywhere() {
    isolated(|| {
        set("UR_LOG_LOADER", "level:quiet");
        for (name, _, result) in call_all(null_mut()) {
            let expected = match name {
                "urEventWait" => UR_RESULT_ERROR_INVALID_EVENT,
                _ => UR_RESULT_ERROR_INVALID_NULL_HANDLE,
            };
            assert_eq!(result, expected, "{name}");
        }
        ur!(urEventWait(1, null_mut()) => UR_RESULT_ERROR_INVALID_NULL_POINTER);
        ur!(urEventWait(0, &null_mut()) => UR_RESULT_ERROR_INVALID_VALUE);
        ur!(urContextCreate(0, &null_mut(), null_mut(), null_mut()) => UR_RESULT_ERROR_INVALID_SIZE);
    });
}

#[test]
fn an_empty_slot_is_unsupported() {
    let stderr = isolated(|| {
        let device = device(start(&[&[]])[0]);
        ur!(urDeviceRetain(device) => UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
    });
    assert_eq!(stderr, "");
}

#[test]
fn every_export_has_upstreams_version() {
    let bytes = std::fs::read(loader_file()).unwrap();
    let file = ElfFile64::<Endianness>::parse(&*bytes).unwrap();
    let versions = file.elf_section_table().versions(file.endian(), &*bytes).unwrap().unwrap();
    let exports: Vec<_> = file.dynamic_symbols().filter(|it| !it.is_undefined()).collect();
    for symbol in &exports {
        let version = versions.version(versions.version_index(file.endian(), symbol.index()));
        assert_eq!(version.unwrap().map(|it| it.name()), Some(&b"LIBUR_LOADER_0.12"[..]));
    }
    let (of_older_releases, our_own) = (6, 3);
    assert_eq!(exports.len(), Functions::DECLARATIONS.len() + of_older_releases + our_own);
}
