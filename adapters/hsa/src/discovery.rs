//! Finds the HSA runtime, its agents and their memory pools.

use std::ffi::c_char;
use std::ptr::null_mut;

use c_api::Library;
use hsa_sys::*;
use ur_core::sys::*;
use ur_core::{DeviceProperties, Error, Findings, Purpose, Result};
use ur_gpu::{Device, Facts, driver_call, no_device_findings, text_of};
use ur_rocm::advice::INSTALL_ROCM;
use ur_rocm::{claim, compiler, has_amd_gpu};
use urus_comgr::rocm;

use crate::agent::{Gpu, SYSTEM, System};
use crate::api::{self, check, get, list, status};
use crate::driver::Hsa;
use crate::fault::on_system_event;

const LIBRARY: &str = "libhsa-runtime64.so.1";

type Pool = hsa_amd_memory_pool_t;

pub fn discover(findings: &mut Findings) -> Result<Vec<(Device<Hsa>, DeviceProperties)>> {
    if claim::is_taken(findings) || !start(findings)? {
        return Ok(Vec::new());
    }
    let (mut cpus, mut agents) = (Vec::new(), Vec::new());
    for agent in list!(hsa_agent_t, hsa_iterate_agents())? {
        match attribute(agent, HSA_AGENT_INFO_DEVICE)? {
            HSA_DEVICE_TYPE_CPU => cpus.push(agent),
            HSA_DEVICE_TYPE_GPU => agents.push(agent),
            _ => {}
        }
    }
    if agents.is_empty() {
        no_device_findings(findings, &["ROCR_VISIBLE_DEVICES"], "rocminfo");
        return Ok(Vec::new());
    }

    let (fine, arguments) = (
        HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
        HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT,
    );
    let (cpu, host_pool) =
        pool(&cpus, HSA_AMD_SEGMENT_GLOBAL, |flags| flags & (fine | arguments) == fine)?;
    let argument_pool = pool(&cpus, HSA_AMD_SEGMENT_GLOBAL, |flags| flags & arguments != 0)?.1;
    let gpus = agents.iter().map(|&agent| gpu(agent, &agents)).collect::<Result<_>>()?;
    let ticks_per_second = get!(u64, hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY))?;
    let system = System { gpus, cpu, host_pool, argument_pool, ticks_per_second };
    let devices = (0..).zip(&system.gpus).map(|(id, gpu)| describe(id, gpu, host_pool, findings));
    let devices = devices.collect::<Result<_>>()?;
    driver_call!(hsa_amd_register_system_event_handler(on_system_event, null_mut()))?;
    SYSTEM.get_or_init(|| system);
    claim::take();
    Ok(devices)
}

/// Whether there is a runtime, and it has started. It is never shut down.
fn start(findings: &mut Findings) -> Result<bool> {
    // One that the program has loaded comes first, since a process cannot have two.
    let library =
        Library::loaded(LIBRARY).map_or_else(|| Library::open(rocm::files(&[LIBRARY])), Ok);
    let library = match library.and_then(|library| api::load(&library).map(|()| library)) {
        Ok(library) => library,
        Err(error) => {
            findings.unusable("AMD's HSA runtime", &error, INSTALL_ROCM);
            return Ok(false);
        }
    };
    rocm::prefer_beside(library.path());
    findings.good(format!("{} is the HSA runtime", library.path().display()));
    let started = status!(hsa_init());
    // Without the kernel's driver it cannot start, and that is no fault.
    if started == HSA_STATUS_ERROR_OUT_OF_RESOURCES && !has_amd_gpu() {
        findings.absent("the HSA runtime finds no GPU", "load the amdgpu driver");
        return Ok(false);
    }
    check(started, "hsa_init", Purpose::General)?;
    ur_rocm::exit::watch();
    Ok(true)
}

/// `T` must be the type that the header gives it.
fn attribute<T>(agent: hsa_agent_t, attribute: hsa_agent_info_t) -> Result<T> {
    get!(T, hsa_agent_get_info(agent, attribute))
}

/// The first pool of these agents that is in `segment` and has flags that suit, with its agent.
fn pool(
    agents: &[hsa_agent_t],
    segment: hsa_amd_segment_t,
    suits: impl Fn(u32) -> bool,
) -> Result<(hsa_agent_t, Pool)> {
    for &agent in agents {
        for pool in list!(Pool, hsa_amd_agent_iterate_memory_pools(agent))? {
            let ask = |attribute| get!(u32, hsa_amd_memory_pool_get_info(pool, attribute));
            if ask(HSA_AMD_MEMORY_POOL_INFO_SEGMENT)? == segment.0
                && suits(ask(HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS)?)
            {
                return Ok((agent, pool));
            }
        }
    }
    Err(Error::new(
        UR_RESULT_ERROR_INVALID_DEVICE,
        "the HSA runtime lacks a memory pool that is needed",
    ))
}

fn gpu(agent: hsa_agent_t, all: &[hsa_agent_t]) -> Result<Gpu> {
    let is_coarse = |flags| flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED != 0;
    let (pool, mut users) = (pool(&[agent], HSA_AMD_SEGMENT_GLOBAL, is_coarse)?.1, Vec::new());
    for &user in all {
        let question = HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS;
        let access = get!(
            hsa_amd_memory_pool_access_t,
            hsa_amd_agent_memory_pool_get_info(user, pool, question)
        )?;
        users.extend((access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED).then_some(user));
    }
    let max_packets = attribute(agent, HSA_AGENT_INFO_QUEUE_MAX_SIZE)?;
    Ok(Gpu { agent, pool, users, max_packets, ..Gpu::default() })
}

