#define T float
#define T3 float3
#define BITS uint
#include "math.h"

// The functions that may trade accuracy for speed, which only floats have.
#define APPROXIMATIONS(kind)                                                                     \
    PUT(kind##_cos(a)); PUT(kind##_sin(a)); PUT(kind##_tan(a));                                  \
    PUT(kind##_exp(a)); PUT(kind##_exp2(a)); PUT(kind##_exp10(a));                               \
    PUT(kind##_log(a)); PUT(kind##_log2(a)); PUT(kind##_log10(a));                               \
    PUT(kind##_sqrt(a)); PUT(kind##_rsqrt(a)); PUT(kind##_recip(a));                             \
    PUT(kind##_divide(a, b)); PUT(kind##_powr(a, b))

kernel void approximations(global ulong *out, global const ulong *in, uint results) {
    float a = INPUT(0), b = INPUT(1), c = INPUT(2);
    float3 u = (float3)(a, b, c);
    out += get_global_id(0) * results;
    APPROXIMATIONS(half);
    APPROXIMATIONS(native);
    PUT(fast_length(u)); PUT(fast_distance(u, u.zxy)); PUT(fast_normalize(u).y);
}
