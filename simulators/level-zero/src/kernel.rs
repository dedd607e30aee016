//! Kernels, which remember their arguments and shape from one call to the next.

use std::ffi::{CStr, CString};
use std::slice;
use std::sync::Arc;

use parking_lot::Mutex;
use simulated_device::{Device, EmulatedKernel, Fault, Handles, memory};
use urus_compiler::{Argument, ParameterKind, Shape, report};
use ze_sys::*;

use crate::call::*;
use crate::device::LOCAL_MEMORY;
use crate::driver::needs_extension;
use crate::list::{Events, List, Step, append};
use crate::memory::check_residency;
use crate::module::{MODULES, Module};
use crate::{image, printing};

static KERNELS: Handles<Kernel> = Handles::new("kernel");

struct Kernel {
    name: CString,
    emulated: EmulatedKernel,
    settings: Mutex<Settings>,
    module: Arc<Module>,
    _in_module: Users,
    /// The commands that launch it.
    users: Users,
}

#[derive(Clone)]
struct Settings {
    arguments: Vec<Option<Given>>,
    group_size: Option<[usize; 3]>,
    offset: [usize; 3],
    indirect_access: ze_kernel_indirect_access_flags_t,
}

#[derive(Clone)]
enum Given {
    Value(Vec<u8>),
    Address(usize),
    Local(usize),
}

/// Runs an entry point that reads or changes a kernel's settings.
fn with_settings<F: FnOnce(&Kernel, &mut Settings) -> Outcome>(
    kernel: usize,
    body: F,
) -> ze_result_t {
    call_around::<F>(|| {
        let kernel = find(&KERNELS, kernel)?;
        body(&kernel, &mut alone(&kernel.settings))
    })
}

pub unsafe extern "C" fn zeKernelCreate(
    module: usize,
    description: &ze_kernel_desc_t,
    out: &mut usize,
) -> ze_result_t {
    call(|| {
        let module = find(&MODULES, module)?;
        let program = module.emulated()?;
        // SAFETY: the caller passes a C string.
        let name = unsafe { CStr::from_ptr(description.pKernelName) };
        let emulated = program.kernel(name.to_bytes()).map_err(|error| {
            eprintln!("{error}");
            ZE_RESULT_ERROR_MODULE_BUILD_FAILURE
        })?;
        let emulated = emulated
            .filter(|_| module.kernel_names.iter().any(|own| **own == *name))
            .ok_or(ZE_RESULT_ERROR_INVALID_KERNEL_NAME)?;
        let settings = Mutex::new(Settings {
            arguments: vec![None; emulated.description().interface.parameters.len()],
            group_size: None,
            offset: [0; 3],
            indirect_access: 0,
        });
        let (_in_module, users) = (module.users.clone(), Users::default());
        let name = name.to_owned();
        *out = KERNELS.insert(Kernel { name, emulated, settings, module, _in_module, users });
        Ok(())
    })
}

pub extern "C" fn zeKernelDestroy(kernel: usize) -> ze_result_t {
    release(|| destroy(&KERNELS, kernel, |kernel| &kernel.users))
}

pub unsafe extern "C" fn zeKernelGetName(
    kernel: usize,
    size: &mut usize,
    out: *mut u8,
) -> ze_result_t {
    call(|| {
        let (kernel, mut count) = (find(&KERNELS, kernel)?, *size as u32);
        // SAFETY: the caller has room for `size` bytes.
        unsafe { hand_out(kernel.name.to_bytes_with_nul(), &mut count, out) }?;
        *size = count as usize;
        Ok(())
    })
}

pub extern "C" fn zeKernelGetProperties(
    kernel: usize,
    out: &mut ze_kernel_properties_t,
) -> ze_result_t {
    with_settings(kernel, |kernel, _| {
        let kernel = kernel.emulated.description();
        [out.requiredGroupSizeX, out.requiredGroupSizeY, out.requiredGroupSizeZ] =
            kernel.interface.required_group_size.unwrap_or_default();
        out.numKernelArgs = kernel.interface.parameters.len() as u32;
        out.requiredSubgroupSize = kernel.interface.required_sub_group_size.unwrap_or(0);
        out.maxSubgroupSize = kernel.sub_group_size;
        out.maxNumSubgroups = urus_cpu::MAX_GROUP_SIZE as u32 / kernel.sub_group_size;
        out.localMemSize = kernel.static_local_bytes as u32;
        Ok(())
    })
}

