//! Constants, lowered when a function first uses them.

use spirv::Op as Spv;

use super::{Lower, Result, Values};
use crate::ir::{BlockId, Scalar, Value};
use crate::limits;
use crate::module::{Id, Instruction};

impl<'m> Lower<'_, 'm> {
    /// Defines `id`, which is not an instruction of this function, in the entry block.
    pub(super) fn declaration(&mut self, id: Id) -> Result<()> {
        let Some(&instruction) = self.unit.declarations.get(&id) else {
            return Err(
                self.malformed(format!("uses %{id}, which is not a value defined before it"))
            );
        };
        self.linker.nesting += 1;
        if self.linker.nesting > limits::NESTING {
            return Err(
                self.malformed(format!("is circular, or nested over {} deep", limits::NESTING))
            );
        }
        let (site, block) = (self.site, std::mem::replace(&mut self.block, BlockId::ENTRY));
        let line = self.line.take();
        self.enter(instruction);
        self.enter_result();
        let values = match instruction.op() {
            Some(Spv::Constant | Spv::ConstantTrue | Spv::ConstantFalse)
            | Some(Spv::SpecConstant | Spv::SpecConstantTrue | Spv::SpecConstantFalse) => {
                let bits = self.unit.index.constant_bits(instruction, self.unit.constants)?;
                let (scalar, _) = self.result_shape()?;
                let bits = if scalar == Scalar::Bool { (bits != 0).into() } else { bits };
                vec![Value::Constant(scalar, bits & scalar.ones())]
            }
            Some(Spv::ConstantNull | Spv::Undef) => self.zeros()?,
            Some(Spv::ConstantComposite | Spv::SpecConstantComposite) => {
                let parts = self.parts(instruction)?.into_iter().map(|id| Ok(self.lookup(id)?.1));
                parts.collect::<Result<Vec<_>>>()?.concat()
            }
            Some(Spv::ConstantFunctionPointerINTEL) => vec![self.function_pointer()?],
            Some(Spv::ConstantSampler) => vec![self.constant_sampler()?],
            Some(Spv::SpecConstantOp) => {
                self.site.instruction = instruction.unwrap_operation()?;
                self.constant_operation()?
            }
            Some(Spv::Variable | Spv::UntypedVariableKHR) => {
                vec![Value::Address(self.object(id)?, 0)]
            }
            _ => return Err(self.unsupported_instruction()),
        };
        self.define(values)?;
        (self.site, self.block, self.line) = (site, block, line);
        self.linker.nesting -= 1;
        Ok(())
    }

    pub(super) fn zeros(&mut self) -> Result<Values> {
        let leaves = self.leaves(self.site.result_type)?.into_iter();
        Ok(leaves.map(|leaf| Value::Constant(leaf.scalar, 0)).collect())
    }

    /// The members of a composite constant, whose list may go on in further instructions.
    pub(super) fn parts(&mut self, composite: Instruction<'m>) -> Result<Vec<Id>> {
        let continuation = match composite.op() {
            Some(Spv::ConstantComposite) => Spv::ConstantCompositeContinuedINTEL,
            _ => Spv::SpecConstantCompositeContinuedINTEL,
        };
        let (mut ids, mut last) = (composite.rest(2).to_vec(), composite);
        while let Some(more) = self.unit.index.continuation(last, continuation) {
            ids.extend(more.operands);
            last = more;
        }
        self.linker.budget.spend(ids.len())?;
        Ok(ids)
    }

    fn constant_operation(&mut self) -> Result<Values> {
        if let Some(op) = self.site.instruction.op() {
            for subject in [Self::address, Self::arithmetic, Self::conversion, Self::composite] {
                if let Some(values) = subject(self, op)? {
                    return Ok(values);
                }
            }
        }
        Err(self.malformed("cannot be a constant operation"))
    }
}
