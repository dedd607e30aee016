//! The table of LAPACK routines. Each function has the parameters of oneMKL's, between the queue
//! and the scratchpad.

use urus_onemkl_macros::lapack;

use crate::table::*;

/// The stride and the count of a batch of one.
const ONE: [usize; 2] = [0, 1];

#[lapack(getrf(real, complex), scratchpad(m, n, lda))]
fn getrf<T: Number>(call: &mut Call, m: usize, n: usize, a: Out<T>, lda: Leading, ipiv: Out<i64>) -> Result {
    getrf_batch(call, m, n, a, lda, 0, ipiv, 0, 1)
}

#[lapack(getrf_batch(real, complex), scratchpad(m, n, lda, stride_a, stride_ipiv, batch_size))]
fn getrf_batch<T: Number>(
    call: &mut Call, m: usize, n: usize, a: Out<T>, lda: Leading, stride_a: usize,
    ipiv: Out<i64>, stride_ipiv: usize, batch_size: usize,
) -> Result {
    let a = call.batch(a, [m, n], lda, [stride_a, batch_size])?;
    call.lapack(Lapack::Getrf { a, pivots: call.lists(ipiv, m.min(n), [stride_ipiv, batch_size])? })
}

#[lapack(getrs(real, complex), scratchpad(trans, n, nrhs, lda, ldb))]
fn getrs<T: Number>(
    call: &mut Call, trans: Operation, n: usize, nrhs: usize, a: In<T>, lda: Leading,
    ipiv: In<i64>, b: Out<T>, ldb: Leading,
) -> Result {
    getrs_batch(call, trans, n, nrhs, a, lda, 0, ipiv, 0, b, ldb, 0, 1)
}

#[lapack(
    getrs_batch(real, complex),
    scratchpad(trans, n, nrhs, lda, stride_a, stride_ipiv, ldb, stride_b, batch_size)
)]
fn getrs_batch<T: Number>(
    call: &mut Call, trans: Operation, n: usize, nrhs: usize, a: In<T>, lda: Leading, stride_a: usize,
    ipiv: In<i64>, stride_ipiv: usize, b: Out<T>, ldb: Leading, stride_b: usize, batch_size: usize,
) -> Result {
    let a = call.batch(a, [n, n], lda, [stride_a, batch_size])?;
    let pivots = call.lists(ipiv, n, [stride_ipiv, batch_size])?;
    let b = call.batch(b, [n, nrhs], ldb, [stride_b, batch_size])?;
    call.lapack(Lapack::Getrs { operation: trans, a, pivots, b })
}

#[lapack(getri_batch(real, complex), scratchpad(n, lda, stride_a, stride_ipiv, batch_size))]
fn getri_batch<T: Number>(
    call: &mut Call, n: usize, a: Out<T>, lda: Leading, stride_a: usize,
    ipiv: In<i64>, stride_ipiv: usize, batch_size: usize,
) -> Result {
    let a = call.batch(a, [n, n], lda, [stride_a, batch_size])?;
    call.lapack(Lapack::Getri { a, pivots: call.lists(ipiv, n, [stride_ipiv, batch_size])? })
}

#[lapack(gesv(real, complex), scratchpad(n, nrhs, lda, ldb))]
fn gesv<T: Number>(
    call: &mut Call, n: usize, nrhs: usize, a: Out<T>, lda: Leading, ipiv: Out<i64>, b: Out<T>, ldb: Leading,
) -> Result {
    let (a, pivots) = (call.matrix(a, [n, n], lda)?, call.lists(ipiv, n, ONE)?);
    call.lapack(Lapack::Gesv { a, pivots, b: call.matrix(b, [n, nrhs], ldb)? })
}

#[lapack(potrf(real, complex), scratchpad(uplo, n, lda))]
fn potrf<T: Number>(call: &mut Call, uplo: Triangle, n: usize, a: Out<T>, lda: Leading) -> Result {
    potrf_batch(call, uplo, n, a, lda, 0, 1)
}

#[lapack(potrf_batch(real, complex), scratchpad(uplo, n, lda, stride_a, batch_size))]
fn potrf_batch<T: Number>(
    call: &mut Call, uplo: Triangle, n: usize, a: Out<T>, lda: Leading, stride_a: usize, batch_size: usize,
) -> Result {
    call.lapack(Lapack::Potrf { triangle: uplo, a: call.batch(a, [n, n], lda, [stride_a, batch_size])? })
}

