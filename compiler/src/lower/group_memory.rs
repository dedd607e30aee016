//! Loads, stores and copies that a group does together. Each work-item just does its share.

use super::{Lower, Result, Values};
use crate::TranslateError;
use crate::ir::{Access, Class, Op, Scalar, Scope, Space, Transfer, Value};

impl Lower<'_, '_> {
    /// A block access is striped: element `n` of each lane comes after element `n - 1` of all.
    fn block_addresses(&mut self, scalar: Scalar, count: usize) -> Result<(Values, Access)> {
        let (size, lane) = (self.storable(scalar)?.bytes(), self.query(Op::LaneId));
        let (base, access) = self.place(0, size)?;
        let (first, width) = (self.element(base, lane, size), self.query(Op::SubGroupWidth));
        Ok(((0..count as u64).map(|n| self.element(first, width, n * size)).collect(), access))
    }

    pub(super) fn block_read(&mut self) -> Result<Values> {
        let (scalar, count) = self.result_shape()?;
        let (addresses, access) = self.block_addresses(scalar, count)?;
        Ok(addresses.into_iter().map(|at| self.load_scalar(at, scalar, access)).collect())
    }

    pub(super) fn block_write(&mut self) -> Result<()> {
        let values = self.vector(1, Class::Any)?;
        let (addresses, access) = self.block_addresses(values[0].scalar(), values.len())?;
        for (at, value) in addresses.into_iter().zip(values) {
            self.emit_void(Op::Store(access), &[at, value]);
        }
        Ok(())
    }

    /// Each work-item copies its share at once; waiting for the event is a barrier.
    pub(super) fn group_copy(&mut self) -> Result<Values> {
        if self.members()?.scope != Scope::WorkGroup {
            return Err(TranslateError::Unsupported("a sub-group's OpGroupAsyncCopy".into()));
        }
        let target_type = self.typed(1)?.0;
        let layout = self.layout(self.pointee(target_type)?)?;
        let ((target, to), (source, from)) =
            (self.place(1, layout.align)?, self.place(2, layout.align)?);
        let (count, stride, one) = (self.integer(3)?, self.integer(4)?, Value::u64(1));
        let strides = if to.space == Space::Local { [one, stride] } else { [stride, one] };
        let (size, index, items) =
            (Value::u64(layout.size), self.local_index(), self.group_items());
        let operands = [target, strides[0], source, strides[1], size, count, index, items];
        self.emit_void(Op::GroupCopy(Transfer { to, from }), &operands);
        self.operand(5)
    }
}
