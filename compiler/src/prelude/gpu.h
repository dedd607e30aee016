// What CUDA and HIP share: a work-item is a thread, and a work-group is a block.

#define ROUTINE static inline DEVICE
#define INLINED __attribute__((always_inline))
#define FUNCTION static DEVICE
#define EXPORTED(...) extern "C" { DEVICE __attribute__((used)) __VA_ARGS__; }
#define CONSTANT static DEVICE const
#define ARGUMENT(parameter) (ptr)&parameter

#define AXIS(axis, x, y, z) ((axis) == 0 ? (x) : (axis) == 1 ? (y) : (z))

// See `define_known` in `emit/gpu.rs`.
#define block_size(axis) (KNOWN_SIZE(axis) ? KNOWN_SIZE(axis) : launched_block_size(axis))

ROUTINE u32 thread_index(u32 axis) {
  u32 index = KNOWN_SIZE(axis) == 1 ? 0 : launched_thread_index(axis), size = KNOWN_SIZE(axis);
  if (size) __builtin_assume(index < size);
  return index;
}

// The global id is kept in halves, so that a kernel that uses only the low one computes only that.
struct Place {
  u32 group[3], low[3], high[3];
};

// Finds where a thread is, and says whether it stands for a work-item. A short kernel's time is
// mostly latency, so the usual launch must cost no more than CUDA C++'s own index arithmetic.
ROUTINE flag locate(Place &place, const Launch &launch) {
  for (u32 axis = 0; axis < 3; ++axis) {
    place.group[axis] = block_index(axis);
    place.low[axis] = block_index(axis) * block_size(axis) + thread_index(axis);
    place.high[axis] = 0;
    if (KNOWN_SMALL) __builtin_assume(place.low[axis] < 1u << 31);
  }
  if (KNOWN_REGULAR) return 1;
  if (KNOWN_SMALL) return place.low[0] < (u32)global_size(0) & place.low[1] < (u32)global_size(1) & place.low[2] < (u32)global_size(2);
  if (__builtin_expect(!launch.irregular, 1)) return 1;

  // See `Shifts` in `kernel.rs`.
  u32 both = block_index(1) + (block_index(2) << launch.row_bits);
  place.group[1] = both & ((1u << launch.y_bits) - 1);
  place.group[2] = both >> launch.y_bits;
  flag is_inside = 1;
  for (u32 axis = 0; axis < 3; ++axis) {
    u64 position = (u64)place.group[axis] * block_size(axis) + thread_index(axis), id = global_offset(axis) + position;
    is_inside &= position < global_size(axis);
    place.low[axis] = id;
    place.high[axis] = id >> 32;
  }
  return is_inside;
}

#define local_id(axis) (u64)thread_index(axis)
#define local_size(axis) (u64)block_size(axis)
#define group_id(axis) (u64)place.group[axis]
#define group_count(axis) (u64)AXIS(axis, grid_size(0), launch.groups_y, launch.groups_z)
#define global_id(axis) ((u64)place.high[axis] << 32 | place.low[axis])

// With the alignment, a compiler joins the scalars of a vector or a struct again. As an assumption
// about the pointer, it would make NVVM forget that this is `restrict`.
#define load_overaligned_T(address, align) ((Overaligned<T, align> *)(address))->value
#define store_overaligned_T(address, scalar, align) ((Overaligned<T, align> *)(address))->value = (scalar)
template <class V, int ALIGN> struct ALIGNED(ALIGN) Overaligned { V value; };

// A divisor that is shared, or the same all through a loop, then costs one division.
#define loose_divide_f64(a, b) ((a) * (1 / (b)))

// The hardware fills its warps in this order.
ROUTINE u32 thread_number() {
  return (thread_index(2) * block_size(1) + thread_index(1)) * block_size(0) + thread_index(0);
}

ROUTINE u32 thread_count() { return block_size(0) * block_size(1) * block_size(2); }

// A kernel may require sub-groups narrower than a warp.
#define lane_id() (hardware_lane() % width)
#define sub_group_id() (thread_number() / width)
#define sub_group_size() \
  (KNOWN_SIZE(0) && thread_count() % width == 0 ? width : u_min_u32(thread_count() - sub_group_id() * width, width))

// All local memory is this one block, the kernel's own variables included.
ROUTINE ptr local_memory() {
  extern SHARED char local_block[] ALIGNED(128);
  return local_block;
}
