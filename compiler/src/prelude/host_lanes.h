// Functions that have a quick way without branches for the usual arguments, and a slow way for all.
// The quick way gives NaN where it does not apply. gcc calls them a vector at a time, by the names
// of x86-64's vector function ABI, and a lane's result does not depend on the vector's width.

#define ONE_OPERAND(form, x) form(x, a)
#define TWO_OPERANDS(form, x) form(x, a), form(x, b)
#define DECLARED(type, name) type name
#define IN_LANE(lane, name) name[lane]
#define BY_NAME(unused, name) name
// If it were unrolled, it would not be vectorised.
#define EACH_LANE(lanes) _Pragma("GCC unroll 1") for (u64 i = 0; i < lanes; i++)

#define VECTOR_VERSION(symbol, lanes, type, operands, quick, slow)                           \
  typedef type symbol##_vector __attribute__((vector_size(lanes * sizeof(type))));           \
  typedef u64 symbol##_words __attribute__((vector_size(lanes * sizeof(type))));             \
  static __attribute__((used)) symbol##_vector symbol(operands(DECLARED, symbol##_vector)) { \
    symbol##_vector results;                                                                 \
    EACH_LANE(lanes) results[i] = quick(operands(IN_LANE, i));                               \
    symbol##_words are_nan = (symbol##_words)(results != results);                           \
    u64 any = 0;                                                                             \
    for (u32 i = 0; i < sizeof results / 8; i++) any |= are_nan[i];                          \
    if (__builtin_expect(!any, 1)) return results;                                           \
    EACH_LANE(lanes) if (is_nan(results[i])) results[i] = slow(operands(IN_LANE, i));        \
    return results;                                                                          \
  }

#define AVX512_VERSION(...)
  #ifdef __AVX512F__
  #undef AVX512_VERSION
  #define AVX512_VERSION VECTOR_VERSION
  #endif

