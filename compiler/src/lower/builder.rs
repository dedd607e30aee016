//! Appends instructions to the current block, folding the constants that lowering relies on.

use super::Lower;
use crate::ir::{Instruction, Layout, Object, Op, Query, Scalar, Value};

/// Routines whose answer depends on the precision itself, so halves are not widened for them.
const HALF_AWARE: [&str; 4] = ["fma", "fract", "is_normal", "nextafter"];

impl Lower<'_, '_> {
    pub(super) fn push(&mut self, instruction: Instruction) {
        self.function.blocks[self.block].instructions.push(instruction);
    }

    pub(super) fn emit(&mut self, op: Op, result: Scalar, operands: &[Value]) -> Value {
        let result = self.function.new_register(result);
        self.push(Instruction { result: Some(result), op, operands: operands.to_vec() });
        Value::Register(result)
    }

    pub(super) fn emit_void(&mut self, op: Op, operands: &[Value]) {
        self.push(Instruction { result: None, op, operands: operands.to_vec() });
    }

    pub(super) fn variable(&mut self, layout: Layout) -> Value {
        self.function.variables.push(layout);
        Value::Address(Object::Private(self.function.variables.len() - 1), 0)
    }

    /// Calls a routine at the type of its first operand.
    pub(super) fn pure(&mut self, name: &'static str, result: Scalar, operands: &[Value]) -> Value {
        self.emit(Op::Pure(name, operands[0].scalar()), result, operands)
    }

    /// Calls a routine at the type of its result.
    pub(super) fn make(&mut self, name: &'static str, result: Scalar, operands: &[Value]) -> Value {
        self.emit(Op::Pure(name, result), result, operands)
    }

    /// [`Self::pure`], with halves computed as `F32`.
    pub(super) fn math(&mut self, name: &'static str, result: Scalar, operands: &[Value]) -> Value {
        if HALF_AWARE.contains(&name) {
            return self.pure(name, result, operands);
        }
        let operands: Vec<_> = operands.iter().map(|&operand| self.widen(operand)).collect();
        let wide = self.pure(name, if result.is_half() { Scalar::F32 } else { result }, &operands);
        self.narrow(wide, result)
    }

    pub(super) fn binary(&mut self, name: &'static str, a: Value, b: Value) -> Value {
        self.math(name, a.scalar(), &[a, b])
    }

    pub(super) fn compare(&mut self, name: &'static str, a: Value, b: Value) -> Value {
        self.math(name, Scalar::Bool, &[a, b])
    }

    pub(super) fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        match condition.constant() {
            Some(0) => no,
            Some(_) => yes,
            None => self.make("choose", yes.scalar(), &[condition, yes, no]),
        }
    }

    /// A half as `F32`; anything else as it is.
    pub(super) fn widen(&mut self, value: Value) -> Value {
        if value.scalar().is_half() { self.pure("widen", Scalar::F32, &[value]) } else { value }
    }

    /// Undoes [`Self::widen`].
    pub(super) fn narrow(&mut self, wide: Value, to: Scalar) -> Value {
        if to.is_half() { self.make("narrow", to, &[wide]) } else { wide }
    }

    /// Converts as C does, with integers taken as unsigned.
    pub(super) fn cast(&mut self, value: Value, to: Scalar) -> Value {
        let is_bits = |scalar: Scalar| scalar.is_integer() || scalar == Scalar::Pointer;
        match value {
            _ if value.scalar() == to => value,
            Value::Constant(from, bits) if is_bits(from) && is_bits(to) => {
                Value::Constant(to, bits & to.ones())
            }
            _ if [value.scalar(), to].contains(&Scalar::Pointer)
                && value.scalar() != Scalar::U64
                && to != Scalar::U64 =>
            {
                let address = self.cast(value, Scalar::U64);
                self.cast(address, to)
            }
            _ => self.emit(Op::Copy, to, &[value]),
        }
    }

    /// Converts an integer that is taken as signed.
    pub(super) fn cast_signed(&mut self, value: Value, to: Scalar) -> Value {
        match value {
            _ if to.is_integer() && to.bytes() <= value.scalar().bytes() => self.cast(value, to),
            Value::Constant(from, bits) if to.is_integer() => {
                let unused = 64 - 8 * from.bytes();
                Value::Constant(to, ((bits << unused) as i64 >> unused) as u64 & to.ones())
            }
            _ => self.pure("as_signed", to, &[value]),
        }
    }

    /// The same bits as another type of the same size.
    pub(super) fn reinterpret(&mut self, value: Value, to: Scalar) -> Value {
        let (from, bits) = (value.scalar(), Scalar::integer(to.bytes()));
        match value {
            _ if from == to => value,
            Value::Constant(_, bits) => Value::Constant(to, bits),
            _ if from.is_float() => {
                let bits = self.pure("to_bits", bits, &[value]);
                self.reinterpret(bits, to)
            }
            _ if to.is_float() => {
                let bits = self.cast(value, bits);
                self.make("from_bits", to, &[bits])
            }
            _ => self.cast(value, to),
        }
    }

    /// `pointer + index * stride`, with a signed index.
    pub(super) fn element(&mut self, pointer: Value, index: Value, stride: u64) -> Value {
        let index = self.cast_signed(index, Scalar::U64);
        let bytes = index.constant().map(|index| index.wrapping_mul(stride));
        let element = match (pointer, bytes) {
            (_, Some(0)) => return pointer,
            (Value::Address(object, at), Some(bytes)) => {
                return Value::Address(object, at.wrapping_add(bytes));
            }
            _ => self.pure("element", Scalar::Pointer, &[pointer, index, Value::u64(stride)]),
        };
        if let Some(space) = self.space(pointer) {
            self.set_space(element, space);
        }
        element
    }

    pub(super) fn offset(&mut self, pointer: Value, bytes: u64) -> Value {
        self.element(pointer, Value::u64(bytes), 1)
    }

    /// Asks something that has no dimensions.
    pub(super) fn query(&mut self, query: Query) -> Value {
        let is_pointer = matches!(query, Query::LocalMemory | Query::ReportBuffer);
        self.emit(Op::Query(query), if is_pointer { Scalar::Pointer } else { Scalar::U32 }, &[])
    }

    /// Asks something in each of the three dimensions.
    pub(super) fn query_xyz(&mut self, query: Query) -> [Value; 3] {
        [0, 1, 2].map(|axis| self.emit(Op::Query(query), Scalar::U64, &[Value::u32(axis)]))
    }
}
