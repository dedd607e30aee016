//! Operations that work element by element.

use spirv::{Decoration, Op as Spv};

use super::{Lower, Result, Values};
use crate::ir::Class::{self, AnyFloat, Flag, Int};
use crate::ir::{Op, Scalar, Value};

/// The operation for `op`, and the types that SPIR-V lets it have.
fn operation(op: Spv) -> Option<(Op, Class)> {
    Some(match op {
        Spv::IAdd => (Op::Add, Int),
        Spv::ISub => (Op::Sub, Int),
        Spv::IMul => (Op::Mul, Int),
        Spv::UDiv => (Op::UDiv, Int),
        Spv::SDiv => (Op::SDiv, Int),
        Spv::UMod => (Op::URem, Int),
        Spv::SRem => (Op::SRem, Int),
        Spv::SMod => (Op::SMod, Int),
        Spv::SNegate => (Op::Negate, Int),
        Spv::Not => (Op::BitNot, Int),
        Spv::BitwiseAnd => (Op::BitAnd, Int),
        Spv::BitwiseOr => (Op::BitOr, Int),
        Spv::BitwiseXor => (Op::BitXor, Int),
        Spv::ShiftLeftLogical => (Op::ShiftLeft, Int),
        Spv::ShiftRightLogical => (Op::UShiftRight, Int),
        Spv::ShiftRightArithmetic => (Op::SShiftRight, Int),
        Spv::BitCount => (Op::Popcount, Int),
        Spv::BitReverse => (Op::BitReverse, Int),
        Spv::BitFieldInsert => (Op::FieldInsert, Int),
        Spv::BitFieldUExtract => (Op::UField, Int),
        Spv::BitFieldSExtract => (Op::SField, Int),

        Spv::FAdd => (Op::Add, AnyFloat),
        Spv::FSub => (Op::Sub, AnyFloat),
        Spv::FMul | Spv::VectorTimesScalar => (Op::Mul, AnyFloat),
        Spv::FDiv => (Op::Divide, AnyFloat),
        Spv::FRem => (Op::Fmod, AnyFloat),
        Spv::FMod => (Op::FMod, AnyFloat),
        Spv::FNegate => (Op::Negate, AnyFloat),
        Spv::FmaKHR => (Op::Fma, AnyFloat),

        Spv::IEqual => (Op::Equal, Int),
        Spv::INotEqual => (Op::Unequal, Int),
        Spv::ULessThan => (Op::Less, Int),
        Spv::ULessThanEqual => (Op::AtMost, Int),
        Spv::UGreaterThan => (Op::Greater, Int),
        Spv::UGreaterThanEqual => (Op::AtLeast, Int),
        Spv::SLessThan => (Op::SLess, Int),
        Spv::SLessThanEqual => (Op::SAtMost, Int),
        Spv::SGreaterThan => (Op::SGreater, Int),
        Spv::SGreaterThanEqual => (Op::SAtLeast, Int),

        Spv::FOrdEqual => (Op::Equal, AnyFloat),
        Spv::FOrdNotEqual | Spv::LessOrGreater => (Op::LessOrGreater, AnyFloat),
        Spv::FOrdLessThan => (Op::Less, AnyFloat),
        Spv::FOrdLessThanEqual => (Op::AtMost, AnyFloat),
        Spv::FOrdGreaterThan => (Op::Greater, AnyFloat),
        Spv::FOrdGreaterThanEqual => (Op::AtLeast, AnyFloat),
        Spv::FUnordEqual => (Op::NotLessOrGreater, AnyFloat),
        Spv::FUnordNotEqual => (Op::Unequal, AnyFloat),
        Spv::FUnordLessThan => (Op::NotAtLeast, AnyFloat),
        Spv::FUnordLessThanEqual => (Op::NotGreater, AnyFloat),
        Spv::FUnordGreaterThan => (Op::NotAtMost, AnyFloat),
        Spv::FUnordGreaterThanEqual => (Op::NotLess, AnyFloat),
        Spv::Ordered => (Op::Ordered, AnyFloat),
        Spv::Unordered => (Op::Unordered, AnyFloat),
        Spv::IsNan => (Op::IsNan, AnyFloat),
        Spv::IsInf => (Op::IsInfinite, AnyFloat),
        Spv::IsFinite => (Op::IsFinite, AnyFloat),
        Spv::IsNormal => (Op::IsNormal, AnyFloat),
        Spv::SignBitSet => (Op::IsNegative, AnyFloat),

        Spv::LogicalAnd => (Op::BitAnd, Flag),
        Spv::LogicalOr => (Op::BitOr, Flag),
        Spv::LogicalEqual => (Op::Equal, Flag),
        Spv::LogicalNotEqual => (Op::Unequal, Flag),
        Spv::LogicalNot => (Op::Invert, Flag),
        _ => return None,
    })
}

