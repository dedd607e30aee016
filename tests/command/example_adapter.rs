//! The adapter of `docs/writing-an-adapter.md`, used as that page says.

use crate::support::*;

const EXAMPLE: &str = "libur_adapter_example.so";

#[test]
fn it_passes_the_suite() {
    passes_the_suite(EXAMPLE);
}

pub fn passes_the_suite(adapter: &str) {
    let (text, stderr) = exits(0, urus(&["conform", "--adapter"]).arg(built(adapter)));
    let (passed, _) = text.lines().last().unwrap().split_once(" passed, 0 failed").unwrap();
    assert!(passed.parse::<u32>().unwrap() > 90 && stderr.is_empty(), "{text}{stderr}");
}

#[test]
fn doctor_shows_its_finding_and_its_device() {
    let (text, _) = exits(0, urus(&["doctor"]).env("UR_ADAPTERS_FORCE_LOAD", built(EXAMPLE)));
    assert_has(&text, "the example needs no driver\n  native_cpu:0 cpu  Example device");
}
