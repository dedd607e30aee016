//! The cases that the vendors' libraries do not take, so far as that is known beforehand.

use ur_core::maths::{Blas, Element, Matrices, Operation, Routine, Scalar, Vector};
use ur_core::sys::UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
use ur_core::{Error, Result};

/// Their sizes and steps are C's `int`.
const LARGEST: usize = i32::MAX as usize;

pub fn check(routine: &Routine) -> Result {
    refusal(routine).map_or(Ok(()), |case| {
        let cause = format_args!("the GPU's library does not take {case}");
        Err(Error::new(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, cause))
    })
}

fn refusal(routine: &Routine) -> Option<&'static str> {
    if !fits(routine) {
        return Some("a size or a step of 2^31 or more");
    }
    let Routine::Blas(routine) = *routine else { return None };
    let is_still = |vectors: &[Vector]| vectors.iter().any(|it| it.step == 0);
    let is_not_forward = |vectors: &[Vector]| vectors.iter().any(|it| it.step <= 0);
    let refuses_step = match routine {
        Blas::Gemm { alpha, a, b, beta, c, .. } => {
            return product_refusal([alpha, beta], [a, b], c);
        }
        Blas::Gemv { operation: Operation::Conjugate, x, y, .. } => is_not_forward(&[x, y]),
        Blas::Gemv { x, y, .. } | Blas::Dot { x, y, .. } => is_still(&[x, y]),
        Blas::Scal { x, .. } => is_not_forward(&[x]),
        Blas::Syrk { .. } | Blas::Trsm { .. } => false,
    };
    refuses_step.then_some("a vector with this step")
}

fn fits(routine: &Routine) -> bool {
    let mut largest = 0;
    routine.operands(|array, _, indirect| {
        let sizes = match (routine, indirect) {
            // Its own sizes have 64 bits, but BLAS scales the output.
            (Routine::Fft(fft), _) => [if fft.scale == 1.0 { 0 } else { array.count() }; 5],
            (_, Some(it)) => [it.rows, it.columns, it.count, it.leading, 0],
            (_, None) => {
                let [rows, columns, batch, _] = array.axes;
                let [step, leading] = [rows, columns].map(|axis| axis.step.unsigned_abs());
                [rows.length, columns.length, batch.length, leading, step]
            }
        };
        largest = sizes.into_iter().fold(largest, usize::max);
    });
    // LAPACK's workspaces are counted in `int` too, and are up to three times the matrix.
    if let Routine::Lapack { routine, .. } = routine {
        let a = routine.subject();
        largest = largest.max(a.leading.saturating_mul(a.columns).saturating_mul(3));
    }
    largest <= LARGEST
}

fn product_refusal(
    scalars: [Scalar; 2],
    factors: [Matrices; 2],
    c: Matrices,
) -> Option<&'static str> {
    let is_whole = |scalar| matches!(scalar, Scalar::Value([it, _]) if f64::from(it as i32) == it);
    let is_aligned = |it: Matrices| {
        let stride = if it.count > 1 && !it.is_indirect { it.stride } else { 0 };
        [it.at, it.leading, stride].iter().all(|bytes| bytes % 4 == 0)
    };
    if scalars.iter().any(|it| matches!(it, Scalar::At(_, Element::F16))) {
        Some("a half-precision scalar by pointer")
    } else if c.element == Element::I32 && !scalars.into_iter().all(is_whole) {
        Some("an integer product whose scalars may not be whole numbers")
    } else if factors[0].element == Element::I8 && !factors.into_iter().all(is_aligned) {
        Some("8-bit matrices whose columns do not start at multiples of 4")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use ur_core::maths::Precision;

    use super::*;

    fn product(from: Element, to: Element, rows: usize, alpha: f64) -> Option<&'static str> {
        let [a, c] = [from, to].map(|element| Matrices::packed(4096, element, [rows, rows], 1));
        let [alpha, beta] = [alpha, 0.0].map(|it| Scalar::Value([it, 0.0]));
        let (operations, precision) = ([Operation::None; 2], Precision::Full);
        refusal(&Routine::Blas(Blas::Gemm { operations, alpha, a, b: a, beta, c, precision }))
    }

    #[test]
    fn a_size_is_refused_before_it_would_be_cut_to_32_bits() {
        assert_eq!(product(Element::F32, Element::F32, LARGEST, 1.0), None);
        assert!(product(Element::F32, Element::F32, LARGEST + 1, 1.0).is_some());
    }

    #[test]
    fn integer_products_need_whole_scalars_and_aligned_columns() {
        assert_eq!(product(Element::I8, Element::I32, 8, -3.0), None);
        assert_eq!(product(Element::I8, Element::F32, 8, 0.5), None);
        assert!(product(Element::I8, Element::I32, 8, 0.5).is_some());
        assert!(product(Element::I8, Element::I32, 7, 1.0).is_some());
    }
}
