//! Copies some kernels out of a program, with just what they reach.

use std::collections::HashSet;

use crate::TranslateError;
use crate::ir::{
    FileId, Function, FunctionId, GlobalId, LocalId, Numbering, Object, Op, Program, Value, verify,
};

/// Everything is numbered anew, so a kernel's source does not depend on its neighbours. Globals
/// that are shared become addresses in their block.
pub(crate) fn extract(whole: &Program, kernels: &[usize]) -> Result<Program, TranslateError> {
    let mut reached = Reached::default();
    let mut part = Program::default();
    for &kernel in kernels {
        let mut entry = whole.entries[kernel].clone();
        reached.renumber(whole, &mut entry.body)?;
        part.entries.push(entry);
    }
    while let Some(&id) = reached.functions.old.get(part.functions.len()) {
        let mut function = whole.functions[id].clone();
        reached.renumber(whole, &mut function)?;
        part.functions.push(function);
    }
    part.globals = reached.globals.old.iter().map(|&id| whole.globals[id].clone()).collect();
    part.locals = reached.locals.old.iter().map(|&id| whole.locals[id]).collect();
    part.files = reached.files.old.iter().map(|&id| whole.files[id].clone()).collect();
    let shared_ends = whole.globals.iter().filter_map(|it| Some(it.offset? + it.layout.size));
    part.shared_bytes = shared_ends.max().unwrap_or(0);
    verify::after("extracting kernels", &part);
    Ok(part)
}

#[derive(Default)]
struct Reached {
    functions: Numbering<FunctionId>,
    globals: Numbering<GlobalId>,
    locals: Numbering<LocalId>,
    files: Numbering<FileId>,
    /// The globals whose contents are known, and those of all that they point to.
    sound: HashSet<GlobalId>,
}

impl Reached {
    fn renumber(&mut self, whole: &Program, function: &mut Function) -> Result<(), TranslateError> {
        for instruction in function.instructions_mut() {
            if let Op::Call(callee) = &mut instruction.op {
                *callee = self.functions.number(*callee);
            }
            if let Some(line) = &mut instruction.line {
                line.file = self.files.number(line.file);
            }
        }
        for value in function.blocks.iter_mut().flat_map(|block| block.operands_mut()) {
            match *value {
                Value::Address(Object::Global(id), at) => {
                    self.check(whole, id)?;
                    *value = match whole.globals[id].offset {
                        Some(start) => Value::Address(Object::Shared, start.wrapping_add(at)),
                        None => Value::Address(Object::Global(self.globals.number(id)), at),
                    };
                }
                Value::Address(Object::Local(id), at) => {
                    *value = Value::Address(Object::Local(self.locals.number(id)), at);
                }
                _ => {}
            }
        }
        function.failure.clone().map_or(Ok(()), Err)
    }

    fn check(&mut self, whole: &Program, global: GlobalId) -> Result<(), TranslateError> {
        let mut pending = vec![global];
        while let Some(id) = pending.pop() {
            if self.sound.insert(id) {
                whole.globals[id].failure.clone().map_or(Ok(()), Err)?;
                pending.extend(whole.globals[id].relocations.globals());
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{assert_prints, parse};

    const TWO_KERNELS: &str = r#"
        global0: 4 align 4 = 01
        global1: 4 align 4 = 02
        global2: 4 align 4 writable
        function0() {
        block0:
          v0: u32 = load.global.4 global0
        }
        function1() {
        block0:
          copy_memory.global.4.global.4 global2+2, global1, 2:u64
        }
        kernel "first" {
        block0:
          call.function0
        }
        kernel "second" {
        block0:
          call.function1
        }"#;

    #[test]
    fn a_kernel_takes_only_what_it_reaches() {
        let mut whole = parse(TWO_KERNELS);
        whole.globals[2].offset = Some(64);
        let expected = r#"
            global0: 4 align 4 = 02
            function0() {
            block0:
              copy_memory.global.4.global.4 shared+66, global0, 2:u64
              return
            }
            kernel "second" {
            block0:
              call.function0
              return
            }"#;
        assert_prints(&extract(&whole, &[1]).unwrap(), expected);
    }

    #[test]
    fn a_failure_spreads_along_calls_and_pointers_only() {
        let (mut whole, failure) = (parse(TWO_KERNELS), TranslateError::Unsupported("it".into()));
        whole.globals[2].failure = Some(failure.clone());
        assert_eq!(extract(&whole, &[1]).err(), Some(failure.clone()));
        assert!(extract(&whole, &[0]).is_ok());
        let pointer = Value::Address(Object::Global(2.into()), 0);
        whole.globals[0].relocations.places.push((0, pointer));
        assert_eq!(extract(&whole, &[0]).err(), Some(failure));
    }
}
