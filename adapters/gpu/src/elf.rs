//! Checks ELF images. Drivers take an image without its length, and would read past a cut one.

use object::LittleEndian as LE;
use object::elf::{ET_REL, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use ur_core::sys::UR_RESULT_ERROR_INVALID_BINARY;
use ur_core::{Error, Result};

/// How every ELF file starts.
pub const MAGIC: &[u8] = &object::elf::ELFMAG;

/// What an image's header says it is.
#[derive(Clone, Copy, Debug)]
pub struct Header {
    /// The vendor's `EM_` number.
    pub machine: u16,
    /// The version of the vendor's ABI.
    pub abi_version: u8,
    /// The vendor's flags, which hold the architecture.
    pub flags: u32,
    /// Whether it must be linked before it can be loaded.
    pub is_relocatable: bool,
}

/// The header of a 64-bit ELF file all of whose parts lie within `image`.
pub fn check(image: &[u8]) -> Result<Header> {
    let damaged = |what: &dyn std::fmt::Display| {
        let size = image.len();
        invalid_image(format!("the ELF image of {size} bytes is truncated or damaged: {what}"))
    };
    let header = FileHeader64::<LE>::parse(image).map_err(|error| damaged(&error))?;
    let sections = header.sections(LE, image).map_err(|error| damaged(&error))?;
    let segments = header.program_headers(LE, image).map_err(|error| damaged(&error))?;
    // A relocatable cubin gives sizes to vendor's sections that, like `.bss`, have no bytes.
    let has_bytes = |section: &&object::elf::SectionHeader64<LE>| {
        header.e_type(LE) != ET_REL || section.sh_type(LE) < object::elf::SHT_LOPROC
    };
    if sections.is_empty() {
        return Err(damaged(&"it has no sections"));
    }
    if sections.iter().filter(has_bytes).any(|section| section.data(LE, image).is_err())
        || segments.iter().any(|segment| segment.data(LE, image).is_err())
    {
        return Err(damaged(&"a section ends past the last byte"));
    }
    Ok(Header {
        machine: header.e_machine(LE),
        abi_version: header.e_ident.abi_version,
        flags: header.e_flags(LE),
        is_relocatable: header.e_type(LE) == ET_REL,
    })
}

/// The refusal of a native image, of any format.
#[track_caller]
pub fn invalid_image(reason: impl std::fmt::Display) -> Error {
    Error::new(UR_RESULT_ERROR_INVALID_BINARY, reason)
}
