// The host: how one thread runs the work-items of a work-group. See `passes/host/item_loops.rs`.

// As in `host.rs`.
typedef struct { u32 first, count, id[3]; } Run;
typedef struct {
  u32 id[3], count[3], size[3];
  const Run *runs, *runs_end;
  ptr local;
  u64 local_bytes;
  ptr team;
  u64 team_bytes;
  void (*wait)(const void *);
  const void *meeting;
} Group;

// The work-items that move in step: a work-group or a sub-group.
typedef struct {
  const Run *runs, *runs_end;
  u32 first, items;
} Team;

#define KERNEL(symbol) void symbol(const ptr parameters, const Group *given)
#define TEAM_PARAMETERS const ptr parameters, const Group *given, const Team *callers
#define ARGUMENT(address) address

// Copies are made so that the compiler knows that no store changes them.
// Outside a loop over work-items, `item` and `along` are of the first; outside `EACH_STOP`, all take part.
#define ENTER(launch_offset, sub_group)                                 \
  const Launch launch = *(const Launch *)(parameters + launch_offset);  \
  const Group group = *given;                                           \
  const u32 width = sub_group, stop = 0, *const stops = 0;              \
  const u32 group_items = group.size[0] * group.size[1] * group.size[2]; \
  const i64 item = 0, along = 0

ROUTINE Team team_from(const Run *runs, const Run *end, u32 span, u32 items) {
  Team team = {runs, runs, 0, 0};
  if (runs == end) return team;
  team.first = runs->first;
  team.items = u_min_u32(items - team.first, span);
  while (team.runs_end != end && team.runs_end->first < team.first + span) ++team.runs_end;
  return team;
}

#define WHOLE_GROUP for (Team team = {group.runs, group.runs_end, 0, group_items}; team.runs; team.runs = 0)
#define EACH_SUB_GROUP                                                                      \
  for (Team team = team_from(group.runs, group.runs_end, width, group_items); team.items;   \
       team = team_from(team.runs_end, group.runs_end, width, group_items))                 \
    for (Run run = *team.runs; run.count; run.count = 0)

// Each trip does `length` work-items: the rest of a run, unless it is cut short.
#define EACH_RUN                                                          \
  for (const Run *next = team.runs; next != team.runs_end; ++next)        \
    for (Run run = *next; run.count; run.count = 0)                       \
      for (i64 length; (length = run.count); run.first += length, run.id[0] += length, run.count -= length)
#define EACH_ITEM for (i64 along = 0, item = run.first - team.first; along < length; ++along, ++item)
#define EACH_INDEPENDENT_ITEM _Pragma("clang loop vectorize(assume_safety)") _Pragma("GCC ivdep") EACH_ITEM

// See `Course` in `passes/host/plan.rs`. `further` is how many more work-items a value is good for.
#define CUT(further) length = u_min_u64(length - 1, further) + 1
#define START_COUNTER(name, first, step, limit) const u64 name = (first); CUT(((limit) - name) / (step))
#define COUNTER(name, step) (name + along * (step))
#define START_STEADY(name, first, further) const flag name = (first); CUT(further)

// A comparison can change only at equality, just after it, or where the moving operand wraps.
ROUTINE T steady_T(T moving, T fixed) {
  return moving == fixed ? 0 : u_min_T(fixed - moving - 1, ~moving & S_MAX_T);
}

#define ARRAY(type, name, offset) type *const name = (type *)(group.team + offset)
#define PRIVATE(offset, stride) (group.team + offset + item * stride)

#define local_id(axis) ((u64)run.id[axis] + ((axis) == 0 ? along : 0))
#define local_size(axis) (u64)group.size[axis]
#define group_id(axis) (u64)group.id[axis]
#define group_count(axis) (u64)group.count[axis]
#define global_id(axis) (global_offset(axis) + group_id(axis) * local_size(axis) + local_id(axis))
#define sub_group_id() (run.first / width)
#define sub_group_size() u_min_u32(group_items - sub_group_id() * width, width)
#define lane_id() (u32)((i32)(run.first % width) + (i32)along)
#define await_groups(is_first) if (is_first) group.wait(group.meeting)
#define local_memory() group.local
#define is_local(address) ((u64)(address) - (u64)group.local < group.local_bytes)
#define is_private(address) ((u64)(address) - (u64)group.team < group.team_bytes)

// A resumable loop. `stops` has the collective that each work-item waits at.
#define FINISHED 0xffffffffu

ROUTINE u32 first_stop(u32 *stops, u32 items) {
  __builtin_memset(stops, 0, items * sizeof *stops);
  return 0;
}

ROUTINE u32 next_stop(const u32 *stops, u32 items) {
  u32 lowest = FINISHED;
  for (u32 at = 0; at < items; ++at) lowest = u_min_u32(lowest, stops[at]);
  return lowest;
}

#define EACH_STOP                                                                  \
  for (u32 *const stops = (u32 *)group.team, stop = first_stop(stops, team.items); \
       stop != FINISHED; stop = next_stop(stops, team.items))
#define RESUME if (stops[item] != stop) continue; stops[item] = FINISHED
#define STOP_AT(number) stops[item] = number; continue

// Collectives. Each works on stretches of `span` work-items: a cluster, a sub-group or the group.
#define EACH_SPAN(span) \
  for (u32 start = 0, end; end = u_min_u32(start + (span), team.items), start < end; start = end)
#define EACH_MEMBER for (u64 at = start; at < end; ++at) if (!stops || stops[at] == stop)

#define SHUFFLE(span, out, in, source) EACH_SPAN(span) EACH_MEMBER out[at] = in[start + source[at] % (span)]

#define BALLOT(span, out, in)                        \
  EACH_SPAN(span) {                                  \
    u64 mask = 0;                                    \
    EACH_MEMBER mask |= (u64)in[at] << (at - start); \
    EACH_MEMBER out[at] = mask;                      \
  }

#define REDUCE(span, out, in, type, identity, combine) \
  EACH_SPAN(span) {                                    \
    type total = identity;                             \
    EACH_MEMBER total = combine(total, in[at]);        \
    EACH_MEMBER out[at] = total;                       \
  }

#define INCLUSIVE_SCAN(span, out, in, type, identity, combine) \
  EACH_SPAN(span) {                                            \
    type total = identity;                                     \
    EACH_MEMBER out[at] = total = combine(total, in[at]);      \
  }

#define EXCLUSIVE_SCAN(span, out, in, type, identity, combine)   \
  EACH_SPAN(span) {                                              \
    type total = identity;                                       \
    EACH_MEMBER out[at] = total, total = combine(total, in[at]); \
  }
