// Layouts, address spaces and control flow.
typedef struct { uchar tag; float3 point; ushort tail[3]; } Padded;
typedef struct __attribute__((packed)) { uchar tag; uint word; ulong wide; } Packed;
typedef struct { uint low; ulong high; } Pair;

constant uint primes[] = {2, 3, 5, 7, 11};
constant uint *constant prime_places[] = {primes + 4, primes + 1};

// It changes its own copy, and returns several scalars.
__attribute__((noinline)) static Pair split(Padded padded, uint index) {
    padded.tail[index] += padded.tag;
    return (Pair){padded.tail[0] + padded.tail[1] + padded.tail[2], padded.point.z};
}

kernel void layouts(global ulong *out, global Packed *packed, Padded padded, uint index) {
    Pair pair = split(padded, index);
    out[0] = pair.low;
    out[1] = pair.high;
    out[2] = padded.tail[index];
    out[3] = *prime_places[index] * 100 + primes[index];
    packed[index].wide += packed[index].word;
}

__attribute__((noinline)) static uint4 turn(uint4 vector, uint4 order) {
    return shuffle(vector, order) + shuffle2(vector, vector.wzyx, order + 4);
}

kernel void vectors(global uint *out, global const uint *in, uint index) {
    uint4 vector = vload4(0, in + 1);
    vstore4(turn(vector, (uint4)(3, 0, index, 2)), 0, out);
    vector[index] = 7;
    vstore3(vector.xyz, 1, out + 1);
    out[7] = vector[index + 1];
    out[8] = as_uint(as_uchar4(in[0]).wzyx);
    out[9] = as_ulong(vload2(0, in)) >> 16;
    out[10] = any(as_int4(vector)) | all(as_int4(vector)) << 1;
    float3 x = (float3)(index, 2, 3), y = (float3)(4, 5, 6);
    vstore4(as_uint4((float4)(cross(x, y), dot(x, y))), 0, out + 11);
}

// Vectors of three halves are packed, unless the function is an aligned one.
kernel void stored_halves(global float *out, global half *halves, uint index) {
    prefetch(out, 7);
    float3 packed = vload_half3(index, halves), aligned = vloada_half3(index, halves);
    vstore3(packed, 0, out);
    vstore3(aligned, 1, out);
    out[6] = vload_half(index, halves);
    vstore_half3(packed + 0.0007f, index + 2, halves);
    vstorea_half3_rtz(aligned + 0.0007f, index + 2, halves);
    vstore_half2_rtp(packed.xy + 0.0001f, 0, halves);
    vstorea_half2(packed.yz, index, halves);
}

__attribute__((noinline)) static uint space_of(uint *pointer) {
    *pointer += 1;
    return (to_global(pointer) != 0) | (to_local(pointer) != 0) << 1 | (to_private(pointer) != 0) << 2;
}

kernel void generic_pointers(global uint *out) {
    local uint shared[64];
    uint id = get_local_id(0), own = 30;
    shared[id] = 20;
    out[2 * id] = 10;
    uint *choices[] = {&out[2 * id], &shared[id], &own}, *pointer = choices[id % 3];
    uint space = space_of(pointer);
    out[2 * id + 1] = space * 100 + *pointer;
}

// Gathers every third element, and scatters them back in reverse to every second.
kernel void group_copies(global uint *out, global const uint *in, local uint *shared, uint count) {
    event_t gathered = async_work_group_strided_copy(shared, in, count, 3, 0);
    wait_group_events(1, &gathered);
    for (uint i = get_local_id(0); i < count; i += get_local_size(0)) shared[2 * count - 1 - i] = shared[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t scattered = async_work_group_strided_copy(out, shared + count, count, 2, 0);
    wait_group_events(1, &scattered);
}

// Narrow indices and comparisons that wrap around in the middle of a group.
kernel void wrapping_indices(global uint *out, global const uint *in, uint start) {
    uint id = get_global_id(0) - get_global_offset(0), index = get_global_id(0) + start;
    out[4 * id] = index < 40 ? in[index] : 0;
    out[4 * id + 1] = (int)index > 0x7fffffe0 ? in[(int)index - 0x7fffffc0L] : 0;
    out[4 * id + 2] = (int)index < -0x7fffffe0 ? in[(int)index + 0x80000000L] : 0;
    out[4 * id + 3] = (index == 3) + 2 * (start + 9 >= index) + 4 * ((uchar)index > 250);
}

// Values, private arrays and loop counters that must survive barriers, with branches between.
kernel void across_barriers(global uint *out, local uint *shared, uint rounds) {
    uint id = get_local_id(0), size = get_local_size(0), value = id, history[8] = {0};
    for (uint round = 0; round < rounds; ++round) {
        if (round == 2 || value % 3 == 0) value += round;
        while (value % 7 > 1) value = value / 2 + (value & 1);
        shared[id] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        switch (shared[0] + round) {
        case 1: case 5: case 9: value += shared[(id + 1) % size]; break;
        case 3: case 8: value ^= shared[size - 1 - id]; break;
        default: history[value % 8] += value;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        value += history[id % 8] + id;
    }
    out[get_global_id(0)] = value;
}
