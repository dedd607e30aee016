//! Puts a test before each access, and keeps one that fails it from being made.

use super::provenance::Pointers;
use super::{Checker, Writer};
use crate::checks::{Manner, SINK_OFFSET, SUBSTITUTE_BYTES, ZEROS_OFFSET};
use crate::ir::*;

/// Guards the accesses that the function had before its `pointers` were traced.
pub(super) fn guard(
    function: &mut Function,
    block: Value,
    pointers: &Pointers,
    checker: &mut Checker<'_>,
) {
    Writer::rewrite(function, |code, _, mut instruction| {
        let (line, mut uses) = (instruction.line, Vec::new());
        let mut guard = Guard { code, block, pointers, checker, line };
        match (instruction.op, instruction.op.detail()) {
            (Op::Call(_), _) => instruction.operands.push(block),
            (_, Some(Detail::Access(access))) => {
                uses.extend(guard.access(&mut instruction, access))
            }
            (_, Some(Detail::Transfer(transfer))) => {
                uses.extend(guard.copy(&mut instruction, transfer))
            }
            _ => {}
        }
        let members = instruction.op.members().filter(|_| guard.checker.watches_local);
        guard.code.push(instruction);
        uses.into_iter().for_each(|it| guard.watch(it));
        if let Some(Members { scope, .. }) = members {
            let (shadow, item) = (code.value(Scalar::Pointer, Op::LocalShadow, &[]), code.item());
            code.effect(Op::NoteMeeting, &[shadow, item, Value::flag(scope == Scope::WorkGroup)]);
        }
    });
}

/// An access as it is made: its manner, its address, its size and where it may be.
type Use = (Manner, Value, Value, Space);

struct Guard<'a, 'f, 'p> {
    code: &'a mut Writer<'f>,
    block: Value,
    pointers: &'a Pointers,
    checker: &'a mut Checker<'p>,
    line: Option<Line>,
}

impl Guard<'_, '_, '_> {
    fn access(&mut self, instruction: &mut Instruction, access: Access) -> Option<Use> {
        let (address, op) = (instruction.operands[0], instruction.op);
        if !self.pointers.knows(address) {
            return None;
        }
        let manner = match op {
            Op::Load(_) => Manner::Reads,
            Op::Store(_) => Manner::Writes,
            _ => Manner::IsAtomic,
        };
        let size = Value::u64(instruction.at().map_or(0, Scalar::bytes));
        if let Some(is_good) = self.test(manner, address, size, access) {
            instruction.operands[0] = self.divert(is_good, manner, address);
            instruction.op = op.with(Detail::Access(anywhere(access)));
        }
        Some((manner, instruction.operands[0], size, access.space))
    }

    fn copy(&mut self, instruction: &mut Instruction, Transfer { to, from }: Transfer) -> Vec<Use> {
        let (op, operands) = (instruction.op, &mut instruction.operands);
        let is_of_group = matches!(op, Op::GroupCopy(_));
        // A side is the index of its address among the operands, and its size in bytes. `amount`
        // is the index of the operand that stops the copy if it is 0.
        let (sides, amount) = if is_of_group {
            ([0, 2].map(|at| (at, self.span(operands[at + 1], operands[4], operands[5]))), 5)
        } else {
            let size = self.widen(operands[2]);
            ([(0, size), (1, size)], 2)
        };
        let is_small = sides[0].1.constant().is_some_and(|size| size <= SUBSTITUTE_BYTES);
        let (manners, mut uses) = ([(Manner::Writes, to), (Manner::Copies, from)], Vec::new());
        for ((at, size), (manner, access)) in sides.into_iter().zip(manners) {
            match self.test(manner, operands[at], size, access) {
                None => {}
                // A constant size is worth keeping.
                Some(is_good) if is_small => {
                    operands[at] = self.divert(is_good, manner, operands[at])
                }
                Some(is_good) => {
                    let scalar = operands[amount].scalar();
                    let choices = [is_good, operands[amount], Value::Constant(scalar, 0)];
                    operands[amount] = self.code.value(scalar, Op::Choose, &choices);
                }
            }
            // A whole group makes one `GroupCopy`, and waits for it with a barrier.
            let manner = if is_of_group && at == 0 { Manner::IsAtomic } else { manner };
            uses.push((manner, operands[at], size, access.space));
        }
        instruction.op =
            op.with(Detail::Transfer(Transfer { to: anywhere(to), from: anywhere(from) }));
        uses
    }

    fn widen(&mut self, number: Value) -> Value {
        number
            .constant()
            .map_or_else(|| self.code.value(Scalar::U64, Op::Copy, &[number]), Value::u64)
    }

    /// The bytes from the first of `count` elements, `stride` apart, to the end of the last.
    fn span(&mut self, stride: Value, element_bytes: Value, count: Value) -> Value {
        let (stride, count) = (self.widen(stride), self.widen(count));
        let last = self.code.binary(Op::UMin, count, Value::u64(1));
        let others = self.code.binary(Op::Sub, count, last);
        let passed = self.code.binary(Op::Mul, others, stride);
        let elements = self.code.binary(Op::Add, passed, last);
        self.code.binary(Op::Mul, elements, element_bytes)
    }

    /// Gives a flag that says whether an access is good, unless it surely is.
    fn test(
        &mut self,
        manner: Manner,
        address: Value,
        size: Value,
        access: Access,
    ) -> Option<Value> {
        if size.constant().is_some_and(|size| self.pointers.surely_hold(address, size)) {
            return None;
        }
        let (site, align) = (self.checker.site(manner, self.line), access.useful_align());
        let ([base, bounds], [x, y, z]) =
            (self.pointers.origin_of(address), self.code.along_axes(Op::GlobalId));
        let operands = [self.block, site, address, size, Value::u64(align), base, bounds, x, y, z];
        Some(self.code.value(Scalar::Bool, Op::Admits, &operands))
    }

    /// The address if it is good. Otherwise a read gives zeros, and a write is lost.
    fn divert(&mut self, is_good: Value, manner: Manner, address: Value) -> Value {
        let reads = matches!(manner, Manner::Reads | Manner::Copies);
        let harmless = self.code.offset(self.block, if reads { ZEROS_OFFSET } else { SINK_OFFSET });
        self.code.value(Scalar::Pointer, Op::Choose, &[is_good, address, harmless])
    }

    fn watch(&mut self, (manner, address, size, space): Use) {
        let may_be_local = matches!(space, Space::Local | Space::Generic)
            && address.object().is_none_or(|it| matches!(it, Object::Local(_)));
        if !self.checker.watches_local || !may_be_local {
            return;
        }
        let (site, code) = (self.checker.site(manner, self.line), &mut *self.code);
        let (shadow, item) = (code.value(Scalar::Pointer, Op::LocalShadow, &[]), code.item());
        let width = code.value(Scalar::U32, Op::SubGroupWidth, &[]);
        let (manner, [x, y, z]) = (Value::u32(manner as u32), code.along_axes(Op::GlobalId));
        let operands = [self.block, site, manner, address, size, shadow, item, width, x, y, z];
        code.effect(Op::NoteLocalUse, &operands);
    }
}

/// What is known of an access that may have been diverted.
fn anywhere(access: Access) -> Access {
    Access { space: Space::Generic, ..access }
}
