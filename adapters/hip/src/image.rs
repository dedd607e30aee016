//! Checks, links and loads code objects and offload bundles.
//!
//! HIP takes an image without its length. An architecture is a processor with features, such as
//! `gfx90a:sramecc+:xnack-`; code that names no setting for a feature runs with either.

use std::sync::Arc;

use ur_core::sys::UR_RESULT_ERROR_INVALID_BINARY;
use ur_core::{Error, Purpose, Result};
use ur_gpu::{ModuleHandle, ask, elf, invalid_image};
use urus_comgr::{Comgr, KernelMetadata};

use crate::api::{check, status};
use crate::discovery::{comgr, comgr_error};

const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_BUNDLE_MAGIC: &[u8] = b"CCOB";
const EM_AMDGPU: u16 = 224;

/// A whole code object.
pub struct CodeObject<'a> {
    bytes: &'a [u8],
    is_relocatable: bool,
}

/// The code object in `image` that runs on `device`.
pub fn select<'a>(comgr: &Comgr, device: &str, image: &'a [u8]) -> Result<CodeObject<'a>> {
    let objects = if image.starts_with(elf::MAGIC) {
        vec![image]
    } else if image.starts_with(BUNDLE_MAGIC) {
        unbundle(image).ok_or_else(|| {
            invalid_image(format!(
                "the offload bundle of {} bytes is truncated or damaged",
                image.len()
            ))
        })?
    } else if image.starts_with(COMPRESSED_BUNDLE_MAGIC) {
        return Err(invalid_image(
            "the image is a compressed offload bundle, which is not supported",
        )
        .advise("build it with --no-offload-compress"));
    } else {
        let start = image[..image.len().min(16)].escape_ascii();
        return Err(invalid_image(format!(
            "the image is not an AMD code object or an offload bundle: it starts \"{start}\""
        )));
    };

    let mut found = Vec::new();
    for bytes in objects {
        let elf::Header { machine, is_relocatable, .. } = elf::check(bytes)?;
        if machine != EM_AMDGPU {
            return Err(invalid_image(format!(
                "the image is an ELF file for machine {machine}, and not for an AMD GPU"
            )));
        }
        let built = comgr.architecture_of(bytes).map_err(|_| {
            invalid_image("the code object is for a GPU that this ROCm does not know")
        })?;
        if runs_on(&built, device) {
            return Ok(CodeObject { bytes, is_relocatable });
        }
        found.push(built);
    }
    let found = if found.is_empty() { "no GPU".into() } else { found.join(" and ") };
    Err(invalid_image(format!("the image has code for {found}, but the device is {device}")))
}

/// The GPU code in a bundle: a count, and for each entry its offset, size and name.
fn unbundle(image: &[u8]) -> Option<Vec<&[u8]>> {
    fn number(table: &mut &[u8]) -> Option<usize> {
        Some(usize::from_le_bytes(*table.split_off(..8)?.first_chunk()?))
    }
    let (mut table, mut objects) = (&image[BUNDLE_MAGIC.len()..], Vec::new());
    for _ in 0..number(&mut table)? {
        let (offset, size, name_size) =
            (number(&mut table)?, number(&mut table)?, number(&mut table)?);
        let (name, bytes) = (table.split_off(..name_size)?, image.get(offset..)?.get(..size)?);
        if String::from_utf8_lossy(name).contains("-amdgcn-amd-amdhsa") {
            objects.push(bytes);
        }
    }
    Some(objects)
}

fn runs_on(built: &str, device: &str) -> bool {
    let (mut needed, mut offered) = (built.split(':'), device.split(':'));
    let (built_for, processor) =
        (needed.next().unwrap_or_default(), offered.next().unwrap_or_default());
    // `gfx10-3-generic` is for the `gfx103x`. HIP knows the exceptions within a family.
    let is_for_processor = match built_for.strip_suffix("-generic") {
        Some(family) => processor.starts_with(&family.replace('-', "")),
        None => built_for == processor,
    };
    is_for_processor && needed.all(|feature| offered.clone().any(|it| it == feature))
}

/// Loads a linked code object. HIP copies it.
pub fn load(image: &[u8], purpose: Purpose) -> Result<ModuleHandle> {
    ask!(hipModuleLoadData(_, image.as_ptr().cast()), purpose).map(ModuleHandle::new)
}