pub extern "C" fn zeKernelSetIndirectAccess(
    kernel: usize,
    flags: ze_kernel_indirect_access_flags_t,
) -> ze_result_t {
    with_settings(kernel, |_, settings| {
        settings.indirect_access = flags;
        Ok(())
    })
}

pub unsafe extern "C" fn zeKernelSetArgumentValue(
    kernel: usize,
    index: u32,
    size: usize,
    value: *const u8,
) -> ze_result_t {
    with_settings(kernel, |kernel, settings| {
        let parameters = &kernel.emulated.description().interface.parameters;
        let parameter =
            parameters.get(index as usize).ok_or(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX)?;
        // SAFETY: the caller passes `size` bytes, or nothing.
        let bytes = (!value.is_null()).then(|| unsafe { slice::from_raw_parts(value, size) });
        settings.arguments[index as usize] = Some(match (parameter.kind, bytes) {
            (ParameterKind::Local, None) => Given::Local(size),
            (ParameterKind::Local, Some(_)) => return Err(ZE_RESULT_ERROR_INVALID_ARGUMENT),
            (ParameterKind::Pointer, Some(bytes)) => {
                let word = bytes.first_chunk();
                let word = word.ok_or_else(|| breach!(INVALID, "{size} bytes are no pointer"))?;
                Given::Address(usize::from_ne_bytes(*word))
            }
            // Intel's driver takes as much of a value as fits, and oneMKL counts on that.
            (_, bytes) => {
                let mut value = bytes.map_or_else(Vec::new, Vec::from);
                value.resize(parameter.size, 0);
                Given::Value(value)
            }
        });
        Ok(())
    })
}

pub extern "C" fn zeKernelSetGroupSize(kernel: usize, x: u32, y: u32, z: u32) -> ze_result_t {
    with_settings(kernel, |kernel, settings| {
        let size = [x, y, z].map(|side| side as usize);
        let items = size.into_iter().fold(1, usize::saturating_mul);
        let required = kernel.emulated.description().interface.required_group_size;
        if !(1..=urus_cpu::MAX_GROUP_SIZE).contains(&items)
            || required.is_some_and(|it| it != [x, y, z])
        {
            return Err(ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION);
        }
        settings.group_size = Some(size);
        Ok(())
    })
}

pub extern "C" fn zeKernelSetGlobalOffsetExp(kernel: usize, x: u32, y: u32, z: u32) -> ze_result_t {
    with_settings(kernel, |_, settings| {
        settings.offset = [x, y, z].map(|side| side as usize);
        needs_extension(ZE_GLOBAL_OFFSET_EXP_NAME)
    })
}

/// Each group of a cooperative launch takes a thread of the host.
const COOPERATIVE_GROUPS: u32 = 8;

pub extern "C" fn zeKernelSuggestMaxCooperativeGroupCount(
    kernel: usize,
    out: &mut u32,
) -> ze_result_t {
    with_settings(kernel, |_, settings| {
        demand!(
            settings.group_size.is_some(),
            INVALID,
            "the answer depends on a group size that is not set"
        );
        *out = COOPERATIVE_GROUPS;
        Ok(())
    })
}

impl Kernel {
    /// A launch with the present settings.
    fn launch(
        &self,
        list: &List,
        groups: &ze_group_count_t,
        is_cooperative: bool,
    ) -> Outcome<Step> {
        list.member.may_use(&self.module.member)?;
        demand!(
            list.device == self.module.device,
            INVALID,
            "the kernel was built for another device"
        );
        let Settings { arguments, group_size, offset, indirect_access } =
            alone(&self.settings).clone();
        demand!(
            indirect_access != 0,
            INVALID,
            "memory that no argument points into would not be resident"
        );
        let (Some(local), Some(mut arguments)) =
            (group_size, Option::<Vec<_>>::from_iter(arguments))
        else {
            return Err(breach!(INVALID, "an argument or the group size is not set"));
        };
        self.check_memory(&arguments)?;
        let objects = bind_objects(&mut arguments, list.device)?;
        let counts = [groups.groupCountX, groups.groupCountY, groups.groupCountZ];
        let global = [0, 1, 2].map(|axis| counts[axis] as usize * local[axis]);
        // Level Zero has no number of dimensions. Intel's driver infers it in this way.
        let dimensions =
            global.iter().rposition(|&size| size > 1).map_or(1, |axis| axis as u32 + 1);
        let shape = Shape { dimensions, offset, global, local };
        let (emulated, user, device) = (self.emulated.clone(), self.users.clone(), list.device);
        Ok(Step::Device(Arc::new(move || {
            let _in_use = (&user, &objects);
            run(&emulated, &arguments, &shape, is_cooperative, device);
        })))
    }

