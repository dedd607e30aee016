//! Unrolls the short loops that fill and empty private arrays, so that every index is a constant
//! and [`forward`](super::forward) can do away with the arrays. SYCL's `vec` is made of them.

use std::collections::BTreeMap;

use crate::ir::{
    Block, BlockId, Exit, Function, Instruction, Next, Object, Op, Register, RegisterId, Value,
    fold,
};
use crate::passes::blocks::edges_in;

/// The most blocks that one loop may become. A trip has one or two.
const MAX_BLOCKS: usize = 33;
/// The most instructions in a block that is worth copying.
const MAX_INSTRUCTIONS: usize = 32;

pub(super) fn short_loops(function: &mut Function) {
    let edges_in = edges_in(&function.blocks);
    for before in function.blocks.indices() {
        let Some(header) = function.blocks[before].exit.only_successor() else { continue };
        let blocks = &function.blocks;
        let is_latch = |&latch: &BlockId| {
            latch == header
                || edges_in[latch] == 1 && blocks[latch].exit.only_successor() == Some(header)
        };
        let latch = blocks[header].exit.successors().find(is_latch);
        let is_private = |value| matches!(value, Value::Address(Object::Private(_), _));
        if header > before
            && edges_in[header] == 2
            && let Some(latch) = latch
            && [header, latch].iter().all(|&it| blocks[it].instructions.len() <= MAX_INSTRUCTIONS)
            && blocks[latch].operands().any(is_private)
            && let Some(unrolled) = run_through(function, before, [header, latch])
        {
            function.blocks[header] = unrolled;
        }
    }
}

/// Follows the loop from its entry, copying what it meets, for as long as its branches are known.
fn run_through(function: &mut Function, before: BlockId, members: [BlockId; 2]) -> Option<Block> {
    let Function { blocks, registers, .. } = function;
    // What each register that the loop assigns holds now, starting with the phis' constants.
    let mut latest: BTreeMap<RegisterId, (Register, Value)> = BTreeMap::new();
    for instruction in &blocks[before].instructions {
        if let (Some(result), Op::Copy, [value @ Value::Constant(scalar, _)]) =
            (instruction.result, instruction.op, &instruction.operands[..])
            && *scalar == result.scalar
        {
            latest.insert(result.id, (result, *value));
        }
    }
    let (mut instructions, mut block, mut fresh) = (Vec::new(), members[0], Vec::new());
    let now = |latest: &BTreeMap<_, (_, Value)>, value: Value| {
        value.register().and_then(|it| latest.get(&it.id)).map_or(value, |known| known.1)
    };
    for _ in 0..MAX_BLOCKS {
        for original in &blocks[block].instructions {
            let operands = original.operands.iter().map(|&it| now(&latest, it)).collect();
            let mut copy = Instruction { operands, ..*original };
            if copy.op == Op::Phi && copy.operands != original.operands {
                copy.op = Op::Copy;
            }
            let folded = original.result.and_then(|it| fold(copy.op, &copy.operands, it.scalar));
            if let Some(result) = original.result {
                let renamed = Register { id: registers.next_idx() + fresh.len(), ..result };
                fresh.push(result.scalar);
                copy.result = Some(renamed);
                latest.insert(result.id, (result, folded.unwrap_or(renamed.into())));
            }
            instructions.extend(folded.is_none().then_some(copy));
        }
        let exit = &blocks[block].exit;
        let known = exit.value.map_or(Some(0), |value| now(&latest, value).constant())?;
        let Next::Block(next) = exit.taken(known) else { return None };
        block = next;
        if !members.contains(&block) {
            // What follows the loop knows its registers by their old names.
            let assigned =
                members.iter().flat_map(|&it| &blocks[it].instructions).filter_map(|it| it.result);
            let finals = assigned.filter_map(|result| latest.remove(&result.id));
            instructions.extend(finals.map(|(register, value)| Instruction::copy(register, value)));
            registers.extend(fresh);
            return Some(Block { instructions, exit: Exit::jump(block) });
        }
    }
    None
}

#[test]
fn a_loop_that_fills_an_array_becomes_its_stores() {
    let tidied = |function: &mut Function| {
        short_loops(function);
        crate::passes::blocks::simplify(function);
        crate::passes::dead_code::remove(function);
    };
    crate::passes::assert_turns(
        tidied,
        "function0() {
           private0: 16 align 8
         block0:
           v0: u64 = copy 0:u64
           goto block1
         block1:
           v1: u64 = phi v0
           v2: ptr = element private0, v1, 8:u64
           store.private.8 v2, v1
           v3: u64 = add v1, 1:u64
           v4: flag = less v3, 2:u64
           v0: u64 = copy v3
           switch v4, 1 block1, else block2
         block2:
         }",
        "function0() {
           private0: 16 align 8
         block0:
           store.private.8 private0, 0:u64
           store.private.8 private0+8, 1:u64
           return
         }",
    );
}
