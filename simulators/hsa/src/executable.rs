//! Loaded code objects and their symbols.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::slice;
use std::sync::Arc;

use parking_lot::Mutex;
use simulated_device::{Device, EmulatedKernel, Handles, Out, Variables, complain};
use urus_compiler::Grid;

use crate::agent::{gpu, model};
use crate::blit;
use crate::call::*;
use crate::code_object::{CodeObject, Metadata};

/// Where each code object is, and a copy of it.
static READERS: Handles<(usize, Vec<u8>)> = Handles::new("reader");
static EXECUTABLES: Handles<Mutex<Executable>> = Handles::new("executable");
/// A kernel's symbol is also its kernel object, which packets name.
static SYMBOLS: Handles<Symbol> = Handles::new("symbol");

#[derive(Default)]
struct Executable {
    symbols: BTreeMap<String, usize>,
    variables: Option<Variables>,
}

enum Symbol {
    Kernel(Arc<Kernel>),
    Variable { address: usize, size: usize },
}

pub struct Kernel {
    device: &'static Device,
    metadata: Metadata,
    layout: Vec<(usize, usize)>,
    emulated: Option<EmulatedKernel>,
    /// The address of the code object that it was loaded from, and what that started with.
    origin: (usize, [u8; 32]),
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

impl Kernel {
    fn new(
        metadata: Metadata,
        emulated: Option<&EmulatedKernel>,
        device: &'static Device,
        origin: (usize, [u8; 32]),
    ) -> Self {
        let (emulated, layout) = (
            emulated.filter(|it| it.description().symbol == metadata.name).cloned(),
            metadata.layout(),
        );
        if let Some(emulated) = &emulated {
            emulated.check_layout(&layout);
        }
        if metadata.wavefront != model(device).wavefront {
            complain!("{} was built for wavefronts of {}", metadata.name, metadata.wavefront);
        }
        Self { device, metadata, layout, emulated, origin }
    }

    /// `grid` counts the kernel's static local memory too, as a packet does.
    ///
    /// # Safety
    /// `arguments` must point at the kernel's arguments, which may lead to any host memory.
    pub unsafe fn run(&self, mut grid: Grid, arguments: *const u8, is_cooperative: bool) {
        let Metadata { name, static_local_bytes, max_group_size, .. } = &self.metadata;
        // HIP's own kernels exceed the limit that they were built with.
        if self.emulated.is_some() && grid.group_size.iter().product::<u32>() > *max_group_size {
            return complain!("{name} cannot run in groups of {:?}", grid.group_size);
        }
        let (image, start) = self.origin;
        // SAFETY: HSA requires a code object's bytes to outlive its reader, which HIP keeps.
        if self.emulated.is_some() && unsafe { (image as *const [u8; 32]).read() } != start {
            return complain!("the code object of {name} has been freed or changed");
        }
        grid.local_bytes -= static_local_bytes;
        let length = self.layout.last().map_or(0, |(offset, size)| offset + size);
        // SAFETY: the caller vouches for the arguments, and for what they lead to.
        unsafe {
            let block = slice::from_raw_parts(arguments, length);
            match &self.emulated {
                Some(emulated) => emulated.run(&grid, block, is_cooperative),
                None => blit::run(name, &self.layout, block),
            }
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
    call(|| READERS.remove(reader).map(drop).ok_or(INVALID_ARGUMENT))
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
    call(|| {
        let executable = EXECUTABLES.remove(executable).ok_or(INVALID_EXECUTABLE)?;
        executable.lock().symbols.values().for_each(|&symbol| drop(SYMBOLS.remove(symbol)));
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
        let emulated = EmulatedKernel::of_image(image, model(device).wavefront);
        let emulated = emulated.inspect_err(|error| complain!("{error:#}")).or(Err(ERROR))?;

        let origin = (*at, *image.first_chunk().ok_or(INVALID_CODE_OBJECT)?);
        let mut executable = executable.lock();
        for metadata in kernels {
            let name = metadata.symbol.clone();
            let kernel = Arc::new(Kernel::new(metadata, emulated.as_ref(), device, origin));
            executable.symbols.insert(name, SYMBOLS.insert(Symbol::Kernel(kernel)));
        }
        executable.variables = Some(Variables::load(image, device).ok_or(OUT_OF_RESOURCES)?);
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
        let Executable { symbols, variables } = &mut *executable.lock();
        if !symbols.contains_key(&name) {
            let variable = variables.as_ref().and_then(|variables| variables.get(&name));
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
        (DYNAMIC_CALL_STACK, Symbol::Kernel(_)) => answer.is(false),
        (VARIABLE_SIZE, Symbol::Variable { size, .. }) => answer.is(*size as u32),
        (VARIABLE_ADDRESS, Symbol::Variable { address, .. }) => answer.is(*address),
        _ => unknown(attribute),
    })
}
