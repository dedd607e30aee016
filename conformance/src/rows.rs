//! Kernels in which each work-item writes a row of named results.

use std::collections::HashSet;
use std::fmt::{Debug, Display};

use crate::rig::Rig;
use crate::ur::*;

/// Runs `kernel(out, in, results)` on each row of `inputs`, and gives the rows that it wrote.
#[track_caller]
pub fn map_rows<T: Plain>(
    rig: &Rig,
    kernel: &Kernel,
    inputs: &[T],
    results: usize,
) -> Vec<Vec<u64>> {
    let (out, input) = (rig.zeros(2 * results * inputs.len()), rig.upload(inputs));
    Launch::new(kernel, &[inputs.len()], args![&out, &input, results as u32]).on(&rig.queue);
    rig.read(&out).chunks(results).map(<[u64]>::to_vec).collect()
}

/// Complains once of each column, however many of its rows are wrong.
#[derive(Default)]
pub struct Columns(HashSet<String>);

impl Columns {
    #[track_caller]
    pub fn wrong(
        &mut self,
        column: impl Display,
        input: impl Debug,
        found: impl Debug,
        expected: impl Debug,
    ) {
        if self.0.insert(column.to_string()) {
            complain(format!("{column} of {input:?} is {found:?}, not {expected:?}"));
        }
    }

    #[track_caller]
    pub fn compare(&mut self, input: impl Debug, found: &[u64], expected: &[(impl Display, u64)]) {
        for (found, (column, expected)) in found.iter().zip(expected) {
            if found != expected {
                self.wrong(
                    column,
                    &input,
                    format_args!("{found:#x}"),
                    format_args!("{expected:#x}"),
                );
            }
        }
    }
}
