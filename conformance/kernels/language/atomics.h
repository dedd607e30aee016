// Atomics with several orders and scopes, on the unsigned type T and its signed twin S.
#define ATOMIC(type) ATOMIC_(type)
#define ATOMIC_(type) atomic_##type

// Values are in the top 32 bits, where an operation that is too narrow loses them.
#define HIGH(value) ((T)(value) << (8 * sizeof(T) - 32))

kernel void atomics(global ATOMIC(T) *words, global ATOMIC(S) *signed_words) {
    local ATOMIC(T) count;
    uint id = get_global_id(0);
    if (get_local_id(0) == 0) atomic_store_explicit(&count, 0, memory_order_relaxed, memory_scope_work_group);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add_explicit(&count, HIGH(1), memory_order_relaxed, memory_scope_work_group);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) atomic_fetch_add(words, atomic_load(&count));
    atomic_fetch_sub_explicit(words + 1, HIGH(id), memory_order_release, memory_scope_device);
    atomic_fetch_or_explicit(words + 2, HIGH(1u << id % 20), memory_order_acquire, memory_scope_device);
    atomic_fetch_xor_explicit(words + 3, HIGH(id * id), memory_order_acq_rel, memory_scope_device);
    atomic_fetch_max(words + 4, HIGH(id - 100));
    atomic_fetch_add(words + 5, atomic_exchange(words + 6, HIGH(id)));
    T old = atomic_load(words + 7);
    while (!atomic_compare_exchange_weak(words + 7, &old, old + HIGH(3))) {}
    atomic_fetch_and_explicit(words + 8, HIGH(~(1u << id % 20)), memory_order_seq_cst, memory_scope_all_svm_devices);
    atomic_fetch_min(words + 9, HIGH(id - 100) | HIGH(1));
    atomic_fetch_min(signed_words, (S)HIGH(id - 100));
    atomic_fetch_max(signed_words + 1, (S)HIGH(id - 100));
}
