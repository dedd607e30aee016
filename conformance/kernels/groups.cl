// Kernels whose work-items cooperate.

#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void reverse_groups(global uint *data, local uint *scratch) {
    scratch[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = scratch[get_local_size(0) - 1 - get_local_id(0)];
}

// For groups of a power of two.
kernel void sum_groups(global uint *sums, global const uint *data, local uint *scratch) {
    size_t i = get_local_id(0);
    scratch[i] = data[get_global_id(0)];
    for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < step) {
            scratch[i] += scratch[i + step];
        }
    }
    if (i == 0) {
        sums[get_group_id(0)] = scratch[0];
    }
}

// For groups of at most 64. Three local arrays that must not overlap, however they are aligned.
kernel void three_locals(global ulong *out, local uchar *bytes, uint base, local ulong *longs) {
    local uint words[64];
    size_t i = get_local_id(0), next = (i + 1) % get_local_size(0);
    bytes[i] = i;
    words[i] = base + 1000 * i;
    longs[i] = i << 32;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = bytes[next] + words[next] + longs[next];
}

kernel void sum_local_words(global uint *sum, local uint *scratch, uint words) {
    for (uint i = get_local_id(0); i < words; i += get_local_size(0)) {
        scratch[i] = i;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint part = 0;
    for (uint i = get_local_id(0); i < words; i += get_local_size(0)) {
        part += scratch[words - 1 - i];
    }
    atomic_add(sum, part);
}

kernel void group_collectives(global uint *out) {
    uint id = get_global_id(0);
    out[3 * id + 0] = work_group_reduce_add(id);
    out[3 * id + 1] = work_group_scan_inclusive_add(id);
    out[3 * id + 2] = work_group_broadcast(id, 1);
}

kernel void sub_group_collectives(global uint *out) {
    uint id = get_global_id(0);
    out[6 * id + 0] = get_sub_group_id();
    out[6 * id + 1] = get_sub_group_local_id();
    out[6 * id + 2] = get_sub_group_size();
    out[6 * id + 3] = sub_group_reduce_add(id);
    out[6 * id + 4] = sub_group_scan_exclusive_add(id);
    out[6 * id + 5] = sub_group_broadcast(id, 0u);
}

// Ends only if all groups run at once.
kernel void meet(global uint *arrived, global uint *seen) {
    if (get_local_id(0) == 0) {
        atomic_inc(arrived);
        while (atomic_add(arrived, 0) < get_num_groups(0)) {}
        seen[get_group_id(0)] = atomic_add(arrived, 0);
    }
}
