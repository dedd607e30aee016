// Atomics with several orders and scopes.
kernel void atomics(global atomic_uint *words, global atomic_int *signed_words) {
    local atomic_uint count;
    uint id = get_global_id(0);
    if (get_local_id(0) == 0) atomic_store_explicit(&count, 0, memory_order_relaxed, memory_scope_work_group);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add_explicit(&count, 1, memory_order_relaxed, memory_scope_work_group);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) atomic_fetch_add(words, atomic_load(&count));
    atomic_fetch_sub_explicit(words + 1, id, memory_order_release, memory_scope_device);
    atomic_fetch_or_explicit(words + 2, 1u << id % 20, memory_order_acquire, memory_scope_device);
    atomic_fetch_xor_explicit(words + 3, id * id, memory_order_acq_rel, memory_scope_device);
    atomic_fetch_max(words + 4, id - 100);
    atomic_fetch_add(words + 5, atomic_exchange(words + 6, id));
    uint old = atomic_load(words + 7);
    while (!atomic_compare_exchange_weak(words + 7, &old, old + 3)) {}
    atomic_fetch_min(signed_words, (int)id - 100);
    atomic_fetch_max(signed_words + 1, (int)id - 100);
}
