// Under ivdep, gcc 12 with AVX-512 loads both elements before the store that may hit either.
COLLECTIVE_KERNEL(load_past_scatter, 16, 3, 16) {
    const u32 id = global_id();
    u32 v4 = in[(sub_group_id() + 248) % 256];
    i32 *tile = LOCAL(i32, 48); tile[local_id()] = in[id + 9]; barrier<GROUP>();
    union Record5 { u64 whole; i8 parts[8]; struct { u64 low : 27; i64 high : 37; }; };
    Record5 r6[2] = {{in[id + 56]}, {}};
    r6[u32(lane()) % 2].high = least<i64>(lane(), 0x30708407850db811ul);
    { Record5 &a = r6[u32(v4) % 2], &b = r6[0], kept = a; a = b; b = kept; }
    u64 hash = 0;
    for (u32 a = 0; a < 2; ++a) hash = hash * 33 + r6[a].whole;
out[2 * id] = hash; }
