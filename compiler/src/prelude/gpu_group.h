// Collectives for CUDA and HIP, built on each target's shuffle, ballot and barriers.

// The threads of a sub-group that take part in a collective.
struct Lanes {
  // Their places in the warp.
  u64 mask;
  // The threads to wait for. Those that do not exist may be named too, and a constant is faster.
  u64 awaited;
  // The sub-group's size when it is full, where it starts in the warp, and this thread's place in it.
  u32 width, start, own;
};

// The last sub-group of a work-group may be short.
ROUTINE Lanes whole_sub_group(u32 width) {
  u32 start = width == WARP ? 0 : hardware_lane() - lane_id(), size = sub_group_size();
  return {low_bits(size) << start, low_bits(width) << start, width, start, lane_id()};
}

ROUTINE Lanes present_lanes(u32 width) {
  Lanes lanes = whole_sub_group(width);
  lanes.awaited = lanes.mask &= active_mask();
  return lanes;
}

ROUTINE u64 vote(Lanes lanes, flag yes) { return (ballot(lanes.awaited, yes) & lanes.mask) >> lanes.start; }

#define COMBINER(type, routine) [](type a, type b) -> type { return routine(a, b); }

template <class V> ROUTINE V shuffle_lanes(Lanes lanes, V value, u32 source) {
  u32 words[2] = {0, 0};
  copy_bytes(words, &value, sizeof value);
  for (u32 word = 0; word < (sizeof value + 3) / 4; ++word)
    words[word] = shuffle_word(lanes.awaited, words[word], lanes.start + source % lanes.width);
  copy_bytes(&value, words, sizeof value);
  return value;
}

// For any set of lanes: visits each, and combines the values of those in [first, end).
template <class V, class F> ROUTINE V combine_range(Lanes lanes, V value, V total, u32 first, u32 end, F combine) {
  for (u64 rest = lanes.mask >> lanes.start; rest; rest &= rest - 1) {
    u32 lane = ctz_u64(rest);
    V other = shuffle_lanes(lanes, value, lane);
    if (first <= lane && lane < end) total = combine(total, other);
  }
  return total;
}

#define is_full(lanes) (lanes.mask == low_bits(lanes.width) << lanes.start)

// For a full sub-group: combines each stretch of `span` lanes. Every combination commutes, so all
// of a stretch end with the same value.
template <class V, class F> ROUTINE V butterfly(Lanes lanes, V value, u32 span, F combine) {
  for (u32 distance = 1; distance < span; distance *= 2) value = combine(value, shuffle_lanes(lanes, value, lanes.own ^ distance));
  return value;
}

template <class V, class F> ROUTINE V reduce_lanes(Lanes lanes, V value, V identity, u32 cluster, F combine) {
  u32 span = cluster ? u_min_u32(cluster, lanes.width) : lanes.width, first = lanes.own / span * span;
  return is_full(lanes) ? butterfly(lanes, value, span, combine) : combine_range(lanes, value, identity, first, first + span, combine);
}

template <class V, class F> ROUTINE V scan_lanes(Lanes lanes, V value, V identity, flag inclusive, F combine) {
  if (!is_full(lanes)) return combine_range(lanes, value, identity, 0, lanes.own + inclusive, combine);
  for (u32 distance = 1; distance < lanes.width; distance *= 2) {
    V other = shuffle_lanes(lanes, value, lanes.own - distance);
    if (lanes.own >= distance) value = combine(other, value);
  }
  if (inclusive) return value;
  V before = shuffle_lanes(lanes, value, lanes.own - 1);
  return lanes.own ? before : identity;
}

// Work-group collectives pass values through two sets of a word for each warp, and take them in
// turn. So one barrier is enough: it also ends the reads of the collective before.
struct Exchange {
  ptr words;
  u32 turn;
};

template <class V> ROUTINE V *publish(Exchange &exchange, u32 slot, V value, flag is_writer) {
  V *words = (V *)(exchange.words + (exchange.turn ^= 256));
  if (is_writer) words[slot] = value;
  sync_group();
  return words;
}

template <class V> ROUTINE V shuffle_group(Exchange &exchange, V value, u32 source) {
  return *publish(exchange, 0, value, thread_number() == source);
}

// Publishes each warp's total, which its last thread has, and combines those of the first `wanted`.
template <class V, class F> ROUTINE V combine_warps(Exchange &exchange, V own, V total, u32 wanted, F combine) {
  u32 thread = thread_number(), count = thread_count();
  V *totals = publish(exchange, thread / WARP, own, thread % WARP == WARP - 1 || thread == count - 1);
  // A few are quicker to walk, and a short warp lacks a lane for each.
  if (count <= 4 * WARP || count % WARP) {
    for (u32 warp = 0; warp < wanted; ++warp) total = combine(total, totals[warp]);
    return total;
  }
  u32 span = count <= 8 * WARP ? 8 : count <= 16 * WARP ? 16 : 32, warp = thread % span;
  Lanes lanes = {low_bits(WARP), low_bits(WARP), WARP, 0, thread % WARP};
  return combine(total, butterfly(lanes, warp < wanted ? totals[warp] : total, span, combine));
}

template <class V, class F> ROUTINE V reduce_group(Exchange &exchange, V value, V identity, u32, F combine) {
  V own = reduce_lanes(whole_sub_group(WARP), value, identity, 0, combine);
  return combine_warps(exchange, own, identity, divide_up(thread_count(), WARP), combine);
}

template <class V, class F> ROUTINE V scan_group(Exchange &exchange, V value, V identity, flag inclusive, F combine) {
  V before = scan_lanes(whole_sub_group(WARP), value, identity, 0, combine), through = combine(before, value);
  V earlier_warps = combine_warps(exchange, through, identity, thread_number() / WARP, combine);
  return combine(earlier_warps, inclusive ? through : before);
}
