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
