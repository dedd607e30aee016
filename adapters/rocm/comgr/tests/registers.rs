//! The benchmark's kernel with many live values fits in registers once its groups are known.

use std::sync::Arc;

use urus_comgr::Comgr;
use urus_compiler::{Assumptions, Linked, Module, Options, Toolchain};

const TWINS: &[u8] = include_bytes!("../../../../bench/kernels/twins.spv");

#[test]
#[ignore = "needs scripts/install-packages"]
fn a_variant_for_small_groups_does_not_spill() {
    let library = c_api::packages::folder("rocm").join("lib/libamd_comgr.so.2");
    let comgr = Comgr::open([library]).unwrap();
    let linked = Linked::new(&[Arc::new(Module::read(TWINS).unwrap())], &[]).unwrap();
    let index = linked.kernels().iter().position(|it| &*it.name == "registers").unwrap();
    let small_groups = Assumptions::groups_of_at_most(256);
    for architecture in ["gfx942", "gfx1100"] {
        let compiler = comgr.for_architecture(architecture);
        let variant = linked.translate_variant(index, compiler.target(), &small_groups).unwrap();
        let image = compiler.compile(&variant.source, &Options::default()).unwrap().image;
        let built = &comgr.kernels(&image).unwrap()[0];
        assert_eq!([built.max_group_size, built.private_bytes], [256, 0], "{architecture}");
    }
}
