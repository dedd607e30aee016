//! Which NVRTC a GPU gets, and its time limit. Both follow the environment, so this program has a
//! single test.

use std::sync::Arc;

use c_api::packages;
use urus_compiler::{Linked, Module, Options, Target, Toolchain};
use urus_nvrtc::{Error, Nvrtc};

fn set(name: &str, value: impl AsRef<std::ffi::OsStr>) {
    // SAFETY: no other thread is running.
    unsafe { std::env::set_var(name, value) };
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn each_gpu_gets_an_nvrtc_that_knows_it() {
    let folders = [
        packages::folder("cuda").join("nvidia/cu13/lib"),
        packages::folder("nvrtc-12").join("nvidia/cuda_nvrtc/lib"),
    ];
    set("LD_LIBRARY_PATH", std::env::join_paths(folders).unwrap());
    set("URUS_CACHE_MIB", "0");
    let major = |gpu, driver| Nvrtc::find_for(gpu, driver).unwrap().version().unwrap().0;
    assert_eq!([major(75, Some(13)), major(120, None), major(90, Some(12))], [13, 13, 12]);
    assert_eq!([major(70, Some(13)), major(52, None)], [12, 12]);

    [52, 60, 70].into_iter().for_each(the_kernel_language_compiles);
    a_compilation_past_the_limit_is_stopped();
}

/// These modules reach the parts of the prelude that differ between architectures.
fn the_kernel_language_compiles(architecture: u32) {
    let nvrtc = Nvrtc::find_for(architecture, Some(13)).unwrap();
    for name in ["state", "language/atomics_float", "language/extensions", "language/sub_groups"] {
        let path =
            format!("{}/../../../conformance/kernels/{name}.spv", env!("CARGO_MANIFEST_DIR"));
        let module = Arc::new(Module::read(&std::fs::read(path).unwrap()).unwrap());
        let source =
            Linked::new(&[module], &[]).unwrap().translate_all(Target::Cuda).unwrap().source;
        let compiled = nvrtc.for_architecture(architecture).compile(&source, &Options::default());
        let image =
            compiled.unwrap_or_else(|it| panic!("{name} for sm_{architecture}: {it}")).image;
        assert!(image.starts_with(b"\x7fELF"));
    }
}

fn a_compilation_past_the_limit_is_stopped() {
    let kernel = |number| {
        format!(
            "__global__ void k{number}(double *x) {{ _Pragma(\"unroll\") \
             for (int i = 0; i < 50; ++i) x[i] = pow(x[i + 1], x[{number}]); }}\n"
        )
    };
    let minutes_of_work: String = (0..3000).map(kernel).collect();
    set("URUS_COMPILE_SECONDS", "1");
    let nvrtc = Nvrtc::find(None).unwrap();
    let stopped = nvrtc.for_architecture(90).compile_with(&minutes_of_work, &[]);
    assert!(matches!(stopped, Err(Error::TooSlow(_))), "{:?}", stopped.map(|it| it.log));
}
