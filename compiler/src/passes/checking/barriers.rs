//! Counts the work-items that come to a work-group's collective, where not all of them need to.
//!
//! Each adds the site's weight to a word of local memory. So those that wait at another collective
//! are told from those that wait at this one.

use super::{Checker, Writer};
use crate::checks::Manner;
use crate::ir::*;
use crate::passes::uniformity::Uniformity;

const WORD: Layout = Layout { size: 4, align: 4 };
const BARRIER: Op = Op::Barrier(Members::WORK_GROUP);

fn is_of_group(op: Op) -> bool {
    op.members() == Some(Members::WORK_GROUP)
}

/// For each block, whether it has a collective that a part of a work-group might reach alone.
pub(super) fn doubtful_blocks(kernel: &Function) -> IndexVec<BlockId, bool> {
    let divergent = Uniformity::analyse(kernel, Scope::WorkGroup).divergent;
    let meets = |block: &Block| block.instructions.iter().any(|it| is_of_group(it.op));
    kernel.blocks.iter().zip(divergent).map(|(block, diverges)| diverges && meets(block)).collect()
}

pub(super) fn count_arrivals(
    kernel: &mut Function,
    block: Value,
    doubtful: &IndexVec<BlockId, bool>,
    checker: &mut Checker<'_>,
) {
    if !doubtful.contains(&true) {
        return;
    }
    let [local, private] = [Space::Local, Space::Private].map(|space| Access::new(space, 4));
    let total = Value::Address(Object::Local(checker.program.locals.push(WORD)), 0);
    let last_seen = kernel.new_variable(WORD);
    Writer::rewrite(kernel, |code, at, instruction| {
        if doubtful[at] && is_of_group(instruction.op) {
            let site = checker.site(Manner::Meets, instruction.line);
            let weight = Value::u32((checker.sites.len() as u32).wrapping_mul(0x9e37_79b1) | 1);
            let reach = Value::u32(Reach::WorkGroup as u32);
            code.value(Scalar::U32, Op::AtomicAdd(local), &[total, reach, weight]);
            code.effect(BARRIER, &[]);
            let seen = code.value(Scalar::U32, Op::Load(local), &[total]);
            let before = code.value(Scalar::U32, Op::Load(private), &[last_seen]);
            code.effect(Op::Store(private), &[last_seen, seen]);
            let expected =
                code.along_axes(Op::LocalSize).into_iter().fold(weight, |product, size| {
                    let size = code.value(Scalar::U32, Op::Copy, &[size]);
                    code.binary(Op::Mul, product, size)
                });
            let added = code.binary(Op::Sub, seen, before);
            let are_all = code.value(Scalar::Bool, Op::Equal, &[added, expected]);
            let [x, y, z] = code.along_axes(Op::GlobalId);
            code.effect(Op::NoteArrivals, &[block, site, are_all, x, y, z]);
        }
        // It also keeps the next count from starting before all have read this one.
        code.push(instruction);
    });
    let mut start = Writer::new(kernel);
    start.effect(Op::Store(private), &[last_seen, Value::u32(0)]);
    start.effect(Op::Store(local), &[total, Value::u32(0)]);
    start.effect(BARRIER, &[]);
    start.put_first();
}
