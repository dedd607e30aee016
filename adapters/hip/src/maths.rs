//! hipBLAS, hipSOLVER and hipFFT: where they are, and what their statuses mean.

use c_api::{Library, LoadError};
use ur_core::sys::*;
use ur_core::{VendorLibrary, vendor_codes};
use ur_gpu::maths::meanings::*;
use ur_gpu::maths::{Maths, Part};
use urus_comgr::rocm;

use crate::api::Status;
use crate::discovery::VERSION;

pub static MATHS: Maths<Status> = Maths {
    dialect: maths_sys::AMD,
    titles: ["hipBLAS", "hipSOLVER", "hipFFT"],
    codes: [&HIPBLAS, &HIPSOLVER, &HIPFFT],
    status: Status::Maths,
    open,
    advice: "install ROCm's packages hipblas, hipsolver and hipfft, of the same release as HIP",
    opened: Maths::<Status>::UNOPENED,
};

/// A library of another release would bring a second HIP into the process.
fn open(part: Part) -> Result<Library, LoadError> {
    let files = match VERSION.get() {
        Some((6, _)) => ["libhipblas.so.2", "libhipsolver.so.0", "libhipfft.so.0"],
        _ => ["libhipblas.so.3", "libhipsolver.so.1", "libhipfft.so.0"],
    };
    Library::open(rocm::files(&[files[part as usize]]))
}

pub static HIPBLAS: VendorLibrary = VendorLibrary {
    name: "hipblas",
    codes: vendor_codes! {
        1 HIPBLAS_STATUS_NOT_INITIALIZED => UR_RESULT_ERROR_UNINITIALIZED,
            NOT_STARTED, MATCH_DRIVER;
        2 HIPBLAS_STATUS_ALLOC_FAILED => UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, NO_MEMORY;
        3 HIPBLAS_STATUS_INVALID_VALUE => UR_RESULT_ERROR_INVALID_VALUE, BAD_ARGUMENT;
        4 HIPBLAS_STATUS_MAPPING_ERROR => UR_RESULT_ERROR_INVALID_MEM_OBJECT, NO_ACCESS;
        5 HIPBLAS_STATUS_EXECUTION_FAILED => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            NOT_RUN, EARLIER_FAULT;
        6 HIPBLAS_STATUS_INTERNAL_ERROR => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            OWN_FAULT, EARLIER_FAULT;
        7 HIPBLAS_STATUS_NOT_SUPPORTED => UR_RESULT_ERROR_UNSUPPORTED_FEATURE, REFUSED;
        8 HIPBLAS_STATUS_ARCH_MISMATCH => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            OTHER_GPU, MATCH_DRIVER;
        9 HIPBLAS_STATUS_HANDLE_IS_NULLPTR => UR_RESULT_ERROR_INVALID_NULL_HANDLE, BAD_HANDLE;
        10 HIPBLAS_STATUS_INVALID_ENUM => UR_RESULT_ERROR_INVALID_ENUMERATION, BAD_ARGUMENT;
        11 HIPBLAS_STATUS_UNKNOWN => UR_RESULT_ERROR_UNKNOWN, NO_REASON;
    },
};

pub static HIPSOLVER: VendorLibrary = VendorLibrary {
    name: "hipsolver",
    codes: vendor_codes! {
        1 HIPSOLVER_STATUS_NOT_INITIALIZED => UR_RESULT_ERROR_UNINITIALIZED,
            NOT_STARTED, MATCH_DRIVER;
        2 HIPSOLVER_STATUS_ALLOC_FAILED => UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, NO_MEMORY;
        3 HIPSOLVER_STATUS_INVALID_VALUE => UR_RESULT_ERROR_INVALID_VALUE, BAD_ARGUMENT;
        4 HIPSOLVER_STATUS_MAPPING_ERROR => UR_RESULT_ERROR_INVALID_MEM_OBJECT, NO_ACCESS;
        5 HIPSOLVER_STATUS_EXECUTION_FAILED => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            NOT_RUN, EARLIER_FAULT;
        6 HIPSOLVER_STATUS_INTERNAL_ERROR => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            OWN_FAULT, EARLIER_FAULT;
        7 HIPSOLVER_STATUS_NOT_SUPPORTED => UR_RESULT_ERROR_UNSUPPORTED_FEATURE, REFUSED;
        8 HIPSOLVER_STATUS_ARCH_MISMATCH => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            OTHER_GPU, MATCH_DRIVER;
        9 HIPSOLVER_STATUS_HANDLE_IS_NULLPTR => UR_RESULT_ERROR_INVALID_NULL_HANDLE, BAD_HANDLE;
        10 HIPSOLVER_STATUS_INVALID_ENUM => UR_RESULT_ERROR_INVALID_ENUMERATION, BAD_ARGUMENT;
        11 HIPSOLVER_STATUS_UNKNOWN => UR_RESULT_ERROR_UNKNOWN, NO_REASON;
        12 HIPSOLVER_STATUS_ZERO_PIVOT => UR_RESULT_ERROR_INVALID_VALUE, SINGULAR;
        13 HIPSOLVER_STATUS_MATRIX_TYPE_NOT_SUPPORTED => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            REFUSED;
    },
};

