//! The feature matrix in the manual is what the adapters say.

use crate::simulated::machine::Machine;
use crate::simulated::vendors::Vendor;

for_each_vendor!(agrees_with_the_manual);

const MANUAL: &str = include_str!("../../docs/conformance.md");

/// Each cell of the matrix in `text`, as its feature, its device and its content.
fn cells(text: &str) -> Vec<[&str; 3]> {
    let lines = text.lines().skip_while(|line| !line.starts_with("| feature "));
    let mut rows = lines
        .take_while(|line| line.starts_with('|'))
        .map(|line| line.trim_matches('|').split('|').map(str::trim).collect::<Vec<_>>());
    let devices = rows.next().expect("there is no matrix");
    let row = |row: Vec<_>| Vec::from_iter((1..row.len()).map(|i| [row[0], devices[i], row[i]]));
    rows.skip(1).flat_map(row).collect()
}

fn agrees_with_the_manual(vendor: &'static Vendor) {
    let adapters = ["--adapter", "host", "--adapter", vendor.name];
    let arguments = [&["conform", "--matrix", "adapter.counts"][..], &adapters].concat();
    let stdout = Machine::new(vendor).urus(&arguments).well().stdout;
    let (found, documented) = (cells(&stdout), cells(MANUAL));
    let wrong: Vec<_> = found.iter().filter(|cell| !documented.contains(cell)).collect();
    assert!(!found.is_empty() && wrong.is_empty(), "the manual lacks {wrong:?} of\n{stdout}");
}
