//! A kernel for CUDA or HIP: one thread a work-item.

use super::code::Code;
use super::data::argument_type;
use super::locals::Locals;
use super::restricted::Restricted;
use crate::ir::{Entry, Instruction, Members, Op, Scope, Value};
use crate::{Assumptions, Kernel};

/// SYCL programs launch the device's largest group without asking what the kernel allows, so a
/// kernel that assumes nothing may use only as many registers as leave room for that.
const LARGEST_GROUP: u32 = 1024;

/// What `gpu.h` may take for granted of a launch. A size of 0 is unknown.
pub(super) fn define_known(assumptions: &Assumptions) -> String {
    let [x, y, z] = assumptions.group_size().unwrap_or_default();
    let (is_small, is_regular) = (assumptions.is_small, assumptions.is_regular);
    format!(
        "#define KNOWN_SIZE(axis) ((axis) == 0 ? {x}u : (axis) == 1 ? {y}u : {z}u)\n\
         #define KNOWN_SMALL {is_small}\n#define KNOWN_REGULAR {is_regular}\n"
    )
}

pub(super) fn kernel(
    code: &mut Code,
    entry: &Entry,
    kernel: &Kernel,
    locals: &Locals,
    assumptions: &Assumptions,
) {
    code.line(format_args!(""));
    let mut parameters = String::new();
    for (id, argument) in entry.arguments.iter_enumerated() {
        let ty = argument.scalar.map(|scalar| scalar.to_string()).unwrap_or_else(|| {
            let name = format!("Argument{}_{}", id.index(), kernel.symbol);
            argument_type(code, &name, argument);
            name
        });
        let restrict = if argument.is_unaliased { " __restrict__" } else { "" };
        parameters += &format!("{ty}{restrict} {id}, ");
    }
    let required = kernel.interface.required_group_size;
    let items =
        required.map_or(LARGEST_GROUP, |size| size.into_iter().fold(1, u32::saturating_mul));
    let (items, symbol) = (items.min(LARGEST_GROUP).min(assumptions.most_items), &kernel.symbol);
    code.scope(format_args!("KERNEL({items}) {symbol}({parameters}const Launch launch)"), |code| {
        code.line(format_args!("const u32 width = {};", kernel.sub_group_size));
        code.line(format_args!("Place place;"));
        code.line(format_args!("if (!locate(place, launch)) return;"));
        locals.declare(code);
        let only_read = (0..).zip(&kernel.pointers.only_read);
        let apart = only_read.filter(|(bit, _)| assumptions.apart >> bit & 1 == 1);
        let only_read = &Vec::from_iter(apart.map(|(_, &place)| place));
        let restricted = Restricted::find(entry, kernel, only_read);
        restricted.around(code, |code| {
            code.body(&entry.body, |code, instruction| {
                match (instruction.op.members(), restricted.name_of(instruction)) {
                    (Some(it), _) => collective(code, it, instruction),
                    (_, Some(name)) => code.assign(instruction.result, &name),
                    _ => code.instruction(instruction),
                }
            });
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
            let combiner = match format!("combiner_{}_{ty}", it.with.name()) {
                own if code.prelude.defines(&own) => format!("{own}()"),
                _ => format!("COMBINER({ty}, {routine})"),
            };
            format!("{name}_{among}<{ty}>({members}, {values}, {combiner})")
        }
        _ => format!("shuffle_{among}<{ty}>({members}, {})", code.values(operands)),
    };
    code.assign(result, &call);
}
