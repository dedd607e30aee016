// The algorithms of compute.cl in CUDA C++, and a kernel that only takes time.

#define GROUP 256
#define TILE 16
#define KERNEL extern "C" __global__ void

KERNEL saxpy(float *out, const float *x, const float *y, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 2.0f * x[i] + y[i];
}

// Each group sums its own part of x and of y.
KERNEL reduction(float *out, const float *x, const float *y, unsigned n) {
    __shared__ float sums[GROUP];
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, own = threadIdx.x;
    sums[own] = i < n ? x[i] + y[i] : 0.0f;
    for (unsigned step = GROUP / 2; step > 0; step /= 2) {
        __syncthreads();
        if (own < step) sums[own] += sums[own + step];
    }
    if (own == 0) out[blockIdx.x] = sums[0];
}

// Five points on an n by n grid, with the edge left at y.
KERNEL stencil(float *out, const float *x, const float *y, unsigned n) {
    unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned row = blockIdx.y * blockDim.y + threadIdx.y, i = row * n + column;
    float value = y[i];
    if (column > 0 && row > 0 && column < n - 1 && row < n - 1)
        value += x[i - 1] + x[i + 1] + x[i - n] + x[i + n] - 4.0f * x[i];
    out[i] = value;
}

KERNEL matmul(float *out, const float *x, const float *y, unsigned n) {
    __shared__ float a[TILE][TILE], b[TILE][TILE];
    unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
    unsigned across = threadIdx.x, down = threadIdx.y;
    float sum = 0.0f;
    for (unsigned start = 0; start < n; start += TILE) {
        a[down][across] = x[row * n + start + across];
        b[down][across] = y[(start + down) * n + column];
        __syncthreads();
        for (unsigned k = 0; k < TILE; k++) sum += a[down][k] * b[k][across];
        __syncthreads();
    }
    out[row * n + column] = sum;
}

KERNEL spin(unsigned *state, unsigned turns) {
    unsigned value = *state;
    for (unsigned turn = 0; turn < turns; turn++) value = (value ^ value >> 15) * 2654435761u + 1;
    *state = value;
}