/// Loads the user's images, by way of the linker if they need it.
pub fn link_and_load(
    device: &str,
    images: &[Arc<[u8]>],
    purpose: Purpose,
    log: &mut String,
) -> Result<(ModuleHandle, Vec<KernelMetadata>)> {
    let comgr = comgr()?;
    let objects = images.iter().map(|image| select(comgr, device, image));
    let objects = objects.collect::<Result<Vec<_>>>()?;
    let linked;
    let image = match (&objects[..], purpose) {
        ([CodeObject { bytes, is_relocatable: false }], _) => bytes,
        (_, Purpose::Build(failure)) if objects.iter().any(|object| !object.is_relocatable) => {
            let reason = "only relocatable code objects can be linked, and one is linked already";
            log.push_str(reason);
            return Err(Error::new(failure, reason));
        }
        _ => {
            let objects: Vec<_> = objects.iter().map(|object| object.bytes).collect();
            let compiler = comgr.for_architecture(device);
            linked = compiler.link(&objects).map_err(|error| comgr_error(error, purpose, log))?;
            log.push_str(&linked.log);
            &linked.image[..]
        }
    };
    let kernels = comgr.kernels(image).map_err(|error| {
        comgr_error(error, purpose, log).into_result(UR_RESULT_ERROR_INVALID_BINARY)
    })?;
    Ok((load(image, purpose)?, kernels))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bundle(entries: &[(&str, &[u8])]) -> Vec<u8> {
        let table_bytes: usize = entries.iter().map(|(name, _)| 24 + name.len()).sum();
        let (mut table, mut contents) =
            ([BUNDLE_MAGIC, &entries.len().to_le_bytes()].concat(), vec![]);
        let start = table.len() + table_bytes;
        for (name, bytes) in entries {
            table.extend(
                [start + contents.len(), bytes.len(), name.len()].map(usize::to_le_bytes).concat(),
            );
            table.extend(name.bytes());
            contents.extend(*bytes);
        }
        [table, contents].concat()
    }

    #[test]
    fn code_runs_where_its_processor_and_features_agree() {
        let device = "gfx90a:sramecc+:xnack-";
        assert!(["gfx90a", "gfx90a:xnack-", device].iter().all(|built| runs_on(built, device)));
        assert!(!["gfx908", "gfx90a:xnack+", "gfx11-generic"].iter().any(|it| runs_on(it, device)));
        assert!(runs_on("gfx10-3-generic", "gfx1030") && !runs_on("gfx10-3-generic", "gfx1010"));
    }

    #[test]
    #[ignore = "needs scripts/install-packages"]
    fn a_real_image_needs_all_of_its_bytes_and_code_for_the_device() {
        let library = c_api::packages::folder("rocm").join("lib/libamd_comgr.so.2");
        let comgr = Comgr::open([library]).unwrap();
        let [old, new] = ["gfx90a", "gfx1100"].map(|architecture| {
            let compiler = comgr.for_architecture(architecture);
            compiler
                .compile_with("__attribute__((global)) void k() {}", &["-nogpuinc"])
                .unwrap()
                .image
        });
        let both = bundle(&[
            ("host-x86_64-unknown-linux-gnu-", &[]),
            ("hipv4-amdgcn-amd-amdhsa--gfx90a", &old),
            ("hipv4-amdgcn-amd-amdhsa--gfx1100", &new),
        ]);
        let outcome = |device, image| match select(&comgr, device, image) {
            Ok(object) => Ok(object.bytes),
            Err(error) => Err(error.to_string()),
        };
        assert_eq!(outcome("gfx90a:xnack-", &both), Ok(&old[..]));
        assert_eq!(outcome("gfx1100", &both), Ok(&new[..]));
        let refusal = "the image has code for gfx90a and gfx1100, but the device is gfx942";
        assert_eq!(outcome("gfx942", &both), Err(refusal.into()));
        for image in [&new, &both] {
            for end in BUNDLE_MAGIC.len()..image.len() {
                assert!(outcome("gfx1100", &image[..end]).unwrap_err().contains("truncated"));
            }
        }
    }
}
