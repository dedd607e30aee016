//! Operations that work element by element.

use spirv::{Decoration, Op};

use super::{Class, Lower, Result, Values};
use crate::ir::{Scalar, Value};

/// The routine for `op`, and its signature as [`Lower::elementwise`] reads it.
fn routine(op: Op) -> Option<(&'static str, &'static str)> {
    Some(match op {
        Op::IAdd => ("add", "ii:i"),
        Op::ISub => ("sub", "ii:i"),
        Op::IMul => ("mul", "ii:i"),
        Op::UDiv => ("u_div", "ii:i"),
        Op::SDiv => ("s_div", "ii:i"),
        Op::UMod => ("u_rem", "ii:i"),
        Op::SRem => ("s_rem", "ii:i"),
        Op::SMod => ("s_mod", "ii:i"),
        Op::SNegate => ("negate", "i:i"),
        Op::Not => ("bit_not", "i:i"),
        Op::BitwiseAnd => ("bit_and", "ii:i"),
        Op::BitwiseOr => ("bit_or", "ii:i"),
        Op::BitwiseXor => ("bit_xor", "ii:i"),
        Op::ShiftLeftLogical => ("shift_left", "in:i"),
        Op::ShiftRightLogical => ("u_shift_right", "in:i"),
        Op::ShiftRightArithmetic => ("s_shift_right", "in:i"),
        Op::BitCount => ("popcount", "i:n"),
        Op::BitReverse => ("bit_reverse", "i:i"),
        Op::BitFieldInsert => ("field_insert", "iinn:i"),
        Op::BitFieldUExtract => ("u_field", "inn:i"),
        Op::BitFieldSExtract => ("s_field", "inn:i"),

        Op::FAdd => ("add", "ff:f"),
        Op::FSub => ("sub", "ff:f"),
        Op::FMul | Op::VectorTimesScalar => ("mul", "ff:f"),
        Op::FDiv => ("divide", "ff:f"),
        Op::FRem => ("fmod", "ff:f"),
        Op::FMod => ("f_mod", "ff:f"),
        Op::FNegate => ("negate", "f:f"),
        Op::FmaKHR => ("fma", "fff:f"),

        Op::IEqual => ("equal", "ii:b"),
        Op::INotEqual => ("unequal", "ii:b"),
        Op::ULessThan => ("less", "ii:b"),
        Op::ULessThanEqual => ("at_most", "ii:b"),
        Op::UGreaterThan => ("greater", "ii:b"),
        Op::UGreaterThanEqual => ("at_least", "ii:b"),
        Op::SLessThan => ("s_less", "ii:b"),
        Op::SLessThanEqual => ("s_at_most", "ii:b"),
        Op::SGreaterThan => ("s_greater", "ii:b"),
        Op::SGreaterThanEqual => ("s_at_least", "ii:b"),

        Op::FOrdEqual => ("equal", "ff:b"),
        Op::FOrdNotEqual | Op::LessOrGreater => ("less_or_greater", "ff:b"),
        Op::FOrdLessThan => ("less", "ff:b"),
        Op::FOrdLessThanEqual => ("at_most", "ff:b"),
        Op::FOrdGreaterThan => ("greater", "ff:b"),
        Op::FOrdGreaterThanEqual => ("at_least", "ff:b"),
        Op::FUnordEqual => ("not_less_or_greater", "ff:b"),
        Op::FUnordNotEqual => ("unequal", "ff:b"),
        Op::FUnordLessThan => ("not_at_least", "ff:b"),
        Op::FUnordLessThanEqual => ("not_greater", "ff:b"),
        Op::FUnordGreaterThan => ("not_at_most", "ff:b"),
        Op::FUnordGreaterThanEqual => ("not_less", "ff:b"),
        Op::Ordered => ("ordered", "ff:b"),
        Op::Unordered => ("unordered", "ff:b"),
        Op::IsNan => ("is_nan", "f:b"),
        Op::IsInf => ("is_infinite", "f:b"),
        Op::IsFinite => ("is_finite", "f:b"),
        Op::IsNormal => ("is_normal", "f:b"),
        Op::SignBitSet => ("is_negative", "f:b"),

        Op::LogicalAnd => ("bit_and", "bb:b"),
        Op::LogicalOr => ("bit_or", "bb:b"),
        Op::LogicalEqual => ("equal", "bb:b"),
        Op::LogicalNotEqual => ("unequal", "bb:b"),
        Op::LogicalNot => ("invert", "b:b"),
        _ => return None,
    })
}

