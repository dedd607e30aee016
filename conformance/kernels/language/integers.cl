// The integer functions. `cases/integer.rs` lists them in the same order.
#define PUT(value) *out++ = (value)

#define INTEGERS(T)                                                                              \
    kernel void integers_##T(global long *out, global const long *in, uint results) {            \
        size_t i = get_global_id(0);                                                             \
        T a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];                                   \
        T divisor = b == 0 || b == (T)-1 ? 1 : b;                                                \
        out += i * results;                                                                      \
        PUT(a / divisor); PUT(c % divisor); PUT(abs(a)); PUT(abs_diff(a, b));                    \
        PUT(add_sat(a, b)); PUT(sub_sat(a, b)); PUT(hadd(a, b)); PUT(rhadd(a, b));               \
        PUT(min(a, b)); PUT(max(a, b)); PUT(clamp(a, min(b, c), max(b, c)));                     \
        PUT(mul_hi(a, b)); PUT(mad_hi(a, b, c)); PUT(mad_sat(a, b, c));                          \
        PUT(clz(a)); PUT(ctz(a)); PUT(popcount(a)); PUT(rotate(a, b));                           \
        PUT(bitselect(a, b, c)); PUT(select(a, b, c));                                           \
        PUT(select((T##2)a, (T##2)b, (T##2)c).y); PUT(((T##2)a >> (T##2)b).x);                   \
    }

INTEGERS(char)
INTEGERS(uchar)
INTEGERS(short)
INTEGERS(ushort)
INTEGERS(int)
INTEGERS(uint)
INTEGERS(long)
INTEGERS(ulong)

// The functions that only some widths have.
kernel void mixed_widths(global long *out, global const long *in, uint results) {
    size_t i = get_global_id(0);
    int a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];
    out += i * results;
    PUT(mul24(a >> 8, b >> 8)); PUT(mul24((uint)a >> 8, (uint)b >> 8));
    PUT(mad24(a >> 8, b >> 8, c)); PUT(mad24((uint)a >> 8, (uint)b >> 8, (uint)c));
    PUT(upsample((char)a, (uchar)b)); PUT(upsample((uchar)a, (uchar)b));
    PUT(upsample((short)a, (ushort)b)); PUT(upsample((ushort)a, (ushort)b));
    PUT(upsample(a, (uint)b)); PUT(upsample((uint)a, (uint)b));
}
