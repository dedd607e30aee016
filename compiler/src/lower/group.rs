//! Barriers and collectives, as a few primitives: shuffle, ballot and combine.

use spirv::{GroupOperation, Op};

use super::atomic::Reach;
use super::{Class, Lower, Result, Values};
use crate::TranslateError;
use crate::ir::{self, Collective, CollectiveKind, Combine, Query, Scalar, Scope, Value};

const TRUE: Value = Value::Constant(Scalar::Bool, 1);

/// Who takes part in a collective: the scope, and whether all of it does.
type Members = (Scope, bool);

/// The routine that `op` combines values with, and the types that it takes.
fn combiner(op: Op) -> Option<(&'static str, Class)> {
    let flag = |scalar| scalar == Scalar::Bool;
    Some(match op {
        Op::GroupIAdd | Op::GroupNonUniformIAdd => ("add", Scalar::is_integer),
        Op::GroupFAdd | Op::GroupNonUniformFAdd => ("add", Scalar::is_float),
        Op::GroupIMulKHR | Op::GroupNonUniformIMul => ("mul", Scalar::is_integer),
        Op::GroupFMulKHR | Op::GroupNonUniformFMul => ("mul", Scalar::is_float),
        Op::GroupSMin | Op::GroupNonUniformSMin => ("s_min", Scalar::is_integer),
        Op::GroupUMin | Op::GroupNonUniformUMin => ("u_min", Scalar::is_integer),
        Op::GroupFMin | Op::GroupNonUniformFMin => ("fmin", Scalar::is_float),
        Op::GroupSMax | Op::GroupNonUniformSMax => ("s_max", Scalar::is_integer),
        Op::GroupUMax | Op::GroupNonUniformUMax => ("u_max", Scalar::is_integer),
        Op::GroupFMax | Op::GroupNonUniformFMax => ("fmax", Scalar::is_float),
        Op::GroupBitwiseAndKHR | Op::GroupNonUniformBitwiseAnd => ("bit_and", Scalar::is_integer),
        Op::GroupBitwiseOrKHR | Op::GroupNonUniformBitwiseOr => ("bit_or", Scalar::is_integer),
        Op::GroupBitwiseXorKHR | Op::GroupNonUniformBitwiseXor => ("bit_xor", Scalar::is_integer),
        Op::GroupLogicalAndKHR | Op::GroupNonUniformLogicalAnd => ("bit_and", flag),
        Op::GroupLogicalOrKHR | Op::GroupNonUniformLogicalOr => ("bit_or", flag),
        Op::GroupLogicalXorKHR | Op::GroupNonUniformLogicalXor => ("bit_xor", flag),
        _ => return None,
    })
}

/// The value that `routine` leaves others unchanged with.
fn identity(routine: &str, scalar: Scalar) -> Value {
    let float = |value: f32| match scalar {
        Scalar::F32 => value.to_bits().into(),
        _ => f64::from(value).to_bits(),
    };
    let bits = match routine {
        "mul" if scalar.is_float() => float(1.0),
        "mul" => 1,
        "fmin" => float(f32::INFINITY),
        "fmax" => float(f32::NEG_INFINITY),
        "bit_and" if scalar == Scalar::Bool => 1,
        "bit_and" | "u_min" => scalar.ones(),
        "s_min" => scalar.ones() >> 1,
        "s_max" => (scalar.ones() >> 1) + 1,
        _ => 0,
    };
    Value::Constant(scalar, bits)
}

impl Lower<'_, '_> {
    /// Reads the execution scope, which is the first operand.
    pub(super) fn members(&mut self) -> Result<Members> {
        let converged = !self.site.instruction.name().starts_with("OpGroupNonUniform");
        match self.integer(0)?.constant().and_then(|it| spirv::Scope::from_u32(it as u32)) {
            Some(spirv::Scope::Subgroup) => Ok((Scope::SubGroup, converged)),
            Some(spirv::Scope::Workgroup) => Ok((Scope::WorkGroup, true)),
            _ => Err(TranslateError::Unsupported(format!(
                "{} with a scope other than a constant work-group or sub-group",
                self.site.instruction.name()
            ))),
        }
    }

    fn collective(&mut self, kind: CollectiveKind, members: Members, operands: &[Value]) -> Value {
        let result =
            if kind == CollectiveKind::Ballot { Scalar::U64 } else { operands[0].scalar() };
        let (scope, converged) = members;
        self.emit(ir::Op::Collective(Collective { kind, scope, converged }), result, operands)
    }

    pub(super) fn barrier(&mut self) -> Result<()> {
        let (scope, converged) = self.members()?;
        let barrier = Collective { kind: CollectiveKind::Barrier, scope, converged };
        self.emit_void(ir::Op::Collective(barrier), &[]);
        Ok(())
    }

    pub(super) fn control_barrier(&mut self) -> Result<()> {
        let covered =
            if self.members()?.0 == Scope::SubGroup { Reach::SubGroup } else { Reach::WorkGroup };
        let order = self.order(1)?;
        if order.reach > covered {
            self.fence_unless_relaxed(order);
        }
        self.barrier()
    }

