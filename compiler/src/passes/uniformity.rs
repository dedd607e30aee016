//! Finds what is the same for every work-item of a work-group or sub-group.

use std::mem;

use crate::ir::graph::{dominators, predecessors};
use crate::ir::{
    BlockId, Effect, Function, IndexVec, Instruction, Object, Op, RegisterId, Scope, Value, Varies,
    index_vec,
};

/// The analysis is not linear in the worst case, so past this many steps for each unit of a
/// kernel's size it assumes the worst instead.
const MAX_WORK: usize = 32;

pub(super) struct Uniformity {
    /// For each register, whether work-items may differ in it.
    pub varying: IndexVec<RegisterId, bool>,
    /// For each block, whether some work-items may run it while others do not.
    pub divergent: IndexVec<BlockId, bool>,
    scope: Scope,
    changed: bool,
}

impl Uniformity {
    pub fn analyse(kernel: &Function, scope: Scope) -> Self {
        let (mut found, joins) = (Self::new(kernel, scope, false), post_dominators(kernel));
        let (size, mut work) = (kernel.size(), 0);
        while mem::take(&mut found.changed) {
            work += size;
            for block in kernel.blocks.indices() {
                found.spread_values(kernel, block);
                work += found.spread_control(kernel, block, &joins);
                if work > MAX_WORK * size {
                    return Self::entry_only(kernel, scope);
                }
            }
        }
        found
    }

    /// Takes every block but the entry as divergent, and all memory but the arguments as varying.
    pub fn entry_only(kernel: &Function, scope: Scope) -> Self {
        let mut found = Self::new(kernel, scope, true);
        found.divergent[BlockId::ENTRY] = false;
        for load in kernel.instructions().filter(|it| it.loads_changing_memory()) {
            load.result.inspect(|result| found.varying[result.id] = true);
        }
        while mem::take(&mut found.changed) {
            kernel.blocks.indices().for_each(|block| found.spread_values(kernel, block));
        }
        found
    }

    fn new(kernel: &Function, scope: Scope, divergent: bool) -> Self {
        let varying = index_vec![false; kernel.registers.len()];
        Self {
            varying,
            divergent: index_vec![divergent; kernel.blocks.len()],
            scope,
            changed: true,
        }
    }

    pub fn varies(&self, value: Value) -> bool {
        match value {
            Value::Register(register) => self.varying[register.id],
            Value::Address(object, _) => matches!(object, Object::Private(_)),
            Value::Constant(..) => false,
        }
    }

    fn result_varies(&self, &Instruction { op, ref operands, .. }: &Instruction) -> bool {
        match (op.effect(), op) {
            (Effect::Asks(Varies::WorkItem) | Effect::Writes, _) => true,
            (Effect::Asks(Varies::SubGroup), _) => self.scope == Scope::WorkGroup,
            (_, Op::Load(access)) if access.volatile => true,
            (Effect::Meets, _) if op.members().is_some_and(|it| it.scope < self.scope) => true,
            (_, Op::Shuffle(_)) => self.varies(operands[1]),
            (_, Op::Reduce(_)) => operands[2] != Value::u32(0),
            (Effect::Meets, _) => !matches!(op, Op::Ballot(_)),
            _ => operands.iter().any(|&operand| self.varies(operand)),
        }
    }

    fn spread_values(&mut self, kernel: &Function, block: BlockId) {
        for instruction in &kernel.blocks[block].instructions {
            if let Some(result) = instruction.result
                && (self.divergent[block] || self.result_varies(instruction))
            {
                // A phi and its input are one variable, and must be kept alike.
                for register in instruction.phi_input().into_iter().chain([result]) {
                    self.changed |= !mem::replace(&mut self.varying[register.id], true);
                }
            }
        }
    }

    /// If `block` is divergent or branches so, marks what lies between it and the block where its
    /// paths join. Returns how many steps that took.
    fn spread_control(
        &mut self,
        kernel: &Function,
        block: BlockId,
        joins: &IndexVec<BlockId, BlockId>,
    ) -> usize {
        let (exit, mut steps) = (&kernel.blocks[block].exit, 0);
        if self.divergent[block] || exit.value.is_some_and(|it| self.varies(it)) {
            for mut next in exit.successors() {
                while next != joins[block] && next != kernel.blocks.next_idx() {
                    self.changed |= !mem::replace(&mut self.divergent[next], true);
                    (next, steps) = (joins[next], steps + 1);
                }
            }
        }
        steps
    }
}

/// For each block, the first that every path from it must pass. The id after the last block's
/// stands for the kernel's end.
fn post_dominators(kernel: &Function) -> IndexVec<BlockId, BlockId> {
    let mut sources = predecessors(&kernel.blocks);
    let last = kernel.blocks.iter_enumerated().filter(|it| it.1.exit.successors().next().is_none());
    let end = sources.push(last.map(|it| it.0).collect());
    let joins = dominators(sources.len(), end, |block| sources[block].iter().copied());
    joins.into_iter().map(|join| join.unwrap_or(end)).collect()
}

#[test]
fn divergence_reaches_the_join_and_what_is_merged_there() {
    let program = crate::ir::parse(
        r#"kernel "k" {
           block0:
             v0: u64 = group_id 0:u32
             v1: u32 = sub_group_id
             v2: u64 = copy v0
             switch v1, 0 block1, else block2
           block1:
             v2: u64 = copy 5:u64
             goto block2
           block2:
             v3: u64 = phi v2
             v4: u64 = reduce.work_group.add v3, 0:u64, 0:u32
           }"#,
    );
    let among = |scope| Uniformity::analyse(&program.entries[0].body, scope);
    assert_eq!(among(Scope::WorkGroup).varying.raw, [false, true, true, true, false]);
    assert_eq!(among(Scope::WorkGroup).divergent.raw, [false, true, false]);
    assert_eq!(among(Scope::SubGroup).varying.raw, [false; 5]);
}
