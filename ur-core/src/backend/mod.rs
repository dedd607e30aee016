//! What an adapter implements: the [`UrAdapter`] trait, and the plain data that crosses it.

mod command;
mod device;
mod extras;
mod failures;
mod host_work;
mod images;
mod program;

use std::ffi::{CStr, CString};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::Arc;

pub use command::*;
pub use device::*;
pub use extras::*;
pub(crate) use failures::FailureLog;
pub use failures::Failures;
pub use host_work::*;
pub use images::*;
pub use program::*;
use ur_sys::{ur_backend_t, ur_result_t};
use urus_maths::Routine;

use crate::diagnostics::{Error, Findings, NativeError, Purpose, Result, VendorLibrary};

/// A backend: one vendor's driver, reduced to streams, events, memory and modules.
///
/// The core owns every UR handle, checks every argument, and pools events and allocations, so a
/// backend checks nothing that its caller can foresee. It may count on these promises:
///
/// - A [`Context`](Self::Context) outlives everything made from it.
/// - Memory, modules and graphs are freed only once no submitted work can use them.
/// - Calls that add work to one stream never overlap. Any other calls may, from any thread.
/// - A method of a flag of [`Features`] or [`Extras`] is called only for a device that sets the flag.
///
/// Native objects free themselves when dropped, and [`report`](Error::report) a failure to do so.
#[allow(unused_variables, reason = "the defaults of optional features ignore their arguments")]
pub trait UrAdapter: Sized + Send + Sync + 'static {
    /// How the adapter names itself.
    const IDENTITY: Identity;
    /// Whether [`free`](Self::free), or dropping a module, may wait for all of a device's work. If
    /// so, the core puts them off until the device is idle or full.
    const FREEING_WAITS_FOR_DEVICE: bool = true;
    /// Whether a forked child can go on where its parent was, so long as that had started no thread
    /// with `c_api::thread::spawn`. Vendors' drivers cannot, once they have listed their devices.
    const SURVIVES_FORK: bool = false;
    /// Whether work may end while the driver's exit handlers run. If not, the core first gives
    /// running work a moment to end.
    const MAY_EXIT_WHILE_BUSY: bool = true;
    /// Whether a graph may be submitted before its last run has ended. If not, such a run goes out
    /// command by command.
    const QUEUES_RUNS_OF_A_GRAPH: bool = true;
    /// Whether it has libraries for the routines of oneMKL: see [`check_routine`](Self::check_routine).
    const HAS_MATHS: bool = false;

    /// A status from one of the vendor's libraries.
    type NativeError: NativeError;
    /// A device that was found. It holds no driver resource, and is never dropped.
    type Device: Send + Sync;
    /// A device that is open for work. There is at most one at a time for each device.
    type Context: Send + Sync;
    /// Runs commands in the order given, asynchronously. It is idle when it is dropped.
    type Stream: Send + Sync;
    /// A point in a stream. It may be recorded again or dropped at any time: earlier
    /// [`wait_event`](Self::wait_event) calls keep waiting for the point that it marked then.
    type Event: Send + Sync;
    /// Executable code, loaded on a device.
    type Module: Send + Sync;
    /// A kernel of a module. It is dropped before its module.
    type Function: Send + Sync;
    /// Recorded commands that launch as one. [`Infallible`](std::convert::Infallible) if none.
    type Graph: Send + Sync;

    /// The UR result for a native failure of a call made for `purpose`.
    fn map_error_ur(error: Self::NativeError, purpose: Purpose) -> ur_result_t;

    /// Lists the devices, without opening any. A missing library or device is no error: it is a
    /// finding and an empty list. An error means that the driver is there and failed.
    fn discover(findings: &mut Findings) -> Result<Vec<(Self::Device, DeviceProperties)>>;
    /// Adds what only `urus doctor` needs, and an ordinary run should not pay for.
    fn investigate(findings: &mut Findings) {}
    /// What else a device can do.
    fn extras(device: &Self::Device) -> Extras {
        Extras::default()
    }
    /// The driver's images, if devices that [have any](Extras::images) use those.
    fn native_images() -> Option<&'static dyn NativeImages<Self>> {
        None
    }
    /// Opens a device for work.
    fn open(device: &'static Self::Device) -> Result<Self::Context>;

    /// Allocates `size` bytes, not zero, aligned to at least [`ALLOCATION_ALIGNMENT`]. Host and
    /// shared memory must be usable by all of the adapter's devices.
    fn allocate(context: &Self::Context, kind: MemoryKind, size: usize) -> Result<Address>;
    /// Frees memory.
    ///
    /// # Safety
    /// The arguments must be those of one earlier [`allocate`](Self::allocate), and its result.
    unsafe fn free(context: &Self::Context, kind: MemoryKind, at: Address, size: usize) -> Result;
    /// The bytes of device memory that are free now, if the driver can tell.
    fn free_memory(context: &Self::Context) -> Result<Option<u64>> {
        Ok(None)
    }

    /// Creates a stream that runs independently of all others.
    fn create_stream(context: &Self::Context, priority: Priority) -> Result<Self::Stream>;
    /// Gives a stream that other libraries' work is ordered with ([`Extras::default_stream`]).
    fn default_stream(context: &Self::Context, tie: DefaultStream) -> Result<Self::Stream> {
        Err(Error::unsupported("the default stream"))
    }
    /// Gives a new stream the place for the failures of its commands as they run. A backend that
    /// returns those from its waits and queries instead has each reported by whichever call asked.
    fn report_to(stream: &mut Self::Stream, failures: Failures) {}
    /// Adds a command to a stream, and keeps no borrow of it.
    ///
    /// # Safety
    /// Every address in the command must be valid for it until it has run, and no other call may
    /// add to the stream meanwhile.
    unsafe fn submit(stream: &Self::Stream, command: &Command<'_, Self>) -> Result;
    /// Adds a launch in clusters of so many groups, which divide its groups ([`Extras::clusters`]).
    ///
    /// # Safety
    /// As for [`submit`](Self::submit).
    unsafe fn submit_in_clusters(
        stream: &Self::Stream,
        launch: &Launch<'_, Self>,
        cluster: [u32; 3],
    ) -> Result {
        Err(Error::unsupported("launches in clusters"))
    }
    /// Gives the driver any commands that were being held back to go out together.
    fn flush_stream(stream: &Self::Stream) -> Result {
        Ok(())
    }
    /// Blocks until all that was added to the stream before this call has run.
    fn synchronize_stream(stream: &Self::Stream) -> Result;

    /// Creates an event. Only `timed` ones go to [`elapsed`](Self::elapsed).
    fn create_event(context: &Self::Context, timed: bool) -> Result<Self::Event>;
    /// Makes the event mark the present end of a stream of the same context.
    fn record_event(stream: &Self::Stream, event: &mut Self::Event) -> Result;
    /// Makes later work in the stream wait for a recorded event, of any device.
    fn wait_event(stream: &Self::Stream, event: &Self::Event) -> Result;
    /// Whether a recorded event's point has been reached.
    fn query_event(event: &Self::Event) -> Result<bool>;
    /// Blocks until a recorded event's point has been reached.
    fn synchronize_event(event: &Self::Event) -> Result;
    /// Nanoseconds between two reached events of one context; negative if `to` came first.
    fn elapsed(from: &Self::Event, to: &Self::Event) -> Result<i64>;

    /// Checks that a native image is whole and is for this device, or gives `INVALID_BINARY`.
    fn check_image(device: &Self::Device, image: &[u8]) -> Result;
    /// Compiles, links and loads code. `log` gets the compiler's output, on failure too.
    fn build(context: &Self::Context, build: &Build<'_>, log: &mut String) -> Result<Self::Module>;
    /// The names of a module's kernels.
    fn kernel_names(module: &Self::Module) -> Result<Vec<String>>;
    /// Finds a kernel, or gives `INVALID_KERNEL_NAME`.
    fn find_kernel(
        module: &Self::Module,
        name: &CStr,
    ) -> Result<(Self::Function, KernelProperties)>;
    /// Finishes what [`find_kernel`](Self::find_kernel) put off. It runs before every launch, with
    /// no lock held, so it may take long once and must be cheap from then on.
    #[inline(always)]
    fn ready_kernel(function: &Self::Function) -> Result {
        Ok(())
    }
    /// What a kernel that checks itself needs of its launches: those of its
    /// [`Kernel`](urus_compiler::Kernel), if it was translated. The core supplies it, and lets such
    /// a kernel have a pointer that has been freed.
    fn checks(function: &Self::Function) -> Option<&Arc<urus_compiler::checks::Checks>> {
        None
    }
    /// Whether faster code for a kernel waits to be [loaded](Self::load_better_code). It is asked
    /// before every launch.
    #[inline(always)]
    fn has_better_code(function: &Self::Function) -> bool {
        false
    }
    /// Loads it, or does without. The device has no work meanwhile, so the call may wait for it.
    fn load_better_code(function: &Self::Function) {}
    /// The build option that stands for `option`. By default, every program is fully optimised.
    fn backend_option(option: FrontendOption) -> &'static CStr {
        match option {
            FrontendOption::ExactDivideAndRoot => c"-cl-fp32-correctly-rounded-divide-sqrt",
            _ => c"",
        }
    }
    /// Finds a device global's address and size, or gives `INVALID_VALUE`.
    fn find_global(module: &Self::Module, name: &CStr) -> Result<(Address, usize)>;

    /// How many groups of a cooperative launch fit at once ([`Features::cooperative_launch`]).
    fn max_cooperative_groups(
        function: &Self::Function,
        group: [usize; 3],
        local_bytes: usize,
    ) -> Result<u32> {
        Err(Error::unsupported("cooperative launch"))
    }

    /// Turns recorded commands into a graph that may be submitted many times, to any stream of
    /// the context; the core orders the runs. With `None` the core submits the commands one by one.
    ///
    /// # Safety
    /// As for [`submit`](Self::submit), whenever the graph runs.
    unsafe fn create_graph(
        context: &Self::Context,
        nodes: &[Node<'_, Self>],
    ) -> Result<Option<Self::Graph>> {
        Ok(None)
    }

    /// Replaces the launch that was `nodes[node]` of a graph, for the runs that are submitted from
    /// now on. With `false`, the core makes a new graph instead.
    ///
    /// # Safety
    /// As for [`create_graph`](Self::create_graph). No run of it may be submitted meanwhile.
    unsafe fn update_graph(
        graph: &Self::Graph,
        node: usize,
        launch: &Launch<'_, Self>,
    ) -> Result<bool> {
        Ok(false)
    }

    /// An empty graph, for the user to fill by its native handle ([`Features::draft_graphs`]).
    fn draft_graph(context: &Self::Context) -> Result<Self::Graph> {
        Err(Error::unsupported("native commands in command buffers"))
    }
    /// Readies a draft to be submitted, or to be a node for [`create_graph`](Self::create_graph).
    fn finish_graph(context: &Self::Context, draft: &mut Self::Graph) -> Result {
        Err(Error::unsupported("native commands in command buffers"))
    }

    /// Fails unless the maths libraries are there and take a routine, which is no copy and does
    /// something. After a refusal, here or from [`plan_routine`](Self::plan_routine), the CPU
    /// computes it, and the error is shown as a warning.
    fn check_routine(routine: &Routine) -> Result {
        Err(Error::unsupported("maths libraries"))
    }
    /// The bytes of workspace that a checked routine needs. It runs with no lock held, and refuses
    /// with `UNSUPPORTED_FEATURE`.
    fn plan_routine(context: &Self::Context, routine: &Routine) -> Result<Workspace> {
        Err(Error::unsupported("maths libraries"))
    }
    /// Adds a planned routine to a stream. Only a matrix product may still be refused.
    ///
    /// # Safety
    /// As for [`submit`](Self::submit). `workspace` has the addresses of as much memory as was
    /// planned, which nothing but this routine uses.
    unsafe fn submit_routine(
        stream: &Self::Stream,
        routine: &Routine,
        workspace: Workspace,
    ) -> Result {
        Err(Error::unsupported("maths libraries"))
    }

    /// The vendor's handle for an object ([`Features::native_handles`]).
    fn native_handle(object: Native<'_, Self>) -> Result<usize> {
        Err(Error::unsupported("native handles"))
    }
    /// Wraps the caller's stream, to be destroyed on drop if `owned` ([`Features::native_handles`]).
    ///
    /// # Safety
    /// `handle` must be a stream of this context, and outlive the result.
    unsafe fn adopt_stream(
        context: &Self::Context,
        handle: usize,
        owned: bool,
    ) -> Result<Self::Stream> {
        Err(Error::unsupported("queues from native handles"))
    }
    /// Wraps the caller's event in the same way. The core records it only if it is
    /// [shared](Self::create_shared_event).
    ///
    /// # Safety
    /// `handle` must be an event of this context, and outlive the result.
    unsafe fn adopt_event(
        context: &Self::Context,
        handle: usize,
        owned: bool,
    ) -> Result<Self::Event> {
        Err(Error::unsupported("events from native handles"))
    }

    /// Wraps the caller's module in the same way. All devices of a context may wrap the same one.
    ///
    /// # Safety
    /// `handle` must be a module of this driver, and outlive the result.
    unsafe fn adopt_module(
        context: &Self::Context,
        handle: usize,
        owned: bool,
    ) -> Result<Self::Module> {
        Err(Error::unsupported("programs from native handles"))
    }
    /// Wraps the caller's kernel in the same way, and gives its name too.
    ///
    /// # Safety
    /// `handle` must be a kernel of this module, and outlive the result.
    unsafe fn adopt_kernel(
        module: &Self::Module,
        handle: usize,
        owned: bool,
    ) -> Result<(CString, Self::Function, KernelProperties)> {
        Err(Error::unsupported("kernels from native handles"))
    }
    /// The size of the allocation that the caller has made with the driver, if one on this device
    /// starts at `at`. If the core comes to own it, it [frees](Self::free) it as device memory.
    fn size_of_allocation(context: &Self::Context, at: Address) -> Result<Option<usize>> {
        Err(Error::unsupported("buffers over native memory other than USM"))
    }

    /// Pins the caller's memory for fast copies ([`Features::host_registration`]).
    ///
    /// # Safety
    /// The memory must stay mapped until [`unregister_host`](Self::unregister_host).
    unsafe fn register_host(context: &Self::Context, at: Address, size: usize) -> Result {
        Err(Error::unsupported("host memory registration"))
    }
    /// Ends a registration.
    fn unregister_host(context: &Self::Context, at: Address) -> Result {
        Err(Error::unsupported("host memory registration"))
    }

    /// What `device` can do with the memory of another device, `peer` ([`Features::peer_access`]).
    fn peer_support(device: &Self::Device, peer: &Self::Device) -> Result<PeerSupport> {
        Ok(PeerSupport::default())
    }
    /// Grants or ends access to a supported peer's memory. The core passes on only changes.
    fn set_peer_access(context: &Self::Context, peer: &Self::Context, enabled: bool) -> Result {
        Err(Error::unsupported("peer access"))
    }

    /// Bytes that let another process open a whole device allocation ([`Features::ipc_memory`]).
    fn export_memory(context: &Self::Context, allocation: Address) -> Result<Vec<u8>> {
        Err(Error::unsupported("IPC memory handles"))
    }
    /// Opens another process's allocation. `handle` is the user's, so its length is unchecked.
    fn import_memory(context: &Self::Context, handle: &[u8]) -> Result<Address> {
        Err(Error::unsupported("IPC memory handles"))
    }
    /// Closes what [`import_memory`](Self::import_memory) opened.
    fn close_imported_memory(context: &Self::Context, at: Address) -> Result {
        Err(Error::unsupported("IPC memory handles"))
    }

    /// An event, and the bytes by which another process opens it ([`Extras::shared_events`]).
    fn create_shared_event(context: &Self::Context) -> Result<(Self::Event, Vec<u8>)> {
        Err(Error::unsupported("IPC events"))
    }
    /// Opens another process's event. `handle` is the user's, so its length is unchecked.
    fn open_shared_event(context: &Self::Context, handle: &[u8]) -> Result<Self::Event> {
        Err(Error::unsupported("IPC events"))
    }

    /// Like [`VirtualMemory::CreatePhysical`], with a descriptor by which another process opens the
    /// memory ([`Extras::shared_physical_memory`]).
    fn create_shared_physical(context: &Self::Context, size: usize) -> Result<(usize, OwnedFd)> {
        Err(Error::unsupported("IPC for physical memory"))
    }
    /// Gives a handle for the physical memory behind such a descriptor.
    fn open_shared_physical(context: &Self::Context, descriptor: BorrowedFd<'_>) -> Result<usize> {
        Err(Error::unsupported("IPC for physical memory"))
    }
    /// Carries out one step of virtual memory management ([`Features::virtual_memory`]). The
    /// steps that produce nothing return 0.
    ///
    /// # Safety
    /// Ranges and handles must come from earlier steps, and no work may use what is taken away.
    unsafe fn virtual_memory(context: &Self::Context, step: VirtualMemory) -> Result<usize> {
        Err(Error::unsupported("virtual memory"))
    }
}

/// How an adapter names itself.
#[derive(Clone, Copy, Debug)]
pub struct Identity {
    /// The name in `UR CUDA ERROR:`, `UR_LOG_CUDA` and `UR_CUDA_ABORT`.
    pub name: &'static str,
    /// The backend that the adapter reports.
    pub backend: ur_backend_t,
    /// The name of the platform that reports [`backend`](Self::backend), if there is one.
    pub native_platform: Option<&'static str>,
    /// The name of the platform that reports OpenCL so that libsycl hands it SPIR-V, if there is
    /// one. It lists the devices that have [`Features::spirv`]. Its native handles are OpenCL
    /// objects that the core makes, and never the vendor's.
    pub portable_platform: Option<&'static str>,
    /// The vendor's libraries, with every code that they return.
    pub libraries: &'static [&'static VendorLibrary],
}

/// An object whose vendor handle is wanted.
#[allow(missing_docs, reason = "each variant is named for what it holds")]
pub enum Native<'a, A: UrAdapter> {
    /// The platform that this device is on.
    Platform(&'a A::Device),
    Device(&'a A::Device),
    Context(&'a A::Context),
    Stream(&'a A::Stream),
    Event(&'a A::Event),
    Module(&'a A::Module),
    Function(&'a A::Function),
    Graph(&'a A::Graph),
}
