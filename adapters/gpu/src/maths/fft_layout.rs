//! A transform in the form that the libraries plan: each side is a box cut from a larger box.

use ur_core::maths::{Array, Axis, Fft, FftKind};

/// All that a plan depends on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    /// An index into [`Dialect::fft_types`](maths_sys::Dialect::fft_types).
    pub kind: usize,
    /// The slowest first.
    pub lengths: Vec<i64>,
    pub count: i64,
    /// The input's and the output's.
    pub sides: [Nesting; 2],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nesting {
    /// The lengths of the larger box.
    pub outer: Vec<i64>,
    pub step: i64,
    pub distance: i64,
}

/// How a transform is given to a library.
pub struct Layout {
    pub shape: Shape,
    /// For the input and the output: the array that stands in for it, if any must. It has no address.
    pub packed: [Option<Array>; 2],
}

impl Layout {
    pub fn of(fft: &Fft) -> Self {
        let (arrays, order) = (fft.arrays(), order_of_axes(fft));
        let [input, output] = arrays;
        let is_complex = matches!(fft.kind, FftKind::Forward | FftKind::Backward);
        let (read, written) = (input.bytes(), output.bytes());
        let overlaps = read.start < written.end && written.start < read.end;
        let must_pack = [
            // A transform to real numbers destroys its input.
            fft.kind == FftKind::RealBackward || (overlaps && !(is_complex && input == output)),
            fft.scale != 1.0 && !output.is_dense(),
        ];

        let mut packed = [None; 2];
        let sides = [0, 1].map(|side| {
            // Real numbers too must be aligned like complex ones.
            let may_stay = !must_pack[side] && arrays[side].at % fft.element.size() == 0;
            nesting(&arrays[side], &order).filter(|_| may_stay).unwrap_or_else(|| {
                let array = packed[side].insert(pack(arrays[side], &order));
                nesting(array, &order).expect("packed axes nest")
            })
        });
        let class = if is_complex { 0 } else { fft.kind as usize - 1 };
        let kind = 2 * class + usize::from(fft.element.size() == 16);
        let lengths = order.iter().map(|&axis| fft.lengths[axis] as i64).collect();
        Self { shape: Shape { kind, lengths, count: fft.count as i64, sides }, packed }
    }
}

/// The axes that matter, the slowest first. The halved axis of a real transform must be the last.
fn order_of_axes(fft: &Fft) -> Vec<usize> {
    let mut order: Vec<_> = (0..3).filter(|&axis| fft.lengths[axis] > 1 || axis == 2).collect();
    let is_real = matches!(fft.kind, FftKind::RealForward | FftKind::RealBackward);
    if !is_real && order.len() > 1 && fft.lengths[2] == 1 {
        order.pop();
    }
    let free = order.len() - usize::from(is_real);
    order[..free].sort_by_key(|&axis| std::cmp::Reverse(fft.input.steps[axis]));
    order
}

fn nesting(array: &Array, order: &[usize]) -> Option<Nesting> {
    let mut inwards = order.iter().rev().map(|&axis| array.axes[axis]);
    let mut inner = inwards.next()?;
    if inner.length == 1 {
        inner.step = 1;
    }
    let (step, mut outer) = (inner.step, Vec::new());
    for axis in inwards {
        let length = axis.step.checked_div(inner.step)?;
        if length * inner.step != axis.step || length < inner.length as isize {
            return None;
        }
        outer.insert(0, length as i64);
        inner = axis;
    }
    outer.insert(0, inner.length as i64);
    let batch = array.axes[3];
    let distance = if batch.length > 1 { batch.step } else { inner.step * inner.length as isize };
    (step > 0 && distance > 0).then_some(Nesting {
        outer,
        step: step as i64,
        distance: distance as i64,
    })
}

fn pack(mut array: Array, order: &[usize]) -> Array {
    let mut step = 1;
    for &axis in order.iter().rev().chain(&[3]) {
        let length = array.axes[axis].length;
        array.axes[axis] = Axis { length, step };
        step *= length as isize;
    }
    Array { at: 0, ..array }
}

#[cfg(test)]
mod tests {
    use ur_core::maths::{Element, FftSide};

    use super::*;

    fn transform(kind: FftKind, input: [isize; 3], output: [isize; 3]) -> Fft {
        let side = |at, steps| FftSide { at, steps, distance: 100 };
        let (input, output) = (side(0x10000, input), side(0x20000, output));
        Fft { kind, element: Element::C32, lengths: [1, 4, 6], count: 2, input, output, scale: 1.0 }
    }

    fn packs(fft: Fft) -> [bool; 2] {
        Layout::of(&fft).packed.map(|it| it.is_some())
    }

    #[test]
    fn column_major_arrays_are_transformed_where_they_lie() {
        let Layout { shape, packed } =
            Layout::of(&transform(FftKind::Forward, [0, 1, 5], [0, 2, 8]));
        assert_eq!((packed, shape.lengths), ([None; 2], vec![6, 4]));
        assert_eq!(shape.sides[0], Nesting { outer: vec![6, 5], step: 1, distance: 100 });
        assert_eq!(shape.sides[1], Nesting { outer: vec![6, 4], step: 2, distance: 100 });
    }

    #[test]
    fn a_side_whose_axes_do_not_nest_is_packed() {
        assert_eq!(packs(transform(FftKind::Forward, [0, 6, 1], [0, 1, 4])), [false, true]);
        assert_eq!(packs(transform(FftKind::Forward, [0, 13, 2], [0, 6, 1])), [true, false]);
        assert_eq!(packs(transform(FftKind::Forward, [0, 6, -1], [0, 6, 1])), [true, false]);
        assert_eq!(packs(transform(FftKind::RealForward, [0, 1, 4], [0, 1, 4])), [true, true]);
    }

    #[test]
    fn an_input_that_would_be_overwritten_is_copied_first() {
        assert_eq!(packs(transform(FftKind::RealBackward, [0, 4, 1], [0, 6, 1])), [true, false]);
        let in_place = |fft: Fft| Fft { output: FftSide { at: fft.input.at, ..fft.output }, ..fft };
        assert_eq!(packs(in_place(transform(FftKind::Forward, [0, 6, 1], [0, 6, 1]))), [false; 2]);
        let real = in_place(transform(FftKind::RealForward, [0, 8, 1], [0, 4, 1]));
        assert_eq!(packs(real), [true, false]);
    }
}
