//! The agents: one CPU, and a GPU for each device.

use simulated_device::{Device, padded};

use crate::call::*;
use crate::image;

/// The CPU's handle. The GPUs' handles follow it, and each is also the handle of that GPU's ISA.
pub const CPU: usize = 0x100;

pub struct Model {
    pub processor: &'static str,
    features: &'static str,
    /// The processor's number in a code object's `e_flags`.
    pub machine: u32,
    pub wavefront: u32,
    chip: u32,
    /// Whether it has texture units.
    pub has_images: bool,
}

const MODELS: [Model; 4] = [
    Model {
        processor: "gfx90a",
        features: ":sramecc+:xnack-",
        machine: 0x3F,
        wavefront: 64,
        chip: 0x740F,
        has_images: true,
    },
    Model {
        processor: "gfx1100",
        features: "",
        machine: 0x41,
        wavefront: 32,
        chip: 0x744C,
        has_images: true,
    },
    Model {
        processor: "gfx942",
        features: ":sramecc+:xnack-",
        machine: 0x4C,
        wavefront: 64,
        chip: 0x74A1,
        has_images: false,
    },
    Model {
        processor: "gfx1201",
        features: "",
        machine: 0x4E,
        wavefront: 32,
        chip: 0x7550,
        has_images: true,
    },
];

pub fn model(device: &Device) -> &'static Model {
    let chosen = MODELS.iter().find(|it| Some(it.processor) == simulated_device::interpreted());
    chosen.unwrap_or(&MODELS[device.index()])
}

pub fn gpu(agent: usize) -> Outcome<&'static Device> {
    Device::get(agent.wrapping_sub(CPU + 1)).ok_or(INVALID_AGENT)
}

/// The image extension's bit in an agent's `EXTENSIONS`.
const HAS_IMAGES: u8 = 1 << 1;

const NAME: u32 = 0;
const PROFILE: u32 = 4;
const WAVEFRONT_SIZE: u32 = 6;
const WORKGROUP_MAX_DIM: u32 = 7;
const WORKGROUP_MAX_SIZE: u32 = 8;
const QUEUE_MAX_SIZE: u32 = 14;
const DEVICE: u32 = 17;
const CACHE_SIZE: u32 = 18;
const EXTENSIONS: u32 = 20;
const VERSION_MAJOR: u32 = 21;
const VERSION_MINOR: u32 = 22;
const CHIP_ID: u32 = 0xA000;
const CACHELINE_SIZE: u32 = 0xA001;
const COMPUTE_UNIT_COUNT: u32 = 0xA002;
const MAX_CLOCK_FREQUENCY: u32 = 0xA003;
const DRIVER_NODE_ID: u32 = 0xA004;
const BDFID: u32 = 0xA006;
const MEMORY_WIDTH: u32 = 0xA007;
const MEMORY_MAX_FREQUENCY: u32 = 0xA008;
const PRODUCT_NAME: u32 = 0xA009;
const MAX_WAVES_PER_CU: u32 = 0xA00A;
const NUM_SIMDS_PER_CU: u32 = 0xA00B;
const HDP_FLUSH: u32 = 0xA00E;
const DOMAIN: u32 = 0xA00F;
const COOPERATIVE_QUEUES: u32 = 0xA010;
const UUID: u32 = 0xA011;
const ASIC_REVISION: u32 = 0xA012;
const SVM_DIRECT_HOST_ACCESS: u32 = 0xA013;
const COOPERATIVE_COMPUTE_UNIT_COUNT: u32 = 0xA014;
const MEMORY_AVAIL: u32 = 0xA015;
const TIMESTAMP_FREQUENCY: u32 = 0xA016;
const NUM_SDMA_ENG: u32 = 0xA10A;
const NUM_XCC: u32 = 0xA111;
const MEMORY_PROPERTIES: u32 = 0xA114;
const SCRATCH_LIMIT_MAX: u32 = 0xA116;

