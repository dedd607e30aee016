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
