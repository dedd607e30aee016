// On a GPU: as packed_private_array.cpp.
KERNEL(packed_private_array_in_branches, 44, 1) {
    const u32 id = global_id();
    u32 v1 = in[256 + id % 64];
    sbits<11> v2 = in[id + 55];
    ubits<20> v3 = in[id + 26];
    struct [[gnu::packed]] Record7 { i64 f4[3]; i32 f5; i32 f6 : 14; };
    Record7 r8[2] = {{{i64(0x9b7c772a1cbad942ul), i64(0x1b45cafedc2d16beul), i64(0x7ffful)}, i32(0xbf6a8a4a41995e85ul), i32(0x1ul)}, {}};
    if ((u64(subtract_saturated<u64>(in[id + 34], v2)) < u64(v1))) {
        r8[1].f4[u32(out[2 * id + 1]) % 3] ^= either<i16>(v2, funnel<u32>(v1, v3));
    } else {
        r8[0].f5 = most<sbits<13>>(id, v1);
        if ((ubits<6>(multiply_checked<i32>(v1, in[256 + id % 64])) >= ubits<6>(r8[1].f4[1])) && u32(in[(id + 9) % 256]) % 3 == 0) { out[2 * id] = mix(id, either<i64>(v1, v2)); return; }
    }
    if (bool(u32(subtract<sbits<5>>(r8[0].f4[2], out[2 * id + 1])) & 4) && u32(in[(id + 128) % 256]) % 3 == 0) { out[2 * id] = mix(id, average<sbits<14>>(out[2 * id + 1], v1)); return; }
    v3 = trailing_zeros<i64>(add<u64>(out[2 * id + 1], in[(id + 170) % 256]));
    u64 hash = 0;
    hash = hash * 33 + out[2 * id + 1];
    hash = hash * 33 + v1;
    hash = hash * 33 + v2;
    hash = hash * 33 + v3;
    for (u32 a = 0; a < 2; ++a) for (u32 b = 0; b < 3; ++b) hash = hash * 33 + r8[a].f4[b];
    for (u32 a = 0; a < 2; ++a) hash = hash * 33 + r8[a].f5;
    for (u32 a = 0; a < 2; ++a) hash = hash * 33 + r8[a].f6;
out[2 * id] = hash; }
