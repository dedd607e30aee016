//! LLVM's intrinsics. They reach us as imports, or as helpers that the SPIR-V translator wrote.
//!
//! The helpers' bodies are not trusted: the one for `umul.with.overflow` compares the wrong
//! factor, and those for funnel shifts shift by the whole width. `spirv.llvm_memset_*` is the one
//! helper that is lowered from its body, a plain loop.

use spirv::Op as Spv;

use super::{Lower, Result, Values};
use crate::ir::Class::{self, AnyFloat, Bits, Int};
use crate::ir::{Op, Scalar, Value};
use crate::module::Instruction;

#[derive(Clone, Copy)]
enum Meaning {
    Each(Op, Class),
    /// The result, and whether it overflowed when taken as signed or not.
    Checked(Op, bool),
    /// A shift of two integers side by side.
    Funnel(Op),
    SaturatedShift {
        back: Op,
    },
    ByteSwap,
    /// -1, 0 or 1, by this comparison.
    ThreeWay(Op),
    Reduce(Op, Class),
    /// It starts from its first operand, and goes in order.
    Accumulate(Op),
}

/// The meaning of an intrinsic, by its name without `llvm` and without types.
fn meaning(stem: &str) -> Option<Meaning> {
    use Meaning::*;
    Some(match stem {
        "abs" => Each(Op::SAbs, Int),
        "bitreverse" => Each(Op::BitReverse, Int),
        "ctlz" => Each(Op::Clz, Int),
        "ctpop" => Each(Op::Popcount, Int),
        "cttz" => Each(Op::Ctz, Int),
        "smax" => Each(Op::SMax, Int),
        "smin" => Each(Op::SMin, Int),
        "umax" => Each(Op::UMax, Int),
        "umin" => Each(Op::UMin, Int),
        "sadd_sat" => Each(Op::SAddSat, Int),
        "ssub_sat" => Each(Op::SSubSat, Int),
        "uadd_sat" => Each(Op::UAddSat, Int),
        "usub_sat" => Each(Op::USubSat, Int),
        "fma" => Each(Op::Fma, AnyFloat),
        "fmuladd" => Each(Op::Mad, AnyFloat),
        "maximum" => Each(Op::Maximum, AnyFloat),
        "minimum" => Each(Op::Minimum, AnyFloat),
        "is_fpclass" => Each(Op::IsClass, AnyFloat),
        "sadd_with_overflow" => Checked(Op::Add, true),
        "ssub_with_overflow" => Checked(Op::Sub, true),
        "smul_with_overflow" => Checked(Op::Mul, true),
        "uadd_with_overflow" => Checked(Op::Add, false),
        "usub_with_overflow" => Checked(Op::Sub, false),
        "umul_with_overflow" => Checked(Op::Mul, false),
        "fshl" => Funnel(Op::ShiftLeft),
        "fshr" => Funnel(Op::UShiftRight),
        "sshl_sat" => SaturatedShift { back: Op::SShiftRight },
        "ushl_sat" => SaturatedShift { back: Op::UShiftRight },
        "bswap" => ByteSwap,
        "scmp" => ThreeWay(Op::SLess),
        "ucmp" => ThreeWay(Op::Less),
        "vector_reduce_add" => Reduce(Op::Add, Int),
        "vector_reduce_mul" => Reduce(Op::Mul, Int),
        "vector_reduce_and" => Reduce(Op::BitAnd, Bits),
        "vector_reduce_or" => Reduce(Op::BitOr, Bits),
        "vector_reduce_xor" => Reduce(Op::BitXor, Bits),
        "vector_reduce_smax" => Reduce(Op::SMax, Int),
        "vector_reduce_smin" => Reduce(Op::SMin, Int),
        "vector_reduce_umax" => Reduce(Op::UMax, Int),
        "vector_reduce_umin" => Reduce(Op::UMin, Int),
        "vector_reduce_fmax" => Reduce(Op::Fmax, AnyFloat),
        "vector_reduce_fmin" => Reduce(Op::Fmin, AnyFloat),
        "vector_reduce_fadd" => Accumulate(Op::Add),
        "vector_reduce_fmul" => Accumulate(Op::Mul),
        _ => return None,
    })
}

