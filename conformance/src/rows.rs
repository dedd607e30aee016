//! Kernels in which each work-item writes a row of named results.

use std::collections::HashSet;
use std::ffi::CString;
use std::fmt::{Debug, Display};

use crate::rig::Rig;
use crate::ur::*;

/// The bytes of a module in `kernels/language`.
macro_rules! language_module {
    ($name:literal) => {
        include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/language/", $name, ".spv"))
    };
}
pub(crate) use language_module;

/// Builds a module and takes one of its kernels.
#[track_caller]
pub fn kernel_of(rig: &Rig, spirv: &[u8], name: &str) -> Kernel {
    let (program, name) = (rig.build(rig.program(spirv)), CString::new(name).unwrap());
    create!(urKernelCreate(&program, name.as_c_str()))
}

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
