//! What each operation computes. One row serves all of an operation's types, and its scalar,
//! vector, packed and atomic forms: integers are worked on in 128 bits, and floats in 64.

use std::cmp::Ordering;
use std::f64::consts::TAU;

use crate::number::{Class, Type, ones};

/// It gets the sources' values, and the last type in the mnemonic.
#[derive(Clone, Copy)]
pub enum Function {
    Integer(fn([i128; 4], Type) -> i128),
    Float(fn([f64; 4], Type) -> f64),
}

#[derive(Clone, Copy)]
pub struct Formula {
    /// A letter for each source. These are operands: `s` has the mnemonic's last type, `r` its
    /// first, which is the result's, `u` is unsigned and `i` signed, and `m` is a mask. These are
    /// implied: `d` is what the result replaces, `c` the condition code, `l` the lane's
    /// number, and `o` the options: the orders that a comparison accepts, or which factors of a
    /// dot product are signed.
    pub sources: &'static str,
    pub function: Function,
}

/// Each row is `names => sources, |values; type| result;`.
macro_rules! table {
    ($name:ident: $domain:ident; $(
        $stem:pat => $sources:literal, |$($value:ident),*; $kind:pat_param| $result:expr;
    )*) => {
        pub fn $name(stem: &str) -> Option<Formula> {
            Some(match stem {
                $($stem => Formula {
                    sources: $sources,
                    function: Function::$domain(|[$($value,)* ..], $kind| $result),
                },)*
                _ => return None,
            })
        }
    };
}

