// Kernels and collectives as SYCL's headers spell them, without the seconds that those take to parse.

template <class Name, class Body> [[clang::sycl_kernel]] void entry(const Body &body) { body(); }

#define ENTRY(name, attribute)                                                     \
    struct name;                                                                   \
    static void body_##name(const u64 *in, u64 *out);                              \
    void launch_##name(const u64 *in, u64 *out) {                                  \
        entry<name>([in, out]() attribute { body_##name(in, out); });              \
    }                                                                              \
    __attribute__((always_inline)) static void body_##name(const u64 *in, u64 *out)
#define KERNEL(name, x, y) ENTRY(name, )
#define COLLECTIVE_KERNEL(name, x, y, width) ENTRY(name, [[sycl::reqd_sub_group_size(width)]])

#define IMPORT __attribute__((sycl_device, convergent))
#define LOCAL(T, count) ((T *)__sycl_allocateLocalMemory(sizeof(T) * count, alignof(T)))
extern "C" IMPORT __attribute__((opencl_local)) u8 *__sycl_allocateLocalMemory(u64 size, u64 align);

extern "C" const vec<u64, 3> __spirv_BuiltInGlobalInvocationId, __spirv_BuiltInGlobalSize,
    __spirv_BuiltInLocalInvocationId, __spirv_BuiltInWorkgroupSize, __spirv_BuiltInWorkgroupId;
extern "C" const u32 __spirv_BuiltInSubgroupId, __spirv_BuiltInSubgroupLocalInvocationId, __spirv_BuiltInSubgroupSize;

inline u32 global_id() {
    return __spirv_BuiltInGlobalInvocationId.y * __spirv_BuiltInGlobalSize.x + __spirv_BuiltInGlobalInvocationId.x;
}
inline u32 local_id() {
    return __spirv_BuiltInLocalInvocationId.y * __spirv_BuiltInWorkgroupSize.x + __spirv_BuiltInLocalInvocationId.x;
}
inline u32 group_id() { return __spirv_BuiltInWorkgroupId.x; }
inline u32 group_size() { return __spirv_BuiltInWorkgroupSize.x * __spirv_BuiltInWorkgroupSize.y; }
inline u32 sub_group_id() { return __spirv_BuiltInSubgroupId; }
inline u32 lane() { return __spirv_BuiltInSubgroupLocalInvocationId; }
inline u32 lanes() { return __spirv_BuiltInSubgroupSize; }

// Sequentially consistent, for local and global memory.
constexpr int FENCE = 0x10 | 0x100 | 0x200;

template <Scope S> void barrier() { __spirv_ControlBarrier(S, S, FENCE); }
template <Scope S> bool any(bool mine) { return __spirv_GroupAny(S, mine); }
template <Scope S> bool all(bool mine) { return __spirv_GroupAll(S, mine); }

template <Scope S, class T> T broadcast(T mine, u32 from) {
    if constexpr (S == SUB_GROUP) return __spirv_GroupBroadcast(S, mine, from % lanes());
    u64 width = __spirv_BuiltInWorkgroupSize.x, item = from % group_size();
    return __spirv_GroupBroadcast(S, mine, vec<u64, 2>{item % width, item / width});
}

template <Scope S, Part P, Operation O, class T> T combine(T mine) {
    if constexpr (O == SUM) return __spirv_GroupIAdd(S, P, mine);
    else if constexpr (O == MIN && LEAST<T>) return __spirv_GroupSMin(S, P, mine);
    else if constexpr (O == MIN) return __spirv_GroupUMin(S, P, mine);
    else if constexpr (LEAST<T>) return __spirv_GroupSMax(S, P, mine);
    else return __spirv_GroupUMax(S, P, mine);
}

template <class T> IMPORT T __spirv_SubgroupShuffleINTEL(T, u32) noexcept;
template <class T> IMPORT T __spirv_GroupNonUniformIAdd(int, u32, T) noexcept;
IMPORT vec<u32, 4> __spirv_GroupNonUniformBallot(u32, bool) noexcept;

template <class T> T shuffle(T mine, u32 from) { return __spirv_SubgroupShuffleINTEL<T>(mine, from % lanes()); }
inline u32 ballot(bool mine) { return __spirv_GroupNonUniformBallot(SUB_GROUP, mine).x; }
// The lanes of `voters` are those that call it.
template <Part P, class T> T sum_among(u32 voters, T mine) { return __spirv_GroupNonUniformIAdd<T>(SUB_GROUP, P, mine); }

template <Operation O, class T> void update(T *cell, T mine) {
    auto *local = (__attribute__((opencl_local)) T *)cell;
    if constexpr (O == SUM) __spirv_AtomicIAdd(local, GROUP, 0, mine);
    else if constexpr (O == MIN && LEAST<T>) __spirv_AtomicSMin(local, GROUP, 0, mine);
    else if constexpr (O == MIN) __spirv_AtomicUMin(local, GROUP, 0, mine);
    else if constexpr (LEAST<T>) __spirv_AtomicSMax(local, GROUP, 0, mine);
    else __spirv_AtomicUMax(local, GROUP, 0, mine);
}
