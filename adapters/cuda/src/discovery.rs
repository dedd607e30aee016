//! Finds the driver, its GPUs and NVRTC, and says what is missing.

use std::collections::BTreeSet;
use std::ffi::c_int;
use std::sync::OnceLock;

use c_api::LoadError;
use cuda_sys::*;
use ur_core::sys::*;
use ur_core::{DeviceProperties, Error, Extras, Findings, Purpose, Result};
use ur_gpu::{Device, Facts, ask, driver_call, no_device_findings, node_findings, text_of};
use urus_nvrtc::Nvrtc;

use crate::api::{self, LIBRARY, check, status};
use crate::driver::Cuda;
use crate::textures;

/// The oldest driver that we work with, as `cuDriverGetVersion` writes it.
const OLDEST_DRIVER: c_int = 12_000;
const INSTALL_DRIVER: &str = "on a machine with an NVIDIA GPU, install NVIDIA's driver, version \
    525 or newer; in a container, also pass the GPU in (docker run --gpus all)";
const INSTALL_NVRTC: &str = "install a CUDA toolkit and set CUDA_HOME, or run `pip install \
    nvidia-cuda-nvrtc`; its major version must not be newer than the driver's, and a GPU before \
    sm_75 needs version 12 (`pip install nvidia-cuda-nvrtc-cu12`)";

/// The driver's major version, once it is known.
pub static DRIVER_MAJOR: OnceLock<u32> = OnceLock::new();

/// The compute capability of each GPU.
static ARCHITECTURES: OnceLock<BTreeSet<u32>> = OnceLock::new();

type Found = std::result::Result<Nvrtc, LoadError>;

/// A machine needs at most two: one for old GPUs, and one for the rest.
fn find_nvrtc(architecture: u32) -> &'static Found {
    static FOUND: [OnceLock<Found>; 2] = [const { OnceLock::new() }; 2];
    let driver = DRIVER_MAJOR.get().copied();
    FOUND[usize::from(is_old(architecture))].get_or_init(|| Nvrtc::find_for(architecture, driver))
}

/// Whether the newest NVRTC that the driver takes has dropped this GPU.
fn is_old(architecture: u32) -> bool {
    let newest_for =
        |architecture| urus_nvrtc::newest_for(architecture, DRIVER_MAJOR.get().copied());
    newest_for(architecture) < newest_for(u32::MAX)
}

pub fn nvrtc(architecture: u32) -> Result<&'static Nvrtc> {
    find_nvrtc(architecture).as_ref().map_err(no_compiler)
}

#[track_caller]
pub fn no_compiler(error: &LoadError) -> Error {
    Error::new(UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE, format_args!("NVRTC: {error}"))
        .advise(INSTALL_NVRTC)
}

pub fn discover(findings: &mut Findings) -> Result<Vec<(Device<Cuda>, DeviceProperties)>> {
    if let Err(error) = api::load() {
        findings.unusable("NVIDIA's driver", &error, INSTALL_DRIVER);
        return Ok(Vec::new());
    }
    let count = match status!(cuInit(0)) {
        CUDA_ERROR_STUB_LIBRARY => {
            findings.absent(
                format!("{LIBRARY} is the CUDA toolkit's stub, not a driver"),
                "take the toolkit's stubs folder off LD_LIBRARY_PATH",
            );
            return Ok(Vec::new());
        }
        CUDA_ERROR_NO_DEVICE => 0,
        other => {
            check(other, "cuInit", Purpose::General).and_then(|()| ask!(cuDeviceGetCount(_)))?
        }
    };
    let version: c_int = ask!(cuDriverGetVersion(_))?;
    let driver = format!("CUDA {}.{}", version / 1000, version % 1000 / 10);
    if version < OLDEST_DRIVER {
        let text = format!("{LIBRARY} is for {driver}, which is too old: CUDA 12.0 is needed");
        findings.problem(text, INSTALL_DRIVER);
        return Ok(Vec::new());
    }
    findings.good(format!("{LIBRARY} is for {driver}"));
    DRIVER_MAJOR.get_or_init(|| version as u32 / 1000);

    if count == 0 {
        no_device_findings(findings, &["CUDA_VISIBLE_DEVICES"], "nvidia-smi");
    }
    let mut architectures = BTreeSet::new();
    let one = |ordinal| describe(ask!(cuDeviceGet(_, ordinal))?, &driver, &mut architectures);
    let devices = (0..count).map(one).collect();
    ARCHITECTURES.get_or_init(|| architectures);
    devices
}