table! { integer: Integer;
    "mov" | "sext" | "cvt" | "accvgpr_read" | "accvgpr_write" | "accvgpr_mov" => "s", |a; _| a;
    "cndmask" => "ssm", |a, b, pick; _| if pick == 1 { b } else { a };
    "cselect" => "ssc", |a, b, pick; _| if pick == 1 { a } else { b };
    "cmov" => "sdc", |a, b, pick; _| if pick == 1 { a } else { b };
    "cmp" => "sso", |a, b, accepted; _| order(Some(a.cmp(&b))) & accepted;
    "cmp_class" => "su", |a, accepted; kind| accepted >> class(a as u64, kind) & 1;
    "bitcmp0" => "su", |a, b; kind| !a >> count(b, kind) & 1;
    "bitcmp1" => "su", |a, b; kind| a >> count(b, kind) & 1;

    "add" => "ss", |a, b; _| a + b;
    "sub" => "ss", |a, b; _| a - b;
    "addc" | "add_ci" => "ssm", |a, b, carry; _| a + b + carry;
    "subb" | "sub_ci" => "ssm", |a, b, borrow; _| a - b - borrow;
    "add3" => "sss", |a, b, c; _| a + b + c;
    "mul" | "mul_lo" => "ss", |a, b; _| a.wrapping_mul(b);
    "mul_hi" => "ss", |a, b; _| (a * b) >> 32;
    "mad" | "mad_legacy" => "ssr", |a, b, c; _| a * b + c;
    "dot2" | "dot4" => "rrr", |a, b, c; kind| dot([a, b], [kind; 2]) + c;
    "dot2c" | "dot4c" => "rrd", |a, b, c; kind| dot([a, b], [kind; 2]) + c;
    "mixed_dot4" => "rrro", |a, b, c, signs; kind| {
        let class = |bit| if signs & bit == 0 { Class::Unsigned } else { Class::Signed };
        dot([a, b], [1, 2].map(|bit| Type { class: class(bit), ..kind })) + c
    };
    "abs" => "s", |a; _| a.abs();
    "absdiff" => "ss", |a, b; kind| kind.integer((a - b) as u64).abs();
    "min" => "ss", |a, b; _| a.min(b);
    "max" => "ss", |a, b; _| a.max(b);
    "min3" => "sss", |a, b, c; _| a.min(b).min(c);
    "max3" => "sss", |a, b, c; _| a.max(b).max(c);
    "minmax" => "sss", |a, b, c; _| a.min(b).max(c);
    "maxmin" => "sss", |a, b, c; _| a.max(b).min(c);
    "med3" => "sss", |a, b, c; _| c.clamp(a.min(b), a.max(b));

    "not" => "s", |a; _| !a;
    "and" => "ss", |a, b; _| a & b;
    "or" => "ss", |a, b; _| a | b;
    "xor" => "ss", |a, b; _| a ^ b;
    "nand" => "ss", |a, b; _| !(a & b);
    "nor" => "ss", |a, b; _| !(a | b);
    "xnor" => "ss", |a, b; _| !(a ^ b);
    "andn1" | "and_not0" => "ss", |a, b; _| !a & b;
    "andn2" | "and_not1" => "ss", |a, b; _| a & !b;
    "orn1" | "or_not0" => "ss", |a, b; _| !a | b;
    "orn2" | "or_not1" => "ss", |a, b; _| a | !b;
    "or3" => "sss", |a, b, c; _| a | b | c;
    "xor3" => "sss", |a, b, c; _| a ^ b ^ c;
    "and_or" => "sss", |a, b, c; _| a & b | c;
    "xad" => "sss", |a, b, c; _| (a ^ b) + c;
    "bfi" => "sss", |mask, a, b; _| mask & a | !mask & b;

    "lshl" => "su", |a, b; kind| a << count(b, kind);
    "lshr" | "ashr" => "su", |a, b; kind| a >> count(b, kind);
    "lshl_add" => "sus", |a, b, c; kind| (a << count(b, kind)) + c;
    "lshl_or" => "sus", |a, b, c; kind| a << count(b, kind) | c;
    "add_lshl" => "ssu", |a, b, c; kind| (a + b) << count(c, kind);
    "lshl1_add" => "ss", |a, b; _| (a << 1) + b;
    "lshl2_add" => "ss", |a, b; _| (a << 2) + b;
    "lshl3_add" => "ss", |a, b; _| (a << 3) + b;
    "lshl4_add" => "ss", |a, b; _| (a << 4) + b;
    "alignbit" => "sss", |high, low, bits; _| (high << 32 | low) >> (bits & 31);
    "alignbyte" => "sss", |high, low, bytes; _| (high << 32 | low) >> (8 * (bytes & 3));
    "perm" => "sss", |high, low, picks; _| permute((high << 32 | low) as u64, picks as u32).into();

    "bfe" => "suu", |a, at, width; kind| field(a >> (at & 31), width & 31, kind);
    "scalar_bfe" => "su", |a, b; kind| field(a >> count(b, kind), b >> 16 & 127, kind);
    "bfm" => "uu", |width, at; kind| ((1 << count(width, kind)) - 1) << count(at, kind);
    "bitset0" => "ud", |at, old; kind| old & !(1 << count(at, kind));
    "bitset1" => "ud", |at, old; kind| old | 1 << count(at, kind);
    "bfrev" | "brev" => "s", |a; kind| ((a as u64).reverse_bits() >> (64 - kind.bits)).into();
    "bcnt" => "sr", |a, b; _| i128::from(a.count_ones()) + b;
    "bcnt0" => "s", |a; kind| (kind.bits - a.count_ones()).into();
    "bcnt1" => "s", |a; _| a.count_ones().into();
    "mbcnt_lo" => "srl", |a, b, lane; _| i128::from((a & ((1 << lane) - 1)).count_ones()) + b;
    "mbcnt_hi" => "srl", |a, b, lane; _| i128::from((a << 32 & ((1 << lane) - 1)).count_ones()) + b;
    "ffbl" | "ff1" | "ctz" => "s", |a; _| if a == 0 { -1 } else { a.trailing_zeros().into() };
    "ffbh" | "flbit" | "clz" | "cls" => "s", |a; kind| match a.max(!a) {
        0 => -1,
        rest => (kind.bits - 1 - rest.ilog2()).into(),
    };

    "pack" => "ss", |low, high; _| low | high << 16;
    "pack_ll" => "rr", |low, high; _| low & 0xFFFF | high << 16;
    "pack_lh" => "rr", |low, high; _| low & 0xFFFF | high & !0xFFFF;
    "pack_hl" => "rr", |low, high; _| low >> 16 | high << 16;
    "pack_hh" => "rr", |low, high; _| low >> 16 | high & !0xFFFF;
}

