// LLVM 19 for AMD narrows this unsigned division, whose dividend is sign-extended.
KERNEL(sign_extended_dividend, 64, 1) {
    const u32 id = global_id();
    u32 v1 = in[256 + id % 64];
    u32 v2 = in[id + 33];
    union Record4 { u64 whole; i16 parts[4]; struct { u64 low : 3; i64 high : 61; }; };
    Record4 r5[2] = {{in[(id + 122) % 256]}, {in[(id + 122) % 256]}};
    if ((u32(add<i16>(r5[0].whole, v1)) % 2 != 0) && u32(in[id + 56]) % 3 == 0) { out[2 * id] = mix(id, divide<u64>(r5[0].parts[u32(v2) % 4], id)); return; }
    u64 hash = 0;
out[2 * id] = hash; }
