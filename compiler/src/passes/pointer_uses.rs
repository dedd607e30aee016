//! Finds which of a kernel's pointer arguments it only reads through.
//!
//! If no other leads into the same allocation, nothing changes what such a pointer points to. A
//! compiler that is told so need not load it again after each store.

use crate::ir::{
    Detail, Entry, Function, IndexVec, Instruction, Object, Op, Program, Reach, RegisterId, Scalar,
    Space, Transfer, Value, index_vec,
};

/// A set of pointers, with a bit for each by its place among the kernel's.
type Set = u64;
/// The bit of all that came from memory, from a number or from a call.
const UNKNOWN: Set = 1 << 63;
/// The analysis gives up after so many sweeps.
const SWEEPS: usize = 16;

/// Where in the parameter block the pointers are that the kernel goes through.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct PointerUses {
    pub only_read: Vec<usize>,
    pub written: Vec<usize>,
}

/// Where the pointer that `instruction` loads is in the parameter block, if it is.
pub(crate) fn loaded_pointer(instruction: &Instruction, offsets: &[usize]) -> Option<usize> {
    match (instruction.op, instruction.result?.scalar, instruction.operands.first()?) {
        (Op::Load(_), Scalar::Pointer, &Value::Address(Object::Argument(argument), at)) => {
            offsets[argument.index()].checked_add(at as usize)
        }
        _ => None,
    }
}

/// The answer is empty unless some pointer is only read, and the pointer of every write is known.
pub(crate) fn find(program: &Program, entry: &Entry) -> PointerUses {
    let (offsets, launch) = entry.block_layout();
    let loaded = entry.body.instructions().filter_map(|it| loaded_pointer(it, &offsets));
    let mut places = Vec::from_iter(loaded);
    places.sort_unstable();
    places.dedup();
    let is_plain = places.len() < UNKNOWN.ilog2() as usize
        && places.iter().all(|&place| place.is_multiple_of(8) && place < launch)
        && !program.bodies().flat_map(Function::instructions).any(may_change_any_memory)
        // Nothing is known of the pointers in a function that was not inlined.
        && program.functions.iter().flat_map(Function::instructions).all(|it| changed(it).is_empty());
    let own_bit =
        |it: &Instruction| Some(1 << places.binary_search(&loaded_pointer(it, &offsets)?).ok()?);
    let Some(origins) = is_plain.then(|| Origins::analyse(&entry.body, own_bit)).flatten() else {
        return PointerUses::default();
    };
    let (mut read, mut written) = (0, 0);
    for instruction in entry.body.instructions() {
        written |= origins.of_all(changed(instruction));
        read |= match instruction.op {
            Op::Load(_) | Op::CopyMemory(_) => origins.of_all(&instruction.operands),
            _ => 0,
        };
    }
    let among = |set: Set| {
        (0..).zip(&places).filter(move |it| set >> it.0 & 1 == 1).map(|it| *it.1).collect()
    };
    match read & !written & !UNKNOWN {
        only_read if only_read != 0 && written & UNKNOWN == 0 => {
            PointerUses { only_read: among(only_read), written: among(written) }
        }
        _ => PointerUses::default(),
    }
}

/// After it, a plain load may see a write that went through none of the kernel's pointers: one of
/// another kernel or the host, or one to an image, which can lie in USM.
fn may_change_any_memory(Instruction { op, operands, .. }: &Instruction) -> bool {
    match op {
        Op::MemoryFence => operands[0].constant().is_none_or(|it| it >= Reach::Device as u64),
        Op::Load(access) => access.volatile,
        _ => matches!(op, Op::AwaitGroups | Op::WriteImage),
    }
}

/// The operands through which it may write global memory, or see another's writes.
fn changed(Instruction { op, operands, .. }: &Instruction) -> &[Value] {
    let is_own = |space| matches!(space, Space::Local | Space::Private);
    match (op, op.detail()) {
        (Op::Load(_), _) => &[],
        (_, Some(Detail::Access(access))) if is_own(access.space) => &[],
        (_, Some(Detail::Transfer(Transfer { to, .. }))) if is_own(to.space) => &[],
        (_, Some(Detail::Access(_) | Detail::Transfer(_))) => &operands[..1],
        // What a callee does is found in it, and the report buffer is no argument's.
        _ => &[],
    }
}

/// For each register, the arguments that it may be derived from.
struct Origins(IndexVec<RegisterId, Set>);

impl Origins {
    fn analyse(kernel: &Function, own_bit: impl Fn(&Instruction) -> Option<Set>) -> Option<Self> {
        let mut found = Self(index_vec![0; kernel.registers.len()]);
        for _ in 0..SWEEPS {
            let mut has_changed = false;
            for instruction @ Instruction { op, operands, result, .. } in kernel.instructions() {
                let Some(result) = result.filter(|it| it.scalar == Scalar::Pointer) else {
                    continue;
                };
                let set = match op {
                    Op::LocalMemory | Op::ReportBuffer => 0,
                    Op::Copy if operands[0].scalar() != Scalar::Pointer => UNKNOWN,
                    _ if op.is_pure() => found.of_all(operands),
                    _ => own_bit(instruction).unwrap_or(UNKNOWN),
                };
                has_changed |= set & !found.0[result.id] != 0;
                found.0[result.id] |= set;
            }
            if !has_changed {
                return Some(found);
            }
        }
        None
    }

    fn of_all(&self, values: &[Value]) -> Set {
        values.iter().fold(0, |all, value| match *value {
            Value::Register(register) => all | self.0[register.id],
            Value::Constant(Scalar::Pointer, 1..) => all | UNKNOWN,
            _ => all,
        })
    }
}

#[test]
fn a_pointer_is_only_read_unless_a_write_may_go_through_it() {
    let uses = |last_lines| {
        let program = crate::ir::parse(&format!(
            "kernel \"k\" {{
               argument0: 24 align 8
             block0:
               v0: ptr = load.constant.8 argument0
               v1: ptr = load.constant.8 argument0+8
               v2: ptr = load.constant.8 argument0+16
               v3: ptr = element v1, 1:u64, 4:u64
               v4: u32 = load.generic.4 v3
               v5: u32 = load.generic.4 v2
               store.generic.4 v0, v4
               {last_lines}
             }}"
        ));
        let PointerUses { only_read, written } = find(&program, &program.entries[0]);
        (only_read, written)
    };
    assert_eq!(uses(""), (vec![8, 16], vec![0]));
    let either = "v6: flag = equal v4, v5\nv7: ptr = choose v6, v0, v3\nstore.generic.4 v7, v4";
    for write in [either, "v6: u32 = atomic_load.generic.4 v3, 2:u32"] {
        assert_eq!(uses(write), (vec![16], vec![0, 8]), "{write}");
    }
    let image = "write_image 8:u64, 1:u32, v4, v4, v4, 0:u32, v5, v5, v5, v5";
    for unknown in
        ["v6: ptr = load.generic.8 v2\nstore.generic.4 v6, v4", "memory_fence 2:u32, 0:u32", image]
    {
        assert_eq!(uses(unknown), (vec![], vec![]), "{unknown}");
    }
}
