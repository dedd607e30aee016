//! cuBLAS and hipBLAS, except for their batched LAPACK, which is in `lapack.rs`.

use std::sync::Arc;

use half::{bf16, f16};

use crate::arguments::{Arguments, Batch, Matrix, Scalar, extent, reachable};
use crate::cpu::{At, fortran};
use crate::{Failure, Outcome, Work, demand, lapack};

fn shape(operation: char, [rows, columns]: [usize; 2]) -> [usize; 2] {
    if operation == 'N' { [rows, columns] } else { [columns, rows] }
}

pub fn call(family: &str, next: &mut Arguments) -> Outcome<Work> {
    Ok(match family {
        "GemmEx" | "GemmStridedBatchedEx" | "GemmBatchedEx" => gemm(family, next)?,
        "?geam" => {
            let (how, _, [m, n]) = (next.operation()?, next.operation()?, next.counts()?);
            let (alpha, a) = (next.scalar()?, next.matrix(shape(how, [m, n]))?);
            let (beta, _, c) = (next.scalar()?, next.matrix([m, n])?, next.matrix([m, n])?);
            demand(matches!(beta, Scalar::Read([0, 0])), "only a beta of 0 is simulated")?;
            let (name, [rows, columns]) = (next.routine(&["omatcopy"]), shape(how, [m, n]));
            Arc::new(move || fortran!(name, 'C', how, rows, columns, alpha, a, c))
        }
        "?gemv" => {
            let (how, [m, n], alpha) = (next.operation()?, next.counts()?, next.scalar()?);
            let (a, [y_length, x_length]) = (next.matrix([m, n])?, shape(how, [m, n]));
            let ((x, x_step), beta) = (next.vector(x_length)?, next.scalar()?);
            let ((y, y_step), name) = (next.vector(y_length)?, next.routine(&["gemv"]));
            Arc::new(move || {
                fortran!(name, how, m, n, alpha, a, At(x), x_step, beta, At(y), y_step)
            })
        }
        "?syrk" => {
            let (fill, how, [n, k]) = (next.fill()?, next.operation()?, next.counts()?);
            let (alpha, a) = (next.scalar()?, next.matrix(shape(how, [n, k]))?);
            let (beta, c, name) = (next.scalar()?, next.matrix([n, n])?, next.routine(&["syrk"]));
            Arc::new(move || fortran!(name, fill, how, n, k, alpha, a, beta, c))
        }
        "?trsm" | "?trsmBatched" => {
            let (side, fill, how) =
                (next.choice(&next.dialect.sides)?, next.fill()?, next.operation()?);
            let diagonal = ['N', 'U'][next.choice(&next.dialect.diagonals)?];
            let ([m, n], alpha, name) = (next.counts()?, next.scalar()?, next.routine(&["trsm"]));
            let (order, side) = [(m, 'L'), (n, 'R')][side];
            let solve = move |a: Matrix, b: Matrix| {
                fortran!(name, side, fill, how, diagonal, m, n, alpha, a, b)
            };
            if family == "?trsm" {
                let (a, b) = (next.matrix([order; 2])?, next.matrix([m, n])?);
                return Ok(Arc::new(move || solve(a, b)));
            }
            let batches = [next.batch([order; 2])?, next.batch([m, n])?];
            for_each(batches, next.count()?, move |_, [a, b]| solve(a, b))
        }
        "Sdot" => {
            let n = next.count()?;
            let ((x, x_step), (y, y_step)) = (next.vector(n)?, next.vector(n)?);
            demand(next.reads_scalars_on_device, "a result on the host would block")?;
            let how = if next.function.ends_with('c') { 'C' } else { 'T' };
            let (result, name) = (next.array(next.size)?, next.routine(&["gemv"]));
            let one = if next.real_size == 4 { 1f32.to_bits().into() } else { 1f64.to_bits() };
            let [one, zero] = [one, 0].map(|it| Scalar::Read([it, 0]));
            // Fortran has no one way to return a complex number, so x is packed as a matrix.
            Arc::new(move || {
                let mut packed = vec![0u128; n];
                let (column, copy) =
                    (At(packed.as_mut_ptr().expose_provenance()), name.replace("gemv", "copy"));
                fortran!(copy, n, At(x), x_step, column, 1);
                fortran!(
                    name,
                    how,
                    n,
                    1,
                    one,
                    column,
                    n.max(1),
                    At(y),
                    y_step,
                    zero,
                    At(result),
                    1
                );
            })
        }
        "?scal" | "Sscal" => {
            let is_by_real = family == "Sscal" && next.is_complex();
            let (n, at) = (next.count()?, next.word());
            let alpha = next.scalar_at(at, if is_by_real { next.real_size } else { next.size })?;
            let kind = if !is_by_real {
                "scal"
            } else if next.real_size == 4 {
                "sscal"
            } else {
                "dscal"
            };
            let ((x, step), name) = (next.vector(n)?, next.routine(&[kind]));
            Arc::new(move || fortran!(name, n, alpha, At(x), step))
        }
        _ => lapack::batched(family, next)?,
    })
}

pub fn for_each<const N: usize>(
    batches: [Batch; N],
    count: usize,
    work: impl Fn(usize, [Matrix; N]) + Send + Sync + 'static,
) -> Work {
    Arc::new(move || {
        for index in 0..count {
            let matrices = Vec::from_iter(batches.iter().filter_map(|batch| batch.nth(index)));
            if let Ok(matrices) = matrices.try_into() {
                work(index, matrices);
            }
        }
    })
}

