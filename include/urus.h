/* What Urus adds to the Unified Runtime API.
 *
 * The API itself is declared by oneAPI's <unified-runtime/ur_api.h>, which the
 * intel-sycl-rt wheel has. The loader and each adapter export these functions. */
#ifndef URUS_H
#define URUS_H

#include <stdbool.h> /* ur_api.h needs it and does not include it. */

#include <unified-runtime/ur_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Gives the result of the calling thread's last failure, and sets *message to its
 * diagnostic. With no failure, it gives UR_RESULT_SUCCESS and an empty string. A
 * later success changes neither.
 *
 * A null platform asks for the latest failure in the loader or in any adapter.
 * `message` may be null. The text lasts until this thread fails again or ends. */
ur_result_t urGetLastResult(ur_platform_handle_t platform, const char **message);

/* The same, and it clears the result. */
ur_result_t urTakeLastResult(ur_platform_handle_t platform, const char **message);

#ifdef __cplusplus
}
#endif

#endif