/// The types that a letter of a signature admits.
fn class(letter: u8) -> Class {
    match letter {
        b'f' => Scalar::is_float,
        b'b' => |scalar| scalar == Scalar::Bool,
        _ => Scalar::is_integer,
    }
}

impl Lower<'_, '_> {
    pub(super) fn arithmetic(&mut self, op: Op) -> Result<Option<Values>> {
        if let Some((mut name, signature)) = routine(op) {
            // Compilers need this promise to widen an `int` index and walk a pointer instead.
            if self.result_decoration(Decoration::NoSignedWrap)
                && self.result_shape()?.0.bytes() >= 4
            {
                name = match op {
                    Op::IAdd => "s_add",
                    Op::ISub => "s_sub",
                    Op::IMul => "s_mul",
                    _ => name,
                };
            }
            return self.elementwise(name, signature).map(Some);
        }
        Ok(Some(match op {
            Op::IAddCarry => self.pair("add", "carry")?,
            Op::ISubBorrow => self.pair("sub", "less")?,
            Op::UMulExtended => self.pair("mul", "u_mul_hi")?,
            Op::SMulExtended => self.pair("mul", "s_mul_hi")?,
            Op::Any | Op::All => {
                let flags = self.vector(0, class(b'b'))?;
                vec![self.fold(if op == Op::Any { "bit_or" } else { "bit_and" }, &flags)]
            }
            Op::Dot => {
                let rows = self.rows("ff")?;
                let dot = self.sum_of_products(rows.iter().map(|row| (row[0], row[1])).collect());
                vec![self.narrow(dot, rows[0][0].scalar())]
            }
            _ => return Ok(None),
        }))
    }

    /// Applies a routine to each element of the operands.
    ///
    /// A signature has a letter for each operand, a colon, and one for the result: `f` for a
    /// float, `i` for an integer and `b` for a boolean, each of the first operand's type, and
    /// `n` for an integer of any width.
    pub(super) fn elementwise(&mut self, name: &'static str, signature: &str) -> Result<Values> {
        let (operands, result) = signature.split_once(':').expect("a signature has a colon");
        let (rows, (scalar, _)) = (self.rows(operands)?, self.result_shape()?);
        let same_type = matches!(result, "f" | "i");
        if !class(result.as_bytes()[0])(scalar) || same_type && scalar != rows[0][0].scalar() {
            return Err(self.mistyped_result());
        }
        Ok(rows.iter().map(|row| self.math(name, scalar, row)).collect())
    }

    /// The operands that `letters` describe, as one row for each element. Scalars are repeated.
    pub(super) fn rows(&mut self, letters: &str) -> Result<Vec<Values>> {
        let first = self.vector(0, class(letters.as_bytes()[0]))?;
        let mut rows = vec![Vec::new(); first.len()];
        for (index, letter) in letters.bytes().enumerate() {
            let column = self.vector(index, class(letter))?;
            if letter != b'n' && column[0].scalar() != first[0].scalar()
                || column.len() != 1 && column.len() != first.len()
            {
                return Err(self.mistyped(index));
            }
            rows.iter_mut().zip(column.iter().cycle()).for_each(|(row, &it)| row.push(it));
        }
        Ok(rows)
    }

    /// A struct of two results from the same two integers.
    fn pair(&mut self, first: &'static str, second: &'static str) -> Result<Values> {
        let rows = self.rows("ii")?;
        let calls =
            [first, second].into_iter().flat_map(|name| rows.iter().map(move |row| (name, row)));
        Ok(calls.map(|(name, row)| self.binary(name, row[0], row[1])).collect())
    }

    pub(super) fn fold(&mut self, name: &'static str, values: &[Value]) -> Value {
        values[1..].iter().fold(values[0], |all, &next| self.binary(name, all, next))
    }

    /// Halves are summed as `F32`, and the sum is left so.
    pub(super) fn sum_of_products(&mut self, pairs: Vec<(Value, Value)>) -> Value {
        let product = |(a, b)| {
            let (a, b) = (self.widen(a), self.widen(b));
            self.binary("mul", a, b)
        };
        let products: Values = pairs.into_iter().map(product).collect();
        self.fold("add", &products)
    }

    /// `value` as the current result, which must be an integer.
    pub(super) fn integer_result(&mut self, value: Value) -> Result<Value> {
        match self.result_shape()? {
            (scalar, 1) if scalar.is_integer() => Ok(self.cast(value, scalar)),
            _ => Err(self.mistyped_result()),
        }
    }
}
