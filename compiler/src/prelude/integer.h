// Integers. All are stored unsigned; an `s_` routine takes its operands as signed.

#define ONES_T ((T)~(W)0)
#define S_MAX_T ((T)(ONES_T >> 1))
#define S_MIN_T ((T)(S_MAX_T + (W)1))

#define as_signed_T(a) (S)(a)
#define s_add_T(a, b) (T)((S)(a) + (S)(b))
#define s_sub_T(a, b) (T)((S)(a) - (S)(b))
#define s_mul_T(a, b) (T)((S)(a) * (S)(b))
#define u_div_T(a, b) (T)((a) / (b))
#define u_rem_T(a, b) (T)((a) % (b))
#define s_div_T(a, b) (T)((S)(a) / (S)(b))
#define s_rem_T(a, b) (T)((S)(a) % (S)(b))
#define divide_up(a, b) (((a) + (b) - 1) / (b))
#define carry_T(a, b) (add_T(a, b) < (a))

// The remainder with the sign of the divisor.
ROUTINE T s_mod_T(T a, T b) {
  T rest = s_rem_T(a, b);
  return rest != 0 && (S)(rest ^ b) < 0 ? add_T(rest, b) : rest;
}

#define s_less_T(a, b) ((S)(a) < (S)(b))
#define s_at_most_T(a, b) ((S)(a) <= (S)(b))
#define s_greater_T(a, b) ((S)(a) > (S)(b))
#define s_at_least_T(a, b) ((S)(a) >= (S)(b))

#define bit_and(a, b) ((a) & (b))
#define bit_or(a, b) ((a) | (b))
#define bit_xor(a, b) ((a) ^ (b))
#define bit_not(a) (~(a))
#define bitselect_T(no, yes, mask) (T)(((no) & ~(mask)) | ((yes) & (mask)))
#define shift_left_T(a, count) (T)((W)(a) << (count))
#define u_shift_right_T(a, count) (T)((W)(a) >> (count))
#define s_shift_right_T(a, count) (T)((S)(a) >> (count))
#define rotate_T(a, count) (T)((W)(a) << ((count) & (BITS_T - 1)) | (W)(a) >> (-(W)(count) & (BITS_T - 1)))

// Counting bits. Each target has the two widest; narrower types go through those.
#define popcount_T(a) popcount_u32(a)
#define popcount_u32(a) __builtin_popcount(a)
#define popcount_u64(a) __builtin_popcountll(a)
#define clz_T(a) (clz_u32(a) - (32 - BITS_T))
#define clz_u32(a) ((a) ? __builtin_clz(a) : 32)
#define clz_u64(a) ((a) ? __builtin_clzll(a) : 64)
#define ctz_T(a) ctz_u32((a) | 1u << BITS_T)
#define ctz_u32(a) ((a) ? __builtin_ctz(a) : 32)
#define ctz_u64(a) ((a) ? __builtin_ctzll(a) : 64)
#define highest_bit_T(a) (BITS_T - 1 - clz_T(a))

ROUTINE T bit_reverse_T(T a) {
  T mask = ONES_T;
  for (u32 half = BITS_T / 2; half > 0; half /= 2) {
    mask ^= (W)mask << half;
    a = (a >> half & mask) | (W)(a & mask) << half;
  }
  return a;
}

#define low_bits(count) ((count) < 64 ? (1ull << (count)) - 1 : ~0ull)
#define u_field_T(a, start, count) (T)((u64)(a) >> ((start) & 63) & low_bits(count))
#define s_field_T(a, start, count) (T)((count) ? (i64)((u64)(a) << (64 - (start) - (count))) >> (64 - (count)) : 0)
#define field_insert_T(a, field, start, count) bitselect_T(a, (u64)(field) << ((start) & 63), low_bits(count) << ((start) & 63))

#define lanes_all(lane, size) low_bits(size)
#define lanes_equal(lane, size) (1ull << (lane))
#define lanes_below(lane, size) low_bits(lane)
#define lanes_up_to(lane, size) low_bits((lane) + 1)
#define lanes_from(lane, size) (low_bits(size) & ~low_bits(lane))
#define lanes_above(lane, size) (low_bits(size) & ~low_bits((lane) + 1))

