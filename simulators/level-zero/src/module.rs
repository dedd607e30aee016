//! Modules. The "compiler" is the host adapter's, run on the SPIR-V that came through the loader.

use std::ffi::{CStr, CString, c_char};
use std::slice;
use std::sync::Arc;

use object::{Object, ObjectSection};
use parking_lot::Mutex;
use simulated_device::{Device, EmulatedModule, Handles};
use urus_compiler::{BuildError, TranslateError};
use urus_cpu::Program;
use ze_sys::*;

use crate::call::*;
use crate::context::Member;
use crate::device;
use crate::driver::needs_extension;

/// Differs from the other devices' 32 and 64, so that an assumption shows.
const SUB_GROUP_SIZE: u32 = 16;

pub static MODULES: Handles<Module> = Handles::new("module");
static LOGS: Handles<CString> = Handles::new("build-log");

pub struct Module {
    source: Source,
    /// `None` while it has unresolved imports.
    emulated: Mutex<Option<Arc<EmulatedModule>>>,
    pub kernel_names: Vec<CString>,
    pub device: &'static Device,
    pub member: Member,
    pub users: Users,
}

#[derive(Default)]
struct Source {
    modules: Vec<Arc<urus_compiler::Module>>,
    constants: Vec<(u32, Vec<u8>)>,
    flags: String,
}

impl Module {
    pub fn emulated(&self) -> Outcome<Arc<EmulatedModule>> {
        self.emulated.lock().clone().ok_or(ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED)
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.source.flags.split(' ').any(|word| word == flag)
    }
}

impl Source {
    /// # Safety
    /// The description's pointers must be valid.
    unsafe fn read(description: &ze_module_desc_t, log: &mut String) -> Outcome<Self> {
        let mut source = Self::default();
        // SAFETY: the caller vouches for the pointers, and each array has `count` entries.
        unsafe {
            if let Some(program) = linked::<ze_module_program_exp_desc_t>(description.pNext) {
                needs_extension(ZE_MODULE_PROGRAM_EXP_NAME)?;
                for index in 0..program.count as usize {
                    let code = slice::from_raw_parts(
                        *program.pInputModules.add(index),
                        *program.inputSizes.add(index),
                    );
                    source.add(
                        code,
                        *program.pBuildFlags.add(index),
                        *program.pConstants.add(index),
                        log,
                    )?;
                }
                return Ok(source);
            }
            let code = slice::from_raw_parts(description.pInputModule, description.inputSize);
            let code = match description.format {
                ZE_MODULE_FORMAT_NATIVE => {
                    embedded_spirv(code).ok_or(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY)?
                }
                _ => code,
            };
            source.add(code, description.pBuildFlags, description.pConstants, log)?;
        }
        Ok(source)
    }

    /// # Safety
    /// `flags` and `constants` must each be null or valid.
    unsafe fn add(
        &mut self,
        code: &[u8],
        flags: *const c_char,
        constants: *const ze_module_constants_t,
        log: &mut String,
    ) -> Outcome {
        let module = urus_compiler::Module::read(code).map_err(|error| failed(error, log))?;
        // SAFETY: the caller vouches for the pointers, and a value has its constant's size.
        unsafe {
            if !flags.is_null() {
                self.flags += &CStr::from_ptr(flags).to_string_lossy();
            }
            let constants = constants.as_ref().copied().unwrap_or_default();
            for index in 0..constants.numConstants as usize {
                let id = *constants.pConstantIds.add(index);
                let Some(declared) = module.spec_constants().iter().find(|it| it.id == id) else {
                    return Err(breach!(INVALID, "the module has no specialisation constant {id}"));
                };
                let value = (*constants.pConstantValues.add(index)).cast();
                self.constants.push((id, slice::from_raw_parts(value, declared.size).to_vec()));
            }
        }
        self.modules.push(Arc::new(module));
        Ok(())
    }

    fn build(&self) -> Result<Program, BuildError<urus_cpu::CcError>> {
        Program::build(&self.modules, &self.constants, &self.flags, SUB_GROUP_SIZE)
    }
}

/// A real image has machine code too. Like Intel's driver given one for another GPU, this one
/// builds the SPIR-V that comes with it.
fn embedded_spirv(image: &[u8]) -> Option<&[u8]> {
    object::File::parse(image).ok()?.section_by_name(".spv")?.data().ok()
}

fn failed(error: impl ToString, log: &mut String) -> ze_result_t {
    *log = error.to_string();
    ZE_RESULT_ERROR_MODULE_BUILD_FAILURE
}

/// Runs `step`, and hands out what it logged if the caller asks.
fn with_log(out: Option<&mut usize>, step: impl FnOnce(&mut String) -> Outcome) -> Outcome {
    let mut log = String::new();
    let outcome = step(&mut log);
    if let Some(out) = out {
        *out = LOGS.insert(CString::new(log.replace('\0', " ")).unwrap_or_default());
    }
    outcome
}

