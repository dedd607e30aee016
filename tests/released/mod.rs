//! Programs written against a release keep working.
//!
//! `0.1.0/` has that release's examples, at the paths that they had, and they are never edited. Its
//! two manifests build them against today's crates, and `cargo test` runs its doctest.

use crate::command::example_adapter::passes_the_suite;
use crate::command::installing::build_and_run_c_example;
use crate::support::*;

const RELEASE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/released/0.1.0");

#[test]
fn the_copies_are_as_released() {
    exits(0, clean("sha256sum").args(["--check", "--strict", "SHA256SUMS"]).current_dir(RELEASE));
}

#[test]
fn the_example_adapter_passes_todays_suite() {
    passes_the_suite("libreleased_adapter.so");
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn the_c_example_builds_and_runs() {
    build_and_run_c_example(&format!("{RELEASE}/packaging/example"));
}
