//! A kernel for the host: a C function that runs one work-group, following a [`Plan`].

use std::collections::HashSet;

use super::code::{Code, Labels};
use super::item_loop;
use super::locals::Locals;
use crate::Kernel;
use crate::host::{MAX_GROUP_SIZE, Needs};
use crate::ir::{Entry, Function, Layout, Op, Scope};
use crate::passes::host::{Passed, Plan, Routine, Step, Variables, plan};

/// Spare elements in each per-item array, so that arrays do not all share the same cache sets.
const STAGGER: u64 = 16;
const CACHE_LINE: u64 = 64;
/// Past these [weights](crate::ir::Block::weight), a function is optimised lightly, and then not
/// at all. Only code that could not be split up gets so far.
const EFFORT_WEIGHTS: [usize; 2] = [6000, 20_000];

/// The attribute that keeps the time to compile a function of `weight` in step with it.
pub(super) fn effort(weight: usize) -> &'static str {
    ["", "LIGHTLY_OPTIMISED ", "UNOPTIMISED "]
        [EFFORT_WEIGHTS.partition_point(|&most| most < weight)]
}

pub(super) fn kernel(
    code: &mut Code,
    entry: &mut Entry,
    kernel: &Kernel,
    locals: &Locals,
) -> Needs {
    let (plan, body) = (plan(&mut entry.body), &entry.body);
    let (items, teams) = match plan.team {
        Scope::SubGroup => (kernel.sub_group_size.into(), "EACH_SUB_GROUP"),
        Scope::WorkGroup => (MAX_GROUP_SIZE as u64, "WHOLE_GROUP"),
    };
    let mut writer = Writer { plan: &plan, kernel, items: items + STAGGER, bytes: 0 };
    if writer.steps().chain(plan.routines.iter().map(|it| &it.step)).any(Step::is_resumable) {
        // `EACH_STOP` takes the first array for the work-items' stops.
        writer.array(Layout { size: 4, align: 4 });
    }
    let in_team_memory = plan.variables != Variables::OnStack;
    if in_team_memory {
        writer.define_variables(code, body);
    }
    plan.routines.iter().enumerate().for_each(|(number, it)| writer.routine(code, number, it));

    code.storage.clone_from(&plan.storage);
    let weight = writer.steps().map(Step::weight).sum::<usize>() + 8 * plan.stages.len();
    // A kernel whose loops are in routines has little left to gain.
    let weight = if plan.routines.is_empty() { weight } else { weight + EFFORT_WEIGHTS[0] };
    code.scope(format_args!("\n{}KERNEL({})", effort(weight), kernel.symbol), |code| {
        writer.enter(code);
        for (id, offset) in entry.arguments.indices().zip(&kernel.offsets) {
            code.line(format_args!("const ptr {id} = parameters + {offset};"));
        }
        locals.declare(code);
        code.declare_registers(writer.steps().flat_map(Step::instructions), &[]);
        writer.declare_arrays(code, body);
        if !in_team_memory {
            code.declare_variables(body);
        }
        code.scope(format_args!("{teams}"), |code| writer.stages(code));
    });
    code.storage.clear();
    for id in body.used_variables().keys().filter(|_| in_team_memory) {
        code.line(format_args!("#undef {id}"));
    }

    let tells_sub_groups_apart = plan.team == Scope::SubGroup
        || body.ops().any(|op| matches!(op, Op::SubGroupId | Op::SubGroupSize | Op::LaneId));
    let run_span =
        if tells_sub_groups_apart { kernel.sub_group_size } else { MAX_GROUP_SIZE as u32 };
    Needs { team_bytes: writer.bytes as usize, run_span }
}

struct Writer<'a> {
    plan: &'a Plan,
    kernel: &'a Kernel,
    /// The length of per-item arrays.
    items: u64,
    /// The team memory given out so far.
    bytes: u64,
}

impl<'a> Writer<'a> {
    fn steps(&self) -> impl Iterator<Item = &'a Step> + use<'a> {
        self.plan.stages.iter().flat_map(|stage| &stage.steps)
    }

