//! How the purpose of a call changes the result that its failure becomes.

use ur_core::sys::*;
use ur_core::{NativeError, Purpose};

/// The UR result for a vendor's status, given what the call was for.
pub fn result_for(status: impl NativeError, purpose: Purpose) -> ur_result_t {
    match (purpose, status.table_result(purpose)) {
        (Purpose::FindGlobal, UR_RESULT_ERROR_INVALID_KERNEL_NAME) => UR_RESULT_ERROR_INVALID_VALUE,
        // Linkers call an undefined symbol "not found", and at times just "unknown".
        (
            Purpose::Build(failure),
            UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE
            | UR_RESULT_ERROR_PROGRAM_LINK_FAILURE
            | UR_RESULT_ERROR_INVALID_KERNEL_NAME
            | UR_RESULT_ERROR_UNKNOWN,
        ) => failure,
        (Purpose::LoadImage, UR_RESULT_ERROR_INVALID_KERNEL_NAME) => UR_RESULT_ERROR_INVALID_BINARY,
        (_, result) => result,
    }
}
