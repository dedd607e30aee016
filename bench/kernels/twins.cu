// The kernels of twins.cl in CUDA C++.

#define TWIN(name) extern "C" __global__ void name(float *out, const float *x, const float *y, unsigned n)
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
#define WARPS 8

TWIN(registers) {
    unsigned i = INDEX;
    float sums[12][8] = {}, total = 0;
#pragma unroll 1
    for (unsigned step = 0; step < 64; step++) {
        unsigned at = step * 32 + i % 32;
#pragma unroll
        for (unsigned k = 0; k < 96; k++) sums[k / 8][k % 8] += x[at + k / 8 * 32] * y[at + k % 8 * 32];
    }
#pragma unroll
    for (unsigned k = 0; k < 96; k++) total += sums[k / 8][k % 8] * (k % 3 + 1);
    out[i] = total;
}

struct Word { unsigned char a, b, c, d; };
struct alignas(16) Bytes { Word a, b, c, d; };
#define DOT(p, q) (p.a * q.a + p.b * q.b + p.c * q.c + p.d * q.d)

TWIN(wide_loads) {
    unsigned i = INDEX;
    Bytes p = ((const Bytes *)x)[i], q = ((const Bytes *)y)[i];
    out[i] = DOT(p.a, q.a) + DOT(p.b, q.b) + DOT(p.c, q.c) + DOT(p.d, q.d);
}

TWIN(contraction) {
    unsigned i = INDEX;
    float a = 0, b = 0, c = x[i] / -32, d = y[i] / -32;
#pragma unroll 16
    for (unsigned step = 0; step < 512; step++) a = a * a + c, b = b * b + d;
    out[i] = a + b;
}

TWIN(fast_maths) {
    unsigned i = INDEX;
    float value = x[i], sum = 0;
#pragma unroll 4
    for (unsigned step = 0; step < 64; step++) {
        value += 0.125f;
        sum += sqrtf(value) + expf(-value) / (value + 1) + logf(value + 1);
    }
    out[i] = sum;
}

// The inclusive scan of `a` plus the sum of `b`, by shuffles within a warp and one barrier.
__device__ float scan_and_sum(float a, float b, float (*totals)[WARPS]) {
    unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    for (unsigned distance = 1; distance < 32; distance *= 2) {
        float before = __shfl_up_sync(~0u, a, distance);
        if (lane >= distance) a += before;
        b += __shfl_xor_sync(~0u, b, distance);
    }
    if (lane == 31) totals[0][warp] = a, totals[1][warp] = b;
    __syncthreads();
    for (unsigned other = 0; other < WARPS; other++) a += (other < warp ? totals[0][other] : 0) + totals[1][other];
    return a;
}

TWIN(collectives) {
    __shared__ float totals[2][2][WARPS];
    unsigned i = INDEX;
    float a = x[i], b = y[i], sum = 0;
#pragma unroll 1
    for (unsigned step = 0; step < 8; step++) sum += scan_and_sum(a + step, b + step, totals[step % 2]);
    out[i] = sum;
}

TWIN(divisors) {
    unsigned value = INDEX, divisor = n - 3;
#pragma unroll 4
    for (unsigned step = 0; step < 64; step++) value = value * 2654435761u % divisor + step;
    out[INDEX] = value;
}
