//! Lets registers that are copied to each other share one per-item array.
//!
//! A value that goes round a loop with a barrier in it would otherwise be moved from array to
//! array on every trip, which a C compiler cannot undo.

use std::collections::HashSet;

use super::plan::Storage;
use crate::ir::{Function, Instruction, Value};

/// Each attempt walks the whole kernel, so a larger kernel gets fewer of them.
const MAX_WORK: usize = 1 << 17;

pub(super) fn arrays(kernel: &Function, storage: &mut [Storage]) {
    // A collective reads one work-item's element while it writes another's.
    let collectives = kernel.instructions().filter(|it| it.collective().is_some());
    let staged: HashSet<_> = collectives.flat_map(Instruction::registers).collect();
    let array = |storage: &[Storage], register: usize| {
        storage[register].array().filter(|_| !staged.contains(&register))
    };
    let mut attempts = MAX_WORK / kernel.size();
    for (to, from) in kernel.instructions().filter_map(Instruction::as_move) {
        if let (Some(kept), Some(given_up)) = (array(storage, to), array(storage, from))
            && kept != given_up
            && attempts > 0
        {
            attempts -= 1;
            if !interfere(kernel, storage, [kept, given_up]) {
                let users = storage.iter_mut().filter(|it| it.array() == Some(given_up));
                users.for_each(|it| *it = Storage::Array(kept));
            }
        }
    }
}

/// Whether one array gets a new value while that of the other is still needed.
fn interfere(kernel: &Function, storage: &[Storage], arrays: [usize; 2]) -> bool {
    // Sets of the two arrays are masks of two bits.
    let mask = |register: usize| {
        arrays
            .iter()
            .position(|&it| storage[register].array() == Some(it))
            .map_or(0u8, |at| 1 << at)
    };
    let read = |value: &Value| value.register().map_or(0, |it| mask(it.index));
    let mut predecessors = vec![Vec::new(); kernel.blocks.len()];
    for (number, block) in kernel.blocks.iter().enumerate() {
        block.exit.successors().for_each(|next| predecessors[next].push(number));
    }

    let mut live_after = vec![0; kernel.blocks.len()];
    let mut pending = Vec::from_iter(0..kernel.blocks.len());
    while let Some(number) = pending.pop() {
        let block = &kernel.blocks[number];
        let mut live = live_after[number] | block.exit.value.as_ref().map_or(0, read);
        for instruction in block.instructions.iter().rev() {
            let written = instruction.result.map_or(0, |it| mask(it.index));
            let used = instruction.operands.iter().fold(0, |all, it| all | read(it));
            let is_between_them = used != 0 && instruction.as_move().is_some();
            if written != 0 && live & !written != 0 && !is_between_them {
                return true;
            }
            live = live & !written | used;
        }
        for &before in &predecessors[number] {
            if live & !live_after[before] != 0 {
                live_after[before] |= live;
                pending.push(before);
            }
        }
    }
    false
}
