//! Decides how each register gets from one loop over work-items to the next.

use super::item_loops::{Stage, Step};
use super::uniformity::Uniformity;
use crate::ir::{Function, Instruction, Op, Value};

/// Routines that cost less to repeat than to store. Repeating them also shows the C compiler
/// that an address moves in step with the work-item, which a load from an array would hide.
const CHEAP: [&str; 17] = [
    "add",
    "as_signed",
    "assume_aligned",
    "assume_global",
    "bit_and",
    "bit_or",
    "element",
    "equal",
    "less",
    "mul",
    "s_add",
    "s_less",
    "s_mul",
    "s_sub",
    "shift_left",
    "sub",
    "u_shift_right",
];
/// The most instructions that are repeated for one use.
const MAX_REPEATED: usize = 16;

#[derive(Clone)]
pub(crate) enum Storage {
    /// One C variable: it is uniform, or it lives within one trip through a loop.
    Variable,
    /// An array, with an element for each work-item.
    Array,
    /// None: this instruction is repeated wherever the result is used.
    Repeated(Instruction),
}

pub(super) fn assign(kernel: &Function, stages: &[Stage], uniformity: &Uniformity) -> Vec<Storage> {
    let mut storage = vec![Storage::Variable; kernel.registers];
    let mut exchanged = vec![false; kernel.registers];
    for collective in kernel.instructions().filter(|it| it.collective().is_some()) {
        for register in registers(collective) {
            (storage[register], exchanged[register]) = (Storage::Array, true);
        }
    }
    let repeatable = repeatable(kernel, uniformity, &exchanged);
    let mut pending = crossing(kernel, stages);
    while let Some(register) = pending.pop() {
        if uniformity.varying[register] && matches!(storage[register], Storage::Variable) {
            storage[register] = repeatable[register].map_or(Storage::Array, |instruction| {
                pending.extend(registers(instruction));
                Storage::Repeated(instruction.clone())
            });
        }
    }
    storage
}

fn registers(instruction: &Instruction) -> impl Iterator<Item = usize> {
    let operands = instruction.operands.iter().filter_map(|operand| operand.register());
    operands.chain(instruction.result).map(|register| register.index)
}

/// The registers that appear in more than one uninterrupted run of a work-item.
fn crossing(kernel: &Function, stages: &[Stage]) -> Vec<usize> {
    let (mut runs, mut run, mut crossing) = (vec![None; kernel.registers], 0, Vec::new());
    let mut see = |register: usize, run: usize| {
        if *runs[register].get_or_insert(run) != run {
            crossing.push(register);
        }
    };
    for step in stages.iter().flat_map(|stage| &stage.steps) {
        let Step::Each(blocks) = step else { continue };
        let mut instructions = blocks.iter().flat_map(|block| &block.instructions);
        let is_resumable = instructions.any(|it| it.collective().is_some());
        run += 1;
        for block in blocks {
            run += usize::from(is_resumable);
            for instruction in &block.instructions {
                run += usize::from(instruction.collective().is_some());
                registers(instruction).for_each(|register| see(register, run));
            }
            block.exit.value.and_then(Value::register).inspect(|it| see(it.index, run));
        }
    }
    crossing
}

/// For each register, the instruction that gives it, if that needs only the work-item's position
/// and uniform values.
fn repeatable<'k>(
    kernel: &'k Function,
    uniformity: &Uniformity,
    exchanged: &[bool],
) -> Vec<Option<&'k Instruction>> {
    let mut assignments = vec![0; kernel.registers];
    kernel.instructions().filter_map(|it| it.result).for_each(|it| assignments[it.index] += 1);
    let mut found = vec![None; kernel.registers];
    let mut costs = vec![None; kernel.registers];
    for instruction in kernel.instructions() {
        let is_cheap = match instruction.op {
            Op::Pure(name, scalar) => CHEAP.contains(&name) && !scalar.is_float(),
            op => matches!(op, Op::Copy | Op::Query(_)),
        };
        let Some(result) = instruction.result.map(|it| it.index) else { continue };
        if is_cheap && assignments[result] == 1 && !exchanged[result] {
            let operands = instruction.operands.iter().filter_map(|operand| operand.register());
            let mut varying = operands.filter(|operand| uniformity.varying[operand.index]);
            let cost = varying.try_fold(1, |sum, operand| Some(sum + costs[operand.index]?));
            costs[result] = cost.filter(|&cost: &usize| cost <= MAX_REPEATED);
            found[result] = costs[result].map(|_| instruction);
        }
    }
    found
}
