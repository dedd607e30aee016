//! Passes over the intermediate form. Optimising is left to the target's compiler; these only
//! do what it cannot.

mod arguments;
mod blocks;
mod convergence;
mod dead_code;
mod inline;
pub(crate) mod item_loops;
mod storage;
mod uniformity;

pub(crate) use storage::Storage;

use crate::TranslateError;
use crate::ir::Program;
use crate::limits::Budget;

/// The passes for every target. The host's emitter goes on with [`item_loops`].
///
/// Returns the functions that are still called, each after those that it calls.
pub(crate) fn run(
    program: &mut Program,
    budget: &mut Budget,
) -> Result<Vec<usize>, TranslateError> {
    for function in &mut program.functions {
        blocks::simplify(function);
        dead_code::remove(function);
    }
    let called = inline::into_kernels(program, budget)?;
    for entry in &mut program.entries {
        blocks::simplify(&mut entry.body);
        arguments::read_in_place(entry);
        dead_code::remove(&mut entry.body);
        convergence::prove(&mut entry.body);
    }
    Ok(called)
}
