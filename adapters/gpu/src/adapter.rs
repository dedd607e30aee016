//! The one implementation of [`UrAdapter`] for both vendors.

use std::ffi::{CStr, CString};
use std::marker::PhantomData;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::Arc;

use ur_core::maths::Routine;
use ur_core::sys::*;
use ur_core::*;

use crate::context::Context;
use crate::graph::Graph;
use crate::handle::{Owned, clean_up};
use crate::kernel::Function;
use crate::module::Module;
use crate::results::result_for;
use crate::stream::{Event, Stream};
use crate::{
    Device, Driver, EventHandle, FunctionHandle, IpcHandle, ModuleHandle, Place, StreamHandle,
    blocks, maths,
};

/// The adapter for the GPUs of the driver `D`.
pub struct Gpu<D>(PhantomData<D>);

impl<D: Driver> UrAdapter for Gpu<D> {
    const IDENTITY: Identity = D::IDENTITY;
    const HAS_MATHS: bool = true;
    const MAY_EXIT_WHILE_BUSY: bool = D::MAY_EXIT_WHILE_BUSY;

    type NativeError = D::Status;
    type Device = Device<D>;
    type Context = Arc<Context<D>>;
    type Stream = Stream<D>;
    type Event = Event<D>;
    type Module = Module<D>;
    type Function = Function<D>;
    type Graph = Graph<D>;

    fn map_error_ur(error: D::Status, purpose: Purpose) -> ur_result_t {
        result_for(error, purpose)
    }

    fn discover(findings: &mut Findings) -> Result<Vec<(Device<D>, DeviceProperties)>> {
        D::discover(findings)
    }

    fn investigate(findings: &mut Findings) {
        D::investigate(findings);
    }

    fn extras(device: &Device<D>) -> Extras {
        device.extras.clone()
    }

