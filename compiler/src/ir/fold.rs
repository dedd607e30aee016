//! Does the arithmetic of integers and addresses whose operands are known.

use super::{Op, Scalar, Value};

/// The `result` of `op`, if it can be told now.
pub(crate) fn fold(op: Op, operands: &[Value], result: Scalar) -> Option<Value> {
    use Value::{Address, Constant};
    let bits = match (op, operands) {
        (Op::Choose, &[Constant(_, flag), yes, no]) => {
            return Some(if flag == 0 { no } else { yes });
        }
        (Op::Element, &[base, Constant(_, index), Constant(_, stride)]) => {
            match (base, index.wrapping_mul(stride)) {
                (_, 0) => return Some(base),
                (Address(object, at), bytes) => {
                    return Some(Address(object, at.wrapping_add(bytes)));
                }
                (_, bytes) => base.constant()?.wrapping_add(bytes),
            }
        }
        (Op::ToBits | Op::FromBits, &[Constant(_, bits)]) => bits,
        (Op::Copy | Op::Phi, &[Constant(scalar, bits)]) if scalar == result => bits,
        _ if result.is_float() || operands.first()?.scalar().is_float() => return None,
        (_, &[Constant(scalar, a)]) => unary(op, scalar, a)?,
        (_, &[Constant(scalar, a), Constant(_, b)]) => binary(op, scalar, a, b)?,
        _ => return None,
    };
    Some(Constant(result, bits & result.ones()))
}

fn unary(op: Op, scalar: Scalar, a: u64) -> Option<u64> {
    Some(match op {
        Op::Copy | Op::AssumeGlobal => a,
        Op::AsSigned => scalar.signed(a) as u64,
        Op::Negate => a.wrapping_neg(),
        Op::BitNot | Op::Invert => !a,
        _ => return None,
    })
}

/// What has no defined answer is left to the target.
fn binary(op: Op, scalar: Scalar, a: u64, b: u64) -> Option<u64> {
    let (signed_a, signed_b) = (scalar.signed(a), scalar.signed(b));
    let count = (b < scalar.bits().into()).then_some(b);
    Some(match op {
        Op::Add | Op::SAdd => a.wrapping_add(b),
        Op::Sub | Op::SSub => a.wrapping_sub(b),
        Op::Mul | Op::SMul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b)?,
        Op::URem => a.checked_rem(b)?,
        Op::SDiv => signed_a.checked_div(signed_b)? as u64,
        Op::SRem => signed_a.checked_rem(signed_b)? as u64,
        Op::BitAnd => a & b,
        Op::BitOr => a | b,
        Op::BitXor => a ^ b,
        Op::ShiftLeft => a << count?,
        Op::UShiftRight => a >> count?,
        Op::SShiftRight => (signed_a >> count?) as u64,
        Op::Equal => (a == b).into(),
        Op::Unequal => (a != b).into(),
        Op::Less => (a < b).into(),
        Op::AtMost => (a <= b).into(),
        Op::Greater => (a > b).into(),
        Op::AtLeast => (a >= b).into(),
        Op::SLess => (signed_a < signed_b).into(),
        Op::SAtMost => (signed_a <= signed_b).into(),
        Op::SGreater => (signed_a > signed_b).into(),
        Op::SAtLeast => (signed_a >= signed_b).into(),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_and_overflow_follow_the_width() {
        let five = |bits| Value::Constant(Scalar::Odd(5), bits);
        let of = |op, a, b| fold(op, &[five(a), five(b)], Scalar::Odd(5));
        assert_eq!(of(Op::Add, 31, 2), Some(five(1)));
        assert_eq!(of(Op::SShiftRight, 16, 2), Some(five(28)));
        assert_eq!(of(Op::SDiv, 26, 2), Some(five(29)));
        assert_eq!(fold(Op::SLess, &[five(16), five(0)], Scalar::Bool), Some(Value::flag(true)));
        assert_eq!(fold(Op::AsSigned, &[five(31)], Scalar::U32), Some(Value::u32(u32::MAX)));
    }

    #[test]
    fn floats_and_what_is_undefined_are_left_alone() {
        let one = Value::Constant(Scalar::F32, 1_f32.to_bits().into());
        assert_eq!(fold(Op::Add, &[one, one], Scalar::F32), None);
        assert_eq!(fold(Op::Equal, &[one, one], Scalar::Bool), None);
        assert_eq!(fold(Op::Copy, &[Value::u32(1)], Scalar::F32), None);
        assert_eq!(fold(Op::UDiv, &[Value::u32(1), Value::u32(0)], Scalar::U32), None);
        assert_eq!(fold(Op::ShiftLeft, &[Value::u32(1), Value::u32(32)], Scalar::U32), None);
    }
}