ROUTINE T u_min_T(T a, T b) { return a < b ? a : b; }
ROUTINE T u_max_T(T a, T b) { return a > b ? a : b; }
ROUTINE T s_min_T(S a, S b) { return a < b ? a : b; }
ROUTINE T s_max_T(S a, S b) { return a > b ? a : b; }
#define u_clamp_T(a, least, most) u_min_T(u_max_T(a, least), most)
#define s_clamp_T(a, least, most) s_min_T(s_max_T(a, least), most)
#define u_abs_T(a) (a)
#define s_abs_T(a) ((S)(a) < 0 ? negate_T(a) : (a))
#define u_abs_diff_T(a, b) sub_T(u_max_T(a, b), u_min_T(a, b))
#define s_abs_diff_T(a, b) sub_T(s_max_T(a, b), s_min_T(a, b))
#define u_hadd_T(a, b) add_T((a) & (b), u_shift_right_T((a) ^ (b), 1))
#define s_hadd_T(a, b) add_T((a) & (b), s_shift_right_T((a) ^ (b), 1))
#define u_rhadd_T(a, b) sub_T((a) | (b), u_shift_right_T((a) ^ (b), 1))
#define s_rhadd_T(a, b) sub_T((a) | (b), s_shift_right_T((a) ^ (b), 1))
#define u_upsample_T(high, low) ((u64)(high) << (BITS_T & 63) | (low))
#define s_upsample_T(high, low) u_upsample_T(high, low)

// Operands beyond 24 bits give an undefined answer, so the full product will do.
#define u_mul24_T(a, b) mul_T(a, b)
#define s_mul24_T(a, b) mul_T(a, b)
#define u_mad24_T(a, b, c) add_T(mul_T(a, b), c)
#define s_mad24_T(a, b, c) add_T(mul_T(a, b), c)

#define u_mul_hi_T(a, b) (T)((u64)(a) * (b) >> BITS_T)
#define s_mul_hi_T(a, b) (T)((i64)(S)(a) * (S)(b) >> BITS_T)
#define u_mul_hi_u64(a, b) (u64)((unsigned __int128)(a) * (b) >> 64)
#define s_mul_hi_u64(a, b) (u64)((__int128)(i64)(a) * (i64)(b) >> 64)
#define u_mad_hi_T(a, b, c) add_T(u_mul_hi_T(a, b), c)
#define s_mad_hi_T(a, b, c) add_T(s_mul_hi_T(a, b), c)

ROUTINE u32 dot_byte_by_byte(u32 a, u32 b, flag a_is_signed, flag b_is_signed) {
  i32 sum = 0;
  for (u32 at = 0; at < 32; at += 8)
    sum += (a_is_signed ? (i8)(a >> at) : (u8)(a >> at)) * (b_is_signed ? (i8)(b >> at) : (u8)(b >> at));
  return sum;
}

#define dot_of_bytes dot_byte_by_byte
#define s_dot4(a, b) dot_of_bytes(a, b, 1, 1)
#define u_dot4(a, b) dot_of_bytes(a, b, 0, 0)
#define su_dot4(a, b) dot_of_bytes(a, b, 1, 0)

#define s_limit_T(sign) ((S)(sign) < 0 ? S_MIN_T : S_MAX_T)
#define u_add_sat_T(a, b) (carry_T(a, b) ? ONES_T : add_T(a, b))
#define u_sub_sat_T(a, b) ((a) > (b) ? sub_T(a, b) : 0)

ROUTINE T s_add_sat_T(T a, T b) {
  T sum = add_T(a, b);
  return (S)((sum ^ a) & (sum ^ b)) < 0 ? s_limit_T(a) : sum;
}

ROUTINE T s_sub_sat_T(T a, T b) {
  T difference = sub_T(a, b);
  return (S)((a ^ b) & (a ^ difference)) < 0 ? s_limit_T(a) : difference;
}

ROUTINE T u_mad_sat_T(T a, T b, T c) {
  T low = mul_T(a, b);
  return u_mul_hi_T(a, b) ? ONES_T : u_add_sat_T(low, c);
}

// The sum is made in two words. It fits if the high one is only the low one's sign.
ROUTINE T s_mad_sat_T(T a, T b, T c) {
  T product = mul_T(a, b), low = add_T(product, c);
  T high = (W)s_mul_hi_T(a, b) + s_shift_right_T(c, BITS_T - 1) + (low < product);
  return high == s_shift_right_T(low, BITS_T - 1) ? low : s_limit_T(high);
}
