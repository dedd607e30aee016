//! The `OpenCL.std` instruction set.

use spirv::{FPRoundingMode, OpenclStd100Op as Cl};

use super::{Lower, Result, Values};
use crate::TranslateError;
use crate::ir::{Access, Class, Op, Scalar, Value};

/// Instruction sets that change nothing that a kernel computes.
const IGNORED_SETS: [&str; 4] = ["NonSemantic.", "OpenCL.DebugInfo.", "SPIRV.debug", "DebugInfo"];

/// The operation for `op`, and the types that it takes. The `half_` and `_common` variants only
/// allow a worse answer.
fn operation(op: Cl) -> Option<(Op, Class)> {
    macro_rules! by_class {
        ($($class:ident => $($theirs:ident: $ours:ident),+;)+) => {
            match op {
                $($(Cl::$theirs => Some((Op::$ours, Class::$class)),)+)+
                _ => None,
            }
        };
    }
    by_class! {
        AnyFloat =>
            acos: Acos, acosh: Acosh, acospi: Acospi, asin: Asin, asinh: Asinh, asinpi: Asinpi,
            atan: Atan, atanh: Atanh, atanpi: Atanpi, cbrt: Cbrt, ceil: Ceil, cos: Cos, cosh: Cosh,
            cospi: Cospi, degrees: Degrees, erf: Erf, erfc: Erfc, exp: Exp, exp2: Exp2,
            exp10: Exp10, expm1: Expm1, fabs: Fabs, floor: Floor, lgamma: Lgamma, log: Log,
            log2: Log2, log10: Log10, log1p: Log1p, logb: Logb, radians: Radians, rint: Rint,
            round: Round, rsqrt: Rsqrt, sign: Sign, sin: Sin, sinh: Sinh, sinpi: Sinpi, sqrt: Sqrt,
            tan: Tan, tanh: Tanh, tanpi: Tanpi, tgamma: Tgamma, trunc: Trunc, half_cos: Cos,
            half_exp: Exp, half_exp2: Exp2, half_exp10: Exp10, half_log: Log, half_log2: Log2,
            half_log10: Log10, half_recip: Recip, half_rsqrt: Rsqrt, half_sin: Sin, half_sqrt: Sqrt,
            half_tan: Tan, native_cos: NativeCos, native_exp: NativeExp, native_exp2: NativeExp2,
            native_exp10: NativeExp10, native_log: NativeLog, native_log2: NativeLog2,
            native_log10: NativeLog10, native_recip: NativeRecip, native_rsqrt: NativeRsqrt,
            native_sin: NativeSin, native_sqrt: NativeSqrt, native_tan: NativeTan, atan2: Atan2,
            atan2pi: Atan2pi, copysign: Copysign, fdim: Fdim, fmax: Fmax, fmax_common: Fmax,
            fmin: Fmin, fmin_common: Fmin, fmod: Fmod, hypot: Hypot, maxmag: Maxmag, minmag: Minmag,
            nextafter: Nextafter, pow: Pow, powr: Powr, remainder: Remainder, step: Step,
            half_divide: Divide, half_powr: Powr, native_divide: NativeDivide,
            native_powr: NativePowr, fclamp: Fclamp, fma: Fma, mad: Mad, mix: Mix,
            smoothstep: Smoothstep, ldexp: Ldexp, pown: Pown, rootn: Rootn, ilogb: Ilogb;
        Int =>
            clz: Clz, ctz: Ctz, popcount: Popcount, s_abs: SAbs, u_abs: UAbs, rotate: Rotate,
            s_abs_diff: SAbsDiff, s_add_sat: SAddSat, s_hadd: SHadd, s_max: SMax, s_min: SMin,
            s_mul24: SMul24, s_mul_hi: SMulHi, s_rhadd: SRhadd, s_sub_sat: SSubSat,
            u_abs_diff: UAbsDiff, u_add_sat: UAddSat, u_hadd: UHadd, u_max: UMax, u_min: UMin,
            u_mul24: UMul24, u_mul_hi: UMulHi, u_rhadd: URhadd, u_sub_sat: USubSat, s_clamp: SClamp,
            s_mad24: SMad24, s_mad_hi: SMadHi, s_mad_sat: SMadSat, u_clamp: UClamp, u_mad24: UMad24,
            u_mad_hi: UMadHi, u_mad_sat: UMadSat, s_upsample: SUpsample, u_upsample: UUpsample;
    }
}

