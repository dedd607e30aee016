//! cuBLAS, cuSOLVER and cuFFT: where they are, and what their statuses mean.

use c_api::{Library, LoadError};
use cuda_sys::toolkit;
use ur_core::sys::*;
use ur_core::{VendorLibrary, vendor_codes};
use ur_gpu::maths::meanings::*;
use ur_gpu::maths::{Maths, Part};

use crate::api::Status;
use crate::discovery::DRIVER_MAJOR;

const INSTALL: &str = "run `pip install 'urus[cuda13]'`, or 'urus[cuda12]' for a driver before 580; \
    or install a CUDA toolkit and set CUDA_HOME";
const NO_LICENCE: &str = "the routine needs a licence";
const REFINEMENT: &str = "the refining solver's settings are missing or wrong";

pub static MATHS: Maths<Status> = Maths {
    dialect: maths_sys::NVIDIA,
    titles: ["cuBLAS", "cuSOLVER", "cuFFT"],
    codes: [&CUBLAS, &CUSOLVER, &CUFFT],
    status: Status::Maths,
    open,
    advice: INSTALL,
    opened: Maths::<Status>::UNOPENED,
};

fn open(part: Part) -> Result<Library, LoadError> {
    // The numbers of the last two are one behind that of their toolkit.
    let (name, behind) = [("cublas", 0), ("cusolver", 1), ("cufft", 1)][part as usize];
    let newest = DRIVER_MAJOR.get().map_or(toolkit::NEWEST, |&it| it.min(toolkit::NEWEST));
    let file = |major| format!("lib{name}.so.{}", major - behind);
    let files: Vec<_> = (toolkit::OLDEST..=newest).rev().map(file).collect();
    // PyTorch or CuPy may have brought one, and a second copy would only fill the GPU.
    match files.iter().find_map(|file| Library::loaded(file)) {
        Some(library) => Ok(library),
        None => Library::open([toolkit::locate(&files, name)?]),
    }
}

pub static CUBLAS: VendorLibrary = VendorLibrary {
    name: "cublas",
    codes: vendor_codes! {
        1 CUBLAS_STATUS_NOT_INITIALIZED => UR_RESULT_ERROR_UNINITIALIZED, NOT_STARTED, MATCH_DRIVER;
        3 CUBLAS_STATUS_ALLOC_FAILED => UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, NO_MEMORY;
        7 CUBLAS_STATUS_INVALID_VALUE => UR_RESULT_ERROR_INVALID_VALUE, BAD_ARGUMENT;
        8 CUBLAS_STATUS_ARCH_MISMATCH => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            OTHER_GPU, MATCH_DRIVER;
        11 CUBLAS_STATUS_MAPPING_ERROR => UR_RESULT_ERROR_INVALID_MEM_OBJECT, NO_ACCESS;
        13 CUBLAS_STATUS_EXECUTION_FAILED => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            NOT_RUN, EARLIER_FAULT;
        14 CUBLAS_STATUS_INTERNAL_ERROR => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            OWN_FAULT, EARLIER_FAULT;
        15 CUBLAS_STATUS_NOT_SUPPORTED => UR_RESULT_ERROR_UNSUPPORTED_FEATURE, REFUSED;
        16 CUBLAS_STATUS_LICENSE_ERROR => UR_RESULT_ERROR_UNSUPPORTED_FEATURE, NO_LICENCE;
    },
};

