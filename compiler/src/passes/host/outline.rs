//! Moves parts of very long functions into functions of their own.
//!
//! A C compiler's time grows much faster than the size of one function, but only in step with
//! their number. A part is a run of blocks with one way in. It takes what it reads as parameters,
//! stores what is read after it in a private variable, and returns the number of its way out.

use std::collections::HashMap;
use std::mem;
use std::ops::Range;

use crate::ir::graph::predecessors;
use crate::ir::{
    Access, Block, BlockId, Exit, Function, FunctionId, IndexVec, Instruction, Layout, Next,
    Object, Op, Program, Register, RegisterId, Scalar, Space, Value, index_vec,
};
use crate::passes::blocks::{reached, rearrange};
use crate::passes::launch::rebase;
use crate::passes::loops::Loops;

/// Code of this [weight](Block::weight) between two collectives is left whole, to be vectorised.
const WHOLE_WEIGHT: usize = 4000;
/// The weights of a part.
const PART_WEIGHT: Range<usize> = 50..500;

/// Each value that a part hands back has a word of its own.
const WORD: Access = Access { space: Space::Private, align_log: 3, volatile: false };

pub(super) fn long_runs(program: &mut Program) {
    let (first, mut parts) = (program.functions.next_idx(), Vec::new());
    for function in program.bodies_mut().filter(|it| it.weight() > WHOLE_WEIGHT) {
        Loops::find(&function.blocks).nest(&mut function.blocks);
        split_long_blocks(function);
        let uses = Uses::find(function);
        for run in runs(function) {
            parts.push(Part::cut(function, run, &uses, first + parts.len()));
        }
        let mut order = reached(&function.blocks);
        order.sort();
        rearrange(&mut function.blocks, &order);
    }
    program.functions.extend(parts);
}

fn split_long_blocks(function: &mut Function) {
    let (length, mut order) = (PART_WEIGHT.end / 2, Vec::new());
    for mut id in function.blocks.indices() {
        order.push(id);
        if function.blocks[id].instructions.len() > length {
            let Block { instructions, exit } = mem::take(&mut function.blocks[id]);
            for piece in instructions.chunks(length) {
                let next = function
                    .blocks
                    .push(Block { instructions: piece.into(), exit: Exit::default() });
                function.blocks[id].exit = Exit::jump(next);
                order.push(next);
                id = next;
            }
            function.blocks[id].exit = exit;
        }
    }
    rearrange(&mut function.blocks, &order);
}

/// The runs of blocks to move.
fn runs(function: &Function) -> Vec<Range<BlockId>> {
    let (blocks, predecessors) = (&function.blocks, predecessors(&function.blocks));
    let can_move = |id: BlockId| {
        let Block { instructions, exit } = &blocks[id];
        let returns_value = exit.default == Next::Return && exit.value.is_some();
        id != BlockId::ENTRY
            && !returns_value
            && !instructions.iter().any(|it| it.op.belongs_in_kernel())
    };
    let (ids, mut runs) = (Vec::from_iter(blocks.indices()), Vec::new());
    let is_one_stretch = |a: &BlockId, b: &BlockId| {
        [a, b].iter().all(|&&id| !blocks[id].instructions.iter().any(Instruction::is_collective))
    };
    for mut rest in ids.chunk_by(is_one_stretch) {
        if rest.iter().map(|&id| blocks[id].weight()).sum::<usize>() <= WHOLE_WEIGHT {
            continue;
        }
        while let [start, ..] = *rest {
            // A run can end once every block that jumps into it, past its start, is inside.
            let (mut weight, mut last_source, mut length) = (0, start, None);
            for (count, &id) in (1..).zip(rest) {
                let sources = if id == start { &[][..] } else { &predecessors[id] };
                weight += blocks[id].weight().max(1);
                if weight >= PART_WEIGHT.end
                    || !can_move(id)
                    || sources.iter().any(|&it| it < start)
                {
                    break;
                }
                last_source = sources.iter().copied().fold(last_source, Ord::max);
                if last_source <= id && weight >= PART_WEIGHT.start {
                    length = Some(count);
                }
            }
            runs.extend(length.map(|length| start..start + length));
            rest = &rest[length.unwrap_or(1)..];
        }
    }
    runs
}

/// The first and the last block that read each register, and that assign it.
struct Uses {
    reads: IndexVec<RegisterId, Option<[BlockId; 2]>>,
    writes: IndexVec<RegisterId, Option<[BlockId; 2]>>,
}

impl Uses {
    fn find(function: &Function) -> Self {
        let [mut reads, mut writes]: [IndexVec<RegisterId, _>; 2] =
            [(); 2].map(|()| index_vec![None; function.registers.len()]);
        function.parameters.iter().for_each(|it| writes[it.id] = Some([BlockId::ENTRY; 2]));
        for (id, block) in function.blocks.iter_enumerated() {
            for read in block.operands().filter_map(Value::register) {
                reads[read.id].get_or_insert([id; 2])[1] = id;
            }
            for written in block.instructions.iter().filter_map(|it| it.result) {
                writes[written.id].get_or_insert([id; 2])[1] = id;
            }
        }
        Self { reads, writes }
    }
}

