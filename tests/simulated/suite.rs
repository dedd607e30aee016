//! The conformance suite on each adapter: once as it is, and once with every native call failed.

use std::collections::BTreeSet;
use std::fs;

use serde::Deserialize;

use crate::simulated::machine::{Ended, Machine, mentions};
use crate::simulated::vendors::Vendor;

for_each_vendor!(
    passes,
    passes_with_variants_and_batching_forced,
    survives_the_failure_of_every_call_path
);

/// The cases with this in their names exit with things live, on purpose.
pub const LEAKING: &str = "without_releasing";
/// These cases take long to build, and call the driver as any launch does.
pub const KERNEL_LANGUAGE: [&str; 9] = [
    "language.",
    "collective.",
    "integer.",
    "conversion.",
    "math.",
    "translator.",
    "intrinsic.",
    "pointer.",
    "divergence.",
];
/// Calls whose failure the adapters do not report: an update of a graph, which is then built again,
/// and the clean-ups of HIP's own last error and of compilers' scratch.
const OPTIONAL: [&str; 7] = [
    "cuGraphExecKernelNodeSetParams_v2",
    "hipGetLastError",
    "nvrtcDestroyProgram",
    "amd_comgr_destroy_action_info",
    "amd_comgr_destroy_data_set",
    "amd_comgr_destroy_metadata",
    "amd_comgr_release_data",
];
/// What the runner reports in place of any case, when it cannot open the device.
const NOT_OPENED: [&str; 2] = ["adapter.has_a_device", "worker.opens_the_device"];
/// No vendor has this code, so a diagnostic that holds it is one of the sweep's.
const CODE: &str = "7777777";

#[derive(Deserialize)]
struct Results {
    devices: Vec<Device>,
}

#[derive(Deserialize)]
struct Device {
    cases: Vec<Case>,
}

#[derive(Debug, Deserialize)]
struct Case {
    name: String,
    verdict: String,
    message: String,
    output: String,
}

fn conform(machine: &Machine, arguments: &[&str]) -> (Ended, Vec<Case>) {
    let common = ["conform", "--adapter", machine.vendor.name, "--json", "results.json"];
    let ended = machine.urus(&[&common, arguments].concat());
    let results = serde_json::from_slice(&fs::read(machine.path("results.json")).unwrap());
    let Results { devices } = results.unwrap_or_else(|error| panic!("{error}: {ended:?}"));
    (ended, devices.into_iter().flat_map(|device| device.cases).collect())
}

fn passes(vendor: &'static Vendor) {
    let mut machine = Machine::new(vendor);
    // Where each GPU is on two platforms, this takes both GPUs and both platforms in two runs.
    let devices = machine.steer(vendor.strictest).urus(&["ls"]).stdout.matches("Simulated").count();
    let [first, last] = [0, devices - 1].map(|number| format!("{}:{number}", vendor.name));
    let ended =
        conform(&machine, &["--device", &first, "--device", &last, "--skip", LEAKING]).0.well();
    assert_eq!(ended.stderr, "");
    println!("{}", ended.stdout);
    conform(machine.steer("allow-leaks"), &[LEAKING]).0.well();

    // This one is slow, so only one device is given the memory that it needs.
    let large = conform(machine.steer("memory 16384"), &["--device", &first, "past_4_gib"]).0;
    mentions(&large.well().stdout, &["0 failed, 0 skipped"]);
}

fn passes_with_variants_and_batching_forced(vendor: &'static Vendor) {
    let mut machine = Machine::new(vendor);
    machine.steer("delay 2").set("URUS_VARIANTS", "always").set("URUS_BATCHING", "always");
    let device = format!("{}:0", vendor.name);
    let cases = ["repetition.", "launch.", "group.", "update.", "queue.", "event.", "progress."];
    conform(&machine, &[&["--device", &device][..], &cases].concat()).0.well();
}

/// The test driver fails each path from the adapter into it, the first time that it is taken. The
/// suite then makes the UR call again and goes on, so that its own checks and the count of live
/// objects judge the recovery. A case that cannot go on is run again, and then gets further.
fn survives_the_failure_of_every_call_path(vendor: &'static Vendor) {
    let mut machine = Machine::new(vendor);
    let (folder, device) = (machine.path("sweep"), format!("{}:0", vendor.name));
    // A failure may cost a stream, and beyond four, HIP's share hardware queues and block each other.
    machine.set("GPU_MAX_HW_QUEUES", "16");
    // These make calls when the clock says, and `gpu/adaptation.rs` fails those.
    machine.set("URUS_BATCHING", "0").set("URUS_VARIANTS", "0");
    fs::create_dir(&folder).unwrap();
    machine
        .without_cache()
        .steer(&format!("devices 2; sweep {CODE}; {}", vendor.interpose_on_compiler));
    machine.set("URUS_SIM_SWEEP", &folder).set("URUS_CONFORM_RETRY", CODE);
    let failed_paths = || -> Vec<String> {
        let files = fs::read_dir(&folder).unwrap();
        files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect()
    };

    let (mut left, mut printed) = (Vec::<String>::new(), String::new());
    loop {
        let before = failed_paths().len();
        let mut arguments = vec!["--device", &device];
        arguments
            .extend(KERNEL_LANGUAGE.into_iter().chain([LEAKING]).flat_map(|it| ["--skip", it]));
        arguments.extend(left.iter().map(String::as_str));
        let (ended, cases) = conform(&machine, &arguments);
        assert_eq!(ended.complaints, "", "{}", ended.stdout);
        printed += &ended.stderr;
        printed.extend(cases.iter().flat_map(|case| [&*case.output, &case.message]));

        let failed: Vec<_> = cases.iter().filter(|case| case.verdict == "failed").collect();
        for case in &failed {
            let is_orderly = !case.message.contains("crashed") && !case.message.contains("hung");
            assert!(is_orderly && failed_paths().len() > before, "{case:#?}");
        }
        match failed.last() {
            None => break,
            // The device did not open, so the cases that were left still are.
            Some(case) if NOT_OPENED.contains(&&*case.name) => {}
            Some(_) => left = failed.iter().map(|case| case.name.clone()).collect(),
        }
    }

    let paths = failed_paths();
    let calls: BTreeSet<_> = paths.iter().map(|path| path.split_once('-').unwrap().0).collect();
    let reports = |call: &str| {
        let mut blocks = printed.split("UR ").filter(|block| block.contains(CODE));
        blocks.any(|block| block.contains(call))
    };
    let unreported: Vec<_> =
        calls.iter().filter(|call| !reports(call) && !OPTIONAL.contains(call)).collect();
    assert!(unreported.is_empty(), "{unreported:?} failed, and no diagnostic said so");
    assert!(calls.len() > 40, "only {calls:?} were reached");
    println!("{} paths into {} functions were failed", paths.len(), calls.len());
}