impl Lower<'_, '_> {
    pub(super) fn arithmetic(&mut self, op: Spv) -> Result<Option<Values>> {
        if let Some((mut operation, class)) = operation(op) {
            // Compilers need this promise to widen an `int` index and walk a pointer instead.
            if self.result_decoration(Decoration::NoSignedWrap)
                && matches!(self.result_shape()?.0, Scalar::U32 | Scalar::U64)
            {
                operation = match op {
                    Spv::IAdd => Op::SAdd,
                    Spv::ISub => Op::SSub,
                    Spv::IMul => Op::SMul,
                    _ => operation,
                };
            }
            return self.elementwise(operation, class).map(Some);
        }
        Ok(Some(match op {
            Spv::IAddCarry => self.pair(Op::Add, Op::Carry)?,
            Spv::ISubBorrow => self.pair(Op::Sub, Op::Less)?,
            Spv::UMulExtended => self.pair(Op::Mul, Op::UMulHi)?,
            Spv::SMulExtended => self.pair(Op::Mul, Op::SMulHi)?,
            Spv::Any | Spv::All => {
                let flags = self.vector(0, Flag)?;
                vec![self.fold(if op == Spv::Any { Op::BitOr } else { Op::BitAnd }, &flags)]
            }
            Spv::Dot => {
                let rows = self.rows(AnyFloat, &[Class::T; 2])?;
                let dot = self.sum_of_products(rows.iter().map(|row| (row[0], row[1])).collect());
                vec![self.narrow(dot, rows[0][0].scalar())]
            }
            _ => return Ok(None),
        }))
    }

    /// Applies `op` to each element of the operands, the first of which is of `class`.
    pub(super) fn elementwise(&mut self, op: Op, class: Class) -> Result<Values> {
        let row = op.row();
        let (rows, scalar) =
            (self.rows(class, row.operands)?, self.result_in(row.result.unwrap_or(Class::T))?);
        if row.result == Some(Class::T) && scalar != rows[0][0].scalar() {
            return Err(self.mistyped_result());
        }
        Ok(rows.iter().map(|row| self.math(op, scalar, row)).collect())
    }

    /// The first operands, as one row for each element. Scalars are repeated. `T` in `columns` is
    /// the type of the first, which is of `class`.
    pub(super) fn rows(&mut self, class: Class, columns: &[Class]) -> Result<Vec<Values>> {
        let first = self.vector(0, class)?;
        let mut rows = vec![Vec::new(); first.len()];
        for (index, &class) in columns.iter().enumerate() {
            let column = self.vector(index, class)?;
            if class == Class::T && column[0].scalar() != first[0].scalar()
                || column.len() != 1 && column.len() != first.len()
            {
                return Err(self.mistyped(index));
            }
            rows.iter_mut().zip(column.iter().cycle()).for_each(|(row, &it)| row.push(it));
        }
        Ok(rows)
    }

    /// A struct of two results from the same two integers. Older translators make a carry a flag.
    fn pair(&mut self, first: Op, second: Op) -> Result<Values> {
        let rows = self.rows(Int, &[Class::T; 2])?;
        let (scalar, last) = (rows[0][0].scalar(), self.leaves(self.site.result_type)?.pop());
        let wanted =
            last.map(|leaf| leaf.scalar).filter(|&it| it == Scalar::Bool).unwrap_or(scalar);
        let given = if second.row().result == Some(Flag) { Scalar::Bool } else { scalar };
        let mut values: Values = rows.iter().map(|row| self.emit(first, scalar, row)).collect();
        for row in rows {
            let value = self.emit(second, given, &row);
            values.push(self.cast(value, wanted));
        }
        Ok(values)
    }

    /// Halves are summed as `F32`, and the sum is left so.
    pub(super) fn sum_of_products(&mut self, pairs: Vec<(Value, Value)>) -> Value {
        let product = |(a, b)| {
            let (a, b) = (self.widen(a), self.widen(b));
            self.binary(Op::Mul, a, b)
        };
        let products: Values = pairs.into_iter().map(product).collect();
        self.fold(Op::Add, &products)
    }

    /// `value` as the current result, which must be an integer.
    pub(super) fn integer_result(&mut self, value: Value) -> Result<Value> {
        match self.result_shape()? {
            (scalar, 1) if scalar.is_integer() => Ok(self.cast(value, scalar)),
            _ => Err(self.mistyped_result()),
        }
    }
}