fn describe(
    device: CUdevice,
    driver: &str,
    architectures: &mut BTreeSet<u32>,
) -> Result<(Device<Cuda>, DeviceProperties)> {
    let number = |which| ask!(cuDeviceGetAttribute(_, which, device)).map(|it: c_int| it as u32);
    let flag = |which| number(which).map(|value| value != 0);
    let (mut name, mut pci_address) = ([0; 256], [0; 32]);
    driver_call!(cuDeviceGetName(name.as_mut_ptr(), name.len() as c_int, device))?;
    driver_call!(cuDeviceGetPCIBusId(
        pci_address.as_mut_ptr(),
        pci_address.len() as c_int,
        device
    ))?;
    let uuid: CUuuid = ask!(cuDeviceGetUuid_v2(_, device))?;
    let major = number(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
    let minor = number(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    let architecture = major * 10 + minor;
    architectures.insert(architecture);

    let facts = Facts {
        name: text_of(&name),
        vendor: ("NVIDIA Corporation", 0x10de),
        version: format!("{major}.{minor}"),
        driver_version: driver.to_owned(),
        uuid: uuid.bytes.map(|byte| byte as u8),
        pci_address: text_of(&pci_address),
        // Drivers before 12.8 do not know it. The vendor's id is in the low half.
        pci_device_id: number(CU_DEVICE_ATTRIBUTE_GPU_PCI_DEVICE_ID).ok().map(|ids| ids >> 16),
        binary_target: UR_DEVICE_BINARY_TARGET_NVPTX64,
        integrated: flag(CU_DEVICE_ATTRIBUTE_INTEGRATED)?,
        error_correction: flag(CU_DEVICE_ATTRIBUTE_ECC_ENABLED)?,

        compute_units: number(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        clock_khz: number(CU_DEVICE_ATTRIBUTE_CLOCK_RATE)?,
        sub_group_size: number(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
        max_group_size: number(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
        max_group_extent: [
            number(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
            number(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?,
            number(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?,
        ],
        max_groups: [
            number(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
            number(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)?,
            number(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)?,
        ],
        registers_per_group: number(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK)?,

        global_memory: ask!(cuDeviceTotalMem_v2(_, device))?,
        local_memory: number(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
        constant_memory: number(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY)?,
        cache_size: number(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?,
        cache_line: 128,
        memory_clock_khz: number(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)?,
        memory_bus_width: number(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)?,

        has_compiler: find_nvrtc(architecture).is_ok(),
        shared_memory: flag(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY)?,
        concurrent_shared_access: flag(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)?,
        system_atomics: flag(CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED)?,
        cooperative_launch: flag(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH)?,
        host_registration: flag(CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED)?,
        virtual_memory: flag(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED)?,
    };
    let extras = Extras {
        images: Some(textures::limits(number)?),
        shared_events: flag(CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED)?,
        shared_physical_memory: facts.virtual_memory
            && flag(CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED)?,
        clusters: flag(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH)?,
        default_stream: true,
        ..Extras::default()
    };
    let (mut device, properties) = Device::describe(device, architecture, facts);
    device.extras = extras;
    Ok((device, properties))
}

pub fn investigate(findings: &mut Findings) {
    node_findings(
        findings,
        "/dev/nvidiactl",
        INSTALL_DRIVER,
        "ask an administrator for read and write access to /dev/nvidia*",
    );
    let architectures = ARCHITECTURES.get().into_iter().flatten();
    let (old, new): (Vec<u32>, Vec<u32>) = architectures.partition(|&&it| is_old(it));
    if let Some(&old) = old.first() {
        nvrtc_findings(findings, &format!("NVRTC 12, which builds SPIR-V for sm_{old},"), old);
    }
    if old.is_empty() || !new.is_empty() {
        nvrtc_findings(findings, "NVRTC, which builds SPIR-V,", u32::MAX);
    }
    if DRIVER_MAJOR.get().is_some() {
        crate::maths::MATHS.investigate(findings);
    }
}

fn nvrtc_findings(findings: &mut Findings, what: &str, architecture: u32) {
    match find_nvrtc(architecture).as_ref().map(|nvrtc| (nvrtc.path().display(), nvrtc.version())) {
        Ok((path, Ok((major, minor)))) => {
            findings.good(format!("{what} is {path}, version {major}.{minor}"))
        }
        Ok((_, Err(error))) => findings.problem(error, INSTALL_NVRTC),
        Err(error) => findings.unusable(what, error, INSTALL_NVRTC),
    }
}
