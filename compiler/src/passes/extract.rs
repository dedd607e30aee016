//! Copies some kernels out of a program, with just what they reach.

use std::collections::HashMap;

use crate::TranslateError;
use crate::ir::{Function, Object, Op, Program, Value};

/// Everything is numbered anew, so a kernel's source does not depend on its neighbours.
pub(crate) fn extract(whole: &Program, kernels: &[usize]) -> Result<Program, TranslateError> {
    let entries = kernels.iter().map(|&it| whole.entries[it].clone()).collect();
    let mut part = Program { entries, ..Program::default() };
    let [mut functions, mut globals, mut locals] = [(); 3].map(|()| HashMap::new());
    let mut pending = Vec::new();
    let mut renumber = |function: &mut Function, pending: &mut Vec<usize>| {
        for block in &mut function.blocks {
            for instruction in &mut block.instructions {
                if let Op::Call(callee) = &mut instruction.op {
                    *callee = *functions.entry(*callee).or_insert_with(|| {
                        pending.push(*callee);
                        pending.len() - 1
                    });
                }
            }
            for value in block.operands_mut() {
                match value {
                    Value::Address(Object::Global(number), _) => {
                        *number = *globals.entry(*number).or_insert_with(|| {
                            part.globals.push(whole.globals[*number].clone());
                            part.globals.len() - 1
                        });
                    }
                    Value::Address(Object::Local(number), _) => {
                        *number = *locals.entry(*number).or_insert_with(|| {
                            part.locals.push(whole.locals[*number]);
                            part.locals.len() - 1
                        });
                    }
                    _ => {}
                }
            }
        }
        function.failure.clone().map_or(Ok(()), Err)
    };
    for entry in &mut part.entries {
        renumber(&mut entry.body, &mut pending)?;
    }
    while let Some(&number) = pending.get(part.functions.len()) {
        let mut function = whole.functions[number].clone();
        renumber(&mut function, &mut pending)?;
        part.functions.push(function);
    }
    Ok(part)
}
