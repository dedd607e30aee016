//! Integer dot products.

use spirv::Op as Spv;

use super::{Lower, Result, Values};
use crate::ir::{Class, Op, Scalar, Value};

impl Lower<'_, '_> {
    pub(super) fn integer_dot(&mut self, op: Spv) -> Result<Option<Values>> {
        let (of_bytes, signs, saturating) = match op {
            Spv::SDot | Spv::SDotAccSat => (Op::SDot4, [true, true], Op::SAddSat),
            Spv::UDot | Spv::UDotAccSat => (Op::UDot4, [false, false], Op::UAddSat),
            Spv::SUDot | Spv::SUDotAccSat => (Op::SuDot4, [true, false], Op::SAddSat),
            _ => return Ok(None),
        };
        let (rows, scalar) = (self.rows(Class::Int, &[Class::T; 2])?, self.result_in(Class::Int)?);
        let extend = |it: &mut Self, value, signed| {
            if signed { it.cast_signed(value, scalar) } else { it.cast(value, scalar) }
        };
        let dot = match (rows.len(), rows[0][0].scalar()) {
            // A single word is four bytes, packed. GPUs have an instruction for those.
            (1, Scalar::U32) | (4, Scalar::U8) => {
                let words = [0, 1].map(|side| {
                    let column = Values::from_iter(rows.iter().map(|row| row[side]));
                    self.regroup(&column, Scalar::U32)[0]
                });
                let dot = self.emit(of_bytes, Scalar::U32, &words);
                extend(self, dot, signs[0])
            }
            (1, _) => return Err(self.mistyped(0)),
            _ => {
                let widened =
                    |row: &Values| [0, 1].map(|side| extend(self, row[side], signs[side]));
                let pairs = rows.iter().map(widened).map(<(Value, Value)>::from).collect();
                self.sum_of_products(pairs)
            }
        };
        if matches!(op, Spv::SDot | Spv::UDot | Spv::SUDot) {
            return Ok(Some(vec![dot]));
        }
        // Only this last addition saturates. Any other overflow is undefined.
        match self.integer(2)? {
            total if total.scalar() == scalar => {
                Ok(Some(vec![self.binary(saturating, dot, total)]))
            }
            _ => Err(self.mistyped(2)),
        }
    }
}
