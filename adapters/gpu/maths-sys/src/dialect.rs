//! The names and numbers of each vendor.

/// A constant of the headers.
#[derive(Clone, Copy, Debug)]
pub struct Named {
    /// Its name there.
    pub name: &'static str,
    /// Its value.
    pub value: i32,
}

macro_rules! named {
    ($($name:ident = $value:expr),*) => { [$(Named { name: stringify!($name), value: $value }),*] };
}

/// What differs between the vendors. Each list of constants is in the order of its comment.
pub struct Dialect {
    /// What the symbols of BLAS, LAPACK and FFT start with.
    pub prefixes: [&'static str; 3],
    /// None, transpose, adjoint.
    pub operations: [Named; 3],
    /// Upper, lower.
    pub fills: [Named; 2],
    /// Stored, unit.
    pub diagonals: [Named; 2],
    /// Left, right.
    pub sides: [Named; 2],
    /// Scalars are read on the host at the call, or on the device in the stream's order.
    pub pointer_modes: [Named; 2],
    /// Real single and double, complex single and double, half, bfloat16, 8-bit and 32-bit integer.
    pub data_types: [Named; 8],
    /// Single; single that may round its factors to TF32, or to bfloat16; double; 32-bit integer.
    pub compute_types: [Named; 5],
    /// The library's own choice of a product's algorithm.
    pub algorithms: [Named; 1],
    /// Eigenvalues alone, with vectors.
    pub eigen_modes: [Named; 2],
    /// Complex, from real and to real; each in single and in double precision.
    pub fft_types: [Named; 6],
    /// Forward, backward.
    pub fft_directions: [Named; 2],
}

impl Dialect {
    /// All of its constants.
    pub fn constants(&self) -> Vec<Named> {
        let lists: [&[Named]; _] = [
            &self.operations,
            &self.fills,
            &self.diagonals,
            &self.sides,
            &self.pointer_modes,
            &self.data_types,
            &self.compute_types,
            &self.algorithms,
            &self.eigen_modes,
            &self.fft_types,
            &self.fft_directions,
        ];
        lists.concat()
    }
}

/// cuBLAS, cuSOLVER and cuFFT of CUDA 12 and 13.
#[rustfmt::skip]
pub const NVIDIA: Dialect = Dialect {
    prefixes: ["cublas", "cusolverDn", "cufft"],
    operations: named![CUBLAS_OP_N = 0, CUBLAS_OP_T = 1, CUBLAS_OP_C = 2],
    fills: named![CUBLAS_FILL_MODE_UPPER = 1, CUBLAS_FILL_MODE_LOWER = 0],
    diagonals: named![CUBLAS_DIAG_NON_UNIT = 0, CUBLAS_DIAG_UNIT = 1],
    sides: named![CUBLAS_SIDE_LEFT = 0, CUBLAS_SIDE_RIGHT = 1],
    pointer_modes: named![CUBLAS_POINTER_MODE_HOST = 0, CUBLAS_POINTER_MODE_DEVICE = 1],
    data_types: named![
        CUDA_R_32F = 0, CUDA_R_64F = 1, CUDA_C_32F = 4, CUDA_C_64F = 5,
        CUDA_R_16F = 2, CUDA_R_16BF = 14, CUDA_R_8I = 3, CUDA_R_32I = 10
    ],
    compute_types: named![
        CUBLAS_COMPUTE_32F = 68, CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
        CUBLAS_COMPUTE_32F_FAST_16BF = 75, CUBLAS_COMPUTE_64F = 70, CUBLAS_COMPUTE_32I = 72
    ],
    algorithms: named![CUBLAS_GEMM_DEFAULT = -1],
    eigen_modes: named![CUSOLVER_EIG_MODE_NOVECTOR = 0, CUSOLVER_EIG_MODE_VECTOR = 1],
    fft_types: named![
        CUFFT_C2C = 0x29, CUFFT_Z2Z = 0x69, CUFFT_R2C = 0x2a,
        CUFFT_D2Z = 0x6a, CUFFT_C2R = 0x2c, CUFFT_Z2D = 0x6c
    ],
    fft_directions: named![CUFFT_FORWARD = -1, CUFFT_INVERSE = 1],
};

/// hipBLAS, hipSOLVER and hipFFT of ROCm 6 and 7.
#[rustfmt::skip]
pub const AMD: Dialect = Dialect {
    prefixes: ["hipblas", "hipsolverDn", "hipfft"],
    operations: named![HIPBLAS_OP_N = 111, HIPBLAS_OP_T = 112, HIPBLAS_OP_C = 113],
    fills: named![HIPBLAS_FILL_MODE_UPPER = 121, HIPBLAS_FILL_MODE_LOWER = 122],
    diagonals: named![HIPBLAS_DIAG_NON_UNIT = 131, HIPBLAS_DIAG_UNIT = 132],
    sides: named![HIPBLAS_SIDE_LEFT = 141, HIPBLAS_SIDE_RIGHT = 142],
    pointer_modes: named![HIPBLAS_POINTER_MODE_HOST = 0, HIPBLAS_POINTER_MODE_DEVICE = 1],
    data_types: named![
        HIP_R_32F = 0, HIP_R_64F = 1, HIP_C_32F = 4, HIP_C_64F = 5,
        HIP_R_16F = 2, HIP_R_16BF = 14, HIP_R_8I = 3, HIP_R_32I = 10
    ],
    // A caller only permits less precision, and most of AMD's GPUs cannot offer it.
    compute_types: named![
        HIPBLAS_COMPUTE_32F = 2, HIPBLAS_COMPUTE_32F = 2, HIPBLAS_COMPUTE_32F = 2,
        HIPBLAS_COMPUTE_64F = 7, HIPBLAS_COMPUTE_32I = 9
    ],
    algorithms: named![HIPBLAS_GEMM_DEFAULT = 160],
    eigen_modes: named![HIPSOLVER_EIG_MODE_NOVECTOR = 201, HIPSOLVER_EIG_MODE_VECTOR = 202],
    fft_types: named![
        HIPFFT_C2C = 0x29, HIPFFT_Z2Z = 0x69, HIPFFT_R2C = 0x2a,
        HIPFFT_D2Z = 0x6a, HIPFFT_C2R = 0x2c, HIPFFT_Z2D = 0x6c
    ],
    fft_directions: named![HIPFFT_FORWARD = -1, HIPFFT_BACKWARD = 1],
};
