//! Where the elements of an operand lie, whatever it means.

use std::ops::Range;

use crate::Address;

/// A grid of elements in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Array {
    /// The element whose indices are all 0.
    pub at: Address,
    /// The bytes of one element.
    pub element_size: usize,
    /// In any order. Those that it lacks are [`Axis::ONE`].
    pub axes: [Axis; 4],
}

/// One dimension of an [`Array`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    /// How many indices it has.
    pub length: usize,
    /// The elements from one index to the next.
    pub step: isize,
}

impl Axis {
    /// An axis that adds nothing.
    pub const ONE: Self = Self { length: 1, step: 0 };
}

/// A copy of `count` rows of `width` bytes. Each pitch is at least a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Rows {
    pub to: Address,
    pub to_pitch: usize,
    pub from: Address,
    pub from_pitch: usize,
    pub width: usize,
    pub count: usize,
}

impl Array {
    /// `count` elements side by side.
    pub fn run(at: Address, element_size: usize, count: usize) -> Self {
        let mut axes = [Axis::ONE; 4];
        axes[0] = Axis { length: count, step: 1 };
        Self { at, element_size, axes }
    }

    /// How many elements it has, or `usize::MAX` if that is more.
    pub fn count(&self) -> usize {
        self.axes.iter().fold(1, |count, axis| count.saturating_mul(axis.length))
    }

    /// From its lowest byte to its highest. Sizes that no memory can have reach to the end of it.
    pub fn bytes(&self) -> Range<Address> {
        if self.count() == 0 {
            return self.at..self.at;
        }
        let (mut start, mut end) = (self.at, self.at.saturating_add(self.element_size));
        for Axis { length, step } in self.axes {
            let reach =
                step.unsigned_abs().saturating_mul(length - 1).saturating_mul(self.element_size);
            match step < 0 {
                true => start = start.saturating_sub(reach),
                false => end = end.saturating_add(reach),
            }
        }
        start..end
    }

    /// Whether its elements fill its bytes.
    pub fn is_dense(&self) -> bool {
        self.bytes().len() == self.count().saturating_mul(self.element_size)
    }

    /// The copies that give it the elements of `from`, which has the same lengths. They write no
    /// other byte, and are few.
    pub fn copies_from(&self, from: &Self) -> impl ExactSizeIterator<Item = Rows> + use<> {
        let size = self.element_size as isize;
        let (mut starts, mut width) = ([self.at, from.at], self.element_size);
        // Each is a length, with the bytes of a step on both sides.
        let mut axes: Vec<(usize, [isize; 2])> = Vec::new();
        for (to, from) in self.axes.iter().zip(&from.axes).filter(|(to, _)| to.length != 1) {
            let mut steps = [to.step * size, from.step * size];
            if steps.iter().all(|step| *step < 0) {
                starts = advance(starts, steps, to.length.saturating_sub(1));
                steps = steps.map(|step| -step);
            }
            axes.push((to.length, steps));
        }
        axes.sort_by_key(|(_, steps)| steps[0]);
        axes.dedup_by(|(length, steps), (inner_length, inner_steps)| {
            let continues = *steps == inner_steps.map(|step| step * *inner_length as isize);
            if continues {
                *inner_length *= *length;
            }
            continues
        });
        if let Some(run) = axes.iter().position(|(_, steps)| *steps == [size; 2]) {
            width *= axes.remove(run).0;
        }
        let can_be_rows = |&index: &usize| axes[index].1.iter().all(|step| *step >= width as isize);
        let longest = (0..axes.len()).filter(can_be_rows).max_by_key(|&index| axes[index].0);
        let (count, pitches) = longest.map_or((1, [width as isize; 2]), |index| axes.remove(index));
        let [to_pitch, from_pitch] = pitches.map(|pitch| pitch as usize);

        let copies = if self.count() == 0 { 0 } else { axes.iter().map(|axis| axis.0).product() };
        (0..copies).map(move |mut index: usize| {
            let [to, from] = axes.iter().fold(starts, |starts, &(length, steps)| {
                let position = index % length;
                index /= length;
                advance(starts, steps, position)
            });
            Rows { to, to_pitch, from, from_pitch, width, count }
        })
    }
}

fn advance(starts: [Address; 2], steps: [isize; 2], by: usize) -> [Address; 2] {
    [0, 1].map(|side| starts[side].wrapping_add_signed(steps[side] * by as isize))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn array(at: Address, given: &[(usize, isize)]) -> Array {
        let mut axes = [Axis::ONE; 4];
        for (axis, &(length, step)) in axes.iter_mut().zip(given) {
            *axis = Axis { length, step };
        }
        Array { at, element_size: 4, axes }
    }

    fn every_byte(array: &Array) -> Vec<Address> {
        array.axes.iter().fold(Vec::from_iter(array.at..array.at + 4), |inner, axis| {
            let shifts = (0..axis.length as isize).map(|index| index * axis.step * 4);
            shifts.flat_map(|by| inner.iter().map(move |at| at.wrapping_add_signed(by))).collect()
        })
    }

    /// Checks that each byte comes from its counterpart, and gives the number of copies.
    fn copies(to: &[(usize, isize)], from: &[(usize, isize)]) -> usize {
        let (to, from) = (array(10_000, to), array(50_000, from));
        let mut sources = BTreeMap::new();
        for rows in to.copies_from(&from) {
            assert!(rows.to_pitch >= rows.width && rows.from_pitch >= rows.width);
            for (row, byte) in (0..rows.count).flat_map(|it| (0..rows.width).map(move |b| (it, b)))
            {
                let source = rows.from + row * rows.from_pitch + byte;
                sources.insert(rows.to + row * rows.to_pitch + byte, source);
            }
        }
        assert_eq!(sources, every_byte(&to).into_iter().zip(every_byte(&from)).collect());
        to.copies_from(&from).len()
    }

    #[test]
    fn axes_that_continue_each_other_are_one_copy() {
        let packed = [(3, 1), (4, 3), (5, 12)];
        assert_eq!(copies(&packed, &packed), 1);
        assert_eq!(copies(&[(3, 1), (4, 5), (5, 20)], &packed), 1);
        assert_eq!(copies(&[(3, 1), (4, 3), (5, 13)], &packed), 1);
        assert_eq!(copies(&[(9, -2)], &[(9, -2)]), 1);
    }

    #[test]
    fn the_longest_axis_makes_the_rows_and_the_others_repeat() {
        assert_eq!(copies(&[(3, 1), (4, 5), (9, 23)], &[(3, 1), (4, 3), (9, 12)]), 4);
        assert_eq!(copies(&[(3, 7), (7, 1)], &[(3, 1), (7, 3)]), 3);
        assert_eq!(copies(&[(5, 1)], &[(5, -1)]), 5);
        assert_eq!(copies(&[(5, 1), (0, 5)], &[(5, 1), (0, 5)]), 0);
    }

    #[test]
    fn bytes_reach_both_ways_and_never_wrap() {
        assert_eq!(array(100, &[(3, 1), (2, -5)]).bytes(), 80..112);
        assert_eq!(array(100, &[(3, 1), (0, 5)]).bytes(), 100..100);
        assert_eq!(array(100, &[(usize::MAX, 9)]).bytes(), 100..usize::MAX);
    }
}
