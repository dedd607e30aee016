//! Tells a GPU's compiler of pointers whose memory nothing writes.
//!
//! Compilers heed `restrict` only on a parameter, so the kernel's body becomes a lambda.

use std::collections::{BTreeMap, HashMap};

use super::code::Code;
use crate::Kernel;
use crate::ir::{Entry, Instruction, Op, Value};
use crate::passes::pointer_uses::loaded_pointer;

#[derive(Default)]
pub(super) struct Restricted<'e> {
    /// By its place in the parameter block: a pointer's load, and the alignment assumed of it.
    pointers: BTreeMap<usize, (&'e Instruction, u64)>,
    /// The registers that hold one of them.
    places: HashMap<Value, usize>,
}

impl<'e> Restricted<'e> {
    /// The pointers at these places of the parameter block.
    pub fn find(entry: &'e Entry, kernel: &Kernel, wanted: &[usize]) -> Self {
        let mut found = Self::default();
        for instruction @ Instruction { op, operands, result, .. } in entry.body.instructions() {
            let loaded =
                loaded_pointer(instruction, &kernel.offsets).filter(|it| wanted.contains(it));
            // Within the lambda, an assumption about a pointer would undo its `restrict`.
            let place = match (loaded, op, operands.first().and_then(|it| found.places.get(it))) {
                (Some(place), ..) => {
                    found.pointers.entry(place).or_insert((instruction, 1));
                    place
                }
                (_, Op::AssumeAligned, Some(&place)) => {
                    let align = operands[1].constant().unwrap_or(1);
                    found.pointers.entry(place).and_modify(|it| it.1 = align);
                    place
                }
                (_, Op::AssumeGlobal, Some(&place)) => place,
                _ => continue,
            };
            found.places.extend(result.map(|it| (it.into(), place)));
        }
        found
    }

    /// What to write instead of an instruction that gives one of the pointers.
    pub fn name_of(&self, instruction: &Instruction) -> Option<String> {
        self.places.get(&instruction.result?.into()).map(|place| format!("only_read{place}"))
    }

    pub fn around(&self, code: &mut Code, body: impl FnOnce(&mut Code)) {
        if self.pointers.is_empty() {
            return body(code);
        }
        let parameter = |place| format!("ptr __restrict__ only_read{place}");
        let argument = |&(load, align)| {
            format!("assume_aligned(assume_global({}), {align})", code.expression(load))
        };
        let arguments = Vec::from_iter(self.pointers.values().map(argument)).join(", ");
        let parameters = Vec::from_iter(self.pointers.keys().map(parameter)).join(", ");
        code.scope(format_args!("[&]({parameters}) INLINED"), body);
        code.line(format_args!("({arguments});"));
    }
}
