//! Unified shared memory, registered memory and IPC.

use std::collections::BTreeSet;
use std::ffi::c_void;
use std::ptr;

use parking_lot::Mutex;
use simulated_device::memory::{self, Export, Kind, Origin, PAGE, Region};
use simulated_device::{Device, calls};
use ze_sys::recent::*;
use ze_sys::*;

use crate::call::*;
use crate::context::Member;
use crate::driver::needs_extension;
use crate::{bindless, device};

/// Starts a real IPC handle, to tell it from junk.
const IPC_MARK: [u8; 32] = *b"made by the simulated Level Zero";

/// Each allocation that was made resident, with the index of the device.
static RESIDENT: Mutex<BTreeSet<(usize, usize)>> = Mutex::new(BTreeSet::new());

#[derive(Clone, Copy)]
#[repr(C)]
pub struct IpcHandle {
    mark: [u8; 32],
    export: Export,
}

const _: () = assert!(size_of::<IpcHandle>() == size_of::<ze_ipc_mem_handle_t>());

/// Fails if `size` is over the device's limit, unless the chain starts by relaxing that.
///
/// # Safety
/// `next` must be a valid chain.
unsafe fn check_size(device: &Device, next: *const c_void, size: usize) -> Outcome {
    // SAFETY: the caller vouches for the chain.
    match unsafe { chained::<ze_relaxed_allocation_limits_exp_desc_t>(next) } {
        Some(link) if ptr::addr_eq(link, next) => {
            needs_extension(ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME)
        }
        _ if size > device::ordinary_allocation(device) => Err(ZE_RESULT_ERROR_UNSUPPORTED_SIZE),
        _ => Ok(()),
    }
}

fn allocate(kind: Kind, device: &'static Device, size: usize, align: usize) -> Outcome<usize> {
    memory::allocate(kind, device, size, align.max(8)).ok_or(match kind {
        Kind::Host => ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
        Kind::Device | Kind::Shared => ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
    })
}

fn register(
    memory: &ze_external_memmap_sysmem_ext_desc_t,
    device: &'static Device,
) -> Outcome<usize> {
    needs_extension(ZE_EXTERNAL_MEMORY_MAPPING_EXT_NAME)?;
    let (address, size) = (memory.pSystemMemory as usize, memory.size as usize);
    demand!(
        (address | size).is_multiple_of(PAGE),
        INVALID,
        "{size} bytes at {address:#x} are not pages"
    );
    let region = Region { address, size, kind: Kind::Host, origin: Origin::Registered, device };
    demand!(memory::adopt(region), INVALID, "{size} bytes at {address:#x} overlap known memory");
    Ok(address)
}

pub unsafe extern "C" fn zeMemAllocHost(
    context: usize,
    description: &ze_host_mem_alloc_desc_t,
    size: usize,
    align: usize,
    out: &mut usize,
) -> ze_result_t {
    call(|| {
        Member::of(context)?;
        // Intel's driver holds all host memory to the first device's limit, even what it registers.
        let (next, device) = (description.pNext, &Device::all()[0]);
        // SAFETY: the caller passes a valid chain.
        *out = match unsafe { check_size(device, next, size).map(|()| linked(next)) }? {
            Some(memory) => register(&memory, device),
            None => allocate(Kind::Host, device, size, align),
        }?;
        Ok(())
    })
}

/// `answer zeMemAllocDevice BYTES` pads each allocation, for kernels that read ahead as oneMKL's do.
pub unsafe extern "C" fn zeMemAllocDevice(
    context: usize,
    description: &ze_device_mem_alloc_desc_t,
    size: usize,
    align: usize,
    device: usize,
    out: &mut usize,
) -> ze_result_t {
    call(|| {
        let device = Member::of(context).and(device::open(device))?;
        // SAFETY: the caller passes a valid chain.
        unsafe { check_size(device, description.pNext, size) }?;
        *out = allocate(Kind::Device, device, size + calls::answer().unwrap_or(0) as usize, align)?;
        Ok(())
    })
}

pub unsafe extern "C" fn zeMemAllocShared(
    context: usize,
    description: &ze_device_mem_alloc_desc_t,
    _: &ze_host_mem_alloc_desc_t,
    size: usize,
    align: usize,
    device: usize,
    out: &mut usize,
) -> ze_result_t {
    call(|| {
        let device = Member::of(context).and(device::open(device))?;
        // SAFETY: the caller passes a valid chain.
        unsafe { check_size(device, description.pNext, size) }?;
        *out = allocate(Kind::Shared, device, size, align)?;
        Ok(())
    })
}

/// Unlike CUDA's, this call waits for no work, so work that still needs the memory shows.
pub extern "C" fn zeMemFree(context: usize, address: usize) -> ze_result_t {
    release(|| {
        Member::of(context).and(bindless::check_uncovered(address))?;
        let origin = match memory::find(address) {
            Some(Region { origin: Origin::Registered, .. }) => Origin::Registered,
            _ => Origin::Allocated,
        };
        RESIDENT.lock().retain(|&(allocation, _)| allocation != address);
        accepted(memory::release(address, origin)).map(drop)
    })
}

