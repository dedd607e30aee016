//! Building, taking apart and choosing between vectors and structs.

use std::ops::Range;

use spirv::Op as Spv;

use super::{Lower, Result, Values};
use crate::ir::{Class, Op, Value};
use crate::module::Id;

/// The component of `OpVectorShuffle` that stands for any value.
const UNDEFINED_COMPONENT: u32 = u32::MAX;

impl Lower<'_, '_> {
    pub(super) fn composite(&mut self, op: Spv) -> Result<Option<Values>> {
        Ok(Some(match op {
            Spv::Undef => self.zeros()?,
            Spv::CopyObject | Spv::CopyLogical | Spv::ExpectKHR | Spv::ArithmeticFenceEXT => {
                self.operand(0)?
            }
            Spv::CompositeConstruct => self.operands_from(0)?,
            Spv::CompositeExtract => {
                let (ty, values) = self.typed(0)?;
                values[self.part(ty, 1)?].to_vec()
            }
            Spv::CompositeInsert => {
                let (part, (ty, mut values)) = (self.operand(0)?, self.typed(1)?);
                values.splice(self.part(ty, 2)?, part);
                values
            }
            Spv::VectorShuffle => {
                let both = [self.vector(0, Class::Any)?, self.vector(1, Class::Any)?].concat();
                let pick = |&component: &u32| match component {
                    UNDEFINED_COMPONENT => Some(Value::Constant(both[0].scalar(), 0)),
                    _ => both.get(component as usize).copied(),
                };
                let picked: Option<_> = self.site.instruction.rest(2).iter().map(pick).collect();
                picked.ok_or_else(|| self.malformed("selects no component"))?
            }
            Spv::VectorExtractDynamic => {
                let (vector, index) = (self.vector(0, Class::Any)?, self.integer(1)?);
                vec![self.pick(&vector, index)]
            }
            Spv::VectorInsertDynamic => {
                let (old, new) = (self.vector(0, Class::Any)?, self.scalar(1, Class::Any)?);
                let index = self.integer(2)?;
                if new.scalar() != old[0].scalar() {
                    return Err(self.mistyped(1));
                }
                (0..).zip(old).map(|(at, old)| self.select_at(index, at, new, old)).collect()
            }
            Spv::Select => {
                let flags = self.vector(0, Class::Flag)?;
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
        let index = self.cast(index, index.scalar().container());
        if at > index.scalar().ones() {
            return no;
        }
        let is_here = self.compare(Op::Equal, index, Value::Constant(index.scalar(), at));
        self.select(is_here, yes, no)
    }
}
