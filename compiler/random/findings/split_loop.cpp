// gcc 12 splits this loop where `n6 % 3` wraps, and gets it wrong.
KERNEL(split_loop, 16, 3) {
    const u32 id = global_id();
    u32 v1 = in[52];
    u32 array5[3] = {u32(0xfffffffffa6ff975ul), u32(0xebdee3e1cefde83ful), u32(0x54ul)};
    { u64 n6 = 0; do {
        array5[u32(n6) % 3] = trailing_zeros<u32>((bool(u32(in[id + 37]) & 2) ? i16(v1) : i16(in[55])));
    } while (++n6 < u64(u32(swap_bytes<u64>(in[id + 63])) % 6)); } after7:;
    u64 hash = 0;
    for (u32 a = 0; a < 3; ++a) hash = hash * 33 + array5[a];
out[2 * id] = hash; }