pub static CUSOLVER: VendorLibrary = VendorLibrary {
    name: "cusolver",
    codes: vendor_codes! {
        1 CUSOLVER_STATUS_NOT_INITIALIZED => UR_RESULT_ERROR_UNINITIALIZED,
            NOT_STARTED, MATCH_DRIVER;
        2 CUSOLVER_STATUS_ALLOC_FAILED => UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, NO_MEMORY;
        3 CUSOLVER_STATUS_INVALID_VALUE => UR_RESULT_ERROR_INVALID_VALUE, BAD_ARGUMENT;
        4 CUSOLVER_STATUS_ARCH_MISMATCH => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            OTHER_GPU, MATCH_DRIVER;
        5 CUSOLVER_STATUS_MAPPING_ERROR => UR_RESULT_ERROR_INVALID_MEM_OBJECT, NO_ACCESS;
        6 CUSOLVER_STATUS_EXECUTION_FAILED => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            NOT_RUN, EARLIER_FAULT;
        7 CUSOLVER_STATUS_INTERNAL_ERROR => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            OWN_FAULT, EARLIER_FAULT;
        8 CUSOLVER_STATUS_MATRIX_TYPE_NOT_SUPPORTED => UR_RESULT_ERROR_UNSUPPORTED_FEATURE, REFUSED;
        9 CUSOLVER_STATUS_NOT_SUPPORTED => UR_RESULT_ERROR_UNSUPPORTED_FEATURE, REFUSED;
        10 CUSOLVER_STATUS_ZERO_PIVOT => UR_RESULT_ERROR_INVALID_VALUE, SINGULAR;
        11 CUSOLVER_STATUS_INVALID_LICENSE => UR_RESULT_ERROR_UNSUPPORTED_FEATURE, NO_LICENCE;
        12 CUSOLVER_STATUS_IRS_PARAMS_NOT_INITIALIZED => UR_RESULT_ERROR_INVALID_VALUE, REFINEMENT;
        13 CUSOLVER_STATUS_IRS_PARAMS_INVALID => UR_RESULT_ERROR_INVALID_VALUE, REFINEMENT;
        14 CUSOLVER_STATUS_IRS_PARAMS_INVALID_PREC => UR_RESULT_ERROR_INVALID_VALUE, REFINEMENT;
        15 CUSOLVER_STATUS_IRS_PARAMS_INVALID_REFINE => UR_RESULT_ERROR_INVALID_VALUE, REFINEMENT;
        16 CUSOLVER_STATUS_IRS_PARAMS_INVALID_MAXITER => UR_RESULT_ERROR_INVALID_VALUE, REFINEMENT;
        20 CUSOLVER_STATUS_IRS_INTERNAL_ERROR => UR_RESULT_ERROR_ADAPTER_SPECIFIC, OWN_FAULT;
        21 CUSOLVER_STATUS_IRS_NOT_SUPPORTED => UR_RESULT_ERROR_UNSUPPORTED_FEATURE, REFUSED;
        22 CUSOLVER_STATUS_IRS_OUT_OF_RANGE => UR_RESULT_ERROR_INVALID_VALUE,
            "a number is too large for the refining solver's precision";
        23 CUSOLVER_STATUS_IRS_NRHS_NOT_SUPPORTED_FOR_REFINE_GMRES => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            REFUSED;
        25 CUSOLVER_STATUS_IRS_INFOS_NOT_INITIALIZED => UR_RESULT_ERROR_INVALID_VALUE, REFINEMENT;
        26 CUSOLVER_STATUS_IRS_INFOS_NOT_DESTROYED => UR_RESULT_ERROR_INVALID_VALUE, REFINEMENT;
        30 CUSOLVER_STATUS_IRS_MATRIX_SINGULAR => UR_RESULT_ERROR_INVALID_VALUE, SINGULAR;
        31 CUSOLVER_STATUS_INVALID_WORKSPACE => UR_RESULT_ERROR_OUT_OF_RESOURCES, NO_WORKSPACE;
    },
};

pub static CUFFT: VendorLibrary = VendorLibrary {
    name: "cufft",
    codes: vendor_codes! {
        1 CUFFT_INVALID_PLAN => UR_RESULT_ERROR_INVALID_VALUE, BAD_HANDLE;
        2 CUFFT_ALLOC_FAILED => UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, NO_MEMORY;
        3 CUFFT_INVALID_TYPE => UR_RESULT_ERROR_INVALID_VALUE, BAD_ARGUMENT;
        4 CUFFT_INVALID_VALUE => UR_RESULT_ERROR_INVALID_VALUE, BAD_ARGUMENT;
        5 CUFFT_INTERNAL_ERROR => UR_RESULT_ERROR_ADAPTER_SPECIFIC, OWN_FAULT, EARLIER_FAULT;
        6 CUFFT_EXEC_FAILED => UR_RESULT_ERROR_ADAPTER_SPECIFIC, NOT_RUN, EARLIER_FAULT;
        7 CUFFT_SETUP_FAILED => UR_RESULT_ERROR_UNINITIALIZED, NOT_STARTED, MATCH_DRIVER;
        8 CUFFT_INVALID_SIZE => UR_RESULT_ERROR_UNSUPPORTED_FEATURE, REFUSED;
        9 CUFFT_UNALIGNED_DATA => UR_RESULT_ERROR_UNSUPPORTED_ALIGNMENT, MISALIGNED;
        11 CUFFT_INVALID_DEVICE => UR_RESULT_ERROR_INVALID_DEVICE, OTHER_DEVICE;
        13 CUFFT_NO_WORKSPACE => UR_RESULT_ERROR_OUT_OF_RESOURCES, NO_WORKSPACE;
        14 CUFFT_NOT_IMPLEMENTED => UR_RESULT_ERROR_UNSUPPORTED_FEATURE, REFUSED;
        16 CUFFT_NOT_SUPPORTED => UR_RESULT_ERROR_UNSUPPORTED_FEATURE, REFUSED;
        17 CUFFT_MISSING_DEPENDENCY => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "the library lacks another that it needs", INSTALL;
        18 CUFFT_NVRTC_FAILURE => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "NVRTC could not compile the plan's kernels", MATCH_DRIVER;
        19 CUFFT_NVJITLINK_FAILURE => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "nvJitLink could not link the plan's kernels", MATCH_DRIVER;
        20 CUFFT_NVSHMEM_FAILURE => UR_RESULT_ERROR_ADAPTER_SPECIFIC,
            "the exchange between GPUs failed";
    },
};

#[cfg(test)]
mod tests {
    use ur_gpu::testing::assert_maps_every_code;

    use super::*;

    #[test]
    #[ignore = "needs scripts/install-packages"]
    fn every_code_in_the_headers_is_mapped() {
        let headers = maths_sys::testing::nvidia_headers("");
        assert_maps_every_code(&CUBLAS, &headers, &["CUBLAS_STATUS_SUCCESS"], &[]);
        assert_maps_every_code(&CUSOLVER, &headers, &["CUSOLVER_STATUS_SUCCESS"], &[]);
        assert_maps_every_code(&CUFFT, &headers, &["CUFFT_SUCCESS"], &[]);
    }
}
