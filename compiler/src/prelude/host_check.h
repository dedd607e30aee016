// What the host checks besides: races on local memory, and reads of what nothing wrote.

// The host can reach any memory.
#define is_reachable(block, address) 1

// A use by work-item `item - 1`, after so many meetings of its sub-group and of its group, and the byte that it left.
typedef struct { u64 item : 11, byte : 8, lane_meetings : 20, meetings : 25; } Use;
typedef struct { Use write, read; } Uses;
// It follows local memory, and is zeroed for each group. See `checks::shadowed_local_bytes`.
typedef struct { ptr local; u64 bytes; Use now[1024]; Uses of_byte[]; } Shadow;

ROUTINE ptr start_shadow(ptr local, u64 bytes) {
  Shadow *shadow = (Shadow *)(local + (bytes + 7) / 8 * 8);
  shadow->local = local, shadow->bytes = bytes;
  return (ptr)shadow;
}

#define local_shadow() start_shadow(group.local, group.local_bytes)

ROUTINE void note_meeting(ptr shadow, u32 item, flag is_whole_group) {
  Use *now = &((Shadow *)shadow)->now[item];
  now->meetings += is_whole_group;
  now->lane_meetings = is_whole_group ? 0 : now->lane_meetings + 1;
}

ROUTINE flag may_race(Use earlier, Use now, u32 width) {
  flag lanes_have_met = (earlier.item - 1u) / width == (now.item - 1u) / width && earlier.lane_meetings != now.lane_meetings;
  return earlier.item && earlier.item != now.item && earlier.meetings == now.meetings && !lanes_have_met;
}

// The numbers of `Manner`.
#define READS 0
#define WRITES 1
#define IS_ATOMIC 2
#define NO_MEETING 0x1ffffff

// It comes just after the use.
APART FUNCTION void note_local_use(ptr block, u32 site, u32 manner, ptr address, u64 size, ptr at, u32 item, u32 width, u64 x, u64 y, u64 z) {
  Shadow *shadow = (Shadow *)at;
  u64 offset = (u64)address - (u64)shadow->local, rival = 0;
  if (offset >= shadow->bytes || size > shadow->bytes - offset) return;
  Use now = shadow->now[item];
  now.item = item + 1;
  flag is_written = 0;
  for (Uses *uses = shadow->of_byte + offset, *end = uses + size; uses != end; ++uses) {
    now.byte = *address++;
    is_written |= uses->write.item != 0;
    flag meets_write = may_race(uses->write, now, width), meets_read = may_race(uses->read, now, width);
    // Many work-items often write one value to one place, in any order, and no harm comes of it.
    flag repeats = manner == WRITES && uses->write.item && uses->write.byte == now.byte;
    if (meets_write && !repeats) rival = uses->write.item;
    if (meets_read && manner == WRITES && !repeats) rival = uses->read.item;
    if (manner == READS && !meets_read) uses->read = now;
    if (manner != WRITES && manner != IS_ATOMIC) continue;
    flag is_for_all = manner == IS_ATOMIC || (repeats && (meets_write || uses->write.meetings == NO_MEETING));
    uses->write = now;
    if (is_for_all) uses->write.meetings = NO_MEETING;
  }
  if (rival) note_fault(block, site, RACED, (ptr)offset, size, 0, rival - 1, x, y, z);
  else if (manner == READS && !is_written) note_fault(block, site, UNWRITTEN, (ptr)offset, size, 0, 0, x, y, z);
}
