// Conversions from each type. `cases/conversion.rs` lists them in the same order.
#define PUT(value) *out++ = (value)
#define SATURATE(mode, x)                                                                        \
    PUT(convert_char_sat##mode(x)); PUT(convert_uchar_sat##mode(x));                             \
    PUT(convert_short_sat##mode(x)); PUT(convert_ushort_sat##mode(x));                           \
    PUT(convert_int_sat##mode(x)); PUT(convert_uint_sat##mode(x));                               \
    PUT(convert_long_sat##mode(x)); PUT(convert_ulong_sat##mode(x))
#define TO_FLOATS(mode, x) PUT(as_uint(convert_float##mode(x))); PUT(as_ulong(convert_double##mode(x)))
#define TO_HALF(mode, x) *out = 0; vstore_half##mode(x, 0, (global half *)out++)
#define EACH_MODE(step, x) step(_rte, x); step(_rtz, x); step(_rtp, x); step(_rtn, x)

#define FROM_INTEGER(T)                                                                          \
    kernel void from_##T(global ulong *out, global const ulong *in, uint results) {              \
        T x = in[get_global_id(0)];                                                              \
        out += get_global_id(0) * results;                                                       \
        SATURATE(, x);                                                                           \
        EACH_MODE(TO_FLOATS, x);                                                                 \
    }

#define FROM_FLOAT(T, BITS)                                                                      \
    kernel void from_##T(global ulong *out, global const ulong *in, uint results) {              \
        T x = as_##T((BITS)in[get_global_id(0)]);                                                \
        out += get_global_id(0) * results;                                                       \
        EACH_MODE(SATURATE, x);                                                                  \
        EACH_MODE(TO_FLOATS, x);                                                                 \
        EACH_MODE(TO_HALF, x);                                                                   \
    }

FROM_INTEGER(char)
FROM_INTEGER(int)
FROM_INTEGER(uint)
FROM_INTEGER(long)
FROM_INTEGER(ulong)
FROM_FLOAT(float, uint)
FROM_FLOAT(double, ulong)
