//! What the devices say of themselves.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use simulated_device::audit::Live;
use simulated_device::{Device, calls, now};
use ze_sys::recent::*;
use ze_sys::*;

use crate::call::*;
use crate::driver::{self, needs_extension};

pub const LOCAL_MEMORY: usize = 64 << 10;
pub const LONGEST_FILL_PATTERN: usize = 64;
/// The queue group that runs kernels. The first only copies, so that a guess shows.
pub const COMPUTE_GROUP: u32 = 1;
const FIRST_HANDLE: usize = 0x51AD_D100;
const TICKS_PER_SECOND: u64 = 19_200_000;
const TIMESTAMP_BITS: u32 = 36;

static ARE_PEERS: AtomicBool = AtomicBool::new(true);

pub fn find(handle: usize) -> Outcome<&'static Device> {
    let device = Device::get(handle.wrapping_sub(FIRST_HANDLE));
    device.ok_or_else(|| breach!(INVALID, "{handle:#x} is not a device"))
}

/// Like [`find`], for a call that puts something on the device. It counts as opening it.
pub fn open(handle: usize) -> Outcome<&'static Device> {
    find(handle).inspect(|device| drop(Live::new(device.context_kind())))
}

/// As on Intel's GPUs, a larger allocation needs the relaxed limit. The two devices differ in it.
pub fn ordinary_allocation(device: &Device) -> usize {
    (4 << 30) - 8192 + 4096 * device.index()
}

pub fn handle(device: &Device) -> usize {
    FIRST_HANDLE + device.index()
}

/// They are, until `answer zeDeviceCanAccessPeer 0` has had the caller told otherwise.
pub fn are_peers() -> bool {
    ARE_PEERS.load(Relaxed)
}

/// The timestamp counter. It wraps 10 ms after its first use.
pub fn ticks() -> u64 {
    static WRAPS_AT: LazyLock<u64> = LazyLock::new(|| now() + 10_000_000);
    let ticks = |nanoseconds: u64| {
        (u128::from(nanoseconds) * u128::from(TICKS_PER_SECOND) / 1_000_000_000) as u64
    };
    let wraps_at = ticks(*WRAPS_AT);
    ticks(now()).wrapping_sub(wraps_at) % (1 << TIMESTAMP_BITS)
}

fn query<F: FnOnce(&Device) -> Outcome>(device: usize, body: F) -> ze_result_t {
    call_around::<F>(|| body(find(device)?))
}

pub unsafe extern "C" fn zeDeviceGet(
    driver: usize,
    count: &mut u32,
    out: *mut usize,
) -> ze_result_t {
    call(|| {
        driver::check(driver)?;
        let handles: Vec<_> = Device::all().iter().map(handle).collect();
        // SAFETY: the caller has room for `count` entries.
        unsafe { hand_out(&handles, count, out) }
    })
}

pub unsafe extern "C" fn zeDeviceGetProperties(
    device: usize,
    out: &mut ze_device_properties_t,
) -> ze_result_t {
    query(device, |device| {
        *out = ze_device_properties_t {
            r#type: ZE_DEVICE_TYPE_GPU,
            vendorId: 0x8086,
            deviceId: 0x0bd5,
            flags: ZE_DEVICE_PROPERTY_FLAG_ECC,
            coreClockRate: 1600,
            maxMemAllocSize: ordinary_allocation(device).min(device.total_bytes()) as u64,
            numThreadsPerEU: 8,
            physicalEUSimdWidth: 16,
            numEUsPerSubslice: 8,
            numSubslicesPerSlice: 4,
            numSlices: 1,
            timerResolution: match out.stype {
                ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 => TICKS_PER_SECOND,
                _ => 1_000_000_000 / TICKS_PER_SECOND,
            },
            timestampValidBits: TIMESTAMP_BITS,
            kernelTimestampValidBits: 32,
            uuid: ze_device_uuid_t { id: [0x51 + device.index() as u8; 16] },
            name: padded(b"Simulated Intel GPU"),
            ..*out
        };
        // SAFETY: the caller passes a valid chain.
        unsafe {
            if let Some(ip) = chained::<ze_device_ip_version_ext_t>(out.pNext) {
                needs_extension(ZE_DEVICE_IP_VERSION_EXT_NAME)?;
                (*ip).ipVersion = 12 << 22 | 60 << 14 | 7;
            }
            if let Some(units) = chained::<ze_eu_count_ext_t>(out.pNext) {
                needs_extension(ZE_EU_COUNT_EXT_NAME)?;
                // One of the four sub-slices is fused off, which the numbers above do not show.
                (*units).numTotalEUs = 24;
            }
            if let Some(usable) = chained::<ze_device_usablemem_size_ext_properties_t>(out.pNext) {
                needs_extension(ZE_DEVICE_USABLEMEM_SIZE_PROPERTIES_EXT_NAME)?;
                (*usable).currUsableMemSize = device.free_bytes() as u64;
            }
        }
        Ok(())
    })
}