pub extern "C" fn zeContextMakeMemoryResident(
    context: usize,
    device: usize,
    address: usize,
    size: usize,
) -> ze_result_t {
    call(|| {
        let device = Member::of(context).and(device::open(device))?;
        check_usm(address, size).and(check_reach(device, address))?;
        // Intel's driver keeps its record by this address, and drops only an allocation's own.
        let is_start = memory::find(address).is_some_and(|it| it.address == address);
        demand!(is_start, INVALID, "{address:#x} is inside an allocation");
        RESIDENT.lock().insert((address, device.index()));
        Ok(())
    })
}

pub extern "C" fn zeContextEvictMemory(
    context: usize,
    device: usize,
    address: usize,
    size: usize,
) -> ze_result_t {
    call(|| {
        let device = Member::of(context).and(device::find(device))?;
        let was_resident = RESIDENT.lock().remove(&(address, device.index()));
        demand!(was_resident, INVALID, "{address:#x} is not resident on the device");
        check_usm(address, size)
    })
}

pub fn is_resident(allocation: usize, device: &Device) -> bool {
    RESIDENT.lock().contains(&(allocation, device.index()))
}

/// Complains if `address` is in another device's allocation that is not resident on this one.
pub fn check_residency(device: &Device, address: usize) -> Outcome {
    let is_absent = memory::find(address).is_some_and(|it| {
        (it.kind, it.origin) == (Kind::Device, Origin::Allocated)
            && it.device != device
            && !is_resident(it.address, device)
    });
    demand!(!is_absent, INVALID, "{address:#x} is a peer's, and is not resident on the device");
    Ok(())
}

pub extern "C" fn zeMemGetAddressRange(
    context: usize,
    address: usize,
    base: &mut usize,
    size: &mut usize,
) -> ze_result_t {
    call(|| {
        let region = memory::find(address).ok_or(ZE_RESULT_ERROR_INVALID_ARGUMENT)?;
        (*base, *size) = (region.address, region.size);
        Member::of(context).map(drop)
    })
}

pub extern "C" fn zeMemGetAllocProperties(
    context: usize,
    address: usize,
    out: &mut ze_memory_allocation_properties_t,
    device: &mut usize,
) -> ze_result_t {
    call(|| {
        (out.r#type, *device) = match memory::find(address).map(|it| (it.kind, it.device)) {
            None => (ZE_MEMORY_TYPE_UNKNOWN, 0),
            Some((Kind::Host, _)) => (ZE_MEMORY_TYPE_HOST, 0),
            Some((Kind::Device, owner)) => (ZE_MEMORY_TYPE_DEVICE, device::handle(owner)),
            Some((Kind::Shared, owner)) => (ZE_MEMORY_TYPE_SHARED, device::handle(owner)),
        };
        Member::of(context).map(drop)
    })
}

/// Complains if `address` is on another device that is not a peer.
pub fn check_reach(device: &Device, address: usize) -> Outcome {
    let is_foreign =
        memory::find(address).is_some_and(|it| it.kind == Kind::Device && it.device != device);
    demand!(
        !is_foreign || device::are_peers(),
        INVALID,
        "{address:#x} is on a device that is not a peer"
    );
    Ok(())
}

/// Complains unless the range is all in memory that the driver knows.
pub fn check_usm(address: usize, size: usize) -> Outcome {
    demand!(memory::find(address).is_some(), INVALID, "the device cannot reach {address:#x}");
    accepted(memory::check(address, size).then_some(()))
}

pub unsafe extern "C" fn zeMemGetIpcHandle(
    context: usize,
    address: usize,
    out: *mut IpcHandle,
) -> ze_result_t {
    call(|| {
        Member::of(context)?;
        let Some(export) = memory::export(address) else {
            return Err(breach!(INVALID, "no allocation starts at {address:#x}"));
        };
        // SAFETY: the caller has room for a handle, which is only bytes to it.
        unsafe { out.write_unaligned(IpcHandle { mark: IPC_MARK, export }) };
        Ok(())
    })
}

pub extern "C" fn zeMemOpenIpcHandle(
    context: usize,
    device: usize,
    handle: IpcHandle,
    _: ze_ipc_memory_flags_t,
    out: &mut usize,
) -> ze_result_t {
    call(|| {
        let device = Member::of(context).and(device::open(device))?;
        let export = Some(handle.export).filter(|_| handle.mark == IPC_MARK);
        let address = export.and_then(|export| memory::import(export, device));
        *out = address.ok_or(ZE_RESULT_ERROR_INVALID_ARGUMENT)?;
        Ok(())
    })
}

pub extern "C" fn zeMemCloseIpcHandle(context: usize, address: usize) -> ze_result_t {
    release(|| {
        Member::of(context)?;
        accepted(memory::release(address, Origin::Imported)).map(drop)
    })
}
