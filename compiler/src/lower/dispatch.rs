//! Function pointers. A pointer is a number that stands for its function, and a call through one
//! goes to a *dispatcher*: a switch over the functions of that signature whose address is taken.
//!
//! So a pointer that one kernel makes works in another, though they are compiled apart.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};
use spirv::Decoration;

use super::call::Signature;
use super::{Lower, Result, Symbol, Values};
use crate::TranslateError;
use crate::ir::{
    Block, BlockId, Exit, Function, FunctionId, Global, Instruction, Layout, Next, Object, Op,
    Program, Scalar, Value,
};

/// What a vtable has in place of a function that must not be called. No module defines them.
const ABSENT_FUNCTIONS: [&str; 2] = ["__cxa_pure_virtual", "__cxa_deleted_virtual"];
/// The file, function and expression of the assertion that a stray pointer fails.
const STRAY_POINTER: [&str; 3] =
    ["<kernel>", "a call through a pointer", "it points to a function of this program"];

#[derive(Default)]
pub(super) struct Pointers {
    pub dispatchers: BTreeMap<Signature, FunctionId>,
    /// The functions whose address is taken, by their numbers.
    targets: BTreeMap<Signature, BTreeMap<u64, FunctionId>>,
}

impl Lower<'_, '_> {
    /// Lowers an `OpConstantFunctionPointerINTEL`.
    pub(super) fn function_pointer(&mut self) -> Result<Value> {
        let number = match self.linker.resolve(self.symbol(self.word(0)?)) {
            Ok(function) => self.take_address(function)?,
            Err(name) if ABSENT_FUNCTIONS.contains(&name) => number_of(name.as_bytes()),
            Err(name) => return Err(TranslateError::Unresolved(name.into())),
        };
        Ok(Value::Constant(Scalar::Pointer, number))
    }

    /// An object may come from another program, whose vtables this one never sees.
    pub(super) fn functions_pointed_to_elsewhere(&mut self) -> Result<()> {
        for &id in self.unit.index.linkage.keys() {
            if self.unit.index.decoration(id, Decoration::ReferencedIndirectlyINTEL).is_some()
                && let Ok(function) = self.linker.resolve(self.symbol(id))
            {
                self.take_address(function)?;
            }
        }
        Ok(())
    }

    fn take_address(&mut self, function: Symbol) -> Result<u64> {
        // A number that is made from the name is the same in every program.
        let number = match self.linker.units[function.unit].index.linkage.get(&function.id) {
            Some((name, _)) => {
                self.linker.budget.spend(name.len() / 64)?;
                number_of(name.as_bytes())
            }
            None => number_of(format!("\0{} {}", function.unit, function.id).as_bytes()),
        };
        // No call that we can lower has the signature of a function whose types we cannot.
        let signature = self.signature_of(function);
        if let Err(TranslateError::Unsupported(_)) = signature {
            return Ok(number);
        }
        let target = self.linker.function(function);
        self.linker.pointers.targets.entry(signature?).or_default().insert(number, target);
        Ok(number)
    }

    pub(super) fn call_through_pointer(&mut self) -> Result<Values> {
        let (pointer, mut arguments) = (self.pointer(0)?, self.operands_from(1)?);
        let signature = self.signature_of_call(&arguments, self.site.result_type)?;
        let functions = &mut self.linker.program.functions;
        let dispatcher = self.linker.pointers.dispatchers.entry(signature);
        let dispatcher = *dispatcher.or_insert_with(|| functions.push(Function::default()));
        arguments.insert(0, self.cast(pointer, Scalar::U64));
        self.emit_call(dispatcher, arguments, self.site.result_type)
    }
}

/// It is even, because C++ marks a pointer to a virtual member by its lowest bit, and not zero.
fn number_of(name: &[u8]) -> u64 {
    u64::from_le_bytes(Sha256::digest(name).as_chunks().0[0]) << 4 | 8
}

impl Pointers {
    /// Gives the dispatchers their bodies, once every address has been taken.
    pub fn write_dispatchers(&self, program: &mut Program) {
        let texts = STRAY_POINTER.map(|text| {
            let layout = Layout { size: text.len() as u64 + 1, align: 1 };
            Value::Address(
                Object::Global(program.globals.push(Global::new(layout, text.into()))),
                0,
            )
        });
        for (signature, &slot) in &self.dispatchers {
            let targets = self.targets.get(signature).into_iter().flatten();
            program.functions[slot] =
                dispatcher(signature, targets.map(|it| (*it.0, *it.1)), texts);
        }
    }
}

fn dispatcher(
    Signature { parameters, results }: &Signature,
    targets: impl Iterator<Item = (u64, FunctionId)>,
    texts: [Value; 3],
) -> Function {
    let result = results.first().filter(|_| results.len() == 1).map(|it| it.container());
    let mut function = Function { result, dispatches: true, ..Function::default() };
    let number = function.new_parameter(Scalar::U64);
    let result_address = (results.len() > 1).then_some(&Scalar::Pointer);
    let parameters = parameters.iter().chain(result_address);
    let arguments: Values =
        parameters.map(|it| function.new_parameter(it.container()).into()).collect();

    function.new_block();
    let mut cases = Vec::new();
    for (number, target) in targets {
        let result = result.map(|scalar| function.new_register(scalar));
        let instructions = vec![Instruction::new(result, Op::Call(target), &arguments)];
        let exit = Exit::returning(result.map(Value::from));
        cases.push((number, function.blocks.push(Block { instructions, exit })));
    }
    let default = Next::Block(fail_assertion(&mut function, texts));
    function.blocks[BlockId::ENTRY].exit = Exit { value: Some(number.into()), cases, default };
    function
}

fn fail_assertion(function: &mut Function, [file, name, expression]: [Value; 3]) -> BlockId {
    let mut instructions = Vec::new();
    let mut ask = |op, scalar, operands: &[Value]| {
        let answer = function.new_register(scalar);
        instructions.push(Instruction::new(Some(answer), op, operands));
        Value::from(answer)
    };
    let buffer = ask(Op::ReportBuffer, Scalar::Pointer, &[]);
    let [x, y, z] = [0, 1, 2].map(|axis| ask(Op::GlobalId, Scalar::U64, &[Value::u32(axis)]));
    let operands = [buffer, file, name, expression, Value::u32(0), x, y, z];
    instructions.push(Instruction::new(None, Op::ReportAssertion, &operands));
    function.blocks.push(Block { instructions, exit: Exit::HALT })
}
