//! Finds what is the same for every work-item of a work-group or sub-group.

use std::mem;

use super::blocks::post_order;
use crate::ir::{
    Access, CollectiveKind, Combine, Function, Instruction, Object, Op, Query, Scope, Value,
};

/// The analysis is not linear in the worst case, so past these it assumes the worst instead.
const MAX_EDGES: usize = 4096;
const MAX_ROUNDS: usize = 32;

pub(super) struct Uniformity {
    /// For each register, whether work-items may differ in it.
    pub varying: Vec<bool>,
    /// For each block, whether some work-items may run it while others do not.
    pub divergent: Vec<bool>,
    scope: Scope,
}

impl Uniformity {
    pub fn analyse(kernel: &Function, scope: Scope) -> Self {
        let mut found = Self::new(kernel, scope, false);
        if kernel.blocks.iter().flat_map(|block| block.exit.successors()).count() <= MAX_EDGES {
            let joins = post_dominators(kernel);
            if (0..MAX_ROUNDS)
                .any(|_| !found.spread_values(kernel) & !found.spread_control(kernel, &joins))
            {
                return found;
            }
        }
        Self::entry_only(kernel, scope)
    }

    /// Takes every block but the entry as divergent, and all memory but the arguments as varying.
    pub fn entry_only(kernel: &Function, scope: Scope) -> Self {
        let mut found = Self::new(kernel, scope, true);
        found.divergent[0] = false;
        for load in kernel.instructions().filter(|it| it.loads_changing_memory()) {
            load.result.inspect(|result| found.varying[result.index] = true);
        }
        while found.spread_values(kernel) {}
        found
    }

    fn new(kernel: &Function, scope: Scope, divergent: bool) -> Self {
        let varying = vec![false; kernel.registers];
        Self { varying, divergent: vec![divergent; kernel.blocks.len()], scope }
    }

    pub fn varies(&self, value: Value) -> bool {
        match value {
            Value::Register(register) => self.varying[register.index],
            Value::Address(object, _) => matches!(object, Object::Private(_)),
            Value::Constant(..) => false,
        }
    }

    fn result_varies(&self, instruction: &Instruction) -> bool {
        let operands = &instruction.operands;
        match instruction.op {
            Op::Query(Query::GlobalId | Query::LocalId | Query::Lane) => true,
            Op::Query(Query::SubGroupId | Query::SubGroupSize) => self.scope == Scope::WorkGroup,
            Op::Effect(..) | Op::Call(_) | Op::Load(Access::Volatile) => true,
            Op::Collective(it) if it.scope < self.scope => true,
            Op::Collective(it) => match it.kind {
                CollectiveKind::Shuffle => self.varies(operands[1]),
                CollectiveKind::Combine(how, _) => {
                    how != Combine::Reduce || operands[2] != Value::u32(0)
                }
                CollectiveKind::Ballot | CollectiveKind::Barrier => false,
            },
            _ => operands.iter().any(|&operand| self.varies(operand)),
        }
    }

    /// One sweep over the instructions. Returns whether it learnt anything.
    fn spread_values(&mut self, kernel: &Function) -> bool {
        let mut changed = false;
        for (number, block) in kernel.blocks.iter().enumerate() {
            for instruction in &block.instructions {
                if let Some(result) = instruction.result
                    && (self.divergent[number] || self.result_varies(instruction))
                {
                    // A phi and its input are one variable, and must be kept alike.
                    let input = instruction.operands.first().filter(|_| instruction.op == Op::Phi);
                    for register in input.and_then(|it| it.register()).into_iter().chain([result]) {
                        changed |= !mem::replace(&mut self.varying[register.index], true);
                    }
                }
            }
        }
        changed
    }

    /// Marks what lies between each divergent branch and the block where its paths join.
    fn spread_control(&mut self, kernel: &Function, joins: &[usize]) -> bool {
        let (mut changed, end) = (false, kernel.blocks.len());
        for (number, block) in kernel.blocks.iter().enumerate() {
            if self.divergent[number] || block.exit.value.is_some_and(|it| self.varies(it)) {
                for mut next in block.exit.successors() {
                    while next != joins[number] && next != end {
                        changed |= !mem::replace(&mut self.divergent[next], true);
                        next = joins[next];
                    }
                }
            }
        }
        changed
    }
}

/// For each block, the first that every path from it must pass; the number of blocks stands for
/// the kernel's end. This is Cooper, Harvey and Kennedy's algorithm on the reversed graph.
fn post_dominators(kernel: &Function) -> Vec<usize> {
    let end = kernel.blocks.len();
    let successors = |block: usize| {
        let exit = &kernel.blocks[block].exit;
        exit.successors().chain(exit.successors().next().is_none().then_some(end))
    };
    let mut predecessors = vec![Vec::new(); end + 1];
    (0..end).for_each(|block| successors(block).for_each(|next| predecessors[next].push(block)));
    let order = post_order(end + 1, end, |block| predecessors[block].iter().copied());
    let mut ranks = vec![0; end + 1];
    order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);

    let mut joins = vec![None; end + 1];
    joins[end] = Some(end);
    let mut changed = true;
    while mem::take(&mut changed) {
        for &block in order.iter().rev().skip(1) {
            let meet = |mut a: usize, mut b: usize| {
                while a != b {
                    let lower = if ranks[a] < ranks[b] { &mut a } else { &mut b };
                    *lower = joins[*lower].unwrap_or(end);
                }
                a
            };
            let join = successors(block).filter(|&next| joins[next].is_some()).reduce(meet);
            changed |= mem::replace(&mut joins[block], join) != join;
        }
    }
    joins.into_iter().map(|join| join.unwrap_or(end)).collect()
}
