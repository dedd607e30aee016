//! Finds HIP, its GPUs and comgr, and says what is missing.

use std::ffi::c_int;
use std::path::PathBuf;
use std::sync::OnceLock;

use c_api::{Library, LoadError};
use hip_sys::*;
use ur_core::sys::*;
use ur_core::{DeviceProperties, Error, Findings, Purpose, Result};
use ur_gpu::{Device, Facts, ask, driver_call, no_device_findings, text_of};
use ur_rocm::advice::INSTALL_ROCM;
use ur_rocm::{claim, compiler, has_amd_gpu};
use urus_comgr::rocm;

use crate::api::{self, Status, check, status};
use crate::driver::Hip;
use crate::{Adapter, textures};

const LIBRARIES: [&str; 2] = ["libamdhip64.so.7", "libamdhip64.so.6"];
/// These are tried so that a release that we cannot use can be named.
const OTHER_LIBRARIES: [&str; 2] = ["libamdhip64.so.5", "libamdhip64.so"];

/// HIP's major and minor version, once it is known.
pub static VERSION: OnceLock<(u32, u32)> = OnceLock::new();

/// HIP writes its version as `major * 10^7 + minor * 10^5 + patch`.
fn split_version(number: c_int) -> (u32, u32) {
    (number as u32 / 10_000_000, number as u32 / 100_000 % 100)
}

type Loaded = std::result::Result<String, LoadError>;

/// Loads the first of these that we can use, and gives its name. Failing that, it explains the
/// first that is there.
fn load(files: impl Iterator<Item = PathBuf>, findings: &mut Findings) -> Loaded {
    let (mut tried, mut refusal) = (Vec::new(), None);
    for file in files {
        match Library::open([file]).and_then(|library| adopt(&library, findings)) {
            Ok(name) => return Ok(name),
            Err(LoadError::NotInstalled { tried: file }) => tried.extend(file),
            Err(error) => _ = refusal.get_or_insert(error),
        }
    }
    Err(refusal.unwrap_or(LoadError::NotInstalled { tried }))
}

fn adopt(library: &Library, findings: &mut Findings) -> Loaded {
    let (any, mut number) = (AnyHip::load(library)?, 0);
    let broken = |reason| LoadError::Broken { path: library.path().to_owned(), reason };
    // SAFETY: the output is a local.
    let asked = unsafe { (any.hipDriverGetVersion)(&mut number) };
    if asked != hipSuccess {
        let error =
            Error::native::<Adapter>(Status::Hip(asked), "hipDriverGetVersion", Purpose::General);
        return Err(broken(error.to_string()));
    }
    let (major, minor) = split_version(number);
    let name = format!("HIP {major}.{minor}");
    if !(6..=7).contains(&major) {
        let age = if major < 6 { "too old" } else { "too new" };
        return Err(broken(format!("it is {name}, which is {age}: ROCm 6 or 7 is needed")));
    }
    api::load(library)?;
    rocm::prefer_beside(library.path());
    compiler::match_hip(*VERSION.get_or_init(|| (major, minor)));
    findings.good(format!("{} is {name}", library.path().display()));
    Ok(name)
}

pub fn discover(findings: &mut Findings) -> Result<Vec<(Device<Hip>, DeviceProperties)>> {
    if claim::is_taken(findings) {
        return Ok(Vec::new());
    }
    // An old HIP that came with some package is not worth loading, or a warning, without a GPU.
    let others = if has_amd_gpu() { &OTHER_LIBRARIES[..] } else { &[] };
    // One that the program has loaded comes first, since a process cannot have two. An old one
    // comes last, since it would bring an HSA runtime that a newer one could not replace.
    let loaded = LIBRARIES.into_iter().filter(|name| Library::loaded(name).is_some());
    let files = loaded.map(PathBuf::from).chain(rocm::files(&LIBRARIES)).chain(rocm::files(others));
    let driver = match load(files, findings) {
        Ok(name) => name,
        Err(error) => {
            findings.unusable("AMD's HIP runtime", &error, INSTALL_ROCM);
            return Ok(Vec::new());
        }
    };
    // Counting starts the runtime too.
    let mut count = 0;
    let counted = status!(hipGetDeviceCount(&mut count));
    if counted == hipErrorNoDevice {
        let selectors = ["HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"];
        no_device_findings(findings, &selectors, "rocminfo");
        return Ok(Vec::new());
    }
    check(counted, "hipGetDeviceCount", Purpose::General)?;
    textures::use_if_all_devices_can(count)?;
    let devices = (0..count).map(|id| describe(id, &driver)).collect::<Result<_>>()?;
    claim::take();
    Ok(devices)
}

