//! What the kernels of `kernels/language/math*` should give, each in its kernel's order.
//!
//! The values are from `pxfm`, which computes in extended precision and rounds once, to a double.

use pxfm::*;

use self::Expected::{Anything, Integer, Near, Within};
use crate::floats::{FLOAT, Format, HALF, Rounding, exponent_of, scale};

/// A kernel's `a`, `b`, `c` and `n`.
type Input = (f64, f64, f64, i32);
type Row = Vec<(&'static str, Expected)>;
pub type Reference = fn(Format, Input) -> Row;

#[derive(Clone, Copy, Debug)]
pub enum Expected {
    /// A value, and the error allowed in ULP. With 0, the value is rounded correctly.
    Within(f64, f64),
    /// A value, and the absolute error allowed.
    Near(f64, f64),
    Integer(i32),
    /// OpenCL leaves it open for these inputs.
    Anything,
}

fn exact(value: f64) -> Expected {
    Within(value, 0.0)
}

fn unless(is_open: bool, expected: Expected) -> Expected {
    if is_open { Anything } else { expected }
}

#[rustfmt::skip]
pub fn math(format: Format, (a, b, c, n): Input) -> Row {
    // Halves are allowed 2, or 4 where the wider types are allowed 16.
    let near = |value, ulps: f64| Within(value, if format == HALF { (ulps / 4.0).max(2.0) } else { ulps });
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
    // No limit is set for `lgamma`, whose error near its zeros below 3 can only be absolute.
    // `pxfm` overflows inside it near the top of the range.
    let lgamma = match f_lgamma(a) {
        _ if a > 1e300 && a.is_finite() => Anything,
        value if a < 3.0 && value.is_normal() => Near(value, 64.0 * format.ulp(value.abs().max(8.0))),
        value => near(value, 16.0),
    };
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

/// OpenCL bounds most of these by the size of their operands, and only while nothing overflows.
#[rustfmt::skip]
pub fn compound(format: Format, (a, b, c, _): Input) -> Row {
    let largest = a.abs().max(b.abs()).max(c.abs());
    let is_tame = [a, b, c].iter().all(|it| (0.01..100.0).contains(&it.abs()));
    let near = |value, ulps: f64, size: f64| if is_tame { Near(value, ulps * format.ulp(size)) } else { Anything };
    let share = ((c - a) / (b - a)).clamp(0.0, 1.0);
    let (low, high) = (b.min(c), b.max(c));
    let is_open = |values: [f64; 2]| values == [0.0; 2] || !values.iter().all(|it| it.is_finite());
    let exponent = if a.is_finite() && a != 0.0 { exponent_of(a) + 1 } else { 0 };
    vec![
        ("mad", near(a.mul_add(b, c), 2.0, (a * b).abs() + c.abs())),
        ("mix", unless(!(0.0..=1.0).contains(&c), near(c.mul_add(b - a, a), 8.0, largest))),
        ("smoothstep", unless(a >= b, near(share * share * (3.0 - 2.0 * share), 16.0, 1.0))),
        ("clamp", unless(is_open([a, low]) || is_open([a, high]) || is_open([b, c]), exact(a.max(low).min(high)))),
        ("max", unless(is_open([a, b]), exact(a.max(b)))), ("min", unless(is_open([a, b]), exact(a.min(b)))),
        ("dot", near(a.mul_add(c, b.mul_add(a, c * b)), 10.0, largest * largest)),
        ("cross", near(b.mul_add(b, -c * a), 6.0, largest * largest)),
        ("distance", unless(!is_tame, Within(distance(a, b, c), 8.5))),
        ("modf of a vector", unless(a.is_infinite(), exact(a.fract().copysign(a)))),
        ("its whole part", exact(a.trunc())),
        ("frexp of a vector", exact(scale(a, -exponent))), ("its exponent", Integer(exponent)),
    ]
}

/// The `half_` functions are allowed 8,192 ULP. The `native_` ones have no limit, so they are held
/// only to a likeness, for operands near 1.
#[rustfmt::skip]
pub fn approximations(_: Format, (a, b, c, _): Input) -> Row {
    let functions = [
        (["half_cos", "native_cos"], f_cos(a)), (["half_sin", "native_sin"], f_sin(a)),
        (["half_tan", "native_tan"], f_tan(a)), (["half_exp", "native_exp"], f_exp(a)),
        (["half_exp2", "native_exp2"], f_exp2(a)), (["half_exp10", "native_exp10"], f_exp10(a)),
        (["half_log", "native_log"], f_log(a)), (["half_log2", "native_log2"], f_log2(a)),
        (["half_log10", "native_log10"], f_log10(a)), (["half_sqrt", "native_sqrt"], a.sqrt()),
        (["half_rsqrt", "native_rsqrt"], f_rsqrt(a)), (["half_recip", "native_recip"], a.recip()),
        (["half_divide", "native_divide"], a / b), (["half_powr", "native_powr"], powr(a, b)),
    ];
    // They may flush subnormals, and their angles end at 2^16.
    let is_usual = |value: f64| (1e-15..=65536.0).contains(&value.abs());
    let coarse = |value: f64| unless(![a, b, value].into_iter().all(is_usual), Within(value, 8192.0));
    let is_near_one = (0.1..1.4).contains(&a) && (0.1..4.0).contains(&b.abs());
    let alike = |value: f64| unless(!is_near_one, Near(value, value.abs().max(1.0) / 256.0));
    let length = f_hypot(f_hypot(a, b), c);
    let geometry = [("fast_length", length), ("fast_distance", distance(a, b, c)), ("fast_normalize", b / length)];
    [
        &functions.map(|([name, _], value)| (name, coarse(value)))[..],
        &functions.map(|([_, name], value)| (name, alike(value))),
        &geometry.map(|(name, value)| (name, unless(!is_usual(c), coarse(value)))),
    ]
    .concat()
}

/// From `(a, b, c)` to `(c, a, b)`.
fn distance(a: f64, b: f64, c: f64) -> f64 {
    f_hypot(f_hypot(a - c, b - a), c - b)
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
