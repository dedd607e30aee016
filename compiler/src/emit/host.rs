//! A kernel for the host: a C function that runs one work-group, following a [`Plan`].

use std::collections::HashSet;

use super::code::{Code, Labels};
use super::data;
use super::locals::Locals;
use crate::Kernel;
use crate::host::{MAX_GROUP_SIZE, Needs};
use crate::ir::{
    Block, Collective, CollectiveKind, Combine, Entry, Function, Instruction, Layout, Query, Scope,
};
use crate::passes::{self, Course, Plan, Step, Storage, Variables};

/// Spare elements in each per-item array, so that arrays do not all share the same cache sets.
const STAGGER: u64 = 16;
const CACHE_LINE: u64 = 64;

pub(super) fn kernel(
    code: &mut Code,
    entry: &mut Entry,
    kernel: &Kernel,
    locals: &Locals,
) -> Needs {
    let plan = passes::plan_for_host(&mut entry.body);
    code.storage.clone_from(&plan.storage);
    let (items, teams) = match plan.team {
        Scope::SubGroup => (kernel.sub_group_size.into(), "EACH_SUB_GROUP"),
        Scope::WorkGroup => (MAX_GROUP_SIZE as u64, "WHOLE_GROUP"),
    };
    let mut writer = Writer {
        body: &entry.body,
        plan: &plan,
        items: items + STAGGER,
        bytes: 0,
        loops: 0,
        variables: Vec::new(),
    };
    code.scope(format_args!("\nKERNEL({})", kernel.symbol), |code| {
        code.line(format_args!("ENTER({}, {});", kernel.launch_offset, kernel.sub_group_size));
        for (number, offset) in kernel.offsets.iter().enumerate() {
            code.line(format_args!("const ptr argument{number} = parameters + {offset};"));
        }
        locals.declare(code);
        writer.declare(code);
        code.scope(format_args!("{teams}"), |code| writer.stages(code));
    });
    code.storage.clear();
    let tells_sub_groups_apart = plan.team == Scope::SubGroup
        || entry
            .body
            .queries()
            .any(|it| matches!(it, Query::SubGroupId | Query::SubGroupSize | Query::Lane));
    let run_span =
        if tells_sub_groups_apart { kernel.sub_group_size } else { MAX_GROUP_SIZE as u32 };
    Needs { team_bytes: writer.bytes as usize, run_span }
}

struct Writer<'a> {
    body: &'a Function,
    plan: &'a Plan,
    /// The length of per-item arrays.
    items: u64,
    /// The team memory given out so far.
    bytes: u64,
    loops: usize,
    /// The number, offset and stride of each private variable that is in team memory.
    variables: Vec<(usize, u64, u64)>,
}

