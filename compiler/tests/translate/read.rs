//! What the reader accepts, lists and refuses.

use spirv::Op;
use urus_compiler::{Module, ParameterKind, SpecConstant, limits};

use crate::assemble::*;
use crate::{fixture, refusal};

#[test]
fn the_interface_has_kinds_sizes_and_constants() {
    let module = Module::read(&fixture("conformance/kernels/language/memory")).unwrap();
    let parameters = |name| {
        let kernel = module.kernels().iter().find(|kernel| kernel.name == name).unwrap();
        Vec::from_iter(kernel.parameters.iter().map(|it| (it.kind, it.size)))
    };
    use ParameterKind::*;
    assert_eq!(parameters("layouts"), [(Pointer, 8), (Pointer, 8), (Value, 48), (Value, 4)]);
    assert_eq!(parameters("across_barriers"), [(Pointer, 8), (Local, 8), (Value, 4)]);

    let module = Module::read(&fixture("compiler/tests/kernels/operations")).unwrap();
    assert_eq!(
        module.spec_constants(),
        [SpecConstant { id: 5, size: 4 }, SpecConstant { id: 6, size: 1 }]
    );
}

#[test]
fn every_truncation_is_caught() {
    for path in
        ["conformance/kernels/state", "conformance/kernels/caller", "conformance/kernels/callee"]
    {
        let bytes = fixture(path);
        for length in 0..bytes.len() {
            let error =
                Module::read(&bytes[..length]).expect_err(&format!("{path} cut at {length}"));
            assert!(error.word <= length / 4, "{error} is past the cut at {length}");
        }
    }
}

#[test]
fn a_module_with_nothing_in_it_is_whole() {
    // DPC++ embeds one in each library that has no kernels.
    let words = [spirv::MAGIC_NUMBER, 0x1_0000, 0, 1, 0, 3 << 16 | Op::MemoryModel as u32, 2, 2];
    let bytes = words.map(u32::to_le_bytes).concat();
    assert_eq!(crate::translate_for(crate::TARGETS[0], &[&bytes]).unwrap().kernels, []);
}

#[test]
fn either_byte_order_gives_the_same_source() {
    let little = fixture("conformance/kernels/state");
    let big = Vec::from_iter(little.chunks(4).flat_map(|word| word.iter().rev().copied()));
    let [little, big] =
        [little, big].map(|it| crate::translate_for(crate::TARGETS[1], &[&it]).unwrap().source);
    assert_eq!(little, big);
}

#[test]
fn the_header_is_checked() {
    let with = |word: usize, value: u32| {
        let mut bytes = Assembler::new("k").kernel(|_, _| {});
        bytes[4 * word..][..4].copy_from_slice(&value.to_le_bytes());
        let error = Module::read(&bytes).unwrap_err();
        assert_eq!(error.word, word);
        error.reason
    };
    assert!(with(0, 0x464c_457f).contains("magic number"));
    assert!(with(1, 0x2_0000).contains("version is 2.0"));
    assert!(with(3, limits::ID_BOUND + 1).contains("the limit is 4194303"));
    assert!(with(5, Op::Capability as u32).contains("word count of 0"));
    assert!(
        Module::read(&vec![0; limits::MODULE_BYTES + 4])
            .unwrap_err()
            .reason
            .contains("the limit is")
    );
}

#[test]
fn what_cannot_be_translated_is_read_and_then_refused_by_name() {
    let mut images = Assembler::new("k");
    let image =
        images.declare(Op::TypeImage, &[VOID, spirv::Dim::DimCube as u32, 0, 0, 0, 0, 0, 0]);
    let images = images.kernel(|it, _| _ = it.value(Op::Undef, image, &[]));
    let mut wide = Assembler::new("k");
    let integer = wide.declare(Op::TypeInt, &[128, 0]);
    let wide = wide.kernel(|it, _| _ = it.value(Op::Undef, integer, &[]));
    let unknown = Assembler::new("k").kernel(|it, _| it.words.push(1 << 16 | 60_000));
    let mut esimd = Assembler::new("k");
    esimd.op(Op::Capability, &[spirv::Capability::VectorComputeINTEL as u32]);
    let esimd = esimd.kernel(|_, _| {});
    for (module, name) in [
        (images, "a cube or buffer image"),
        (wide, "OpTypeInt of 128 bits"),
        (unknown, "opcode 60000"),
        (esimd, "ESIMD (VectorComputeINTEL)"),
    ] {
        assert_eq!(Module::read(&module).unwrap().kernels()[0].name, "k");
        assert_eq!(refusal(&module), format!("{name} is not supported"));
    }
}
