//! A kernel: code that loads the arguments from the parameter block and calls the entry point.

use spirv::{ExecutionMode, StorageClass};

use super::{Lower, Result};
use crate::ir::{
    Access, Argument, ArgumentId, Entry, IndexVec, Layout, Object, Op, Scalar, Space, Value,
};
use crate::kernel::LOCAL_ALIGN;
use crate::module::Kind;
use crate::passes::widths;
use crate::{KernelInterface, ParameterKind, TranslateError};

/// Past this size, a struct argument is not searched for pointers.
const SEARCHED_BYTES: u64 = 1024;

impl Lower<'_, '_> {
    /// Adds the kernel to the program.
    pub(super) fn kernel(mut self, interface: KernelInterface) -> Result<()> {
        let mut arguments = IndexVec::new();
        let outcome = self.call_entry_point(&interface, &mut arguments);
        let outcome = outcome.and_then(|()| widths::make_native(&mut self.function));
        let body = self.linker.function_or_failure(outcome.map(|()| self.function))?;
        let is_strict = self.unit.index.has_mode(interface.function, ExecutionMode::ContractionOff);
        let entries = &mut self.linker.program.entries;
        entries.push(Entry {
            number: entries.len(),
            interface,
            arguments,
            contracts: !is_strict,
            body,
        });
        Ok(())
    }

    fn call_entry_point(
        &mut self,
        interface: &KernelInterface,
        arguments: &mut IndexVec<ArgumentId, Argument>,
    ) -> Result<()> {
        if self.unit.is_esimd {
            return Err(TranslateError::Unsupported("ESIMD (VectorComputeINTEL)".into()));
        }
        let declared = &self.unit.index.functions[&interface.function];
        self.enter(self.unit.index.instruction(declared.offset));
        let mut values = Vec::new();
        for (&(ty, id), parameter) in declared.parameters.iter().zip(&interface.parameters) {
            let address = Value::Address(Object::Argument(arguments.next_idx()), 0);
            let layout = Layout { size: parameter.size as u64, align: parameter.align as u64 };
            let access = Access::new(Space::Constant, layout.align);
            let is_unaliased = parameter.kind == ParameterKind::Pointer
                && (self.unit.index.unaliased.contains(&id)
                    || self.storage_class(ty) == Some(StorageClass::UniformConstant));
            let mut argument =
                Argument { layout, scalar: None, pointers: Vec::new(), is_unaliased };
            if layout.size == 0 {
                return Err(self.malformed("is a kernel with a parameter of no size"));
            } else if parameter.kind == ParameterKind::Local {
                argument.scalar = Some(Scalar::U64);
                let start = self.load_scalar(address, Scalar::U64, access);
                let memory = self.query(Op::LocalMemory);
                let pointer = self.element(memory, start, 1);
                let align = Value::u64(LOCAL_ALIGN as u64);
                values.push(self.emit(Op::AssumeAligned, Scalar::Pointer, &[pointer, align]));
            } else if self.unit.index.is_by_value(id) {
                if layout.size <= SEARCHED_BYTES {
                    let leaves = self.leaves(self.pointee(ty)?)?.into_iter();
                    let pointers = leaves.filter(|leaf| leaf.scalar == Scalar::Pointer);
                    argument.pointers = pointers.map(|leaf| leaf.bit / 8).collect();
                }
                values.push(address);
            } else {
                argument.scalar = match self.ty(ty)?.kind {
                    Kind::Scalar(Scalar::Bool) => Some(Scalar::U8),
                    Kind::Scalar(scalar) => Some(scalar.container()),
                    Kind::Pointer { .. } => Some(Scalar::Pointer),
                    _ => None,
                };
                values.extend(self.load(address, ty, access)?);
            }
            arguments.push(argument);
        }
        let callee = self.symbol(interface.function);
        self.call(callee, values, declared.result_type).map(drop)
    }
}
