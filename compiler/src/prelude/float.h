// Floats: comparing, classifying, rounding and converting.

#define SIGN_T S_MIN_U
#define INFINITE_f16 0x7c00u
#define INFINITE_bf16 0x7f80u
#define INFINITE_f32 0x7f800000u
#define INFINITE_f64 0x7ff0000000000000ull
#define NAN_T from_bits_T(S_MAX_U)
#define INFINITY_T from_bits_T(INFINITE_T)

#define divide_T(a, b) ((a) / (b))
#define less_or_greater(a, b) (((a) < (b)) | ((a) > (b)))
#define not_less_or_greater(a, b) (!less_or_greater(a, b))
#define not_less(a, b) (!((a) < (b)))
#define not_at_most(a, b) (!((a) <= (b)))
#define not_greater(a, b) (!((a) > (b)))
#define not_at_least(a, b) (!((a) >= (b)))
#define is_nan(a) ((a) != (a))
#define unordered(a, b) (is_nan(a) | is_nan(b))
#define ordered(a, b) (!unordered(a, b))
#define is_infinite_T(a) (fabs_T(a) == INFINITY_T)
#define is_finite_T(a) (fabs_T(a) < INFINITY_T)
#define is_negative_T(a) ((S)to_bits_T(a) < 0)

ROUTINE flag is_normal_T(T a) {
  U exponent = to_bits_T(a) & INFINITE_T;
  return exponent != 0 && exponent != INFINITE_T;
}

// LLVM's classes, from bit 0: two of NaN, then from negative infinity up to positive infinity.
ROUTINE flag is_class_T(T a, u32 classes) {
  U bits = to_bits_T(a) & S_MAX_U, quiet = (INFINITE_T >> 1) & ~INFINITE_T;
  u32 size = bits == 0 ? 0 : bits == INFINITE_T ? 3 : is_normal_T(a) ? 2 : 1;
  return classes >> (bits > INFINITE_T ? (bits & quiet) != 0 : is_negative_T(a) ? 5 - size : 6 + size) & 1;
}

#define widen_T(a) (a)
#define narrow_T(a) (a)

// Shifted into a float's place, a half is right but for its exponent's bias.
ROUTINE f32 widen_f16(f16 half) {
  u32 shifted = (half & 0x7fffu) << 13;
  u32 finite = to_bits_f32(from_bits_f32(shifted) * 0x1p112f);
  return from_bits_f32((shifted >= 0x7c00u << 13 ? shifted | INFINITE_f32 : finite) | (half & 0x8000u) << 16);
}

ROUTINE f16 narrow_f16(f32 value) {
  u32 bits = to_bits_f32(value), size = bits & 0x7fffffffu;
  u32 normal = (size - (112u << 23) + 0xfffu + (size >> 13 & 1)) >> 13;
  // Adding 0.5 rounds to a multiple of 2^-24, which is a subnormal half's unit.
  u32 subnormal = to_bits_f32(from_bits_f32(size) + 0.5f) - to_bits_f32(0.5f);
  u32 half = size < 113u << 23 ? subnormal : size > INFINITE_f32 ? 0x7e00u : u_min_u32(normal, INFINITE_f16);
  return half | (bits >> 16 & 0x8000u);
}

#define widen_bf16(half) from_bits_f32((u32)(half) << 16)

ROUTINE bf16 narrow_bf16(f32 value) {
  u32 bits = to_bits_f32(value);
  return is_nan(value) ? bits >> 16 | 0x40 : (bits + 0x7fffu + (bits >> 16 & 1)) >> 16;
}

// Which side of the exact value a rounded one lies on: -1, 0 or 1.
#define f_error(exact, rounded) (((rounded) > (exact)) - ((rounded) < (exact)))
#define u_error_T(exact, rounded) ((rounded) >= 0x1p64 ? 1 : f_error((u64)(exact), (u64)(rounded)))
#define s_error_T(exact, rounded) ((rounded) >= 0x1p63 ? 1 : (rounded) < -0x1p63 ? -1 : f_error((i64)(S)(exact), (i64)(rounded)))

// Turns a rounding to nearest into one toward zero (mode 1), up (2) or down (3).
ROUTINE T redirect_T(T nearest, i32 error, u32 mode) {
  flag negative = is_negative_T(nearest), up = mode == 2 || (mode == 1 && negative);
  flag wrong = up ? error < 0 : error > 0;
  return wrong ? from_bits_T(to_bits_T(nearest) + (up == negative ? -1 : 1)) : nearest;
}

// The last bit remembers that something was lost, so a second rounding is still correct.
ROUTINE f32 round_to_odd(f64 exact) {
  f32 nearest = (f32)exact;
  i32 error = f_error(exact, nearest);
  return from_bits_f32(to_bits_f32(redirect_f32(nearest, error, 1)) | (error != 0));
}

#define s_truncate_T(a) (T)(i32)(a)
#define s_truncate_u64(a) (u64)(i64)(a)
#define u_truncate_T(a) (T)(i32)(a)
#define u_truncate_u32(a) (u32)(a)
#define u_truncate_u64(a) (u64)(a)
#define s_saturate_T(a) (is_nan(a) ? 0 : (a) >= (f32)S_MIN_T ? S_MAX_T : (a) <= -(f32)S_MIN_T ? S_MIN_T : s_truncate_T(a))
#define u_saturate_T(a) (!((a) > 0) ? 0 : (a) >= 2 * (f32)S_MIN_T ? ONES_T : u_truncate_T(a))

ROUTINE T nextafter_T(T from, T toward) {
  W a = widen_T(from), b = widen_T(toward);
  if (unordered(a, b)) return narrow_T(a + b);
  if (a == b) return toward;
  if (a == 0) return from_bits_T((to_bits_T(toward) & SIGN_T) | 1);
  return from_bits_T(to_bits_T(from) + ((a < b) == (a > 0) ? 1 : -1));
}

// A tiny negative value would round up to 1, which is out of range.
ROUTINE T fract_T(T value) {
  W a = widen_T(value);
  T fraction = narrow_T(a == 0 || is_infinite_W(a) ? copysign_W(0, a) : a - floor_W(a));
  return widen_T(fraction) == 1 ? from_bits_T(to_bits_T(fraction) - 1) : fraction;
}

// For halves. A double holds their product exactly.
#define fma_T(a, b, c) narrow_T(round_to_odd((f64)widen_T(a) * widen_T(b) + widen_T(c)))
