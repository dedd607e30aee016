// Types, and the operations that every type has. `emit/prelude.rs` explains T, U, S and W.
// Macros take registers and constants, so they may repeat an argument.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef float f32;
typedef double f64;
typedef char *ptr;
// Halves are kept as their bits.
typedef unsigned short f16;
typedef unsigned short bf16;
// 0 or 1. An int vectorises where a bool does not.
typedef int flag;

#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define APART __attribute__((noinline))
#define BITS_T (8 * (u32)sizeof(T))

// The hidden last parameter of every kernel, as `Kernel::pack` writes it.
typedef struct {
  u64 offset[3], size[3];
  ptr report, globals;
  u32 groups_y, groups_z;
  // There is an offset, an excess of threads, a folded grid, or an id of over 32 bits.
  u32 irregular;
  u8 row_bits, y_bits, dimensions;
  // There is an offset, a folded grid, or an id of over 31 bits. Only variants' guards read it.
  u8 large;
} Launch;

// The text between these is a loop. See `passes/unrolling.rs`.
#define PRAGMA(text) _Pragma(#text)
#define unroll(times) PRAGMA(unroll times) for (;;) {
#define unroll_wholly() PRAGMA(unroll) for (;;) {
#define end_unrolled() }

#define global_offset(axis) launch.offset[axis]
#define global_size(axis) launch.size[axis]
#define work_dimensions() launch.dimensions
#define report_buffer() launch.report
#define shared_variables() launch.globals
#define sub_group_width() width

// Narrow integers are widened as unsigned, because C would widen them to int and overflow.
#define add_T(a, b) (T)((W)(a) + (W)(b))
#define sub_T(a, b) (T)((W)(a) - (W)(b))
#define mul_T(a, b) (T)((W)(a) * (W)(b))
#define negate_T(a) (T)(-(W)(a))
#define choose(condition, yes, no) ((condition) ? (yes) : (no))
#define invert(a) ((a) ^ 1)

#define equal(a, b) ((a) == (b))
#define unequal(a, b) ((a) != (b))
#define less(a, b) ((a) < (b))
#define at_most(a, b) ((a) <= (b))
#define greater(a, b) ((a) > (b))
#define at_least(a, b) ((a) >= (b))

ROUTINE U to_bits_T(T value) {
  U bits;
  copy_bytes(&bits, &value, sizeof bits);
  return bits;
}

ROUTINE T from_bits_T(U bits) {
  T value;
  copy_bytes(&value, &bits, sizeof bits);
  return value;
}
