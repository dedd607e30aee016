//! The host's loops over work-items, and its collectives. `prelude/host_team.h` has their macros.

use std::collections::{BTreeMap, HashSet};

use super::code::{Code, Labels};
use super::reordering;
use crate::host::MAX_GROUP_SIZE;
use crate::ir::{Blocks, Instruction, Members, Op, Register, RegisterId, Scope};
use crate::passes::host::{Course, Storage};

pub(super) fn plain(code: &mut Code, blocks: &Blocks, prefix: &str, is_independent: bool) {
    let each = if is_independent && !reordering::may_go_wrong(blocks) {
        "EACH_INDEPENDENT_ITEM"
    } else {
        "EACH_ITEM"
    };
    each_item(code, each, blocks, |code| {
        code.blocks(blocks, Labels { prefix, leave: "continue" }, Code::instruction);
    });
}

/// Each work-item runs to its next collective and notes which one it is. When all have stopped,
/// the lowest-numbered collective is carried out and its work-items go on.
pub(super) fn resumable(code: &mut Code, blocks: &Blocks, prefix: &str) {
    let instructions = blocks.iter().flat_map(|block| &block.instructions);
    let stops = Vec::from_iter(instructions.filter_map(|it| Some((it.op.members()?, it))));
    // The fewer work-items a collective waits for, the sooner it must go. Among equals, the order
    // is that of the blocks: see `passes/convergence.rs`.
    let number = |(place, &(Members { scope, converged }, _))| {
        1 + place + stops.len() * (usize::from(converged) + scope as usize)
    };
    let numbers = Vec::from_iter(stops.iter().enumerate().map(number));
    code.scope(format_args!("EACH_STOP"), |code| {
        carry_out(code, numbers.iter().copied().zip(stops.iter().map(|it| it.1)));
        each_item(code, "EACH_ITEM", blocks, |code| {
            code.line(format_args!("RESUME;"));
            code.scope(format_args!("switch (stop)"), |code| {
                for stop in &numbers {
                    code.line(format_args!("case {stop}: goto {prefix}after{stop};"));
                }
            });
            let mut numbers = numbers.iter();
            code.blocks(blocks, Labels { prefix, leave: "continue" }, |code, instruction| {
                match instruction.op.members().and_then(|_| numbers.next()) {
                    Some(stop) => {
                        code.line(format_args!("STOP_AT({stop});"));
                        code.label(format_args!("{prefix}after{stop}"));
                    }
                    None => code.instruction(instruction),
                }
            });
        });
    });
}

/// Does the collective that `stop` names. Those that differ only in their arrays are written once,
/// since each takes a C compiler as long as a loop.
fn carry_out<'i>(code: &mut Code, stops: impl Iterator<Item = (usize, &'i Instruction)>) {
    const NAMES: [&str; 3] = ["results", "values", "sources"];
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for (stop, it) in stops {
        let arrays = arrays(it);
        let types = Vec::from_iter(arrays.iter().map(|array| array.scalar));
        if let Some(call) = collective_on(code, it, &NAMES[..arrays.len()].join(", ")) {
            kinds.entry((call, types)).or_default().push((stop, arrays));
        }
    }
    for ((call, types), stops) in kinds {
        code.scope(format_args!("do"), |code| {
            types.iter().zip(NAMES).for_each(|(ty, name)| code.line(format_args!("{ty} *{name};")));
            code.scope(format_args!("switch (stop)"), |code| {
                for (stop, arrays) in stops {
                    let chosen =
                        NAMES.iter().zip(arrays).map(|(name, it)| format!("{name} = {}; ", it.id));
                    code.line(format_args!("case {stop}: {}break;", String::from_iter(chosen)));
                }
                code.line(format_args!("default: continue;"));
            });
            code.line(format_args!("{call};"));
        });
        code.line(format_args!("while (0);"));
    }
}

/// Writes the loop, and before it what `blocks` need computed once a run.
fn each_item(code: &mut Code, each: &str, blocks: &Blocks, body: impl FnOnce(&mut Code)) {
    let instructions = blocks.iter().flat_map(|it| &it.instructions);
    let written = instructions.filter(|it| Storage::is_written(&code.storage, it));
    let exits = blocks.iter().filter_map(|it| Some(it.exit.value?.register()?.id));
    let used = written.flat_map(Instruction::registers).chain(exits);
    // A register is pushed twice, so that it is declared after those that it is made from.
    let (mut pending, mut seen) = (Vec::from_iter(used.map(|it| (it, false))), HashSet::new());
    let mut starts = Vec::new();
    while let Some((register, is_ready)) = pending.pop() {
        match &code.storage[register] {
            Storage::PerRun(it, course) if is_ready => {
                starts.push(start(code, register, it, *course))
            }
            Storage::PerRun(it, _) | Storage::Repeated(it) if seen.insert(register) => {
                pending.push((register, true));
                pending.extend(it.registers().map(|operand| (operand, false)));
            }
            _ => {}
        }
    }
    code.scope(format_args!("EACH_RUN"), |code| {
        starts.iter().for_each(|start| code.line(format_args!("{start};")));
        code.scope(format_args!("{each}"), body);
    });
}

fn start(code: &Code, register: RegisterId, instruction: &Instruction, course: Course) -> String {
    let first = code.expression(instruction);
    match course {
        Course::Counter { step, limit } => {
            format!("START_COUNTER({register}, {first}, {step}, {limit:#x})")
        }
        Course::Steady { moving } => {
            let (moving, fixed) = (instruction.operands[moving], instruction.operands[1 - moving]);
            let (routine, operands) =
                (code.prelude.routine("steady", moving.scalar()), code.values(&[moving, fixed]));
            format!("START_STEADY({register}, {first}, {routine}({operands}))")
        }
    }
}

pub(super) fn collective(code: &mut Code, instruction: &Instruction) {
    let names = Vec::from_iter(arrays(instruction).iter().map(|array| array.id.to_string()));
    if let Some(call) = collective_on(code, instruction, &names.join(", ")) {
        code.line(format_args!("{call};"));
    }
}

/// A collective reads and writes whole arrays. Its result comes first.
fn arrays(collective: &Instruction) -> Vec<Register> {
    let operands = collective.operands.iter().filter_map(|it| it.register());
    collective.result.into_iter().chain(operands).collect()
}

/// The macro that does a collective on `arrays`. A barrier has none.
fn collective_on(code: &Code, instruction: &Instruction, arrays: &str) -> Option<String> {
    let (op, ty, operands) = (instruction.op, instruction.result?.scalar, &instruction.operands);
    let name = op.name().to_uppercase();
    let span = match op.members()?.scope {
        Scope::SubGroup => "width".into(),
        Scope::WorkGroup => MAX_GROUP_SIZE.to_string(),
    };
    Some(match op {
        Op::Reduce(it) | Op::InclusiveScan(it) | Op::ExclusiveScan(it) => {
            let cluster = operands[2].constant().filter(|&size| size > 0);
            let span = cluster.map_or(span, |size| format!("u_min_u32({size}, width)"));
            let (identity, routine) =
                (code.value(operands[1]), code.prelude.routine(it.with.name(), ty));
            format!("{name}({span}, {arrays}, {ty}, {identity}, {routine})")
        }
        _ => format!("{name}({span}, {arrays})"),
    })
}
