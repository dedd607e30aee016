//! Makes a function of each loop in a plan that has many.
//!
//! A C compiler's time grows faster than the number of loops in one function. And a kernel with
//! that many was mostly unrolled, so that its loops differ only in a few constants: those become
//! parameters, and the loop is compiled once.

use std::collections::{HashMap, HashSet};
use std::mem;

use super::plan::{Passed, Plan, Routine, Step, Storage, Storages};
use crate::ir::{Effect, IndexVec, Instruction, Object, Op, Register, RegisterId, Scalar, Value};

/// With no more loops than this, all stay in the kernel.
const INLINE_LOOPS: usize = 32;
/// How many routines are vectorised. That takes a C compiler about 20 ms for each.
const HOT_ROUTINES: usize = 48;

/// A step, as a call of a routine whose constants have been left out.
struct Use<'p> {
    step: &'p mut Step,
    passed: Vec<Passed>,
    constants: Vec<u64>,
    repeats: bool,
}

pub(super) fn gather(plan: &mut Plan) {
    let steps = plan.stages.iter().flat_map(|stage| &stage.steps);
    if steps.filter(|step| step.is_loop()).count() <= INLINE_LOOPS {
        return;
    }
    let (mut numbers, mut uses) = (HashMap::new(), Vec::<(Routine, Vec<Use<'_>>)>::new());
    for stage in &mut plan.stages {
        for step in stage.steps.iter_mut().filter(|step| step.is_loop()) {
            let (mut routine, passed) = Lifter::lift(step, &plan.storage);
            let constants = constants(&mut routine).map(mem::take).collect();
            let number = *numbers.entry(routine).or_insert_with_key(|routine| {
                uses.push((routine.clone(), Vec::new()));
                uses.len() - 1
            });
            uses[number].1.push(Use { step, passed, constants, repeats: stage.repeats });
        }
    }
    uses.sort_by_cached_key(|(routine, uses)| {
        let repeats = has_inner_loop(&routine.step) || uses.iter().any(|it| it.repeats);
        std::cmp::Reverse((repeats, uses.len()))
    });
    for (number, (mut routine, mut uses)) in uses.into_iter().enumerate() {
        fill_in_constants(&mut routine, &mut uses);
        uses.into_iter().for_each(|it| *it.step = Step::Call(number, it.passed));
        plan.routines.push(Routine { is_hot: number < HOT_ROUTINES, ..routine });
    }
}

fn has_inner_loop(step: &Step) -> bool {
    let Step::Each(blocks) = step else { return false };
    blocks.iter_enumerated().any(|(id, block)| block.exit.successors().any(|next| next <= id))
}

/// The operands of a routine that may differ between its uses at little cost.
fn variable_operands<'r>(
    step: &'r mut Step,
    storage: &'r mut Storages,
) -> impl Iterator<Item = &'r mut Value> {
    let written = match step {
        Step::Each(blocks) => &mut blocks.raw[..],
        _ => &mut [],
    };
    let formulas = storage.iter_mut().filter_map(|it| match it {
        Storage::Repeated(formula) | Storage::PerRun(formula, _) => Some(formula),
        _ => None,
    });
    let instructions = written.iter_mut().flat_map(|block| &mut block.instructions).chain(formulas);
    let operands = instructions.flat_map(|Instruction { op, operands, .. }| match op {
        Op::Element => &mut operands[1..2],
        Op::AssumeAligned => &mut [],
        Op::BitXor | Op::Mad | Op::Fma | Op::Store(_) | Op::Call(_) => &mut operands[..],
        _ if op.effect() == Effect::Cheap => &mut operands[..],
        _ => &mut [],
    });
    operands.filter(|operand| operand.constant().is_some())
}

fn constants(routine: &mut Routine) -> impl Iterator<Item = &mut u64> {
    variable_operands(&mut routine.step, &mut routine.storage)
        .filter_map(|it| if let Value::Constant(_, bits) = it { Some(bits) } else { None })
}

