//! Allocation, registration, sharing between processes, and what a pointer is.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::slice;

use cuda_sys::*;
use parking_lot::Mutex;
use simulated_device::memory::{self, Export, Kind, Origin, Region};
use simulated_device::{Device, Out};

use crate::call::*;
use crate::context;
use crate::device::device;
use crate::stream::{Stream, synchronize_device};

/// All that CUDA promises.
const ALIGNMENT: usize = 256;

/// Each opened handle's address, and how many times it is open.
static OPENED: Mutex<BTreeMap<Export, (usize, usize)>> = Mutex::new(BTreeMap::new());

fn allocate(kind: Kind, size: usize, at: Out<usize>) -> Outcome {
    demand!(size > 0, INVALID_VALUE, "the size is 0");
    at.set(memory::allocate(kind, context::current()?, size, ALIGNMENT).ok_or(OUT_OF_MEMORY)?);
    Ok(())
}

fn free(address: usize, origin: Origin, kinds: &[Kind]) -> Outcome {
    if !context::is_excused() {
        context::bound()?;
    }
    if let Some(Region { kind, device, .. }) = memory::find(address) {
        demand!(kinds.contains(&kind), INVALID_VALUE, "{address:#x} is {kind:?} memory");
        synchronize_device(device);
    }
    health(memory::release(address, origin).ok_or(INVALID_VALUE)?.device)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemGetInfo_v2(free: Out<usize>, total: Out<usize>) -> CUresult {
    call(|| {
        let device = context::current()?;
        free.offer(device.free_bytes());
        total.offer(device.total_bytes());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAlloc_v2(at: Out<usize>, size: usize) -> CUresult {
    call(|| allocate(Kind::Device, size, at))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAllocManaged(at: Out<usize>, size: usize, flags: u32) -> CUresult {
    call(|| {
        demand!(matches!(flags, 1 | 2), INVALID_VALUE, "the flags are {flags:#x}");
        allocate(Kind::Shared, size, at)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemHostAlloc(at: Out<usize>, size: usize, flags: u32) -> CUresult {
    call(|| {
        demand!(flags < 8, INVALID_VALUE, "the flags are {flags:#x}");
        allocate(Kind::Host, size, at)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemFree_v2(at: usize) -> CUresult {
    release(|| free(at, Origin::Allocated, &[Kind::Device, Kind::Shared]))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemFreeHost(at: usize) -> CUresult {
    release(|| free(at, Origin::Allocated, &[Kind::Host]))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemHostRegister_v2(address: usize, size: usize, flags: u32) -> CUresult {
    call(|| {
        demand!(address != 0 && size > 0 && flags < 16, INVALID_VALUE, "a value is 0 or unknown");
        let (kind, origin, device) = (Kind::Host, Origin::Registered, context::current()?);
        match memory::find(address) {
            Some(region) if region.origin != origin => Err(INVALID_VALUE),
            _ if memory::adopt(Region { address, size, kind, origin, device }) => Ok(()),
            _ => Err(HOST_MEMORY_ALREADY_REGISTERED),
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemHostUnregister(at: usize) -> CUresult {
    release(|| {
        memory::find(at).ok_or(HOST_MEMORY_NOT_REGISTERED)?;
        free(at, Origin::Registered, &[Kind::Host])
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuPointerGetAttributes(
    count: u32,
    attributes: *const CUpointer_attribute,
    values: *const *mut c_void,
    at: usize,
) -> CUresult {
    call(|| {
        let kind = memory::find(at).map(|region| region.kind);
        // SAFETY: the caller passes `count` attributes, and as many places for their values.
        let (attributes, values) = unsafe {
            let count = count as usize;
            (slice::from_raw_parts(attributes, count), slice::from_raw_parts(values, count))
        };
        for (&attribute, place) in attributes.iter().zip(values) {
            let value = match (attribute, kind) {
                (CU_POINTER_ATTRIBUTE_MEMORY_TYPE, None) => 0,
                (CU_POINTER_ATTRIBUTE_MEMORY_TYPE, Some(Kind::Host)) => CU_MEMORYTYPE_HOST.0,
                (CU_POINTER_ATTRIBUTE_MEMORY_TYPE, Some(_)) => CU_MEMORYTYPE_DEVICE.0,
                (CU_POINTER_ATTRIBUTE_IS_MANAGED, _) => (kind == Some(Kind::Shared)).into(),
                _ => return Err(breach!(INVALID_VALUE, "{attribute:?} is not simulated")),
            };
            // SAFETY: both attributes are 4 bytes.
            unsafe { place.cast::<u32>().write(value) };
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemGetAddressRange_v2(start: Out<usize>, size: Out<usize>, at: usize) -> CUresult {
    call(|| {
        context::current()?;
        let region = memory::find(at).ok_or(NOT_FOUND)?;
        start.offer(region.address);
        size.offer(region.size);
        Ok(())
    })
}

/// Hints are for managed memory alone.
fn check_hint(at: usize, size: usize, location: CUmemLocation) -> Outcome {
    let is_managed = memory::find(at).is_some_and(|region| region.kind == Kind::Shared);
    demand!(is_managed && size > 0, INVALID_VALUE, "{size} bytes at {at:#x} are not managed");
    match location.r#type {
        _ if !memory::check(at, size) => Err(INVALID_VALUE),
        CU_MEM_LOCATION_TYPE_DEVICE => device(location.id).map(drop),
        CU_MEM_LOCATION_TYPE_HOST => Ok(()),
        other => Err(breach!(INVALID_VALUE, "the location is {other:?}")),
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuMemPrefetchAsync_v2(
    at: usize,
    size: usize,
    to: CUmemLocation,
    flags: u32,
    stream: usize,
) -> CUresult {
    call(|| {
        demand!(flags == 0, INVALID_VALUE, "the flags must be 0");
        let is_capturing = Stream::for_work(stream)?.is_capturing();
        demand!(!is_capturing, STREAM_CAPTURE_UNSUPPORTED, "a prefetch cannot be captured");
        check_hint(at, size, to)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAdvise_v2(at: usize, size: usize, advice: u32, of: CUmemLocation) -> CUresult {
    call(|| {
        demand!((1..=6).contains(&advice), INVALID_VALUE, "the advice is {advice}");
        context::current()?;
        check_hint(at, size, of)
    })
}

/// A `CUipcMemHandle`.
#[repr(C)]
struct IpcHandle {
    export: Export,
    seal: [u8; 32],
}
const SEAL: [u8; 32] = *b"a handle of the simulated driver";

#[unsafe(no_mangle)]
extern "C" fn cuIpcGetMemHandle(handle: Out<IpcHandle>, at: usize) -> CUresult {
    call(|| {
        context::current()?;
        let region = memory::find(at).filter(|region| region.kind == Kind::Device);
        // Like the real driver, this shares the whole allocation, wherever in it `at` points.
        let export = region.and_then(|region| memory::export(region.address));
        handle.set(IpcHandle { export: export.ok_or(INVALID_VALUE)?, seal: SEAL });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuIpcOpenMemHandle_v2(at: Out<usize>, handle: IpcHandle, flags: u32) -> CUresult {
    call(|| {
        demand!(flags <= 1, INVALID_VALUE, "the flags are {flags:#x}");
        let device = context::current()?;
        match handle {
            IpcHandle { seal, .. } if seal != SEAL => Err(INVALID_VALUE),
            IpcHandle { export, .. } if export.is_ours() => Err(INVALID_CONTEXT),
            IpcHandle { export, .. } => open(export, device).map(|address| at.set(address)),
        }
    })
}

fn open(export: Export, device: &'static Device) -> Outcome<usize> {
    let mut opened = OPENED.lock();
    let (address, count) = match opened.get(&export) {
        Some(&known) => known,
        None => (memory::import(export, device).ok_or(INVALID_HANDLE)?, 0),
    };
    opened.insert(export, (address, count + 1));
    Ok(address)
}

#[unsafe(no_mangle)]
extern "C" fn cuIpcCloseMemHandle(at: usize) -> CUresult {
    release(|| {
        let mut opened = OPENED.lock();
        match opened.values_mut().find(|(address, _)| *address == at) {
            Some((_, count @ 2..)) => *count -= 1,
            _ => {
                opened.retain(|_, (address, _)| *address != at);
                free(at, Origin::Imported, &[Kind::Device])?;
            }
        }
        Ok(())
    })
}
