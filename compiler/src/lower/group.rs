//! Barriers and collectives, as a few primitives: shuffle, ballot and combine.

use spirv::{GroupOperation, Op as Spv};

use super::{Lower, Result, Values};
use crate::TranslateError;
use crate::ir::{Class, Combination, Members, Op, Reach, Scalar, Scope, Value};

/// A reduction or a scan, still without what it combines with.
type Combine = fn(Combination) -> Op;

/// The operation that `op` combines values with, and the types that it takes.
fn combiner(op: Spv) -> Option<(&'static Op, Class)> {
    Some(match op {
        Spv::GroupIAdd | Spv::GroupNonUniformIAdd => (&Op::Add, Class::Int),
        Spv::GroupFAdd | Spv::GroupNonUniformFAdd => (&Op::Add, Class::AnyFloat),
        Spv::GroupIMulKHR | Spv::GroupNonUniformIMul => (&Op::Mul, Class::Int),
        Spv::GroupFMulKHR | Spv::GroupNonUniformFMul => (&Op::Mul, Class::AnyFloat),
        Spv::GroupSMin | Spv::GroupNonUniformSMin => (&Op::SMin, Class::Int),
        Spv::GroupUMin | Spv::GroupNonUniformUMin => (&Op::UMin, Class::Int),
        Spv::GroupFMin | Spv::GroupNonUniformFMin => (&Op::Fmin, Class::AnyFloat),
        Spv::GroupSMax | Spv::GroupNonUniformSMax => (&Op::SMax, Class::Int),
        Spv::GroupUMax | Spv::GroupNonUniformUMax => (&Op::UMax, Class::Int),
        Spv::GroupFMax | Spv::GroupNonUniformFMax => (&Op::Fmax, Class::AnyFloat),
        Spv::GroupBitwiseAndKHR | Spv::GroupNonUniformBitwiseAnd => (&Op::BitAnd, Class::Int),
        Spv::GroupBitwiseOrKHR | Spv::GroupNonUniformBitwiseOr => (&Op::BitOr, Class::Int),
        Spv::GroupBitwiseXorKHR | Spv::GroupNonUniformBitwiseXor => (&Op::BitXor, Class::Int),
        Spv::GroupLogicalAndKHR | Spv::GroupNonUniformLogicalAnd => (&Op::BitAnd, Class::Flag),
        Spv::GroupLogicalOrKHR | Spv::GroupNonUniformLogicalOr => (&Op::BitOr, Class::Flag),
        Spv::GroupLogicalXorKHR | Spv::GroupNonUniformLogicalXor => (&Op::BitXor, Class::Flag),
        _ => return None,
    })
}

/// The value that `operation` leaves others unchanged with.
fn identity(operation: Op, scalar: Scalar) -> Value {
    let float = |value: f32| match scalar {
        Scalar::F32 => value.to_bits().into(),
        _ => f64::from(value).to_bits(),
    };
    let bits = match operation {
        Op::Mul if scalar.is_float() => float(1.0),
        Op::Mul => 1,
        Op::Fmin => float(f32::INFINITY),
        Op::Fmax => float(f32::NEG_INFINITY),
        Op::BitAnd if scalar == Scalar::Bool => 1,
        Op::BitAnd | Op::UMin => scalar.ones(),
        Op::SMin => scalar.ones() >> 1,
        Op::SMax => (scalar.ones() >> 1) + 1,
        _ => 0,
    };
    Value::Constant(scalar, bits)
}

impl Lower<'_, '_> {
    fn execution_scope(&mut self) -> Result<Option<spirv::Scope>> {
        Ok(self.integer(0)?.constant().and_then(|it| spirv::Scope::from_u32(it as u32)))
    }

