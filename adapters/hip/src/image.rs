//! Loads code objects. HIP takes an image without its length.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use ur_core::{Purpose, Result};
use ur_gpu::{ModuleHandle, ask, driver_call};

use crate::api::{check, status};

/// The images of the loaded modules. HIP and HSA keep pointers into them.
static LOADED: Mutex<BTreeMap<usize, Vec<u8>>> = Mutex::new(BTreeMap::new());

/// Loads a linked code object.
pub fn load(image: Vec<u8>, purpose: Purpose) -> Result<ModuleHandle> {
    let module = ask!(hipModuleLoadData(_, image.as_ptr().cast()), purpose)?;
    LOADED.lock().insert(module.addr(), image);
    Ok(ModuleHandle::new(module))
}

pub fn unload(module: ModuleHandle) -> Result {
    // It is taken out first, since the next module may have the same handle.
    let image = LOADED.lock().remove(&module.get::<()>().addr());
    driver_call!(hipModuleUnload(module.get())).inspect_err(|_| std::mem::forget(image))
}
