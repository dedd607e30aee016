//! A card that NVRTC 13 has dropped, under a driver for CUDA 13.

use c_api::packages;

use crate::simulated::client::Client;
use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::CUDA;

#[test]
#[ignore = "needs scripts/install-packages"]
fn sm_70_gets_nvrtc_12_though_13_comes_first() {
    let mut machine = Machine::with_child(&CUDA, || {
        let client = Client::start();
        let gpu = client.open(0);
        let (add, memory) = (gpu.try_build().unwrap(), gpu.zeros(1));
        add.launch(&gpu, memory as usize);
        assert_eq!(gpu.take(memory, 1), [1]);
    });
    machine.steer("capability 70").without_cache();
    let nvrtc_12 = packages::folder("nvrtc-12").join("nvidia/cuda_nvrtc/lib");
    machine.append("LD_LIBRARY_PATH", nvrtc_12).run_child().well();
    mentions(&machine.urus(&["doctor"]).stdout, &["SPIR-V for sm_70", "version 12.9"]);
}