table! { float: Float;
    "cvt" | "cvt_hi" => "s", |a; _| a;
    "cvt_flr" | "cvt_floor" => "s", |a; _| a.floor();
    "cvt_rpi" | "cvt_nearest" => "s", |a; _| (a + 0.5).floor();
    "cmp" => "sso", |a, b, accepted; _| (order(a.partial_cmp(&b)) & accepted as i128) as f64;
    "add" => "ss", |a, b; _| a + b;
    "sub" => "ss", |a, b; _| a - b;
    "mul" => "ss", |a, b; _| a * b;
    "fma" | "fmaak" | "fmamk" => "sss", |a, b, c; kind| fma(a, b, c, kind);
    "fmac" => "ssd", |a, b, c; kind| fma(a, b, c, kind);

    "min" => "ss", |a, b; _| min(a, b);
    "max" => "ss", |a, b; _| max(a, b);
    "minimum" => "ss", |a, b; _| if a.is_nan() || b.is_nan() { a + b } else { min(a, b) };
    "maximum" => "ss", |a, b; _| if a.is_nan() || b.is_nan() { a + b } else { max(a, b) };
    "min3" => "sss", |a, b, c; _| min(min(a, b), c);
    "max3" => "sss", |a, b, c; _| max(max(a, b), c);
    "minmax" => "sss", |a, b, c; _| max(min(a, b), c);
    "maxmin" => "sss", |a, b, c; _| min(max(a, b), c);
    "med3" => "sss", |a, b, c; _| match [a, b, c].iter().any(|it| it.is_nan()) {
        true => min(min(a, b), c),
        false => max(min(a, b), min(max(a, b), c)),
    };

    "trunc" => "s", |a; _| a.trunc();
    "floor" => "s", |a; _| a.floor();
    "ceil" => "s", |a; _| a.ceil();
    "rndne" => "s", |a; _| a.round_ties_even();
    "fract" => "s", |a; kind| {
        let below_one = 1.0 - libm::ldexp(0.5, -(kind.fraction_bits() as i32));
        (a - a.floor()).clamp(0.0, below_one)
    };
    "ldexp" => "si", |a, power; _| libm::ldexp(a, power as i32);
    "frexp_mant" => "s", |a; _| libm::frexp(a).0;
    "frexp_exp" => "s", |a; _| libm::frexp(a).1.into();

    "rcp" | "rcp_iflag" => "s", |a; kind| flushing(a, kind, f64::recip);
    "rsq" => "s", |a; kind| flushing(a, kind, |a| a.sqrt().recip());
    "sqrt" => "s", |a; kind| flushing(a, kind, f64::sqrt);
    "exp" => "s", |a; kind| flushing(a, kind, f64::exp2);
    "log" => "s", |a; kind| flushing(a, kind, f64::log2);
    "sin" => "s", |turns; _| (turns % 1.0 * TAU).sin();
    "cos" => "s", |turns; _| (turns % 1.0 * TAU).cos();
    "trig_preop" => "su", |a, piece; _| two_over_pi(a, piece as i32);

    // Nothing is scaled here. Where the hardware would scale, the last step divides by itself.
    "div_scale" => "sss", |a; _| a;
    "div_fmas" => "sss", |a, b, c; kind| fma(a, b, c, kind);
    "div_fixup" => "sss", |estimate, divisor, dividend; kind| {
        let (exact, reach) = (dividend / divisor, if kind.bits == 64 { 256 } else { 32 });
        let is_moderate = |it: &f64| it.is_normal() && libm::ilogb(*it).abs() < reach;
        if [dividend, divisor, exact].iter().all(is_moderate) { estimate } else { exact }
    };
}

/// The orders that a comparison accepts, as the bits that [`order`] gives.
pub fn condition(name: &str) -> Option<u64> {
    let names = "f lt eq le gt lg ge o u nge nlg ngt nle neq nlt tru".split(' ');
    let name = if name == "ne" { "lg" } else { name };
    names.zip(0..).find(|it| it.0 == name).map(|it| it.1)
}

fn order(order: Option<Ordering>) -> i128 {
    order.map_or(8, |order| 1 << (order as i32 + 1))
}

/// A shift takes only the bits of its count that it needs.
fn count(count: i128, kind: Type) -> i128 {
    count & i128::from(kind.bits - 1)
}

