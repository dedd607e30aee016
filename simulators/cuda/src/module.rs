//! Modules, and what their functions say of themselves.

use std::collections::BTreeMap;
use std::ffi::{CString, c_char};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use cuda_sys::*;
use simulated_device::{Device, EmulatedKernel, Handles, Out, Variables};

use crate::body::Body;
use crate::call::*;
use crate::cubin::{self, Cubin};
use crate::device::{MAX_SHARED_BYTES, MAX_THREADS, REGISTERS, SHARED_BYTES, WARP};
use crate::jit::{self, Options};
use crate::{context, stream};

pub static MODULES: Handles<Module> = Handles::new("module");
static FUNCTIONS: Handles<Function> = Handles::new("function");

pub struct Module {
    pub device: &'static Device,
    functions: BTreeMap<String, usize>,
    variables: Variables,
}

pub struct Function {
    pub device: &'static Device,
    pub kernel: cubin::Kernel,
    pub body: Option<Body>,
    pub max_dynamic_shared_bytes: AtomicU32,
    pub takes_large_clusters: AtomicBool,
    pub is_loaded: AtomicBool,
    name: CString,
}

impl Module {
    fn get(handle: usize) -> Outcome<Arc<Self>> {
        MODULES.get(handle).ok_or(INVALID_HANDLE)
    }

    fn load(image: &[u8], device: &'static Device) -> Outcome<Self> {
        let Cubin { kernels, .. } = Cubin::read(image).ok_or(INVALID_IMAGE)?;
        let emulated = EmulatedKernel::of_image(image, WARP);
        let emulated = emulated.map_err(|error| breach!(NOT_SUPPORTED, "{error:#}"))?;
        let variables = Variables::load(image, device).ok_or(OUT_OF_MEMORY)?;
        let function = |kernel: cubin::Kernel| {
            let emulated = emulated.clone().filter(|it| it.description().symbol == kernel.name);
            let body = Body::of(&kernel, emulated, &variables);
            (kernel.name.clone(), FUNCTIONS.insert(Function::new(kernel, body, device)))
        };
        let functions = kernels.into_iter().map(function).collect();
        Ok(Self { device, functions, variables })
    }
}

impl Function {
    fn new(kernel: cubin::Kernel, body: Option<Body>, device: &'static Device) -> Self {
        Self {
            device,
            body,
            max_dynamic_shared_bytes: SHARED_BYTES.saturating_sub(kernel.shared_bytes).into(),
            takes_large_clusters: AtomicBool::new(false),
            is_loaded: true.into(),
            name: CString::new(kernel.name.clone()).unwrap_or_default(),
            kernel,
        }
    }

    pub fn get(handle: usize) -> Outcome<Arc<Self>> {
        let function = FUNCTIONS.get(handle).ok_or(INVALID_HANDLE)?;
        health(function.device).map(|()| function)
    }

    /// The most threads that the registers of one multiprocessor suffice for. They are handed out
    /// in eights, to four warps at a time.
    pub fn threads_by_registers(&self) -> u32 {
        REGISTERS / self.kernel.registers.max(1).next_multiple_of(8) / (4 * WARP) * (4 * WARP)
    }

    pub fn max_threads(&self) -> u32 {
        self.kernel.max_threads.unwrap_or(MAX_THREADS).min(self.threads_by_registers())
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuModuleLoadDataEx(
    module: Out<usize>,
    image: *const u8,
    count: u32,
    names: *const CUjit_option,
    values: *mut usize,
) -> CUresult {
    call(|| {
        let device = context::current()?;
        // SAFETY: the caller passes a whole image, and options that outlive the call.
        let (image, options) =
            unsafe { (jit::image_at(image)?, Options::new(count, names, values)) };
        module.set(MODULES.insert(Module::load(&options.cubin(image, false)?, device)?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuModuleUnload(module: usize) -> CUresult {
    release(|| {
        let module = MODULES.remove(module).ok_or(INVALID_HANDLE)?;
        stream::synchronize_device(module.device);
        for function in module.functions.values().filter_map(|&handle| FUNCTIONS.remove(handle)) {
            function.is_loaded.store(false, Relaxed);
        }
        if !context::is_excused() {
            context::must_own("module", module.device)?;
        }
        health(module.device)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuModuleGetFunction(
    function: Out<usize>,
    module: usize,
    name: *const c_char,
) -> CUresult {
    call(|| {
        // SAFETY: the caller passes a C string.
        let (module, name) = (Module::get(module)?, unsafe { text(name) }?);
        health(module.device)?;
        function.set(*module.functions.get(&name).ok_or(NOT_FOUND)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuModuleGetGlobal_v2(
    at: Out<usize>,
    size: Out<usize>,
    module: usize,
    name: *const c_char,
) -> CUresult {
    call(|| {
        // SAFETY: the caller passes a C string.
        let (module, name) = (Module::get(module)?, unsafe { text(name) }?);
        context::must_own("module", module.device)?;
        let (address, bytes) = module.variables.get(&name).ok_or(NOT_FOUND)?;
        at.offer(address);
        size.offer(bytes);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuModuleGetFunctionCount(count: Out<u32>, module: usize) -> CUresult {
    call(|| Module::get(module).map(|module| count.set(module.functions.len() as u32)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuModuleEnumerateFunctions(to: *mut usize, room: u32, of: usize) -> CUresult {
    call(|| {
        for (index, &function) in
            Module::get(of)?.functions.values().take(room as usize).enumerate()
        {
            // SAFETY: the caller has this much room.
            unsafe { to.add(index).write(function) };
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuFuncGetName(name: Out<*const c_char>, function: usize) -> CUresult {
    call(|| Function::get(function).map(|function| name.set(function.name.as_ptr())))
}

#[unsafe(no_mangle)]
extern "C" fn cuFuncGetParamInfo(
    function: usize,
    index: usize,
    offset: Out<usize>,
    size: Out<usize>,
) -> CUresult {
    call(|| {
        let parameter =
            *Function::get(function)?.kernel.parameters.get(index).ok_or(INVALID_VALUE)?;
        offset.set(parameter.0);
        size.offer(parameter.1);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuFuncGetAttribute(
    value: Out<u32>,
    attribute: CUfunction_attribute,
    function: usize,
) -> CUresult {
    call(|| {
        let function = Function::get(function)?;
        value.set(match attribute {
            CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK => function.max_threads(),
            CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES => function.kernel.shared_bytes,
            CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES => function.kernel.frame_bytes,
            CU_FUNC_ATTRIBUTE_NUM_REGS => function.kernel.registers,
            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => {
                function.max_dynamic_shared_bytes.load(Relaxed)
            }
            _ => return Err(breach!(INVALID_VALUE, "{attribute:?} is not simulated")),
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuFuncSetAttribute(
    function: usize,
    attribute: CUfunction_attribute,
    value: u32,
) -> CUresult {
    call(|| {
        if attribute == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED {
            return Function::get(function)
                .map(|it| it.takes_large_clusters.store(value != 0, Relaxed));
        }
        let is_simulated = attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        demand!(is_simulated, INVALID_VALUE, "setting {attribute:?} is not simulated");
        let function = Function::get(function)?;
        if value > MAX_SHARED_BYTES - function.kernel.shared_bytes {
            return Err(INVALID_VALUE);
        }
        function.max_dynamic_shared_bytes.store(value, Relaxed);
        Ok(())
    })
}
