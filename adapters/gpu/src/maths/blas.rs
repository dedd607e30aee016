//! The routines of BLAS.

use ur_core::Result;
use ur_core::maths::{
    Blas, Element, Matrices, Operation, Precision, Scalar, Side, Triangle, Vector,
};

use super::job::{Job, submit};
use super::{Part, vendor};
use crate::Driver;

impl<D: Driver> Job<'_, D> {
    pub fn blas(&mut self, routine: Blas) -> Result {
        match routine {
            Blas::Gemm { operations, alpha, a, b, beta, c, precision } => {
                self.gemm(operations, [alpha, beta], [a, b, c], precision)
            }
            // No library has this one, but it is the row x times the adjoint.
            Blas::Gemv { operation: Operation::Conjugate, alpha, a, x, beta, y } => {
                let row = |Vector { at, element, length, step }| Matrices {
                    leading: step as usize,
                    ..Matrices::packed(at, element, [1, length], 1)
                };
                let operations = [Operation::None, Operation::Adjoint];
                self.gemm(operations, [alpha, beta], [row(x), a, row(y)], Precision::Full)
            }
            Blas::Gemv { operation, alpha, a, x, beta, y } => {
                self.with_scalars([alpha, beta], a.element, |job, [alpha, beta]| {
                    let how = job.operation(operation);
                    submit!(
                        job,
                        Blas.gemv[a.element](
                            how, a.rows, a.columns, alpha, a.at, a.leading, x.at, x.step, beta,
                            y.at, y.step,
                        )
                    );
                    Ok(())
                })
            }
            Blas::Syrk { triangle, operation, alpha, a, beta, c } => {
                self.with_scalars([alpha, beta], a.element, |job, [alpha, beta]| {
                    let (fill, how) = (job.fill(triangle), job.operation(operation));
                    let [n, k] = operation.shape(a.shape());
                    submit!(
                        job,
                        Blas.syrk[a.element](
                            fill, how, n, k, alpha, a.at, a.leading, beta, c.at, c.leading,
                        )
                    );
                    Ok(())
                })
            }
            Blas::Trsm { side, triangle, operation, has_unit_diagonal, alpha, a, b } => {
                self.trsm((side, triangle, operation, has_unit_diagonal), alpha, a, b)
            }
            Blas::Dot { x, result, .. } if x.length == 0 => self.zero(result, x.element.size()),
            Blas::Dot { conjugates, x, y, result } => {
                self.read_scalars_on_device(true)?;
                let Vector { element, length, .. } = x;
                if conjugates {
                    submit!(self, Blas.dotc[element](length, x.at, x.step, y.at, y.step, result));
                } else {
                    submit!(self, Blas.dotu[element](length, x.at, x.step, y.at, y.step, result));
                }
                Ok(())
            }
            Blas::Scal { alpha, x } => self.scal(alpha, x),
        }
    }

    fn gemm(
        &mut self,
        operations: [Operation; 2],
        scalars: [Scalar; 2],
        [a, b, c]: [Matrices; 3],
        precision: Precision,
    ) -> Result {
        let [full, tf32, bf16, double, integer] = self.dialect.compute_types.map(|it| it.value);
        let (compute, scalar_type) = match a.element {
            Element::F32 | Element::C32 => ([full, tf32, bf16][precision as usize], a.element),
            Element::F64 | Element::C64 => (double, a.element),
            _ if c.element == Element::I32 => (integer, Element::I32),
            _ => (full, Element::F32),
        };
        let [from, to] = [a, c].map(|it| self.dialect.data_types[it.element as usize].value);
        let [how_a, how_b] = operations.map(|it| self.operation(it));
        let ([m, n], k) = (c.shape(), operations[0].shape(a.shape())[1]);
        let algorithm = self.dialect.algorithms[0].value;

        self.with_scalars(scalars, scalar_type, |job, [alpha, beta]| {
            if c.is_indirect {
                submit!(
                    job,
                    Blas.gemm_batch(
                        how_a, how_b, m, n, k, alpha, a.at, from, a.leading, b.at, from, b.leading,
                        beta, c.at, to, c.leading, c.count, compute, algorithm,
                    )
                );
            } else if c.count > 1 {
                submit!(
                    job,
                    Blas.gemm_strided(
                        how_a, how_b, m, n, k, alpha, a.at, from, a.leading, a.stride, b.at, from,
                        b.leading, b.stride, beta, c.at, to, c.leading, c.stride, c.count, compute,
                        algorithm,
                    )
                );
            } else {
                submit!(
                    job,
                    Blas.gemm(
                        how_a, how_b, m, n, k, alpha, a.at, from, a.leading, b.at, from, b.leading,
                        beta, c.at, to, c.leading, compute, algorithm,
                    )
                );
            }
            Ok(())
        })
    }

    fn trsm(
        &mut self,
        (side, triangle, operation, has_unit_diagonal): (Side, Triangle, Operation, bool),
        alpha: Scalar,
        a: Matrices,
        b: Matrices,
    ) -> Result {
        let side = self.dialect.sides[side as usize].value;
        let diagonal = self.dialect.diagonals[usize::from(has_unit_diagonal)].value;
        let (fill, how, [m, n]) = (self.fill(triangle), self.operation(operation), b.shape());
        self.with_scalars([alpha], a.element, |job, [alpha]| {
            if b.is_indirect || b.count > 1 {
                let (each_a, each_b) = (job.pointers(a)?, job.pointers(b)?);
                submit!(
                    job,
                    Blas.trsm_batch[a.element](
                        side, fill, how, diagonal, m, n, alpha, each_a, a.leading, each_b,
                        b.leading, b.count,
                    )
                );
            } else {
                submit!(
                    job,
                    Blas.trsm[a.element](
                        side, fill, how, diagonal, m, n, alpha, a.at, a.leading, b.at, b.leading,
                    )
                );
            }
            Ok(())
        })
    }

    pub fn scal(&mut self, alpha: Scalar, x: Vector) -> Result {
        let is_real = match alpha {
            Scalar::Value([_, imaginary]) => imaginary == 0.0,
            Scalar::At(_, element) => !element.is_complex(),
        };
        self.with_scalars([alpha], x.element, |job, [alpha]| {
            if is_real {
                submit!(job, Blas.scal_by_real[x.element](x.length, alpha, x.at, x.step));
            } else {
                submit!(job, Blas.scal[x.element](x.length, alpha, x.at, x.step));
            }
            Ok(())
        })
    }

    /// Writes the adjoint of one matrix to another.
    pub fn adjoint(&mut self, to: Matrices, from: Matrices) -> Result {
        let [how, plain] = [Operation::Adjoint, Operation::None].map(|it| self.operation(it));
        let scalars = [1.0, 0.0].map(|it| Scalar::Value([it, 0.0]));
        self.with_scalars(scalars, to.element, |job, [one, zero]| {
            submit!(
                job,
                Blas.geam[to.element](
                    how,
                    plain,
                    to.rows,
                    to.columns,
                    one,
                    from.at,
                    from.leading,
                    zero,
                    to.at,
                    to.leading,
                    to.at,
                    to.leading,
                )
            );
            Ok(())
        })
    }
}
