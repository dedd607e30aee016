//! Tells the target's compiler what a [variant](crate::variants) assumes of its launches.

use std::mem;

use crate::ir::{
    Class, Effect, Entry, Function, IndexVec, Instruction, Object, Op, Program, Register,
    RegisterId, Scalar, Value, index_vec,
};
use crate::kernel::{Field, GLOBAL_SIZE_OFFSET};
use crate::variants::{Assumptions, Known};

/// The part of the parameter block that `instruction` reads, if it is worth knowing.
fn field_of(instruction: &Instruction, (offsets, launch): &(Vec<usize>, usize)) -> Option<Field> {
    let scalar = instruction.result?.scalar;
    let offset = match (instruction.op, instruction.operands.first()?) {
        (Op::Load(_), &Value::Address(Object::Argument(argument), at)) => {
            offsets[argument.index()].checked_add(at as usize).filter(|offset| offset < launch)?
        }
        (Op::GlobalSize, axis) => launch + GLOBAL_SIZE_OFFSET + 8 * axis.constant()? as usize,
        _ => return None,
    };
    let is_whole = offset.is_multiple_of(scalar.bytes() as usize);
    (is_whole && (scalar.is_integer() || scalar == Scalar::Pointer))
        .then_some(Field { offset, scalar })
}

/// The integers and pointers that a kernel takes from its parameter block.
pub(crate) fn fields(entry: &Entry) -> Vec<Field> {
    let layout = entry.block_layout();
    let mut fields =
        Vec::from_iter(entry.body.instructions().filter_map(|it| field_of(it, &layout)));
    fields.sort();
    fields.dedup();
    fields
}

pub(super) fn assume(entry: &mut Entry, assumptions: &Assumptions) {
    let layout = entry.block_layout();
    let Function { blocks, registers, .. } = &mut entry.body;
    for block in blocks {
        for mut instruction in mem::take(&mut block.instructions) {
            let known = match (instruction.op, assumptions.group_size()) {
                (Op::LocalSize, Some(size)) => instruction.operands[0]
                    .constant()
                    .map(|axis| Known::Value(size[axis as usize].into())),
                _ => field_of(&instruction, &layout).and_then(|field| assumptions.known(field)),
            };
            let (Some(known), Some(result)) = (known, instruction.result) else {
                block.instructions.push(instruction);
                continue;
            };
            let (op, operand) = match known {
                Known::Value(bits) => {
                    let value = Value::Constant(result.scalar, bits);
                    block.instructions.push(Instruction::copy(result, value));
                    continue;
                }
                Known::AtMost(ones) => (Op::BitAnd, Value::Constant(result.scalar, ones)),
                Known::Aligned(bytes) => (Op::AssumeAligned, Value::u64(bytes)),
            };
            let read = Register { id: registers.push(result.scalar), ..result };
            instruction.result = Some(read);
            let refined = Instruction::new(Some(result), op, &[read.into(), operand]);
            block.instructions.extend([instruction, refined]);
        }
    }
}

/// Whether a compiler that knew its integers might work out an inexact function by itself. Its
/// answer could differ from the device's in the last bit.
pub(crate) fn may_fold_inexactly(program: &Program) -> bool {
    program.bodies().any(|function| {
        let knowable = Knowable::analyse(function);
        function.instructions().filter(|it| is_inexact(it.op)).any(
            |Instruction { operands, .. }| {
                // A literal is worked out in every build.
                operands.iter().all(|&it| knowable.holds(it))
                    && operands.iter().any(|it| it.constant().is_none())
            },
        )
    })
}

fn is_inexact(op: Op) -> bool {
    use Op::*;
    let is_exact = matches!(
        op,
        Ceil | Copysign | Divide | Fabs | Fclamp | Floor | Fmax | Fmin | Mad | Maximum | Minimum
    ) || matches!(op, Recip | Rint | Round | Sign | Sqrt | Step | Trunc);
    op.row().at == Class::Float && op.row().result == Some(Class::T) && !is_exact
}

