//! Asks the driver about a GPU, and puts the answers as the core wants them.

use std::ptr;

use ur_core::sys::*;
use ur_core::{DeviceProperties, Features, Result};
use ze_sys::recent::*;
use ze_sys::*;

use crate::api::{Handle, list, text, ze_call};
use crate::clock::Clock;
use crate::device::{Device, INTEL};
use crate::driver::Driver;
use crate::textures;

/// Level Zero's core queries do not tell. It is this on every Intel GPU.
const CACHE_LINE: u32 = 64;
/// Drivers claim patterns of any length, but have fast paths only for short ones.
const LONGEST_FILL_PATTERN: usize = 128;

/// `None` unless it is a GPU that runs kernels.
///
/// # Safety
/// `handle` must be a device of `driver`.
pub unsafe fn describe(
    driver: &'static Driver,
    handle: ze_device_handle_t,
) -> Result<Option<(Device, DeviceProperties)>> {
    // SAFETY: the caller vouches for the handle.
    let Some(answers) = unsafe { Answers::ask(driver, handle) }? else { return Ok(None) };
    let Answers { basic, compute, queue_groups, .. } = &answers;
    let both =
        ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    let Some(ordinal) = queue_groups.iter().position(|group| group.flags & both == both) else {
        return Ok(None);
    };
    let device = Device {
        driver,
        handle: Handle(handle),
        is_intels: basic.vendorId == INTEL,
        images: textures::limits(driver, &answers.images),
        queue_group: ordinal as u32,
        clock: Clock::new(basic.timerResolution, basic.timestampValidBits),
        ordinary_allocation: basic.maxMemAllocSize,
        max_allocation: match driver.has(ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME) {
            true => answers.memory().max(basic.maxMemAllocSize),
            false => basic.maxMemAllocSize,
        },
        max_group_size: compute.maxTotalGroupSize,
        local_memory: (
            answers.execution_units / basic.numEUsPerSubslice.max(1),
            compute.maxSharedLocalMemory,
        ),
    };
    let properties = answers.properties(&device);
    Ok(Some((device, properties)))
}

/// The driver's answers about one device.
struct Answers {
    basic: ze_device_properties_t,
    compute: ze_device_compute_properties_t,
    module: ze_device_module_properties_t,
    access: ze_device_memory_access_properties_t,
    images: ze_device_image_properties_t,
    memories: Vec<ze_device_memory_properties_t>,
    caches: Vec<ze_device_cache_properties_t>,
    queue_groups: Vec<ze_command_queue_group_properties_t>,
    execution_units: u32,
    ip_version: Option<u32>,
    pci: Option<ze_pci_address_ext_t>,
}

