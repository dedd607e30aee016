//! Decides how each register is kept in and between the loops over work-items.

use super::coalesce;
use super::plan::{Course, Stage, Step, Storage};
use super::uniformity::Uniformity;
use crate::ir::{Function, Instruction, Op, Query, Scalar, Value};

/// Routines that cost less to repeat than to store. Repeating them also shows the C compiler
/// that an address moves in step with the work-item, which a load from an array would hide.
const CHEAP: &str = "add as_signed assume_aligned assume_global at_least at_most bit_and bit_or \
    choose element equal greater invert less mul s_add s_at_least s_at_most s_greater s_less s_mul \
    s_shift_right s_sub shift_left sub u_shift_right unequal";
/// The most instructions that are repeated for one use.
const MAX_REPEATED: usize = 16;
/// A longer stride is no better than a gather.
const MAX_STEP: u64 = 16;

/// A value that needs only the work-item's position and uniform values.
#[derive(Clone, Copy)]
struct Formula<'k> {
    instruction: &'k Instruction,
    cost: usize,
    /// How much it grows from one work-item of a run to the next, if that is fixed.
    step: Option<u64>,
    course: Option<Course>,
}

pub(super) fn assign(kernel: &Function, stages: &[Stage], uniformity: &Uniformity) -> Vec<Storage> {
    let mut storage = vec![Storage::Variable; kernel.registers];
    for collective in kernel.instructions().filter(|it| it.collective().is_some()) {
        collective.registers().for_each(|register| storage[register] = Storage::Array(register));
    }
    let formulas = formulas(kernel, uniformity, &storage);
    let mut pending = crossing(kernel, stages);
    pending.extend(
        (0..kernel.registers).filter(|&it| formulas[it].is_some_and(|it| it.course.is_some())),
    );
    while let Some(register) = pending.pop() {
        if uniformity.varying[register] && matches!(storage[register], Storage::Variable) {
            storage[register] = formulas[register].map_or(Storage::Array(register), |formula| {
                pending.extend(formula.instruction.registers());
                match formula.course {
                    Some(course) => Storage::PerRun(formula.instruction.clone(), course),
                    None => Storage::Repeated(formula.instruction.clone()),
                }
            });
        }
    }
    coalesce::arrays(kernel, &mut storage);
    storage
}

/// The registers that appear in more than one uninterrupted stretch of a work-item's code.
fn crossing(kernel: &Function, stages: &[Stage]) -> Vec<usize> {
    let (mut homes, mut stretch, mut crossing) = (vec![None; kernel.registers], 0, Vec::new());
    let mut see = |register: usize, stretch: usize| {
        if *homes[register].get_or_insert(stretch) != stretch {
            crossing.push(register);
        }
    };
    for step in stages.iter().flat_map(|stage| &stage.steps) {
        let Step::Each(blocks) = step else { continue };
        let mut instructions = blocks.iter().flat_map(|block| &block.instructions);
        let is_resumable = instructions.any(|it| it.collective().is_some());
        stretch += 1;
        for block in blocks {
            stretch += usize::from(is_resumable);
            for instruction in &block.instructions {
                stretch += usize::from(instruction.collective().is_some());
                instruction.registers().for_each(|register| see(register, stretch));
            }
            block.exit.value.and_then(Value::register).inspect(|it| see(it.index, stretch));
        }
    }
    crossing
}

fn formulas<'k>(
    kernel: &'k Function,
    uniformity: &Uniformity,
    storage: &[Storage],
) -> Vec<Option<Formula<'k>>> {
    let mut assignments = vec![0; kernel.registers];
    kernel.instructions().filter_map(|it| it.result).for_each(|it| assignments[it.index] += 1);
    let mut found: Vec<Option<Formula<'k>>> = vec![None; kernel.registers];
    for instruction in kernel.instructions() {
        let Some(result) = instruction.result.filter(|it| uniformity.varying[it.index]) else {
            continue;
        };
        let is_cheap = match instruction.op {
            Op::Pure(name, scalar) => !scalar.is_float() && CHEAP.split(' ').any(|it| it == name),
            op => matches!(op, Op::Copy | Op::Query(_)),
        };
        let cost_and_step = |operand: &Value| match operand.register() {
            Some(it) if uniformity.varying[it.index] => {
                found[it.index].map(|it| (it.cost, it.step))
            }
            _ => Some((0, (!uniformity.varies(*operand)).then_some(0))),
        };
        let operands = instruction.operands.iter().map(cost_and_step);
        if is_cheap
            && assignments[result.index] == 1
            && matches!(storage[result.index], Storage::Variable)
            && let Some((costs, steps)) = operands.collect::<Option<(Vec<_>, Vec<_>)>>()
            && let cost @ ..=MAX_REPEATED = 1 + costs.iter().sum::<usize>()
        {
            let (step, course) = step(instruction, result.scalar, &steps);
            // What is computed once a run is a variable by the time that it is used.
            let cost = if course.is_some() { 1 } else { cost };
            found[result.index] = Some(Formula { instruction, cost, step, course });
        }
    }
    found
}

/// A result's step, given those of the operands, and its course if it is worth a cut.
fn step(
    instruction: &Instruction,
    result: Scalar,
    steps: &[Option<u64>],
) -> (Option<u64>, Option<Course>) {
    const LOW_HALF: u64 = u32::MAX as u64;
    let first = instruction.operands.first().map(|it| it.scalar());
    let constant = instruction.operands.last().and_then(|it| it.constant());
    let widened = |step: u64, limit| match step {
        1..=MAX_STEP if result == Scalar::U64 => {
            (Some(step), Some(Course::Counter { step, limit }))
        }
        _ => (None, None),
    };
    let step = match (instruction.op, steps, constant) {
        (Op::Query(Query::GlobalId | Query::LocalId), _, Some(0))
        | (Op::Query(Query::Lane), ..) => 1,
        _ if steps.iter().all(|&step| step == Some(0)) => 0,
        (Op::Pure(..), &[Some(1), Some(0)] | &[Some(0), Some(1)], _) if result == Scalar::Bool => {
            return (Some(0), Some(Course::Steady { moving: usize::from(steps[1] == Some(1)) }));
        }
        (Op::Copy, &[Some(step)], _) if first == Some(Scalar::U64) && result.is_integer() => step,
        (Op::Copy, &[Some(step)], _) if first == Some(Scalar::U32) => {
            return widened(step, LOW_HALF);
        }
        (Op::Pure("as_signed", Scalar::U32), &[Some(step)], _) => {
            return widened(step, LOW_HALF >> 1);
        }
        // LLVM's ways of narrowing and widening again in one go.
        (Op::Pure("bit_and", _), &[Some(step), _], Some(LOW_HALF)) => {
            return widened(step, LOW_HALF);
        }
        (Op::Pure("s_shift_right", _), &[Some(step), _], Some(32)) if step & LOW_HALF == 0 => {
            return widened(step >> 32, LOW_HALF >> 1);
        }
        (Op::Pure("add" | "s_add", _), &[Some(a), Some(b)], _) => a.wrapping_add(b),
        (Op::Pure("sub" | "s_sub", _), &[Some(a), Some(b)], _) => a.wrapping_sub(b),
        (Op::Pure("mul" | "s_mul", _), &[Some(step), _], Some(factor)) => step.wrapping_mul(factor),
        (Op::Pure("shift_left", _), &[Some(step), _], Some(count @ ..64)) => step << count,
        _ => return (None, None),
    };
    (Some(step & result.ones()), None)
}
