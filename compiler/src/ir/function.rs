//! Instructions, blocks and functions.

use std::collections::BTreeMap;

use super::*;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Instruction {
    pub result: Option<Register>,
    pub op: Op,
    pub operands: Vec<Value>,
    pub licence: Licence,
    pub line: Option<Line>,
}

impl Instruction {
    pub fn new(result: Option<Register>, op: Op, operands: &[Value]) -> Self {
        Self { result, op, operands: operands.into(), licence: Licence::empty(), line: None }
    }

    pub fn copy(result: Register, value: Value) -> Self {
        Self::new(Some(result), Op::Copy, &[value])
    }

    /// The type that it is done at, if its row has a [`Class::T`].
    pub fn at(&self) -> Option<Scalar> {
        let row = self.op.row();
        match row.operands.iter().position(|&class| class == Class::T) {
            Some(place) => Some(self.operands.get(place)?.scalar()),
            None => self.result.filter(|_| row.result == Some(Class::T)).map(|it| it.scalar),
        }
    }

    /// The registers that it reads.
    pub fn reads(&self) -> impl Iterator<Item = RegisterId> {
        self.operands.iter().filter_map(|operand| Some(operand.register()?.id))
    }

    /// The registers that it reads and writes.
    pub fn registers(&self) -> impl Iterator<Item = RegisterId> {
        self.reads().chain(self.result.map(|result| result.id))
    }

    /// Its result and its operand, if it only moves a register unchanged.
    pub fn as_move(&self) -> Option<(RegisterId, RegisterId)> {
        let (to, from) = (self.result?, self.operands.first()?.register()?);
        (matches!(self.op, Op::Copy | Op::Phi) && to.scalar == from.scalar)
            .then_some((to.id, from.id))
    }

    /// The register that a phi reads.
    pub fn phi_input(&self) -> Option<Register> {
        self.operands.first().filter(|_| self.op == Op::Phi)?.register()
    }

    /// Whether it is a load, other than of an argument.
    pub fn loads_changing_memory(&self) -> bool {
        matches!(self.op, Op::Load(_))
            && !matches!(self.operands[0], Value::Address(Object::Argument(_), _))
    }

    pub fn is_collective(&self) -> bool {
        self.op.effect() == Effect::Meets
    }

    pub fn callee(&self) -> Option<FunctionId> {
        if let Op::Call(callee) = self.op { Some(callee) } else { None }
    }
}

/// How a block ends. It jumps to the first case that equals `value`, or else to `default`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Exit {
    /// What is compared, or what is returned.
    pub value: Option<Value>,
    pub cases: Vec<(u64, BlockId)>,
    pub default: Next,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Next {
    Block(BlockId),
    #[default]
    Return,
    /// Ends the work-item, however deep the calls.
    Halt,
}

impl Exit {
    pub const HALT: Self = Self { value: None, cases: Vec::new(), default: Next::Halt };

    pub fn jump(block: BlockId) -> Self {
        Self { default: Next::Block(block), ..Self::default() }
    }

    pub fn branch(flag: Value, yes: BlockId, no: BlockId) -> Self {
        Self { value: Some(flag), cases: vec![(1, yes)], default: Next::Block(no) }
    }

    pub fn returning(value: Option<Value>) -> Self {
        Self { value, ..Self::default() }
    }

    /// Where it goes when its value is `bits`.
    pub fn taken(&self, bits: u64) -> Next {
        self.cases
            .iter()
            .find(|case| case.0 == bits)
            .map_or(self.default, |case| Next::Block(case.1))
    }

    /// The block that it jumps to, if it has no choice.
    pub fn only_successor(&self) -> Option<BlockId> {
        self.successors().next().filter(|_| self.cases.is_empty())
    }

    pub fn successors(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        let default = if let Next::Block(block) = self.default { Some(block) } else { None };
        self.cases.iter().map(|&(_, block)| block).chain(default)
    }

    pub fn successors_mut(&mut self) -> impl Iterator<Item = &mut BlockId> {
        let default = if let Next::Block(block) = &mut self.default { Some(block) } else { None };
        self.cases.iter_mut().map(|(_, block)| block).chain(default)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Block {
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
}

impl Block {
    /// A block that only leaves.
    pub fn ending(exit: Exit) -> Self {
        Self { instructions: Vec::new(), exit }
    }

    pub fn operands(&self) -> impl Iterator<Item = Value> {
        self.instructions.iter().flat_map(|it| &it.operands).chain(&self.exit.value).copied()
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.instructions.iter_mut().flat_map(|it| &mut it.operands).chain(&mut self.exit.value)
    }

    /// A measure of the time that an optimiser takes over it. Branches cost it most.
    pub fn weight(&self) -> usize {
        self.instructions.len() + 4 * self.exit.successors().count()
    }
}

pub(crate) type Blocks = IndexVec<BlockId, Block>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Function {
    pub parameters: Vec<Register>,
    pub result: Option<Scalar>,
    /// The type of each register.
    pub registers: IndexVec<RegisterId, Scalar>,
    /// Private memory.
    pub variables: IndexVec<VariableId, Layout>,
    /// Nothing jumps to the first, which is the entry.
    pub blocks: Blocks,
    /// It stands for a call through a pointer, and calls whichever function that points to.
    pub dispatches: bool,
    /// Inlining it would make its callers too large to compile quickly.
    pub stays_apart: bool,
    /// Why it has no blocks. It fails only the kernels that reach it.
    pub failure: Option<TranslateError>,
}

impl Function {
    pub fn new_register(&mut self, scalar: Scalar) -> Register {
        Register { id: self.registers.push(scalar), scalar }
    }

    pub fn new_parameter(&mut self, scalar: Scalar) -> Register {
        let register = self.new_register(scalar);
        self.parameters.push(register);
        register
    }

    pub fn new_variable(&mut self, layout: Layout) -> Value {
        Value::Address(Object::Private(self.variables.push(layout)), 0)
    }

    pub fn new_block(&mut self) -> BlockId {
        self.blocks.push(Block::default())
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    pub fn instructions_mut(&mut self) -> impl Iterator<Item = &mut Instruction> {
        self.blocks.iter_mut().flat_map(|block| &mut block.instructions)
    }

    pub fn ops(&self) -> impl Iterator<Item = Op> {
        self.instructions().map(|instruction| instruction.op)
    }

    pub fn operands(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(Block::operands)
    }

    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.instructions().filter_map(Instruction::callee)
    }

    /// Who takes part in each collective.
    pub fn collectives(&self) -> impl Iterator<Item = Members> {
        self.ops().filter_map(Op::members)
    }

    pub fn halts(&self) -> bool {
        self.blocks.iter().any(|block| block.exit.default == Next::Halt)
    }

    /// The variables that are in use.
    pub fn used_variables(&self) -> BTreeMap<VariableId, Layout> {
        let variable = |value| match value {
            Value::Address(Object::Private(id), _) => Some((id, self.variables[id])),
            _ => None,
        };
        self.operands().filter_map(variable).collect()
    }

    /// A measure of the work that it takes to copy or write it.
    pub fn size(&self) -> usize {
        self.blocks.len() + self.registers.len() + self.variables.len() + self.operands().count()
    }

    /// See [`Block::weight`].
    pub fn weight(&self) -> usize {
        self.blocks.iter().map(Block::weight).sum()
    }
}
