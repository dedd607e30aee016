// On a GPU: ptxas 13.0 gets unaligned loads of private memory wrong, when they are built with `bfi`.
KERNEL(packed_private_array, 32, 1) {
    const u32 id = global_id();
    u32 v1 = in[96];
    u16 v2 = in[id + 60];
    i64 v3 = in[(id + 2) % 256];
    struct [[gnu::packed]] Record6 { u32 f4 : 8; i64 f5[3]; };
    Record6 r7[2] = {{u32(0x89fa9414637504dbul), {i64(0x9acbd215460ca8bdul), i64(0xf9609805be5be9ful), i64(0x907cfa703419331aul)}}, {}};
    union Record8 { u64 whole; i16 parts[4]; struct { u64 low : 36; i64 high : 28; }; };
    Record8 r9[2] = {{in[id + 8]}, {in[id + 8]}};
    if ((u32(order<i8>(v3, v2)) > u32(v2))) {
        r9[u32(v3) % 2].whole = magnitude<i64>(swap_bytes<i16>(v1));
        r7[u32(v2) % 2].f4 = add<i8>(average<i64>(v3, v2), add_checked<u64>(id, r7[1].f4));
    } else {
        r7[0].f5[2] ^= small_product<i64>(v1, in[id + 34]);
        if ((u32(differ<i64>(v2, v1)) % 3 != 0) && u32(in[id + 7]) % 3 == 0) { out[2 * id] = mix(id, differ<u64>(r7[u32(v2) % 2].f4, 0x1819c64118968fe1ul)); return; }
    }
    out[2 * id + 1] = trailing_zeros<u64>(r7[0].f4);
    r7[u32(out[2 * id + 1]) % 2].f5[u32(v1) % 3] ^= trailing_zeros<u8>(least<i64>(v1, in[244]));
    u64 hash = 0;
    hash = hash * 33 + out[2 * id + 1];
    hash = hash * 33 + v1;
    hash = hash * 33 + v2;
    hash = hash * 33 + v3;
    for (u32 a = 0; a < 2; ++a) hash = hash * 33 + r7[a].f4;
    for (u32 a = 0; a < 2; ++a) for (u32 b = 0; b < 3; ++b) hash = hash * 33 + r7[a].f5[b];
    for (u32 a = 0; a < 2; ++a) hash = hash * 33 + r9[a].whole;
    for (u32 a = 0; a < 2; ++a) for (u32 b = 0; b < 4; ++b) hash = hash * 33 + r9[a].parts[b];
    for (u32 a = 0; a < 2; ++a) hash = hash * 33 + r9[a].low;
    for (u32 a = 0; a < 2; ++a) hash = hash * 33 + r9[a].high;
out[2 * id] = hash; }
