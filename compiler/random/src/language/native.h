// The same kernels as a plain program. Work-items that must meet take turns as fibers.
// It reads the inputs from stdin, and prints each kernel's name, shape and answer.

#include <stdio.h>
#include <string.h>
#include <ucontext.h>

constexpr u32 GROUPS = 2, MOST_ITEMS = 128, INPUTS = 320;

struct Kernel {
    const char *name;
    u32 x, y, width;
    void (*body)(const u64 *in, u64 *out);
    Kernel *next = nullptr;
};
static Kernel *first_kernel, **last_kernel = &first_kernel;
static bool list(Kernel *kernel) { return *last_kernel = kernel, last_kernel = &kernel->next; }

#define COLLECTIVE_KERNEL(name, x, y, width)              \
    static void name(const u64 *in, u64 *out);            \
    static Kernel kernel_##name{#name, x, y, width, name}; \
    static bool listed_##name = list(&kernel_##name);     \
    static void name(const u64 *in, u64 *out)
#define KERNEL(name, x, y) COLLECTIVE_KERNEL(name, x, y, 0)
#define LOCAL(T, count) ([] { static T memory[count]; return memory; }())

// A bit for each work-item of the group.
typedef unsigned __int128 Items;

static const Kernel *running;
static u32 group, self;
static ucontext_t scheduler, fibers[MOST_ITEMS];
static Items waiting, awaited[MOST_ITEMS];
static u64 posted[MOST_ITEMS];

inline u32 local_id() { return self; }
inline u32 group_id() { return group; }
inline u32 group_size() { return running->x * running->y; }
inline u32 global_id() { return (self / running->x * GROUPS + group) * running->x + self % running->x; }
inline u32 sub_group_id() { return self / running->width; }
inline u32 lane() { return self % running->width; }
inline u32 lanes() { return least(running->width, group_size() - (self - lane())); }

inline Items members(Scope scope) {
    if (scope == GROUP) return ~Items(0) >> (MOST_ITEMS - group_size());
    return ((Items(1) << lanes()) - 1) << (self - lane());
}

inline void meet(Items who) {
    awaited[self] = who, waiting |= Items(1) << self;
    bool is_last = (waiting & who) == who;
    for (u32 item = 0; is_last && item < MOST_ITEMS; ++item) is_last = !(who >> item & 1) || awaited[item] == who;
    if (is_last) waiting &= ~who;
    else swapcontext(&fibers[self], &scheduler);
}

// Shows `visit` the value of each of `who`, in order.
template <class Visit> void exchange(Items who, u64 mine, Visit visit) {
    posted[self] = mine;
    meet(who);
    for (u32 item = 0; item < group_size(); ++item)
        if (who >> item & 1) visit(item, posted[item]);
    meet(who);
}

template <class T> T apply(Operation operation, T a, T b) {
    return operation == SUM ? add(a, b) : operation == MIN ? least(a, b) : most(a, b);
}

template <class T> T fold(Items who, Part part, Operation operation, T mine) {
    T total = operation == SUM ? T(0) : operation == MIN ? T(~LEAST<T>) : LEAST<T>;
    u32 end = part == WHOLE ? MOST_ITEMS : self + (part == INCLUSIVE);
    exchange(who, mine, [&](u32 item, T value) { if (item < end) total = apply(operation, total, value); });
    return total;
}

template <Scope S, class T> T broadcast(T mine, u32 from) {
    from = S == GROUP ? from % group_size() : self - lane() + from % lanes();
    T found;
    exchange(members(S), mine, [&](u32 item, T value) { if (item == from) found = value; });
    return found;
}

template <Scope S> void barrier() { meet(members(S)); }
template <Scope S> bool any(bool mine) { return fold<u32>(members(S), WHOLE, MAX, mine); }
template <Scope S> bool all(bool mine) { return fold<u32>(members(S), WHOLE, MIN, mine); }
template <Scope S, Part P, Operation O, class T> T combine(T mine) { return fold(members(S), P, O, mine); }
template <class T> T shuffle(T mine, u32 from) { return broadcast<SUB_GROUP>(mine, from); }
inline u32 ballot(bool mine) { return fold(members(SUB_GROUP), WHOLE, SUM, u32(mine) << lane()); }
template <Part P, class T> T sum_among(u32 voters, T mine) { return fold(Items(voters) << (self - lane()), P, SUM, mine); }
template <Operation O, class T> void update(T *cell, T mine) { *cell = apply(O, *cell, mine); }

static u64 inputs[INPUTS], outputs[2 * GROUPS * MOST_ITEMS];

static void run_item() { running->body(inputs, outputs); }

static void run_fibers() {
    static char stacks[MOST_ITEMS][256 << 10];
    for (self = 0; self < group_size(); ++self) {
        getcontext(&fibers[self]);
        fibers[self].uc_stack = {.ss_sp = stacks[self], .ss_size = sizeof stacks[self]};
        fibers[self].uc_link = &scheduler;
        makecontext(&fibers[self], run_item, 0);
    }
    for (Items left = members(GROUP); left;) {
        // All that are left wait for some that have ended, so the kernel is wrong.
        if (left == waiting) __builtin_trap();
        for (self = 0; self < group_size(); ++self) {
            if (!((left & ~waiting) >> self & 1)) continue;
            swapcontext(&scheduler, &fibers[self]);
            if (!(waiting >> self & 1)) left &= ~(Items(1) << self);
        }
    }
}

int main() {
    if (fread(inputs, sizeof inputs, 1, stdin) != 1) return 1;
    setlinebuf(stdout);
    for (running = first_kernel; running; running = running->next) {
        memset(outputs, 0, sizeof outputs);
        for (group = 0; group < GROUPS; ++group)
            if (running->width) run_fibers();
            else for (self = 0; self < group_size(); ++self) run_item();
        u64 answer = 0;
        for (u32 at = 0; at < 2 * GROUPS * group_size(); ++at) answer = mix(answer, outputs[at]);
        printf("%s %u %u %016lx\n", running->name, running->x, running->y, answer);
    }
}
