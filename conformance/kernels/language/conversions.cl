// Conversions from each type. `cases/conversion.rs` lists them in the same order.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define PUT(value) *out++ = (value)
#define SATURATE(mode, x)                                                                        \
    PUT(convert_char_sat##mode(x)); PUT(convert_uchar_sat##mode(x));                             \
    PUT(convert_short_sat##mode(x)); PUT(convert_ushort_sat##mode(x));                           \
    PUT(convert_int_sat##mode(x)); PUT(convert_uint_sat##mode(x));                               \
    PUT(convert_long_sat##mode(x)); PUT(convert_ulong_sat##mode(x))
// Without saturation, a value out of range has no defined result.
#define PLAIN_AS(T, least, most, mode, x) PUT(convert_##T##mode(x > (double)least && x < (double)most ? x : 0))
#define PLAIN(mode, x)                                                                           \
    PLAIN_AS(char, CHAR_MIN, CHAR_MAX, mode, x); PLAIN_AS(uchar, 0, UCHAR_MAX, mode, x);         \
    PLAIN_AS(short, SHRT_MIN, SHRT_MAX, mode, x); PLAIN_AS(ushort, 0, USHRT_MAX, mode, x);       \
    PLAIN_AS(int, INT_MIN, INT_MAX, mode, x); PLAIN_AS(uint, 0, UINT_MAX, mode, x);              \
    PLAIN_AS(long, LONG_MIN, LONG_MAX, mode, x); PLAIN_AS(ulong, 0, ULONG_MAX, mode, x)
#define TO_FLOATS(mode, x) PUT(as_uint(convert_float##mode(x))); PUT(as_ulong(convert_double##mode(x)))
#define TO_HALF(mode, x) PUT(as_ushort(convert_half##mode(x)))
#define STORE_HALF(mode, x) *out = 0; vstore_half##mode(x, 0, (global half *)out++)
#define EACH_MODE(step, x) step(_rte, x); step(_rtz, x); step(_rtp, x); step(_rtn, x)

#define FROM_INTEGER(T)                                                                          \
    kernel void from_##T(global ulong *out, global const ulong *in, uint results) {              \
        T x = in[get_global_id(0)];                                                              \
        out += get_global_id(0) * results;                                                       \
        SATURATE(, x);                                                                           \
        EACH_MODE(TO_FLOATS, x);                                                                 \
        EACH_MODE(TO_HALF, x);                                                                   \
    }

#define FROM_FLOAT(T, BITS, WIDE)                                                                \
    kernel void from_##T(global ulong *out, global const ulong *in, uint results) {              \
        T x = as_##T((BITS)in[get_global_id(0)]);                                                \
        out += get_global_id(0) * results;                                                       \
        EACH_MODE(SATURATE, x);                                                                  \
        EACH_MODE(PLAIN, x);                                                                     \
        EACH_MODE(TO_FLOATS, x);                                                                 \
        EACH_MODE(TO_HALF, x);                                                                   \
        EACH_MODE(STORE_HALF, (WIDE)x);                                                          \
    }

FROM_INTEGER(char)
FROM_INTEGER(uchar)
FROM_INTEGER(short)
FROM_INTEGER(ushort)
FROM_INTEGER(int)
FROM_INTEGER(uint)
FROM_INTEGER(long)
FROM_INTEGER(ulong)
FROM_FLOAT(half, ushort, float)
FROM_FLOAT(float, uint, float)
FROM_FLOAT(double, ulong, double)
