//! Conversions, with their rounding and saturation.

use spirv::{Decoration, FPRoundingMode, Op, StorageClass};

use super::{Class, Lower, Result, Values};
use crate::ir::{self, Scalar, Value};

impl Lower<'_, '_> {
    pub(super) fn conversion(&mut self, op: Op) -> Result<Option<Values>> {
        let (integer, float): (Class, Class) = (Scalar::is_integer, Scalar::is_float);
        let pointer: Class = |scalar| scalar == Scalar::Pointer;
        let (from, to): (Class, Class) = match op {
            Op::Bitcast => return self.bitcast().map(Some),
            Op::UConvert | Op::SConvert | Op::SatConvertSToU | Op::SatConvertUToS => {
                (integer, integer)
            }
            Op::ConvertFToU | Op::ConvertFToS => (float, integer),
            Op::ConvertUToF | Op::ConvertSToF => (integer, float),
            Op::FConvert | Op::QuantizeToF16 => (float, float),
            Op::ConvertPtrToU => (pointer, integer),
            Op::ConvertUToPtr => (integer, pointer),
            Op::PtrCastToGeneric | Op::GenericCastToPtr => (pointer, pointer),
            Op::PtrCastToCrossWorkgroupALTERA | Op::CrossWorkgroupCastToPtrALTERA => {
                (pointer, pointer)
            }
            Op::ConvertFToBF16INTEL => (float, |scalar| scalar == Scalar::U16),
            Op::ConvertBF16ToFINTEL => (|scalar| scalar == Scalar::U16, float),
            _ => return Ok(None),
        };
        let (values, (result, _)) = (self.vector(0, from)?, self.result_shape()?);
        if !to(result) {
            return Err(self.mistyped_result());
        }
        values
            .into_iter()
            .map(|value| self.convert(op, value, result))
            .collect::<Result<_>>()
            .map(Some)
    }

    fn convert(&mut self, op: Op, value: Value, to: Scalar) -> Result<Value> {
        let saturated = self.result_decoration(Decoration::SaturatedConversion);
        let mode = self.unit.index.decoration_value(self.site.result, Decoration::FPRoundingMode);
        let mode = mode.map(|mode| self.rounding_mode(mode)).transpose()?;
        let nearest = FPRoundingMode::RTE;
        Ok(match op {
            Op::UConvert if saturated => self.saturate(value, false, to, false),
            Op::SConvert if saturated => self.saturate(value, true, to, true),
            Op::SatConvertSToU => self.saturate(value, true, to, false),
            Op::SatConvertUToS => self.saturate(value, false, to, true),
            Op::SConvert => self.cast_signed(value, to),
            Op::ConvertFToU | Op::ConvertFToS => {
                let wide = self.widen(value);
                let whole = match mode.unwrap_or(FPRoundingMode::RTZ) {
                    FPRoundingMode::RTZ => wide,
                    FPRoundingMode::RTE => self.pure("rint", wide.scalar(), &[wide]),
                    FPRoundingMode::RTP => self.pure("ceil", wide.scalar(), &[wide]),
                    FPRoundingMode::RTN => self.pure("floor", wide.scalar(), &[wide]),
                };
                let name = match (op == Op::ConvertFToS, saturated) {
                    (true, true) => "s_saturate",
                    (true, false) => "s_truncate",
                    (false, true) => "u_saturate",
                    (false, false) => "u_truncate",
                };
                self.make(name, to, &[whole])
            }
            Op::ConvertUToF | Op::ConvertSToF => {
                self.integer_to_float(value, op == Op::ConvertSToF, to, mode.unwrap_or(nearest))
            }
            Op::FConvert => self.round_float(value, to, mode.unwrap_or(nearest)),
            Op::QuantizeToF16 => {
                let half = self.round_float(value, Scalar::F16, nearest);
                self.round_float(half, to, nearest)
            }
            Op::ConvertFToBF16INTEL => {
                let rounded = self.round_float(value, Scalar::BF16, nearest);
                self.reinterpret(rounded, to)
            }
            Op::ConvertBF16ToFINTEL => {
                let half = self.reinterpret(value, Scalar::BF16);
                self.round_float(half, to, nearest)
            }
            Op::ConvertUToPtr => {
                let pointer = self.cast(value, to);
                self.hint_space(pointer)
            }
            Op::PtrCastToGeneric => {
                let source_type = self.typed(0)?.0;
                if let Some(
                    class @ (StorageClass::CrossWorkgroup
                    | StorageClass::Workgroup
                    | StorageClass::Function),
                ) = self.storage_class(source_type)
                {
                    self.set_space(value, class);
                }
                value
            }
            // A register of its own: its space is known only where this cast has run.
            Op::GenericCastToPtr if value.register().is_some() => {
                self.emit(ir::Op::Copy, to, &[value])
            }
            _ => self.cast(value, to),
        })
    }

