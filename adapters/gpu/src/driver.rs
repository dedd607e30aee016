//! What a vendor supplies: the [`Driver`] trait, and the plain data that crosses it.

use std::ffi::{CStr, CString, c_void};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::Arc;

use ur_core::sys::*;
use ur_core::{
    Address, DeviceProperties, Error, Findings, HostTask, Identity, MemoryKind, NativeError,
    NativeImages, PeerSupport, Pitched, Purpose, Result, VirtualMemory,
};
use urus_compiler::{Grid, Toolchain};

use crate::maths::Maths;
use crate::{
    ContextHandle, Device, EventHandle, ExecutableHandle, FunctionHandle, Gpu, GraphHandle,
    ModuleHandle, NodeHandle, Object, StreamHandle,
};

/// A CUDA-like driver. Nearly every method is one call to the vendor's library.
///
/// Only [`Gpu`] calls it, and promises that:
///
/// - nothing is called for a device before [`discover`](Self::discover) has found it;
/// - every handle came from this driver and has not been destroyed;
/// - the context that a call works in is current, in all methods from
///   [`priority_range`](Self::priority_range) on.
///
/// A method that fails as unsupported by default is called only if the device's facts, or the
/// constants here, say that the driver has it.
///
/// # Safety
/// The `unsafe` methods take addresses. Those must be as the [`UrAdapter`](ur_core::UrAdapter)
/// method that leads to them demands.
#[allow(clippy::missing_safety_doc, reason = "one rule, above, covers them all")]
pub trait Driver: Sized + Send + Sync + 'static {
    /// How the adapter names itself.
    const IDENTITY: Identity;
    /// Whether a [`ContextHandle`] means something to the user's own calls to the vendor.
    const HAS_NATIVE_CONTEXTS: bool;
    /// The local memory that a group can have without [`allow_local_memory`](Self::allow_local_memory).
    const DEFAULT_LOCAL_MEMORY: usize;
    /// Whether destroying an idle stream may wait for other streams' host tasks. If so, a queue's
    /// streams are kept for the next queue, and destroyed with the context.
    const KEEPS_STREAMS: bool = false;
    /// See [`UrAdapter::MAY_EXIT_WHILE_BUSY`](ur_core::UrAdapter::MAY_EXIT_WHILE_BUSY).
    const MAY_EXIT_WHILE_BUSY: bool = true;
    /// Whether its streams, events and modules are the vendor's own. If not, none is handed out or
    /// taken over, and there are no graphs: command buffers are replayed.
    const HAS_NATIVE_OBJECTS: bool = true;
    /// Whether the launches of a graph can be [updated](Self::update_launch) cheaply, even while it
    /// runs. If so, repeated chains of launches go out as graphs.
    const UPDATES_GRAPHS: bool = false;
    /// Whether it can list a module's kernels with no [`Metadata`](Self::Metadata).
    const LISTS_KERNELS: bool = false;

    /// A status from one of the vendor's libraries.
    type Status: NativeError;
    /// The instruction set of a device.
    type Architecture: Send + Sync;
    /// What is known of the kernels in a native image, beside what the driver can be asked.
    /// The user's own modules get the default.
    type Metadata: Default + Send + Sync;
    /// The compiler for the source that SPIR-V becomes.
    type Compiler: Toolchain + Send + Sync + 'static;

    /// Loads the vendor's library and lists its devices, without opening any.
    fn discover(findings: &mut Findings) -> Result<Vec<(Device<Self>, DeviceProperties)>>;
    /// Adds the findings that only `urus doctor` needs.
    fn investigate(findings: &mut Findings);
    /// What the device `id` can do with the memory of `peer`.
    fn peer_support(id: i32, peer: i32) -> Result<PeerSupport>;
    /// Checks that a native image is whole and runs on `architecture`.
    fn check_image(architecture: &Self::Architecture, image: &[u8]) -> Result;
    /// The compiler for `architecture`.
    fn compiler(architecture: &Self::Architecture) -> Result<Self::Compiler>;
    /// Turns the compiler's failure into ours, and adds its output to `log`.
    fn compiler_error(
        error: <Self::Compiler as Toolchain>::Error,
        purpose: Purpose,
        log: &mut String,
    ) -> Error;
    /// The vendor's BLAS, LAPACK and FFT libraries.
    fn maths() -> Option<&'static Maths<Self::Status>> {
        None
    }
    /// The vendor's images. Without them, images are in plain memory.
    fn images() -> Option<&'static dyn NativeImages<Gpu<Self>>> {
        None
    }

    /// Takes a reference to the context that all libraries in the process share for a device.
    fn retain_context(id: i32) -> Result<ContextHandle>;
    /// Gives the reference back, and leaves the context current on this thread no more.
    fn release_context(id: i32, context: ContextHandle) -> Result;
    /// Makes a context current on this thread. It runs before every call, so it must be cheap.
    fn make_current(context: ContextHandle) -> Result;

    /// The lowest and the highest stream priority.
    fn priority_range() -> Result<(i32, i32)>;
    /// Grants or ends access to a peer's memory. That it is so already is no failure.
    fn set_peer_access(peer: ContextHandle, enabled: bool) -> Result;
    /// Destroys an object.
    fn destroy(object: Object) -> Result;

    /// Allocates memory that all devices can address.
    fn allocate(kind: MemoryKind, size: usize) -> Result<Address>;
    /// Frees it.
    unsafe fn free(kind: MemoryKind, at: Address) -> Result;
    /// The bytes of device memory that are free.
    fn free_memory() -> Result<usize>;
    /// The kind of memory at any address.
    fn locate(at: Address) -> Result<Place>;
    /// The start and size of the allocation that holds an address of device memory.
    fn allocation_around(at: Address) -> Result<(Address, usize)> {
        let _ = at;
        Err(Error::unsupported("buffers over native memory other than USM"))
    }
    /// Pins the user's memory.
    unsafe fn register_host(at: Address, size: usize) -> Result {
        let _ = (at, size);
        Err(Error::unsupported("pinning"))
    }
    /// Unpins it.
    fn unregister_host(at: Address) -> Result {
        let _ = at;
        Err(Error::unsupported("pinning"))
    }
    /// The handle by which another process opens an allocation.
    fn export_memory(at: Address) -> Result<IpcHandle>;
    /// Opens another process's allocation.
    fn import_memory(handle: IpcHandle) -> Result<Address>;
    /// Closes it.
    fn close_imported_memory(at: Address) -> Result;
    /// One step of virtual memory management for the device `id`.
    unsafe fn virtual_memory(id: i32, step: VirtualMemory) -> Result<usize> {
        let _ = (id, step);
        Err(Error::unsupported("virtual memory"))
    }
    /// Physical memory on the device `id`, and the descriptor by which another process opens it.
    fn create_shared_physical(id: i32, size: usize) -> Result<(usize, OwnedFd)> {
        let _ = (id, size);
        Err(Error::unsupported("IPC for physical memory"))
    }
    /// Opens it.
    fn open_shared_physical(descriptor: BorrowedFd<'_>) -> Result<usize> {
        let _ = descriptor;
        Err(Error::unsupported("IPC for physical memory"))
    }
    /// Tells the driver how shared memory will be used, by the device `id` or by the host.
    unsafe fn advise(at: Address, size: usize, advice: Advice, id: Option<i32>) -> Result {
        let _ = (at, size, advice, id);
        Err(Error::unsupported("advice"))
    }

    /// Creates a stream that does not wait for the default stream.
    fn create_stream(priority: i32) -> Result<StreamHandle>;
    /// Creates one that does, and that the default stream waits for.
    fn create_blocking_stream() -> Result<StreamHandle> {
        Err(Error::unsupported("the default stream"))
    }
    /// Waits for a stream.
    fn synchronize_stream(stream: StreamHandle) -> Result;
    /// Copies between any two places. With pageable memory it may block, or read it early.
    unsafe fn copy(stream: StreamHandle, to: Address, from: Address, size: usize) -> Result;
    /// The same for `rows` rows of `width` bytes.
    unsafe fn copy_rows(
        stream: StreamHandle,
        to: Pitched,
        from: Pitched,
        width: usize,
        rows: usize,
    ) -> Result;
    /// Repeats a pattern over `size` bytes.
    unsafe fn fill(stream: StreamHandle, to: Address, pattern: Pattern, size: usize) -> Result;
    /// Moves shared memory to the device `id` or to the host.
    unsafe fn prefetch(stream: StreamHandle, at: Address, size: usize, id: Option<i32>) -> Result {
        let _ = (stream, at, size, id);
        Err(Error::unsupported("prefetching"))
    }
    /// Launches a kernel, with a pointer to the value of each of its parameters.
    unsafe fn launch(
        stream: StreamHandle,
        function: FunctionHandle,
        grid: &Grid,
        parameters: *mut *mut c_void,
        cooperative: bool,
    ) -> Result;
    /// The same, in clusters of so many groups.
    unsafe fn launch_in_clusters(
        stream: StreamHandle,
        function: FunctionHandle,
        grid: &Grid,
        parameters: *mut *mut c_void,
        cooperative: bool,
        cluster: [u32; 3],
    ) -> Result {
        let _ = (stream, function, grid, parameters, cooperative, cluster);
        Err(Error::unsupported("launches in clusters"))
    }
    /// Calls a function on one of the driver's threads, in the stream's order.
    unsafe fn call_host(stream: StreamHandle, task: HostTask) -> Result;

    /// Creates an event.
    fn create_event(timed: bool) -> Result<EventHandle>;
    /// Creates one that another process can open.
    fn create_shared_event() -> Result<EventHandle> {
        Err(Error::unsupported("IPC events"))
    }
    /// The handle by which it does.
    fn export_event(event: EventHandle) -> Result<IpcHandle> {
        let _ = event;
        Err(Error::unsupported("IPC events"))
    }
    /// Opens another process's event.
    fn import_event(handle: IpcHandle) -> Result<EventHandle> {
        let _ = handle;
        Err(Error::unsupported("IPC events"))
    }
    /// Makes an event mark the end of a stream.
    fn record_event(stream: StreamHandle, event: EventHandle) -> Result;
    /// Makes a stream wait for an event.
    fn wait_event(stream: StreamHandle, event: EventHandle) -> Result;
    /// Whether an event has been reached.
    fn query_event(event: EventHandle) -> Result<bool>;
    /// Waits for an event.
    fn synchronize_event(event: EventHandle) -> Result;
    /// The milliseconds between two events.
    fn elapsed(from: EventHandle, to: EventHandle) -> Result<f32>;

    /// Starts to capture a stream's work, with no effect on other threads' calls.
    fn begin_capture(stream: StreamHandle) -> Result {
        let _ = stream;
        Err(Error::unsupported("a native graph"))
    }
    /// Ends the capture.
    fn end_capture(stream: StreamHandle) -> Result<GraphHandle> {
        let _ = stream;
        Err(Error::unsupported("a native graph"))
    }
    /// The node that a capturing stream has just added, if the driver can tell.
    fn last_captured(stream: StreamHandle) -> Result<Option<NodeHandle>> {
        let _ = stream;
        Ok(None)
    }
    /// Creates an empty graph.
    fn create_graph() -> Result<GraphHandle> {
        Err(Error::unsupported("updating graphs"))
    }
    /// Adds a [launch](Self::launch) to it.
    unsafe fn add_launch(
        graph: GraphHandle,
        after: Option<NodeHandle>,
        function: FunctionHandle,
        grid: &Grid,
        parameters: *mut *mut c_void,
    ) -> Result<NodeHandle> {
        let _ = (graph, after, function, grid, parameters);
        Err(Error::unsupported("updating graphs"))
    }
    /// Replaces a launch, for the runs that are launched from now on.
    unsafe fn update_launch(
        graph: ExecutableHandle,
        node: NodeHandle,
        function: FunctionHandle,
        grid: &Grid,
        parameters: *mut *mut c_void,
    ) -> Result {
        let _ = (graph, node, function, grid, parameters);
        Err(Error::unsupported("updating graphs"))
    }
    /// Readies a graph to be launched.
    fn instantiate(graph: GraphHandle) -> Result<ExecutableHandle> {
        let _ = graph;
        Err(Error::unsupported("a native graph"))
    }
    /// Launches it.
    unsafe fn launch_graph(stream: StreamHandle, graph: ExecutableHandle) -> Result {
        let _ = (stream, graph);
        Err(Error::unsupported("a native graph"))
    }

    /// Loads an image that [`Compiler`](Self::Compiler) made.
    fn load_compiled(image: &[u8], log: &mut String) -> Result<ModuleHandle>;
    /// Links and loads images that passed [`check_image`](Self::check_image).
    fn load_native(
        architecture: &Self::Architecture,
        images: &[Arc<[u8]>],
        options: &str,
        purpose: Purpose,
        log: &mut String,
    ) -> Result<(ModuleHandle, Self::Metadata)>;
    /// The kernels of a native module.
    fn kernel_names(module: ModuleHandle, metadata: &Self::Metadata) -> Result<Vec<String>>;
    /// Finds a kernel, or gives `INVALID_KERNEL_NAME`.
    fn find_function(module: ModuleHandle, name: &CStr) -> Result<FunctionHandle>;
    /// The name by which it is found.
    fn function_name(function: FunctionHandle) -> Result<CString> {
        let _ = function;
        Err(Error::unsupported("kernels from native handles"))
    }
    /// Finds a global variable's address and size.
    fn find_global(module: ModuleHandle, name: &CStr) -> Result<(Address, usize)>;
    /// What the kernel `name` of a native module takes.
    fn signature(
        function: FunctionHandle,
        name: &CStr,
        metadata: &Self::Metadata,
    ) -> Result<Signature>;
    /// A number that the driver knows of a kernel.
    fn function_attribute(function: FunctionHandle, attribute: Attribute) -> Result<usize>;
    /// Lets a kernel be launched with up to `bytes` of dynamic local memory.
    fn allow_local_memory(function: FunctionHandle, bytes: usize) -> Result {
        let _ = (function, bytes);
        Ok(())
    }
    /// How many groups of this size run at once on one compute unit.
    fn occupancy(function: FunctionHandle, group_size: usize, local_bytes: usize) -> Result<u32>;
}

