//! Passes over the intermediate form. Optimising is left to the target's compiler; these only
//! do what it cannot.

mod alignment;
mod arguments;
mod blocks;
mod calls;
mod checking;
mod convergence;
mod dead_code;
mod extract;
mod fences;
pub(crate) mod host;
mod inline;
mod launch;
mod licence;
mod loops;
pub(crate) mod pointer_uses;
pub(crate) mod sharing;
pub(crate) mod specialise;
mod uniformity;
mod unrolling;
pub(crate) mod widths;

pub(crate) use extract::extract;

use crate::ir::{Function, Program, verify};
use crate::limits::Budget;
use crate::{Assumptions, Options, Target, TranslateError};

/// Readies an [extracted](extract) program to be written for `target`. Its functions end up each
/// after those that it calls, but for calls through pointers.
pub(crate) fn run(
    program: &mut Program,
    target: Target,
    options: Options,
    assumptions: &Assumptions,
    budget: &mut Budget,
) -> Result<(), TranslateError> {
    let on_host = matches!(target, Target::Host { .. });
    if on_host {
        on_all(program, "dropping wishes to unroll", unrolling::drop_wishes);
    }
    on_all(program, "simplifying blocks", blocks::simplify);
    let contracts = program.entries.iter().all(|entry| entry.contracts);
    on_all(program, "taking liberties", |it| licence::take(it, options, contracts));
    on_all(program, "removing dead code", dead_code::remove);
    fences::release_if_spinning(program);
    verify::after("releasing fences", program);
    calls::check_depth(program)?;
    inline::into_kernels(program, budget)?;
    calls::drop_unused(program);
    verify::after("inlining", program);
    on_kernels(program, "simplifying blocks", blocks::simplify);
    program.entries.iter_mut().for_each(arguments::read_in_place);
    verify::after("reading arguments in place", program);
    on_kernels(program, "reading pointers", arguments::read_pointers_as_such);
    on_kernels(program, "removing dead code", dead_code::remove);
    on_kernels(program, "proving convergence", convergence::prove);
    program.entries.iter_mut().for_each(|entry| specialise::assume(entry, assumptions));
    verify::after("specialising", program);
    if options.is_checked {
        checking::add(program, target);
        verify::after("adding checks", program);
    }
    if on_host {
        host::prepare(program, budget)?;
    } else {
        alignment::raise(program);
        on_kernels(program, "joining back edges", convergence::join_back_edges);
    }
    // On the host this is the second time, for the functions that outlining has made.
    launch::pass_down(program, budget)?;
    verify::after("passing the launch down", program);
    on_all(program, "enclosing loops", unrolling::enclose_loops);
    Ok(())
}

fn on_all(program: &mut Program, name: &str, pass: impl FnMut(&mut Function)) {
    program.bodies_mut().for_each(pass);
    verify::after(name, program);
}

fn on_kernels(program: &mut Program, name: &str, pass: impl FnMut(&mut Function)) {
    program.entries.iter_mut().map(|entry| &mut entry.body).for_each(pass);
    verify::after(name, program);
}

/// Asserts what `pass` makes of each body in a text.
#[cfg(test)]
#[track_caller]
fn assert_turns(pass: impl FnMut(&mut Function), before: &str, after: &str) {
    let mut program = crate::ir::parse(before);
    program.bodies_mut().for_each(pass);
    crate::ir::assert_prints(&program, after);
}