    fn native_images() -> Option<&'static dyn NativeImages<Self>> {
        D::images()
    }

    fn open(device: &'static Device<D>) -> Result<Self::Context> {
        Context::open(device).map(Arc::new)
    }

    fn allocate(context: &Self::Context, kind: MemoryKind, size: usize) -> Result<Address> {
        context.allocate(kind, size).inspect(|&at| blocks::add(at, size))
    }

    unsafe fn free(context: &Self::Context, kind: MemoryKind, at: Address, _: usize) -> Result {
        blocks::remove(at);
        // SAFETY: the caller vouches for the allocation.
        clean_up::<D>(context.handle(), || unsafe { D::free(kind, at) })
    }

    fn free_memory(context: &Self::Context) -> Result<Option<u64>> {
        context.enter()?;
        Ok(Some(D::free_memory()? as u64))
    }

    fn create_stream(context: &Self::Context, priority: Priority) -> Result<Stream<D>> {
        Stream::new(context, priority)
    }

    fn default_stream(context: &Self::Context, tie: DefaultStream) -> Result<Stream<D>> {
        let current = context.enter()?;
        let native = match tie {
            DefaultStream::Itself => Owned::adopt(current, StreamHandle(0), false),
            DefaultStream::InStep => Owned::new(current, D::create_blocking_stream()?),
        };
        Ok(Stream::wrap(context, native))
    }

    fn report_to(stream: &mut Stream<D>, failures: Failures) {
        stream.report_to(failures);
    }

    #[inline(always)]
    unsafe fn submit(stream: &Stream<D>, command: &Command<'_, Self>) -> Result {
        // SAFETY: the caller vouches for the command.
        unsafe { stream.submit(command) }
    }

    unsafe fn submit_in_clusters(
        stream: &Stream<D>,
        launch: &Launch<'_, Self>,
        cluster: [u32; 3],
    ) -> Result {
        // SAFETY: the caller vouches for the launch.
        unsafe { launch.function.launch_in_clusters(stream, launch, cluster) }
    }

    fn flush_stream(stream: &Stream<D>) -> Result {
        if stream.batcher.is_some() { stream.enter().map(drop) } else { Ok(()) }
    }

    fn synchronize_stream(stream: &Stream<D>) -> Result {
        stream.synchronize()
    }

    fn create_event(context: &Self::Context, timed: bool) -> Result<Event<D>> {
        Event::new(context, timed)
    }

    fn record_event(stream: &Stream<D>, event: &mut Event<D>) -> Result {
        stream.record(event)
    }

    fn wait_event(stream: &Stream<D>, event: &Event<D>) -> Result {
        stream.wait(event)
    }

    fn query_event(event: &Event<D>) -> Result<bool> {
        event.query()
    }

    fn synchronize_event(event: &Event<D>) -> Result {
        event.synchronize()
    }

    fn elapsed(from: &Event<D>, to: &Event<D>) -> Result<i64> {
        let milliseconds = D::elapsed(from.native.enter()?, to.native.handle)?;
        Ok((f64::from(milliseconds) * 1e6).round() as i64)
    }

    fn check_image(device: &Device<D>, image: &[u8]) -> Result {
        require!(!image.is_empty(), UR_RESULT_ERROR_INVALID_BINARY, "the image is empty");
        D::check_image(&device.architecture, image)
    }

    fn build(context: &Self::Context, build: &Build<'_>, log: &mut String) -> Result<Module<D>> {
        Module::build(context, build, log)
    }

    fn kernel_names(module: &Module<D>) -> Result<Vec<String>> {
        module.kernel_names()
    }

    fn find_kernel(module: &Module<D>, name: &CStr) -> Result<(Function<D>, KernelProperties)> {
        module.find_kernel(name)
    }

    fn checks(function: &Function<D>) -> Option<&Arc<urus_compiler::checks::Checks>> {
        function.checks()
    }

    #[inline(always)]
    fn has_better_code(function: &Function<D>) -> bool {
        function.can_load_variants()
    }

    fn load_better_code(function: &Function<D>) {
        function.load_variants();
    }

    fn find_global(module: &Module<D>, name: &CStr) -> Result<(Address, usize)> {
        module.find_global(name)
    }

    fn max_cooperative_groups(
        function: &Function<D>,
        group: [usize; 3],
        local_bytes: usize,
    ) -> Result<u32> {
        function.max_cooperative_groups(group, local_bytes)
    }

    unsafe fn create_graph(
        context: &Self::Context,
        nodes: &[Node<'_, Self>],
    ) -> Result<Option<Graph<D>>> {
        // SAFETY: the caller vouches for the commands.
        unsafe { Graph::capture(context, nodes) }
    }

    unsafe fn update_graph(
        graph: &Graph<D>,
        node: usize,
        launch: &Launch<'_, Self>,
    ) -> Result<bool> {
        // SAFETY: the caller vouches for the launch.
        unsafe { graph.update(node, launch) }
    }

    fn draft_graph(context: &Self::Context) -> Result<Graph<D>> {
        Graph::draft(context)
    }

    fn finish_graph(context: &Self::Context, draft: &mut Graph<D>) -> Result {
        draft.finish(context)
    }

    fn check_routine(routine: &Routine) -> Result {
        maths::check::<D>(routine)
    }

    fn plan_routine(context: &Self::Context, routine: &Routine) -> Result<Workspace> {
        maths::plan(context, routine)
    }

    unsafe fn submit_routine(stream: &Stream<D>, routine: &Routine, at: Workspace) -> Result {
        // SAFETY: the caller vouches for the routine and its workspace.
        unsafe { maths::submit(stream, routine, at) }
    }

    fn native_handle(object: Native<'_, Self>) -> Result<usize> {
        // Whoever asks is about to call the driver, and expects the context to be current.
        Ok(match object {
            Native::Device(device) => device.id as usize,
            Native::Context(context) if D::HAS_NATIVE_CONTEXTS => context.enter()?.0,
            Native::Stream(stream) => stream.expose()?.0,
            Native::Event(event) => event.native.enter()?.0,
            Native::Module(module) => module.native_handle()?.0,
            Native::Function(function) => function.entry.handle.0,
            Native::Graph(graph) => graph.definition.enter()?.0,
            Native::Platform(_) | Native::Context(_) => {
                return Err(Error::unsupported("a native handle for what the driver lacks"));
            }
        })
    }

    unsafe fn adopt_stream(
        context: &Self::Context,
        handle: usize,
        owned: bool,
    ) -> Result<Stream<D>> {
        Ok(Stream::wrap(context, Owned::adopt(context.handle(), StreamHandle(handle), owned)))
    }

    unsafe fn adopt_event(context: &Self::Context, handle: usize, owned: bool) -> Result<Event<D>> {
        Ok(Event::wrap(Owned::adopt(context.handle(), EventHandle(handle), owned)))
    }

    unsafe fn adopt_module(
        context: &Self::Context,
        handle: usize,
        owned: bool,
    ) -> Result<Module<D>> {
        Ok(Module::adopt(context, ModuleHandle(handle), owned))
    }

    unsafe fn adopt_kernel(
        module: &Module<D>,
        handle: usize,
        _: bool,
    ) -> Result<(CString, Function<D>, KernelProperties)> {
        module.adopt_kernel(FunctionHandle(handle))
    }

    fn size_of_allocation(context: &Self::Context, at: Address) -> Result<Option<usize>> {
        context.enter()?;
        if D::locate(at)? != Place::Device {
            return Ok(None);
        }
        D::allocation_around(at).map(|(start, size)| (start == at).then_some(size))
    }

    unsafe fn register_host(context: &Self::Context, at: Address, size: usize) -> Result {
        context.enter()?;
        // SAFETY: the caller keeps the memory mapped.
        unsafe { D::register_host(at, size) }
    }

    fn unregister_host(context: &Self::Context, at: Address) -> Result {
        clean_up::<D>(context.handle(), || D::unregister_host(at))
    }

    fn peer_support(device: &Device<D>, peer: &Device<D>) -> Result<PeerSupport> {
        D::peer_support(device.id, peer.id)
    }

    fn set_peer_access(context: &Self::Context, peer: &Self::Context, enabled: bool) -> Result {
        context.enter()?;
        D::set_peer_access(peer.handle(), enabled)
    }

    fn export_memory(context: &Self::Context, allocation: Address) -> Result<Vec<u8>> {
        context.enter()?;
        D::export_memory(allocation).map(Vec::from)
    }

    fn import_memory(context: &Self::Context, handle: &[u8]) -> Result<Address> {
        let handle = ipc_handle(handle)?;
        context.enter()?;
        D::import_memory(handle)
    }

    fn close_imported_memory(context: &Self::Context, at: Address) -> Result {
        clean_up::<D>(context.handle(), || D::close_imported_memory(at))
    }

    fn create_shared_event(context: &Self::Context) -> Result<(Event<D>, Vec<u8>)> {
        let event = Owned::new(context.enter()?, D::create_shared_event()?);
        let handle = D::export_event(event.handle)?;
        Ok((Event::wrap(event), handle.into()))
    }

    fn open_shared_event(context: &Self::Context, handle: &[u8]) -> Result<Event<D>> {
        let handle = ipc_handle(handle)?;
        Ok(Event::wrap(Owned::new(context.enter()?, D::import_event(handle)?)))
    }

    fn create_shared_physical(context: &Self::Context, size: usize) -> Result<(usize, OwnedFd)> {
        context.enter()?;
        D::create_shared_physical(context.device.id, size)
    }

    fn open_shared_physical(context: &Self::Context, descriptor: BorrowedFd<'_>) -> Result<usize> {
        context.enter()?;
        D::open_shared_physical(descriptor)
    }

    unsafe fn virtual_memory(context: &Self::Context, step: VirtualMemory) -> Result<usize> {
        // SAFETY: the caller vouches for the step.
        let carry_out = || unsafe { D::virtual_memory(context.device.id, step) };
        if let VirtualMemory::ReleasePhysical { .. } = step {
            return clean_up::<D>(context.handle(), || carry_out().map(drop)).map(|()| 0);
        }
        context.enter().and_then(|_| carry_out())
    }
}

fn ipc_handle(bytes: &[u8]) -> Result<IpcHandle> {
    IpcHandle::try_from(bytes).map_err(|_| {
        let (given, expected) = (bytes.len(), size_of::<IpcHandle>());
        let cause = format!("the IPC handle has {given} bytes, but the driver's have {expected}");
        Error::new(UR_RESULT_ERROR_INVALID_VALUE, cause)
    })
}
