//! Under their names, this library is hipBLAS, hipSOLVER and hipFFT too.

use std::sync::LazyLock;

use c_api::Library;
use simulated_maths::{Vendor, Work};

static VENDOR: Vendor =
    Vendor { dialect: maths_sys::AMD, invalid_value: [3, 3, 4], not_supported: 7, submit };

/// The stream is the real HIP's, in which only a host function can run code of ours.
fn submit(stream: usize, work: Work) -> bool {
    type Launch = unsafe extern "C" fn(usize, extern "C" fn(Box<Work>), Box<Work>) -> u32;
    static LAUNCH: LazyLock<Launch> = LazyLock::new(|| {
        let hip = Library::loaded("libamdhip64.so.6").expect("whoever has a stream has HIP");
        // SAFETY: that is its type, with a box for the pointer that it hands back.
        unsafe { hip.function("hipLaunchHostFunc") }.expect("every HIP has it")
    });
    extern "C" fn run(work: Box<Work>) {
        simulated_device::as_device(&**work);
    }
    // SAFETY: HIP checks the stream, and calls `run` once.
    unsafe { LAUNCH(stream, run, Box::new(work)) == 0 }
}

include!(concat!(env!("OUT_DIR"), "/maths.rs"));

/// HIP maps managed memory itself, and this is all that we hear of it.
#[unsafe(no_mangle)]
extern "C" fn hsa_amd_svm_attributes_set(address: usize, size: usize) -> u32 {
    simulated_maths::note_managed(address..address + size);
    0
}
