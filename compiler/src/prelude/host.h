// The host: GNU C, with the C library's mathematics, except what `host_math.h` and `host_lanes.h` have.

#define ROUTINE static inline
#define FUNCTION static
#define EXPORTED(...) __VA_ARGS__;
#define CONSTANT static const

// Each of gcc and clang ignores the attributes that only the other has.
#define LIGHTLY_OPTIMISED __attribute__((optimize("O1")))
#define UNOPTIMISED __attribute__((optimize("O0"), optnone))

#define assume_aligned(address, bytes) (address)
// GCC does not follow an index through a conversion to signed. As a macro, it would also fold a
// base into each offset from it, and then run out of registers.
ROUTINE ptr element(ptr base, u64 index, u64 stride) { return base + index * stride; }

// A work-group is one thread, so only other groups need a fence.
#define memory_fence(reach, sequential) \
  ((reach) < DEVICE_REACH ? (void)0 : __atomic_thread_fence((sequential) ? __ATOMIC_SEQ_CST : __ATOMIC_ACQ_REL))

// A GPU gives some value for these, where a CPU would end the process.
#define u_divisor(b) ((b) + ((b) == 0))
#define s_divisor_T(a, b) (((b) == 0) | (((a) == S_MIN_T) & ((b) == ONES_T)) ? 1 : (S)(b))
#define u_div_T(a, b) (T)((a) / u_divisor(b))
#define u_rem_T(a, b) (T)((a) % u_divisor(b))
#define s_div_T(a, b) (T)((S)(a) / s_divisor_T(a, b))
#define s_rem_T(a, b) (T)((S)(a) % s_divisor_T(a, b))

#define NAME_f32(name) name##f
#define NAME_f64(name) name
#define LIBRARY(ours, result, theirs, parameters, arguments) \
  result theirs parameters __attribute__((const));           \
  ROUTINE result ours parameters { return theirs arguments; }

// The library's are calls, which keep a loop from being vectorised.
ROUTINE T fmin_T(T a, T b) { return (a < b) | is_nan(b) ? a : b; }
ROUTINE T fmax_T(T a, T b) { return (a > b) | is_nan(b) ? a : b; }

ROUTINE T mad_T(T a, T b, T c) {
  #if defined(__FMA__) || defined(__FP_FAST_FMA) || defined(__ARM_FEATURE_FMA)
  return fma_T(a, b, c);
  #else
  return a * b + c;
  #endif
}

#define rsqrt_T(a) (1 / sqrt_T(a))

// glibc's is off by up to 4 units, and OpenCL allows 2. One Newton step mends it.
ROUTINE f64 cbrt_f64(f64 a) {
  f64 root = __builtin_cbrt(a);
  return a == 0 || !is_finite_f64(a) ? root : root + (a / (root * root) - root) / 3;
}

// Halves and whole numbers are taken off exactly, leaving at most a quarter.
ROUTINE f64 sine_of_turns(f64 size, i32 extra_quarters) {
  f64 reduced = fmod_f64(size, 2), quarters = rint_f64(2 * reduced), rest = (reduced - quarters / 2) * PI;
  if (is_nan(reduced)) return reduced;
  i32 quadrant = (i32)quarters + extra_quarters;
  f64 sine = quadrant & 1 ? cos_f64(rest) : sin_f64(rest);
  return quadrant & 2 ? 0 - sine : sine;
}

#define sinpi_T(a) (T)(copysign_f64(1, a) * sine_of_turns(fabs_f64(a), 0))
#define cospi_T(a) (T)sine_of_turns(fabs_f64(a), 1)
