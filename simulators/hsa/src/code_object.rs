//! What a code object's metadata says of its kernels.

use object::read::elf::{ElfFile64, FileHeader, SectionHeader};
use object::{LittleEndian, elf};
use serde::Deserialize;

const METADATA_NOTE: u32 = 32;

#[derive(Deserialize)]
pub struct CodeObject {
    #[serde(rename = "amdhsa.kernels")]
    pub kernels: Vec<Metadata>,
    /// The number of the processor that it was built for.
    #[serde(skip)]
    pub machine: u32,
}

#[derive(Deserialize)]
pub struct Metadata {
    #[serde(rename = ".name")]
    pub name: String,
    /// The symbol of the kernel's descriptor.
    #[serde(rename = ".symbol")]
    pub symbol: String,
    #[serde(rename = ".group_segment_fixed_size")]
    pub static_local_bytes: usize,
    #[serde(rename = ".private_segment_fixed_size")]
    pub private_bytes: usize,
    #[serde(rename = ".uses_dynamic_stack", default)]
    pub has_dynamic_stack: bool,
    #[serde(rename = ".wavefront_size")]
    pub wavefront: u32,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_group_size: u32,
    #[serde(rename = ".args", default)]
    arguments: Vec<Argument>,
}

#[derive(Deserialize)]
struct Argument {
    #[serde(rename = ".offset")]
    offset: usize,
    #[serde(rename = ".size")]
    size: usize,
    #[serde(rename = ".value_kind")]
    kind: String,
}

impl CodeObject {
    pub fn read(image: &[u8]) -> Option<Self> {
        let file = ElfFile64::<LittleEndian>::parse(image).ok()?;
        let header =
            Some(file.elf_header()).filter(|it| it.e_machine(LittleEndian) == elf::EM_AMDGPU)?;
        let sections = file.elf_section_table().iter();
        let notes = sections.filter_map(|section| section.notes(LittleEndian, image).ok()?);
        let notes = notes.flat_map(|notes| notes.map_while(Result::ok));
        // Linking leaves one note for each object that went in.
        let mut kernels = Vec::new();
        for note in notes.filter(|note| note.n_type(LittleEndian) == METADATA_NOTE) {
            kernels.extend(rmp_serde::from_slice::<Self>(note.desc()).ok()?.kernels);
        }
        Some(Self { machine: header.e_flags(LittleEndian) & 0xFF, kernels })
    }
}

impl Metadata {
    /// The kind, offset and size of every argument, hidden or not.
    pub fn arguments(&self) -> impl Iterator<Item = (&str, usize, usize)> {
        self.arguments.iter().map(|it| (&*it.kind, it.offset, it.size))
    }

    /// The offset and size of each parameter that the kernel declares.
    pub fn layout(&self) -> Vec<(usize, usize)> {
        let declared = self.arguments.iter().filter(|it| !it.kind.starts_with("hidden_"));
        declared.map(|argument| (argument.offset, argument.size)).collect()
    }
}
