//! Passes over the intermediate form. Optimising is left to the target's compiler; these only
//! do what it cannot.

mod arguments;
mod barriers;
mod blocks;
mod coalesce;
mod convergence;
mod dead_code;
mod extract;
mod flatten;
mod forward;
mod inline;
mod item_loops;
mod plan;
mod storage;
mod uniformity;
mod unroll;

pub(crate) use extract::extract;
pub(crate) use plan::{Course, Plan, Step, Storage, Variables};

use crate::TranslateError;
use crate::ir::{Function, Program};
use crate::limits::Budget;

/// The passes for every target.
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

/// The further passes for a kernel that runs on the host.
pub(crate) fn plan_for_host(kernel: &mut Function) -> Plan {
    if kernel.collectives().next().is_some() {
        // What a C compiler would keep in registers must not be left in memory across a barrier.
        flatten::float_branches(kernel);
        blocks::simplify(kernel);
        unroll::short_loops(kernel);
        blocks::simplify(kernel);
        dead_code::remove(kernel);
        forward::private_stores(kernel);
        dead_code::remove(kernel);
        barriers::remove_idle(kernel);
    }
    item_loops::plan(kernel)
}
