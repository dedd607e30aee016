//! Decides which globals all kernels must share. Of the rest each kernel has a copy, whose
//! contents its compiler can see.

use std::collections::{HashMap, HashSet};

use crate::ir::{GlobalId, IndexVec, Object, Op, Program, RegisterId, Scalar, Value};

/// A larger table takes a compiler long to read, and gains nothing by it.
const COPIED_BYTES: u64 = 64 << 10;

/// What may hold the address of a global. A register's body is its place in [`Program::bodies`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Global(GlobalId),
    Register(usize, RegisterId),
}

/// For each global, whether it can change, is large, or has an address that matters.
pub(crate) fn shared_globals(program: &Program) -> IndexVec<GlobalId, bool> {
    let mut shared: IndexVec<GlobalId, _> = (program.globals.iter())
        .map(|it| it.writable || it.layout.size > COPIED_BYTES || !it.relocations.places.is_empty())
        .collect();
    let pointed_to = program.globals.iter().flat_map(|it| it.relocations.globals());
    pointed_to.for_each(|id| shared[id] = true);
    if program.entries.len() > 1 && shared.contains(&false) {
        escaping(program).for_each(|id| shared[id] = true);
    }
    shared
}

/// The globals whose address one kernel might hand to another, or compare with another's.
fn escaping(program: &Program) -> impl Iterator<Item = GlobalId> {
    let (mut sources, mut pending) = (HashMap::<Holder, Vec<Holder>>::new(), Vec::new());
    for (body, function) in program.bodies().enumerate() {
        let holder = |value: Value| match value {
            Value::Address(Object::Global(id), _) => Some(Holder::Global(id)),
            Value::Register(it) if it.scalar == Scalar::Pointer => {
                Some(Holder::Register(body, it.id))
            }
            _ => None,
        };
        pending.extend(function.blocks.iter().filter_map(|block| holder(block.exit.value?)));
        for instruction in function.instructions() {
            let operands = instruction.operands.iter().enumerate();
            for (place, source) in operands.filter_map(|(place, &it)| Some((place, holder(it)?))) {
                let target = match (instruction.op, place) {
                    (Op::Load(_) | Op::Store(_), 0) | (Op::CopyMemory(_) | Op::GroupCopy(_), _) => {
                        continue;
                    }
                    (
                        Op::PrintsText
                        | Op::PointerFieldBytes
                        | Op::PutPointer
                        | Op::ReportAssertion,
                        _,
                    ) => continue,
                    (Op::Call(callee), _) => {
                        let parameter = program.functions[callee].parameters.get(place);
                        let body = program.entries.len() + callee.index();
                        parameter.map(|it| Holder::Register(body, it.id))
                    }
                    (op, _) if op.is_pure() => instruction.result.and_then(|it| holder(it.into())),
                    _ => None,
                };
                target.map_or(&mut pending, |it| sources.entry(it).or_default()).push(source);
            }
        }
    }
    let mut seen = HashSet::new();
    while let Some(holder) = pending.pop() {
        if seen.insert(holder) {
            pending.extend(sources.remove(&holder).into_iter().flatten());
        }
    }
    seen.into_iter().filter_map(|it| if let Holder::Global(id) = it { Some(id) } else { None })
}

#[test]
fn a_constant_is_shared_only_if_its_address_gets_out() {
    let program = crate::ir::parse(
        r#"
        global0: 8 align 4 writable
        global1: 8 align 4
        global2: 8 align 4
        global3: 8 align 4
        global4: 1000000 align 4
        function0(v0: ptr, v1: ptr) {
        block0:
          v2: u32 = load.global.4 v0
          v3: ptr = element v1, 1:u64, 4:u64
          store.global.8 global0, v3
        }
        kernel "stores" {
        block0:
          call.function0 global1, global2
        }
        kernel "subtracts" {
        block0:
          v0: u64 = copy global3+4
        }"#,
    );
    assert_eq!(shared_globals(&program).raw, [true, false, true, true, true]);
}
