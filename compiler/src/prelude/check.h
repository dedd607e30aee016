// Checks a kernel's accesses. `checks.rs` describes the block that these read and write.

#define TABLE_WORD 0
#define GLOBALS_WORD 2
#define NO_REGION_WORD 4
#define FIRST_SITE_WORD 96
#define SITE_WORDS 9

// The numbers of `Symptom`.
#define OUTSIDE 0
#define MISALIGNED 1
#define DIVERGED 2
#define RACED 3
#define UNWRITTEN 4

#define block_word(block, index) ((u64 *)(block))[index]
// Bounds are a size, with the kind of memory in the top byte. They are 0 where nothing is known.
#define room_in(bounds) ((bounds) & ~0ull >> 8)

ROUTINE flag lies_within(ptr address, u64 size, ptr base, u64 bounds) {
  u64 offset = (u64)address - (u64)base;
  return (offset < room_in(bounds)) & (size <= room_in(bounds) - offset);
}

// An entry is a base, bounds and an extent. A pointer to the end of an array counts as the array's.
FUNCTION ptr find_region(ptr block, ptr address) {
  const u64 *entry = &block_word(block, block_word(block, TABLE_WORD));
  for (u64 count = block_word(block, TABLE_WORD + 1); count > 1; count -= count / 2)
    if (entry[count / 2 * 3] <= (u64)address) entry += count / 2 * 3;
  return (ptr)((u64)address - entry[0] <= entry[2] ? entry : &block_word(block, NO_REGION_WORD));
}

APART FUNCTION void note_fault(ptr block, u32 site, u64 symptom, ptr address, u64 size, ptr base, u64 bounds, u64 x, u64 y, u64 z) {
  u64 *record = &block_word(block, FIRST_SITE_WORD + site * SITE_WORDS);
  if (atomic_add_u64((ptr)record, DEVICE_REACH, 1ull)) return;
  record[1] = symptom, record[2] = (u64)address, record[3] = size, record[4] = (u64)base, record[5] = bounds;
  record[6] = x, record[7] = y, record[8] = z;
}

FUNCTION flag is_constant(ptr address);

// Whether a kernel may use memory that the table does not have.
#define is_reachable(block, address)                                    \
  (is_local(address) || is_private(address) || is_constant(address) ||  \
   (u64)(address) - block_word(block, GLOBALS_WORD) < block_word(block, GLOBALS_WORD + 1))

APART FUNCTION flag admits_slowly(ptr block, u32 site, ptr address, u64 size, u64 align, ptr base, u64 bounds, u64 x, u64 y, u64 z) {
  if (!bounds) {
    ptr region = find_region(block, address);
    base = (ptr)block_word(region, 0), bounds = block_word(region, 1);
  }
  flag is_inside = bounds ? lies_within(address, size, base, bounds) : is_reachable(block, address);
  if (!size || (is_inside && !((u64)address & (align - 1)))) return 1;
  note_fault(block, site, is_inside ? MISALIGNED : OUTSIDE, address, size, base, bounds, x, y, z);
  return 0;
}

#define admits(block, site, address, size, align, base, bounds, x, y, z)                                   \
  (__builtin_expect(lies_within(address, size, base, bounds) & !((u64)(address) & ((align) - 1)), 1) || \
   admits_slowly(block, site, address, size, align, base, bounds, x, y, z))

#define note_arrivals(block, site, are_all, x, y, z) if (!(are_all)) note_fault(block, site, DIVERGED, 0, 0, 0, 0, x, y, z)

// Only the host watches local memory.
#define local_shadow() (ptr)0
#define note_local_use(...)
#define note_meeting(...)