struct Part<'f> {
    caller: &'f mut Function,
    uses: &'f Uses,
    run: Range<BlockId>,
    function: Function,
    /// The part's register for each of the caller's.
    registers: HashMap<RegisterId, Register>,
    /// The parameters that hold the addresses of the caller's objects.
    bases: HashMap<Object, Register>,
    /// What the caller does before the call, and what it passes.
    before: Vec<Instruction>,
    arguments: Vec<Value>,
    /// The variable that results go through, and each one's offset in it.
    frame: Object,
    results: Vec<Register>,
    offsets: HashMap<RegisterId, u64>,
    ways_out: Vec<Next>,
}

impl<'f> Part<'f> {
    /// Replaces `run` with a call to `id`, and returns the function for that.
    fn cut(
        caller: &'f mut Function,
        run: Range<BlockId>,
        uses: &'f Uses,
        id: FunctionId,
    ) -> Function {
        let mut function =
            Function { result: Some(Scalar::U32), stays_apart: true, ..Function::default() };
        function.blocks.push(Block::ending(Exit::jump(BlockId::ENTRY + 1)));
        let frame = Object::Private(caller.variables.push(Layout { size: 0, align: WORD.align() }));
        let (registers, bases, before, arguments, results, offsets, ways_out) = Default::default();
        let mut part = Self {
            caller,
            uses,
            run: run.clone(),
            function,
            registers,
            bases,
            before,
            arguments,
            frame,
            results,
            offsets,
            ways_out,
        };
        for id in run.start.index()..run.end.index() {
            let block = mem::replace(&mut part.caller.blocks[id], Block::ending(Exit::HALT));
            let block = part.block(block);
            part.function.blocks.push(block);
        }
        for number in 0..part.ways_out.len() {
            part.function
                .blocks
                .push(Block::ending(Exit::returning(Some(Value::u32(number as u32)))));
        }
        rebase(&mut part.function, &part.bases);
        part.call(id)
    }

    fn is_outside(&self, span: Option<[BlockId; 2]>) -> bool {
        span.is_some_and(|ends| !ends.iter().all(|block| self.run.contains(block)))
    }

    fn block(&mut self, Block { instructions, mut exit }: Block) -> Block {
        let mut moved = Vec::new();
        for mut instruction in instructions {
            let (result, is_phi) = (instruction.result, instruction.op == Op::Phi);
            if let Some(input) = instruction.phi_input() {
                self.take_phi_input(input);
            }
            instruction.operands.iter_mut().for_each(|it| *it = self.value(*it, is_phi));
            instruction.result = result.map(|it| self.register(it));
            // A phi's input cannot be read, so what is copied to it is stored instead.
            let copied =
                instruction.operands.first().copied().filter(|_| instruction.op == Op::Copy);
            let copied = copied.filter(|it| Some(it.scalar()) == result.map(|it| it.scalar));
            let value = copied.or(instruction.result.map(Value::from));
            moved.push(instruction);
            if let Some((result, value)) =
                result.zip(value).filter(|it| self.is_outside(self.uses.reads[it.0.id]))
            {
                let slot = self.slot(result);
                moved.push(Instruction::new(
                    None,
                    Op::Store(WORD),
                    &[self.value(slot, false), value],
                ));
            }
        }
        exit.value = exit.value.map(|it| self.value(it, false));
        exit.cases.iter_mut().for_each(|case| case.1 = self.target(Next::Block(case.1)));
        exit.default = Next::Block(self.target(exit.default));
        Block { instructions: moved, exit }
    }

    fn register(&mut self, theirs: Register) -> Register {
        *self
            .registers
            .entry(theirs.id)
            .or_insert_with(|| self.function.new_register(theirs.scalar))
    }

    fn parameter(&mut self, argument: Value) -> Register {
        self.arguments.push(argument);
        self.function.new_parameter(argument.scalar())
    }

    /// What the input of one of the caller's phis holds before the call.
    fn read_before(&mut self, input: Register) -> Value {
        let value = self.caller.new_register(input.scalar);
        self.before.push(Instruction::new(Some(value), Op::Phi, &[input.into()]));
        value.into()
    }

    fn take_phi_input(&mut self, input: Register) {
        if self.is_outside(self.uses.writes[input.id]) {
            let argument = self.read_before(input);
            let copy = Instruction::copy(self.register(input), self.parameter(argument).into());
            self.function.blocks[BlockId::ENTRY].instructions.push(copy);
        }
    }

