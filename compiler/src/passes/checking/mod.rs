//! Makes kernels check their own accesses and barriers. [`crate::checks`] has the host's side.
//!
//! Beside each pointer go the base and the bounds of what it was derived from, so an access that
//! lands in a neighbouring array is found too. A bad access is sent to a harmless address.

mod accesses;
mod barriers;
mod provenance;

use std::mem;
use std::sync::Arc;

use super::dead_code;
use crate::checks::{Checks, GLOBALS_OFFSET, Manner, Site};
use crate::ir::*;
use crate::{Parameter, ParameterKind, Target};

pub(super) fn add(program: &mut Program, target: Target) {
    let has_local = |it: Value| matches!(it.object(), Some(Object::Local(_)));
    let uses_local =
        |it: &Function| it.ops().any(|op| op == Op::LocalMemory) || it.operands().any(has_local);
    let watches_local = matches!(target, Target::Host { .. }) && program.bodies().any(uses_local);
    let (mut entries, mut functions) =
        (mem::take(&mut program.entries), mem::take(&mut program.functions));
    let mut checker = Checker { program, sites: Vec::new(), watches_local };
    for function in &mut functions {
        let block = function.new_parameter(Scalar::Pointer).into();
        let pointers = provenance::trace(function, block, None, checker.program);
        accesses::guard(function, block, &pointers, &mut checker);
        dead_code::remove(function);
    }
    let roots = Vec::from_iter(entries.iter_mut().map(|entry| checker.check_kernel(entry)));
    let sites: Arc<[_]> = checker.sites.into();
    let checks = roots.into_iter().map(|roots| Checks { roots, sites: sites.clone() }.into());
    (program.entries, program.functions, program.checks) = (entries, functions, checks.collect());
}

struct Checker<'a> {
    /// It lacks its kernels and functions meanwhile.
    program: &'a mut Program,
    sites: Vec<Site>,
    /// Local memory has a shadow, which tells of races and of what has been written.
    watches_local: bool,
}

impl Checker<'_> {
    fn check_kernel(&mut self, entry: &mut Entry) -> Vec<crate::checks::Root> {
        let given = add_argument(entry, Scalar::Pointer);
        let Entry { body, arguments, interface, .. } = entry;
        let block = body.new_register(Scalar::Pointer);
        // This comes first, while it is still known which values a whole group shares.
        let doubtful = barriers::doubtful_blocks(body);
        let mut roots = provenance::Roots::new(interface, arguments);
        let pointers = provenance::trace(body, block.into(), Some(&mut roots), self.program);
        let roots = roots.found;
        accesses::guard(body, block.into(), &pointers, self);
        barriers::count_arrivals(body, block.into(), &doubtful, self);

        let mut start = Writer::new(body);
        start.push(Instruction::new(Some(block), Op::Load(ARGUMENT_WORD), &[given]));
        if let bytes @ 1.. = self.program.shared_bytes {
            let globals = [Value::Address(Object::Shared, 0), Value::u64(bytes)];
            for (value, offset) in globals.into_iter().zip([0, 8]) {
                let word = start.offset(block.into(), GLOBALS_OFFSET + offset);
                start.effect(Op::Store(Access::new(Space::Global, 8)), &[word, value]);
            }
        }
        start.put_first();
        dead_code::remove(body);
        for _ in &roots {
            add_argument(entry, Scalar::Pointer);
            add_argument(entry, Scalar::U64);
        }
        roots
    }

    /// The number of a new site.
    fn site(&mut self, manner: Manner, line: Option<Line>) -> Value {
        let line = line.map(|it| (self.program.files[it.file].clone(), it.number));
        self.sites.push(Site { manner, line });
        Value::u32(self.sites.len() as u32 - 1)
    }
}

const ARGUMENT_WORD: Access = Access { space: Space::Constant, align_log: 3, volatile: false };

/// Gives a kernel one more parameter of 8 bytes, and returns its address.
fn add_argument(entry: &mut Entry, scalar: Scalar) -> Value {
    entry.interface.parameters.push(Parameter { kind: ParameterKind::Value, size: 8, align: 8 });
    let (layout, scalar) = (Layout { size: 8, align: 8 }, Some(scalar));
    let argument = Argument { layout, scalar, pointers: Vec::new(), is_unaliased: false };
    Value::Address(Object::Argument(entry.arguments.push(argument)), 0)
}

/// Writes a run of instructions for a function.
struct Writer<'f> {
    function: &'f mut Function,
    written: Vec<Instruction>,
}

impl<'f> Writer<'f> {
    fn new(function: &'f mut Function) -> Self {
        Self { function, written: Vec::new() }
    }

    /// Replaces each instruction by what `replace` writes for it.
    fn rewrite(
        function: &'f mut Function,
        mut replace: impl FnMut(&mut Self, BlockId, Instruction),
    ) {
        let mut writer = Self::new(function);
        for block in writer.function.blocks.indices() {
            let old = mem::take(&mut writer.function.blocks[block].instructions);
            old.into_iter().for_each(|instruction| replace(&mut writer, block, instruction));
            writer.function.blocks[block].instructions = mem::take(&mut writer.written);
        }
    }

    fn put_first(self) {
        self.function.blocks[BlockId::ENTRY].instructions.splice(..0, self.written);
    }

    fn push(&mut self, instruction: Instruction) {
        self.written.push(instruction);
    }

    fn effect(&mut self, op: Op, operands: &[Value]) {
        self.push(Instruction::new(None, op, operands));
    }

    fn value(&mut self, scalar: Scalar, op: Op, operands: &[Value]) -> Value {
        let result = self.function.new_register(scalar);
        self.push(Instruction::new(Some(result), op, operands));
        result.into()
    }

    fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.value(a.scalar(), op, &[a, b])
    }

    fn offset(&mut self, base: Value, bytes: u64) -> Value {
        self.value(Scalar::Pointer, Op::Element, &[base, Value::u64(bytes), Value::u64(1)])
    }

    /// The answers to a question about the launch, for each axis.
    fn along_axes(&mut self, op: Op) -> [Value; 3] {
        [0, 1, 2].map(|axis| self.value(Scalar::U64, op, &[Value::u32(axis)]))
    }

    /// The work-item's number in its group.
    fn item(&mut self) -> Value {
        let axes = self.along_axes(Op::LocalId).into_iter().zip(self.along_axes(Op::LocalSize));
        let number = axes.rfold(Value::u64(0), |slower, (id, size)| {
            let before = self.binary(Op::Mul, slower, size);
            self.binary(Op::Add, before, id)
        });
        self.value(Scalar::U32, Op::Copy, &[number])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Root;

    fn checked(body: &str) -> (Vec<Root>, Vec<Manner>) {
        let mut program = parse(&format!("kernel \"k\" {{\nargument0: 16 align 8\n{body}\n}}"));
        add(&mut program, Target::Cuda);
        verify::after("checking", &program);
        let Checks { roots, sites } = &*program.checks[0];
        (roots.clone(), sites.iter().map(|site| site.manner).collect())
    }

    #[test]
    fn a_pointer_in_an_argument_is_a_root_and_reading_the_argument_needs_no_check() {
        let found = checked(
            "block0:
               v0: ptr = load.constant.8 argument0
               v1: ptr = load.global.8 v0
               store.global.8 v1, v0
               return",
        );
        assert_eq!(found, (vec![Root::Pointer(0, 0)], vec![Manner::Reads, Manner::Writes]));
    }
}
