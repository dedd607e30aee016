//! Module-level variables, and what they start with.

use std::mem;

use spirv::{BuiltIn, Decoration, Op as Spv, StorageClass};

use super::link::Pending;
use super::{Lower, Result};
use crate::TranslateError;
use crate::ir::{BlockId, Global, GlobalId, Object, Relocations};
use crate::module::{Id, Kind};

/// How many bytes of a variable's contents count as one operation.
const BYTES_PER_OPERATION: usize = 32;

impl Lower<'_, '_> {
    /// Lowers the variables that the host can name, which exist even if no kernel uses them.
    pub(super) fn named_globals(&mut self) -> Result<()> {
        for instruction in self.unit.index.declarations() {
            if let Some(Spv::Variable | Spv::UntypedVariableKHR) = instruction.op()
                && instruction.word(2)? == StorageClass::CrossWorkgroup as u32
                && let id = instruction.word(1)?
                && self.linker.resolve(self.symbol(id)).is_ok()
                && !self.host_names(id)?.is_empty()
            {
                // One that we cannot lay out fails the kernels that use it.
                let outcome = self.lookup(id);
                _ = self.linker.failure(outcome)?;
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

    pub(super) fn object(&mut self, id: Id) -> Result<Object> {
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

    /// Makes the variable `id` the current instruction, and returns its type and initialiser.
    fn enter_variable(&mut self, id: Id) -> Result<(Id, Option<Id>)> {
        let declaration = self.unit.declarations.get(&id);
        self.enter(*declaration.ok_or_else(|| self.malformed("imports a function as data"))?);
        self.enter_result();
        self.variable_parts()
    }

    /// Its contents are lowered later, so variables may point to each other, and to themselves.
    fn new_object(&mut self, id: Id) -> Result<Object> {
        let (ty, _) = self.enter_variable(id)?;
        let layout = self.aligned_as_asked(self.layout(ty)?)?;
        let (writable, names) = match StorageClass::from_u32(self.word(0)?) {
            Some(StorageClass::Workgroup) => {
                return Ok(Object::Local(self.linker.program.locals.push(layout)));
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
        let global = Global { writable, names, ..Global::new(layout, Vec::new()) };
        let slot = self.linker.program.globals.push(global);
        self.linker.pending.push((self.symbol(id), Pending::Global(slot)));
        Ok(Object::Global(slot))
    }

    /// Gives the global `slot` the contents of the variable `id`.
    pub(super) fn initialise(mut self, id: Id, slot: GlobalId) -> Result<()> {
        let (ty, initialiser) = self.enter_variable(id)?;
        let (mut bytes, mut relocations) = (Vec::new(), Relocations::default());
        // Arrays and structs are walked rather than lowered, so that zeros cost nothing.
        let mut pending = Vec::from_iter(initialiser.map(|value| (value, ty, 0)));
        while let Some((value, ty, start)) = pending.pop() {
            let (declared, whole) = (self.unit.declarations.get(&value), self.ty(ty)?);
            match declared.map(|&it| (it, it.op())) {
                Some((_, Some(Spv::ConstantNull | Spv::Undef))) => continue,
                Some((composite, Some(Spv::ConstantComposite | Spv::SpecConstantComposite)))
                    if !matches!(whole.kind, Kind::Sequence { packed: true, .. }) =>
                {
                    for (index, part) in self.parts(composite)?.into_iter().enumerate().rev() {
                        let member = self.unit.types.member(whole, index as u64);
                        let member = member.ok_or_else(|| self.wrong_initialiser())?;
                        pending.push((part, member.ty, start + member.offset));
                    }
                    continue;
                }
                _ => {}
            }
            let (_, values) = self.lookup(value)?;
            if !self.have_type(&values, ty)? {
                return Err(self.wrong_initialiser());
            }
            for (offset, value) in self.stored_form(ty, &values)? {
                let (at, size) = ((start + offset) as usize, value.scalar().bytes() as usize);
                match value.constant() {
                    Some(0) => {}
                    Some(bits) => {
                        self.linker
                            .budget
                            .spend(at.saturating_sub(bytes.len()) / BYTES_PER_OPERATION)?;
                        bytes.resize(bytes.len().max(at + size), 0);
                        bytes[at..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
                    }
                    None => relocations.places.push((at as u64, value)),
                }
            }
        }
        let end = relocations.places.last().map_or(0, |place| place.0 as usize);
        self.linker.budget.spend(end.saturating_sub(bytes.len()) / BYTES_PER_OPERATION)?;
        relocations.steps = mem::take(&mut self.function.blocks[BlockId::ENTRY].instructions);
        if relocations.resolve(|global| (global.index() as u64 + 1) << 32).is_none() {
            let what = "an initialiser that is not made of constants and global addresses";
            return Err(TranslateError::Unsupported(what.into()));
        }
        let global = &mut self.linker.program.globals[slot];
        (global.bytes, global.relocations) = (bytes, relocations);
        Ok(())
    }

    fn wrong_initialiser(&self) -> TranslateError {
        self.malformed("has an initialiser of the wrong type")
    }
}