    fn value(&mut self, value: Value, is_phi_input: bool) -> Value {
        match value {
            Value::Register(it) => {
                let is_new = !is_phi_input && !self.registers.contains_key(&it.id);
                if is_new && self.is_outside(self.uses.writes[it.id]) {
                    let parameter = self.parameter(value);
                    self.registers.insert(it.id, parameter);
                }
                return self.register(it).into();
            }
            Value::Address(object @ (Object::Private(_) | Object::Argument(_)), _)
                if !self.bases.contains_key(&object) =>
            {
                let parameter = self.parameter(Value::Address(object, 0));
                self.bases.insert(object, parameter);
            }
            _ => {}
        }
        value
    }

    /// Where `result` is handed back.
    fn slot(&mut self, result: Register) -> Value {
        let next = WORD.align() * self.results.len() as u64;
        let slot = Value::Address(self.frame, *self.offsets.entry(result.id).or_insert(next));
        if self.offsets.len() > self.results.len() {
            self.results.push(result);
            // The part may leave a phi's input as it was.
            if self.is_outside(self.uses.writes[result.id]) {
                let old = self.read_before(result);
                self.before.push(Instruction::new(None, Op::Store(WORD), &[slot, old]));
            }
        }
        slot
    }

    /// The part's block for a place that its code goes to. Those that leave come after the run.
    fn target(&mut self, next: Next) -> BlockId {
        match next {
            Next::Block(block) if self.run.contains(&block) => block - self.run.start + 1,
            _ => {
                let known = self.ways_out.iter().position(|&way| way == next);
                self.ways_out.extend(known.is_none().then_some(next));
                self.run.end - self.run.start + 1 + known.unwrap_or(self.ways_out.len() - 1)
            }
        }
    }

    fn call(self, id: FunctionId) -> Function {
        let Self { caller, mut before, .. } = self;
        if let Object::Private(frame) = self.frame {
            caller.variables[frame].size = WORD.align() * self.results.len() as u64;
        }
        let way = caller.new_register(Scalar::U32);
        before.push(Instruction::new(Some(way), Op::Call(id), &self.arguments));
        for result in self.results {
            let (value, slot) = (
                caller.new_register(result.scalar),
                Value::Address(self.frame, self.offsets[&result.id]),
            );
            before.push(Instruction::new(Some(value), Op::Load(WORD), &[slot]));
            before.push(Instruction::copy(result, value.into()));
        }
        let block = |default| match default {
            Next::Block(block) => block,
            _ => caller.blocks.push(Block::ending(Exit { default, ..Exit::default() })),
        };
        let mut cases = Vec::from_iter((0..).zip(self.ways_out.into_iter().map(block)));
        // A part with no way out never returns.
        let default = cases.pop().map_or(Next::Halt, |case| Next::Block(case.1));
        let exit = Exit { value: (!cases.is_empty()).then_some(way.into()), cases, default };
        caller.blocks[self.run.start] = Block { instructions: before, exit };
        self.function
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{assert_prints, parse, verify};

    #[test]
    fn a_part_takes_its_inputs_and_hands_back_its_results_and_its_way_out() {
        let mut program = parse(
            "function0(v0: u32) -> u32 {
             block0:
               v1: u32 = copy 0:u32
               goto block1
             block1:
               v2: u32 = phi v1
               v3: u32 = add v2, v0
               v1: u32 = copy v3
               switch v3, 1 block1, 2 block2, else block3
             block2:
               halt
             block3:
               return v3
             }",
        );
        let (caller, run) = (&mut program.functions[0], BlockId::new(1)..BlockId::new(3));
        let part = Part::cut(caller, run, &Uses::find(caller), 1.into());
        program.functions.push(part);
        let expected = "
            function0(v0: u32) -> u32 {
              private0: 8 align 8
            block0:
              v1: u32 = copy 0:u32
              goto block1
            block1:
              v4: u32 = phi v1
              v5: u32 = call.function1 v4, v0, private0
              v6: u32 = load.private.8 private0
              v3: u32 = copy v6
              switch v5, 0 block3, else block4
            block2:
              halt
            block3:
              return v3
            block4:
              halt
            }
            function1(v1: u32, v3: u32, v5: ptr) -> u32 apart {
            block0:
              v6: ptr = element v5, 0:u64, 1:u64
              v0: u32 = copy v1
              goto block1
            block1:
              v2: u32 = phi v0
              v4: u32 = add v2, v3
              store.private.8 v6, v4
              v0: u32 = copy v4
              switch v4, 1 block1, 2 block2, else block3
            block2:
              goto block4
            block3:
              return 0:u32
            block4:
              return 1:u32
            }";
        assert_prints(&program, expected);
    }

    #[test]
    fn no_function_stays_long() {
        let steps: String =
            (0..10_000).map(|it| format!("v{}: u32 = negate v{it}\n", it + 1)).collect();
        let mut program =
            parse(&format!("function0(v0: u32) -> u32 {{\nblock0:\n{steps}return v10000\n}}"));
        long_runs(&mut program);
        assert_eq!(verify::check(&program), Ok(()));
        assert!(program.functions.iter().all(|it| it.weight() < 2 * PART_WEIGHT.end));
    }
}
