//! The intermediate form: blocks of instructions on scalars.
//!
//! Vectors and structs have been taken apart, and pointers have no pointee. What an operation
//! means is written in the preludes; here it has only a name and the facts that passes need.

use std::collections::BTreeMap;

use crate::KernelInterface;
pub(crate) use crate::scalar::Scalar;

/// Assigned once, except that the operand of an [`Op::Phi`] is assigned in each predecessor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Register {
    pub index: usize,
    pub scalar: Scalar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    Register(Register),
    Constant(Scalar, u64),
    /// A fixed number of bytes into an object.
    Address(Object, u64),
}

impl Value {
    pub const fn u32(value: u32) -> Self {
        Self::Constant(Scalar::U32, value as u64)
    }

    pub const fn u64(value: u64) -> Self {
        Self::Constant(Scalar::U64, value)
    }

    pub fn scalar(self) -> Scalar {
        match self {
            Self::Register(Register { scalar, .. }) | Self::Constant(scalar, _) => scalar,
            Self::Address(..) => Scalar::Pointer,
        }
    }

    pub fn register(self) -> Option<Register> {
        if let Self::Register(register) = self { Some(register) } else { None }
    }

    pub fn constant(self) -> Option<u64> {
        if let Self::Constant(_, bits) = self { Some(bits) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Object {
    /// In [`Program::globals`].
    Global(usize),
    /// The block of [`Globals`](crate::Globals).
    Shared,
    /// In [`Program::locals`].
    Local(usize),
    /// In [`Function::variables`].
    Private(usize),
    /// In [`Entry::arguments`]. It is never written.
    Argument(usize),
    /// Exists only during lowering, which turns loads from it into [`Query`]s.
    BuiltIn(spirv::BuiltIn),
}

/// What a work-item can ask about its launch. Those with dimensions take one as their operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Query {
    GlobalId,
    GlobalSize,
    GlobalOffset,
    Dimensions,
    LocalId,
    LocalSize,
    GroupId,
    GroupCount,
    SubGroupId,
    SubGroupSize,
    SubGroupWidth,
    Lane,
    LocalMemory,
    ReportBuffer,
    /// Whether the operand points into local memory.
    IsLocal,
    /// Whether the operand points into private memory.
    IsPrivate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    SubGroup,
    WorkGroup,
}

/// An operation that work-items do together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Collective {
    pub kind: CollectiveKind,
    pub scope: Scope,
    /// Every work-item of the scope takes part, rather than those that happen to be here.
    pub converged: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CollectiveKind {
    Barrier,
    /// Operands: a value, and the index of the work-item to take it from.
    Shuffle,
    /// Operand: a flag. The result has a bit for each lane.
    Ballot,
    /// Combines values with a routine. Operands: a value, the routine's identity, and the size
    /// of a cluster or 0.
    Combine(Combine, &'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Combine {
    Reduce,
    InclusiveScan,
    ExclusiveScan,
}

/// How a load or store reaches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Plain,
    Unaligned,
    Volatile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    /// Converts as a C cast does.
    Copy,
    /// Reads the register that the block's predecessors assign.
    Phi,
    /// A routine of the prelude, at a type, that only computes its result.
    Pure(&'static str, Scalar),
    /// A routine of the prelude, at a type, that may read and write memory.
    Effect(&'static str, Scalar),
    Query(Query),
    /// Operand: the address.
    Load(Access),
    /// Operands: the address and the value.
    Store(Access),
    /// Operands: the target, the source, the size, and the alignment of both.
    CopyMemory,
    Collective(Collective),
    /// Calls one of [`Program::functions`].
    Call(usize),
}

impl Op {
    /// Whether it does nothing but give its result.
    pub fn is_removable(self) -> bool {
        matches!(self, Self::Copy | Self::Phi | Self::Pure(..) | Self::Query(_))
            || matches!(self, Self::Load(access) if access != Access::Volatile)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub result: Option<Register>,
    pub op: Op,
    pub operands: Vec<Value>,
}

impl Instruction {
    pub fn copy(result: Register, value: Value) -> Self {
        Self { result: Some(result), op: Op::Copy, operands: vec![value] }
    }

    /// The indices of the registers that it reads and writes.
    pub fn registers(&self) -> impl Iterator<Item = usize> {
        let operands = self.operands.iter().filter_map(|operand| operand.register());
        operands.chain(self.result).map(|register| register.index)
    }

    /// The indices of its result and its operand, if it only moves a register unchanged.
    pub fn as_move(&self) -> Option<(usize, usize)> {
        let (to, from) = (self.result?, self.operands.first()?.register()?);
        (matches!(self.op, Op::Copy | Op::Phi) && to.scalar == from.scalar)
            .then_some((to.index, from.index))
    }

    /// Whether it is a load, other than of an argument.
    pub fn loads_changing_memory(&self) -> bool {
        matches!(self.op, Op::Load(_))
            && !matches!(self.operands[0], Value::Address(Object::Argument(_), _))
    }

    pub fn collective(&self) -> Option<Collective> {
        if let Op::Collective(collective) = self.op { Some(collective) } else { None }
    }
}

/// How a block ends. It jumps to the first case that equals `value`, or else to `default`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exit {
    /// What is compared, or what is returned.
    pub value: Option<Value>,
    pub cases: Vec<(u64, usize)>,
    pub default: Next,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Next {
    Block(usize),
    #[default]
    Return,
    /// Ends the work-item, however deep the calls.
    Halt,
}

impl Exit {
    pub fn jump(block: usize) -> Self {
        Self { default: Next::Block(block), ..Self::default() }
    }

    /// Where it goes when its value is `bits`.
    pub fn taken(&self, bits: u64) -> Next {
        self.cases
            .iter()
            .find(|case| case.0 == bits)
            .map_or(self.default, |case| Next::Block(case.1))
    }

    /// The block that it jumps to, if it has no choice.
    pub fn only_successor(&self) -> Option<usize> {
        self.successors().next().filter(|_| self.cases.is_empty())
    }

    pub fn successors(&self) -> impl DoubleEndedIterator<Item = usize> {
        let default = if let Next::Block(block) = self.default { Some(block) } else { None };
        self.cases.iter().map(|&(_, block)| block).chain(default)
    }

    pub fn successors_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        let default = if let Next::Block(block) = &mut self.default { Some(block) } else { None };
        self.cases.iter_mut().map(|(_, block)| block).chain(default)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
}

impl Block {
    pub fn operands(&self) -> impl Iterator<Item = Value> {
        self.instructions.iter().flat_map(|it| &it.operands).chain(&self.exit.value).copied()
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.instructions.iter_mut().flat_map(|it| &mut it.operands).chain(&mut self.exit.value)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub size: u64,
    pub align: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Function {
    pub parameters: Vec<Register>,
    pub result: Option<Scalar>,
    /// How many registers there are.
    pub registers: usize,
    /// Private memory.
    pub variables: Vec<Layout>,
    /// The first is the entry, and nothing jumps to it.
    pub blocks: Vec<Block>,
    /// Why it has no blocks. It fails only the kernels that reach it.
    pub failure: Option<crate::TranslateError>,
}

impl Function {
    pub fn new_register(&mut self, scalar: Scalar) -> Register {
        self.registers += 1;
        Register { index: self.registers - 1, scalar }
    }

    pub fn new_block(&mut self) -> usize {
        self.blocks.push(Block::default());
        self.blocks.len() - 1
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    pub fn operands(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(Block::operands)
    }

    pub fn callees(&self) -> impl Iterator<Item = usize> {
        self.instructions().filter_map(|it| if let Op::Call(f) = it.op { Some(f) } else { None })
    }

    pub fn queries(&self) -> impl Iterator<Item = Query> {
        self.instructions().filter_map(|it| if let Op::Query(q) = it.op { Some(q) } else { None })
    }

    pub fn collectives(&self) -> impl Iterator<Item = Collective> {
        self.instructions().filter_map(Instruction::collective)
    }

    /// The registers that are in use, other than parameters, in order.
    pub fn locals(&self) -> Vec<Register> {
        let results = self.instructions().filter_map(|instruction| instruction.result);
        let mut all: Vec<_> = results.chain(self.operands().filter_map(Value::register)).collect();
        all.sort_by_key(|register| register.index);
        all.dedup();
        all.retain(|register| self.parameter(*register).is_none());
        all
    }

    /// Which parameter `register` is.
    pub fn parameter(&self, register: Register) -> Option<usize> {
        self.parameters.binary_search_by_key(&register.index, |it| it.index).ok()
    }

    /// The variables that are in use, by number.
    pub fn used_variables(&self) -> BTreeMap<usize, Layout> {
        let variable = |value| match value {
            Value::Address(Object::Private(number), _) => Some((number, self.variables[number])),
            _ => None,
        };
        self.operands().filter_map(variable).collect()
    }

    /// A measure of the work that it takes to copy or write it.
    pub fn size(&self) -> usize {
        self.blocks.len() + self.registers + self.variables.len() + self.operands().count()
    }
}

/// The bytes of one kernel argument.
#[derive(Clone)]
pub(crate) struct Argument {
    pub layout: Layout,
    /// Its type, unless it is a vector or a struct.
    pub scalar: Option<Scalar>,
    /// Where it holds pointers.
    pub pointers: Vec<u64>,
}

/// A kernel. Its body has no parameters: it loads from its [`Object::Argument`]s.
#[derive(Clone)]
pub(crate) struct Entry {
    /// Its place among the linked kernels.
    pub number: usize,
    pub interface: KernelInterface,
    pub arguments: Vec<Argument>,
    pub body: Function,
}

#[derive(Clone)]
pub(crate) struct Global {
    pub layout: Layout,
    /// The constants and addresses that it starts with, by offset. The rest is zero.
    pub contents: Vec<(u64, Value)>,
    pub writable: bool,
    /// What the host may call it.
    pub names: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Program {
    pub entries: Vec<Entry>,
    pub functions: Vec<Function>,
    /// Each holds addresses only of those before it.
    pub globals: Vec<Global>,
    pub locals: Vec<Layout>,
}
