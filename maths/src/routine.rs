//! The routines, and the memory that each reads and writes.

use crate::{Address, Array, Element, Fft, Matrices, Rows, Scalar, Vector};

/// One call, whose arguments have been checked against each other.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, u8)]
#[allow(missing_docs)]
pub enum Routine {
    Blas(Blas),
    /// `info` is host USM with an `i32` for each matrix of the batch, as LAPACK defines it.
    Lapack {
        routine: Lapack,
        info: Address,
    },
    Fft(Fft),
    /// It needs no library, and brings results back from the CPU.
    Copy(Rows),
}

/// Each is what BLAS calls so. The matrices of one call come in batches of the same count.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, u8)]
#[allow(missing_docs)]
pub enum Blas {
    Gemm {
        operations: [Operation; 2],
        alpha: Scalar,
        a: Matrices,
        b: Matrices,
        beta: Scalar,
        c: Matrices,
        precision: Precision,
    },
    Gemv {
        operation: Operation,
        alpha: Scalar,
        a: Matrices,
        x: Vector,
        beta: Scalar,
        y: Vector,
    },
    Syrk {
        triangle: Triangle,
        operation: Operation,
        alpha: Scalar,
        a: Matrices,
        beta: Scalar,
        c: Matrices,
    },
    Trsm {
        side: Side,
        triangle: Triangle,
        operation: Operation,
        has_unit_diagonal: bool,
        alpha: Scalar,
        a: Matrices,
        b: Matrices,
    },
    Dot {
        conjugates: bool,
        x: Vector,
        y: Vector,
        result: Address,
    },
    Scal {
        alpha: Scalar,
        x: Vector,
    },
}

/// Each is what LAPACK calls so, for real and complex types alike. Pivots are `i64`, and they and
/// the other lists are matrices of one column.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, u8)]
#[allow(missing_docs)]
pub enum Lapack {
    Getrf {
        a: Matrices,
        pivots: Matrices,
    },
    Getrs {
        operation: Operation,
        a: Matrices,
        pivots: Matrices,
        b: Matrices,
    },
    Getri {
        a: Matrices,
        pivots: Matrices,
    },
    Gesv {
        a: Matrices,
        pivots: Matrices,
        b: Matrices,
    },
    Potrf {
        triangle: Triangle,
        a: Matrices,
    },
    Potrs {
        triangle: Triangle,
        a: Matrices,
        b: Matrices,
    },
    Geqrf {
        a: Matrices,
        tau: Matrices,
    },
    Orgqr {
        a: Matrices,
        tau: Matrices,
    },
    /// The shapes of `u` and `vt` say which vectors are wanted. One of them may lie over `a`.
    Gesvd {
        a: Matrices,
        values: Matrices,
        u: Matrices,
        vt: Matrices,
    },
    Syevd {
        wants_vectors: bool,
        triangle: Triangle,
        a: Matrices,
        values: Matrices,
    },
}

/// What is done to a matrix before it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
#[allow(missing_docs)]
pub enum Operation {
    None,
    Transpose,
    Adjoint,
    /// Only for [`Blas::Gemv`], where it is the adjoint of a row-major matrix.
    Conjugate,
}

impl Operation {
    /// The shape of a matrix after it, given the shape before. The other way round is the same.
    pub fn shape<T>(self, [rows, columns]: [T; 2]) -> [T; 2] {
        match self {
            Self::None | Self::Conjugate => [rows, columns],
            Self::Transpose | Self::Adjoint => [columns, rows],
        }
    }
}

/// The half of a matrix that is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
#[allow(missing_docs)]
pub enum Triangle {
    Upper,
    Lower,
}

/// Where the triangular matrix stands in a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
#[allow(missing_docs)]
pub enum Side {
    Left,
    Right,
}

/// The least that the caller accepts for the factors of a product in single precision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
#[allow(missing_docs)]
pub enum Precision {
    #[default]
    Full,
    Tf32,
    Bf16,
}

/// What a routine does with an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// It only reads it.
    Reads,
    /// It writes it, and may read it first.
    Writes,
}

impl Lapack {
    /// The matrices that it factorises, or whose factors it uses.
    pub fn subject(&self) -> Matrices {
        let (Self::Getrf { a, .. }
        | Self::Getrs { a, .. }
        | Self::Getri { a, .. }
        | Self::Gesv { a, .. }
        | Self::Potrf { a, .. }
        | Self::Potrs { a, .. }
        | Self::Geqrf { a, .. }
        | Self::Orgqr { a, .. }
        | Self::Gesvd { a, .. }
        | Self::Syevd { a, .. }) = *self;
        a
    }
}

