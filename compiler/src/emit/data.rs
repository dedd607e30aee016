//! Objects in memory: constants, and the structs that carry arguments.

use super::code::Code;
use crate::ir::{Argument, Global, GlobalId, IndexVec, Scalar};

/// Declares `name` as a struct of words, with pointers kept apart so that the compiler knows them.
pub(super) fn argument_type(
    code: &mut Code,
    name: &str,
    Argument { layout, pointers, .. }: &Argument,
) {
    let word = Scalar::integer(layout.align);
    let words =
        |from: u64, to: u64| (to > from).then(|| format!("{word} words{from}[{}]; ", to - from));
    let (mut fields, mut next) = (String::new(), 0);
    for at in pointers
        .iter()
        .filter(|&offset| word == Scalar::U64 && offset % 8 == 0)
        .map(|offset| offset / 8)
    {
        fields.extend(words(next, at));
        fields += &format!("ptr pointer{at}; ");
        next = at + 1;
    }
    fields.extend(words(next, layout.size.div_ceil(word.bytes())));
    code.line(format_args!("typedef struct ALIGNED({}) {{ {fields}}} {name};", layout.align));
}

/// Writes a global that is not shared, and so is only bytes that never change.
pub(super) fn constant(code: &mut Code, id: GlobalId, Global { layout, bytes, .. }: &Global) {
    let word = Scalar::integer(layout.align);
    let number = |chunk: &[u8]| chunk.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
    let numbers = bytes.chunks(word.bytes() as usize).map(|it| format!("{:#x}", number(it)));
    let (numbers, count) =
        (Vec::from_iter(numbers).join(", "), layout.size.div_ceil(word.bytes()).max(1));
    code.line(format_args!(
        "CONSTANT {word} {id}[{count}] ALIGNED({}) = {{{numbers}}};",
        layout.align
    ));
}

/// Defines what `check.h` declares: whether an address is in one of the kernel's own constants.
pub(super) fn constant_test(code: &mut Code, globals: &IndexVec<GlobalId, Global>) {
    code.scope(format_args!("FUNCTION flag is_constant(ptr address)"), |code| {
        for (id, Global { layout, .. }) in globals.iter_enumerated() {
            code.line(format_args!("if ((u64)address - (u64){id} < {}) return 1;", layout.size));
        }
        code.line(format_args!("return 0;"));
    });
}
