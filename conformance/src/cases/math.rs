//! Every mathematical function, within OpenCL's limits in units in the last place.
//!
//! The reference is `pxfm`, which computes in extended precision and rounds once, to a double.

use pxfm::*;

use super::prelude::*;
use crate::floats::{DOUBLE, FLOAT, Format, HALF, Rounding, exponent_of, scale};
use crate::rows::{Columns, kernel_of, language_module, map_rows};

cases! {
    [SPIRV, USM];
    halves_are_accurate[FP16],
    floats_are_accurate,
    doubles_are_accurate[FP64],
}

const RANDOM_INPUTS: usize = 2000;

fn halves_are_accurate(rig: &Rig) {
    check(rig, HALF, language_module!("math_half"));
}

fn floats_are_accurate(rig: &Rig) {
    check(rig, FLOAT, language_module!("math_float"));
}

fn doubles_are_accurate(rig: &Rig) {
    check(rig, DOUBLE, language_module!("math_double"));
}

#[derive(Clone, Copy, Debug)]
enum Expected {
    /// A value, and the error allowed in ULP. With 0, the value is rounded correctly.
    Within(f64, f64),
    Integer(i32),
    /// OpenCL leaves it open for these inputs.
    Anything,
}
use Expected::{Anything, Integer, Within};

fn check(rig: &Rig, format: Format, spirv: &[u8]) {
    let (edges, mut random) = (format.edges(), fastrand::Rng::with_seed(1));
    let mut pairs = Vec::from_iter(edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b))));
    pairs.extend(
        (0..RANDOM_INPUTS).map(|_| (format.random(&mut random), format.random(&mut random))),
    );
    let complete = |(a, b)| {
        let n = if random.bool() { random.i32(-4..5) } else { random.i32(-300..300) };
        (a, b, format.random(&mut random), n)
    };
    let inputs = Vec::from_iter(pairs.into_iter().map(complete));
    let bits = |value| format.encode(value, Rounding::Nearest);
    let encoded =
        Vec::from_iter(inputs.iter().map(|&(a, b, c, n)| [bits(a), bits(b), bits(c), n as u64]));

    let results = reference(format, inputs[0]).len();
    let mut columns = Columns::default();
    for (row, input) in
        map_rows(rig, &kernel_of(rig, spirv, "math"), &encoded, results).iter().zip(inputs)
    {
        for (&bits, (name, expected)) in row.iter().zip(reference(format, input)) {
            match expected {
                Within(value, ulps) if !is_within(format, format.decode(bits), value, ulps) => {
                    columns.wrong(name, input, format.decode(bits), expected);
                }
                Integer(value) if bits as i32 != value => {
                    columns.wrong(name, input, bits as i32, value)
                }
                _ => {}
            }
        }
    }
}

fn is_within(format: Format, found: f64, exact: f64, ulps: f64) -> bool {
    let rounded = format.round(exact);
    if ulps == 0.0 || !exact.is_finite() || exact == 0.0 && found == 0.0 {
        return found.to_bits() == rounded.to_bits() || found.is_nan() && exact.is_nan();
    }
    // Near overflow, infinity stands for the largest value.
    let largest = format.decode(format.infinity_bits() - 1);
    let (found, exact) = (found.clamp(-largest, largest), exact.clamp(-largest, largest));
    (found - exact).abs() <= ulps * format.ulp(exact)
}

