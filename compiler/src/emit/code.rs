//! Values, instructions and blocks as text that is both C and C++.

use std::fmt::{Arguments, Write};

use super::prelude::Prelude;
use crate::ir::{
    Access, Block, Exit, Function, Instruction, Next, Object, Op, Query, Register, Scalar, Value,
};
use crate::passes::{Course, Storage};

pub(super) struct Code {
    text: String,
    pub prelude: &'static Prelude,
    depth: usize,
    /// How a host kernel keeps each register. Elsewhere it is empty, and all are variables.
    pub storage: Vec<Storage>,
}

/// The names of a set of blocks, and what returning from them does.
#[derive(Clone, Copy)]
pub(super) struct Labels<'a> {
    pub prefix: &'a str,
    pub leave: &'a str,
}

impl Code {
    pub fn new(prelude: &'static Prelude) -> Self {
        Self { text: String::new(), prelude, depth: 0, storage: Vec::new() }
    }

    pub fn finish(self) -> String {
        self.text
    }

    pub fn line(&mut self, text: Arguments<'_>) {
        self.text.extend(std::iter::repeat_n("  ", self.depth));
        self.text.write_fmt(text).expect("a String takes any text");
        self.text.push('\n');
    }

    /// Writes `head { body }`.
    pub fn scope(&mut self, head: Arguments<'_>, body: impl FnOnce(&mut Self)) {
        self.line(format_args!("{head} {{"));
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.line(format_args!("}}"));
    }

    pub fn label(&mut self, name: Arguments<'_>) {
        self.depth -= 1;
        self.line(format_args!("{name}:;"));
        self.depth += 1;
    }

    pub fn function(&mut self, number: usize, function: &Function) {
        let parameter = |it: &Register| format!("{} v{}", it.scalar.name(), it.index);
        let parameters = function.parameters.iter().map(parameter).collect::<Vec<_>>().join(", ");
        let result = function.result.map_or("void", Scalar::name);
        self.scope(format_args!("\nFUNCTION {result} function{number}({parameters})"), |code| {
            code.body(function, |code, instruction| code.instruction(instruction));
        });
    }

    /// The declarations and blocks of a function that runs one work-item.
    pub fn body(&mut self, function: &Function, instruction: impl FnMut(&mut Self, &Instruction)) {
        self.declare_registers(function);
        self.declare_variables(function);
        self.blocks(&function.blocks, Labels { prefix: "block", leave: "return" }, instruction);
    }

    /// Declares the registers that are variables. It must come first: C++ lets no `goto` pass a
    /// declaration.
    pub fn declare_registers(&mut self, function: &Function) {
        let mut registers = function.locals();
        registers.retain(|it| matches!(self.storage.get(it.index), None | Some(Storage::Variable)));
        registers.sort_by_key(|register| register.scalar as usize);
        for alike in registers.chunk_by(|a, b| a.scalar == b.scalar).flat_map(|all| all.chunks(16))
        {
            let names: Vec<_> =
                alike.iter().map(|register| format!("v{}", register.index)).collect();
            self.line(format_args!("{} {};", alike[0].scalar.name(), names.join(", ")));
        }
    }

    pub fn declare_variables(&mut self, function: &Function) {
        for (number, layout) in function.used_variables() {
            let (size, align) = (layout.size.max(1), layout.align);
            self.line(format_args!("char private{number}[{size}] ALIGNED({align});"));
        }
    }

    pub fn blocks(
        &mut self,
        blocks: &[Block],
        labels: Labels<'_>,
        mut instruction: impl FnMut(&mut Self, &Instruction),
    ) {
        for (number, block) in blocks.iter().enumerate() {
            if number > 0 {
                self.label(format_args!("{}{number}", labels.prefix));
            }
            block.instructions.iter().for_each(|it| instruction(self, it));
            self.exit(&block.exit, number + 1, labels);
        }
    }

    /// Ends a block that block `following` comes right after.
    pub fn exit(&mut self, exit: &Exit, following: usize, Labels { prefix, leave }: Labels<'_>) {
        let value = exit.value.map(|value| (self.value(value), value.scalar()));
        match (&value, &exit.cases[..], exit.default) {
            (Some((value, _)), _, Next::Return) => {
                return self.line(format_args!("{leave} {value};"));
            }
            (Some((flag, Scalar::Bool)), &[(_, yes)], Next::Block(no)) if yes == following => {
                return self.line(format_args!("if (!{flag}) goto {prefix}{no};"));
            }
            (Some((flag, Scalar::Bool)), &[(_, yes)], _) => {
                self.line(format_args!("if ({flag}) goto {prefix}{yes};"));
            }
            (Some((value, _)), cases, _) => self.scope(format_args!("switch ({value})"), |code| {
                for (literal, block) in cases {
                    code.line(format_args!("case {literal}u: goto {prefix}{block};"));
                }
            }),
            (None, ..) => {}
        }
        match exit.default {
            Next::Block(block) if block == following => {}
            Next::Block(block) => self.line(format_args!("goto {prefix}{block};")),
            Next::Return | Next::Halt => self.line(format_args!("{leave};")),
        }
    }

