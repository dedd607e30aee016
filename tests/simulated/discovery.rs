//! Machines on which an adapter has no device, and what `urus doctor` says of them.

use std::fs;

use crate::simulated::machine::{Ended, Machine, mentions};
use crate::simulated::vendors::{HIP, HSA, Vendor, loader_file};

for_each_vendor!(
    a_healthy_machine,
    no_driver,
    no_device_is_no_error,
    a_driver_that_fails_to_start,
    a_driver_that_lacks_a_symbol,
    a_selector_that_hides_the_devices;
    a_driver_that_is_too_old,
);

/// A machine on which every adapter is loaded, so that the host's stands beside the vendor's.
fn machine(vendor: &'static Vendor) -> Machine {
    let mut machine = Machine::new(vendor);
    machine.unset("UR_ADAPTERS_FORCE_LOAD");
    // But for the one that would take over from HIP.
    if vendor.name == HIP.name {
        let host = ::urus::libraries::adapter(::urus::libraries::folder(), "native_cpu");
        let both = format!("{},{}", HIP.adapter_file().display(), host.display());
        machine.set("UR_ADAPTERS_FORCE_LOAD", both);
    }
    machine
}

/// Demands that the host adapter is the only one with a device, and that it works. Gives what an
/// ordinary run prints, and the doctor's report.
fn only_the_host_works(machine: &Machine) -> (String, Ended) {
    let listing = machine.urus(&["ls"]).well();
    assert!(!listing.stdout.contains("Simulated"), "{}", listing.stdout);
    let run =
        machine.urus(&["conform", "--loader", loader_file().to_str().unwrap(), "usm.a"]).well();
    (run.stderr, machine.urus(&["doctor"]))
}

/// Replaces the driver by a copy in which `symbol` has another name.
fn remove_symbol(machine: &Machine, symbol: &str) {
    let file = machine.path("lib").join(machine.vendor.driver);
    let mut library = fs::read(&file).unwrap();
    let name = format!("\0{symbol}\0");
    let place = library.windows(name.len()).position(|bytes| bytes == name.as_bytes()).unwrap();
    library[place + 1] = b'_';
    // Through this name the whole driver could be loaded after all.
    _ = fs::remove_file(machine.path("lib/libamd_comgr.so.3"));
    fs::remove_file(&file).unwrap();
    fs::write(file, library).unwrap();
}

fn a_healthy_machine(vendor: &'static Vendor) {
    let report = machine(vendor).urus(&["doctor"]).well();
    mentions(&report.stdout, &["Simulated", "problems: 0"]);
    assert_eq!(report.stderr, "");
}

fn no_driver(vendor: &'static Vendor) {
    let machine = machine(vendor);
    fs::remove_file(machine.path("lib").join(vendor.driver)).unwrap();
    let (printed, report) = only_the_host_works(&machine);
    assert_eq!(printed, "");
    mentions(&report.well().stdout, &["not installed", vendor.driver, "try:"]);
}

fn no_device_is_no_error(vendor: &'static Vendor) {
    let (printed, report) = only_the_host_works(machine(vendor).steer("devices 0"));
    assert_eq!(printed, "");
    mentions(&report.well().stdout, &["no GPU", "problems: 0"]);
}

fn a_driver_that_fails_to_start(vendor: &'static Vendor) {
    let code = vendor.adapter_specific[0];
    let command = format!("fail {} {code} always", vendor.initialize);
    let (printed, report) = only_the_host_works(machine(vendor).steer(&command));
    mentions(&printed, &[vendor.initialize]);
    mentions(&report.stdout, &["PROBLEM", vendor.initialize, &code.to_string()]);
    assert_eq!(report.status.code(), Some(1));
}

fn a_driver_that_lacks_a_symbol(vendor: &'static Vendor) {
    if let Some(optional) = vendor.optional {
        let machine = machine(vendor);
        remove_symbol(&machine, optional);
        machine.urus(&["conform", "--adapter", vendor.name, "usm.a"]).well();
    }
    let machine = machine(vendor);
    remove_symbol(&machine, vendor.required);
    let (printed, report) = only_the_host_works(&machine);
    mentions(&printed, &[vendor.driver, vendor.required]);
    mentions(&report.stdout, &["PROBLEM", &format!("lacks the symbol {}", vendor.required)]);
}

fn a_driver_that_is_too_old(vendor: &'static Vendor) {
    let (call, version, name) = vendor.too_old.unwrap();
    let (_, report) =
        only_the_host_works(machine(vendor).steer(&format!("answer {call} {version}")));
    mentions(&report.stdout, &["PROBLEM", "too old", name]);
}

fn a_selector_that_hides_the_devices(vendor: &'static Vendor) {
    let mut machine = machine(vendor);
    let report = machine.set("ONEAPI_DEVICE_SELECTOR", "*:cpu").urus(&["doctor"]).well();
    mentions(
        &report.stdout,
        &[
            "ONEAPI_DEVICE_SELECTOR=*:cpu hides",
            &format!("{}:0", vendor.name.replace("hsa", "hip")),
        ],
    );
    for selector in ["!*:cpu", "!opencl:fpga"] {
        let listing = machine.set("ONEAPI_DEVICE_SELECTOR", selector).urus(&["ls"]).well();
        mentions(&listing.stdout, &["Simulated"]);
    }
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn the_doctor_asks_hsa_for_agents_and_isas() {
    let report = machine(&HSA).steer("devices 2").urus(&["doctor"]).well();
    mentions(&report.stdout, &["amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-", "amdhsa--gfx1100"]);
}
