// The optimiser chooses between a built-in variable's address and another, and then loads.
COLLECTIVE_KERNEL(choice_of_built_in, 64, 1, 32) {
    const u32 id = global_id();
    u32 v1 = in[23];
    u32 v4 = in[(sub_group_id() + 151) % 256];
    i64 *tile = LOCAL(i64, 64); tile[local_id()] = in[(id + 55) % 256]; barrier<GROUP>();
    out[2 * id] = i64(sub_group_id()) <= i64(v4) ? u32(tile[v1 % 64]) : u32(group_id());
}
