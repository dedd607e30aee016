// One source for comgr and for g++. Each work-item gives eight answers.

typedef unsigned long long u64;
typedef unsigned u32;
const u32 GROUP = 200, ITEMS = 500, ANSWERS = 8;

#ifdef __HIP__
#define DEVICE __attribute__((device))
#else
#define DEVICE
#endif

DEVICE u64 mix(u64 x) {
  x = (x + 0x9E3779B97F4A7C15) * 0xD1B54A32D192ED03;
  return (x ^ x >> 29) * (x | 1);
}

template <class To, class From> DEVICE To bits(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

// Division, shifts and comparisons at one width.
template <class T> DEVICE u64 integers(u64 seed) {
  T a = seed, b = T(mix(seed) >> (seed >> 58)) | 2, shift = seed >> 8 & (8 * sizeof(T) - 1);
  b = b == T(-1) ? 3 : b;
  return u64(T(a / b)) + 3 * u64(T(a % b)) + 5 * u64(T(a >> shift)) + 7 * u64(a < b ? a : b);
}

// Operations that are correctly rounded, on all numbers but NaNs.
template <class T, class Word> DEVICE u64 floats(u64 seed) {
  T a = bits<T>(Word(seed)), b = bits<T>(Word(mix(seed))), small = T(int(seed)) / T(seed >> 50 | 1);
  T results[] = {a / b, a * b, a - b, small, T(__builtin_sqrt(a)), T(__builtin_floor(small)), T(float(a))};
  u64 hash = (long long)small;
  for (T result : results) hash = mix(hash + (result == result ? bits<Word>(result) : 0));
  return hash;
}

DEVICE __attribute__((noinline)) u32 collatz(u32 n, u32 depth) {
  return n == 1 || depth == 0 ? depth : 1 + 2 * collatz(n % 2 ? 3 * n + 1 : n / 2, depth - 1);
}

DEVICE u64 sorted(u64 seed) {
  short values[23];
  for (short &value : values) value = seed = mix(seed);
  for (int i = 1; i < 23; i++)
    for (int j = i; j > 0 && values[j - 1] > values[j]; j--) {
      short held = values[j];
      values[j] = values[j - 1], values[j - 1] = held;
    }
  return values[seed % 23];
}

DEVICE void alone(u32 id, u64 *out) {
  u64 seed = mix(id);
  out[0] = integers<signed char>(seed) ^ integers<unsigned short>(seed) ^ integers<short>(seed) << 20;
  out[1] = integers<int>(seed) ^ integers<u32>(seed) << 9;
  out[2] = integers<long long>(seed) ^ integers<u64>(seed) << 1;
  out[3] = floats<float, u32>(seed) ^ floats<double, u64>(seed);
  out[4] = collatz(id + 1, 20) + (__builtin_popcountll(seed) << 8 | __builtin_clzll(seed >> id % 60 | 1));
  out[5] = sorted(seed);
}

#ifdef __HIP__
extern "C" __attribute__((global)) void kernel(u64 *data) {
  __attribute__((shared)) u32 seen[GROUP], sum;
  u32 local = __builtin_amdgcn_workitem_id_x(), id = __builtin_amdgcn_workgroup_id_x() * GROUP + local;
  auto barrier = [] {
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
    __builtin_amdgcn_s_barrier();
  };
  alone(id, data + id * ANSWERS);
  seen[local] = mix(id);
  if (local == 0) sum = 0;
  barrier();
  __atomic_fetch_add(&sum, id * id, __ATOMIC_RELAXED);
  barrier();
  data[id * ANSWERS + 6] = u64(sum) << 32 | seen[local * 7 % 100];
  data[id * ANSWERS + 7] = (u32)__builtin_amdgcn_ds_bpermute(4 * (local ^ 3), mix(id));
}
#else
#include <cstdio>

int main() {
  for (u32 id = 0; id < ITEMS; id++) {
    u64 out[ANSWERS];
    u32 local = id % GROUP, first = id - local, sum = 0;
    for (u32 other = first; other < first + GROUP && other < ITEMS; other++) sum += other * other;
    alone(id, out);
    out[6] = u64(sum) << 32 | (u32)mix(first + local * 7 % 100);
    out[7] = (u32)mix(id ^ 3);
    for (u64 answer : out) std::printf("%llu\n", answer);
  }
}
#endif
