// OpenCL's mathematical functions, for f32 and f64.

// Those that each target's own library has, with the same special cases and enough accuracy.
UNARY_T(acos_T, acos)
UNARY_T(acosh_T, acosh)
UNARY_T(asin_T, asin)
UNARY_T(asinh_T, asinh)
UNARY_T(atan_T, atan)
UNARY_T(atanh_T, atanh)
UNARY_T(cbrt_T, cbrt)
UNARY_T(ceil_T, ceil)
UNARY_T(cos_T, cos)
UNARY_T(cosh_T, cosh)
UNARY_T(cospi_T, cospi)
UNARY_T(erf_T, erf)
UNARY_T(erfc_T, erfc)
UNARY_T(exp_T, exp)
UNARY_T(exp2_T, exp2)
UNARY_T(exp10_T, exp10)
UNARY_T(expm1_T, expm1)
UNARY_T(fabs_T, fabs)
UNARY_T(floor_T, floor)
UNARY_T(lgamma_T, lgamma)
UNARY_T(log_T, log)
UNARY_T(log2_T, log2)
UNARY_T(log10_T, log10)
UNARY_T(log1p_T, log1p)
UNARY_T(logb_T, logb)
UNARY_T(rint_T, rint)
UNARY_T(round_T, round)
UNARY_T(rsqrt_T, rsqrt)
UNARY_T(sin_T, sin)
UNARY_T(sinh_T, sinh)
UNARY_T(sinpi_T, sinpi)
UNARY_T(sqrt_T, sqrt)
UNARY_T(tan_T, tan)
UNARY_T(tanh_T, tanh)
UNARY_T(tgamma_T, tgamma)
UNARY_T(trunc_T, trunc)
BINARY_T(atan2_T, atan2)
BINARY_T(copysign_T, copysign)
BINARY_T(fdim_T, fdim)
BINARY_T(fmax_T, fmax)
BINARY_T(fmin_T, fmin)
BINARY_T(fmod_T, fmod)
BINARY_T(hypot_T, hypot)
BINARY_T(pow_T, pow)
BINARY_T(remainder_T, remainder)
LIBRARY(ldexp_T, T, NAME_T(ldexp), (T a, i32 n), (a, n))
LIBRARY(raw_ilogb_T, i32, NAME_T(ilogb), (T a), (a))
LIBRARY(fma_f32, f32, NAME_f32(fma), (f32 a, f32 b, f32 c), (a, b, c))
LIBRARY(fma_f64, f64, NAME_f64(fma), (f64 a, f64 b, f64 c), (a, b, c))

#define UNARY_T(ours, theirs) LIBRARY(ours, T, NAME_T(theirs), (T a), (a))
#define BINARY_T(ours, theirs) LIBRARY(ours, T, NAME_T(theirs), (T a, T b), (a, b))

#define PI 3.14159265358979323846
#define acospi_T(a) (acos_T(a) / (T)PI)
#define asinpi_T(a) (asin_T(a) / (T)PI)
#define atanpi_T(a) (atan_T(a) / (T)PI)
#define atan2pi_T(a, b) (atan2_T(a, b) / (T)PI)
#define tanpi_T(a) (sinpi_T(a) / (cospi_T(a) + (T)0))
#define degrees_T(a) ((a) * (T)(180 / PI))
#define radians_T(a) ((a) * (T)(PI / 180))

#define mad_T(a, b, c) fma_T(a, b, c)
#define recip_T(a) (1 / (a))
#define mix_T(a, b, share) mad_T((b) - (a), share, a)
#define fclamp_T(a, least, most) fmin_T(fmax_T(a, least), most)
#define step_T(edge, a) ((a) < (edge) ? (T)0 : (T)1)
#define sign_T(a) (is_nan(a) ? (T)0 : (a) == 0 ? (a) : copysign_T(1, a))
#define maxmag_T(a, b) (fabs_T(a) > fabs_T(b) ? (a) : fabs_T(b) > fabs_T(a) ? (b) : fmax_T(a, b))
#define minmag_T(a, b) (fabs_T(a) < fabs_T(b) ? (a) : fabs_T(b) < fabs_T(a) ? (b) : fmin_T(a, b))
#define modf_T(a) copysign_T(is_infinite_T(a) ? 0 : (a) - trunc_T(a), a)

