//! What Linux says about the processor and its memory.

use ur_core::sys::UR_DEVICE_TYPE_CPU;
use ur_core::{DeviceProperties, Features};
use urus_cpu::{LOCAL_MEMORY_BYTES, MAX_GROUP_SIZE, SUB_GROUP_SIZES};

/// A `/proc` file of `name: value` lines. Without `/proc` it is empty.
struct Table(String);

impl Table {
    fn read(path: &str) -> Self {
        Self(std::fs::read_to_string(path).unwrap_or_default())
    }

    fn text(&self, name: &str) -> Option<&str> {
        let mut rows = self.0.lines().filter_map(|line| line.split_once(':'));
        rows.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
    }

    /// The number that a value starts with, without its unit.
    fn number(&self, name: &str) -> Option<u64> {
        self.text(name)?.split([' ', '.']).next()?.parse().ok()
    }
}

pub fn describe() -> DeviceProperties {
    let cpu = Table::read("/proc/cpuinfo");
    let has = |flag| cpu.text("flags").is_some_and(|flags| flags.split(' ').any(|has| has == flag));
    let (vendor, vendor_id) = match cpu.text("vendor_id") {
        Some("GenuineIntel") => ("Intel", 0x8086),
        Some("AuthenticAMD") => ("AMD", 0x1022),
        other => (other.unwrap_or("unknown"), 0),
    };
    // SAFETY: `sysconf` only reads system settings.
    let memory =
        unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) } as u64;
    DeviceProperties {
        kind: UR_DEVICE_TYPE_CPU,
        name: cpu.text("model name").unwrap_or(std::env::consts::ARCH).to_owned(),
        vendor: vendor.to_owned(),
        vendor_id,
        version: std::env::consts::ARCH.to_owned(),
        driver_version: format!("Urus {}", env!("CARGO_PKG_VERSION")),
        integrated: true,
        compute_units: urus_cpu::threads() as u32,
        clock_mhz: cpu.number("cpu MHz").unwrap_or(0) as u32,
        vector_bytes: if has("avx512f") {
            64
        } else if has("avx2") {
            32
        } else {
            16
        },
        max_group_size: MAX_GROUP_SIZE,
        max_group_extent: [MAX_GROUP_SIZE; 3],
        max_groups: [i32::MAX as usize, 65_535, 65_535],
        sub_group_sizes: SUB_GROUP_SIZES.into(),
        max_parameter_bytes: 32 << 10,
        global_memory: memory,
        max_allocation: memory,
        local_memory: LOCAL_MEMORY_BYTES,
        constant_memory: memory,
        cache_size: cpu.number("cache size").unwrap_or(0) << 10,
        cache_line: cpu.number("cache_alignment").unwrap_or(64) as u32,
        printf_buffer: urus_compiler::report::BYTES,
        max_fill_pattern: 1024,
        features: Features {
            spirv: true,
            fp16: true,
            fp64: true,
            atomic64: true,
            shared_memory: true,
            concurrent_shared_access: true,
            system_atomics: true,
            system_memory: true,
            host_tasks: true,
            cooperative_launch: true,
            host_registration: true,
            virtual_memory: true,
            ..Features::default()
        },
        ..DeviceProperties::default()
    }
}

pub fn available_memory() -> Option<u64> {
    Table::read("/proc/meminfo").number("MemAvailable").map(|kibibytes| kibibytes << 10)
}