impl Lower<'_, '_> {
    pub(super) fn extended(&mut self) -> Result<Values> {
        let set = self.unit.index.instruction_sets.get(&self.word(0)?);
        let set = set.ok_or_else(|| self.malformed("names no instruction set"))?;
        if IGNORED_SETS.iter().any(|ignored| set.starts_with(ignored)) {
            return self.zeros();
        }
        let number = self.word(1)?;
        let op = Cl::from_u32(number).filter(|_| set == "OpenCL.std");
        let unknown = || TranslateError::Unsupported(format!("instruction {number} of {set:?}"));
        let op = op.ok_or_else(unknown)?;
        self.site.instruction = self.site.instruction.skip(2);
        if let Some((operation, class)) = operation(op) {
            return self.elementwise(operation, class);
        }
        match op {
            Cl::fract => self.two_results(Op::Fract, Op::Floor),
            Cl::modf => self.two_results(Op::Modf, Op::Trunc),
            Cl::sincos => self.two_results(Op::Sin, Op::Cos),
            Cl::frexp => self.two_results(Op::FrexpFraction, Op::FrexpExponent),
            Cl::lgamma_r => self.two_results(Op::Lgamma, Op::GammaSign),
            Cl::remquo => self.two_results(Op::Remainder, Op::RemquoQuotient),
            Cl::nan => {
                let (scalar, count) = self.result_shape()?;
                Ok(vec![Value::Constant(scalar, scalar.ones() >> 1); count])
            }
            Cl::cross => self.cross(),
            Cl::length | Cl::distance | Cl::normalize => self.geometry(op, false),
            Cl::fast_length => self.geometry(Cl::length, true),
            Cl::fast_distance => self.geometry(Cl::distance, true),
            Cl::fast_normalize => self.geometry(Cl::normalize, true),
            Cl::select | Cl::bitselect => self.opencl_select(op),
            Cl::shuffle | Cl::shuffle2 => self.opencl_shuffle(op),
            Cl::vloadn | Cl::vload_half | Cl::vload_halfn | Cl::vloada_halfn => self.vload(op),
            Cl::vstoren
            | Cl::vstore_half
            | Cl::vstore_halfn
            | Cl::vstorea_halfn
            | Cl::vstore_half_r
            | Cl::vstore_halfn_r
            | Cl::vstorea_halfn_r => self.vstore(op),
            Cl::printf => self.printf(),
            Cl::prefetch => Ok(Vec::new()),
            _ => Err(unknown()),
        }
    }

    /// Returns what one operation gives, and stores what another gives through the last operand.
    fn two_results(&mut self, returned: Op, stored: Op) -> Result<Values> {
        let row = stored.row();
        let rows = self.rows(Class::AnyFloat, row.operands)?;
        let scalar = if row.result == Some(Class::T) { rows[0][0].scalar() } else { Scalar::U32 };
        let (target, access) = self.place(row.operands.len(), scalar.bytes())?;
        for (index, row) in (0..).zip(rows) {
            let (value, at) =
                (self.math(stored, scalar, &row), self.offset(target, index * scalar.bytes()));
            self.emit_void(Op::Store(access), &[at, value]);
        }
        self.elementwise(returned, Class::AnyFloat)
    }

    fn cross(&mut self) -> Result<Values> {
        let rows = self.rows(Class::AnyFloat, &[Class::T; 2])?;
        let (scalar, length) = (rows[0][0].scalar(), rows.len());
        if length < 3 {
            return Err(self.mistyped(0));
        }
        let mut product = Vec::from([(1, 2), (2, 0), (0, 1)].map(|(i, j): (usize, usize)| {
            self.math(Op::CrossTerm, scalar, &[rows[i][0], rows[j][1], rows[j][0], rows[i][1]])
        }));
        product.resize(length, Value::Constant(scalar, 0));
        Ok(product)
    }

    fn geometry(&mut self, op: Cl, fast: bool) -> Result<Values> {
        let rows =
            self.rows(Class::AnyFloat, &[Class::T; 2][..if op == Cl::distance { 2 } else { 1 }])?;
        let scalar = rows[0][0].scalar();
        let difference = |row: &Values| {
            let wide: Values = row.iter().map(|&it| self.widen(it)).collect();
            self.fold(Op::Sub, &wide)
        };
        let mut vector: Values = rows.iter().map(difference).collect();
        let wide = vector[0].scalar();
        // Scaling by a power of two is exact, and keeps the squares in range.
        let mut exponent = Value::u32(0);
        if !fast {
            let sizes: Values = vector.iter().map(|&it| self.emit(Op::Fabs, wide, &[it])).collect();
            let largest = self.fold(Op::Fmax, &sizes);
            exponent = self.emit(Op::FrexpExponent, Scalar::U32, &[largest]);
            let scale = if op == Cl::normalize { Op::ScaleDirection } else { Op::ScaleLength };
            vector = vector.iter().map(|&it| self.emit(scale, wide, &[it, largest])).collect();
        }
        let squares = self.sum_of_products(vector.iter().map(|&it| (it, it)).collect());
        let length = self.emit(Op::Sqrt, wide, &[squares]);
        let results = match op {
            Cl::normalize => {
                vector.iter().map(|&it| self.binary(Op::OverLength, it, length)).collect()
            }
            _ if fast => vec![length],
            _ => vec![self.binary(Op::Ldexp, length, exponent)],
        };
        Ok(results.into_iter().map(|it| self.narrow(it, scalar)).collect())
    }

