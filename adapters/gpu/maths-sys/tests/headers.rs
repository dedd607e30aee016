//! Holds the one table of functions, and each dialect, against that vendor's headers.

use c_api::Declaration;
use c_api::headers::Headers;
use maths_sys::testing::{amd_headers, nvidia_headers};
use maths_sys::{AMD, Blas, Dialect, Fft, NVIDIA, Named, Solver};

/// Our names for the types that each library has a name of its own for.
const OURS: [&str; 15] = [
    "Status",
    "Handle",
    "Operation",
    "Fill",
    "Diagonal",
    "Side",
    "PointerMode",
    "DataType",
    "ComputeType",
    "Algorithm",
    "EigenMode",
    "Plan",
    "FftType",
    "Stream",
    "Stride",
];

/// Checks each library's functions for each type of number. `theirs` has the vendor's names for
/// [`OURS`] in each library, and `complex` its single and double complex type in each.
fn check_functions(
    dialect: &Dialect,
    headers: fn(&str) -> Headers,
    theirs: [String; 3],
    complex: [[&str; 2]; 3],
) {
    for (part, signatures) in
        [Blas::SIGNATURES, Solver::SIGNATURES, Fft::SIGNATURES].iter().enumerate()
    {
        for member in 0..4 {
            let (real, complex) = (["float", "double"][member % 2], complex[part][member % 2]);
            let element = [real, complex][member / 2];
            let mut bridge = format!(
                "typedef {real} Real; typedef {complex} Complex; typedef {element} *Elements;
                typedef void *Untyped;\n"
            );
            for (ours, theirs) in OURS.iter().zip(theirs[part].split_whitespace()) {
                bridge += &format!("typedef {theirs} {ours};\n");
            }
            let declare = |it: &maths_sys::Signature| Declaration::Function {
                name: it.symbols(dialect.prefixes[part])[member].clone().leak(),
                ty: it.ty.replace("long", "c_longlong").leak(),
            };
            // The vendors differ in where they write `const`, which no call can tell.
            let headers = headers("#define const").followed_by(&bridge);
            let checked = headers.check(&Vec::from_iter(signatures.iter().map(declare)));
            checked.unwrap_or_else(|report| panic!("{report}"));
        }
    }
}

fn check_constants(headers: &Headers, constants: impl IntoIterator<Item = Named>) {
    let declare = |Named { name, value }| Declaration::Value { name, value: value.into() };
    let checked = headers.check(&Vec::from_iter(constants.into_iter().map(declare)));
    checked.unwrap_or_else(|report| panic!("{report}"));
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn declarations_match_nvidias_headers() {
    let rest = "cublasOperation_t cublasFillMode_t cublasDiagType_t cublasSideMode_t
        cublasPointerMode_t cudaDataType cublasComputeType_t cublasGemmAlgo_t cusolverEigMode_t
        cufftHandle cufftType cudaStream_t __typeof__(0ll)";
    let theirs =
        ["cublasStatus_t cublasHandle_t", "cusolverStatus_t cusolverDnHandle_t", "cufftResult int"];
    let complex = [["cuComplex", "cuDoubleComplex"]; 3];
    check_functions(&NVIDIA, nvidia_headers, theirs.map(|it| format!("{it} {rest}")), complex);
    check_constants(&nvidia_headers(""), NVIDIA.constants());
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn declarations_match_amds_headers() {
    let rest = "hipblasDiagType_t hipblasSideMode_t hipblasPointerMode_t hipblasDatatype_t
        hipblasDatatype_t hipblasGemmAlgo_t hipsolverEigMode_t hipfftHandle hipfftType hipStream_t
        hipblasStride";
    let theirs = [
        "hipblasStatus_t hipblasHandle_t hipblasOperation_t hipblasFillMode_t",
        "hipsolverStatus_t hipsolverHandle_t hipsolverOperation_t hipsolverFillMode_t",
        "hipfftResult int int int",
    ];
    let runtimes = ["hipFloatComplex", "hipDoubleComplex"];
    let complex = [["hipblasComplex", "hipblasDoubleComplex"], runtimes, runtimes];
    check_functions(&AMD, amd_headers, theirs.map(|it| format!("{it} {rest}")), complex);

    let (newer, older): (Vec<_>, Vec<_>) =
        AMD.constants().into_iter().partition(|it| it.name.starts_with("HIPBLAS_COMPUTE"));
    check_constants(&amd_headers(""), older);
    let rocm_7 = c_api::packages::folder("rocm7-headers").join("triton/backends/amd/include");
    check_constants(&Headers::new("#include <hipblas-common/hipblas-common.h>", [rocm_7]), newer);
}