/// The floats that a compiler might come to know, and the pointers to memory that it might.
struct Knowable(IndexVec<RegisterId, bool>);

impl Knowable {
    /// Past this many sweeps, all is taken as knowable.
    const SWEEPS: usize = 8;

    fn analyse(function: &Function) -> Self {
        let mut found = Self(index_vec![false; function.registers.len()]);
        function.parameters.iter().for_each(|it| found.0[it.id] = true);
        for _ in 0..Self::SWEEPS {
            let mut has_changed = false;
            for instruction in function.instructions() {
                if let Some(result) = instruction.result
                    && found.follows(instruction, result.scalar)
                {
                    has_changed |= !mem::replace(&mut found.0[result.id], true);
                }
            }
            if !has_changed {
                return found;
            }
        }
        Self(index_vec![true; function.registers.len()])
    }

    fn follows(&self, &Instruction { op, ref operands, .. }: &Instruction, result: Scalar) -> bool {
        match op {
            Op::Call(_) => true,
            Op::Choose => self.holds(operands[1]) || self.holds(operands[2]),
            Op::Load(_) | Op::Element => self.holds(operands[0]),
            Op::Copy if result == Scalar::Pointer && operands[0].scalar() != result => false,
            _ if op.is_pure() => operands.iter().all(|&it| self.holds(it)),
            _ => matches!(op.effect(), Effect::Asks(_)) && result != Scalar::Pointer,
        }
    }

    fn holds(&self, value: Value) -> bool {
        match value {
            Value::Register(it) if it.scalar.is_float() || it.scalar == Scalar::Pointer => {
                self.0[it.id]
            }
            Value::Address(object, _) => matches!(object, Object::Private(_) | Object::Global(_)),
            _ => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{assert_prints, parse};
    use crate::variants::learn;

    fn kernel(lines: &str) -> String {
        format!("kernel \"k\" {{\nargument0: 24 align 8\nblock0:\n{lines}\nreturn\n}}")
    }

    #[test]
    fn what_never_changed_becomes_a_constant_a_bound_or_an_alignment() {
        let mut program = parse(&kernel(
            "v0: ptr = load.constant.8 argument0
             v1: u64 = load.constant.8 argument0+8
             v2: u32 = load.constant.4 argument0+16
             v3: f32 = load.constant.4 argument0+20
             v4: u64 = local_size 0:u32",
        ));
        let entry = &mut program.entries[0];
        assume(entry, &learn(&fields(entry), &[(64, [0x1000, 5, 7]), (64, [0x2010, 6, 7])]));
        let expected = kernel(
            "v5: ptr = load.constant.8 argument0
             v0: ptr = assume_aligned v5, 16:u64
             v6: u64 = load.constant.8 argument0+8
             v1: u64 = bit_and v6, 0x7fffffff:u64
             v2: u32 = copy 7:u32
             v3: f32 = load.constant.4 argument0+20
             v4: u64 = copy 64:u64",
        );
        assert_prints(&program, &expected);
    }

    #[test]
    fn an_inexact_function_is_safe_only_if_its_operand_comes_from_memory() {
        let is_risky = |last_lines| {
            may_fold_inexactly(&parse(&kernel(&format!(
                "v0: ptr = load.constant.8 argument0
                 v1: u32 = load.constant.4 argument0+8
                 v2: f32 = copy v1
                 v3: f32 = load.generic.4 v0
                 v4: f32 = mul v2, v3
                 {last_lines}"
            ))))
        };
        assert!(!is_risky("v5: f32 = sin v4\nv6: f32 = sqrt v2\nv7: f32 = exp 1.0:f32"));
        assert!(is_risky("v5: f32 = sin v2"));
        assert!(is_risky("v5: flag = equal v1, v1\nv6: f32 = choose v5, v3, v2\nv7: f32 = exp v6"));
    }
}