    pub(super) fn group(&mut self, op: Op) -> Result<Option<Values>> {
        if let Some((routine, class)) = combiner(op) {
            let (members, values) = (self.members()?, self.vector(2, class)?);
            let (how, cluster) = self.group_operation(3)?;
            let combine = |value| self.combine(members, how, routine, value, cluster);
            return Ok(Some(values.into_iter().map(combine).collect()));
        }
        Ok(Some(match op {
            Op::GroupAll | Op::GroupAny | Op::GroupNonUniformAll | Op::GroupNonUniformAny => {
                let routine = if matches!(op, Op::GroupAll | Op::GroupNonUniformAll) {
                    "bit_and"
                } else {
                    "bit_or"
                };
                let (members, flag) = (self.members()?, self.flag(1)?);
                vec![self.combine(members, Combine::Reduce, routine, flag, 0)]
            }
            Op::GroupNonUniformAllEqual => {
                let (members, values) = (self.members()?, self.vector(1, |_| true)?);
                let first = self.first_lane()?;
                let firsts = self.shuffle(members, values.clone(), first);
                let same: Values = values
                    .into_iter()
                    .zip(firsts)
                    .map(|(a, b)| self.compare("equal", a, b))
                    .collect();
                let same = self.fold("bit_and", &same);
                vec![self.combine(members, Combine::Reduce, "bit_and", same, 0)]
            }
            Op::GroupBroadcast
            | Op::GroupNonUniformBroadcast
            | Op::GroupNonUniformBroadcastFirst
            | Op::GroupNonUniformShuffle
            | Op::GroupNonUniformShuffleXor
            | Op::GroupNonUniformShuffleUp
            | Op::GroupNonUniformShuffleDown
            | Op::GroupNonUniformRotateKHR => {
                let (members, values, source) =
                    (self.members()?, self.operand(1)?, self.source(op)?);
                self.shuffle(members, values, source)
            }
            Op::SubgroupShuffleINTEL | Op::SubgroupShuffleXorINTEL => {
                let (values, mut source) = (self.operand(0)?, self.lane_operand(1)?);
                if op == Op::SubgroupShuffleXorINTEL {
                    source = self.relative_lane("bit_xor", source);
                }
                self.shuffle((Scope::SubGroup, true), values, source)
            }
            Op::SubgroupShuffleDownINTEL | Op::SubgroupShuffleUpINTEL => self.shuffle_pair(op)?,
            Op::SubgroupBlockReadINTEL => self.block_read()?,
            Op::GroupAsyncCopy => self.group_copy()?,
            _ => return self.ballot_instruction(op),
        }))
    }

    /// The group operation at operand 1, and the cluster size at `cluster_at` or 0.
    fn group_operation(&mut self, cluster_at: usize) -> Result<(Combine, u32)> {
        match GroupOperation::from_u32(self.word(1)?) {
            Some(GroupOperation::Reduce) => Ok((Combine::Reduce, 0)),
            Some(GroupOperation::InclusiveScan) => Ok((Combine::InclusiveScan, 0)),
            Some(GroupOperation::ExclusiveScan) => Ok((Combine::ExclusiveScan, 0)),
            Some(GroupOperation::ClusteredReduce) => {
                Ok((Combine::Reduce, self.cluster(cluster_at)?))
            }
            _ => Err(TranslateError::Unsupported("a partitioned group operation".into())),
        }
    }

    fn cluster(&mut self, index: usize) -> Result<u32> {
        match (self.members()?.0, self.integer(index)?.constant()) {
            (Scope::SubGroup, Some(size @ 1..=64)) if size.is_power_of_two() => Ok(size as u32),
            _ => Err(self.malformed("has a cluster that is not a power of two within a sub-group")),
        }
    }

    fn combine(
        &mut self,
        members: Members,
        how: Combine,
        routine: &'static str,
        value: Value,
        cluster: u32,
    ) -> Value {
        let wide = self.widen(value);
        let operands = [wide, identity(routine, wide.scalar()), Value::u32(cluster)];
        let combined = self.collective(CollectiveKind::Combine(how, routine), members, &operands);
        self.narrow(combined, value.scalar())
    }

    fn shuffle(&mut self, members: Members, values: Values, source: Value) -> Values {
        values
            .into_iter()
            .map(|it| self.collective(CollectiveKind::Shuffle, members, &[it, source]))
            .collect()
    }

    fn lane_operand(&mut self, index: usize) -> Result<Value> {
        let value = self.integer(index)?;
        Ok(self.cast(value, Scalar::U32))
    }

    /// The lane that `routine` makes of this one and `delta`.
    fn relative_lane(&mut self, routine: &'static str, delta: Value) -> Value {
        let lane = self.query(Query::Lane);
        self.binary(routine, lane, delta)
    }

