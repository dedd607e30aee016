//! Constants and module-level variables, lowered when a function first uses them.

use spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::{Lower, Result, Values};
use crate::ir::{Global, Object, Scalar, Value};
use crate::module::Id;
use crate::{TranslateError, limits};

impl Lower<'_, '_> {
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
        let (site, block) = (self.site, std::mem::take(&mut self.block));
        self.enter(instruction);
        self.enter_result();
        let values = match instruction.op() {
            Some(Op::Constant | Op::ConstantTrue | Op::ConstantFalse)
            | Some(Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse) => {
                let bits = self.unit.index.constant_bits(instruction, self.unit.constants)?;
                let (scalar, _) = self.result_shape()?;
                let bits = if scalar == Scalar::Bool { (bits != 0).into() } else { bits };
                vec![Value::Constant(scalar, bits & scalar.ones())]
            }
            Some(Op::ConstantNull | Op::Undef) => self.zeros()?,
            Some(Op::ConstantComposite) => self.parts(Op::ConstantCompositeContinuedINTEL)?,
            Some(Op::SpecConstantComposite) => {
                self.parts(Op::SpecConstantCompositeContinuedINTEL)?
            }
            Some(Op::SpecConstantOp) => {
                self.site.instruction = instruction.unwrap_operation()?;
                self.constant_operation()?
            }
            Some(Op::Variable | Op::UntypedVariableKHR) => {
                vec![Value::Address(self.object(id)?, 0)]
            }
            _ => return Err(self.unsupported_instruction()),
        };
        self.define(values)?;
        (self.site, self.block) = (site, block);
        self.linker.nesting -= 1;
        Ok(())
    }

    pub(super) fn zeros(&mut self) -> Result<Values> {
        let leaves = self.leaves(self.site.result_type)?.into_iter();
        Ok(leaves.map(|(_, scalar)| Value::Constant(scalar, 0)).collect())
    }

    /// The scalars of a composite constant, whose list may go on in `continuation`s.
    fn parts(&mut self, continuation: Op) -> Result<Values> {
        let index = self.unit.index;
        let (mut values, mut ids) = (Vec::new(), self.site.instruction.operands);
        let mut last = index.instruction(self.site.instruction.offset);
        loop {
            self.linker.budget.spend(ids.len())?;
            for &id in ids {
                values.extend(self.lookup(id)?.1);
            }
            let Some(more) = index.continuation(last, continuation) else { return Ok(values) };
            (ids, last) = (more.operands, more);
        }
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

    /// Lowers the variables that the host can name, which exist even if no kernel uses them.
    pub(super) fn named_globals(&mut self) -> Result<()> {
        for instruction in self.unit.index.declarations() {
            if let Some(Op::Variable | Op::UntypedVariableKHR) = instruction.op()
                && instruction.word(2)? == StorageClass::CrossWorkgroup as u32
                && let id = instruction.word(1)?
                && self.linker.resolve(self.symbol(id)).is_ok()
                && !self.host_names(id)?.is_empty()
                && let Err(error) = self.lookup(id)
            {
                self.linker.failed(error)?;
            }
        }
        Ok(())
    }

    fn host_names(&self, id: Id) -> Result<Vec<String>> {
        let index = self.unit.index;
        let mut names = Vec::from_iter(index.linkage.get(&id).map(|(name, _)| name.clone()));
        if let Some(access) = index.decoration(id, Decoration::HostAccessINTEL) {
            names.push(access.string(3)?.0);
        }
        names.dedup();
        Ok(names)
    }

    fn object(&mut self, id: Id) -> Result<Object> {
        if let Some(number) = self.unit.index.decoration_value(id, Decoration::BuiltIn) {
            let unknown = || TranslateError::Unsupported(format!("built-in {number}"));
            return BuiltIn::from_u32(number).map(Object::BuiltIn).ok_or_else(unknown);
        }
        let symbol = self.linker.resolve(self.symbol(id));
        let symbol = symbol.map_err(|name| TranslateError::Unresolved(name.into()))?;
        if let Some(&object) = self.linker.variables.get(&symbol) {
            return Ok(object);
        }
        let object = Lower::new(self.linker, symbol.unit).new_object(symbol.id)?;
        self.linker.variables.insert(symbol, object);
        Ok(object)
    }

    fn new_object(&mut self, id: Id) -> Result<Object> {
        let declaration = self.unit.declarations.get(&id);
        self.enter(*declaration.ok_or_else(|| self.malformed("imports a function as data"))?);
        self.enter_result();
        let (ty, initialiser) = self.variable_parts()?;
        let layout = self.aligned_as_asked(self.layout(ty)?)?;
        let (writable, names) = match StorageClass::from_u32(self.word(0)?) {
            Some(StorageClass::Workgroup) => {
                self.linker.program.locals.push(layout);
                return Ok(Object::Local(self.linker.program.locals.len() - 1));
            }
            Some(StorageClass::CrossWorkgroup) => {
                let names = self.host_names(id)?;
                (!names.is_empty() || !self.result_decoration(Decoration::Constant), names)
            }
            // DPC++ leaves constants of private memory at module level.
            Some(StorageClass::UniformConstant | StorageClass::Function) => (false, Vec::new()),
            Some(class) => {
                return Err(TranslateError::Unsupported(format!("a variable of class {class:?}")));
            }
            None => return Err(self.malformed("has an unknown storage class")),
        };
        let contents = initialiser.map(|value| self.contents(ty, value)).transpose()?;
        let contents = contents.unwrap_or_default();
        self.linker.program.globals.push(Global { layout, contents, writable, names });
        Ok(Object::Global(self.linker.program.globals.len() - 1))
    }

    fn contents(&mut self, ty: Id, initialiser: Id) -> Result<Vec<(u64, Value)>> {
        let op = self.unit.declarations.get(&initialiser).and_then(|it| it.op());
        if matches!(op, Some(Op::ConstantNull | Op::Undef)) {
            return Ok(Vec::new());
        }
        let (_, values) = self.lookup(initialiser)?;
        if !self.have_type(&values, ty)? {
            return Err(self.malformed("has an initialiser of the wrong type"));
        }
        // The contents are written out in full, padding included.
        self.linker.budget.spend(self.ty(ty)?.size as usize / 8)?;
        let offsets = self.leaves(ty)?.into_iter().map(|(offset, _)| offset);
        let contents: Vec<_> = offsets.zip(values).collect();
        let is_static = |&(offset, value): &(u64, Value)| match value {
            Value::Constant(..) => true,
            Value::Address(Object::Global(_), _) => offset % 8 == 0,
            _ => false,
        };
        if !contents.iter().all(is_static) {
            let what = "an initialiser that is not made of constants and aligned global addresses";
            return Err(TranslateError::Unsupported(what.into()));
        }
        Ok(contents)
    }
}
