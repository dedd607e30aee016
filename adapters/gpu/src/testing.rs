//! What both vendors' tests need.

use std::collections::BTreeSet;

use c_api::Declaration;
use c_api::headers::Headers;
use ur_core::VendorLibrary;
use ur_core::sys::UR_RESULT_ERROR_UNKNOWN;

/// Holds a table of codes against the vendor's enums: those of its first two codes, as HSA has two.
/// `no_codes` are the members that are no failure, or a second name for one. Only the codes in
/// `generic` may become `UNKNOWN`.
pub fn assert_maps_every_code(
    library: &VendorLibrary,
    headers: &Headers,
    no_codes: &[&str],
    generic: &[&str],
) {
    let members = library.codes.iter().take(2).map(|code| code.name);
    let theirs = members.flat_map(|member| headers.enumerators_beside(member));
    let theirs: BTreeSet<_> = theirs.filter(|name| !no_codes.contains(&&**name)).collect();
    let ours: BTreeSet<_> = library.codes.iter().map(|code| code.name.to_owned()).collect();
    let differing: Vec<_> = theirs.symmetric_difference(&ours).collect();
    assert!(differing.is_empty(), "in only the header or the table: {differing:?}");

    let value = |code: &ur_core::VendorCode| Declaration::Value {
        name: code.name,
        value: code.value.into(),
    };
    let values: Vec<_> = library.codes.iter().map(value).collect();
    headers.check(&values).unwrap_or_else(|report| panic!("{report}"));

    let unknown = library.codes.iter().filter(|code| code.result == UR_RESULT_ERROR_UNKNOWN);
    assert_eq!(unknown.map(|code| code.name).collect::<Vec<_>>(), generic);
}
