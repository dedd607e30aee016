//! Kernels and their launches. Once a stream's buffers have grown, a launch allocates nothing.

use std::ffi::{CStr, CString};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use ur_core::sys::*;
use ur_core::{Address, Bytes, KernelProperties, Launch, Parameter, Result, require};
use urus_compiler::checks::Checks;
use urus_compiler::{Grid, Kernel};

use crate::parameters::Parameters;
use crate::reports::Reports;
use crate::stream::Stream;
use crate::variants::Variants;
use crate::{
    Attribute, ContextHandle, Device, Driver, ExecutableHandle, FunctionHandle, Gpu, ModuleHandle,
    NodeHandle, Signature,
};

/// A GPU's grid has no offset. For a kernel that needs one, DPC++ emits a variant of this name, which
/// takes it as one more parameter.
pub const OFFSET_VARIANT_SUFFIX: &str = "_with_offset";

/// A kernel that can be launched.
pub struct Function<D: Driver> {
    pub(crate) entry: Entry,
    convention: Convention<D>,
    /// The local memory that the driver allots without being told at launch.
    static_local_bytes: usize,
    device: &'static Device<D>,
    context: ContextHandle,
}

/// One of the vendor's functions.
pub struct Entry {
    pub handle: FunctionHandle,
    /// Unlike its handle, it is never another function's.
    pub serial: u64,
    pub name: Arc<str>,
    may_use_all_local_memory: AtomicBool,
}

/// How a kernel takes its arguments.
enum Convention<D: Driver> {
    /// As DPC++ compiles for GPUs: a local argument is an offset into dynamic local memory.
    Native { variant: Option<OffsetVariant> },
    /// As our compiler lays out.
    Translated(Box<Kernel>, Box<Variants<D>>),
}

struct OffsetVariant {
    entry: Entry,
    /// The bytes in each of the offset's three numbers.
    offset_width: usize,
}

impl Entry {
    pub fn new(handle: FunctionHandle, name: &str) -> Self {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        let serial = SERIALS.fetch_add(1, Ordering::Relaxed);
        Self { handle, serial, name: name.into(), may_use_all_local_memory: AtomicBool::new(false) }
    }
}

