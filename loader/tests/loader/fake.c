/* An adapter that checks nothing. The test writes layout.h, with the ABI's numbers, each slot's
 * place, and GETTERS; macros on the command line make it faulty or change what it reports. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "layout.h"

#ifndef BACKEND
#define BACKEND UR_BACKEND_CUDA
#endif
#ifndef TYPE
#define TYPE UR_DEVICE_TYPE_GPU
#endif

static void *tables[SLOTS + 1];
typedef struct object { void **tables; size_t size; int references; } object;
static object adapter = {tables}, platform = {tables}, devices[2] = {{tables}, {tables}};
static object *the_context;
static char allocation[64];

/* What the last recording call was given, for the test to read. */
char fake_record[512];
int fake_live_parts;
#define RECORD(...) snprintf(fake_record + strlen(fake_record), 128, __VA_ARGS__)

static int answer(uint64_t value, size_t size, void *place) { memcpy(place, &value, size); return 0; }

static int list(object *all, uint32_t count, uint32_t room, object **handles, uint32_t *total) {
    for (uint32_t i = 0; handles && i < count && i < room; i++) handles[i] = all + i;
    if (total) *total = count;
    return 0;
}

static int make(size_t size, object **made) {
    *made = malloc(sizeof(object));
    **made = (object){tables, size, 1};
    return 0;
}

static int adapter_get(uint32_t room, object **handles, uint32_t *total) {
#ifdef FAILS_TO_START
    return UR_RESULT_ERROR_OUT_OF_RESOURCES;
#endif
#ifdef FAILS_LATE
    if (handles) return UR_RESULT_ERROR_OUT_OF_RESOURCES;
#endif
    return list(&adapter, 1, room, handles, total);
}

static int platform_get(object *a, uint32_t room, object **handles, uint32_t *total) {
    return list(&platform, 1, room, handles, total);
}
static int platform_info(object *p, int name, size_t size, void *place) { return answer(BACKEND, size, place); }
static int device_get(object *p, int type, uint32_t room, object **handles, uint32_t *total) {
    return list(devices, 2, room, handles, total);
}
static int device_info(object *d, int name, size_t size, void *place) {
    if (name == UR_DEVICE_INFO_PARTITION_AFFINITY_DOMAIN) return answer(~0ull, size, place);
    return answer(name == UR_DEVICE_INFO_TYPE ? TYPE : name, size, place);
}
static int device_partition(object *d, void *how, uint32_t room, object **handles, uint32_t *total) {
    for (uint32_t i = 0; i < room; i++, fake_live_parts++) make(0, handles + i);
    return list(0, 3, 0, 0, total);
}
static int device_release(object *d) { fake_live_parts--; return 0; }

static int context_create(uint32_t n, object **d, void *p, object **made) {
    make(0, made);
    the_context = *made;
    return 0;
}
static int queue_create(object *c, object *d, void *p, object **made) { return make(0, made); }
static int queue_info(object *q, int name, size_t size, void *place) { return answer((size_t)the_context, size, place); }
static int buffer_create(object *c, int flags, size_t size, void *p, object **made) { return make(size, made); }
static int buffer_info(object *b, int name, size_t size, void *place) { return answer(b->size, size, place); }
static int allocate(object *c, void *d, void *pool, size_t size, void **made) { *made = allocation; return 0; }
static int allocation_info(object *c, char *at, int name, size_t size, void *place) {
    int is_ours = at >= allocation && at < allocation + sizeof allocation;
    if (name == UR_USM_ALLOC_INFO_TYPE) return answer(is_ours, size, place);
    return answer(name == UR_USM_ALLOC_INFO_SIZE ? sizeof allocation : (size_t)allocation, size, place);
}

/* Every kernel has one address, as a real allocator may give the next. */
static object kernel = {tables};
static int kernel_create(object *p, const char *name, object **made) { *made = &kernel; kernel.references = 1; return 0; }
static int kernel_retain(object *k) { k->references++; return 0; }
static int kernel_release(object *k) { k->references--; return 0; }
static int kernel_info(object *k, int name, size_t size, void *place) { return answer(k->references, size, place); }

typedef struct { int stype; void *next; int type; uint32_t index; size_t size; void *value; int flags; } argument;
typedef struct property { int stype; struct property *next; uint32_t first; } property;

