//! The one block of device memory that holds what a program's kernels share.

use crate::ir::{Object, Program, Value};
use crate::{Global, TranslateError, limits};

/// A program's shared variables. The adapter allocates the block, and gives its address to each
/// [`Kernel`](crate::Kernel::globals).
#[derive(Clone, Debug, Default)]
pub struct Globals {
    /// The size of the block. Most programs need none.
    pub bytes: usize,
    /// Its alignment.
    pub align: usize,
    /// The variables that the host can name.
    pub named: Vec<Global>,
    /// What is not zero at the start, by offset.
    contents: Vec<(usize, Value)>,
}

impl Globals {
    /// The first bytes of the block when it lies at `address`. The rest of it is zero.
    pub fn contents(&self, address: usize) -> Vec<u8> {
        let mut bytes = Vec::new();
        for &(offset, value) in &self.contents {
            let bits = match value {
                Value::Address(_, offset) => offset.wrapping_add(address as u64),
                _ => value.constant().unwrap_or(0),
            };
            bytes.resize(offset, 0);
            bytes.extend(&bits.to_le_bytes()[..value.scalar().bytes() as usize]);
        }
        bytes
    }

    /// Moves into the block every variable that can change, holds an address or is pointed to.
    pub(crate) fn gather(program: &mut Program) -> Result<Self, TranslateError> {
        let mut is_shared = Vec::from_iter(program.globals.iter().map(|it| it.writable));
        for (number, global) in program.globals.iter().enumerate() {
            for &(_, value) in &global.contents {
                if let Value::Address(Object::Global(other), _) = value {
                    (is_shared[number], is_shared[other]) = (true, true);
                }
            }
        }
        let mut shared = Vec::from_iter((0..is_shared.len()).filter(|&it| is_shared[it]));
        // Those that start as zeros go last, so that they need not be written out.
        shared.sort_by_key(|&it| program.globals[it].contents.is_empty());
        let (mut offsets, mut end, mut align) = (vec![None; is_shared.len()], 0_u64, 1);
        for &number in &shared {
            let layout = program.globals[number].layout;
            let offset = end.next_multiple_of(layout.align);
            (offsets[number], end) = (Some(offset), offset + layout.size.max(1));
            align = align.max(layout.align);
            if end > limits::TYPE_BYTES {
                let what = format!("over {} bytes of global variables", limits::TYPE_BYTES);
                return Err(TranslateError::Unsupported(what));
            }
        }
        let moved = |value| match value {
            Value::Address(Object::Global(number), at) => offsets[number]
                .map_or(value, |start: u64| Value::Address(Object::Shared, start.wrapping_add(at))),
            _ => value,
        };
        let bodies = program.entries.iter_mut().map(|entry| &mut entry.body);
        for block in bodies.chain(&mut program.functions).flat_map(|it| &mut it.blocks) {
            block.operands_mut().for_each(|value| *value = moved(*value));
        }
        let mut block = Self { bytes: end as usize, align: align as usize, ..Self::default() };
        for number in shared {
            let (global, offset) =
                (&program.globals[number], offsets[number].unwrap_or(0) as usize);
            let size = global.layout.size as usize;
            let named =
                |name: &String| Global { name: name.clone(), symbol: String::new(), offset, size };
            block.named.extend(global.names.iter().map(named));
            let contents = global.contents.iter().filter(|it| it.1.constant() != Some(0));
            block.contents.extend(contents.map(|&(at, it)| (offset + at as usize, moved(it))));
        }
        Ok(block)
    }
}
