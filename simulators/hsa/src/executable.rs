//! Loaded code objects and their symbols.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::slice;
use std::sync::Arc;

use parking_lot::Mutex;
use simulated_device::{Device, Handles, Out, breach, complain};

use crate::agent::{gpu, model};
use crate::call::*;
use crate::code_object::CodeObject;
use crate::kernel::{Kernel, Loaded};

/// Where each code object is, and a copy of it.
static READERS: Handles<(usize, Vec<u8>)> = Handles::new("reader");
static EXECUTABLES: Handles<Mutex<Executable>> = Handles::new("executable");
/// A kernel's symbol is also its kernel object, which packets name.
static SYMBOLS: Handles<Symbol> = Handles::new("symbol");

#[derive(Default)]
struct Executable {
    symbols: BTreeMap<String, usize>,
    loaded: Option<Arc<Loaded>>,
    is_frozen: bool,
}

enum Symbol {
    Kernel(Arc<Kernel>),
    Variable { address: usize, size: usize },
}

/// The kernel that a packet on `device` names.
pub fn kernel(object: usize, device: &Device) -> Option<Arc<Kernel>> {
    match &*SYMBOLS.get(object)? {
        Symbol::Kernel(kernel) if kernel.device == device => Some(kernel.clone()),
        _ => {
            complain!("{object:#x} is not a kernel of device {}", device.index());
            None
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_code_object_reader_create_from_memory(
    image: *const u8,
    size: usize,
    reader: Out<usize>,
) -> Status {
    call(|| {
        // SAFETY: the caller passes `size` bytes.
        let copy = unsafe { slice::from_raw_parts(image, size) }.to_vec();
        reader.set(READERS.insert((image as usize, copy)));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_code_object_reader_destroy(reader: usize) -> Status {
    release(|| READERS.remove(reader).map(drop).ok_or(INVALID_ARGUMENT))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_executable_create_alt(
    _: u32,
    _: u32,
    _options: usize,
    made: Out<usize>,
) -> Status {
    call(|| {
        made.set(EXECUTABLES.insert(Mutex::default()));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_executable_destroy(executable: usize) -> Status {
    release(|| {
        let executable = EXECUTABLES.remove(executable).ok_or(INVALID_EXECUTABLE)?;
        let Executable { symbols, loaded, .. } = &*executable.lock();
        symbols.values().for_each(|&symbol| drop(SYMBOLS.remove(symbol)));
        loaded.iter().for_each(|loaded| loaded.unload());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_executable_load_agent_code_object(
    executable: usize,
    agent: usize,
    reader: usize,
) -> Status {
    call(|| {
        let executable = EXECUTABLES.get(executable).ok_or(INVALID_EXECUTABLE)?;
        let (device, (at, image)) = (gpu(agent)?, &*READERS.get(reader).ok_or(INVALID_ARGUMENT)?);
        let CodeObject { kernels, machine } = CodeObject::read(image).ok_or(INVALID_CODE_OBJECT)?;
        if machine != model(device).machine {
            return Err(INCOMPATIBLE_ARGUMENTS);
        }
        let loaded = Arc::new(Loaded::new(image, *at, device)?);
        let mut executable = executable.lock();
        if executable.is_frozen {
            return Err(breach!(FROZEN_EXECUTABLE, "the executable is frozen"));
        }
        for metadata in kernels {
            let name = metadata.symbol.clone();
            let kernel = Arc::new(Kernel::new(metadata, &loaded));
            executable.symbols.insert(name, SYMBOLS.insert(Symbol::Kernel(kernel)));
        }
        executable.loaded = Some(loaded);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_executable_freeze(executable: usize) -> Status {
    call(|| {
        EXECUTABLES.get(executable).ok_or(INVALID_EXECUTABLE)?.lock().is_frozen = true;
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_executable_get_symbol_by_name(
    executable: usize,
    name: *const c_char,
    _agent: usize,
    symbol: Out<usize>,
) -> Status {
    call(|| {
        // SAFETY: the caller passes a C string.
        let name = unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned();
        let executable = EXECUTABLES.get(executable).ok_or(INVALID_EXECUTABLE)?;
        let Executable { symbols, loaded, is_frozen } = &mut *executable.lock();
        if !*is_frozen {
            return Err(breach!(INVALID_EXECUTABLE, "no symbol has an address before the freeze"));
        }
        if !symbols.contains_key(&name) {
            let variable = loaded.as_ref().and_then(|loaded| loaded.variable(&name));
            let (address, size) = variable.ok_or(INVALID_SYMBOL_NAME)?;
            symbols.insert(name.clone(), SYMBOLS.insert(Symbol::Variable { address, size }));
        }
        symbol.set(symbols[&name]);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_executable_symbol_get_info(
    symbol: usize,
    attribute: u32,
    answer: Answer,
) -> Status {
    const TYPE: u32 = 0;
    const VARIABLE_SIZE: u32 = 9;
    const DYNAMIC_CALL_STACK: u32 = 15;
    const VARIABLE_ADDRESS: u32 = 21;
    const KERNEL_OBJECT: u32 = 22;
    call(|| match (attribute, &*SYMBOLS.get(symbol).ok_or(INVALID_ARGUMENT)?) {
        (TYPE, symbol) => answer.is(u32::from(matches!(symbol, Symbol::Kernel(_)))),
        (KERNEL_OBJECT, Symbol::Kernel(_)) => answer.is(symbol),
        (DYNAMIC_CALL_STACK, Symbol::Kernel(it)) => answer.is(it.metadata.has_dynamic_stack),
        (VARIABLE_SIZE, Symbol::Variable { size, .. }) => answer.is(*size as u32),
        (VARIABLE_ADDRESS, Symbol::Variable { address, .. }) => answer.is(*address),
        _ => unknown(attribute),
    })
}
