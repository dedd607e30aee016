//! Built-in variables.

use spirv::BuiltIn;

use super::{Lower, Result, Values};
use crate::TranslateError;
use crate::ir::{Query, Scalar, Value};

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

    fn built_in(&mut self, built_in: BuiltIn) -> Result<Values> {
        Ok(match built_in {
            BuiltIn::GlobalInvocationId => self.query_xyz(Query::GlobalId).into(),
            BuiltIn::GlobalSize => self.query_xyz(Query::GlobalSize).into(),
            BuiltIn::GlobalOffset => self.query_xyz(Query::GlobalOffset).into(),
            BuiltIn::LocalInvocationId => self.query_xyz(Query::LocalId).into(),
            BuiltIn::WorkgroupId => self.query_xyz(Query::GroupId).into(),
            BuiltIn::NumWorkgroups => self.query_xyz(Query::GroupCount).into(),
            BuiltIn::WorkgroupSize | BuiltIn::EnqueuedWorkgroupSize => {
                self.query_xyz(Query::LocalSize).into()
            }
            BuiltIn::WorkDim => vec![self.query(Query::Dimensions)],
            BuiltIn::SubgroupId => vec![self.query(Query::SubGroupId)],
            BuiltIn::SubgroupSize => vec![self.query(Query::SubGroupSize)],
            BuiltIn::SubgroupMaxSize => vec![self.query(Query::SubGroupWidth)],
            BuiltIn::SubgroupLocalInvocationId => vec![self.query(Query::Lane)],
            BuiltIn::LocalInvocationIndex => vec![self.local_index()],
            BuiltIn::GlobalLinearId => {
                let (id, offset) =
                    (self.query_xyz(Query::GlobalId), self.query_xyz(Query::GlobalOffset));
                let id = [0, 1, 2].map(|axis| self.binary("sub", id[axis], offset[axis]));
                vec![self.linear(id, Query::GlobalSize)]
            }
            BuiltIn::NumSubgroups | BuiltIn::NumEnqueuedSubgroups => {
                let (items, width) = (self.group_items(), self.query(Query::SubGroupWidth));
                let items = self.cast(items, Scalar::U32);
                vec![self.binary("divide_up", items, width)]
            }
            BuiltIn::SubgroupEqMask => self.lane_mask_vector("lanes_equal"),
            BuiltIn::SubgroupGeMask => self.lane_mask_vector("lanes_from"),
            BuiltIn::SubgroupGtMask => self.lane_mask_vector("lanes_above"),
            BuiltIn::SubgroupLeMask => self.lane_mask_vector("lanes_up_to"),
            BuiltIn::SubgroupLtMask => self.lane_mask_vector("lanes_below"),
            _ => return Err(TranslateError::Unsupported(format!("the built-in {built_in:?}"))),
        })
    }

    /// The row-major index of `[x, y, z]` in a box whose size is the answer to `size`.
    pub(super) fn linear(&mut self, [x, y, z]: [Value; 3], size: Query) -> Value {
        let [width, height, _] = self.query_xyz(size);
        let plane = self.binary("mul", z, height);
        let row = self.binary("add", plane, y);
        let start = self.binary("mul", row, width);
        self.binary("add", start, x)
    }

    pub(super) fn local_index(&mut self) -> Value {
        let id = self.query_xyz(Query::LocalId);
        self.linear(id, Query::LocalSize)
    }

    pub(super) fn group_items(&mut self) -> Value {
        let [x, y, z] = self.query_xyz(Query::LocalSize);
        let plane = self.binary("mul", x, y);
        self.binary("mul", plane, z)
    }

    /// The lanes that stand in `relation` to this one, as the bits of a `U64`.
    pub(super) fn lane_mask(&mut self, relation: &'static str) -> Value {
        let (lane, size) = (self.query(Query::Lane), self.query(Query::SubGroupSize));
        self.pure(relation, Scalar::U64, &[lane, size])
    }

    fn lane_mask_vector(&mut self, relation: &'static str) -> Values {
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
