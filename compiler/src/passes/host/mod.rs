//! The passes that only the host needs, where one thread runs a whole work-group.

mod barriers;
mod coalesce;
mod flatten;
mod forward;
mod item_loops;
mod outline;
mod plan;
mod routines;
mod storage;
mod unroll;

pub(crate) use item_loops::plan;
pub(crate) use plan::{Course, Passed, Plan, Routine, Step, Storage, Storages, Variables};

use super::{blocks, calls, convergence, dead_code, launch, on_kernels};
use crate::TranslateError;
use crate::ir::{Function, Program, verify};
use crate::limits::Budget;

pub(super) fn prepare(program: &mut Program, budget: &mut Budget) -> Result<(), TranslateError> {
    // What a C compiler would keep in registers must not be left in memory across a barrier.
    let before_barriers: [(_, fn(&mut Function)); _] = [
        ("flattening branches", flatten::float_branches),
        ("simplifying blocks", blocks::simplify),
        ("unrolling loops", unroll::short_loops),
        ("simplifying blocks", blocks::simplify),
        ("removing dead code", dead_code::remove),
        ("forwarding stores", forward::private_stores),
        ("removing dead code", dead_code::remove),
        ("removing idle barriers", barriers::remove_idle),
        ("ordering meetings", convergence::order_meetings),
    ];
    for (name, pass) in before_barriers {
        on_kernels(program, name, |kernel| {
            if kernel.collectives().next().is_some() {
                pass(kernel);
            }
        });
    }
    // This adds a branch after each call that may halt, which outlining must count.
    launch::pass_down(program, budget)?;
    verify::after("passing the launch down", program);
    outline::long_runs(program);
    calls::drop_unused(program);
    verify::after("outlining", program);
    Ok(())
}
