//! A program: code for some of a context's devices, and the state of its build on each.
//!
//! Compiling only fixes the options and constants. The backend sees the code once, whole, at a
//! build or link, which lets it optimise across modules.

use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::sync::Arc;

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use ur_sys::*;

use super::binary::Source;
use super::function::Function;
use super::handle::object;
use super::{Context, ContextDevice, Handle, Metadata, OpenClFace, PlatformDevice, Shared};
use crate::runtime::{DriverContext, Retiring};
use crate::{Address, Build, Detail, Error, Result, UrAdapter, require};

pub struct Program<A: UrAdapter> {
    targets: Mutex<Vec<Target<A>>>,
    /// The positions of its devices in the context. `targets` has them in the same order.
    pub indices: Vec<usize>,
    /// The module, if it was created from one.
    pub il: Option<Arc<urus_compiler::Module>>,
    pub(super) metadata: Metadata,
    /// It is over the user's native module, and so has no code of its own.
    pub(super) is_adopted: bool,
    pub(super) opencl: OpenClFace,
    pub context: Shared<Context<A>>,
}
object!(Program, ur_program_handle_t_, "program", UR_RESULT_ERROR_INVALID_PROGRAM, b"PROG");

/// The program on one device.
pub struct Target<A: UrAdapter> {
    source: Source,
    /// `source` as it was at the last compile or build that worked.
    compiled: Option<Source>,
    pub status: ur_program_build_status_t,
    pub options: String,
    pub log: String,
    executable: Option<Loaded<A>>,
}

/// An executable that stays loaded while a program, a kernel or submitted work has it.
pub type Loaded<A> = Arc<Retiring<A, Executable<A>>>;

/// A loaded module, with the kernels that have been looked up in it.
pub struct Executable<A: UrAdapter> {
    pub(super) functions: Mutex<HashMap<CString, Arc<Function<A>>>>,
    pub(super) adopted: Mutex<Vec<Arc<Function<A>>>>,
    pub module: A::Module,
    pub(super) spirv: Vec<Arc<urus_compiler::Module>>,
    pub(super) driver: Arc<DriverContext<A>>,
}

impl<A: UrAdapter> Program<A> {
    pub fn from_il(
        context: &Handle<Context<A>>,
        il: &[u8],
        metadata: Metadata,
    ) -> Result<Shared<Self>> {
        require!(!il.is_empty(), UR_RESULT_ERROR_INVALID_SIZE, "the length of the IL is 0");
        let source = Source::from_spirv(il)?;
        let sources = (0..context.devices.len()).map(|index| (index, source.clone())).collect();
        Ok(Self::new(context, sources, source.modules.first().cloned(), metadata))
    }

    pub fn from_binaries(
        context: &Handle<Context<A>>,
        binaries: &[(&Handle<PlatformDevice<A>>, &[u8])],
        metadata: Metadata,
    ) -> Result<Shared<Self>> {
        require!(!binaries.is_empty(), UR_RESULT_ERROR_INVALID_SIZE, "a program needs a device");
        let read = |&(device, bytes): &(&Handle<PlatformDevice<A>>, &[u8])| {
            Ok((context.index_of(device)?, Source::from_binary(device, bytes)?))
        };
        Ok(Self::new(context, binaries.iter().map(read).collect::<Result<_>>()?, None, metadata))
    }

    fn new(
        context: &Handle<Context<A>>,
        sources: Vec<(usize, Source)>,
        il: Option<Arc<urus_compiler::Module>>,
        metadata: Metadata,
    ) -> Shared<Self> {
        Handle::new(Self::unbuilt(context, sources, il, metadata))
    }

    fn unbuilt(
        context: &Handle<Context<A>>,
        sources: Vec<(usize, Source)>,
        il: Option<Arc<urus_compiler::Module>>,
        metadata: Metadata,
    ) -> Self {
        let (indices, targets) =
            sources.into_iter().map(|(index, source)| (index, Target::new(source))).unzip();
        let (targets, context, opencl) = (Mutex::new(targets), context.share(), Default::default());
        Self { targets, indices, il, metadata, is_adopted: false, opencl, context }
    }

    /// A built program over the vendor's module, which is destroyed with it if `owned`. Nothing says
    /// which device that is for, so it is listed for all.
    ///
    /// # Safety
    /// `handle` must be a module for one of the context's devices, and outlive the result.
    pub unsafe fn adopt(
        context: &Handle<Context<A>>,
        handle: usize,
        owned: bool,
    ) -> Result<Shared<Self>> {
        let sources = (0..context.devices.len()).map(|index| (index, Source::default())).collect();
        let program =
            Self { is_adopted: true, ..Self::unbuilt(context, sources, None, Metadata::default()) };
        // The owner comes last, so that a failure leaves the module the user's.
        for (index, target) in program.targets.lock().iter_mut().enumerate().rev() {
            let (device, owned) = (ContextDevice::at(context, index), owned && index == 0);
            // SAFETY: our caller's promise.
            let adopt = |native: &_| unsafe { A::adopt_module(native, handle, owned) };
            target.finish(&device, device.opened().driver.call(adopt)?, Source::default());
        }
        Ok(Handle::new(program))
    }

