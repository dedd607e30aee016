// DPC++ 2025.3 gets the sign of this negation wrong unless it is hidden: see `negate`.
KERNEL(negation_of_least_byte, 96, 1) {
    const u32 id = global_id();
    u32 v1 = in[256 + id % 64];
    i16 v2 = in[id + 18];
    u64 v3 = in[id + 60];
    i64 v4 = in[(id + 109) % 256];
    u64 *p = &out[2 * id + 1];
    { i64 n5 = 0; do {
        if (bool(u32(shift_left<sbits<40>>(out[2 * id + 1], in[41])) & 32) && u32(in[id + 43]) % 3 == 0) { out[2 * id] = mix(id, add<i32>(v4, v2)); return; }
        (*p) = funnel<sbits<30>>(subtract<ubits<19>>(v4, v1), negate<i8>(v4));
    } while (++n5 < i64(u32(distance<i64>(v1, v1)) % 4)); } after6:;
    v2 = rotate<u8>(shift_right<i8>(v1, out[2 * id + 1]), v3);
    v3 = rotate<ubits<34>>(v3, subtract<u32>(v2, v2));
    p = (u32(subtract<i64>(v4, 0x47835e359032207ul)) % 3 != 0) ? &(*p) : &v3;
    out[2 * id + 1] ^= subtract<i8>(subtract<i32>(in[id + 5], 0xfffffffffffffffeul), shift_right<i16>(id, 0x8000000000000000ul));
    u64 hash = 0;
    hash = hash * 33 + out[2 * id + 1];
    hash = hash * 33 + v1;
    hash = hash * 33 + v2;
    hash = hash * 33 + v3;
    hash = hash * 33 + v4;
    hash = hash * 33 + (*p);
out[2 * id] = hash; }
