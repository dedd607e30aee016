//! The adapter for Intel GPUs, over Level Zero's loader.
//!
//! This file only ties the trait's methods to the modules that do the work.
//!
//! Lock order: a stream, the helper streams that it keeps, then a kernel or the event pool. The
//! shared context and each of its tables are locked alone, and its residency comes last.

mod api;
mod bindless;
mod clock;
mod codes;
mod command_list;
mod context;
mod detour;
mod device;
mod discovery;
mod doctor;
mod driver;
mod event;
mod event_pool;
mod graph;
mod kernel;
mod memory;
mod module;
mod native_image;
mod properties;
mod residency;
mod stream;
mod textures;
mod underlay;
mod virtual_memory;

use std::ffi::{CStr, CString};

use ur_core::sys::{UR_BACKEND_LEVEL_ZERO, ur_result_t};
use ur_core::{
    Address, Build, Command, DeviceProperties, Extras, Findings, Identity, KernelProperties,
    MemoryKind, Native, NativeImages, Node, PeerSupport, Priority, Purpose, Result, UrAdapter,
    VirtualMemory,
};

use crate::codes::Status;
use crate::command_list::CommandList;
use crate::context::Context;
use crate::detour::Detour;
use crate::device::Device;
use crate::event::Event;
use crate::kernel::Kernel;
use crate::module::Module;
use crate::stream::Stream;

struct LevelZero;

ur_core::export_adapter!(LevelZero);

impl UrAdapter for LevelZero {
    const IDENTITY: Identity = Identity {
        name: "LEVEL_ZERO",
        backend: UR_BACKEND_LEVEL_ZERO,
        native_platform: Some("Urus over Level Zero"),
        // libsycl hands SPIR-V to a Level Zero platform as it is.
        portable_platform: None,
        libraries: &[&codes::LEVEL_ZERO],
    };
    /// For each run, Intel's driver rewrites the end of the list from the CPU.
    const QUEUES_RUNS_OF_A_GRAPH: bool = false;

    type NativeError = Status;
    type Device = Device;
    type Context = Context;
    type Stream = Stream;
    type Event = Event;
    type Module = Module;
    type Function = Kernel;
    type Graph = CommandList;

    fn map_error_ur(error: Status, purpose: Purpose) -> ur_result_t {
        error.result(purpose)
    }

    fn discover(findings: &mut Findings) -> Result<Vec<(Device, DeviceProperties)>> {
        discovery::discover(findings)
    }

    fn investigate(findings: &mut Findings) {
        doctor::investigate(findings);
    }

    fn extras(device: &Device) -> Extras {
        device.extras()
    }

