// CUDA C++, with only what NVRTC declares by itself.

#define DEVICE __device__
#define SHARED __shared__
#define KERNEL(items) extern "C" __global__ void __launch_bounds__(items)

#define launched_thread_index(axis) AXIS(axis, threadIdx.x, threadIdx.y, threadIdx.z)
#define block_index(axis) AXIS(axis, blockIdx.x, blockIdx.y, blockIdx.z)
#define launched_block_size(axis) AXIS(axis, blockDim.x, blockDim.y, blockDim.z)
#define grid_size(axis) AXIS(axis, gridDim.x, gridDim.y, gridDim.z)
#define hardware_lane() (thread_number() % WARP)

#define sync_group() __syncthreads()
#define sync_lanes(mask) __syncwarp((u32)(mask))
#define active_mask() __activemask()
#define ballot(mask, yes) (u64)__ballot_sync((u32)(mask), yes)
#define shuffle_word(mask, word, lane) __shfl_sync((u32)(mask), word, lane)

// From sm_80, one instruction reduces a whole warp's words.
#define REDUCE_WARP(operation, value) asm volatile("redux.sync." operation " %0, %0, -1;" : "+r"(value))
  #if __CUDA_ARCH__ < 800
  #undef REDUCE_WARP
  #define REDUCE_WARP(operation, value) return butterfly<u32, decltype(combine)>(lanes, value, span, combine)
  #endif
#define REDUCING(name, operation, routine)                                              \
  struct name { DEVICE u32 operator()(u32 a, u32 b) const { return routine(a, b); } };  \
  ROUTINE u32 butterfly(Lanes lanes, u32 value, u32 span, name combine) {               \
    if (span != WARP) return butterfly<u32, name>(lanes, value, span, combine);         \
    REDUCE_WARP(operation, value);                                                      \
    return value;                                                                       \
  }
REDUCING(combiner_add_u32, "add.s32", add_u32)
REDUCING(combiner_s_min_u32, "min.s32", s_min_u32)
REDUCING(combiner_s_max_u32, "max.s32", s_max_u32)
REDUCING(combiner_u_min_u32, "min.u32", u_min_u32)
REDUCING(combiner_u_max_u32, "max.u32", u_max_u32)
REDUCING(combiner_bit_and_u32, "and.b32", bit_and)
REDUCING(combiner_bit_or_u32, "or.b32", bit_or)
REDUCING(combiner_bit_xor_u32, "xor.b32", bit_xor)

