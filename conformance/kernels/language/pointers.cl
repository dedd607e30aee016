// icpx's llvm-spirv: --spirv-ext=+SPV_INTEL_function_pointers
// Pointers to data and to functions, inside constants and between kernels.
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable

static constant ushort PRIMES[] = {2, 3, 5, 7, 11};
static global uint counter = 40;

typedef struct __attribute__((packed)) {
    uchar count;
    constant ushort *first;
    global uint *variable;
    ulong as_number;
} Span;
static constant Span SPANS[] = {{2, PRIMES + 1, &counter, (ulong)&PRIMES[4]}, {1, PRIMES, 0, (ulong)PRIMES + 4}};

kernel void follow(global uint *out) {
    uint id = get_global_id(0);
    constant Span *span = SPANS + id;
    out[3 * id] = span->first[span->count];
    out[3 * id + 1] = span->variable ? ++*span->variable : 0;
    out[3 * id + 2] = *(constant ushort *)span->as_number;
}

static constant uint SQUARES[] = {0, 1, 4, 9};

kernel void point(global ulong *kept) { *kept = (ulong)(SQUARES + *kept); }
kernel void measure(global ulong *kept) { *kept = (constant uint *)*kept - SQUARES; }

typedef uint (*Step)(uint, global ulong *);

static uint triple(uint value, global ulong *steps) { return 3 * value; }
static uint add_id(uint value, global ulong *steps) { return value + get_global_id(0) + counter; }
// Both of its calls might be to itself.
static uint both(uint value, global ulong *steps) { return ((Step)steps[1])(((Step)steps[0])(value, steps), steps); }
static constant Step STEPS[] = {triple, add_id, both};

kernel void choose_steps(global ulong *steps) { steps[get_global_id(0)] = (ulong)STEPS[get_global_id(0)]; }

kernel void take_steps(global uint *values, global ulong *steps) {
    uint id = get_global_id(0);
    values[id] = ((Step)steps[id])(values[id], steps);
}

static uint2 mirror(local uint *tile, uint value) {
    tile[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    return (uint2)(tile[get_local_size(0) - 1 - get_local_id(0)], 1);
}
static uint2 keep(local uint *tile, uint value) { return (uint2)(value, 2); }

kernel void call_together(global uint2 *out) {
    local uint tile[4];
    uint2 (*volatile chosen)(local uint *, uint) = get_group_id(0) ? mirror : keep;
    out[get_global_id(0)] = chosen(tile, get_global_id(0));
}
