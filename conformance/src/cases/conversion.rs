//! Conversions, with every rounding mode and with saturation.

use super::prelude::*;
use crate::floats::{BFLOAT, DOUBLE, FLOAT, Format, HALF, ROUNDINGS, Rounding, scale};
use crate::integers::{INTEGERS, Integer};
use crate::rows::{Columns, map_rows};

cases! {
    [SPIRV, USM];
    integers_saturate_and_round[FP16, FP64],
    floats_saturate_and_round[FP16, FP64],
    bfloat16_rounds_to_nearest,
}

const MODULE: &[u8] = language_module!("conversions");

type Row = Vec<(String, u64)>;

fn saturated(value: i128, rounding: Rounding) -> Row {
    INTEGERS.map(|to| (format!("{} by {rounding:?}", to.name), to.saturate(value) as u64)).into()
}

/// The kernel converts 0 in place of a value that is out of a type's range.
fn unsaturated(value: f64, whole: i128, rounding: Rounding) -> Row {
    let convert = |to: Integer| {
        let fits = value > to.least() as f64 && value < to.most() as f64;
        (format!("{} by {rounding:?}, unsaturated", to.name), if fits { whole as u64 } else { 0 })
    };
    INTEGERS.map(convert).into()
}

fn rounded(formats: &[Format], encode: impl Fn(Format, Rounding) -> u64) -> Row {
    let each =
        ROUNDINGS.into_iter().flat_map(|rounding| formats.iter().map(move |&to| (to, rounding)));
    each.map(|(to, how)| (format!("a {}-bit fraction by {how:?}", to.0), encode(to, how))).collect()
}

fn integers_saturate_and_round(rig: &Rig) {
    for from in INTEGERS {
        let reference = |value: i128| {
            let encode =
                |to: Format, how| to.encode_exact(value < 0, value.unsigned_abs() as u64, 0, how);
            [
                saturated(value, Rounding::TowardZero),
                rounded(&[FLOAT, DOUBLE], encode),
                rounded(&[HALF], encode),
            ]
            .concat()
        };
        let (inputs, mut columns) = (from.samples(500), Columns::default());
        let encoded = Vec::from_iter(inputs.iter().map(|&value| value as u64));
        let kernel = rig.kernel_of(MODULE, &format!("from_{}", from.name));
        for (row, value) in map_rows(rig, &kernel, &encoded, reference(0).len()).iter().zip(inputs)
        {
            columns.compare((from.name, value), row, &reference(value));
        }
    }
}

fn floats_saturate_and_round(rig: &Rig) {
    let reference = |value: f64| {
        let whole = [value.round_ties_even(), value.trunc(), value.ceil(), value.floor()];
        let wholes = || whole.into_iter().map(|it| it as i128).zip(ROUNDINGS);
        let encode = |to: Format, how| to.encode(value, how);
        let halves = rounded(&[HALF], encode);
        let stored =
            halves.iter().map(|(name, bits)| (format!("a store of {name}"), *bits)).collect();
        [
            wholes().flat_map(|(whole, how)| saturated(whole, how)).collect(),
            wholes().flat_map(|(whole, how)| unsaturated(value, whole, how)).collect(),
            rounded(&[FLOAT, DOUBLE], encode),
            halves,
            stored,
        ]
        .concat()
    };
    for (name, from) in [("from_half", HALF), ("from_float", FLOAT), ("from_double", DOUBLE)] {
        let (inputs, mut columns) = (samples(from), Columns::default());
        let encoded =
            Vec::from_iter(inputs.iter().map(|&value| from.encode(value, Rounding::Nearest)));
        let rows = map_rows(rig, &rig.kernel_of(MODULE, name), &encoded, reference(0.0).len());
        for (row, value) in rows.iter().zip(inputs) {
            // NaN saturates to 0, but as a float it may have any payload.
            let checked = if value.is_nan() { ROUNDINGS.len() * INTEGERS.len() } else { row.len() };
            columns.compare((name, value), &row[..checked], &reference(value));
        }
    }
}

/// Values at and beside the ends of each integer's range and the ties of each narrower format.
fn samples(format: Format) -> Vec<f64> {
    let powers = [7, 8, 15, 16, 31, 32, 63, 64, -24, -25, -149, -150].map(|it| scale(1.0, it));
    let ties = [BFLOAT, HALF, FLOAT].map(|it| [1.0, 3.0].map(|odd| 1.0 + odd * it.ulp(1.0) / 2.0));
    let centres =
        powers.into_iter().chain(ties.concat()).chain([65520.0]).map(|it| format.round(it));
    let around = centres
        .filter(|it| it.is_finite())
        .flat_map(|it| [it - format.ulp(it), it, it + format.ulp(it)].map(|it| format.round(it)))
        .flat_map(|it| [it, -it]);
    let mut random = fastrand::Rng::with_seed(2);
    around.chain(format.edges()).chain((0..500).map(|_| format.random(&mut random))).collect()
}

fn bfloat16_rounds_to_nearest(rig: &Rig) {
    // Intel's extension lets subnormals become zero.
    let inputs = samples(FLOAT)
        .into_iter()
        .map(|it| it as f32)
        .filter(|it| !it.is_subnormal() && !it.is_nan());
    let inputs = Vec::from_iter(inputs);
    let (data, kernel) =
        (rig.upload(&inputs), rig.kernel_of(language_module!("extensions"), "through_bfloat16"));
    Launch::new(&kernel, &[inputs.len()], args![&data]).on(&rig.queue);
    let expected = Vec::from_iter(inputs.iter().map(|&it| BFLOAT.round(it.into()) as f32));
    assert_same("the rounded values", &rig.read(&data), &expected);
}
