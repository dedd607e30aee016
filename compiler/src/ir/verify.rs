//! The rules of the intermediate form. Debug builds check them after every pass.

use std::collections::HashSet;

use super::graph::Dominance;
use super::*;

type Verdict = Result<(), String>;

macro_rules! require {
    ($holds:expr, $($complaint:tt)+) => {
        if !$holds {
            return Err(format!($($complaint)+));
        }
    };
}

/// Panics if `pass` has left `program` broken.
#[track_caller]
pub(crate) fn after(pass: &str, program: &Program) {
    if cfg!(debug_assertions)
        && let Err(complaint) = check(program)
    {
        panic!("after {pass}, {complaint}\n{program}");
    }
}

pub(crate) fn check(program: &Program) -> Verdict {
    let kernels = program.entries.iter().map(|entry| {
        (format!("kernel {:?}", entry.interface.name), &entry.body, entry.arguments.len())
    });
    let functions = program.functions.iter_enumerated().map(|(id, it)| (id.to_string(), it, 0));
    for (name, function, arguments) in kernels.chain(functions) {
        if function.failure.is_none() {
            let checker = Checker { program, function, arguments };
            checker.function().map_err(|complaint| format!("in {name}: {complaint}"))?;
        }
    }
    Ok(())
}

/// Checks that each register is assigned before it is read, whichever path is taken.
pub(crate) fn assignments(function: &Function) -> Verdict {
    let dominance = Dominance::new(&function.blocks);
    let reached = || function.blocks.iter_enumerated().filter(|it| dominance.is_reached(it.0));
    // For each register: where it is first assigned, how often, and whether only by copies.
    let mut assigned: IndexVec<RegisterId, _> = index_vec![None; function.registers.len()];
    for parameter in &function.parameters {
        assigned[parameter.id] = Some((BlockId::ENTRY, 0, 1, false));
    }
    for (id, block) in reached() {
        for (place, instruction) in (1..).zip(&block.instructions) {
            if let Some(result) = instruction.result {
                let (.., count, by_copies) =
                    assigned[result.id].get_or_insert((id, place, 0, true));
                (*count, *by_copies) = (*count + 1, *by_copies && instruction.op == Op::Copy);
                require!(*count == 1 || *by_copies, "{} is assigned twice", result.id);
            }
        }
    }
    for (id, block) in reached() {
        let instructions = (1..).zip(&block.instructions).filter(|it| it.1.op != Op::Phi);
        let reads = instructions.flat_map(|(place, it)| it.reads().map(move |read| (place, read)));
        let last = block.exit.value.and_then(Value::register).map(|it| (usize::MAX, it.id));
        for (place, read) in reads.chain(last) {
            let Some((home, at, count, _)) = assigned[read] else {
                return Err(format!("{read} is read but never assigned"));
            };
            require!(count == 1, "{read} is assigned twice, so only a phi may read it");
            let comes_first = if home == id { at < place } else { dominance.holds(home, id) };
            require!(comes_first, "{id} can read {read} before it is assigned");
        }
    }
    Ok(())
}

struct Checker<'p> {
    program: &'p Program,
    function: &'p Function,
    arguments: usize,
}

