//! Holds our ABI against Intel's installed headers, in both directions.

use std::collections::BTreeSet;

use c_api::headers::Headers;
use c_api::{Declaration, packages};
use ur_sys::*;

fn headers() -> Headers {
    Headers::new("#include <unified-runtime/ur_ddi.h>", [packages::folder("sycl").join("include")])
}

fn declarations() -> impl Iterator<Item = &'static Declaration> {
    DECLARATIONS.iter().copied().flatten()
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn every_function_slot_value_size_and_offset_matches() {
    headers().check(declarations()).unwrap_or_else(|report| panic!("{report}"));
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn nothing_in_the_headers_is_missing() {
    let mut ours = BTreeSet::new();
    for declaration in declarations() {
        let (Declaration::Type { name, .. }
        | Declaration::Alias { name, .. }
        | Declaration::Value { name, .. }
        | Declaration::Record { name, .. }
        | Declaration::Function { name, .. }) = declaration;
        ours.insert(*name);
        if let Declaration::Record { fields, .. } = declaration {
            ours.extend(fields.iter().map(|field| field.name));
        }
    }
    // Left out on purpose: enum padding, opaque tags, names of slot types, the enums behind the
    // `_flags_t` integers, and the argument packs of upstream's own tracing.
    let is_left_out = |name: &str| {
        ["_FORCE_UINT32", "_t_", "_flag_t", "_params_t"].iter().any(|end| name.ends_with(end))
            || name.starts_with("ur_pfn")
    };
    let tokens = headers().tokens();
    let missing: BTreeSet<_> = tokens
        .windows(2)
        .filter(|pair| match pair[0].as_str() {
            name if name.starts_with("pfn") => pair[1] == ";",
            name => name.starts_with("ur") || name.starts_with("UR_"),
        })
        .map(|pair| pair[0].as_str())
        .filter(|name| !ours.contains(name) && !is_left_out(name))
        .collect();
    assert_eq!(missing, BTreeSet::new());
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn binary_target_names_match() {
    let ours = [
        ("UNKNOWN", UR_DEVICE_BINARY_TARGET_UNKNOWN),
        ("SPIRV64", UR_DEVICE_BINARY_TARGET_SPIRV64),
        ("SPIRV64_GEN", UR_DEVICE_BINARY_TARGET_SPIRV64_GEN),
        ("NVPTX64", UR_DEVICE_BINARY_TARGET_NVPTX64),
        ("AMDGCN", UR_DEVICE_BINARY_TARGET_AMDGCN),
    ];
    for (name, text) in ours {
        let preamble =
            format!("#include <unified-runtime/ur_api.h>\n@ UR_DEVICE_BINARY_TARGET_{name}");
        let tokens = Headers::new(&preamble, [packages::folder("sycl").join("include")]).tokens();
        let expansion = tokens.rsplit(|token| token == "@").next().unwrap().concat();
        assert_eq!(expansion, format!("{text:?}"));
    }
}

#[test]
fn there_are_251_entry_points_in_26_tables() {
    assert_eq!(Functions::DECLARATIONS.len(), 251);
    assert_eq!(TableGetters::DECLARATIONS.len(), 26);
}