// These keep a NaN, and take -0 as less than +0.
#define maximum_T(a, b) (unordered(a, b) ? (a) + (b) : (a) > (b) || ((a) == (b) && is_negative_T(b)) ? (a) : (b))
#define minimum_T(a, b) (unordered(a, b) ? (a) + (b) : (a) < (b) || ((a) == (b) && is_negative_T(a)) ? (a) : (b))

ROUTINE T smoothstep_T(T start, T end, T a) {
  T share = fclamp_T((a - start) / (end - start), 0, 1);
  return share * share * (3 - 2 * share);
}

// The remainder with the sign of the divisor.
ROUTINE T f_mod_T(T a, T b) {
  T rest = fmod_T(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : copysign_T(rest, b);
}

// Libraries differ on zero and NaN.
#define ilogb_T(a) ((a) == 0 ? S_MIN_u32 : is_finite_T(a) ? raw_ilogb_T(a) : S_MAX_u32)
#define frexp_exponent_T(a) ((a) != 0 && is_finite_T(a) ? raw_ilogb_T(a) + 1 : 0)
#define frexp_fraction_T(a) ldexp_T(a, -frexp_exponent_T(a))

// OpenCL wants seven bits of the quotient, and C promises three.
ROUTINE i32 remquo_quotient_T(T a, T b) {
  T divisor = fabs_T(b), reduced = fmod_T(fabs_T(a), 128 * divisor);
  T quotient = rint_T(reduced / divisor - remainder_T(reduced, divisor) / divisor);
  i32 bits = is_nan(quotient) ? 0 : (i32)quotient & 127;
  return is_negative_T(a) != is_negative_T(b) ? -bits : bits;
}

ROUTINE i32 gamma_sign_T(T a) {
  if (a > 0) return 1;
  return a == floor_T(a) || is_nan(a) ? 0 : fmod_T(floor_T(a), 2) == 0 ? 1 : -1;
}

// A float cannot hold every exponent.
#define pown_T(a, n) (T)pow_f64(a, (i32)(n))

ROUTINE T powr_T(T a, T b) {
  flag undefined = a == 1 ? is_infinite_T(b) : b == 0 && (a == 0 || is_infinite_T(a));
  return a < 0 || unordered(a, b) || undefined ? NAN_T : pow_T(fabs_T(a), b);
}

// 1/n is rounded, and a large logarithm magnifies that; the second term puts it back.
ROUTINE T rootn_T(T a, i32 n) {
  if (n == 0 || (a < 0 && n % 2 == 0)) return NAN_T;
  f64 size = fabs_f64(a), power = 1.0 / n, root = pow_f64(size, power);
  if (root != 0 && is_finite_f64(root)) root += root * (fma_f64(-power, n, 1) / n * log_f64(size));
  return n % 2 ? copysign_T(root, a) : (T)root;
}

// The parts of the geometric functions. `largest` is the size of the vector's largest element.
#define cross_term(a, b, c, d) ((a) * (b) - (c) * (d))
#define scale_length_T(a, largest) ldexp_T(a, -frexp_exponent_T(largest))
#define scale_direction_T(a, largest) (!is_infinite_T(largest) ? scale_length_T(a, largest) : is_infinite_T(a) ? copysign_T(1, a) : 0 * (a))
#define over_length(a, length) ((length) == 0 ? (a) : (a) / (length))

// A target may have faster ones.
#define native_cos_T(a) cos_T(a)
#define native_exp_T(a) exp_T(a)
#define native_exp2_T(a) exp2_T(a)
#define native_exp10_T(a) exp10_T(a)
#define native_log_T(a) log_T(a)
#define native_log2_T(a) log2_T(a)
#define native_log10_T(a) log10_T(a)
#define native_recip_T(a) recip_T(a)
#define native_rsqrt_T(a) rsqrt_T(a)
#define native_sin_T(a) sin_T(a)
#define native_sqrt_T(a) sqrt_T(a)
#define native_tan_T(a) tan_T(a)
#define native_tanh_T(a) tanh_T(a)
#define loose_sqrt_T(a) sqrt_T(a)
#define loose_divide_T(a, b) divide_T(a, b)
#define native_divide_T(a, b) divide_T(a, b)
#define native_powr_T(a, b) powr_T(a, b)

// Unlike `powr`, it takes a negative number to a whole power.
ROUTINE T native_pow_T(T a, T b) {
  T size = b == 0 ? 1 : native_powr_T(fabs_T(a), b);
  return a < 0 && rint_T(b / 2) != b / 2 ? -size : size;
}
