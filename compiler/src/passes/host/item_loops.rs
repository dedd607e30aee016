//! Turns a kernel for one work-item into code for a whole *team* on one CPU thread.
//!
//! A team is a work-group, or a sub-group if the kernel looks no further. Control flow that is
//! the same for the whole team stays as it is, and runs once. Everything else goes into loops
//! over the work-items, which are then innermost and ready to be vectorised. A barrier is only
//! the end of one such loop. Where work-items may reach a barrier by different paths, it stays
//! inside its loop, which the emitter makes resumable.

use std::collections::{BTreeSet, HashMap};
use std::mem;

use super::plan::{Plan, Stage, Step, Storage, Variables};
use super::{routines, storage};
use crate::ir::{
    Block, BlockId, Blocks, Effect, Exit, Function, IndexVec, Instruction, Numbering, Op,
    RegisterId, Scope, Value, Varies,
};
use crate::passes::blocks::edges_in;
use crate::passes::inline::fits_on_stack;
use crate::passes::loops::Loops;
use crate::passes::uniformity::Uniformity;

pub(crate) fn plan(kernel: &mut Function) -> Plan {
    stage_collectives(kernel);
    let sees_sub_group = kernel.ops().any(|op| op.effect() == Effect::Asks(Varies::SubGroup));
    let widest = kernel.collectives().map(|members| members.scope).max();
    let team = widest.unwrap_or(if sees_sub_group { Scope::SubGroup } else { Scope::WorkGroup });

    // In a single loop, private variables are plain C variables, which is worth more than a split.
    let has_variables = !kernel.used_variables().is_empty();
    let best = (widest.is_some() || !has_variables).then(|| Uniformity::analyse(kernel, team));
    let attempt = |uniformity| Some((Planner::run(kernel, &uniformity)?, uniformity));
    let (mut stages, uniformity) = best
        .and_then(attempt)
        .or_else(|| attempt(Uniformity::entry_only(kernel, team)))
        .expect("one divergent region has one way out and repeats nothing");

    let loops = stages.iter().flat_map(|it| &it.steps).filter(|it| matches!(it, Step::Each(_)));
    let one_trip = stages.len() == 1 && loops.count() <= 1 && widest.is_none();
    let variables = if !has_variables || !one_trip {
        Variables::PerItem
    } else if fits_on_stack(kernel) && kernel.ops().all(|op| op != Op::IsPrivate) {
        Variables::OnStack
    } else {
        Variables::InTurn
    };
    let storage = storage::assign(kernel, &stages, &uniformity);
    let is_idle = |step: &Step| {
        matches!(step, Step::Each(blocks) if blocks.len() == 1)
            && !step.instructions().any(|it| Storage::is_written(&storage, it))
    };
    stages.iter_mut().for_each(|stage| stage.steps.retain(|step| !is_idle(step)));
    let mut plan = Plan { team, stages, routines: Vec::new(), storage, variables };
    routines::gather(&mut plan);
    plan
}

/// Gives each collective registers of its own for its data, which will be arrays.
fn stage_collectives(kernel: &mut Function) {
    for number in kernel.blocks.indices() {
        for mut instruction in mem::take(&mut kernel.blocks[number].instructions) {
            let mut after = None;
            if let Some(result) = instruction.result.filter(|_| instruction.is_collective()) {
                let data = if matches!(instruction.op, Op::Shuffle(_)) { 2 } else { 1 };
                for operand in &mut instruction.operands[..data] {
                    let array = kernel.new_register(operand.scalar());
                    let value = mem::replace(operand, Value::Register(array));
                    kernel.blocks[number].instructions.push(Instruction::copy(array, value));
                }
                let array = kernel.new_register(result.scalar);
                instruction.result = Some(array);
                after = Some(Instruction::copy(result, Value::Register(array)));
            }
            kernel.blocks[number].instructions.extend([instruction].into_iter().chain(after));
        }
    }
}

struct Planner<'k> {
    kernel: &'k Function,
    uniformity: &'k Uniformity,
    edges_in: IndexVec<BlockId, usize>,
    /// Registers that collectives read. Even uniform ones must be filled for each work-item.
    staged: BTreeSet<RegisterId>,
    /// How many more blocks may be copied. Regions overlap, so some are copied more than once.
    allowance: usize,
    steps: Vec<Step>,
    /// The loop being filled. Its last block takes new instructions.
    open: Blocks,
    open_writes: bool,
}

impl<'k> Planner<'k> {
    fn run(kernel: &'k Function, uniformity: &'k Uniformity) -> Option<IndexVec<BlockId, Stage>> {
        let collectives = kernel.instructions().filter(|it| it.is_collective());
        let mut planner = Self {
            kernel,
            uniformity,
            edges_in: edges_in(&kernel.blocks),
            staged: collectives.flat_map(Instruction::reads).collect(),
            allowance: 2 * kernel.size(),
            steps: Vec::new(),
            open: Blocks::new(),
            open_writes: false,
        };
        let (mut starts, mut stages) = (Numbering::default(), IndexVec::new());
        let loops = Loops::find(&kernel.blocks);
        starts.number(BlockId::ENTRY);
        while let Some(&start) = starts.old.get(stages.len()) {
            let mut exit = planner.stage(start)?;
            exit.successors_mut().for_each(|next| *next = starts.number(*next));
            stages.push(Stage {
                steps: mem::take(&mut planner.steps),
                exit,
                repeats: loops.repeats(start),
            });
        }
        Some(stages)
    }

