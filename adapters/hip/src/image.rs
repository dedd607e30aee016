//! Checks, links and loads code objects. HIP takes an image without its length.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use ur_core::sys::UR_RESULT_ERROR_INVALID_BINARY;
use ur_core::{Error, Purpose, Result};
use ur_gpu::{ModuleHandle, ask, driver_call, elf, invalid_image};
use urus_comgr::{Comgr, KernelMetadata};

use crate::api::{check, status};
use crate::discovery::{comgr, comgr_error};
use crate::{architecture, bundle};

const EM_AMDGPU: u16 = 224;

/// A whole code object.
pub struct CodeObject {
    bytes: Vec<u8>,
    is_relocatable: bool,
}

/// The code object in `image` that suits `device` best.
pub fn select(comgr: &Comgr, device: &str, image: &[u8]) -> Result<CodeObject> {
    let image = bundle::decompress(image)?;
    let objects = if image.starts_with(elf::MAGIC) {
        vec![&image[..]]
    } else if image.starts_with(bundle::MAGIC) {
        bundle::entries(&image)?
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
        found.push((built, bytes, is_relocatable));
    }
    let fitting = found.iter().filter_map(|it| Some((architecture::fit(&it.0, device)?, it)));
    if let Some((_, &(_, bytes, is_relocatable))) = fitting.min_by_key(|(fit, _)| *fit) {
        return Ok(CodeObject { bytes: bytes.to_vec(), is_relocatable });
    }
    let found: Vec<_> = found.into_iter().map(|(built, ..)| built).collect();
    let found = if found.is_empty() { "no GPU".into() } else { found.join(" and ") };
    Err(invalid_image(format!("the image has code for {found}, but the device is {device}")))
}

/// The images of the loaded modules. HIP and HSA keep pointers into them.
static LOADED: Mutex<BTreeMap<usize, Box<[u8]>>> = Mutex::new(BTreeMap::new());

/// Loads a linked code object.
pub fn load(image: &[u8], purpose: Purpose) -> Result<ModuleHandle> {
    let image = Box::<[u8]>::from(image);
    let module = ask!(hipModuleLoadData(_, image.as_ptr().cast()), purpose)?;
    LOADED.lock().insert(module.addr(), image);
    Ok(ModuleHandle::new(module))
}

pub fn unload(module: ModuleHandle) -> Result {
    // It is taken out first, since the next module may have the same handle.
    let image = LOADED.lock().remove(&module.get::<()>().addr());
    driver_call!(hipModuleUnload(module.get())).inspect_err(|_| std::mem::forget(image))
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
        ([CodeObject { bytes, is_relocatable: false }], _) => &bytes[..],
        (_, Purpose::Build(failure)) if objects.iter().any(|object| !object.is_relocatable) => {
            let reason = "only relocatable code objects can be linked, and one is linked already";
            log.push_str(reason);
            return Err(Error::new(failure, reason));
        }
        _ => {
            let objects: Vec<_> = objects.iter().map(|object| &object.bytes[..]).collect();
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
        let both = bundle::tests::of(&[
            ("host-x86_64-unknown-linux-gnu-", &[]),
            ("hipv4-amdgcn-amd-amdhsa--gfx90a", &old),
            ("hipv4-amdgcn-amd-amdhsa--gfx1100", &new),
        ]);
        let outcome = |device, image| match select(&comgr, device, image) {
            Ok(object) => Ok(object.bytes),
            Err(error) => Err(error.to_string()),
        };
        assert_eq!(outcome("gfx90a:xnack-", &both), Ok(old.clone()));
        assert_eq!(outcome("gfx1100", &both), Ok(new.clone()));
        let refusal = "the image has code for gfx90a and gfx1100, but the device is gfx942";
        assert_eq!(outcome("gfx942", &both), Err(refusal.into()));
        for image in [&new, &both] {
            for end in bundle::MAGIC.len()..image.len() {
                assert!(outcome("gfx1100", &image[..end]).unwrap_err().contains("truncated"));
            }
        }
    }
}