    #[track_caller]
    pub fn require_code(&self) -> Result {
        match self.is_adopted {
            true => Err(Error::unsupported("the code of a program from a native handle")),
            false => Ok(()),
        }
    }

    /// The program on the context's device at `index`.
    pub fn target(&self, index: usize) -> Result<MappedMutexGuard<'_, Target<A>>> {
        let position = self.indices.iter().position(|&ours| ours == index).ok_or_else(|| {
            let device = self.context.devices[index].device;
            Error::new(
                UR_RESULT_ERROR_INVALID_DEVICE,
                format!("the program has no code for {device}"),
            )
        })?;
        Ok(MutexGuard::map(self.targets.lock(), |targets| &mut targets[position]))
    }

    /// Sets all of the constants, or none. They take effect at the next compile or build.
    pub fn set_constants(&self, constants: &[(u32, &[u8])]) -> Result {
        let mut targets = self.targets.lock();
        if targets.iter().any(|target| target.source.modules.is_empty()) {
            return Err(Error::unsupported("specialisation constants in native images"));
        }
        for (target, &(id, value)) in
            targets.iter().flat_map(|target| constants.iter().map(move |c| (target, c)))
        {
            let size = target.source.constant_size(id).ok_or_else(|| {
                Error::new(
                    UR_RESULT_ERROR_INVALID_SPEC_ID,
                    format!("the program has no specialisation constant {id}"),
                )
            })?;
            let given = value.len();
            require!(
                given == size,
                UR_RESULT_ERROR_INVALID_VALUE,
                "specialisation constant {id} has {size} bytes, not {given}"
            );
        }
        for target in targets.iter_mut() {
            constants.iter().for_each(|&(id, value)| target.source.set_constant(id, value));
        }
        Ok(())
    }

    pub fn compile(&self, indices: &[usize], options: &str) -> Result {
        self.require_code()?;
        for &index in indices {
            let mut target = self.target(index)?;
            target.compiled = Some(target.begin(options));
            target.status = UR_PROGRAM_BUILD_STATUS_SUCCESS;
        }
        Ok(())
    }

    pub fn build(&self, indices: &[usize], options: &str) -> Result {
        self.require_code()?;
        self.load(indices, options, UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE)
    }

    /// Links compiled programs. A failure to link still gives a program, which holds the log.
    pub fn link(
        context: &Handle<Context<A>>,
        indices: &[usize],
        inputs: &[&Handle<Self>],
        options: &str,
    ) -> Result<(Shared<Self>, Result)> {
        require!(!inputs.is_empty(), UR_RESULT_ERROR_INVALID_SIZE, "there are no programs to link");
        let mut metadata = Metadata::default();
        for input in inputs {
            require!(
                input.context.is(context),
                UR_RESULT_ERROR_INVALID_PROGRAM,
                "a program belongs to another context"
            );
            input.require_code()?;
            metadata.merge(&input.metadata);
        }
        let combined = |&index: &usize| {
            let parts = inputs.iter().map(|input| Ok(input.target(index)?.object()?.clone()));
            Ok((index, combine(&parts.collect::<Result<Vec<_>>>()?)?))
        };
        let program = Self::new(
            context,
            indices.iter().map(combined).collect::<Result<_>>()?,
            None,
            metadata,
        );
        let linked = program.load(indices, options, UR_RESULT_ERROR_PROGRAM_LINK_FAILURE);
        Ok((program, linked))
    }

    fn load(&self, indices: &[usize], options: &str, failure: ur_result_t) -> Result {
        indices.iter().try_for_each(|&index| {
            self.target(index)?.load(&ContextDevice::at(&self.context, index), options, failure)
        })?;
        if urus_compiler::is_eager() { self.ready_all_kernels() } else { Ok(()) }
    }

    /// A kernel that fails here fails again, alone, when it is needed.
    fn ready_all_kernels(&self) -> Result {
        let executables = self.executables()?;
        for name in self.kernel_names()? {
            let Ok(symbol) = CString::new(&*name) else { continue };
            for (_, executable) in &executables {
                let function = executable.function(&symbol, self.metadata.limits(&name));
                _ = function.and_then(|function| A::ready_kernel(&function.native));
            }
        }
        Ok(())
    }

    /// What has been built, by the device's position in the context. It is never empty.
    pub fn executables(&self) -> Result<Vec<(usize, Loaded<A>)>> {
        let targets = self.targets.lock();
        let built = self
            .indices
            .iter()
            .zip(&*targets)
            .filter_map(|(index, target)| Some((*index, target.executable.clone()?)));
        Some(built.collect::<Vec<_>>()).filter(|built| !built.is_empty()).ok_or_else(not_built)
    }

    pub fn kernel_names(&self) -> Result<Vec<String>> {
        let (_, executable) = &self.executables()?[0];
        executable.driver.call(|_| A::kernel_names(&executable.module))
    }

    /// The address and size of a device global on the device at `index`.
    pub fn global(&self, index: usize, name: &CStr) -> Result<(Address, usize)> {
        let executable = self.target(index)?.executable.clone().ok_or_else(not_built)?;
        let symbol = self.metadata.symbol_of(name.to_bytes()).map_or(name, CString::as_c_str);
        let found = executable.driver.call(|_| A::find_global(&executable.module, symbol));
        found.detail("Global", || name.to_string_lossy())
    }
}

