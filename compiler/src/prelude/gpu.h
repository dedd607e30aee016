// What CUDA and HIP share: a work-item is a thread, and a work-group is a block.

#define ROUTINE static inline DEVICE
#define FUNCTION static DEVICE
#define EXPORTED(...) extern "C" { DEVICE __attribute__((used)) __VA_ARGS__; }
#define WRITABLE(...) static DEVICE __VA_ARGS__;
#define CONSTANT(...) static DEVICE const __VA_ARGS__;
#define ARGUMENT(parameter) (ptr)&parameter

#define AXIS(axis, x, y, z) ((axis) == 0 ? (x) : (axis) == 1 ? (y) : (z))

// Blocks in y and z may be folded to fit the grid: see `Shifts` in `kernel.rs`.
ROUTINE u32 unfolded_index(const Launch &launch, u32 axis) {
  u32 both = block_index(1) + (block_index(2) << launch.row_bits);
  return AXIS(axis, block_index(0), both & ((1u << launch.y_bits) - 1), both >> launch.y_bits);
}

#define local_id(axis) (u64)thread_index(axis)
#define local_size(axis) (u64)block_size(axis)
#define group_id(axis) (u64)unfolded_index(launch, axis)
#define group_count(axis) (u64)AXIS(axis, grid_size(0), launch.groups_y, launch.groups_z)
#define position(axis) (group_id(axis) * local_size(axis) + local_id(axis))
#define global_id(axis) (global_offset(axis) + position(axis))

ROUTINE flag is_excess_group(const Launch &launch) {
  return (unfolded_index(launch, 1) >= launch.groups_y) | (unfolded_index(launch, 2) >= launch.groups_z);
}

// The items of an excess group are excess too.
ROUTINE flag is_excess_item(const Launch &launch) {
  if (position(0) >= global_size(0)) return 1;
  return launch.dimensions > 1 && (position(1) >= global_size(1)) | (position(2) >= global_size(2));
}

// The hardware fills its warps in this order.
ROUTINE u32 thread_number() {
  return (thread_index(2) * block_size(1) + thread_index(1)) * block_size(0) + thread_index(0);
}

ROUTINE u32 thread_count() { return block_size(0) * block_size(1) * block_size(2); }

// A kernel may require sub-groups narrower than a warp.
#define lane_id() (hardware_lane() % width)
#define sub_group_id() (thread_number() / width)
#define sub_group_size() u_min_u32(thread_count() - sub_group_id() * width, width)

// All local memory is this one block, the kernel's own variables included.
ROUTINE ptr local_memory() {
  extern SHARED char local_block[] ALIGNED(128);
  return local_block;
}
