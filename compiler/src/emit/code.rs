//! Values, instructions and blocks as text that is both C and C++.

use std::collections::BTreeSet;
use std::fmt::{Arguments, Write};

use super::lines::Attribution;
use super::prelude::Prelude;
use crate::ir::{
    Access, BlockId, Blocks, Detail, Exit, Function, FunctionId, Instruction, Next, Object, Op,
    Register, Scalar, Space, Transfer, Value,
};
use crate::passes::host::{Course, Storage, Storages};

/// The manner of an access whose routine also takes the alignment.
const OVERALIGNED: &str = "_overaligned";

pub(super) struct Code {
    text: String,
    pub prelude: &'static Prelude,
    depth: usize,
    attribution: Attribution,
    /// How a host kernel keeps each register. Elsewhere it is empty, and all are variables.
    pub storage: Storages,
}

/// The names of a set of blocks, and what returning from them does.
#[derive(Clone, Copy)]
pub(super) struct Labels<'a> {
    pub prefix: &'a str,
    pub leave: &'a str,
}

impl Code {
    pub fn new(prelude: &'static Prelude) -> Self {
        let attribution = Attribution::default();
        Self { text: String::new(), prelude, depth: 0, attribution, storage: Storages::new() }
    }

    pub fn finish(self) -> String {
        self.text
    }

    pub fn line(&mut self, text: Arguments<'_>) {
        self.attribution.precede(&mut self.text);
        self.text.extend(std::iter::repeat_n("  ", self.depth));
        self.text.write_fmt(text).expect("a String takes any text");
        self.text.push('\n');
    }

    /// Gives all that `write` writes the source line of `instruction`.
    pub fn on_line_of(&mut self, instruction: &Instruction, write: impl FnOnce(&mut Self)) {
        self.attribution.line = instruction.line;
        write(self);
        self.attribution.line = None;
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

    /// A function's name and types.
    pub fn head(id: FunctionId, function: &Function) -> String {
        let parameters = function.parameters.iter().map(|it| format!("{} {}", it.scalar, it.id));
        let result = function.result.map_or("void".into(), |it| it.to_string());
        format!("FUNCTION {result} {id}({})", Vec::from_iter(parameters).join(", "))
    }

    /// The declarations and blocks of a function that runs one work-item.
    pub fn body(&mut self, function: &Function, instruction: impl FnMut(&mut Self, &Instruction)) {
        self.declare_registers(function.instructions(), &function.parameters);
        self.declare_variables(function);
        self.blocks(&function.blocks, Labels { prefix: "block", leave: "return" }, instruction);
    }

    /// Declares the registers that are variables. It must come first: C++ lets no `goto` pass a
    /// declaration.
    pub fn declare_registers<'i>(
        &mut self,
        instructions: impl Iterator<Item = &'i Instruction>,
        parameters: &[Register],
    ) {
        let registers = instructions.flat_map(|it| it.result.into_iter().chain(it.phi_input()));
        let is_variable =
            |it: &Register| matches!(self.storage.get(it.id), None | Some(Storage::Variable));
        let mut registers =
            BTreeSet::from_iter(registers.filter(is_variable).map(|it| (it.scalar, it.id)));
        parameters.iter().for_each(|it| _ = registers.remove(&(it.scalar, it.id)));
        for alike in
            Vec::from_iter(registers).chunk_by(|a, b| a.0 == b.0).flat_map(|all| all.chunks(16))
        {
            let names = Vec::from_iter(alike.iter().map(|(_, id)| id.to_string()));
            self.line(format_args!("{} {};", alike[0].0, names.join(", ")));
        }
    }

    pub fn declare_variables(&mut self, function: &Function) {
        for (id, layout) in function.used_variables() {
            self.line(format_args!("char {id}[{}] ALIGNED({});", layout.size.max(1), layout.align));
        }
    }

    pub fn blocks(
        &mut self,
        blocks: &Blocks,
        labels: Labels<'_>,
        mut instruction: impl FnMut(&mut Self, &Instruction),
    ) {
        for (id, block) in blocks.iter_enumerated() {
            if id != BlockId::ENTRY {
                self.label(format_args!("{}{}", labels.prefix, id.index()));
            }
            for it in &block.instructions {
                self.on_line_of(it, |code| instruction(code, it));
            }
            self.exit(&block.exit, id + 1, labels);
        }
    }

