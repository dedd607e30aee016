//! The table of BLAS routines. Each function has the parameters of oneMKL's, after the queue.
//!
//! A row-major matrix is its transpose in column-major order, so each routine has a mirror image.

use urus_maths::{Scalar, Vector};
use urus_onemkl_macros::blas;

use crate::table::*;

#[blas(gemm(real, complex, narrow))]
fn gemm<S: Number, T: Number, C: Number>(
    call: &mut Call, transa: Operation, transb: Operation, m: usize, n: usize, k: usize,
    alpha: Factor<S>, a: In<T>, lda: Leading, b: In<T>, ldb: Leading,
    beta: Factor<S>, c: Out<C>, ldc: Leading, mode: Precision,
) -> Result {
    gemm_batch(call, transa, transb, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1, mode)
}

#[blas(gemm_batch(real, complex, narrow))]
fn gemm_batch<S: Number, T: Number, C: Number>(
    call: &mut Call, transa: Operation, transb: Operation, m: usize, n: usize, k: usize,
    alpha: Factor<S>, a: In<T>, lda: Leading, stride_a: usize, b: In<T>, ldb: Leading, stride_b: usize,
    beta: Factor<S>, c: Out<C>, ldc: Leading, stride_c: usize, batch_size: usize, mode: Precision,
) -> Result {
    let a = call.batch(a, transa.shape([m, k]), lda, [stride_a, batch_size])?;
    let b = call.batch(b, transb.shape([k, n]), ldb, [stride_b, batch_size])?;
    let c = call.batch(c, [m, n], ldc, [stride_c, batch_size])?;
    product(call, [transa, transb], [alpha, beta].map(|it| call.scalar(it)), [a, b, c], mode)
}

#[blas(gemm_batch(real, complex, narrow))]
fn gemm_groups<S: Number, T: Number, C: Number, I: Copy + Into<i64>>(
    call: &mut Call, transa: List<Operation>, transb: List<Operation>, m: List<I>, n: List<I>, k: List<I>,
    alpha: List<S>, a: Each<In<T>>, lda: List<I>, b: Each<In<T>>, ldb: List<I>,
    beta: List<S>, c: Each<Out<C>>, ldc: List<I>, group_count: usize, group_size: List<I>, mode: Precision,
) -> Result {
    let mut first = 0;
    for group in 0..group_count {
        let [transa, transb] = [transa.choice(group)?, transb.choice(group)?];
        let [m, n, k] = [m.size(group)?, n.size(group)?, k.size(group)?];
        let batch = [0, group_size.size(group)?];
        let a = call.batch(a.starting_at(first), transa.shape([m, k]), lda.size(group)?, batch)?;
        let b = call.batch(b.starting_at(first), transb.shape([k, n]), ldb.size(group)?, batch)?;
        let c = call.batch(c.starting_at(first), [m, n], ldc.size(group)?, batch)?;
        product(call, [transa, transb], [alpha.scalar(group)?, beta.scalar(group)?], [a, b, c], mode)?;
        first += c.count;
    }
    Ok(())
}

fn product(
    call: &mut Call,
    mut operations: [Operation; 2],
    [alpha, beta]: [Scalar; 2],
    [mut a, mut b, c]: [Matrices; 3],
    precision: Precision,
) -> Result {
    if call.layout == Layout::Rows {
        operations.reverse();
        (a, b) = (b, a);
    }
    call.blas(Blas::Gemm { operations, alpha, a, b, beta, c, precision })
}

#[blas(gemv(real, complex))]
fn gemv<T: Number>(
    call: &mut Call, trans: Operation, m: usize, n: usize, alpha: Factor<T>, a: In<T>, lda: Leading,
    x: In<T>, incx: isize, beta: Factor<T>, y: Out<T>, incy: isize,
) -> Result {
    let [y_length, x_length] = trans.shape([m, n]);
    let (a, x, y) = (call.matrix(a, [m, n], lda)?, x.vector(x_length, incx)?, y.vector(y_length, incy)?);
    let operation = match (call.layout, trans) {
        (Layout::Columns, _) => trans,
        (Layout::Rows, Operation::None) => Operation::Transpose,
        (Layout::Rows, Operation::Adjoint) if T::ELEMENT.is_complex() => Operation::Conjugate,
        (Layout::Rows, _) => Operation::None,
    };
    call.blas(Blas::Gemv { operation, alpha: call.scalar(alpha), a, x, beta: call.scalar(beta), y })
}

#[blas(syrk(real, complex))]
fn syrk<T: Number>(
    call: &mut Call, uplo: Triangle, trans: Operation, n: usize, k: usize,
    alpha: Factor<T>, a: In<T>, lda: Leading, beta: Factor<T>, c: Out<T>, ldc: Leading, _mode: Precision,
) -> Result {
    if trans == Operation::Adjoint && T::ELEMENT.is_complex() {
        return Name { text: "trans", position: 3 }.invalid("is conjtrans, which is for herk");
    }
    let (a, c) = (call.matrix(a, trans.shape([n, k]), lda)?, call.matrix(c, [n, n], ldc)?);
    let is_plain = (trans == Operation::None) == (call.layout == Layout::Columns);
    let operation = if is_plain { Operation::None } else { Operation::Transpose };
    let ([alpha, beta], triangle) = ([alpha, beta].map(|it| call.scalar(it)), stored(call, uplo));
    call.blas(Blas::Syrk { triangle, operation, alpha, a, beta, c })
}

