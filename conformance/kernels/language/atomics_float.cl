// llvm-spirv: --spirv-ext=+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max
// Atomics on floats, as DPC++ emits them.
#define SPIRV __attribute__((overloadable))
enum { DEVICE = 1, RELAXED = 0 };

#define FLOAT_ATOMICS(T)                                                                         \
    SPIRV T __spirv_AtomicFAddEXT(global T *, int scope, int order, T);                          \
    SPIRV T __spirv_AtomicFMinEXT(global T *, int scope, int order, T);                          \
    SPIRV T __spirv_AtomicFMaxEXT(global T *, int scope, int order, T);                          \
    kernel void atomics_##T(global T *out) {                                                     \
        int id = get_global_id(0);                                                               \
        __spirv_AtomicFAddEXT(out, DEVICE, RELAXED, (T)(id % 2 ? 2 : -1));                       \
        __spirv_AtomicFMinEXT(out + 1, DEVICE, RELAXED, (T)(id - 100));                          \
        __spirv_AtomicFMaxEXT(out + 2, DEVICE, RELAXED, (T)(id - 100));                          \
    }

FLOAT_ATOMICS(float)
FLOAT_ATOMICS(double)
