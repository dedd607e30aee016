//! The driver's calls. A handle is the address of one of our own objects, in a box.

use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::Arc;

use hsa_sys::*;
use ur_core::sys::UR_BACKEND_HIP;
use ur_core::{
    Address, DeviceProperties, Error, Findings, HostTask, Identity, MemoryKind, PeerSupport,
    Pitched, Purpose, Result,
};
use ur_gpu::{
    Attribute, ContextHandle, Device, Driver, EventHandle, FunctionHandle, IpcHandle, ModuleHandle,
    Object, Pattern, Place, Signature, StreamHandle, driver_call,
};
use ur_rocm::{compiler, image};
use urus_comgr::KernelMetadata;
use urus_compiler::Grid;

use crate::agent::{Gpu, system};
use crate::api::{Status, check, get, status};
use crate::memory::{self, Allocation};
use crate::module::{Kernel, Module};
use crate::stream::{Event, Stream};
use crate::{codes, copy, discovery};

/// AMD's HSA runtime.
pub struct Hsa;

fn boxed<T>(object: T) -> *mut T {
    Box::into_raw(Box::new(object))
}

/// Declares a function that gives the object behind a kind of handle.
macro_rules! behind {
    ($($function:ident: $handle:ty => $object:ty;)*) => {$(
        fn $function<'a>(handle: $handle) -> &'a $object {
            // SAFETY: `Driver` promises that each handle is ours and live throughout the call.
            unsafe { &*handle.get() }
        }
    )*};
}

behind! {
    stream: StreamHandle => Stream;
    event: EventHandle => Event;
    module: ModuleHandle => Module;
    kernel: FunctionHandle => Kernel;
}

impl Driver for Hsa {
    const IDENTITY: Identity = Identity {
        name: "HSA",
        // That is the backend to which libsycl gives AMD code.
        backend: UR_BACKEND_HIP,
        native_platform: Some("AMD HSA BACKEND"),
        portable_platform: Some("Urus SPIR-V on HSA"),
        libraries: &[&codes::HSA, &ur_rocm::COMGR],
    };
    const HAS_NATIVE_CONTEXTS: bool = false;
    const HAS_NATIVE_OBJECTS: bool = false;
    const DEFAULT_LOCAL_MEMORY: usize = usize::MAX;

    type Status = Status;
    /// The processor and its features.
    type Architecture = String;
    type Metadata = Vec<KernelMetadata>;
    type Compiler = urus_comgr::Compiler<'static>;

    fn discover(findings: &mut Findings) -> Result<Vec<(Device<Self>, DeviceProperties)>> {
        discovery::discover(findings)
    }

    fn investigate(findings: &mut Findings) {
        // Otherwise the HIP adapter says the same.
        if crate::agent::SYSTEM.get().is_some() {
            ur_rocm::investigate(findings);
        }
    }

    fn peer_support(id: i32, peer: i32) -> Result<PeerSupport> {
        let [gpu, peer] = [id, peer].map(|id| &system().gpus[id as usize]);
        let access = gpu.reaches(peer);
        Ok(PeerSupport { access, atomics: access && discovery::has_atomics(gpu.agent, peer.pool)? })
    }

    fn check_image(architecture: &String, image: &[u8]) -> Result {
        image::check::<Self>(architecture, image)
    }

    fn compiler(architecture: &String) -> Result<Self::Compiler> {
        Ok(compiler::comgr::<Self>()?.for_architecture(architecture))
    }

    fn compiler_error(error: urus_comgr::Error, purpose: Purpose, log: &mut String) -> Error {
        compiler::comgr_error::<Self>(error, purpose, log)
    }

    fn retain_context(id: i32) -> Result<ContextHandle> {
        system().gpus[id as usize].open();
        Ok(ContextHandle::new(ptr::without_provenance_mut::<()>(id as usize)))
    }

    fn release_context(id: i32, _: ContextHandle) -> Result {
        system().gpus[id as usize].close();
        Ok(())
    }

    fn make_current(context: ContextHandle) -> Result {
        Gpu::make_current(context.get::<()>().addr());
        Ok(())
    }

    fn priority_range() -> Result<(i32, i32)> {
        Ok((-1, 1))
    }

    /// Every peer that can reach an allocation is let in as it is made.
    fn set_peer_access(_: ContextHandle, _: bool) -> Result {
        Ok(())
    }

    fn destroy(object: Object) -> Result {
        // SAFETY: each came from `boxed`, and `Driver` promises that it is not used again.
        unsafe {
            match object {
                Object::Stream(it) => drop(Box::from_raw(it.get::<Stream>())),
                Object::Event(it) => drop(Box::from_raw(it.get::<Event>())),
                Object::Module(it) => drop(Box::from_raw(it.get::<Module>())),
                Object::Graph(_) | Object::Executable(_) => unreachable!("none is ever made"),
            }
        }
        Ok(())
    }

    fn allocate(kind: MemoryKind, size: usize) -> Result<Address> {
        Allocation::new(kind, size).map(Allocation::leak)
    }

    unsafe fn free(_: MemoryKind, at: Address) -> Result {
        memory::free(at)
    }

    fn free_memory() -> Result<usize> {
        get!(usize, hsa_agent_get_info(Gpu::current().agent, HSA_AMD_AGENT_INFO_MEMORY_AVAIL))
    }

