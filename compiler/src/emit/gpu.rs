//! A kernel for CUDA or HIP: one thread a work-item.

use super::code::Code;
use super::data::Words;
use super::locals::Locals;
use crate::Kernel;
use crate::ir::{Collective, CollectiveKind, Combine, Entry, Instruction, Scope, Value};

/// SYCL programs launch the device's largest group without asking what the kernel allows, so a
/// kernel may use only as many registers as leave room for that.
const LARGEST_GROUP: u32 = 1024;

pub(super) fn kernel(code: &mut Code, entry: &Entry, kernel: &Kernel, locals: &Locals) {
    code.line(format_args!(""));
    let mut parameters = String::new();
    for (number, argument) in entry.arguments.iter().enumerate() {
        let ty = argument.scalar.map(|scalar| scalar.name().into()).unwrap_or_else(|| {
            let name = format!("Argument{number}_{}", kernel.symbol);
            Words::new(argument.layout, argument.pointers.iter().copied()).declare(code, &name);
            name
        });
        parameters += &format!("{ty} argument{number}, ");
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
        code.body(&entry.body, |code, instruction| match instruction.collective() {
            Some(it) => collective(code, it, instruction),
            None => code.instruction(instruction),
        });
    });
}

fn collective(code: &mut Code, collective: Collective, instruction: &Instruction) {
    let Instruction { result, operands, .. } = instruction;
    let (among, members) = match collective {
        Collective { scope: Scope::WorkGroup, .. } => ("group", "exchange"),
        Collective { converged: true, .. } => ("lanes", "whole_sub_group(width)"),
        Collective { converged: false, .. } => ("lanes", "present_lanes(width)"),
    };
    let ty = result.map_or("", |it| it.scalar.name());
    let call = match collective.kind {
        CollectiveKind::Barrier if collective.scope == Scope::WorkGroup => "sync_group()".into(),
        CollectiveKind::Barrier => format!("sync_lanes({members}.awaited)"),
        CollectiveKind::Ballot => format!("vote({members}, {})", code.values(operands)),
        CollectiveKind::Shuffle => {
            format!("shuffle_{among}<{ty}>({members}, {})", code.values(operands))
        }
        CollectiveKind::Combine(how, routine) => {
            let (name, option) = match how {
                Combine::Reduce => ("reduce", operands[2]),
                scan => ("scan", Value::u32((scan == Combine::InclusiveScan).into())),
            };
            let values = code.values(&[operands[0], operands[1], option]);
            let routine = code.prelude.routine(routine, operands[0].scalar());
            format!("{name}_{among}<{ty}>({members}, {values}, COMBINER({ty}, {routine}))")
        }
    };
    code.assign(*result, &call);
}