/// What follows `llvm` in `llvm.fshl.i32`, `llvm_bitreverse_i8` or `spirv.llvm_bswap_v2i16`.
fn after_prefix(name: &str) -> Option<&str> {
    ["llvm.", "llvm_", "spirv.llvm_"].iter().find_map(|prefix| name.strip_prefix(prefix))
}

/// Whether the translator may have put a function of this name into any number of modules.
pub(super) fn is_helper(name: &str) -> bool {
    after_prefix(name).is_some()
}

impl<'m> Lower<'_, 'm> {
    /// Lowers the current call, if `name` is that of an intrinsic.
    pub(super) fn intrinsic(&mut self, name: &str, is_defined: bool) -> Result<Option<Values>> {
        let stem = match after_prefix(name) {
            Some(rest) => {
                // Only a type has a digit in it.
                let is_word = |it: &&str| !it.contains(|letter: char| letter.is_ascii_digit());
                let parts = Vec::from_iter(rest.split(['.', '_']));
                let words = parts.iter().copied().take_while(is_word);
                Some(Vec::from_iter(words).join("_")).filter(|_| !parts.iter().all(is_word))
            }
            // Intel's device library leaves these two to the driver.
            None => (!is_defined && matches!(name, "fma" | "fmaf")).then(|| "fma".into()),
        };
        let Some(meaning) = stem.as_deref().and_then(meaning) else {
            if !is_defined && name.starts_with("llvm.") {
                return Err(crate::TranslateError::Unsupported(format!("the intrinsic {name:?}")));
            }
            return Ok(None);
        };
        let pairs = |it: &mut Self| it.rows(Int, &[Class::T; 2]);
        Ok(Some(match meaning {
            Meaning::Each(op, class) => self.elementwise(op, class)?,
            Meaning::Checked(op, signed) => {
                let rows = pairs(self)?.into_iter();
                let (results, flags): (Values, Values) =
                    rows.map(|row| self.checked(op, signed, row[0], row[1])).unzip();
                [results, flags].concat()
            }
            Meaning::Funnel(op) => {
                let rows = self.rows(Int, &[Class::T; 3])?.into_iter();
                rows.map(|row| self.funnel_shift(op, row[0], row[1], row[2])).collect()
            }
            Meaning::SaturatedShift { back } => {
                pairs(self)?.iter().map(|row| self.saturated_shift(back, row[0], row[1])).collect()
            }
            Meaning::ByteSwap => {
                self.vector(0, Int)?.into_iter().map(|it| self.swap_bytes(it)).collect()
            }
            Meaning::ThreeWay(less) => {
                let (rows, scalar) = (pairs(self)?, self.result_in(Int)?);
                let order = |row: Values| {
                    let [above, below] = [[1, 0], [0, 1]].map(|[a, b]| {
                        let flag = self.compare(less, row[a], row[b]);
                        self.cast(flag, scalar)
                    });
                    self.binary(Op::Sub, above, below)
                };
                rows.into_iter().map(order).collect()
            }
            Meaning::Reduce(op, class) => {
                let values = self.vector(0, class)?;
                vec![self.fold(op, &values)]
            }
            Meaning::Accumulate(op) => {
                let values = [vec![self.scalar(0, AnyFloat)?], self.vector(1, AnyFloat)?].concat();
                if values[0].scalar() != values[1].scalar() {
                    return Err(self.mistyped(1));
                }
                vec![self.fold(op, &values)]
            }
        }))
    }

    /// DPC++ writes `uadd.with.overflow` and `usub.with.overflow` as five instructions, and gives
    /// them the types of another width where a module has them at an odd one. If the current
    /// instruction starts five such, this lowers them as they were meant and returns what follows.
    pub(super) fn mistyped_carry<'b>(
        &mut self,
        op: Spv,
        next: &'b [Instruction<'m>],
    ) -> Result<Option<&'b [Instruction<'m>]>> {
        let operation = match op {
            Spv::IAddCarry => Op::Add,
            Spv::ISubBorrow => Op::Sub,
            _ => return Ok(None),
        };
        // Debug information may stand between them.
        let is_code = |it: &(usize, &Instruction<'_>)| {
            !matches!(it.1.op(), Some(Spv::Line | Spv::NoLine | Spv::ExtInst))
        };
        let four = Vec::from_iter(next.iter().enumerate().filter(is_code).take(4));
        let expected = [Spv::Store, Spv::Load, Spv::CompositeExtract, Spv::CompositeExtract];
        let (ty, declared) = (self.typed(2)?.0, self.leaves(self.word(0)?)?);
        let is_mistyped = declared.first().map(|leaf| leaf.scalar)
            != self.leaves(ty)?.first().map(|leaf| leaf.scalar);
        if !is_mistyped || !four.iter().map(|it| it.1.op()).eq(expected.map(Some)) {
            return Ok(None);
        }
        self.enter_result();
        let rows = self.rows(Int, &[Class::T; 2])?;
        let (result, carry) = self.checked(operation, false, rows[0][0], rows[0][1]);
        let carry = self.cast(carry, result.scalar());
        for (&(_, extract), value) in four[2..].iter().zip([result, carry]) {
            (self.site.result_type, self.site.result) = (ty, extract.word(1)?);
            self.define(vec![value])?;
        }
        Ok(Some(&next[four[3].0 + 1..]))
    }

    /// The wrapped result of an `Add`, `Sub` or `Mul`, and whether it differs from the true one.
    fn checked(&mut self, op: Op, signed: bool, a: Value, b: Value) -> (Value, Value) {
        let (result, scalar) = (self.binary(op, a, b), a.scalar());
        let zero = Value::Constant(scalar, 0);
        let overflowed = match (op, signed) {
            (Op::Add, false) => self.compare(Op::Carry, a, b),
            (Op::Sub, false) => self.compare(Op::Less, a, b),
            (Op::Add | Op::Sub, true) => {
                // Adding what is negative must make a number smaller, and anything else must not.
                let shrinks = if op == Op::Add { Op::SLess } else { Op::SGreater };
                let (should, does) =
                    (self.compare(shrinks, b, zero), self.compare(Op::SLess, result, a));
                self.compare(Op::Unequal, should, does)
            }
            _ => {
                let high = self.binary(if signed { Op::SMulHi } else { Op::UMulHi }, a, b);
                let fitting = if signed {
                    self.shift(Op::SShiftRight, result, scalar.bits() - 1)
                } else {
                    zero
                };
                self.compare(Op::Unequal, high, fitting)
            }
        };
        (result, overflowed)
    }

    fn funnel_shift(&mut self, op: Op, high: Value, low: Value, count: Value) -> Value {
        let (kept, other, back) = match op {
            Op::ShiftLeft => (high, low, Op::UShiftRight),
            _ => (low, high, Op::ShiftLeft),
        };
        let (bits, wide) = (high.scalar().bits().into(), self.cast(count, Scalar::U64));
        let count = self.binary(Op::URem, wide, Value::u64(bits));
        let rest = self.binary(Op::Sub, Value::u64(bits - 1), count);
        // In two steps, so that neither is by the whole width.
        let (kept, other) = (self.binary(op, kept, count), self.shift(back, other, 1));
        let other = self.binary(back, other, rest);
        self.binary(Op::BitOr, kept, other)
    }

    fn saturated_shift(&mut self, back: Op, value: Value, count: Value) -> Value {
        let (scalar, shifted) = (value.scalar(), self.binary(Op::ShiftLeft, value, count));
        let restored = self.binary(back, shifted, count);
        let mut limit = Value::Constant(scalar, scalar.ones());
        if back == Op::SShiftRight {
            let signs = self.shift(back, value, scalar.bits() - 1);
            limit = self.binary(Op::BitXor, signs, Value::Constant(scalar, scalar.ones() >> 1));
        }
        let fits = self.compare(Op::Equal, restored, value);
        self.select(fits, shifted, limit)
    }

    fn swap_bytes(&mut self, value: Value) -> Value {
        let mut bytes = self.regroup(&[value], Scalar::U8);
        bytes.reverse();
        self.regroup(&bytes, value.scalar())[0]
    }
}