/// Puts back each constant that all uses agree on, and makes parameters of the others.
fn fill_in_constants(routine: &mut Routine, uses: &mut [Use<'_>]) {
    let Routine { parameters, registers, storage, step, .. } = routine;
    for (place, operand) in variable_operands(step, storage).enumerate() {
        let (scalar, first) = (operand.scalar(), uses[0].constants[place]);
        *operand = Value::Constant(scalar, first);
        if uses.iter().any(|it| it.constants[place] != first) {
            let parameter = Register { id: registers.push(scalar), scalar };
            parameters.push(parameter);
            *operand = parameter.into();
            for it in uses.iter_mut() {
                it.passed.push(Passed::Value(Value::Constant(scalar, it.constants[place])));
            }
        }
    }
    storage.resize(registers.len(), Storage::Variable);
}

/// Copies a step, and numbers its registers in the order in which they are met.
struct Lifter<'p> {
    outside: &'p Storages,
    assigned: HashSet<RegisterId>,
    known: HashMap<Value, Register>,
    registers: IndexVec<RegisterId, Scalar>,
    storage: Storages,
    parameters: Vec<(Register, Passed)>,
}

impl<'p> Lifter<'p> {
    fn lift(step: &Step, outside: &'p Storages) -> (Routine, Vec<Passed>) {
        let assigned = step.instructions().filter_map(|it| Some(it.result?.id)).collect();
        let (known, registers, storage, parameters) = Default::default();
        let mut lifter = Self { outside, assigned, known, registers, storage, parameters };
        let mut step = step.clone();
        match &mut step {
            Step::Each(blocks) => {
                for block in blocks {
                    block.instructions.retain(|it| Storage::is_written(outside, it));
                    block.instructions.iter_mut().for_each(|it| lifter.instruction(it));
                    block.exit.value = block.exit.value.map(|it| lifter.value(it));
                }
            }
            Step::Once(instruction) => lifter.instruction(instruction),
            Step::Call(..) => {}
        }
        let Self { registers, storage, parameters, .. } = lifter;
        let (parameters, passed) = parameters.into_iter().unzip();
        (Routine { parameters, registers, storage, step, is_hot: false }, passed)
    }

    fn instruction(&mut self, instruction: &mut Instruction) {
        instruction.operands.iter_mut().for_each(|it| *it = self.value(*it));
        instruction.result = instruction.result.and_then(|it| self.value(it.into()).register());
        // One routine stands for many lines.
        instruction.line = None;
    }

    fn value(&mut self, mut value: Value) -> Value {
        let (outside, scalar) = (self.outside, value.scalar());
        let kept = match value {
            Value::Constant(..) | Value::Address(Object::Private(_) | Object::Global(_), _) => {
                return value;
            }
            Value::Address(..) => &Storage::Variable,
            Value::Register(register) => &outside[register.id],
        };
        if let Some(id) = kept.array() {
            value = Register { id, scalar }.into();
        }
        if let Some(&known) = self.known.get(&value) {
            return known.into();
        }
        let register = Register { id: self.registers.push(scalar), scalar };
        self.known.insert(value, register);
        let mut kept = kept.clone();
        self.storage.push(Storage::Variable);
        match &mut kept {
            Storage::Variable
                if value.register().is_some_and(|it| self.assigned.contains(&it.id)) => {}
            Storage::Variable => self.parameters.push((register, Passed::Value(value))),
            Storage::Array(name) => {
                self.parameters.push((register, Passed::Array(mem::replace(name, register.id))));
            }
            Storage::Repeated(formula) | Storage::PerRun(formula, _) => self.instruction(formula),
        }
        self.storage[register.id] = kept;
        register.into()
    }
}

#[test]
fn loops_that_differ_only_in_constants_share_a_routine() {
    let step = |it: usize| {
        let [id, address] = [2 * it, 2 * it + 1];
        format!(
            "v{id}: u64 = local_id 0:u32
             v{address}: ptr = element local0, v{id}, 8:u64
             store.local.8 v{address}, {it}:u64
             barrier.work_group\n"
        )
    };
    let plan_of = |steps| {
        let steps: String = (0..steps).map(step).collect();
        let text = format!("local0: 8192 align 8\nkernel \"k\" {{\nblock0:\n{steps}}}");
        super::plan(&mut crate::ir::parse(&text).entries[0].body)
    };
    assert!(plan_of(INLINE_LOOPS).routines.is_empty());
    let plan = plan_of(100);
    assert_eq!(plan.routines.len(), 1);
    let local = Value::Address(Object::Local(0.into()), 0);
    let passed = [local, Value::u64(99)].map(Passed::Value);
    assert_eq!(plan.stages[0].steps[99], Step::Call(0, passed.into()));
}
