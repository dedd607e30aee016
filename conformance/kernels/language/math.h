// Every mathematical function at the type T, whose bits are a BITS. `cases/math/reference.rs`
// lists them in the same order.
#define AS(type, value) AS_(type, value)
#define AS_(type, value) as_##type(value)
#define PUT(value) *out++ = AS(BITS, (T)(value))
#define PUT_INT(value) *out++ = (long)(value)
#define INPUT(index) AS(T, (BITS)in[4 * get_global_id(0) + index])

kernel void math(global ulong *out, global const ulong *in, uint results) {
    T a = INPUT(0), b = INPUT(1), c = INPUT(2), t;
    int n = in[4 * get_global_id(0) + 3], k;
    out += get_global_id(0) * results;
    PUT(a + b); PUT(a - b); PUT(a * b); PUT(a / b); PUT(-a); PUT(fma(a, b, c));
    PUT(acos(a)); PUT(acosh(a)); PUT(acospi(a)); PUT(asin(a)); PUT(asinh(a)); PUT(asinpi(a));
    PUT(atan(a)); PUT(atanh(a)); PUT(atanpi(a)); PUT(atan2(a, b)); PUT(atan2pi(a, b));
    PUT(cos(a)); PUT(cosh(a)); PUT(cospi(a)); PUT(sin(a)); PUT(sinh(a)); PUT(sinpi(a));
    PUT(tan(a)); PUT(tanh(a)); PUT(tanpi(a)); PUT(sincos(a, &t)); PUT(t);
    PUT(exp(a)); PUT(exp2(a)); PUT(exp10(a)); PUT(expm1(a));
    PUT(log(a)); PUT(log2(a)); PUT(log10(a)); PUT(log1p(a));
    PUT(pow(a, b)); PUT(pown(a, n)); PUT(powr(a, b)); PUT(rootn(a, n));
    PUT(sqrt(a)); PUT(rsqrt(a)); PUT(cbrt(a)); PUT(hypot(a, b));
    PUT(erf(a)); PUT(erfc(a)); PUT(tgamma(a)); PUT(lgamma(a)); PUT(lgamma_r(a, &k)); PUT_INT(k);
    PUT(ceil(a)); PUT(floor(a)); PUT(rint(a)); PUT(round(a)); PUT(trunc(a));
    PUT(fract(a, &t)); PUT(t); PUT(modf(a, &t)); PUT(t);
    PUT(fmod(a, b)); PUT(remainder(a, b)); PUT(remquo(a, b, &k)); PUT_INT(k % 128);
    PUT(frexp(a, &k)); PUT_INT(k); PUT(ldexp(a, n)); PUT(logb(a)); PUT_INT(ilogb(a));
    PUT(fabs(a)); PUT(copysign(a, b)); PUT(nextafter(a, b)); PUT(nan((BITS)n)); PUT(fdim(a, b));
    PUT(fmax(a, b)); PUT(fmin(a, b)); PUT(maxmag(a, b)); PUT(minmag(a, b));
    PUT(sign(a)); PUT(step(a, b)); PUT(degrees(a)); PUT(radians(a));
    PUT(length((T3)(a, b, c))); PUT(normalize((T3)(a, b, c)).y);
    PUT_INT(isnan(a) | isinf(a) << 1 | isfinite(a) << 2 | isnormal(a) << 3 | signbit(a) << 4);
    PUT_INT((a == b) | (a < b) << 1 | (a >= b) << 2 | islessgreater(a, b) << 3 | isunordered(a, b) << 4);
}

// The functions that are made of several operations, and vectors of those that have two results.
kernel void compound(global ulong *out, global const ulong *in, uint results) {
    T a = INPUT(0), b = INPUT(1), c = INPUT(2);
    T3 u = (T3)(a, b, c), v = (T3)(c, a, b), whole;
    int3 exponents;
    out += get_global_id(0) * results;
    PUT(mad(a, b, c)); PUT(mix(a, b, c)); PUT(smoothstep(a, b, c));
    PUT(clamp(a, fmin(b, c), fmax(b, c))); PUT(max(a, b)); PUT(min(a, b));
    PUT(dot(u, v)); PUT(cross(u, v).x); PUT(distance(u, v));
    PUT(modf(v, &whole).y); PUT(whole.y); PUT(frexp(v, &exponents).y); PUT_INT(exponents.y);
}