fn describe(id: c_int, driver: &str) -> Result<(Device<Hip>, DeviceProperties)> {
    let device: hipDeviceProp_tR0600 = ask!(hipGetDevicePropertiesR0600(_, id))?;
    let mut pci_address = [0; 32];
    driver_call!(hipDeviceGetPCIBusId(pci_address.as_mut_ptr(), pci_address.len() as c_int, id))?;
    let virtual_memory = hipDeviceAttributeVirtualMemoryManagementSupported;
    let architecture = text_of(&device.gcnArchName);

    let facts = Facts {
        name: text_of(&device.name),
        vendor: ("AMD Corporation", 0x1002),
        version: architecture.clone(),
        driver_version: driver.to_owned(),
        uuid: device.uuid.bytes.map(|byte| byte as u8),
        pci_address: text_of(&pci_address),
        // HIP's `pciDeviceID` is the slot, and not the product.
        pci_device_id: None,
        binary_target: UR_DEVICE_BINARY_TARGET_AMDGCN,
        integrated: device.integrated != 0,
        error_correction: device.ECCEnabled != 0,

        compute_units: device.multiProcessorCount as u32,
        clock_khz: device.clockRate as u32,
        sub_group_size: device.warpSize as u32,
        max_group_size: device.maxThreadsPerBlock as u32,
        max_group_extent: device.maxThreadsDim.map(|size| size as u32),
        max_groups: device.maxGridSize.map(|count| count as u32),
        registers_per_group: device.regsPerBlock as u32,

        global_memory: device.totalGlobalMem,
        local_memory: device.sharedMemPerBlock as u32,
        constant_memory: u32::try_from(device.totalConstMem).unwrap_or(u32::MAX),
        cache_size: device.l2CacheSize as u32,
        cache_line: 64,
        memory_clock_khz: device.memoryClockRate as u32,
        memory_bus_width: device.memoryBusWidth as u32,

        has_compiler: compiler::is_installed(),
        // A GPU that cannot migrate pages gets managed memory too: HIP keeps it on the host.
        shared_memory: true,
        concurrent_shared_access: device.concurrentManagedAccess != 0,
        system_atomics: device.hostNativeAtomicSupported != 0,
        cooperative_launch: device.cooperativeLaunch != 0,
        host_registration: true,
        virtual_memory: ask!(hipDeviceGetAttribute(_, virtual_memory, id))? != 0,
    };
    let limits = textures::limits(&device, &architecture);
    let (mut described, properties) = Device::describe(id, architecture, facts);
    described.extras.default_stream = true;
    if textures::are_in_use() {
        described.extras.images = Some(limits);
    }
    Ok((described, properties))
}

pub fn investigate(findings: &mut Findings) {
    if VERSION.get().is_none()
        && !has_amd_gpu()
        && let Err(error @ LoadError::Broken { .. }) = load(rocm::files(&OTHER_LIBRARIES), findings)
    {
        findings.absent(error, INSTALL_ROCM);
    }
    ur_rocm::investigate(findings);
    if VERSION.get().is_some() {
        crate::maths::MATHS.investigate(findings);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn versions_are_not_read_as_cuda_writes_them() {
        assert_eq!([60_342_134, 70_125_424].map(super::split_version), [(6, 3), (7, 1)]);
    }
}