    pub fn instruction(&mut self, instruction: &Instruction) {
        if self.needs_writing(instruction) {
            self.assign(instruction.result, &self.expression(instruction));
        }
    }

    /// Whether an instruction is computed where it stands, rather than where it is used.
    pub fn needs_writing(&self, instruction: &Instruction) -> bool {
        let storage = instruction.result.and_then(|result| self.storage.get(result.index));
        match storage {
            None | Some(Storage::Variable) => true,
            Some(&Storage::Array(name)) => instruction
                .as_move()
                .is_none_or(|(_, from)| self.storage[from].array() != Some(name)),
            Some(Storage::Repeated(_) | Storage::PerRun(..)) => false,
        }
    }

    /// The assignment converts, so a routine may give another type than its result's.
    pub fn assign(&mut self, result: Option<Register>, expression: &str) {
        match result.map(|result| self.value(Value::Register(result))) {
            Some(result) => self.line(format_args!("{result} = {expression};")),
            None => self.line(format_args!("{expression};")),
        }
    }

    pub fn expression(&self, &Instruction { result, op, ref operands }: &Instruction) -> String {
        let scalar = result.map(|it| it.scalar).or(operands.last().map(|it| it.scalar()));
        let scalar = scalar.unwrap_or(Scalar::U32);
        let routine = match op {
            Op::Copy | Op::Phi if operands[0].scalar() == scalar => return self.value(operands[0]),
            Op::Copy | Op::Phi => format!("({})", scalar.name()),
            Op::Pure(name, at) | Op::Effect(name, at) => self.prelude.routine(name, at),
            Op::Query(query) => query_routine(query).into(),
            Op::Load(Access::Plain) => self.prelude.routine("load", scalar),
            Op::Load(Access::Unaligned) => self.prelude.routine("load_unaligned", scalar),
            Op::Load(Access::Volatile) => self.prelude.routine("load_volatile", scalar),
            Op::Store(Access::Plain) => self.prelude.routine("store", scalar),
            Op::Store(Access::Unaligned) => self.prelude.routine("store_unaligned", scalar),
            Op::Store(Access::Volatile) => self.prelude.routine("store_volatile", scalar),
            Op::CopyMemory => "copy_memory".into(),
            Op::Call(function) => format!("function{function}"),
            Op::Collective(_) => unreachable!("each kind of kernel writes its own collectives"),
        };
        format!("{routine}({})", self.values(operands))
    }

    pub fn values(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.value(value)).collect::<Vec<_>>().join(", ")
    }

    pub fn value(&self, value: Value) -> String {
        match value {
            Value::Register(Register { index, scalar }) => match self.storage.get(index) {
                None | Some(Storage::Variable) => format!("v{index}"),
                Some(Storage::PerRun(_, Course::Steady { .. })) => format!("v{index}"),
                Some(Storage::PerRun(_, Course::Counter { step, .. })) => {
                    format!("COUNTER(v{index}, {step})")
                }
                Some(Storage::Array(name)) => format!("v{name}[item]"),
                Some(Storage::Repeated(it)) => {
                    format!("({})({})", scalar.name(), self.expression(it))
                }
            },
            Value::Constant(scalar, bits) => constant(scalar, bits),
            Value::Address(object, offset) => {
                let base = match object {
                    Object::Global(number) => format!("(ptr)&variable{number}"),
                    Object::Shared => "shared_variables()".into(),
                    Object::Local(number) => format!("local{number}"),
                    Object::Private(number) => format!("private{number}"),
                    Object::Argument(number) => format!("ARGUMENT(argument{number})"),
                    Object::BuiltIn(_) => unreachable!("lowering refuses a built-in's address"),
                };
                if offset == 0 { base } else { format!("({base} + {}ll)", offset as i64) }
            }
        }
    }
}

fn constant(scalar: Scalar, bits: u64) -> String {
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    match scalar {
        Scalar::F32 if single.is_finite() => format!("{single:e}f"),
        Scalar::F64 if double.is_finite() => format!("{double:e}"),
        Scalar::F32 | Scalar::F64 => format!("from_bits_{}({bits:#x}u)", scalar.name()),
        Scalar::U8 | Scalar::U16 | Scalar::F16 | Scalar::BF16 => {
            format!("({}){bits}", scalar.name())
        }
        Scalar::Bool => bits.to_string(),
        Scalar::U32 => format!("{bits}u"),
        Scalar::U64 => format!("{bits}ull"),
        Scalar::Pointer => format!("(ptr){bits}ull"),
    }
}

fn query_routine(query: Query) -> &'static str {
    match query {
        Query::GlobalId => "global_id",
        Query::GlobalSize => "global_size",
        Query::GlobalOffset => "global_offset",
        Query::Dimensions => "work_dimensions",
        Query::LocalId => "local_id",
        Query::LocalSize => "local_size",
        Query::GroupId => "group_id",
        Query::GroupCount => "group_count",
        Query::SubGroupId => "sub_group_id",
        Query::SubGroupSize => "sub_group_size",
        Query::SubGroupWidth => "sub_group_width",
        Query::Lane => "lane_id",
        Query::LocalMemory => "local_memory",
        Query::ReportBuffer => "report_buffer",
        Query::IsLocal => "is_local",
        Query::IsPrivate => "is_private",
    }
}
