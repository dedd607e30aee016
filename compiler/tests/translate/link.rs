//! Linking and specialising.

use std::sync::Arc;

use spirv::Op;
use urus_compiler::{Linked, Module, TranslateError};

use crate::assemble::*;
use crate::{TARGETS, fixture, translate_for};

#[test]
fn each_import_needs_exactly_one_export() {
    let [caller, callee] =
        ["caller", "callee"].map(|name| fixture(&format!("conformance/kernels/{name}")));
    let link = |modules: &[&[u8]]| translate_for(TARGETS[0], modules).map(|it| it.kernels.len());
    assert_eq!(link(&[&caller, &callee]), Ok(1));
    assert_eq!(link(&[&callee, &caller]), Ok(1));
    let Err(TranslateError::Unresolved(name)) = link(&[&caller]) else { panic!("it linked alone") };
    assert_eq!(link(&[&caller, &callee, &callee]), Err(TranslateError::Duplicate(name)));
}

#[test]
fn a_constant_of_the_wrong_size_is_refused() {
    let modules = [Arc::new(Module::read(&fixture("compiler/tests/kernels/operations")).unwrap())];
    let error = Linked::new(&modules, &[(5, vec![1; 8])]).unwrap_err();
    assert_eq!(error, TranslateError::ConstantSize { id: 5, expected: 4, given: 8 });
}

#[test]
fn a_kernel_that_cannot_be_translated_fails_alone_and_by_name() {
    let module = |name, op| Assembler::new(name).kernel(|it, _| it.op(op, &[]));
    let modules = [module("draws", Op::EmitVertex), module("idles", Op::Nop)];
    let linked = Linked::new(&modules.map(|it| Arc::new(Module::read(&it).unwrap())), &[]).unwrap();
    assert_eq!(linked.kernels().len(), 2);
    for target in TARGETS {
        let error = linked.translate(0, target).unwrap_err();
        assert_eq!(error.to_string(), "kernel \"draws\": OpEmitVertex is not supported");
        assert_eq!(linked.translate(1, target).unwrap().kernels[0].interface.name, "idles");
    }
}

#[test]
fn globals_may_point_to_each_other_and_to_themselves() {
    let mut it = Assembler::new("k");
    let (pointer, long) =
        (it.declare(Op::TypePointer, &[5, INT_POINTER]), it.declare(Op::TypeInt, &[64, 0]));
    let long_pointer = it.declare(Op::TypePointer, &[5, long]);
    let [first, second, own, distance] = [(); 4].map(|()| it.id());
    let [from, to] =
        [first, own].map(|id| it.value(Op::SpecConstantOp, long, &[Op::ConvertPtrToU as u32, id]));
    let difference = it.value(Op::SpecConstantOp, long, &[Op::ISub as u32, to, from]);
    for (variable, target) in [(first, second), (second, first), (own, own)] {
        it.op(Op::Variable, &[pointer, variable, 5, target]);
    }
    it.op(Op::Variable, &[long_pointer, distance, 5, difference]);
    let module = it.kernel(|it, out| {
        [first, second, own, distance].into_iter().for_each(|id| it.op(Op::Store, &[out, id]))
    });
    let linked = Linked::new(&[Arc::new(Module::read(&module).unwrap())], &[]).unwrap();
    let expected = [0x1008_u64, 0x1000, 0x1010, 16].map(u64::to_le_bytes);
    assert_eq!(linked.globals().contents(0x1000), expected.as_flattened());
}

#[test]
fn the_translators_helpers_may_be_in_several_modules() {
    let module = |kernel| {
        let mut it = Assembler::new(kernel);
        let (helper, linkage) = (it.id(), spirv::Decoration::LinkageAttributes as u32);
        it.op(
            Op::Decorate,
            &[vec![helper, linkage], string("spirv.llvm_memset_p1_i64"), vec![0]].concat(),
        );
        it.function(helper, |_, _| {});
        it.kernel(|it, out| _ = it.value(Op::FunctionCall, VOID, &[helper, out]))
    };
    assert_eq!(translate_for(TARGETS[0], &[&module("a"), &module("b")]).unwrap().kernels.len(), 2);
}
