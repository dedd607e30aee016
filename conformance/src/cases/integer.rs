//! The integer functions at every width, against 128-bit arithmetic.

use super::prelude::*;
use crate::integers::{INTEGERS, Integer};
use crate::rows::{Columns, map_rows};

cases! {
    [SPIRV, USM];
    functions_are_exact_at_every_width,
    functions_of_mixed_widths_are_exact,
}

type Row = Vec<(&'static str, u64)>;

/// Runs a kernel on every triple of a type's samples.
fn check(rig: &Rig, kernel: &str, ty: Integer, reference: impl Fn([i128; 3]) -> Row) {
    let (samples, mut columns) = (ty.samples(14), Columns::default());
    let pick = |index: usize| [index / 196, index / 14 % 14, index % 14].map(|at| samples[at]);
    let inputs = Vec::from_iter((0..14 * 14 * 14).map(pick));
    let encoded = Vec::from_iter(inputs.iter().map(|input| input.map(|it| it as u64)));
    let kernel = rig.kernel_of(language_module!("integers"), kernel);
    for (row, input) in map_rows(rig, &kernel, &encoded, reference([0; 3]).len()).iter().zip(inputs)
    {
        columns.compare((ty.name, input), row, &reference(input));
    }
}

fn functions_are_exact_at_every_width(rig: &Rig) {
    for ty in INTEGERS {
        check(rig, &format!("integers_{}", ty.name), ty, |input| reference(ty, input));
    }
}

fn functions_of_mixed_widths_are_exact(rig: &Rig) {
    let [char, uchar, short, ushort, int, uint, ..] = INTEGERS;
    check(rig, "mixed_widths", int, |[a, b, c]| {
        let mad24 = |ty: Integer, c| ty.wrap((ty.wrap(a) >> 8) * (ty.wrap(b) >> 8) + c);
        let upsample = |high: Integer, low: Integer| high.wrap(a) << low.bits | low.wrap(b);
        let results = [
            ("mul24", mad24(int, 0)),
            ("unsigned mul24", mad24(uint, 0)),
            ("mad24", mad24(int, c)),
            ("unsigned mad24", mad24(uint, c)),
            ("upsample of char", upsample(char, uchar)),
            ("upsample of uchar", upsample(uchar, uchar)),
            ("upsample of short", upsample(short, ushort)),
            ("upsample of ushort", upsample(ushort, ushort)),
            ("upsample of int", upsample(int, uint)),
            ("upsample of uint", upsample(uint, uint)),
        ];
        results.map(|(name, value)| (name, value as u64)).into()
    });
}

/// What `kernels/language/integers.cl` should give, in its order.
fn reference(ty: Integer, [a, b, c]: [i128; 3]) -> Row {
    let bits = ty.bits;
    let unsigned = |value: i128| value.rem_euclid(1 << bits);
    let divisor = if b == 0 || b == ty.wrap(-1) { 1 } else { b };
    let (high, count) = (ty.wrap(a.wrapping_mul(b) >> bits), unsigned(b) as u32 % bits);
    let results = [
        ("/", a / divisor),
        ("%", c % divisor),
        ("abs", a.abs()),
        ("abs_diff", (a - b).abs()),
        ("add_sat", ty.saturate(a + b)),
        ("sub_sat", ty.saturate(a - b)),
        ("hadd", (a + b) >> 1),
        ("rhadd", (a + b + 1) >> 1),
        ("min", a.min(b)),
        ("max", a.max(b)),
        ("clamp", a.clamp(b.min(c), b.max(c))),
        ("mul_hi", high),
        ("mad_hi", ty.wrap(high + c)),
        ("mad_sat", ty.saturate(a.saturating_mul(b).saturating_add(c))),
        ("clz", (unsigned(a).leading_zeros() + bits - 128).into()),
        ("ctz", a.trailing_zeros().min(bits).into()),
        ("popcount", unsigned(a).count_ones().into()),
        ("rotate", ty.wrap(unsigned(a) << count | unsigned(a) >> (bits - count))),
        ("bitselect", a & !c | b & c),
        ("select", if c != 0 { b } else { a }),
        ("select on vectors", if unsigned(c) >> (bits - 1) != 0 { b } else { a }),
        (">> on vectors", a >> count),
    ];
    results.map(|(name, value)| (name, value as u64)).into()
}
