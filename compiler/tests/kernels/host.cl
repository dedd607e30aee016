kernel void divide(global int *data) {
    data[2] = data[0] / data[1];
    data[3] = (uint)data[0] % (uint)data[1];
    data[4] = 1;
}

kernel void count(global uint *data) {
    data[get_global_linear_id()] += 1;
}

kernel void sub_group_sums(global uint *out) {
    out[get_global_id(0)] = sub_group_reduce_add(1u);
}

__attribute__((intel_reqd_sub_group_size(8))) kernel void narrow_sums(global uint *out) {
    out[get_global_id(0)] = sub_group_reduce_add(1u);
}

// Far more private memory than a thread's stack has.
kernel void hoard(global uint *data, uint step) {
    uint hoard[1 << 22];
    for (uint i = 0; i < 4; ++i) hoard[i * step] = data[i];
    data[4] = hoard[data[4] * step];
}

// Three values go round a loop with a barrier. `previous` outlives the value that replaces it.
kernel void rotate_values(global uint *data, uint trips) {
    size_t i = 3 * get_global_id(0);
    uint a = data[i], b = data[i + 1], previous = 0;
    while (trips--) {
        previous = a;
        barrier(CLK_LOCAL_MEM_FENCE);
        a = b;
        b = 3 * previous + 1;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    data[i] = a, data[i + 1] = b, data[i + 2] = previous;
}

kernel void guarded_waves(global float *data) {
    size_t i = 2 * get_global_id(0);
    float a = data[i], b = data[i + 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (a != 1) a = sin(a);
    if (b > 1) b = cos(b);
    data[i] = a, data[i + 1] = b;
}