// `sse`, `avx` and `avx512` are the lanes of each width, and `each` has a `v` for each operand.
#define LANEWISE(name, type, sse, avx, avx512, each, operands, quick, slow) \
  ROUTINE type name(operands(DECLARED, type)) { return slow(operands(BY_NAME, )); }
  #if defined(__AVX2__) && defined(__FMA__) && !defined(__clang__)
  #undef LANEWISE
  #define LANEWISE(name, type, sse, avx, avx512, each, operands, quick, slow)                   \
    type name(operands(DECLARED, type)) __attribute__((const, nothrow, simd("notinbranch")));   \
    static __attribute__((used)) type name##_alone(operands(DECLARED, type)) {                  \
      type result = quick(operands(BY_NAME, ));                                                 \
      return is_nan(result) ? slow(operands(BY_NAME, )) : result;                               \
    }                                                                                           \
    __asm__(".set " #name ", " #name "_alone");                                                 \
    VECTOR_VERSION(_ZGVbN##sse##each##_##name, sse, type, operands, quick, slow)                \
    VECTOR_VERSION(_ZGVdN##avx##each##_##name, avx, type, operands, quick, slow)                \
    AVX512_VERSION(_ZGVeN##avx512##each##_##name, avx512, type, operands, quick, slow)
  #endif

#define QUICK static inline __attribute__((always_inline))

LANEWISE(sin_f32, f32, 4, 8, 16, v, ONE_OPERAND, quick_sin_f32, any_sin)
LANEWISE(cos_f32, f32, 4, 8, 16, v, ONE_OPERAND, quick_cos_f32, any_cos)
LANEWISE(pow_f32, f32, 4, 8, 16, vv, TWO_OPERANDS, quick_pow_f32, __builtin_powf)
LANEWISE(sin_f64, f64, 2, 4, 8, v, ONE_OPERAND, quick_sin_f64, __builtin_sin)
LANEWISE(cos_f64, f64, 2, 4, 8, v, ONE_OPERAND, quick_cos_f64, __builtin_cos)
LANEWISE(exp_f64, f64, 2, 4, 8, v, ONE_OPERAND, quick_exp, __builtin_exp)
LANEWISE(log_f64, f64, 2, 4, 8, v, ONE_OPERAND, quick_log, __builtin_log)
LANEWISE(pow_f64, f64, 2, 4, 8, vv, TWO_OPERANDS, quick_pow_f64, __builtin_pow)

// With this added, a number is rounded to a whole one, which is in the low bits.
#define ROUNDER_f32 0x1.8p23f
#define ROUNDER_f64 0x1.8p52

// The parts add up to a quarter turn, with three times the type's precision.
#define QUARTER_TURN_f32(part) ((f32[]){0x1.921fb6p0f, -0x1.777a5cp-25f, -0x1.ee59dap-50f})[part]
#define QUARTER_TURN_f64(part) ((f64[]){0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110})[part]

// Taylor's series in the square, without their first terms, for an eighth of a turn.
#define sine_tail_f32(s) fma_f32(fma_f32(fma_f32(1.f / 362880, s, -1.f / 5040), s, 1.f / 120), s, -1.f / 6)
#define cosine_tail_f32(s) fma_f32(fma_f32(fma_f32(-1.f / 3628800, s, 1.f / 40320), s, -1.f / 720), s, 1.f / 24)
#define sine_tail_f64(s) \
  SERIES_7(s, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880, -1. / 39916800, 1. / 6227020800, mad_f64(s, 1. / 355687428096000, -1. / 1307674368000))
#define cosine_tail_f64(s) \
  SERIES_7(s, 1. / 24, -1. / 720, 1. / 40320, -1. / 3628800, 1. / 479001600, -1. / 87178291200, 1. / 20922789888000)

// The sine of `size` and so many more quarter turns. What is left of the angle is `x + low`.
QUICK T turned_sine_T(T size, U extra_quarters) {
  T rounded = fma_T(size, (T)(2 / PI), ROUNDER_T), back = ROUNDER_T - rounded;
  U quarters = to_bits_T(rounded) + extra_quarters;
  T rough = fma_T(back, QUARTER_TURN_T(0), size), fine = back * QUARTER_TURN_T(1), x = rough + fine;
  T finest = fma_T(back, QUARTER_TURN_T(2), fma_T(back, QUARTER_TURN_T(1), -fine));
  T low = rough - x + fine + finest, square = x * x;
  T sine = x + fma_T(x * square, sine_tail_T(square), low);
  T cosine = 1 + fma_T(square, fma_T(square, cosine_tail_T(square), (T)-0.5), -x * low);
  T result = from_bits_T(to_bits_T(quarters & 1 ? cosine : sine) ^ (quarters >> 1 << (8 * sizeof(T) - 1)));
  return size < (sizeof(T) == 4 ? 0x1p14f : 0x1p28f) ? result : NAN_T;
}

QUICK T quick_sin_T(T a) { return from_bits_T(to_bits_T(turned_sine_T(fabs_T(a), 0)) ^ (to_bits_T(a) & SIGN_T)); }
QUICK T quick_cos_T(T a) { return turned_sine_T(fabs_T(a), 1); }

QUICK f32 quick_pow_f32(f32 a, f32 b) {
  f32 power = wide_exp2_less(b * positive_log2(a), 0);
  return (a > 0) & (a < INFINITY_f32) ? power : NAN_f32;
}

// What LN_2 lacks.
#define LN_2_LOW 0x1.abc9e3b39803fp-56

// e to the power of `a + low`.
QUICK f64 quick_exp_of_sum(f64 a, f64 low) {
  f64 rounded = fma_f64(a, 1 / LN_2, ROUNDER_f64), back = ROUNDER_f64 - rounded;
  f64 x = fma_f64(back, LN_2, a), lead = 1 + x;
  f64 last = SERIES_7(x, 1. / 5040, 1. / 40320, 1. / 362880, 1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800);
  f64 tail = x * x * mad_f64(x, SERIES_4(x, 1. / 6, 1. / 24, 1. / 120, mad_f64(x, last, 1. / 720)), 0.5);
  f64 fraction = lead + (fma_f64(fma_f64(back, LN_2_LOW, low), lead + tail, 1 - lead + x) + tail);
  f64 power = from_bits_f64(to_bits_f64(fraction) + (to_bits_f64(rounded) << 52));
  return fabs_f64(a) < 700 ? power : NAN_f64;
}

QUICK f64 quick_exp(f64 a) { return quick_exp_of_sum(a, 0); }

// The logarithm is the result plus `*low`. As in `positive_log2`, the fraction's is 2 atanh(x).
QUICK f64 quick_log_in_parts(f64 a, f64 *low, i32 is_for_a_power) {
  f64 exponent, fraction = near_one(a, &exponent), less = fraction - 1, inverse = 1 / (fraction + 1);
  f64 x = less * inverse, x_low = fma_f64(-x, less, fma_f64(-2, x, less)) * inverse, square = x * x;
  f64 last = SERIES_4(square, 2. / 17, 2. / 19, 2. / 21, is_for_a_power ? mad_f64(square, 2. / 25, 2. / 23) : 0);
  f64 series = SERIES_7(square, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15, last);
  f64 whole = exponent * LN_2, sum = whole + 2 * x, cube = square * x;
  f64 rest = (whole - sum + 2 * x) + fma_f64(exponent, LN_2_LOW, fma_f64(exponent, LN_2, -whole));
  if (is_for_a_power) {
    // The power magnifies the error, so the cubic term needs twice the precision too.
    f64 cube_low = fma_f64(fma_f64(x, x, -square), x, fma_f64(square, x, -cube));
    f64 cubic = cube * (2. / 3), before = sum;
    f64 cubic_low = fma_f64(cube_low, 2. / 3, fma_f64(cube, 0x1.5555555555555p-55, fma_f64(cube, 2. / 3, -cubic)));
    sum += cubic;
    rest += (before - sum + cubic) + cubic_low;
    rest += fma_f64(cube * square, series, 2 * x_low * fma_f64(square, 1 + square, 1));
  } else {
    rest += fma_f64(cube, mad_f64(square, series, 2. / 3), 2 * x_low);
  }
  f64 high = sum + rest;
  *low = sum - high + rest;
  return (a >= 0x1p-1022) & (a < INFINITY_f64) ? high : NAN_f64;
}

QUICK f64 quick_log(f64 a) {
  f64 low;
  return quick_log_in_parts(a, &low, 0);
}

QUICK f64 quick_pow_f64(f64 a, f64 b) {
  f64 low, high = quick_log_in_parts(a, &low, 1), product = b * high;
  return quick_exp_of_sum(product, fma_f64(b, low, fma_f64(b, high, -product)));
}