    fn locate(at: Address) -> Result<Place> {
        Ok(match memory::allocation_at(at)?.map(|info| Gpu::with_agent(info.agentOwner)) {
            None => Place::Pageable,
            Some(None) => Place::Pinned,
            Some(Some(_)) => Place::Device,
        })
    }

    fn export_memory(at: Address) -> Result<IpcHandle> {
        memory::export(at)
    }

    fn import_memory(handle: IpcHandle) -> Result<Address> {
        memory::import(handle)
    }

    fn close_imported_memory(at: Address) -> Result {
        driver_call!(hsa_amd_ipc_memory_detach(at as _))
    }

    fn create_stream(priority: i32) -> Result<StreamHandle> {
        let priority = match priority {
            ..0 => HSA_AMD_QUEUE_PRIORITY_LOW,
            0 => HSA_AMD_QUEUE_PRIORITY_NORMAL,
            1.. => HSA_AMD_QUEUE_PRIORITY_HIGH,
        };
        Ok(StreamHandle::new(boxed(Stream::new(Gpu::current(), priority))))
    }

    fn synchronize_stream(handle: StreamHandle) -> Result {
        stream(handle).synchronize()
    }

    unsafe fn copy(on: StreamHandle, to: Address, from: Address, size: usize) -> Result {
        // SAFETY: the caller vouches for the ranges.
        unsafe { copy::copy(stream(on), to, from, size) }
    }

    /// HSA's own copy of rectangles takes only aligned ones, and only on some GPUs.
    unsafe fn copy_rows(
        on: StreamHandle,
        to: Pitched,
        from: Pitched,
        width: usize,
        rows: usize,
    ) -> Result {
        // SAFETY: these are the caller's rows.
        (0..rows).try_for_each(|row| unsafe {
            Self::copy(on, to.at + row * to.row_pitch, from.at + row * from.row_pitch, width)
        })
    }

    unsafe fn fill(on: StreamHandle, to: Address, pattern: Pattern, size: usize) -> Result {
        // SAFETY: the caller vouches for the range.
        unsafe { copy::fill(stream(on), to, pattern, size) }
    }

    unsafe fn launch(
        on: StreamHandle,
        function: FunctionHandle,
        grid: &Grid,
        values: *mut *mut c_void,
        cooperative: bool,
    ) -> Result {
        // SAFETY: the caller passes a value for each parameter.
        unsafe { kernel(function).launch(stream(on), grid, values, cooperative) }
    }

    unsafe fn call_host(on: StreamHandle, task: HostTask) -> Result {
        stream(on).add_host_task(task)
    }

    fn create_event(timed: bool) -> Result<EventHandle> {
        Ok(EventHandle::new(boxed(Event::new(timed))))
    }

    fn record_event(on: StreamHandle, handle: EventHandle) -> Result {
        stream(on).record(event(handle))
    }

    fn wait_event(on: StreamHandle, handle: EventHandle) -> Result {
        stream(on).wait_for(event(handle));
        Ok(())
    }

    fn query_event(handle: EventHandle) -> Result<bool> {
        event(handle).is_done()
    }

    fn synchronize_event(handle: EventHandle) -> Result {
        event(handle).wait()
    }

    fn elapsed(from: EventHandle, to: EventHandle) -> Result<f32> {
        Ok((event(to).since(event(from))? * 1e3) as f32)
    }

    fn load_compiled(image: &[u8], log: &mut String) -> Result<ModuleHandle> {
        let kernels = image::kernels::<Self>(image, Purpose::LoadImage, log)?;
        Ok(ModuleHandle::new(boxed(Module::load(image.into(), &kernels, Purpose::LoadImage)?)))
    }

    fn load_native(
        architecture: &String,
        images: &[Arc<[u8]>],
        _: &str,
        purpose: Purpose,
        log: &mut String,
    ) -> Result<(ModuleHandle, Self::Metadata)> {
        let (linked, kernels) = image::link::<Self>(architecture, images, purpose, log)?;
        Ok((ModuleHandle::new(boxed(Module::load(linked, &kernels, purpose)?)), kernels))
    }

    fn kernel_names(_: ModuleHandle, kernels: &Self::Metadata) -> Result<Vec<String>> {
        Ok(kernels.iter().map(|kernel| kernel.name.clone()).collect())
    }

    fn find_function(handle: ModuleHandle, name: &CStr) -> Result<FunctionHandle> {
        Ok(FunctionHandle::new(ptr::from_ref(module(handle).kernel(name)?).cast_mut()))
    }

    fn find_global(handle: ModuleHandle, name: &CStr) -> Result<(Address, usize)> {
        module(handle).variable(name)
    }

    fn signature(_: FunctionHandle, name: &CStr, kernels: &Self::Metadata) -> Result<Signature> {
        Ok(ur_rocm::kernel::signature(name, kernels))
    }

    fn function_attribute(function: FunctionHandle, attribute: Attribute) -> Result<usize> {
        let metadata = &kernel(function).metadata;
        Ok(match attribute {
            Attribute::MaxGroupSize => metadata.max_group_size,
            Attribute::LocalMemory => metadata.local_bytes,
            Attribute::PrivateMemory => metadata.private_bytes,
            Attribute::Registers => metadata.registers,
        })
    }

    /// HSA does not say, and one group that can be launched at all always fits.
    fn occupancy(function: FunctionHandle, group_size: usize, _: usize) -> Result<u32> {
        Ok((group_size <= kernel(function).metadata.max_group_size).into())
    }
}
