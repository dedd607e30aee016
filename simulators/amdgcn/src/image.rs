//! Lays a code object out as a loader does. The images that hold texels are in `resource.rs`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSegment, ObjectSymbol, ObjectSymbolTable};
use object::{RelocationFlags, RelocationTarget};

const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_RELATIVE64: u32 = 13;

/// A code object's segments, in their places.
pub struct Image {
    bytes: Vec<u8>,
    /// Where each address is stored, and the offset that it points at.
    pointers: Vec<(usize, u64)>,
    symbols: BTreeMap<String, Symbol>,
}

/// A variable, or a kernel's descriptor.
#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    /// Where it is in the image.
    pub offset: usize,
    /// Its size in bytes.
    pub size: usize,
}

impl Image {
    /// Reads a linked code object.
    pub fn read(object: &[u8]) -> Result<Self> {
        let (file, mut bytes) = (ElfFile64::<LittleEndian>::parse(object)?, Vec::new());
        for segment in file.segments() {
            let (start, data) = (segment.address() as usize, segment.data()?);
            bytes.resize(bytes.len().max(start + segment.size() as usize), 0);
            bytes[start..][..data.len()].copy_from_slice(data);
        }

        let table = file.dynamic_symbol_table().context("the code object is not linked")?;
        let mut pointers = Vec::new();
        for (at, relocation) in file.dynamic_relocations().into_iter().flatten() {
            let base = match (relocation.flags(), relocation.target()) {
                (RelocationFlags::Elf { r_type: R_AMDGPU_RELATIVE64 }, _) => 0,
                (RelocationFlags::Elf { r_type: R_AMDGPU_ABS64 }, RelocationTarget::Symbol(it)) => {
                    table.symbol_by_index(it)?.address()
                }
                _ => bail!("{relocation:?} is not simulated"),
            };
            pointers.push((at as usize, base.wrapping_add_signed(relocation.addend())));
        }

        let mut symbols = BTreeMap::new();
        for symbol in table.symbols().filter(|symbol| symbol.is_definition()) {
            let (offset, size) = (symbol.address() as usize, symbol.size() as usize);
            symbols.insert(symbol.name()?.to_owned(), Symbol { offset, size });
        }
        Ok(Self { bytes, pointers, symbols })
    }

    /// The bytes that it takes in memory.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// What memory must hold for it to run at `base`.
    pub fn placed_at(&self, base: usize) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        for &(at, offset) in &self.pointers {
            bytes[at..][..8].copy_from_slice(&offset.wrapping_add(base as u64).to_le_bytes());
        }
        bytes
    }

    /// The symbol that it exports under this name.
    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        self.symbols.get(name).copied()
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}