    fn opencl_select(&mut self, op: Cl) -> Result<Values> {
        let (no, yes) = self.alike(0, 1)?;
        let masks = self.vector(2, Class::Any)?;
        if !no.iter().map(|it| it.scalar().bits()).eq(masks.iter().map(|it| it.scalar().bits())) {
            return Err(self.mistyped(2));
        }
        // A scalar chooses by being non-zero, and a vector by each element's top bit.
        let test = if masks.len() == 1 { Op::Unequal } else { Op::SLess };
        let choose = |((no, yes), mask): ((Value, Value), Value)| {
            let bits = Scalar::of_bits(mask.scalar().bits());
            if op == Cl::bitselect {
                let operands = [no, yes, mask].map(|it| self.reinterpret(it, bits));
                let mixed = self.emit(Op::Bitselect, bits, &operands);
                return self.reinterpret(mixed, no.scalar());
            }
            let mask = self.reinterpret(mask, bits);
            let flag = self.compare(test, mask, Value::Constant(bits, 0));
            self.select(flag, yes, no)
        };
        Ok(no.into_iter().zip(yes).zip(masks).map(choose).collect())
    }

    fn opencl_shuffle(&mut self, op: Cl) -> Result<Values> {
        let mut choices = self.vector(0, Class::Any)?;
        if op == Cl::shuffle2 {
            choices.extend(self.alike(0, 1)?.1);
        }
        let indices = self.vector(if op == Cl::shuffle2 { 2 } else { 1 }, Class::Int)?;
        let pick = |index: Value| {
            let index = self.cast(index, Scalar::U32);
            let index = self.binary(Op::BitAnd, index, Value::u32(choices.len() as u32 - 1));
            self.pick(&choices, index)
        };
        Ok(indices.into_iter().map(pick).collect())
    }

    /// The elements of vector number `offset` at `pointer`, which are operands `first` and after.
    fn vector_addresses(
        &mut self,
        op: Cl,
        first: usize,
        scalar: Scalar,
        count: usize,
    ) -> Result<(Values, Access)> {
        let is_padded = matches!(op, Cl::vloada_halfn | Cl::vstorea_halfn | Cl::vstorea_halfn_r);
        let stride = if is_padded { count.next_power_of_two() } else { count } as u64;
        let (offset, size) = (self.integer(first)?, self.storable(scalar)?.bytes());
        let (pointer, access) = self.place(first + 1, size)?;
        let base = self.element(pointer, offset, stride * size);
        Ok(((0..count as u64).map(|index| self.offset(base, index * size)).collect(), access))
    }

    fn vload(&mut self, op: Cl) -> Result<Values> {
        let (scalar, count) = self.result_shape()?;
        if op != Cl::vloadn && !scalar.is_float() {
            return Err(self.mistyped_result());
        }
        let stored = if op == Cl::vloadn { scalar } else { Scalar::F16 };
        let (addresses, access) = self.vector_addresses(op, 0, stored, count)?;
        let load = |at| {
            let value = self.load_scalar(at, stored, access);
            self.round_float(value, scalar, FPRoundingMode::RTE)
        };
        Ok(addresses.into_iter().map(load).collect())
    }

    fn vstore(&mut self, op: Cl) -> Result<Values> {
        let values =
            self.vector(0, if op == Cl::vstoren { Class::Any } else { Class::AnyFloat })?;
        let stored = if op == Cl::vstoren { values[0].scalar() } else { Scalar::F16 };
        let mode = self.word(3).map_or(Ok(FPRoundingMode::RTE), |mode| self.rounding_mode(mode))?;
        let (addresses, access) = self.vector_addresses(op, 1, stored, values.len())?;
        for (at, value) in addresses.into_iter().zip(values) {
            let value = self.round_float(value, stored, mode);
            self.emit_void(Op::Store(access), &[at, value]);
        }
        Ok(Vec::new())
    }
}
