// Integer arithmetic that is defined for every operand, at every width.

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long i64;
typedef unsigned long u64;
template <int Bits> using sbits = _BitInt(Bits);
template <int Bits> using ubits = unsigned _BitInt(Bits);
template <class T, int Lanes> using vec = T __attribute__((ext_vector_type(Lanes)));

template <class T> using Unsigned = __make_unsigned(T);
template <class T> constexpr u32 BITS = __builtin_popcountg(Unsigned<T>(-1));
template <class T> constexpr T LEAST = T(-1) < T(0) ? T(u64(1) << (BITS<T> - 1)) : T(0);

// Adding 0u keeps a narrow operand from being promoted to a signed int.
template <class T> auto wrapping(T a) { return Unsigned<T>(a) + 0u; }
template <class T> bool traps(T a, T b) { return b == 0 || (LEAST<T> && a == LEAST<T> && b == T(-1)); }

#define UNARY(name, value) template <class T> T name(T a) { return T(value); }
#define BINARY(name, value) template <class T> T name(T a, T b) { return T(value); }
#define CHECKED(name, builtin, Type) \
    template <class T> T name(T a, T b) { Type c; return builtin(Type(a), Type(b), &c) ? T(~c) : T(c); }

// DPC++ 2025.3 may test `a > 0` for the sign of a negation that it can see, though the least wraps.
template <class T> T negate(T a) { volatile u64 hidden = -wrapping(a); return T(hidden); }
UNARY(invert, ~a)
UNARY(magnitude, a < 0 ? T(-wrapping(a)) : a)
UNARY(ones, __builtin_popcountg(Unsigned<T>(a)))
UNARY(leading_zeros, __builtin_clzg(Unsigned<T>(a), int(BITS<T>)))
UNARY(trailing_zeros, __builtin_ctzg(Unsigned<T>(a), int(BITS<T>)))
UNARY(swap_bytes, __builtin_bswap64(u64(a)) >> (64 - BITS<T>))
UNARY(reverse_bits, __builtin_bitreverse64(u64(a)) >> (64 - BITS<T>))

BINARY(add, wrapping(a) + wrapping(b))
BINARY(subtract, wrapping(a) - wrapping(b))
BINARY(multiply, wrapping(a) * wrapping(b))
BINARY(divide, traps(a, b) ? a : T(a / b))
BINARY(modulo, traps(a, b) ? a : T(a % b))
BINARY(both, a & b)
BINARY(either, a | b)
BINARY(differ, a ^ b)
BINARY(shift_left, wrapping(a) << u32(b) % BITS<T>)
BINARY(shift_right, a >> u32(b) % BITS<T>)
BINARY(rotate, shift_left(a, b) | T(wrapping(a) >> (BITS<T> - u32(b) % BITS<T>) % BITS<T>))
BINARY(funnel, wrapping(a) << 3 | wrapping(b) >> (BITS<T> - 3))
BINARY(least, a < b ? a : b)
BINARY(most, a > b ? a : b)
BINARY(distance, a > b ? subtract(a, b) : subtract(b, a))
BINARY(order, (a > b) - (a < b))
BINARY(high_half, multiply(u64(a), u64(b)) >> BITS<T> % 64)
// These cannot overflow, so the optimiser marks them `nsw` or `nuw`.
BINARY(average, (a >> 1) + (b >> 1))
BINARY(small_product, (a >> (BITS<T> + 1) / 2) * (b >> (BITS<T> + 1) / 2))
// DPC++'s translator makes an unsigned one saturate when it adds 0.
BINARY(add_saturated, __builtin_elementwise_add_sat(T(a | !LEAST<T>), T(b | !LEAST<T>)))
BINARY(subtract_saturated, __builtin_elementwise_sub_sat(a, b))
// DPC++'s translator takes no signed check but a sum's of 16, 32 or 64 bits, and gives the carry of
// an odd width the wrong type.
template <bool, class A, class B> struct Choose { using Type = A; };
template <class A, class B> struct Choose<false, A, B> { using Type = B; };
template <class T> using Carried = typename Choose<__builtin_popcount(BITS<T>) == 1, Unsigned<T>, u32>::Type;
template <class T> using Addend = typename Choose<BITS<T> == 16 || BITS<T> % 32 == 0, T, Carried<T>>::Type;
CHECKED(add_checked, __builtin_add_overflow, Addend<T>)
CHECKED(subtract_checked, __builtin_sub_overflow, Carried<T>)
CHECKED(multiply_checked, __builtin_mul_overflow, Unsigned<T>)

inline u64 mix(u64 hash, u64 value) { return (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 + value; }

// The first two have SPIR-V's numbers.
enum Scope { GROUP = 2, SUB_GROUP = 3 };
enum Part { WHOLE, INCLUSIVE, EXCLUSIVE };
enum Operation { SUM, MIN, MAX };
