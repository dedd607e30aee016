// Loads, stores and atomics. The targets' compilers are told that types may alias.

#define element(base, index, stride) ((ptr)(base) + (i64)(index) * (i64)(stride))
#define assume_aligned(address, bytes) (ptr)__builtin_assume_aligned(address, bytes)
#define assume_global(address) (address)
#define copy_bytes __builtin_memcpy
#define copy_memory(to, from, size, align) copy_bytes(assume_aligned(to, align), assume_aligned(from, align), size)

#define load_T(address) *(T *)(address)
#define store_T(address, value) *(T *)(address) = (value)
#define load_overaligned_T(address, align) load_T(address)
#define store_overaligned_T(address, value, align) store_T(address, value)
#define load_volatile_T(address) *(T volatile *)(address)
#define store_volatile_T(address, value) *(T volatile *)(address) = (value)

ROUTINE T load_unaligned_T(ptr address) {
  T value;
  copy_bytes(&value, address, sizeof value);
  return value;
}

ROUTINE void store_unaligned_T(ptr address, T value) { copy_bytes(address, &value, sizeof value); }

// One work-item's share of a copy of `count` elements.
#define group_copy(to, to_stride, from, from_stride, size, count, index, items, align) \
  for (u64 turn = index; turn < (count); turn += items)                                \
    copy_memory((to) + turn * (to_stride) * (size), (from) + turn * (from_stride) * (size), size, align)

// How far an atomic or a fence must be seen: `Reach` in `ir/detail.rs`.
#define WORK_GROUP_REACH 1
#define DEVICE_REACH 2

// Atomics are relaxed, and each returns the value that it found.
#define atomic_load_T(address, reach) __atomic_load_n((T *)(address), __ATOMIC_RELAXED)
#define atomic_store_T(address, reach, value) __atomic_store_n((T *)(address), value, __ATOMIC_RELAXED)
#define atomic_swap_T(address, reach, value) __atomic_exchange_n((T *)(address), value, __ATOMIC_RELAXED)
#define atomic_add_T(address, reach, value) __atomic_fetch_add((T *)(address), value, __ATOMIC_RELAXED)
#define atomic_and_T(address, reach, value) __atomic_fetch_and((T *)(address), value, __ATOMIC_RELAXED)
#define atomic_or_T(address, reach, value) __atomic_fetch_or((T *)(address), value, __ATOMIC_RELAXED)
#define atomic_xor_T(address, reach, value) __atomic_fetch_xor((T *)(address), value, __ATOMIC_RELAXED)

ROUTINE T atomic_compare_swap_T(ptr address, u32 reach, T expected, T value) {
  __atomic_compare_exchange_n((T *)address, &expected, value, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

#define RETRYING_T(name, combine)                                                                 \
  ROUTINE T name(ptr address, u32 reach, T value) {                                               \
    for (U old = atomic_load_U(address, reach), seen;; old = seen) {                              \
      W current = widen_T(from_bits_T(old)), operand = widen_T(value);                            \
      seen = atomic_compare_swap_U(address, reach, old, to_bits_T(narrow_T(combine(current, operand)))); \
      if (seen == old) return from_bits_T(old);                                                   \
    }                                                                                             \
  }

RETRYING_T(atomic_s_min_T, s_min_T)
RETRYING_T(atomic_s_max_T, s_max_T)
RETRYING_T(atomic_u_min_T, u_min_T)
RETRYING_T(atomic_u_max_T, u_max_T)
RETRYING_T(atomic_fadd_T, add_W)
RETRYING_T(atomic_fmin_T, fmin_W)
RETRYING_T(atomic_fmax_T, fmax_W)
