#define T uint
#define S int
#include "atomics.h"

// Each group's leader publishes a plain value. The last to arrive must see them all.
kernel void last_group_sums(global uint *values, global atomic_uint *arrived, global uint *sums) {
    uint group = get_group_id(0), groups = get_num_groups(0);
    if (get_local_id(0) != 0) return;

    values[group] = group + 1;
    if (atomic_fetch_add_explicit(arrived, 1, memory_order_acq_rel, memory_scope_all_svm_devices) == groups - 1)
        for (uint i = 0; i < groups; ++i) sums[0] += values[i];

    // The same with fences around a relaxed atomic.
    values[groups + group] = group + 1;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    uint earlier = atomic_fetch_add_explicit(arrived + 1, 1, memory_order_relaxed, memory_scope_device);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
    if (earlier == groups - 1)
        for (uint i = 0; i < groups; ++i) sums[1] += values[groups + i];
}

kernel void take_flags(global atomic_flag *flags, global uint *winners) {
    if (!atomic_flag_test_and_set(flags)) atomic_inc(winners);
    if (get_global_id(0) == 0) atomic_flag_clear(flags + 1);
    atomic_dec(winners + 1);
}
