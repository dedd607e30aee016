//! The intermediate form as text, for `urus compile --emit ir` and for tests.
//!
//! ```text
//! function0(v0: ptr) -> f32 {
//! block0:
//!   v1: f32 = load.global.16 v0
//!   v2: f32 = mul v1, 0.5:f32 !contract @file0:12
//!   return v2
//! }
//! ```

use std::fmt::{Display, Formatter, Result};

use super::*;

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        for (id, name) in self.files.iter_enumerated() {
            writeln!(f, "{id} {name:?}")?;
        }
        for (id, global) in self.globals.iter_enumerated() {
            write!(f, "{id}: {}", global.layout)?;
            f.write_str(if global.writable { " writable" } else { "" })?;
            if !global.bytes.is_empty() {
                write!(f, " = {}", hex::encode(&global.bytes))?;
            }
            writeln!(f)?;
        }
        for (id, layout) in self.locals.iter_enumerated() {
            writeln!(f, "{id}: {layout}")?;
        }
        for (id, function) in self.functions.iter_enumerated() {
            let parameters =
                function.parameters.iter().map(|it| format!("{}: {}", it.id, it.scalar));
            write!(f, "{id}({})", Vec::from_iter(parameters).join(", "))?;
            function.result.map_or(Ok(()), |result| write!(f, " -> {result}"))?;
            f.write_str(if function.dispatches { " dispatches" } else { "" })?;
            f.write_str(if function.stays_apart { " apart" } else { "" })?;
            writeln!(f, " {{\n{function}}}")?;
        }
        for entry in &self.entries {
            let contracts = if entry.contracts { " contracts" } else { "" };
            writeln!(f, "kernel {:?}{contracts} {{", entry.interface.name)?;
            for (id, argument) in entry.arguments.iter_enumerated() {
                writeln!(f, "  {id}: {}", argument.layout)?;
            }
            writeln!(f, "{}}}", entry.body)?;
        }
        Ok(())
    }
}

/// What stands between a function's braces.
impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        for (id, layout) in self.variables.iter_enumerated() {
            writeln!(f, "  {id}: {layout}")?;
        }
        self.blocks.iter_enumerated().try_for_each(|(id, block)| write!(f, "{id}:\n{block}"))
    }
}

impl Display for Block {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.instructions.iter().try_for_each(|it| writeln!(f, "  {it}"))?;
        writeln!(f, "  {}", self.exit)
    }
}

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.result.map_or(Ok(()), |it| write!(f, "{}: {} = ", it.id, it.scalar))?;
        f.write_str(self.op.name())?;
        match self.op.detail() {
            Some(Detail::Access(access)) => write!(f, ".{access}")?,
            Some(Detail::Transfer(Transfer { to, from })) => write!(f, ".{to}.{from}")?,
            Some(Detail::Members(members)) => write!(f, ".{members}")?,
            Some(Detail::Combination(it)) => write!(f, ".{}.{}", it.members, it.with.name())?,
            Some(Detail::FunctionId(callee)) => write!(f, ".{callee}")?,
            None => {}
        }
        for (place, operand) in self.operands.iter().enumerate() {
            write!(f, "{} {operand}", if place == 0 { "" } else { "," })?;
        }
        self.licence.iter_names().try_for_each(|it| write!(f, " !{}", it.0.to_lowercase()))?;
        self.line.map_or(Ok(()), |line| write!(f, " @{}:{}", line.file, line.number))
    }
}

impl Display for Exit {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match (self.value, self.default) {
            (None, Next::Block(block)) => write!(f, "goto {block}"),
            (Some(value), Next::Block(block)) => {
                write!(f, "switch {value}, ")?;
                self.cases.iter().try_for_each(|(bits, block)| write!(f, "{bits} {block}, "))?;
                write!(f, "else {block}")
            }
            (None, Next::Return) => f.write_str("return"),
            (Some(value), Next::Return) => write!(f, "return {value}"),
            (_, Next::Halt) => f.write_str("halt"),
        }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match *self {
            Self::Register(register) => register.id.fmt(f),
            Self::Constant(scalar, bits) => {
                let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
                match scalar {
                    Scalar::F32 if single.is_finite() => write!(f, "{single:?}:{scalar}"),
                    Scalar::F64 if double.is_finite() => write!(f, "{double:?}:{scalar}"),
                    _ if scalar.is_float() || bits > 0xffff => write!(f, "{bits:#x}:{scalar}"),
                    _ => write!(f, "{bits}:{scalar}"),
                }
            }
            Self::Address(object, 0) => object.fmt(f),
            Self::Address(object, offset) => write!(f, "{object}+{}", offset as i64),
        }
    }
}

impl Display for Object {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Global(id) => id.fmt(f),
            Self::Shared => f.write_str("shared"),
            Self::Local(id) => id.fmt(f),
            Self::Private(id) => id.fmt(f),
            Self::Argument(id) => id.fmt(f),
            Self::BuiltIn(built_in) => write!(f, "{built_in:?}"),
        }
    }
}

impl Display for Layout {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{} align {}", self.size, self.align)
    }
}

impl Display for Access {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let volatile = if self.volatile { "volatile_" } else { "" };
        write!(f, "{volatile}{}.{}", format!("{:?}", self.space).to_lowercase(), self.align())
    }
}

impl Display for Members {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match (self.scope, self.converged) {
            (Scope::WorkGroup, _) => "work_group",
            (Scope::SubGroup, true) => "sub_group",
            (Scope::SubGroup, false) => "present",
        })
    }
}
