//! Loads, stores and copies that a group does together. Each work-item just does its share.

use super::{Lower, Result, Values};
use crate::TranslateError;
use crate::ir::{Op, Query, Scalar, Scope, Value};

impl Lower<'_, '_> {
    /// A block access is striped: element `n` of each lane comes after element `n - 1` of all.
    fn block_addresses(&mut self, scalar: Scalar, count: usize) -> Result<Values> {
        let (base, lane) = (self.pointer(0)?, self.query(Query::Lane));
        let (first, width) =
            (self.element(base, lane, scalar.bytes()), self.query(Query::SubGroupWidth));
        Ok((0..count as u64).map(|n| self.element(first, width, n * scalar.bytes())).collect())
    }

    pub(super) fn block_read(&mut self) -> Result<Values> {
        let (scalar, count) = self.result_shape()?;
        let addresses = self.block_addresses(scalar, count)?.into_iter();
        Ok(addresses.map(|at| self.load_scalar(at, scalar, Default::default())).collect())
    }

    pub(super) fn block_write(&mut self) -> Result<()> {
        let values = self.vector(1, |_| true)?;
        let addresses = self.block_addresses(values[0].scalar(), values.len())?;
        for (at, value) in addresses.into_iter().zip(values) {
            self.store_scalar(at, value, Default::default());
        }
        Ok(())
    }

    /// Each work-item copies its share at once; waiting for the event is a barrier.
    pub(super) fn group_copy(&mut self) -> Result<Values> {
        if self.members()?.0 != Scope::WorkGroup {
            return Err(TranslateError::Unsupported("a sub-group's OpGroupAsyncCopy".into()));
        }
        let (target, source, target_type) = (self.pointer(1)?, self.pointer(2)?, self.typed(1)?.0);
        let (count, stride, one) = (self.integer(3)?, self.integer(4)?, Value::u64(1));
        let is_gather = self.storage_class(target_type) == Some(spirv::StorageClass::Workgroup);
        let (target_stride, source_stride) = if is_gather { (one, stride) } else { (stride, one) };
        let layout = self.layout(self.pointee(target_type)?)?;
        let word = Scalar::integer(layout.align);
        let words = Value::u64(layout.size / word.bytes());
        let (index, items) = (self.local_index(), self.group_items());
        let operands = [target, target_stride, source, source_stride, words, count, index, items];
        self.emit_void(Op::Effect("group_copy", word), &operands);
        self.operand(5)
    }
}