impl Writer<'_> {
    /// Makes room for one `element` a work-item, and returns its offset.
    fn array(&mut self, element: Layout) -> u64 {
        let size = element.size.saturating_mul(self.items);
        data::place(&mut self.bytes, Layout { size, align: element.align.max(CACHE_LINE) })
    }

    fn declare(&mut self, code: &mut Code) {
        code.declare_registers(self.body);
        for register in self.body.locals() {
            if self.plan.storage[register.index].array() == Some(register.index) {
                // A flag is as wide as an `int` until it is stored for good.
                let offset = self.array(Layout { size: register.scalar.bytes().max(4), align: 1 });
                code.line(format_args!(
                    "ARRAY({}, v{}, {offset});",
                    register.scalar.name(),
                    register.index
                ));
            }
        }
        if self.plan.variables == Variables::OnStack {
            return code.declare_variables(self.body);
        }
        for (number, layout) in self.body.used_variables() {
            let size = layout.size.next_multiple_of(layout.align);
            let (offset, stride) = match self.plan.variables {
                Variables::PerItem => (self.array(Layout { size, ..layout }), size),
                _ => (data::place(&mut self.bytes, layout), 0),
            };
            self.variables.push((number, offset, stride));
        }
    }

    fn stages(&mut self, code: &mut Code) {
        for &(number, offset, stride) in &self.variables {
            code.line(format_args!("#define private{number} PRIVATE({offset}, {stride})"));
        }
        for (number, stage) in self.plan.stages.iter().enumerate() {
            code.label(format_args!("stage{number}"));
            for step in &stage.steps {
                match step {
                    Step::Once(instruction) => match instruction.collective() {
                        Some(it) => collective(code, it, instruction),
                        None => code.instruction(instruction),
                    },
                    Step::Each(blocks) => self.item_loop(code, blocks),
                }
            }
            code.exit(&stage.exit, number + 1, Labels { prefix: "stage", leave: "continue" });
        }
        for (number, ..) in &self.variables {
            code.line(format_args!("#undef private{number}"));
        }
    }

    fn item_loop(&mut self, code: &mut Code, blocks: &[Block]) {
        self.loops += 1;
        let prefix = &format!("loop{}_", self.loops);
        let instructions = blocks.iter().flat_map(|block| &block.instructions);
        let stops: Vec<_> = instructions.filter_map(|it| Some((it.collective()?, it))).collect();
        if !stops.is_empty() {
            return self.resumable_loop(code, blocks, prefix, &stops);
        }
        if let [only] = blocks
            && !only.instructions.iter().any(|it| code.needs_writing(it))
        {
            return;
        }
        // Work-items may not race, so only variables used in turn can tie one trip to the next.
        let each = if self.plan.variables == Variables::PerItem {
            "EACH_INDEPENDENT_ITEM"
        } else {
            "EACH_ITEM"
        };
        self.each_item(code, each, blocks, |code| {
            code.blocks(blocks, Labels { prefix, leave: "continue" }, Code::instruction);
        });
    }

    /// Writes the loop, and before it what `blocks` need computed once a run.
    fn each_item(
        &self,
        code: &mut Code,
        each: &str,
        blocks: &[Block],
        body: impl FnOnce(&mut Code),
    ) {
        let written =
            blocks.iter().flat_map(|it| &it.instructions).filter(|it| code.needs_writing(it));
        let exits = blocks.iter().filter_map(|it| Some(it.exit.value?.register()?.index));
        let used = written.flat_map(Instruction::registers).chain(exits);
        // A register is pushed twice, so that it is declared after those that it is made from.
        let (mut pending, mut seen) = (Vec::from_iter(used.map(|it| (it, false))), HashSet::new());
        code.scope(format_args!("EACH_RUN"), |code| {
            while let Some((register, is_ready)) = pending.pop() {
                match &self.plan.storage[register] {
                    Storage::PerRun(it, course) if is_ready => start(code, register, it, *course),
                    Storage::PerRun(it, _) | Storage::Repeated(it) if seen.insert(register) => {
                        pending.push((register, true));
                        pending.extend(it.registers().map(|operand| (operand, false)));
                    }
                    _ => {}
                }
            }
            code.scope(format_args!("{each}"), body);
        });
    }

    /// Each work-item runs to its next collective and notes which one it is. When all have
    /// stopped, the lowest-numbered collective is carried out and its work-items go on.
    fn resumable_loop(
        &mut self,
        code: &mut Code,
        blocks: &[Block],
        prefix: &str,
        stops: &[(Collective, &Instruction)],
    ) {
        // The fewer work-items a collective waits for, the sooner it must go.
        let number = |place: usize| {
            let Collective { scope, converged, .. } = stops[place].0;
            1 + place + stops.len() * (usize::from(converged) + scope as usize)
        };
        let offset = self.array(Layout { size: 4, align: 4 });
        code.scope(format_args!("EACH_STOP({offset})"), |code| {
            for (place, &(it, instruction)) in
                stops.iter().enumerate().filter(|it| it.1.1.result.is_some())
            {
                code.scope(format_args!("if (stop == {})", number(place)), |code| {
                    collective(code, it, instruction)
                });
            }
            self.each_item(code, "EACH_ITEM", blocks, |code| {
                code.line(format_args!("RESUME;"));
                code.scope(format_args!("switch (stop)"), |code| {
                    for stop in (0..stops.len()).map(number) {
                        code.line(format_args!("case {stop}: goto {prefix}after{stop};"));
                    }
                });
                let mut stops = (0..stops.len()).map(number);
                code.blocks(blocks, Labels { prefix, leave: "continue" }, |code, instruction| {
                    match instruction.collective().and_then(|_| stops.next()) {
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
}

fn start(code: &mut Code, register: usize, instruction: &Instruction, course: Course) {
    let first = code.expression(instruction);
    match course {
        Course::Counter { step, limit } => {
            code.line(format_args!("START_COUNTER(v{register}, {first}, {step}, {limit:#x});"));
        }
        Course::Steady { moving } => {
            let (moving, fixed) = (instruction.operands[moving], instruction.operands[1 - moving]);
            let (routine, operands) =
                (code.prelude.routine("steady", moving.scalar()), code.values(&[moving, fixed]));
            code.line(format_args!("START_STEADY(v{register}, {first}, {routine}({operands}));"));
        }
    }
}

/// A collective reads and writes whole arrays.
fn collective(code: &mut Code, collective: Collective, instruction: &Instruction) {
    let Instruction { result: Some(result), operands, .. } = instruction else { return };
    let arrays = [*result].into_iter().chain(operands.iter().filter_map(|it| it.register()));
    let arrays = arrays.map(|it| format!("v{}", it.index)).collect::<Vec<_>>().join(", ");
    let span = if collective.scope == Scope::SubGroup {
        "width".into()
    } else {
        MAX_GROUP_SIZE.to_string()
    };
    match collective.kind {
        CollectiveKind::Barrier => {}
        CollectiveKind::Shuffle => code.line(format_args!("SHUFFLE({span}, {arrays});")),
        CollectiveKind::Ballot => code.line(format_args!("BALLOT({arrays});")),
        CollectiveKind::Combine(how, routine) => {
            let name = match how {
                Combine::Reduce => "REDUCE",
                Combine::InclusiveScan => "INCLUSIVE_SCAN",
                Combine::ExclusiveScan => "EXCLUSIVE_SCAN",
            };
            let span =
                operands[2].constant().filter(|&it| it > 0).map_or(span, |it| it.to_string());
            let (ty, identity) = (result.scalar.name(), code.value(operands[1]));
            let routine = code.prelude.routine(routine, result.scalar);
            code.line(format_args!("{name}({span}, {arrays}, {ty}, {identity}, {routine});"));
        }
    }
}
