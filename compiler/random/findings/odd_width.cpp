// Integers whose width is not one of C's.
KERNEL(odd_width, 64, 1) {
    const u32 id = global_id();
    out[2 * id] = divide<sbits<18>>(in[id], shift_right<sbits<41>>(in[id + 1], in[id + 2]));
}
