//! Program images from the vendors' own compilers: linked, listed, and refused for a reason.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use ur_sys::*;

use crate::simulated::client::Client;
use crate::simulated::machine::{Machine, mentions};
use crate::simulated::vendors::Vendor;

for_cuda_hip_and_hsa!(relocatable_images_link, an_image_for_another_gpu_is_refused);

const PRELUDE: &str = r#"
#define KERNEL extern "C" __attribute__((global)) void
#define FUNCTION extern "C" __attribute__((device, visibility("default"))) int
"#;
const CALLER: &str = "FUNCTION twice(int);
    struct Offset { unsigned of[3]; };
    KERNEL work(int *data, char small) { *data = twice(small); }
    KERNEL work_with_offset(int *data, char small, Offset offset) { data[offset.of[0]] = small; }";
const CALLEE: &str = "FUNCTION twice(int value) { return 2 * value; }";

/// A relocatable image for the first simulated device, or for another GPU.
fn compile(vendor: &Vendor, source: &str, fits: bool) -> Vec<u8> {
    let source = format!("{PRELUDE}{source}");
    if vendor.name == "cuda" {
        let nvrtc = urus_nvrtc::Nvrtc::find(None).unwrap();
        let compiler = nvrtc.for_architecture(if fits { 90 } else { 75 });
        return compiler.compile_with(&source, &["-rdc=true", "-w"]).unwrap().image;
    }
    let comgr = urus_comgr::Comgr::find(None).unwrap();
    let compiler = comgr.for_architecture(if fits { "gfx90a" } else { "gfx1030" });
    compiler.compile_relocatable(&source, &["-nogpuinc", "-fgpu-rdc", "-O2"]).unwrap().image
}

fn relocatable_images_link(vendor: &'static Vendor) {
    let machine = Machine::with_child(vendor, || {
        let client = Client::start();
        let gpu = client.open(0);
        let parts = [CALLER, CALLEE].map(|it| gpu.try_load(&compile(vendor, it, true)).unwrap());
        parts.iter().for_each(|&part| ok!(urProgramCompile(gpu.context, part, null())));

        let mut failed = null_mut();
        let result = ur!(urProgramLink(gpu.context, 1, parts.as_ptr(), null(), &mut failed));
        assert_eq!(result, UR_RESULT_ERROR_PROGRAM_LINK_FAILURE);
        mentions(&client.last_result().1, &["twice"]);

        let linked = create!(urProgramLink(gpu.context, 2, parts.as_ptr(), null()));
        let (mut names, mut count) = ([0u8; 64], 0u32);
        let (query, output) = (UR_PROGRAM_INFO_KERNEL_NAMES, names.as_mut_ptr().cast());
        ok!(urProgramGetInfo(linked, query, names.len(), output, null_mut()));
        assert_eq!(CStr::from_bytes_until_nul(&names), Ok(c"work"));
        let kernel = create!(urKernelCreate(linked, c"work".as_ptr()));
        ok!(urKernelGetInfo(
            kernel,
            UR_KERNEL_INFO_NUM_ARGS,
            4,
            (&raw mut count).cast(),
            null_mut()
        ));
        assert_eq!(count, 2);

        ok!(urKernelRelease(kernel));
        for program in [parts[0], parts[1], linked, failed].into_iter().filter(|it| !it.is_null()) {
            ok!(urProgramRelease(program));
        }
    });
    machine.run_child().well();
}

fn an_image_for_another_gpu_is_refused(vendor: &'static Vendor) {
    let machine = Machine::with_child(vendor, || {
        let client = Client::start();
        let refusal = client.open(0).try_load(&compile(vendor, CALLEE, false));
        assert_eq!(refusal, Err(UR_RESULT_ERROR_INVALID_BINARY));
        let both = if vendor.name == "cuda" { ["sm_75", "sm_90"] } else { ["gfx1030", "gfx90a"] };
        mentions(&client.last_result().1, &both);
    });
    machine.run_child().well();
}
