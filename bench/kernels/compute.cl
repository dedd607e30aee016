// The kernels that are timed as SPIR-V. baseline.cu has the same algorithms in CUDA C++.

#define GROUP 256
#define TILE 16

kernel void saxpy(global float *out, global const float *x, global const float *y, uint n) {
    uint i = get_global_id(0);
    if (i < n) out[i] = 2.0f * x[i] + y[i];
}

// Each group sums its own part of x and of y.
kernel void reduction(global float *out, global const float *x, global const float *y, uint n) {
    local float sums[GROUP];
    uint i = get_global_id(0), own = get_local_id(0);
    sums[own] = i < n ? x[i] + y[i] : 0.0f;
    for (uint step = GROUP / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < step) sums[own] += sums[own + step];
    }
    if (own == 0) out[get_group_id(0)] = sums[0];
}

// Five points on an n by n grid, with the edge left at y.
kernel void stencil(global float *out, global const float *x, global const float *y, uint n) {
    uint column = get_global_id(0), row = get_global_id(1), i = row * n + column;
    float value = y[i];
    if (column > 0 && row > 0 && column < n - 1 && row < n - 1)
        value += x[i - 1] + x[i + 1] + x[i - n] + x[i + n] - 4.0f * x[i];
    out[i] = value;
}

kernel void matmul(global float *out, global const float *x, global const float *y, uint n) {
    local float a[TILE][TILE], b[TILE][TILE];
    uint column = get_global_id(0), row = get_global_id(1);
    uint across = get_local_id(0), down = get_local_id(1);
    float sum = 0.0f;
    for (uint start = 0; start < n; start += TILE) {
        a[down][across] = x[row * n + start + across];
        b[down][across] = y[(start + down) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < TILE; k++) sum += a[down][k] * b[k][across];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[row * n + column] = sum;
}
