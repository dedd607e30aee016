//! Holds our header, and what we declare of older releases, against Intel's headers.

use std::path::PathBuf;

use c_api::headers::Headers;
use c_api::packages;
use ur_loader_sys::older::{self, ArgumentSetters, Release2025_3, Release2026_0};
use ur_sys::urus::LastResult;

fn check(group: &str, header: &str, declarations: &[&[c_api::Declaration]]) {
    let ours = PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/../include"));
    Headers::new(&format!("#include <{header}>"), [ours, packages::folder(group).join("include")])
        .check(declarations.iter().copied().flatten())
        .unwrap_or_else(|report| panic!("{report}"));
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn our_header_declares_what_we_export() {
    check("sycl", "urus.h", &[LastResult::DECLARATIONS]);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn the_older_entry_points_match_their_releases() {
    let setters = ArgumentSetters::DECLARATIONS;
    check("icpx", "ur_api.h", &[older::DECLARATIONS, setters, Release2025_3::DECLARATIONS]);
    check("sycl-2026.0", "unified-runtime/ur_api.h", &[setters, Release2026_0::DECLARATIONS]);
    check("sycl-2026.1", "unified-runtime/ur_api.h", &[setters, Release2026_0::DECLARATIONS]);
}
