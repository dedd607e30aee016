//! The functions. Only their order of parameters is given: the vendors' manuals name them.

use std::ffi::{c_int as int, c_longlong as long, c_schar, c_void};

use crate::family::families;

/// A library's result, which is 0 for success.
pub type Status = u32;
/// What a BLAS or LAPACK library keeps between calls.
pub type Handle = *mut c_void;
/// The driver's stream.
pub type Stream = *mut c_void;
/// The elements from one matrix of a batch to the next.
pub type Stride = i64;
/// An FFT plan: an `int` at NVIDIA, which is the low half of this, and a pointer at AMD.
pub type Plan = usize;

macro_rules! aliases {
    ($doc:literal $ty:ty: $($name:ident)*) => { $(#[doc = $doc] pub type $name = $ty;)* };
}
aliases!("An enum, with its values in a [`Dialect`](crate::Dialect)." u32:
    Operation Fill Diagonal Side PointerMode DataType ComputeType Algorithm EigenMode FftType);
aliases!("A number whose type follows from the member of the family." c_void: Element Real Complex);

/// An array of a family's numbers.
pub type Elements = *mut Element;
/// An array of any type.
pub type Untyped = *mut c_void;

families! {
    /// cuBLAS or hipBLAS.
    Blas {
        create = "Create"(*mut Handle);
        destroy = "Destroy"(Handle);
        set_stream = "SetStream"(Handle, Stream);
        set_pointer_mode = "SetPointerMode"(Handle, PointerMode);

        gemm = "GemmEx"(
            Handle, Operation, Operation, int, int, int, Untyped, Untyped, DataType, int, Untyped,
            DataType, int, Untyped, Untyped, DataType, int, ComputeType, Algorithm,
        );
        gemm_strided = "GemmStridedBatchedEx"(
            Handle, Operation, Operation, int, int, int, Untyped, Untyped, DataType, int,
            Stride, Untyped, DataType, int, Stride, Untyped, Untyped, DataType, int, Stride, int,
            ComputeType, Algorithm,
        );
        gemm_batch = "GemmBatchedEx"(
            Handle, Operation, Operation, int, int, int, Untyped, *mut Untyped, DataType, int,
            *mut Untyped, DataType, int, Untyped, *mut Untyped, DataType, int, int, ComputeType,
            Algorithm,
        );
        geam = "?geam"(
            Handle, Operation, Operation, int, int, Elements, Elements, int, Elements, Elements, int,
            Elements, int,
        );
        gemv = "?gemv"(
            Handle, Operation, int, int, Elements, Elements, int, Elements, int, Elements, Elements,
            int,
        );
        syrk = "?syrk"(
            Handle, Fill, Operation, int, int, Elements, Elements, int, Elements, Elements, int,
        );
        trsm = "?trsm"(
            Handle, Side, Fill, Operation, Diagonal, int, int, Elements, Elements, int, Elements, int,
        );
        trsm_batch = "?trsmBatched"(
            Handle, Side, Fill, Operation, Diagonal, int, int, Elements, *mut Elements, int,
            *mut Elements, int, int,
        );
        dotu = "Sdot Ddot Cdotu Zdotu"(Handle, int, Elements, int, Elements, int, Elements);
        dotc = "Sdot Ddot Cdotc Zdotc"(Handle, int, Elements, int, Elements, int, Elements);
        scal = "?scal"(Handle, int, Elements, Elements, int);
        scal_by_real = "Sscal Dscal Csscal Zdscal"(Handle, int, *mut Real, Elements, int);

        getrf_batch = "?getrfBatched"(Handle, int, *mut Elements, int, *mut int, *mut int, int);
        getrs_batch = "?getrsBatched"(
            Handle, Operation, int, int, *mut Elements, int, *mut int, *mut Elements, int, *mut int,
            int,
        );
        getri_batch = "?getriBatched"(
            Handle, int, *mut Elements, int, *mut int, *mut Elements, int, *mut int, int,
        );
        geqrf_batch = "?geqrfBatched"(
            Handle, int, int, *mut Elements, int, *mut Elements, *mut int, int,
        );
    }
}

families! {
    /// The dense part of cuSOLVER or hipSOLVER. A `_size` gives the elements of a workspace.
    Solver {
        create = "Create"(*mut Handle);
        destroy = "Destroy"(Handle);
        set_stream = "SetStream"(Handle, Stream);

        getrf_size = "?getrf_bufferSize"(Handle, int, int, Elements, int, *mut int);
        getrf = "?getrf"(Handle, int, int, Elements, int, Elements, *mut int, *mut int);
        getrs = "?getrs"(
            Handle, Operation, int, int, Elements, int, *mut int, Elements, int, *mut int,
        );
        potrf_size = "?potrf_bufferSize"(Handle, Fill, int, Elements, int, *mut int);
        potrf = "?potrf"(Handle, Fill, int, Elements, int, Elements, int, *mut int);
        potrf_batch = "?potrfBatched"(Handle, Fill, int, *mut Elements, int, *mut int, int);
        potrs = "?potrs"(Handle, Fill, int, int, Elements, int, Elements, int, *mut int);
        geqrf_size = "?geqrf_bufferSize"(Handle, int, int, Elements, int, *mut int);
        geqrf = "?geqrf"(Handle, int, int, Elements, int, Elements, Elements, int, *mut int);
        orgqr_size = "Sorgqr_bufferSize Dorgqr_bufferSize Cungqr_bufferSize Zungqr_bufferSize"(
            Handle, int, int, int, Elements, int, Elements, *mut int,
        );
        orgqr = "Sorgqr Dorgqr Cungqr Zungqr"(
            Handle, int, int, int, Elements, int, Elements, Elements, int, *mut int,
        );
        gesvd_size = "?gesvd_bufferSize"(Handle, int, int, *mut int);
        gesvd = "?gesvd"(
            Handle, c_schar, c_schar, int, int, Elements, int, *mut Real, Elements, int, Elements,
            int, Elements, int, *mut Real, *mut int,
        );
        syevd_size = "Ssyevd_bufferSize Dsyevd_bufferSize Cheevd_bufferSize Zheevd_bufferSize"(
            Handle, EigenMode, Fill, int, Elements, int, *mut Real, *mut int,
        );
        syevd = "Ssyevd Dsyevd Cheevd Zheevd"(
            Handle, EigenMode, Fill, int, Elements, int, *mut Real, Elements, int, *mut int,
        );
    }
}

families! {
    /// cuFFT or hipFFT.
    Fft {
        create = "Create"(*mut Plan);
        destroy = "Destroy"(Plan);
        set_auto_allocation = "SetAutoAllocation"(Plan, int);
        make_plan = "MakePlanMany64"(
            Plan, int, *mut long, *mut long, long, long, *mut long, long, long, FftType, long,
            *mut usize,
        );
        set_stream = "SetStream"(Plan, Stream);
        set_work_area = "SetWorkArea"(Plan, Untyped);

        complex = "ExecC2C ExecZ2Z"(Plan, *mut Complex, *mut Complex, int);
        from_real = "ExecR2C ExecD2Z"(Plan, *mut Real, *mut Complex);
        to_real = "ExecC2R ExecZ2D"(Plan, *mut Complex, *mut Real);
    }
}