impl Checker<'_> {
    fn function(&self) -> Verdict {
        require!(!self.function.blocks.is_empty(), "there is no block");
        self.function.parameters.iter().try_for_each(|&it| self.value(it.into()))?;
        for (id, block) in self.function.blocks.iter_enumerated() {
            for it in &block.instructions {
                self.instruction(it).map_err(|complaint| format!("`{it}` {complaint}"))?;
            }
            self.exit(&block.exit).map_err(|complaint| format!("{id} {complaint}"))?;
        }
        assignments(self.function)
    }

    fn value(&self, value: Value) -> Verdict {
        let is_sound = match value {
            Value::Register(it) => self.function.registers.get(it.id) == Some(&it.scalar),
            Value::Constant(scalar, bits) => bits <= scalar.ones(),
            Value::Address(Object::Global(it), _) => it < self.program.globals.len(),
            Value::Address(Object::Local(it), _) => it < self.program.locals.len(),
            Value::Address(Object::Private(it), _) => it < self.function.variables.len(),
            Value::Address(Object::Argument(it), _) => it < self.arguments,
            Value::Address(Object::Shared, _) => true,
            Value::Address(Object::BuiltIn(_), _) => false,
        };
        require!(is_sound, "has {value}, which is not declared so");
        require!(!value.scalar().is_odd(), "has {value}, of a type that no target has");
        Ok(())
    }

    fn instruction(&self, instruction: &Instruction) -> Verdict {
        let Instruction { result, op, ref operands, line, .. } = *instruction;
        operands
            .iter()
            .copied()
            .chain(result.map(Value::from))
            .try_for_each(|it| self.value(it))?;
        require!(line.is_none_or(|it| it.file < self.program.files.len()), "is in no file");
        let result = result.map(|it| it.scalar);
        if let Op::Call(callee) = op {
            let callee = self.program.functions.get(callee).ok_or("calls nothing")?;
            let parameters = callee.parameters.iter().map(|it| it.scalar);
            let fits = parameters.eq(operands.iter().map(|it| it.scalar()));
            let fits = callee.failure.is_some() || fits && result == callee.result;
            require!(fits, "does not match its function");
            return Ok(());
        }

        let (row, at) = (op.row(), instruction.at());
        require!(operands.len() == row.operands.len(), "has the wrong number of operands");
        require!(at.is_none_or(|at| row.at.admits(at)), "cannot be done at that type");
        let fits = |class, scalar| {
            Class::admits(class, scalar) && (class != Class::T || at == Some(scalar))
        };
        for (&class, &operand) in row.operands.iter().zip(operands) {
            let is_axis = operand.constant().is_some_and(|axis| axis < 3);
            let fits = fits(class, operand.scalar()) && (class != Class::Axis || is_axis);
            require!(fits, "has {operand} where {class:?} belongs");
        }
        let result_fits = match (row.result, result) {
            (Some(class), Some(result)) => fits(class, result),
            (class, result) => class.is_none() && result.is_none(),
        };
        require!(result_fits, "has the wrong result");

        let from = operands.first().map(|it| it.scalar());
        let is_sound = match (op, from.zip(result)) {
            (Op::Copy, Some((from, to))) => is_castable(from, to),
            (Op::ToBits | Op::FromBits, Some((from, to))) => from.bits() == to.bits(),
            (Op::Phi, _) => instruction.phi_input().is_some(),
            (Op::Reduce(it) | Op::InclusiveScan(it) | Op::ExclusiveScan(it), Some((at, _))) => {
                it.with.row().at.admits(at) && it.with.row().operands == [Class::T; 2]
            }
            _ => true,
        };
        require!(is_sound, "has types that do not go together");
        Ok(())
    }

    fn exit(&self, exit: &Exit) -> Verdict {
        exit.value.map(|value| self.value(value)).transpose()?;
        let is_target = |next| next != BlockId::ENTRY && next < self.function.blocks.len();
        require!(exit.successors().all(is_target), "jumps to the entry, or to no block");
        let scalar = exit.value.map(Value::scalar);
        let mut seen = HashSet::new();
        let mut is_case = |bits| scalar.is_some_and(|it| bits <= it.ones()) && seen.insert(bits);
        require!(exit.cases.iter().all(|case| is_case(case.0)), "has a case that is never taken");
        let fits = match exit.default {
            Next::Block(_) => scalar.is_none_or(|it| Class::Bits.admits(it)),
            Next::Return => exit.cases.is_empty() && scalar == self.function.result,
            Next::Halt => scalar.is_none(),
        };
        require!(fits, "ends with a value of the wrong type");
        Ok(())
    }
}

/// Whether a C cast means what a conversion between the two should.
fn is_castable(from: Scalar, to: Scalar) -> bool {
    match (from, to) {
        _ if from == to => true,
        (Scalar::Pointer, other) | (other, Scalar::Pointer) => other == Scalar::U64,
        (Scalar::Bool, _) => to.is_integer(),
        _ if from.is_float() => Class::Float.admits(from) && Class::Float.admits(to),
        _ => Class::Number.admits(to),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_has_its_complaint() {
        let broken = [
            ("v2: u32 = add v0, 1:u64", "has 1:u64 where T belongs"),
            ("v2: u64 = add v0, v0", "has the wrong result"),
            ("v2: u32 = sin v0", "cannot be done at that type"),
            ("v2: u32 = add v0", "wrong number of operands"),
            ("v2: u64 = global_id v0", "where Axis belongs"),
            ("v2: u24 = copy v0", "a type that no target has"),
            ("v2: flag = copy v0", "do not go together"),
            ("v2: u32 = load.private.4 private3", "private3, which is not declared"),
            ("v2: u32 = call.function0 v0", "does not match its function"),
            ("v2: u32 = add v2, v0", "can read v2 before it is assigned"),
            ("v0: u32 = copy 1:u32", "v0 is assigned twice"),
            ("return v0", "a value of the wrong type"),
            ("goto block0", "jumps to the entry"),
            ("switch v1, 2 block1, else block1\nblock1:", "a case that is never taken"),
            (
                "switch v1, 1 block1, else block2
                 block1:
                   v2: u32 = copy v0
                   goto block2
                 block2:
                   v3: u32 = negate v2",
                "block2 can read v2 before it is assigned",
            ),
        ];
        for (text, complaint) in broken {
            let text = format!("function0(v0: u32, v1: flag) {{\nblock0:\n{text}\n}}");
            let found = check(&parse_unchecked(&text)).expect_err(&text);
            assert!(found.contains(complaint), "{found}");
        }
    }
}