fn field(value: i128, width: i128, kind: Type) -> i128 {
    match width.min(64) as u32 {
        0 => 0,
        bits => Type { bits, ..kind }.integer(value as u64),
    }
}

fn dot(words: [i128; 2], kinds: [Type; 2]) -> i128 {
    let element = |side: usize, at: u32| kinds[side].integer(words[side] as u64 >> at);
    (0..32).step_by(kinds[0].bits as usize).map(|at| element(0, at) * element(1, at)).sum()
}

fn permute(bytes: u64, picks: u32) -> u32 {
    u32::from_le_bytes(picks.to_le_bytes().map(|pick| match pick {
        0..8 => bytes.to_le_bytes()[usize::from(pick)],
        8..12 => ((bytes >> (16 * (pick - 8))) as i16 >> 15) as u8,
        12 => 0,
        _ => 0xFF,
    }))
}

/// Signalling and quiet NaNs are 0 and 1. The rest count from minus infinity, at 2, up to 9.
fn class(bits: u64, kind: Type) -> u32 {
    let (fraction, sign) = (kind.fraction_bits(), kind.bits - 1);
    let infinity = ones(sign) & !ones(fraction);
    let size = match bits & ones(sign) {
        nan if nan > infinity => return (nan >> (fraction - 1) & 1) as u32,
        0 => 0,
        subnormal if subnormal >> fraction == 0 => 1,
        finite if finite < infinity => 2,
        _ => 3,
    };
    if bits >> sign == 1 { 5 - size } else { 6 + size }
}

fn fma(a: f64, b: f64, c: f64, kind: Type) -> f64 {
    match kind.bits {
        32 => (a as f32).mul_add(b as f32, c as f32).into(),
        _ => a.mul_add(b, c),
    }
}

/// A NaN loses, and -0 is below +0.
fn min(a: f64, b: f64) -> f64 {
    match (a.is_nan(), b.is_nan()) {
        (true, true) => a + b,
        (false, false) => std::cmp::min_by(a, b, f64::total_cmp),
        (true, _) => b,
        (_, true) => a,
    }
}

fn max(a: f64, b: f64) -> f64 {
    -min(-a, -b)
}

/// The transcendental unit knows no subnormal numbers in single precision.
fn flushing(a: f64, kind: Type, function: fn(f64) -> f64) -> f64 {
    let is_single = kind == Type::new(Class::Float, 32);
    let flush = |it: f64| if is_single && (it as f32).is_subnormal() { it * 0.0 } else { it };
    flush(function(flush(a)))
}

/// A run of 53 bits of 2/π, from where they start to matter for an angle of this size.
fn two_over_pi(angle: f64, piece: i32) -> f64 {
    const BITS: [u64; 19] = [
        0xA2F9_836E_4E44_1529,
        0xFC27_57D1_F534_DDC0,
        0xDB62_9599_3C43_9041,
        0xFE51_63AB_DEBB_C561,
        0xB724_6E3A_424D_D2E0,
        0x0649_2EEA_09D1_921C,
        0xFE1D_EB1C_B129_A73E,
        0xE882_35F5_2EBB_4484,
        0xE99C_7026_B45F_7E41,
        0x3991_D639_8353_39F4,
        0x9C84_5F8B_BDF9_283B,
        0x1FF8_97FF_DE05_980F,
        0xEF2F_118B_5A0A_6D1F,
        0x6D36_7ECF_27CB_09B7,
        0x4F46_3F66_9E5F_EA2D,
        0x7527_BAC7_EBE5_F17B,
        0x3D07_39F7_8A52_92EA,
        0x6BFB_5FB1_1F8D_5D08,
        0x5603_3046_FC7B_0000,
    ];
    let exponent = (angle.to_bits() >> 52 & 0x7FF) as i32;
    let start = 53 * (piece & 31) + (exponent - 1077).max(0);
    let word = |index: i32| u128::from(BITS.get(index as usize).copied().unwrap_or(0));
    let run = (word(start / 64) << 64 | word(start / 64 + 1)) << (start % 64) >> (128 - 53);
    libm::ldexp(run as f64, -53 - start + if exponent >= 1968 { 128 } else { 0 })
}