/// What `kernels/language/math.h` should give, in its order.
#[rustfmt::skip]
fn reference(format: Format, (a, b, c, n): (f64, f64, f64, i32)) -> Vec<(&'static str, Expected)> {
    let exact = |value| Within(value, 0.0);
    // Halves are allowed 2, or 4 where the wider types are allowed 16.
    let near = |value, ulps: f64| Within(value, if format == HALF { (ulps / 4.0).max(2.0) } else { ulps });
    let unless = |is_open: bool, expected| if is_open { Anything } else { expected };
    let loose_float = |value, ulps| if format == FLOAT { Within(value, ulps) } else { exact(value) };
    let zeros = a == 0.0 && b == 0.0;
    let is_usual = a.is_finite() && a != 0.0;
    let exponent = if is_usual { exponent_of(a) } else { -1 };
    let (remainder, quotient) = remquo(a, b);
    let fraction = if a.is_infinite() { 0.0 } else { a.fract() }.copysign(a);
    let below_one = format.decode(format.encode(1.0, Rounding::Nearest) - 1);
    let fract = if fraction == 0.0 || a.is_nan() { fraction } else { format.round(a - a.floor()).min(below_one) };
    let by_size = |larger: bool, tie| match a.abs().partial_cmp(&b.abs()) {
        Some(order) if order.is_ne() => if order.is_gt() == larger { a } else { b },
        _ => tie,
    };
    // No limit is set for `lgamma`, which loses all accuracy near its zeros below 3.
    // `pxfm` overflows inside it near the top of the range.
    let lgamma = unless(a < 3.0 || a > 1e300 && a.is_finite(), near(f_lgamma(a), 16.0));
    let length = f_hypot(f_hypot(a, b), c);
    let is_wild = !length.is_normal() || ![a, b, c].iter().all(|it| it.is_finite());
    let flags = |all: [bool; 5]| Integer(all.iter().rfold(0, |bits, &it| bits << 1 | i32::from(it)));
    let is_normal = a.is_finite() && a.abs() >= format.decode(1 << format.0);
    vec![
        ("+", exact(a + b)), ("-", exact(a - b)), ("*", exact(a * b)), ("/", loose_float(a / b, 2.5)),
        ("negation", exact(-a)), ("fma", exact(a.mul_add(b, c))),
        ("acos", near(f_acos(a), 4.0)), ("acosh", near(f_acosh(a), 4.0)), ("acospi", near(f_acospi(a), 5.0)),
        ("asin", near(f_asin(a), 4.0)), ("asinh", near(f_asinh(a), 4.0)), ("asinpi", near(f_asinpi(a), 5.0)),
        ("atan", near(f_atan(a), 5.0)), ("atanh", near(f_atanh(a), 5.0)), ("atanpi", near(f_atanpi(a), 5.0)),
        ("atan2", near(f_atan2(a, b).copysign(a), 6.0)), ("atan2pi", near(f_atan2pi(a, b).copysign(a), 6.0)),
        ("cos", near(f_cos(a), 4.0)), ("cosh", near(f_cosh(a), 4.0)), ("cospi", near(f_cospi(a) + 0.0, 4.0)),
        ("sin", near(f_sin(a), 4.0)), ("sinh", near(f_sinh(a).copysign(a), 4.0)), ("sinpi", near(f_sinpi(a), 4.0)),
        ("tan", near(f_tan(a), 5.0)), ("tanh", near(f_tanh(a), 5.0)), ("tanpi", near(tanpi(a), 6.0)),
        ("sincos's sine", near(f_sin(a), 4.0)), ("sincos's cosine", near(f_cos(a), 4.0)),
        ("exp", near(f_exp(a), 3.0)), ("exp2", near(f_exp2(a), 3.0)), ("exp10", near(f_exp10(a), 3.0)),
        ("expm1", near(f_expm1(a), 3.0)), ("log", near(f_log(a), 3.0)), ("log2", near(f_log2(a), 3.0)),
        ("log10", near(f_log10(a), 3.0)), ("log1p", near(f_log1p(a), 2.0)),
        ("pow", near(pow(a, b), 16.0)), ("pown", near(pow(a, n.into()), 16.0)),
        ("powr", near(powr(a, b), 16.0)), ("rootn", near(rootn(a, n), 16.0)),
        ("sqrt", loose_float(a.sqrt(), 3.0)), ("rsqrt", near(f_rsqrt(a), 2.0)),
        ("cbrt", near(f_cbrt(a), 2.0)), ("hypot", near(f_hypot(a, b), 4.0)),
        ("erf", near(f_erf(a), 16.0)), ("erfc", near(f_erfc(a), 16.0)), ("tgamma", near(tgamma(a), 16.0)),
        ("lgamma", lgamma), ("lgamma_r", lgamma),
        ("lgamma_r's sign", unless(a.is_nan() || a <= 0.0 && fraction == 0.0, Integer(f_lgamma_r(a).1))),
        ("ceil", exact(a.ceil())), ("floor", exact(a.floor())), ("rint", exact(a.round_ties_even())),
        ("round", exact(a.round())), ("trunc", exact(a.trunc())),
        ("fract", unless(is_usual && fraction == 0.0, exact(fract))), ("fract's floor", exact(a.floor())),
        ("modf", exact(fraction)), ("modf's whole part", exact(a.trunc())),
        ("fmod", exact(a % b)), ("remainder", exact(remainder)), ("remquo", exact(remainder)),
        ("remquo's quotient", unless(remainder.is_nan(), Integer(quotient))),
        ("frexp", exact(scale(a, -exponent - 1))), ("frexp's exponent", Integer(exponent + 1)),
        ("ldexp", exact(scale(a, n))),
        ("logb", exact(if is_usual { exponent.into() } else { a.abs().ln() })),
        ("ilogb", Integer(if is_usual { exponent } else if a == 0.0 { i32::MIN } else { i32::MAX })),
        ("fabs", exact(a.abs())), ("copysign", unless(b.is_nan(), exact(a.copysign(b)))),
        ("nextafter", exact(nextafter(format, a, b))), ("nan", exact(f64::NAN)),
        ("fdim", exact(if a <= b { 0.0 } else { a - b })),
        ("fmax", unless(zeros, exact(a.max(b)))), ("fmin", unless(zeros, exact(a.min(b)))),
        ("maxmag", unless(zeros, exact(by_size(true, a.max(b))))),
        ("minmag", unless(zeros, exact(by_size(false, a.min(b))))),
        ("sign", exact(if a.is_nan() { 0.0 } else if a == 0.0 { a } else { a.signum() })),
        ("step", exact(if b < a { 0.0 } else { 1.0 })),
        ("degrees", near(a.to_degrees(), 2.0)), ("radians", near(a.to_radians(), 2.0)),
        ("length", unless(is_wild, Within(length, 4.25))),
        ("normalize", unless(is_wild, Within(b / length, 5.0))),
        ("the classes", unless(a.is_nan(), flags([false, a.is_infinite(), a.is_finite(), is_normal, a.is_sign_negative()]))),
        ("the comparisons", flags([a == b, a < b, a >= b, a.partial_cmp(&b).is_some_and(|it| it.is_ne()), a.partial_cmp(&b).is_none()])),
    ]
}

