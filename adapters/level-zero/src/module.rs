//! Builds and links SPIR-V and native images with the driver's compiler.

use std::ffi::{CStr, CString, c_void};
use std::ptr;
use std::sync::Arc;

use ur_core::sys::*;
use ur_core::{Address, Build, Code, Error, FrontendOption, Purpose, Result};
use ze_sys::*;

use crate::api::{Owned, as_link, list, owned, text, ze_call};
use crate::context::Context;
use crate::device::Device;

/// A kernel that Intel's compiler adds to carry a module's symbols.
const SYMBOL_TABLE_KERNEL: &str = "Intel_Symbol_Table_Void_Program";

type Part = Owned<_ze_module_handle_t>;

/// One native module, or several that are linked to each other. It is never empty.
pub struct Module {
    parts: Vec<Part>,
    pub device: &'static Device,
}

impl Module {
    pub fn build(context: &Context, build: &Build<'_>, log: &mut String) -> Result<Self> {
        let mut builder = Builder { context, build, log };
        let parts = match build.code {
            Code::Spirv { modules, constants } => builder.compile(modules, constants)?,
            Code::Native(images) => {
                images.iter().map(|image| builder.load(image)).collect::<Result<_>>()?
            }
        };
        builder.resolve_imports(&parts)?;
        Ok(Self { parts, device: context.device })
    }

    /// # Safety
    /// `handle` must be a module of this context, and outlive the result.
    pub unsafe fn adopt(context: &Context, handle: ze_module_handle_t, owned: bool) -> Self {
        // SAFETY: the caller vouches for the handle, and says whether it is ours.
        let part = unsafe { owned!(handle, zeModuleDestroy) }.only_if(owned);
        Self { parts: vec![part], device: context.device }
    }

    pub fn handle(&self) -> ze_module_handle_t {
        self.parts[0].get()
    }

    pub fn kernel_names(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for part in &self.parts {
            // SAFETY: `list` passes room for `count` entries, which become the module's C strings.
            unsafe {
                let found = list(ptr::null(), |count, out| {
                    ze_call!(zeModuleGetKernelNames(part.get(), count, out))
                })?;
                names.extend(
                    found.iter().map(|&name| CStr::from_ptr(name).to_string_lossy().into()),
                );
            }
        }
        names.retain(|name| name != SYMBOL_TABLE_KERNEL);
        Ok(names)
    }

    pub fn find_global(&self, name: &CStr) -> Result<(Address, usize)> {
        self.search(UR_RESULT_ERROR_INVALID_VALUE, |part| {
            let (mut at, mut size) = (ptr::null_mut(), 0);
            // SAFETY: the module is live, and the name is a C string.
            unsafe {
                ze_call!(
                    zeModuleGetGlobalPointer(part, name.as_ptr(), &mut size, &mut at),
                    Purpose::FindGlobal
                )
            }?;
            Ok((at as Address, size))
        })
    }

    /// Looks in each part in turn, for as long as the result is `absent`.
    pub fn search<T>(
        &self,
        absent: ur_result_t,
        look: impl Fn(ze_module_handle_t) -> Result<T>,
    ) -> Result<T> {
        self.parts[1..].iter().fold(look(self.handle()), |found, part| match found {
            Err(error) if error.result() == absent => look(part.get()),
            settled => settled,
        })
    }
}

/// The option of Intel's compiler for one of the SYCL compiler's.
pub fn backend_option(option: FrontendOption) -> &'static CStr {
    match option {
        FrontendOption::Unoptimised => c"-ze-opt-disable",
        FrontendOption::Optimised => c"-ze-opt-level=2",
        FrontendOption::CompileFast => c"-igc_opts 'PartitionUnit=1,SubroutineThreshold=50000'",
        FrontendOption::ExactDivideAndRoot => c"-ze-fp32-correctly-rounded-divide-sqrt",
        _ => c"",
    }
}

/// The specialisation constants of one module. The driver refuses an id that the module lacks.
struct Constants {
    ids: Vec<u32>,
    values: Vec<*const c_void>,
}

impl Constants {
    fn of(module: &urus_compiler::Module, all: &[(u32, Vec<u8>)]) -> Self {
        let declares = |id| module.spec_constants().iter().any(|constant| constant.id == id);
        let own = all.iter().filter(|(id, _)| declares(*id));
        let (ids, values) = own.map(|(id, value)| (*id, value.as_ptr().cast::<c_void>())).unzip();
        Self { ids, values }
    }

    fn describe(&mut self) -> ze_module_constants_t {
        ze_module_constants_t {
            numConstants: self.ids.len() as u32,
            pConstantIds: self.ids.as_ptr(),
            pConstantValues: self.values.as_mut_ptr(),
        }
    }
}

struct Builder<'a> {
    context: &'a Context,
    build: &'a Build<'a>,
    log: &'a mut String,
}

