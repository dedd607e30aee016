//! The host's loops over work-items, and its collectives. `prelude/host_team.h` has their macros.

use std::collections::HashSet;

use super::code::{Code, Labels};
use crate::host::MAX_GROUP_SIZE;
use crate::ir::{Blocks, Instruction, Members, Op, RegisterId, Scope};
use crate::passes::host::{Course, Storage};

pub(super) fn plain(code: &mut Code, blocks: &Blocks, prefix: &str, is_independent: bool) {
    let each = if is_independent { "EACH_INDEPENDENT_ITEM" } else { "EACH_ITEM" };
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
        for (stop, (_, it)) in numbers.iter().zip(&stops).filter(|it| it.1.1.result.is_some()) {
            code.scope(format_args!("if (stop == {stop})"), |code| collective(code, it));
        }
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

/// A collective reads and writes whole arrays.
pub(super) fn collective(code: &mut Code, instruction: &Instruction) {
    let &Instruction { result: Some(result), op, ref operands, .. } = instruction else { return };
    let arrays = [result.id].into_iter().chain(instruction.reads()).map(|it| it.to_string());
    let (name, arrays) = (op.name().to_uppercase(), Vec::from_iter(arrays).join(", "));
    let span = match op.members().map(|members| members.scope) {
        Some(Scope::SubGroup) => "width".into(),
        _ => MAX_GROUP_SIZE.to_string(),
    };
    match op {
        Op::Reduce(it) | Op::InclusiveScan(it) | Op::ExclusiveScan(it) => {
            let cluster = operands[2].constant().filter(|&size| size > 0);
            let span = cluster.map_or(span, |size| format!("u_min_u32({size}, width)"));
            let (ty, identity) = (result.scalar, code.value(operands[1]));
            let routine = code.prelude.routine(it.with.name(), ty);
            code.line(format_args!("{name}({span}, {arrays}, {ty}, {identity}, {routine});"));
        }
        _ => code.line(format_args!("{name}({span}, {arrays});")),
    }
}
