//! A kernel for CUDA or HIP: one thread a work-item.

use super::code::Code;
use super::data::argument_type;
use super::locals::Locals;
use crate::Kernel;
use crate::ir::{Entry, Instruction, Members, Op, Scope, Value};

/// SYCL programs launch the device's largest group without asking what the kernel allows, so a
/// kernel may use only as many registers as leave room for that.
const LARGEST_GROUP: u32 = 1024;

pub(super) fn kernel(code: &mut Code, entry: &Entry, kernel: &Kernel, locals: &Locals) {
    code.line(format_args!(""));
    let mut parameters = String::new();
    for (id, argument) in entry.arguments.iter_enumerated() {
        let ty = argument.scalar.map(|scalar| scalar.to_string()).unwrap_or_else(|| {
            let name = format!("Argument{}_{}", id.index(), kernel.symbol);
            argument_type(code, &name, argument);
            name
        });
        parameters += &format!("{ty} {id}, ");
    }
    let required = kernel.interface.required_group_size;
    let items =
        required.map_or(LARGEST_GROUP, |size| size.into_iter().fold(1, u32::saturating_mul));
    let (items, symbol) = (items.min(LARGEST_GROUP), &kernel.symbol);
    code.scope(format_args!("KERNEL({items}) {symbol}({parameters}const Launch launch)"), |code| {
        code.line(format_args!("const u32 width = {};", kernel.sub_group_size));
        code.line(format_args!("Place place;"));
        code.line(format_args!("if (!locate(place, launch)) return;"));
        locals.declare(code);
        code.body(&entry.body, |code, instruction| match instruction.op.members() {
            Some(it) => collective(code, it, instruction),
            None => code.instruction(instruction),
        });
    });
}

fn collective(code: &mut Code, members: Members, instruction: &Instruction) {
    let &Instruction { result, op, ref operands, .. } = instruction;
    let (among, members) = match members {
        Members { scope: Scope::WorkGroup, .. } => ("group", "exchange"),
        Members { converged: true, .. } => ("lanes", "whole_sub_group(width)"),
        Members { converged: false, .. } => ("lanes", "present_lanes(width)"),
    };
    let ty = result.map_or(String::new(), |it| it.scalar.to_string());
    let call = match op {
        Op::Barrier(Members::WORK_GROUP) => "sync_group()".into(),
        Op::Barrier(_) => format!("sync_lanes({members}.awaited)"),
        Op::Ballot(_) => format!("vote({members}, {})", code.values(operands)),
        Op::Reduce(it) | Op::InclusiveScan(it) | Op::ExclusiveScan(it) => {
            let (name, option) = match op {
                Op::Reduce(_) => ("reduce", operands[2]),
                _ => ("scan", Value::flag(matches!(op, Op::InclusiveScan(_)))),
            };
            let values = code.values(&[operands[0], operands[1], option]);
            let routine = code.prelude.routine(it.with.name(), operands[0].scalar());
            format!("{name}_{among}<{ty}>({members}, {values}, COMBINER({ty}, {routine}))")
        }
        _ => format!("shuffle_{among}<{ty}>({members}, {})", code.values(operands)),
    };
    code.assign(result, &call);
}