// A cooperative launch gets a workspace from the driver, whose second word is a barrier's counter.
// The groups' shares add up to its top bit, which therefore flips when the last one arrives.
ROUTINE void await_groups(flag is_first) {
  if (!is_first) return;
  u32 high, low, others = gridDim.x * gridDim.y * gridDim.z - 1;
  asm("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(high), "=r"(low));
  u32 *counter = (u32 *)((u64)high << 32 | low) + 1;
  __threadfence();
  u32 before = atomicAdd(counter, blockIdx.x | blockIdx.y | blockIdx.z ? 1 : 0x80000000u - others);
  while (!((before ^ *(volatile u32 *)counter) >> 31)) {}
  __threadfence();
}

#define is_local(address) (__isShared(address) != 0)
#define is_private(address) (__isLocal(address) != 0)
ROUTINE ptr assume_global(ptr address) {
  __builtin_assume(__isGlobal(address));
  return address;
}

#define copy_bytes memcpy

// ptxas 13.0 miscompiles some private loads in the form that `memcpy` gives them.
ROUTINE T load_unaligned_T(ptr address) {
  T value;
  for (u32 i = 0; i < sizeof value; ++i) ((u8 *)&value)[i] = ((u8 *)address)[i];
  return value;
}

ROUTINE void store_unaligned_T(ptr address, T value) {
  for (u32 i = 0; i < sizeof value; ++i) ((u8 *)address)[i] = ((u8 *)&value)[i];
}

#define memory_fence(reach, sequential) \
  ((reach) <= WORK_GROUP_REACH ? __threadfence_block() : (reach) == DEVICE_REACH ? __threadfence() : __threadfence_system())

// In PTX's memory model, a volatile access is a relaxed one at system scope.
#define atomic_load_T(address, reach) load_volatile_T(address)
#define atomic_store_T(address, reach, value) store_volatile_T(address, value)

#define ATOMIC(name, type, address, reach, ...) \
  ((reach) == DEVICE_REACH ? name((type *)(address), __VA_ARGS__) : SYSTEM_WIDE(name)((type *)(address), __VA_ARGS__))
// Cards before sm_60 have no wider scope than the device.
#define SYSTEM_WIDE(name) name##_system
  #if __CUDA_ARCH__ < 600
  #undef SYSTEM_WIDE
  #define SYSTEM_WIDE(name) name
  #endif
#define atomic_compare_swap_T(address, reach, expected, value) ATOMIC(atomicCAS, T, address, reach, (T)(expected), (T)(value))
#define atomic_swap_T(address, reach, value) ATOMIC(atomicExch, T, address, reach, (T)(value))
#define atomic_add_T(address, reach, value) ATOMIC(atomicAdd, T, address, reach, (T)(value))
#define atomic_and_T(address, reach, value) ATOMIC(atomicAnd, T, address, reach, (T)(value))
#define atomic_or_T(address, reach, value) ATOMIC(atomicOr, T, address, reach, (T)(value))
#define atomic_xor_T(address, reach, value) ATOMIC(atomicXor, T, address, reach, (T)(value))
#define atomic_u_min_T(address, reach, value) ATOMIC(atomicMin, T, address, reach, (T)(value))
#define atomic_u_max_T(address, reach, value) ATOMIC(atomicMax, T, address, reach, (T)(value))
#define atomic_s_min_T(address, reach, value) (T)ATOMIC(atomicMin, S, address, reach, (S)(value))
#define atomic_s_max_T(address, reach, value) (T)ATOMIC(atomicMax, S, address, reach, (S)(value))
#define atomic_fadd_f32(address, reach, value) ATOMIC(atomicAdd, f32, address, reach, value)

ROUTINE f64 atomic_fadd_f64(ptr address, u32 reach, f64 value) {
  #if __CUDA_ARCH__ >= 600
  return ATOMIC(atomicAdd, f64, address, reach, value);
  #else
  return add_by_retrying(address, reach, value);
  #endif
}

RETRYING_f64(add_by_retrying, add_f64)

// Sixteen bits have no other atomic, and no wider scope.
#define atomic_compare_swap_u16(address, reach, expected, value) atomicCAS((u16 *)(address), (u16)(expected), (u16)(value))
#define second(a, b) (b)
RETRYING_u16(atomic_swap_u16, second)
RETRYING_u16(atomic_add_u16, add_u16)
RETRYING_u16(atomic_and_u16, bit_and)
RETRYING_u16(atomic_or_u16, bit_or)
RETRYING_u16(atomic_xor_u16, bit_xor)
RETRYING_u16(atomic_u_min_u16, u_min_u16)
RETRYING_u16(atomic_u_max_u16, u_max_u16)
RETRYING_u16(atomic_s_min_u16, s_min_u16)
RETRYING_u16(atomic_s_max_u16, s_max_u16)

#define popcount_u32(a) __popc(a)
#define popcount_u64(a) __popcll(a)
// This must not become `abs.s16`, whose result ptxas 13.0 may widen wrongly.
#define s_abs_u16(a) (u16)(abs((int)((u32)(a) << 16) >> 1) >> 15)
#define clz_u32(a) __clz((i32)(a))
#define clz_u64(a) __clzll((i64)(a))
#define ctz_u32(a) __clz((i32)__brev(a))
#define ctz_u64(a) __clzll((i64)__brevll(a))
#define u_mul_hi_u64(a, b) __umul64hi(a, b)
#define s_mul_hi_u64(a, b) (u64)__mul64hi(a, b)

ROUTINE u32 dot_of_bytes(u32 a, u32 b, flag a_is_signed, flag b_is_signed) {
  u32 sum;
  #if __CUDA_ARCH__ >= 610
  if (b_is_signed) asm("dp4a.s32.s32 %0, %1, %2, 0;" : "=r"(sum) : "r"(a), "r"(b));
  else if (a_is_signed) asm("dp4a.s32.u32 %0, %1, %2, 0;" : "=r"(sum) : "r"(a), "r"(b));
  else asm("dp4a.u32.u32 %0, %1, %2, 0;" : "=r"(sum) : "r"(a), "r"(b));
  #else
  sum = dot_byte_by_byte(a, b, a_is_signed, b_is_signed);
  #endif
  return sum;
}

ROUTINE f32 widen_f16(f16 half) {
  f32 value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
  return value;
}

ROUTINE f16 narrow_f16(f32 value) {
  f16 half;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
  return half;
}

#define NAME_f32(name) name##f
#define NAME_f64(name) name
#define LIBRARY(ours, result, theirs, parameters, arguments) ROUTINE result ours parameters { return theirs arguments; }

// One instruction each. They take subnormal numbers as zero, which spares three more.
#define APPROXIMATE(name, instruction) \
  ROUTINE f32 name(f32 a) { return asm_float(instruction " %0, %1;", a, a); }
#define asm_float(text, a, b) [](f32 x, f32 y) { f32 r; asm(text : "=f"(r) : "f"(x), "f"(y)); return r; }(a, b)
APPROXIMATE(native_cos_f32, "cos.approx.ftz.f32")
APPROXIMATE(native_exp2_f32, "ex2.approx.ftz.f32")
APPROXIMATE(native_log2_f32, "lg2.approx.ftz.f32")
APPROXIMATE(native_recip_f32, "rcp.approx.ftz.f32")
APPROXIMATE(native_rsqrt_f32, "rsqrt.approx.ftz.f32")
APPROXIMATE(native_sin_f32, "sin.approx.ftz.f32")
APPROXIMATE(native_sqrt_f32, "sqrt.approx.ftz.f32")
APPROXIMATE(loose_sqrt_f32, "sqrt.approx.f32")
#define loose_divide_f32(a, b) asm_float("div.full.f32 %0, %1, %2;", a, b)
#define native_divide_f32(a, b) ((a) * native_recip_f32(b))
#define native_exp_f32(a) native_exp2_f32((a) * 1.44269504f)
#define native_exp10_f32(a) native_exp2_f32((a) * 3.32192809f)
#define native_log_f32(a) (native_log2_f32(a) * 0.693147181f)
#define native_log10_f32(a) (native_log2_f32(a) * 0.301029996f)
#define native_powr_f32(a, b) native_exp2_f32((b) * native_log2_f32(a))
#define native_tan_f32(a) native_divide_f32(native_sin_f32(a), native_cos_f32(a))

ROUTINE f32 native_tanh_f32(f32 a) {
  #if __CUDA_ARCH__ >= 750
  return asm_float("tanh.approx.f32 %0, %1;", a, a);
  #else
  return tanh_f32(a);
  #endif
}