    fn check_memory(&self, arguments: &[Given]) -> Outcome {
        let mut local = self.emulated.description().static_local_bytes;
        for argument in arguments {
            match *argument {
                Given::Local(size) => local = local.saturating_add(size),
                Given::Address(address) => {
                    check_residency(self.module.device, address)?;
                    demand!(
                        memory::find(address).is_none_or(|region| region.size <= 1 << 32)
                            || self.module.has_flag("-ze-opt-greater-than-4GB-buffer-required"),
                        INVALID,
                        "the kernel's offsets from {address:#x} would wrap at 4 GiB"
                    );
                }
                Given::Value(_) => {}
            }
        }
        (local <= LOCAL_MEMORY).then_some(()).ok_or(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY)
    }
}

/// Puts what a translated kernel takes in place of the handle of each image and sampler.
fn bind_objects(arguments: &mut [Given], device: &Device) -> Outcome<Vec<image::Bound>> {
    let mut objects = Vec::new();
    for argument in arguments {
        if let Given::Value(bytes) = argument
            && let Ok(word) = bytes[..].try_into()
            && let Some(object) = image::bind(usize::from_ne_bytes(word))?
        {
            demand!(object.device == device, INVALID, "an image or sampler is another device's");
            *bytes = object.value.to_ne_bytes().into();
            objects.push(object);
        }
    }
    Ok(objects)
}

/// Runs a kernel, keeps its output, and loses the device if an assertion fails.
fn run(
    kernel: &EmulatedKernel,
    arguments: &[Given],
    shape: &Shape,
    is_cooperative: bool,
    device: &Device,
) {
    let arguments: Vec<_> = (arguments.iter())
        .map(|given| match given {
            Given::Value(bytes) => Argument::Value(bytes),
            Given::Address(address) => Argument::Address(*address),
            Given::Local(size) => Argument::Local(*size),
        })
        .collect();
    let description = kernel.description();
    // An allocation of this size is aligned far beyond the 8 bytes that are needed.
    let mut buffer = description.reports.then(|| vec![0u8; report::BYTES]);
    let address = buffer.as_mut().map_or(0, |buffer| buffer.as_mut_ptr() as usize);
    let mut block = Vec::new();
    match description.pack(&arguments, shape, address, &mut block) {
        // SAFETY: whoever launches a kernel vouches for the host memory that it touches.
        Ok(grid) => unsafe { kernel.run(&grid, &block, is_cooperative) },
        Err(error) => simulated_device::complain!("{} cannot run: {error}", description.symbol),
    }
    let Some(report) = buffer.as_deref_mut().map(report::drain) else { return };
    printing::hold(&report.text);
    if let Some(assertion) = report.assertion {
        eprintln!("{assertion}");
        device.kill(Fault::Injected(ZE_RESULT_ERROR_DEVICE_LOST.0.into()));
    }
}

pub unsafe extern "C" fn zeCommandListAppendLaunchKernel(
    list: usize,
    kernel: usize,
    groups: &ze_group_count_t,
    signal: usize,
    count: u32,
    waits: *const usize,
) -> ze_result_t {
    let launch = |list: &List| find(&KERNELS, kernel)?.launch(list, groups, false);
    // SAFETY: the caller passes `count` events.
    unsafe { append(list, Events(signal, count, waits), launch) }
}

pub unsafe extern "C" fn zeCommandListAppendLaunchCooperativeKernel(
    list: usize,
    kernel: usize,
    groups: &ze_group_count_t,
    signal: usize,
    count: u32,
    waits: *const usize,
) -> ze_result_t {
    let launch = |list: &List| {
        let counts = [groups.groupCountX, groups.groupCountY, groups.groupCountZ];
        if counts.into_iter().fold(1, u32::saturating_mul) > COOPERATIVE_GROUPS {
            return Err(ZE_RESULT_ERROR_INVALID_ARGUMENT);
        }
        find(&KERNELS, kernel)?.launch(list, groups, true)
    };
    // SAFETY: the caller passes `count` events.
    unsafe { append(list, Events(signal, count, waits), launch) }
}
