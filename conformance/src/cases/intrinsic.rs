//! LLVM's intrinsics, integers of odd widths and integer dot products, against 128-bit arithmetic.

use super::prelude::*;
use crate::integers::Integer;
use crate::rows::{Columns, map_rows};

cases! {
    [SPIRV, USM, TRANSLATOR];
    integers_of_any_width_are_exact,
    swaps_fills_and_reductions_are_exact,
    dot_products_are_exact,
    odd_widths_touch_only_their_own_bytes,
}

type Row = Vec<(&'static str, u64)>;

/// Runs a kernel on every triple of samples of a signed type of `bits`.
fn check(rig: &Rig, kernel: &str, bits: u32, reference: impl Fn([u64; 3]) -> Row) {
    let (samples, mut columns) = (Integer { name: "signed", bits }.samples(14), Columns::default());
    let pick =
        |index: usize| [index / 196, index / 14 % 14, index % 14].map(|at| samples[at] as u64);
    let inputs = Vec::from_iter((0..14 * 14 * 14).map(pick));
    let rows = map_rows(
        rig,
        &rig.kernel_of(language_module!("intrinsics"), kernel),
        &inputs,
        reference([0; 3]).len(),
    );
    for (row, input) in rows.iter().zip(inputs) {
        columns.compare((kernel, input), row, &reference(input));
    }
}

fn integers_of_any_width_are_exact(rig: &Rig) {
    for bits in [5, 8, 16, 24, 32, 33, 63, 64] {
        check(rig, &format!("width_{bits}"), bits, |input| at_width(bits, input));
    }
}

fn at_width(bits: u32, input: [u64; 3]) -> Row {
    let [signed, unsigned] = ["signed", "unsigned"].map(|name| Integer { name, bits });
    let [a, b, c] = input.map(|it| unsigned.wrap(it.into()));
    let [sa, sb, sc] = input.map(|it| signed.wrap(it.into()));
    let divisor = if matches!(sb, 0 | -1) { 1 } else { sb };
    let (count, turn) = (input[2] % u64::from(bits), c % i128::from(bits));
    let side_by_side = (a as u128) << bits | b as u128;
    let checked =
        |name, ty: Integer, exact: i128| [(name, (ty.wrap(exact) != exact).into()), (name, exact)];
    let narrow = |results: &[(&'static str, i128)]| {
        Row::from_iter(results.iter().map(|&(name, value)| (name, unsigned.wrap(value) as u64)))
    };
    let arithmetic = narrow(&[
        ("+", a + b),
        ("-", a - b),
        ("*", sa * sb),
        ("~", !a),
        ("unsigned /", a / unsigned.wrap(divisor)),
        ("unsigned %", c % unsigned.wrap(divisor)),
        ("signed /", sa / divisor),
        ("signed %", sc % divisor),
        ("<<", a << count),
        ("unsigned >>", a >> count),
        ("signed >>", sa >> count),
        ("unsigned <", (a < b).into()),
        ("signed <", (sa < sb).into()),
    ]);
    let conversions = vec![
        ("sign extension", sa as u64),
        ("signed to float", (sa as f32).to_bits().into()),
        ("unsigned to float", (a as f32).to_bits().into()),
    ];
    let overflows = [
        checked("uadd.with.overflow", unsigned, a + b),
        checked("sadd.with.overflow", signed, sa + sb),
        checked("usub.with.overflow", unsigned, a - b),
        checked("ssub.with.overflow", signed, sa - sb),
        checked("umul.with.overflow", unsigned, a.wrapping_mul(b)),
        checked("smul.with.overflow", signed, sa * sb),
    ];
    let others = narrow(&[
        ("fshl", (side_by_side << turn >> bits) as i128),
        ("fshr", (side_by_side >> turn) as i128),
        ("abs", sa.abs()),
        ("bitreverse", a.reverse_bits() >> (128 - bits)),
        ("ctlz", (a.leading_zeros() + bits - 128).into()),
        ("cttz", a.trailing_zeros().min(bits).into()),
        ("ctpop", a.count_ones().into()),
        ("smin", sa.min(sb)),
        ("smax", sa.max(sb)),
        ("umin", a.min(b)),
        ("umax", a.max(b)),
        ("sadd.sat", signed.saturate(sa + sb)),
        ("ssub.sat", signed.saturate(sa - sb)),
        ("uadd.sat", unsigned.saturate(a + b)),
        ("usub.sat", unsigned.saturate(a - b)),
        ("scmp", (sa - sb).signum()),
        ("ucmp", (a - b).signum()),
        ("sshl.sat", signed.saturate(sa << count)),
        ("ushl.sat", unsigned.saturate(a << count)),
    ]);
    [arithmetic, conversions, narrow(overflows.as_flattened()), others].concat()
}

fn swaps_fills_and_reductions_are_exact(rig: &Rig) {
    check(rig, "others", 64, |all @ [a, b, c]| {
        let swapped = |value: u64, bytes: u32| value.swap_bytes() >> (64 - 8 * bytes);
        let filled = (0..b % 9).fold(0, |bytes, _| bytes << 8 | a & 0xff);
        let (signed, [x, y, z]) = (all.map(|it| it as i64), all.map(|it| f32::from(it as i8)));
        let float = |value: f32| u64::from(value.to_bits());
        let mut pair = [a, b].map(|it| f32::from_bits((it >> 32) as u32));
        pair.sort_by(f32::total_cmp);
        let [least, most] =
            pair.map(|it| if pair.iter().any(|it| it.is_nan()) { 1 } else { float(it) });
        vec![
            ("bswap of 16 bits", swapped(a, 2)),
            ("bswap of 32 bits", swapped(a, 4)),
            ("bswap of 64 bits", swapped(a, 8)),
            ("bswap of 48 bits", swapped(a, 6)),
            ("bswap of a vector", swapped(a >> 16, 2) << 16 | swapped(a, 2)),
            ("memset", filled),
            ("reduce.add", a.wrapping_add(b).wrapping_add(c)),
            ("reduce.mul", a.wrapping_mul(b).wrapping_mul(c)),
            ("reduce.and", a & b & c),
            ("reduce.or", a | b | c),
            ("reduce.xor", a ^ b ^ c),
            ("reduce.smin", signed.into_iter().fold(i64::MAX, i64::min) as u64),
            ("reduce.smax", signed.into_iter().fold(i64::MIN, i64::max) as u64),
            ("reduce.umin", a.min(b).min(c)),
            ("reduce.umax", a.max(b).max(c)),
            ("reduce.fmin", float(x.min(y).min(z))),
            ("reduce.fmax", float(x.max(y).max(z))),
            ("reduce.fadd", float(3.0 + x + y + z)),
            ("reduce.fmul", float(3.0 * x * y * z)),
            ("fma", float(x * y + z)),
            ("fmuladd", float(x * y + z)),
            ("maximum", most),
            ("minimum", least),
            ("is.fpclass of a subnormal half", (1..0x400).contains(&(a & 0x7fff)).into()),
        ]
    });
}

fn dot_products_are_exact(rig: &Rig) {
    check(rig, "dots", 64, |input| {
        let [a, b, c] = input.map(|it| i128::from(it >> 32));
        let dot = |bits, names: [&'static str; 2]| {
            let part =
                |word: i128, at, side: usize| Integer { name: names[side], bits }.wrap(word >> at);
            (0..32).step_by(bits as usize).map(|at| part(a, at, 0) * part(b, at, 1)).sum::<i128>()
        };
        let [int, uint, long] =
            [("int", 32), ("uint", 32), ("long", 64)].map(|(name, bits)| Integer { name, bits });
        let results = [
            ("signed", dot(8, ["char"; 2])),
            ("unsigned", dot(8, ["uchar"; 2])),
            ("mixed", dot(8, ["char", "uchar"])),
            ("signed, accumulated", int.saturate(dot(8, ["char"; 2]) + int.wrap(c))),
            ("unsigned, accumulated", uint.saturate(dot(8, ["uchar"; 2]) + c)),
            ("of shorts", long.saturate(dot(16, ["short", "ushort"]) + long.wrap(input[2].into()))),
        ];
        results.map(|(name, value)| (name, value as u64)).into()
    });
}

fn odd_widths_touch_only_their_own_bytes(rig: &Rig) {
    let mut parts = [u128::MAX; 6];
    parts[1] ^= 0x155 << 10 | 0x200 << 20 | 0x1ff << 30;
    parts[2] ^= 0x80 << 8 | 0x80 << 56;
    parts[3] ^= 0x12_3456;
    let data = rig.upload(parts.map(u128::to_le_bytes).as_flattened());
    Launch::new(&rig.kernel_of(language_module!("packed"), "packed"), &[1], args![&data])
        .on(&rig.queue);
    // The bits that are clear, since all others were set.
    let clear: [u128; 6] = [
        0xff_ffff << 8,
        0xaa << 10 | 0x380 << 20 | 0x3f << 30,
        0x82 | 0x80 << 8 | 0x80 << 56,
        0x12_3456 << 24,
        1 | (0xff_ffff ^ 0x45_6123) << 32 | 0xff_ffff_fffe << 64,
        0xffff_ffff,
    ];
    let expected = clear.map(|bits| (!bits).to_le_bytes());
    assert_same("the bytes", &rig.read::<u8>(&data), expected.as_flattened());
}
