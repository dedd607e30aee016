//! Gives the functions that were not inlined what they need of the launch, as parameters.
//!
//! Afterwards only kernels ask about the launch, name local or shared memory, or halt.

use std::collections::{HashMap, HashSet};
use std::mem;

use super::calls::callees_first;
use crate::TranslateError;
use crate::ir::{
    Access, Block, BlockId, Exit, Function, FunctionId, IndexVec, Instruction, Layout, Next,
    Object, Op, Program, Register, Scalar, Space, Value,
};
use crate::limits::Budget;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need {
    /// A question, its axis if it has one, and the type of its answer.
    Answer(Op, Option<Value>, Scalar),
    Address(Object),
    /// The address of a word that is set once the work-item has halted.
    Halted,
}

const WORD: Access = Access { space: Space::Private, align_log: 2, volatile: false };

pub(super) fn pass_down(program: &mut Program, budget: &mut Budget) -> Result<(), TranslateError> {
    let mut needs: IndexVec<FunctionId, _> = program.functions.iter().map(own_needs).collect();
    let (order, mut changed) = (callees_first(program), needs.iter().any(|it| !it.is_empty()));
    while mem::take(&mut changed) {
        for &id in &order {
            let theirs = program.functions[id].callees().map(|callee| needs[callee].len());
            budget.spend(theirs.sum())?;
            let all =
                distinct(needs[id].iter().copied().chain(passed(&program.functions[id], &needs)));
            changed |= all.len() > mem::replace(&mut needs[id], all).len();
        }
    }
    for (function, own) in program.functions.iter_mut().zip(&needs) {
        let supply = receive(function, own);
        pass_on(function, &needs, &supply);
        if let Some(&halted) = supply.get(&Need::Halted) {
            return_instead_of_halting(function, halted);
        }
    }
    for entry in &mut program.entries {
        budget.spend(entry.body.callees().map(|callee| needs[callee].len()).sum())?;
        let wanted = distinct(passed(&entry.body, &needs));
        let supply = provide(&mut entry.body, &wanted);
        pass_on(&mut entry.body, &needs, &supply);
    }
    Ok(())
}

fn distinct(needs: impl Iterator<Item = Need>) -> Vec<Need> {
    let mut seen = HashSet::new();
    needs.filter(|&need| seen.insert(need)).collect()
}

fn question(instruction: &Instruction) -> Option<Need> {
    let answer = instruction.result.filter(|_| instruction.op.asks())?;
    Some(Need::Answer(instruction.op, instruction.operands.first().copied(), answer.scalar))
}

fn own_needs(function: &Function) -> Vec<Need> {
    let objects = function.operands().filter_map(Value::object);
    let placed = objects.filter(|it| matches!(it, Object::Local(_) | Object::Shared));
    let questions = function.instructions().filter_map(question);
    distinct(
        questions.chain(placed.map(Need::Address)).chain(function.halts().then_some(Need::Halted)),
    )
}

/// What the callees of `function` need.
fn passed(
    function: &Function,
    needs: &IndexVec<FunctionId, Vec<Need>>,
) -> impl Iterator<Item = Need> {
    function.callees().flat_map(|callee| &needs[callee]).copied()
}

/// Makes a function take its needs as parameters.
fn receive(function: &mut Function, needs: &[Need]) -> HashMap<Need, Value> {
    let (mut supply, mut bases) = (HashMap::new(), HashMap::new());
    for &need in needs {
        let scalar = if let Need::Answer(.., scalar) = need { scalar } else { Scalar::Pointer };
        let parameter = function.new_parameter(scalar);
        supply.insert(need, Value::from(parameter));
        if let Need::Address(object) = need {
            bases.insert(object, parameter);
        }
    }
    for instruction in function.instructions_mut() {
        if let Some(need) = question(instruction) {
            (instruction.op, instruction.operands) = (Op::Copy, vec![supply[&need]]);
        }
    }
    rebase(function, &bases);
    supply
}

/// Makes a kernel work out what its callees need, at its start.
fn provide(kernel: &mut Function, needs: &[Need]) -> HashMap<Need, Value> {
    let mut first = Vec::new();
    let provided = |&need| match need {
        Need::Answer(op, axis, scalar) => {
            let answer = kernel.new_register(scalar);
            first.push(Instruction::new(Some(answer), op, axis.as_slice()));
            (need, answer.into())
        }
        Need::Address(object) => (need, Value::Address(object, 0)),
        Need::Halted => {
            let word = kernel.new_variable(Layout { size: 4, align: 4 });
            first.push(Instruction::new(None, Op::Store(WORD), &[word, Value::u32(0)]));
            (need, word)
        }
    };
    let supply = needs.iter().map(provided).collect();
    kernel.blocks[BlockId::ENTRY].instructions.splice(..0, first);
    supply
}

