//! Checks and links code objects.

use std::sync::Arc;

use ur_core::sys::UR_RESULT_ERROR_INVALID_BINARY;
use ur_core::{Error, Purpose, Result};
use ur_gpu::{elf, invalid_image};
use urus_comgr::{Comgr, KernelMetadata};

use crate::compiler::{AmdDriver, comgr, comgr_error};
use crate::{architecture, bundle};

const EM_AMDGPU: u16 = 224;

/// A whole code object.
struct CodeObject {
    bytes: Vec<u8>,
    is_relocatable: bool,
}

/// Checks that `image` is whole, and has code for `device`.
pub fn check<D: AmdDriver>(device: &str, image: &[u8]) -> Result {
    select(comgr::<D>()?, device, image).map(drop)
}

/// The code object in `image` that suits `device` best.
fn select(comgr: &Comgr, device: &str, image: &[u8]) -> Result<CodeObject> {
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

/// The user's images as one code object, by way of the linker if they need it, and its kernels.
pub fn link<D: AmdDriver>(
    device: &str,
    images: &[Arc<[u8]>],
    purpose: Purpose,
    log: &mut String,
) -> Result<(Vec<u8>, Vec<KernelMetadata>)> {
    let comgr = comgr::<D>()?;
    let objects = images.iter().map(|image| select(comgr, device, image));
    let mut objects = objects.collect::<Result<Vec<_>>>()?;
    let image = match (&objects[..], purpose) {
        ([CodeObject { is_relocatable: false, .. }], _) => objects.remove(0).bytes,
        (_, Purpose::Build(failure)) if objects.iter().any(|object| !object.is_relocatable) => {
            let reason = "only relocatable code objects can be linked, and one is linked already";
            log.push_str(reason);
            return Err(Error::new(failure, reason));
        }
        _ => {
            let objects: Vec<_> = objects.iter().map(|object| &object.bytes[..]).collect();
            let linked = comgr.for_architecture(device).link(&objects);
            let linked = linked.map_err(|error| comgr_error::<D>(error, purpose, log))?;
            log.push_str(&linked.log);
            linked.image
        }
    };
    kernels::<D>(&image, purpose, log).map(|kernels| (image, kernels))
}

/// The kernels of a linked code object.
pub fn kernels<D: AmdDriver>(
    image: &[u8],
    purpose: Purpose,
    log: &mut String,
) -> Result<Vec<KernelMetadata>> {
    comgr::<D>()?.kernels(image).map_err(|error| {
        comgr_error::<D>(error, purpose, log).into_result(UR_RESULT_ERROR_INVALID_BINARY)
    })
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