static int launch(object *q, object *k, uint32_t dimensions, size_t *offset, size_t *global, size_t *local,
                  uint32_t count, argument *arguments, property *chain, uint32_t waits, object **events, object **event) {
    *fake_record = 0;
    for (argument *a = arguments; a < arguments + count; a++) {
        size_t value = a->type == UR_EXP_KERNEL_ARG_TYPE_VALUE ? *(uint8_t *)a->value : (size_t)a->value;
        RECORD("arg %u type %d size %zu = %zu; ", a->index, a->type, a->size, value);
    }
    for (; chain; chain = chain->next) RECORD("property %d = %u; ", chain->stype, chain->first);
    RECORD("global %zu, %u waits", *global, waits);
    return event ? make(0, event) : 0;
}
static int barrier(object *q, void *p, uint32_t waits, object **events, object **event) {
    return *event ? 0 : make(0, event);
}
static int copy_image(object *q, void *from, void *to, void *a, void *b, void *c, void *d, uint64_t *region,
                      int direction, int kinds, uint32_t waits, object **events, object **event) {
    *fake_record = 0;
    RECORD("kinds %d, %u waits:", kinds, waits);
    for (int i = 2; i < 11; i++) RECORD(" %lu", region[i]);
    return make(0, event);
}
static int build(object *p, uint32_t n, object **d, uint32_t flags, const char *options) {
    *fake_record = 0;
    RECORD("flags %u, %s", flags, options);
    return 0;
}
static int link_all(object *c, uint32_t n, object **d, uint32_t flags, uint32_t count, object **programs,
                    const char *options, object **made) {
    build(0, n, d, flags, options);
    RECORD(", %u programs", count);
    make(0, made);
    return options && !strcmp(options, "-fail") ? UR_RESULT_ERROR_PROGRAM_LINK_FAILURE : 0;
}

#ifdef KEEPS_LAST_RESULT
static __thread int last;
int urGetLastResult(object *p, const char **message) { *message = last ? KEEPS_LAST_RESULT : ""; return last; }
int urTakeLastResult(object *p, const char **message) { int was = urGetLastResult(p, message); last = 0; return was; }
static int fail(void) { return last = UR_RESULT_ERROR_DEVICE_LOST; }
#else
static int fail(void) { return UR_RESULT_ERROR_DEVICE_LOST; }
#endif
static int decline(void) { return UR_RESULT_ERROR_UNSUPPORTED_FEATURE; }
static int succeed(void) { return 0; }

#ifdef ECHOES
#define ECHO(slot) static int echo##slot(void) { return 10000 + slot; }
EACH_SLOT(ECHO)
#endif

__attribute__((constructor)) static void fill(void) {
    for (int i = 0; i <= SLOTS; i++) tables[i] = succeed;
#ifdef ECHOES
#define PLACE(slot) tables[slot] = echo##slot;
    EACH_SLOT(PLACE)
#else
    tables[urPlatformGet] = platform_get, tables[urPlatformGetInfo] = platform_info;
    tables[urDeviceGet] = device_get, tables[urDeviceGetInfo] = device_info;
    tables[urDevicePartition] = device_partition, tables[urDeviceRelease] = device_release;
    tables[urContextCreate] = context_create;
    tables[urQueueCreate] = queue_create, tables[urQueueGetInfo] = queue_info;
    tables[urMemBufferCreate] = buffer_create, tables[urMemGetInfo] = buffer_info;
    tables[urUSMHostAlloc] = allocate, tables[urUSMGetMemAllocInfo] = allocation_info;
    tables[urKernelCreate] = kernel_create, tables[urKernelGetInfo] = kernel_info;
    tables[urKernelRetain] = kernel_retain, tables[urKernelRelease] = kernel_release;
    tables[urEnqueueKernelLaunchWithArgsExp] = launch;
    tables[urEnqueueEventsWaitWithBarrierExt] = barrier, tables[urBindlessImagesImageCopyExp] = copy_image;
    tables[urProgramBuildExp] = tables[urProgramCompileExp] = build, tables[urProgramLinkExp] = link_all;
    tables[urDeviceWaitExp] = fail, tables[urDeviceGetNativeHandle] = decline, tables[urDeviceRetain] = 0;
#endif
    tables[urAdapterGet] = adapter_get;
}

#ifndef EXTRA_SLOTS
#define EXTRA_SLOTS 0
#endif
#ifndef GETTER_RESULT
#define GETTER_RESULT 0
#endif
#define GETTER(name, first, count) \
    int name(int version, void **table) { \
        memcpy(table, tables + first, (count + EXTRA_SLOTS) * sizeof(void *)); \
        return GETTER_RESULT; \
    }
GETTERS
