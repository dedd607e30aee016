// llvm-spirv: --spirv-ext=+SPV_INTEL_bfloat16_conversion,+SPV_INTEL_subgroups
// What DPC++ emits and OpenCL C has no words for.
#define SPIRV __attribute__((overloadable))

SPIRV ushort __spirv_ConvertFToBF16INTEL(float);
SPIRV float __spirv_ConvertBF16ToFINTEL(ushort);

SPIRV uint2 intel_sub_group_block_read2(const global uint *);
SPIRV void intel_sub_group_block_write2(global uint *, uint2);
SPIRV uint intel_sub_group_shuffle_down(uint current, uint next, uint delta);
SPIRV uint intel_sub_group_shuffle_up(uint previous, uint current, uint delta);
SPIRV uint intel_sub_group_shuffle_xor(uint, uint);

kernel void through_bfloat16(global float *data) {
    size_t i = get_global_id(0);
    data[i] = __spirv_ConvertBF16ToFINTEL(__spirv_ConvertFToBF16INTEL(data[i]));
}

// Each work-item writes its sub-group's width, then four results.
kernel void intel_sub_groups(global uint *out, global uint *blocks) {
    uint id = get_global_id(0), width = get_max_sub_group_size();
    global uint *block = blocks + 2 * (id - get_sub_group_local_id());
    uint2 pair = intel_sub_group_block_read2(block);
    intel_sub_group_block_write2(block, pair.yx);
    out += 5 * id;
    out[0] = width;
    out[1] = intel_sub_group_shuffle_down(id, id + 1000, 3u);
    out[2] = intel_sub_group_shuffle_up(id + 1000, id, 3u);
    out[3] = intel_sub_group_shuffle_xor(id, 1u);
    out[4] = pair.y;
}