#[track_caller]
fn not_built() -> Error {
    Error::new(
        UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE,
        "the program has not been built or linked",
    )
}

impl<A: UrAdapter> Target<A> {
    fn new(source: Source) -> Self {
        let (options, log) = Default::default();
        Self {
            source,
            compiled: None,
            status: UR_PROGRAM_BUILD_STATUS_NONE,
            options,
            log,
            executable: None,
        }
    }

    /// Forgets the last build, and gives the source for the next.
    fn begin(&mut self, options: &str) -> Source {
        *self = Self { options: options.to_owned(), ..Self::new(std::mem::take(&mut self.source)) };
        let mut source = self.source.clone();
        source.add_options(options);
        source
    }

    fn load(&mut self, device: &ContextDevice<A>, options: &str, failure: ur_result_t) -> Result {
        let source = self.begin(options);
        self.status = UR_PROGRAM_BUILD_STATUS_ERROR;
        require!(
            source.modules.is_empty() || device.properties.features.spirv,
            UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE,
            "{} has no compiler for SPIR-V; `urus doctor` says why",
            device
        );
        let driver = &device.opened().driver;
        let build = Build { code: source.code(), options: &source.options, failure };
        let load = || driver.call(|native| A::build(native, &build, &mut self.log));
        let load = || device.opened().with_room(load);
        let module = match urus_compiler::announce_if_slow("a program", load) {
            Ok(module) => module,
            Err(error) if self.log.trim().is_empty() => {
                self.log = error.to_string();
                return Err(error);
            }
            Err(error) if error.to_string().contains(self.log.trim()) => return Err(error),
            Err(error) => return Err(error.with("Build Log", &self.log)),
        };
        self.finish(device, module, source);
        Ok(())
    }

    fn finish(&mut self, device: &ContextDevice<A>, module: A::Module, source: Source) {
        let (spirv, driver) = (source.modules.clone(), device.opened().driver.clone());
        let (functions, adopted) = Default::default();
        let executable = Executable { functions, adopted, module, spirv, driver };
        self.executable = Some(Arc::new(device.guard(executable)));
        self.compiled = Some(source);
        self.status = UR_PROGRAM_BUILD_STATUS_SUCCESS;
    }

    /// What goes into a link. A binary is compiled already.
    fn object(&self) -> Result<&Source> {
        let is_binary = !self.source.images.is_empty();
        self.compiled.as_ref().or(is_binary.then_some(&self.source)).ok_or_else(|| {
            Error::new(
                UR_RESULT_ERROR_INVALID_OPERATION,
                "a program must be compiled before it is linked",
            )
        })
    }

    pub fn binary_type(&self) -> ur_program_binary_type_t {
        match (&self.executable, &self.compiled) {
            (Some(_), _) => UR_PROGRAM_BINARY_TYPE_EXECUTABLE,
            (None, Some(_)) => UR_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            (None, None) => UR_PROGRAM_BINARY_TYPE_NONE,
        }
    }

    pub fn binary(&self) -> Vec<u8> {
        self.compiled.as_ref().unwrap_or(&self.source).to_binary()
    }
}

/// Joins the parts of a link.
fn combine(parts: &[Source]) -> Result<Source> {
    const FAILURE: ur_result_t = UR_RESULT_ERROR_PROGRAM_LINK_FAILURE;
    let mut whole = Source::default();
    for part in parts {
        whole.modules.extend(part.modules.iter().cloned());
        whole.images.extend(part.images.iter().cloned());
        whole.add_options(&part.options);
        for (id, value) in &part.constants {
            let agrees = |other: &Source| {
                other.constant_size(*id).is_none() || other.constant(*id) == Some(value)
            };
            require!(
                parts.iter().all(agrees),
                FAILURE,
                "the programs give specialisation constant {id} different values"
            );
            whole.set_constant(*id, value);
        }
    }
    require!(
        whole.modules.is_empty() || whole.images.is_empty(),
        FAILURE,
        "SPIR-V cannot be linked with native images"
    );
    Ok(whole)
}

impl<A: UrAdapter> Handle<Program<A>> {
    /// Notes that the user has been given its native handle.
    pub fn note_exposed(&self, native: usize) {
        let mut exposed = self.context.exposed_programs.lock();
        exposed.retain(|(handle, program)| *handle != native && program.strong_count() > 0);
        exposed.push((native, self.downgrade()));
    }
}