pub unsafe extern "C" fn zeModuleCreate(
    context: usize,
    device: usize,
    description: &ze_module_desc_t,
    out: &mut usize,
    log: Option<&mut usize>,
) -> ze_result_t {
    let create = |log: &mut String| {
        let (member, device) = (Member::of(context)?, device::open(device)?);
        // SAFETY: the caller passes a valid description.
        let source = unsafe { Source::read(description, log) }?;
        let emulated = match source.build() {
            Ok(program) => Some(EmulatedModule::new(program, device)),
            Err(BuildError::Translate(TranslateError::Unresolved(_))) => None,
            Err(error) => return Err(failed(error, log)),
        };
        let kernels = source.modules.iter().flat_map(|module| module.kernels());
        let kernel_names = kernels.flat_map(|kernel| CString::new(&*kernel.name)).collect();
        let (emulated, users) = (Mutex::new(emulated), Users::default());
        *out = MODULES.insert(Module { source, emulated, kernel_names, device, member, users });
        Ok(())
    };
    call(|| with_log(log, create))
}

pub unsafe extern "C" fn zeModuleDynamicLink(
    count: u32,
    modules: *const usize,
    log: Option<&mut usize>,
) -> ze_result_t {
    let link = |log: &mut String| {
        // SAFETY: the caller passes `count` handles.
        let handles = unsafe { slice::from_raw_parts(modules, count as usize) };
        let modules = handles.iter().map(|&it| find(&MODULES, it)).collect::<Outcome<Vec<_>>>()?;
        let mut all = Source::default();
        for Source { modules, constants, .. } in modules.iter().map(|module| &module.source) {
            all.modules.extend_from_slice(modules);
            all.constants.extend_from_slice(constants);
        }
        let program = all.build().map_err(|error| {
            *log = error.to_string();
            ZE_RESULT_ERROR_MODULE_LINK_FAILURE
        })?;
        let emulated = EmulatedModule::new(program, modules[0].device);
        modules.iter().for_each(|module| *module.emulated.lock() = Some(emulated.clone()));
        Ok(())
    };
    call(|| with_log(log, link))
}

pub extern "C" fn zeModuleDestroy(module: usize) -> ze_result_t {
    release(|| destroy(&MODULES, module, |module| &module.users))
}

pub extern "C" fn zeModuleGetProperties(
    module: usize,
    out: &mut ze_module_properties_t,
) -> ze_result_t {
    call(|| {
        out.flags =
            find(&MODULES, module)?.emulated().map_or(ZE_MODULE_PROPERTY_FLAG_IMPORTS, |_| 0);
        Ok(())
    })
}

pub unsafe extern "C" fn zeModuleGetKernelNames(
    module: usize,
    count: &mut u32,
    out: *mut *const c_char,
) -> ze_result_t {
    call(|| {
        let module = find(&MODULES, module)?;
        let names: Vec<_> = module.kernel_names.iter().map(|name| name.as_ptr()).collect();
        // SAFETY: the caller has room for `count` entries.
        unsafe { hand_out(&names, count, out) }
    })
}

pub unsafe extern "C" fn zeModuleGetGlobalPointer(
    module: usize,
    name: *const c_char,
    size: &mut usize,
    address: &mut usize,
) -> ze_result_t {
    call(|| {
        let module = find(&MODULES, module)?;
        demand!(
            module.has_flag("-ze-take-global-address"),
            INVALID,
            "the build exported no globals"
        );
        // SAFETY: the caller passes a C string.
        let found = module.emulated()?.global(unsafe { CStr::from_ptr(name) }.to_bytes());
        (*address, *size) = found.ok_or(ZE_RESULT_ERROR_INVALID_GLOBAL_NAME)?;
        Ok(())
    })
}

pub unsafe extern "C" fn zeModuleBuildLogGetString(
    log: usize,
    size: &mut usize,
    out: *mut u8,
) -> ze_result_t {
    call(|| {
        let log = find(&LOGS, log)?;
        let text = log.to_bytes_with_nul();
        if !out.is_null() {
            demand!(
                *size >= text.len(),
                INVALID,
                "{size} bytes cannot hold a log of {}",
                text.len()
            );
            // SAFETY: the caller has room for `size` bytes.
            unsafe { out.copy_from(text.as_ptr(), text.len()) };
        }
        *size = text.len();
        Ok(())
    })
}

pub extern "C" fn zeModuleBuildLogDestroy(log: usize) -> ze_result_t {
    release(|| LOGS.remove(log).map(drop).ok_or(ZE_RESULT_ERROR_INVALID_NULL_HANDLE))
}
