// HIP C++, with only clang's built-ins and AMD's device libraries.

#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))
#define KERNEL(items) extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, items))) void

#define BUILT_IN(axis, name) \
  (u32)AXIS(axis, __builtin_amdgcn_##name##_x(), __builtin_amdgcn_##name##_y(), __builtin_amdgcn_##name##_z())
#define launched_thread_index(axis) BUILT_IN(axis, workitem_id)
#define block_index(axis) BUILT_IN(axis, workgroup_id)
#define launched_block_size(axis) BUILT_IN(axis, workgroup_size)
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

ROUTINE ptr assume_global(ptr address) {
  __builtin_assume(!is_local(address) & !is_private(address));
  return address;
}

#define FENCE(scope) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, scope)
#define memory_fence(reach, sequential) \
  ((reach) <= WORK_GROUP_REACH ? FENCE("workgroup") : (reach) == DEVICE_REACH ? FENCE("agent") : FENCE(""))

// Clang's numbers for the device's scope and the system's.
#define SCOPE(reach) ((reach) == DEVICE_REACH ? 4 : 5)
#define atomic_load_T(address, reach) __hip_atomic_load((T *)(address), __ATOMIC_RELAXED, SCOPE(reach))
#define atomic_store_T(address, reach, value) __hip_atomic_store((T *)(address), value, __ATOMIC_RELAXED, SCOPE(reach))
#define atomic_swap_T(address, reach, value) __hip_atomic_exchange((T *)(address), value, __ATOMIC_RELAXED, SCOPE(reach))
#define atomic_add_T(address, reach, value) __hip_atomic_fetch_add((T *)(address), value, __ATOMIC_RELAXED, SCOPE(reach))

ROUTINE T atomic_compare_swap_T(ptr address, u32 reach, T expected, T value) {
  __hip_atomic_compare_exchange_strong((T *)address, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, SCOPE(reach));
  return expected;
}

// PCIe carries only the atomics above, and any global memory may be the host's.
RETRYING_T(retrying_and_T, bit_and)
RETRYING_T(retrying_or_T, bit_or)
RETRYING_T(retrying_xor_T, bit_xor)
#define atomic_and_T(address, reach, value) \
  (is_local(address) ? __atomic_fetch_and((T *)(address), value, __ATOMIC_RELAXED) : retrying_and_T(address, reach, value))
#define atomic_or_T(address, reach, value) \
  (is_local(address) ? __atomic_fetch_or((T *)(address), value, __ATOMIC_RELAXED) : retrying_or_T(address, reach, value))
#define atomic_xor_T(address, reach, value) \
  (is_local(address) ? __atomic_fetch_xor((T *)(address), value, __ATOMIC_RELAXED) : retrying_xor_T(address, reach, value))

#define widen_f16(half) (f32)__builtin_bit_cast(_Float16, (f16)(half))

// LLVM narrows a product by a multiply-add with +0, which loses -0.
ROUTINE f16 narrow_f16(f32 value) {
  flag is_minus_zero = __builtin_amdgcn_classf(value, 1 << 5);
  return is_minus_zero ? 0x8000 : __builtin_bit_cast(f16, (_Float16)value);
}

// LLVM before 22 miscounts the sign bits of a 64-bit multiply-add, and then drops shifts of its low
// half (llvm-project 155452). A product that is put together from halves never becomes one.
ROUTINE u64 mul_u64(u64 a, u64 b) {
  #if __clang_major__ < 22
  u32 high = ((u64)(u32)a * (u32)b >> 32) + (u32)(a >> 32) * (u32)b + (u32)a * (u32)(b >> 32);
  if (!__builtin_constant_p(b) || b & b - 1) return (u64)high << 32 | fixed_product(a, b, 0);
  #endif
  return a * b;
}

// Those also narrow an unsigned division if its operands are sign-extended, so the top of the
// dividend is hidden from them.
ROUTINE u64 dividend(u64 a, u32 bits, flag is_by_constant) {
  #if __clang_major__ < 22
  if (bits == 32 && !is_by_constant) return fixed_product(a, 1, 0);
  if (bits == 64 && !is_by_constant) return (u64)fixed_product(a >> 32, 1, 0) << 32 | (u32)a;
  #endif
  return a;
}

#define u_div_T(a, b) (T)((T)dividend(a, 8 * sizeof(T), __builtin_constant_p(b)) / (T)(b))
#define u_rem_T(a, b) (T)((T)dividend(a, 8 * sizeof(T), __builtin_constant_p(b)) % (T)(b))

// With no fraction bits it is the plain product, but LLVM does not widen it again.
extern "C" DEVICE u32 fixed_product(u32, u32, u32) __asm("llvm.umul.fix.i32");

#define NAME_T(name) __ocml_##name##_T
#define LIBRARY(ours, result, theirs, parameters, arguments)    \
  extern "C" DEVICE result theirs parameters __attribute__((const)); \
  ROUTINE result ours parameters { return theirs arguments; }

UNARY_f32(native_cos_f32, native_cos)
UNARY_f32(native_exp_f32, native_exp)
UNARY_f32(native_exp2_f32, native_exp2)
UNARY_f32(native_exp10_f32, native_exp10)
UNARY_f32(native_log_f32, native_log)
UNARY_f32(native_log2_f32, native_log2)
UNARY_f32(native_log10_f32, native_log10)
UNARY_f32(native_sin_f32, native_sin)
#define native_recip_f32 __builtin_amdgcn_rcpf
#define native_rsqrt_f32 __builtin_amdgcn_rsqf
#define native_sqrt_f32 __builtin_amdgcn_sqrtf
#define native_divide_f32(a, b) ((a) * native_recip_f32(b))
#define native_powr_f32(a, b) native_exp2_f32((b) * native_log2_f32(a))

// AMD's functions get the sign of some zeros wrong.
UNARY_T(amd_expm1_T, expm1)
UNARY_T(amd_log1p_T, log1p)
UNARY_T(amd_sinpi_T, sinpi)
UNARY_T(amd_cospi_T, cospi)
UNARY_T(amd_tgamma_T, tgamma)
ROUTINE T expm1_T(T a) { return copysign_T(amd_expm1_T(a), a); }
ROUTINE T log1p_T(T a) { return a == 0 ? a : amd_log1p_T(a); }
#define cospi_T(a) (amd_cospi_T(a) + (T)0)

ROUTINE T sinpi_T(T a) {
  T sine = amd_sinpi_T(a);
  return sine == 0 ? copysign_T(0, a) : sine;
}

ROUTINE f64 tgamma_f64(f64 a) {
  f64 gamma = amd_tgamma_f64(a);
  return gamma == 0 ? copysign_f64(0, amd_sinpi_f64(a)) : gamma;
}

// That of ROCm 6.3 is 30 ULP out at -15.037.
#define tgamma_f32(a) (f32)tgamma_f64(a)
