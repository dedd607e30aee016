//! Building, taking apart and choosing between vectors and structs.

use std::ops::Range;

use spirv::Op;

use super::{Lower, Result, Values};
use crate::ir::{Scalar, Value};
use crate::module::Id;

/// The component of `OpVectorShuffle` that stands for any value.
const UNDEFINED_COMPONENT: u32 = u32::MAX;

impl Lower<'_, '_> {
    pub(super) fn composite(&mut self, op: Op) -> Result<Option<Values>> {
        Ok(Some(match op {
            Op::Undef => self.zeros()?,
            Op::CopyObject | Op::CopyLogical | Op::ExpectKHR | Op::ArithmeticFenceEXT => {
                self.operand(0)?
            }
            Op::CompositeConstruct => {
                let parts = (0..self.operand_count()).map(|index| self.operand(index));
                parts.collect::<Result<Vec<_>>>()?.concat()
            }
            Op::CompositeExtract => {
                let (ty, values) = self.typed(0)?;
                values[self.part(ty, 1)?].to_vec()
            }
            Op::CompositeInsert => {
                let (part, (ty, mut values)) = (self.operand(0)?, self.typed(1)?);
                values.splice(self.part(ty, 2)?, part);
                values
            }
            Op::VectorShuffle => {
                let both = [self.vector(0, |_| true)?, self.vector(1, |_| true)?].concat();
                let pick = |&component: &u32| match component {
                    UNDEFINED_COMPONENT => Some(Value::Constant(both[0].scalar(), 0)),
                    _ => both.get(component as usize).copied(),
                };
                let picked: Option<_> = self.site.instruction.rest(2).iter().map(pick).collect();
                picked.ok_or_else(|| self.malformed("selects no component"))?
            }
            Op::VectorExtractDynamic => {
                let (vector, index) = (self.vector(0, |_| true)?, self.integer(1)?);
                vec![self.pick(&vector, index)]
            }
            Op::VectorInsertDynamic => {
                let (old, new) = (self.vector(0, |_| true)?, self.scalar(1, |_| true)?);
                let index = self.integer(2)?;
                if new.scalar() != old[0].scalar() {
                    return Err(self.mistyped(1));
                }
                (0..).zip(old).map(|(at, old)| self.select_at(index, at, new, old)).collect()
            }
            Op::Select => {
                let flags = self.vector(0, |scalar| scalar == Scalar::Bool)?;
                let (yes, no) = self.alike(1, 2)?;
                let choices = flags.into_iter().cycle().zip(yes.into_iter().zip(no));
                choices.map(|(flag, (yes, no))| self.select(flag, yes, no)).collect()
            }
            _ => return Ok(None),
        }))
    }

    /// Two operands that must have one type.
    pub(super) fn alike(&mut self, first: usize, second: usize) -> Result<(Values, Values)> {
        let (a, b) = (self.operand(first)?, self.operand(second)?);
        if !a.iter().map(|it| it.scalar()).eq(b.iter().map(|it| it.scalar())) {
            return Err(self.mistyped(second));
        }
        Ok((a, b))
    }

    /// The scalars of a `ty` that the literal indices from operand `first` on select.
    fn part(&self, mut ty: Id, first: usize) -> Result<Range<usize>> {
        let mut start = 0;
        for &index in self.site.instruction.rest(first) {
            let member = self.unit.types.member(self.ty(ty)?, index.into());
            let member = member.ok_or_else(|| self.malformed("selects no member"))?;
            (ty, start) = (member.ty, start + member.position as usize);
        }
        Ok(start..start + self.ty(ty)?.scalars as usize)
    }

    /// `values[index]`.
    pub(super) fn pick(&mut self, values: &[Value], index: Value) -> Value {
        (1..)
            .zip(&values[1..])
            .fold(values[0], |so_far, (at, &it)| self.select_at(index, at, it, so_far))
    }

    fn select_at(&mut self, index: Value, at: u64, yes: Value, no: Value) -> Value {
        let is_here = match index.constant() {
            Some(index) => Value::Constant(Scalar::Bool, (index == at).into()),
            None => self.compare("equal", index, Value::Constant(index.scalar(), at)),
        };
        self.select(is_here, yes, no)
    }
}
