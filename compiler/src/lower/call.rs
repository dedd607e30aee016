//! Both sides of a call, and the imports that the runtime itself supplies.

use super::report::ASSERT_FUNCTIONS;
use super::{Lower, Result, Site, Symbol, Values};
use crate::TranslateError;
use crate::ir::{Op, Scalar, Value};
use crate::module::{self, Id};

/// What DPC++ leaves as imports: the name, its routine and the signature. A name that ends in a
/// dot is followed by a type.
const INTRINSICS: [(&str, &str, &str); 14] = [
    ("fma", "fma", "fff:f"),
    ("fmaf", "fma", "fff:f"),
    ("llvm.abs.", "s_abs", "i:i"),
    ("llvm.bitreverse.", "bit_reverse", "i:i"),
    ("llvm.fmuladd.", "mad", "fff:f"),
    ("llvm.is.fpclass.", "is_class", "fn:b"),
    ("llvm.sadd.sat.", "s_add_sat", "ii:i"),
    ("llvm.smax.", "s_max", "ii:i"),
    ("llvm.smin.", "s_min", "ii:i"),
    ("llvm.ssub.sat.", "s_sub_sat", "ii:i"),
    ("llvm.uadd.sat.", "u_add_sat", "ii:i"),
    ("llvm.umax.", "u_max", "ii:i"),
    ("llvm.umin.", "u_min", "ii:i"),
    ("llvm.usub.sat.", "u_sub_sat", "ii:i"),
];

impl Lower<'_, '_> {
    /// Declares the function's parameters. A result of several scalars adds a last one, the
    /// address to store it at, which is returned.
    pub(super) fn parameters(&mut self, declared: &module::Function) -> Result<Option<Value>> {
        for &(result_type, result) in &declared.parameters {
            self.site = Site { result_type, result, ..self.site };
            let leaves = self.leaves(result_type)?;
            let mut values: Values = leaves.iter().map(|leaf| self.parameter(leaf.1)).collect();
            if self.unit.index.is_by_value(result) {
                let layout = self.layout(self.pointee(result_type)?)?;
                let copy = self.variable(self.aligned_as_asked(layout)?);
                let (size, align) = (Value::u64(layout.size), Value::u64(layout.align));
                self.emit_void(Op::CopyMemory, &[copy, values[0], size, align]);
                values[0] = copy;
            }
            self.define(values)?;
        }
        match self.leaves(declared.result_type)?[..] {
            [] => {}
            [(_, scalar)] => self.function.result = Some(scalar),
            _ => return Ok(Some(self.parameter(Scalar::Pointer))),
        }
        Ok(None)
    }

    fn parameter(&mut self, scalar: Scalar) -> Value {
        let register = self.function.new_register(scalar);
        self.function.parameters.push(register);
        Value::Register(register)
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
        match self.linker.resolve(self.symbol(id)) {
            Ok(callee) => {
                let arguments = (0..self.operand_count()).map(|index| self.operand(index));
                let arguments = arguments.collect::<Result<Vec<_>>>()?;
                self.call(callee, arguments.concat(), self.site.result_type)
            }
            Err(name) => self.intrinsic(name),
        }
    }

    fn intrinsic(&mut self, name: &str) -> Result<Values> {
        let without_type = name.rfind('.').map_or(name, |dot| &name[..=dot]);
        match INTRINSICS.iter().find(|known| known.0 == without_type) {
            Some(&(_, routine, signature)) => self.elementwise(routine, signature),
            None => Err(TranslateError::Unresolved(name.into())),
        }
    }

    pub(super) fn call(&mut self, callee: Symbol, mut arguments: Values, ty: Id) -> Result<Values> {
        let unit = &self.linker.units[callee.unit];
        let declared = unit.index.functions.get(&callee.id);
        let declared = declared.ok_or_else(|| self.malformed("calls what is not a function"))?;
        let mut parameters = Vec::new();
        for &(parameter_type, _) in &declared.parameters {
            self.linker.budget.spend(1)?;
            parameters.extend(self.leaves_in(&unit.types, parameter_type)?);
        }
        let results = self.leaves_in(&unit.types, declared.result_type)?;
        if !parameters.iter().map(|leaf| leaf.1).eq(arguments.iter().map(|it| it.scalar()))
            || results != self.leaves(ty)?
        {
            return Err(self.malformed("does not match the type of the function that it calls"));
        }
        let call = Op::Call(self.linker.function(callee));
        match results[..] {
            [] => {
                self.emit_void(call, &arguments);
                Ok(Vec::new())
            }
            [(_, scalar)] => Ok(vec![self.emit(call, scalar, &arguments)]),
            _ => {
                let result = self.variable(self.layout(ty)?);
                arguments.push(result);
                self.emit_void(call, &arguments);
                self.load(result, ty, Default::default())
            }
        }
    }
}
