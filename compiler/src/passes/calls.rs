//! The graph of calls. Its only cycles go through pointers.

use std::mem;

use crate::ir::graph::post_order;
use crate::ir::{FunctionId, IndexVec, Op, Program, index_vec};
use crate::{TranslateError, limits};

/// The functions that kernels reach, each after those that it calls, where cycles allow.
pub(super) fn callees_first(program: &Program) -> Vec<FunctionId> {
    let roots = program.entries.iter().flat_map(|entry| entry.body.callees());
    post_order(program.functions.len(), roots, |id| program.functions[id].callees())
}

/// Refuses direct calls that recurse or nest too deep. Which functions a pointer can really
/// point to is unknown, so a cycle through one is let be.
pub(super) fn check_depth(program: &Program) -> Result<(), TranslateError> {
    let functions = &program.functions;
    let direct =
        |id: FunctionId| functions[id].callees().filter(move |_| !functions[id].dispatches);
    let mut depths: IndexVec<FunctionId, Option<u32>> = index_vec![None; functions.len()];
    for id in post_order(functions.len(), functions.indices(), direct) {
        depths[id] = match direct(id).try_fold(0, |most, callee| Some(most.max(depths[callee]?))) {
            None => return Err(TranslateError::Unsupported("recursion".into())),
            Some(limits::NESTING) => {
                let what = format!("nesting calls over {} deep", limits::NESTING);
                return Err(TranslateError::Unsupported(what));
            }
            Some(depth) => Some(depth + 1),
        };
    }
    Ok(())
}

/// Keeps the functions that are still called, in the order of [`callees_first`].
pub(super) fn drop_unused(program: &mut Program) {
    let order = callees_first(program);
    let mut places: IndexVec<FunctionId, _> =
        index_vec![FunctionId::default(); program.functions.len()];
    order.iter().enumerate().for_each(|(place, &id)| places[id] = place.into());
    program.functions = order.iter().map(|&id| mem::take(&mut program.functions[id])).collect();
    for instruction in program.bodies_mut().flat_map(|body| body.instructions_mut()) {
        if let Op::Call(callee) = &mut instruction.op {
            *callee = places[*callee];
        }
    }
}

#[test]
fn only_a_cycle_through_a_pointer_is_allowed() {
    let cycle = |mark| {
        let text = "function0() {\nblock0:\ncall.function1\n}\nfunction1() MARK {\nblock0:\ncall.function0\n}";
        check_depth(&crate::ir::parse(&text.replace("MARK", mark)))
    };
    assert_eq!(cycle("dispatches"), Ok(()));
    assert_eq!(cycle(""), Err(TranslateError::Unsupported("recursion".into())));
}
