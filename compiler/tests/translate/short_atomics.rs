//! Atomics on 16-bit integers, which OpenCL C lacks and CUDA has only compare-and-swap for.

use spirv::{Op, StorageClass};
use urus_compiler::{Options, Toolchain};
use urus_nvrtc::Nvrtc;

use crate::assemble::*;
use crate::run::{address, build_assembled, line, run};
use crate::translate_for;

const START: u16 = 0x8006;
const OPERAND: u16 = 3;
/// Each operation, and what it makes of [`START`] and [`OPERAND`].
const OPERATIONS: [(Op, u16); 10] = [
    (Op::AtomicExchange, OPERAND),
    (Op::AtomicIAdd, START + OPERAND),
    (Op::AtomicISub, START - OPERAND),
    (Op::AtomicAnd, START & OPERAND),
    (Op::AtomicOr, START | OPERAND),
    (Op::AtomicXor, START ^ OPERAND),
    (Op::AtomicUMin, OPERAND),
    (Op::AtomicUMax, START),
    (Op::AtomicSMin, START),
    (Op::AtomicSMax, OPERAND),
];

/// A kernel that applies each operation to an element of its own.
fn module() -> Vec<u8> {
    let mut it = Assembler::new("k");
    let short = it.declare(Op::TypeInt, &[16, 0]);
    let pointer = it.declare(Op::TypePointer, &[StorageClass::CrossWorkgroup as u32, short]);
    let operand = it.value(Op::Constant, short, &[OPERAND.into()]);
    it.kernel(|it, out| {
        let mut element = it.value(Op::Bitcast, pointer, &[out]);
        for (op, _) in OPERATIONS {
            it.value(op, short, &[element, ONE, TWO, operand]);
            element = it.value(Op::PtrAccessChain, pointer, &[element, ONE]);
        }
    })
}

#[test]
fn they_run_on_the_host() {
    let program = build_assembled(&module());
    let mut data = [START; OPERATIONS.len()];
    run(&program, "k", line(1, 1), &[address(&mut data)]).unwrap();
    assert_eq!(data, OPERATIONS.map(|(_, expected)| expected));
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn they_compile_for_cuda() {
    let library = c_api::packages::folder("cuda").join("nvidia/cu13/lib/libnvrtc.so.13");
    let nvrtc = Nvrtc::at(library);
    let toolchain = nvrtc.for_architecture(90);
    let source = translate_for(toolchain.target(), &[&module()]).unwrap().source;
    toolchain.compile(&source, &Options::default()).unwrap();
}
