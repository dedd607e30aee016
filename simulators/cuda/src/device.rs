//! What the devices say of themselves.

use std::ptr;

use cuda_sys::*;
use simulated_device::{Device, Out, compute_capability};

use crate::call::{INVALID_DEVICE, INVALID_VALUE, Outcome, breach, call, demand};

pub const WARP: u32 = 32;
pub const MAX_THREADS: u32 = 1024;
pub const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
pub const REGISTERS: u32 = 65_536;
/// The shared memory that a block has by default, and if its kernel opts in.
pub const SHARED_BYTES: u32 = 48 << 10;
pub const MAX_SHARED_BYTES: u32 = 227 << 10;
/// What the address and the row pitch of a texture over plain memory are multiples of.
pub const TEXTURE_ALIGNMENT: usize = 512;
pub const PITCH_ALIGNMENT: usize = 32;

pub fn device(ordinal: CUdevice) -> Outcome<&'static Device> {
    Device::get(ordinal as usize).ok_or_else(|| breach!(INVALID_DEVICE, "no device is {ordinal}"))
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetCount(count: Out<i32>) -> CUresult {
    call(|| {
        count.set(Device::all().len() as i32);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGet(handle: Out<CUdevice>, ordinal: i32) -> CUresult {
    call(|| device(ordinal).map(|_| handle.set(ordinal)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuDeviceGetName(to: *mut u8, capacity: i32, ordinal: CUdevice) -> CUresult {
    // SAFETY: the caller's buffer has this capacity.
    call(|| device(ordinal).and_then(|_| unsafe { write(to, capacity, "Simulated NVIDIA GPU") }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuDeviceGetPCIBusId(to: *mut u8, capacity: i32, ordinal: i32) -> CUresult {
    call(|| {
        let address = format!("0000:{:02X}:00.0", 0x1A + device(ordinal)?.index());
        // SAFETY: the caller's buffer has this capacity.
        unsafe { write(to, capacity, &address) }
    })
}

/// Writes as much of `text` as fits in `capacity` bytes with its NUL.
///
/// # Safety
/// `to` is null, or has room for `capacity` bytes.
pub unsafe fn write(to: *mut u8, capacity: i32, text: &str) -> Outcome {
    demand!(!to.is_null() && capacity > 0, INVALID_VALUE, "there is no buffer for the text");
    let length = text.len().min(capacity as usize - 1);
    // SAFETY: `length` and the NUL fit.
    unsafe {
        ptr::copy(text.as_ptr(), to, length);
        to.add(length).write(0);
    }
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetUuid_v2(uuid: Out<[u8; 16]>, ordinal: CUdevice) -> CUresult {
    call(|| device(ordinal).map(|device| uuid.set([0xC0 + device.index() as u8; 16])))
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceTotalMem_v2(bytes: Out<usize>, ordinal: CUdevice) -> CUresult {
    call(|| device(ordinal).map(|device| bytes.set(device.total_bytes())))
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetAttribute(
    value: Out<u32>,
    attribute: CUdevice_attribute,
    ordinal: CUdevice,
) -> CUresult {
    call(|| {
        device(ordinal)?;
        value.set(match attribute {
            CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK => MAX_THREADS,
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X => MAX_BLOCK[0],
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y => MAX_BLOCK[1],
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z => MAX_BLOCK[2],
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X => MAX_GRID[0],
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y => MAX_GRID[1],
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z => MAX_GRID[2],
            CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY => 64 << 10,
            CU_DEVICE_ATTRIBUTE_WARP_SIZE => WARP,
            CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK => REGISTERS,
            CU_DEVICE_ATTRIBUTE_CLOCK_RATE => 1_980_000,
            CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT => simulated_device::compute_units(),
            CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE => 2_619_000,
            CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH => 5120,
            CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE => 50 << 20,
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR => compute_capability() / 10,
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR => compute_capability() % 10,
            CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN => MAX_SHARED_BYTES,
            CU_DEVICE_ATTRIBUTE_GPU_PCI_DEVICE_ID => 0x2330_10DE,
            CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT => TEXTURE_ALIGNMENT as u32,
            CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT => PITCH_ALIGNMENT as u32,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH
            | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT
            | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH => 16_384,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH
            | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH
            | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT => 32_768,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS => 2048,
            CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH => (compute_capability() >= 90).into(),
            CU_DEVICE_ATTRIBUTE_INTEGRATED | CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED => 0,
            CU_DEVICE_ATTRIBUTE_ECC_ENABLED
            | CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY
            | CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS
            | CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH
            | CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED
            | CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED
            | CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED
            | CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED => 1,
            _ => return Err(breach!(INVALID_VALUE, "{attribute:?} is not simulated")),
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetP2PAttribute(
    value: Out<i32>,
    attribute: CUdevice_P2PAttribute,
    from: CUdevice,
    to: CUdevice,
) -> CUresult {
    call(|| {
        demand!(device(from)? != device(to)?, INVALID_DEVICE, "a device is not its own peer");
        value.set((attribute == CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED).into());
        Ok(())
    })
}
