//! The facts about a device from which the core answers queries and checks calls.

use std::ffi::CStr;

use ur_sys::{ur_device_info_t, ur_device_type_t};

/// What a device is. A query for a fact that is `None` gives `UNSUPPORTED_ENUMERATION`.
#[derive(Clone, Debug, Default)]
pub struct DeviceProperties {
    /// GPU or CPU.
    pub kind: ur_device_type_t,
    /// The product's name.
    pub name: String,
    /// The maker's name.
    pub vendor: String,
    /// The maker's PCI id.
    pub vendor_id: u32,
    /// The architecture, as the vendor's tools spell it: `9.0`, `gfx942`.
    pub version: String,
    /// The driver, such as `HIP 6.3`.
    pub driver_version: String,
    /// The device's unique id.
    pub uuid: Option<[u8; 16]>,
    /// `domain:bus:device.function`.
    pub pci_address: Option<String>,
    /// The target of the native images that it loads, such as `nvptx64`.
    pub binary_target: Option<&'static CStr>,
    /// The minor version of the newest SPIR-V 1.x that the driver takes, if it does the compiling.
    pub driver_spirv_minor: Option<u32>,
    /// Whether it shares its memory with the host.
    pub integrated: bool,
    /// Whether its memory corrects errors.
    pub error_correction: bool,

    /// Cores, multiprocessors or execution units.
    pub compute_units: u32,
    /// The highest clock rate.
    pub clock_mhz: u32,
    /// The width of its vector registers, or 0 if a work-item is scalar.
    pub vector_bytes: u32,
    /// The most work-items in a group. This and the next two are at least 1, even with no kernels.
    pub max_group_size: usize,
    /// The most work-items along each side of a group.
    pub max_group_extent: [usize; 3],
    /// The most groups along each side of a launch.
    pub max_groups: [usize; 3],
    /// The sub-group sizes that a kernel may have. A CUDA or HIP platform lists only the widest.
    pub sub_group_sizes: Vec<u32>,
    /// The most bytes of arguments to one kernel.
    pub max_parameter_bytes: usize,

    /// All of the device's memory, in bytes.
    pub global_memory: u64,
    /// The largest allocation.
    pub max_allocation: u64,
    /// The most local memory that a group can have.
    pub local_memory: usize,
    /// The largest constant buffer.
    pub constant_memory: u64,
    /// The size of the last-level cache.
    pub cache_size: u64,
    /// The size of one of its lines.
    pub cache_line: u32,
    /// How much a launch can `printf`.
    pub printf_buffer: usize,
    /// The longest pattern that the driver fills with. The core builds other fills from copies.
    pub max_fill_pattern: usize,

    /// Answers to optional queries of type `uint32_t`, such as `DEVICE_ID` or `MEMORY_BUS_WIDTH`.
    pub numbers: Vec<(ur_device_info_t, u32)>,
    /// What it can do.
    pub features: Features,
}

/// What a device can do. The core reads each flag both to advertise the feature and to admit its
/// calls, so the two cannot disagree.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// Builds SPIR-V.
    pub spirv: bool,
    /// Computes in half precision.
    pub fp16: bool,
    /// Computes in double precision.
    pub fp64: bool,
    /// Has 64-bit atomics.
    pub atomic64: bool,
    /// Allocates [`MemoryKind::Shared`](super::MemoryKind::Shared).
    pub shared_memory: bool,
    /// The host may touch shared memory while a kernel runs.
    pub concurrent_shared_access: bool,
    /// Atomics are coherent between the host and the device.
    pub system_atomics: bool,
    /// Kernels can use any host memory, such as `malloc`'s.
    pub system_memory: bool,
    /// Runs [`Command::HostTask`](super::Command::HostTask).
    pub host_tasks: bool,
    /// Runs launches whose groups wait for each other.
    pub cooperative_launch: bool,
    /// Gives native kernels local memory that no argument names.
    pub work_group_memory: bool,
    /// Hands out and adopts the vendor's handles.
    pub native_handles: bool,
    /// Has graphs that the user fills through the vendor's API.
    pub draft_graphs: bool,
    /// Pins the user's memory.
    pub host_registration: bool,
    /// May be able to reach other devices' memory.
    pub peer_access: bool,
    /// Shares device allocations with other processes.
    pub ipc_memory: bool,
    /// Reserves addresses and maps physical memory to them.
    pub virtual_memory: bool,
}

/// What one device can do with another's memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct PeerSupport {
    /// Read and write it.
    pub access: bool,
    /// Use atomics on it.
    pub atomics: bool,
}
