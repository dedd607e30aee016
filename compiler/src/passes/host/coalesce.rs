//! Lets registers that are copied to each other share one per-item array.
//!
//! A value that goes round a loop with a barrier in it would otherwise be moved from array to
//! array on every trip, which a C compiler cannot undo.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::plan::{Storage, Storages};
use crate::ir::graph::predecessors;
use crate::ir::{BlockId, Function, IndexVec, Instruction, RegisterId, Value};

/// The steps that may be taken for each unit of a kernel's size. Past them, arrays stay apart.
const MAX_WORK: usize = 64;

/// A place in the kernel: a block, and how many of its instructions have run.
type Point = (BlockId, usize);

/// The registers that share an array.
#[derive(Default)]
struct Life {
    members: Vec<RegisterId>,
    /// The point after each assignment, and its source if it is a move.
    writes: BTreeMap<Point, Option<RegisterId>>,
    /// Where a value is still needed: from each point up to, but not at, another in its block.
    needed: BTreeMap<Point, Point>,
}

pub(super) fn arrays(kernel: &Function, storage: &mut Storages) {
    // A collective reads one work-item's element while it writes another's.
    let collectives = kernel.instructions().filter(|it| it.is_collective());
    let staged: HashSet<_> = collectives.flat_map(Instruction::registers).collect();
    let can_share =
        |register: RegisterId| storage[register].array().is_some() && !staged.contains(&register);
    let moves = kernel.instructions().filter_map(Instruction::as_move);
    let moves = Vec::from_iter(moves.filter(|&(to, from)| can_share(to) && can_share(from)));
    if moves.is_empty() {
        return;
    }
    let mut work = MAX_WORK * kernel.size();
    let mut lives = lives(kernel, moves.iter().flat_map(|&(to, from)| [to, from]), &mut work);
    for (to, from) in moves {
        let mut names = [to, from].map(|it| storage[it].array().unwrap_or(it));
        names.sort_by_key(|name| lives.get(name).map(Life::size));
        let is_either = |it: RegisterId| storage[it].array().is_some_and(|it| names.contains(&it));
        if let [Some(small), Some(large)] = names.map(|name| lives.get(&name))
            && names[0] != names[1]
            && small.can_share(large, is_either, &mut work)
            && let Some(small) = lives.remove(&names[0])
        {
            small.members.iter().for_each(|&it| storage[it] = Storage::Array(names[1]));
            lives.entry(names[1]).or_default().absorb(small);
        }
    }
}

/// The lives of as many of `registers` as there is work left for.
fn lives(
    kernel: &Function,
    registers: impl Iterator<Item = RegisterId>,
    work: &mut usize,
) -> BTreeMap<RegisterId, Life> {
    let mut lives: BTreeMap<_, _> =
        registers.map(|it| (it, Life { members: vec![it], ..Life::default() })).collect();
    let mut reads = HashMap::<_, Vec<Point>>::new();
    for (id, block) in kernel.blocks.iter_enumerated() {
        for (place, instruction) in (1..).zip(&block.instructions) {
            instruction.reads().for_each(|it| reads.entry(it).or_default().push((id, place)));
            if let Some(life) = instruction.result.and_then(|it| lives.get_mut(&it.id)) {
                life.writes.insert((id, place), instruction.as_move().map(|it| it.1));
            }
        }
        if let Some(tested) = block.exit.value.and_then(Value::register) {
            reads.entry(tested.id).or_default().push((id, usize::MAX));
        }
    }
    let predecessors = predecessors(&kernel.blocks);
    lives.retain(|id, life| life.trace(reads.remove(id).unwrap_or_default(), &predecessors, work));
    lives
}

fn spend(work: &mut usize) -> bool {
    *work = work.saturating_sub(1);
    *work > 0
}

impl Life {
    fn size(&self) -> usize {
        self.writes.len() + self.needed.len()
    }

    /// Follows each read back to the assignments that reach it. False if the work ran out.
    fn trace(
        &mut self,
        mut reads: Vec<Point>,
        predecessors: &IndexVec<BlockId, Vec<BlockId>>,
        work: &mut usize,
    ) -> bool {
        let mut entered = HashSet::new();
        while let Some(read @ (block, _)) = reads.pop().filter(|_| spend(work)) {
            let write = self.writes.range((block, 0)..read).next_back().map(|it| *it.0);
            self.need(write.unwrap_or((block, 0)), read);
            if write.is_none() && entered.insert(block) {
                reads.extend(predecessors[block].iter().map(|&before| (before, usize::MAX)));
            }
        }
        *work > 0
    }

    fn need(&mut self, mut start: Point, mut end: Point) {
        while let Some((&from, &to)) =
            self.needed.range(..=end).next_back().filter(|it| *it.1 >= start)
        {
            self.needed.remove(&from);
            (start, end) = (start.min(from), end.max(to));
        }
        self.needed.insert(start, end);
    }

    /// Whether neither gets a new value, but from `is_either`, while the other's is still needed.
    fn can_share(
        &self,
        other: &Self,
        is_either: impl Fn(RegisterId) -> bool,
        work: &mut usize,
    ) -> bool {
        let is_move = |source: &Option<RegisterId>| source.is_some_and(&is_either);
        let is_needed =
            |at: &Point| other.needed.range(..=at).next_back().is_some_and(|it| it.1 > at);
        self.writes.iter().all(|(at, source)| spend(work) && (is_move(source) || !is_needed(at)))
            && self.needed.iter().all(|(start, end)| {
                spend(work) && other.writes.range(start..end).all(|it| spend(work) && is_move(it.1))
            })
    }

    fn absorb(&mut self, other: Self) {
        self.members.extend(other.members);
        self.writes.extend(other.writes);
        other.needed.into_iter().for_each(|(start, end)| self.need(start, end));
    }
}

#[test]
fn a_value_keeps_its_array_round_a_loop_unless_the_old_one_is_still_needed() {
    let arrays_with = |last_line| {
        let program = crate::ir::parse(&format!(
            "function0(v4: ptr) {{
             block0:
               v0: u32 = load.global.4 v4
               v1: u32 = copy v0
               goto block1
             block1:
               v2: u32 = phi v1
               v3: u32 = negate v2
               {last_line}
               v1: u32 = copy v3
               goto block1
             }}"
        ));
        let mut storage =
            (0..4).map(|it| Storage::Array(it.into())).chain([Storage::Variable]).collect();
        arrays(&program.functions[0], &mut storage);
        storage.iter().filter_map(Storage::array).collect::<HashSet<_>>().len()
    };
    assert_eq!(arrays_with("store.global.4 v4, v3"), 1);
    assert_eq!(arrays_with("store.global.4 v4, v2"), 2);
}
