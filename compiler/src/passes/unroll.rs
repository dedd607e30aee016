//! Unrolls the short loops that fill and empty private arrays, so that every index is a constant
//! and [`forward`](super::forward) can do away with the arrays. SYCL's `vec` is made of them.

use std::collections::BTreeMap;

use super::blocks::edges_in;
use crate::ir::{Block, Exit, Function, Instruction, Next, Object, Op, Register, Scalar, Value};

/// The most blocks that one loop may become. A trip has one or two.
const MAX_BLOCKS: usize = 33;
/// The most instructions in a block that is worth copying.
const MAX_INSTRUCTIONS: usize = 32;

pub(super) fn short_loops(function: &mut Function) {
    let edges_in = edges_in(&function.blocks);
    for before in 0..function.blocks.len() {
        let Some(header) = function.blocks[before].exit.only_successor() else { continue };
        let blocks = &function.blocks;
        let is_latch = |&latch: &usize| {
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
fn run_through(function: &mut Function, before: usize, members: [usize; 2]) -> Option<Block> {
    let Function { blocks, registers, .. } = function;
    // What each register that the loop assigns holds now, starting with the phis' constants.
    let mut latest: BTreeMap<usize, (Register, Value)> = BTreeMap::new();
    for instruction in &blocks[before].instructions {
        if let (Some(result), Op::Copy, [value @ Value::Constant(scalar, _)]) =
            (instruction.result, instruction.op, &instruction.operands[..])
            && *scalar == result.scalar
        {
            latest.insert(result.index, (result, *value));
        }
    }
    let (mut instructions, mut block, mut next_register) = (Vec::new(), members[0], *registers);
    let now = |latest: &BTreeMap<_, (_, Value)>, value: Value| {
        value.register().and_then(|it| latest.get(&it.index)).map_or(value, |known| known.1)
    };
    for _ in 0..MAX_BLOCKS {
        for original in &blocks[block].instructions {
            let operands = original.operands.iter().map(|&it| now(&latest, it)).collect();
            let mut copy = Instruction { result: None, op: original.op, operands };
            let folded = original.result.and_then(|result| fold(&copy, result.scalar));
            if let Some(result) = original.result {
                let fresh = Register { index: next_register, ..result };
                (copy.result, next_register) = (Some(fresh), next_register + 1);
                latest.insert(result.index, (result, folded.unwrap_or(Value::Register(fresh))));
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
            let finals = assigned.filter_map(|result| latest.remove(&result.index));
            instructions.extend(finals.map(|(register, value)| Instruction::copy(register, value)));
            *registers = next_register;
            return Some(Block { instructions, exit: Exit::jump(block) });
        }
    }
    None
}

/// The result of an instruction of the kinds that count and index, if its operands are known.
fn fold(instruction: &Instruction, result: Scalar) -> Option<Value> {
    use Value::{Address, Constant};
    // Counters are small, and between small numbers signedness makes no difference.
    let is_small =
        |it: &Value| !matches!(it, Constant(scalar, bits) if *bits > 127 || scalar.is_float());
    let bits = match (instruction.op, &instruction.operands[..]) {
        (
            Op::Pure("element", _),
            &[Address(object, at), Constant(_, index), Constant(_, stride)],
        ) => {
            return Some(Address(object, at.wrapping_add(index.wrapping_mul(stride))));
        }
        (Op::Pure("bit_and", _), &[Constant(_, a), Constant(_, b)]) => a & b,
        (_, operands) if result.is_float() || !operands.iter().all(is_small) => return None,
        (Op::Copy | Op::Phi | Op::Pure("as_signed", _), &[Constant(_, a)]) => a,
        (Op::Pure(name, _), &[Constant(_, a), Constant(_, b)]) => match name {
            "add" | "s_add" => a + b,
            "less" | "s_less" => (a < b).into(),
            "equal" => (a == b).into(),
            _ => return None,
        },
        _ => return None,
    };
    Some(Constant(result, bits & result.ones()))
}