    /// Makes room for one `element` a work-item, and returns its offset.
    fn array(&mut self, element: Layout) -> u64 {
        let size = element.size.saturating_mul(self.items);
        Layout { size, align: element.align.max(CACHE_LINE) }.place(&mut self.bytes)
    }

    fn define_variables(&mut self, code: &mut Code, body: &Function) {
        for (id, layout) in body.used_variables() {
            let size = layout.size.next_multiple_of(layout.align);
            let (offset, stride) = match self.plan.variables {
                Variables::PerItem => (self.array(Layout { size, ..layout }), size),
                _ => (layout.place(&mut self.bytes), 0),
            };
            code.line(format_args!("#define {id} PRIVATE({offset}, {stride})"));
        }
    }

    fn declare_arrays(&mut self, code: &mut Code, body: &Function) {
        let mut declared = HashSet::new();
        let names = body.instructions().flat_map(|it| it.registers());
        for name in
            names.filter_map(|it| self.plan.storage[it].array()).filter(|&it| declared.insert(it))
        {
            let scalar = body.registers[name];
            // A flag is as wide as an `int` until it is stored for good.
            let offset = self.array(Layout { size: scalar.bytes().max(4), align: 1 });
            code.line(format_args!("ARRAY({scalar}, {name}, {offset});"));
        }
    }

    fn enter(&self, code: &mut Code) {
        code.line(format_args!(
            "ENTER({}, {});",
            self.kernel.launch_offset, self.kernel.sub_group_size
        ));
    }

    fn routine(&self, code: &mut Code, number: usize, routine: &Routine) {
        code.storage.clone_from(&routine.storage);
        let parameters = routine.parameters.iter().map(|it| {
            let star = if routine.storage[it.id].array().is_some() { "*" } else { "" };
            format!(", {} {star}{}", it.scalar, it.id)
        });
        let (parameters, symbol) = (String::from_iter(parameters), &self.kernel.symbol);
        let weight = routine.step.weight() + if routine.is_hot { 0 } else { EFFORT_WEIGHTS[0] };
        let effort = effort(weight);
        code.scope(
            format_args!(
                "\nAPART {effort}FUNCTION void loop{number}_{symbol}(TEAM_PARAMETERS{parameters})"
            ),
            |code| {
                self.enter(code);
                code.line(format_args!("const Team team = *callers;"));
                code.declare_registers(routine.step.instructions(), &routine.parameters);
                self.step(code, &routine.step, "block");
            },
        );
    }

    fn stages(&self, code: &mut Code) {
        for (id, stage) in self.plan.stages.iter_enumerated() {
            code.label(format_args!("stage{}", id.index()));
            for (number, step) in stage.steps.iter().enumerate() {
                self.step(code, step, &format!("stage{}_step{number}_", id.index()));
            }
            code.exit(&stage.exit, id + 1, Labels { prefix: "stage", leave: "continue" });
        }
    }

    fn step(&self, code: &mut Code, step: &Step, prefix: &str) {
        match step {
            Step::Once(it) if it.is_collective() => item_loop::collective(code, it),
            Step::Once(it) => code.on_line_of(it, |code| code.instruction(it)),
            Step::Each(blocks) if step.is_resumable() => item_loop::resumable(code, blocks, prefix),
            Step::Each(blocks) => {
                // Work-items may not race, so only variables used in turn can tie one trip to the next.
                item_loop::plain(code, blocks, prefix, self.plan.variables == Variables::PerItem);
            }
            Step::Call(number, passed) => {
                let argument = |it: &Passed| match *it {
                    Passed::Value(value) => format!(", {}", code.value(value)),
                    Passed::Array(name) => format!(", {name}"),
                };
                let (arguments, symbol) =
                    (String::from_iter(passed.iter().map(argument)), &self.kernel.symbol);
                code.line(format_args!(
                    "loop{number}_{symbol}(parameters, given, &team{arguments});"
                ));
            }
        }
    }
}
