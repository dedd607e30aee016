//! The layout of a kernel's local memory.

use std::collections::BTreeMap;

use super::code::Code;
use crate::Target;
use crate::ir::{Function, Layout, LocalId, Object, Program, Scope, Value};

/// The local memory that a GPU's work-group collectives use: two sets of a word for each of 32 warps.
const EXCHANGE_BYTES: u64 = 512;

/// Where a kernel's own local variables are, at the start of its local memory.
pub(super) struct Locals {
    offsets: BTreeMap<LocalId, u64>,
    /// The offset of the [`EXCHANGE_BYTES`], if the kernel needs them.
    exchange: Option<u64>,
    pub bytes: u64,
}

impl Locals {
    pub fn new(program: &Program, kernel: &Function, target: Target) -> Self {
        let (mut offsets, mut bytes) = (BTreeMap::new(), 0);
        for value in kernel.operands() {
            if let Value::Address(Object::Local(id), _) = value {
                offsets.entry(id).or_insert_with(|| program.locals[id].place(&mut bytes));
            }
        }
        let mut exchanging = kernel.instructions().filter(|it| it.result.is_some());
        let exchanges =
            exchanging.any(|it| it.op.members().is_some_and(|it| it.scope == Scope::WorkGroup));
        let layout = Layout { size: EXCHANGE_BYTES, align: 16 };
        let on_gpu = !matches!(target, Target::Host { .. });
        let exchange = (exchanges && on_gpu).then(|| layout.place(&mut bytes));
        Self { offsets, exchange, bytes }
    }

    pub fn declare(&self, code: &mut Code) {
        for (id, offset) in &self.offsets {
            code.line(format_args!("const ptr {id} = local_memory() + {offset};"));
        }
        if let Some(offset) = self.exchange {
            code.line(format_args!("Exchange exchange = {{local_memory() + {offset}, 0}};"));
        }
    }
}