// These three supply special cases of C's Annex F that `pxfm` does not follow.

fn pow(a: f64, b: f64) -> f64 {
    Some(f_pow(a, b)).filter(|power| power.abs() > 0.0).unwrap_or_else(|| a.powf(b))
}

fn tgamma(a: f64) -> f64 {
    if a == 0.0 { 1.0 / a } else { f_tgamma(a).copysign(f_lgamma_r(a).1.into()) }
}

fn tanpi(a: f64) -> f64 {
    match (a % 2.0).abs() {
        0.0 => 0.0 * a,
        0.5 => f64::INFINITY * a,
        1.0 => -0.0 * a,
        1.5 => f64::NEG_INFINITY * a,
        _ => f_tanpi(a),
    }
}

fn powr(a: f64, b: f64) -> f64 {
    // It is `exp(b * log(a))`, whose special cases are not those of `pow`.
    if (b * a.ln()).is_nan() { f64::NAN } else { pow(a.abs(), b) }
}

fn rootn(a: f64, n: i32) -> f64 {
    if n == 0 || a < 0.0 && n % 2 == 0 {
        return f64::NAN;
    }
    // Taking whole powers of two out first keeps the rounding of `1 / n` from being magnified.
    let twos = if a.is_finite() && a != 0.0 { exponent_of(a) / n } else { 0 };
    let root = scale(pow(scale(a.abs(), -twos * n), 1.0 / f64::from(n)), twos);
    if n % 2 == 0 { root } else { root.copysign(a) }
}

/// The remainder, and seven bits of the quotient with its sign, by exact long division.
fn remquo(a: f64, b: f64) -> (f64, i32) {
    let divisor = b.abs();
    let (mut rest, mut quotient) = (a.abs() % (128.0 * divisor), 0);
    for bit in (0..7).rev() {
        if rest >= scale(divisor, bit) {
            (rest, quotient) = (rest - scale(divisor, bit), quotient | 1 << bit);
        }
    }
    if rest > divisor - rest || rest == divisor - rest && quotient % 2 == 1 {
        (rest, quotient) = (rest - divisor, (quotient + 1) % 128);
    }
    (rest * a.signum(), quotient * (a.signum() * b.signum()) as i32)
}

fn nextafter(format: Format, from: f64, toward: f64) -> f64 {
    let bits = format.encode(from, Rounding::Nearest);
    match from.partial_cmp(&toward) {
        None => f64::NAN,
        Some(order) if order.is_eq() => toward,
        _ if from == 0.0 => format.decode(1).copysign(toward),
        Some(order) => {
            format.decode(if order.is_lt() == (from > 0.0) { bits + 1 } else { bits - 1 })
        }
    }
}
