//! Objects in memory: global variables, and the structs that carry arguments.

use std::collections::BTreeMap;

use super::code::Code;
use crate::ir::{Global, Layout, Scalar, Value};

/// Puts an object at or after `end`, moves `end` past it, and returns its offset.
pub(super) fn place(end: &mut u64, layout: Layout) -> u64 {
    let offset = end.checked_next_multiple_of(layout.align).unwrap_or(u64::MAX);
    *end = offset.saturating_add(layout.size);
    offset
}

/// An object as a struct of words, with pointers kept apart so that the compiler knows them.
pub(super) struct Words {
    layout: Layout,
    word: Scalar,
    /// The first word of each field, and how many it has; none for a pointer.
    fields: Vec<(u64, Option<u64>)>,
}

impl Words {
    /// `pointers` are byte offsets, in order.
    pub fn new(layout: Layout, pointers: impl Iterator<Item = u64>) -> Self {
        let word = Scalar::integer(layout.align);
        let (mut fields, mut next) = (Vec::new(), 0);
        for pointer in pointers.filter(|offset| word == Scalar::U64 && offset % 8 == 0) {
            let at = pointer / 8;
            fields.extend((at > next).then(|| (next, Some(at - next))));
            fields.push((at, None));
            next = at + 1;
        }
        let end = layout.size.div_ceil(word.bytes()).max(1);
        fields.extend((end > next).then(|| (next, Some(end - next))));
        Self { layout, word, fields }
    }

    pub fn declare(&self, code: &mut Code, name: &str) {
        let field = |&(at, count): &(u64, Option<u64>)| match count {
            Some(count) => format!("{} words{at}[{count}]; ", self.word.name()),
            None => format!("ptr pointer{at}; "),
        };
        let fields: String = self.fields.iter().map(field).collect();
        code.line(format_args!(
            "typedef struct ALIGNED({}) {{ {fields}}} {name};",
            self.layout.align
        ));
    }
}

/// Writes a global variable, and returns its symbol.
pub(super) fn global(code: &mut Code, number: usize, global: &Global) -> String {
    let is_address = |value: &Value| matches!(value, Value::Address(..));
    let addresses: BTreeMap<_, _> =
        global.contents.iter().copied().filter(|it| is_address(&it.1)).collect();
    let align = global.layout.align.max(if addresses.is_empty() { 1 } else { 8 });
    let words = Words::new(Layout { align, ..global.layout }, addresses.keys().copied());
    let stride = words.word.bytes();

    let mut bytes = Vec::new();
    for &(offset, value) in &global.contents {
        if let Value::Constant(scalar, bits @ 1..) = value {
            bytes.resize(offset as usize, 0);
            bytes.extend(&bits.to_le_bytes()[..scalar.bytes() as usize]);
        }
    }
    let word = |chunk: &[u8]| chunk.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
    let numbers: Vec<_> =
        bytes.chunks(stride as usize).map(|it| format!("{:#x}", word(it))).collect();
    let field = |&(at, count): &(u64, Option<u64>)| match count {
        None => code.value(addresses[&(at * stride)]),
        Some(count) => match numbers.get(at as usize..numbers.len().min((at + count) as usize)) {
            Some(numbers @ [_, ..]) => format!("{{{}}}", numbers.join(", ")),
            _ => "{0}".into(),
        },
    };
    let contents = words.fields.iter().map(field).collect::<Vec<_>>().join(", ");

    let (ty, symbol) = (format!("Variable{number}"), format!("variable{number}"));
    let kind = match global {
        Global { names, .. } if !names.is_empty() => "EXPORTED",
        Global { writable: true, .. } => "WRITABLE",
        Global { writable: false, .. } => "CONSTANT",
    };
    words.declare(code, &ty);
    code.line(format_args!("{kind}({ty} {symbol} = {{{contents}}})"));
    symbol
}
