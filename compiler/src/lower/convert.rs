//! Conversions, with their rounding and saturation.

use spirv::{Decoration, FPRoundingMode, Op as Spv};

use super::{Lower, Result, Values};
use crate::ir::{Class, Op, Scalar, Value};

impl Lower<'_, '_> {
    pub(super) fn conversion(&mut self, op: Spv) -> Result<Option<Values>> {
        let (integer, float, pointer) = (Class::Int, Class::AnyFloat, Class::Ptr);
        let (from, to) = match op {
            Spv::Bitcast => return self.bitcast().map(Some),
            Spv::UConvert | Spv::SConvert | Spv::SatConvertSToU | Spv::SatConvertUToS => {
                (integer, integer)
            }
            Spv::ConvertFToU | Spv::ConvertFToS => (float, integer),
            Spv::ConvertUToF | Spv::ConvertSToF => (integer, float),
            Spv::FConvert | Spv::QuantizeToF16 => (float, float),
            Spv::ConvertPtrToU => (pointer, integer),
            Spv::ConvertUToPtr => (integer, pointer),
            Spv::PtrCastToGeneric | Spv::GenericCastToPtr => (pointer, pointer),
            Spv::PtrCastToCrossWorkgroupALTERA | Spv::CrossWorkgroupCastToPtrALTERA => {
                (pointer, pointer)
            }
            Spv::ConvertFToBF16INTEL => (float, integer),
            Spv::ConvertBF16ToFINTEL => (integer, float),
            _ => return Ok(None),
        };
        let (values, result) = (self.vector(0, from)?, self.result_in(to)?);
        values
            .into_iter()
            .map(|value| self.convert(op, value, result))
            .collect::<Result<_>>()
            .map(Some)
    }

    fn convert(&mut self, op: Spv, value: Value, to: Scalar) -> Result<Value> {
        let saturated = self.result_decoration(Decoration::SaturatedConversion);
        let mode = self.unit.index.decoration_value(self.site.result, Decoration::FPRoundingMode);
        let mode = mode.map(|mode| self.rounding_mode(mode)).transpose()?;
        let nearest = FPRoundingMode::RTE;
        Ok(match op {
            Spv::UConvert if saturated => self.saturate(value, false, to, false),
            Spv::SConvert if saturated => self.saturate(value, true, to, true),
            Spv::SatConvertSToU => self.saturate(value, true, to, false),
            Spv::SatConvertUToS => self.saturate(value, false, to, true),
            Spv::SConvert => self.cast_signed(value, to),
            Spv::ConvertFToU | Spv::ConvertFToS => {
                let wide = self.widen(value);
                let whole = match mode.unwrap_or(FPRoundingMode::RTZ) {
                    FPRoundingMode::RTZ => wide,
                    FPRoundingMode::RTE => self.emit(Op::Rint, wide.scalar(), &[wide]),
                    FPRoundingMode::RTP => self.emit(Op::Ceil, wide.scalar(), &[wide]),
                    FPRoundingMode::RTN => self.emit(Op::Floor, wide.scalar(), &[wide]),
                };
                let operation = match (op == Spv::ConvertFToS, saturated) {
                    (true, true) => Op::SSaturate,
                    (true, false) => Op::STruncate,
                    (false, true) => Op::USaturate,
                    (false, false) => Op::UTruncate,
                };
                self.emit(operation, to, &[whole])
            }
            Spv::ConvertUToF | Spv::ConvertSToF => {
                self.integer_to_float(value, op == Spv::ConvertSToF, to, mode.unwrap_or(nearest))
            }
            Spv::FConvert => self.round_float(value, to, mode.unwrap_or(nearest)),
            Spv::QuantizeToF16 => {
                let half = self.round_float(value, Scalar::F16, nearest);
                self.round_float(half, to, nearest)
            }
            Spv::ConvertFToBF16INTEL if to != Scalar::U16 => return Err(self.mistyped_result()),
            Spv::ConvertBF16ToFINTEL if value.scalar() != Scalar::U16 => {
                return Err(self.mistyped(0));
            }
            Spv::ConvertFToBF16INTEL => {
                let rounded = self.round_float(value, Scalar::BF16, nearest);
                self.reinterpret(rounded, to)
            }
            Spv::ConvertBF16ToFINTEL => {
                let half = self.reinterpret(value, Scalar::BF16);
                self.round_float(half, to, nearest)
            }
            Spv::ConvertUToPtr => {
                let pointer = self.cast(value, to);
                self.hint_space(pointer)
            }
            Spv::PtrCastToGeneric => {
                let space = self.operand_space(0)?;
                self.set_space(value, space);
                value
            }
            // A register of its own: its space is known only where this cast has run.
            Spv::GenericCastToPtr if value.register().is_some() => {
                self.emit(Op::Copy, to, &[value])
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
            self.emit(Op::SClamp, Scalar::U64, &[wide, bounds[0], bounds[1]])
        } else {
            let wide = self.cast(value, Scalar::U64);
            self.binary(Op::UMin, wide, Value::u64(most))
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
            self.emit(if signed { Op::SError } else { Op::UError }, Scalar::U32, &[value, wide]);
        self.emit(Op::Redirect, to, &[nearest, error, Value::u32(mode as u32)])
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
                let odd = self.emit(Op::RoundToOdd, Scalar::F32, &[exact]);
                self.narrow(odd, to)
            }
            (_, true) => self.narrow(exact, to),
            (_, false) => self.cast(exact, to),
        };
        if mode == FPRoundingMode::RTE || to.bytes() > value.scalar().bytes() {
            return nearest;
        }
        let wide = self.widen(nearest);
        let error = self.emit(Op::FError, Scalar::U32, &[exact, wide]);
        self.emit(Op::Redirect, to, &[nearest, error, Value::u32(mode as u32)])
    }

    fn bitcast(&mut self) -> Result<Values> {
        let (values, (to, count)) = (self.vector(0, Class::Any)?, self.result_shape()?);
        if values[0].scalar().bits() as usize * values.len() != to.bits() as usize * count {
            return Err(self.mistyped_result());
        }
        Ok(self.regroup(&values, to))
    }
}
