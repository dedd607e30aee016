// Kernels large enough to be split up for the host. `translate/large.rs` has the same in Rust.
#define FOUR(it) it it it it

void __assert_fail(constant char *expression, constant char *file, int line, constant char *function);

kernel void many_barriers(global uint *data) {
    local uint tile[64];
    uint id = get_local_id(0), value = data[id], step = 0;
    FOUR(FOUR(FOUR(
        if (data[64] >> step % 32 & 1) {
            tile[id] = value;
            barrier(CLK_LOCAL_MEM_FENCE);
            value = value * (2 * step + 3) + work_group_reduce_max(tile[(id + step) % 64]);
        }
        ++step;
    )))
    data[id] = value;
}

__attribute__((noinline)) static uint stir(uint value, local uint *tile) {
    if (value == 7) __assert_fail("value != 7", "large.cl", 1, "stir");
    for (uint round = value % 3; round--;) value = value * 33 + tile[get_local_id(0)];
    return value + 1;
}

kernel void many_calls(global uint *data) {
    local uint tile[64];
    uint id = get_local_id(0), value = data[id];
    tile[id] = id;
    FOUR(FOUR(FOUR(FOUR(value = stir(value, tile);))))
    data[id] = value;
}

kernel void many_branches(global uint *data) {
    uint id = get_local_id(0), value = data[id], kept[4] = {0, 1, 2, 3};
    for (uint trip = 0; trip < data[64]; ++trip) {
        FOUR(FOUR(FOUR(FOUR(
            if (value % 509 == 0) break;
            if (value & 4) kept[value % 4] += value;
            value = value * 33 + kept[id % 4];
        ))))
    }
    data[id] = value;
}