    pub(super) fn rounding_mode(&self, number: u32) -> Result<FPRoundingMode> {
        FPRoundingMode::from_u32(number)
            .ok_or_else(|| self.malformed("has an unknown rounding mode"))
    }

    fn saturate(&mut self, value: Value, from_signed: bool, to: Scalar, to_signed: bool) -> Value {
        let most = to.ones() >> u32::from(to_signed);
        let clamped = if from_signed {
            let least = if to_signed { !most } else { 0 };
            let wide = self.cast_signed(value, Scalar::U64);
            let bounds = [least, most.min(i64::MAX as u64)].map(Value::u64);
            self.pure("s_clamp", Scalar::U64, &[wide, bounds[0], bounds[1]])
        } else {
            let wide = self.cast(value, Scalar::U64);
            self.binary("u_min", wide, Value::u64(most))
        };
        self.cast(clamped, to)
    }

    fn integer_to_float(
        &mut self,
        value: Value,
        signed: bool,
        to: Scalar,
        mode: FPRoundingMode,
    ) -> Value {
        // Every integer that `F32` would round is out of `F16`'s range anyway.
        let via = match to {
            Scalar::F16 => Scalar::F32,
            Scalar::BF16 => Scalar::F64,
            _ => to,
        };
        let float = if signed { self.cast_signed(value, via) } else { self.cast(value, via) };
        let nearest = self.round_float(float, to, FPRoundingMode::RTE);
        if mode == FPRoundingMode::RTE {
            return nearest;
        }
        let wide = self.round_float(nearest, Scalar::F64, FPRoundingMode::RTE);
        let error =
            self.pure(if signed { "s_error" } else { "u_error" }, Scalar::U32, &[value, wide]);
        self.pure("redirect", to, &[nearest, error, Value::u32(mode as u32)])
    }

    /// Converts between floats. A directed rounding is the nearest value, moved by one step if
    /// that lies on the wrong side.
    pub(super) fn round_float(&mut self, value: Value, to: Scalar, mode: FPRoundingMode) -> Value {
        if value.scalar() == to {
            return value;
        }
        let exact = self.widen(value);
        let nearest = match (exact.scalar(), to.is_half()) {
            (Scalar::F64, true) => {
                let odd = self.pure("round_to_odd", Scalar::F32, &[exact]);
                self.narrow(odd, to)
            }
            (_, true) => self.narrow(exact, to),
            (_, false) => self.cast(exact, to),
        };
        if mode == FPRoundingMode::RTE || to.bytes() > value.scalar().bytes() {
            return nearest;
        }
        let wide = self.widen(nearest);
        let error = self.pure("f_error", Scalar::U32, &[exact, wide]);
        self.pure("redirect", to, &[nearest, error, Value::u32(mode as u32)])
    }

    fn bitcast(&mut self) -> Result<Values> {
        let values = self.vector(0, |scalar| scalar != Scalar::Bool)?;
        let (to, count) = self.result_shape()?;
        let bytes = values[0].scalar().bytes() * values.len() as u64;
        if to == Scalar::Bool || bytes != to.bytes() * count as u64 {
            return Err(self.mistyped_result());
        }
        Ok(self.regroup(&values, to))
    }

    /// The same little-endian bits, cut into scalars of another type.
    pub(super) fn regroup(&mut self, values: &[Value], to: Scalar) -> Values {
        let (old, new) = (values[0].scalar().bytes(), to.bytes());
        if old == new {
            return values.iter().map(|&value| self.reinterpret(value, to)).collect();
        }
        let shift = |bytes: u64| Value::u32(8 * bytes as u32);
        let mut pieces = Vec::new();
        for (index, &value) in (0..).zip(values) {
            let bits = self.reinterpret(value, Scalar::integer(old));
            if old > new {
                for at in (0..old).step_by(new as usize) {
                    let shifted = self.binary("u_shift_right", bits, shift(at));
                    pieces.push(self.cast(shifted, Scalar::integer(new)));
                }
            } else {
                let wide = self.cast(bits, Scalar::integer(new));
                pieces.push(self.binary("shift_left", wide, shift(index * old % new)));
            }
        }
        let join = |pieces| {
            let bits = self.fold("bit_or", pieces);
            self.reinterpret(bits, to)
        };
        pieces.chunks(new.div_ceil(old) as usize).map(join).collect()
    }
}
