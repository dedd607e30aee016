//! Hands what a block stores in a private variable straight to the loads after it, through
//! copies too, and drops the variables that are then never read.
//!
//! A C compiler does the same, but cannot once a barrier has put the two into different loops.

use std::collections::BTreeMap;
use std::mem;

use crate::ir::{Function, IndexVec, Instruction, Object, Op, Value, VariableId, index_vec};

/// The largest copy that is followed. It is that of the widest vector.
const MAX_COPIED_BYTES: u64 = 128;

/// A variable, and an offset in it.
type Place = (VariableId, u64);

pub(super) fn private_stores(function: &mut Function) {
    let mut escapes: IndexVec<VariableId, _> = index_vec![false; function.variables.len()];
    for instruction in function.instructions() {
        let addresses = match instruction.op {
            Op::Load(_) | Op::Store(_) => 1,
            _ if private_copy(instruction).is_some() => 2,
            _ => 0,
        };
        let others = instruction.operands.iter().skip(addresses);
        others.filter_map(|&it| place(it)).for_each(|(variable, _)| escapes[variable] = true);
    }

    let mut read = Vec::from_iter(escapes.indices().filter(|&it| escapes[it]));
    let mut sources: IndexVec<VariableId, _> = index_vec![Vec::new(); escapes.len()];
    for block in &mut function.blocks {
        let mut known = Known::default();
        for instruction in &mut block.instructions {
            let Some(at) = instruction.operands.first().and_then(|&it| place(it)) else { continue };
            let copy = private_copy(instruction);
            sources[at.0].extend(copy.map(|((source, _), _)| source));
            match (instruction.result, copy) {
                _ if escapes[at.0] => {}
                (Some(result), _) => {
                    match known.0.get(&at).filter(|it| it.scalar() == result.scalar) {
                        Some(&value) => {
                            (instruction.op, instruction.operands) = (Op::Copy, vec![value])
                        }
                        None => read.push(at.0),
                    }
                }
                (None, Some((from, bytes))) => known.copy(at, from, bytes),
                (None, None) => known.store(at, instruction.operands[1]),
            }
        }
    }

    let mut is_read: IndexVec<VariableId, _> = index_vec![false; escapes.len()];
    while let Some(variable) = read.pop() {
        if !mem::replace(&mut is_read[variable], true) {
            read.extend(&sources[variable]);
        }
    }
    let is_wasted = |it: &Instruction| {
        matches!(it.op, Op::Store(_) | Op::CopyMemory(_))
            && place(it.operands[0]).is_some_and(|(variable, _)| !is_read[variable])
    };
    function.blocks.iter_mut().for_each(|block| block.instructions.retain(|it| !is_wasted(it)));
}

fn place(operand: Value) -> Option<Place> {
    if let Value::Address(Object::Private(variable), at) = operand {
        Some((variable, at))
    } else {
        None
    }
}

/// The source and size of a short copy between private variables.
fn private_copy(instruction: &Instruction) -> Option<(Place, u64)> {
    let (Op::CopyMemory(_), &[to, from, size]) = (instruction.op, &instruction.operands[..]) else {
        return None;
    };
    place(to).and(place(from)).zip(size.constant().filter(|&bytes| bytes <= MAX_COPIED_BYTES))
}

/// What the block has put in its variables so far.
#[derive(Default)]
struct Known(BTreeMap<Place, Value>);

impl Known {
    fn store(&mut self, at: Place, value: Value) {
        self.forget(at, value.scalar().bytes());
        self.0.insert(at, value);
    }

    fn copy(&mut self, to: Place, (source, start): Place, bytes: u64) {
        let inside = self.0.range((source, start)..(source, start.saturating_add(bytes)));
        let copied: Vec<_> = inside.map(|(&(_, at), &value)| (at - start, value)).collect();
        self.forget(to, bytes);
        for (offset, value) in copied {
            if offset + value.scalar().bytes() <= bytes {
                self.0.insert((to.0, to.1.wrapping_add(offset)), value);
            }
        }
    }

    fn forget(&mut self, (variable, at): Place, bytes: u64) {
        let near = (variable, at.saturating_sub(7))..(variable, at.saturating_add(bytes));
        let overlaps =
            |&(_, start): &Place, old: &mut Value| old.scalar().bytes() > at.saturating_sub(start);
        self.0.extract_if(near, overlaps).for_each(drop);
    }
}

#[test]
fn a_value_goes_through_a_copy_unless_it_was_partly_overwritten() {
    let text = |lines| {
        format!(
            "function0(v0: u32) {{\nprivate0: 8 align 4\nprivate1: 8 align 4\nblock0:\n{lines}\nreturn\n}}"
        )
    };
    let copied = "store.private.4 private0+4, v0
                  copy_memory.private.4.private.4 private1, private0, 8:u64";
    let load = "v1: u32 = load.private.4 private1+4";
    let forwarded = text("v1: u32 = copy v0".into());
    crate::passes::assert_turns(private_stores, &text(format!("{copied}\n{load}")), &forwarded);
    let spoilt = text(format!("{copied}\nstore.private.1 private1+7, 0:u8\n{load}"));
    crate::passes::assert_turns(private_stores, &spoilt, &spoilt);
}