    /// Ends a block that block `following` comes right after.
    pub fn exit(&mut self, exit: &Exit, following: BlockId, Labels { prefix, leave }: Labels<'_>) {
        let value = exit.value.map(|value| (self.value(value), value.scalar()));
        let goto = |block: BlockId| format!("goto {prefix}{};", block.index());
        match (&value, &exit.cases[..], exit.default) {
            (Some((value, _)), _, Next::Return) => {
                return self.line(format_args!("{leave} {value};"));
            }
            (Some((flag, Scalar::Bool)), &[(1, yes)], Next::Block(no)) if yes == following => {
                return self.line(format_args!("if (!{flag}) {}", goto(no)));
            }
            (Some((flag, Scalar::Bool)), &[(1, yes)], _) => {
                self.line(format_args!("if ({flag}) {}", goto(yes)));
            }
            (Some((value, _)), cases, _) => self.scope(format_args!("switch ({value})"), |code| {
                for &(literal, block) in cases {
                    code.line(format_args!("case {literal}u: {}", goto(block)));
                }
            }),
            (None, ..) => {}
        }
        match exit.default {
            Next::Block(block) if block == following => {}
            Next::Block(block) => self.line(format_args!("{}", goto(block))),
            Next::Return | Next::Halt => self.line(format_args!("{leave};")),
        }
    }

    pub fn instruction(&mut self, instruction: &Instruction) {
        if Storage::is_written(&self.storage, instruction) {
            self.assign(instruction.result, &self.expression(instruction));
        }
    }

    /// The assignment converts, so a routine may give another type than its result's.
    pub fn assign(&mut self, result: Option<Register>, expression: &str) {
        match result.map(|result| self.value(result.into())) {
            Some(result) => self.line(format_args!("{result} = {expression};")),
            None => self.line(format_args!("{expression};")),
        }
    }

    pub fn expression(&self, instruction: &Instruction) -> String {
        let (op, mut operands) = (instruction.op, self.values(&instruction.operands));
        let at = instruction.at().unwrap_or(Scalar::U32);
        let routine = match (op, instruction.result) {
            (Op::Unroll, _) if instruction.operands[0] == Value::u32(0) => {
                return "unroll_wholly()".into();
            }
            (Op::Copy | Op::Phi, Some(to)) if instruction.operands[0].scalar() == to.scalar => {
                return operands;
            }
            (Op::Copy, Some(to)) => format!("({})", to.scalar),
            (Op::Load(access) | Op::Store(access), _) => {
                let manner = manner(access, at);
                if manner == OVERALIGNED {
                    operands += &format!(", {}", access.useful_align());
                }
                self.prelude.routine(&format!("{}{manner}", op.name()), at)
            }
            (Op::Call(callee), _) => callee.to_string(),
            _ => self.prelude.routine(op.name(), at),
        };
        if let Some(Detail::Transfer(Transfer { to, from })) = op.detail() {
            operands += &format!(", {}", to.useful_align().min(from.useful_align()));
        }
        format!("{routine}({operands})")
    }

    pub fn values(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.value(value)).collect::<Vec<_>>().join(", ")
    }

    pub fn value(&self, value: Value) -> String {
        match value {
            Value::Register(Register { id, scalar }) => match self.storage.get(id) {
                None | Some(Storage::Variable | Storage::PerRun(_, Course::Steady { .. })) => {
                    id.to_string()
                }
                Some(Storage::PerRun(_, Course::Counter { step, .. })) => {
                    format!("COUNTER({id}, {step})")
                }
                Some(Storage::Array(name)) => format!("{name}[item]"),
                Some(Storage::Repeated(it)) => format!("({scalar})({})", self.expression(it)),
            },
            Value::Constant(scalar, bits) => constant(scalar, bits),
            Value::Address(object, offset) => {
                let base = match object {
                    Object::Global(id) => format!("(ptr){id}"),
                    Object::Shared => "shared_variables()".into(),
                    Object::Argument(id) => format!("ARGUMENT({id})"),
                    _ => object.to_string(),
                };
                if offset == 0 { base } else { format!("({base} + {}ll)", offset as i64) }
            }
        }
    }
}

/// What sets the routine for a load or store of `scalar` apart from the plain one.
fn manner(access: Access, scalar: Scalar) -> &'static str {
    match access {
        _ if access.align() < scalar.bytes() => "_unaligned",
        Access { volatile: true, .. } => "_volatile",
        Access { space: Space::Constant, .. } if scalar == Scalar::Pointer => "",
        _ if access.align() > scalar.bytes() => OVERALIGNED,
        _ => "",
    }
}

fn constant(scalar: Scalar, bits: u64) -> String {
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    match scalar {
        Scalar::F32 if single.is_finite() => format!("{single:e}f"),
        Scalar::F64 if double.is_finite() => format!("{double:e}"),
        Scalar::F32 | Scalar::F64 => format!("from_bits_{scalar}({bits:#x}u)"),
        Scalar::Bool => bits.to_string(),
        Scalar::U32 => format!("{bits}u"),
        Scalar::U64 => format!("{bits}ull"),
        Scalar::Pointer => format!("(ptr){bits}ull"),
        _ => format!("({scalar}){bits}"),
    }
}
