//! Memory pools, sharing between processes, and virtual memory.

use simulated_device::memory::{self, Access, Export, Kind, Origin, PAGE, Physical, ranges};
use simulated_device::{Device, Handles, Out};

use crate::agent::{CPU, gpu};
use crate::call::*;

static PHYSICAL: Handles<Physical> = Handles::new("hsa-physical-memory");

const KERNEL_ARGUMENTS: u32 = 1;
const FINE_GRAINED: u32 = 2;
const COARSE_GRAINED: u32 = 4;
/// The pool of a work-group's local memory, which has no flags.
const GROUP: u32 = 0;

/// A pool's handle holds its agent and its flags.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Pool(usize);

impl Pool {
    fn agent(self) -> usize {
        self.0 >> 8
    }

    fn flags(self) -> u32 {
        self.0 as u32 & 0xFF
    }

    fn place(self) -> Outcome<(Kind, &'static Device)> {
        match self.agent() {
            CPU => Ok((Kind::Host, Device::get(0).ok_or(INVALID_REGION)?)),
            agent => Ok((Kind::Device, gpu(agent)?)),
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_agent_iterate_memory_pools(
    of: usize,
    visitor: Visitor,
    data: usize,
) -> Status {
    let third = if of == CPU { FINE_GRAINED | KERNEL_ARGUMENTS } else { GROUP };
    let pools = [COARSE_GRAINED, FINE_GRAINED, third].map(|flags| of << 8 | flags as usize);
    call(|| visit(pools, visitor, data))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_pool_get_info(pool: Pool, attribute: u32, answer: Answer) -> Status {
    const SEGMENT: u32 = 0;
    const GLOBAL_FLAGS: u32 = 1;
    const SIZE: u32 = 2;
    const GRANULE: u32 = 6;
    const RECOMMENDED_GRANULE: u32 = 18;
    call(|| match (attribute, pool.flags()) {
        (SEGMENT, GROUP) => answer.is(3_u32),
        (SEGMENT, _) => answer.is(0_u32),
        (GLOBAL_FLAGS, flags) => answer.is(flags),
        (SIZE, GROUP) => answer.is(64_usize << 10),
        (SIZE, _) => answer.is(pool.place()?.1.total_bytes()),
        (GRANULE | RECOMMENDED_GRANULE, _) => answer.is(PAGE),
        _ => unknown(attribute),
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_agent_memory_pool_get_info(
    agent: usize,
    pool: Pool,
    attribute: u32,
    answer: Answer,
) -> Status {
    const ACCESS: u32 = 0;
    const LINK_HOPS: u32 = 1;
    const LINK: u32 = 2;
    const NEVER: u32 = 0;
    const BY_DEFAULT: u32 = 1;
    const ON_REQUEST: u32 = 2;
    const PCIE: u32 = 2;
    call(|| match attribute {
        ACCESS if agent == pool.agent() => answer.is(BY_DEFAULT),
        ACCESS => answer.is(if agent == CPU { NEVER } else { ON_REQUEST }),
        LINK_HOPS => answer.is(u32::from(agent != pool.agent())),
        // Latencies and bandwidths; 32-bit atomics, 64-bit atomics and coherence; type; distance.
        LINK => answer.is([0, 0, 0, 0, u32::from_ne_bytes([1, 1, 0, 0]), PCIE, 20]),
        _ => unknown(attribute),
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_pool_allocate(
    pool: Pool,
    size: usize,
    _: u32,
    at: Out<usize>,
) -> Status {
    call(|| {
        let (kind, device) = pool.place().ok().filter(|_| size > 0).ok_or(INVALID_ARGUMENT)?;
        at.set(memory::allocate(kind, device, size, PAGE).ok_or(OUT_OF_RESOURCES)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_pool_free(at: usize) -> Status {
    release(|| match at {
        0 => Ok(()),
        _ => memory::release(at, Origin::Allocated).map(drop).ok_or(INVALID_ARGUMENT),
    })
}

/// The start of an `hsa_amd_pointer_info_t`.
#[repr(C)]
struct PointerInfo {
    size_of_this: u32,
    is_allocated: u32,
    on_device: usize,
    on_host: usize,
    size: usize,
    user_data: usize,
    owner: usize,
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_pointer_info(at: usize, info: &mut PointerInfo) -> Status {
    call(|| {
        let region = memory::find(at);
        info.is_allocated = region.is_some().into();
        (info.on_device, info.size) = region.map_or((0, 0), |it| (it.address, it.size));
        info.on_host = info.on_device;
        let on_device = region.filter(|region| region.kind == Kind::Device);
        info.owner = on_device.map_or(CPU, |region| CPU + 1 + region.device.index());
        Ok(())
    })
}

/// Locked memory keeps its address, and may overlap other locked memory.
#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_lock_to_pool(
    host: usize,
    size: usize,
    _agents: usize,
    _agent_count: i32,
    _pool: Pool,
    _flags: u32,
    on_device: Out<usize>,
) -> Status {
    call(|| (host != 0 && size > 0).then(|| on_device.set(host)).ok_or(INVALID_ARGUMENT))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_ipc_memory_create(at: usize, _size: usize, handle: Out<Export>) -> Status {
    call(|| memory::export(at).map(|export| handle.set(export)).ok_or(INVALID_ARGUMENT))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_ipc_memory_attach(
    handle: *const Export,
    _size: usize,
    _agent_count: u32,
    first_agent: &usize,
    at: Out<usize>,
) -> Status {
    call(|| {
        // SAFETY: the caller passes a handle, which need not be aligned as ours is.
        let export = unsafe { handle.read_unaligned() };
        at.set(memory::import(export, gpu(*first_agent)?).ok_or(INVALID_ARGUMENT)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_ipc_memory_detach(at: usize) -> Status {
    release(|| memory::release(at, Origin::Imported).map(drop).ok_or(INVALID_ARGUMENT))
}

fn check_pages(address: usize, size: usize) -> Outcome {
    if size > 0 && (address | size).is_multiple_of(PAGE) { Ok(()) } else { Err(INVALID_ARGUMENT) }
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_vmem_address_reserve(
    at: Out<usize>,
    size: usize,
    near: usize,
    _: u64,
) -> Status {
    call(|| {
        check_pages(near, size)?;
        ranges::reserve(size, PAGE).map(|address| at.set(address)).ok_or(OUT_OF_RESOURCES)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_vmem_address_reserve_align(
    at: Out<usize>,
    size: usize,
    near: usize,
    alignment: usize,
    flags: u64,
) -> Status {
    const NO_REGISTER: u64 = 1;
    call(|| {
        let made = match (flags, Device::get(0)) {
            // These addresses are memory at once, which is how HIP 7 gets managed memory.
            (NO_REGISTER, Some(device)) => {
                memory::allocate(Kind::Shared, device, size, alignment.max(PAGE))
            }
            _ => check_pages(near, size).map(|()| ranges::reserve(size, alignment.max(PAGE)))?,
        };
        made.map(|address| at.set(address)).ok_or(OUT_OF_RESOURCES)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_vmem_address_free(at: usize, size: usize) -> Status {
    call(|| {
        match memory::find(at).map(|region| region.kind) {
            Some(Kind::Shared) => memory::release(at, Origin::Allocated).map(drop),
            _ => ranges::free(at, size),
        }
        .ok_or(INVALID_ARGUMENT)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_vmem_handle_create(
    pool: Pool,
    size: usize,
    _type: u32,
    _flags: u64,
    handle: Out<usize>,
) -> Status {
    call(|| {
        check_pages(0, size)?;
        let (kind, device) = pool.place()?;
        handle.set(PHYSICAL.insert(Physical::new(kind, device, size).ok_or(OUT_OF_RESOURCES)?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_vmem_handle_release(handle: usize) -> Status {
    // After a failed `hipMemCreate`, HIP 6.3 itself releases the handle that it did not get.
    call(|| {
        (handle != 0).then(|| PHYSICAL.remove(handle)).flatten().map(drop).ok_or(INVALID_ARGUMENT)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_vmem_map(at: usize, size: usize, offset: usize, of: usize, _: u64) -> Status {
    call(|| {
        check_pages(at, size)?;
        let physical = PHYSICAL.get(of).filter(|_| offset == 0);
        physical.and_then(|physical| ranges::map(at, size, physical)).ok_or(INVALID_ARGUMENT)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_vmem_unmap(at: usize, size: usize) -> Status {
    call(|| ranges::unmap(at, size).ok_or(INVALID_ARGUMENT))
}

/// HIP describes one agent at a time, and a description starts with its permissions.
#[unsafe(no_mangle)]
extern "C" fn hsa_amd_vmem_set_access(
    at: usize,
    size: usize,
    permissions: &u32,
    _: usize,
) -> Status {
    let access = match permissions {
        0 => Access::None,
        1 => Access::Read,
        _ => Access::ReadWrite,
    };
    call(|| ranges::protect(at, size, access).ok_or(INVALID_ARGUMENT))
}
