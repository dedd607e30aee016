// The host's common functions of a float. Unlike calls to the C library, these are vectorised:
// they have no branches and no tables. They compute in doubles, whose range and precision make a
// Taylor series and one last rounding enough.

#define LN_2 0.69314718055994530942
#define LN_10 2.30258509299404568402

// Horner's rule.
#define SERIES_4(x, a, b, c, d) mad_f64(mad_f64(mad_f64(d, x, c), x, b), x, a)
#define SERIES_7(x, a, b, c, d, e, f, g) SERIES_4(x, a, b, c, SERIES_4(x, d, e, f, g))

ROUTINE f64 off_whole(f64 a) { return a - rint_f64(a); }

// An angle's size in turns, from -1/2 to 1/2. The numbers add up to 1 / 2pi. All but the last
// have 28 bits, so their products are exact, and the largest float loses nothing.
ROUTINE f64 in_turns(f32 angle) {
  f64 size = fabs_f32(angle), turns = off_whole(size * 0xa2f9836p-30);
  turns = off_whole(mad_f64(size, 0xe4e4415p-58, turns));
  turns = off_whole(mad_f64(size, 0x29fc275p-86, turns));
  turns = off_whole(mad_f64(size, 0x7d1f534p-114, turns));
  turns = off_whole(mad_f64(size, 0xddc0db6p-142, turns));
  return mad_f64(size, 0x295993c439041p-194, turns);
}

// For up to a quarter of a turn either way.
ROUTINE f64 near_sine(f64 turns) {
  f64 x = turns * (2 * PI), square = x * x;
  return x * SERIES_7(square, 1, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880, -1. / 39916800, 1. / 6227020800);
}

ROUTINE f64 wide_sine(f64 turns) {
  f64 size = fabs_f64(turns), rest = 0.5 - size;
  return near_sine(size < rest ? size : rest) * copysign_f64(1, turns);
}

#define wide_cosine(turns) near_sine(0.25 - fabs_f64(turns))

ROUTINE f32 any_sin(f32 a) { return (f32)wide_sine(in_turns(a)) * copysign_f32(1, a); }
ROUTINE f32 any_cos(f32 a) { return wide_cosine(in_turns(a)); }

ROUTINE f32 tan_f32(f32 a) {
  f64 turns = in_turns(a);
  return (f32)(wide_sine(turns) / wide_cosine(turns)) * copysign_f32(1, a);
}

// With this added, a small whole number is in a double's low bits, with an exponent's bias.
#define AS_EXPONENT (0x1p52 + 1023)

// 2^a - offset. Past 200, a float has long overflowed or underflowed.
ROUTINE f64 wide_exp2_less(f64 a, f64 offset) {
  a = fabs_f64(a) > 200 ? copysign_f64(200, a) : a;
  f64 scale = from_bits_f64(to_bits_f64(rint_f64(a) + AS_EXPONENT) << 52), x = off_whole(a) * LN_2;
  f64 rest = SERIES_7(x, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320);
  return mad_f64(scale, mad_f64(x * x, rest, x), scale - offset);
}

#define wide_exp_less(a, offset) wide_exp2_less((a) * (1 / LN_2), offset)

ROUTINE f32 exp_f32(f32 a) { return wide_exp_less(a, 0); }
ROUTINE f32 exp2_f32(f32 a) { return wide_exp2_less(a, 0); }
ROUTINE f32 exp10_f32(f32 a) { return wide_exp2_less(a * (LN_10 / LN_2), 0); }
ROUTINE f32 expm1_f32(f32 a) { return copysign_f32(wide_exp_less(a, 1), a); }

ROUTINE f32 sinh_f32(f32 a) {
  f64 grown = wide_exp_less(fabs_f32(a), 1);
  return copysign_f32((grown + grown / (grown + 1)) / 2, a);
}

ROUTINE f32 cosh_f32(f32 a) {
  f64 power = wide_exp_less(a, 0);
  return (power + 1 / power) / 2;
}

ROUTINE f32 tanh_f32(f32 a) {
  f64 grown = wide_exp_less(2 * fabs_f32(a), 1);
  return copysign_f32(grown / (grown + 2), a);
}

// A normal, positive `a` is 2^`exponent` times this, which is between the square roots of 1/2 and 2.
ROUTINE f64 near_one(f64 a, f64 *exponent) {
  u64 least = to_bits_f64(0.70710678118654752440), moved = to_bits_f64(a) + (to_bits_f64(1) - least);
  *exponent = from_bits_f64(moved >> 52 | to_bits_f64(0x1p52)) - AS_EXPONENT;
  return from_bits_f64((moved & low_bits(52)) + least);
}

// The fraction's logarithm is 2 atanh(x). No float is subnormal as a double.
ROUTINE f64 positive_log2(f64 a) {
  f64 exponent, fraction = near_one(a, &exponent), x = (fraction - 1) / (fraction + 1);
  f64 rest = SERIES_7(x * x, 1, 1. / 3, 1. / 5, 1. / 7, 1. / 9, 1. / 11, 1. / 13);
  return mad_f64(x * (2 / LN_2), rest, exponent);
}

ROUTINE f64 wide_log2(f64 a) {
  f64 usual = positive_log2(a), special = a == 0 ? -INFINITY_f64 : a < 0 ? NAN_f64 : a;
  return (a > 0) & (a < INFINITY_f64) ? usual : special;
}

ROUTINE f32 log_f32(f32 a) { return wide_log2(a) * LN_2; }
ROUTINE f32 log2_f32(f32 a) { return wide_log2(a); }
ROUTINE f32 log10_f32(f32 a) { return wide_log2(a) * (LN_2 / LN_10); }
// The sum is exact, but for an `a` that is its own answer.
ROUTINE f32 log1p_f32(f32 a) { return fabs_f32(a) < 0x1p-26f ? a : (f32)(wide_log2(1.0 + a) * LN_2); }