    fn native_images() -> Option<&'static dyn NativeImages<Self>> {
        Some(&textures::Textures)
    }

    fn open(device: &'static Device) -> Result<Context> {
        Context::open(device)
    }

    fn allocate(context: &Context, kind: MemoryKind, size: usize) -> Result<Address> {
        context.allocate(kind, size)
    }

    unsafe fn free(context: &Context, _: MemoryKind, at: Address, _: usize) -> Result {
        // SAFETY: the core frees only memory that no work can use.
        unsafe { context.free(at) }
    }

    fn free_memory(context: &Context) -> Result<Option<u64>> {
        context.device.free_memory()
    }

    fn create_stream(context: &Context, priority: Priority) -> Result<Stream> {
        Stream::new(context, priority)
    }

    unsafe fn submit(stream: &Stream, command: &Command<'_, Self>) -> Result {
        // SAFETY: the contract is the same.
        unsafe {
            match Detour::of(command, stream.context())? {
                None => stream.append(command),
                Some(detour) => detour.submit(stream),
            }
        }
    }

    fn synchronize_stream(stream: &Stream) -> Result {
        stream.synchronize()
    }

    fn create_event(context: &Context, timed: bool) -> Result<Event> {
        Ok(Event::new(context, timed))
    }

    fn record_event(stream: &Stream, event: &mut Event) -> Result {
        event.record(stream)
    }

    fn wait_event(stream: &Stream, event: &Event) -> Result {
        stream.wait_for(event.point()?)
    }

    fn query_event(event: &Event) -> Result<bool> {
        event.query()
    }

    fn synchronize_event(event: &Event) -> Result {
        event.wait()
    }

    fn elapsed(from: &Event, to: &Event) -> Result<i64> {
        from.elapsed(to)
    }

    fn check_image(_: &Device, image: &[u8]) -> Result {
        native_image::check(image)
    }

    fn build(context: &Context, build: &Build<'_>, log: &mut String) -> Result<Module> {
        Module::build(context, build, log)
    }

    fn kernel_names(module: &Module) -> Result<Vec<String>> {
        module.kernel_names()
    }

    fn find_kernel(module: &Module, name: &CStr) -> Result<(Kernel, KernelProperties)> {
        Kernel::find(module, name)
    }

    fn backend_option(option: ur_core::FrontendOption) -> &'static CStr {
        module::backend_option(option)
    }

    fn find_global(module: &Module, name: &CStr) -> Result<(Address, usize)> {
        module.find_global(name)
    }

    fn max_cooperative_groups(kernel: &Kernel, group: [usize; 3], local: usize) -> Result<u32> {
        kernel.max_cooperative_groups(group, local)
    }

    unsafe fn create_graph(
        context: &Context,
        nodes: &[Node<'_, Self>],
    ) -> Result<Option<CommandList>> {
        // SAFETY: the contract is the same.
        unsafe { graph::record(context, nodes) }
    }

    fn native_handle(object: Native<'_, Self>) -> Result<usize> {
        Ok(match object {
            Native::Platform(device) => device.driver.handle.0 as usize,
            Native::Device(device) => device.handle.0 as usize,
            Native::Context(context) => context.handle() as usize,
            Native::Stream(stream) => stream.handle()? as usize,
            Native::Event(event) => event.point()?.handle() as usize,
            Native::Module(module) => module.handle() as usize,
            Native::Function(kernel) => kernel.handle() as usize,
            Native::Graph(list) => list.handle() as usize,
        })
    }

    unsafe fn adopt_stream(context: &Context, handle: usize, owned: bool) -> Result<Stream> {
        // SAFETY: the contract is the same.
        Ok(unsafe { Stream::adopt(context, handle as _, owned) })
    }

    unsafe fn adopt_event(context: &Context, handle: usize, owned: bool) -> Result<Event> {
        // SAFETY: the contract is the same.
        Ok(unsafe { Event::adopt(context, handle as _, owned) })
    }

    unsafe fn adopt_module(context: &Context, handle: usize, owned: bool) -> Result<Module> {
        // SAFETY: the contract is the same.
        Ok(unsafe { Module::adopt(context, handle as _, owned) })
    }

    unsafe fn adopt_kernel(
        module: &Module,
        handle: usize,
        owned: bool,
    ) -> Result<(CString, Kernel, KernelProperties)> {
        // SAFETY: the contract is the same.
        unsafe { Kernel::adopt(module, handle as _, owned) }
    }

    fn size_of_allocation(context: &Context, at: Address) -> Result<Option<usize>> {
        context.size_of_allocation(at)
    }

    unsafe fn register_host(context: &Context, at: Address, size: usize) -> Result {
        // SAFETY: the contract is the same.
        unsafe { context.register(at, size) }
    }

    fn unregister_host(context: &Context, at: Address) -> Result {
        // SAFETY: the core ends a registration only when no work can use the memory.
        unsafe { context.free(at) }
    }

    fn peer_support(device: &Device, peer: &Device) -> Result<PeerSupport> {
        device.peer_support(peer)
    }

    fn set_peer_access(context: &Context, peer: &Context, enabled: bool) -> Result {
        let mut residency = context.shared.residency.lock();
        if enabled {
            return residency.grant(context, peer.device);
        }
        residency.revoke(context, peer.device);
        Ok(())
    }

    fn export_memory(context: &Context, allocation: Address) -> Result<Vec<u8>> {
        context.export(allocation)
    }

    fn import_memory(context: &Context, handle: &[u8]) -> Result<Address> {
        context.import(handle)
    }

    fn close_imported_memory(context: &Context, at: Address) -> Result {
        context.close_import(at)
    }

    unsafe fn virtual_memory(context: &Context, step: VirtualMemory) -> Result<usize> {
        // SAFETY: the contract is the same.
        unsafe { context.virtual_memory(step) }
    }
}
