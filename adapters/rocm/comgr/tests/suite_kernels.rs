//! The real comgr builds the conformance suite's kernels, and lays their arguments out as we do.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use urus_comgr::{Comgr, ParameterMetadata};
use urus_compiler::{Kernel, Module, Options, Toolchain};

/// The suite's programs. Each is one module, but for the two that link to each other.
fn programs() -> Vec<Vec<Arc<Module>>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../conformance/kernels");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let (linked, alone): (Vec<_>, Vec<_>) = files
        .filter(|file| file.extension().is_some_and(|it| it == "spv"))
        .partition(|file| file.ends_with("caller.spv") || file.ends_with("callee.spv"));
    assert!(linked.len() == 2 && !alone.is_empty());
    let read = |file| Arc::new(Module::read(&fs::read(file).unwrap()).unwrap());
    alone.chunks(1).chain([&linked[..]]).map(|files| files.iter().map(read).collect()).collect()
}

fn our_layout(kernel: &Kernel) -> Vec<ParameterMetadata> {
    let sizes = kernel.interface.parameters.iter().map(|parameter| parameter.size);
    let hidden = (kernel.launch_offset, kernel.block_bytes() - kernel.launch_offset);
    let places = kernel.offsets.iter().copied().zip(sizes).chain([hidden]);
    places.map(|(offset, size)| ParameterMetadata { offset, size }).collect()
}

fn check(architecture: &str, wavefront: usize) {
    let library = c_api::packages::folder("rocm").join("lib/libamd_comgr.so.2");
    let comgr = Comgr::open([library]).unwrap();
    let compiler = comgr.for_architecture(architecture);
    for modules in programs() {
        let ours = urus_compiler::Linked::new(&modules, &[])
            .unwrap()
            .translate_all(compiler.target())
            .unwrap();
        let compiled = compiler.compile(&ours.source, &Options::default());
        let image = compiled.unwrap_or_else(|error| panic!("{error}")).image;
        assert_eq!(comgr.architecture_of(&image).unwrap(), architecture);
        let theirs = comgr.kernels(&image).unwrap();
        assert_eq!(theirs.len(), ours.kernels.len());
        for kernel in &ours.kernels {
            let metadata = theirs.iter().find(|it| it.name == kernel.symbol).expect(&kernel.symbol);
            assert_eq!(metadata.parameters, our_layout(kernel), "{}", kernel.symbol);
            assert_eq!([metadata.wavefront, kernel.sub_group_size as usize], [wavefront; 2]);
        }
    }
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn gfx90a() {
    check("gfx90a", 64);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn gfx942() {
    check("gfx942", 64);
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn gfx1100() {
    check("gfx1100", 32);
}
