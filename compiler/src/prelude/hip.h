// HIP C++, with only clang's built-ins and AMD's device libraries.

#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))
#define KERNEL(items) extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, items))) void

#define BUILT_IN(axis, name) \
  (u32)AXIS(axis, __builtin_amdgcn_##name##_x(), __builtin_amdgcn_##name##_y(), __builtin_amdgcn_##name##_z())
#define thread_index(axis) BUILT_IN(axis, workitem_id)
#define block_index(axis) BUILT_IN(axis, workgroup_id)
#define block_size(axis) BUILT_IN(axis, workgroup_size)
// AMD's grid is counted in threads.
ROUTINE u32 grid_size(u32 axis) { return BUILT_IN(axis, grid_size) / block_size(axis); }
#define hardware_lane() __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0))

#define FENCED(scope, barrier) \
  (__builtin_amdgcn_fence(__ATOMIC_RELEASE, scope), barrier, __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, scope))
#define sync_group() FENCED("workgroup", __builtin_amdgcn_s_barrier())

// A wavefront runs in step, so its operations need no list of lanes.
#define sync_lanes(mask) FENCED("wavefront", __builtin_amdgcn_wave_barrier())
#define active_mask() ballot(0, 1)
#define shuffle_word(mask, word, lane) __builtin_amdgcn_ds_bpermute((lane) * 4, word)

ROUTINE u64 ballot(u64 mask, flag yes) {
  #if WARP == 64
  return __builtin_amdgcn_ballot_w64(yes);
  #else
  return __builtin_amdgcn_ballot_w32(yes);
  #endif
}

// All work-items must call it.
#define await_groups(is_first) __ockl_grid_sync()
extern "C" DEVICE void __ockl_grid_sync();

#define FLAT(address) (const __attribute__((address_space(0))) void *)(address)
#define is_local(address) __builtin_amdgcn_is_shared(FLAT(address))
#define is_private(address) __builtin_amdgcn_is_private(FLAT(address))

#define FENCE(scope) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, scope)
#define memory_fence(reach, sequential) \
  ((reach) <= WORK_GROUP_REACH ? FENCE("workgroup") : (reach) == DEVICE_REACH ? FENCE("agent") : FENCE(""))

#define widen_f16(half) (f32)__builtin_bit_cast(_Float16, (f16)(half))
#define narrow_f16(value) __builtin_bit_cast(f16, (_Float16)(value))

#define NAME_T(name) __ocml_##name##_T
#define LIBRARY(ours, result, theirs, parameters, arguments)    \
  extern "C" DEVICE result theirs parameters __attribute__((const)); \
  ROUTINE result ours parameters { return theirs arguments; }
