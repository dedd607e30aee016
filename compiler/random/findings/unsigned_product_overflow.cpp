// The translator's helper for `llvm.umul.with.overflow` does not compute what the intrinsic means.
KERNEL(unsigned_product_overflow, 64, 1) {
    const u32 id = global_id();
    out[2 * id] = multiply_checked<u32>(in[id], 13);
}