impl Builder<'_> {
    /// Compiles the modules into one if the driver can, so that it inlines across them.
    fn compile(
        &mut self,
        modules: &[Arc<urus_compiler::Module>],
        constants: &[(u32, Vec<u8>)],
    ) -> Result<Vec<Part>> {
        let several = modules.len() > 1;
        let as_one = several && self.context.device.driver.has(ZE_MODULE_PROGRAM_EXP_NAME);
        let flags = self.flags(several && !as_one)?;
        let mut owned: Vec<_> = modules.iter().map(|it| Constants::of(it, constants)).collect();
        let described: Vec<_> = owned.iter_mut().map(Constants::describe).collect();
        let mut constants: Vec<_> = (described.iter())
            .map(|set| if set.numConstants > 0 { ptr::from_ref(set) } else { ptr::null() })
            .collect();
        let mut code: Vec<_> = modules.iter().map(|module| module.bytes().as_ptr()).collect();
        let sizes: Vec<_> = modules.iter().map(|module| module.bytes().len()).collect();
        let describe = |index: usize| ze_module_desc_t {
            format: ZE_MODULE_FORMAT_IL_SPIRV,
            inputSize: sizes[index],
            pInputModule: code[index],
            pBuildFlags: flags.as_ptr(),
            pConstants: constants[index],
            ..Tagged::tagged()
        };
        let purpose = Purpose::Build(self.build.failure);
        if !as_one {
            // SAFETY: all that a description points to lasts until this function returns.
            let create = |index| unsafe { self.create(&describe(index), purpose) };
            return (0..modules.len()).map(create).collect();
        }
        // The program replaces these fields, yet Intel's validation layer wants them filled in.
        let first = ze_module_desc_t { pBuildFlags: ptr::null(), ..describe(0) };
        // Intel's driver joins the flags of all modules, with nothing between them.
        let mut flags_of_each = vec![c"".as_ptr(); modules.len()];
        flags_of_each[0] = flags.as_ptr();
        let program = ze_module_program_exp_desc_t {
            count: modules.len() as u32,
            inputSizes: sizes.as_ptr(),
            pInputModules: code.as_mut_ptr(),
            pBuildFlags: flags_of_each.as_mut_ptr(),
            pConstants: constants.as_mut_ptr(),
            ..Tagged::tagged()
        };
        let description = ze_module_desc_t { pNext: as_link(&program), ..first };
        // SAFETY: as above.
        Ok(vec![unsafe { self.create(&description, purpose) }?])
    }

    /// The user's options, and those that make the compiler keep UR's promises.
    fn flags(&self, export_functions: bool) -> Result<CString> {
        let mut flags = format!("{} -ze-take-global-address", self.build.options);
        if self.context.device.max_allocation > 1 << 32 {
            // Otherwise a kernel's offsets into a large allocation silently wrap at 4 GiB.
            flags += " -ze-opt-greater-than-4GB-buffer-required";
        }
        if export_functions {
            flags += " -library-compilation";
        }
        CString::new(flags.trim_start())
            .map_err(|_| Error::new(self.build.failure, "the build options hold a NUL"))
    }

    fn load(&mut self, image: &[u8]) -> Result<Part> {
        // The driver may build anew from SPIR-V that the image carries.
        let flags = self.flags(false)?;
        let description = ze_module_desc_t {
            format: ZE_MODULE_FORMAT_NATIVE,
            inputSize: image.len(),
            pInputModule: image.as_ptr(),
            pBuildFlags: flags.as_ptr(),
            ..Tagged::tagged()
        };
        // SAFETY: the image and the flags outlast the call.
        unsafe { self.create(&description, Purpose::LoadImage) }
    }

    /// # Safety
    /// The description's pointers must be valid.
    unsafe fn create(&mut self, description: &ze_module_desc_t, purpose: Purpose) -> Result<Part> {
        let (context, device) = (self.context.handle(), self.context.device_handle());
        // SAFETY: the caller vouches for the description, and the new module is ours.
        self.logged(|log| unsafe {
            let mut module = ptr::null_mut();
            ze_call!(zeModuleCreate(context, device, description, &mut module, log), purpose)?;
            Ok(owned!(module, zeModuleDestroy))
        })
    }

    /// A module with imports is created without complaint. Linking it, even alone, names them.
    fn resolve_imports(&mut self, parts: &[Part]) -> Result {
        let mut handles: Vec<_> = parts.iter().map(Owned::get).collect();
        let mut imports = false;
        for &module in &handles {
            let mut properties = ze_module_properties_t::tagged();
            // SAFETY: the module is live.
            unsafe { ze_call!(zeModuleGetProperties(module, &mut properties)) }?;
            imports |= properties.flags & ZE_MODULE_PROPERTY_FLAG_IMPORTS != 0;
        }
        if !imports {
            return Ok(());
        }
        let (count, purpose) = (handles.len() as u32, Purpose::Build(self.build.failure));
        // SAFETY: the modules are live, and no other thread has seen them.
        self.logged(|log| unsafe {
            ze_call!(zeModuleDynamicLink(count, handles.as_mut_ptr(), log), purpose)
        })
    }

    /// Runs a step that may leave a log, and keeps the log whether or not the step succeeds.
    fn logged<T>(
        &mut self,
        step: impl FnOnce(&mut ze_module_build_log_handle_t) -> Result<T>,
    ) -> Result<T> {
        let mut log = ptr::null_mut();
        let outcome = step(&mut log);
        // SAFETY: the log, if there is one, is new and ours.
        let kept = if log.is_null() { Ok(()) } else { unsafe { self.keep(log) } };
        outcome.and_then(|product| kept.map(|()| product))
    }

    /// # Safety
    /// `log` must be live. It is destroyed.
    unsafe fn keep(&mut self, log: ze_module_build_log_handle_t) -> Result {
        // SAFETY: the caller gives us the log, and the buffer has the size that the driver asked for.
        let characters = unsafe {
            let log = owned!(log, zeModuleBuildLogDestroy);
            let mut size = 0;
            ze_call!(zeModuleBuildLogGetString(log.get(), &mut size, ptr::null_mut()))?;
            let mut characters = vec![0; size];
            ze_call!(zeModuleBuildLogGetString(log.get(), &mut size, characters.as_mut_ptr()))?;
            characters
        };
        if !self.log.is_empty() && !self.log.ends_with('\n') {
            self.log.push('\n');
        }
        self.log.push_str(&text(&characters));
        Ok(())
    }
}
