//! The routines of LAPACK.

use ur_core::maths::{Axis, Element, Lapack, Matrices, Operation, Triangle};
use ur_core::{Address, Result, Transfer};

use super::job::{Job, call, submit};
use super::{Part, vendor};
use crate::Driver;

/// Takes the workspace that a `_size` function asks for, and gives its address and its elements.
macro_rules! workspace {
    ($job:ident, $function:ident[$element:expr]($($argument:expr),*)) => {{
        let (handle, mut count) = ($job.handle(Part::Solver)?, 0i32);
        call!(D, Solver.$function[$element](handle, $($argument,)* &raw mut count))?;
        ($job.take(count.max(0) as usize * $element.size()), count)
    }};
}

/// Batched routines give each matrix few threads, so they lose on a few large ones.
fn suits_batched_routine(a: Matrices) -> bool {
    a.count > 1 && a.rows.max(a.columns) <= (32 * a.count).max(256)
}

/// From this order on, NVIDIA's Cholesky takes longer on the upper triangle than on the lower one
/// with two transpositions.
const LARGE_CHOLESKY: usize = 512;

impl<D: Driver> Job<'_, D> {
    pub fn lapack(&mut self, routine: Lapack, info: Address) -> Result {
        let infos = self.take_matrices(Element::I32, [1, 1], routine.subject().count);
        let size = infos.array().bytes().len();
        self.zero(infos.at, size)?;
        match routine {
            Lapack::Getrf { a, pivots } => drop(self.getrf(a, pivots, infos)?),
            Lapack::Getrs { operation, a, pivots, b } => {
                let pivots = self.narrow(pivots)?;
                self.getrs(operation, a, pivots, b)?;
            }
            Lapack::Gesv { a, pivots, b } => {
                let pivots = self.getrf(a, pivots, infos)?;
                self.getrs(Operation::None, a, pivots, b)?;
            }
            Lapack::Getri { a, pivots } => self.getri(a, pivots, infos)?,
            Lapack::Potrf { triangle, a } => self.potrf(triangle, a, infos)?,
            Lapack::Potrs { triangle, a, b } => {
                let fill = self.fill(triangle);
                for [a, b, info] in each([a, b, infos]) {
                    submit!(
                        self,
                        Solver.potrs[a.element](
                            fill, a.rows, b.columns, a.at, a.leading, b.at, b.leading, info.at,
                        )
                    );
                }
            }
            Lapack::Geqrf { a, tau } => self.geqrf(a, tau, infos)?,
            Lapack::Orgqr { a, tau } => {
                let ([m, n], k) = (a.shape(), tau.rows);
                let (work, size) =
                    workspace!(self, orgqr_size[a.element](m, n, k, a.at, a.leading, tau.at));
                for [a, tau, info] in each([a, tau, infos]) {
                    submit!(
                        self,
                        Solver.orgqr[a.element](
                            m, n, k, a.at, a.leading, tau.at, work, size, info.at,
                        )
                    );
                }
            }
            Lapack::Gesvd { a, values, u, vt } => self.gesvd(a, values, [u, vt], infos)?,
            Lapack::Syevd { wants_vectors, triangle, a, values } => {
                let mode = self.dialect.eigen_modes[usize::from(wants_vectors)].value;
                let (fill, Matrices { at, rows, leading, .. }) = (self.fill(triangle), a);
                let (work, size) = workspace!(
                    self,
                    syevd_size[a.element](mode, fill, rows, at, leading, values.at)
                );
                submit!(
                    self,
                    Solver.syevd[a.element](
                        mode, fill, rows, at, leading, values.at, work, size, infos.at,
                    )
                );
            }
        }
        self.transfer(Transfer::Copy { to: info, from: infos.at, size })
    }

    /// The 32-bit pivots that the libraries take, from the caller's 64-bit ones.
    fn narrow(&mut self, pivots: Matrices) -> Result<Matrices> {
        let narrow = self.take_matrices(Element::I32, pivots.shape(), pivots.count);
        self.copy(narrow.array(), low_halves(pivots)).map(|()| narrow)
    }

    /// Gives the 32-bit pivots.
    fn getrf(&mut self, a: Matrices, pivots: Matrices, infos: Matrices) -> Result<Matrices> {
        let [narrow, wide] = [Element::I32, Element::I64]
            .map(|element| self.take_matrices(element, pivots.shape(), pivots.count));
        let [m, n] = a.shape();
        if m == n && suits_batched_routine(a) {
            let each_a = self.pointers(a)?;
            submit!(
                self,
                Blas.getrf_batch[a.element](n, each_a, a.leading, narrow.at, infos.at, a.count)
            );
        } else {
            let (work, _) = workspace!(self, getrf_size[a.element](m, n, a.at, a.leading));
            for [a, pivots, info] in each([a, narrow, infos]) {
                submit!(
                    self,
                    Solver.getrf[a.element](m, n, a.at, a.leading, work, pivots.at, info.at)
                );
            }
        }
        self.zero(wide.at, wide.array().bytes().len())?;
        self.copy(low_halves(wide), narrow.array())?;
        self.copy(pivots.array(), wide.array()).map(|()| narrow)
    }

    /// Its `info` would only name a bad argument, which the status does too.
    fn getrs(
        &mut self,
        operation: Operation,
        a: Matrices,
        pivots: Matrices,
        b: Matrices,
    ) -> Result {
        let (how, [n, sides]) = (self.operation(operation), b.shape());
        if suits_batched_routine(a) {
            let (each_a, each_b, mut info) = (self.pointers(a)?, self.pointers(b)?, 0i32);
            submit!(
                self,
                Blas.getrs_batch[a.element](
                    how,
                    n,
                    sides,
                    each_a,
                    a.leading,
                    pivots.at,
                    each_b,
                    b.leading,
                    &raw mut info,
                    a.count,
                )
            );
            return Ok(());
        }
        let info = self.take(size_of::<i32>());
        for [a, pivots, b] in each([a, pivots, b]).filter(|_| sides > 0) {
            submit!(
                self,
                Solver.getrs[a.element](
                    how, n, sides, a.at, a.leading, pivots.at, b.at, b.leading, info,
                )
            );
        }
        Ok(())
    }

    fn getri(&mut self, a: Matrices, pivots: Matrices, infos: Matrices) -> Result {
        let (pivots, inverses) =
            (self.narrow(pivots)?, self.take_matrices(a.element, a.shape(), a.count));
        let (from, to) = (self.pointers(a)?, self.pointers(inverses)?);
        submit!(
            self,
            Blas.getri_batch[a.element](
                a.rows,
                from,
                a.leading,
                pivots.at,
                to,
                inverses.leading,
                infos.at,
                a.count,
            )
        );
        self.copy(a.array(), inverses.array())
    }

    fn potrf(&mut self, triangle: Triangle, a: Matrices, infos: Matrices) -> Result {
        // The way back costs a copy for each column.
        if a.count > 1 && a.rows < 8 * a.count {
            return self.potrf_batch(triangle, a, infos);
        }
        let flipped = (triangle == Triangle::Upper && a.rows >= LARGE_CHOLESKY)
            .then(|| self.take_matrices(a.element, a.shape(), 1));
        let fill = self.fill(flipped.map_or(triangle, |_| Triangle::Lower));
        let Matrices { at, rows, leading, .. } = flipped.unwrap_or(a);
        let (work, size) = workspace!(self, potrf_size[a.element](fill, rows, at, leading));
        for [a, info] in each([a, infos]) {
            flipped.map_or(Ok(()), |flipped| self.adjoint(flipped, a))?;
            let at = flipped.unwrap_or(a).at;
            submit!(self, Solver.potrf[a.element](fill, rows, at, leading, work, size, info.at));
            flipped.map_or(Ok(()), |flipped| self.adjoint(a, flipped))?;
        }
        Ok(())
    }

    /// The libraries' routine may write to the other triangle, so it gets a copy.
    fn potrf_batch(&mut self, triangle: Triangle, a: Matrices, infos: Matrices) -> Result {
        let (copy, n) = (self.take_matrices(a.element, a.shape(), a.count), a.rows);
        self.copy(copy.array(), a.array())?;
        let (fill, each_copy) = (self.fill(triangle), self.pointers(copy)?);
        submit!(self, Solver.potrf_batch[a.element](fill, n, each_copy, n, infos.at, a.count));
        (0..n).try_for_each(|column| {
            let rows = if triangle == Triangle::Upper { 0..column + 1 } else { column..n };
            let [to, from] = [a, copy].map(|whole| {
                let at = whole.at + (column * whole.leading + rows.start) * a.element.size();
                Matrices { at, rows: rows.len(), columns: 1, ..whole }.array()
            });
            self.copy(to, from)
        })
    }

    fn geqrf(&mut self, a: Matrices, tau: Matrices, infos: Matrices) -> Result {
        let [m, n] = a.shape();
        if suits_batched_routine(a) && m.max(n) <= 256 {
            let (each_a, each_tau, mut info) = (self.pointers(a)?, self.pointers(tau)?, 0i32);
            submit!(
                self,
                Blas.geqrf_batch[a.element](
                    m,
                    n,
                    each_a,
                    a.leading,
                    each_tau,
                    &raw mut info,
                    a.count
                )
            );
            return Ok(());
        }
        let (work, size) = workspace!(self, geqrf_size[a.element](m, n, a.at, a.leading));
        for [a, tau, info] in each([a, tau, infos]) {
            submit!(
                self,
                Solver.geqrf[a.element](m, n, a.at, a.leading, tau.at, work, size, info.at)
            );
        }
        Ok(())
    }

    fn gesvd(
        &mut self,
        a: Matrices,
        values: Matrices,
        vectors: [Matrices; 2],
        info: Matrices,
    ) -> Result {
        let element = a.element;
        // NVIDIA's takes only tall matrices. The adjoint's vectors are ours, swapped and adjoint.
        if a.rows < a.columns {
            let [tall, vt, u] = [a, vectors[0], vectors[1]]
                .map(|it| self.take_matrices(element, [it.columns, it.rows], 1));
            self.adjoint(tall, a)?;
            self.gesvd(tall, values, [u, vt], info)?;
            let wanted = vectors.into_iter().zip([vt, u]).filter(|(to, _)| !to.is_empty());
            return wanted.into_iter().try_for_each(|(to, from)| self.adjoint(to, from));
        }
        let [m, n] = a.shape();
        let [u, vt] = vectors.map(|it| match it.at == a.at || it.is_empty() {
            true => self.take_matrices(element, it.shape(), 1),
            false => it,
        });
        let [job_u, job_vt] = [u, vt].map(|it| match it.shape() {
            _ if it.is_empty() => b'N',
            [rows, columns] if rows == columns => b'A',
            _ => b'S',
        });
        let (work, size) = workspace!(self, gesvd_size[element](m, n));
        let unconverged = self.take(n * element.size());
        submit!(
            self,
            Solver.gesvd[element](
                job_u,
                job_vt,
                m,
                n,
                a.at,
                a.leading,
                values.at,
                u.at,
                u.leading.max(m),
                vt.at,
                vt.leading.max(n),
                work,
                size,
                unconverged,
                info.at,
            )
        );
        let mut displaced = vectors.into_iter().zip([u, vt]).filter(|(to, from)| to != from);
        displaced.try_for_each(|(to, from)| self.copy(to.array(), from.array()))
    }
}

/// The first matrices of some batches, then the second ones, and so on.
fn each<const N: usize>(batches: [Matrices; N]) -> impl Iterator<Item = [Matrices; N]> {
    (0..batches[0].count).map(move |index| batches.map(|batch| batch.nth(index)))
}

/// The low 32 bits of each 64-bit number.
fn low_halves(numbers: Matrices) -> ur_core::maths::Array {
    let mut array = numbers.array();
    array.element_size /= 2;
    array.axes = array.axes.map(|axis| Axis { step: 2 * axis.step, ..axis });
    array
}
