//! Every mathematical function, within OpenCL's limits in units in the last place.

mod reference;

use self::reference::Expected::{Anything, Integer, Near, Within};
use self::reference::Reference;
use super::prelude::*;
use crate::floats::{DOUBLE, FLOAT, Format, HALF, Rounding};
use crate::rows::{Columns, map_rows};

cases! {
    [SPIRV, USM];
    halves_are_accurate[FP16],
    floats_are_accurate,
    doubles_are_accurate[FP64],
    approximations_are_close,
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

fn approximations_are_close(rig: &Rig) {
    let kernel = rig.kernel_of(language_module!("math_float"), "approximations");
    check_kernel(rig, FLOAT, &kernel, reference::approximations);
}

fn check(rig: &Rig, format: Format, spirv: &[u8]) {
    check_kernel(rig, format, &rig.kernel_of(spirv, "math"), reference::math);
    check_kernel(rig, format, &rig.kernel_of(spirv, "compound"), reference::compound);
}

fn check_kernel(rig: &Rig, format: Format, kernel: &Kernel, reference: Reference) {
    let (edges, mut random) = (format.edges(), fastrand::Rng::with_seed(1));
    let mut pairs = Vec::from_iter(edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b))));
    pairs.extend(
        (0..RANDOM_INPUTS).map(|_| (format.random(&mut random), format.random(&mut random))),
    );
    // Sines and cosines of these are nearly all cancellation.
    let quarter_turns = (1..200u32).map(|n| f64::from(n.pow(3)) * std::f64::consts::FRAC_PI_2);
    pairs.extend(quarter_turns.map(|angle| (format.round(angle), 0.5)));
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
    for (row, input) in map_rows(rig, kernel, &encoded, results).iter().zip(inputs) {
        for (&bits, (name, expected)) in row.iter().zip(reference(format, input)) {
            let found =
                if let Integer(_) = expected { (bits as i32).into() } else { format.decode(bits) };
            let is_right = match expected {
                Within(value, ulps) => is_within(format, found, value, ulps),
                Near(value, error) => (found - value).abs() <= error,
                Integer(value) => found == f64::from(value),
                Anything => true,
            };
            if !is_right {
                columns.wrong(name, input, found, expected);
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
