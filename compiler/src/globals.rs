//! The one block of device memory that holds what a program's kernels share.

use crate::ir::{GlobalId, IndexVec, Program};
use crate::passes::sharing::shared_globals;
use crate::{Global, TranslateError, ir, limits};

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
    /// What it starts with, but for the addresses in it.
    contents: Vec<u8>,
    /// The addresses in each variable that has some, by the variable's offset.
    relocations: Vec<(u64, ir::Relocations)>,
    offsets: IndexVec<GlobalId, u64>,
}

impl Globals {
    /// The first bytes of the block when it lies at `address`. The rest of it is zero.
    pub fn contents(&self, address: usize) -> Vec<u8> {
        let mut bytes = self.contents.clone();
        for (start, relocations) in &self.relocations {
            let address = |global: GlobalId| (address as u64).wrapping_add(self.offsets[global]);
            // Lowering has tried them. Only a division by an address that is zero can fail now.
            for (offset, scalar, bits) in relocations.resolve(address).into_iter().flatten() {
                write(&mut bytes, start + offset, &bits.to_le_bytes()[..scalar.bytes() as usize]);
            }
        }
        bytes
    }

    /// Gives each global that must be shared its place in the block, and takes its contents.
    pub(crate) fn gather(program: &mut Program) -> Result<Self, TranslateError> {
        let is_shared = shared_globals(program);
        let mut block =
            Self { align: 1, offsets: is_shared.iter().map(|_| 0).collect(), ..Self::default() };
        let shared = program.globals.iter_mut_enumerated().filter(|it| is_shared[it.0]);
        let mut shared = Vec::from_iter(shared);
        // Those that end in most zeros go last, so that the zeros need not be written out.
        shared.sort_by_key(|(_, it)| {
            (
                it.bytes.is_empty() && it.relocations.places.is_empty(),
                it.layout.size - it.bytes.len() as u64,
            )
        });
        let mut end = 0;
        for (id, global) in shared {
            // Even an empty variable has an address of its own.
            let offset =
                ir::Layout { size: global.layout.size.max(1), ..global.layout }.place(&mut end);
            let has_contents = !global.bytes.is_empty() || !global.relocations.places.is_empty();
            if end > limits::TYPE_BYTES || has_contents && offset > limits::INITIALISED_BYTES {
                let (all, initialised) = (limits::TYPE_BYTES, limits::INITIALISED_BYTES);
                let what =
                    format!("over {all} bytes of globals, or over {initialised} with initialisers");
                return Err(TranslateError::Unsupported(what));
            }
            (global.offset, block.offsets[id]) = (Some(offset), offset);
            block.align = block.align.max(global.layout.align as usize);
            if has_contents {
                write(&mut block.contents, offset, &std::mem::take(&mut global.bytes));
                block.relocations.push((offset, global.relocations.clone()));
            }
            let (offset, size) = (offset as usize, global.layout.size as usize);
            block.named.extend(global.names.iter().map(|name| Global {
                name: name.clone(),
                offset,
                size,
            }));
        }
        Ok(Self { bytes: end as usize, ..block })
    }
}

fn write(bytes: &mut Vec<u8>, offset: u64, new: &[u8]) {
    let range = offset as usize..offset as usize + new.len();
    bytes.resize(bytes.len().max(range.end), 0);
    bytes[range].copy_from_slice(new);
}