#[unsafe(no_mangle)]
extern "C" fn hsa_iterate_agents(visitor: Visitor, data: usize) -> Status {
    call(|| visit(CPU..=CPU + Device::all().len(), visitor, data))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_agent_get_info(agent: usize, attribute: u32, answer: Answer) -> Status {
    call(|| match (agent, attribute) {
        (_, DEVICE) => answer.is(u32::from(agent != CPU)),
        (CPU, NAME | PRODUCT_NAME) => answer.says::<64>("Simulated CPU"),
        _ => describe(gpu(agent)?, attribute, answer),
    })
}

fn describe(device: &Device, attribute: u32, answer: Answer) -> Outcome {
    let (model, index) = (model(device), device.index() as u32);
    match attribute {
        NAME => answer.says::<64>(model.processor),
        PRODUCT_NAME => answer.says::<64>("Simulated AMD GPU"),
        UUID => answer.says::<21>(&format!("GPU-{:016x}", 0xA0 + index)),
        WAVEFRONT_SIZE => answer.is(model.wavefront),
        CHIP_ID => answer.is(model.chip),
        DRIVER_NODE_ID => answer.is(index + 1),
        BDFID => answer.is((0x2A + index) << 8),
        MEMORY_AVAIL => answer.is(device.free_bytes()),
        WORKGROUP_MAX_DIM => answer.is([1024_u16; 3]),
        WORKGROUP_MAX_SIZE => answer.is(1024_u32),
        QUEUE_MAX_SIZE => answer.is(simulated_device::queue_packets()),
        CACHE_SIZE => answer.is([16_u32 << 10, 8 << 20, 0, 0]),
        VERSION_MAJOR | VERSION_MINOR => answer.is(1_u16),
        CACHELINE_SIZE => answer.is(64_u32),
        COMPUTE_UNIT_COUNT | COOPERATIVE_COMPUTE_UNIT_COUNT => {
            answer.is(simulated_device::compute_units())
        }
        NUM_SDMA_ENG => answer.is(2_u32),
        NUM_XCC => answer.is(1_u32),
        MAX_CLOCK_FREQUENCY | MEMORY_MAX_FREQUENCY => answer.is(1600_u32),
        MEMORY_WIDTH => answer.is(4096_u32),
        MAX_WAVES_PER_CU => answer.is(32_u32),
        NUM_SIMDS_PER_CU => answer.is(4_u32),
        TIMESTAMP_FREQUENCY => answer.is(100_000_000_u64),
        COOPERATIVE_QUEUES => answer.is(true),
        SVM_DIRECT_HOST_ACCESS => answer.is(false),
        PROFILE | DOMAIN | ASIC_REVISION => answer.is(0_u32),
        EXTENSIONS => answer.is(padded::<128>(&[if model.has_images { HAS_IMAGES } else { 0 }])),
        0x3000..0x4000 => image::describe(attribute, answer),
        // No registers that the host can write, and no memory shared with the CPU.
        HDP_FLUSH => answer.is([0_usize; 2]),
        MEMORY_PROPERTIES => answer.is([0_u8; 8]),
        SCRATCH_LIMIT_MAX => answer.is(4_u64 << 30),
        _ => unknown(attribute),
    }
}

#[unsafe(no_mangle)]
extern "C" fn hsa_agent_iterate_isas(agent: usize, visitor: Visitor, data: usize) -> Status {
    call(|| visit((agent != CPU).then_some(agent), visitor, data))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_isa_get_info_alt(isa: usize, attribute: u32, answer: *mut u8) -> Status {
    call(|| {
        let Model { processor, features, .. } = model(gpu(isa)?);
        let name = format!("amdgcn-amd-amdhsa--{processor}{features}\0");
        let length = (name.len() as u32).to_ne_bytes();
        let bytes = *[&length, name.as_bytes()].get(attribute as usize).ok_or(INVALID_ARGUMENT)?;
        // SAFETY: the caller has room for the length (0), or for a name (1) of that length.
        unsafe { answer.copy_from(bytes.as_ptr(), bytes.len()) };
        Ok(())
    })
}
