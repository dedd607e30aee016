//! Devices, and the properties that all GPUs have in common.

use std::ffi::{CStr, c_char};
use std::fs::File;
use std::io::ErrorKind;

use ur_core::sys::*;
use ur_core::{DeviceProperties, Extras, Features, Findings, ImageLimits};

use crate::Driver;

/// A GPU that a driver found.
pub struct Device<D: Driver> {
    pub(crate) id: i32,
    pub(crate) architecture: D::Architecture,
    pub(crate) facts: Facts,
    /// What else it has. To begin with, that is images in plain memory.
    pub extras: Extras,
}

/// What a driver says of a GPU. See [`DeviceProperties`] and [`Features`] for the meanings.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Facts {
    pub name: String,
    /// The maker's name and PCI id.
    pub vendor: (&'static str, u32),
    pub version: String,
    pub driver_version: String,
    pub uuid: [u8; 16],
    pub pci_address: String,
    pub pci_device_id: Option<u32>,
    pub binary_target: &'static CStr,
    pub integrated: bool,
    pub error_correction: bool,

    pub compute_units: u32,
    pub clock_khz: u32,
    pub sub_group_size: u32,
    pub max_group_size: u32,
    pub max_group_extent: [u32; 3],
    pub max_groups: [u32; 3],
    pub registers_per_group: u32,

    pub global_memory: usize,
    pub local_memory: u32,
    pub constant_memory: u32,
    pub cache_size: u32,
    pub cache_line: u32,
    pub memory_clock_khz: u32,
    pub memory_bus_width: u32,

    pub has_compiler: bool,
    pub shared_memory: bool,
    pub concurrent_shared_access: bool,
    pub system_atomics: bool,
    pub cooperative_launch: bool,
    pub host_registration: bool,
    pub virtual_memory: bool,
}

/// Both vendors take 4 KiB of arguments, of which we keep some for the hidden ones.
const MAX_PARAMETER_BYTES: usize = 4000;
/// The sub-group sizes that programs ask for.
const SUB_GROUP_SIZES: [u32; 4] = [8, 16, 32, 64];

impl<D: Driver> Device<D> {
    /// The device that the driver calls `id`, with its properties.
    pub fn describe(
        id: i32,
        architecture: D::Architecture,
        facts: Facts,
    ) -> (Self, DeviceProperties) {
        let properties = facts.clone().into_properties(D::HAS_NATIVE_OBJECTS);
        let extras = Extras { images: Some(ImageLimits::IN_SOFTWARE), ..Extras::default() };
        (Self { id, architecture, facts, extras }, properties)
    }
}

impl Facts {
    fn into_properties(self, has_native_objects: bool) -> DeviceProperties {
        let mut numbers = vec![
            (UR_DEVICE_INFO_MEMORY_CLOCK_RATE, self.memory_clock_khz / 1000),
            (UR_DEVICE_INFO_MEMORY_BUS_WIDTH, self.memory_bus_width),
            (UR_DEVICE_INFO_MAX_REGISTERS_PER_WORK_GROUP, self.registers_per_group),
        ];
        numbers.extend(self.pci_device_id.map(|id| (UR_DEVICE_INFO_DEVICE_ID, id)));
        DeviceProperties {
            kind: UR_DEVICE_TYPE_GPU,
            name: self.name,
            vendor: self.vendor.0.into(),
            vendor_id: self.vendor.1,
            version: self.version,
            driver_version: self.driver_version,
            uuid: Some(self.uuid),
            pci_address: Some(self.pci_address),
            binary_target: Some(self.binary_target),
            integrated: self.integrated,
            error_correction: self.error_correction,
            compute_units: self.compute_units,
            clock_mhz: self.clock_khz / 1000,
            vector_bytes: 0,
            max_group_size: self.max_group_size as usize,
            max_group_extent: self.max_group_extent.map(|size| size as usize),
            max_groups: self.max_groups.map(|count| count as usize),
            // The compiler cuts a warp up for a kernel that requires narrower ones.
            sub_group_sizes: SUB_GROUP_SIZES
                .into_iter()
                .filter(|&size| size <= self.sub_group_size)
                .collect(),
            max_parameter_bytes: MAX_PARAMETER_BYTES,
            global_memory: self.global_memory as u64,
            max_allocation: self.global_memory as u64,
            local_memory: self.local_memory as usize,
            constant_memory: self.constant_memory.into(),
            cache_size: self.cache_size.into(),
            cache_line: self.cache_line,
            printf_buffer: urus_compiler::report::BYTES,
            driver_spirv_minor: None,
            max_fill_pattern: size_of::<u32>(),
            numbers,
            features: Features {
                spirv: self.has_compiler,
                fp16: true,
                fp64: true,
                atomic64: true,
                shared_memory: self.shared_memory,
                concurrent_shared_access: self.concurrent_shared_access,
                system_atomics: self.system_atomics,
                // Copies take it that no kernel writes pageable memory.
                system_memory: false,
                host_tasks: true,
                cooperative_launch: self.cooperative_launch,
                work_group_memory: true,
                native_handles: has_native_objects,
                draft_graphs: has_native_objects,
                host_registration: self.host_registration,
                peer_access: true,
                ipc_memory: !self.integrated,
                virtual_memory: self.virtual_memory,
            },
        }
    }
}

/// Says whether the kernel driver's device node exists and this user may open it.
pub fn node_findings(findings: &mut Findings, node: &str, if_absent: &str, if_denied: &str) {
    match File::options().read(true).write(true).open(node) {
        Ok(_) => findings.good(format!("{node} can be opened")),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            findings.absent(format!("{node} does not exist"), if_absent);
        }
        Err(error) => findings.problem(format!("{node} cannot be opened: {error}"), if_denied),
    }
}

/// Says that a working driver shows no GPU, and whether one of its `selectors` may be why.
/// `lister` is the vendor's command that lists GPUs.
pub fn no_device_findings(findings: &mut Findings, selectors: &[&str], lister: &str) {
    match selectors.iter().find(|name| c_api::env::is_set(name)) {
        Some(name) => {
            let value = c_api::env::text(name).unwrap_or_default();
            let advice = format!("unset {name}, or name a GPU that {lister} lists");
            findings.absent(format!("the driver shows no GPU, with {name}={value:?}"), &advice);
        }
        None => findings.absent("the driver shows no GPU", &format!("see whether {lister} does")),
    }
}

/// The text in a buffer that a driver filled.
pub fn text_of(buffer: &[c_char]) -> String {
    let bytes: Vec<_> = buffer.iter().map(|&byte| byte as u8).take_while(|&it| it != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use ur_core::sys::urus::*;

    use super::*;

    #[test]
    fn a_node_that_cannot_be_opened_is_told_apart_from_a_missing_one() {
        let mut findings = Findings::default();
        // Not even root may open a folder for writing.
        for node in ["/dev/null", "/dev/no-such-gpu", "/dev"] {
            node_findings(&mut findings, node, "load the driver", "join the group");
        }
        let found: Vec<_> = findings.0.iter().map(|it| (it.verdict, &*it.advice)).collect();
        let absent = (URUS_VERDICT_ABSENT, "load the driver");
        assert_eq!(
            found,
            [(URUS_VERDICT_GOOD, ""), absent, (URUS_VERDICT_PROBLEM, "join the group")]
        );
    }
}
