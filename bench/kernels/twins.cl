// Kernels that each lose to CUDA C++ unless the translator does one thing well. twins.cu has the
// same in that language, and both are built with fast maths.

#define TWIN(name) kernel void name(global float *out, global const float *x, global const float *y, uint n)

// It needs over 100 registers, and a group of 1,024 would leave it 64.
TWIN(registers) {
    uint i = get_global_id(0);
    float sums[12][8] = {0}, total = 0;
#pragma unroll 1
    for (uint step = 0; step < 64; step++) {
        uint at = step * 32 + i % 32;
#pragma unroll
        for (uint k = 0; k < 96; k++) sums[k / 8][k % 8] += x[at + k / 8 * 32] * y[at + k % 8 * 32];
    }
#pragma unroll
    for (uint k = 0; k < 96; k++) total += sums[k / 8][k % 8] * (k % 3 + 1);
    out[i] = total;
}

// LLVM loads these a byte at a time, and only the alignments say that one load would do.
typedef struct { uchar a, b, c, d; } Word;
typedef struct __attribute__((aligned(16))) { Word a, b, c, d; } Bytes;
#define DOT(p, q) (p.a * q.a + p.b * q.b + p.c * q.c + p.d * q.d)

TWIN(wide_loads) {
    uint i = get_global_id(0);
    Bytes p = ((global const Bytes *)x)[i], q = ((global const Bytes *)y)[i];
    out[i] = DOT(p.a, q.a) + DOT(p.b, q.b) + DOT(p.c, q.c) + DOT(p.d, q.d);
}

TWIN(contraction) {
#pragma OPENCL FP_CONTRACT OFF
    uint i = get_global_id(0);
    float a = 0, b = 0, c = x[i] / -32, d = y[i] / -32;
#pragma unroll 16
    for (uint step = 0; step < 512; step++) a = a * a + c, b = b * b + d;
    out[i] = a + b;
}

TWIN(fast_maths) {
    uint i = get_global_id(0);
    float value = x[i], sum = 0;
#pragma unroll 4
    for (uint step = 0; step < 64; step++) {
        value += 0.125f;
        sum += sqrt(value) + exp(-value) / (value + 1) + log(value + 1);
    }
    out[i] = sum;
}

TWIN(collectives) {
    uint i = get_global_id(0);
    float a = x[i], b = y[i], sum = 0;
#pragma unroll 1
    for (uint step = 0; step < 8; step++)
        sum += work_group_scan_inclusive_add(a + step) + work_group_reduce_add(b + step);
    out[i] = sum;
}

// Only a variant knows the divisor.
TWIN(divisors) {
    uint value = get_global_id(0), divisor = n - 3;
#pragma unroll 4
    for (uint step = 0; step < 64; step++) value = value * 2654435761u % divisor + step;
    out[get_global_id(0)] = value;
}