/// Whether every link from an agent to a pool carries atomics.
pub fn has_atomics(agent: hsa_agent_t, pool: Pool) -> Result<bool> {
    let (count, each) =
        (HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS, HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO);
    let count = get!(u32, hsa_amd_agent_memory_pool_get_info(agent, pool, count))? as usize;
    let mut links = vec![hsa_amd_memory_pool_link_info_t::default(); count.max(1)];
    driver_call!(hsa_amd_agent_memory_pool_get_info(agent, pool, each, links.as_mut_ptr().cast()))?;
    Ok(links[..count].iter().all(|link| link.atomic_support_32bit && link.atomic_support_64bit))
}

/// The name of the agent's own instruction set, which comes before any generic one.
fn isa(agent: hsa_agent_t) -> Result<String> {
    let isa = list!(hsa_isa_t, hsa_agent_iterate_isas(agent))?.first().copied().unwrap_or_default();
    let length = get!(u32, hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH))?;
    let mut name = vec![0 as c_char; length as usize + 1];
    driver_call!(hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name.as_mut_ptr().cast()))?;
    Ok(text_of(&name))
}

fn describe(
    id: i32,
    gpu: &Gpu,
    host_pool: Pool,
    findings: &mut Findings,
) -> Result<(Device<Hsa>, DeviceProperties)> {
    let (agent, isa) = (gpu.agent, isa(gpu.agent)?);
    findings.good(format!("GPU {id} has the ISA {isa}"));
    let architecture = isa.rsplit("--").next().unwrap_or_default().to_owned();
    let number = |name| attribute::<u32>(agent, name);
    let short = |name| attribute::<u16>(agent, name);
    let text = |name| attribute::<[c_char; 64]>(agent, name).map(|it| text_of(&it));
    let size =
        |pool| get!(usize, hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SIZE));
    let (domain, slot) = (number(HSA_AMD_AGENT_INFO_DOMAIN)?, number(HSA_AMD_AGENT_INFO_BDFID)?);
    let (uuid, wavefront) =
        (text(HSA_AMD_AGENT_INFO_UUID)?, number(HSA_AGENT_INFO_WAVEFRONT_SIZE)?);
    let mut uuid = uuid.trim_start_matches("GPU-").bytes();
    // On older processors the root group's barrier needs hardware that only HIP sets up.
    let syncs_in_memory =
        ["gfx94", "gfx95", "gfx11", "gfx12"].iter().any(|it| architecture.starts_with(it));

    let facts = Facts {
        name: text(HSA_AMD_AGENT_INFO_PRODUCT_NAME)?,
        vendor: ("AMD Corporation", 0x1002),
        version: architecture.clone(),
        driver_version: format!(
            "HSA {}.{}",
            short(HSA_AGENT_INFO_VERSION_MAJOR)?,
            short(HSA_AGENT_INFO_VERSION_MINOR)?
        ),
        uuid: std::array::from_fn(|_| uuid.next().unwrap_or(0)),
        pci_address: format!(
            "{domain:04x}:{:02x}:{:02x}.{}",
            slot >> 8 & 0xFF,
            slot >> 3 & 31,
            slot & 7
        ),
        pci_device_id: Some(number(HSA_AMD_AGENT_INFO_CHIP_ID)?),
        binary_target: UR_DEVICE_BINARY_TARGET_AMDGCN,
        integrated: false,
        error_correction: architecture.contains("sramecc+"),

        // From gfx10 on, a work-group takes a pair of compute units.
        compute_units: (number(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT)? * wavefront / 64).max(1),
        clock_khz: number(HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY)? * 1000,
        sub_group_size: wavefront,
        max_group_size: number(HSA_AGENT_INFO_WORKGROUP_MAX_SIZE)?,
        max_group_extent: attribute::<[u16; 3]>(agent, HSA_AGENT_INFO_WORKGROUP_MAX_DIM)?
            .map(u32::from),
        max_groups: [i32::MAX as u32, u16::MAX.into(), u16::MAX.into()],
        registers_per_group: 64 << 10,

        global_memory: size(gpu.pool)?,
        local_memory: size(pool(&[agent], HSA_AMD_SEGMENT_GROUP, |_| true)?.1)? as u32,
        constant_memory: i32::MAX as u32,
        cache_size: attribute::<[u32; 4]>(agent, HSA_AGENT_INFO_CACHE_SIZE)?[1],
        cache_line: number(HSA_AMD_AGENT_INFO_CACHELINE_SIZE)?.max(64),
        memory_clock_khz: number(HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY)? * 1000,
        memory_bus_width: number(HSA_AMD_AGENT_INFO_MEMORY_WIDTH)?,

        has_compiler: compiler::is_installed(),
        shared_memory: true,
        concurrent_shared_access: true,
        system_atomics: has_atomics(agent, host_pool)?,
        cooperative_launch: syncs_in_memory
            && attribute(agent, HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES)?,
        host_registration: false,
        virtual_memory: false,
    };
    Ok(Device::describe(id, architecture, facts))
}