/// What names an allocation or an event to another process.
pub type IpcHandle = [u8; 64];

/// Where memory is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// On the host, and unknown to the driver.
    Pageable,
    /// On the host, where a device can copy it without the CPU.
    Pinned,
    /// On a device.
    Device,
    /// Migrating between the two.
    Shared,
}

impl Place {
    /// Whether the memory is always on the host.
    pub fn is_host(self) -> bool {
        matches!(self, Self::Pageable | Self::Pinned)
    }
}

/// A pattern that drivers fill with.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Pattern {
    U8(u8),
    U16(u16),
    U32(u32),
}

/// A claim about shared memory. `false` takes it back.
#[derive(Clone, Copy, Debug)]
pub enum Advice {
    /// It is seldom written, so every reader may keep a copy.
    ReadMostly(bool),
    /// It should stay on this side.
    PreferredLocation(bool),
    /// This side will use it, so it should stay mapped there.
    AccessedBy(bool),
}

/// A number that a driver knows of a kernel.
#[derive(Clone, Copy, Debug)]
pub enum Attribute {
    /// The most work-items in a group.
    MaxGroupSize,
    /// The bytes of local memory that it declares.
    LocalMemory,
    /// The bytes of private memory of one work-item.
    PrivateMemory,
    /// The registers of one work-item.
    Registers,
}

/// How a native kernel must be called, as far as can be told.
#[derive(Clone, Debug, Default)]
pub struct Signature {
    /// The size of each parameter.
    pub parameter_sizes: Option<Vec<usize>>,
    /// The group size that it was compiled for.
    pub required_group_size: Option<[usize; 3]>,
}

/// The one of a vendor's three `levels` of access that UR's flags ask for.
pub fn protection<T>(access: ur_virtual_mem_access_flags_t, levels: [T; 3]) -> T {
    let [none, read, read_and_write] = levels;
    if access & UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE != 0 {
        read_and_write
    } else if access & UR_VIRTUAL_MEM_ACCESS_FLAG_READ_ONLY != 0 {
        read
    } else {
        none
    }
}