impl Routine {
    /// What its library calls it, without the letter for its type.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Blas(routine) => match routine {
                Blas::Gemm { .. } => "gemm",
                Blas::Gemv { .. } => "gemv",
                Blas::Syrk { .. } => "syrk",
                Blas::Trsm { .. } => "trsm",
                Blas::Dot { .. } => "dot",
                Blas::Scal { .. } => "scal",
            },
            Self::Lapack { routine, .. } => match routine {
                Lapack::Getrf { .. } => "getrf",
                Lapack::Getrs { .. } => "getrs",
                Lapack::Getri { .. } => "getri",
                Lapack::Gesv { .. } => "gesv",
                Lapack::Potrf { .. } => "potrf",
                Lapack::Potrs { .. } => "potrs",
                Lapack::Geqrf { .. } => "geqrf",
                Lapack::Orgqr { .. } => "orgqr",
                Lapack::Gesvd { .. } => "gesvd",
                Lapack::Syevd { .. } => "syevd",
            },
            Self::Fft(_) => "fft",
            Self::Copy(_) => "results from the CPU",
        }
    }

    /// Shows `each` all of the caller's memory that it uses. With the pointers of an indirect batch
    /// come the matrices, and the access is to those.
    pub fn operands(&self, mut each: impl FnMut(Array, Access, Option<&Matrices>)) {
        use Access::*;
        let mut arrays = |arrays: &[(Array, Access)], matrices: &[(Matrices, Access)]| {
            arrays.iter().for_each(|&(array, access)| each(array, access, None));
            for (matrices, access) in matrices {
                each(matrices.array(), *access, matrices.is_indirect.then_some(matrices));
            }
        };
        let one = |at, element: Element| Array::run(at, element.size(), 1);
        let scalar = |scalar| match scalar {
            Scalar::At(at, element) => (one(at, element), Reads),
            Scalar::Value(_) => (Array::run(0, 1, 0), Reads),
        };
        match *self {
            Self::Blas(routine) => match routine {
                Blas::Gemm { alpha, a, b, beta, c, .. } => {
                    arrays(&[alpha, beta].map(scalar), &[(a, Reads), (b, Reads), (c, Writes)]);
                }
                Blas::Gemv { alpha, a, x, beta, y, .. } => arrays(
                    &[scalar(alpha), scalar(beta), (x.array(), Reads), (y.array(), Writes)],
                    &[(a, Reads)],
                ),
                Blas::Syrk { alpha, a, beta, c, .. } => {
                    arrays(&[alpha, beta].map(scalar), &[(a, Reads), (c, Writes)]);
                }
                Blas::Trsm { alpha, a, b, .. } => {
                    arrays(&[scalar(alpha)], &[(a, Reads), (b, Writes)])
                }
                Blas::Dot { x, y, result, .. } => arrays(
                    &[(x.array(), Reads), (y.array(), Reads), (one(result, x.element), Writes)],
                    &[],
                ),
                Blas::Scal { alpha, x } => arrays(&[scalar(alpha), (x.array(), Writes)], &[]),
            },
            Self::Lapack { routine, .. } => {
                let matrices: &[_] = match routine {
                    Lapack::Getrf { a, pivots } => &[(a, Writes), (pivots, Writes)],
                    Lapack::Getrs { a, pivots, b, .. } => {
                        &[(a, Reads), (pivots, Reads), (b, Writes)]
                    }
                    Lapack::Getri { a, pivots } => &[(a, Writes), (pivots, Reads)],
                    Lapack::Gesv { a, pivots, b } => &[(a, Writes), (pivots, Writes), (b, Writes)],
                    Lapack::Potrf { a, .. } => &[(a, Writes)],
                    Lapack::Potrs { a, b, .. } => &[(a, Reads), (b, Writes)],
                    Lapack::Geqrf { a, tau } => &[(a, Writes), (tau, Writes)],
                    Lapack::Orgqr { a, tau } => &[(a, Writes), (tau, Reads)],
                    Lapack::Gesvd { a, values, u, vt } => {
                        &[a, values, u, vt].map(|it| (it, Writes))
                    }
                    Lapack::Syevd { a, values, .. } => &[(a, Writes), (values, Writes)],
                };
                arrays(&[], matrices);
            }
            Self::Fft(fft) => {
                let [input, output] = fft.arrays();
                arrays(&[(input, Reads), (output, Writes)], &[]);
            }
            Self::Copy(Rows { to, to_pitch, from, from_pitch, width, count }) => {
                let side = |at, pitch| {
                    let one = Matrices::packed(at, Element::I8, [width, count], 1);
                    Matrices { leading: pitch, ..one }
                };
                arrays(&[], &[(side(from, from_pitch), Reads), (side(to, to_pitch), Writes)]);
            }
        }
    }

    /// Whether it leaves all memory as it is, since what it would write has no elements.
    pub fn does_nothing(&self) -> bool {
        // BLAS does not even scale the output of this one.
        if let Self::Blas(Blas::Gemv { a, .. }) = self {
            return a.is_empty();
        }
        let mut writes = false;
        self.operands(|array, access, indirect| {
            let is_empty = indirect.map_or(array.count() == 0, Matrices::is_empty);
            writes |= access == Access::Writes && !is_empty;
        });
        !writes
    }
}