pub static HIPFFT: VendorLibrary = VendorLibrary {
    name: "hipfft",
    codes: vendor_codes! {
        1 HIPFFT_INVALID_PLAN => UR_RESULT_ERROR_INVALID_VALUE, BAD_HANDLE;
        2 HIPFFT_ALLOC_FAILED => UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, NO_MEMORY;
        3 HIPFFT_INVALID_TYPE => UR_RESULT_ERROR_INVALID_VALUE, BAD_ARGUMENT;
        4 HIPFFT_INVALID_VALUE => UR_RESULT_ERROR_INVALID_VALUE, BAD_ARGUMENT;
        5 HIPFFT_INTERNAL_ERROR => UR_RESULT_ERROR_ADAPTER_SPECIFIC, OWN_FAULT, EARLIER_FAULT;
        6 HIPFFT_EXEC_FAILED => UR_RESULT_ERROR_ADAPTER_SPECIFIC, NOT_RUN, EARLIER_FAULT;
        7 HIPFFT_SETUP_FAILED => UR_RESULT_ERROR_UNINITIALIZED, NOT_STARTED, MATCH_DRIVER;
        8 HIPFFT_INVALID_SIZE => UR_RESULT_ERROR_UNSUPPORTED_FEATURE, REFUSED;
        9 HIPFFT_UNALIGNED_DATA => UR_RESULT_ERROR_UNSUPPORTED_ALIGNMENT, MISALIGNED;
        10 HIPFFT_INCOMPLETE_PARAMETER_LIST => UR_RESULT_ERROR_INVALID_VALUE, BAD_ARGUMENT;
        11 HIPFFT_INVALID_DEVICE => UR_RESULT_ERROR_INVALID_DEVICE, OTHER_DEVICE;
        12 HIPFFT_PARSE_ERROR => UR_RESULT_ERROR_ADAPTER_SPECIFIC, OWN_FAULT;
        13 HIPFFT_NO_WORKSPACE => UR_RESULT_ERROR_OUT_OF_RESOURCES, NO_WORKSPACE;
        14 HIPFFT_NOT_IMPLEMENTED => UR_RESULT_ERROR_UNSUPPORTED_FEATURE, REFUSED;
        16 HIPFFT_NOT_SUPPORTED => UR_RESULT_ERROR_UNSUPPORTED_FEATURE, REFUSED;
    },
};

#[cfg(test)]
mod tests {
    use ur_gpu::testing::assert_maps_every_code;

    use super::*;

    #[test]
    #[ignore = "needs scripts/install-packages"]
    fn every_code_in_the_headers_is_mapped() {
        let headers = maths_sys::testing::amd_headers("");
        // Its last two codes are newer than the headers of Debian's stable release.
        let solver = VendorLibrary { codes: &HIPSOLVER.codes[..11], ..HIPSOLVER };
        for (library, prefix) in [(&HIPBLAS, "HIPBLAS_STATUS"), (&solver, "HIPSOLVER_STATUS")] {
            let [success, unknown] = ["SUCCESS", "UNKNOWN"].map(|it| format!("{prefix}_{it}"));
            assert_maps_every_code(library, &headers, &[&success], &[&unknown]);
        }
        assert_maps_every_code(&HIPFFT, &headers, &["HIPFFT_SUCCESS"], &[]);
    }
}
