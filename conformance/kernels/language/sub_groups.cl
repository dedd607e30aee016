// llvm-spirv: --spirv-max-version=1.3
// Collectives. `cases/collective.rs` lists the results in the same order.
#define PUT(value) *out++ = (value)

static uint own_value(void) {
    return (uint)(get_group_id(0) * 1024 + get_local_linear_id()) * 2654435761u >> 12;
}

static global ulong *own_row(global ulong *out, uint results) {
    return out + (get_group_id(0) * get_local_size(0) * get_local_size(1) + get_local_linear_id()) * results;
}

static ulong bits(uint4 ballot) {
    return upsample(ballot.y, ballot.x);
}

kernel void whole_work_group(global ulong *out, uint results) {
    uint value = own_value();
    out = own_row(out, results);
    PUT(work_group_reduce_add((ulong)value << 20));
    PUT(work_group_reduce_min((int)value - 500000) + 500000);
    PUT(work_group_reduce_max((float)value));
    PUT(work_group_scan_exclusive_add(value));
    PUT(work_group_scan_inclusive_max(value));
    PUT(work_group_scan_exclusive_min(value));
    PUT(work_group_broadcast(value, get_local_size(0) - 1, get_local_size(1) - 1));
    PUT(work_group_any(value % 64 == 0) != 0);
    PUT(work_group_all(value % 64 != 0) != 0);
}

kernel void whole_sub_group(global ulong *out, uint results) {
    uint value = own_value(), lane = get_sub_group_local_id(), size = get_sub_group_size();
    out = own_row(out, results);
    PUT(get_max_sub_group_size());
    PUT(lane); PUT(size); PUT(get_sub_group_id()); PUT(get_num_sub_groups());
    PUT(sub_group_reduce_add((ulong)value << 20));
    PUT(sub_group_reduce_max((float)value));
    PUT(sub_group_scan_inclusive_add((uchar)value));
    PUT(sub_group_scan_exclusive_max(value));
    PUT(sub_group_broadcast(value, size - 1));
    PUT(sub_group_shuffle((ulong)value << 20, size - 1 - lane));
    uint above = sub_group_shuffle_down(value, 1), below = sub_group_shuffle_up(value, 1);
    PUT(lane + 1 < size ? above : 0); PUT(lane > 0 ? below : 0);
    PUT(sub_group_clustered_reduce_add(value, 4));
    uint4 odd = sub_group_ballot(value & 1);
    PUT(bits(odd)); PUT(sub_group_ballot_bit_count(odd)); PUT(sub_group_ballot_exclusive_scan(odd));
    PUT(sub_group_inverse_ballot(odd) != 0); PUT(bits(get_sub_group_le_mask()));
}

kernel void other_operations(global ulong *out, uint results) {
    uint value = own_value(), lane = get_sub_group_local_id(), size = get_sub_group_size();
    ulong present = ~0ul >> (64 - size);
    out = own_row(out, results);
    PUT(get_max_sub_group_size());
    PUT(sub_group_non_uniform_reduce_mul(value | 1));
    PUT(sub_group_non_uniform_scan_exclusive_mul(value & 1 ? 2.0f : 1.0f) / 2);
    PUT(sub_group_non_uniform_scan_exclusive_and(value));
    PUT(sub_group_non_uniform_scan_inclusive_or(value));
    PUT((uint)sub_group_scan_exclusive_max(-(int)value));
    PUT(as_uint(sub_group_scan_exclusive_min((float)value)));
    PUT(sub_group_non_uniform_scan_exclusive_logical_and(value % 8) != 0);
    PUT(sub_group_non_uniform_scan_inclusive_logical_or(value % 8 == 0) != 0);
    PUT(sub_group_non_uniform_reduce_logical_xor(value & 1) != 0);
    PUT(sub_group_any(value % 32 == 0) != 0); PUT(sub_group_non_uniform_all(value % 32) != 0);
    PUT(sub_group_non_uniform_broadcast((uint2)(lane, value), 0).y);
    uint partner = sub_group_shuffle_xor(value, 2);
    PUT((lane ^ 2) < size ? partner : 0);
    uint4 chosen = sub_group_ballot(value & 1 || lane == size / 2);
    PUT(sub_group_ballot_find_lsb(chosen)); PUT(sub_group_ballot_find_msb(chosen));
    PUT(sub_group_ballot_bit_extract(chosen, size - 1 - lane) != 0);
    PUT(sub_group_ballot_inclusive_scan(chosen));
    PUT(bits(get_sub_group_eq_mask())); PUT(bits(get_sub_group_lt_mask()));
    PUT(bits(get_sub_group_ge_mask()) & present); PUT(bits(get_sub_group_gt_mask()) & present);
}

// Only the work-items with odd values take part.
kernel void part_of_sub_group(global ulong *out, uint results) {
    uint value = own_value();
    out = own_row(out, results);
    PUT(get_max_sub_group_size());
    if (value & 1) {
        PUT(bits(sub_group_ballot(1)));
        PUT(sub_group_elect() != 0);
        PUT(sub_group_broadcast_first(value));
        PUT(sub_group_non_uniform_reduce_xor(value));
        PUT(sub_group_non_uniform_scan_exclusive_add(value));
        PUT(sub_group_non_uniform_all_equal(value & 1) != 0);
    }
}

// Some of these barriers order nothing, and the others are all that keeps the lanes in step.
kernel void pass_along(global ulong *out, uint results) {
    local uint shared[1024];
    uint id = get_local_linear_id(), lane = get_sub_group_local_id(), size = get_sub_group_size();
    uint taken[2];
    out = own_row(out, results);
    shared[id] = own_value();
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
#pragma nounroll
    for (uint step = 0; step < 2; ++step) taken[step] = shared[id - lane + (lane + step + 1) % size];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    uint first = shared[id - lane];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    shared[id] = taken[0] + 2 * taken[1] + first;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    PUT(get_max_sub_group_size());
    PUT(shared[id - lane + size - 1 - lane]);
}

// Sub-group k goes round k + 1 times, and then all meet.
kernel void sub_groups_apart(global ulong *out, uint results) {
    local uint totals[1024];
    uint value = own_value();
    out = own_row(out, results);
    for (uint round = 0; round <= get_sub_group_id(); ++round)
        value = sub_group_reduce_add(value + round) % 1000;
    totals[get_sub_group_id()] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(get_max_sub_group_size());
    PUT(totals[get_num_sub_groups() - 1 - get_sub_group_id()]);
}
