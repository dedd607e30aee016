//! Appends instructions to the current block, folding those whose operands are known.

use super::{Lower, Values};
use crate::ir::{Class, Instruction, Licence, Op, Scalar, Value, fold};

impl Lower<'_, '_> {
    fn push(&mut self, mut instruction: Instruction) {
        let is_float = instruction.op.is_pure() && instruction.at().is_some_and(Scalar::is_float);
        instruction.licence =
            if is_float { self.licence(instruction.op) } else { Licence::empty() };
        instruction.line = self.line;
        self.function.blocks[self.block].instructions.push(instruction);
    }

    pub(super) fn emit(&mut self, op: Op, result: Scalar, operands: &[Value]) -> Value {
        fold(op, operands, result).unwrap_or_else(|| {
            let result = self.function.new_register(result);
            self.push(Instruction::new(Some(result), op, operands));
            result.into()
        })
    }

    pub(super) fn emit_void(&mut self, op: Op, operands: &[Value]) {
        self.push(Instruction::new(None, op, operands));
    }

    /// [`Self::emit`], with halves computed as `F32` unless `op` takes them.
    pub(super) fn math(&mut self, op: Op, result: Scalar, operands: &[Value]) -> Value {
        if op.row().at.admits(Scalar::F16) {
            return self.emit(op, result, operands);
        }
        let operands: Vec<_> = operands.iter().map(|&operand| self.widen(operand)).collect();
        let wide = self.emit(op, if result.is_half() { Scalar::F32 } else { result }, &operands);
        self.narrow(wide, result)
    }

    pub(super) fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.math(op, a.scalar(), &[a, b])
    }

    pub(super) fn compare(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.math(op, Scalar::Bool, &[a, b])
    }

    pub(super) fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.emit(Op::Choose, yes.scalar(), &[condition, yes, no])
    }

    /// Combines one or more values, from the left.
    pub(super) fn fold(&mut self, op: Op, values: &[Value]) -> Value {
        values[1..].iter().fold(values[0], |all, &next| self.binary(op, all, next))
    }

    /// A half as `F32`; anything else as it is.
    pub(super) fn widen(&mut self, value: Value) -> Value {
        if value.scalar().is_half() { self.emit(Op::Widen, Scalar::F32, &[value]) } else { value }
    }

    /// Undoes [`Self::widen`].
    pub(super) fn narrow(&mut self, wide: Value, to: Scalar) -> Value {
        if to.is_half() { self.emit(Op::Narrow, to, &[wide]) } else { wide }
    }

    /// Converts as C does, with integers taken as unsigned.
    pub(super) fn cast(&mut self, mut value: Value, to: Scalar) -> Value {
        let ends = [value.scalar(), to];
        if ends[0] == to {
            return value;
        } else if to == Scalar::Bool {
            return self.compare(Op::Unequal, value, Value::Constant(ends[0], 0));
        } else if ends.contains(&Scalar::Pointer) && !ends.contains(&Scalar::U64) {
            value = self.cast(value, Scalar::U64);
        }
        self.emit(Op::Copy, to, &[value])
    }

    /// Converts an integer that is taken as signed.
    pub(super) fn cast_signed(&mut self, value: Value, to: Scalar) -> Value {
        if to.is_integer() && to.bits() <= value.scalar().bits() {
            return self.cast(value, to);
        }
        self.emit(Op::AsSigned, to, &[value])
    }

    /// The same bits as another type of the same width.
    pub(super) fn reinterpret(&mut self, value: Value, to: Scalar) -> Value {
        let (from, bits) = (value.scalar(), Scalar::of_bits(to.bits()));
        if from == to {
            value
        } else if from.is_float() {
            let bits = self.emit(Op::ToBits, bits, &[value]);
            self.reinterpret(bits, to)
        } else if to.is_float() {
            let bits = self.cast(value, bits);
            self.emit(Op::FromBits, to, &[bits])
        } else {
            self.cast(value, to)
        }
    }

    /// The same little-endian bits, cut into scalars of another type. Zeros fill up the last.
    pub(super) fn regroup(&mut self, values: &[Value], to: Scalar) -> Values {
        if values.iter().all(|value| value.scalar().bits() == to.bits()) {
            return values.iter().map(|&value| self.reinterpret(value, to)).collect();
        }
        let (width, whole) = (to.bits(), Scalar::of_bits(to.bits()));
        let (mut pieces, mut filled) = (Values::new(), 0);
        for &value in values {
            let size = value.scalar().bits();
            let (bits, mut taken) = (self.reinterpret(value, Scalar::of_bits(size)), 0);
            while taken < size {
                let rest = self.shift(Op::UShiftRight, bits, taken);
                let rest = self.cast(rest, whole);
                let mut piece = self.shift(Op::ShiftLeft, rest, filled);
                if let Some(so_far) = pieces.pop_if(|_| filled > 0) {
                    piece = self.binary(Op::BitOr, so_far, piece);
                }
                pieces.push(piece);
                let step = (size - taken).min(width - filled);
                (taken, filled) = (taken + step, (filled + step) % width);
            }
        }
        pieces.into_iter().map(|piece| self.reinterpret(piece, to)).collect()
    }

    pub(super) fn shift(&mut self, op: Op, value: Value, count: u32) -> Value {
        if count == 0 { value } else { self.binary(op, value, Value::u32(count)) }
    }

    /// `pointer + index * stride`, with a signed index.
    pub(super) fn element(&mut self, pointer: Value, index: Value, stride: u64) -> Value {
        let index = self.cast_signed(index, Scalar::U64);
        let element =
            self.emit(Op::Element, Scalar::Pointer, &[pointer, index, Value::u64(stride)]);
        self.set_space(element, self.space(pointer));
        element
    }

    pub(super) fn offset(&mut self, pointer: Value, bytes: u64) -> Value {
        self.element(pointer, Value::u64(bytes), 1)
    }

    /// Asks something that has no dimensions.
    pub(super) fn query(&mut self, op: Op) -> Value {
        let is_pointer = op.row().result == Some(Class::Ptr);
        self.emit(op, if is_pointer { Scalar::Pointer } else { Scalar::U32 }, &[])
    }

    /// Asks something in each of the three dimensions.
    pub(super) fn query_xyz(&mut self, op: Op) -> [Value; 3] {
        [0, 1, 2].map(|axis| self.emit(op, Scalar::U64, &[Value::u32(axis)]))
    }
}
