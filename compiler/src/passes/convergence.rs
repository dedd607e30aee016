//! Marks the "non-uniform" collectives that the whole sub-group is certain to reach together.
//!
//! A GPU then names the lanes that take part, rather than asking which ones have arrived.

use super::uniformity::Uniformity;
use crate::ir::{Function, Op, Scope};

pub(super) fn prove(kernel: &mut Function) {
    if kernel.collectives().all(|collective| collective.converged) {
        return;
    }
    let uniformity = Uniformity::analyse(kernel, Scope::SubGroup);
    for (block, &divergent) in kernel.blocks.iter_mut().zip(&uniformity.divergent) {
        for instruction in &mut block.instructions {
            if let Op::Collective(collective) = &mut instruction.op {
                collective.converged |= !divergent;
            }
        }
    }
}