#[blas(trsm(real, complex))]
fn trsm<T: Number>(
    call: &mut Call, side: Side, uplo: Triangle, trans: Operation, diag: Diagonal, m: usize, n: usize,
    alpha: Factor<T>, a: In<T>, lda: Leading, b: Out<T>, ldb: Leading, mode: Precision,
) -> Result {
    trsm_batch(call, side, uplo, trans, diag, m, n, alpha, a, lda, 0, b, ldb, 0, 1, mode)
}

#[blas(trsm_batch(real, complex))]
fn trsm_batch<T: Number>(
    call: &mut Call, side: Side, uplo: Triangle, trans: Operation, diag: Diagonal, m: usize, n: usize,
    alpha: Factor<T>, a: In<T>, lda: Leading, stride_a: usize, b: Out<T>, ldb: Leading, stride_b: usize,
    batch_size: usize, _mode: Precision,
) -> Result {
    let a = call.batch(a, [[m, n][side as usize]; 2], lda, [stride_a, batch_size])?;
    let b = call.batch(b, [m, n], ldb, [stride_b, batch_size])?;
    solve(call, (side, uplo, trans, diag), call.scalar(alpha), a, b)
}

#[blas(trsm_batch(real, complex))]
fn trsm_groups<T: Number, I: Copy + Into<i64>>(
    call: &mut Call, side: List<Side>, uplo: List<Triangle>, trans: List<Operation>, diag: List<Diagonal>,
    m: List<I>, n: List<I>, alpha: List<T>, a: Each<In<T>>, lda: List<I>, b: Each<Out<T>>, ldb: List<I>,
    group_count: usize, group_size: List<I>, _mode: Precision,
) -> Result {
    let mut first = 0;
    for group in 0..group_count {
        let how = (side.choice(group)?, uplo.choice(group)?, trans.choice(group)?, diag.choice(group)?);
        let (shape, batch) = ([m.size(group)?, n.size(group)?], [0, group_size.size(group)?]);
        let a = call.batch(a.starting_at(first), [shape[how.0 as usize]; 2], lda.size(group)?, batch)?;
        let b = call.batch(b.starting_at(first), shape, ldb.size(group)?, batch)?;
        solve(call, how, alpha.scalar(group)?, a, b)?;
        first += b.count;
    }
    Ok(())
}

fn solve(
    call: &mut Call,
    (side, triangle, operation, diagonal): (Side, Triangle, Operation, Diagonal),
    alpha: Scalar,
    a: Matrices,
    b: Matrices,
) -> Result {
    let is_left = (side == Side::Left) == (call.layout == Layout::Columns);
    let side = if is_left { Side::Left } else { Side::Right };
    let (triangle, has_unit_diagonal) = (stored(call, triangle), diagonal == Diagonal::Unit);
    call.blas(Blas::Trsm { side, triangle, operation, has_unit_diagonal, alpha, a, b })
}

/// The caller's triangle in column-major order.
fn stored(call: &Call, triangle: Triangle) -> Triangle {
    let is_upper = (triangle == Triangle::Upper) == (call.layout == Layout::Columns);
    if is_upper { Triangle::Upper } else { Triangle::Lower }
}

#[blas(dot(real), dotu(complex))]
fn dot<T: Number>(
    call: &mut Call, n: usize, x: In<T>, incx: isize, y: In<T>, incy: isize, result: Out<T>,
) -> Result {
    call.blas(dot_of(false, x.vector(n, incx)?, y.vector(n, incy)?, result.vector(1, 1)?))
}

#[blas(dotc(complex))]
fn dotc<T: Number>(
    call: &mut Call, n: usize, x: In<T>, incx: isize, y: In<T>, incy: isize, result: Out<T>,
) -> Result {
    call.blas(dot_of(true, x.vector(n, incx)?, y.vector(n, incy)?, result.vector(1, 1)?))
}

/// dpnp gives a lone number a step of 0, which the vendors' libraries need not take.
fn dot_of(conjugates: bool, x: Vector, y: Vector, result: Vector) -> Blas {
    let [x, y] = [x, y].map(|it| if it.length > 1 { it } else { Vector { step: 1, ..it } });
    Blas::Dot { conjugates, x, y, result: result.at }
}

#[blas(scal(real, complex))]
fn scal<T: Number>(call: &mut Call, n: usize, alpha: Factor<T>, x: Out<T>, incx: isize) -> Result {
    call.blas(Blas::Scal { alpha: call.scalar(alpha), x: x.vector(n, incx)? })
}

#[blas(scal(complex))]
fn scal_by_real<T: Number, R: Number>(
    call: &mut Call, n: usize, alpha: Factor<R>, x: Out<T>, incx: isize,
) -> Result {
    call.blas(Blas::Scal { alpha: call.scalar(alpha), x: x.vector(n, incx)? })
}
