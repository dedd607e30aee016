//! A kernel: code that loads the arguments from the parameter block and calls the entry point.

use super::{Lower, Result};
use crate::ir::{Argument, Entry, Layout, Object, Query, Scalar, Value};
use crate::module::Kind;
use crate::{KernelInterface, ParameterKind};

/// Past this size, a struct argument is not searched for pointers.
const SEARCHED_BYTES: u64 = 1024;

impl Lower<'_, '_> {
    pub(super) fn kernel(mut self, interface: KernelInterface) -> Result<Entry> {
        let declared = &self.unit.index.functions[&interface.function];
        self.enter(self.unit.index.instruction(declared.offset));
        let (mut arguments, mut values) = (Vec::new(), Vec::new());
        for (&(ty, id), parameter) in declared.parameters.iter().zip(&interface.parameters) {
            let address = Value::Address(Object::Argument(arguments.len()), 0);
            let layout = Layout { size: parameter.size as u64, align: parameter.align as u64 };
            let mut argument = Argument { layout, scalar: None, pointers: Vec::new() };
            if layout.size == 0 {
                return Err(self.malformed("is a kernel with a parameter of no size"));
            } else if parameter.kind == ParameterKind::Local {
                argument.scalar = Some(Scalar::U64);
                let start = self.load_scalar(address, Scalar::U64, Default::default());
                let memory = self.query(Query::LocalMemory);
                values.push(self.element(memory, start, 1));
            } else if self.unit.index.is_by_value(id) {
                if layout.size <= SEARCHED_BYTES {
                    let leaves = self.leaves(self.pointee(ty)?)?.into_iter();
                    let pointers = leaves.filter(|&(_, scalar)| scalar == Scalar::Pointer);
                    argument.pointers = pointers.map(|(offset, _)| offset).collect();
                }
                values.push(address);
            } else {
                argument.scalar = match self.ty(ty)?.kind {
                    Kind::Scalar(Scalar::Bool) => Some(Scalar::U8),
                    Kind::Scalar(scalar) => Some(scalar),
                    Kind::Pointer { .. } => Some(Scalar::Pointer),
                    _ => None,
                };
                values.extend(self.load(address, ty, Default::default())?);
            }
            arguments.push(argument);
        }
        let callee = self.symbol(interface.function);
        self.call(callee, values, declared.result_type)?;
        Ok(Entry {
            number: self.linker.program.entries.len(),
            interface,
            arguments,
            body: self.function,
        })
    }
}
