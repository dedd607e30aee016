// CUDA C++, with only what NVRTC declares by itself.

#define DEVICE __device__
#define SHARED __shared__
#define KERNEL(items) extern "C" __global__ void __launch_bounds__(items)

#define thread_index(axis) AXIS(axis, threadIdx.x, threadIdx.y, threadIdx.z)
#define block_index(axis) AXIS(axis, blockIdx.x, blockIdx.y, blockIdx.z)
#define block_size(axis) AXIS(axis, blockDim.x, blockDim.y, blockDim.z)
#define grid_size(axis) AXIS(axis, gridDim.x, gridDim.y, gridDim.z)
#define hardware_lane() (thread_number() % WARP)

#define sync_group() __syncthreads()
#define sync_lanes(mask) __syncwarp((u32)(mask))
#define active_mask() __activemask()
#define ballot(mask, yes) (u64)__ballot_sync((u32)(mask), yes)
#define shuffle_word(mask, word, lane) __shfl_sync((u32)(mask), word, lane)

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
#define assume_global(address) (ptr)__cvta_global_to_generic(__cvta_generic_to_global(address))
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

#define native_cos_f32 __cosf
#define native_divide_f32 __fdividef
#define native_exp_f32 __expf
#define native_exp10_f32 __exp10f
#define native_log_f32 __logf
#define native_log2_f32 __log2f
#define native_log10_f32 __log10f
#define native_powr_f32 __powf
#define native_recip_f32(a) __fdividef(1, a)
#define native_sin_f32 __sinf
#define native_tan_f32 __tanf
