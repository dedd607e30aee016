// On a GPU: as packed_private_array.cpp.
COLLECTIVE_KERNEL(packed_private_array_in_calls, 32, 1, 8) {
    const u32 id = global_id();
    u32 v1 = in[120];
    u64 v2 = in[id + 22];
    i16 v3 = in[(id + 161) % 256];
    u64 v4 = in[id + 56];
    u32 v5 = in[(sub_group_id() + 130) % 256];
    i32 *tile = LOCAL(i32, 32); tile[local_id()] = in[id + 6]; barrier<GROUP>();
    struct [[gnu::packed]] Record12 { u32 f6 : 3; struct { u32 f8; i64 f9[3]; i32 f10 : 22; } f7; u32 f11[3]; };
    Record12 r13[2] = {{u32(0xaul), {u32(0xfffe746cc0eefd2aul), {i64(0xa0f23da522f35c5eul), i64(0x0ul), i64(0xf4544362cab50002ul)}, i32(0x8a88232bf3cd38f6ul)}, {u32(0xe4cefa8625a0f6ul), u32(0xacd6b2e58a7b734ul), u32(0xfa083da97c0ca289ul)}}, {u32(0xaul), {u32(0xfffe746cc0eefd2aul), {i64(0xa0f23da522f35c5eul), i64(0x0ul), i64(0xf4544362cab50002ul)}, i32(0x8a88232bf3cd38f6ul)}, {u32(0xe4cefa8625a0f6ul), u32(0xacd6b2e58a7b734ul), u32(0xfa083da97c0ca289ul)}}};
    auto function14 = [&](i16 argument, Record12 copy) __attribute__((noinline)) {
        copy.f6 ^= combine<SUB_GROUP, EXCLUSIVE, SUM, i8>(subtract_saturated<u16>(v3, v2));
        copy.f11[0] = multiply<u32>(swap_bytes<i8>(v4), least<u64>(r13[1].f7.f10, v4));
    return copy; };
    { u64 *cell = LOCAL(u64, 1); if (local_id() == 0) *cell = 5; barrier<GROUP>(); if ((u64(v5) < u64(r13[u32(group_id()) % 2].f7.f8))) update<SUM, u64>(cell, ((i32(v3) >= i32(v1)) ? i16(r13[1].f7.f9[2]) : i16(sub_group_id()))); barrier<GROUP>(); r13[1].f7.f9[u32(lane()) % 3] ^= *cell; barrier<GROUP>(); }
    if ((i64(distance<i8>(v5, group_id())) <= i64(lane()))) {
        { for (i64 n15 = i64(u32(most<i32>(v5, tile[u32(v1) % 32])) % 6); n15 > 0; --n15) {
            if (bool(u32(either<i32>(in[212], 0x6fd007282db52cacul)) & 8)) continue;
        } } after16:;
        out[2 * id + 1] = subtract<u32>(subtract<i32>(v1, id), tile[10]);
    } else {
        { Record12 &a = r13[0], &b = r13[u32(v3) % 2], kept = a; a = b; b = kept; }
    }
    { auto result = function14(((u32(v1) > u32(out[2 * id + 1])) ? u64(r13[0].f7.f8) : u64(group_id())), r13[1]); r13[u32(id) % 2] = result; }
    v4 ^= differ<u32>(v1, r13[u32(lane()) % 2].f7.f9[u32(v5) % 3]);
    { Record12 &a = r13[0], &b = r13[u32(lane()) % 2], kept = a; a = b; b = kept; }
    if ((u32(multiply<i32>(group_id(), in[(id + 184) % 256])) % 2 != 0) && u32(in[id + 56]) % 3 == 0) { out[2 * id] = mix(id, shift_left<i32>(v2, v3)); return; }
    u64 hash = 0;
    hash = hash * 33 + out[2 * id + 1];
    hash = hash * 33 + v1;
    hash = hash * 33 + v2;
    hash = hash * 33 + v3;
    hash = hash * 33 + v4;
    hash = hash * 33 + v5;
    for (u32 a = 0; a < 2; ++a) hash = hash * 33 + r13[a].f6;
    for (u32 a = 0; a < 2; ++a) hash = hash * 33 + r13[a].f7.f8;
    for (u32 a = 0; a < 2; ++a) for (u32 b = 0; b < 3; ++b) hash = hash * 33 + r13[a].f7.f9[b];
    for (u32 a = 0; a < 2; ++a) hash = hash * 33 + r13[a].f7.f10;
    for (u32 a = 0; a < 2; ++a) for (u32 b = 0; b < 3; ++b) hash = hash * 33 + r13[a].f11[b];
out[2 * id] = hash; }
