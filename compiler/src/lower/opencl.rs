//! The `OpenCL.std` instruction set.

use spirv::{FPRoundingMode, OpenclStd100Op as Cl};

use super::memory::Promise;
use super::{Lower, Result, Values};
use crate::TranslateError;
use crate::ir::{Scalar, Value};

/// Instruction sets that change nothing that a kernel computes.
const IGNORED_SETS: [&str; 4] = ["NonSemantic.", "OpenCL.DebugInfo.", "SPIRV.debug", "DebugInfo"];

/// The routine for `op`, and its signature as [`Lower::elementwise`] reads it.
fn routine(op: Cl) -> Option<(&'static str, &'static str)> {
    macro_rules! by_name {
        ($($signature:literal => $($name:ident)+;)+) => {
            match op {
                $($(Cl::$name => Some((stringify!($name), $signature)),)+)+
                _ => None,
            }
        };
    }
    let (name, signature) = by_name! {
        "f:f" => acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi
            degrees erf erfc exp exp2 exp10 expm1 fabs floor lgamma log log2 log10 log1p logb
            radians rint round rsqrt sign sin sinh sinpi sqrt tan tanh tanpi tgamma trunc
            half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_recip
            half_rsqrt half_sin half_sqrt half_tan
            native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10
            native_recip native_rsqrt native_sin native_sqrt native_tan;
        "ff:f" => atan2 atan2pi copysign fdim fmax fmax_common fmin fmin_common fmod hypot maxmag
            minmag nextafter pow powr remainder step
            half_divide half_powr native_divide native_powr;
        "fff:f" => fclamp fma mad mix smoothstep;
        "fn:f" => ldexp pown rootn;
        "f:n" => ilogb;
        "i:i" => clz ctz popcount s_abs u_abs;
        "ii:i" => rotate s_abs_diff s_add_sat s_hadd s_max s_min s_mul24 s_mul_hi s_rhadd s_sub_sat
            u_abs_diff u_add_sat u_hadd u_max u_min u_mul24 u_mul_hi u_rhadd u_sub_sat;
        "iii:i" => s_clamp s_mad24 s_mad_hi s_mad_sat u_clamp u_mad24 u_mad_hi u_mad_sat;
        "ii:n" => s_upsample u_upsample;
    }?;
    // These variants only allow a worse answer.
    Some((name.trim_start_matches("half_").trim_end_matches("_common"), signature))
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
        if let Some((name, signature)) = routine(op) {
            return self.elementwise(name, signature);
        }
        match op {
            Cl::fract => self.two_results("fract", "f:f", "floor", false),
            Cl::modf => self.two_results("modf", "f:f", "trunc", false),
            Cl::sincos => self.two_results("sin", "f:f", "cos", false),
            Cl::frexp => self.two_results("frexp_fraction", "f:f", "frexp_exponent", true),
            Cl::lgamma_r => self.two_results("lgamma", "f:f", "gamma_sign", true),
            Cl::remquo => self.two_results("remainder", "ff:f", "remquo_quotient", true),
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

    /// Returns what one routine gives, and stores what another gives through the last operand.
    fn two_results(
        &mut self,
        returned: &'static str,
        signature: &str,
        stored: &'static str,
        is_integer: bool,
    ) -> Result<Values> {
        let letters = signature.trim_end_matches(":f");
        let (rows, target) = (self.rows(letters)?, self.pointer(letters.len())?);
        for (index, row) in (0..).zip(rows) {
            let value =
                self.math(stored, if is_integer { Scalar::U32 } else { row[0].scalar() }, &row);
            let at = self.offset(target, index * value.scalar().bytes());
            self.store_scalar(at, value, Promise::default());
        }
        self.elementwise(returned, signature)
    }

    fn cross(&mut self) -> Result<Values> {
        let rows = self.rows("ff")?;
        let (scalar, length) = (rows[0][0].scalar(), rows.len());
        if length < 3 {
            return Err(self.mistyped(0));
        }
        let mut product = Vec::from([(1, 2), (2, 0), (0, 1)].map(|(i, j): (usize, usize)| {
            self.math("cross_term", scalar, &[rows[i][0], rows[j][1], rows[j][0], rows[i][1]])
        }));
        product.resize(length, Value::Constant(scalar, 0));
        Ok(product)
    }

    fn geometry(&mut self, op: Cl, fast: bool) -> Result<Values> {
        let rows = self.rows(if op == Cl::distance { "ff" } else { "f" })?;
        let scalar = rows[0][0].scalar();
        let difference = |row: &Values| {
            let wide: Values = row.iter().map(|&it| self.widen(it)).collect();
            self.fold("sub", &wide)
        };
        let mut vector: Values = rows.iter().map(difference).collect();
        let wide = vector[0].scalar();
        // Scaling by a power of two is exact, and keeps the squares in range.
        let mut exponent = Value::u32(0);
        if !fast {
            let sizes: Values = vector.iter().map(|&it| self.pure("fabs", wide, &[it])).collect();
            let largest = self.fold("fmax", &sizes);
            exponent = self.pure("frexp_exponent", Scalar::U32, &[largest]);
            let scale = if op == Cl::normalize { "scale_direction" } else { "scale_length" };
            vector = vector.iter().map(|&it| self.pure(scale, wide, &[it, largest])).collect();
        }
        let squares = self.sum_of_products(vector.iter().map(|&it| (it, it)).collect());
        let length = self.pure("sqrt", wide, &[squares]);
        let results = match op {
            Cl::normalize => {
                vector.iter().map(|&it| self.binary("over_length", it, length)).collect()
            }
            _ if fast => vec![length],
            _ => vec![self.binary("ldexp", length, exponent)],
        };
        Ok(results.into_iter().map(|it| self.narrow(it, scalar)).collect())
    }

    fn opencl_select(&mut self, op: Cl) -> Result<Values> {
        let (no, yes) = self.alike(0, 1)?;
        let masks = self.vector(2, |scalar| scalar != Scalar::Bool)?;
        if !no.iter().map(|it| it.scalar().bytes()).eq(masks.iter().map(|it| it.scalar().bytes())) {
            return Err(self.mistyped(2));
        }
        // A scalar chooses by being non-zero, and a vector by each element's top bit.
        let test = if masks.len() == 1 { "unequal" } else { "s_less" };
        let choose = |((no, yes), mask): ((Value, Value), Value)| {
            let bits = Scalar::integer(mask.scalar().bytes());
            if op == Cl::bitselect {
                let operands = [no, yes, mask].map(|it| self.reinterpret(it, bits));
                let mixed = self.pure("bitselect", bits, &operands);
                return self.reinterpret(mixed, no.scalar());
            }
            let mask = self.reinterpret(mask, bits);
            let flag = self.compare(test, mask, Value::Constant(bits, 0));
            self.select(flag, yes, no)
        };
        Ok(no.into_iter().zip(yes).zip(masks).map(choose).collect())
    }

    fn opencl_shuffle(&mut self, op: Cl) -> Result<Values> {
        let mut choices = self.vector(0, |_| true)?;
        if op == Cl::shuffle2 {
            choices.extend(self.alike(0, 1)?.1);
        }
        let indices = self.vector(if op == Cl::shuffle2 { 2 } else { 1 }, Scalar::is_integer)?;
        let pick = |index: Value| {
            let index = self.binary("bit_and", index, Value::u32(choices.len() as u32 - 1));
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
    ) -> Result<Values> {
        let is_padded = matches!(op, Cl::vloada_halfn | Cl::vstorea_halfn | Cl::vstorea_halfn_r);
        let stride = if is_padded { count.next_power_of_two() } else { count } as u64;
        let (offset, pointer) = (self.integer(first)?, self.pointer(first + 1)?);
        let base = self.element(pointer, offset, stride * scalar.bytes());
        Ok((0..count as u64).map(|index| self.offset(base, index * scalar.bytes())).collect())
    }

    fn vload(&mut self, op: Cl) -> Result<Values> {
        let (scalar, count) = self.result_shape()?;
        if op != Cl::vloadn && !scalar.is_float() {
            return Err(self.mistyped_result());
        }
        let stored = if op == Cl::vloadn { scalar } else { Scalar::F16 };
        let addresses = self.vector_addresses(op, 0, stored, count)?;
        let load = |at| {
            let value = self.load_scalar(at, stored, Promise::default());
            self.round_float(value, scalar, FPRoundingMode::RTE)
        };
        Ok(addresses.into_iter().map(load).collect())
    }

    fn vstore(&mut self, op: Cl) -> Result<Values> {
        let values = self.vector(0, if op == Cl::vstoren { |_| true } else { Scalar::is_float })?;
        let stored = if op == Cl::vstoren { values[0].scalar() } else { Scalar::F16 };
        let mode = self.word(3).map_or(Ok(FPRoundingMode::RTE), |mode| self.rounding_mode(mode))?;
        for (at, value) in
            self.vector_addresses(op, 1, stored, values.len())?.into_iter().zip(values)
        {
            let value = self.round_float(value, stored, mode);
            self.store_scalar(at, value, Promise::default());
        }
        Ok(Vec::new())
    }
}
