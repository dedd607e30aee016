// Kernels whose work-items do not cooperate.

kernel void nothing(void) {}

kernel void saxpy(global float *y, global const float *x, float a) {
    size_t i = get_global_id(0);
    y[i] = a * x[i] + y[i];
}

// Two of these give another result when they run in the other order.
kernel void mix_in(global uint *data, uint value) {
    size_t i = get_global_id(0);
    data[i] = data[i] * 31 + value;
}

kernel void add(global uint *data, uint value) {
    data[get_global_id(0)] += value;
}

kernel void combine(global uint *to, global const uint *from) {
    size_t i = get_global_id(0);
    to[i] = to[i] * 31 + from[i];
}

// One work-item idles and then writes, so that a command which fails to wait sees old data.
kernel void late_fill(global uint *data, uint count, uint value, uint spins) {
    // A xorshift generator never reaches zero, which no compiler can tell.
    uint state = spins | 1;
    for (uint i = 0; i < spins; i++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    }
    for (uint i = 0; i < count; i++) {
        data[i] = value + (state == 0);
    }
}

static size_t linear_id(void) {
    size_t x = get_global_id(0) - get_global_offset(0);
    size_t y = get_global_id(1) - get_global_offset(1);
    size_t z = get_global_id(2) - get_global_offset(2);
    return (z * get_global_size(1) + y) * get_global_size(0) + x;
}

kernel void count_visits(global uint *visits) {
    atomic_inc(&visits[linear_id()]);
}

#define PLACE(d)                             \
    out[6 * d + 0] = get_global_id(d);       \
    out[6 * d + 1] = get_local_id(d);        \
    out[6 * d + 2] = get_group_id(d);        \
    out[6 * d + 3] = get_global_size(d);     \
    out[6 * d + 4] = get_local_size(d);      \
    out[6 * d + 5] = get_num_groups(d);

kernel void report_place(global uint *places) {
    global uint *out = places + 18 * linear_id();
    PLACE(0) PLACE(1) PLACE(2)
}

// Every width, in an order that needs padding.
kernel void echo_scalars(uchar a, ulong b, ushort c, global ulong *out, uchar d, float e, uint4 f) {
    out[0] = a;
    out[1] = b;
    out[2] = c;
    out[3] = d;
    out[4] = as_uint(e);
    out[5] = f.x;
    out[6] = f.w;
}

typedef struct {
    uint words[100];
} Block;

kernel void echo_block(uchar before, Block block, uchar after, global uint *out) {
    size_t i = get_global_id(0);
    out[i] = block.words[i] + before + after;
}

kernel void is_null(global uint *out, global const uint *pointer) {
    *out = pointer == 0;
}

kernel void read_through(global uint *out, global const uint *pointer) {
    *out = *pointer;
}

// The address reaches the kernel through memory, where no runtime can see it.
kernel void read_indirectly(global uint *out, global const ulong *address) {
    *out = *(global const uint *)*address;
}

kernel void histogram(global uint *bins, uint count) {
    atomic_add(&bins[get_global_id(0) % count], 2);
}

__attribute__((reqd_work_group_size(8, 4, 2)))
kernel void fixed_group(global uint *out) {
    out[linear_id()] = get_local_size(0) * 100 + get_local_size(1) * 10 + get_local_size(2);
}

// Keeps more values alive than a group of 1,024 has registers for.
kernel void many_registers(global uint *data, uint rounds) {
    uint16 a = (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + (uint)linear_id();
    uint16 b = a + 16, c = a + 32, d = a + 48, e = a + 64, f = a + 80;
    for (uint round = 0; round < rounds; round++) {
        a = a * b + 1, b = b * c + 1, c = c * d + 1;
        d = d * e + 1, e = e * f + 1, f = f * a + 1;
    }
    vstore16(a ^ b ^ c ^ d ^ e ^ f, linear_id(), data);
}
