// On a GPU: ptxas 13.0 gets `abs.s16` wrong where its result is widened.
KERNEL(magnitude_of_least_short, 64, 1) {
    const u32 id = global_id();
    u32 v1 = in[256 + id % 64];
    i32 v2 = in[id + 30];
    u64 v3 = in[id + 19];
    u32 v4 = in[(id + 138) % 256];
    struct Record9 { struct { u64 f6 : 20; u32 f7; } f5; i32 f8 : 14; };
    Record9 r10[2] = {{{u64(0xbul), u32(0xac13fad36de3fe52ul)}, i32(0x91f6f4866f2d6c5ul)}, {}};
    auto function11 = [&](sbits<53> argument, Record9 copy) __attribute__((noinline)) {
        copy.f5.f7 ^= differ<sbits<40>>(id, v1);
        { u8 n12 = 0; do {
            { Record9 &a = r10[u32(out[2 * id + 1]) % 2], &b = r10[u32(copy.f5.f7) % 2], kept = a; a = b; b = kept; }
        } while (++n12 < u8(u32(rotate<u8>(r10[u32(id) % 2].f5.f6, r10[u32(v4) % 2].f8)) % 5)); } after13:;
    return copy; };
    { auto result = function11(subtract<ubits<51>>(v3, v2), r10[u32(v3) % 2]); r10[0] = result; }
    { for (u64 n14 = u64(u32((bool(u32(r10[1].f8) & 16) ? i16(v1) : i16(in[id + 37]))) % 4); n14 > 0; --n14) {
        if (((u8(in[id + 17]) <= u8(in[id + 53])) || (u32(r10[u32(v2) % 2].f8) % 5 != 0))) break;
    } } after15:;
    v4 ^= differ<ubits<45>>(magnitude<i16>(v3), r10[1].f5.f7);
    { Record9 &a = r10[u32(v2) % 2], &b = r10[1], kept = a; a = b; b = kept; }
    { auto result = function11(add_saturated<u64>(id, in[id + 37]), r10[u32(id) % 2]); r10[1] = result; }
    u64 hash = 0;
    hash = hash * 33 + out[2 * id + 1];
    hash = hash * 33 + v1;
    hash = hash * 33 + v2;
    hash = hash * 33 + v3;
    hash = hash * 33 + v4;
    for (u32 a = 0; a < 2; ++a) hash = hash * 33 + r10[a].f5.f6;
    for (u32 a = 0; a < 2; ++a) hash = hash * 33 + r10[a].f5.f7;
    for (u32 a = 0; a < 2; ++a) hash = hash * 33 + r10[a].f8;
out[2 * id] = hash; }
