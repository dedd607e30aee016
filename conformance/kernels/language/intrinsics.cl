// icpx's llvm-spirv: --spirv-ext=+SPV_INTEL_arbitrary_precision_integers,+SPV_KHR_integer_dot_product --spirv-allow-unknown-intrinsics
// Arithmetic and LLVM's intrinsics at native and odd widths. `cases/intrinsic.rs` lists the results
// in the same order.
//
// A name with dots is the intrinsic itself, which the translator may turn into a helper. One with
// underscores is left as an import, where the translator would write instructions instead.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define PUT(value) *out++ = (U)(value)
#define CHECKED(type, operation) { type result; PUT(operation((type)a, (type)b, &result)); PUT(result); }
#define DECLARE(result, name, symbol, bits, ...) result name##bits(__VA_ARGS__) __asm(symbol #bits)
#define TWO(name, bits) { DECLARE(U, name, "llvm_" #name "_i", bits, U, U); PUT(name##bits(a, b)); }
#define ONE(name, bits) { DECLARE(U, name, "llvm_" #name "_i", bits, U); PUT(name##bits(a)); }

#define WIDTH(bits)                                                                      \
    kernel void width_##bits(global ulong *out, global const ulong *in, uint results) {  \
        typedef unsigned _BitInt(bits) U;                                                \
        typedef _BitInt(bits) S;                                                         \
        out += get_global_id(0) * results, in += get_global_id(0) * 3;                   \
        U a = in[0], b = in[1], c = in[2], count = in[2] % bits;                         \
        S divisor = b == 0 || (S)b == -1 ? (S)1 : (S)b;                                  \
        PUT(a + b), PUT(a - b), PUT(a * b), PUT(~a);                                     \
        PUT(a / (U)divisor), PUT(c % (U)divisor), PUT((S)a / divisor), PUT((S)c % divisor); \
        PUT(a << count), PUT(a >> count), PUT((S)a >> count), PUT(a < b), PUT((S)a < (S)b); \
        *out++ = (long)(S)a, *out++ = as_uint((float)(S)a), *out++ = as_uint((float)a);  \
        CHECKED(U, __builtin_add_overflow) CHECKED(S, __builtin_add_overflow)            \
        CHECKED(U, __builtin_sub_overflow) CHECKED(S, __builtin_sub_overflow)            \
        CHECKED(U, __builtin_mul_overflow) CHECKED(S, __builtin_mul_overflow)            \
        DECLARE(U, left, "llvm.fshl.i", bits, U, U, U);                                  \
        DECLARE(U, right, "llvm.fshr.i", bits, U, U, U);                                 \
        PUT(left##bits(a, b, c)), PUT(right##bits(a, b, c));                             \
        ONE(abs, bits) ONE(bitreverse, bits) ONE(ctlz, bits) ONE(cttz, bits) ONE(ctpop, bits) \
        TWO(smin, bits) TWO(smax, bits) TWO(umin, bits) TWO(umax, bits)                  \
        TWO(sadd_sat, bits) TWO(ssub_sat, bits) TWO(uadd_sat, bits) TWO(usub_sat, bits)  \
        TWO(scmp, bits) TWO(ucmp, bits)                                                  \
        b = count;                                                                       \
        TWO(sshl_sat, bits) TWO(ushl_sat, bits)                                          \
    }

WIDTH(5)
WIDTH(8)
WIDTH(16)
WIDTH(24)
WIDTH(32)
WIDTH(33)
WIDTH(63)
WIDTH(64)

#define U ulong
#define REDUCE(name) { ulong name##_of(ulong3) __asm("llvm_vector_reduce_" #name "_v3i64"); PUT(name##_of(all)); }
#define FLOATS(name) { float name##_of(float3) __asm("llvm_vector_reduce_" #name "_v3f32"); PUT(as_uint(name##_of(floats))); }
#define FROM(name) { float name##_of(float, float3) __asm("llvm_vector_reduce_" #name "_v3f32"); PUT(as_uint(name##_of(3, floats))); }
unsigned _BitInt(48) swap48(unsigned _BitInt(48)) __asm("llvm.bswap.i48");
ushort2 swap_pair(ushort2) __asm("llvm.bswap.v2i16");
float maximum(float, float) __asm("llvm_maximum_f32");
float minimum(float, float) __asm("llvm_minimum_f32");
float fused(float, float, float) __asm("llvm_fma_f32");
float maybe_fused(float, float, float) __asm("llvm_fmuladd_f32");
bool is_class(half, int) __asm("llvm_is_fpclass_f16");

kernel void others(global ulong *out, global const ulong *in, uint results) {
    out += get_global_id(0) * results;
    ulong3 all = vload3(get_global_id(0), in);
    PUT(__builtin_bswap16(all.x)), PUT(__builtin_bswap32(all.x)), PUT(__builtin_bswap64(all.x));
    PUT(swap48(all.x)), PUT(as_uint(swap_pair(as_ushort2((uint)all.x))));
    *out = 0, __builtin_memset((uchar *)out++, all.x, all.y % 9);
    REDUCE(add) REDUCE(mul) REDUCE(and) REDUCE(or) REDUCE(xor)
    REDUCE(smin) REDUCE(smax) REDUCE(umin) REDUCE(umax)
    float3 floats = convert_float3(convert_char3(all));
    FLOATS(fmin) FLOATS(fmax) FROM(fadd) FROM(fmul)
    PUT(as_uint(fused(floats.x, floats.y, floats.z))), PUT(as_uint(maybe_fused(floats.x, floats.y, floats.z)));
    // Zeros of both signs, and NaNs.
    float a = as_float((uint)(all.x >> 32)), b = as_float((uint)(all.y >> 32));
    PUT(isnan(maximum(a, b)) ? 1 : as_uint(maximum(a, b))), PUT(isnan(minimum(a, b)) ? 1 : as_uint(minimum(a, b)));
    PUT(is_class(as_half((ushort)all.x), 0x90));
}

#define DOT(name, ...) __attribute__((overloadable)) name(__VA_ARGS__)
int DOT(__spirv_SDotKHR, int, int, int);
uint DOT(__spirv_UDotKHR, uint, uint, int);
int DOT(__spirv_SUDotKHR, int, uint, int);
int DOT(__spirv_SDotAccSatKHR, char4, char4, int);
uint DOT(__spirv_UDotAccSatKHR, uchar4, uchar4, uint);
long DOT(__spirv_SUDotAccSatKHR, short2, ushort2, long);

kernel void dots(global ulong *out, global const ulong *in, uint results) {
    out += get_global_id(0) * results, in += get_global_id(0) * 3;
    uint a = in[0] >> 32, b = in[1] >> 32, c = in[2] >> 32;
    PUT(__spirv_SDotKHR((int)a, (int)b, 0)), PUT(__spirv_UDotKHR(a, b, 0)), PUT(__spirv_SUDotKHR((int)a, b, 0));
    PUT(__spirv_SDotAccSatKHR(as_char4(a), as_char4(b), (int)c));
    PUT(__spirv_UDotAccSatKHR(as_uchar4(a), as_uchar4(b), c));
    PUT(__spirv_SUDotAccSatKHR(as_short2(a), as_ushort2(b), (long)in[2]));
}
