/* Fills memory on the first device of each platform, then makes a mistake and asks what it was. */
#include <stdio.h>
#include <stdlib.h>

#include <urus.h>

enum { MOST = 16 };

static void check(ur_result_t result) {
    const char *message;
    if (result == UR_RESULT_SUCCESS) return;
    urGetLastResult(NULL, &message);
    fprintf(stderr, "failed with %d\n%s\n", result, message);
    exit(1);
}

static void try_device(ur_device_handle_t device) {
    char name[256];
    ur_context_handle_t context;
    ur_queue_handle_t queue;
    void *memory;
    int pattern = 42, copy[4];
    check(urDeviceGetInfo(device, UR_DEVICE_INFO_NAME, sizeof name, name, NULL));
    check(urContextCreate(1, &device, NULL, &context));
    check(urQueueCreate(context, device, NULL, &queue));
    check(urUSMDeviceAlloc(context, device, NULL, NULL, sizeof copy, &memory));
    check(urEnqueueUSMFill(queue, memory, sizeof pattern, &pattern, sizeof copy, 0, NULL, NULL));
    check(urEnqueueUSMMemcpy(queue, true, copy, memory, sizeof copy, 0, NULL, NULL));
    printf("%s filled its memory with %d\n", name, copy[3]);

    const char *message;
    urUSMFree(context, copy);
    urTakeLastResult(NULL, &message);
    printf("freeing the stack gives:\n%s\n", message);

    check(urUSMFree(context, memory));
    check(urQueueRelease(queue));
    check(urContextRelease(context));
}

int main(void) {
    ur_adapter_handle_t adapters[MOST];
    ur_platform_handle_t platforms[MOST];
    ur_device_handle_t device;
    uint32_t adapter_count, platform_count, device_count;
    check(urLoaderInit(0, NULL));
    check(urAdapterGet(MOST, adapters, &adapter_count));
    for (uint32_t a = 0; a < adapter_count && a < MOST; a++) {
        check(urPlatformGet(adapters[a], MOST, platforms, &platform_count));
        for (uint32_t p = 0; p < platform_count && p < MOST; p++) {
            check(urDeviceGetSelected(platforms[p], UR_DEVICE_TYPE_ALL, 1, &device, &device_count));
            if (device_count > 0) try_device(device);
        }
        check(urAdapterRelease(adapters[a]));
    }
    check(urLoaderTearDown());
}
