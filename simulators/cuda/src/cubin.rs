//! What a cubin says of its kernels.

use std::collections::BTreeMap;

use object::read::elf::{ElfFile64, FileHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, elf};

const EM_CUDA: u16 = 190;
/// The attributes that are read, of those in the `.nv.info` sections.
const MAX_THREADS: u8 = 0x05;
const REQUIRED_THREADS: u8 = 0x10;
const FRAME_SIZE: u8 = 0x11;
const PARAMETER: u8 = 0x17;
const REGISTER_COUNT: u8 = 0x2F;
const LARGE_PARAMETER: u8 = 0x45;
/// The mark of an entry point, in a symbol's `st_other`.
const ENTRY: u8 = 0x10;
/// A kernel's shared memory section starts with this much that is the system's.
const RESERVED_SHARED_BYTES: u64 = 1024;

type Elf<'a> = ElfFile64<'a, LittleEndian>;

pub struct Cubin {
    pub architecture: u32,
    pub kernels: Vec<Kernel>,
}

#[derive(Default)]
pub struct Kernel {
    pub name: String,
    /// Each one's offset and size.
    pub parameters: Vec<(usize, usize)>,
    pub registers: u32,
    pub frame_bytes: u32,
    pub shared_bytes: u32,
    pub max_threads: Option<u32>,
    pub required_block: Option<[u32; 3]>,
}

impl Cubin {
    pub fn read(image: &[u8]) -> Option<Self> {
        let file = Elf::parse(image).ok()?;
        let header = file.elf_header();
        if header.e_machine(LittleEndian) != EM_CUDA {
            return None;
        }
        // The architecture moved up a byte in version 8 of the format.
        let shift = if header.e_ident().abi_version >= 8 { 8 } else { 0 };
        let architecture = header.e_flags(LittleEndian) >> shift & 0xFF;

        let entries = file.symbols().filter(|symbol| {
            let raw = symbol.elf_symbol();
            !symbol.is_undefined() && raw.st_type() == elf::STT_FUNC && raw.st_other & ENTRY != 0
        });
        let kernels =
            entries.map(|entry| read_kernel(&file, entry.name().ok()?, entry.index().0 as u32));
        Some(Self { architecture, kernels: kernels.collect::<Option<_>>()? })
    }
}

fn read_kernel(file: &Elf<'_>, name: &str, symbol: u32) -> Option<Kernel> {
    let shared = file.section_by_name(&format!(".nv.shared.{name}"));
    let shared_bytes =
        shared.map_or(0, |shared| shared.size()).saturating_sub(RESERVED_SHARED_BYTES);
    let mut kernel =
        Kernel { name: name.to_owned(), shared_bytes: shared_bytes as u32, ..Kernel::default() };
    let mut parameters = BTreeMap::new();
    let mut parameter = |place: u32, size: u32| {
        parameters.insert(place & 0xFFFF, ((place >> 16) as usize, size as usize));
    };
    let own = attributes(file, &format!(".nv.info.{name}"))?;
    for (attribute, words) in attributes(file, ".nv.info")?.into_iter().chain(own) {
        match (attribute, &words[..]) {
            (REGISTER_COUNT, &[of, count]) if of == symbol => kernel.registers = count,
            (FRAME_SIZE, &[of, bytes]) if of == symbol => kernel.frame_bytes = bytes,
            (MAX_THREADS, &[x, y, z]) => kernel.max_threads = Some(x * y * z),
            (REQUIRED_THREADS, &[x, y, z]) => kernel.required_block = Some([x, y, z]),
            (PARAMETER, &[_, place, packed]) => parameter(place, packed >> 18),
            (LARGE_PARAMETER, &[_, place, packed]) => parameter(place, packed & 0xFFFF),
            _ => {}
        }
    }
    kernel.parameters = parameters.into_values().collect();
    Some(kernel)
}

/// Each record has a format, an attribute and 2 more bytes. In format 4 those are the length of
/// the value that follows.
fn attributes(file: &Elf<'_>, section: &str) -> Option<Vec<(u8, Vec<u32>)>> {
    let mut rest = file.section_by_name(section)?.data().ok()?;
    let mut records = Vec::new();
    while let Some((&[format, attribute, low, high], after)) = rest.split_first_chunk() {
        let length = if format == 4 { u16::from_le_bytes([low, high]).into() } else { 0 };
        let value;
        (value, rest) = after.split_at_checked(length)?;
        let words = value.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
        records.push((attribute, words.collect()));
    }
    Some(records)
}