    /// Goes from `block` to the next uniform branch, or to a block that has other ways in.
    fn stage(&mut self, mut block: BlockId) -> Option<Exit> {
        let exit = loop {
            let mut entry = Exit::jump(block);
            if !self.uniformity.divergent[block] {
                let Block { instructions, exit } = self.take(block)?;
                instructions.into_iter().for_each(|instruction| self.instruction(instruction));
                let divergent = &self.uniformity.divergent;
                let enters_region = exit.value.is_some_and(|value| self.uniformity.varies(value))
                    || exit.successors().all(|next| divergent[next]);
                if !enters_region || exit.successors().next().is_none() {
                    break exit;
                }
                entry = exit;
            }
            match self.region(entry)?[..] {
                [] => break Exit::default(),
                ref edges @ [join, ..] if edges.iter().all(|&other| other == join) => {
                    if edges.len() != self.edges_in[join] {
                        break Exit::jump(join);
                    }
                    block = join;
                }
                _ => return None,
            }
        };
        self.close();
        Some(exit)
    }

    fn take(&mut self, block: BlockId) -> Option<Block> {
        let block = &self.kernel.blocks[block];
        self.allowance = self.allowance.checked_sub(1 + block.operands().count())?;
        Some(block.clone())
    }

    fn instruction(&mut self, instruction: Instruction) {
        let is_uniform = instruction.result.is_some_and(|result| {
            !self.uniformity.varying[result.id] && !self.staged.contains(&result.id)
        });
        if instruction.is_collective() {
            self.close();
            if !matches!(instruction.op, Op::Barrier(_)) {
                self.steps.push(Step::Once(instruction));
            }
        } else if is_uniform {
            // It runs before the open loop, so it must not need anything that the loop stores.
            if self.open_writes && instruction.loads_changing_memory() {
                self.close();
            }
            self.steps.push(Step::Once(instruction));
        } else {
            self.open_writes |= !instruction.op.is_removable();
            self.tail().instructions.push(instruction);
        }
    }

    fn tail(&mut self) -> &mut Block {
        if self.open.is_empty() {
            self.open.push(Block::default());
        }
        self.open.last_mut().expect("it has a block now")
    }

    fn close(&mut self) {
        if !self.open.is_empty() {
            self.steps.push(Step::Each(mem::take(&mut self.open)));
        }
        self.open_writes = false;
    }

    /// Adds the divergent blocks that `entry` leads to to the open loop. Returns the target of
    /// each edge that leaves them.
    fn region(&mut self, entry: Exit) -> Option<Vec<BlockId>> {
        let (kernel, divergent) = (self.kernel, &self.uniformity.divergent);
        let (mut region, mut leaving) = (BTreeSet::new(), Vec::new());
        let mut pending: Vec<_> = entry.successors().collect();
        while let Some(block) = pending.pop() {
            if !divergent[block] {
                leaving.push(block);
            } else if region.insert(block) {
                pending.extend(kernel.blocks[block].exit.successors());
            }
        }

        self.tail().exit = entry;
        let first = self.open.len();
        let places: HashMap<_, _> =
            region.iter().copied().zip((first..).map(BlockId::new)).collect();
        for block in region {
            let block = self.take(block)?;
            self.open_writes |= block.instructions.iter().any(|it| !it.op.is_removable());
            self.open.push(block);
        }
        let tail = self.open.next_idx();
        for next in self.open.raw[first - 1..].iter_mut().flat_map(|it| it.exit.successors_mut()) {
            *next = places.get(next).copied().unwrap_or(tail);
        }
        self.open.push(Block::default());
        Some(leaving)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter for each step: `o` runs once, `e` is a loop, and `r` a resumable one.
    fn steps_when_the_branch_asks(question: &str) -> Vec<String> {
        let mut program = crate::ir::parse(&format!(
            r#"local0: 8 align 8
               kernel "k" {{
               block0:
                 v0: u64 = {question} 0:u32
                 switch v0, 0 block1, else block2
               block1:
                 store.local.8 local0, v0
                 barrier.work_group
                 store.local.8 local0, 0:u64
                 goto block2
               block2:
               }}"#
        ));
        let letter = |step: &Step| match step {
            Step::Each(_) if step.is_resumable() => 'r',
            Step::Each(_) => 'e',
            _ => 'o',
        };
        let stages = plan(&mut program.entries[0].body).stages;
        stages.iter().map(|stage| stage.steps.iter().map(letter).collect()).collect()
    }

    #[test]
    fn a_barrier_that_all_reach_together_only_ends_a_loop() {
        assert_eq!(steps_when_the_branch_asks("group_id"), ["o", "ee", ""]);
    }

    #[test]
    fn a_barrier_under_a_divergent_branch_is_resumed() {
        assert_eq!(steps_when_the_branch_asks("local_id"), ["r"]);
    }
}
