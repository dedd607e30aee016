//! Small modules that would expand without end, and large ones that must not expand much.

use spirv::Op;
use urus_compiler::limits;

use crate::assemble::*;
use crate::{TARGETS, refusal, translate_for};

#[test]
fn types_nest_only_so_deep_and_grow_only_so_large() {
    let nested = |depth, members: usize| {
        let mut it = Assembler::new("k");
        let ty = (0..depth).fold(INT, |inner, _| it.declare(Op::TypeStruct, &vec![inner; members]));
        it.kernel(|it, _| _ = it.value(Op::Undef, ty, &[]))
    };
    assert!(translate_for(TARGETS[0], &[&nested(limits::NESTING, 1)]).is_ok());
    assert!(refusal(&nested(limits::NESTING + 1, 1)).contains("nests deeper than 128"));
    assert!(refusal(&nested(64, 2)).contains("is over 1099511627776 bytes"));
    assert!(refusal(&nested(3, 1000)).contains("a program that expands to over"));
}

#[test]
fn a_kernel_has_only_so_many_parameters_and_so_large() {
    let taking = |count: usize, words: u32| {
        let mut it = Assembler::new("k");
        let length = it.value(Op::Constant, INT, &[words]);
        let array = it.declare(Op::TypeArray, &[INT, length]);
        let parameters = Vec::from_iter((0..count).map(|_| it.id()));
        let mut module = it.kernel(|_, _| {});
        let declare = |&id| [3 << 16 | Op::FunctionParameter as u32, array, id];
        // The kernel ends with its label, its return and its end.
        let label = module.len() - 4 * 4;
        module.splice(label..label, parameters.iter().flat_map(declare).flat_map(u32::to_le_bytes));
        module
    };
    // The assembler gives each kernel one parameter of its own.
    assert!(translate_for(TARGETS[1], &[&taking(limits::PARAMETERS - 1, 1)]).is_ok());
    assert!(refusal(&taking(limits::PARAMETERS, 1)).contains("has over 4096 parameters"));
    assert!(refusal(&taking(1, 1 << 18)).contains("over 1048576 bytes of parameters"));
}

/// Each function calls the one before `calls` times, and the first has a barrier.
fn call_tree(depth: u32, calls: usize) -> Vec<u8> {
    let mut it = Assembler::new("k");
    let mut callee = it.id();
    it.function(callee, |it, out| {
        (0..100).for_each(|_| {
            it.op(Op::Store, &[out, ONE]);
            it.barrier();
        })
    });
    for _ in 0..depth {
        let caller = it.id();
        it.function(caller, |it, out| {
            (0..calls).for_each(|_| _ = it.value(Op::FunctionCall, VOID, &[callee, out]))
        });
        callee = caller;
    }
    it.kernel(|it, out| _ = it.value(Op::FunctionCall, VOID, &[callee, out]))
}

#[test]
fn inlining_has_a_limit() {
    assert!(translate_for(TARGETS[0], &[&call_tree(3, 2)]).is_ok());
    assert!(refusal(&call_tree(60, 2)).contains("a program that expands to over"));
    assert!(refusal(&call_tree(200, 1)).contains("nesting calls over 128 deep"));
}

#[test]
fn source_grows_in_step_with_the_module() {
    // Barriers that may be skipped are the worst case for splitting a kernel at its barriers.
    let size = |target, branches| {
        let module = Assembler::new("k").kernel(|it, out| {
            for _ in 0..branches {
                let (value, inside, after) =
                    (it.value(Op::AtomicLoad, INT, &[out, ONE, TWO]), it.id(), it.id());
                it.op(Op::Switch, &[value, after, 0, inside]);
                it.op(Op::Label, &[inside]);
                it.barrier();
                it.op(Op::Branch, &[after]);
                it.op(Op::Label, &[after]);
            }
        });
        translate_for(target, &[&module]).unwrap().source.len()
    };
    for target in TARGETS {
        assert!(size(target, 5000) < 12 * size(target, 500));
    }
}

#[test]
fn what_follows_a_uniform_switch_is_not_repeated_for_each_case() {
    let mut it = Assembler::new("k");
    let private_pointer = it.declare(Op::TypePointer, &[7, INT]);
    let module = it.kernel(|it, out| {
        let variable = it.value(Op::Variable, private_pointer, &[7]);
        let (selector, join) = (it.value(Op::ConvertPtrToU, INT, &[out]), it.id());
        let cases = Vec::from_iter((0..50).map(|literal| [literal, it.id()]));
        it.op(Op::Switch, &[vec![selector, join], cases.concat()].concat());
        for [_, label] in cases {
            it.op(Op::Label, &[label]);
            it.op(Op::Branch, &[join]);
        }
        it.op(Op::Label, &[join]);
        (0..100).for_each(|_| it.op(Op::CopyMemory, &[out, variable]));
    });
    let source = translate_for(TARGETS[0], &[&module]).unwrap().source;
    assert_eq!(source.matches("  copy_memory(").count(), 100);
}
