//! Both sides of a call.

use super::report::ASSERT_FUNCTIONS;
use super::{Lower, Result, Site, Symbol, Values};
use crate::TranslateError;
use crate::ir::{Access, FunctionId, Op, Scalar, Space, Transfer, Value};
use crate::module::{self, Id};

/// The types that a function takes and gives, once aggregates are taken apart.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Signature {
    pub parameters: Vec<Scalar>,
    pub results: Vec<Scalar>,
}

impl Lower<'_, '_> {
    /// Declares the function's parameters. A result of several scalars adds a last one, the
    /// address to store it at, which is returned.
    pub(super) fn parameters(&mut self, declared: &module::Function) -> Result<Option<Value>> {
        for &(result_type, result) in &declared.parameters {
            self.site = Site { result_type, result, ..self.site };
            let leaves = self.leaves(result_type)?.into_iter();
            let mut values: Values =
                leaves.map(|leaf| self.function.new_parameter(leaf.scalar).into()).collect();
            if self.unit.index.is_by_value(result) {
                let layout = self.layout(self.pointee(result_type)?)?;
                let asked = self.aligned_as_asked(layout)?;
                let copy = self.function.new_variable(asked);
                let (to, from) = (
                    Access::new(Space::Private, asked.align),
                    Access::new(Space::Generic, layout.align),
                );
                let operands = [copy, values[0], Value::u64(layout.size)];
                self.emit_void(Op::CopyMemory(Transfer { to, from }), &operands);
                values[0] = copy;
            }
            self.define(values)?;
        }
        match self.leaves(declared.result_type)?[..] {
            [] => {}
            [leaf] => self.function.result = Some(leaf.scalar),
            _ => return Ok(Some(self.function.new_parameter(Scalar::Pointer).into())),
        }
        Ok(None)
    }

    pub(super) fn call_instruction(&mut self) -> Result<Values> {
        let id = self.word(0)?;
        self.site.instruction = self.site.instruction.skip(1);
        let name = self.unit.index.name(id).unwrap_or_default();
        self.linker.budget.spend(name.len() / 256)?;
        if ASSERT_FUNCTIONS.contains(&&*name) {
            self.assert_fail()?;
            return Ok(Vec::new());
        }
        let callee = self.linker.resolve(self.symbol(id));
        if let Some(values) = self.intrinsic(&name, callee.is_ok())? {
            return Ok(values);
        }
        let callee = callee.map_err(|name| TranslateError::Unresolved(name.into()))?;
        let arguments = self.operands_from(0)?;
        self.call(callee, arguments, self.site.result_type)
    }

    pub(super) fn call(&mut self, callee: Symbol, arguments: Values, ty: Id) -> Result<Values> {
        if self.signature_of(callee)? != self.signature_of_call(&arguments, ty)? {
            return Err(self.malformed("does not match the type of the function that it calls"));
        }
        let callee = self.linker.function(callee);
        self.emit_call(callee, arguments, ty)
    }

    pub(super) fn signature_of(&mut self, function: Symbol) -> Result<Signature> {
        let unit = &self.linker.units[function.unit];
        let declared = unit.index.functions.get(&function.id);
        let declared = declared.ok_or_else(|| self.malformed("names what is not a function"))?;
        let mut parameters = Vec::new();
        for &(ty, _) in &declared.parameters {
            self.linker.budget.spend(1)?;
            parameters.extend(self.leaves_in(&unit.types, ty)?.iter().map(|leaf| leaf.scalar));
        }
        let results = self.leaves_in(&unit.types, declared.result_type)?;
        Ok(Signature { parameters, results: results.iter().map(|leaf| leaf.scalar).collect() })
    }

    pub(super) fn signature_of_call(&mut self, arguments: &[Value], ty: Id) -> Result<Signature> {
        Ok(Signature {
            parameters: arguments.iter().map(|it| it.scalar()).collect(),
            results: self.leaves(ty)?.iter().map(|leaf| leaf.scalar).collect(),
        })
    }

    pub(super) fn emit_call(
        &mut self,
        callee: FunctionId,
        mut arguments: Values,
        ty: Id,
    ) -> Result<Values> {
        match self.leaves(ty)?[..] {
            [] => {
                self.emit_void(Op::Call(callee), &arguments);
                Ok(Vec::new())
            }
            [leaf] => Ok(vec![self.emit(Op::Call(callee), leaf.scalar, &arguments)]),
            _ => {
                let result = self.function.new_variable(self.layout(ty)?);
                arguments.push(result);
                self.emit_void(Op::Call(callee), &arguments);
                self.load(result, ty, self.private_access(ty)?)
            }
        }
    }
}
