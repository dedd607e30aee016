//! Kernels and their launches. Once a stream's buffers have grown, a launch allocates nothing.

use std::ffi::{CStr, CString};
use std::sync::atomic::{AtomicBool, Ordering};

use ur_core::sys::*;
use ur_core::{Bytes, KernelProperties, Launch, Parameter, Result, require};
use urus_compiler::Kernel;

use crate::stream::Stream;
use crate::{
    Attribute, ContextHandle, Device, Driver, FunctionHandle, Gpu, ModuleHandle, Signature,
};

/// A GPU's grid has no offset. For a kernel that needs one, DPC++ emits a variant of this name, which
/// takes it as one more parameter.
pub const OFFSET_VARIANT_SUFFIX: &str = "_with_offset";

/// A kernel that can be launched.
pub struct Function<D: Driver> {
    pub(crate) entry: Entry,
    convention: Convention,
    /// The local memory that the driver allots without being told at launch.
    static_local_bytes: usize,
    device: &'static Device<D>,
    context: ContextHandle,
}

/// One of the vendor's functions.
pub struct Entry {
    pub handle: FunctionHandle,
    may_use_all_local_memory: AtomicBool,
}

/// How a kernel takes its arguments.
enum Convention {
    /// As DPC++ compiles for GPUs: a local argument is an offset into dynamic local memory.
    Native { variant: Option<OffsetVariant> },
    /// As our compiler lays out.
    Translated(Kernel),
}

struct OffsetVariant {
    entry: Entry,
    /// The bytes in each of the offset's three numbers.
    offset_width: usize,
}

impl Entry {
    fn new(handle: FunctionHandle) -> Self {
        Self { handle, may_use_all_local_memory: AtomicBool::new(false) }
    }
}

impl<D: Driver> Function<D> {
    pub(crate) fn native(
        device: &'static Device<D>,
        context: ContextHandle,
        module: ModuleHandle,
        name: &CStr,
        metadata: &D::Metadata,
    ) -> Result<(Self, KernelProperties)> {
        let handle = D::find_function(module, name)?;
        let Signature { parameter_sizes, required_group_size } =
            D::signature(handle, name, metadata)?;
        let mut properties = KernelProperties {
            parameters: parameter_sizes.map(|it| it.into_iter().map(Parameter::Sized).collect()),
            required_group_size,
            ..driver_properties(device, handle)?
        };

        let variant_name =
            CString::new([name.to_bytes(), OFFSET_VARIANT_SUFFIX.as_bytes()].concat());
        let variant_name = variant_name.expect("neither part has a NUL");
        let variant = match D::find_function(module, &variant_name) {
            Err(error) if error.result() == UR_RESULT_ERROR_INVALID_KERNEL_NAME => None,
            found => {
                let variant = found?;
                let most = D::function_attribute(variant, Attribute::MaxGroupSize)?;
                properties.max_group_size = properties.max_group_size.min(most);
                let sizes = D::signature(variant, &variant_name, metadata)?.parameter_sizes;
                let is_wide = sizes.is_some_and(|it| it.last() == Some(&size_of::<[u64; 3]>()));
                Some(OffsetVariant {
                    entry: Entry::new(variant),
                    offset_width: if is_wide { 8 } else { 4 },
                })
            }
        };
        let (entry, convention) = (Entry::new(handle), Convention::Native { variant });
        let static_local_bytes = properties.local_memory;
        Ok((Self { entry, convention, static_local_bytes, device, context }, properties))
    }

    pub(crate) fn translated(
        device: &'static Device<D>,
        context: ContextHandle,
        handle: FunctionHandle,
        kernel: &Kernel,
    ) -> Result<(Self, KernelProperties)> {
        let known = driver_properties(device, handle)?;
        let static_local_bytes = known.local_memory;
        let properties = KernelProperties {
            local_memory: static_local_bytes + kernel.static_local_bytes,
            private_memory: known.private_memory,
            registers: known.registers,
            ..KernelProperties::of_translated(kernel, known.max_group_size)
        };
        let (entry, convention) = (Entry::new(handle), Convention::Translated(kernel.clone()));
        Ok((Self { entry, convention, static_local_bytes, device, context }, properties))
    }

    /// Whether it can print or assert through a report buffer.
    pub(crate) fn reports(&self) -> bool {
        matches!(&self.convention, Convention::Translated(kernel) if kernel.reports)
    }

    /// Whether it has the root group's barrier, which only a cooperative launch provides for.
    pub(crate) fn awaits_groups(&self) -> bool {
        matches!(&self.convention, Convention::Translated(kernel) if kernel.awaits_groups)
    }

