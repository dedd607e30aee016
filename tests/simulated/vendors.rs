//! What the tests need to know of each vendor.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use c_api::packages;

use crate::simulated::machine::Machine;
use crate::support::built;

pub struct Vendor {
    /// The adapter's name in its file, and in upper case in its diagnostics and variables.
    pub name: &'static str,
    /// The test driver's file as cargo builds it, and the name under which it is installed.
    pub built_as: &'static str,
    pub driver: &'static str,
    /// Installs the vendor's real libraries and tools.
    pub install: fn(&mut Machine),
    /// The files of its BLAS, LAPACK and FFT libraries.
    pub maths: &'static [&'static str],
    /// What the test driver is told for a run of the suite.
    pub strictest: &'static str,

    /// The calls that do these things.
    pub initialize: &'static str,
    pub create_stream: &'static str,
    pub allocate: &'static str,
    pub query_free_memory: &'static str,
    /// The call that gives the driver's version, a version that is too old, and its name.
    pub too_old: Option<(&'static str, i32, &'static str)>,
    /// A function that the adapter cannot do without, and one that it can.
    pub required: &'static str,
    pub optional: Option<&'static str>,
    /// The library that compiles, as `urus explain` names it, and a call that every build makes.
    pub compiler: (&'static str, &'static str),
    /// What the test driver is told so that the adapter's calls to the compiler can be failed.
    pub interpose_on_compiler: &'static str,

    /// The codes that say these things.
    pub out_of_memory: i64,
    /// Two that have no counterpart in UR.
    pub adapter_specific: [i64; 2],
}

pub static CUDA: Vendor = Vendor {
    name: "cuda",
    built_as: "libsimulated_cuda.so",
    driver: "libcuda.so.1",
    install: |machine| {
        let toolkit = packages::folder("cuda").join("nvidia/cu13");
        machine.install_driver_as("libnvrtc.so.13");
        machine.set("URUS_SIM_REAL", toolkit.join("lib"));
        machine.append("LD_LIBRARY_PATH", toolkit.join("lib")).append("PATH", toolkit.join("bin"));
    },
    maths: &["libcublas.so.13", "libcusolver.so.12", "libcufft.so.12"],
    strictest: "devices 2; delay 20",
    initialize: "cuInit",
    create_stream: "cuStreamCreateWithPriority",
    allocate: "cuMemAlloc_v2",
    query_free_memory: "cuMemGetInfo_v2",
    too_old: Some(("cuDriverGetVersion", 11_080, "CUDA 11.8")),
    required: "cuStreamWaitEvent",
    optional: Some("cuFuncGetParamInfo"),
    compiler: ("nvrtc", "nvrtcCompileProgram"),
    interpose_on_compiler: "",
    out_of_memory: 2,
    adapter_specific: [304, 301],
};

pub static HIP: Vendor = Vendor {
    name: "hip",
    built_as: "libsimulated_hsa.so",
    driver: "libamdhip64.so.6",
    install: |machine| {
        machine.install_driver_as("libhsa-runtime64.so.1");
        machine.install_driver_as("libamd_comgr.so.3");
        machine.set("URUS_SIM_REAL", packages::folder("rocm").join("lib"));
    },
    maths: &["libhipblas.so.2", "libhipsolver.so.0", "libhipfft.so.0"],
    strictest: "devices 2; delay 3",
    initialize: "hipGetDeviceCount",
    create_stream: "hipStreamCreateWithPriority",
    allocate: "hipMalloc",
    query_free_memory: "hipMemGetInfo",
    too_old: Some(("hipDriverGetVersion", 50_731_921, "HIP 5.7")),
    required: "hipStreamWaitEvent",
    optional: None,
    compiler: ("comgr", "amd_comgr_do_action"),
    // HIP has loaded the real comgr 2. Beside HIP 6.4, the adapter opens comgr 3: our interposer.
    interpose_on_compiler: "answer hipDriverGetVersion 60400000",
    out_of_memory: 2,
    adapter_specific: [304, 301],
};

pub static HSA: Vendor = Vendor {
    name: "hsa",
    driver: "libhsa-runtime64.so.1",
    install: |machine| {
        machine.install_driver_as("libamd_comgr.so.3");
        machine.set("URUS_SIM_REAL", packages::folder("rocm").join("lib"));
    },
    maths: &[],
    initialize: "hsa_init",
    create_stream: "hsa_queue_create",
    allocate: "hsa_amd_memory_pool_allocate",
    query_free_memory: "hsa_agent_get_info",
    too_old: None,
    required: "hsa_executable_freeze",
    interpose_on_compiler: "",
    out_of_memory: 0x1008,
    adapter_specific: [0x100A, 0x1020],
    ..HIP
};

pub static LEVEL_ZERO: Vendor = Vendor {
    name: "level_zero",
    built_as: "libsimulated_level_zero.so",
    driver: "libze_loader.so.1",
    install: |machine| {
        // Here the adapter opens Intel's real loader, and the test driver is beneath it.
        fs::remove_file(machine.path("lib").join(LEVEL_ZERO.driver)).unwrap();
        let real = packages::folder("level-zero").join("lib");
        for file in
            [LEVEL_ZERO.driver, "libze_validation_layer.so.1", "libstdc++.so.6", "libgcc_s.so.1"]
        {
            symlink(real.join(file), machine.path("lib").join(file)).unwrap();
        }
        machine.set("ZE_ENABLE_ALT_DRIVERS", LEVEL_ZERO.driver_file());
        machine.set("ZE_ENABLE_VALIDATION_LAYER", "1").set("ZE_ENABLE_PARAMETER_VALIDATION", "1");
    },
    maths: &[],
    strictest: "devices 2; delay 20",
    initialize: "zeInit",
    create_stream: "zeCommandListCreateImmediate",
    allocate: "zeMemAllocDevice",
    query_free_memory: "zeDeviceGetProperties",
    too_old: Some(("zeDriverGetApiVersion", 0x1_0003, "Level Zero 1.3")),
    required: "zeCommandListHostSynchronize",
    optional: Some("zeCommandListAppendHostFunction"),
    compiler: ("level_zero", "zeModuleCreate"),
    interpose_on_compiler: "",
    out_of_memory: 0x7000_0003,
    adapter_specific: [0x7001_0000, 0x7002_0000],
};

impl Vendor {
    pub fn driver_file(&self) -> PathBuf {
        built(self.built_as)
    }

    pub fn adapter_file(&self) -> PathBuf {
        urus::libraries::adapter(urus::libraries::folder(), self.name)
    }

    /// The variable that sets the adapter's log.
    pub fn log_variable(&self) -> String {
        format!("UR_LOG_{}", self.name.to_uppercase())
    }

    /// The first line of the adapter's diagnostics.
    pub fn heading(&self) -> String {
        format!("UR {} ERROR:", self.name.to_uppercase())
    }
}

pub fn loader_file() -> PathBuf {
    urus::libraries::folder().join(urus::libraries::LOADER)
}