/// Whether a launch can be a node of a graph: it is not cooperative, and needs no report buffer.
#[inline(always)]
pub fn is_plain<D: Driver>(launch: &Launch<'_, Gpu<D>>) -> bool {
    !launch.function.is_cooperative(launch) && !launch.function.reports()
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
                    entry: Entry::new(variant, &name.to_string_lossy()),
                    offset_width: if is_wide { 8 } else { 4 },
                })
            }
        };
        let (entry, convention) =
            (Entry::new(handle, &name.to_string_lossy()), Convention::Native { variant });
        let static_local_bytes = properties.local_memory;
        Ok((Self { entry, convention, static_local_bytes, device, context }, properties))
    }

    pub(crate) fn translated(
        device: &'static Device<D>,
        context: ContextHandle,
        handle: FunctionHandle,
        kernel: &Kernel,
        variants: impl FnOnce(&KernelProperties) -> Result<Variants<D>>,
    ) -> Result<(Self, KernelProperties)> {
        let known = driver_properties(device, handle)?;
        let static_local_bytes = known.local_memory;
        let properties = KernelProperties {
            local_memory: static_local_bytes + kernel.static_local_bytes,
            private_memory: known.private_memory,
            registers: known.registers,
            ..KernelProperties::of_translated(kernel, known.max_group_size)
        };
        let entry = Entry::new(handle, &kernel.interface.name);
        let convention = Convention::Translated(kernel.clone().into(), variants(&known)?.into());
        Ok((Self { entry, convention, static_local_bytes, device, context }, properties))
    }

    /// Whether it can print or assert through a report buffer.
    fn reports(&self) -> bool {
        matches!(&self.convention, Convention::Translated(kernel, _) if kernel.reports)
    }

    /// The stream's report buffer, if this needs one.
    #[inline(always)]
    fn reports_in<'a>(&self, stream: &'a Stream<D>) -> Result<Option<&'a Reports<D>>> {
        self.reports().then(|| stream.reports()).transpose()
    }

    pub(crate) fn checks(&self) -> Option<&Arc<Checks>> {
        let Convention::Translated(kernel, _) = &self.convention else { return None };
        kernel.checks.as_ref()
    }

    /// Only a cooperative launch provides for the root group's barrier.
    fn is_cooperative(&self, launch: &Launch<'_, Gpu<D>>) -> bool {
        launch.cooperative
            || matches!(&self.convention, Convention::Translated(kernel, _) if kernel.awaits_groups)
    }

    #[inline(always)]
    pub(crate) fn can_load_variants(&self) -> bool {
        matches!(&self.convention, Convention::Translated(_, variants) if variants.can_load())
    }

    pub(crate) fn load_variants(&self) {
        if let Convention::Translated(_, variants) = &self.convention {
            variants.load();
        }
    }

    /// Adds a launch to a stream whose context is current.
    ///
    /// # Safety
    /// The addresses among its arguments must be valid until it has run, and nothing else may add
    /// to the stream meanwhile.
    #[inline(always)]
    pub(crate) unsafe fn launch(&self, stream: &Stream<D>, launch: &Launch<'_, Gpu<D>>) -> Result {
        let reports = self.reports_in(stream)?;
        // SAFETY: the caller lets no other launch add to the stream meanwhile.
        let parameters = unsafe { &mut *stream.parameters.get() };
        let (entry, grid) =
            self.lay_out(launch, reports.map_or(0, |it| it.address()), parameters)?;
        if let Some(batcher) = stream.batcher.as_ref().filter(|batcher| batcher.count_launch()) {
            // Making a graph might wait for the stream, and a host task might wait for our caller.
            if !is_plain(launch) || stream.behind.is_waiting() {
                batcher.flush();
            // SAFETY: these arguments were just laid out, and the caller vouches for them.
            } else if unsafe { batcher.hold(entry, &grid, parameters.values(launch.arguments)) } {
                return Ok(());
            }
        }

        let (native, addresses) = (stream.native.handle, parameters.addresses.as_mut_ptr().cast());
        // SAFETY: each parameter has an address, of a value that lives until the call returns.
        unsafe { D::launch(native, entry.handle, &grid, addresses, self.is_cooperative(launch))? };
        reports.map_or(Ok(()), |it| it.drain_in_order(native, launch.shape))
    }

    /// The same in clusters. Such a launch is never held back.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    pub(crate) unsafe fn launch_in_clusters(
        &self,
        stream: &Stream<D>,
        launch: &Launch<'_, Gpu<D>>,
        cluster: [u32; 3],
    ) -> Result {
        let (native, is_cooperative) = (stream.enter()?, self.is_cooperative(launch));
        let reports = self.reports_in(stream)?;
        let mut parameters = Parameters::default();
        let (entry, grid) =
            self.lay_out(launch, reports.map_or(0, |it| it.address()), &mut parameters)?;
        let values = parameters.addresses.as_mut_ptr().cast();
        // SAFETY: each parameter has an address, of a value that lives until the call returns.
        unsafe {
            D::launch_in_clusters(native, entry.handle, &grid, values, is_cooperative, cluster)?;
        }
        reports.map_or(Ok(()), |it| it.drain_in_order(native, launch.shape))
    }

    /// Puts a [plain](is_plain) launch in the place of a graph's node. The context must be current.
    ///
    /// # Safety
    /// The addresses among its arguments must be valid whenever the graph runs.
    pub(crate) unsafe fn update_node(
        &self,
        graph: ExecutableHandle,
        node: NodeHandle,
        launch: &Launch<'_, Gpu<D>>,
    ) -> Result {
        let mut parameters = Parameters::default();
        let (entry, grid) = self.lay_out(launch, 0, &mut parameters)?;
        let addresses = parameters.addresses.as_mut_ptr().cast();
        // SAFETY: each parameter has an address, of a value that lives until the call returns.
        unsafe { D::update_launch(graph, node, entry.handle, &grid, addresses) }
    }

    /// Fills in `parameters`, and gives the function to launch with them, which is ready for that.
    #[inline(always)]
    fn lay_out(
        &self,
        launch: &Launch<'_, Gpu<D>>,
        report: Address,
        parameters: &mut Parameters,
    ) -> Result<(&Entry, Grid)> {
        let (entry, mut grid) = match &self.convention {
            Convention::Native { variant } => {
                let variant = variant.as_ref().filter(|_| launch.shape.offset != [0; 3]);
                let grid = parameters
                    .lay_out_native(launch, variant.map(|variant| variant.offset_width))?;
                (variant.map(|variant| &variant.entry), grid)
            }
            Convention::Translated(kernel, variants) => {
                let grid = parameters.lay_out_translated(
                    kernel,
                    launch.arguments,
                    launch.shape,
                    report,
                )?;
                // With a variant's registers, fewer groups might run at once than we have promised.
                let may_vary = !self.is_cooperative(launch);
                (
                    may_vary.then(|| variants.choose(kernel, &grid, parameters.block())).flatten(),
                    grid,
                )
            }
        };
        let entry = entry.unwrap_or(&self.entry);
        if grid.local_bytes > 0 && grid.local_bytes > self.default_local_room() {
            let needed = match &self.convention {
                Convention::Native { .. } => grid.local_bytes,
                Convention::Translated(kernel, _) => parameters.local_end(kernel, launch.arguments),
            };
            self.allow_local_memory(entry, needed)?;
            // The compiler adds spare bytes, which are not worth refusing a launch for.
            grid.local_bytes = grid.local_bytes.min(self.local_room());
        }
        Ok((entry, grid))
    }

    pub(crate) fn max_cooperative_groups(&self, group: [usize; 3], local: usize) -> Result<u32> {
        D::make_current(self.context)?;
        let local = match &self.convention {
            Convention::Native { .. } => local,
            Convention::Translated(kernel, _) => local.saturating_add(kernel.static_local_bytes),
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
