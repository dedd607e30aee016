/* Heat spreads through a plate whose top edge is held at 100 degrees.
 * The one argument is the SPIR-V of heat.cl. */
#include <err.h>
#include <stdio.h>

#include <urus.h>

enum { SIDE = 64, STEPS = 200, MOST = 16 };

static void check(ur_result_t result) {
    const char *message;
    if (result == UR_RESULT_SUCCESS) return;
    urGetLastResult(NULL, &message);
    errx(1, "%s", message);
}

/* The first device of this type that takes SPIR-V, or NULL. */
static ur_device_handle_t find_device(ur_adapter_handle_t adapter, ur_device_type_t type) {
    ur_platform_handle_t platforms[MOST];
    uint32_t platform_count, device_count;
    check(urPlatformGet(adapter, MOST, platforms, &platform_count));
    for (uint32_t p = 0; p < platform_count && p < MOST; p++) {
        ur_backend_t backend;
        ur_device_handle_t device;
        check(urPlatformGetInfo(platforms[p], UR_PLATFORM_INFO_BACKEND, sizeof backend, &backend, NULL));
        if (backend != UR_BACKEND_OPENCL && backend != UR_BACKEND_LEVEL_ZERO) continue;
        check(urDeviceGetSelected(platforms[p], type, 1, &device, &device_count));
        if (device_count > 0) return device;
    }
    return NULL;
}

static ur_kernel_handle_t build_kernel(ur_context_handle_t context, const char *path) {
    static char spirv[1 << 20];
    FILE *file = fopen(path, "rb");
    if (!file) err(1, "%s", path);
    size_t size = fread(spirv, 1, sizeof spirv, file);
    fclose(file);

    ur_program_handle_t program;
    ur_kernel_handle_t kernel;
    check(urProgramCreateWithIL(context, spirv, size, NULL, &program));
    check(urProgramBuild(context, program, NULL));
    check(urKernelCreate(program, "spread", &kernel));
    check(urProgramRelease(program));
    return kernel;
}

static void launch(ur_queue_handle_t queue, ur_kernel_handle_t spread, void *next, void *now) {
    const ur_structure_type_t stype = UR_STRUCTURE_TYPE_EXP_KERNEL_ARG_PROPERTIES;
    const int side = SIDE;
    const size_t range[] = {SIDE - 2, SIDE - 2};
    const ur_exp_kernel_arg_properties_t arguments[] = {
        {stype, NULL, UR_EXP_KERNEL_ARG_TYPE_POINTER, 0, sizeof next, {.pointer = next}},
        {stype, NULL, UR_EXP_KERNEL_ARG_TYPE_POINTER, 1, sizeof now, {.pointer = now}},
        {stype, NULL, UR_EXP_KERNEL_ARG_TYPE_VALUE, 2, sizeof side, {.value = &side}},
    };
    check(urEnqueueKernelLaunchWithArgsExp(queue, spread, 2, NULL, range, NULL, 3, arguments, NULL,
                                           0, NULL, NULL));
}

static void simulate(ur_device_handle_t device, const char *path) {
    ur_context_handle_t context;
    ur_queue_handle_t queue;
    check(urContextCreate(1, &device, NULL, &context));
    check(urQueueCreate(context, device, NULL, &queue));
    ur_kernel_handle_t spread = build_kernel(context, path);

    float plate[SIDE * SIDE] = {0};
    void *copies[2];
    for (int cell = 0; cell < SIDE; cell++) plate[cell] = 100;
    for (int c = 0; c < 2; c++) {
        check(urUSMDeviceAlloc(context, device, NULL, NULL, sizeof plate, &copies[c]));
        check(urEnqueueUSMMemcpy(queue, true, copies[c], plate, sizeof plate, 0, NULL, NULL));
    }

    for (int step = 0; step < STEPS; step++) launch(queue, spread, copies[(step + 1) % 2], copies[step % 2]);

    char name[256];
    double sum = 0;
    check(urEnqueueUSMMemcpy(queue, true, plate, copies[STEPS % 2], sizeof plate, 0, NULL, NULL));
    check(urDeviceGetInfo(device, UR_DEVICE_INFO_NAME, sizeof name, name, NULL));
    for (int cell = 0; cell < SIDE * SIDE; cell++) sum += plate[cell];
    printf("%s: the mean is %.3f degrees\n", name, sum / (SIDE * SIDE));

    for (int c = 0; c < 2; c++) check(urUSMFree(context, copies[c]));
    check(urKernelRelease(spread));
    check(urQueueRelease(queue));
    check(urContextRelease(context));
}

int main(int argc, char **argv) {
    if (argc != 2) errx(2, "give the file that `urus compile heat.cl --emit spirv` wrote");
    ur_adapter_handle_t adapters[MOST];
    uint32_t count;
    check(urLoaderInit(0, NULL));
    check(urAdapterGet(MOST, adapters, &count));
    if (count > MOST) count = MOST;

    ur_device_handle_t device = NULL;
    for (uint32_t a = 0; a < count && !device; a++) device = find_device(adapters[a], UR_DEVICE_TYPE_GPU);
    for (uint32_t a = 0; a < count && !device; a++) device = find_device(adapters[a], UR_DEVICE_TYPE_ALL);
    if (!device) errx(1, "there is no device; `urus doctor` says why");
    simulate(device, argv[1]);

    for (uint32_t a = 0; a < count; a++) check(urAdapterRelease(adapters[a]));
    check(urLoaderTearDown());
}