    /// Reads the execution scope, which is the first operand.
    pub(super) fn members(&mut self) -> Result<Members> {
        let converged = !self.site.instruction.name().starts_with("OpGroupNonUniform");
        match self.execution_scope()? {
            Some(spirv::Scope::Subgroup) => Ok(Members { scope: Scope::SubGroup, converged }),
            Some(spirv::Scope::Workgroup) => Ok(Members::WORK_GROUP),
            _ => Err(TranslateError::Unsupported(format!(
                "{} with a scope other than a constant work-group or sub-group",
                self.site.instruction.name()
            ))),
        }
    }

    pub(super) fn barrier(&mut self) -> Result<()> {
        let members = self.members()?;
        self.emit_void(Op::Barrier(members), &[]);
        Ok(())
    }

    pub(super) fn control_barrier(&mut self) -> Result<()> {
        let (scope, order) = (self.execution_scope()?, self.order(1)?);
        let is_narrow = scope == Some(spirv::Scope::Subgroup);
        if order.reach > if is_narrow { Reach::SubGroup } else { Reach::WorkGroup } {
            self.fence_unless_relaxed(order);
        }
        if scope != Some(spirv::Scope::Device) {
            return self.barrier();
        }
        // The root group's barrier: one work-item of each group waits for the other groups.
        let index = self.local_index();
        let is_first = self.compare(Op::Equal, index, Value::u64(0));
        self.emit_void(Op::Barrier(Members::WORK_GROUP), &[]);
        self.emit_void(Op::AwaitGroups, &[is_first]);
        self.emit_void(Op::Barrier(Members::WORK_GROUP), &[]);
        Ok(())
    }

    pub(super) fn group(&mut self, op: Spv) -> Result<Option<Values>> {
        if let Some((operation, class)) = combiner(op) {
            let (members, values) = (self.members()?, self.vector(2, class)?);
            let (how, cluster) = self.group_operation(3)?;
            let combine = |value| self.combine(members, how, operation, value, cluster);
            return Ok(Some(values.into_iter().map(combine).collect()));
        }
        Ok(Some(match op {
            Spv::GroupAll | Spv::GroupAny | Spv::GroupNonUniformAll | Spv::GroupNonUniformAny => {
                let operation = if matches!(op, Spv::GroupAll | Spv::GroupNonUniformAll) {
                    &Op::BitAnd
                } else {
                    &Op::BitOr
                };
                let (members, flag) = (self.members()?, self.flag(1)?);
                vec![self.combine(members, Op::Reduce, operation, flag, 0)]
            }
            Spv::GroupNonUniformAllEqual => {
                let (members, values) = (self.members()?, self.vector(1, Class::Any)?);
                let first = self.first_lane()?;
                let firsts = self.shuffle(members, values.clone(), first);
                let same: Values = values
                    .into_iter()
                    .zip(firsts)
                    .map(|(a, b)| self.compare(Op::Equal, a, b))
                    .collect();
                let same = self.fold(Op::BitAnd, &same);
                vec![self.combine(members, Op::Reduce, &Op::BitAnd, same, 0)]
            }
            Spv::GroupBroadcast
            | Spv::GroupNonUniformBroadcast
            | Spv::GroupNonUniformBroadcastFirst
            | Spv::GroupNonUniformShuffle
            | Spv::GroupNonUniformShuffleXor
            | Spv::GroupNonUniformShuffleUp
            | Spv::GroupNonUniformShuffleDown
            | Spv::GroupNonUniformRotateKHR => {
                let (members, values, source) =
                    (self.members()?, self.operand(1)?, self.source(op)?);
                self.shuffle(members, values, source)
            }
            Spv::SubgroupShuffleINTEL | Spv::SubgroupShuffleXorINTEL => {
                let (values, mut source) = (self.operand(0)?, self.lane_operand(1)?);
                if op == Spv::SubgroupShuffleXorINTEL {
                    source = self.relative_lane(Op::BitXor, source);
                }
                // Only some lanes need reach Intel's shuffles.
                self.shuffle(Members::PRESENT, values, source)
            }
            Spv::SubgroupShuffleDownINTEL | Spv::SubgroupShuffleUpINTEL => self.shuffle_pair(op)?,
            Spv::SubgroupBlockReadINTEL => self.block_read()?,
            Spv::GroupAsyncCopy => self.group_copy()?,
            _ => return self.ballot_instruction(op),
        }))
    }