    /// Adds a launch to a stream whose context is current.
    ///
    /// # Safety
    /// The addresses among its arguments must be valid until it has run, and nothing else may add
    /// to the stream meanwhile.
    #[inline(always)]
    pub(crate) unsafe fn launch(&self, stream: &Stream<D>, launch: &Launch<'_, Gpu<D>>) -> Result {
        let reports = if self.reports() { Some(stream.reports()?) } else { None };
        // SAFETY: the caller lets no other launch add to the stream meanwhile.
        let parameters = unsafe { &mut *stream.parameters.get() };
        let (entry, mut grid) = match &self.convention {
            Convention::Native { variant } => {
                let variant = variant.as_ref().filter(|_| launch.shape.offset != [0; 3]);
                let grid = parameters
                    .lay_out_native(launch, variant.map(|variant| variant.offset_width))?;
                (variant.map_or(&self.entry, |variant| &variant.entry), grid)
            }
            Convention::Translated(kernel) => {
                let report = reports.map_or(0, |reports| reports.address());
                (
                    &self.entry,
                    parameters.lay_out_translated(
                        kernel,
                        launch.arguments,
                        launch.shape,
                        report,
                    )?,
                )
            }
        };
        if grid.local_bytes > 0 && grid.local_bytes > self.default_local_room() {
            let needed = match &self.convention {
                Convention::Native { .. } => grid.local_bytes,
                Convention::Translated(kernel) => parameters.local_end(kernel, launch.arguments),
            };
            self.allow_local_memory(entry, needed)?;
            // The compiler adds spare bytes, which are not worth refusing a launch for.
            grid.local_bytes = grid.local_bytes.min(self.local_room());
        }

        let (native, addresses) = (stream.native.handle, parameters.addresses.as_mut_ptr().cast());
        // SAFETY: each parameter has an address, of a value that lives until the call returns.
        unsafe {
            D::launch(
                native,
                entry.handle,
                &grid,
                addresses,
                launch.cooperative || self.awaits_groups(),
            )?
        };
        if let Some(reports) = reports {
            reports.drain_in_order(native, launch.shape)?;
        }
        Ok(())
    }

    pub(crate) fn max_cooperative_groups(&self, group: [usize; 3], local: usize) -> Result<u32> {
        D::make_current(self.context)?;
        let local = match &self.convention {
            Convention::Native { .. } => local,
            Convention::Translated(kernel) => local.saturating_add(kernel.static_local_bytes),
        };
        if local > self.local_room() {
            return Ok(0);
        }
        if local > self.default_local_room() {
            self.allow_local_memory(&self.entry, local)?;
        }
        let groups = D::occupancy(self.entry.handle, group.iter().product(), local)?;
        Ok(groups * self.device.facts.compute_units)
    }

    /// The most dynamic local memory that a launch can have.
    fn local_room(&self) -> usize {
        (self.device.facts.local_memory as usize).saturating_sub(self.static_local_bytes)
    }

    /// The most that it can have without asking.
    fn default_local_room(&self) -> usize {
        D::DEFAULT_LOCAL_MEMORY.saturating_sub(self.static_local_bytes).min(self.local_room())
    }

    /// Raises the kernel's limit all the way, so that launches on other threads need no lock.
    #[cold]
    fn allow_local_memory(&self, entry: &Entry, needed: usize) -> Result {
        require!(
            needed <= self.local_room(),
            UR_RESULT_ERROR_OUT_OF_RESOURCES,
            "the launch needs {} of local memory, once aligned, but the device has {}",
            Bytes(needed.saturating_add(self.static_local_bytes) as u64),
            Bytes(self.device.facts.local_memory.into())
        );
        if !entry.may_use_all_local_memory.load(Ordering::Acquire) {
            D::allow_local_memory(entry.handle, self.local_room())?;
            entry.may_use_all_local_memory.store(true, Ordering::Release);
        }
        Ok(())
    }
}

fn driver_properties<D: Driver>(
    device: &Device<D>,
    function: FunctionHandle,
) -> Result<KernelProperties> {
    let ask = |attribute| D::function_attribute(function, attribute);
    Ok(KernelProperties {
        max_group_size: ask(Attribute::MaxGroupSize)?,
        sub_group_size: device.facts.sub_group_size,
        local_memory: ask(Attribute::LocalMemory)?,
        private_memory: ask(Attribute::PrivateMemory)?,
        registers: Some(ask(Attribute::Registers)? as u32),
        ..KernelProperties::default()
    })
}
