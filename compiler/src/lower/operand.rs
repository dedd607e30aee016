//! Checked access to the current instruction's operands and types.

use spirv::{Decoration, StorageClass};

use super::{Class, Lower, Result, Values};
use crate::TranslateError;
use crate::ir::{Layout, Scalar, Value};
use crate::module::{Id, Kind, Type, Types};

/// The longest vector that SPIR-V has.
const VECTOR_LENGTH: usize = 16;

impl<'m> Lower<'_, 'm> {
    pub(super) fn word(&self, index: usize) -> Result<u32> {
        Ok(self.site.instruction.word(index)?)
    }

    pub(super) fn operand_count(&self) -> usize {
        self.site.instruction.operands.len()
    }

    /// The type and scalars of `id`.
    pub(super) fn lookup(&mut self, id: Id) -> Result<(Id, Values)> {
        if !self.values.contains_key(&id) {
            self.declaration(id)?;
        }
        let found = self.values[&id].clone();
        self.linker.budget.spend(found.1.len())?;
        Ok(found)
    }

    pub(super) fn typed(&mut self, index: usize) -> Result<(Id, Values)> {
        self.lookup(self.word(index)?)
    }

    pub(super) fn operand(&mut self, index: usize) -> Result<Values> {
        Ok(self.typed(index)?.1)
    }

    /// A scalar or vector operand whose elements pass `test`.
    pub(super) fn vector(&mut self, index: usize, test: Class) -> Result<Values> {
        let values = self.operand(index)?;
        let fits = |value: &Value| value.scalar() == values[0].scalar() && test(value.scalar());
        if !(1..=VECTOR_LENGTH).contains(&values.len()) || !values.iter().all(fits) {
            return Err(self.mistyped(index));
        }
        Ok(values)
    }

    pub(super) fn scalar(&mut self, index: usize, test: Class) -> Result<Value> {
        match self.vector(index, test)?[..] {
            [value] => Ok(value),
            _ => Err(self.mistyped(index)),
        }
    }

    pub(super) fn integer(&mut self, index: usize) -> Result<Value> {
        self.scalar(index, Scalar::is_integer)
    }

    pub(super) fn flag(&mut self, index: usize) -> Result<Value> {
        self.scalar(index, |scalar| scalar == Scalar::Bool)
    }

    pub(super) fn pointer(&mut self, index: usize) -> Result<Value> {
        self.scalar(index, |scalar| scalar == Scalar::Pointer)
    }

    pub(super) fn mistyped(&self, index: usize) -> TranslateError {
        let id = self.word(index).unwrap_or(0);
        self.malformed(format!("has operand %{id} of the wrong type"))
    }

    pub(super) fn ty(&self, id: Id) -> Result<&'m Type> {
        Ok(self.unit.types.get(id, self.site.instruction)?)
    }

    pub(super) fn layout(&self, id: Id) -> Result<Layout> {
        self.ty(id).map(|ty| Layout { size: ty.size, align: ty.align })
    }

    pub(super) fn pointee(&self, pointer_type: Id) -> Result<Id> {
        match self.ty(pointer_type)?.kind {
            Kind::Pointer { pointee: Some(pointee), .. } => Ok(pointee),
            _ => Err(self.malformed(format!("needs %{pointer_type} to be a typed pointer"))),
        }
    }

    pub(super) fn storage_class(&self, ty: Id) -> Option<StorageClass> {
        match self.unit.types.known(ty)?.kind {
            Kind::Pointer { class, .. } => class,
            _ => None,
        }
    }

    /// The offset and type of each scalar in a value of type `ty`.
    pub(super) fn leaves(&mut self, ty: Id) -> Result<Vec<(u64, Scalar)>> {
        self.leaves_in(&self.unit.types, ty)
    }

    /// [`Self::leaves`] for a type of any unit.
    pub(super) fn leaves_in(&mut self, types: &Types, ty: Id) -> Result<Vec<(u64, Scalar)>> {
        let (mut leaves, mut pending) = (Vec::new(), vec![(ty, 0)]);
        while let Some((id, at)) = pending.pop() {
            match &types.get(id, self.site.instruction)?.kind {
                Kind::Void => {}
                Kind::Scalar(scalar) => leaves.push((at, *scalar)),
                Kind::Pointer { .. } => leaves.push((at, Scalar::Pointer)),
                &Kind::Sequence { element, count } => {
                    self.linker.budget.spend(count as usize)?;
                    let stride = types.get(element, self.site.instruction)?.size;
                    pending.extend((0..count).rev().map(|index| (element, at + index * stride)));
                }
                Kind::Struct(members) => {
                    self.linker.budget.spend(members.len())?;
                    pending.extend(members.iter().rev().map(|it| (it.ty, at + it.offset)));
                }
                Kind::Foreign(name) => return Err(TranslateError::Unsupported(name.clone())),
            }
        }
        Ok(leaves)
    }

    /// The element type and length of the result, which must be a scalar or a vector.
    pub(super) fn result_shape(&mut self) -> Result<(Scalar, usize)> {
        match &self.leaves(self.site.result_type)?[..] {
            all @ [(_, first), ..] if all.len() <= VECTOR_LENGTH => Ok((*first, all.len())),
            _ => Err(self.mistyped_result()),
        }
    }

    pub(super) fn mistyped_result(&self) -> TranslateError {
        self.malformed("has a result of the wrong type")
    }

    pub(super) fn result_decoration(&self, decoration: Decoration) -> bool {
        self.unit.index.decoration(self.site.result, decoration).is_some()
    }

    /// Whether `values` are the scalars of a value of type `ty`.
    pub(super) fn have_type(&mut self, values: &[Value], ty: Id) -> Result<bool> {
        let expected = self.leaves(ty)?.into_iter().map(|(_, scalar)| scalar);
        Ok(expected.eq(values.iter().map(|value| value.scalar())))
    }

    /// Gives the current instruction its result.
    pub(super) fn define(&mut self, values: Values) -> Result<()> {
        let (ty, id) = (self.site.result_type, self.site.result);
        if !self.have_type(&values, ty)? {
            return Err(self.mistyped_result());
        }
        match self.values.insert(id, (ty, values)) {
            Some(_) => Err(self.malformed(format!("defines %{id} for the second time"))),
            None => Ok(()),
        }
    }
}