    /// The group operation at operand 1, and the cluster size at `cluster_at` or 0.
    fn group_operation(&mut self, cluster_at: usize) -> Result<(Combine, u32)> {
        match GroupOperation::from_u32(self.word(1)?) {
            Some(GroupOperation::Reduce) => Ok((Op::Reduce, 0)),
            Some(GroupOperation::InclusiveScan) => Ok((Op::InclusiveScan, 0)),
            Some(GroupOperation::ExclusiveScan) => Ok((Op::ExclusiveScan, 0)),
            Some(GroupOperation::ClusteredReduce) => Ok((Op::Reduce, self.cluster(cluster_at)?)),
            _ => Err(TranslateError::Unsupported("a partitioned group operation".into())),
        }
    }

    fn cluster(&mut self, index: usize) -> Result<u32> {
        match (self.members()?.scope, self.integer(index)?.constant()) {
            (Scope::SubGroup, Some(size @ 1..=64)) if size.is_power_of_two() => Ok(size as u32),
            _ => Err(self.malformed("has a cluster that is not a power of two within a sub-group")),
        }
    }

    fn combine(
        &mut self,
        members: Members,
        how: Combine,
        with: &'static Op,
        value: Value,
        cluster: u32,
    ) -> Value {
        let wide = self.widen(value);
        let operands = [wide, identity(*with, wide.scalar()), Value::u32(cluster)];
        let combined = self.emit(how(Combination { members, with }), wide.scalar(), &operands);
        self.narrow(combined, value.scalar())
    }

    fn shuffle(&mut self, members: Members, values: Values, source: Value) -> Values {
        values
            .into_iter()
            .map(|it| self.emit(Op::Shuffle(members), it.scalar(), &[it, source]))
            .collect()
    }

    fn lane_operand(&mut self, index: usize) -> Result<Value> {
        let value = self.integer(index)?;
        Ok(self.cast(value, Scalar::U32))
    }

    /// The lane that `operation` makes of this one and `delta`.
    fn relative_lane(&mut self, operation: Op, delta: Value) -> Value {
        let lane = self.query(Op::LaneId);
        self.binary(operation, lane, delta)
    }

    /// The work-item that a broadcast or shuffle reads from.
    fn source(&mut self, op: Spv) -> Result<Value> {
        if op == Spv::GroupNonUniformBroadcastFirst {
            return self.first_lane();
        }
        if let (Spv::GroupBroadcast, id @ [_, _, ..]) = (op, &self.vector(2, Class::Int)?[..]) {
            let id = [0, 1, 2]
                .map(|axis| self.cast(*id.get(axis).unwrap_or(&Value::u64(0)), Scalar::U64));
            let index = self.linear(id, Op::LocalSize);
            return Ok(self.cast(index, Scalar::U32));
        }
        let operand = self.lane_operand(2)?;
        Ok(match op {
            Spv::GroupNonUniformShuffleXor => self.relative_lane(Op::BitXor, operand),
            Spv::GroupNonUniformShuffleUp => self.relative_lane(Op::Sub, operand),
            Spv::GroupNonUniformRotateKHR if self.operand_count() > 3 => {
                let (lane, within) = (self.query(Op::LaneId), Value::u32(self.cluster(3)? - 1));
                let moved = self.binary(Op::Add, lane, operand);
                self.emit(Op::Bitselect, Scalar::U32, &[lane, moved, within])
            }
            Spv::GroupNonUniformShuffleDown | Spv::GroupNonUniformRotateKHR => {
                self.relative_lane(Op::Add, operand)
            }
            _ => operand,
        })
    }

