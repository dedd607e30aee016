//! Checked access to the current instruction's operands and types.

use spirv::{Decoration, StorageClass};

use super::{Lower, Result, Values};
use crate::TranslateError;
use crate::ir::{Class, Layout, Scalar, Value};
use crate::module::{Id, Kind, Type, Types};

/// SPIR-V's vectors have up to 16 elements, but LLVM makes longer ones of bytes and bits.
const VECTOR_LENGTH: usize = 1024;

/// One scalar of a type.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    /// Where it starts in memory, in bits.
    pub bit: u64,
    pub scalar: Scalar,
    /// It takes just its own bits, which need not be whole bytes or a size that can be loaded.
    pub packed: bool,
}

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

    /// The scalars of all operands from `first` on.
    pub(super) fn operands_from(&mut self, first: usize) -> Result<Values> {
        let operands = (first..self.operand_count()).map(|index| self.operand(index));
        Ok(operands.collect::<Result<Vec<_>>>()?.concat())
    }

    /// A scalar or vector operand whose elements are of `class`.
    pub(super) fn vector(&mut self, index: usize, class: Class) -> Result<Values> {
        let values = self.operand(index)?;
        let fits =
            |value: &Value| value.scalar() == values[0].scalar() && class.admits(value.scalar());
        if !(1..=VECTOR_LENGTH).contains(&values.len()) || !values.iter().all(fits) {
            return Err(self.mistyped(index));
        }
        Ok(values)
    }

    pub(super) fn scalar(&mut self, index: usize, class: Class) -> Result<Value> {
        match self.vector(index, class)?[..] {
            [value] => Ok(value),
            _ => Err(self.mistyped(index)),
        }
    }

    pub(super) fn integer(&mut self, index: usize) -> Result<Value> {
        self.scalar(index, Class::Int)
    }

    pub(super) fn flag(&mut self, index: usize) -> Result<Value> {
        self.scalar(index, Class::Flag)
    }

    pub(super) fn pointer(&mut self, index: usize) -> Result<Value> {
        self.scalar(index, Class::Ptr)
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

    /// The scalars in a value of type `ty`.
    pub(super) fn leaves(&mut self, ty: Id) -> Result<Vec<Leaf>> {
        self.leaves_in(&self.unit.types, ty)
    }

    /// [`Self::leaves`] for a type of any unit.
    pub(super) fn leaves_in(&mut self, types: &Types, ty: Id) -> Result<Vec<Leaf>> {
        let (mut leaves, mut pending) = (Vec::new(), vec![(ty, 0, false)]);
        while let Some((id, bit, packed)) = pending.pop() {
            match &types.get(id, self.site.instruction)?.kind {
                Kind::Void => {}
                &Kind::Scalar(scalar) => {
                    leaves.push(Leaf { bit, scalar, packed: packed || scalar.is_odd() })
                }
                Kind::Pointer { .. } => leaves.push(Leaf { bit, scalar: Scalar::Pointer, packed }),
                &Kind::Sequence { element, count, packed } => {
                    self.linker.budget.spend(count as usize)?;
                    let stride = types.get(element, self.site.instruction)?.stride_bits(packed);
                    pending.extend(
                        (0..count).rev().map(|index| (element, bit + index * stride, packed)),
                    );
                }
                Kind::Struct(members) => {
                    self.linker.budget.spend(members.len())?;
                    pending
                        .extend(members.iter().rev().map(|it| (it.ty, bit + 8 * it.offset, false)));
                }
                Kind::Foreign(name) => return Err(TranslateError::Unsupported(name.clone())),
            }
        }
        Ok(leaves)
    }

    /// The element type and length of the result, which must be a scalar or a vector.
    pub(super) fn result_shape(&mut self) -> Result<(Scalar, usize)> {
        match &self.leaves(self.site.result_type)?[..] {
            all @ [first, ..] if all.len() <= VECTOR_LENGTH => Ok((first.scalar, all.len())),
            _ => Err(self.mistyped_result()),
        }
    }

    /// The element type of the result, which must be of `class`.
    pub(super) fn result_in(&mut self, class: Class) -> Result<Scalar> {
        let (scalar, _) = self.result_shape()?;
        if class.admits(scalar) { Ok(scalar) } else { Err(self.mistyped_result()) }
    }

    pub(super) fn mistyped_result(&self) -> TranslateError {
        self.malformed("has a result of the wrong type")
    }

    pub(super) fn result_decoration(&self, decoration: Decoration) -> bool {
        self.unit.index.decoration(self.site.result, decoration).is_some()
    }

    /// Whether `values` are the scalars of a value of type `ty`.
    pub(super) fn have_type(&mut self, values: &[Value], ty: Id) -> Result<bool> {
        let expected = self.leaves(ty)?.into_iter().map(|leaf| leaf.scalar);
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
