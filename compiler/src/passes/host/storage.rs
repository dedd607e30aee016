//! Decides how each register is kept in and between the loops over work-items.

use super::coalesce;
use super::plan::{Course, Stage, Step, Storage, Storages};
use crate::ir::{
    BlockId, Effect, Function, IndexVec, Instruction, Op, RegisterId, Scalar, Value, index_vec,
};
use crate::passes::uniformity::Uniformity;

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

pub(super) fn assign(
    kernel: &Function,
    stages: &IndexVec<BlockId, Stage>,
    uniformity: &Uniformity,
) -> Storages {
    let mut storage: Storages = index_vec![Storage::Variable; kernel.registers.len()];
    for collective in kernel.instructions().filter(|it| it.is_collective()) {
        collective.registers().for_each(|register| storage[register] = Storage::Array(register));
    }
    let formulas = formulas(kernel, uniformity, &storage);
    let mut pending = crossing(kernel, stages);
    pending.extend(
        kernel.registers.indices().filter(|&it| formulas[it].is_some_and(|it| it.course.is_some())),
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
fn crossing(kernel: &Function, stages: &IndexVec<BlockId, Stage>) -> Vec<RegisterId> {
    let mut homes: IndexVec<RegisterId, _> = index_vec![None; kernel.registers.len()];
    let (mut stretch, mut crossing) = (0, Vec::new());
    let mut see = |register: RegisterId, stretch: usize| {
        if *homes[register].get_or_insert(stretch) != stretch {
            crossing.push(register);
        }
    };
    for step in stages.iter().flat_map(|stage| &stage.steps) {
        let Step::Each(blocks) = step else { continue };
        let is_resumable = step.is_resumable();
        stretch += 1;
        for block in blocks {
            stretch += usize::from(is_resumable);
            for instruction in &block.instructions {
                stretch += usize::from(instruction.is_collective());
                instruction.registers().for_each(|register| see(register, stretch));
            }
            block.exit.value.and_then(Value::register).inspect(|it| see(it.id, stretch));
        }
    }
    crossing
}

fn formulas<'k>(
    kernel: &'k Function,
    uniformity: &Uniformity,
    storage: &Storages,
) -> IndexVec<RegisterId, Option<Formula<'k>>> {
    let mut assignments: IndexVec<RegisterId, _> = index_vec![0; kernel.registers.len()];
    kernel.instructions().filter_map(|it| it.result).for_each(|it| assignments[it.id] += 1);
    let mut found: IndexVec<RegisterId, Option<Formula<'k>>> =
        index_vec![None; kernel.registers.len()];
    for instruction in kernel.instructions() {
        let Some(result) = instruction.result.filter(|it| uniformity.varying[it.id]) else {
            continue;
        };
        // Repeating also shows the C compiler that an address moves in step with the work-item,
        // which a load from an array would hide.
        let is_cheap = instruction.op.asks()
            || instruction.op.effect() == Effect::Cheap
                && !instruction.at().is_some_and(Scalar::is_float);
        let cost_and_step = |operand: &Value| match operand.register() {
            Some(it) if uniformity.varying[it.id] => found[it.id].map(|it| (it.cost, it.step)),
            _ => Some((0, (!uniformity.varies(*operand)).then_some(0))),
        };
        let operands = instruction.operands.iter().map(cost_and_step);
        if is_cheap
            && assignments[result.id] == 1
            && matches!(storage[result.id], Storage::Variable)
            && let Some((costs, steps)) = operands.collect::<Option<(Vec<_>, Vec<_>)>>()
            && let cost @ ..=MAX_REPEATED = 1 + costs.iter().sum::<usize>()
        {
            let (step, course) = step(instruction, result.scalar, &steps);
            // What is computed once a run is a variable by the time that it is used.
            let cost = if course.is_some() { 1 } else { cost };
            found[result.id] = Some(Formula { instruction, cost, step, course });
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
        (Op::GlobalId | Op::LocalId, _, Some(0)) | (Op::LaneId, ..) => 1,
        _ if steps.iter().all(|&step| step == Some(0)) => 0,
        (_, &[Some(1), Some(0)] | &[Some(0), Some(1)], _) if result == Scalar::Bool => {
            return (Some(0), Some(Course::Steady { moving: usize::from(steps[1] == Some(1)) }));
        }
        (Op::Copy, &[Some(step)], _) if first == Some(Scalar::U64) && result.is_integer() => step,
        (Op::Copy, &[Some(step)], _) if first == Some(Scalar::U32) => {
            return widened(step, LOW_HALF);
        }
        (Op::AsSigned, &[Some(step)], _) if first == Some(Scalar::U32) => {
            return widened(step, LOW_HALF >> 1);
        }
        // LLVM's ways of narrowing and widening again in one go.
        (Op::BitAnd, &[Some(step), _], Some(LOW_HALF)) => {
            return widened(step, LOW_HALF);
        }
        (Op::SShiftRight, &[Some(step), _], Some(32)) if step & LOW_HALF == 0 => {
            return widened(step >> 32, LOW_HALF >> 1);
        }
        (Op::Add | Op::SAdd, &[Some(a), Some(b)], _) => a.wrapping_add(b),
        (Op::Sub | Op::SSub, &[Some(a), Some(b)], _) => a.wrapping_sub(b),
        (Op::Mul | Op::SMul, &[Some(step), _], Some(factor)) => step.wrapping_mul(factor),
        (Op::ShiftLeft, &[Some(step), _], Some(count @ ..64)) => step << count,
        _ => return (None, None),
    };
    (Some(step & result.ones()), None)
}

#[test]
fn what_crosses_a_barrier_is_repeated_if_it_is_cheap_and_else_kept() {
    let mut program = crate::ir::parse(
        r#"local0: 4096 align 4
           kernel "k" {
           block0:
             v0: u64 = local_id 0:u32
             v1: u32 = copy v0
             v2: u64 = as_signed v1
             v3: ptr = element local0, v2, 4:u64
             v4: u32 = load.local.4 v3
             v5: u32 = negate v4
             barrier.work_group
             store.local.4 v3, v5
           }"#,
    );
    let storage = super::plan(&mut program.entries[0].body).storage;
    let counter = |it: &Storage| {
        matches!(it, Storage::PerRun(_, Course::Counter { step: 1, limit: 0x7fff_ffff }))
    };
    assert!(counter(&storage[2]) && matches!(storage[3], Storage::Repeated(_)), "{storage:?}");
    assert_eq!(storage.raw[4..], [Storage::Variable, Storage::Array(5.into())]);
}