#[lapack(potrs(real, complex), scratchpad(uplo, n, nrhs, lda, ldb))]
fn potrs<T: Number>(
    call: &mut Call, uplo: Triangle, n: usize, nrhs: usize, a: In<T>, lda: Leading, b: Out<T>, ldb: Leading,
) -> Result {
    let (a, b) = (call.matrix(a, [n, n], lda)?, call.matrix(b, [n, nrhs], ldb)?);
    call.lapack(Lapack::Potrs { triangle: uplo, a, b })
}

#[lapack(geqrf(real, complex), scratchpad(m, n, lda))]
fn geqrf<T: Number>(call: &mut Call, m: usize, n: usize, a: Out<T>, lda: Leading, tau: Out<T>) -> Result {
    geqrf_batch(call, m, n, a, lda, 0, tau, 0, 1)
}

#[lapack(geqrf_batch(real, complex), scratchpad(m, n, lda, stride_a, stride_tau, batch_size))]
fn geqrf_batch<T: Number>(
    call: &mut Call, m: usize, n: usize, a: Out<T>, lda: Leading, stride_a: usize,
    tau: Out<T>, stride_tau: usize, batch_size: usize,
) -> Result {
    let a = call.batch(a, [m, n], lda, [stride_a, batch_size])?;
    call.lapack(Lapack::Geqrf { a, tau: call.lists(tau, m.min(n), [stride_tau, batch_size])? })
}

#[lapack(orgqr(real), ungqr(complex), scratchpad(m, n, k, lda))]
fn orgqr<T: Number>(
    call: &mut Call, m: usize, n: usize, k: usize, a: Out<T>, lda: Leading, tau: In<T>,
) -> Result {
    orgqr_batch(call, m, n, k, a, lda, 0, tau, 0, 1)
}

#[lapack(
    orgqr_batch(real), ungqr_batch(complex), scratchpad(m, n, k, lda, stride_a, stride_tau, batch_size)
)]
fn orgqr_batch<T: Number>(
    call: &mut Call, m: usize, n: usize, k: usize, a: Out<T>, lda: Leading, stride_a: usize,
    tau: In<T>, stride_tau: usize, batch_size: usize,
) -> Result {
    if n > m || k > n {
        let (text, position) = if n > m { ("n", 3) } else { ("k", 4) };
        return Name { text, position }.invalid(format!("breaks m >= n >= k, with {m}, {n} and {k}"));
    }
    let a = call.batch(a, [m, n], lda, [stride_a, batch_size])?;
    call.lapack(Lapack::Orgqr { a, tau: call.lists(tau, k, [stride_tau, batch_size])? })
}

#[lapack(gesvd(real, complex), scratchpad(jobu, jobvt, m, n, lda, ldu, ldvt))]
fn gesvd<T: Number, R: Number>(
    call: &mut Call, jobu: SingularVectors, jobvt: SingularVectors, m: usize, n: usize,
    a: Out<T>, lda: Leading, s: Out<R>, u: Out<T>, ldu: Leading, vt: Out<T>, ldvt: Leading,
) -> Result {
    if [jobu, jobvt] == [SingularVectors::InPlace; 2] {
        return Name { text: "jobvt", position: 3 }.invalid("asks for the place that jobu has taken");
    }
    let wanted = |job, all, array, leading| match job {
        SingularVectors::None => (0, array, leading),
        SingularVectors::All => (all, array, leading),
        SingularVectors::Some => (m.min(n), array, leading),
        SingularVectors::InPlace => (m.min(n), a, lda),
    };
    let ((columns, u, ldu), (rows, vt, ldvt)) = (wanted(jobu, m, u, ldu), wanted(jobvt, n, vt, ldvt));
    let (a, values) = (call.matrix(a, [m, n], lda)?, call.lists(s, m.min(n), ONE)?);
    let (u, vt) = (call.matrix(u, [m, columns], ldu)?, call.matrix(vt, [rows, n], ldvt)?);
    call.lapack(Lapack::Gesvd { a, values, u, vt })
}

#[lapack(syevd(real), heevd(complex), scratchpad(jobz, uplo, n, lda))]
fn syevd<T: Number, R: Number>(
    call: &mut Call, jobz: Eigenvectors, uplo: Triangle, n: usize, a: Out<T>, lda: Leading, w: Out<R>,
) -> Result {
    let (a, values) = (call.matrix(a, [n, n], lda)?, call.lists(w, n, ONE)?);
    call.lapack(Lapack::Syevd { wants_vectors: jobz == Eigenvectors::All, triangle: uplo, a, values })
}
