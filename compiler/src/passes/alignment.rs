//! Gives each access the alignment that its address is known to have.
//!
//! The fields of a packed struct then need no single bytes, and neighbours can be moved as one.

use crate::ir::{
    Access, Function, IndexVec, Instruction, Layout, LocalId, Object, Op, Program, RegisterId,
    Transfer, Value, VariableId, index_vec,
};

/// No access is wider than two to this power.
const MOST: u8 = Access::WIDEST.ilog2() as u8;
/// The analysis gives up after so many sweeps.
const SWEEPS: usize = 16;

pub(super) fn raise(Program { entries, locals, .. }: &mut Program) {
    for kernel in entries.iter_mut().map(|entry| &mut entry.body) {
        let Some(zeros) = Zeros::analyse(kernel, locals) else { continue };
        let raise = |access: &mut Access, address| {
            access.align_log = access.align_log.max(zeros.of(address));
        };
        for Instruction { op, operands, .. } in kernel.instructions_mut() {
            match op {
                Op::Load(access) | Op::Store(access) => raise(access, operands[0]),
                Op::CopyMemory(Transfer { to, from }) => {
                    raise(to, operands[0]);
                    raise(from, operands[1]);
                }
                _ => {}
            }
        }
    }
}

/// How many of a value's lowest bits are always zero.
struct Zeros<'p> {
    registers: IndexVec<RegisterId, u8>,
    locals: &'p IndexVec<LocalId, Layout>,
    variables: IndexVec<VariableId, Layout>,
}

impl<'p> Zeros<'p> {
    /// It assumes the best, so that a pointer which walks by whole structs stays aligned.
    fn analyse(kernel: &Function, locals: &'p IndexVec<LocalId, Layout>) -> Option<Self> {
        let registers = index_vec![MOST; kernel.registers.len()];
        let mut found = Self { registers, locals, variables: kernel.variables.clone() };
        for _ in 0..SWEEPS {
            let mut has_changed = false;
            for instruction in kernel.instructions() {
                let Some(result) = instruction.result else { continue };
                let of = |at: usize| found.of(instruction.operands[at]);
                let zeros = match instruction.op {
                    _ if result.scalar.is_float() => 0,
                    Op::Copy | Op::Phi | Op::AsSigned | Op::AssumeGlobal => of(0),
                    Op::Add | Op::SAdd | Op::Sub | Op::SSub | Op::BitOr => of(0).min(of(1)),
                    Op::Mul | Op::SMul => of(0) + of(1),
                    Op::BitAnd | Op::AssumeAligned => of(0).max(of(1)),
                    Op::ShiftLeft => {
                        let count = instruction.operands[1].constant().filter(|&it| it < 8);
                        of(0) + count.unwrap_or(0) as u8
                    }
                    Op::Choose => of(1).min(of(2)),
                    Op::Element => of(0).min(of(1) + of(2)),
                    Op::LocalMemory => MOST,
                    _ => 0,
                };
                has_changed |= zeros < found.registers[result.id];
                found.registers[result.id] = zeros.min(found.registers[result.id]);
            }
            if !has_changed {
                return Some(found);
            }
        }
        None
    }

    fn of(&self, value: Value) -> u8 {
        let bits = match value {
            _ if value.scalar().is_float() => 1,
            Value::Register(register) => return self.registers[register.id],
            Value::Constant(_, bits) => bits,
            Value::Address(Object::Local(id), offset) => self.locals[id].align | offset,
            Value::Address(Object::Private(id), offset) => self.variables[id].align | offset,
            Value::Address(..) => 1,
        };
        bits.trailing_zeros().min(MOST.into()) as u8
    }
}

#[test]
fn a_walk_by_whole_structs_keeps_its_alignment_and_any_other_step_loses_it() {
    let kernel = |stride, [first, second]: [u32; 2]| {
        format!(
            "kernel \"k\" {{
               argument0: 8 align 8
             block0:
               v0: ptr = load.constant.8 argument0
               v1: ptr = assume_aligned v0, 16:u64
               v2: ptr = copy v1
               goto block1
             block1:
               v3: ptr = phi v2
               v4: f32 = load.generic.{first} v3
               v5: ptr = element v3, 4:u64, 1:u64
               store.generic.{second} v5, v4
               v6: ptr = element v3, 1:u64, {stride}:u64
               v2: ptr = copy v6
               goto block1
             }}"
        )
    };
    for (stride, aligns) in [(48, [16, 4]), (6, [2, 2]), (13, [1, 1])] {
        let mut program = crate::ir::parse(&kernel(stride, [1, 1]));
        raise(&mut program);
        crate::ir::assert_prints(&program, &kernel(stride, aligns));
    }
}
