//! Turns a branch around a few float operations into a choice between their results, as in
//! `x == 0 ? x : sin(x)`. The loop that holds it may then be one that [`unroll`](super::unroll) takes.
//!
//! Float operations cannot fault, and a C compiler moves a costly one back behind its branch.

use std::mem;

use crate::ir::{Block, BlockId, Exit, Function, Instruction, Next, Op, Scalar, Value};
use crate::passes::blocks::edges_in;

/// The most instructions that a branch may skip.
const MAX_INSTRUCTIONS: usize = 8;

pub(super) fn float_branches(function: &mut Function) {
    let edges_in = edges_in(&function.blocks);
    for number in function.blocks.indices() {
        let blocks = &function.blocks;
        let Exit { value: Some(flag), ref cases, default: Next::Block(no) } = blocks[number].exit
        else {
            continue;
        };
        let (Scalar::Bool, &[(1, yes)]) = (flag.scalar(), &cases[..]) else { continue };
        let is_detour = |&(arm, join): &(BlockId, BlockId)| {
            edges_in[arm] == 1
                && blocks[arm].exit.only_successor() == Some(join)
                && is_harmless(&blocks[arm], &blocks[number])
        };
        if let Some((arm, join)) = [(yes, no), (no, yes)].into_iter().find(is_detour) {
            for instruction in mem::take(&mut function.blocks[arm].instructions) {
                hoist(function, number, instruction, flag, arm == yes);
            }
            function.blocks[number].exit = Exit::jump(join);
        }
    }
}

fn is_harmless(arm: &Block, before: &Block) -> bool {
    let is_float = |it: &Instruction| {
        it.op.is_pure() && !matches!(it.op, Op::Phi) && it.at().is_some_and(Scalar::is_float)
    };
    arm.instructions.len() <= MAX_INSTRUCTIONS
        && arm.instructions.iter().any(is_float)
        && arm.instructions.iter().all(|it| is_float(it) || overwritten(before, it).is_some())
}

/// Where `block` assigns the same phi as `copy`.
fn overwritten(block: &Block, copy: &Instruction) -> Option<usize> {
    let is_rival = |it: &Instruction| it.op == Op::Copy && it.result == copy.result;
    block.instructions.iter().rposition(is_rival).filter(|_| copy.op == Op::Copy)
}

/// Moves into `block` an instruction that ran only if `flag` was `when`.
fn hoist(
    function: &mut Function,
    block: BlockId,
    mut instruction: Instruction,
    flag: Value,
    when: bool,
) {
    if let Some(at) = overwritten(&function.blocks[block], &instruction) {
        let otherwise = function.blocks[block].instructions.remove(at).operands[0];
        let (taken, chosen) = (instruction.operands[0], function.new_register(otherwise.scalar()));
        let operands =
            if when { vec![flag, taken, otherwise] } else { vec![flag, otherwise, taken] };
        let choice = Instruction { result: Some(chosen), op: Op::Choose, operands, ..instruction };
        function.blocks[block].instructions.push(choice);
        instruction.operands[0] = Value::Register(chosen);
    }
    function.blocks[block].instructions.push(instruction);
}

#[test]
fn a_guarded_sine_becomes_a_choice() {
    let simplified = |function: &mut Function| {
        float_branches(function);
        crate::passes::blocks::simplify(function);
    };
    crate::passes::assert_turns(
        simplified,
        "function0(v0: flag, v1: f32) -> f32 {
         block0:
           v2: f32 = copy v1
           switch v0, 1 block2, else block1
         block1:
           v3: f32 = sin v1
           v2: f32 = copy v3
           goto block2
         block2:
           v4: f32 = phi v2
           return v4
         }",
        "function0(v0: flag, v1: f32) -> f32 {
         block0:
           v3: f32 = sin v1
           v5: f32 = choose v0, v1, v3
           v2: f32 = copy v5
           v4: f32 = phi v2
           return v4
         }",
    );
}