/// Adds to each call what its callee needs, and halts after one that has.
fn pass_on(
    function: &mut Function,
    needs: &IndexVec<FunctionId, Vec<Need>>,
    supply: &HashMap<Need, Value>,
) {
    let mut order = Vec::new();
    for mut block in function.blocks.indices() {
        order.push(block);
        let Block { instructions, exit } = mem::take(&mut function.blocks[block]);
        for mut instruction in instructions {
            let theirs = instruction.callee().map_or(&[][..], |callee| &needs[callee]);
            instruction.operands.extend(theirs.iter().map(|need| supply[need]));
            function.blocks[block].instructions.push(instruction);
            if theirs.contains(&Need::Halted) {
                let word = function.new_register(Scalar::U32);
                let load = Instruction::new(Some(word), Op::Load(WORD), &[supply[&Need::Halted]]);
                let (halt, rest) =
                    (function.blocks.push(Block::ending(Exit::HALT)), function.new_block());
                function.blocks[block].instructions.push(load);
                function.blocks[block].exit = Exit::branch(word.into(), halt, rest);
                order.extend([halt, rest]);
                block = rest;
            }
        }
        function.blocks[block].exit = exit;
    }
    // The order of the blocks says where lanes meet again, so it must be kept.
    super::blocks::rearrange(&mut function.blocks, &order);
}

fn return_instead_of_halting(function: &mut Function, halted: Value) {
    for block in function.blocks.iter_mut().filter(|block| block.exit.default == Next::Halt) {
        block.instructions.push(Instruction::new(None, Op::Store(WORD), &[halted, Value::u32(1)]));
        block.exit = Exit::returning(function.result.map(|scalar| Value::Constant(scalar, 0)));
    }
}

/// Makes `function` reach each object of `bases` through the parameter that holds its address.
pub(super) fn rebase(function: &mut Function, bases: &HashMap<Object, Register>) {
    let Function { blocks, registers, .. } = function;
    let (mut first, mut known) = (Vec::new(), HashMap::new());
    for value in blocks.iter_mut().flat_map(Block::operands_mut) {
        if let Value::Address(object, offset) = *value
            && let Some(&base) = bases.get(&object)
        {
            let address = known.entry(*value).or_insert_with(|| {
                let address = Register { id: registers.push(base.scalar), ..base };
                let operands = [base.into(), Value::u64(offset), Value::u64(1)];
                first.push(Instruction::new(Some(address), Op::Element, &operands));
                address
            });
            *value = Value::Register(*address);
        }
    }
    blocks[BlockId::ENTRY].instructions.splice(..0, first);
}

#[test]
fn questions_addresses_and_halts_go_through_callers() {
    let mut program = crate::ir::parse(
        r#"
        local0: 8 align 4
        function0() {
        block0:
          v0: u32 = lane_id
          store.local.4 local0+4, v0
          halt
        }
        function1() {
        block0:
          call.function0
        }
        kernel "k" {
        block0:
          call.function1
        }"#,
    );
    pass_down(&mut program, &mut Budget::new(0)).unwrap();
    let expected = r#"
        local0: 8 align 4
        function0(v1: u32, v2: ptr, v3: ptr) {
        block0:
          v4: ptr = element v2, 4:u64, 1:u64
          v0: u32 = copy v1
          store.local.4 v4, v0
          store.private.4 v3, 1:u32
          return
        }
        function1(v0: u32, v1: ptr, v2: ptr) {
        block0:
          call.function0 v0, v1, v2
          v3: u32 = load.private.4 v2
          switch v3, 1 block1, else block2
        block1:
          store.private.4 v2, 1:u32
          return
        block2:
          return
        }
        kernel "k" {
          private0: 4 align 4
        block0:
          v0: u32 = lane_id
          store.private.4 private0, 0:u32
          call.function1 v0, local0, private0
          v1: u32 = load.private.4 private0
          switch v1, 1 block1, else block2
        block1:
          halt
        block2:
          return
        }"#;
    crate::ir::assert_prints(&program, expected);
}