/// By their place in `Dialect::data_types`.
const SIZES: [usize; 8] = [4, 8, 8, 16, 2, 2, 1, 4];
const F32: usize = 0;
const F64: usize = 1;
const C32: usize = 2;
const C64: usize = 3;
const F16: usize = 4;
const BF16: usize = 5;
const I8: usize = 6;
const I32: usize = 7;

/// A factor or the result of a product, as it is passed.
#[derive(Clone, Copy)]
struct Operand {
    at: usize,
    ty: usize,
    leading: usize,
    stride: usize,
    shape: [usize; 2],
}

fn gemm(family: &str, next: &mut Arguments) -> Outcome<Work> {
    let operand = |next: &mut Arguments, shape| {
        let (at, ty, leading) =
            (next.word(), next.choice(&next.dialect.data_types)?, next.count()?);
        let stride = if family == "GemmStridedBatchedEx" { next.word() } else { 0 };
        Outcome::Ok(Operand { at, ty, leading, stride, shape })
    };
    let (how_a, how_b, [m, n, k], alpha) =
        (next.operation()?, next.operation()?, next.counts()?, next.word());
    let (a, b) = (operand(next, shape(how_a, [m, k]))?, operand(next, shape(how_b, [k, n]))?);
    let (beta, c) = (next.word(), operand(next, [m, n])?);
    let count = if family == "GemmEx" { 1 } else { next.count()? };
    let compute = next.choice(&next.dialect.compute_types)?;
    next.choice(&next.dialect.algorithms)?;

    // The compute types are three kinds of single precision, then double, and then integer.
    let scalar_type = match (a.ty, c.ty, compute) {
        (F32, F32, 0..=2) | (C32, C32, 0..=2) | (F64, F64, 3) | (C64, C64, 3) | (I8, I32, 4) => {
            c.ty
        }
        (F16, F16, 0) | (BF16, BF16, 0) | (F16 | BF16 | I8, F32, 0) => F32,
        _ => return Err(Failure::NotSupported),
    };
    if a.ty != b.ty || a.ty == I8 && [a, b].iter().any(|it| (it.at | it.leading) % 4 != 0) {
        return Err(Failure::NotSupported);
    }
    let (alpha, beta) =
        (next.scalar_at(alpha, SIZES[scalar_type])?, next.scalar_at(beta, SIZES[scalar_type])?);
    let multiply = move |[at_a, at_b, at_c]: [Matrix; 3]| match "sdcz".get(a.ty..a.ty + 1) {
        Some(letter) => {
            fortran!(format!("{letter}gemm_"), how_a, how_b, m, n, k, alpha, at_a, at_b, beta, at_c)
        }
        None => {
            let [alpha, beta] =
                [alpha, beta].map(|it| Scalar::Read([widen_scalar(it, scalar_type).to_bits(), 0]));
            let mut wide = [(a, at_a), (b, at_b), (c, at_c)].map(|(operand, it)| {
                Vec::from_iter(operand.elements(it.at).map(|at| read(at, operand.ty)))
            });
            let [wide_a, wide_b, wide_c] = [0, 1, 2].map(|it| Matrix {
                at: wide[it].as_mut_ptr().expose_provenance(),
                leading: [a, b, c][it].shape[0].max(1),
            });
            fortran!("dgemm_", how_a, how_b, m, n, k, alpha, wide_a, wide_b, beta, wide_c);
            c.elements(at_c.at).zip(&wide[2]).for_each(|(at, &value)| write(at, c.ty, value));
        }
    };

    let mut batches = [Batch { list: 0, leading: 0, bytes: 0 }; 3];
    for (batch, Operand { at, ty, leading, stride, shape }) in batches.iter_mut().zip([a, b, c]) {
        *batch = Batch { list: at, leading, bytes: extent(shape, leading, SIZES[ty])? };
        if family != "GemmBatchedEx" && count > 0 && batch.bytes > 0 {
            reachable(at, batch.bytes + (count - 1) * stride * SIZES[ty])?;
        }
    }
    if family == "GemmBatchedEx" {
        return Ok(for_each(batches, count, move |_, matrices| multiply(matrices)));
    }
    let nth = move |it: Operand, index| Matrix {
        at: it.at + index * it.stride * SIZES[it.ty],
        leading: it.leading,
    };
    Ok(Arc::new(move || (0..count).for_each(|index| multiply([a, b, c].map(|it| nth(it, index))))))
}

impl Operand {
    /// The addresses of the elements of the matrix at `at`, by columns.
    fn elements(self, at: usize) -> impl Iterator<Item = usize> {
        let [rows, columns] = self.shape;
        (0..rows * columns)
            .map(move |it| at + (it / rows * self.leading + it % rows) * SIZES[self.ty])
    }
}

fn widen_scalar(scalar: Scalar, ty: usize) -> f64 {
    match scalar {
        Scalar::Read(value) => read(value.as_ptr().expose_provenance(), ty),
        Scalar::OnDevice(at) => read(at, ty),
    }
}

fn read(at: usize, ty: usize) -> f64 {
    // SAFETY: it is an element of an operand that has been checked.
    unsafe {
        match ty {
            F16 => (*(at as *const f16)).into(),
            BF16 => (*(at as *const bf16)).into(),
            I8 => (*(at as *const i8)).into(),
            I32 => (*(at as *const i32)).into(),
            _ => (*(at as *const f32)).into(),
        }
    }
}

fn write(at: usize, ty: usize, value: f64) {
    // SAFETY: as in `read`.
    unsafe {
        match ty {
            F16 => *(at as *mut f16) = f16::from_f64(value),
            BF16 => *(at as *mut bf16) = bf16::from_f64(value),
            I32 => *(at as *mut i32) = value as i32,
            _ => *(at as *mut f32) = value as f32,
        }
    }
}
