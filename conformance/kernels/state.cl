// Kernels that depend on more than their arguments.

// The translator to SPIR-V turns each call into a specialisation constant with this id.
uint __attribute__((overloadable)) __spirv_SpecConstant(int id, uint otherwise);
ulong __attribute__((overloadable)) __spirv_SpecConstant(int id, ulong otherwise);

kernel void echo_constants(global ulong *out) {
    out[0] = __spirv_SpecConstant(1, 11u);
    out[1] = __spirv_SpecConstant(7, 77ul);
}

global uint counters[4] = {10, 20, 30, 40};

kernel void bump_counters(global uint *out) {
    size_t i = get_global_id(0);
    out[i] = ++counters[i];
}

kernel void greet(int number) {
    printf("item %u of %d\n", (uint)get_global_id(0), number);
}
