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

template <class V, class F> ROUTINE V reduce_lanes(Lanes lanes, V value, V identity, u32 cluster, F combine) {
  u32 span = cluster ? u_min_u32(cluster, lanes.width) : lanes.width, first = lanes.own / span * span;
  if (!is_full(lanes)) return combine_range(lanes, value, identity, first, first + span, combine);
  // Both threads of a pair combine in the same order, so all end with the same bits.
  for (u32 distance = 1; distance < span; distance *= 2) {
    V other = shuffle_lanes(lanes, value, lanes.own ^ distance);
    value = lanes.own & distance ? combine(other, value) : combine(value, other);
  }
  return value;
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

// Work-group collectives pass values through `exchange`, which has a word for each warp. The
// barrier before each write keeps it from overtaking the reads of the previous collective.
template <class V> ROUTINE void publish(V *slot, V value, flag is_writer) {
  sync_group();
  if (is_writer) *slot = value;
  sync_group();
}

template <class V> ROUTINE V shuffle_group(ptr exchange, V value, u32 source) {
  publish((V *)exchange, value, thread_number() == source);
  return *(V *)exchange;
}

// Publishes each warp's total, which its last thread has, and combines those of the first `warps`.
template <class V, class F> ROUTINE V combine_warps(V *totals, V own, V total, u32 warps, F combine) {
  u32 thread = thread_number();
  publish(totals + thread / WARP, own, thread % WARP == WARP - 1 || thread == thread_count() - 1);
  for (u32 warp = 0; warp < warps; ++warp) total = combine(total, totals[warp]);
  return total;
}

template <class V, class F> ROUTINE V reduce_group(ptr exchange, V value, V identity, u32, F combine) {
  V own = reduce_lanes(whole_sub_group(WARP), value, identity, 0, combine);
  return combine_warps((V *)exchange, own, identity, divide_up(thread_count(), WARP), combine);
}

template <class V, class F> ROUTINE V scan_group(ptr exchange, V value, V identity, flag inclusive, F combine) {
  V before = scan_lanes(whole_sub_group(WARP), value, identity, 0, combine), through = combine(before, value);
  V earlier_warps = combine_warps((V *)exchange, through, identity, thread_number() / WARP, combine);
  return combine(earlier_warps, inclusive ? through : before);
}
