//! Built-in variables.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use spirv::BuiltIn;

use super::{Lower, Result, Values};
use crate::TranslateError;
use crate::ir::{Access, Block, BlockId, Layout, Object, Op, Scalar, Space, Value};

impl Lower<'_, '_> {
    /// Loads the current result from `offset` bytes into a built-in.
    pub(super) fn load_built_in(&mut self, built_in: BuiltIn, offset: u64) -> Result<Values> {
        let (scalar, count) = self.result_shape()?;
        let components = self.built_in(built_in)?;
        let stride = components[0].scalar().bytes();
        let first = (offset / stride) as usize;
        if !scalar.is_integer() || !offset.is_multiple_of(stride) || first >= components.len() {
            return Err(self.malformed(format!("does not fit the built-in {built_in:?}")));
        }
        // LLVM loads a vector of three as one of four.
        let padded = components.into_iter().skip(first).chain(std::iter::repeat(Value::u32(0)));
        Ok(padded.take(count).map(|component| self.cast(component, scalar)).collect())
    }

    /// Gives a private copy to each built-in whose address is used for more than a load. LLVM
    /// makes a choice between two loads into a load from a choice of addresses.
    pub(super) fn store_built_ins(&mut self) -> Result<()> {
        let built_in = |value| {
            if let Value::Address(Object::BuiltIn(it), _) = value { Some(it) } else { None }
        };
        let (used, mut copies) =
            (BTreeSet::from_iter(self.function.operands().filter_map(built_in)), BTreeMap::new());
        let rest = mem::take(&mut self.function.blocks[BlockId::ENTRY].instructions);
        (self.block, self.line) = (BlockId::ENTRY, None);
        for built_in in used {
            let layout = Layout { size: 32, align: 32 };
            let copy = Object::Private(self.function.variables.push(layout));
            copies.insert(built_in, copy);
            for (index, component) in (0..).zip(self.built_in(built_in)?) {
                let offset = index * component.scalar().bytes();
                let access = Access::new(Space::Private, layout.align).at(offset);
                self.emit_void(Op::Store(access), &[Value::Address(copy, offset), component]);
            }
        }
        self.function.blocks[BlockId::ENTRY].instructions.extend(rest);
        for value in self.function.blocks.iter_mut().flat_map(Block::operands_mut) {
            if let Value::Address(Object::BuiltIn(built_in), offset) = *value {
                *value = Value::Address(copies[&built_in], offset);
            }
        }
        Ok(())
    }

    fn built_in(&mut self, built_in: BuiltIn) -> Result<Values> {
        Ok(match built_in {
            BuiltIn::GlobalInvocationId => self.query_xyz(Op::GlobalId).into(),
            BuiltIn::GlobalSize => self.query_xyz(Op::GlobalSize).into(),
            BuiltIn::GlobalOffset => self.query_xyz(Op::GlobalOffset).into(),
            BuiltIn::LocalInvocationId => self.query_xyz(Op::LocalId).into(),
            BuiltIn::WorkgroupId => self.query_xyz(Op::GroupId).into(),
            BuiltIn::NumWorkgroups => self.query_xyz(Op::GroupCount).into(),
            BuiltIn::WorkgroupSize | BuiltIn::EnqueuedWorkgroupSize => {
                self.query_xyz(Op::LocalSize).into()
            }
            BuiltIn::WorkDim => vec![self.query(Op::WorkDimensions)],
            BuiltIn::SubgroupId => vec![self.query(Op::SubGroupId)],
            BuiltIn::SubgroupSize => vec![self.query(Op::SubGroupSize)],
            BuiltIn::SubgroupMaxSize => vec![self.query(Op::SubGroupWidth)],
            BuiltIn::SubgroupLocalInvocationId => vec![self.query(Op::LaneId)],
            BuiltIn::LocalInvocationIndex => vec![self.local_index()],
            BuiltIn::GlobalLinearId => {
                let (id, offset) = (self.query_xyz(Op::GlobalId), self.query_xyz(Op::GlobalOffset));
                let id = [0, 1, 2].map(|axis| self.binary(Op::Sub, id[axis], offset[axis]));
                vec![self.linear(id, Op::GlobalSize)]
            }
            BuiltIn::NumSubgroups | BuiltIn::NumEnqueuedSubgroups => {
                let (items, width) = (self.group_items(), self.query(Op::SubGroupWidth));
                let items = self.cast(items, Scalar::U32);
                vec![self.binary(Op::DivideUp, items, width)]
            }
            BuiltIn::SubgroupEqMask => self.lane_mask_vector(Op::LanesEqual),
            BuiltIn::SubgroupGeMask => self.lane_mask_vector(Op::LanesFrom),
            BuiltIn::SubgroupGtMask => self.lane_mask_vector(Op::LanesAbove),
            BuiltIn::SubgroupLeMask => self.lane_mask_vector(Op::LanesUpTo),
            BuiltIn::SubgroupLtMask => self.lane_mask_vector(Op::LanesBelow),
            _ => return Err(TranslateError::Unsupported(format!("the built-in {built_in:?}"))),
        })
    }

    /// The row-major index of `[x, y, z]` in a box whose size is the answer to `size`.
    pub(super) fn linear(&mut self, [x, y, z]: [Value; 3], size: Op) -> Value {
        let [width, height, _] = self.query_xyz(size);
        let plane = self.binary(Op::Mul, z, height);
        let row = self.binary(Op::Add, plane, y);
        let start = self.binary(Op::Mul, row, width);
        self.binary(Op::Add, start, x)
    }

    pub(super) fn local_index(&mut self) -> Value {
        let id = self.query_xyz(Op::LocalId);
        self.linear(id, Op::LocalSize)
    }

    pub(super) fn group_items(&mut self) -> Value {
        let [x, y, z] = self.query_xyz(Op::LocalSize);
        let plane = self.binary(Op::Mul, x, y);
        self.binary(Op::Mul, plane, z)
    }

    /// The lanes that stand in `relation` to this one, as the bits of a `U64`.
    pub(super) fn lane_mask(&mut self, relation: Op) -> Value {
        let (lane, size) = (self.query(Op::LaneId), self.query(Op::SubGroupSize));
        self.emit(relation, Scalar::U64, &[lane, size])
    }

    fn lane_mask_vector(&mut self, relation: Op) -> Values {
        let mask = self.lane_mask(relation);
        self.mask_vector(mask)
    }

    /// A `U64` of lanes as SPIR-V's vector of four words.
    pub(super) fn mask_vector(&mut self, mask: Value) -> Values {
        let mut words = self.regroup(&[mask], Scalar::U32);
        words.resize(4, Value::u32(0));
        words
    }
}