pub extern "C" fn zeDeviceGetComputeProperties(
    device: usize,
    out: &mut ze_device_compute_properties_t,
) -> ze_result_t {
    query(device, |_| {
        let side = urus_cpu::MAX_GROUP_SIZE as u32;
        *out = ze_device_compute_properties_t {
            maxTotalGroupSize: side,
            maxGroupSizeX: side,
            maxGroupSizeY: side,
            maxGroupSizeZ: side,
            maxGroupCountX: u32::MAX,
            maxGroupCountY: u32::MAX,
            maxGroupCountZ: u32::MAX,
            maxSharedLocalMemory: LOCAL_MEMORY as u32,
            numSubGroupSizes: 3,
            subGroupSizes: [8, 16, 32, 0, 0, 0, 0, 0],
            ..*out
        };
        Ok(())
    })
}

pub extern "C" fn zeDeviceGetModuleProperties(
    device: usize,
    out: &mut ze_device_module_properties_t,
) -> ze_result_t {
    query(device, |_| {
        out.spirvVersionSupported = 1 << 16 | 4;
        out.flags = ZE_DEVICE_MODULE_FLAG_FP16
            | ZE_DEVICE_MODULE_FLAG_FP64
            | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
        out.maxArgumentsSize = 2048;
        out.printfBufferSize = urus_compiler::report::BYTES as u32;
        Ok(())
    })
}

pub unsafe extern "C" fn zeDeviceGetCommandQueueGroupProperties(
    device: usize,
    count: &mut u32,
    out: *mut ze_command_queue_group_properties_t,
) -> ze_result_t {
    query(device, |_| {
        let copy = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
        let kernels = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE
            | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
        let groups = [(copy, 1), (copy | kernels, LONGEST_FILL_PATTERN)].map(|(flags, pattern)| {
            ze_command_queue_group_properties_t {
                flags,
                maxMemoryFillPatternSize: pattern,
                numQueues: 1,
                ..Tagged::tagged()
            }
        });
        // SAFETY: the caller has room for `count` entries.
        unsafe { hand_out(&groups, count, out) }
    })
}

pub unsafe extern "C" fn zeDeviceGetMemoryProperties(
    device: usize,
    count: &mut u32,
    out: *mut ze_device_memory_properties_t,
) -> ze_result_t {
    query(device, |device| {
        let memory = ze_device_memory_properties_t {
            maxClockRate: 3200,
            maxBusWidth: 64,
            totalSize: device.total_bytes() as u64,
            name: padded(b"HBM"),
            ..Tagged::tagged()
        };
        // SAFETY: the caller has room for `count` entries.
        unsafe { hand_out(&[memory], count, out) }
    })
}

pub extern "C" fn zeDeviceGetMemoryAccessProperties(
    device: usize,
    out: &mut ze_device_memory_access_properties_t,
) -> ze_result_t {
    query(device, |_| {
        let usual = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
        out.hostAllocCapabilities = usual;
        out.deviceAllocCapabilities = usual;
        out.sharedSingleDeviceAllocCapabilities = usual;
        out.sharedCrossDeviceAllocCapabilities = usual;
        out.sharedSystemAllocCapabilities = 0;
        Ok(())
    })
}

pub unsafe extern "C" fn zeDeviceGetCacheProperties(
    device: usize,
    count: &mut u32,
    out: *mut ze_device_cache_properties_t,
) -> ze_result_t {
    query(device, |_| {
        let cache = ze_device_cache_properties_t { cacheSize: 16 << 20, ..Tagged::tagged() };
        // SAFETY: the caller has room for `count` entries.
        unsafe { hand_out(&[cache], count, out) }
    })
}

pub extern "C" fn zeDeviceGetP2PProperties(
    device: usize,
    peer: usize,
    out: &mut ze_device_p2p_properties_t,
) -> ze_result_t {
    let both = ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS | ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS;
    query(device, |_| find(peer).map(|_| out.flags = both))
}

pub extern "C" fn zeDeviceCanAccessPeer(
    device: usize,
    peer: usize,
    out: &mut ze_bool_t,
) -> ze_result_t {
    query(device, |_| {
        ARE_PEERS.store(calls::answer() != Some(0), Relaxed);
        find(peer).map(|_| *out = are_peers().into())
    })
}

pub extern "C" fn zeDevicePciGetPropertiesExt(
    device: usize,
    out: &mut ze_pci_ext_properties_t,
) -> ze_result_t {
    query(device, |device| {
        out.address =
            ze_pci_address_ext_t { bus: 0x3a + device.index() as u32, ..Default::default() };
        needs_extension(ZE_PCI_PROPERTIES_EXT_NAME)
    })
}
