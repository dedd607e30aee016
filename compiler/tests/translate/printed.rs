//! What the intermediate form keeps of a module, as `urus compile --emit ir` shows it.

use std::sync::Arc;

use spirv::{Decoration, FPFastMathMode, MemoryAccess, Op};
use urus_compiler::{Linked, Module, Target};

use crate::assemble::*;

fn printed(module: &[u8]) -> String {
    let linked = Linked::new(&[Arc::new(Module::read(module).unwrap())], &[]).unwrap();
    linked.print_ir(Target::Cuda).unwrap()
}

#[test]
fn alignment_space_licence_and_line_are_kept() {
    let mut it = Assembler::new("k");
    let (file, float) =
        (it.declare(Op::String, &string("a \"b\".cpp")), it.declare(Op::TypeFloat, &[32]));
    let (product, mode) = (it.id(), FPFastMathMode::NOT_NAN | FPFastMathMode::ALLOW_CONTRACT);
    it.op(Op::Decorate, &[product, Decoration::FPFastMathMode as u32, mode.bits()]);
    let module = it.kernel(|it, out| {
        let value = it.value(Op::Load, float, &[out, MemoryAccess::ALIGNED.bits(), 16]);
        it.op(Op::Line, &[file, 12, 1]);
        it.op(Op::FMul, &[float, product, value, value]);
        it.op(Op::NoLine, &[]);
        it.op(Op::Store, &[out, product, MemoryAccess::VOLATILE.bits()]);
    });
    let expected = r#"file0 "a \"b\".cpp"
kernel "k" contracts {
  argument0: 8 align 8
block0:
  v0: ptr = load.constant.8 argument0
  v2: f32 = load.global.16 v0
  v3: f32 = mul v2, v2 !no_nan !contract @file0:12
  store.volatile_global.4 v0, v3
  return
}
"#;
    assert_eq!(printed(&module), expected);
}

#[test]
fn lines_also_come_from_dpcpps_debug_information() {
    const DEBUG_SOURCE: u32 = 35;
    const DEBUG_LINE: u32 = 103;
    let mut it = Assembler::new("k");
    let set = it.declare(Op::ExtInstImport, &string("NonSemantic.Shader.DebugInfo.200"));
    let file = it.declare(Op::String, &string("a.cpp"));
    let source = it.value(Op::ExtInst, VOID, &[set, DEBUG_SOURCE, file]);
    let module = it.kernel(|it, out| {
        it.value(Op::ExtInst, VOID, &[set, DEBUG_LINE, source, TWO, TWO, ONE, ONE]);
        it.op(Op::Store, &[out, ONE]);
        it.value(Op::ExtInst, VOID, &[set, DEBUG_LINE, file, ONE, ONE, ONE, ONE]);
        it.op(Op::Store, &[out, TWO]);
    });
    let text = printed(&module);
    assert!(text.starts_with("file0 \"a.cpp\"") && text.contains("1:u32 @file0:2"), "{text}");
    assert!(text.contains("2:u32 @file0:1"), "{text}");
}