    /// The work-item that a broadcast or shuffle reads from.
    fn source(&mut self, op: Op) -> Result<Value> {
        if op == Op::GroupNonUniformBroadcastFirst {
            return self.first_lane();
        }
        if let (Op::GroupBroadcast, id @ [_, _, ..]) =
            (op, &self.vector(2, Scalar::is_integer)?[..])
        {
            let id = [0, 1, 2]
                .map(|axis| self.cast(*id.get(axis).unwrap_or(&Value::u64(0)), Scalar::U64));
            let index = self.linear(id, Query::LocalSize);
            return Ok(self.cast(index, Scalar::U32));
        }
        let operand = self.lane_operand(2)?;
        Ok(match op {
            Op::GroupNonUniformShuffleXor => self.relative_lane("bit_xor", operand),
            Op::GroupNonUniformShuffleUp => self.relative_lane("sub", operand),
            Op::GroupNonUniformRotateKHR if self.operand_count() > 3 => {
                let (lane, within) = (self.query(Query::Lane), Value::u32(self.cluster(3)? - 1));
                let moved = self.binary("add", lane, operand);
                self.pure("bitselect", Scalar::U32, &[lane, moved, within])
            }
            Op::GroupNonUniformShuffleDown | Op::GroupNonUniformRotateKHR => {
                self.relative_lane("add", operand)
            }
            _ => operand,
        })
    }

    /// Intel's shuffles, which read past the end of the sub-group into a second value.
    fn shuffle_pair(&mut self, op: Op) -> Result<Values> {
        let ((first, second), delta) = (self.alike(0, 1)?, self.lane_operand(2)?);
        let (routine, current, beyond) = match op {
            Op::SubgroupShuffleDownINTEL => ("add", first, second),
            _ => ("sub", second, first),
        };
        let (source, width) =
            (self.relative_lane(routine, delta), self.query(Query::SubGroupWidth));
        let is_inside = self.compare("less", source, width);
        let same = current == beyond;
        let current = self.shuffle((Scope::SubGroup, true), current, source);
        if same {
            return Ok(current);
        }
        let beyond = self.shuffle((Scope::SubGroup, true), beyond, source);
        Ok(current.into_iter().zip(beyond).map(|(a, b)| self.select(is_inside, a, b)).collect())
    }

    fn ballot(&mut self, flag: Value) -> Result<Value> {
        match self.members()? {
            members @ (Scope::SubGroup, _) => {
                Ok(self.collective(CollectiveKind::Ballot, members, &[flag]))
            }
            _ => Err(self.malformed("has a scope other than the sub-group")),
        }
    }

    fn first_lane(&mut self) -> Result<Value> {
        let present = self.ballot(TRUE)?;
        Ok(self.pure("ctz", Scalar::U32, &[present]))
    }

    /// The ballot at operand `index`, kept to the lanes in `relation` to this one.
    fn ballot_operand(&mut self, index: usize, relation: &'static str) -> Result<Value> {
        let words = self.vector(index, |scalar| scalar == Scalar::U32)?;
        let (mask, kept) = (self.regroup(&words, Scalar::U64)[0], self.lane_mask(relation));
        Ok(self.binary("bit_and", mask, kept))
    }

    fn ballot_instruction(&mut self, op: Op) -> Result<Option<Values>> {
        let value = match op {
            Op::GroupNonUniformBallot => {
                let flag = self.flag(1)?;
                let mask = self.ballot(flag)?;
                return Ok(Some(self.mask_vector(mask)));
            }
            Op::GroupNonUniformElect => {
                let (first, lane) = (self.first_lane()?, self.query(Query::Lane));
                self.compare("equal", first, lane)
            }
            Op::GroupNonUniformInverseBallot => {
                let own = self.ballot_operand(1, "lanes_equal")?;
                self.compare("unequal", own, Value::u64(0))
            }
            Op::GroupNonUniformBallotBitExtract => {
                let (mask, index) = (self.ballot_operand(1, "lanes_all")?, self.lane_operand(2)?);
                self.pure("u_field", Scalar::Bool, &[mask, index, Value::u32(1)])
            }
            Op::GroupNonUniformBallotBitCount => {
                let relation = match self.group_operation(3)?.0 {
                    Combine::Reduce => "lanes_all",
                    Combine::InclusiveScan => "lanes_up_to",
                    Combine::ExclusiveScan => "lanes_below",
                };
                let mask = self.ballot_operand(2, relation)?;
                let count = self.pure("popcount", Scalar::U32, &[mask]);
                self.integer_result(count)?
            }
            Op::GroupNonUniformBallotFindLSB | Op::GroupNonUniformBallotFindMSB => {
                let mask = self.ballot_operand(1, "lanes_all")?;
                let routine =
                    if op == Op::GroupNonUniformBallotFindLSB { "ctz" } else { "highest_bit" };
                let bit = self.pure(routine, Scalar::U32, &[mask]);
                self.integer_result(bit)?
            }
            _ => return Ok(None),
        };
        Ok(Some(vec![value]))
    }
}
