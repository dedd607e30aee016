//! Faults that only translating finds.

use spirv::Op;
use urus_compiler::TranslateError;

use crate::assemble::*;
use crate::{TARGETS, fixture, refusal, translate_for};

#[test]
fn a_fault_in_a_function_has_its_word_and_reason() {
    type Body = fn(&mut Assembler, u32);
    let faults: [(Body, &str); 6] = [
        (|it, out| it.op(Op::Store, &[out, 999]), "OpStore uses %999, which is not a value"),
        (|it, out| _ = it.value(Op::IAdd, INT, &[ONE, out]), "of the wrong type"),
        (|it, _| _ = it.value(Op::IAdd, INT, &[ONE]), "OpIAdd has too few operands"),
        (|it, _| _ = it.value(Op::CompositeExtract, INT, &[ONE, 0]), "selects no member"),
        (|it, _| _ = it.value(Op::FunctionCall, VOID, &[KERNEL, ONE]), "does not match the type"),
        (|it, _| it.op(Op::Branch, &[ONE]), "which is no label"),
    ];
    for (body, reason) in faults {
        let mut word = 0;
        let module = Assembler::new("k").kernel(|it, out| {
            word = it.words.len();
            body(it, out);
        });
        let error = translate_for(TARGETS[0], &[&module]).unwrap_err();
        assert!(
            matches!(&error, TranslateError::Malformed(it) if it.word == word && it.reason.contains(reason)),
            "{error}"
        );
    }
}

#[test]
fn cycles_are_refused() {
    let recursive =
        Assembler::new("k").kernel(|it, out| _ = it.value(Op::FunctionCall, VOID, &[KERNEL, out]));
    assert_eq!(refusal(&recursive), "recursion is not supported");

    let mut circular = Assembler::new("k");
    let itself = circular.id();
    circular.op(Op::SpecConstantOp, &[INT, itself, Op::IAdd as u32, itself, ONE]);
    assert!(
        refusal(&circular.kernel(|it, out| it.op(Op::Store, &[out, itself]))).contains("circular")
    );
}

#[test]
fn damaged_modules_never_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut translated, mut refused) = (0, 0);
    for name in [
        "state",
        "language/extensions",
        "language/sub_groups",
        "language/memory",
        "language/math_half",
        "images",
        "bindless",
    ] {
        let original = fixture(&format!("conformance/kernels/{name}"));
        for round in 0..150 {
            let mut bytes = original.clone();
            // A word's low byte is most often an id or an opcode.
            bytes[4 * random.usize(5..original.len() / 4)] = random.u8(..);
            match translate_for(TARGETS[round % 3], &[&bytes]) {
                Ok(_) => translated += 1,
                Err(_) => refused += 1,
            }
        }
    }
    assert!(translated > 50 && refused > 300, "{translated} translated, {refused} refused");
}
