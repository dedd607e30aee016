//! Loads, stores and copies.

use spirv::{MemoryAccess, Op as Spv};

use super::operand::Leaf;
use super::{Lower, Result, Values};
use crate::TranslateError;
use crate::ir::{Access, Op, Scalar, Space, Transfer, Value};
use crate::module::Id;

/// Splits leaves into those that are accessed alone, and runs of bits that share their bytes.
fn runs(leaves: &[Leaf]) -> impl Iterator<Item = &[Leaf]> {
    leaves.chunk_by(|a, b| {
        a.packed && b.packed && a.scalar == b.scalar && a.bit + u64::from(a.scalar.bits()) == b.bit
    })
}

impl Lower<'_, '_> {
    /// The pointer at operand `index`, which is a multiple of `align`.
    pub(super) fn place(&mut self, index: usize, align: u64) -> Result<(Value, Access)> {
        Ok((self.pointer(index)?, Access::new(self.operand_space(index)?, align)))
    }

    /// [`Self::place`], with the optional memory operands at `promises`.
    pub(super) fn promised(
        &mut self,
        index: usize,
        promises: usize,
        natural: u64,
    ) -> Result<(Value, Access)> {
        let mask = self.memory_operands(promises);
        let aligned = mask.contains(MemoryAccess::ALIGNED);
        let align = if aligned { self.word(promises + 1)?.into() } else { natural };
        if !align.is_power_of_two() {
            return Err(self.malformed("has an alignment that is not a power of two"));
        }
        let (pointer, access) = self.place(index, align)?;
        Ok((pointer, Access { volatile: mask.contains(MemoryAccess::VOLATILE), ..access }))
    }

    fn memory_operands(&self, index: usize) -> MemoryAccess {
        MemoryAccess::from_bits_retain(self.word(index).unwrap_or(0))
    }

    pub(super) fn private_access(&self, ty: Id) -> Result<Access> {
        Ok(Access::new(Space::Private, self.ty(ty)?.align))
    }

    /// `scalar`, if one access can move it.
    pub(super) fn storable(&self, scalar: Scalar) -> Result<Scalar> {
        if scalar.is_odd() || scalar == Scalar::Bool {
            return Err(TranslateError::Unsupported(format!(
                "{} of {scalar}",
                self.site.instruction.name()
            )));
        }
        Ok(scalar)
    }

    pub(super) fn load_scalar(&mut self, address: Value, scalar: Scalar, access: Access) -> Value {
        self.emit(Op::Load(access), scalar, &[address])
    }

    pub(super) fn load(&mut self, base: Value, ty: Id, access: Access) -> Result<Values> {
        let (leaves, mut values) = (self.leaves(ty)?, Values::new());
        let load_at = |it: &mut Self, offset, scalar| {
            let address = it.offset(base, offset);
            it.load_scalar(address, scalar, access.at(offset))
        };
        for run in runs(&leaves) {
            let Leaf { bit, scalar, packed } = run[0];
            if packed {
                let bytes = (run.len() as u64 * u64::from(scalar.bits())).div_ceil(8);
                let bytes: Values =
                    (0..bytes).map(|at| load_at(self, bit / 8 + at, Scalar::U8)).collect();
                values.extend(&self.regroup(&bytes, scalar)[..run.len()]);
            } else {
                let stored = if scalar == Scalar::Bool { Scalar::U8 } else { scalar };
                let value = load_at(self, bit / 8, stored);
                values.push(self.cast(value, scalar));
            }
        }
        Ok(values)
    }

    /// The `values` of a `ty` as scalars that can be stored, each with its offset.
    pub(super) fn stored_form(
        &mut self,
        ty: Id,
        mut values: &[Value],
    ) -> Result<Vec<(u64, Value)>> {
        let mut stored = Vec::new();
        for run in runs(&self.leaves(ty)?) {
            let (Leaf { bit, scalar, packed }, own) = (run[0], &values[..run.len()]);
            values = &values[run.len()..];
            if packed || scalar == Scalar::Bool {
                stored.extend((bit / 8..).zip(self.regroup(own, Scalar::U8)));
            } else {
                stored.push((bit / 8, own[0]));
            }
        }
        Ok(stored)
    }

    pub(super) fn store(
        &mut self,
        base: Value,
        ty: Id,
        values: &[Value],
        access: Access,
    ) -> Result<()> {
        for (offset, value) in self.stored_form(ty, values)? {
            let address = self.offset(base, offset);
            self.emit_void(Op::Store(access.at(offset)), &[address, value]);
        }
        Ok(())
    }

    pub(super) fn store_instruction(&mut self) -> Result<()> {
        let (_, (ty, values)) = (self.pointer(0)?, self.typed(1)?);
        let (address, access) = self.promised(0, 2, self.ty(ty)?.align)?;
        self.store(address, ty, &values, access)
    }

    pub(super) fn copy_memory(&mut self, op: Spv) -> Result<()> {
        let (size, natural, first) = if op == Spv::CopyMemorySized {
            (self.integer(2)?, 1, 3)
        } else {
            let (target_type, source_type) = (self.typed(0)?.0, self.typed(1)?.0);
            let layout = self.layout(self.pointee(target_type).or(self.pointee(source_type))?)?;
            (Value::u64(layout.size), layout.align, 2)
        };
        let bare =
            MemoryAccess::VOLATILE | MemoryAccess::NONTEMPORAL | MemoryAccess::NON_PRIVATE_POINTER;
        let next =
            first + 1 + self.memory_operands(first).difference(bare).bits().count_ones() as usize;
        // One set of memory operands speaks for both sides.
        let second = if next < self.operand_count() { next } else { first };
        let ((target, to), (source, from)) =
            (self.promised(0, first, natural)?, self.promised(1, second, natural)?);
        self.emit_void(Op::CopyMemory(Transfer { to, from }), &[target, source, size]);
        Ok(())
    }
}
