// llvm-spirv: --spirv-max-version=1.3 --spirv-ext=+SPV_INTEL_subgroups
// Which lanes are together after they have parted. `cases/divergence.rs` has the same in Rust.
#define WIDE(lanes) __attribute__((intel_reqd_sub_group_size(lanes))) kernel
#define SPIRV __attribute__((overloadable, convergent))
#define LANE get_sub_group_local_id()

uint SPIRV __spirv_SubgroupShuffleXorINTEL(uint, uint);
uint SPIRV __spirv_SubgroupShuffleDownINTEL(uint, uint, uint);
void SPIRV __spirv_MemoryBarrier(int, int);
void SPIRV __spirv_ControlBarrier(int, int, int);
enum { DEVICE = 1, SUB_GROUP = 3, ALL_MEMORY_IN_ORDER = 0x390 };

static uint together(void) { return sub_group_ballot(1).x; }

// Each lane has its own number of trips, and skips some. It folds in each ballot that it is in.
WIDE(16) void skip_and_leave(global uint *data) {
    uint id = get_global_id(0), trips = data[id], seen = 0;
    for (uint trip = 0; trip < trips; ++trip) {
        seen = seen * 31 + together();
        if ((id + trip) % 3 == 0) continue;
        for (uint inner = 0; inner < (id + trip) % 4; ++inner) seen = seen * 31 + together();
        seen = seen * 31 + together();
    }
    data[id] = seen * 31 + together();
}

// Only the lower half of each sub-group shuffles, and the upper half does not end meanwhile.
WIDE(32) void shuffle_half(global uint *data) {
    uint id = get_global_id(0), value = data[id];
    if (LANE < 16) value = __spirv_SubgroupShuffleXorINTEL(value, 1) + __spirv_SubgroupShuffleDownINTEL(value, 0, LANE < 15);
    data[id] = value + 1000 * sub_group_reduce_max(value);
}

// This is what SYCL makes of a barrier for some of a sub-group's lanes.
WIDE(8) void fence_some(global uint *data) {
    local uint tile[64];
    uint id = get_local_id(0);
    if (LANE % 2) {
        tile[id] = data[id];
        __spirv_MemoryBarrier(SUB_GROUP, ALL_MEMORY_IN_ORDER);
        data[id] = tile[id ^ 6];
    }
}

#define SUMS(lanes) \
    WIDE(lanes) void sums_##lanes(global uint *data) { data[get_global_id(0)] = sub_group_reduce_add(data[get_global_id(0)]); }
SUMS(8)
SUMS(16)
SUMS(32)
SUMS(64)

// Each round moves all the values one group along.
kernel void pass_round(global uint *data, uint rounds) {
    for (uint id = get_global_id(0); rounds--;) {
        uint value = data[(id + get_local_size(0)) % get_global_size(0)];
        __spirv_ControlBarrier(DEVICE, DEVICE, ALL_MEMORY_IN_ORDER);
        data[id] = value + 1;
        __spirv_ControlBarrier(DEVICE, DEVICE, ALL_MEMORY_IN_ORDER);
    }
}