    /// Intel's shuffles, which read past the end of the sub-group into a second value.
    fn shuffle_pair(&mut self, op: Spv) -> Result<Values> {
        let ((first, second), delta) = (self.alike(0, 1)?, self.lane_operand(2)?);
        let (operation, current, beyond) = match op {
            Spv::SubgroupShuffleDownINTEL => (Op::Add, first, second),
            _ => (Op::Sub, second, first),
        };
        let (source, width) = (self.relative_lane(operation, delta), self.query(Op::SubGroupWidth));
        let is_inside = self.compare(Op::Less, source, width);
        let same = current == beyond;
        let current = self.shuffle(Members::PRESENT, current, source);
        if same {
            return Ok(current);
        }
        let beyond = self.shuffle(Members::PRESENT, beyond, source);
        Ok(current.into_iter().zip(beyond).map(|(a, b)| self.select(is_inside, a, b)).collect())
    }

    fn ballot(&mut self, flag: Value) -> Result<Value> {
        match self.members()? {
            members if members.scope == Scope::SubGroup => {
                Ok(self.emit(Op::Ballot(members), Scalar::U64, &[flag]))
            }
            _ => Err(self.malformed("has a scope other than the sub-group")),
        }
    }

    fn first_lane(&mut self) -> Result<Value> {
        let present = self.ballot(Value::flag(true))?;
        Ok(self.emit(Op::Ctz, Scalar::U32, &[present]))
    }

    /// The ballot at operand `index`, kept to the lanes in `relation` to this one.
    fn ballot_operand(&mut self, index: usize, relation: Op) -> Result<Value> {
        let words = self.vector(index, Class::U32)?;
        let (mask, kept) = (self.regroup(&words, Scalar::U64)[0], self.lane_mask(relation));
        Ok(self.binary(Op::BitAnd, mask, kept))
    }

    fn ballot_instruction(&mut self, op: Spv) -> Result<Option<Values>> {
        let value = match op {
            Spv::GroupNonUniformBallot => {
                let flag = self.flag(1)?;
                let mask = self.ballot(flag)?;
                return Ok(Some(self.mask_vector(mask)));
            }
            Spv::GroupNonUniformElect => {
                let (first, lane) = (self.first_lane()?, self.query(Op::LaneId));
                self.compare(Op::Equal, first, lane)
            }
            Spv::GroupNonUniformInverseBallot => {
                let own = self.ballot_operand(1, Op::LanesEqual)?;
                self.compare(Op::Unequal, own, Value::u64(0))
            }
            Spv::GroupNonUniformBallotBitExtract => {
                let (mask, index) = (self.ballot_operand(1, Op::LanesAll)?, self.lane_operand(2)?);
                let bit = self.emit(Op::UField, Scalar::U64, &[mask, index, Value::u32(1)]);
                self.cast(bit, Scalar::Bool)
            }
            Spv::GroupNonUniformBallotBitCount => {
                let relation = match GroupOperation::from_u32(self.word(1)?) {
                    Some(GroupOperation::InclusiveScan) => Op::LanesUpTo,
                    Some(GroupOperation::ExclusiveScan) => Op::LanesBelow,
                    _ => Op::LanesAll,
                };
                let mask = self.ballot_operand(2, relation)?;
                let count = self.emit(Op::Popcount, Scalar::U32, &[mask]);
                self.integer_result(count)?
            }
            Spv::GroupNonUniformBallotFindLSB | Spv::GroupNonUniformBallotFindMSB => {
                let mask = self.ballot_operand(1, Op::LanesAll)?;
                let operation =
                    if op == Spv::GroupNonUniformBallotFindLSB { Op::Ctz } else { Op::HighestBit };
                let bit = self.emit(operation, Scalar::U32, &[mask]);
                self.integer_result(bit)?
            }
            _ => return Ok(None),
        };
        Ok(Some(vec![value]))
    }
}
