//! Native images: ELF files for Intel's GPUs, alone or in an archive with one for each GPU.
//!
//! Which GPU an image is for is left to the driver, which knows what is compatible with what.

use object::read::archive::ArchiveFile;
use object::read::elf::{FileHeader, SectionHeader};
use object::{Endianness, archive, elf};
use ur_core::sys::UR_RESULT_ERROR_INVALID_BINARY;
use ur_core::{Error, Result};

const EM_INTELGT: u16 = 205;
/// Older images have one of these file types, and a product number as their machine.
const INTEL_FILE_TYPES: [u16; 4] = [0xff04, 0xff11, 0xff12, 0xff13];

/// Checks that an image is whole, and is for an Intel GPU.
pub fn check(image: &[u8]) -> Result {
    let checked = if image.starts_with(&archive::MAGIC) { check_archive } else { check_elf };
    checked(image).map_err(|reason| {
        let size = image.len();
        let text = format!("these {size} bytes are not an image for an Intel GPU: {reason}");
        Error::new(UR_RESULT_ERROR_INVALID_BINARY, text)
            .advise("build it with ocloc or -fsycl-targets=spir64_gen, or pass SPIR-V as IL")
    })
}

type Verdict = std::result::Result<(), Box<dyn std::error::Error>>;

fn check_elf(image: &[u8]) -> Verdict {
    let header = elf::FileHeader64::<Endianness>::parse(image)?;
    let endian = header.endian()?;
    let machine = header.e_machine(endian);
    if machine != EM_INTELGT && !INTEL_FILE_TYPES.contains(&header.e_type(endian)) {
        return Err(format!("it is for ELF machine {machine}").into());
    }
    for section in header.section_headers(endian, image)? {
        section.data(endian, image)?;
    }
    Ok(())
}

/// Beside its images, an archive may hold padding and SPIR-V.
fn check_archive(image: &[u8]) -> Verdict {
    let mut has_image = false;
    for member in ArchiveFile::parse(image)?.members() {
        has_image |= check_elf(member?.data(image)?).is_ok();
    }
    if has_image { Ok(()) } else { Err("the archive holds no such image".into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// This test's own executable, relabelled.
    fn elf_for(machine: u16) -> Vec<u8> {
        let mut image = std::fs::read(std::env::current_exe().unwrap()).unwrap();
        image[18..20].copy_from_slice(&machine.to_le_bytes());
        image
    }

    fn archive_of(member: &[u8]) -> Vec<u8> {
        let header = format!("!<arch>\n{:48}{:<10}`\n", "64.12.55.8/", member.len());
        [header.as_bytes(), member].concat()
    }

    #[test]
    fn only_a_whole_image_for_an_intel_gpu_passes() {
        let (intel, other) = (elf_for(EM_INTELGT), elf_for(elf::EM_AMDGPU));
        let archive = archive_of(&intel);
        check(&intel).unwrap();
        check(&archive).unwrap();
        let cut = |image: &[u8]| image[..image.len() - 1].to_vec();
        for bad in [vec![], vec![7; 999], cut(&intel), cut(&archive), archive_of(&other), other] {
            assert_eq!(check(&bad).unwrap_err().result(), UR_RESULT_ERROR_INVALID_BINARY);
        }
    }
}
