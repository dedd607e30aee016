//! The HSA adapter's packets, its faults, and when it serves a GPU.

use std::ptr::null_mut;

use c_api::packages;
use ur_sys::*;

use crate::simulated::client::Client;
use crate::simulated::machine::{Machine, be_child, mentions};
use crate::simulated::vendors::{HIP, HSA};

/// Its call makes it take every hidden argument that a launch decides.
const NOSY_KERNEL: &str = r#"
    __attribute__((device, noinline)) int stack(int at) {
        volatile int words[9] = {1, 2, 3};
        return words[at] + *(int *)__builtin_amdgcn_implicitarg_ptr();
    }
    extern "C" __attribute__((global)) void add(int *data, int value) {
        __attribute__((shared)) volatile int fixed[5];
        extern __attribute__((shared)) volatile int dynamic[];
        fixed[value] = stack(value);
        if (value == 2) dynamic[0] = 1;
        *data = fixed[1];
    }"#;

#[test]
#[ignore = "needs scripts/install-packages"]
fn its_packets_and_hidden_arguments_are_those_that_hip_writes() {
    be_child(|| {
        let client = Client::start();
        let (gpu, comgr) = (client.open(0), urus_comgr::Comgr::find(None).unwrap());
        let image =
            comgr.for_architecture("gfx942").compile_with(NOSY_KERNEL, &["-nogpuinc", "-O2"]);
        let add = gpu.build_add(gpu.try_load(&image.unwrap().image).unwrap()).unwrap();
        let at = gpu.zeros(1);
        assert_eq!(add.try_range(&gpu, at as usize, [7 * 96, 96], null_mut()), UR_RESULT_SUCCESS);
        ok!(urQueueFinish(gpu.queue));
        std::fs::write("packet", HSA.control("last dispatch")).unwrap();
        assert_eq!(gpu.take(at, 1), [2 + 7]);
    });
    let [mut hip, mut hsa] = [&HIP, &HSA].map(|vendor| {
        let mut machine = Machine::new(vendor);
        machine.steer("interpret gfx942").run_child().well();
        let packet = std::fs::read_to_string(machine.path("packet")).unwrap();
        Vec::from_iter(packet.lines().map(String::from))
    });
    mentions(
        &hsa.join("\n"),
        &[
            "fences [2, 2]",
            "local 20",
            "hidden_block_count_x [7, 0, 0, 0]",
            "hidden_dynamic_lds_size",
        ],
    );
    // HIP narrows its fences where it can, and ours always reach the whole system.
    for packet in [&mut hip, &mut hsa] {
        packet.retain(|line| !line.starts_with("fences"));
    }
    assert_eq!(hsa, hip);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_full_queue_waits_and_signals_are_reused() {
    // Their arguments go round their ring more than once.
    const LAUNCHES: u32 = 8000;
    let mut machine = Machine::with_child(&HSA, || {
        let client = Client::start();
        let gpu = client.open(0);
        let (add, at) = (gpu.try_build().unwrap(), gpu.zeros(1));
        (0..LAUNCHES).for_each(|_| add.launch(&gpu, at as usize));
        assert_eq!(gpu.take(at, 1), [LAUNCHES]);
        assert_eq!(HSA.count("made queue"), 1);
        assert!(HSA.count("made signal") < 2 * 64, "{}", HSA.control("made signal"));
    });
    machine.steer("packets 64; delay 1").run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_fault_names_its_address_and_kernel() {
    let mut machine = Machine::with_child(&HSA, || {
        let client = Client::start();
        let gpu = client.open(0);
        let add = gpu.try_build().unwrap();
        add.try_launch(&gpu, 0x120, null_mut());
        assert_eq!(ur!(urQueueFinish(gpu.queue)), UR_RESULT_ERROR_DEVICE_LOST);
        let parts = [
            "HSA_STATUS_ERROR_MEMORY_FAULT",
            "0x120; the page is not mapped",
            "In Flight:       add",
        ];
        mentions(&client.last_error().0, &parts);
    });
    machine.steer("interpret gfx1100").run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_queue_error_loses_the_device() {
    let machine = Machine::with_child(&HSA, || {
        let client = Client::start();
        let gpu = client.open(0);
        let (add, at) = (gpu.try_build().unwrap(), gpu.zeros(1));
        HSA.control("fault 0 45");
        add.try_launch(&gpu, at as usize, null_mut());
        assert_eq!(ur!(urQueueFinish(gpu.queue)), UR_RESULT_ERROR_DEVICE_LOST);
        mentions(
            &client.last_error().0,
            &["HSA_STATUS_ERROR_OUT_OF_REGISTERS", "In Flight:       add"],
        );
        ur!(urUSMFree(gpu.context, at));
    });
    machine.run_child().well();
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_gpu_is_listed_by_hip_or_else_by_hsa() {
    let platforms = |machine: &Machine| {
        let listing = machine.urus(&["ls"]).well().stdout;
        ["SPIR-V on HIP", "SPIR-V on HSA"].map(|platform| listing.matches(platform).count())
    };
    let mut machine = Machine::new(&HIP);
    assert_eq!(platforms(machine.unset("UR_ADAPTERS_FORCE_LOAD")), [1, 0]);
    assert_eq!(platforms(machine.steer("answer hipDriverGetVersion 50731921")), [0, 1]);
    assert_eq!(platforms(Machine::new(&HSA).unset("UR_ADAPTERS_FORCE_LOAD")), [0, 1]);

    let both = format!("{},{}", HSA.adapter_file().display(), HIP.adapter_file().display());
    assert_eq!(platforms(machine.steer("").set("UR_ADAPTERS_FORCE_LOAD", both)), [0, 1]);
}

/// This libsycl has Intel's loader in it, which does not look for our name.
#[test]
#[ignore = "needs scripts/install-packages"]
fn dpnp_finds_it_unasked_where_there_is_no_hip() {
    let python = packages::folder("sycl").join("bin/python");
    let script = "import dpctl, dpnp
x = dpnp.arange(10)
gpus = dpctl.get_devices('opencl', 'gpu')
print(x.sycl_device.sycl_platform.name, len(gpus), dpnp.dot(x / 2, x / 2))";
    for (vendor, name) in [(&HSA, "HSA"), (&HIP, "HIP")] {
        let mut machine = Machine::new(vendor);
        machine
            .unset("UR_ADAPTERS_FORCE_LOAD")
            .steer("allow-leaks")
            .set("ONEAPI_DEVICE_SELECTOR", "opencl:gpu");
        machine.preload_rocms_cxx_library();
        let ended = machine.urus(&["run", "--", python.to_str().unwrap(), "-c", script]).well();
        assert_eq!(ended.stdout, format!("Urus SPIR-V on {name} 1 71.25\n"));
    }
}