impl Answers {
    /// # Safety
    /// `device` must be a device of `driver`.
    unsafe fn ask(driver: &Driver, device: ze_device_handle_t) -> Result<Option<Self>> {
        let mut ip = ze_device_ip_version_ext_t::tagged();
        let mut basic = ze_device_properties_t::tagged();
        let has_ip_version = driver.has(ZE_DEVICE_IP_VERSION_EXT_NAME);
        if has_ip_version {
            basic.pNext = ptr::from_mut(&mut ip).cast();
        }
        let mut units = ze_eu_count_ext_t { pNext: basic.pNext, ..Tagged::tagged() };
        if driver.has(ZE_EU_COUNT_EXT_NAME) {
            basic.pNext = ptr::from_mut(&mut units).cast();
        }
        let (mut compute, mut module, mut access, mut images) =
            (Tagged::tagged(), Tagged::tagged(), Tagged::tagged(), Tagged::tagged());
        // SAFETY: each output is tagged with the type that its query writes, and `list` passes
        // room for `count` entries.
        unsafe {
            ze_call!(zeDeviceGetProperties(device, &mut basic))?;
            if basic.r#type != ZE_DEVICE_TYPE_GPU {
                return Ok(None);
            }
            ze_call!(zeDeviceGetComputeProperties(device, &mut compute))?;
            ze_call!(zeDeviceGetModuleProperties(device, &mut module))?;
            ze_call!(zeDeviceGetMemoryAccessProperties(device, &mut access))?;
            ze_call!(zeDeviceGetImageProperties(device, &mut images))?;
            Ok(Some(Self {
                basic,
                compute,
                module,
                access,
                images,
                memories: list(Tagged::tagged(), |count, out| {
                    ze_call!(zeDeviceGetMemoryProperties(device, count, out))
                })?,
                caches: list(Tagged::tagged(), |count, out| {
                    ze_call!(zeDeviceGetCacheProperties(device, count, out))
                })?,
                queue_groups: list(Tagged::tagged(), |count, out| {
                    ze_call!(zeDeviceGetCommandQueueGroupProperties(device, count, out))
                })?,
                // The product counts those that are fused off too, as on an Arc A750.
                execution_units: match units.numTotalEUs {
                    0 => basic.numSlices * basic.numSubslicesPerSlice * basic.numEUsPerSubslice,
                    counted => counted,
                },
                ip_version: has_ip_version.then_some(ip.ipVersion),
                pci: Self::pci_address(driver, device)?,
            }))
        }
    }

    /// # Safety
    /// `device` must be a device of `driver`.
    unsafe fn pci_address(
        driver: &Driver,
        device: ze_device_handle_t,
    ) -> Result<Option<ze_pci_address_ext_t>> {
        if !driver.has(ZE_PCI_PROPERTIES_EXT_NAME) {
            return Ok(None);
        }
        // Where the system hides the bus, Intel's driver calls a working GPU uninitialised.
        let no_answer = [UR_RESULT_ERROR_UNINITIALIZED, UR_RESULT_ERROR_UNSUPPORTED_FEATURE];
        let mut pci = ze_pci_ext_properties_t::tagged();
        // SAFETY: the caller vouches for the device.
        match unsafe { ze_call!(ze.zeDevicePciGetPropertiesExt(device, &mut pci)) } {
            Err(error) if no_answer.contains(&error.result()) => Ok(None),
            outcome => outcome.map(|()| Some(pci.address)),
        }
    }

    fn memory(&self) -> u64 {
        self.memories.iter().map(|memory| memory.totalSize).sum()
    }

    fn properties(&self, device: &Device) -> DeviceProperties {
        let Self { basic, compute, module, .. } = self;
        let queues = &self.queue_groups[device.queue_group as usize];
        let sub_group_sizes = compute.subGroupSizes.iter().take(compute.numSubGroupSizes as usize);
        DeviceProperties {
            kind: UR_DEVICE_TYPE_GPU,
            name: text(&basic.name),
            vendor: match basic.vendorId {
                INTEL => "Intel(R) Corporation".to_owned(),
                other => format!("PCI vendor {other:#06x}"),
            },
            vendor_id: basic.vendorId,
            version: self
                .ip_version
                .map_or_else(|| format!("{:#06x}", basic.deviceId), architecture),
            driver_version: device.driver.version.clone(),
            uuid: Some(basic.uuid.id),
            pci_address: self.pci.map(|ze_pci_address_ext_t { domain, bus, device, function }| {
                format!("{domain:04x}:{bus:02x}:{device:02x}.{function:x}")
            }),
            driver_spirv_minor: Some(module.spirvVersionSupported & 0xffff),
            binary_target: Some(UR_DEVICE_BINARY_TARGET_SPIRV64_GEN),
            integrated: basic.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED != 0,
            error_correction: basic.flags & ZE_DEVICE_PROPERTY_FLAG_ECC != 0,
            compute_units: self.execution_units,
            clock_mhz: basic.coreClockRate,
            vector_bytes: 0,
            max_group_size: compute.maxTotalGroupSize as usize,
            max_group_extent: [compute.maxGroupSizeX, compute.maxGroupSizeY, compute.maxGroupSizeZ]
                .map(|size| size as usize),
            max_groups: [compute.maxGroupCountX, compute.maxGroupCountY, compute.maxGroupCountZ]
                .map(|count| count as usize),
            sub_group_sizes: sub_group_sizes.copied().collect(),
            max_parameter_bytes: module.maxArgumentsSize as usize,
            global_memory: self.memory(),
            max_allocation: device.max_allocation,
            local_memory: compute.maxSharedLocalMemory as usize,
            constant_memory: basic.maxMemAllocSize,
            cache_size: self.caches.iter().map(|cache| cache.cacheSize as u64).max().unwrap_or(0),
            cache_line: CACHE_LINE,
            printf_buffer: module.printfBufferSize as usize,
            max_fill_pattern: 1
                << queues.maxMemoryFillPatternSize.clamp(1, LONGEST_FILL_PATTERN).ilog2(),
            numbers: self.numbers(),
            features: self.features(device.driver, queues),
        }
    }

    fn numbers(&self) -> Vec<(ur_device_info_t, u32)> {
        let basic = &self.basic;
        let mut numbers = vec![
            (UR_DEVICE_INFO_DEVICE_ID, basic.deviceId),
            (UR_DEVICE_INFO_GPU_EU_COUNT, self.execution_units),
            (UR_DEVICE_INFO_GPU_EU_SIMD_WIDTH, basic.physicalEUSimdWidth),
            (UR_DEVICE_INFO_GPU_EU_SLICES, basic.numSlices),
            (UR_DEVICE_INFO_GPU_SUBSLICES_PER_SLICE, basic.numSubslicesPerSlice),
            (UR_DEVICE_INFO_GPU_EU_COUNT_PER_SUBSLICE, basic.numEUsPerSubslice),
            (UR_DEVICE_INFO_GPU_HW_THREADS_PER_EU, basic.numThreadsPerEU),
        ];
        numbers.extend(self.ip_version.map(|version| (UR_DEVICE_INFO_IP_VERSION, version)));
        if let Some(memory) = self.memories.first() {
            let facts = [
                (UR_DEVICE_INFO_MEMORY_CLOCK_RATE, memory.maxClockRate),
                (UR_DEVICE_INFO_MEMORY_BUS_WIDTH, memory.maxBusWidth),
            ];
            // An integrated GPU reports 0 for what it does not know of the host's memory.
            numbers.extend(facts.into_iter().filter(|&(_, value)| value != 0));
        }
        numbers
    }

    fn features(&self, driver: &Driver, queues: &ze_command_queue_group_properties_t) -> Features {
        let computes = |flag| self.module.flags & flag != 0;
        let shared = self.access.sharedSingleDeviceAllocCapabilities;
        Features {
            spirv: self.module.spirvVersionSupported != 0,
            fp16: computes(ZE_DEVICE_MODULE_FLAG_FP16),
            fp64: computes(ZE_DEVICE_MODULE_FLAG_FP64),
            atomic64: computes(ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS),
            shared_memory: shared & ZE_MEMORY_ACCESS_CAP_FLAG_RW != 0,
            concurrent_shared_access: shared & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT != 0,
            system_atomics: shared & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC != 0,
            system_memory: self.access.sharedSystemAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW
                != 0,
            host_tasks: driver.has_host_functions(),
            cooperative_launch: queues.flags
                & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS
                != 0,
            work_group_memory: false,
            native_handles: true,
            draft_graphs: false,
            host_registration: driver.has(ZE_EXTERNAL_MEMORY_MAPPING_EXT_NAME),
            peer_access: true,
            ipc_memory: driver.shares_memory_between_processes,
            virtual_memory: true,
        }
    }
}

/// An IP version as `ocloc -device` takes it: architecture, release and revision.
fn architecture(ip_version: u32) -> String {
    format!("{}.{}.{}", ip_version >> 22, (ip_version >> 14) & 0xff, ip_version & 0x3f)
}
