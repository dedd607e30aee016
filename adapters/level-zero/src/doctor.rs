//! What `urus doctor` looks at beneath the loader: the GPU's device node and Intel's driver.

use std::fs::{self, OpenOptions};
use std::io::ErrorKind;
use std::path::Path;

use c_api::{Library, env};
use ur_core::Findings;

use crate::device::INTEL;

pub const INSTALL: &str = "for an Intel GPU, install Level Zero's loader and Intel's compute runtime \
    (on Debian and Ubuntu: libze1 and libze-intel-gpu1), or add their folder to LD_LIBRARY_PATH";
pub const UPDATE: &str = "install a newer release of Intel's compute runtime";
pub const UNHIDE: &str = "check that ZE_AFFINITY_MASK does not hide the GPUs";

const DRIVER: &str = "libze_intel_gpu.so.1";
/// Variables with which the loader or the driver shows other devices than the machine has.
const SELECTORS: [&str; 3] =
    ["ZE_AFFINITY_MASK", "ZE_FLAT_DEVICE_HIERARCHY", "ZE_ENABLE_ALT_DRIVERS"];

pub fn investigate(findings: &mut Findings) {
    check_nodes(Path::new("/sys/class/drm"), Path::new("/dev/dri"), findings);
    match Library::open([DRIVER]) {
        Ok(_) => findings.good(format!("{DRIVER} loads")),
        Err(error) => findings.unusable("Intel's GPU driver", &error, INSTALL),
    }
    for variable in SELECTORS {
        if let Some(value) = env::text(variable) {
            findings.good(format!("{variable}={value} decides which GPUs are shown"));
        }
    }
}

/// Tries the render node of each Intel GPU that the kernel lists in `class`.
fn check_nodes(class: &Path, nodes: &Path, findings: &mut Findings) {
    let is_intel = |name: &String| {
        let vendor = fs::read_to_string(class.join(name).join("device/vendor"));
        name.starts_with("renderD") && vendor.is_ok_and(|id| id.trim() == format!("{INTEL:#x}"))
    };
    let entries = fs::read_dir(class).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<_> = names.filter(is_intel).collect();
    names.sort();
    if names.is_empty() {
        let advice = "if the machine has one, load the kernel's i915 or xe module";
        findings.absent(format!("{} lists no Intel GPU", class.display()), advice);
    }
    for node in names.iter().map(|name| nodes.join(name)) {
        match OpenOptions::new().read(true).write(true).open(&node) {
            Ok(_) => findings.good(format!("{} is an Intel GPU, and opens", node.display())),
            Err(error) => findings.problem(
                format!("{} is an Intel GPU, but does not open: {error}", node.display()),
                match error.kind() {
                    ErrorKind::NotFound => "in a container, pass it in with --device /dev/dri",
                    _ => "add this user to the node's group (usually `render`), and log in again",
                },
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use ur_core::sys::urus::*;

    use super::*;

    #[test]
    fn each_intel_render_node_gets_a_verdict() {
        let (class, nodes) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let look = || {
            let mut findings = Findings::default();
            check_nodes(class.path(), nodes.path(), &mut findings);
            findings.0
        };
        let add = |name: &str, vendor: &str| {
            let device = class.path().join(name).join("device");
            fs::create_dir_all(&device).unwrap();
            fs::write(device.join("vendor"), vendor).unwrap();
        };
        add("card0", "0x8086\n");
        add("renderD128", "0x10de\n");
        assert_eq!(look()[0].verdict, URUS_VERDICT_ABSENT);

        for name in ["renderD129", "renderD130", "renderD131"] {
            add(name, "0x8086\n");
        }
        fs::write(nodes.path().join("renderD129"), "").unwrap();
        // Not even root can open a folder for writing.
        fs::create_dir(nodes.path().join("renderD131")).unwrap();
        let [open, missing, refused] = &look()[..] else { panic!("expected three findings") };
        assert_eq!(open.verdict, URUS_VERDICT_GOOD);
        assert!(missing.text.contains("renderD130") && missing.advice.contains("container"));
        assert!(refused.verdict == URUS_VERDICT_PROBLEM && refused.advice.contains("group"));
    }
}
